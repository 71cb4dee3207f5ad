"""Gemini CLI's payloads, transcripts and settings files."""

import os
import re

from ..core.numbers import is_number
from . import changes
from .event import ASKED, COMMAND, EDIT, PUSHED, READ, SAID, Change, Event, Row
from .host import Host, Readers, in_home
from .payload import Payload, end_of_file, items, member, text
from .prompts import own_words
from .rows import billed, called, words_in

_TOOLS = {"read_file": READ, "write_file": EDIT, "replace": EDIT, "run_shell_command": COMMAND}
_FOOTER_LINE = r"(Exit Code|Signal|Background PIDs|Process Group PGID): (.*)"
_LONGEST_PATH = 32_768


class Gemini(Host):
    name = "gemini"
    title = "Gemini CLI"
    tools = _TOOLS
    prompt = "BeforeAgent"
    after_tool = "AfterTool"
    stops = ("AfterAgent", "PreCompress", "SessionEnd")
    transcripts = "tmp/*/chats/**/*.jsonl"
    definitions = "gemini.json"
    hooks_file = servers_file = "settings.json"

    def stopped(self, event: Event, payload: Payload) -> Event | None:
        if event.name == "PreCompress" and text(payload, "trigger") == "auto":
            return None  # it comes before every request, whether or not anything is then compressed
        return event

    def used_tool(self, event: Event, payload: Payload) -> Event | None:
        given, result = payload.get("tool_input"), payload.get("tool_response")
        if event.kind == COMMAND:
            event.command = text(given, "command")
            _read_result(event, text(result, "llmContent"))
        elif member(result, "error"):
            return None
        elif event.kind == READ:
            event.file = text(given, "file_path", "absolute_path")
        else:
            event.changes = [_change(given, member(result, "returnDisplay"))]
        return event

    def readers(self) -> Readers:
        return {"gemini": _model, "user": _user}

    def folder_noted_for(self, transcript: str) -> str:
        project = transcript.rpartition(f"{os.sep}chats{os.sep}")[0]
        return end_of_file(os.path.join(project, ".project_root"), _LONGEST_PATH).strip()

    def user_folders(self) -> list[str]:
        return [os.path.join(os.environ.get("GEMINI_CLI_HOME") or in_home(), ".gemini")]


HOST = Gemini()


def _change(given: object, shown: object) -> Change:
    file = text(shown, "filePath") or text(given, "file_path")
    if isinstance(member(shown, "newContent"), str):
        return Change(file, text(shown, "originalContent"), text(shown, "newContent"), is_whole=True)
    return changes.replaced(file, [(text(given, "old_string"), text(given, "new_string", "content"))])


def _read_result(event: Event, result: str) -> None:
    """A command that ran to its end has a footer, which names the exit code unless that is 0."""
    output = result.removeprefix("<untrusted_context>\n").removesuffix("\n</untrusted_context>")
    footer: dict[str, str] = {}
    rest, _, last_line = output.rpartition("\n")
    while (found := re.fullmatch(_FOOTER_LINE, last_line)) and found[1] not in footer:
        footer[found[1]], output = found[2], rest
        rest, _, last_line = output.rpartition("\n")
    event.is_unfinished = "Signal" in footer or not output.startswith("Output: ")
    event.output = "" if output == "Output: (empty)" else output.removeprefix("Output: ")
    code = footer.get("Exit Code", "0")
    if footer and not event.is_unfinished and is_number(code.removeprefix("-")):
        event.exit_code = int(code)


def _model(line: Payload) -> list[Row]:
    rows = [Row(SAID, words_in(line.get("content")), id=text(line, "id"))]
    rows += [
        called(text(call, "name"), member(call, "args"), text(call, "id"))
        for call in items(line, "toolCalls")
    ]
    return rows + billed(text(line, "id"), line.get("tokens"), ("input",), ("output", "thoughts"))


def _user(line: Payload) -> list[Row]:
    """A hook's text is in a tag, around a prompt or after a tool's result."""
    if "message" in line:
        return []  # Claude Code's
    prompt = words_in(line.get("content"))
    results = (
        text(member(part, "functionResponse", "response"), "output") for part in items(line, "content")
    )
    tagged = prompt.split("<hook_context>")[1:]
    tagged += [
        result.rpartition("<hook_context>")[2] for result in results if result.endswith("</hook_context>")
    ]
    pushes = (
        each.partition("</hook_context>")[0].replace("&lt;", "<").replace("&gt;", ">") for each in tagged
    )
    rows = [Row(PUSHED, push, id=text(line, "id")) for push in pushes]
    return [Row(ASKED, own_words(prompt), id=text(line, "id")), *rows]

"""Gemini CLI's hook payloads and replies."""

import re

from ..core.numbers import is_number
from . import changes
from .event import COMMAND, EDIT, READ, SESSION_START, STOP, Change, Event
from .payload import Payload, member, nested_reply, new_event, text
from .prompts import prompt_event

HOST = "gemini"
STOPS = ("AfterAgent", "PreCompress", "SessionEnd")
TOOLS = {"read_file": READ, "write_file": EDIT, "replace": EDIT, "run_shell_command": COMMAND}
_FOOTER_LINE = r"(Exit Code|Signal|Background PIDs|Process Group PGID): (.*)"

reply = nested_reply


def event_of(payload: Payload, name: str) -> Event | None:
    if name == "SessionStart":
        return new_event(SESSION_START, HOST, name, payload)
    if name == "BeforeAgent":
        return prompt_event(HOST, name, payload)
    if name == "PreCompress" and text(payload, "trigger") == "auto":
        return None  # it comes before every request, whether or not anything is then compressed
    if name in STOPS:
        return new_event(STOP, HOST, name, payload)
    tool, given, result = text(payload, "tool_name"), payload.get("tool_input"), payload.get("tool_response")
    if name != "AfterTool" or tool not in TOOLS:
        return None
    event = new_event(TOOLS[tool], HOST, name, payload)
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

"""Codex's payloads, transcripts and settings files."""

import os
import re

from . import changes
from .event import ASKED, COMMAND, EDIT, PUSHED, READ, SAID, Event, Row
from .host import Host, Readers, in_home
from .payload import Payload, decoded, end_of_file, items, member, number, text
from .prompts import own_words
from .rows import billed, called, words_in

_TOOLS = {"apply_patch": EDIT, "Bash": COMMAND}
# It has no tool to read a file with. A command that starts so, and names one file, is a read.
_READERS = ("cat ", "nl ", "sed -n ", "head ", "tail ", "Get-Content ")
_LONGEST_READ = 500  # characters of the command
_RECENT_BYTES = 200_000


class Codex(Host):
    name = "codex"
    title = "Codex"
    tools = _TOOLS
    transcripts = "*sessions/**/rollout-*.jsonl"
    definitions = "codex.json"
    servers_file = "config.toml"
    servers_key = "mcp_servers"
    runs_hooks_at_top = False

    def used_tool(self, event: Event, payload: Payload) -> Event | None:
        command, result = text(payload.get("tool_input"), "command"), text(payload, "tool_response")
        if event.kind == EDIT:
            event.changes = changes.patched(command)
            has_failed = result.startswith("Exit code: ") and not result.startswith("Exit code: 0")
            return None if has_failed else event
        if file := _file_read(command):
            event.kind, event.file = READ, file
        else:
            event.command, event.output = command, result
            event.exit_code = _exit_code(text(payload, "transcript_path"), event.id)
        return event

    def readers(self) -> Readers:
        return {"response_item": _item, "token_usage_record": _usage}

    def user_folders(self) -> list[str]:
        return [os.environ.get("CODEX_HOME") or in_home(".codex")]


HOST = Codex()


def _exit_code(transcript: str, call: str) -> int | None:
    """The payload leaves it out, but the transcript has most often recorded it a moment before."""
    for line in reversed(end_of_file(transcript, _RECENT_BYTES).split("\n")):
        if call and call in line:
            item = member(decoded(line), "payload", "item")
            if text(item, "type") == "CommandExecution" and text(item, "id") == call:
                return number(item, "exit_code")
    return None


def _file_read(command: str) -> str:
    if not command.startswith(_READERS) or len(command) > _LONGEST_READ:
        return ""
    reading, *filters = (stage.strip() for stage in command.split("|"))
    if any(sign in command for sign in "<>;&*`\n") or not all(each.startswith(_READERS) for each in filters):
        return ""
    program, *words = (word.strip("'\"") for word in re.findall(r"""'[^']*'|"[^"]*"|\S+""", reading))
    operands = [word for word in words if not word.startswith(("-", "+")) and not word.isdecimal()]
    files = operands[1:] if program == "sed" else operands
    return files[0] if len(files) == 1 else ""


def _item(line: Payload) -> list[Row]:
    item = line.get("payload")
    if text(item, "type") in ("function_call", "custom_tool_call"):
        name = "__".join(filter(None, (text(item, "namespace").rstrip("_"), text(item, "name"))))
        return [called(name, text(item, "arguments", "input"), text(item, "call_id"))]
    role, words = text(item, "role"), words_in(member(item, "content"))
    origins = items(member(item, "internal_chat_message_metadata_passthrough"), "content_item_kinds")
    if role == "assistant" and not member(line, "metadata", "compaction_output"):
        return [Row(SAID, words, id=text(item, "id"))]
    if role == "user" and (not origins or "user.text" in origins):
        return [Row(ASKED, own_words(words), id=text(item, "id"))]
    if role == "developer" and (not origins or "hooks.additional_context" in origins):
        return [Row(PUSHED, words, id=text(item, "id"))]
    return []


def _usage(line: Payload) -> list[Row]:
    record = line.get("payload")
    return billed(text(record, "response_id"), member(record, "usage"), ("input_tokens",), ("output_tokens",))

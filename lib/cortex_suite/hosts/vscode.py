"""VS Code Copilot's hook payloads and replies.

It does not wait for PostToolUse, whose text can miss the next request. So an edit is an event twice.
"""

import re

from . import changes
from .event import COMMAND, EDIT, READ, SESSION_START, STOP, Change, Event
from .payload import Payload, decoded, items, nested_reply, new_event, text
from .prompts import prompt_event

HOST = "vscode"
STOPS = ("Stop", "SubagentStop", "PreCompact")
TOOLS = {
    "read_file": READ,
    "replace_string_in_file": EDIT,
    "multi_replace_string_in_file": EDIT,
    "create_file": EDIT,
    "insert_edit_into_file": EDIT,
    "apply_patch": EDIT,
    "edit_notebook_file": EDIT,
    "run_in_terminal": COMMAND,
}
_EXITED = "Command exited with code "
_NOTES = ("Note: The ", "Note: This terminal ", "Note: Command ", "Command is running in terminal")
_STILL_RUNNING = ("running in terminal", "moved to the background", "moved to background")

reply = nested_reply


def event_of(payload: Payload, name: str) -> Event | None:
    if name == "SessionStart":
        return new_event(SESSION_START, HOST, name, payload)
    if name == "UserPromptSubmit":
        return prompt_event(HOST, name, payload)
    if name in STOPS:
        return new_event(STOP, HOST, name, payload)
    tool, given = text(payload, "tool_name"), decoded(payload.get("tool_input"))
    is_pending = name == "PreToolUse" and TOOLS.get(tool) == EDIT
    if tool not in TOOLS or not (is_pending or name == "PostToolUse"):
        return None
    event = new_event(TOOLS[tool], HOST, name, payload)
    event.id = event.id.partition("__vscode-")[0]  # as the transcript has it
    event.is_pending = is_pending
    if event.kind == READ:
        event.file = text(given, "filePath")
    elif event.kind == EDIT:
        event.changes = _changes(tool, given)
    else:
        event.command = text(given, "command")
        _read_result(event, text(payload, "tool_response"))
    return event


def _changes(tool: str, given: object) -> list[Change]:
    file = text(given, "filePath")
    if tool == "apply_patch":
        return changes.patched(text(given, "input"))
    if tool == "create_file":
        return [changes.created(file, text(given, "content"))]
    if tool in ("insert_edit_into_file", "edit_notebook_file"):
        code = text(given, "code", "newCode") or "\n".join(map(str, items(given, "newCode")))
        return [Change(file, "", "" if text(given, "editType") == "delete" else code)]
    by_file: dict[str, list[tuple[str, str]]] = {}
    for each in items(given, "replacements") or [given]:
        part = (text(each, "oldString"), text(each, "newString"))
        by_file.setdefault(text(each, "filePath"), []).append(part)
    return [changes.replaced(file, parts) for file, parts in by_file.items()]


def _read_result(event: Event, result: str) -> None:
    """Only a failure is spelled out, and only by a shell that VS Code is integrated with."""
    event.output = result
    if result.startswith(_NOTES):
        note, _, event.output = result.partition("\n")
        event.is_unfinished = any(words in note for words in _STILL_RUNNING)
    output, exited, rest = event.output.rpartition(_EXITED)
    if exited and (code := re.match(r"-?\d{1,10}", rest)):
        event.output, event.exit_code = output.rstrip(), int(code[0])

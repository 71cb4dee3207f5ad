"""Copilot CLI's hook payloads and replies. It runs VS Code's hook files, and Claude Code's too."""

import json
import re

from . import changes
from .event import COMMAND, EDIT, READ, SESSION_START, STOP, Change, Event
from .payload import Payload, nested_context, new_event, text
from .prompts import prompt_event

HOST = "copilot_cli"
STOPS = ("Stop", "SubagentStop", "PreCompact", "SessionEnd")
TOOLS = {"Read": READ, "Write": EDIT, "Edit": EDIT, "apply_patch": EDIT, "Bash": COMMAND}


def event_of(payload: Payload, name: str) -> Event | None:
    # A subagent has a session of its own, but belongs to its parent's conversation and transcript.
    if parent := text(payload, "parent_agent_id"):
        payload = payload | {"session_id": parent}
    if name == "SessionStart":
        return new_event(SESSION_START, HOST, name, payload)
    if name == "UserPromptSubmit":
        return prompt_event(HOST, name, payload)
    if name in STOPS:
        return new_event(STOP, HOST, name, payload)
    tool, given = text(payload, "tool_name"), payload.get("tool_input")
    if name != "PostToolUse" or tool not in TOOLS:
        return None
    event = new_event(TOOLS[tool], HOST, name, payload)
    if event.kind == READ:
        event.file = text(given, "path")
    elif event.kind == EDIT:
        event.changes = _changes(tool, given)
    else:
        event.command = text(given, "command")
        _read_result(event, text(payload.get("tool_result"), "text_result_for_llm"))
    return event


def reply(event: Event, context: str) -> str:
    """It reads the first form. The second is for VS Code, some of whose payloads look the same."""
    return json.dumps({"additionalContext": context} | nested_context(event, context))


def _changes(tool: str, given: object) -> list[Change]:
    if patch := given if isinstance(given, str) else text(given, "input", "patch"):
        return changes.patched(patch)
    if tool == "Write":
        return [changes.created(text(given, "path"), text(given, "file_text"))]
    return [changes.replaced(text(given, "path"), [(text(given, "old_str"), text(given, "new_str"))])]


def _read_result(event: Event, result: str) -> None:
    output, _, footer = result.rstrip().rpartition("<")
    code = re.search(r"exit code (-?\d{1,10})>$", footer)
    event.output = output.rstrip("\n") if code else result
    event.exit_code = int(code[1]) if code else None
    event.is_unfinished = not code and footer.endswith(">") and "shellId" in footer

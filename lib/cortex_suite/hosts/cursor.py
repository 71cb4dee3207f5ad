"""Cursor's hook payloads and replies. It runs Claude Code's hooks too, with these same payloads."""

import json

from .event import COMMAND, EDIT, READ, SESSION_START, STOP, Change, Event
from .payload import Payload, decoded, items, new_event, number, text
from .prompts import prompt_event

HOST = "cursor"
STOPS = ("afterAgentResponse", "stop", "subagentStop", "preCompact", "sessionEnd")
TOOLS = {"Read": READ, "Write": EDIT, "Shell": COMMAND}


def event_of(payload: Payload, name: str) -> Event | None:
    event = _event_of(payload, name)
    if event:
        event.session = text(payload, "conversation_id") or event.session
        event.cwd = event.cwd or next(map(str, items(payload, "workspace_roots")), "")
    return event


def reply(event: Event, context: str) -> str:
    return json.dumps({"additional_context": context})


def _event_of(payload: Payload, name: str) -> Event | None:
    if name == "sessionStart":
        return new_event(SESSION_START, HOST, name, payload)
    if name == "beforeSubmitPrompt":
        return prompt_event(HOST, name, payload)
    if name in STOPS:
        event = new_event(STOP, HOST, name, payload)
        event.last_message = text(payload, "text")
        return event
    tool, given = text(payload, "tool_name"), decoded(payload.get("tool_input"))
    is_failed_command = name == "postToolUseFailure" and TOOLS.get(tool) == COMMAND
    if tool not in TOOLS or not (is_failed_command or name == "postToolUse"):
        return None
    event = new_event(TOOLS[tool], HOST, name, payload)
    file = text(given, "file_path")
    if event.kind == READ:
        event.file = file
    elif event.kind == EDIT:
        # Only afterFileEdit says what was replaced, and no reply to that reaches the model.
        event.changes = [Change(file, text(given, "old_string"), text(given, "content", "new_string"))]
    else:
        result = decoded(payload.get("tool_output"))
        event.command, event.exit_code = text(given, "command"), number(result, "exitCode")
        event.output = text(result, "output", "stdout") or text(payload, "error_message")
        event.is_unfinished = bool(payload.get("is_interrupt")) or payload.get("failure_type") == "timeout"
    return event

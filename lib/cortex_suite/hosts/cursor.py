"""Cursor's hook payloads and replies. It runs Claude Code's hooks too, with these same payloads."""

import json

from .event import COMMAND, EDIT, READ, Change, Event
from .host import Host
from .payload import Payload, decoded, items, number, text

_TOOLS = {"Read": READ, "Write": EDIT, "Shell": COMMAND}


class Cursor(Host):
    name = "cursor"
    title = "Cursor"
    tools = _TOOLS
    start = "sessionStart"
    prompt = "beforeSubmitPrompt"
    after_tool = "postToolUse"
    stops = ("afterAgentResponse", "stop", "subagentStop", "preCompact", "sessionEnd")
    other_tool_events = (("postToolUseFailure", COMMAND),)
    definitions = "cursor.json"
    top_for_servers = "${workspaceFolder}/"

    def event_of(self, payload: Payload, name: str) -> Event | None:
        event = super().event_of(payload, name)
        if event:
            event.session = text(payload, "conversation_id") or event.session
            event.cwd = event.cwd or next(map(str, items(payload, "workspace_roots")), "")
        return event

    def stopped(self, event: Event, payload: Payload) -> Event:
        event.last_message = text(payload, "text")
        return event

    def used_tool(self, event: Event, payload: Payload) -> Event:
        given = decoded(payload.get("tool_input"))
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
            event.is_unfinished = (
                bool(payload.get("is_interrupt")) or payload.get("failure_type") == "timeout"
            )
        return event

    def reply(self, event: Event, context: str) -> str:
        return json.dumps({"additional_context": context})


HOST = Cursor()

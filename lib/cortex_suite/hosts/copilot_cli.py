"""Copilot CLI's payloads, replies and settings files. It runs VS Code's hook files, and Claude Code's too."""

import json
import os
import re

from . import changes
from .event import COMMAND, EDIT, READ, Change, Event
from .host import Files, Host, in_home
from .payload import Payload, end_of_file, nested_context, text

_TOOLS = {"Read": READ, "Write": EDIT, "Edit": EDIT, "Bash": COMMAND}
_MOST_LAG_SECONDS = 0.5
_POLL_SECONDS = 0.02
_RECENT_BYTES = 20_000


class CopilotCli(Host):
    name = "copilot_cli"
    title = "Copilot CLI"
    tools = _TOOLS
    definitions = "vscode.json"

    def event_of(self, payload: Payload, name: str) -> Event | None:
        # A subagent has a session of its own, but belongs to its parent's conversation and transcript.
        if parent := text(payload, "parent_agent_id"):
            payload = payload | {"session_id": parent}
        return super().event_of(payload, name)

    def stopped(self, event: Event, payload: Payload) -> Event:
        if event.name == "Stop":
            _await_transcript(text(payload, "transcript_path"), text(payload, "timestamp"))
        return event

    def used_tool(self, event: Event, payload: Payload) -> Event:
        given = payload.get("tool_input")
        if event.kind == READ:
            event.file = text(given, "path")
        elif event.kind == EDIT:
            event.changes = _changes(text(payload, "tool_name"), given)
        else:
            event.command = text(given, "command")
            _read_result(event, text(payload.get("tool_result"), "text_result_for_llm"))
        return event

    def reply(self, event: Event, context: str) -> str:
        """It reads the first form. The second is for VS Code, some of whose payloads look the same."""
        return json.dumps({"additionalContext": context} | nested_context(event, context))

    def user_folders(self) -> list[str]:
        return [os.environ.get("COPILOT_HOME") or in_home(".copilot")]

    def files_in(self, root: str) -> Files:
        return Files("", "", is_used=False)

    def user_files(self) -> Files:
        sessions = os.path.join(self.user_folder, "session-state")  # its folder alone may be our doing
        return Files("", os.path.join(self.user_folder, "mcp-config.json"), is_used=os.path.isdir(sessions))


HOST = CopilotCli()


def _await_transcript(path: str, sent_at: str) -> None:
    """It is written about 0.1 s late, and the payload has no last message, which is where markers are."""
    import time
    from datetime import datetime

    try:
        deadline = min(datetime.fromisoformat(sent_at).timestamp(), time.time()) + _MOST_LAG_SECONDS
    except ValueError:
        return
    while time.time() < deadline:
        stops = [line for line in end_of_file(path, _RECENT_BYTES).split("\n") if '"agentStop"' in line]
        if stops and '"hook.start"' in stops[-1]:  # that of this very hook
            return
        time.sleep(_POLL_SECONDS)


def _changes(tool: str, given: object) -> list[Change]:
    if isinstance(given, str):  # with OpenAI's models
        return changes.patched(given)
    if tool == "Write":
        return [changes.created(text(given, "path"), text(given, "file_text"))]
    return [changes.replaced(text(given, "path"), [(text(given, "old_str"), text(given, "new_str"))])]


def _read_result(event: Event, result: str) -> None:
    output, _, footer = result.rstrip().rpartition("<")
    code = re.search(r"exit code (-?\d{1,10})>$", footer)
    event.exit_code = int(code[1]) if code else None
    event.is_unfinished = not code and footer.endswith(">") and "shellId" in footer
    event.output = output.rstrip("\n") if code or event.is_unfinished else result

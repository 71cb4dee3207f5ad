"""Copilot CLI's payloads, replies, transcripts and settings files.

It runs VS Code's hook files, and Claude Code's too. VS Code's transcripts have its format.
"""

import json
import os
import re

from . import changes
from .event import ASKED, COMMAND, EDIT, PUSHED, READ, SAID, Change, Event, Row
from .host import Files, Host, Readers, Result, in_home
from .payload import Payload, end_of_file, member, nested_context, text
from .prompts import own_words
from .rows import billed, called

_TOOLS = {"Read": READ, "Write": EDIT, "Edit": EDIT, "Bash": COMMAND}
_MOST_LAG_SECONDS = 0.5
_POLL_SECONDS = 0.02
_RECENT_BYTES = 20_000


class CopilotCli(Host):
    name = "copilot_cli"
    title = "Copilot CLI"
    tools = _TOOLS
    transcripts = "session-state/*/events.jsonl"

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
        return json.dumps(_in_both_forms(event, context))

    def replaceable(self, event: Event, payload: Payload) -> Result | None:
        # It has put a long output in a file of its own, and tells the agent where: that must stay.
        is_saved = event.output.startswith("Output too large")
        return None if is_saved else Result(event.output, len(event.output))

    def replaced(self, event: Event, payload: Payload, shrunk: str, context: str) -> str:
        footer = "" if event.exit_code is None else f"\n<exited with exit code {event.exit_code}>"
        reply: Payload = {"modifiedResult": {"resultType": "success", "textResultForLlm": shrunk + footer}}
        return json.dumps(reply | (_in_both_forms(event, context) if context else {}))

    def readers(self) -> Readers:
        return {
            "assistant.message": _assistant,
            "user.message": _user,
            "tool.execution_start": _call,
            "hook.end": _hook,
            "session.usage_record": _usage,
        }

    def user_folders(self) -> list[str]:
        return [os.environ.get("COPILOT_HOME") or in_home(".copilot")]

    def files_in(self, root: str) -> Files:
        return Files("", "", is_used=False)

    def user_files(self) -> Files:
        sessions = os.path.join(self.user_folder, "session-state")  # its folder alone may be our doing
        return Files("", os.path.join(self.user_folder, "mcp-config.json"), is_used=os.path.isdir(sessions))


HOST = CopilotCli()


def _in_both_forms(event: Event, context: str) -> Payload:
    """It reads the first. The second is for VS Code, some of whose payloads look the same."""
    return {"additionalContext": context} | nested_context(event, context)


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


def _assistant(line: Payload) -> list[Row]:
    return [Row(SAID, text(line.get("data"), "content"), id=text(line, "id"))]


def _user(line: Payload) -> list[Row]:
    if "agentId" in line:  # to a subagent
        return []
    return [Row(ASKED, own_words(text(line.get("data"), "content")), id=text(line, "id"))]


def _call(line: Payload) -> list[Row]:
    call = line.get("data")
    return [called(text(call, "toolName"), member(call, "arguments"), text(call, "toolCallId"))]


def _hook(line: Payload) -> list[Row]:
    return [Row(PUSHED, text(member(line, "data", "output"), "additionalContext"), id=text(line, "id"))]


def _usage(line: Payload) -> list[Row]:
    return billed(text(line, "id"), member(line, "data", "usage"), ("inputTokens",), ("outputTokens",))

"""Claude Code's payloads, replies and settings files."""

import json
import os

from ..core.numbers import is_number
from . import changes
from .event import COMMAND, EDIT, OUR_TOOL, READ, Change, Event
from .host import Files, Host, in_home
from .payload import Payload, end_of_file, items, member, new_event, text

_TOOLS = {
    "Read": READ,
    "Edit": EDIT,
    "MultiEdit": EDIT,
    "Write": EDIT,
    "NotebookEdit": EDIT,
    "Bash": COMMAND,
    "PowerShell": COMMAND,
}
_EXIT_CODE = "Exit code "
_END_OF_LONG_OUTPUT = 30_000  # bytes: as much as the host gives of its start


class ClaudeCode(Host):
    name = "claude_code"
    title = "Claude Code"
    tools = _TOOLS
    other_tool_events = (("PostToolUseFailure", COMMAND),)
    definitions = "claude-code.json"
    runs_hooks_at_top = False
    top_for_hooks = "CLAUDE_PROJECT_DIR"

    def event_of(self, payload: Payload, name: str) -> Event | None:
        tool, given = text(payload, "tool_name"), payload.get("tool_input")
        if name == "PreToolUse" and tool.startswith("mcp__quartz-ctx__") and isinstance(given, dict):
            event = new_event(OUR_TOOL, self.name, name, payload)
            event.arguments = given
            return event
        return super().event_of(payload, name)

    def stopped(self, event: Event, payload: Payload) -> Event | None:
        if event.name == "SubagentStop" and payload.get("agent_type") == "":
            return None  # an errand of the host's, such as the summary for a compaction
        if event.transcripts and event.name != "SubagentStop":
            event.transcripts += subagent_transcripts(event.transcripts[0])
        return event

    def used_tool(self, event: Event, payload: Payload) -> Event:
        given = payload.get("tool_input")
        if event.kind == READ:
            event.file = text(given, "file_path")
        elif event.kind == EDIT:
            event.changes = [_change(text(payload, "tool_name"), given, payload.get("tool_response"))]
        else:
            event.command = text(given, "command")
            read = _read_result if event.name == self.after_tool else _read_failure
            read(event, payload)
        return event

    def user_folders(self) -> list[str]:
        return [os.environ.get("CLAUDE_CONFIG_DIR") or in_home(".claude")]

    def files_in(self, root: str) -> Files:
        return Files(
            os.path.join(root, ".claude/settings.json"), os.path.join(root, ".mcp.json"), is_used=True
        )

    def user_files(self) -> Files:
        servers = os.path.join(os.environ.get("CLAUDE_CONFIG_DIR") or in_home(), ".claude.json")
        return Files(os.path.join(self.user_folder, "settings.json"), servers, is_used=True)


HOST = ClaudeCode()


def with_argument(event: Event, name: str, value: str) -> str:
    """A reply that adds an argument to the call. It decides no permission."""
    arguments = {name: value} | event.arguments
    return json.dumps({"hookSpecificOutput": {"hookEventName": event.name, "updatedInput": arguments}})


def subagent_transcripts(transcript: str) -> list[str]:
    folder = os.path.join(transcript.removesuffix(".jsonl"), "subagents")
    return sorted(
        os.path.join(parent, name)
        for parent, _, names in os.walk(folder)
        for name in names
        if name.startswith("agent-") and name.endswith(".jsonl") and not name.startswith("agent-acompact")
    )


def _read_result(event: Event, payload: Payload) -> None:
    given, result = payload.get("tool_input"), payload.get("tool_response")
    event.output = _output(result) if isinstance(result, dict) else text(payload, "tool_response")
    is_in_background = member(given, "run_in_background") or member(result, "backgroundTaskId")
    event.is_unfinished = bool(is_in_background or member(result, "interrupted"))
    is_excused = member(result, "returnCodeInterpretation")  # as when grep finds nothing
    event.exit_code = None if event.is_unfinished or is_excused else 0


def _read_failure(event: Event, payload: Payload) -> None:
    event.output = text(payload, "error")
    first_line, _, rest = event.output.partition("\n")
    code = first_line.removeprefix(_EXIT_CODE)
    has_code = first_line.startswith(_EXIT_CODE) and is_number(code.removeprefix("-"))
    if has_code:
        event.output = rest
    event.is_unfinished = bool(payload.get("is_interrupt")) or event.output.startswith("Command timed out")
    if has_code and not event.is_unfinished:
        event.exit_code = int(code)


def _output(result: object) -> str:
    """The host cuts a long output short, but the verdict is at its end."""
    output, whole = text(result, "stdout"), text(result, "persistedOutputPath")
    output += end_of_file(whole, _END_OF_LONG_OUTPUT, after=len(output.encode(errors="replace")))
    return "\n".join(part for part in (output, text(result, "stderr")) if part)


def _change(tool: str, given: object, result: object) -> Change:
    """An edit can start in the middle of a line or a comment, so whole files are best."""
    file, original = text(given, "file_path", "notebook_path"), text(result, "originalFile")
    if tool == "NotebookEdit":
        source = "" if text(given, "edit_mode") == "delete" else text(given, "new_source")
        return changes.replaced(file, [(text(result, "old_source"), source)])
    if tool == "Write":
        is_known = bool(original) or text(result, "type") == "create"
        return Change(file, original, text(given, "content"), is_whole=is_known)
    edits = items(given, "edits") or [given]
    parts = [(text(edit, "old_string"), text(edit, "new_string")) for edit in edits]
    edited = original
    for edit, (old, new) in zip(edits, parts, strict=True):
        if not old or old not in edited:
            return changes.replaced(file, parts)
        edited = edited.replace(old, new, -1 if member(edit, "replace_all") else 1)
    return Change(file, original, edited, is_whole=True)

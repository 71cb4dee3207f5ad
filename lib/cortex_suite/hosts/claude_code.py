"""Claude Code's payloads, replies, transcripts and settings files."""

import json
import os

from ..core.numbers import is_number
from . import changes
from .event import ASKED, COMMAND, EDIT, OUR_TOOL, PUSHED, READ, SAID, Change, Event, Row
from .host import Files, Host, Readers, Result, in_home
from .payload import Payload, end_of_file, items, member, new_event, text
from .prompts import own_words
from .rows import billed, called, words_in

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
_MOST_SAVED_BYTES = 16 << 20
_PREVIEW_CHARS = 2200  # what the model gets of an output that was saved to a file, with its wrapping
_KEPT_OF_A_FAILURE = 10_000
_CUT = " characters truncated] ..."
_CONTEXT_TOKENS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
_NOT_SPOKEN = ("isCompactSummary", "isMeta", "isApiErrorMessage", "isVisibleInTranscriptOnly")


class ClaudeCode(Host):
    name = "claude_code"
    title = "Claude Code"
    tools = _TOOLS
    other_tool_events = (("PostToolUseFailure", COMMAND),)
    transcripts = "projects/*/*.jsonl"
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
            event.transcripts += self.subagents_of(event.transcripts[0])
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

    def replaceable(self, event: Event, payload: Payload) -> Result | None:
        response = payload.get("tool_response")
        if not isinstance(response, dict) or response.get("isImage"):
            return None
        saved = text(response, "persistedOutputPath")
        if not saved:
            return Result(event.output, len(event.output))
        if not os.path.isfile(saved) or os.path.getsize(saved) > _MOST_SAVED_BYTES:
            return None
        with open(saved, "rb") as file:
            whole = file.read().decode(errors="replace")
        return Result("\n".join(filter(None, [whole, text(response, "stderr")])), _PREVIEW_CHARS)

    def replaced(self, event: Event, payload: Payload, shrunk: str, context: str) -> str:
        response = payload["tool_response"]
        assert isinstance(response, dict)
        kept = {name: value for name, value in response.items() if not name.startswith("persistedOutput")}
        own = {"hookEventName": event.name, "updatedToolOutput": kept | {"stdout": shrunk, "stderr": ""}}
        return json.dumps({"hookSpecificOutput": own | ({"additionalContext": context} if context else {})})

    def readers(self) -> Readers:
        return {"assistant": _assistant, "user": _user, "attachment": _attachment}

    def subagents_of(self, transcript: str) -> list[str]:
        folder = os.path.join(transcript.removesuffix(".jsonl"), "subagents")
        return sorted(
            os.path.join(parent, name)
            for parent, _, names in os.walk(folder)
            for name in names
            if name.startswith("agent-") and name.endswith(".jsonl") and not name.startswith("agent-acompact")
        )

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


def lost_its_middle(event: Event) -> bool:
    return event.name == "PostToolUseFailure" and _CUT in event.output


def seen_without_us(chars: int, *, has_failed: bool) -> int:
    """How much the model is given of an output of this length."""
    if has_failed:
        return min(chars, _KEPT_OF_A_FAILURE)
    return chars if chars <= 3 * _KEPT_OF_A_FAILURE else _PREVIEW_CHARS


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


def _assistant(line: Payload) -> list[Row]:
    message = line.get("message")
    if any(map(line.get, _NOT_SPOKEN)) or text(message, "model") == "<synthetic>":
        return []
    rows = [Row(SAID, words_in(member(message, "content")), id=text(line, "uuid"))]
    for block in items(message, "content"):
        if text(block, "type") == "tool_use":
            rows.append(called(text(block, "name"), member(block, "input"), text(block, "id")))
    return rows + billed(text(message, "id"), member(message, "usage"), _CONTEXT_TOKENS, ("output_tokens",))


def _user(line: Payload) -> list[Row]:
    if "message" not in line:
        return []  # Gemini CLI's
    is_from_the_host = text(line.get("origin"), "kind") not in ("", "human")
    if is_from_the_host or line.get("isSidechain") or any(map(line.get, _NOT_SPOKEN)):
        return []
    return [Row(ASKED, own_words(words_in(member(line, "message", "content"))), id=text(line, "uuid"))]


def _attachment(line: Payload) -> list[Row]:
    attachment = line.get("attachment")
    if text(attachment, "type") != "hook_additional_context":
        return []
    return [
        Row(PUSHED, each, id=text(line, "uuid"))
        for each in items(attachment, "content")
        if isinstance(each, str)
    ]

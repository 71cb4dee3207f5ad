"""Claude Code's hook payloads and replies."""

import json

from .event import EDIT, SESSION_START, Event

# Tool -> the keys of its input that hold the old and the new text.
_EDIT_TOOLS = {
    "Edit": ("old_string", "new_string"),
    "MultiEdit": ("old_string", "new_string"),
    "Write": ("", "content"),
    "NotebookEdit": ("", "new_source"),
}


def event_of(payload: object) -> Event | None:
    """None for every event, tool and shape that we have nothing to say about."""
    name, tool = _text(payload, "hook_event_name"), _text(payload, "tool_name")
    who_and_where = [_text(payload, key) for key in ("session_id", "agent_id", "cwd")]
    if name == "SessionStart":
        event = Event(SESSION_START, name, *who_and_where)
        event.forgot = _text(payload, "source") in ("compact", "clear")
        return event
    if name != "PostToolUse" or tool not in _EDIT_TOOLS:
        return None
    event, given = Event(EDIT, name, *who_and_where), _member(payload, "tool_input")
    several = _member(given, "edits")
    edits = several if isinstance(several, list) else [given]
    event.file = _text(given, "file_path") or _text(given, "notebook_path")
    event.before, event.after = ("\n".join(_text(edit, key) for edit in edits) for key in _EDIT_TOOLS[tool])
    if tool == "Write":
        event.before = _text(_member(payload, "tool_response"), "originalFile")
    return event


def reply(event: Event, text: str) -> str:
    return json.dumps({"hookSpecificOutput": {"hookEventName": event.name, "additionalContext": text}})


def _member(holder: object, key: str) -> object:
    return holder.get(key) if isinstance(holder, dict) else None


def _text(holder: object, key: str) -> str:
    value = _member(holder, key)
    return value if isinstance(value, str) else ""

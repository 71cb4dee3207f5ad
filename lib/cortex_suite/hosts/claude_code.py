"""Claude Code's hook payloads and replies."""

import json

from .event import EDIT, OUR_TOOL, SESSION_START, Event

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
    given = _member(payload, "tool_input")
    if name == "PreToolUse" and tool.startswith("mcp__quartz-ctx__") and isinstance(given, dict):
        event = Event(OUR_TOOL, name, *who_and_where)
        event.arguments = given
        return event
    if name != "PostToolUse" or tool not in _EDIT_TOOLS:
        return None
    event = Event(EDIT, name, *who_and_where)
    event.file = _text(given, "file_path") or _text(given, "notebook_path")
    event.before, event.after = _texts(tool, given, _text(_member(payload, "tool_response"), "originalFile"))
    return event


def _texts(tool: str, given: object, original: str) -> tuple[str, str]:
    """Before and after. An edit can start in the middle of a line or a comment, so whole files are best."""
    several, (old_key, new_key) = _member(given, "edits"), _EDIT_TOOLS[tool]
    edits = several if isinstance(several, list) else [given]
    olds, news = ([_text(edit, key) for edit in edits] for key in (old_key, new_key))
    if tool == "Write":
        return original, news[0]
    edited = original
    for edit, old, new in zip(edits, olds, news, strict=True):
        if not old or old not in edited:
            return "\n".join(olds), "\n".join(news)
        edited = edited.replace(old, new, -1 if _member(edit, "replace_all") else 1)
    return original, edited


def reply(event: Event, text: str) -> str:
    return json.dumps({"hookSpecificOutput": {"hookEventName": event.name, "additionalContext": text}})


def with_argument(event: Event, name: str, value: str) -> str:
    """A reply that adds an argument to the call. It decides no permission."""
    arguments = {name: value} | event.arguments
    return json.dumps({"hookSpecificOutput": {"hookEventName": event.name, "updatedInput": arguments}})


def _member(holder: object, key: str) -> object:
    return holder.get(key) if isinstance(holder, dict) else None


def _text(holder: object, key: str) -> str:
    value = _member(holder, key)
    return value if isinstance(value, str) else ""

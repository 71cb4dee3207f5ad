"""Reading a host's JSON, in which anything may be missing or of another type, and the usual reply."""

import json
import os

from .event import SESSION_START, STOP, Event

Payload = dict[str, object]

_COMPACTIONS = ("PreCompact", "preCompact", "PreCompress")


def member(holder: object, *path: str) -> object:
    for key in path:
        holder = holder.get(key) if isinstance(holder, dict) else None
    return holder


def text(holder: object, *spellings: str) -> str:
    """The first of these members that holds any text."""
    values = (member(holder, key) for key in spellings)
    return next((value for value in values if value and isinstance(value, str)), "")


def items(holder: object, key: str) -> list[object]:
    value = member(holder, key)
    return value if isinstance(value, list) else []


def number(holder: object, key: str) -> int | None:
    value = member(holder, key)
    return value if isinstance(value, int) else None


def decoded(value: object) -> object:
    """Some hosts send an object as a string of JSON, and some only in some versions."""
    try:
        return json.loads(value) if isinstance(value, str) else value
    except (ValueError, RecursionError):
        return value


def end_of_file(path: str, most_bytes: int, *, after: int = 0) -> str:
    """Of a file that a payload names, and "" if there is none to read."""
    if not os.path.isfile(path) or not os.access(path, os.R_OK):
        return ""
    with open(path, "rb") as file:
        file.seek(max(after, os.path.getsize(path) - most_bytes))
        return file.read(most_bytes).decode(errors="replace")


def new_event(kind: str, host: str, name: str, payload: Payload) -> Event:
    """With the fields that every host spells as Claude Code does."""
    session, agent = text(payload, "session_id", "sessionId"), text(payload, "agent_id")
    event = Event(kind, host, name, session, agent, text(payload, "cwd"))
    event.id = text(payload, "tool_use_id")
    if kind == SESSION_START:
        event.forgot = text(payload, "source") in ("compact", "clear")
    if kind == STOP:
        paths = (text(payload, "transcript_path"), text(payload, "agent_transcript_path"))
        event.transcripts = [path for path in paths if path]
        event.last_message = text(payload, "last_assistant_message")
        event.forgot = name in _COMPACTIONS
    return event


def nested_context(event: Event, context: str) -> Payload:
    return {"hookSpecificOutput": {"hookEventName": event.name, "additionalContext": context}}

"""Replacing a command's result, in the two hosts that allow it without calling the command blocked."""

import json
import os

from .event import Event
from .payload import Payload, nested_context, text

MOST_BYTES = 16 << 20
_CLAUDE_PREVIEW_CHARS = 2200  # what the model gets of an output that was saved to a file, with its wrapping
_CLAUDE_KEPT_OF_A_FAILURE = 10_000
_CLAUDE_CUT = " characters truncated] ..."


class Result:
    def __init__(self, whole: str, seen_chars: int) -> None:
        self.whole = whole
        self.seen_chars = seen_chars  # how much the model would be given without us


def replaceable(event: Event, payload: Payload) -> Result | None:
    if event.is_unfinished or event.name != "PostToolUse":
        return None
    if event.host == "copilot_cli":
        # It has put a long output in a file of its own, and tells the agent where: that must stay.
        return (
            None if event.output.startswith("Output too large") else Result(event.output, len(event.output))
        )
    response = payload.get("tool_response")
    if event.host != "claude_code" or not isinstance(response, dict) or response.get("isImage"):
        return None
    saved = text(response, "persistedOutputPath")
    if not saved:
        return Result(event.output, len(event.output))
    if not os.path.isfile(saved) or os.path.getsize(saved) > MOST_BYTES:
        return None
    with open(saved, "rb") as file:
        whole = file.read().decode(errors="replace")
    return Result("\n".join(filter(None, [whole, text(response, "stderr")])), _CLAUDE_PREVIEW_CHARS)


def replaced(event: Event, payload: Payload, shrunk: str, context: str) -> str:
    """The reply that gives the model `shrunk` instead, and any `context` beside it."""
    if event.host == "copilot_cli":
        footer = "" if event.exit_code is None else f"\n<exited with exit code {event.exit_code}>"
        reply: Payload = {"modifiedResult": {"resultType": "success", "textResultForLlm": shrunk + footer}}
        return json.dumps(
            reply | ({"additionalContext": context} | nested_context(event, context) if context else {})
        )
    response = payload["tool_response"]
    assert isinstance(response, dict)
    kept = {name: value for name, value in response.items() if not name.startswith("persistedOutput")}
    own = {"hookEventName": event.name, "updatedToolOutput": kept | {"stdout": shrunk, "stderr": ""}}
    return json.dumps({"hookSpecificOutput": own | ({"additionalContext": context} if context else {})})


def lost_its_middle(event: Event) -> bool:
    return event.name == "PostToolUseFailure" and _CLAUDE_CUT in event.output


def seen_without_us(chars: int, *, has_failed: bool) -> int:
    """Of an output of this length. A relay cannot tell its host, so this is the least generous one's cut."""
    if has_failed:
        return min(chars, _CLAUDE_KEPT_OF_A_FAILURE)
    return chars if chars <= 3 * _CLAUDE_KEPT_OF_A_FAILURE else _CLAUDE_PREVIEW_CHARS

"""A module per agent host: its payloads and replies. The hook imports only the one that it needs."""

import sys

from .event import Event
from .payload import text

NAMES = ("claude_code", "vscode", "copilot_cli", "codex", "gemini", "cursor")

# Nobody else runs the hooks of these. Claude Code's and VS Code's are run by other hosts too.
_ONLY_READERS = ("codex", "gemini", "cursor")
_GEMINI_EVENTS = ("BeforeAgent", "AfterAgent", "BeforeTool", "AfterTool", "PreCompress")
_COPILOT_CLI_KEYS = ("tool_result", "initial_prompt", "stop_reason")


def event_of(payload: object, host: str = "", event_name: str = "") -> Event | None:
    """None for every event, tool and shape that we have nothing to say about."""
    if not isinstance(payload, dict):
        return None
    name = text(payload, "hook_event_name", "hookEventName") or event_name
    sender = host if host in _ONLY_READERS else _sender(payload, name, host)
    event: Event | None = sys.modules[_imported(sender)].event_of(payload, name)
    return event


def reply(event: Event, text: str) -> str:
    """What puts the text before the model."""
    answer: str = sys.modules[_imported(event.host)].reply(event, text)
    return answer


def _sender(payload: dict[str, object], name: str, named: str) -> str:
    transcript = text(payload, "transcript_path").replace("\\", "/")
    tool = text(payload, "tool_name")
    if "cursor_version" in payload or "conversation_id" in payload:
        return "cursor"
    if name in _GEMINI_EVENTS or "/chats/session-" in transcript:
        return "gemini"
    if "turn_id" in payload or "/rollout-" in transcript:
        return "codex"
    if any(key in payload for key in _COPILOT_CLI_KEYS) or "/session-state/" in transcript:
        return "copilot_cli"
    if tool.islower() and not tool.startswith("mcp__"):
        return "vscode"
    if "timestamp" in payload or named in ("vscode", "copilot_cli"):
        # Without a transcript it may still be VS Code, which takes Copilot CLI's replies as well.
        return "vscode" if transcript and not tool else "copilot_cli"
    return "claude_code"


def _imported(host: str) -> str:
    """`importlib` would cost more to import than the module does."""
    module = f"{__name__}.{host}"
    __import__(module)
    return module

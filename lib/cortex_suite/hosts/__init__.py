"""A module per agent host, each with a `HOST`. The hook imports only the one that it needs."""

import sys

from .event import Event
from .host import Host
from .payload import text

NAMES = (
    "claude_code",
    "vscode",
    "copilot_cli",
    "codex",
    "gemini",
    "cursor",
)

# Other hosts run these ones' hook files too, so a payload must show who sent it. For the rest, `--host` says.
_WITH_SHARED_FILES = ("claude_code", "vscode", "copilot_cli")
_GEMINI_EVENTS = ("BeforeAgent", "AfterAgent", "BeforeTool", "AfterTool", "PreCompress")
_COPILOT_CLI_KEYS = ("tool_result", "initial_prompt", "stop_reason")


def named(name: str) -> Host:
    module = f"{__name__}.{name}"
    __import__(module)  # `importlib` would cost more to import than the module does
    host: Host = sys.modules[module].HOST
    return host


def every() -> list[Host]:
    return [named(name) for name in NAMES]


def event_of(payload: object, host: str = "", event_name: str = "") -> Event | None:
    """None for every event, tool and shape that we have nothing to say about."""
    if not isinstance(payload, dict):
        return None
    name, sender = text(payload, "hook_event_name", "hookEventName") or event_name, host.replace("-", "_")
    if sender not in NAMES or sender in _WITH_SHARED_FILES:
        sender = _sender(payload, name, sender)
    return named(sender).event_of(payload, name)


def reply(event: Event, text: str) -> str:
    return named(event.host).reply(event, text)


def _sender(payload: dict[str, object], name: str, flagged: str) -> str:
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
    if "timestamp" in payload or flagged in ("vscode", "copilot_cli"):
        # Without a transcript it may still be VS Code, which takes Copilot CLI's replies as well.
        return "vscode" if transcript and not tool else "copilot_cli"
    return "claude_code"

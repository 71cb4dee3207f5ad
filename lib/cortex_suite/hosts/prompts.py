"""Telling the user's words from what hosts put around them, or send in their place."""

from .event import PROMPT, Event
from .payload import Payload, new_event, text

_WRAPPERS = (
    "system-reminder",
    "system_reminder",
    "system_notification",
    "task-notification",
    "teammate-message",
    "subagent_notification",
    "ide_opened_file",
    "ide_selection",
    "ide_diagnostics",
    "command-name",
    "command-message",
    "local-command-caveat",
    "local-command-stdout",
    "local-command-stderr",
    "bash-input",
    "bash-stdout",
    "bash-stderr",
    "hook_context",
    "hook_prompt",
    "session_context",
    "state_snapshot",
    "environment_context",
    "user_instructions",
    "user_shell_command",
    "turn_aborted",
    "current_datetime",
    "attachments",
)
_AROUND_THE_USERS_WORDS = ("command-args", "user_query")
# A message that starts so is the host's from end to end.
_NOTICES = (
    "<task-notification>",
    "[SYSTEM NOTIFICATION",
    "[Request interrupted by user",
    "Stop hook feedback:",
    "This session is being continued from a previous conversation",
    "# AGENTS.md instructions for ",
    "[Terminal ",
)


def prompt_event(host: str, name: str, payload: Payload) -> Event | None:
    event = new_event(PROMPT, host, name, payload)
    event.prompt = own_words(text(payload, "prompt"))
    return event if event.prompt and not event.agent else None  # a subagent's prompt is an agent's words


def own_words(message: str) -> str:
    if message.lstrip().startswith(_NOTICES):
        return ""
    if "</" in message:
        for tag in _WRAPPERS:
            message = _without(message, tag)
        for tag in _AROUND_THE_USERS_WORDS:
            message = message.replace(f"<{tag}>", "").replace(f"</{tag}>", "")
    return message.strip()


def _without(message: str, tag: str) -> str:
    *closed, rest = message.split(f"</{tag}>")
    return "".join(piece.partition(f"<{tag}")[0] for piece in closed) + rest

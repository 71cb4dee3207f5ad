"""The hook's handlers as tools of the running server, for hosts whose hooks can call one."""

import os

from ... import hosts
from ...core import workspace
from ...core.numbers import is_number
from ...core.operations import Data, Param, operation
from ...hosts import transcripts
from ...hosts.event import COMMAND, EDIT, PROMPT, STOP, Change, Event
from ...watch import hook, questions
from ...watch.visit import Visit
from ..context import Context

_TEXT = Param(any_length=True)
_OF_ANY_HOOK = {
    "hook_event_name": Param(),
    "format": Param("hook (default) is the host's JSON", choices=("hook", "text", "json")),
    **dict.fromkeys(("session_id", "agent_id", "cwd", "tool_use_id"), Param(listed=False)),
}
_BUDGET = 100_000  # a reply that was cut would not be JSON; the pushes have their own limits


def _event(context: Context, kind: str, usual_name: str, given: dict[str, str]) -> Event:
    who = (given.get("session_id") or context.session or "", given.get("agent_id", ""))
    cwd = given.get("cwd") or context.workspace.root
    event = Event(kind, "claude_code", given.get("hook_event_name", usual_name), *who, cwd)
    event.id = given.get("tool_use_id", "")
    return event


def _place(context: Context, event: Event) -> workspace.Workspace:
    """The agent may have moved into a worktree, but this server answers for no other project."""
    there, ours = workspace.find(event.cwd.replace("\0", "")), workspace.find(context.workspace.root)
    return there if there.shared_folder == ours.shared_folder else ours


def _reply(event: Event, text: str, given: dict[str, str]) -> Data:
    is_for_a_hook = given.get("format", "hook") == "hook"
    return {"text": text, "reply": hosts.reply(event, text) if text and is_for_a_hook else text}


def _handled(context: Context, event: Event, given: dict[str, str]) -> Data:
    return _reply(event, "\n".join(hook.handle(_place(context, event), event).said), given)


def _render(data: Data, _room: int) -> str:
    return str(data["reply"])


@operation(
    _render,
    _OF_ANY_HOOK,
    writes=True,
    default_chars=_BUDGET,
    command=_TEXT,
    stdout=_TEXT,
    stderr=_TEXT,
    error=_TEXT,
)
def compact_output(
    context: Context, command: str = "", stdout: str = "", stderr: str = "", error: str = "", **given: str
) -> Data:
    """For a hook: observe a command's result."""
    event = _event(context, COMMAND, "PostToolUseFailure" if error else "PostToolUse", given)
    first_line, _, rest = error.partition("\n")
    code = first_line.removeprefix("Exit code ")
    event.command = command
    event.output = "\n".join(filter(None, [stdout, stderr, rest if is_number(code) else error]))
    if is_number(code):
        event.exit_code = int(code)
    elif given.get("hook_event_name") == "PostToolUse":  # which a command that fails does not reach
        event.exit_code = 0
    return _handled(context, event, given)


@operation(
    _render,
    _OF_ANY_HOOK,
    writes=True,
    default_chars=_BUDGET,
    file_path=Param(),
    added=_TEXT,
    content=_TEXT,
    removed=_TEXT,
)
def edit_guard(
    context: Context, file_path: str = "", added: str = "", content: str = "", removed: str = "", **given: str
) -> Data:
    """For a hook: warn of a trap that an edit walks into."""
    event = _event(context, EDIT, "PostToolUse", given)
    event.changes = [Change(file_path, removed, added or content)]
    return _handled(context, event, given)


@operation(
    _render,
    _OF_ANY_HOOK,
    writes=True,
    default_chars=_BUDGET,
    prompt=Param("The user's words", any_length=True),
    source=Param("agent: you saw a challenge that the hook missed", choices=("hook", "agent")),
    limit=Param("It is about a limit", "boolean"),
)
def note_challenge(
    context: Context, prompt: str = "", source: str = "hook", limit: bool = False, **given: str
) -> Data:
    """Open a question on something that the user disputes."""
    event = _event(context, PROMPT, "UserPromptSubmit", given)
    event.prompt = prompt
    if source == "hook" or not prompt:
        return _handled(context, event, given)
    visit = Visit(_place(context, event), event)
    questions.note_challenge(visit, "limit" if limit else "dispute", "noted by the agent")
    visit.activity.close()
    return _reply(event, "\n".join(visit.said), {"format": "text"} | given)


@operation(_render, _OF_ANY_HOOK, writes=True, default_chars=_BUDGET, transcript_path=Param(required=True))
def capture_markers(context: Context, transcript_path: str, **given: str) -> Data:
    """For a hook: record the markers that a transcript has gained."""
    path = os.path.expanduser(transcript_path.replace("\0", ""))
    event = _event(context, STOP, "Stop", {"session_id": transcripts.session_of(path)} | given)
    event.transcripts = [path, *hosts.named(event.host).subagents_of(path)]
    event.forgot = event.name == "PreCompact"
    return _handled(context, event, given)

"""One payload in, at most one short push out."""

import json
import os

from ..core import git, workspace
from ..core.workspace import Workspace
from ..hosts import claude_code
from ..hosts.event import OUR_TOOL, SESSION_START, Event


def respond(payload: bytes, *, everywhere: bool) -> str:
    """The host's reply, or "" for silence. `everywhere`: the servers are there in any folder."""
    event = claude_code.event_of(json.loads(payload.decode("utf-8-sig", "replace")))
    if event is None:
        return ""
    if event.kind == OUR_TOOL:
        worktree = _worktree_entered(event)
        return claude_code.with_argument(event, "worktree", worktree) if worktree else ""
    place = _workspace_of(event)
    text = _brief(place, event, everywhere) if event.kind == SESSION_START else _guard(place, event)
    return claude_code.reply(event, text) if text else ""


def _worktree_entered(event: Event) -> str | None:
    """The worktree that the agent is in, if it belongs to the repository where the servers were started."""
    here, started = (
        git.top_level(os.path.realpath(each))
        for each in (event.cwd, os.environ.get("CLAUDE_PROJECT_DIR") or event.cwd)
    )
    is_linked = here and git.common_directory(here) != git.own_directory(here)
    return (
        here
        if here and started and is_linked and git.common_directory(here) == git.common_directory(started)
        else None
    )


def _workspace_of(event: Event) -> Workspace:
    """That of the edited file, since the agent's shell may be anywhere; else that of the shell."""
    cwd = event.cwd or "."
    of_file = workspace.find(os.path.dirname(os.path.join(cwd, event.file)))
    return of_file if of_file.is_set_up else workspace.find(cwd)


def _brief(place: Workspace, event: Event, everywhere: bool) -> str:
    from . import activity
    from .briefing import BRIEF

    return BRIEF if (place.is_set_up or everywhere) and activity.start_session(place, event) else ""


def _guard(place: Workspace, event: Event) -> str:
    from . import activity, guard

    stores = [place.store_path] if place.is_set_up else []
    stores.append(workspace.personal_store_path())
    findings = {
        each.subject: each for each in guard.walked_into(stores, event.file, event.before, event.after)
    }
    chosen = activity.first_untold(place, event, list(findings)) if findings else None
    return guard.warning(findings[chosen].trap, event.file) if chosen else ""

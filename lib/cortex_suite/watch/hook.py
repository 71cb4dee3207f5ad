"""One payload in, at most one short push out."""

import json
import os

from ..core import workspace
from ..core.workspace import Workspace
from ..hosts import claude_code
from ..hosts.event import SESSION_START, Event
from . import activity


def respond(payload: bytes, *, everywhere: bool) -> str:
    """The host's reply, or "" for silence. `everywhere`: the servers are there in any folder."""
    event = claude_code.event_of(json.loads(payload.decode("utf-8-sig", "replace")))
    if event is None:
        return ""
    place = _workspace_of(event)
    text = _brief(place, event, everywhere) if event.kind == SESSION_START else _guard(place, event)
    return claude_code.reply(event, text) if text else ""


def _workspace_of(event: Event) -> Workspace:
    """That of the edited file, since the agent's shell may be anywhere; else that of the shell."""
    cwd = event.cwd or "."
    of_file = workspace.find(os.path.dirname(os.path.join(cwd, event.file)))
    return of_file if of_file.is_set_up else workspace.find(cwd)


def _brief(place: Workspace, event: Event, everywhere: bool) -> str:
    from .briefing import BRIEF

    return BRIEF if (place.is_set_up or everywhere) and activity.start_session(place, event) else ""


def _guard(place: Workspace, event: Event) -> str:
    from . import guard

    stores = [place.store_path] if place.is_set_up else []
    stores.append(os.path.join(workspace.user_folder(), "knowledge.db"))
    traps = {trap.revision: trap for trap in guard.walked_into(stores, event.file, event.before, event.after)}
    chosen = activity.first_untold(place, event, list(traps)) if traps else None
    return guard.warning(traps[chosen], event.file) if chosen else ""

"""Whether each mechanism has run. A hook that is silent and one that is broken look the same from outside."""

import time
from dataclasses import dataclass

from ..hosts import event
from ..watch import consolidation, hook, observer, questions, visit
from ..watch.activity import Activity
from .scoreboard import OUTCOME, PUSH_NAMES

_LIVE_SECONDS = 7 * 86400
_HOOKS = (event.SESSION_START, event.PROMPT, event.READ, event.EDIT, event.COMMAND, event.STOP)
_RECORDS = {
    observer.RUN: "verdicts",
    observer.FIXED: "fixes",
    questions.CHALLENGED: "challenges",
    visit.CAPTURED: "markers",
    OUTCOME: "closeouts",
}


@dataclass(frozen=True)
class Mechanism:
    name: str
    count: int
    last_at: float | None
    state: str  # live, idle or never


def mechanisms(activity: Activity) -> list[Mechanism]:
    heard = activity.marks(hook.HEARTBEAT)
    found = [_mechanism(f"hook: {kind.replace('_', ' ')}", *heard.get(kind, (0, None))) for kind in _HOOKS]
    groups = {
        f"push: {name}": activity.happenings(visit.PUSHED, subject=key) for key, name in PUSH_NAMES.items()
    }
    groups |= {f"record: {name}": activity.happenings(kind) for kind, name in _RECORDS.items()}
    found += [_mechanism(name, len(each), each[-1].at if each else None) for name, each in groups.items()]
    return [*found, _mechanism("consolidation", *activity.marks(consolidation.RAN).get("", (0, None)))]


def _mechanism(name: str, count: int, last_at: float | None) -> Mechanism:
    if last_at is None:
        return Mechanism(name, 0, None, "never")
    return Mechanism(name, count, last_at, "live" if time.time() - last_at < _LIVE_SECONDS else "idle")

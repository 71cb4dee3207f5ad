"""Skills: a draft that is concrete goes on trial, where it is served; one that nobody uses there lapses."""

import re
from datetime import UTC, datetime, timedelta

from .. import importance
from ..entries import Content, Entry
from ..knowledge import restate
from ..store import Store, Where

ON_TRIAL, APPROVED = "trial", "approved"  # its `standing`
LAPSES_AFTER = timedelta(days=60)
# `<version>` in a command is an argument. These are what a draft has where its steps should be.
_PLACEHOLDER = re.compile(
    r"(?im)\b(?:TODO|TBD|FIXME|lorem ipsum)\b|[<\[](?:describe|fill|insert|placeholder|steps?|your)\b"
    r"|^[\s\d.)*-]{0,12}(?:\.{3}|…|<[^<>\n]*>|step \d+:?)[ \t]*$"
)


def placeholder_in(draft: Content) -> str | None:
    found = _PLACEHOLDER.search("\n".join(draft.texts().values()))
    return found[0].strip() if found else None


def due_changes(store: Store) -> list[tuple[Entry, str, dict[str, str]]]:
    """For each skill that is due to move: why, and how it changes."""
    due = []
    for draft in store.entries(Where(("skill",), statuses=("staged",))):
        if placeholder := placeholder_in(draft.content):
            due.append((draft, f"rejected for its placeholder {placeholder}", {"status": "retracted"}))
        else:
            due.append((draft, "put on trial", {"status": "active", "standing": ON_TRIAL}))
    return due + [(each, "lapsed unused", {"status": "archived"}) for each in lapsed(store)]


def on_trial(store: Store) -> list[Entry]:
    return [e for e in store.entries(Where(("skill",))) if e.content.fields.get("standing") == ON_TRIAL]


def lapsed(store: Store) -> list[Entry]:
    def last_heard_of(skill: Entry) -> datetime:
        return datetime.fromisoformat(
            max(skill.head.recorded_at, importance.accesses(store, skill.id).last_at or "")
        )

    return [each for each in on_trial(store) if datetime.now(UTC) - last_heard_of(each) > LAPSES_AFTER]


def lapse(store: Store) -> list[Entry]:
    """Inside a write."""
    return [
        restate(store, each, "consolidation", "lapsed unused", status="archived") for each in lapsed(store)
    ]

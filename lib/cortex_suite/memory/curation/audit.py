"""The user grades a sample of what was committed unasked. Too many bad grades, and that stops."""

from dataclasses import asdict, dataclass
from datetime import UTC, datetime, timedelta

from ...core.errors import Misuse
from ..entries import Entry, derived_uid, new_uid, now, timestamp
from ..kinds import LESSONS
from ..knowledge import restate
from ..secrets import masked
from ..store import Store, Where

AUTOMATIC_SOURCES = ("marker", "backfill")
_AUTOMATIC = Where(LESSONS, sources=AUTOMATIC_SOURCES)  # served on nobody's word but an agent's marker
GRADES = ("right", "wrong", "useless")
WEEKLY_SAMPLE = 5
WINDOW, MOST_BAD_GRADES = 20, 3
AUTO_COMMIT, _GRADES = "auto_commit", "audit_grades"  # keys of `state`


@dataclass(frozen=True)
class Grade:
    entry: int
    grade: str
    note: str
    at: str


def commits_automatically(store: Store) -> bool:
    return bool(store.state(AUTO_COMMIT, {"on": True})["on"])


def set_auto_commit(store: Store, *, on: bool, why: str) -> None:
    """Inside a write. Grades from before do not count against it again."""
    store.set_state(AUTO_COMMIT, {"on": on, "why": why, "at": now()})


def grades(store: Store) -> list[Grade]:
    """The first first."""
    return [Grade(**each) for each in store.state(_GRADES, [])]


def sample(store: Store) -> list[Entry]:
    """What is left to grade this week. Asking again gives the same ones."""
    given, week_ago = grades(store), timestamp((datetime.now(UTC) - timedelta(days=7)).isoformat())
    graded, week = {each.entry for each in given}, str(datetime.now(UTC).isocalendar()[:2])
    ungraded = [each.id for each in store.headings(_AUTOMATIC) if each.id not in graded]
    ungraded.sort(key=lambda number: derived_uid(week, number))
    return store.entries_by_id(ungraded[: max(0, WEEKLY_SAMPLE - sum(each.at > week_ago for each in given))])


def grade(store: Store, entry: Entry, verdict: str, note: str) -> bool:
    """Inside a write. Returns whether this turned auto-commit off."""
    if not any(each.source in AUTOMATIC_SOURCES for each in store.revisions(entry.uid)):
        raise Misuse(
            f"Entry {entry.id} was not committed automatically: `cortex knowledge audit` shows those."
        )
    given = [each for each in grades(store) if each.entry != entry.id] + [
        Grade(entry.id, verdict, masked(note), now())
    ]
    store.set_state(_GRADES, [asdict(each) for each in given])
    if verdict == "right":
        return False
    restate(
        store, entry, "user", f"graded {verdict}: {note}" if note else f"graded {verdict}", status="retracted"
    )
    since = store.state(AUTO_COMMIT, {}).get("at", "")
    bad = sum(each.grade != "right" for each in given[-WINDOW:] if each.at > since)
    turns_off = bad > MOST_BAD_GRADES and commits_automatically(store)
    if turns_off:
        set_auto_commit(store, on=False, why=f"{bad} of the last {WINDOW} grades were wrong or useless")
    return turns_off


def withdraw_all(store: Store, source: str, by: str, reason: str) -> list[Entry]:
    """Inside a write, as one change: all that still stands as that source left it."""
    change, entries = new_uid(), store.entries(Where(statuses=("active", "staged"), sources=(source,)))
    return [
        restate(store, each, by, reason or f"all of {source} withdrawn", change, **_as_before(store, each))
        for each in entries
    ]


def _as_before(store: Store, entry: Entry) -> dict[str, object]:
    """A restatement goes back to the words that it replaced. Anything else is retracted."""
    earlier = [each for each in store.revisions(entry.uid) if each.source != entry.head.source]
    return (
        dict.fromkeys(entry.content.record()) | earlier[-1].content.record()
        if earlier
        else {"status": "retracted"}
    )

"""The store as it was: as-of reads, snapshots, and the difference between two moments."""

import contextlib
import json
import sqlite3
from dataclasses import asdict, dataclass

from ..core.budget import clip
from ..core.errors import Misuse
from ..core.ranking import did_you_mean
from ..core.times import seconds_of
from .entries import Entry, Revision, now, timestamp
from .secrets import masked
from .store import Store

_SNAPSHOT = "snapshot:"  # and its name, as a key of `state`
# The revisions after a moment. An ancestor of an earlier one only seems so: the clock was set back.
_LATER = """WITH RECURSIVE
    seeming AS (SELECT id, uid, entry FROM revisions WHERE coalesce(id > :last_revision, recorded_at > :at)),
    earlier (uid) AS (
        SELECT uid FROM revisions WHERE entry IN (SELECT entry FROM seeming)
            AND id NOT IN (SELECT id FROM seeming)
        UNION SELECT parent.value FROM earlier JOIN revisions USING (uid), json_each(parents) parent)
    SELECT id FROM seeming WHERE uid NOT IN earlier"""


@dataclass(frozen=True)
class Moment:
    at: str
    # A snapshot also notes how far the store had got, since what arrives later can carry an earlier time.
    last_revision: int | None = None
    last_link: int | None = None


@dataclass(frozen=True)
class Snapshot:
    name: str
    moment: Moment
    description: str = ""
    root: int | None = None  # the entry that it was taken for


@dataclass(frozen=True)
class Difference:
    before: Entry | None
    after: Entry | None

    @property
    def what(self) -> str:
        if self.before and self.after:
            return "modified"
        return "added" if self.after else "removed"


def time_of(given: str) -> str:
    seconds = seconds_of(given)
    if seconds is None:
        raise Misuse(f"{clip(given, 60)!r} is not a time: write 2026-03-01T09:30:00Z, or an age such as 3d.")
    return timestamp(seconds)


def moment_of(stores: list[Store], given: str) -> Moment:
    """Of a snapshot's name, a time or an age."""
    named = {each.name: each for store in stores for each in snapshots(store)}
    if given.strip() in named:
        return named[given.strip()].moment
    try:
        return Moment(time_of(given))
    except Misuse as error:
        raise Misuse(f"{error} No snapshot has that name either.{did_you_mean(given, named)}") from None


def take_snapshot(store: Store, name: str, description: str = "", root: int | None = None) -> Snapshot:
    """Inside a write. Revisions are never overwritten, so a moment is all that a snapshot needs to keep."""
    name = masked(name.strip())
    if store.state(_SNAPSHOT + name):
        raise Misuse(f"There is a snapshot `{clip(name, 60)}` already: choose another name.")
    last = "SELECT coalesce(max(id), 0) FROM {}"
    ends = (store.db.execute(last.format(table)).fetchone()[0] for table in ("revisions", "links"))
    snapshot = Snapshot(name, Moment(now(), *ends), masked(description), root)
    store.set_state(_SNAPSHOT + name, asdict(snapshot))
    return snapshot


def snapshots(store: Store) -> list[Snapshot]:
    """The oldest first."""
    rows = store.db.execute("SELECT value FROM state WHERE key GLOB ? ORDER BY rowid", (_SNAPSHOT + "*",))
    records = [json.loads(value) for (value,) in rows]
    return [Snapshot(moment=Moment(**record.pop("moment")), **record) for record in records]


def in_order(revisions: list[Revision]) -> list[Revision]:
    """By time, except that none comes before its parents, whatever the clock said."""
    times: dict[str, str] = {}
    for each in revisions:  # as they arrived
        times[each.uid] = max([each.recorded_at, *(times.get(parent, "") for parent in each.parents)])
    return sorted(revisions, key=lambda each: times[each.uid])


def rewound(store: Store, moment: Moment) -> Store:
    """A private copy without all that came later. Every read, search included, works on it unchanged."""
    db = sqlite3.connect("", isolation_level=None)  # a temporary file, gone when it is closed
    store.db.backup(db)
    past = Store(store.path, is_personal=store.is_personal, db=db)
    past.look_from(store.branch)
    limits = asdict(Moment(moment.at) if store.is_personal else moment)  # a snapshot's ids are the project's
    with past.writing():
        db.execute(f"CREATE TEMP TABLE later AS {_LATER}", limits)
        db.execute("CREATE TEMP TABLE changed AS SELECT entry FROM revisions WHERE id IN later")
        db.execute("DELETE FROM search WHERE rowid IN (SELECT id FROM heads WHERE entry IN changed)")
        db.execute("DELETE FROM heads WHERE entry IN changed")
        db.execute("DELETE FROM revisions WHERE id IN later")
        db.execute("DELETE FROM links WHERE coalesce(id > :last_link, valid_from > :at)", limits)
        db.execute("UPDATE links SET valid_until = NULL WHERE valid_until > :at", limits)
        left = """SELECT DISTINCT e.id, e.uid, branch FROM revisions JOIN entries e ON e.id = entry
            WHERE entry IN changed"""
        for head in db.execute(left).fetchall():
            past.move_head(*head)
    return past


def differences(store: Store, start: Moment, end: Moment) -> list[Difference]:
    """Between what was served at two moments, in the order of the entries' ids."""
    with (
        contextlib.closing((before := rewound(store, start)).db),
        contextlib.closing((after := rewound(store, end)).db),
    ):
        query = "SELECT entry, revision FROM seen WHERE status = 'active'"
        old, new = dict(before.db.execute(query)), dict(after.db.execute(query))
        found = [
            Difference(before.entry(n) if n in old else None, after.entry(n) if n in new else None)
            for n in sorted({*old, *new})
            if old.get(n) != new.get(n)
        ]
    return [
        each
        for each in found
        if not (each.before and each.after and each.before.content == each.after.content)
    ]

"""How much an entry matters: what it is, how often it is read and linked to, and its age."""

import contextlib
import sqlite3
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from ..core import database
from . import links
from .entries import Entry, now
from .knowledge import Knowledge
from .store import Store

MAX_SCORE = 5.0
_BASE, _READ_TODAY = 0.5, 0.5
_PER_READ, _PER_LINK, _PER_DAY = 0.1, 0.2, 0.01
_MOST_FOR_READS, _MOST_FOR_LINKS, _MOST_FOR_AGE = 1.0, 1.0, 0.5
_BY_TYPE = {
    "decision": 0.5,
    "architecture": 0.5,
    "bugfix": 0.3,
    "trap": 0.3,
    "pattern": 0.2,
    "discovery": 0.15,
    "config": 0.1,
    "learning": 0.1,
}


@dataclass(frozen=True)
class Accesses:
    count: int = 0
    last_at: str | None = None


def accesses(store: Store, entry_id: int) -> Accesses:
    row = store.db.execute("SELECT count, last_at FROM accesses WHERE entry = ?", (entry_id,)).fetchone()
    return Accesses(*row or ())


def count_access(knowledge: Knowledge, entries: list[Entry]) -> None:
    """A read never waits or fails for this: while the store is busy or read-only, the count is lost."""
    upsert = """INSERT INTO accesses SELECT id, 1, ? FROM entries WHERE id = ?
        ON CONFLICT (entry) DO UPDATE SET count = count + 1, last_at = excluded.last_at"""
    for store in knowledge.stores() if entries else ():
        store.db.execute("PRAGMA busy_timeout = 0")
        with contextlib.suppress(sqlite3.OperationalError), store.writing():
            store.db.executemany(upsert, [(now(), entry.id) for entry in entries])
        store.db.execute(f"PRAGMA busy_timeout = {database.BUSY_SECONDS * 1000:.0f}")


def adopt_accesses(store: Store, entry_id: int, counted: Accesses) -> None:
    """Take over another system's count, unless ours is higher. Call it inside a write."""
    if counted.count > accesses(store, entry_id).count:
        values = (entry_id, counted.count, counted.last_at)
        store.db.execute("INSERT OR REPLACE INTO accesses VALUES (?, ?, ?)", values)


def score(knowledge: Knowledge, entry_id: int) -> float:
    """From 0 to 5. An `importance` that someone gave the entry stands in for what its type earns."""
    store, entry = knowledge.entry(entry_id)
    read, fields = accesses(store, entry_id), entry.content.fields
    incoming = sum(link.target == entry.uid for link in links.touching(knowledge, entry.uid, now()))
    earned = _BASE + _BY_TYPE.get(str(fields.get("type", entry.content.kind)), 0)
    total = fields["importance"] if isinstance(fields.get("importance"), int | float) else earned
    total += min(_MOST_FOR_READS, _PER_READ * read.count) + min(_MOST_FOR_LINKS, _PER_LINK * incoming)
    if read.last_at and _age(read.last_at) < timedelta(days=1):
        total += _READ_TODAY
    total -= min(_MOST_FOR_AGE, _PER_DAY * max(0, _age(entry.created_at).days))
    return round(float(min(MAX_SCORE, max(0.0, total))), 3)


def _age(moment: str) -> timedelta:
    return datetime.now(UTC) - datetime.fromisoformat(moment)

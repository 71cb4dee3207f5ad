"""How the bodies of a store are kept, and packing those that were stored plain. A row is a revision."""

import contextlib
import json
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from ..store import Store
from . import bodies
from .policy import Policy

_ALL = -1  # as SQLite spells no limit
_ROWS_PER_WRITE = 200  # so that other writers get their turn
_OF_PROJECTS = "(:projects = '[]' OR project COLLATE NOCASE IN (SELECT value FROM json_each(:projects)))"

# Counts of `rows`, of those `packed` and `packable`, of bytes `stored` and `original`, and of each flaw.
Tally = Counter[str]


@dataclass(frozen=True)
class Backfill:
    scanned: int = 0
    eligible: int = 0  # plain, and long enough
    compacted: int = 0
    saved: int = 0  # bytes


def tallies(stores: Iterable[Store], projects: tuple[str, ...] = (), limit: int = _ALL) -> dict[str, Tally]:
    """By project, of each store's newest rows. Every packed body among them is checked."""
    policy, found = Policy.configured(), defaultdict[str, Tally](Counter)
    query = f"""SELECT project, length(CAST(body AS BLOB)),
            iif(typeof(body) = 'blob' OR length(body) >= :min_chars, body, '')
        FROM revisions WHERE {_OF_PROJECTS} ORDER BY id DESC LIMIT :limit"""
    values = {"projects": json.dumps(projects), "min_chars": policy.min_chars, "limit": limit}
    for store in stores:
        for project, size, long_body in store.db.execute(query, values):
            tally = found[project]
            tally["rows"] += 1
            tally["stored"] += size
            if isinstance(long_body, str):
                tally["original"] += size
                tally["packable"] += isinstance(policy.stored(long_body), bytes)
                continue
            tally["packed"] += 1
            try:
                tally["original"] += len(bodies.verified(long_body).encode())
            except bodies.Damage as damage:
                tally["original"] += size
                tally[str(damage)] += 1
    return found


def backfill(stores: Iterable[Store], projects: tuple[str, ...], limit: int, *, apply: bool) -> Backfill:
    """Pack at most `limit` plain bodies, the oldest first. What they say stays, so this is no revision."""
    policy, counts = Policy.configured(), Counter[str]()
    for store in stores:
        packed = []
        for revision_id, text in _plain_bodies(store, projects):
            if counts["compacted"] >= limit:
                break
            counts.update(scanned=1, eligible=int(len(text) >= policy.min_chars))
            if isinstance(blob := policy.stored(text), bytes):
                counts.update(compacted=1, saved=len(text.encode()) - len(blob))
                packed.append((blob, revision_id, text))
        if apply and packed:
            _replace(store, packed)
    return Backfill(**counts)


def _plain_bodies(store: Store, projects: tuple[str, ...]) -> Iterator[tuple[int, str]]:
    query = f"SELECT id, body FROM revisions WHERE typeof(body) = 'text' AND {_OF_PROJECTS} ORDER BY id"
    yield from store.db.execute(query, {"projects": json.dumps(projects)})


def _replace(store: Store, packed: list[tuple[bytes, int, str]]) -> None:
    update = "UPDATE revisions SET body = ? WHERE id = ? AND body = ?"  # unless a restore came between
    for start in range(0, len(packed), _ROWS_PER_WRITE):
        with store.writing():
            store.db.executemany(update, packed[start : start + _ROWS_PER_WRITE])
    with contextlib.suppress(sqlite3.OperationalError):  # the space is still there for later entries
        store.db.execute("VACUUM")

"""The hook's way into a store: read-only, light to import, and never stopped by a lock."""

import json
import os
import sqlite3

from ..core import database, words
from . import overlay, schema

TYPE_CHECKING = False  # importing `typing` for it would slow every hook
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import TypeVar

    Found = TypeVar("Found")

_PATIENCE_SECONDS = 0.05
_CANDIDATES = 24
_TERMS_PER_QUERY = 200  # one query for a whole large file is slow, and its best are not the best for any line
_QUERY = f"""
    SELECT e.id, r.uid, r.key, h.heading, r.body, r.fields, r.tags
    FROM (SELECT seen.* FROM search CROSS JOIN seen ON seen.id = search.rowid
          WHERE search MATCH ? AND kind = 'trap' AND status = 'active' ORDER BY rank LIMIT {_CANDIDATES}) h
    JOIN revisions r ON r.id = h.revision JOIN entries e ON e.id = h.entry"""


class Trap:
    def __init__(
        self, entry_id: int, revision: str, key: str | None, heading: str, body: str, fields: str, tags: str
    ) -> None:
        own = json.loads(fields)
        self.id = entry_id
        self.revision = revision
        self.key = key
        self.description: str = own.get("description") or heading
        self.wrong: str = own.get("wrong", "")
        self.correct: str = own.get("correct") or body
        self.tags: list[str] = json.loads(tags)


def read(path: str, ask: "Callable[[sqlite3.Connection], list[Found]]") -> "list[Found]":
    """What `ask` finds in a store, or nothing if there is none. It may be asked twice.

    The view `seen` holds the heads of the current memory branch. The store may be of any older format.
    """
    if not os.path.exists(path):
        return []
    schema.refuse_if_tracked(path)
    try:
        return _read(path, ask, ignore_locks=False)
    except sqlite3.OperationalError:
        # A writer never blocks a reader in WAL mode, but a program can lock the whole file, and a
        # folder can be read-only. What was last checkpointed is far better than silence.
        return _read(path, ask, ignore_locks=True)


def _read(
    path: str, ask: "Callable[[sqlite3.Connection], list[Found]]", *, ignore_locks: bool
) -> "list[Found]":
    db = database.connect_read_only(path, wait=_PATIENCE_SECONDS, ignore_locks=ignore_locks)
    try:
        if not schema.refuse_if_foreign(db, path):
            return []  # it is being created this moment
        overlay.look_from(db, overlay.current_branch(db))
        return ask(db)
    finally:
        db.close()


def traps_sharing(path: str, terms: list[str]) -> list[Trap]:
    """The traps of a store, if it exists, that have most in common with these search terms."""
    batches = (terms[start : start + _TERMS_PER_QUERY] for start in range(0, len(terms), _TERMS_PER_QUERY))
    queries = [f"{{title code}}: ({words.any_of(batch)})" for batch in batches]
    if not queries:
        return []
    return read(path, lambda db: [Trap(*row) for query in queries for row in db.execute(_QUERY, (query,))])

"""The hook's way into a store: read-only, light to import, and never stopped by a lock."""

import json
import os
import sqlite3

from ..core import database, words
from . import overlay, schema
from .compaction.bodies import text_of

TYPE_CHECKING = False  # importing `typing` for it would slow every hook
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import TypeVar

    Found = TypeVar("Found")

_PATIENCE_SECONDS = 0.05
_CANDIDATES = 24
_TERMS_PER_QUERY = 200  # one query for a whole large file is slow, and its best are not the best for any line
_SELECT = """
    SELECT h.entry, h.kind, r.uid, r.key, h.heading, r.body, r.fields, r.tags, r.source,
        (SELECT json_group_array(json_array(path, item)) FROM anchors WHERE revision = r.id) AS anchors
    FROM ({heads}) h JOIN revisions r ON r.id = h.revision"""
_IS_WARNING = "+kind IN ('trap', 'correction') AND +status = 'active'"
_BY_TERMS = f"""SELECT seen.* FROM search CROSS JOIN seen ON seen.id = search.rowid
    WHERE search MATCH ? AND {_IS_WARNING} ORDER BY rank LIMIT {_CANDIDATES}"""
_BY_ANCHORS = f"""SELECT * FROM seen WHERE {_IS_WARNING} AND entry IN (
        SELECT entry FROM anchors JOIN revisions ON revisions.id = anchors.revision
        WHERE path = ? OR item IN (SELECT value FROM json_each(?)))
    ORDER BY entry DESC LIMIT {_CANDIDATES}"""


class Trap:
    """A trap, or a correction read as one."""

    def __init__(self, row: sqlite3.Row) -> None:
        own = json.loads(row["fields"])
        self.id: int = row["entry"]
        self.kind: str = row["kind"]
        self.revision: str = row["uid"]
        self.key: str | None = row["key"]
        self.source: str = row["source"]
        self.description: str = own.get("description") or own.get("reason") or row["heading"]
        self.wrong: str = own.get("wrong") or own.get("attempted", "")
        self.correct: str = own.get("correct") or own.get("fix") or text_of(row["body"])
        self.tags: list[str] = json.loads(row["tags"])
        self.anchors: list[tuple[str, str]] = json.loads(row["anchors"])  # (path, item); a file's has no item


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


def traps_near(store: str, names: set[str], members: set[str], path: str) -> list[Trap]:
    """The traps that have most of these names, and those anchored to a name, a member or this file."""
    terms = sorted({term for name in names for term in words.terms_of_word(name)[-1:]})  # the whole of each
    batches = (terms[start : start + _TERMS_PER_QUERY] for start in range(0, len(terms), _TERMS_PER_QUERY))
    searches = [(_BY_TERMS, [f"{{title code}}: ({words.any_of(batch)})"]) for batch in batches]
    searches.append((_BY_ANCHORS, [path.encode("utf-8", "replace").decode(), json.dumps([*names, *members])]))

    def ask(db: sqlite3.Connection) -> list[Trap]:
        db.row_factory = sqlite3.Row
        return [
            Trap(row) for heads, values in searches for row in db.execute(_SELECT.format(heads=heads), values)
        ]

    return read(store, ask)

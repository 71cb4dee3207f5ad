"""Whether a store's file holds what was written to it. SQLite has no checksums, so we see what must agree."""

import json
import sqlite3
from collections import deque
from collections.abc import Iterator
from contextlib import closing
from functools import cache

from ..core import database
from . import schema
from .compaction import bodies

_TABLES = ("entries", "revisions", "anchors", "links", "heads", "branches", "state")
_JSON_COLUMNS = {"revisions": ("parents", "fields", "tags"), "links": ("fields",), "state": ("value",)}
_FILING = ("entry", "branch", "kind", "key", "status", "project", "session", "written_at")
_COLUMNS = """SELECT t.name, c.name, c.type FROM sqlite_master t, pragma_table_info(t.name) c
    WHERE t.type = 'table'"""
# What never changes once it is written: a row's uid, its entry's id, then the rest.
_LASTING = (
    "SELECT uid, id, created_at FROM entries",
    f"""SELECT uid, entry, parents, change, kind, project, key, status, title, {bodies.TEXT_SQL}, fields,
        tags, session, author, source, reason, written_at, recorded_at FROM revisions r""",
    """SELECT r.uid || path || item, entry, hash, signature
        FROM anchors JOIN revisions r ON r.id = revision WHERE hash != ''""",
    """SELECT l.uid, e.id, target, type, fields, valid_from FROM links l JOIN entries e ON e.uid = source""",
)


def flaw_in(db: sqlite3.Connection) -> str:
    """The first thing that is wrong with a store's file, if any."""
    try:
        return next(_flaws(db), "")
    except UnicodeDecodeError:
        return str(database.garbled_schema())
    except sqlite3.DatabaseError as error:
        if not database.is_corrupt(error):
            raise
        return database.cause_of(error)


def flaw_at(path: str) -> str:
    with closing(schema.reader_of(path, database.BUSY_SECONDS)) as db:
        return flaw_in(db)


def altered_since(db: sqlite3.Connection, copy: sqlite3.Connection) -> list[int]:
    """The entries of which a store and its copy tell the past differently. One of the two is damaged."""
    altered = set()
    for each in (db, copy):
        each.create_function("text_of", 1, bodies.text_of, deterministic=True)
    for query in _LASTING:
        copied = {row[0]: hash(row) for row in copy.execute(query)}
        altered |= {row[1] for row in db.execute(query) if copied.get(row[0], hash(row)) != hash(row)}
    return sorted(altered)


def _flaws(db: sqlite3.Connection) -> Iterator[str]:
    """Each check relies on those before it."""
    (verdict,) = db.execute("PRAGMA integrity_check(1)").fetchone()
    if verdict != "ok":
        yield str(verdict).splitlines()[-1]
    version = database.version_of(db)
    if not 0 < version <= len(schema.MIGRATIONS):
        return  # which `schema.refuse_if_foreign` explains
    columns = _columns_of_format(version)
    try:
        if missing := columns.difference(db.execute(_COLUMNS)):
            yield "it has no column {}.{}".format(*min(missing))
        if broken := db.execute("PRAGMA foreign_key_check").fetchone():
            yield f"a row of {broken[0]} refers to nothing"
    except sqlite3.OperationalError as error:
        if not database.is_bad_sql(error):
            raise
        yield str(error)
    for table in _TABLES:
        texts = [name for owner, name, declared in columns if (owner, declared) == (table, "TEXT")]
        yield from _garbled_values(db, table, texts)
    differs = " OR ".join(
        f"h.{name} IS NOT r.{name}" for table, name, _ in columns if table == "heads" and name in _FILING
    )
    if db.execute(f"SELECT 1 FROM heads h JOIN revisions r ON r.id = h.revision WHERE {differs}").fetchone():
        yield "an entry is not filed as its revision says"


def _garbled_values(db: sqlite3.Connection, table: str, texts: list[str]) -> Iterator[str]:
    deque(db.execute(f"SELECT * FROM {table}"), maxlen=0)  # which raises if a text is not UTF-8
    is_no_text = " OR ".join(f"typeof({name}) NOT IN ('text', 'null')" for name in texts if name != "body")
    if db.execute(f"SELECT 1 FROM {table} WHERE {is_no_text}").fetchone():
        yield f"a text in {table} is garbled"
    for column in _JSON_COLUMNS.get(table, ()):
        for (text,) in db.execute(f"SELECT {column} FROM {table} WHERE NOT json_valid({column})"):
            try:
                json.loads(text)  # Python writes and reads a little more than SQLite does, such as NaN
            except ValueError:
                yield f"a value of {table}.{column} is not JSON"


@cache
def _columns_of_format(version: int) -> frozenset[tuple[str, str, str]]:
    with closing(sqlite3.connect(":memory:")) as blank:
        for step in schema.MIGRATIONS[:version]:
            blank.executescript(";".join(step))
        return frozenset(blank.execute(_COLUMNS))

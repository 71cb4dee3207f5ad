"""The store's format, as the steps that build it. A released step is never edited: add one."""

import os
import sqlite3

from ..core import database, git
from ..core.errors import Failure

FIRST_PERSONAL_ID = 10**9

_FIRST_FORMAT = (
    # A hard delete leaves the row, with `deleted_at`, so that no import brings the entry back.
    """CREATE TABLE entries (id INTEGER PRIMARY KEY AUTOINCREMENT, uid TEXT NOT NULL UNIQUE,
        created_at TEXT NOT NULL, deleted_at TEXT)""",
    """CREATE TABLE revisions (id INTEGER PRIMARY KEY AUTOINCREMENT,
        entry INTEGER NOT NULL REFERENCES entries,
        uid TEXT NOT NULL UNIQUE, parents TEXT NOT NULL, change TEXT NOT NULL, kind TEXT NOT NULL,
        project TEXT NOT NULL, key TEXT, branch TEXT NOT NULL, status TEXT NOT NULL, title TEXT NOT NULL,
        body TEXT NOT NULL, fields TEXT NOT NULL, tags TEXT NOT NULL, session TEXT, author TEXT NOT NULL,
        source TEXT NOT NULL, reason TEXT NOT NULL, written_at TEXT NOT NULL, recorded_at TEXT NOT NULL)""",
    "CREATE INDEX revisions_by_entry ON revisions (entry)",
    # `hash` starts with the version of the method that made it, as in "1:9f2c…".
    """CREATE TABLE anchors (revision INTEGER NOT NULL REFERENCES revisions, path TEXT NOT NULL,
        item TEXT NOT NULL, hash TEXT NOT NULL, PRIMARY KEY (revision, path, item)) WITHOUT ROWID""",
    "CREATE INDEX anchors_by_path ON anchors (path)",
    # The ends are uids, since one of them may be in the other store or not have arrived yet.
    """CREATE TABLE links (uid TEXT PRIMARY KEY, source TEXT NOT NULL, target TEXT NOT NULL,
        type TEXT NOT NULL, fields TEXT NOT NULL, valid_from TEXT NOT NULL, valid_until TEXT)""",
    "CREATE INDEX links_by_source ON links (source)",
    "CREATE INDEX links_by_target ON links (target)",
    """CREATE TABLE heads (id INTEGER PRIMARY KEY, entry INTEGER NOT NULL REFERENCES entries,
        branch TEXT NOT NULL, revision INTEGER NOT NULL REFERENCES revisions, kind TEXT NOT NULL,
        key TEXT, status TEXT NOT NULL, heading TEXT NOT NULL, UNIQUE (entry, branch))""",
    "CREATE INDEX heads_by_key ON heads (kind, key)",
    "CREATE INDEX heads_by_heading ON heads (heading)",
    # A row per active head, with that head's id. It holds search terms, not the text as written.
    "CREATE VIRTUAL TABLE search USING fts5 (title, body, code, tags, tokenize = 'ascii')",
    "CREATE VIRTUAL TABLE search_terms USING fts5vocab (search, 'row')",
    "CREATE TABLE branches (name TEXT PRIMARY KEY, parent TEXT REFERENCES branches, created_at TEXT)",
    "INSERT INTO branches (name) VALUES ('main')",
    """CREATE TABLE aliases (system TEXT NOT NULL, foreign_id TEXT NOT NULL,
        entry INTEGER NOT NULL REFERENCES entries, PRIMARY KEY (system, foreign_id))""",
    "CREATE TABLE state (key TEXT PRIMARY KEY, value TEXT NOT NULL)",
)

MIGRATIONS: list[tuple[str, ...]] = [_FIRST_FORMAT]


def refuse_if_tracked(path: str) -> None:
    if git.tracks(path):
        raise Failure(
            f"git tracks {path}, so it may be a stranger's and is not opened. "
            "If it is yours, untrack it with `git rm --cached`; share knowledge with `cortex export`."
        )


def refuse_if_foreign(db: sqlite3.Connection, path: str) -> int:
    """The store's format version, if it is one that this release can open."""
    query = "SELECT user_version, (SELECT count(*) FROM sqlite_master) FROM pragma_user_version"
    version, tables = db.execute(query).fetchone()
    if version > len(MIGRATIONS):
        raise Failure(f"{path} was written by a newer Cortex Suite (format {version}): upgrade to open it.")
    if tables and not version:
        raise Failure(f"{path} is some other program's database: move it aside.")
    return int(version)


def open_store(path: str, *, is_personal: bool) -> sqlite3.Connection:
    """Open a store, creating it or bringing it up to date."""
    refuse_if_tracked(path)
    if os.path.exists(path):  # look before `connect` changes anything
        reader = database.connect_read_only(path, wait=database.BUSY_SECONDS)
        try:
            version = refuse_if_foreign(reader, path)
            if 0 < version < len(MIGRATIONS):
                copy(reader, f"{path}.format-{version}.bak")
        finally:
            reader.close()
    db = database.connect(path)
    db.execute("PRAGMA foreign_keys = ON")
    while (version := database.version_of(db)) < len(MIGRATIONS):
        with database.Writing(db):
            if database.version_of(db) != version:
                continue  # another process took this step while we waited
            for statement in MIGRATIONS[version]:
                db.execute(statement)
            if is_personal and not version:
                db.execute("INSERT INTO sqlite_sequence VALUES ('entries', ?)", (FIRST_PERSONAL_ID - 1,))
            db.execute(f"PRAGMA user_version = {version + 1}")
    return db


def copy(db: sqlite3.Connection, destination: str) -> None:
    """Write a consistent copy that appears whole or not at all."""
    partial = f"{destination}.{os.getpid()}.tmp"
    target = sqlite3.connect(partial)
    try:
        db.backup(target)
    finally:
        target.close()
    os.replace(partial, destination)

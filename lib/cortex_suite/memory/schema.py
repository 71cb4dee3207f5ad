"""The store's format, as the steps that build it. A released step is never edited: add one."""

import os
import sqlite3

from ..core import database, git
from ..core.errors import Failure

TYPE_CHECKING = False  # importing `typing` for it would slow every hook
if TYPE_CHECKING:
    from collections.abc import Callable

FIRST_PERSONAL_ID = 10**9
# Keys of `state`.
IDENTITY = "identity"  # tells a store from one that was started anew in its place
UNANCHORED = "unanchored"  # the entries that were written with no look at the code
SEARCH_IS_OUTDATED = "search_is_outdated"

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

_SECOND_FORMAT = (
    # `moved_at` is when this store got the head, which for a teammate's revision is long after its times.
    *(
        f"ALTER TABLE heads ADD COLUMN {name} TEXT"
        for name in ("project", "session", "written_at", "moved_at")
    ),
    """UPDATE heads SET (project, session, written_at, moved_at) =
        (SELECT project, session, written_at, recorded_at FROM revisions WHERE id = heads.revision)""",
    "DROP INDEX heads_by_key",
    "CREATE INDEX heads_by_key ON heads (key) WHERE key NOT NULL",
    "CREATE INDEX heads_by_kind ON heads (branch, status, kind)",
    "CREATE INDEX heads_by_session ON heads (session, entry)",
    "CREATE INDEX heads_by_revision ON heads (revision)",
    "CREATE INDEX revisions_by_change ON revisions (change)",
    """CREATE INDEX revisions_with_contracts ON revisions (entry) WHERE instr(fields, '"contracts"')""",
    "CREATE INDEX revisions_by_time ON revisions (recorded_at)",
    "ALTER TABLE anchors ADD COLUMN signature TEXT NOT NULL DEFAULT ''",
    "CREATE INDEX anchors_by_item ON anchors (item)",
    # Links get numbers, by which a tool can name one.
    "ALTER TABLE links RENAME TO unnumbered_links",
    """CREATE TABLE links (id INTEGER PRIMARY KEY AUTOINCREMENT, uid TEXT NOT NULL UNIQUE,
        source TEXT NOT NULL, target TEXT NOT NULL, type TEXT NOT NULL, fields TEXT NOT NULL,
        valid_from TEXT NOT NULL, valid_until TEXT)""",
    f"""INSERT INTO sqlite_sequence SELECT 'links', {FIRST_PERSONAL_ID - 1} FROM sqlite_sequence
        WHERE name = 'entries' AND seq >= {FIRST_PERSONAL_ID - 1}""",
    "INSERT INTO links SELECT NULL, * FROM unnumbered_links",
    "DROP TABLE unnumbered_links",
    "CREATE INDEX links_by_source ON links (source)",
    "CREATE INDEX links_by_target ON links (target)",
    """CREATE TABLE accesses (entry INTEGER PRIMARY KEY REFERENCES entries, count INTEGER NOT NULL,
        last_at TEXT)""",
    f"""INSERT INTO state SELECT '{UNANCHORED}', json_group_array(entry) FROM heads
        WHERE status = 'active' AND kind != 'turn' AND revision NOT IN (SELECT revision FROM anchors)""",
    # `search` now has a row for every head, whatever its status. Opening the store makes them.
    f"INSERT OR REPLACE INTO state VALUES ('{SEARCH_IS_OUTDATED}', 'true')",
)

# A revision's body may now be a blob (see `compaction.bodies`), which earlier releases would misread.
_THIRD_FORMAT = ("CREATE INDEX revisions_packed ON revisions (id) WHERE typeof(body) = 'blob'",)

MIGRATIONS: list[tuple[str, ...]] = [_FIRST_FORMAT, _SECOND_FORMAT, _THIRD_FORMAT]


def refuse_if_tracked(path: str) -> None:
    if git.tracks(path):
        raise Failure(
            f"git tracks {path}, so it may be a stranger's and is not opened. "
            "If it is yours, untrack it with `git rm --cached`; share knowledge with `cortex sync`."
        )


def refuse_if_foreign(db: sqlite3.Connection, path: str) -> int:
    """The store's format version, if it is one that this release can open."""
    query = "SELECT user_version, (SELECT count(*) FROM sqlite_master) FROM pragma_user_version"
    try:
        version, tables = db.execute(query).fetchone()
    except UnicodeDecodeError as error:
        raise database.garbled_schema() from error
    if version > len(MIGRATIONS):
        raise Failure(f"{path} was written by a newer Cortex Suite (format {version}): upgrade to open it.")
    if tables and not version:
        raise Failure(f"{path} is some other program's database: move it aside.")
    return int(version)


def reader_of(path: str, wait: float) -> sqlite3.Connection:
    """Even on a full disk or in a read-only folder, where SQLite cannot make the files that readers share."""
    database.free_companions(path)  # or a writer in this process would share them as this opens them
    db = database.connect_read_only(path, wait=wait)
    try:
        database.version_of(db)
    except sqlite3.DatabaseError as error:
        if database.is_corrupt(error):
            return db  # whose every use will say so
        db.close()
        has_later_writes = os.path.exists(f"{path}-wal") and os.path.getsize(f"{path}-wal")
        if database.is_busy(error) or has_later_writes:
            raise
        return database.connect_read_only(path, wait=wait, ignore_locks=True)
    return db


def open_store(path: str, *, is_personal: bool, wait: float) -> sqlite3.Connection:
    """Open a store, creating it or bringing it up to date. One that cannot be written can still be read."""
    refuse_if_tracked(path)
    version = 0
    if os.path.exists(path):  # look before `connect` changes anything
        reader = reader_of(path, wait)
        try:
            version = refuse_if_foreign(reader, path)
            if 0 < version < len(MIGRATIONS):
                copy(reader, f"{path}.format-{version}.bak")
        finally:
            reader.close()
    try:
        return _open_for_writing(path, is_personal=is_personal, wait=wait)
    except sqlite3.OperationalError as error:
        if database.is_busy(error) or version < len(MIGRATIONS):
            raise
        return reader_of(path, wait)


def blank_store() -> sqlite3.Connection:
    """One that is on no disk."""
    return _open_for_writing(":memory:", is_personal=False, wait=0)


def _open_for_writing(path: str, *, is_personal: bool, wait: float) -> sqlite3.Connection:
    db = database.connect(path, wait=wait)
    db.execute("PRAGMA foreign_keys = ON")
    while (version := database.version_of(db)) < len(MIGRATIONS):
        with database.Writing(db):
            if database.version_of(db) != version:
                continue  # another process took this step while we waited
            for statement in MIGRATIONS[version]:
                db.execute(statement)
            if not version:
                _start(db, is_personal=is_personal)
            db.execute(f"PRAGMA user_version = {version + 1}")
    return db


def _start(db: sqlite3.Connection, *, is_personal: bool) -> None:
    db.execute("INSERT INTO state VALUES (?, json_quote(?))", (IDENTITY, os.urandom(4).hex()))
    if is_personal:
        db.execute("INSERT INTO sqlite_sequence VALUES ('entries', ?)", (FIRST_PERSONAL_ID - 1,))


def copy(
    db: sqlite3.Connection, destination: str, finish: "Callable[[sqlite3.Connection], None] | None" = None
) -> None:
    """Write a consistent copy that appears whole or not at all. `finish` may change it, or refuse it."""
    partial = f"{destination}.{os.urandom(4).hex()}.tmp"
    try:
        target = sqlite3.connect(partial, isolation_level=None)
        try:
            db.backup(target)
            if finish:
                finish(target)
        finally:
            target.close()
        os.replace(partial, destination)
    finally:
        for leftover in filter(os.path.exists, (partial + end for end in ("", "-journal", "-wal", "-shm"))):
            os.remove(leftover)

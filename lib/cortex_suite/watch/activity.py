"""What hooks have seen and said. It has its own file, so that they never lock the store, and it ages out."""

import json
import os
import sqlite3
import time

from ..core import database, git, workspace
from ..core.workspace import Workspace
from ..hosts.event import Event

TYPE_CHECKING = False  # importing `typing` costs a hook more than its work does
if TYPE_CHECKING:
    from typing import Any

KEPT_SECONDS = 30 * 86400
_PATIENCE_SECONDS = 1.0
_ECHO_SECONDS = 2.0  # a hook that is installed twice hears of one event twice
_VERSION = 1
_SCHEMA = f"""
    BEGIN IMMEDIATE;
    CREATE TABLE IF NOT EXISTS told (session TEXT, agent TEXT, mechanism TEXT, subject TEXT, entry INTEGER,
        at REAL, PRIMARY KEY (session, agent, mechanism, subject)) WITHOUT ROWID;
    CREATE TABLE IF NOT EXISTS happenings (at REAL, kind TEXT, session TEXT, subject TEXT, data TEXT);
    CREATE INDEX IF NOT EXISTS happenings_by_subject ON happenings (kind, subject);
    CREATE INDEX IF NOT EXISTS happenings_by_session ON happenings (session, kind);
    CREATE TABLE IF NOT EXISTS marks (name TEXT PRIMARY KEY, value INTEGER, at REAL) WITHOUT ROWID;
    PRAGMA user_version = {_VERSION};
    COMMIT"""


class Happening:
    def __init__(self, number: int, at: float, session: str, subject: str, data: str) -> None:
        self.number = number  # they are in its order, whatever the clock did
        self.at = at
        self.session = session
        self.subject = subject
        self.data: dict[str, Any] = json.loads(data)


class Activity:
    """If the file cannot be used, one in memory stands in: a repeated push does less harm than a lost one."""

    def __init__(self, place: Workspace) -> None:
        self._place = place
        self._db: sqlite3.Connection | None = None

    def close(self) -> None:
        if self._db:
            self._db.close()
        self._db = None

    # What each agent has been told

    def told(self, event: Event) -> list[tuple[str, str, int | None]]:
        """Each mechanism, subject and entry, since the agent's context was last compacted."""
        query = "SELECT mechanism, subject, entry FROM told WHERE session = ? AND agent = ?"
        return self._run(query, event.session, event.agent)

    def tell(self, event: Event, mechanism: str, subject: str, entry: int | None) -> bool:
        """False if another hook, for the same event, got there first."""
        insert = "INSERT OR IGNORE INTO told VALUES (?, ?, ?, ?, ?, ?) RETURNING 1"
        return bool(self._run(insert, event.session, event.agent, mechanism, subject, entry, time.time()))

    def forget(self, event: Event) -> None:
        self._run("DELETE FROM told WHERE session = ? AND agent = ?", event.session, event.agent)

    # What has happened

    def record(self, kind: str, session: str, subject: str = "", at: float = 0, /, **data: object) -> None:
        values = (at or time.time(), kind, session, subject, json.dumps(data))
        self._run("INSERT INTO happenings VALUES (?, ?, ?, ?, ?)", *values)

    def happenings(
        self, kind: str, *, session: str | None = None, subject: str | None = None, since: float = 0
    ) -> list[Happening]:
        """The first first."""
        wanted = {"kind = ?": kind, "session = ?": session, "subject = ?": subject, "at >= ?": since}
        tests = {test: value for test, value in wanted.items() if value is not None}
        query = f"""SELECT rowid, at, session, subject, data FROM happenings
            WHERE {" AND ".join(tests)} ORDER BY rowid"""
        try:
            return [Happening(*row) for row in self._run(query, *tests.values())]
        except (ValueError, TypeError):  # its data is garbled
            self._discard()
            return []

    def pulse(self) -> object:
        """A value that differs once something more has happened."""
        return self._run("SELECT max(rowid) FROM happenings")

    def drop(self, happening: Happening) -> None:
        self._run("DELETE FROM happenings WHERE rowid = ?", happening.number)

    def age_out(self) -> None:
        for table in ("told", "happenings", "marks"):
            self._run(f"DELETE FROM {table} WHERE at < ?", time.time() - KEPT_SECONDS)

    # Counters and cursors

    def mark(self, name: str) -> int:
        return next((value for (value,) in self._run("SELECT value FROM marks WHERE name = ?", name)), 0)

    def set_mark(self, name: str, value: int) -> None:
        self._run("INSERT OR REPLACE INTO marks VALUES (?, ?, ?)", name, value, time.time())

    def count(self, name: str) -> None:
        upsert = "INSERT INTO marks VALUES (?1, 1, ?2) ON CONFLICT DO UPDATE SET value = value + 1, at = ?2"
        self._run(upsert, name, time.time())

    def marks(self, prefix: str) -> dict[str, tuple[int, float]]:
        """By the rest of its name, each value and when it was set."""
        rows = self._run(
            "SELECT name, value, at FROM marks WHERE name BETWEEN ?1 AND ?1 || char(0x10FFFF)", prefix
        )
        return {name.removeprefix(prefix): (value, at) for name, value, at in rows}

    def is_echo(self, name: str) -> bool:
        """Whether this was asked a moment ago."""
        upsert = """INSERT INTO marks VALUES (?1, 0, ?2) ON CONFLICT DO UPDATE SET at = ?2
            WHERE abs(?2 - at) > ?3 RETURNING 1"""
        return not self._run(upsert, f"echo:{name}", time.time(), _ECHO_SECONDS)

    def _run(self, statement: str, *values: object) -> "list[Any]":
        # JSON can spell half a surrogate pair, which SQLite refuses.
        values = tuple(v.encode("utf-8", "replace").decode() if isinstance(v, str) else v for v in values)
        try:
            self._db = self._db or _prepared(database.connect(self._path(), wait=_PATIENCE_SECONDS))
            return self._db.execute(statement, values).fetchall()
        except (sqlite3.DatabaseError, UnicodeDecodeError, OSError) as error:
            self.close()
            if database.may_be_damage(error):
                self._discard()
            self._db = _prepared(sqlite3.connect(":memory:", isolation_level=None))
            return self._db.execute(statement, values).fetchall()

    def _discard(self) -> None:
        from contextlib import suppress

        self.close()
        with suppress(OSError):
            os.remove(self._path())

    def _path(self) -> str:
        path = os.path.join(self._place.shared_folder, "activity.db")
        if self._place.is_set_up and not git.tracks(path):
            return path
        # Apart from every other workspace's, since it holds their commands and failures.
        from zlib import crc32

        folder = os.path.join(workspace.cache_folder(), "activity")
        os.makedirs(folder, mode=0o700, exist_ok=True)
        return os.path.join(folder, f"{crc32(os.fsencode(self._place.shared_folder)):08x}.db")


def _prepared(db: sqlite3.Connection) -> sqlite3.Connection:
    db.execute("PRAGMA synchronous = OFF")  # losing the last moments costs a repeated push
    if database.version_of(db) < _VERSION:
        db.executescript(_SCHEMA)
    return db

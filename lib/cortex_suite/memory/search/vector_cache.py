"""`vectors.db`, beside a store: its revisions' vectors, by model. It can be deleted at any time."""

import json
import math
import os
import sqlite3
import struct
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path

from ...core import database, git
from ...core.errors import Failure
from .remote import Vector

_NAME = "vectors.db"
_PATIENCE_SECONDS = 2.0
_HALF_FLOAT_BYTES = 2
_SCHEMA = """
    CREATE TABLE IF NOT EXISTS vectors (revision TEXT NOT NULL, model TEXT NOT NULL, signs BLOB NOT NULL,
        vector BLOB NOT NULL, PRIMARY KEY (revision, model));
    CREATE INDEX IF NOT EXISTS signs_by_model ON vectors (model, revision, signs);
    CREATE TABLE IF NOT EXISTS outages (service TEXT PRIMARY KEY, time REAL NOT NULL, cause TEXT NOT NULL);"""


class VectorCache:
    def __init__(self, db: sqlite3.Connection, model: str) -> None:
        self.db = db
        self.model = model

    def signs(self) -> dict[str, bytes]:
        return dict(self.db.execute("SELECT revision, signs FROM vectors WHERE model = ?", (self.model,)))

    def vectors(self, revisions: Iterable[str]) -> dict[str, Vector]:
        query = """SELECT revision, vector FROM json_each(?) wanted
            CROSS JOIN vectors ON revision = wanted.value AND model = ?"""
        rows = self.db.execute(query, (json.dumps(list(revisions)), self.model))
        return {uid: list(struct.unpack(f"<{len(blob) // _HALF_FLOAT_BYTES}e", blob)) for uid, blob in rows}

    def put(self, vectors: Mapping[str, Vector]) -> None:
        rows = [
            (uid, self.model, signs_of(vector), struct.pack(f"<{len(vector)}e", *vector))
            for uid, vector in vectors.items()
        ]
        with database.Writing(self.db):
            self.db.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?, ?, ?)", rows)

    def clear(self) -> None:
        self.db.execute("DELETE FROM vectors WHERE model = ?", (self.model,))

    # Kept here rather than in memory, since each command is a new process.

    def outage(self, service: str, seconds: float) -> str | None:
        """Why the service failed, if it did so this recently."""
        query = "SELECT cause FROM outages WHERE service = ? AND ? - time BETWEEN 0 AND ?"
        row = self.db.execute(query, (service, time.time(), seconds)).fetchone()
        return row[0] if row else None

    def note_outage(self, service: str, cause: str) -> None:
        self.db.execute("INSERT OR REPLACE INTO outages VALUES (?, ?, ?)", (service, time.time(), cause))

    def end_outage(self, service: str) -> None:
        self.db.execute("DELETE FROM outages WHERE service = ?", (service,))


def signs_of(vector: Vector) -> bytes:
    """A bit for each dimension. Vectors that point the same way differ in few of them."""
    bits = "".join("1" if number > 0 else "0" for number in vector)
    return int(bits, 2).to_bytes(math.ceil(len(bits) / 8))


@contextmanager
def opened(store_path: str, model: str) -> Iterator[VectorCache]:
    path = _path(store_path)
    if git.tracks(path):
        raise Failure(f"git tracks {path}, so it is not opened: untrack it with `git rm --cached`.")
    try:
        with closing(database.connect(path, wait=_PATIENCE_SECONDS)) as db:
            db.execute("PRAGMA synchronous = NORMAL")
            db.executescript(_SCHEMA)
            yield VectorCache(db, model)
    except sqlite3.DatabaseError as error:
        if database.is_corrupt(error):
            _remove(path)
            raise Failure(f"{path} was damaged, and is made again at the next search.") from error
        raise Failure(f"{path}: {error}. It is only a cache, and may be deleted.") from error


def forget(store_path: str, revision_uids: Iterable[str]) -> None:
    """Leave no trace of these revisions' vectors, from which much of a text can be recovered."""
    path = _path(store_path)
    if not os.path.exists(path) or git.tracks(path):
        return
    try:
        with opened(store_path, "") as cache:
            query = "DELETE FROM vectors WHERE revision IN (SELECT value FROM json_each(?))"
            cache.db.execute(query, (json.dumps(list(revision_uids)),))
            cache.db.execute("VACUUM")
            cache.db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    except Failure:
        _remove(path)


def _path(store_path: str) -> str:
    return os.path.join(os.path.dirname(store_path), _NAME)


def _remove(path: str) -> None:
    for ending in ("", "-wal", "-shm"):
        Path(path + ending).unlink(missing_ok=True)

"""A lock between processes. It is SQLite's on an empty file, which every system frees if we are killed."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager

from . import database
from .errors import Failure


@contextmanager
def holding(path: str, wait: float) -> Iterator[bool]:
    """Whether we got it within `wait` seconds."""
    os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
    with closing(sqlite3.connect(path, timeout=wait)) as db:
        yield _is_granted(db, "BEGIN EXCLUSIVE", path)


def is_held(path: str) -> bool:
    if not os.path.exists(path):
        return False
    with closing(database.connect_read_only(path, wait=0)) as db:
        return not _is_granted(db, "PRAGMA user_version", path)


def _is_granted(db: sqlite3.Connection, statement: str, path: str) -> bool:
    try:
        db.execute(statement)
    except sqlite3.OperationalError as error:
        if not database.is_busy(error):
            raise Failure(f"{path}: {error}. Check the disk and its permissions.") from error
        return False
    return True

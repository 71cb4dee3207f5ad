"""Whether a store has changed, for a watcher that must neither lock it nor create it."""

import os
import sqlite3
from contextlib import closing

from ..core import database, git

_PATIENCE_SECONDS = 1.0
# File times cannot tell: a reader touches the write-ahead log too.
_PULSE = """SELECT (SELECT max(id) FROM revisions), (SELECT count(*) FROM heads),
    (SELECT count(*) + count(valid_until) FROM links), (SELECT count(*) FROM branches),
    (SELECT group_concat(value) FROM state)"""


def of(path: str) -> object:
    """A value that differs after a write. A store that is missing or cannot be read has None."""
    if not os.path.exists(path) or git.tracks(path):
        return None
    try:
        with closing(database.connect_read_only(path, wait=_PATIENCE_SECONDS)) as db:
            return hash(db.execute(_PULSE).fetchone())
    except sqlite3.DatabaseError:
        return None

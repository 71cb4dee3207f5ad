"""The index as a hook opens it: as it stands, read-only, and with no heavy import."""

import os
import sqlite3

from ..core import database, words
from ..core.workspace import Workspace
from .location import FILE_SHIFT, index_path

_PATIENCE_SECONDS = 0.05
_FILES_WITH = f"""
    SELECT path FROM files WHERE id IN (SELECT rowid >> {FILE_SHIFT} FROM search WHERE search MATCH ?)
    ORDER BY path"""


def has_index(workspace: Workspace) -> bool:
    return os.path.isfile(index_path(workspace))


def connect(workspace: Workspace) -> sqlite3.Connection:
    return database.connect_read_only(index_path(workspace), wait=_PATIENCE_SECONDS)


def paths_with(workspace: Workspace, word: str) -> list[str]:
    """A superset of the files that held an identifier when they were last indexed."""
    terms = words.terms(word)[-1:]
    db = connect(workspace)
    try:
        return (
            [path for (path,) in db.execute(_FILES_WITH, (f"body: {words.any_of(terms)}",))] if terms else []
        )
    finally:
        db.close()

"""Hard delete: the one thing that removes anything. It leaves an empty tombstone, which no import passes."""

import contextlib
import os
import sqlite3

from ..core import database
from . import backups, sharing
from .entries import now
from .knowledge import Knowledge
from .search import forget, withdraw

_OF_THE_ENTRY = "(SELECT id FROM entries WHERE uid = :uid)"
_STATEMENTS = (
    f"DELETE FROM search WHERE rowid IN (SELECT id FROM heads WHERE entry = {_OF_THE_ENTRY})",
    f"DELETE FROM heads WHERE entry = {_OF_THE_ENTRY}",
    f"DELETE FROM anchors WHERE revision IN (SELECT id FROM revisions WHERE entry = {_OF_THE_ENTRY})",
    f"DELETE FROM revisions WHERE entry = {_OF_THE_ENTRY}",
    "DELETE FROM links WHERE :uid IN (source, target)",
    "DELETE FROM state WHERE substr(key, -length(:uid) - 1) = ':' || :uid",
    "UPDATE entries SET deleted_at = :now WHERE uid = :uid",
)


def erase(knowledge: Knowledge, entry_id: int) -> list[str]:
    """Remove an entry from every branch, backup and shared file. Returns notes on where it may remain."""
    store, entry = knowledge.entry(entry_id)
    revisions = [each.uid for each in store.revisions(entry.uid)]
    notes = [] if store.is_personal else sharing.withdraw(knowledge, entry.uid)
    for each in knowledge.stores():  # the other one may hold links to it
        if not _erase_from(each.db, entry.uid):
            notes.append(
                f"Its words stay in {each.path}-wal until the programs that are reading it close it."
            )
    forget(store.path, revisions)
    notes += withdraw(knowledge.workspace, store, revisions)
    backups.remove_unfinished(store.path, older_than=0)
    for copy in backups.sources_for(store.path):
        try:
            made = copy.stat()
            with contextlib.closing(sqlite3.connect(copy, isolation_level=None)) as db:
                _erase_from(db, entry.uid)
            os.utime(copy, ns=(made.st_atime_ns, made.st_mtime_ns))  # which says what copy is the newest
        except (sqlite3.Error, OSError) as error:
            notes.append(f"It may remain in the backup {copy} ({error}): delete that file.")
    return notes


def _erase_from(db: sqlite3.Connection, uid: str) -> bool:
    """Of a store of any format. False if a reader keeps the old pages alive."""
    before = db.total_changes
    with database.Writing(db):
        for statement in _STATEMENTS:
            db.execute(statement, {"uid": uid, "now": now()})
        if db.total_changes == before:
            return True
        # The full-text index only marks a row as deleted, and free pages keep what they held.
        db.execute("INSERT INTO search (search) VALUES ('rebuild')")
    db.execute("VACUUM")
    is_blocked, *_ = db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
    return not is_blocked

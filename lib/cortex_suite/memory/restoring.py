"""Making a store what one of its copies is. What that replaces is kept."""

import contextlib
import os
import sqlite3
from itertools import zip_longest
from pathlib import Path

from ..core import database
from ..core.errors import Failure
from . import backups, schema
from .soundness import flaw_at, flaw_in
from .store import Store

DAMAGED = ".damaged-"  # after the name of a store that was set aside
_RESTORED_UP_TO = "restored_up_to"  # a key of `state`: the last revision that the last restore brought
_REPLACED = "replaced"  # in the name of the copy that a restore makes first


def likeliest(store_path: str, *, is_personal: bool) -> Path:
    """For someone who names none, the newest sound copy: of a store that was lost, else one that differs."""
    copies = candidates(store_path)
    if copies and os.path.exists(store_path) and _is_sound(store_path):
        with contextlib.closing((store := Store(store_path, is_personal=is_personal)).db):
            last = _last_revision(store)
            if last and store.state(_RESTORED_UP_TO) == last:
                raise Failure(
                    f"{store_path} is restored already, and nothing was written since. "
                    "To take another copy, name it: `cortex backup --list` shows them."
                )
            settled = tuple(store.state(backups.SETTLED, ()))  # of the stores that a restore has replaced
            ours = [each for each in copies if backups.is_of(store, each) or not each.name.endswith(settled)]
            summaries = {each: backups.summary_of(each) for each in ours}
            differing = [each for each, summary in summaries.items() if summary and summary[1] != last]
            copies = backups.of_a_lost_store(store_path, store) or differing
    for copy in filter(_is_sound, reversed(copies)):
        return copy
    raise Failure(
        f"{backups.folder_for(store_path)} has no sound copy that differs from the store: name a file. "
        "`cortex backup --list` shows those that there are."
    )


def restore(source: str, store_path: str, *, is_personal: bool) -> Path | None:
    """Make the store what the copy is. Returns where what it replaced is kept, if anything was."""
    with contextlib.closing(_sound_copy(source, is_personal=is_personal)) as copy:
        kept = _set_aside(store_path) if os.path.exists(store_path) and not _is_sound(store_path) else None
        with contextlib.closing((store := Store(store_path, is_personal=is_personal)).db):
            if store.first_uid() and not _are_alike(store.db, copy):
                kept = backups.make(store, label=_REPLACED)
            # Written through SQLite, so that a program which has the store open sees the change.
            _overwrite(store.db, copy)
    with contextlib.closing((store := Store(store_path, is_personal=is_personal)).db):
        backups.settle_losses(store)
        with store.writing():
            store.set_state(_RESTORED_UP_TO, _last_revision(store))
        # The newest copy is what the next loss goes back to. The restore stands even if none can be made.
        with contextlib.suppress(OSError, sqlite3.Error):
            if Path(source) in candidates(store_path):
                backups.make_newest(store_path, Path(source))
            else:
                backups.make(store, label="restored")
    return kept


def candidates(store_path: str) -> list[Path]:
    """The newest last. What a restore replaced comes back only by its name."""
    return [each for each in backups.copies_of(store_path) if _REPLACED not in each.name]


def _are_alike(db: sqlite3.Connection, copy: sqlite3.Connection) -> bool:
    """In all that someone could miss. Counts of reads and the like aside."""
    queries = [f"SELECT * FROM {table}" for table in ("entries", "revisions", "links", "branches")]
    queries.append(f"SELECT * FROM state WHERE key NOT IN {(backups.SETTLED, _RESTORED_UP_TO)} ORDER BY key")
    return all(
        ours == its for each in queries for ours, its in zip_longest(db.execute(each), copy.execute(each))
    )


def _is_sound(path: str | Path) -> bool:
    return os.path.getsize(path) > 0 and not flaw_at(str(path))


def _sound_copy(source: str, *, is_personal: bool) -> sqlite3.Connection:
    if not os.path.isfile(source):
        raise Failure(f"{source} is not a file: `cortex backup --list` shows the copies that there are.")
    db = database.connect_read_only(source, wait=database.BUSY_SECONDS)
    try:
        if not schema.refuse_if_foreign(db, source) or flaw_in(db):
            raise Failure(f"{source} is empty or damaged, so nothing was restored: try an older copy.")
        if (_last_id(db) >= schema.FIRST_PERSONAL_ID - 1) != is_personal:
            whose = "a project's: leave out --personal" if is_personal else "personal: add --personal"
            raise Failure(f"The entries in {source} are {whose}.")
    except sqlite3.DatabaseError as error:
        db.close()
        raise Failure(f"{source} cannot be read ({error}), so nothing was restored.") from error
    except Failure:
        db.close()
        raise
    return db


def _overwrite(db: sqlite3.Connection, copy: sqlite3.Connection) -> None:
    last_id = _last_id(db)
    copy.backup(db)
    # An agent may still hold the id of an entry that is gone now. It must not come to mean another.
    with database.Writing(db):
        last_id = max(last_id, _last_id(db))
        db.execute("DELETE FROM sqlite_sequence WHERE name = 'entries'")
        db.execute("INSERT INTO sqlite_sequence VALUES ('entries', ?)", (last_id,))


def _last_revision(store: Store) -> str:
    return "".join(store.db.execute("SELECT uid FROM revisions ORDER BY id DESC LIMIT 1").fetchone() or ())


def _last_id(db: sqlite3.Connection) -> int:
    return int(
        db.execute("SELECT coalesce(max(seq), 0) FROM sqlite_sequence WHERE name = 'entries'").fetchone()[0]
    )


def _set_aside(store_path: str) -> Path:
    aside = Path(f"{store_path}{DAMAGED}{backups.name_for_now()}")
    for suffix in ("", "-wal", "-shm"):
        with contextlib.suppress(FileNotFoundError):
            os.replace(store_path + suffix, f"{aside}{suffix}")
    return aside

"""Copies of a store outside the workspace, because `git clean` deletes ignored files."""

import contextlib
import os
import sqlite3
import time
import zlib
from functools import partial
from pathlib import Path

from ..core import database, workspace
from ..core.errors import Failure
from . import schema
from .compaction import damage
from .entries import derived_uid, now
from .store import Store

KEPT_DAYS = 7
_SETTLED = "settled_copies"  # a key of `state`: the endings that there were at the last restore
_REPLACED = "replaced"  # in the name of the copy that a restore makes first
_COPIED_AT_EVERY_WRITE = 8 << 20  # bytes; a larger store is copied at its first write of the day


def folder_for(store_path: str) -> Path:
    name = f"{Path(store_path).parent.parent.name}-{zlib.crc32(os.fsencode(store_path)):08x}"
    return Path(workspace.user_folder(), "backups", name)


def copies_of(store_path: str) -> list[Path]:
    """The newest last."""
    return sorted(folder_for(store_path).glob("*.db"), key=lambda copy: (copy.stat().st_mtime, copy))


def sources_for(store_path: str) -> list[Path]:
    """Every copy that may hold an entry's words, the newest first: those made before a migration too."""
    before_migrations = Path(store_path).parent.glob(f"{Path(store_path).name}.format-*.bak")
    return [*reversed(copies_of(store_path)), *before_migrations]


def of_a_lost_store(store_path: str, store: Store | None) -> list[Path]:
    """The copies of a store that this one took the place of, unless a restore has settled that since."""
    copies = copies_of(store_path)
    if store is None or not copies:
        return copies
    known, since = (_ending(store), *store.state(_SETTLED, ())), time.time() - KEPT_DAYS * 86400
    return [each for each in copies if not each.name.endswith(known) and each.stat().st_mtime > since]


def summary_of(copy: Path) -> tuple[int, str] | None:
    """How many entries it serves, and its last revision. None if it cannot be read."""
    query = """SELECT (SELECT count(*) FROM heads WHERE status = 'active' AND branch = 'main'),
        (SELECT coalesce(max(uid), '') FROM revisions WHERE id = (SELECT max(id) FROM revisions))"""
    try:
        with contextlib.closing(database.connect_read_only(str(copy), wait=0, ignore_locks=True)) as db:
            count, last = db.execute(query).fetchone()
    except sqlite3.Error:
        return None
    return count, last


def _ending(store: Store) -> str:
    """A store that was started anew has another, so it never displaces the lost one's copies."""
    return f"-{store.state(schema.IDENTITY) or derived_uid(store.first_uid())[:8]}.db"


def keep_daily(store: Store) -> None:
    """After a write. The entry itself is safe, and a copy that cannot be made must not deny that."""
    with contextlib.suppress(OSError, sqlite3.Error, Failure):
        if not _todays(store).exists() or _todays(store).stat().st_size < _COPIED_AT_EVERY_WRITE:
            make_daily(store)


def make_daily(store: Store) -> Path:
    today = _todays(store)
    today.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    schema.copy(store.db, str(today), partial(_make_sound, store.path))
    others = [each for each in sorted(today.parent.glob(f"????-??-??{_ending(store)}")) if each != today]
    for old in others[: 1 - KEPT_DAYS]:
        old.unlink(missing_ok=True)
    return today


def _todays(store: Store) -> Path:
    return folder_for(store.path) / f"{now()[:10]}{_ending(store)}"


def _make_sound(store_path: str, copy: sqlite3.Connection) -> None:
    """A new copy displaces older ones, so it must hold all that they held undamaged."""
    (verdict,) = copy.execute("PRAGMA quick_check(1)").fetchone()
    if verdict != "ok":
        raise Failure(f"{store_path} is damaged ({verdict}), so it was not copied: run `cortex doctor`.")
    if damaged := damage.found_in(copy):
        with database.Writing(copy):
            damage.put_back(copy, damaged, damage.originals(damaged, copy, sources_for(store_path)))


def make(store: Store, destination: str | None = None, label: str = "by-hand") -> Path:
    """A copy that is kept until someone deletes it."""
    stamp = now().replace(":", "").removesuffix("Z")
    target = Path(destination) if destination else folder_for(store.path) / f"{stamp}-{label}{_ending(store)}"
    if os.path.lexists(target):
        raise Failure(f"{target} exists: name a new file.")
    target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    schema.copy(store.db, str(target))
    return target


def likeliest(store_path: str, *, is_personal: bool) -> Path:
    """For someone who names none: the copy of a store that was lost, else the newest that differs."""
    copies = [each for each in copies_of(store_path) if _REPLACED not in each.name]
    if copies and os.path.exists(store_path):
        with (
            contextlib.suppress(sqlite3.DatabaseError),
            contextlib.closing((store := Store(store_path, is_personal=is_personal)).db),
        ):
            (last,) = store.db.execute("SELECT uid FROM revisions ORDER BY id DESC").fetchone() or ("",)
            differing = [each for each in copies if (summary := summary_of(each)) and summary[1] != last]
            copies = of_a_lost_store(store_path, store) or differing
    if not copies:
        raise Failure(f"{folder_for(store_path)} has no copy that differs from the store: name a file.")
    return copies[-1]


def restore(source: str, store_path: str, *, is_personal: bool) -> Path | None:
    """Make the store what the copy is. Returns where what it replaced is kept, if anything was."""
    with contextlib.closing(_sound_copy(source, is_personal=is_personal)) as copy:
        kept = None
        try:
            had_one = os.path.exists(store_path)
            with contextlib.closing((store := Store(store_path, is_personal=is_personal)).db):
                kept = make(store, label=_REPLACED) if had_one and store.first_uid() else None
                # Written through SQLite, so that a program which has the store open sees the change.
                _overwrite(store.db, copy)
        except sqlite3.DatabaseError as error:
            if not database.is_corrupt(error):
                raise
            kept = _set_aside(store_path)
            schema.copy(copy, store_path)
    with contextlib.closing((store := Store(store_path, is_personal=is_personal)).db), store.writing():
        store.set_state(
            _SETTLED, sorted({each.name[-len(_ending(store)) :] for each in copies_of(store_path)})
        )
    return kept


def _sound_copy(source: str, *, is_personal: bool) -> sqlite3.Connection:
    if not os.path.isfile(source):
        raise Failure(f"{source} is not a file: `cortex backup --list` shows the copies that there are.")
    db = database.connect_read_only(source, wait=database.BUSY_SECONDS)
    try:
        if not schema.refuse_if_foreign(db, source) or db.execute("PRAGMA quick_check").fetchone() != ("ok",):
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


def _last_id(db: sqlite3.Connection) -> int:
    return int(
        db.execute("SELECT coalesce(max(seq), 0) FROM sqlite_sequence WHERE name = 'entries'").fetchone()[0]
    )


def _set_aside(store_path: str) -> Path:
    aside = Path(f"{store_path}.damaged-{now()[:19].replace(':', '')}")
    for suffix in ("", "-wal", "-shm"):
        with contextlib.suppress(FileNotFoundError):
            os.replace(store_path + suffix, f"{aside}{suffix}")
    return aside

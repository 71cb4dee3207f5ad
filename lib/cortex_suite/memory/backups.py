"""Copies of a store outside the workspace, because `git clean` deletes ignored files."""

import contextlib
import os
import sqlite3
import time
import zlib
from collections import deque
from collections.abc import Callable
from functools import partial
from pathlib import Path

from ..core import database, git, workspace
from ..core.errors import Failure
from . import schema
from .compaction import damage
from .entries import derived_uid, now
from .store import Store

KEPT_DAYS = 7
_SETTLED = "settled_copies"  # a key of `state`: the endings that there were at the last restore
_REPLACED = "replaced"  # in the name of the copy that a restore makes first
_TABLES_OF_TEXT = """SELECT name FROM sqlite_master
    WHERE name IN ('entries', 'revisions', 'anchors', 'links', 'heads', 'state', 'search_content')"""
_LONGEST_COPY_SECONDS = 3600
_COPIED_AT_EVERY_WRITE = 8 << 20  # bytes; a larger store is copied at its first write of the day


def folder_for(store_path: str) -> Path:
    """It is named after the store's path, so the copies of a workspace that was moved are brought to it."""
    with contextlib.suppress(OSError):
        _follow_move(store_path)
    return _folder_named_after(store_path)


def _folder_named_after(store_path: str) -> Path:
    name = f"{Path(store_path).parent.parent.name}-{zlib.crc32(os.fsencode(store_path)):08x}"
    return Path(workspace.user_folder(), "backups", name)


def _follow_move(store_path: str) -> None:
    """A file beside the store says where it last was. That outlives damage to the store itself."""
    note, folder = Path(f"{store_path}.path"), _folder_named_after(store_path)
    was = os.fsdecode(note.read_bytes()) if note.is_file() and not note.is_symlink() else ""
    if was == store_path or not (was or os.path.exists(store_path)):
        return
    if note.is_symlink() or git.tracks(str(note)):
        return
    if was and not os.path.exists(Path(was).parent.parent):  # else this is a second workspace, copied from it
        for copy in _folder_named_after(was).glob("*.db"):
            folder.mkdir(mode=0o700, exist_ok=True)
            copy.replace(folder / copy.name)
    note.write_bytes(os.fsencode(store_path))


def copies_of(store_path: str) -> list[Path]:
    """The newest last."""
    made_at = {}
    for copy in folder_for(store_path).glob("*.db"):
        with contextlib.suppress(FileNotFoundError):  # another writer has just pruned it
            made_at[copy] = copy.stat().st_mtime_ns
    return sorted(made_at, key=lambda copy: (made_at[copy], copy))


def sources_for(store_path: str) -> list[Path]:
    """Every copy that may hold an entry's words, the newest first: those made before a migration too."""
    before_migrations = Path(store_path).parent.glob(f"{Path(store_path).name}.format-*.bak")
    return [
        *reversed(copies_of(store_path)),
        *(each for each in before_migrations if not git.tracks(str(each))),
    ]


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
    except (sqlite3.Error, UnicodeDecodeError):
        return None
    return count, last


def flaw_in(db: sqlite3.Connection) -> str:
    """What is wrong with a store's file, if anything."""
    try:
        (verdict,) = db.execute("PRAGMA quick_check(1)").fetchone()
        if verdict != "ok":
            return str(verdict).splitlines()[-1]
        # SQLite checks how its pages fit together, and not that their text is text.
        for (table,) in db.execute(_TABLES_OF_TEXT).fetchall():
            deque(db.execute(f"SELECT * FROM {table}"), maxlen=0)
    except UnicodeDecodeError:
        return str(database.garbled_schema())
    except sqlite3.DatabaseError as error:
        if not database.is_corrupt(error):
            raise
        return database.cause_of(error)
    return ""


def _is_sound(path: str | Path) -> bool:
    with contextlib.closing(schema.reader_of(str(path), database.BUSY_SECONDS)) as db:
        return os.path.getsize(path) > 0 and not flaw_in(db)


def _ending(store: Store) -> str:
    """A store that was started anew has another, so it never displaces the lost one's copies."""
    return f"-{store.state(schema.IDENTITY) or derived_uid(store.first_uid())[:8]}.db"


def keep_daily(store: Store) -> None:
    """After a write. The entry itself is safe, and a copy that cannot be made must not deny that."""
    with contextlib.suppress(OSError, sqlite3.Error, Failure):
        today = _todays(store)
        if not today.exists() or today.stat().st_size < _COPIED_AT_EVERY_WRITE:
            make_daily(store)


def make_daily(store: Store) -> Path:
    today = _todays(store)
    _copy(store, today, partial(_make_sound, store.path, today))
    daily = [each for each in copies_of(store.path) if each.match(f"????-??-??{_ending(store)}")]
    for old in daily[:-KEPT_DAYS]:
        old.unlink(missing_ok=True)
    remove_unfinished(store.path)
    return today


def remove_unfinished(store_path: str, older_than: float = _LONGEST_COPY_SECONDS) -> None:
    """The copies that were being made when their process was killed."""
    beside = Path(store_path).parent.glob(f"{Path(store_path).name}.*.tmp*")
    for leftover in (*folder_for(store_path).glob("*.tmp*"), *beside):
        with contextlib.suppress(OSError):
            if abs(time.time() - leftover.stat().st_mtime) >= older_than:
                leftover.unlink()


def _todays(store: Store) -> Path:
    return folder_for(store.path) / f"{now()[:10]}{_ending(store)}"


def _copy(store: Store, target: Path, finish: Callable[[sqlite3.Connection], None] | None = None) -> None:
    newest = max((each.stat().st_mtime for each in copies_of(store.path)[-1:]), default=0)
    target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    schema.copy(store.db, str(target), finish)
    if target.stat().st_mtime < newest:  # the clock was set back, and this must still count as the newest
        os.utime(target, (newest + 1, newest + 1))


def _make_sound(store_path: str, replaced: Path, copy: sqlite3.Connection) -> None:
    """A new copy displaces older ones, so it must hold all that they held undamaged."""
    if flaw := flaw_in(copy):
        raise Failure(f"{store_path} is damaged ({flaw}), so it was not copied: run `cortex doctor`.")
    unchanged = damage.blobs_in(replaced) if replaced.exists() else ()  # checked when that was made
    if damaged := damage.found_in(copy, passing=unchanged):
        with database.Writing(copy):
            damage.put_back(copy, damaged, damage.originals(damaged, copy, sources_for(store_path)))


def make(store: Store, destination: str | None = None, label: str = "by-hand") -> Path:
    """A copy that is kept until someone deletes it."""
    stamp = now().replace(":", "").removesuffix("Z")
    target = Path(destination) if destination else folder_for(store.path) / f"{stamp}-{label}{_ending(store)}"
    if os.path.lexists(target):
        raise Failure(f"{target} exists: name a new file.")
    _copy(store, target)
    return target


def likeliest(store_path: str, *, is_personal: bool) -> Path:
    """For someone who names none, the newest sound copy: of a store that was lost, else one that differs."""
    copies = [each for each in copies_of(store_path) if _REPLACED not in each.name]
    if copies and os.path.exists(store_path) and _is_sound(store_path):
        with contextlib.closing((store := Store(store_path, is_personal=is_personal)).db):
            (last,) = store.db.execute("SELECT uid FROM revisions ORDER BY id DESC").fetchone() or ("",)
            differing = [each for each in copies if (summary := summary_of(each)) and summary[1] != last]
            copies = of_a_lost_store(store_path, store) or differing
    for copy in filter(_is_sound, reversed(copies)):
        return copy
    raise Failure(f"{folder_for(store_path)} has no sound copy that differs from the store: name a file.")


def restore(source: str, store_path: str, *, is_personal: bool) -> Path | None:
    """Make the store what the copy is. Returns where what it replaced is kept, if anything was."""
    with contextlib.closing(_sound_copy(source, is_personal=is_personal)) as copy:
        kept = _set_aside(store_path) if os.path.exists(store_path) and not _is_sound(store_path) else None
        with contextlib.closing((store := Store(store_path, is_personal=is_personal)).db):
            if store.first_uid():
                kept = make(store, label=_REPLACED)
            # Written through SQLite, so that a program which has the store open sees the change.
            _overwrite(store.db, copy)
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


def _last_id(db: sqlite3.Connection) -> int:
    return int(
        db.execute("SELECT coalesce(max(seq), 0) FROM sqlite_sequence WHERE name = 'entries'").fetchone()[0]
    )


def _set_aside(store_path: str) -> Path:
    aside = Path(f"{store_path}.damaged-{now().replace(':', '').removesuffix('Z')}")
    for suffix in ("", "-wal", "-shm"):
        with contextlib.suppress(FileNotFoundError):
            os.replace(store_path + suffix, f"{aside}{suffix}")
    return aside

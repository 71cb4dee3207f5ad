"""Copies of a store outside the workspace, because `git clean` deletes ignored files."""

import contextlib
import os
import sqlite3
import time
import zlib
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from ..core import database, git, workspace
from ..core.errors import Failure
from . import schema
from .compaction import damage
from .entries import derived_uid, now
from .soundness import flaw_in
from .store import Store

KEPT_DAYS = 7
SETTLED = "settled_copies"  # a key of `state`: the endings that there were at the last restore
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
    return _by_age(folder_for(store_path).glob("*.db"))


def of_other_workspaces(store_path: str) -> list[Path]:
    """The newest copy of each, the newest first. One may be this workspace's, from before it was moved."""
    ours, personal = folder_for(store_path), _folder_named_after(workspace.personal_store_path())
    newest = {copy.parent: copy for copy in _by_age(ours.parent.glob("*/*.db"))}
    return _by_age(copy for folder, copy in newest.items() if folder not in (ours, personal))[::-1]


def _by_age(copies: Iterable[Path]) -> list[Path]:
    made_at = {}
    for copy in copies:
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
    known, since = (_ending(store), *store.state(SETTLED, ())), time.time() - KEPT_DAYS * 86400
    return [each for each in copies if not each.name.endswith(known) and each.stat().st_mtime > since]


def settle_losses(store: Store) -> None:
    """None of the copies that there are now counts as a lost store's any more."""
    endings = {each.name[-len(_ending(store)) :] for each in copies_of(store.path)}
    with store.writing():
        store.set_state(SETTLED, sorted(endings))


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


def is_of(store: Store, copy: Path) -> bool:
    return copy.name.endswith(_ending(store))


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
    target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    schema.copy(store.db, str(target), finish)
    make_newest(store.path, target)


def make_newest(store_path: str, copy: Path) -> None:
    """Even if the clock was set back."""
    for newest in copies_of(store_path)[-1:]:
        if newest != copy:
            later = max(time.time(), newest.stat().st_mtime + 0.01)
            os.utime(copy, (later, later))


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
    usual = folder_for(store.path) / f"{name_for_now()}-{label}{_ending(store)}"
    target = Path(destination or usual)
    if os.path.lexists(target):
        raise Failure(f"{target} exists: name a new file.")
    _copy(store, target)
    return target


def name_for_now() -> str:
    """Windows allows no colon in a file's name."""
    return now().replace(":", "").removesuffix("Z")

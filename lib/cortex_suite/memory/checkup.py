"""The doctor's look at a store. One that is gone or garbled is restored, if there is a copy."""

import contextlib
import os
import sqlite3
from dataclasses import dataclass
from pathlib import Path

from ..core import database
from ..core.budget import clip, counted
from ..core.errors import Failure
from . import backups, restoring, schema, soundness
from .compaction import damage
from .knowledge import prepare_folder
from .store import Store

_PATIENCE_SECONDS = 2.0
_SHOWN_CHARS = 80


@dataclass(frozen=True)
class Verdict:
    detail: str
    fix: str = ""  # empty if nothing is left to do


def examine(path: str, *, is_personal: bool) -> Verdict:
    schema.refuse_if_tracked(path)
    flaw = ""
    try:
        if os.path.exists(path):
            with contextlib.closing(schema.reader_of(path, _PATIENCE_SECONDS)) as db:
                if not (flaw := soundness.flaw_in(db)) and schema.refuse_if_foreign(db, path):
                    return _of_a_sound_file(Store(path, is_personal=is_personal, db=db))
        if restored := _restored(path, flaw, is_personal=is_personal):
            return restored
    except sqlite3.OperationalError as error:
        if database.is_busy(error):
            return Verdict("another program is using it, so it was not checked")
        return Verdict(f"{path}: {error}.", database.how_to_write(path))
    if flaw:
        return Verdict(f"{path} is damaged ({flaw}), and has no backup.", "cortex restore FILE")
    return Verdict(f"There is no {path}, so hooks have nothing to tell or record in.", "cortex init")


def _of_a_sound_file(store: Store) -> Verdict:
    if backups.of_a_lost_store(store.path, store):
        return Verdict(f"{store.path} has taken the place of a store that was lost.", "cortex restore")
    if damaged := damage.found_in(store.db):
        return Verdict(f"{store.path} has {counted(len(damaged), 'damaged text')}.", "cortex heal")
    if database.version_of(store.db) < len(schema.MIGRATIONS):
        return Verdict("opens, and is sound")
    if altered := _against_its_copy(store):
        return altered
    if _mended_search(store):
        return Verdict("its table for searching was damaged, and has been built again. Nothing was lost")
    return Verdict("opens, and is sound")


def _against_its_copy(store: Store) -> Verdict | None:
    whose = " --personal" if store.is_personal else ""
    for newest in [each for each in restoring.candidates(store.path) if backups.is_of(store, each)][-1:]:
        with contextlib.closing(database.connect_read_only(str(newest), wait=0, ignore_locks=True)) as copy:
            if flaw := soundness.flaw_in(copy):
                return Verdict(
                    f"It is sound, but its copy {newest} is damaged ({flaw}).", f"cortex backup{whose}"
                )
            is_comparable = database.version_of(copy) == len(schema.MIGRATIONS) and not damage.found_in(copy)
            if is_comparable and (altered := soundness.altered_since(store.db, copy)):
                ids = clip(", ".join(f"#{number}" for number in altered), _SHOWN_CHARS)
                return Verdict(
                    f"{store.path} and its copy disagree on {ids}, so one of the two is damaged.",
                    f"if `cortex history {altered[0]}` is garbled, `cortex restore {newest}{whose}`; "
                    f"if not, `cortex backup{whose}`",
                )
    return None


def _mended_search(store: Store) -> bool:
    """It is derived from the entries, so damage to it needs no copy."""
    with contextlib.closing(database.connect(store.path, wait=_PATIENCE_SECONDS)) as db:
        try:
            db.execute("INSERT INTO search (search) VALUES ('integrity-check')")
        except sqlite3.DatabaseError as error:
            if not database.is_corrupt(error):
                raise
            writer = Store(store.path, is_personal=store.is_personal, db=db)
            with writer.writing():
                writer.rebuild_search()
            return True
    return False


def _restored(path: str, flaw: str, *, is_personal: bool) -> Verdict | None:
    try:
        copy = restoring.likeliest(path, is_personal=is_personal)
    except Failure:
        return None
    prepare_folder(Path(path).parent)
    kept = restoring.restore(str(copy), path, is_personal=is_personal)
    entries, _ = backups.summary_of(copy) or (0, "")
    trouble = f"it was damaged ({flaw}), and is kept as {kept}" if flaw else "it was gone"
    return Verdict(f"{trouble}. Restored {counted(entries, 'entry')} from {copy}")

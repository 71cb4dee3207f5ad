"""The doctor's look at a store. One that is gone or garbled is restored, if there is a copy."""

import contextlib
import os
import sqlite3
from dataclasses import dataclass
from pathlib import Path

from ..core import database
from ..core.budget import counted
from ..core.errors import Failure
from . import backups, restoring, schema
from .compaction import damage
from .knowledge import prepare_folder
from .store import Store

_PATIENCE_SECONDS = 2.0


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
                if not (flaw := backups.flaw_in(db)) and schema.refuse_if_foreign(db, path):
                    return _of_a_sound_file(Store(path, is_personal=is_personal, db=db))
        if restored := _restored(path, flaw, is_personal=is_personal):
            return restored
    except sqlite3.OperationalError as error:
        if database.is_busy(error):
            return Verdict("another program is using it, so it was not checked")
        return Verdict(f"{path}: {error}.", "check the disk and its permissions")
    if flaw:
        return Verdict(f"{path} is damaged ({flaw}), and has no backup.", "cortex restore FILE")
    return Verdict(f"There is no {path}, so hooks have nothing to tell or record in.", "cortex init")


def _of_a_sound_file(store: Store) -> Verdict:
    if backups.of_a_lost_store(store.path, store):
        return Verdict(f"{store.path} has taken the place of a store that was lost.", "cortex restore")
    if damaged := damage.found_in(store.db):
        return Verdict(f"{store.path} has {counted(len(damaged), 'damaged text')}.", "cortex heal")
    return Verdict("opens, and is sound")


def _restored(path: str, flaw: str, *, is_personal: bool) -> Verdict | None:
    try:
        copy = restoring.likeliest(path, is_personal=is_personal)
    except Failure:
        return None
    prepare_folder(Path(path).parent)
    kept = restoring.restore(str(copy), path, is_personal=is_personal)
    entries, _ = backups.summary_of(copy) or (0, "")
    trouble = f"it was damaged ({flaw}), and is kept as {kept}" if flaw else "it was gone"
    return Verdict(f"{trouble}. Restored {counted(entries, 'entry', 'entries')} from {copy}")

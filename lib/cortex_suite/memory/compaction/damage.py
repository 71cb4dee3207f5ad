"""Finding damaged bodies in a store or a copy of one, and their true texts in other copies."""

import contextlib
import sqlite3
from collections.abc import Container, Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from ...core import database
from ..entries import Revision
from . import bodies

_UNREADABLE = (sqlite3.Error, UnicodeDecodeError)  # the second is from a garbled schema


@dataclass(frozen=True)
class Damaged:
    entry_id: int
    entry_uid: str
    revision_uid: str
    kind: str
    project: str
    blob: bytes


def found_in(db: sqlite3.Connection, passing: Container[bytes] = ()) -> list[Damaged]:
    """The blobs in `passing` are not checked."""
    query = """SELECT e.id, e.uid, r.uid, r.kind, r.project, r.body
        FROM revisions r CROSS JOIN entries e ON e.id = r.entry WHERE typeof(r.body) = 'blob'"""
    return [Damaged(*row) for row in db.execute(query) if row[-1] not in passing and bodies.flaw_of(row[-1])]


def blobs_in(copy: Path) -> set[bytes]:
    with contextlib.suppress(*_UNREADABLE), _opened(copy) as db:
        return {blob for (blob,) in db.execute("SELECT body FROM revisions WHERE typeof(body) = 'blob'")}
    return set()


def left_out_notes(db: sqlite3.Connection) -> list[str]:
    """For whatever passed on only what is `shareable`."""
    ids = ", ".join(f"#{number}" for number in sorted({each.entry_id for each in found_in(db)}))
    return [f"What is damaged of {ids} was left out: run `cortex heal`."] if ids else []


def shareable(revisions: list[Revision]) -> list[Revision]:
    """Without the damaged ones. Their children gain their parents, so the line of descent stays whole."""
    for gone in [each.uid for each in revisions if bodies.is_damaged(each.content.body)]:
        parents = next(each.parents for each in revisions if each.uid == gone)
        revisions = [
            replace(each, parents=[*each.parents, *parents]) if gone in each.parents else each
            for each in revisions
            if each.uid != gone
        ]
    return revisions


def originals(
    damaged: list[Damaged], db: sqlite3.Connection, copies: Iterable[Path]
) -> dict[bytes, str | bytes]:
    """For each damaged blob the body that it was, if another revision or one of these copies has it."""
    found = _originals_in(db, damaged)
    for copy in copies:
        if wanted := [each for each in damaged if each.blob not in found]:
            with contextlib.suppress(*_UNREADABLE), _opened(copy) as other:  # an older one may be sound
                found |= _originals_in(other, wanted)
    return found


def put_back(db: sqlite3.Connection, damaged: list[Damaged], found: dict[bytes, str | bytes]) -> None:
    """Inside a write."""
    mended = [(found[each.blob], each.revision_uid, each.blob) for each in damaged if each.blob in found]
    db.executemany("UPDATE revisions SET body = ? WHERE uid = ? AND body = ?", mended)


def _opened(copy: Path) -> contextlib.closing[sqlite3.Connection]:
    return contextlib.closing(database.connect_read_only(str(copy), wait=0, ignore_locks=True))


def _originals_in(db: sqlite3.Connection, damaged: list[Damaged]) -> dict[bytes, str | bytes]:
    query = "SELECT uid, body FROM revisions WHERE entry = (SELECT id FROM entries WHERE uid = ?)"
    return {
        each.blob: body
        for each in damaged
        for revision_uid, body in db.execute(query, (each.entry_uid,))
        if _is_original(each, revision_uid, body)
    }


def _is_original(damaged: Damaged, revision_uid: str, body: str | bytes) -> bool:
    if bodies.flaw_of(body):
        return False
    # Our checksum may be what was hit. A packed copy of the very same revision has passed its own.
    is_its_copy = revision_uid == damaged.revision_uid and isinstance(body, bytes)
    return is_its_copy or bodies.was_packed_from(damaged.blob, bodies.verified(body))

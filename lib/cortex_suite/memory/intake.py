"""What happens before each answer: files that feed the store are taken in, and a point of view is chosen."""

import contextlib
import sqlite3
from collections.abc import Callable

from ..core import database
from . import branches, governance, importers, past, prefs, sharing
from .entries import Entry
from .knowledge import Knowledge
from .overlay import MAIN_BRANCH
from .schema import UNANCHORED
from .store import Store


class _NeedsTheCode(Exception):
    pass


def _cannot_pin(_contract: str) -> str:
    raise _NeedsTheCode


def catch_up(
    knowledge: Knowledge,
    foreign_store: str | None = None,
    prefs_file: str | None = None,
    pin: Callable[[str], str] = _cannot_pin,
) -> list[str]:
    """Returns notes. What cannot be taken in now is tried again at the next answer."""
    notes = knowledge.loss_notes()
    try:
        if foreign_store:
            notes += importers.catch_up(knowledge, foreign_store)
        notes += prefs.take_in(knowledge, prefs_file)
        notes += sharing.take_in(knowledge)
        with contextlib.suppress(_NeedsTheCode):  # which a hook does not read
            notes += governance.take_in(knowledge, pin)
    except sqlite3.OperationalError as error:
        cause = "another program holds the store" if database.is_busy(error) else error
        notes.append(f"[not taken in] Changes to the files that feed the store must wait: {cause}.")
    return notes


def anchor_later(store: Store, entries: list[Entry]) -> None:
    """Inside a write, by a program that may not read the code."""
    if entries:
        store.set_state(UNANCHORED, [*store.state(UNANCHORED, ()), *(entry.id for entry in entries)])


def anchor_waiting(knowledge: Knowledge) -> None:
    for store in knowledge.stores("project"):
        if waiting := store.state(UNANCHORED):
            entries = [
                each for each in store.entries_by_id(waiting) if not any(a.hash for a in each.head.anchors)
            ]
            found = knowledge.anchors_for([each.content for each in entries])
            with contextlib.suppress(sqlite3.OperationalError), store.writing():
                for entry, anchors in zip(entries, found, strict=True):
                    store.anchor(entry.head.uid, anchors)
                store.set_state(UNANCHORED, store.state(UNANCHORED)[len(waiting) :])


def look_from(knowledge: Knowledge, branch: str, as_of: str) -> list[str]:
    """Until the knowledge is closed, read another branch or an earlier moment. Returns notes that say so."""
    notes = []
    if branch and branch != MAIN_BRANCH:
        with knowledge.store_or_blank() as store:
            branches.existing(store, branch)
    for store in knowledge.stores("project"):
        store.look_from(branch or store.branch)
        if store.branch != MAIN_BRANCH:
            notes.append(f"On the memory branch `{store.branch}`.")
    if as_of:
        moment = past.moment_of(knowledge.stores(), as_of)
        for store in knowledge.stores():
            knowledge.read_from(past.rewound(store, moment))
        notes.append(f"As it was at {moment.at[:19]}Z.")
    return notes

"""Memory branches: knowledge on trial, laid over its parent's. They have nothing to do with git's."""

import re
from dataclasses import dataclass, field, replace
from itertools import pairwise

from ..core.budget import clip
from ..core.errors import Misuse
from ..core.ranking import did_you_mean
from . import ledger, overlay
from .entries import Revision, derived_uid, new_uid, now
from .store import Store

STRATEGIES = ("source-wins", "target-wins")
_NAME = re.compile(r"\w[\w./-]{0,99}")


@dataclass(frozen=True)
class Branch:
    name: str
    parent: str | None
    created_at: str | None
    own_entries: int  # those that were written on it, tombstones included


@dataclass
class Merged:
    """Ids of the source's own entries, by what became of each."""

    written: list[int] = field(default_factory=list)
    removed: list[int] = field(default_factory=list)
    skipped: list[int] = field(default_factory=list)  # the target's own version stayed


def listed(store: Store) -> list[Branch]:
    own = "SELECT count(*) FROM heads WHERE branch = name"
    rows = store.db.execute(
        f"SELECT name, parent, created_at, ({own}) FROM branches ORDER BY created_at, name"
    )
    return [Branch(*row) for row in rows if row[0] != overlay.SET_ASIDE]


def existing(store: Store, name: str) -> str:
    names = [branch.name for branch in listed(store)]
    if name not in names:
        advice = did_you_mean(name, names) or f" There are: {', '.join(names)}."
        raise Misuse(f"No memory branch `{clip(name, 60)}`.{advice}")
    return name


def create(store: Store, name: str, parent: str) -> None:
    """Inside a write, as are the functions below."""
    if not _NAME.fullmatch(name):
        raise Misuse(f"{clip(name, 60)!r} cannot name a branch: use up to 100 letters, digits and . / - _")
    if any(branch.name == name for branch in listed(store)):
        raise Misuse(f"There is a memory branch `{name}` already.")
    store.db.execute("INSERT INTO branches VALUES (?, ?, ?)", (name, existing(store, parent), now()))


def switch(store: Store, name: str) -> None:
    """For every program that uses the store, hooks included, until the next switch."""
    store.set_state(overlay.CURRENT_BRANCH, existing(store, name))
    store.look_from(name)


def merge(store: Store, source: str, target: str, strategy: str, by: str) -> Merged:
    """Replay what was written on one branch onto another, as one change."""
    if existing(store, source) == existing(store, target):
        raise Misuse(f"`{source}` cannot be merged into itself: name another branch.")
    ids = [
        n for (n,) in store.db.execute("SELECT entry FROM heads WHERE branch = ? ORDER BY entry", (source,))
    ]
    with store.on(source):
        entries = store.entries_by_id(ids)
    merged, change = Merged(), new_uid()
    with store.on(target):
        for entry in entries:
            theirs = store.entry(entry.id)
            if theirs and (theirs.content, theirs.head.anchors) == (entry.content, entry.head.anchors):
                continue
            uid = derived_uid("merged", entry.head.uid, target)
            if store.has_revision(uid) and not ledger.is_undone(store, entry.uid, uid):
                continue  # or merging again would take back what the target has written since
            if strategy == "target-wins" and theirs and theirs.head.branch == target:
                merged.skipped.append(entry.id)
                continue
            reason, anchors = f"merged from {source}", entry.head.anchors
            revision = Revision(entry.content, new_uid() if store.has_revision(uid) else uid, change=change)
            store.put(entry.uid, replace(revision, source=by, reason=reason, anchors=anchors))
            (merged.written if entry.content.status == "active" else merged.removed).append(entry.id)
    return merged


def ancestry(store: Store, names: set[str]) -> dict[str, str]:
    """The parent of each of these branches and of their ancestors. Main has none."""
    lines = (
        overlay.lineage(store.db, name) for name in sorted(names - {overlay.MAIN_BRANCH, overlay.SET_ASIDE})
    )
    return {child: parent for line in lines for child, parent in pairwise(line)}


def adopt(store: Store, parents: dict[str, str]) -> None:
    """Add the branches of another store's `ancestry` that this one lacks."""
    known = {branch.name for branch in listed(store)} if parents else set()
    missing = [name for name in parents if name not in known]
    while ready := [name for name in missing if parents[name] in known and name not in known]:
        store.db.executemany("INSERT INTO branches VALUES (?, ?, NULL)", [(n, parents[n]) for n in ready])
        known.update(ready)

"""Two edits of one entry that touch different things are both kept. Every store works out the same result."""

from typing import Any

from . import walls
from .entries import Content, Revision, derived_uid
from .overlay import SET_ASIDE
from .store import Store, tips

MERGE = "merge"  # the source of such a revision


def reconcile(store: Store, entry_uid: str) -> None:
    """Inside a write. Edits that contradict each other stay concurrent, for someone to choose between."""
    while merged := _merge_of_last_two(
        [each for each in store.revisions(entry_uid) if each.branch == store.branch]
    ):
        if not store.has_revision(merged.uid):
            store.append(entry_uid, [merged])
        elif not store.refile(merged.uid, SET_ASIDE, store.branch):
            return


def _merge_of_last_two(revisions: list[Revision]) -> Revision | None:
    if len(latest := tips(revisions)) < 2:
        return None
    one, other = latest[-2:]
    base = _common_ancestor(revisions, one, other)
    content = _merged(base.content, one.content, other.content) if base else None
    if not (base and content):
        return None
    uid = derived_uid(MERGE, one.uid, other.uid)
    return Revision(
        content,
        uid,
        [one.uid, other.uid],
        uid,
        other.branch,
        source=MERGE,
        written_at=other.written_at,
        recorded_at=max(one.recorded_at, other.recorded_at),
        anchors=one.anchors if other.anchors == base.anchors else other.anchors,
    )


def ancestors(revisions: list[Revision], of: Revision) -> set[str]:
    parents, found, pending = {each.uid: each.parents for each in revisions}, set[str](), list(of.parents)
    while pending:
        if (uid := pending.pop()) not in found:
            found.add(uid)
            pending += parents.get(uid, ())
    return found


def _common_ancestor(revisions: list[Revision], one: Revision, other: Revision) -> Revision | None:
    common = ancestors(revisions, one) & ancestors(revisions, other)
    known = [each for each in revisions if each.uid in common]
    return tips(known)[-1] if known else None


def _merged(base: Content, one: Content, other: Content) -> Content | None:
    # One withdrew the words that the other has rewritten since, perhaps for that very reason.
    if one.status != other.status and base.texts() != (one if one.status == "active" else other).texts():
        return None
    was, ours, theirs = (each.record() | {"title": each.title} for each in (base, one, other))
    merged: dict[str, Any] = {}
    for name in ours | theirs:
        values = [each.get(name) for each in (ours, theirs) if each.get(name) != was.get(name)]
        if name == "evidence" and base.kind == "wall":
            merged[name] = walls.evidence_of([*walls.recorded_evidence(one), *walls.recorded_evidence(other)])
        elif len(values) == 2 and values[0] != values[1]:
            return None
        else:
            merged[name] = values[0] if values else was.get(name)
    return Content.of(merged)

"""Pairs: two entries so alike that one may repeat, refine or contradict the other."""

from dataclasses import dataclass, replace

from ...core.errors import Misuse
from .. import walls
from ..entries import Entry, Link, derived_uid, new_uid, now
from ..knowledge import supersede
from ..store import CONCURRENT, Store, Where
from . import likeness

PAIRED_KINDS = ("trap", "pattern")
VERDICTS = ("duplicate", "refinement", "conflict", "compatible")
LEAST_COSINE = 0.25
PAIR = CONCURRENT  # between two entries, where that one is between two revisions
VERDICT = "verdict"  # the type of a link that records how a pair was settled, and is never valid after that


@dataclass(frozen=True)
class Pair:
    link: Link
    new: Entry
    old: Entry


def candidate_for(store: Store, entry: Entry) -> Link | None:
    """The pair that an entry would form with the likest older one, unless the two have had one."""
    if entry.content.kind not in PAIRED_KINDS:
        return None
    older = (each for each in likeness.nearest(store, entry.content, entry.uid) if each[1].id < entry.id)
    cosine, old = next(older, (0.0, None))
    if (
        not old
        or cosine < LEAST_COSINE
        or any(link.other_end(entry.uid) == old.uid for link in store.links(entry.uid))
    ):
        return None
    return Link(derived_uid(PAIR, entry.uid, old.uid), entry.uid, old.uid, PAIR, {"cosine": round(cosine, 2)})


def open_for(store: Store, entry: Entry) -> Pair | None:
    """Inside a write."""
    link = candidate_for(store, entry)
    return _pair(store, link) if link and store.link(link) else None


def unpaired(store: Store) -> list[Link]:
    """The pairs that entries which came by import or from the team would form."""
    return [link for entry in store.entries(Where(PAIRED_KINDS)) if (link := candidate_for(store, entry))]


def open_pairs(store: Store, entry_uid: str | None = None) -> list[Pair]:
    """Those of which both entries are still served."""
    links = store.open_links(PAIR, entry_uid)
    pairs = [pair for link in links if link.source != link.target and (pair := _pair(store, link))]
    return [each for each in pairs if each.new.content.status == each.old.content.status == "active"]


def settled_by(store: Store, source: str) -> list[Pair]:
    """Each with the link that holds its verdict."""
    verdicts = (link for link in store.links() if link.type == VERDICT and link.fields.get("by") == source)
    return [pair for link in verdicts if (pair := _pair(store, link))]


def resolve(
    store: Store, new: Entry, old: Entry, verdict: str, source: str, winner: int | None = None, fact: str = ""
) -> Entry | None:
    """Inside a write. Returns the entry that is no longer served, if there is one."""
    if new.id == old.id or not new.content.status == old.content.status == "active":
        raise Misuse(f"#{new.id} and #{old.id} are not two active entries, so there is nothing to settle.")
    if verdict == "conflict":
        if winner not in (new.id, old.id):
            raise Misuse(f"A conflict needs its `winner`: {new.id} or {old.id}.")
        walls.require_fact(fact)
    for link in store.links(new.uid):
        if link.type == PAIR and link.other_end(new.uid) == old.uid:
            store.link(replace(link, valid_until=now()))
    moment = now()
    store.link(Link(new_uid(), new.uid, old.uid, VERDICT, {"verdict": verdict, "by": source}, moment, moment))
    if verdict == "compatible":
        return None
    kept, retired = (old, new) if winner == old.id else (new, old)
    return supersede(store, retired, kept, source, f"{verdict}: {fact}" if fact else verdict)


def _pair(store: Store, link: Link) -> Pair | None:
    new, old = store.with_uid(link.source), store.with_uid(link.target)
    return Pair(link, new, old) if new and old else None

"""Typed links between entries. A link is never changed: it is closed, and another takes its place."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from ..core.errors import Misuse
from .entries import Entry, Link, new_uid, now
from .knowledge import Knowledge
from .secrets import masked

RELATIONS = ("references", "relates_to", "follows", "supersedes", "contradicts")


@dataclass(frozen=True)
class Reached:
    entry: Entry
    distance: int
    over: Link


def relate(
    knowledge: Knowledge,
    ids: tuple[int, int],
    relation: str,
    fields: dict[str, Any],
    valid_from: str | None = None,
    valid_until: str | None = None,
) -> Link:
    """Link two entries. An open link of the same type between them is closed, unless it says the same."""
    (source_store, source), (target_store, target) = map(knowledge.entry, ids)
    if source.id == target.id:
        raise Misuse(f"Both ends are entry {source.id}: a link joins two entries.")
    new = Link(new_uid(), source.uid, target.uid, relation, masked(fields), valid_from or now(), valid_until)
    if valid_until and valid_until < new.valid_from:
        raise Misuse(f"The link would end at {valid_until}, before it starts at {new.valid_from}.")
    # What touches a personal entry is personal, and so is never exported or shared with the project's.
    store = source_store if source_store.is_personal else target_store
    with knowledge.writing(store):
        for old in versions(knowledge, new):
            starts_alike = old.valid_from == valid_from or (valid_from is None and old.valid_until is None)
            if starts_alike and (old.fields, old.valid_until) == (new.fields, valid_until):
                return old
            if old.valid_until is None and old.valid_from <= new.valid_from:
                store.link(replace(old, valid_until=new.valid_from))
        store.link(new)
    return new


def close(knowledge: Knowledge, number: int) -> Link:
    link = numbered(knowledge, number)
    closed = replace(link, valid_until=link.valid_until or max(now(), link.valid_from))
    for store in knowledge.stores():
        if store.number_of(link) == number:
            with knowledge.writing(store):
                store.link(closed)
    return closed


def touching(knowledge: Knowledge, entry_uid: str, at: str | None = None) -> list[Link]:
    """The links between this entry and others, in both stores: all, or those that were valid at a time."""
    found = (link for store in knowledge.stores() for link in store.links(entry_uid, at))
    return [link for link in found if link.source != link.target]


def versions(knowledge: Knowledge, link: Link) -> list[Link]:
    """Every link that there has been with these ends and this type, the earliest first."""
    alike = [
        each
        for each in touching(knowledge, link.source)
        if (each.source, each.target, each.type) == (link.source, link.target, link.type)
    ]
    return sorted(alike, key=lambda each: each.valid_from)


def numbered(knowledge: Knowledge, number: int) -> Link:
    for store in knowledge.stores():
        if link := store.numbered_link(number):
            return link
    raise Misuse(f"There is no link {number}: `links` shows those of an entry.")


def number_of(knowledge: Knowledge, link: Link) -> int:
    return next(number for store in knowledge.stores() if (number := store.number_of(link)))


def reach(knowledge: Knowledge, start: Entry, depth: int, at: str) -> Iterator[Reached]:
    """The entries within so many links, either way, the nearest first. Withdrawn ones lead no further."""
    visited, frontier = {start.uid}, [start]
    for distance in range(1, depth + 1):
        steps = [(link, link.other_end(e.uid)) for e in frontier for link in touching(knowledge, e.uid, at)]
        frontier = []
        for link, uid in steps:
            entry = None if uid in visited else knowledge.with_uid(uid)
            visited.add(uid)
            if entry and entry.content.status in ("active", "superseded"):
                frontier.append(entry)
                yield Reached(entry, distance, link)
        if not frontier:
            return

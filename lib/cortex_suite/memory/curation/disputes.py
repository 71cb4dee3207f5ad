"""Disputes: an entry is in doubt. Only an event opens one, and only a fact ends it."""

import re
from dataclasses import replace

from ...core.errors import Misuse
from .. import walls
from ..entries import Entry, Link, derived_uid, now
from ..knowledge import restate
from ..search import Query, search
from ..store import Store

DISPUTE = "dispute"  # the type of a link from an entry to itself
_CITING = 50


def open_dispute(store: Store, entry: Entry, reason: str) -> bool:
    """Inside a write. The same reason does not dispute the same words twice."""
    uid = derived_uid(DISPUTE, entry.head.uid, reason)
    return store.link(Link(uid, entry.uid, entry.uid, DISPUTE, {"reason": reason}))


def open_disputes(store: Store, entry_uid: str | None = None) -> list[tuple[Entry, Link]]:
    found = ((store.with_uid(link.source), link) for link in store.open_links(DISPUTE, entry_uid))
    return [(entry, link) for entry, link in found if entry and entry.content.status == "active"]


def dispute_citers(store: Store, wall: Entry) -> list[Entry]:
    """Inside a write. What leans on a wall that has moved may no longer be needed."""
    cites = re.compile(rf"(?i)\bwall #?{wall.id}\b")
    naming = [
        hit.entry for hit in search([store], Query(f"wall {wall.id}", limit=_CITING, mode="direct")).hits
    ]
    citers = [each for each in naming if any(map(cites.search, each.content.texts().values()))]
    linked = (
        store.with_uid(link.source) for link in store.links(wall.uid, now()) if link.type == "references"
    )
    citers += [each for each in linked if each and each.content.status == "active"]
    reason = f"wall #{wall.id}, which it cites, has moved"
    return [each for each in citers if each.id != wall.id and open_dispute(store, each, reason)]


def settle(store: Store, entry: Entry, *, holds: bool, fact: str, source: str) -> Entry:
    """Inside a write."""
    walls.require_fact(fact)
    disputes = open_disputes(store, entry.uid)
    if not disputes:
        raise Misuse(f"Entry {entry.id} is not disputed. If it is wrong, retract it.")
    for _, link in disputes:
        store.link(replace(link, valid_until=now()))
    if holds:
        return restate(store, entry, source, f"holds: {fact}")
    return restate(store, entry, source, f"wrong: {fact}", status="retracted")

"""Which entries are tied to which code, without reading the entries."""

from collections import defaultdict

from .entries import Anchor
from .store import Store


def entries_by_anchor(store: Store) -> dict[Anchor, list[int]]:
    """The ids of the active entries at each anchor."""
    query = """SELECT h.entry, a.path, a.item, a.hash, a.signature
        FROM seen h JOIN anchors a ON a.revision = h.revision WHERE h.status = 'active'"""
    found = defaultdict(list)
    for entry_id, *anchor in store.db.execute(query):
        found[Anchor(*anchor)].append(entry_id)
    return found

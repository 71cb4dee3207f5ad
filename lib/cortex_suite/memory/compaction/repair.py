"""Repairing a store's damaged bodies from its backups."""

from .. import backups
from ..search import forget
from ..store import Store
from . import damage
from .damage import Damaged


def repair(store: Store, *, apply: bool) -> tuple[list[Damaged], list[Damaged]]:
    """Those whose text was found, and those that no copy has."""
    damaged = damage.found_in(store.db)
    found = damage.originals(damaged, store.db, backups.sources_for(store.path)) if damaged else {}
    mended = [each for each in damaged if each.blob in found]
    if apply and mended:
        with store.writing():
            damage.put_back(store.db, mended, found)
            # What was indexed or embedded meanwhile had only the preview.
            store.index_again(each.entry_id for each in mended)
        forget(store.path, [each.revision_uid for each in mended])
    return mended, [each for each in damaged if each.blob not in found]

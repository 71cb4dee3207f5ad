"""Decision records and rule files as a live source of entries."""

from ..knowledge import Knowledge
from . import inventory
from .inventory import SOURCE, Pin

__all__ = ["SOURCE", "take_in"]


def take_in(knowledge: Knowledge, pin: Pin = str) -> list[str]:
    """Follow the governed documents. Returns a note for each that cannot be read as it stands."""
    listed = inventory.load(knowledge)
    if not inventory.is_current(knowledge.workspace.root, listed):
        from .following import follow  # the readers are seldom needed, and slow to import

        listed = follow(knowledge, pin)
    return inventory.notes_on(listed)

"""Which documents are governed, what the user said of each, and how each was when it was last read."""

import os
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass, field

from ...code.walk import SETTLING_NS, UNSETTLED, stamp_of
from ..kinds import GOVERNED
from ..knowledge import Knowledge
from ..store import Store

SOURCE = GOVERNED
MISSING = -1  # the stamp of a file that is not there
_STATE = "governance"

Pin = Callable[[str], str]  # from `keep signature ITEM` to the same with today's signature


@dataclass(frozen=True)
class Assertion:
    """What the user says of a document, beyond what it says itself."""

    type: str = ""
    guidance: str = ""
    scope: list[str] = field(default_factory=list)
    is_ban: bool = False
    contracts: list[str] = field(default_factory=list)


@dataclass
class Listing:
    identity: str  # stays when the file moves, and so do its entries
    assertions: dict[str, Assertion] = field(default_factory=dict)  # by row; the empty one is the file
    is_removed: bool = False  # by the user, so that no sweep brings it back
    stamp: int = UNSETTLED
    digest: str = ""  # of what it said
    title: str = ""
    problem: str = ""
    entries: dict[str, str] = field(default_factory=dict)  # by uid, a digest of what was last written
    pins: dict[str, str] = field(default_factory=dict)


Inventory = dict[str, Listing]  # by path


def load(knowledge: Knowledge) -> Inventory:
    return next(map(stored_in, knowledge.stores("project")), {})


def stored_in(store: Store) -> Inventory:
    listed = {}
    for path, each in store.state(_STATE, {}).items():
        assertions = {row: Assertion(**said) for row, said in each.pop("assertions").items()}
        listed[path] = Listing(assertions=assertions, **each)
    return listed


def save(store: Store, listed: Inventory) -> None:
    store.set_state(_STATE, {path: asdict(each) for path, each in listed.items()})


def notes_on(listed: Inventory) -> list[str]:
    return [
        f"[govern] {path}: {each.problem} Until then, what it said before holds."
        for path, each in listed.items()
        if each.problem
    ]


def is_current(root: str, listed: Inventory) -> bool:
    return all(
        each.is_removed or each.stamp == stamp(root, path) != UNSETTLED for path, each in listed.items()
    )


def stamp(root: str, path: str) -> int:
    try:
        return stamp_of(os.path.join(root, path), time.time_ns() - SETTLING_NS)
    except OSError:
        return MISSING

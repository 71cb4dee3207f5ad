"""What changed in the code, item by item, as each refresh found it. It needs no git."""

import json
import os
import sqlite3
import time
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ..languages.facts import Import, Item

KEPT_SECONDS = 30 * 86400
KEPT_ROWS = 200_000
_CLOCK_LAG_SECONDS = 0.02  # a file system stamps with a coarser clock than ours


class State(NamedTuple):
    """An item at one moment, as far as telling changes apart needs."""

    line: int
    visibility: str
    signature: str
    doc: int  # a checksum
    digest: str  # empty for a type with members, whose changes are theirs

    def differs_from(self, other: "State") -> bool:
        return self[1:] != other[1:]


class Change(NamedTuple):
    path: str
    qualified: str
    kind: str
    before: State | None
    after: State | None

    @property
    def what(self) -> str:
        """The gravest of added, removed, signature, body and doc that applies."""
        before, after = self.before, self.after
        if before is None or after is None:
            return "added" if after else "removed"
        if (before.signature, before.visibility) != (after.signature, after.visibility):
            return "signature"
        return "body" if before.digest != after.digest else "doc"


def compare(path: str, before: Iterable[Item], after: Iterable[Item]) -> Iterator[Change]:
    """The changes between two versions of a file."""
    old, new = _states(before), _states(after)
    for key in {**old, **new}:
        yield from _paired(path, key, old.get(key, []), new.get(key, []))


def exports_as_items(path: str, imports: Iterable[Import]) -> list[Item]:
    """A re-export is part of a file's API, though it defines nothing."""
    is_api = not path.endswith((".py", ".rb", ".cs")) or path.endswith("__init__.py")
    items = []
    for each in (each for each in imports if each.exported and each.alias and is_api):
        name = f"* from {each.module}" if each.alias == "*" else each.alias
        signature = f"{each.name or each.alias} from {each.module or 'this file'}"
        items.append(Item(-1, None, name, "export", "", "", each.line, each.line, each.line, signature))
    return items


def record(db: sqlite3.Connection, changes: Iterable[Change], path_on_disk: str) -> None:
    now = time.time()
    made_at = min(now, last_changed(path_on_disk) + _CLOCK_LAG_SECONDS)
    rows = [
        (made_at, c.path, c.qualified, c.kind, json.dumps(c.before), json.dumps(c.after)) for c in changes
    ]
    if rows:
        db.executemany("INSERT INTO journal VALUES (NULL, ?, ?, ?, ?, ?, ?)", rows)
        expired = "id <= (SELECT max(id) FROM journal) - ? OR id < (SELECT min(id) FROM journal WHERE at > ?)"
        db.execute(f"DELETE FROM journal WHERE {expired}", (KEPT_ROWS, now - KEPT_SECONDS))


def last_changed(path: str) -> float:
    """A change may be noticed hours after it was made. A deletion leaves its time on the folder above."""
    try:
        status = os.stat(path)
    except OSError:
        folder = os.path.dirname(path)
        return time.time() if folder == path else last_changed(folder)
    return max(status.st_mtime, status.st_ctime)


def start(db: sqlite3.Connection) -> float:
    """The time before which the journal knows nothing."""
    (first_indexed,) = db.execute("SELECT min(since) FROM roots").fetchone()
    return max(float(first_indexed or 0), time.time() - KEPT_SECONDS)


def since(db: sqlite3.Connection, moment: float) -> list[Change]:
    """The net changes made after a moment: an edit that was taken back is none."""
    # Per item, the states that it had at that moment and has lost, and those that it has gained.
    lost: defaultdict[tuple[str, str, str], list[State]] = defaultdict(list)
    gained: defaultdict[tuple[str, str, str], list[State]] = defaultdict(list)
    query = "SELECT path, qualified, kind, before, after FROM journal WHERE at > ? ORDER BY id"
    for path, qualified, kind, before_text, after_text in db.execute(query, (moment,)):
        key, before, after = (path, qualified, kind), json.loads(before_text), json.loads(after_text)
        if before and not _take(gained[key], State(*before)):
            lost[key].append(State(*before))
        if after:
            gained[key].append(State(*after))
    keys = sorted({*lost, *gained})
    return [change for key in keys for change in _paired(key[0], key[1:], lost[key], gained[key])]


def _states(items: Iterable[Item]) -> dict[tuple[str, str], list[State]]:
    items = list(items)
    parents = {item.parent for item in items}
    states = defaultdict(list)
    for item in items:
        if item.visibility != "local" and item.kind != "namespace" and (item.kind != "impl" or item.bases):
            holds_members = item.number in parents and item.kind not in ("function", "method", "constructor")
            digest = "" if holds_members else item.digest
            state = State(item.line, item.visibility, item.signature, zlib.crc32(item.doc.encode()), digest)
            states[item.qualified, item.kind].append(state)
    return states


def _paired(path: str, key: tuple[str, str], old: list[State], new: list[State]) -> Iterator[Change]:
    """Overloads share a key: the unchanged drop out, then equal signatures pair, then the rest in order."""
    new = list(new)
    old = [state for state in old if not _take(new, state)]
    signatures = {state.signature for state in old} & {state.signature for state in new}
    for states in (old, new):
        states.sort(key=lambda state: (state.signature not in signatures, state.signature))
    for position in range(max(len(old), len(new))):
        before, after = (states[position] if position < len(states) else None for states in (old, new))
        yield Change(path, *key, before, after)


def _take(states: list[State], wanted: State) -> bool:
    equal = next((state for state in states if not state.differs_from(wanted)), None)
    if equal:
        states.remove(equal)
    return equal is not None

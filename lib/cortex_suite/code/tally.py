"""A table about the whole tree, to which each file adds its own entries. An edit replaces only those."""

from collections.abc import Hashable, Iterable, Set
from itertools import groupby
from operator import itemgetter
from typing import Generic, TypeVar

from .tree import SourceFile

Value = TypeVar("Value", bound=Hashable)
Entries = Iterable[tuple[SourceFile, str, Value]]  # the file that adds it, a key, and a value
ALL = ""  # the key, in a table that is only a set of values


class Tally(Generic[Value]):
    def __init__(self, entries: Entries[Value], edits_seen: int) -> None:
        self.edits_seen = edits_seen
        # A file's keys and its values, in step. A pair for each would take four times the memory.
        self._of_file: dict[str, tuple[list[str], list[Value]]] = {}
        self._counts: dict[str, dict[Value, int]] = {}
        self.add(entries)

    def __getitem__(self, key: str) -> Set[Value]:
        return self._counts.get(key, {}).keys()

    def add(self, entries: Entries[Value]) -> None:
        for file, its_entries in groupby(entries, itemgetter(0)):
            keys, values = self._of_file.setdefault(file.path, ([], []))
            for _, key, value in its_entries:
                keys.append(key)
                values.append(value)
                counts = self._counts.setdefault(key, {})
                counts[value] = counts.get(value, 0) + 1

    def remove(self, path: str) -> None:
        for key, value in zip(*self._of_file.pop(path, ([], [])), strict=True):
            counts = self._counts[key]
            counts[value] -= 1
            if not counts[value]:
                del counts[value]

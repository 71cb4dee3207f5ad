"""A table about the whole tree, to which each file adds its own entries. An edit replaces only those."""

from collections.abc import Hashable, Iterable, KeysView
from typing import Generic, TypeVar

from .tree import SourceFile

Value = TypeVar("Value", bound=Hashable)
Entries = Iterable[tuple[SourceFile, str, Value]]  # the file that adds it, a key, and a value


class Tally(Generic[Value]):
    def __init__(self, entries: Entries[Value], edits_seen: int) -> None:
        self.edits_seen = edits_seen
        self.version = 0  # counts the edits that made a difference to it
        self._of_file: dict[str, list[tuple[str, Value]]] = {}
        self._counts: dict[str, dict[Value, int]] = {}
        self._add(entries)

    def __getitem__(self, key: str) -> list[Value]:
        """The distinct values under a key, in no order to rely on."""
        return list(self._counts.get(key, ()))

    def keys(self) -> KeysView[str]:
        return self._counts.keys()

    def replace(self, path: str, entries: Entries[Value]) -> None:
        """The entries of one file."""
        before = self._of_file.pop(path, [])
        for key, value in before:
            counts = self._counts[key]
            counts[value] -= 1
            if not counts[value]:
                del counts[value]
            if not counts:
                del self._counts[key]
        self._add(entries)
        if set(before) != set(self._of_file.get(path, ())):
            self.version += 1

    def _add(self, entries: Entries[Value]) -> None:
        for file, key, value in entries:
            self._of_file.setdefault(file.path, []).append((key, value))
            counts = self._counts.setdefault(key, {})
            counts[value] = counts.get(value, 0) + 1

"""A snapshot that notes what it is asked, so that a survey of the whole tree can outlive other edits."""

from collections.abc import Callable
from typing import Any

from . import schema
from .snapshot import OneFile, Snapshot, SourceFile
from .tally import Entries, Tally, Value

_Question = tuple[str, str, schema.Row]  # a table, a condition, and its values
_MOST_EDITS_CHECKED = 50  # after a checkout, it is quicker to start again


class Noting(Snapshot):
    def __init__(self, snapshot: Snapshot) -> None:
        super().__init__(snapshot._db, snapshot.workspace, snapshot.roots, snapshot._tree, [])
        self._shape = self._tree.shape
        self._edits_seen = len(self._tree.edits)
        self._relied_on: set[str] = set()
        self._paths_found: dict[_Question, set[str]] = {}
        self._tally_versions: dict[Callable[[Snapshot], Any], int] = {}

    def holds_in(self, snapshot: Snapshot) -> bool:
        """Whether a later snapshot would have given all the same answers."""
        tree = snapshot._tree
        if tree is not self._tree or tree.shape != self._shape:
            return False
        edited = set(tree.edits[self._edits_seen :])
        if len(edited) > _MOST_EDITS_CHECKED or edited & self._relied_on:
            return False
        if any(snapshot.tally(each).version != version for each, version in self._tally_versions.items()):
            return False
        for path in edited:
            alone = OneFile(snapshot, snapshot.files[path])
            for (table, condition, values), paths in self._paths_found.items():
                if bool(alone._files_where(table, condition, *values)) != (path in paths):
                    return False
        self._edits_seen = len(tree.edits)
        return True

    def rely_on(self, file: SourceFile) -> None:
        self._relied_on.add(file.path)

    def tally(self, entries_in: Callable[[Snapshot], Entries[Value]]) -> Tally[Value]:
        tally = super().tally(entries_in)
        self._tally_versions[entries_in] = tally.version
        return tally

    def _rows(self, table: str, condition: str, *values: object) -> list[tuple[SourceFile, schema.Row]]:
        found = super()._rows(table, condition, *values)
        paths = self._paths_found[table, condition, values] = {file.path for file, _ in found}
        self._relied_on |= paths
        return found

    def _files_where(self, table: str, condition: str, *values: object) -> set[SourceFile]:
        found = super()._files_where(table, condition, *values)
        self._paths_found[table, condition, values] = {file.path for file in found}
        return found

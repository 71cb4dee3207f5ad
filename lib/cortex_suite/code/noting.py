"""A snapshot that notes what it is asked, so that a survey of the whole tree can outlive other edits."""

from collections.abc import Callable, Iterator, Mapping, Set
from typing import Any

from . import schema
from .snapshot import OneFile, Snapshot, SourceFile
from .tally import ALL, Entries, Value

_MOST_EDITS_CHECKED = 50  # after a checkout, it is quicker to start again


class _NotingFiles(Mapping[str, SourceFile]):
    def __init__(self, files: Mapping[str, SourceFile]) -> None:
        self._files = files
        self.was_there: dict[str, bool] = {}
        self.was_listed = False

    def __getitem__(self, path: str) -> SourceFile:
        self.was_there[path] = path in self._files
        return self._files[path]

    def __iter__(self) -> Iterator[str]:
        self.was_listed = True
        return iter(self._files)

    def __len__(self) -> int:
        return len(self._files)


class Noting(Snapshot):
    def __init__(self, snapshot: Snapshot) -> None:
        super().__init__(snapshot._db, snapshot.workspace, snapshot.roots, snapshot._tree, [])
        self.files = self._noting_files = _NotingFiles(snapshot.files)
        self._project_edits = self._tree.project_edits
        self._edits_seen = len(self._tree.edits)
        self._relied_on: set[str] = set()
        self._tallied: dict[tuple[Callable[[Snapshot], Any], str], set[Any]] = {}
        # The paths that were found: by their endings, and by a table, a condition and its values.
        self._by_ending: dict[tuple[str, ...], set[str]] = {}
        self._by_query: dict[tuple[str, str, schema.Row], set[str]] = {}

    def holds_in(self, snapshot: Snapshot) -> bool:
        """Whether a later snapshot would have given all the same answers."""
        tree = snapshot._tree
        if tree is not self._tree or tree.project_edits != self._project_edits:
            return False
        edited = set(tree.edits[self._edits_seen :])
        if len(edited) > _MOST_EDITS_CHECKED or any(self._is_affected(snapshot, path) for path in edited):
            return False
        if any(snapshot.tallied(*question) != values for question, values in self._tallied.items()):
            return False
        self._edits_seen = len(tree.edits)
        return True

    def _is_affected(self, snapshot: Snapshot, path: str) -> bool:
        file, files = snapshot.files.get(path), self._noting_files
        is_there = file is not None
        if path in self._relied_on or files.was_listed or files.was_there.get(path, is_there) != is_there:
            return True
        if file is None:
            return any(path in found for found in (*self._by_ending.values(), *self._by_query.values()))
        alone = OneFile(snapshot, file)
        for endings, found in self._by_ending.items():
            if bool(alone.paths_ending(endings)) != (path in found):
                return True
        return any(
            bool(alone._files_where(table, condition, *values)) != (path in found)
            for (table, condition, values), found in self._by_query.items()
        )

    def rely_on(self, file: SourceFile) -> None:
        self._relied_on.add(file.path)

    def tallied(self, entries_in: Callable[[Snapshot], Entries[Value]], key: str = ALL) -> Set[Value]:
        if (entries_in, key) not in self._tallied:
            self._tallied[entries_in, key] = set(super().tallied(entries_in, key))
        return self._tallied[entries_in, key]

    def paths_ending(self, endings: tuple[str, ...]) -> list[str]:
        if endings not in self._by_ending:
            self._by_ending[endings] = set(super().paths_ending(endings))
        return sorted(self._by_ending[endings])

    def _rows(self, table: str, condition: str, *values: object) -> list[tuple[SourceFile, schema.Row]]:
        found = super()._rows(table, condition, *values)
        paths = self._by_query[table, condition, values] = {file.path for file, _ in found}
        self._relied_on |= paths
        return found

    def _files_where(self, table: str, condition: str, *values: object) -> set[SourceFile]:
        found = super()._files_where(table, condition, *values)
        self._by_query[table, condition, values] = {file.path for file in found}
        return found

"""The files that answers are about, kept so that a change to one costs the same in a tree of any size."""

import re
import sys
from bisect import bisect_left, insort
from collections.abc import Hashable, Iterable, Iterator, Mapping
from functools import cached_property, lru_cache
from typing import Any

from ..languages import family_of
from .root import Root

FIRST_UNSTORED_ID = 1 << 36  # for a file that is only supposed, or put back: above that of any stored one
_TEST_FOLDER = re.compile(r"(?:^|/)(?:tests?|specs?|__tests__|testdata|e2e|[^/]+\.(?:Unit)?Tests?)/")
_TEST_FILE = re.compile(r"^(?:test[_-]|tests\.py|conftest\.py)|(?:[._-](?:test|spec)|[a-z0-9]Tests?)\.\w+$")


def is_test_path(path: str) -> bool:
    return bool(_TEST_FOLDER.search(path) or _TEST_FILE.search(path.rpartition("/")[2]))


class SourceFile:
    """One version of a file. An edit makes another object, so what is cached by it never goes stale."""

    def __init__(
        self,
        id: int,
        path: str,
        language: str,
        root: Root,
        error_line: int | None,
        is_generated: bool,
        hash: bytes,
        size: int,  # in bytes
    ) -> None:
        self.id, self.path, self.language, self.root = id, path, language, root
        self.error_line, self.is_generated = error_line, is_generated
        self.hash, self.size = hash, size

    @cached_property
    def family(self) -> str:
        return family_of(self.language)

    @cached_property
    def folder(self) -> str:
        return self.path.rpartition("/")[0]

    @cached_property
    def is_test(self) -> bool:
        return is_test_path(self.path)

    @property
    def stem(self) -> str:
        return self.path.rpartition("/")[2].rpartition(".")[0]


@lru_cache(64)  # folders are asked about in order of path
def steps_to(folder: str) -> tuple[tuple[str, str], ...]:
    """This folder and each above it as `name/`, with the folder that holds it."""
    above, _, name = folder.rpartition("/")
    return ((f"{name}/", sys.intern(above)), *steps_to(above)) if folder else ()


class Files(Mapping[str, SourceFile]):
    """By path, and in order of path."""

    def __init__(self, files: Iterable[SourceFile] = ()) -> None:
        self._by_path = {file.path: file for file in files}
        self._paths = sorted(self._by_path)
        self.by_id = {file.id: file for file in self._by_path.values()}

    def __getitem__(self, path: str) -> SourceFile:
        return self._by_path[path]

    def __contains__(self, path: object) -> bool:
        return path in self._by_path

    def __iter__(self) -> Iterator[str]:
        return iter(self._paths)

    def __len__(self) -> int:
        return len(self._paths)

    def copy(self) -> "Files":
        other = Files()
        other._by_path, other._paths, other.by_id = (
            self._by_path.copy(),
            self._paths.copy(),
            self.by_id.copy(),
        )
        return other

    def add(self, file: SourceFile) -> None:
        self._by_path[file.path] = self.by_id[file.id] = file
        insort(self._paths, file.path)

    def remove(self, file: SourceFile) -> None:
        del self._by_path[file.path], self.by_id[file.id]
        del self._paths[bisect_left(self._paths, file.path)]


class Tree:
    """What outlives a snapshot. Whatever is derived from it looks at `edits` to see what it has missed."""

    def __init__(self, files: Iterable[SourceFile] = (), project_paths: Iterable[str] = ()) -> None:
        self.files = Files(files)
        self.skipped: dict[str, str] = {}  # path -> reason
        self.project_paths = sorted(project_paths)
        self.edits: list[str] = []  # the path of each source file that came, changed or went
        self.project_edits = 0
        self.tallies: dict[Hashable, Any] = {}
        self.from_project_files: dict[Hashable, Any] = {}

    def copy(self) -> "Tree":
        """With the same files, and nothing that was derived from them."""
        other = Tree((), self.project_paths)
        other.files = self.files.copy()
        return other

    def put_files(self, changed: dict[str, SourceFile | None]) -> None:
        """None is a file that has gone."""
        for path in filter(self.files.__contains__, changed):  # first, since a new file may take an id
            self.files.remove(self.files[path])
        for file in filter(None, changed.values()):
            self.files.add(file)
        self.edits += changed

    def put_skipped(self, changed: dict[str, str | None]) -> None:
        if any(self.skipped.get(path) != reason for path, reason in changed.items()):
            reasons = self.skipped | changed
            self.skipped = dict(sorted((path, reason) for path, reason in reasons.items() if reason))

    def put_project_files(self, changed: dict[str, bool]) -> None:
        """Each with whether it is there."""
        for path, is_there in changed.items():
            position = bisect_left(self.project_paths, path)
            was_there = self.project_paths[position : position + 1] == [path]
            self.project_paths[position : position + was_there] = [path] if is_there else []
            if is_there or was_there:
                self.project_edits += 1
                self.from_project_files.clear()

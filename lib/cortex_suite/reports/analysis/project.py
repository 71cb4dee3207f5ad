"""What the rules look at: the workspace's files, read and parsed only when a rule asks."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING

from ...bridges import syntax
from ...bridges.source import Source
from ...code.catalog import Catalog
from ...code.graph.files import FileGraph, file_graph
from ...code.rows import read_source
from ...core.budget import counted
from ...languages.facts import BUILD_OUTPUT, Call, Unreadable
from . import roles
from .rules import Finding

if TYPE_CHECKING:
    from ...bridges.syntax import Node

_COMMENT_STARTS = ("//", "/*", "*", "#", "--")
_RUST_TESTS = re.compile(r"^#\[cfg\((?:all\()?test\b.*\n(?:#.*\n){0,20}(?:pub\S* )?mod \w+ \{", re.MULTILINE)


class File:
    """Made anew for each use, so that no more than one syntax tree is held at a time."""

    def __init__(self, catalog: Catalog, path: str) -> None:
        self.path = path
        self.indexed = catalog.snapshot.files.get(path)
        self.family = self.indexed.family if self.indexed else ""
        self._catalog = catalog

    @cached_property
    def whole_text(self) -> str:
        return "\n".join(self._catalog.snapshot.lines_at(self.path))

    @cached_property
    def text(self) -> str:
        """Without the tests that Rust keeps at the end of a file."""
        tests = _RUST_TESTS.search(self.whole_text) if self.family == "rust" else None
        return self.whole_text[: tests.start()] if tests else self.whole_text

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    @cached_property
    def code_lines(self) -> int:
        return count_code(self.lines)

    @cached_property
    def source(self) -> Source | None:
        from ...languages.extract import extract

        if not self.indexed:
            return None
        try:
            found = extract(
                self.path, read_source(os.path.join(self._catalog.snapshot.workspace.root, self.path))
            )
        except Unreadable:
            return None  # changed since the refresh a moment ago
        return Source(self.path, found) if found.root else None

    def nodes(self, node_types: Iterable[str]) -> list[Node]:
        found = self.source.of_types(node_types) if self.source else []
        return [node for node in found if line_of(node) <= len(self.lines)]

    def calls(self) -> list[tuple[Node, Call]]:
        found = self.source.calls.items() if self.source else ()
        return [(node, call) for node, call in found if call.line <= len(self.lines)]

    def call_taking(self, argument: Node) -> Call | None:
        wrappers = ("argument", *syntax.ARGUMENT_LISTS)
        taker = next((node for node in syntax.ancestors(argument) if node.type not in wrappers), None)
        return self.source.calls.get(taker) if self.source and taker else None

    def holder(self, line: int) -> str:
        """The name of the item around a line."""
        item = self._catalog.at_line(self.indexed, line) if self.indexed else None
        return item.qualified if item else ""

    def line_at(self, offset: int) -> int:
        return self.text.count("\n", 0, offset) + 1

    def finding(self, rule_id: str, line: int, what: str, size: float = 1.0) -> Finding:
        """One that is about the item around a line."""
        holder = self.holder(line)
        return Finding(rule_id, self.path, line, holder, f"{holder}: {what}" if holder else what, size)


class Project:
    def __init__(self, catalog: Catalog, paths: list[str]) -> None:
        self.catalog = catalog
        self.snapshot = catalog.snapshot
        self.paths = sorted(path for path in paths if not (path.startswith("../") or os.path.isabs(path)))
        self.by_role: defaultdict[str, list[str]] = defaultdict(list)
        known = roles.Roles(self.snapshot, self.paths)
        for path in self.paths:
            self.by_role[known.of(path)].append(path)
        self.own = [path for path in self.by_role[roles.OWN] if path not in self.snapshot.skipped]
        # The source that is kept up: it is what rules on structure and style are about.
        self.maintained = {
            path: self.snapshot.files[path]
            for path in self.own
            if path in self.snapshot.files and not roles.is_migration(path)
        }

    def file(self, path: str) -> File:
        return File(self.catalog, path)

    def unread(self) -> list[str]:
        """Notes on the project's own source that the grade says nothing about."""
        skipped, notes = self.snapshot.skipped, []
        missed = [path for path in self.by_role[roles.OWN] if path in skipped]
        if missed := [path for path in missed if not skipped[path].startswith(BUILD_OUTPUT)]:
            first = f"{missed[0]}: {skipped[missed[0]]}"
            notes.append(f"[not analysed] {counted(len(missed), 'file')}, such as {first}.")
        if others := self.snapshot.other_languages():
            counts = ", ".join(f"{count:,} {suffix}" for suffix, count in others.most_common())
            notes.append(f"[not analysed] Files in other languages: {counts}.")
        return notes

    @cached_property
    def graph(self) -> FileGraph:
        return file_graph(self.catalog)

    @cached_property
    def code_lines(self) -> dict[str, int]:
        return {path: self.file(path).code_lines for path in self.maintained}


def count_code(lines: Iterable[str]) -> int:
    return sum(1 for line in map(str.strip, lines) if line and not line.startswith(_COMMENT_STARTS))


def line_of(node: Node) -> int:
    return node.start_point[0] + 1

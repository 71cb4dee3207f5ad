"""The index as one answer sees it: the files of the chosen roots, and the queries over their facts."""

import os
import sqlite3
import sys
from codecs import BOM_UTF8
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Set
from functools import cached_property, lru_cache
from typing import NamedTuple, TypeVar

from ..core import words
from ..core.workspace import Workspace
from ..languages import OTHER_SUFFIXES, suffix_of
from ..languages.facts import Call, Import, Item, Unreadable
from . import journal, schema
from .location import FILE_SHIFT
from .root import Root
from .rows import read_source
from .schema import NUMBER_MASK
from .tally import ALL, Entries, Tally, Value
from .titles import title_of
from .tree import SourceFile, Tree, is_test_path, steps_to

__all__ = ["OneFile", "Site", "Snapshot", "SourceFile", "Symbol", "is_test_path"]

_CACHED_FILES = 1024
_CACHED_NAMES = 8192
_CACHED_TEXTS = 64
_SHARE_WORTH_A_SCAN = 0.02  # of all files: asking more of them one by one is slower
_Derived = TypeVar("_Derived")


class Symbol(Item):
    """An item together with its file."""

    __slots__ = ("file",)
    file: SourceFile

    @property
    def id(self) -> int:
        return self.file.id << FILE_SHIFT | self.number

    @property
    def place(self) -> str:
        return f"{self.file.path}:{self.line}"

    @property
    def title(self) -> str:
        """The name to show. What is saved, such as an anchor or a baseline, has `qualified`."""
        return title_of(self.file.path, self.qualified)

    @property
    def is_test(self) -> bool:
        return self.file.is_test or (self.file.language == "rust" and self.is_in_test_module)

    @property
    def confidence(self) -> str:
        """Rust declares every type. Elsewhere an empty type means that the source declares none."""
        return "resolved" if self.file.language == "rust" else "name_resolved"

    @property
    def shape(self) -> tuple[str, ...]:
        """What a declaration and its definition have in common, and two overloads do not."""
        return tuple(each.removesuffix("=").replace(" ", "") for each in self.parameters)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Symbol) and self.number == other.number and self.file is other.file

    def __hash__(self) -> int:
        return self.id


class Site(NamedTuple):
    file: SourceFile
    call: Call


class Snapshot:
    """It stays in use, caches and all, for as long as nothing changes. Results are in order of path."""

    def __init__(
        self, db: sqlite3.Connection, workspace: Workspace, roots: list[Root], tree: Tree, notes: list[str]
    ) -> None:
        self._db = db
        self._tree = tree
        self._by_id = tree.files.by_id
        self.workspace = workspace
        self.roots = roots
        self.files: Mapping[str, SourceFile] = tree.files
        self.skipped = tree.skipped
        self.project_paths = tree.project_paths
        self.notes = notes
        self.named = lru_cache(_CACHED_NAMES)(self._named)
        self.extending = lru_cache(_CACHED_TEXTS)(self._extending)
        self.children = lru_cache(_CACHED_NAMES)(self._children)
        self.lines_of = lru_cache(_CACHED_TEXTS)(self._lines_of)
        self.items_in = lru_cache(_CACHED_FILES)(self._items_in)
        self.imports_in = lru_cache(_CACHED_FILES)(self._imports_in)

    # What outlives it

    def tallied(self, entries_in: Callable[["Snapshot"], Entries[Value]], key: str = ALL) -> Set[Value]:
        """The values that a function files under a key, in no order to rely on.

        It is asked about the whole tree once, and from then on only about each edited file.
        """
        tree = self._tree
        if entries_in not in tree.tallies:
            whole = Snapshot(self._db, self.workspace, self.roots, tree, [])
            tree.tallies[entries_in] = Tally(entries_in(whole), len(tree.edits))
        tally: Tally[Value] = tree.tallies[entries_in]
        for path in set(tree.edits[tally.edits_seen :]):
            tally.remove(path)
            if file := tree.files.get(path):
                tally.add(entries_in(OneFile(self, file)))
        tally.edits_seen = len(tree.edits)
        return tally[key]

    def from_project_files(self, derive: Callable[["Snapshot"], _Derived]) -> _Derived:
        """What a function makes of the project files alone, kept until one of them changes."""
        if derive not in self._tree.from_project_files:
            self._tree.from_project_files[derive] = derive(self)
        derived: _Derived = self._tree.from_project_files[derive]
        return derived

    def rely_on(self, file: SourceFile) -> None:
        """Whoever reads a file's text or facts says so here, for a snapshot that keeps track."""

    # One file

    def _items_in(self, file: SourceFile) -> list[Symbol]:
        """Indexed by their numbers."""
        return [_symbol(file, row) for row in self._rows_of("items", file)]

    def _children(self, file: SourceFile, parent: int | None) -> dict[str, list[Symbol]]:
        """By name, what is written directly inside an item or the file, and belongs there."""
        items, children = self.items_in(file), dict[str, list[Symbol]]()
        holder = None if parent is None else items[parent]
        owner = holder.qualified if holder and holder.kind != "namespace" else ""
        for each in items[(parent or 0) :]:
            if each.parent == parent and each.owner == owner:
                children.setdefault(each.name, []).append(each)
        return children

    def _imports_in(self, file: SourceFile) -> list[Import]:
        return [Import(*row[1:]) for row in self._rows_of("imports", file)]

    def calls_in(self, file: SourceFile) -> list[Site]:
        return [Site(file, call) for call in schema.calls_from(self._rows_of("calls", file))]

    def line_at(self, file: SourceFile, line: int) -> str:
        return "".join(self.lines_of(file)[line - 1 : line])

    def _lines_of(self, file: SourceFile) -> list[str]:
        self.rely_on(file)
        return self.lines_at(file.path)

    def lines_at(self, path: str) -> list[str]:
        """Of any text file. One that has vanished since the refresh has none."""
        try:
            content = read_source(os.path.join(self.workspace.root, path))
        except Unreadable:
            return []
        return [line.decode("utf-8", "replace") for line in content.removeprefix(BOM_UTF8).splitlines()]

    def exists(self, path: str) -> bool:
        return os.path.lexists(os.path.join(self.workspace.root, path))

    def item(self, file: SourceFile, number: int | None) -> Symbol | None:
        return None if number is None else self.items_in(file)[number]

    def one_item(self, file: SourceFile, number: int) -> Symbol:
        """As `item`, for a caller that wants few items from each of many files."""
        return self._symbols("id = ?", file.id << FILE_SHIFT | number)[0]

    def parent_of(self, symbol: Symbol) -> Symbol | None:
        return self.item(symbol.file, symbol.parent)

    def _rows_of(self, table: str, file: SourceFile) -> sqlite3.Cursor:
        self.rely_on(file)
        return self._db.execute(f"SELECT * FROM {table} WHERE id BETWEEN ? AND ?", schema.id_range(file.id))

    # Across files

    def paths_ending(self, endings: tuple[str, ...]) -> list[str]:
        """An ending that starts with a slash can be a whole path too."""
        return [path for path in self._tree.files if f"/{path}".endswith(endings)]

    def python_folders_with(self, step: str) -> Set[str]:
        """The folders that hold the module `name`, or a folder `name/` with modules somewhere below it."""
        return self.tallied(_python_steps, step)

    def _named(self, name: str) -> list[Symbol]:
        return self._symbols("name = ?1 AND name = ?1 COLLATE BINARY", name)

    def with_id(self, symbol_id: int) -> list[Symbol]:
        return self._symbols("id = ?", symbol_id)

    def named_in_any_case(self, name: str) -> list[Symbol]:
        return self._symbols("name = ?", name)

    def named_like(self, part: str, most: int) -> list[Symbol]:
        """If there are more than `most`, those with the shortest names."""
        ids = "SELECT id FROM items WHERE instr(lower(name), ?) ORDER BY length(name), id LIMIT ?"
        return self._symbols(f"id IN ({ids})", part.lower(), most)

    def _extending(self, type_name: str) -> list[Symbol]:
        """Impl blocks, and members written outside their type, that may belong to a type of this name."""
        return self._symbols("extends = ?", type_name)

    def holding(self, name: str) -> list[Symbol]:
        """The variables that were given something of this name as it is: `short = module.long_name`."""
        return self._symbols("alias_of = ?", name)

    def with_base_like(self, name: str) -> list[Symbol]:
        """Those that have this name, as a whole word, among their bases."""
        has_it = "instr(bases, ?) AND ' ' || bases || ' ' GLOB ?"
        values = (name, f"*[^A-Za-z0-9_]{name}[^A-Za-z0-9_]*")
        if (files := self._few_files_with(name)) is None:
            return self._symbols(f"id IN (SELECT id FROM items WHERE bases != '' AND {has_it})", *values)
        in_file = f"id BETWEEN ? AND ? AND {has_it}"
        return [each for file in files for each in self._symbols(in_file, *schema.id_range(file.id), *values)]

    def exporting(self, alias: str) -> list[tuple[SourceFile, Import]]:
        if alias == "default" or (files := self._few_files_with(alias)) is None:  # CommonJS does not spell it
            rows = self._rows("imports", "exported AND alias = ?", alias)
            return [(file, Import(*row[1:])) for file, row in rows]
        imports = ((file, each) for file in files for each in self.imports_in(file))
        return [(file, each) for file, each in imports if each.exported and each.alias == alias]

    def _few_files_with(self, name: str) -> list[SourceFile] | None:
        """None where a scan of the table is the quicker or the only way to find a name."""
        files = self.files_with(name)
        return files if words.terms(name) and len(files) <= len(self.files) * _SHARE_WORTH_A_SCAN else None

    def of_kinds(self, *kinds: str, file: SourceFile | None = None) -> list[Symbol]:
        is_of_a_kind = f"kind IN ({', '.join('?' * len(kinds))})"
        if file:
            return self._symbols(f"id BETWEEN ? AND ? AND {is_of_a_kind}", *schema.id_range(file.id), *kinds)
        return self._symbols(is_of_a_kind, *kinds)

    def names(self) -> Set[str]:
        return self.tallied(_names)

    def namespaces(self, family: str) -> set[str]:
        return {name for file, name in self.namespaces_by_file() if file.family == family}

    def namespaces_by_file(self) -> Iterator[tuple[SourceFile, str]]:
        return self._distinct("namespace", "namespace != ''")

    def imports_of(self, name: str) -> list[tuple[SourceFile, Import]]:
        return [(file, Import(*row[1:])) for file, row in self._rows("imports", "name = ?", name)]

    def count_uses(self, name: str) -> int:
        """How often a name is imported or called, whichever item is meant. Good enough for ranking."""
        query = (
            "SELECT total(count) + (SELECT count(*) FROM imports WHERE name = ?1) FROM calls WHERE name = ?1"
        )
        return int(self._db.execute(query, (name,)).fetchone()[0])

    def exported_imports(self) -> list[tuple[SourceFile, Import]]:
        return [(file, Import(*row[1:])) for file, row in self._rows("imports", "exported")]

    def other_languages(self) -> Counter[str]:
        """By suffix, the source files that we cannot read."""
        return self.from_project_files(_other_languages)

    def project_files(self, ending: str) -> dict[str, str]:
        """The text of the manifests and compiler settings whose path ends so."""
        return {path: "\n".join(self.lines_at(path)) for path in self.project_paths if path.endswith(ending)}

    def calls_named(self, name: str) -> list[Site]:
        rows = self._rows("calls", "name = ?", name)
        return [Site(file, call) for file, row in rows for call in schema.calls_from([row])]

    def files_calling(self, name: str) -> set[SourceFile]:
        return self._files_where("calls", "name = ?", name)

    def journal_start(self) -> float:
        return journal.start(self._db)

    def changes_since(self, moment: float) -> list[journal.Change]:
        return journal.since(self._db, moment)

    def _symbols(self, condition: str, *values: object) -> list[Symbol]:
        return [_symbol(file, row) for file, row in self._rows("items", condition, *values)]

    def _rows(self, table: str, condition: str, *values: object) -> list[tuple[SourceFile, schema.Row]]:
        rows = self._select("*", table, condition, values)
        found = [(file, row) for row in rows if (file := self._by_id.get(row[0] >> FILE_SHIFT))]
        return sorted(found, key=lambda each: (each[0].path, each[1][0]))

    def _files_where(self, table: str, condition: str, *values: object) -> set[SourceFile]:
        key = "rowid" if table == "search" else "id"
        rows = self._select(f"DISTINCT {key} >> {FILE_SHIFT}", table, condition, values)
        return {self._by_id[file_id] for (file_id,) in rows if file_id in self._by_id}

    def _distinct(self, column: str, condition: str) -> Iterator[tuple[SourceFile, str]]:
        """What each file's items have in a column."""
        rows = self._select(f"DISTINCT id >> {FILE_SHIFT}, {column}", "items", condition, ())
        return ((self._by_id[file_id], value) for file_id, value in rows if file_id in self._by_id)

    def _select(self, columns: str, table: str, condition: str, values: schema.Row) -> sqlite3.Cursor:
        return self._db.execute(f"SELECT {columns} FROM {table} WHERE {condition}", values)

    # Full text

    @cached_property
    def searchable_rows(self) -> int:
        return int(self._db.execute("SELECT count(*) FROM search_docsize").fetchone()[0])

    def rows_with_term(self, term: str) -> int:
        row = self._db.execute("SELECT doc FROM search_terms WHERE term = ?", (term,)).fetchone()
        return row[0] if row else 0

    def files_with(self, word: str) -> list[SourceFile]:
        """A superset of the files that hold an identifier."""
        terms = words.terms(word)[-1:]
        found = self._files_where("search", "search MATCH ?", f"body: {words.any_of(terms)}") if terms else ()
        return sorted(found, key=lambda file: file.path)

    def matches(
        self, terms: list[str], weights: list[float]
    ) -> Iterator[tuple[SourceFile, int | None, list[str]]]:
        """Rows with any of the terms, roughly best first: file, item number, and each field's terms."""
        ranked = "SELECT rowid FROM search WHERE search MATCH ? ORDER BY bm25(search, ?, ?, ?, ?)"
        for (row_id,) in self._db.execute(ranked, (words.any_of(terms), *weights)).fetchall():
            if file := self._by_id.get(row_id >> FILE_SHIFT):
                fields = self._db.execute("SELECT * FROM search WHERE rowid = ?", (row_id,)).fetchone()
                number = row_id & NUMBER_MASK
                yield file, None if number == schema.TOP_LEVEL else number, list(fields)


class OneFile(Snapshot):
    """As if the tree had only this file."""

    def __init__(self, whole: Snapshot, file: SourceFile) -> None:
        super().__init__(whole._db, whole.workspace, whole.roots, Tree([file]), [])
        self._in_file = "rowid BETWEEN {} AND {}".format(*schema.id_range(file.id))

    def _select(self, columns: str, table: str, condition: str, values: schema.Row) -> sqlite3.Cursor:
        return super()._select(columns, table, f"({condition}) AND {self._in_file}", values)


def _names(snapshot: Snapshot) -> Entries[str]:
    return ((file, ALL, sys.intern(name)) for file, name in snapshot._distinct("name COLLATE BINARY", "TRUE"))


def _python_steps(snapshot: Snapshot) -> Entries[str]:
    for file in snapshot.files.values():
        if file.language == "python":
            folder = sys.intern(file.path.rpartition("/")[0])
            yield file, file.stem, folder
            for step, above in steps_to(folder):
                yield file, step, above


def _other_languages(snapshot: Snapshot) -> Counter[str]:
    return Counter(suffix for suffix in map(suffix_of, snapshot.project_paths) if suffix in OTHER_SUFFIXES)


def _symbol(file: SourceFile, row: schema.Row) -> Symbol:
    symbol = Symbol(*schema.item_fields(row))
    symbol.file = file
    return symbol

"""The index's tables, and how facts are written as rows and read back."""

import contextlib
import fnmatch
import json
import os
import sqlite3
import time
from collections import defaultdict
from collections.abc import Iterable
from operator import attrgetter
from typing import Any, NamedTuple

from ..core import database
from ..languages.facts import VALUE_KINDS, Call, Chain, Import, Item
from .location import FILE_SHIFT

NUMBER_MASK = (1 << FILE_SHIFT) - 1
TOP_LEVEL = NUMBER_MASK  # the number of the search row for a file's code outside of any item

_SCHEMA = (
    """CREATE TABLE files (id INTEGER PRIMARY KEY, path TEXT NOT NULL UNIQUE, language TEXT NOT NULL,
        stamp INTEGER NOT NULL, hash BLOB NOT NULL, skipped TEXT, error_line INTEGER, generated INTEGER,
        size INTEGER NOT NULL)""",
    # The last files whose facts were written, so that a server catches up without reading all of `files`.
    "CREATE TABLE writes (id INTEGER PRIMARY KEY, path TEXT NOT NULL)",
    "CREATE TRIGGER file_put AFTER INSERT ON files BEGIN INSERT INTO writes VALUES (NULL, new.path); END",
    "CREATE TRIGGER file_gone AFTER DELETE ON files BEGIN INSERT INTO writes VALUES (NULL, old.path); END",
    "CREATE TRIGGER trim AFTER INSERT ON writes BEGIN DELETE FROM writes WHERE id <= new.id - 1000; END",
    """CREATE TABLE items (id INTEGER PRIMARY KEY, parent, name TEXT COLLATE NOCASE, kind, owner, namespace,
        line, first_line, last_line, signature, doc, visibility, type, generics, bases, traits, parameters,
        value, digest, extends, alias_of)""",
    "CREATE INDEX items_by_name ON items (name)",
    # `extends` is the bare name of the type that an item, written outside that type, adds to.
    "CREATE INDEX items_by_extended ON items (extends) WHERE extends IS NOT NULL",
    # `alias_of` is the last name in the value of a variable that is only another name for something.
    "CREATE INDEX items_by_aliased ON items (alias_of) WHERE alias_of IS NOT NULL",
    "CREATE INDEX items_with_bases ON items (bases) WHERE bases != ''",
    "CREATE TABLE imports (id INTEGER PRIMARY KEY, module, name, alias, line, parent, exported, is_eager)",
    "CREATE INDEX imports_by_name ON imports (name)",
    # A row holds all of one file's calls of a name, which makes a quarter as many rows to write and index.
    "CREATE TABLE calls (id INTEGER PRIMARY KEY, name TEXT, count, sites)",
    "CREATE INDEX calls_by_name ON calls (name)",
    "CREATE VIRTUAL TABLE search USING fts5 (name, about, body, place, tokenize = 'ascii')",
    "CREATE VIRTUAL TABLE search_terms USING fts5vocab (search, 'row')",
    # Roots that have been indexed in full. A file that appears under one is a change; before, it is not.
    "CREATE TABLE roots (path TEXT PRIMARY KEY, since REAL NOT NULL)",
    # The manifests and settings that a walk has seen, for a hook, which may not walk. Some may be gone.
    "CREATE TABLE project_files (path TEXT PRIMARY KEY)",
    """CREATE TABLE journal (id INTEGER PRIMARY KEY, at REAL NOT NULL, path TEXT NOT NULL, qualified TEXT,
        kind TEXT, before TEXT, after TEXT)""",
)

# Table -> the columns that hold one file's facts, after the id.
FACT_COLUMNS = {
    "items": "parent, name, kind, owner, namespace, line, first_line, last_line, signature, doc, visibility, "
    "type, generics, bases, traits, parameters, value, digest, extends, alias_of",
    "imports": "module, name, alias, line, parent, exported, is_eager",
    "calls": "name, count, sites",
    "search": "name, about, body, place",
}

Row = tuple[Any, ...]
_DAY_SECONDS = 86400
_scalars_of = attrgetter(
    *("number", "parent", "name", "kind", "owner", "namespace", "line", "first_line", "last_line"),
    *("signature", "doc", "visibility", "type", "generics"),
)
_lists_of = attrgetter("bases", "traits", "parameters", "value")
_to_json = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


class Parsed(NamedTuple):
    """One file, ready to be written. Each row starts with the fact's number in the file."""

    path: str
    hash: bytes
    language: str
    skipped: str | None
    error_line: int | None
    generated: bool
    size: int
    rows: dict[str, list[Row]]


def item_row(item: Item, extends: str | None) -> Row:
    is_alias = item.kind in VALUE_KINDS and item.value and item.value[-1].isidentifier()
    lists = map("\t".join, _lists_of(item))
    return (*_scalars_of(item), *lists, item.digest, extends, item.value[-1] if is_alias else None)


def item_fields(row: Row) -> Row:
    """The fields of an Item, in order, from its row."""
    return (row[0] & NUMBER_MASK, *row[1:14], *map(_split, row[14:18]), row[18])


def import_row(number: int, each: Import) -> Row:
    return (number, each.module, each.name, each.alias, each.line, each.parent, each.exported, each.is_eager)


def call_rows(calls: list[Call]) -> list[Row]:
    by_name: defaultdict[str, list[Row]] = defaultdict(list)
    for place, call in enumerate(calls):
        by_name[call.name].append((place, call.line, call.caller, call.receiver, call.form, call.arguments))
    return [
        (number, name, len(sites), _to_json(sites)) for number, (name, sites) in enumerate(by_name.items())
    ]


def calls_from(rows: Iterable[Row]) -> list[Call]:
    """The calls in some rows of one file, in the order in which they were read."""
    by_place = {
        place: Call(name, line, caller, tuple(receiver), form, tuple(map(tuple, arguments)))
        for _, name, _, sites in rows
        for place, line, caller, receiver, form, arguments in json.loads(sites)
    }
    return [by_place[place] for place in sorted(by_place)]


def _split(text: str) -> Chain:
    return tuple(text.split("\t")) if text else ()


def id_range(file_id: int) -> tuple[int, int]:
    return file_id << FILE_SHIFT, (file_id << FILE_SHIFT) | NUMBER_MASK


def open_index(path: str) -> sqlite3.Connection:
    os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
    db = database.connect(path)
    db.execute("PRAGMA synchronous = NORMAL")  # a power cut may lose the last batch, which is parsed again
    db.execute("PRAGMA cache_size = -16000")  # KiB; a cold index inserts all over the indexes by name
    if not database.version_of(db):
        with database.Writing(db):
            if not database.version_of(db):
                for statement in (*_SCHEMA, "PRAGMA user_version = 1"):
                    db.execute(statement)
        _remove_disused_siblings(path)
    return db


def empty_index() -> sqlite3.Connection:
    db = sqlite3.connect(":memory:", isolation_level=None)
    for statement in _SCHEMA:
        db.execute(statement)
    return db


def remove(path: str) -> None:
    for suffix in ("", "-wal", "-shm"):
        with contextlib.suppress(FileNotFoundError):
            os.remove(path + suffix)


def _remove_disused_siblings(path: str) -> None:
    """Indexes of other versions, unless a server of that version may still be running."""
    folder = os.path.dirname(path)
    for name in fnmatch.filter(os.listdir(folder), "index-*.db"):
        other = os.path.join(folder, name)
        with contextlib.suppress(OSError):
            if other != path and time.time() - os.path.getmtime(other) > _DAY_SECONDS:
                remove(other)

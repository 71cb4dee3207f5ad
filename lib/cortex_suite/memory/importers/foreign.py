"""Another program's database, read from a private copy, and the plain form that its rows are put in."""

import contextlib
import json
import os
import re
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from ...core.budget import clip
from ...core.errors import Failure, Misuse
from ..entries import timestamp

UNDATED = timestamp(0)
_PARTS = ("", "-wal", "-journal")  # the endings of the files that together hold what was committed
_COPY_ATTEMPTS = 5
_GO_ZONE = re.compile(r" ([+-]\d{4}) \S+(?: m=\S+)?\Z")  # as in 2026-03-01 09:30:00 +0100 CET


@dataclass(frozen=True)
class Statement:
    record: dict[str, Any]  # as `Content.of` reads it
    at: str
    reason: str = ""


@dataclass(frozen=True)
class Item:
    """An entry to be."""

    row: "Row"
    name: str  # what its own system calls it, such as ap:12
    created_at: str
    statements: list[Statement]  # the oldest first
    is_personal: bool = False
    reads: int = 0
    last_read: str | None = None


@dataclass(frozen=True)
class Edge:
    """A link to be, between the names of two items."""

    row: "Row"
    source: str
    target: str
    type: str
    valid_from: str
    valid_until: str | None = None
    fields: dict[str, Any] = field(default_factory=dict)


class Row:
    """Older files lack columns, and SQLite holds any type in any column, so every read is lenient."""

    def __init__(self, place: str, values: dict[str, Any], notes: list[str]) -> None:
        self.place = place  # its table and id
        self._values = values
        self._notes = notes

    def __getitem__(self, column: str) -> Any:
        return self._values.get(column)

    def text(self, column: str) -> str:
        return "" if self[column] is None else str(self[column])

    def texts(self, *columns: str) -> dict[str, str]:
        return {column: self.text(column) for column in columns}

    def count(self, column: str) -> int:
        return self[column] if isinstance(self[column], int) else 0

    def json(self, column: str) -> Any:
        """What is not JSON stays the text that it is."""
        try:
            return json.loads(self[column])
        except (TypeError, ValueError, RecursionError):
            return self[column]

    def words(self, column: str) -> list[str]:
        """From a JSON list, or from a list with commas."""
        value = self.json(column)
        members = value if isinstance(value, list) else str(value or "").split(",")
        return [word for member in members if (word := str(member).strip())]

    def time(self, column: str) -> str | None:
        if not (value := self[column]):
            return None
        try:
            return timestamp(value if isinstance(value, int) else _GO_ZONE.sub(r"\1", str(value)))
        except Misuse:
            self.note(f"{column} is {clip(repr(value), 40)}, which is no time, so it was ignored.")
            return None

    def inner(self, values: dict[str, Any]) -> "Row":
        """A row that this one holds as JSON."""
        return Row(self.place, values, self._notes)

    def note(self, text: str) -> None:
        self._notes.append(f"{self.place}: {text}")


class Database:
    def __init__(self, copy: str) -> None:
        self.copy = copy
        self.notes: list[str] = []
        self.db = sqlite3.connect(copy)
        self.db.text_factory = _decoded

    def columns(self, table: str) -> list[str]:
        """Empty unless it is a plain table: a view or a virtual table would run the file's own SQL."""
        query = """SELECT c.name FROM sqlite_master t, pragma_table_info(t.name) c
            WHERE t.name = ? AND t.type = 'table' AND t.rootpage"""
        return [name for (name,) in self.db.execute(query, (table,))]

    def rows(self, table: str) -> list[Row]:
        if not self.columns(table):
            return []
        cursor = self.db.execute(f"SELECT * FROM {table}")
        columns = [name.lower() for name, *_ in cursor.description]
        rows = []
        for position, stored in enumerate(cursor, start=1):
            values = [_decoded(each) if isinstance(each, bytes) else each for each in stored]
            named = {"id": position} | dict(zip(columns, values, strict=True))
            rows.append(Row(f"{table} {named['id']}", named, self.notes))
        return rows


@contextlib.contextmanager
def opened(path: str) -> Iterator[Database]:
    """Even a read-only connection writes beside a database in WAL mode, so the original gets none."""
    with tempfile.TemporaryDirectory() as folder:
        database = Database(_copied(path, folder))
        with contextlib.closing(database.db):
            yield database


def version_of(path: str) -> list[list[int]]:
    """Changes whenever the database does."""
    states = []
    for ending in _PARTS:
        with contextlib.suppress(FileNotFoundError):
            status = os.stat(path + ending)
            states.append([status.st_size, status.st_mtime_ns])
    return states


def _copied(path: str, folder: str) -> str:
    for attempt in range(_COPY_ATTEMPTS):
        copy, before = os.path.join(folder, f"{attempt}.db"), version_of(path)
        for ending in _PARTS:
            with contextlib.suppress(FileNotFoundError):
                shutil.copyfile(path + ending, copy + ending)
        if version_of(path) == before:
            return copy
    raise Failure(f"{path} keeps changing while it is read: stop the program that writes it, and try again.")


def _decoded(value: bytes) -> str:
    return value.decode("utf-8", "replace")

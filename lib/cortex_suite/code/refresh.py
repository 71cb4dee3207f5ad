"""Brings the tables in line with the disk: stat, hash, parse, stopping at the first that settles it."""

import os
import sqlite3
import time
from collections.abc import Callable
from dataclasses import dataclass

from ..core.database import Writing
from ..languages.facts import Import, Item, Unreadable
from . import journal, rows, schema
from .schema import Parsed
from .walk import UNSETTLED

FILES_PER_COMMIT = 128
_BYTES_PER_COMMIT = 4_000_000

Progress = Callable[[int, int], None]  # files parsed, of how many


@dataclass(frozen=True, slots=True)
class Stored:
    """A row of `files`."""

    id: int
    path: str
    language: str
    stamp: int
    hash: bytes
    skipped: str | None
    error_line: int | None
    generated: bool
    size: int  # in bytes; 0 if it was skipped


def stored_files(db: sqlite3.Connection) -> dict[str, Stored]:
    return {row[1]: Stored(*row) for row in db.execute("SELECT * FROM files")}


def is_under(path: str, root: str) -> bool:
    """Both are relative to the workspace, so one outside it starts with `../`."""
    if root.strip("./"):
        return path == root or path.startswith(root + "/")
    return not os.path.isabs(path) and path.count("../") <= root.count("..")


class Refresh:
    """One pass over the files of some roots. Other processes may be making their own at the same time."""

    def __init__(self, db: sqlite3.Connection, base: str, stored: dict[str, Stored]) -> None:
        self._db = db
        self._base = base
        self._stored = stored
        self._complete_roots = [path for (path,) in db.execute("SELECT path FROM roots")]

    def run(self, roots: list[str], stamps: dict[str, int], progress: Progress | None) -> list[str]:
        """Update the tables, and `stored` with them. Returns the paths that had to be parsed."""
        changed, restamped = [], []
        for path, stamp in sorted(stamps.items()):
            known = self._stored.get(path)
            if known and known.stamp == stamp != UNSETTLED:
                continue
            if not (known and self._has_same_content(known)):
                changed.append(path)
            elif known.stamp != stamp:
                restamped.append(known)
        unseen = self._stored.keys() - stamps.keys()
        gone = [path for path in unseen if any(is_under(path, root) for root in roots)]
        if restamped or gone:
            with Writing(self._db):
                for known in restamped:
                    update = "UPDATE files SET stamp = ? WHERE path = ? AND hash = ?"
                    self._db.execute(update, (stamps[known.path], known.path, known.hash))
                    self._reread(known.path)
                for path in gone:
                    self._remove(path)
        if changed:
            self._parse(changed, stamps, progress)
        if new_roots := [(root, time.time()) for root in roots if root not in self._complete_roots]:
            with Writing(self._db):
                self._db.executemany("INSERT OR IGNORE INTO roots VALUES (?, ?)", new_roots)
        return changed

    def note_project_files(self, paths: set[str]) -> None:
        query = "SELECT 1 FROM project_files WHERE path = ?"
        if new := [path for path in paths if not self._db.execute(query, (path,)).fetchone()]:
            with Writing(self._db):
                self._db.executemany("INSERT OR IGNORE INTO project_files VALUES (?)", zip(new))

    def _has_same_content(self, known: Stored) -> bool:
        try:
            return rows.hash_of(rows.read_source(os.path.join(self._base, known.path))) == known.hash
        except Unreadable as reason:
            return str(reason) == known.skipped

    def _parse(self, paths: list[str], stamps: dict[str, int], progress: Progress | None) -> None:
        from .workers import batches, parse_files

        results, done = parse_files(self._base, paths), 0
        # Parsing happens outside any transaction, and each batch is kept even if we are killed.
        for batch in batches(results, lambda parsed: parsed.size, FILES_PER_COMMIT, _BYTES_PER_COMMIT):
            with Writing(self._db):
                self._insert_facts([(self._make_room(each, stamps[each.path]), each) for each in batch])
            done += len(batch)
            if progress:
                progress(done, len(paths))

    def _make_room(self, parsed: Parsed, stamp: int) -> int | None:
        """Replace a file's own row and delete its old facts. Returns its id, or None to leave it be."""
        compared = self._stored.get(parsed.path)
        current = self._reread(parsed.path)
        if (current and current.hash) != (compared and compared.hash):
            return None  # another process got here first, perhaps with newer content
        if current or any(is_under(parsed.path, root) for root in self._complete_roots):
            self._journal(parsed.path, current, parsed.rows)
        if current:
            self._delete_facts(current.id)
        identity = (parsed.path, parsed.language, stamp, parsed.hash)
        values = (*identity, parsed.skipped, parsed.error_line, parsed.generated, parsed.size)
        insert = "INSERT OR REPLACE INTO files VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)"
        file_id = self._db.execute(insert, (current and current.id, *values)).lastrowid
        assert file_id is not None
        self._stored[parsed.path] = Stored(file_id, *values)
        return file_id

    def _insert_facts(self, files: list[tuple[int | None, Parsed]]) -> None:
        """A table at a time: any statement in between would make FTS5 write out a segment."""
        first_ids = [(schema.id_range(file_id)[0], parsed) for file_id, parsed in files if file_id]
        for table, columns in schema.FACT_COLUMNS.items():
            insert = f"INSERT INTO {table} (rowid, {columns}) VALUES (?{', ?' * len(columns.split(','))})"
            table_rows = (
                (first + row[0], *row[1:]) for first, each in first_ids for row in each.rows.get(table, ())
            )
            self._db.executemany(insert, table_rows)

    def _remove(self, path: str) -> None:
        if current := self._reread(path):
            if not os.path.lexists(os.path.join(self._base, path)):  # else it is only ignored now
                self._journal(path, current, {})
            self._delete_facts(current.id)
            self._db.execute("DELETE FROM files WHERE id = ?", (current.id,))
            del self._stored[path]

    def _journal(self, path: str, current: Stored | None, new_rows: dict[str, list[schema.Row]]) -> None:
        def api_in(tables: dict[str, list[schema.Row]]) -> list[Item]:
            exports = journal.exports_as_items(path, (Import(*row[1:]) for row in tables.get("imports", ())))
            return [Item(*schema.item_fields(row)) for row in tables.get("items", ())] + exports

        old_rows = {
            table: self._db.execute(
                f"SELECT * FROM {table} WHERE id BETWEEN ? AND ?", schema.id_range(current.id)
            ).fetchall()
            for table in ("items", "imports")
            if current
        }
        before, after = api_in(old_rows), api_in(new_rows)
        journal.record(self._db, journal.compare(path, before, after), os.path.join(self._base, path))

    def _delete_facts(self, file_id: int) -> None:
        for table in schema.FACT_COLUMNS:
            self._db.execute(f"DELETE FROM {table} WHERE rowid BETWEEN ? AND ?", schema.id_range(file_id))

    def _reread(self, path: str) -> Stored | None:
        row = self._db.execute("SELECT * FROM files WHERE path = ?", (path,)).fetchone()
        if row:
            self._stored[path] = Stored(*row)
        else:
            self._stored.pop(path, None)
        return self._stored.get(path)

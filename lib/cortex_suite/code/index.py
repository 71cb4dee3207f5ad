"""The index of one workspace: every answer is read from a snapshot that was just checked against the disk."""

import os
import re
import sqlite3
from collections.abc import Callable
from typing import TypeVar

from ..core import database, switches
from ..core.errors import Failure
from ..core.workspace import Workspace
from ..languages import OTHER_SUFFIXES, SUFFIXES, language_of, suffix_of
from . import schema
from .location import index_path
from .manifests.formats import format_of
from .refresh import Progress, Refresh, Stored, is_under, stored_files
from .root import Root
from .roots import Sources
from .snapshot import Snapshot
from .tree import SourceFile, Tree
from .walk import Sweep, Walker

_Answer = TypeVar("_Answer")
_Paths = dict[str, str]  # as the index spells them -> as the sweep does
_ATTEMPTS = 3
_WRITES_SINCE = "SELECT id, path FROM writes WHERE id > ? ORDER BY id"
_STORED = "SELECT * FROM files WHERE path = ?"
# They decide what imports and routes mean, so they are watched like source, though they yield no facts.
_PROJECT_FILE = re.compile(
    r"(?:^|/)(?:package\.json|[jt]sconfig[\w.-]*\.json|go\.mod|Cargo\.toml|application\.(?:properties|ya?ml))$"
    r"|^(?>.*?src/main/resources/).*\.(?:ya?ml|properties)$"
    r"|(?:^|/)config/routes(?:/[^/]+)?\.ya?ml$"
    r"|(?i:openapi|swagger|api-docs)[\w.-]{0,255}\.json$"
)
_PROJECT_SUFFIXES = (
    ".json",
    ".mod",
    ".toml",
    ".properties",
    ".yml",
    ".yaml",
)  # spares most paths the pattern


class Index:
    def __init__(
        self,
        workspace: Workspace,
        sources: Sources,
        progress: Progress | None = None,
        *,
        is_in_server: bool = False,
    ) -> None:
        self.workspace = workspace
        self.sources = sources
        self.parsed: list[str] = []  # the files that the last answer had to parse
        self._top = workspace.root.replace(os.sep, "/") + "/"
        self._progress = progress
        self._walker = Walker(_is_watched, watches=is_in_server and switches.is_on(workspace, "inotify"))
        self._walker_of_all = Walker(bool)
        self._db: sqlite3.Connection | None = None
        self._data_version = -1
        self._last_write = 0  # the id in `writes` up to which the tree is in line with the tables
        self._sweep = Sweep()
        self._tree = Tree()
        self._snapshot: Snapshot | None = None
        self._was_rebuilt = False

    def read(self, answer: Callable[[Snapshot], _Answer]) -> _Answer:
        """Refresh, then answer within one read transaction. A garbled index is rebuilt on the way."""
        try:
            try:
                return self._read(answer)
            except Exception as error:
                if not self._is_to_blame_for(error):
                    raise
                self._was_rebuilt = True
                self.discard()
                return self._read(answer)
        except sqlite3.OperationalError as error:
            self.close()
            path = index_path(self.workspace)
            advice = "Check that its disk is writable and has room; the file is safe to delete."
            raise Failure(f"[stale index] {path} could not be refreshed: {error}. {advice}") from error

    def all_paths(self, roots: list[Root]) -> list[str]:
        """Every file that is not ignored, source or not."""
        found = self._walker_of_all.sweep([root.path for root in roots]).stamps
        return [self._relative(path) for path in found if _is_text(path)]

    def discard(self) -> None:
        """Throw the index away, so that the next answer builds it anew."""
        self.close()
        schema.remove(index_path(self.workspace))

    def close(self) -> None:
        if self._db:
            self._db.close()
        self._walker.close()
        self._db, self._snapshot, self._data_version = None, None, -1

    def why_it_sweeps(self) -> str | None:
        """None if the last answer learned what changed from inotify, as a server's next one would."""
        if self._walker.watcher:
            return self._walker.watcher.fault or None
        is_on = switches.is_on(self.workspace, "inotify")
        return "only a server watches" if is_on else "the setting `inotify` is off"

    def _is_to_blame_for(self, error: Exception) -> bool:
        """Most damage passes SQLite's checks. If a rebuild has not helped, the fault is our own."""
        if isinstance(error, sqlite3.Error) and database.is_corrupt(error):
            return True
        if isinstance(error, sqlite3.Error) and database.is_read_only(error):  # a byte of its header says so
            return os.access(os.path.dirname(index_path(self.workspace)), os.W_OK)
        return database.may_be_damage(error) and not self._was_rebuilt

    def _read(self, answer: Callable[[Snapshot], _Answer]) -> _Answer:
        roots, notes = self.sources.roots(self.workspace)
        folders = [root.path for root in roots]
        snapshot, self._snapshot = self._snapshot, None  # until the refresh has gone through
        sweep = self._walker.sweep(folders, glance_at=self._folders_above(folders))
        db = self._db = self._db or schema.open_index(index_path(self.workspace))
        self.parsed = []
        try:
            db.execute("BEGIN")
            others_wrote = self._others_wrote(db)
            if snapshot is None or sweep is not self._sweep or roots != snapshot.roots:
                self._sweep, self._tree = sweep, Tree()
                snapshot = self._refresh(db, roots, notes, None)
            elif sweep.changed or others_wrote or notes != snapshot.notes:
                snapshot = self._refresh(db, roots, notes, snapshot)
            self._snapshot = snapshot
            return answer(snapshot)
        finally:
            db.rollback()

    def _folders_above(self, folders: list[str]) -> set[str]:
        """A root such as `src` has its manifests further up, though never above the workspace."""
        above = set()
        for folder in folders:
            while folder.startswith(self._top):
                folder = folder.rpartition("/")[0]
                above.add(folder)
        return above

    def _others_wrote(self, db: sqlite3.Connection) -> bool:
        """Start reading. Whether another process has committed since we last did."""
        before = self._data_version
        self._data_version = int(db.execute("PRAGMA data_version").fetchone()[0])
        return before != self._data_version

    def _refresh(
        self, db: sqlite3.Connection, roots: list[Root], notes: list[str], last: Snapshot | None
    ) -> Snapshot:
        """Bring the tables in line with the disk, and the tree with both."""
        by_folder = {self._relative(root.path): root for root in roots}
        paths, stored = self._in_question(db, everything=last is None)
        for _ in range(_ATTEMPTS):
            stamps = self._source_stamps(paths)
            db.rollback()
            refresh = Refresh(db, self.workspace.root, stored)
            self.parsed += refresh.run(list(by_folder), stamps, self._progress)
            present = (path for path, is_there in self._others(paths).items() if is_there and _is_text(path))
            refresh.note_project_files(set(filter(_is_project_file, present)))
            db.execute("BEGIN")
            if not self._others_wrote(db):
                break
            paths, stored = self._in_question(db, everything=last is None)
        self._last_write = db.execute("SELECT coalesce(max(id), 0) FROM writes").fetchone()[0]
        tree = self._tree
        before = (len(tree.edits), tree.project_edits, tree.skipped)
        self._update_tree(paths, stored, by_folder)
        if last and last.notes == notes and before == (len(tree.edits), tree.project_edits, tree.skipped):
            return last
        return Snapshot(db, self.workspace, roots, tree, notes)

    def _in_question(self, db: sqlite3.Connection, *, everything: bool) -> tuple[_Paths, dict[str, Stored]]:
        """The paths that changed on disk or were written to the tables, and the rows that those have."""
        sweep = self._sweep
        writes = [] if everything else db.execute(_WRITES_SINCE, (self._last_write,)).fetchall()
        if everything or (writes and writes[0][0] != self._last_write + 1):  # only the last ones are kept
            found = (*sweep.stamps, *sweep.skipped, *sweep.glanced, *sweep.changed)
            return {self._relative(path): path for path in found}, stored_files(db)
        written = (self._absolute(path) for _, path in writes)
        paths = {
            self._relative(path): path
            for path in (*sweep.changed, *filter(sweep.stamps.__contains__, written))
        }
        rows = (db.execute(_STORED, (path,)).fetchone() for path in paths if _is_text(path))
        return paths, {stored.path: stored for stored in (Stored(*row) for row in rows if row)}

    def _source_stamps(self, paths: _Paths) -> dict[str, int]:
        stamps = self._sweep.stamps
        return {
            path: stamps[found]
            for path, found in paths.items()
            if found in stamps and language_of(path) and _is_text(path)
        }

    def _others(self, paths: _Paths) -> dict[str, bool]:
        """Of those that are not source, whether each is there."""
        stamps, glanced = self._sweep.stamps, self._sweep.glanced
        return {
            path: found in stamps or found in glanced
            for path, found in paths.items()
            if not language_of(path)
        }

    def _update_tree(self, paths: _Paths, stored: dict[str, Stored], roots: dict[str, Root]) -> None:
        innermost_first = sorted(roots.items(), key=lambda each: -len(each[1].path))
        primary = next(iter(roots.values()))
        files: dict[str, SourceFile | None] = {}
        skipped: dict[str, str | None] = {}
        for path, found in sorted(paths.items()):
            row, known = stored.get(path), self._tree.files.get(path)
            is_source = found in self._sweep.stamps and language_of(path)
            reason = _why_unread(path, row) if is_source else self._sweep.skipped.get(found)
            skipped[path.encode("utf-8", "replace").decode()] = reason
            if reason or not (is_source and row):
                if known:
                    files[path] = None
            elif not known or (known.id, known.hash) != (row.id, row.hash):
                root = next((each for folder, each in innermost_first if is_under(path, folder)), primary)
                files[path] = SourceFile(
                    row.id, path, row.language, root, row.error_line, row.generated, row.hash, row.size
                )
        self._tree.put_files(files)
        self._tree.put_skipped(skipped)
        self._tree.put_project_files(self._others(paths))

    def _absolute(self, path: str) -> str:
        return os.path.normpath(os.path.join(self.workspace.root, path)).replace(os.sep, "/")

    def _relative(self, path: str) -> str:
        if path.startswith(self._top):
            return path[len(self._top) :]
        try:
            return os.path.relpath(path, self.workspace.root).replace(os.sep, "/")
        except ValueError:  # on another drive
            return path


def _why_unread(path: str, stored: Stored | None) -> str | None:
    if not _is_text(path):
        return "its name is not valid UTF-8"
    return stored.skipped if stored else "another process removed it from the index"


def _is_text(path: str) -> bool:
    return path.isascii() or not any("\ud800" <= letter <= "\udfff" for letter in path)


def _is_watched(path: str) -> bool:
    suffix = suffix_of(path)
    return suffix in SUFFIXES or suffix in OTHER_SUFFIXES or _is_project_file(path) or bool(format_of(path))


def _is_project_file(path: str) -> bool:
    return path.endswith(_PROJECT_SUFFIXES) and bool(_PROJECT_FILE.search(path))

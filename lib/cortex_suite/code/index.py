"""The index of one workspace: every answer is read from a snapshot that was just checked against the disk."""

import os
import re
import sqlite3
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from ..core import database
from ..core.errors import Failure
from ..core.workspace import Workspace
from ..languages import OTHER_SUFFIXES, language_of, suffix_of
from . import schema
from .location import index_path
from .manifests.formats import format_of
from .refresh import Progress, Refresh, Stored, is_under, stored_files
from .roots import Root, Sources
from .snapshot import Snapshot, SourceFile
from .walk import Sweep, Walker

_Answer = TypeVar("_Answer")
_ATTEMPTS = 3
# They decide what imports and routes mean, so they are watched like source, though they yield no facts.
_PROJECT_FILE = re.compile(
    r"(?:^|/)(?:package\.json|[jt]sconfig[\w.-]*\.json|go\.mod|Cargo\.toml|application\.(?:properties|ya?ml))$"
    r"|src/main/resources/.*\.(?:ya?ml|properties)$"
    r"|(?:^|/)config/routes(?:/[^/]+)?\.ya?ml$"
    r"|(?i:openapi|swagger|api-docs)[\w.-]*\.json$"
)


class Index:
    def __init__(self, workspace: Workspace, sources: Sources, progress: Progress | None = None) -> None:
        self.workspace = workspace
        self.sources = sources
        self.parsed: list[str] = []  # the files that the last answer had to parse
        self._progress = progress
        self._walker = Walker(_is_watched)
        self._walker_of_all = Walker(bool)
        self._db: sqlite3.Connection | None = None
        self._stored: dict[str, Stored] = {}
        self._data_version = -1
        self._snapshot: Snapshot | None = None
        self._last_seen: tuple[list[Root], list[str], Sweep] | None = None

    def read(self, answer: Callable[[Snapshot], _Answer]) -> _Answer:
        """Refresh, then answer within one read transaction. A corrupt index is rebuilt on the way."""
        try:
            try:
                return self._read(answer)
            except sqlite3.DatabaseError as error:
                if not database.is_corrupt(error):
                    raise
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
        self._db, self._snapshot, self._data_version = None, None, -1

    def _read(self, answer: Callable[[Snapshot], _Answer]) -> _Answer:
        roots, notes = self.sources.roots(self.workspace)
        folders = [root.path for root in roots]
        seen = (roots, notes, self._walker.sweep(folders, glance_at=self._folders_above(folders)))
        db = self._db = self._db or schema.open_index(index_path(self.workspace))
        self.parsed = []
        try:
            db.execute("BEGIN")
            is_current = not self._others_wrote(db) and seen == self._last_seen
            if self._snapshot is None or not is_current or not seen[2].is_settled():
                self._snapshot = None  # until the refresh has gone through
                self._snapshot, self._last_seen = self._refresh(db, *seen), seen
            return answer(self._snapshot)
        finally:
            db.rollback()

    def _folders_above(self, folders: list[str]) -> set[str]:
        """A root such as `src` has its manifests further up, though never above the workspace."""
        top = Path(self.workspace.root)
        above = {
            parent for folder in folders for parent in Path(folder).parents if parent.is_relative_to(top)
        }
        return {parent.as_posix() for parent in above}

    def _others_wrote(self, db: sqlite3.Connection) -> bool:
        """Start reading, and catch up with what other processes have committed since we last did."""
        version = db.execute("PRAGMA data_version").fetchone()[0]
        if version == self._data_version:
            return False
        self._stored, self._data_version = stored_files(db), version
        return True

    def _refresh(self, db: sqlite3.Connection, roots: list[Root], notes: list[str], sweep: Sweep) -> Snapshot:
        skipped = {self._relative(path): reason for path, reason in sweep.skipped.items()}
        stamps = {self._relative(path): stamp for path, stamp in sweep.stamps.items() if language_of(path)}
        project_paths = [
            self._relative(path) for path in sweep.stamps | sweep.glanced if not language_of(path)
        ]
        for path in [path for path in stamps if not path.isascii() and not _is_text(path)]:
            skipped[path.encode("utf-8", "replace").decode()] = "its name is not valid UTF-8"
            del stamps[path]
        by_folder = {self._relative(root.path): root for root in roots}
        for _ in range(_ATTEMPTS):
            db.rollback()
            version, self._data_version = self._data_version, -1  # if a write fails, `_stored` is ahead
            refresh = Refresh(db, self.workspace.root, self._stored)
            self.parsed += refresh.run(list(by_folder), stamps, self._progress)
            refresh.note_project_files(set(filter(_is_text, filter(_PROJECT_FILE.search, project_paths))))
            self._data_version = version
            db.execute("BEGIN")
            if not self._others_wrote(db):
                break

        innermost_first = sorted(by_folder, key=lambda folder: -len(by_folder[folder].path))
        files = []
        for path in sorted(stamps):
            stored = self._stored.get(path)
            if stored is None or stored.skipped:
                skipped[path] = (stored and stored.skipped) or "another process removed it from the index"
                continue
            root = next((by_folder[folder] for folder in innermost_first if is_under(path, folder)), roots[0])
            files.append(
                SourceFile(
                    stored.id, path, stored.language, root, stored.error_line, stored.generated, stored.hash
                )
            )
        return Snapshot(
            db, self.workspace, roots, files, dict(sorted(skipped.items())), notes, sorted(project_paths)
        )

    def _relative(self, path: str) -> str:
        root = self.workspace.root
        if path.startswith(root.replace(os.sep, "/") + "/"):
            return path[len(root) + 1 :]
        try:
            return os.path.relpath(path, root).replace(os.sep, "/")
        except ValueError:  # on another drive
            return path


def _is_text(path: str) -> bool:
    return not any("\ud800" <= letter <= "\udfff" for letter in path)


def _is_watched(path: str) -> bool:
    is_source = language_of(path) or suffix_of(path) in OTHER_SUFFIXES
    return bool(is_source or _PROJECT_FILE.search(path) or format_of(path))

"""What a workspace knows: its own store and the user's personal one, seen as one."""

import os
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ..core import database, workspace
from ..core.errors import Failure, Misuse
from ..core.workspace import Workspace
from . import schema
from .entries import Content, Entry, Revision, now
from .kinds import KINDS
from .store import Store, derived_uid

KEPT_BACKUPS = 7
_BACKED_UP_AT_EVERY_WRITE = 8 << 20  # bytes; a larger store is copied at its first write of the day
GITIGNORE = """\
# Databases, logs, tokens and this machine's paths stay out of git.
*.db
*.db-*
*.db.*
*.log
*.token
*.tmp
suite.env
"""


@dataclass(frozen=True)
class Saved:
    entry: Entry
    outcome: str  # created, updated or unchanged
    namesakes: list[Entry] = field(default_factory=list)  # other entries with the same title


class Knowledge:
    """Stores are opened when first needed, and only a write creates one. Close it after each request."""

    def __init__(self, place: Workspace) -> None:
        self.workspace = place
        self._open: dict[bool, Store] = {}

    def stores(self) -> list[Store]:
        """Those that exist, the project's first."""
        scopes = (False, True) if self.workspace.is_set_up else (True,)
        return [self.store(personal=each) for each in scopes if os.path.exists(self._path(each))]

    def store(self, *, personal: bool = False) -> Store:
        if personal not in self._open:
            if not personal and not self.workspace.is_set_up:
                self.workspace = workspace.find_or_new(self.workspace.root)
            path = self._path(personal)
            if not os.path.exists(path):
                _prepare_folder(Path(path).parent)
            with self.explaining_faults(path):
                self._open[personal] = Store(path, is_personal=personal)
        return self._open[personal]

    def close(self) -> None:
        while self._open:
            self._open.popitem()[1].db.close()

    def entry(self, entry_id: int) -> tuple[Store, Entry]:
        for store in self.stores():
            if abs(entry_id) < 2**63 and (entry := store.entry(entry_id)):
                return store, entry
        raise Misuse(f"There is no entry {entry_id}: recall shows each entry's id.")

    def save(self, content: Content, source: str, *, personal: bool = False) -> Saved:
        """Record a statement. Its key, if it has one, says which entry it updates."""
        store, revision = self.store(personal=personal), Revision(content, source=source)
        with store.writing():
            keyed = store.with_key(content) if content.key else None
            namesakes = [] if keyed else store.with_heading(content)
            same = next((each for each in [keyed, *namesakes] if each and each.content == content), None)
            if same:
                return Saved(same, "unchanged")
            entry = store.revise(keyed, revision) if keyed else store.append(None, [revision])
        self.back_up(store)
        return Saved(entry, "updated" if keyed else "created", namesakes)

    def retract(self, entry_id: int, source: str, reason: str, kind: str | None = None) -> Entry:
        """Stop serving an entry. Its revisions stay."""
        store, _ = self.entry(entry_id)
        with store.writing():
            _, entry = self.entry(entry_id)  # as it is now that nobody else can write
            if kind not in (None, entry.content.kind):
                raise Misuse(f"Entry {entry_id} is a {entry.content.kind}, not a {kind}.")
            if entry.content.status == "retracted":
                return entry
            content = replace(entry.content, status="retracted")
            entry = store.revise(entry, Revision(content, source=source, reason=reason))
        self.back_up(store)
        return entry

    def keyed(self, key: str, *, personal: bool) -> dict[str, Any]:
        """What the active entry with this key says, whatever its kind; empty if there is none."""
        stores = (store for store in self.stores() if store.is_personal == personal)
        found = (store.with_key(Content(kind, key=key.strip())) for store in stores for kind in KINDS)
        return next((each.content.record() for each in found if each and each.content.status == "active"), {})

    def back_up(self, store: Store) -> None:
        """Keep a copy for each day outside the workspace, because `git clean` deletes ignored files."""
        # A store that was started anew has another first entry, so it never displaces the lost one's copies.
        folder, identity = self._backups(store.path), store.first_uid()
        today = folder / f"{now()[:10]}-{derived_uid(identity)[:8]}.db"
        try:
            if not today.exists() or today.stat().st_size < _BACKED_UP_AT_EVERY_WRITE:
                folder.mkdir(mode=0o700, parents=True, exist_ok=True)
                schema.copy(store.db, str(today))
                for old in sorted(folder.glob(f"*{today.name[10:]}"))[:-KEPT_BACKUPS]:
                    old.unlink(missing_ok=True)
        except (OSError, sqlite3.Error):
            pass  # the entry itself is safe, and a home folder that cannot be written must not deny that

    def loss_notes(self) -> list[str]:
        """Say so if the workspace has no knowledge now but had some."""
        path = (
            workspace.find_or_new(self.workspace.root).store_path
            if not workspace.is_too_wide(self.workspace.root)
            else ""
        )
        copies = sorted(self._backups(path).glob("*.db")) if path else []
        if not copies or (os.path.exists(path) and self.store().first_uid()):
            return []
        return [f"{path} has lost its entries, as after `git clean`. To restore it, copy {copies[-1]} there."]

    @contextmanager
    def explaining_faults(self, path: str = "") -> Iterator[None]:
        """Turn SQLite's errors into a cause and a fix. A damaged store is never replaced."""
        try:
            yield
        except sqlite3.DatabaseError as error:
            path = path or self.workspace.store_path
            if database.is_corrupt(error):
                advice = f"It was left as it is; daily copies are in {self._backups(path)}."
                raise Failure(f"{path} is damaged ({error}). {advice}") from error
            if not isinstance(error, sqlite3.OperationalError):
                raise
            is_busy = database.is_busy(error)
            advice = (
                "Another program holds it: try again." if is_busy else "Check the disk and its permissions."
            )
            raise Failure(f"{path}: {error}. {advice}") from error

    def _path(self, personal: bool) -> str:
        return workspace.personal_store_path() if personal else self.workspace.store_path

    def _backups(self, path: str) -> Path:
        name = f"{Path(path).parent.parent.name}-{zlib.crc32(os.fsencode(path)):08x}"
        return Path(workspace.user_folder(), "backups", name)


def _prepare_folder(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    if not os.path.lexists(folder / ".gitignore"):
        (folder / ".gitignore").write_text(GITIGNORE, "utf-8")

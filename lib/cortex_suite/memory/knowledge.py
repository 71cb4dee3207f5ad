"""What a workspace knows: its own store and the user's personal one, seen as one."""

import os
import sqlite3
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ..core import database, workspace
from ..core.errors import Failure, Misuse
from ..core.workspace import Workspace
from . import backups, schema, soundness, walls
from .entries import Anchor, Content, Entry, Link, Revision, derived_uid, new_uid, now
from .kinds import GOVERNED
from .numbering import numbered
from .store import CONCURRENT, Store, Where

GITIGNORE = """\
# Databases, logs, tokens and this machine's paths stay out of git.
*.db
*.db-*
*.db.*
*.log
*.token
*.tmp
suite.env
loop-digest.md
"""

Anchoring = Callable[[list[Content]], list[list[Anchor]]]  # for each content, the code that it names


@dataclass(frozen=True)
class Saved:
    entry: Entry
    outcome: str  # created, updated or unchanged
    namesakes: list[Entry] = field(default_factory=list)  # other entries with the same title


class Knowledge:
    """Stores are opened when first needed, and only a write creates one. Close it after each request."""

    def __init__(
        self, place: Workspace, anchoring: Anchoring | None = None, wait: float = database.BUSY_SECONDS
    ) -> None:
        self.workspace = place
        self._wait = wait  # for a lock
        self.anchors_for: Anchoring = anchoring or (lambda contents: [[] for _ in contents])
        self._open: dict[bool, Store] = {}

    # The stores

    def stores(self, scope: str | None = None) -> list[Store]:
        """Those that exist, the project's first; with a scope, only the `project` or the `personal` one."""
        wanted = {False: self.workspace.is_set_up and scope != "personal", True: scope != "project"}
        return [
            self.store(personal=personal)
            for personal, is_wanted in wanted.items()
            if is_wanted and os.path.exists(self.path(personal=personal))
        ]

    def store(self, *, personal: bool = False) -> Store:
        if personal not in self._open:
            path = self.prepared_path(personal=personal)
            with self.explaining_faults(path):
                self._open[personal] = Store(path, is_personal=personal, wait=self._wait)
        return self._open[personal]

    @contextmanager
    def store_or_blank(self) -> Iterator[Store]:
        """For a read or a dry run: the project's store, or a stand-in for the one that a write would make."""
        if stores := self.stores("project"):
            yield stores[0]
        else:
            with closing(schema.blank_store()) as db:
                yield Store(self.path(), db=db)

    def path(self, *, personal: bool = False) -> str:
        return workspace.personal_store_path() if personal else self.workspace.store_path

    def prepared_path(self, *, personal: bool = False) -> str:
        """The store's path, in a folder that exists and that keeps it out of git."""
        if not personal and not self.workspace.is_set_up:
            self.workspace = workspace.find_or_new(self.workspace.root)
        path = self.path(personal=personal)
        if not os.path.exists(path):
            prepare_folder(Path(path).parent)
        return path

    def read_from(self, store: Store) -> None:
        """Until this is closed, let a copy stand in for the store that it was made from."""
        self._open[store.is_personal].db.close()
        self._open[store.is_personal] = store

    def close(self) -> None:
        while self._open:
            self._open.popitem()[1].db.close()

    @contextmanager
    def writing(self, store: Store) -> Iterator[None]:
        """One transaction, and a backup after it if it changed anything."""
        before = store.db.total_changes
        with store.writing():
            yield
        if store.db.total_changes != before:
            backups.keep_daily(store)

    @contextmanager
    def changing(self, *, dry_run: bool = False) -> Iterator[Store]:
        """A write to the project's store. A dry run takes it back, and makes no store if there is none."""
        if dry_run:
            with self.store_or_blank() as store, store.trying():
                yield store
        else:
            with self.writing(store := self.store()):
                yield store

    # Reading

    def entry(self, entry_id: int, kind: str | None = None) -> tuple[Store, Entry]:
        for store in self.stores():
            if abs(entry_id) < 2**63 and (entry := store.entry(entry_id)):
                if kind not in (None, entry.content.kind):
                    raise Misuse(
                        f"Entry {entry_id} is a {entry.content.kind}, not a {kind}. "
                        "All kinds share one series of ids, which recall shows."
                    )
                return store, entry
        raise Misuse(f"There is no entry {entry_id}: recall shows each entry's id.")

    def with_id(self, entry_id: int) -> Entry | None:
        return next((entry for store in self.stores() if (entry := store.entry(entry_id))), None)

    def with_uid(self, uid: str) -> Entry | None:
        return next((entry for store in self.stores() if (entry := store.with_uid(uid))), None)

    def entries(self, where: Where, scope: str | None = None) -> list[Entry]:
        return [entry for store in self.stores(scope) for entry in store.entries(where)]

    def counts(self, where: Where | None = None) -> Counter[str]:
        """By kind."""
        return sum((Counter(store.counts(where)) for store in self.stores()), Counter[str]())

    def newest(self, where: Where, limit: int, scope: str | None = None) -> list[Entry]:
        found = [entry for store in self.stores(scope) for entry in store.newest(where, limit)]
        return sorted(found, key=lambda entry: (entry.head.written_at, entry.id), reverse=True)[:limit]

    def standing_rules(self) -> list[Entry]:
        """The newest first, less those of a rule file, which is before the agent already."""
        return [each for each in self.entries(Where(("rule",)))[::-1] if each.head.source != GOVERNED]

    def labels_of(self, project: str | None) -> tuple[str, ...]:
        """For `Where.projects`. Entries with no project are the workspace's, and go by its name too."""
        if not project:
            return ()
        is_ours = project.lower() == Path(self.workspace.shared_folder).parent.name.lower()
        return (project, "") if is_ours or project == "default" else (project,)

    # Writing

    def save(
        self,
        content: Content,
        source: str,
        *,
        personal: bool = False,
        reason: str = "",
        any_kind: bool = False,
    ) -> Saved:
        """Record a statement. Its key, if it has one, says which entry of its kind, or of any, it updates."""
        content = walls.checked(content)
        anchors = [] if personal else self.anchors_for([content])[0]  # a personal entry holds in any project
        store = self.store(personal=personal)
        with self.writing(store):
            content = numbered(store, content)
            kind = None if any_kind else content.kind
            keyed = store.with_key(content.key, content.project, kind) if content.key else None
            namesakes = [] if keyed else store.with_heading(content)
            same = next((each for each in [keyed, *namesakes] if each and each.content == content), None)
            if same and not is_contested(store, same):
                return Saved(same, "unchanged")
            earlier = keyed or same
            content = walls.checked(content, earlier.content if earlier else None)
            revision = Revision(content, source=source, reason=reason, anchors=anchors)
            entry = store.revise(earlier.uid if earlier else _uid_for(store, content), revision)
        return Saved(entry, "updated" if earlier else "created", namesakes)

    def update(
        self,
        entry_id: int,
        changes: dict[str, Any] | Callable[[Content], dict[str, Any]],
        source: str,
        reason: str = "",
        kind: str | None = None,
    ) -> Saved:
        """Replace some keys of an entry's record. New words are anchored to the code as it is now."""
        store, _ = self.entry(entry_id, kind)
        while True:
            # The code is read with no lock held, so someone may write meanwhile. Then we start again.
            _, read = self.entry(entry_id)
            content = read.content.changed(changes(read.content) if callable(changes) else changes)
            content, anchors = walls.checked(content, read.content), read.head.anchors
            if content.texts() != read.content.texts() and not store.is_personal:
                anchors = self.anchors_for([content])[0]
            with self.writing(store):
                if self.entry(entry_id)[1] != read:
                    continue
                if content == read.content and not is_contested(store, read):
                    return Saved(read, "unchanged")
                _refuse_taken_key(store, read, content)
                revision = Revision(content, source=source, reason=reason, anchors=anchors)
                return Saved(store.revise(read.uid, revision), "updated")

    def confirm(
        self, entry_id: int, anchors: list[Anchor], source: str, content: Content | None = None
    ) -> Saved:
        """Say that an entry, or this content of it, holds: at these anchors, and over any other edit."""
        store, _ = self.entry(entry_id)
        with self.writing(store):
            _, entry = self.entry(entry_id)
            content = content or entry.content
            if (content, set(anchors)) == (entry.content, set(entry.head.anchors)) and not is_contested(
                store, entry
            ):
                return Saved(entry, "unchanged")
            revision = Revision(content, source=source, reason="confirmed", anchors=anchors)
            return Saved(store.revise(entry.uid, revision), "updated")

    def set_status(
        self, entry_id: int, status: str, source: str, reason: str = "", kind: str | None = None
    ) -> Entry:
        """Retract, archive or restore an entry. Its revisions stay."""
        store, _ = self.entry(entry_id, kind)
        with self.writing(store):
            _, entry = self.entry(entry_id)  # as it is now that nobody else can write
            if entry.content.status == status:
                return entry
            for link in store.open_links("supersedes", entry.uid):
                if link.target == entry.uid and entry.content.status == "superseded":
                    store.link(replace(link, valid_until=now()))
            return restate(store, entry, source, reason, status=status)

    def supersede(self, old_id: int, new_id: int, source: str, kind: str | None = None) -> Entry:
        """Stop serving one entry in favour of another, and link them."""
        (store, _), (_, new) = self.entry(old_id, kind), self.entry(new_id)
        if old_id == new_id or new.content.status != "active":
            raise Misuse(f"Entry {old_id} can only be superseded by another entry that is active.")
        with self.writing(store):
            return supersede(store, self.entry(old_id)[1], new, source)

    def move(self, entry_id: int, source: str, *, personal: bool) -> Entry:
        """Give an entry the other scope, and so another id. Its history stays with the old one."""
        store, entry = self.entry(entry_id)
        if store.is_personal == personal:
            return entry
        moved = self.save(entry.content, source, personal=personal).entry
        with self.writing(store):  # the same change, so that one undo takes back both halves
            restate(store, entry, source, f"moved to #{moved.id}", moved.head.change, status="superseded")
        return moved

    def merge_projects(self, names: list[str], into: str, source: str) -> int:
        """File the entries of these projects under another. Returns how many moved."""
        moved, change, where = 0, new_uid(), Where(projects=tuple(names), statuses=())
        for store in self.stores() if names else ():
            with self.writing(store):
                for entry in store.entries(where):
                    if entry.content.project != into:
                        restate(store, entry, source, f"merged into {into}", change, project=into)
                        moved += 1
        return moved

    # When a store is in trouble

    def loss_notes(self) -> list[str]:
        """Say so if the workspace had another store, which is gone."""
        if workspace.is_too_wide(self.workspace.root):
            return []
        path = workspace.find_or_new(self.workspace.root).store_path
        if not backups.of_a_lost_store(path, self.store() if os.path.exists(path) else None):
            return []
        return [f"{path} has lost its entries, as after `git clean`. `cortex restore` brings them back."]

    @contextmanager
    def explaining_faults(self, path: str = "") -> Iterator[None]:
        """Turn SQLite's errors into a cause and a fix. A damaged store is never replaced."""
        try:
            yield
        except Exception as error:
            if database.may_be_damage(error):
                for each in [path] if path else [store.path for store in self._open.values()]:
                    if os.path.exists(each) and (flaw := soundness.flaw_at(each)):
                        raise _damaged(each, flaw) from error
            if not path and isinstance(error, sqlite3.Error) and database.is_read_only(error):
                path = next(filter(database.unwritable_part, (each.path for each in self._open.values())), "")
            path = path or self.workspace.store_path
            if isinstance(error, sqlite3.DatabaseError) and database.is_corrupt(error):
                raise _damaged(path, database.cause_of(error)) from error
            if not isinstance(error, sqlite3.OperationalError):
                raise
            if database.is_busy(error):
                raise Failure(f"{path}: {error}. Another program holds it: try again.") from error
            advice = database.how_to_write(path)
            raise Failure(f"{path}: {error}. {advice[0].upper()}{advice[1:]}.") from error


def _damaged(path: str, flaw: str) -> Failure:
    return Failure(
        f"{path} is damaged ({flaw}), and was left as it is. `cortex doctor` mends it, "
        f"or `cortex restore` takes a copy from {backups.folder_for(path)}."
    )


def restate(store: Store, entry: Entry, source: str, reason: str, change: str = "", **changes: Any) -> Entry:
    """Change how an entry is filed. What it says of the code is no newer for that, so its anchors stay."""
    content = entry.content.changed(changes)
    revision = Revision(content, change=change or new_uid(), source=source, reason=reason)
    return store.revise(entry.uid, replace(revision, anchors=entry.head.anchors))


def supersede(store: Store, old: Entry, new: Entry, source: str, reason: str = "", change: str = "") -> Entry:
    if old.content.status != "superseded":
        old = restate(store, old, source, reason, change, status="superseded")
    store.link(
        Link(derived_uid(new.uid, old.head.uid), new.uid, old.uid, "supersedes", {"change": old.head.change})
    )
    return old


def is_contested(store: Store, entry: Entry) -> bool:
    """Two stores edited it at once, and nobody has said since which edit holds."""
    return any(
        link.type == CONCURRENT
        and not link.valid_until
        and entry.head.uid in link.fields.get("revisions", ())
        for link in store.links(entry.uid)
    )


def _uid_for(store: Store, content: Content) -> str:
    """Teammates, or branches, that each record a subject under one key are writing one entry."""
    uid = derived_uid(derived_uid(content.kind, content.project, content.key), int(store.is_personal))
    is_free = content.key and not store.is_deleted(uid) and not store.with_uid(uid)
    return uid if is_free else new_uid()


def _refuse_taken_key(store: Store, entry: Entry, content: Content) -> None:
    is_new = content.key and (content.key, content.project) != (entry.content.key, entry.content.project)
    other = store.with_key(content.key or "", content.project) if is_new else None
    if other and other.id != entry.id and other.content.status == "active":
        raise Misuse(f"Entry {other.id} has the key `{content.key}`: update that one, or choose another key.")


def prepare_folder(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    ignored = folder / ".gitignore"
    if not (os.path.lexists(ignored) and ignored.lstat().st_size):  # a kill or a full disk leaves it empty
        ignored.write_text(GITIGNORE, "utf-8")

"""One store file: its single write path, and reads of entries and their history."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import astuple, dataclass, replace
from functools import cached_property
from typing import Any

from ..core.database import BUSY_SECONDS, Writing
from ..core.errors import Misuse
from . import overlay, schema
from .compaction import bodies
from .compaction.policy import Policy
from .entries import Anchor, Content, Entry, Link, Revision, derived_uid, now
from .indexing import search_fields
from .secrets import masked

CONCURRENT = "pair"  # the type of the link from an entry to itself while two of its revisions are concurrent
_REVISION_COLUMNS = (
    *("kind", "project", "key", "status", "title", "body", "fields", "tags", "session"),
    *("uid", "parents", "change", "branch", "author", "source", "reason", "written_at", "recorded_at"),
)
_REVISION = ", ".join(f"r.{name}" for name in ("id", *_REVISION_COLUMNS))
_ENCODER = json.JSONEncoder(ensure_ascii=False)
_ID_OF_REVISION = "SELECT id FROM revisions WHERE uid = ?"
# A new entry takes only plain INSERT … VALUES. With SELECT or OR REPLACE, SQLite opens a savepoint, at
# which the full-text table writes out all that it has gathered: in an import, once for every entry.
_INSERT_HEAD = f"INSERT INTO heads VALUES (NULL, ?, ?, ({_ID_OF_REVISION}), ?, ?, ?, ?, ?, ?, ?, ?)"


@dataclass(frozen=True)
class Where:
    """Which entries are wanted. What is left empty admits all."""

    kinds: tuple[str, ...] = ()
    projects: tuple[str, ...] = ()  # in any letter case; "" is the workspace itself
    statuses: tuple[str, ...] = ("active",)
    sessions: tuple[str, ...] = ()
    keys: tuple[str, ...] = ()
    sources: tuple[str, ...] = ()
    types: tuple[str, ...] = ()  # the observation memory's. An entry with no `type` goes by its kind.

    def sql(self) -> tuple[str, list[str]]:
        """A condition on `seen h`, and its values."""
        own_type = "SELECT json_extract(fields, '$.type') FROM revisions WHERE id = h.revision"
        # SQLite has no statistics here, and would rather go through all of a kind than look up a session.
        unindexed = "+" if self.sessions or self.keys else ""
        wanted = {
            f"{unindexed}h.kind": self.kinds,
            "h.project COLLATE NOCASE": self.projects,
            f"{unindexed}h.status": self.statuses,
            "h.session": self.sessions,
            "h.key": self.keys,
            "(SELECT source FROM revisions WHERE id = h.revision)": self.sources,
            f"coalesce(({own_type}), h.kind)": self.types,
        }
        tests = [f"{column} IN ({_marks(values)})" for column, values in wanted.items() if values]
        return " AND ".join(tests) or "1", [value for values in wanted.values() for value in values]


@dataclass(frozen=True, slots=True)
class Heading:
    """The little of an entry that a listing needs."""

    id: int
    title: str
    moved_at: str


class Store:
    """Reads see the current memory branch, and `put` writes to it."""

    def __init__(
        self,
        path: str,
        *,
        is_personal: bool = False,
        db: sqlite3.Connection | None = None,
        wait: float = BUSY_SECONDS,
    ) -> None:
        self.path = path
        self.is_personal = is_personal
        self.db = db or schema.open_store(path, is_personal=is_personal, wait=wait)
        self.db.create_function("text_of", 1, bodies.text_of, deterministic=True)
        self.branch = overlay.current_branch(self.db)
        overlay.look_from(self.db, self.branch)
        if not db and self.state(schema.SEARCH_IS_OUTDATED):
            self._update_search()

    @cached_property
    def _policy(self) -> Policy:
        return Policy.configured()

    def writing(self) -> Writing:
        return Writing(self.db)

    @contextmanager
    def trying(self) -> Iterator[None]:
        """A write that is taken back, to see what it would do."""
        self.db.execute("BEGIN IMMEDIATE")
        try:
            yield
        finally:
            self.db.rollback()

    def look_from(self, branch: str) -> None:
        self.branch = branch
        overlay.look_from(self.db, branch)

    @contextmanager
    def on(self, branch: str) -> Iterator[None]:
        """Read and write another branch for a while."""
        before = self.branch
        self.look_from(branch)
        try:
            yield
        finally:
            self.look_from(before)

    # Writing: all of it inside `writing()`

    def append(self, entry_uid: str, revisions: list[Revision], created_at: str = "") -> None:
        """Add revisions as they are to an entry, which may be new. Nothing is ever overwritten."""
        row = self.db.execute("SELECT id FROM entries WHERE uid = ?", (entry_uid,)).fetchone()
        insert = "INSERT INTO entries (uid, created_at) VALUES (?, ?)"
        values = (entry_uid, created_at or revisions[0].written_at)
        entry_id = row[0] if row else self.db.execute(insert, values).lastrowid
        assert entry_id is not None
        for revision in revisions:
            self._insert(entry_id, revision)
        for branch in {revision.branch for revision in revisions}:
            self.move_head(entry_id, entry_uid, branch)

    def put(self, entry_uid: str, revision: Revision, created_at: str = "") -> None:
        """Make a revision the entry's current one on this branch, settling any that were concurrent."""
        known = self.revisions(entry_uid)
        parents = tips([each for each in known if each.branch == self.branch])
        if known and not parents and (inherited := self.with_uid(entry_uid)):
            parents = [inherited.head]
        revision = replace(revision, branch=self.branch, parents=[each.uid for each in parents])
        self.append(entry_uid, [revision], created_at)

    def revise(self, entry_uid: str, revision: Revision) -> Entry:
        """As `put`, and the entry as it then is."""
        self.put(entry_uid, revision)
        return self._entries("e.uid = ?", entry_uid)[0]

    def link(self, link: Link) -> bool:
        """Add a link, or close one; of two closings the earlier holds. Returns whether anything changed."""
        row = self.db.execute("SELECT valid_until FROM links WHERE uid = ?", (link.uid,)).fetchone()
        if row is None:
            values = (*astuple(link)[:4], _json(masked(link.fields)), link.valid_from, link.valid_until)
            self.db.execute("INSERT INTO links VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", values)
            return True
        closes = link.valid_until is not None and (row[0] is None or link.valid_until < row[0])
        if closes:
            self.db.execute("UPDATE links SET valid_until = ? WHERE uid = ?", (link.valid_until, link.uid))
        return closes

    def anchor(self, revision_uid: str, anchors: list[Anchor]) -> None:
        """For a revision that was written with no look at the code."""
        insert = "INSERT OR REPLACE INTO anchors SELECT id, ?, ?, ?, ? FROM revisions WHERE uid = ?"
        self.db.executemany(insert, [(*row, revision_uid) for row in _rows_of(anchors)])

    def refile(self, revision_uid: str, branch: str, other_branch: str) -> bool:
        """Move a revision from one branch to another, if it is on the first."""
        update = """UPDATE revisions SET branch = ? WHERE uid = ? AND branch = ?
            RETURNING entry, (SELECT uid FROM entries WHERE id = entry)"""
        moved = self.db.execute(update, (other_branch, revision_uid, branch)).fetchall()
        for entry_id, entry_uid in moved:
            for each in (branch, other_branch):
                self.move_head(entry_id, entry_uid, each)
        return bool(moved)

    def set_state(self, key: str, value: object) -> None:
        self.db.execute("INSERT OR REPLACE INTO state VALUES (?, ?)", (key, _json(value)))

    def alias(self, system: str, foreign_id: str, entry_id: int) -> None:
        self.db.execute("INSERT OR REPLACE INTO aliases VALUES (?, ?, ?)", (system, foreign_id, entry_id))

    def move_head(self, entry_id: int, entry_uid: str, branch: str) -> None:
        """A descendant wins. Of concurrent revisions the last written is served, and a pair is opened."""
        revisions = [each for each in self.revisions(entry_uid) if each.branch == branch]
        query = "SELECT id FROM heads WHERE entry = ? AND branch = ?"
        if had_head := self.db.execute(query, (entry_id, branch)).fetchone():
            self.db.execute("DELETE FROM heads WHERE id = ?", had_head)
            self.db.execute("DELETE FROM search WHERE rowid = ?", had_head)
        if not revisions:
            return
        *others, head = tips(revisions)
        if (had_head or others) and branch != overlay.SET_ASIDE:
            self._mark_concurrent(entry_uid, revisions, others, head)
        said = head.content
        filing = (said.kind, said.key, said.status, said.heading, said.project, said.session)
        values = (entry_id, branch, head.uid, *filing, head.written_at, now())
        self._index(self.db.execute(_INSERT_HEAD, values).lastrowid, said)

    def _mark_concurrent(
        self, entry_uid: str, revisions: list[Revision], others: list[Revision], head: Revision
    ) -> None:
        # Two that say the same thing leave nothing to settle.
        pairs = [{"revisions": [other.uid, head.uid]} for other in others if other.content != head.content]
        on_this_branch = {each.uid for each in revisions}
        for link in self.links(entry_uid):
            is_ours = link.type == CONCURRENT and on_this_branch.intersection(
                link.fields.get("revisions", ())
            )
            if is_ours and link.valid_until is None and link.fields not in pairs:
                self.link(replace(link, valid_until=head.written_at))
        for pair in pairs:
            self.link(Link(derived_uid(pair), entry_uid, entry_uid, CONCURRENT, pair, head.written_at))

    def _insert(self, entry_id: int, revision: Revision) -> None:
        said = revision.content
        values = (
            *(entry_id, said.kind, said.project, said.key, said.status, said.title),
            *(self._stored_body(entry_id, said), _json(said.fields), _json(said.tags), said.session),
            *(revision.uid, _json(revision.parents), revision.change, revision.branch),
            *masked([revision.author, revision.source, revision.reason]),
            *(revision.written_at, revision.recorded_at),
        )
        if revision.branch != overlay.MAIN_BRANCH:
            self.db.execute("INSERT OR IGNORE INTO branches VALUES (?, 'main', NULL)", (revision.branch,))
        insert = f"INSERT INTO revisions (entry, {', '.join(_REVISION_COLUMNS)}) VALUES ({_marks(values)})"
        revision_id = self.db.execute(insert, values).lastrowid
        for row in _rows_of(revision.anchors):
            self.db.execute("INSERT INTO anchors VALUES (?, ?, ?, ?, ?)", (revision_id, *row))

    def _stored_body(self, entry_id: int, content: Content) -> str | bytes:
        """What was read of a damaged body is never stored as if it were the text."""
        text = content.body
        if bodies.DAMAGED in text:
            query = "SELECT body FROM revisions WHERE entry = ? AND typeof(body) = 'blob'"
            blobs: list[bytes] = [blob for (blob,) in self.db.execute(query, (entry_id,))]
            damaged = list(filter(bodies.flaw_of, blobs))
            for blob in damaged:
                if bodies.text_of(blob) == text:
                    return blob  # only its filing changes, and it stays one that can be repaired
            if content.kind == "turn" and not damaged:
                text = text.replace(bodies.DAMAGED, bodies.QUOTED)  # a conversation may quote anything
            elif damaged or bodies.is_damaged(text):
                raise Misuse(
                    "This is only the start of a damaged text, so it was not saved: "
                    "run `cortex heal` first, or give the whole text."
                )
        return self._policy.stored(text)

    def index_again(self, entry_ids: Iterable[int]) -> None:
        """For entries whose bodies were repaired."""
        query = f"""SELECT h.id, {_REVISION} FROM heads h JOIN revisions r ON r.id = h.revision
            WHERE h.entry IN (SELECT value FROM json_each(?))"""
        for head_id, *row in self.db.execute(query, (_json(list(entry_ids)),)).fetchall():
            content = self._revision(*row).content
            self.db.execute("UPDATE heads SET heading = ? WHERE id = ?", (content.heading, head_id))
            self.db.execute("DELETE FROM search WHERE rowid = ?", (head_id,))
            self._index(head_id, content)

    def _index(self, head_id: int | None, content: Content) -> None:
        insert = "INSERT INTO search (rowid, title, body, code, tags) VALUES (?, ?, ?, ?, ?)"
        self.db.execute(insert, (head_id, *search_fields(content)))

    def rebuild_search(self) -> None:
        self.db.execute("INSERT INTO search (search) VALUES ('rebuild')")  # a garbled one cannot be emptied
        self.db.execute("DELETE FROM search")
        query = f"SELECT h.id, {_REVISION} FROM heads h JOIN revisions r ON r.id = h.revision"
        for head_id, *row in self.db.execute(query):
            self._index(head_id, self._revision(*row).content)

    def _update_search(self) -> None:
        with self.writing():
            if self.db.execute("DELETE FROM state WHERE key = ?", (schema.SEARCH_IS_OUTDATED,)).rowcount:
                self.rebuild_search()

    # Reading entries

    def entry(self, entry_id: int) -> Entry | None:
        return next(iter(self._entries("e.id = ?", entry_id)), None)

    def entries_by_id(self, ids: Iterable[int]) -> list[Entry]:
        """In the order given, without those that this branch does not see."""
        ids = list(ids)
        found = self._entries("h.entry IN (SELECT value FROM json_each(?))", _json(ids))
        by_id = {entry.id: entry for entry in found}
        return [by_id[number] for number in ids if number in by_id]

    def with_uid(self, uid: str) -> Entry | None:
        return next(iter(self._entries("e.uid = ?", uid)), None)

    def with_key(self, key: str, project: str = "", kind: str | None = None) -> Entry | None:
        """The newest entry with this key, an active one before any other."""
        condition = "h.key = ? AND h.project = ? COLLATE NOCASE AND +h.kind = coalesce(?, h.kind)"
        found = self._entries(condition, key, project, kind)
        return max(found, key=lambda each: (each.content.status == "active", each.id), default=None)

    def with_heading(self, content: Content, statuses: tuple[str, ...] = ("active",)) -> list[Entry]:
        condition = f"heading = ? AND +h.kind = ? AND +h.status IN ({_marks(statuses)})"
        return self._entries(condition, content.heading, content.kind, *statuses)

    def with_alias(self, system: str, foreign_id: str) -> Entry | None:
        condition = "e.id = (SELECT entry FROM aliases WHERE system = ? AND foreign_id = ?)"
        return next(iter(self._entries(condition, system, foreign_id)), None)

    def anchored_at(self, paths: Iterable[str] = (), items: Iterable[str] = ()) -> list[Entry]:
        """The active entries with an anchor in one of these files, or at an item of one of these names."""
        condition = """+h.status = 'active' AND h.revision IN (
            SELECT revision FROM anchors WHERE path IN (SELECT value FROM json_each(?))
            UNION SELECT revision FROM anchors WHERE item IN (SELECT value FROM json_each(?)))"""
        return self._entries(condition, _json(list(paths)), _json(list(items)))

    def anchored(self) -> list[Entry]:
        return self._entries("+h.status = 'active' AND h.revision IN (SELECT revision FROM anchors)")

    def entries(self, where: Where) -> list[Entry]:
        """In the order in which they were made."""
        condition, values = where.sql()
        return self._entries(condition, *values)

    def newest(self, where: Where, limit: int) -> list[Entry]:
        """The last written first."""
        condition, values = where.sql()
        query = f"SELECT entry FROM seen h WHERE {condition} ORDER BY written_at DESC, entry DESC LIMIT ?"
        return self.entries_by_id(number for (number,) in self.db.execute(query, (*values, limit)))

    def around(self, entry: Entry, where: Where, before: int, after: int) -> tuple[list[Entry], list[Entry]]:
        """Those that were made just before an entry and just after it, each in order."""
        condition, values = where.sql()

        def nearest(side: str, order: str, limit: int) -> list[int]:
            query = f"""SELECT e.id FROM seen h JOIN entries e ON e.id = h.entry
                WHERE {condition} AND (e.created_at, e.id) {side} (?, ?)
                ORDER BY e.created_at {order}, e.id {order} LIMIT ?"""
            return [n for (n,) in self.db.execute(query, (*values, entry.created_at, entry.id, limit))]

        earlier, later = nearest("<", "DESC", before), nearest(">", "ASC", after)
        return self.entries_by_id(reversed(earlier)), self.entries_by_id(later)

    def headings(self, where: Where) -> list[Heading]:
        """The newest first."""
        condition, values = where.sql()
        query = f"SELECT entry, heading, moved_at FROM seen h WHERE {condition} ORDER BY entry DESC"
        return [Heading(*row) for row in self.db.execute(query, values)]

    def count(self) -> int:
        """Of the active entries. It is quicker than `counts`."""
        return overlay.count_active(self.db, self.branch)

    def counts(self, where: Where | None = None) -> dict[str, int]:
        """By kind."""
        condition, values = (where or Where()).sql()
        return dict(
            self.db.execute(f"SELECT kind, count(*) FROM seen h WHERE {condition} GROUP BY kind", values)
        )

    def projects(self) -> dict[str, int]:
        """How many active entries each has."""
        return dict(
            self.db.execute("SELECT project, count(*) FROM seen WHERE status = 'active' GROUP BY project")
        )

    # Reading what lies behind them, on all branches

    def uids(self) -> Iterator[tuple[str, str, str | None]]:
        """Every entry's uid, with when it was made and when it was deleted, oldest first."""
        yield from self.db.execute("SELECT uid, created_at, deleted_at FROM entries ORDER BY id").fetchall()

    def first_uid(self) -> str:
        """Empty while the store has never had an entry."""
        return "".join(self.db.execute("SELECT uid FROM entries ORDER BY id LIMIT 1").fetchone() or ())

    def has_had(self, uid: str) -> bool:
        """On any branch, and whatever has become of it."""
        return self.db.execute("SELECT 1 FROM entries WHERE uid = ?", (uid,)).fetchone() is not None

    def is_deleted(self, uid: str) -> bool:
        query = "SELECT 1 FROM entries WHERE uid = ? AND deleted_at NOT NULL"
        return self.db.execute(query, (uid,)).fetchone() is not None

    def has_revision(self, uid: str) -> bool:
        return self.db.execute(_ID_OF_REVISION, (uid,)).fetchone() is not None

    def entries_with(self, revision_uids: Iterable[str]) -> list[str]:
        """The uids of the entries that these revisions belong to."""
        query = """SELECT DISTINCT e.uid FROM revisions r JOIN entries e ON e.id = entry
            WHERE r.uid IN (SELECT value FROM json_each(?))"""
        return [uid for (uid,) in self.db.execute(query, (_json(list(revision_uids)),))]

    def revisions(self, entry_uid: str) -> list[Revision]:
        """In the order in which they arrived."""
        query = f"""SELECT {_REVISION} FROM revisions r
            WHERE entry = (SELECT id FROM entries WHERE uid = ?) ORDER BY id"""
        return [self._revision(*row) for row in self.db.execute(query, (entry_uid,)).fetchall()]

    def links(self, entry_uid: str | None = None, at: str | None = None) -> list[Link]:
        """Those to or from an entry, or all; with `at`, those that were valid then, both ends included."""
        touches = "(source = :uid OR target = :uid)" if entry_uid else "1"
        is_valid = "valid_from <= :at AND :at <= coalesce(valid_until, :at)" if at else "1"
        query = f"SELECT * FROM links WHERE {touches} AND {is_valid} ORDER BY id"
        return [_link(*row) for row in self.db.execute(query, {"uid": entry_uid, "at": at})]

    def open_links(self, link_type: str, entry_uid: str | None = None) -> list[Link]:
        if entry_uid:
            return [each for each in self.links(entry_uid) if each.type == link_type and not each.valid_until]
        query = "SELECT * FROM links WHERE type = ? AND valid_until IS NULL ORDER BY id"
        return [_link(*row) for row in self.db.execute(query, (link_type,))]

    def numbered_link(self, number: int) -> Link | None:
        row = self.db.execute("SELECT * FROM links WHERE id = ?", (number,)).fetchone()
        return _link(*row) if row else None

    def number_of(self, link: Link) -> int | None:
        row = self.db.execute("SELECT id FROM links WHERE uid = ?", (link.uid,)).fetchone()
        return int(row[0]) if row else None

    def state(self, key: str, default: Any = None) -> Any:
        row = self.db.execute("SELECT value FROM state WHERE key = ?", (key,)).fetchone()
        return json.loads(row[0]) if row else default

    def _entries(self, condition: str, *values: object) -> list[Entry]:
        query = f"""SELECT e.id, e.uid, e.created_at, {_REVISION} FROM seen h
            JOIN entries e ON e.id = h.entry JOIN revisions r ON r.id = h.revision WHERE {condition}"""
        rows = sorted(self.db.execute(query, values), key=lambda row: row[0])
        return [Entry(number, uid, created, self._revision(*rest)) for number, uid, created, *rest in rows]

    def _revision(self, revision_id: int, *row: Any) -> Revision:
        kind, project, key, status, title, body, fields, tags, session, uid, parents, *rest = row
        body, fields, tags = bodies.text_of(body), json.loads(fields), json.loads(tags)
        content = Content(kind, project, key, status, title, body, fields, tags, session)
        query = "SELECT path, item, hash, signature FROM anchors WHERE revision = ?"
        anchors = [Anchor(*each) for each in self.db.execute(query, (revision_id,))]
        rest.append(anchors)
        return Revision(content, uid, json.loads(parents), *rest)


def tips(revisions: list[Revision]) -> list[Revision]:
    """The revisions that no other descends from, the last written last."""
    ancestors = {parent for revision in revisions for parent in revision.parents}
    found = [revision for revision in revisions if revision.uid not in ancestors] or revisions
    return sorted(found, key=lambda revision: (revision.written_at, revision.uid))


def _rows_of(anchors: list[Anchor]) -> list[tuple[str, ...]]:
    """Of two at one place, the later."""
    by_place = {(each.path, each.item): each for each in anchors}
    return [(each.path, each.item, each.hash, masked(each.signature)) for each in by_place.values()]


def _link(_number: int, uid: str, source: str, target: str, kind: str, fields: str, *times: str) -> Link:
    return Link(uid, source, target, kind, json.loads(fields), *times)


def _marks(values: Sequence[object]) -> str:
    return ", ".join("?" * len(values))


def _json(value: object) -> str:
    return _ENCODER.encode(value)

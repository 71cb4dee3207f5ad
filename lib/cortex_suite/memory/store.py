"""One store file: its single write path, and reads of entries and their history."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import astuple, replace
from hashlib import blake2b
from typing import Any

from ..core import words
from ..core.database import Writing
from . import schema
from .entries import MAIN_BRANCH, Anchor, Content, Entry, Link, Revision, new_uid
from .kinds import KINDS
from .secrets import masked

_REVISION_COLUMNS = (
    "kind, project, key, status, title, body, fields, tags, session, "
    "uid, parents, change, branch, author, source, reason, written_at, recorded_at"
)


def derived_uid(*parts: object) -> str:
    """The uid that every machine gives to the same thing."""
    return blake2b(json.dumps(parts, sort_keys=True).encode(), digest_size=16).hexdigest()


class Store:
    def __init__(self, path: str, *, is_personal: bool = False) -> None:
        self.path = path
        self.is_personal = is_personal
        self.db = schema.open_store(path, is_personal=is_personal)

    def writing(self) -> Writing:
        return Writing(self.db)

    # Writing: all of it inside `writing()`

    def append(self, entry_uid: str | None, revisions: Iterable[Revision], created_at: str = "") -> Entry:
        """Add revisions to an entry, or with no uid to a new one. Nothing is ever overwritten."""
        revisions, uid = list(revisions), entry_uid or new_uid()
        row = self.db.execute("SELECT id FROM entries WHERE uid = ?", (uid,)).fetchone()
        insert = "INSERT INTO entries (uid, created_at) VALUES (?, ?)"
        values = (uid, created_at or revisions[0].written_at)
        entry_id = row[0] if row else self.db.execute(insert, values).lastrowid
        assert entry_id is not None
        for revision in revisions:
            self._insert(entry_id, revision)
        for branch in {revision.branch for revision in revisions}:
            self._move_head(entry_id, uid, branch)
        return self._entries("e.id = ?", entry_id, branch=revisions[-1].branch)[0]

    def revise(self, entry: Entry, revision: Revision) -> Entry:
        """Make a revision the entry's current one, settling any that were concurrent."""
        tips = _tips([each for each in self.revisions(entry.uid) if each.branch == revision.branch])
        anchors = revision.anchors or entry.head.anchors
        return self.append(entry.uid, [replace(revision, parents=[tip.uid for tip in tips], anchors=anchors)])

    def link(self, link: Link) -> bool:
        """Add a link, or close one that another store has closed. Returns whether anything changed."""
        insert = """INSERT INTO links VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT (uid) DO UPDATE
            SET valid_until = excluded.valid_until
            WHERE valid_until IS NULL AND excluded.valid_until NOT NULL"""
        values = (*astuple(link)[:4], _json(masked(link.fields)), link.valid_from, link.valid_until)
        return bool(self.db.execute(insert, values).rowcount)

    def _insert(self, entry_id: int, revision: Revision) -> None:
        content = revision.content
        values = (
            *(entry_id, content.kind, content.project, content.key, content.status, content.title),
            *(content.body, _json(content.fields), _json(content.tags), content.session),
            *(revision.uid, _json(revision.parents), revision.change, revision.branch),
            *masked([revision.author, revision.source, revision.reason]),
            *(revision.written_at, revision.recorded_at),
        )
        self.db.execute("INSERT OR IGNORE INTO branches VALUES (?, 'main', NULL)", (revision.branch,))
        insert = f"INSERT INTO revisions (entry, {_REVISION_COLUMNS}) VALUES ({', '.join('?' * len(values))})"
        revision_id = self.db.execute(insert, values).lastrowid
        anchors = [(revision_id, *astuple(anchor)) for anchor in revision.anchors]
        self.db.executemany("INSERT OR IGNORE INTO anchors VALUES (?, ?, ?, ?)", anchors)

    def _move_head(self, entry_id: int, entry_uid: str, branch: str) -> None:
        """A descendant wins. Of concurrent revisions the last written is served, and a pair is opened."""
        *others, head = _tips([each for each in self.revisions(entry_uid) if each.branch == branch])
        for other in others:
            pair = {"revisions": [other.uid, head.uid]}
            self.link(Link(derived_uid(pair), entry_uid, entry_uid, "pair", pair, head.written_at))
        content = head.content
        upsert = """INSERT INTO heads (entry, branch, revision, kind, key, status, heading)
            VALUES (?, ?, (SELECT id FROM revisions WHERE uid = ?), ?, ?, ?, ?)
            ON CONFLICT (entry, branch) DO UPDATE SET (revision, kind, key, status, heading) =
            (excluded.revision, excluded.kind, excluded.key, excluded.status, excluded.heading)"""
        values = (entry_id, branch, head.uid, content.kind, content.key, content.status, content.heading)
        self.db.execute(upsert, values)
        (head_id,) = self.db.execute(
            "SELECT id FROM heads WHERE entry = ? AND branch = ?", values[:2]
        ).fetchone()
        self.db.execute("DELETE FROM search WHERE rowid = ?", (head_id,))
        if content.status == "active":
            insert = "INSERT INTO search (rowid, title, body, code, tags) VALUES (?, ?, ?, ?, ?)"
            self.db.execute(insert, (head_id, *_search_fields(content)))

    # Reading

    def entry(self, entry_id: int) -> Entry | None:
        return next(iter(self._entries("e.id = ?", entry_id)), None)

    def with_uid(self, uid: str) -> Entry | None:
        return next(iter(self._entries("e.uid = ?", uid)), None)

    def with_key(self, content: Content) -> Entry | None:
        found = self._entries(
            "h.kind = ? AND h.key = ? AND project = ?", content.kind, content.key, content.project
        )
        return found[-1] if found else None

    def with_heading(self, content: Content) -> list[Entry]:
        return self._entries(
            "heading = ? AND +h.kind = ? AND h.status = 'active'", content.heading, content.kind
        )

    def active(self, kind: str) -> list[Entry]:
        return self._entries("h.kind = ? AND h.status = 'active'", kind)

    def containing(self, text: str) -> list[Entry]:
        values = "(SELECT coalesce(group_concat(value), '') FROM json_each(fields))"
        return self._entries(f"h.status = 'active' AND instr(title || body || {values}, ?)", text)

    def uids(self) -> Iterator[tuple[str, str, str | None]]:
        """Every entry's uid, with when it was made and when it was deleted, oldest first."""
        yield from self.db.execute("SELECT uid, created_at, deleted_at FROM entries ORDER BY id").fetchall()

    def first_uid(self) -> str:
        """Empty while the store has never had an entry."""
        return "".join(self.db.execute("SELECT uid FROM entries ORDER BY id LIMIT 1").fetchone() or ())

    def is_deleted(self, uid: str) -> bool:
        query = "SELECT 1 FROM entries WHERE uid = ? AND deleted_at NOT NULL"
        return self.db.execute(query, (uid,)).fetchone() is not None

    def has_revision(self, uid: str) -> bool:
        return self.db.execute("SELECT 1 FROM revisions WHERE uid = ?", (uid,)).fetchone() is not None

    def revisions(self, entry_uid: str) -> list[Revision]:
        query = f"""SELECT id, {_REVISION_COLUMNS} FROM revisions
            WHERE entry = (SELECT id FROM entries WHERE uid = ?) ORDER BY id"""
        return [self._revision(*row) for row in self.db.execute(query, (entry_uid,)).fetchall()]

    def links_from(self, entry_uid: str) -> list[Link]:
        rows = self.db.execute("SELECT * FROM links WHERE source = ? ORDER BY uid", (entry_uid,))
        return [Link(uid, a, b, kind, json.loads(fields), *times) for uid, a, b, kind, fields, *times in rows]

    def counts(self) -> dict[str, int]:
        query = "SELECT kind, count(*) FROM heads WHERE status = 'active' AND branch = ? GROUP BY kind"
        return dict(self.db.execute(query, (MAIN_BRANCH,)))

    def rows_with_term(self, term: str) -> int:
        row = self.db.execute("SELECT doc FROM search_terms WHERE term = ?", (term,)).fetchone()
        return row[0] if row else 0

    def matches(
        self, terms: list[str], weights: list[float], kind: str | None, limit: int
    ) -> list[tuple[int, list[str]]]:
        """Candidates for the ranker: each entry's id, and the terms of its searched fields."""
        query = """SELECT entry, title, body, code, tags FROM search
            CROSS JOIN heads ON heads.id = search.rowid
            WHERE search MATCH ? AND branch = ? AND kind = coalesce(?, kind)
            ORDER BY bm25(search, ?, ?, ?, ?) LIMIT ?"""
        rows = self.db.execute(query, (words.any_of(terms), MAIN_BRANCH, kind, *weights, limit))
        return [(entry_id, fields) for entry_id, *fields in rows]

    def _entries(self, condition: str, *values: object, branch: str = MAIN_BRANCH) -> list[Entry]:
        columns = ", ".join(f"r.{name}" for name in _REVISION_COLUMNS.split(", "))
        query = f"""SELECT e.id, e.uid, e.created_at, r.id, {columns} FROM heads h
            JOIN entries e ON e.id = h.entry JOIN revisions r ON r.id = h.revision
            WHERE h.branch = ? AND {condition} ORDER BY e.id"""
        rows = self.db.execute(query, (branch, *values)).fetchall()
        return [Entry(number, uid, created, self._revision(*rest)) for number, uid, created, *rest in rows]

    def _revision(self, revision_id: int, *row: Any) -> Revision:
        kind, project, key, status, title, body, fields, tags, session, uid, parents, *rest = row
        content = Content(
            kind, project, key, status, title, body, json.loads(fields), json.loads(tags), session
        )
        anchors = self.db.execute("SELECT path, item, hash FROM anchors WHERE revision = ?", (revision_id,))
        return replace(
            Revision(content, uid, json.loads(parents), *rest), anchors=[Anchor(*a) for a in anchors]
        )


def _tips(revisions: list[Revision]) -> list[Revision]:
    """The revisions that no other descends from, the last written last."""
    ancestors = {parent for revision in revisions for parent in revision.parents}
    tips = [revision for revision in revisions if revision.uid not in ancestors] or revisions
    return sorted(tips, key=lambda revision: (revision.written_at, revision.uid))


def _search_fields(content: Content) -> list[str]:
    kind = KINDS[content.kind]
    prose = [
        value for name, value in content.fields.items() if name not in (kind.titled_by, *kind.code_fields)
    ]
    texts = (
        [content.title, content.fields.get(kind.titled_by)],
        [content.body, *prose],
        [content.fields.get(name) for name in kind.code_fields],
        [content.key, *content.tags],
    )
    return [" ".join(words.terms(" ".join(str(each) for each in group if each))) for group in texts]


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)

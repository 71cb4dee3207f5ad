"""Entries as a hook needs them for a push of a line or two: read-only, and light to import."""

import json
import sqlite3

from ..core import words
from . import lookup
from .compaction.bodies import text_of

DISMISSED_FAILURES = "dismissed_failures"  # a key of `state`
_CANDIDATES = 40
_WARNING_KINDS = "('trap', 'correction', 'decision', 'rule')"
_UNCONFIRMED = "('conversation', 'commit')"  # what was only overheard is too unsure to push
_COLUMNS = "h.entry, h.kind, h.heading, r.body, r.fields, r.source"
_OF_REVISION = "JOIN revisions r ON r.id = h.revision"
_ANCHORS = "(SELECT json_group_array(json_array(path, item)) FROM anchors WHERE revision = r.id)"


class Glance:
    def __init__(
        self, number: int, kind: str, heading: str, body: str | bytes, fields: str, source: str, anchors: str
    ) -> None:
        own = json.loads(fields)
        self.id = number
        self.kind = kind
        self.heading = heading
        self.source = source
        self.wrong = str(own.get("wrong", ""))
        self.remedy = str(own.get("correct") or own.get("fix") or own.get("decision") or text_of(body))
        self.anchors: list[tuple[str, str]] = json.loads(anchors)


def anchored_in(store: str, path: str) -> list[Glance]:
    """The newest first."""
    condition = f"+h.kind IN {_WARNING_KINDS} AND h.revision IN (SELECT revision FROM anchors WHERE path = ?)"
    return _select(store, "seen h", condition, "h.entry DESC", path)


def anchored_in_any(store: str, ending: str) -> list[Glance]:
    """In any file whose path ends so."""
    files = "SELECT revision FROM anchors WHERE substr('/' || path, -length(?1) - 1) = '/' || ?1"
    return _select(
        store, "seen h", f"+h.kind IN {_WARNING_KINDS} AND h.revision IN ({files})", "h.entry DESC", ending
    )


def mentioning(store: str, names: list[str]) -> list[Glance]:
    """Those that have most of these words and identifiers."""
    terms = sorted({term for name in names for term in words.terms_of_word(name)[-1:]})  # the whole of each
    among = "search CROSS JOIN seen h ON h.id = search.rowid"
    condition = f"search MATCH ? AND h.kind IN {_WARNING_KINDS}"
    return _select(store, among, condition, "rank", words.any_of(terms)) if terms else []


def resolving(store: str, signatures: list[str]) -> list[Glance]:
    """The traps that were recorded as the cause of one of these failures."""
    condition = """h.kind = 'trap' AND instr(r.fields, '"resolves"') AND EXISTS (
        SELECT 1 FROM json_each(r.fields, '$.resolves') WHERE value IN (SELECT value FROM json_each(?)))"""
    return _select(store, "seen h", condition, "h.entry DESC", json.dumps(signatures))


def _select(store: str, among: str, condition: str, order: str, value: str) -> list[Glance]:
    query = f"""SELECT {_COLUMNS}, {_ANCHORS} FROM {among} {_OF_REVISION}
        WHERE +h.status = 'active' AND r.source NOT IN {_UNCONFIRMED} AND {condition}
        ORDER BY {order} LIMIT {_CANDIDATES}"""

    def ask(db: sqlite3.Connection) -> list[Glance]:
        return [Glance(*row) for row in db.execute(query, (value.encode("utf-8", "replace").decode(),))]

    return lookup.read(store, ask)


def dismissed_failures(store: str) -> list[str]:
    """The signatures that the user does not want a trap for."""
    query = "SELECT each.value FROM state, json_each(state.value) each WHERE state.key = ?"
    return lookup.read(
        store, lambda db: [signature for (signature,) in db.execute(query, (DISMISSED_FAILURES,))]
    )

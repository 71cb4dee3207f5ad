"""What search asks of a store. Each function is one statement, however many entries it brings."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from ...core import words
from ..compaction.bodies import TEXT_SQL
from ..entries import now
from ..indexing import FIELDS
from ..store import Store, Where

_IN_LIST = "IN (SELECT value FROM json_each(?))"
_LEADING = 8  # matches for each one that is wanted
_TEXTS = ", ".join(f"search.{name}" for name in FIELDS)
_BM25 = f"bm25(search, {', '.join(str(field.weight) for field in FIELDS.values())})"


@dataclass(frozen=True)
class Candidate:
    entry_id: int
    kind: str
    session: str | None
    written_at: str
    fields: dict[str, Any]  # its kind's own, which may hold any JSON value
    speaker: list[str]  # the terms of a turn's speaker
    asks: bool  # whether it holds a question
    texts: dict[str, str]  # the terms of each searched field


def row_count(store: Store) -> int:
    """About how many rows are indexed. Counting them would read them all."""
    return int(store.db.execute("SELECT coalesce(max(id), 0) FROM heads").fetchone()[0])


def rows_with_terms(store: Store, terms: Iterable[str]) -> dict[str, int]:
    return dict(
        store.db.execute(f"SELECT term, doc FROM search_terms WHERE term {_IN_LIST}", (_list(terms),))
    )


def terms_extending(store: Store, stem: str, letters: int) -> list[str]:
    """The indexed terms that are this one and at most so many letters more."""
    query = "SELECT term FROM search_terms WHERE term >= ? AND term <= ? AND length(term) <= ?"
    return _column(store, query, stem + "a", stem + "z" * letters, len(stem) + letters)


def read(store: Store, where: Where, entry_ids: Iterable[int]) -> list[Candidate]:
    condition, values = where.sql()
    query = f"""SELECT h.entry, h.kind, h.session, h.written_at, r.fields, instr({TEXT_SQL}, '?') > 0,
        {_TEXTS} FROM json_each(?) wanted CROSS JOIN seen h ON h.entry = wanted.value
        CROSS JOIN revisions r ON r.id = h.revision CROSS JOIN search ON search.rowid = h.id
        WHERE {condition}"""
    return [_candidate(*row) for row in store.db.execute(query, (_list(entry_ids), *values))]


def matching(store: Store, where: Where, terms: list[str], days: Sequence[str], limit: int) -> list[int]:
    """The entries that best match any of these terms: lessons, turns, and those written on these days.

    Each group has its own limit, so that none crowds out another. To tell a row's group costs more than
    to score it, so the weaker matches are looked at only if the leading ones leave some group short.
    """
    if not terms:
        return []
    condition, values = where.sql()
    groups = ["NOT is_turn", "is_turn", *(["is_dated"] if days else [])]
    grouped = f"""SELECT h.entry, h.kind = 'turn' AS is_turn, {_written_on(days)} AS is_dated, badness
        FROM scored CROSS JOIN seen h ON h.id = scored.id WHERE {condition}"""
    is_short = " OR ".join(f"(SELECT count(*) FROM leading WHERE {each}) < {limit}" for each in groups)
    best = f"SELECT * FROM (SELECT entry FROM matched WHERE {{}} ORDER BY badness, entry DESC LIMIT {limit})"
    query = f"""WITH
        scored AS MATERIALIZED (SELECT rowid AS id, {_BM25} AS badness FROM search WHERE search MATCH ?),
        bar AS MATERIALIZED (
            SELECT max(badness) FROM (SELECT badness FROM scored ORDER BY badness LIMIT {_LEADING * limit})),
        leading AS MATERIALIZED ({grouped} AND badness <= (SELECT * FROM bar)),
        matched AS MATERIALIZED (
            SELECT * FROM leading UNION ALL {grouped} AND badness > (SELECT * FROM bar) AND ({is_short}))
        {" UNION ".join(map(best.format, groups))}"""
    return _column(store, query, words.any_of(terms), *days, *values, *days, *values)


def dated(store: Store, where: Where, days: Sequence[str], limit: int) -> list[int]:
    condition, values = where.sql()
    query = f"""SELECT h.entry FROM seen h WHERE {condition} AND {_written_on(days)}
        ORDER BY h.kind = 'turn', h.entry DESC LIMIT ?"""
    return _column(store, query, *values, *days, limit)


def keyed(store: Store, where: Where, key: str) -> list[int]:
    condition, values = where.sql()
    query = f"SELECT h.entry FROM heads k CROSS JOIN seen h ON h.id = k.id WHERE k.key = ? AND {condition}"
    return _column(store, query, key, *values)


def containing(store: Store, where: Where, text: str, limit: int) -> list[int]:
    """The entries that hold a text as it is spelled, newest first. No index helps here."""
    condition, values = where.sql()
    own_fields = "(SELECT coalesce(group_concat(value, ' '), '') FROM json_each(r.fields))"
    query = f"""SELECT h.entry FROM seen h JOIN revisions r ON r.id = h.revision
        WHERE {condition} AND instr(r.title || ' ' || {TEXT_SQL} || ' ' || {own_fields}, ?)
        ORDER BY h.kind = 'turn', h.entry DESC LIMIT ?"""
    return _column(store, query, *values, text, limit)


def anchored(store: Store, where: Where, paths: Iterable[str]) -> list[tuple[int, str, str]]:
    """Each anchor in these files: its entry, path and item."""
    condition, values = where.sql()
    query = f"""SELECT h.entry, a.path, a.item FROM anchors a CROSS JOIN revisions r ON r.id = a.revision
        CROSS JOIN seen h ON h.entry = r.entry AND h.revision = r.id
        WHERE a.path {_IN_LIST} AND {condition}"""
    return store.db.execute(query, (_list(paths), *values)).fetchall()


def turns_around(
    store: Store, where: Where, entry_ids: Iterable[int], reach: int
) -> dict[int, dict[int, int]]:
    """For each turn, the ids of those near it in its session, by their distance: -1 is the one before."""
    condition, values = where.sql()
    one_side = f"""(SELECT json_group_array(entry) FROM (SELECT h.entry FROM seen h
        WHERE h.session IS turn.session AND h.entry {{}} turn.entry AND +h.kind = 'turn' AND {condition}
        ORDER BY h.entry {{}} LIMIT {reach}))"""
    query = f"""SELECT turn.entry, {one_side.format("<", "DESC")}, {one_side.format(">", "ASC")}
        FROM json_each(?) wanted CROSS JOIN seen turn ON turn.entry = wanted.value"""
    around = {}
    for entry_id, before, after in store.db.execute(query, (*values, *values, _list(entry_ids))):
        earlier, later = sorted(json.loads(before)), sorted(json.loads(after))
        around[entry_id] = dict(enumerate(earlier, -len(earlier))) | dict(enumerate(later, 1))
    return around


def uids_of(store: Store, entry_ids: Iterable[int]) -> dict[str, int]:
    return dict(store.db.execute(f"SELECT uid, id FROM entries WHERE id {_IN_LIST}", (_list(entry_ids),)))


def ids_of(store: Store, where: Where, uids: Iterable[str]) -> dict[str, int]:
    condition, values = where.sql()
    query = f"""SELECT e.uid, e.id FROM entries e CROSS JOIN seen h ON h.entry = e.id
        WHERE e.uid {_IN_LIST} AND {condition}"""
    return dict(store.db.execute(query, (_list(uids), *values)))


def links_touching(store: Store, uids: Iterable[str], limit: int) -> list[tuple[str, str]]:
    """The ends of the links that hold now, newest first."""
    query = f"""SELECT source, target FROM links WHERE (source {_IN_LIST} OR target {_IN_LIST})
        AND source != target AND valid_from <= ? AND (valid_until IS NULL OR valid_until > ?)
        ORDER BY valid_from DESC, uid LIMIT ?"""
    listed, time = _list(uids), now()
    return store.db.execute(query, (listed, listed, time, time, limit)).fetchall()


def revisions(store: Store, where: Where, *, turns: bool) -> dict[str, int]:
    """The uid of the current revision of each turn, or of each other entry, with its id. Newest first."""
    condition, values = where.sql()
    query = f"""SELECT r.uid, h.entry FROM seen h CROSS JOIN revisions r ON r.id = h.revision
        WHERE {condition} AND (h.kind = 'turn') = ? ORDER BY h.entry DESC"""
    return dict(store.db.execute(query, (*values, turns)))


def _candidate(entry_id: int, kind: str, session: str | None, written_at: str, *row: Any) -> Candidate:
    stored, asks, *texts = row
    fields, by_name = json.loads(stored), dict(zip(FIELDS, texts, strict=True))
    speaker = words.terms(fields.get("speaker", "")) if kind == "turn" else []
    return Candidate(entry_id, kind, session, written_at, fields, speaker, asks, by_name)


def _written_on(days: Sequence[str]) -> str:
    return f"({' OR '.join(['h.written_at GLOB ?'] * len(days))})" if days else "FALSE"


def _column(store: Store, query: str, *values: object) -> list[Any]:
    return [value for (value,) in store.db.execute(query, values)]


def _list(values: Iterable[object]) -> str:
    return json.dumps(list(values))

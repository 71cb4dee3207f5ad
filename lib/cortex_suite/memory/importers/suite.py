"""The `memory.db` of Cortex Suite's Rust build."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from ...core.budget import counted
from ..prefs import split_trust
from .foreign import UNDATED, Database, Edge, Item, Row, Statement

SYSTEM = "cortex-suite"
Record = dict[str, Any]

# How the traps that every new store is given begin, and what its notes on its own tools are called.
_SEEDED_TRAPS = (
    "Skipping cortex recall after",
    "Passing a multiline PowerShell string",
    "Using && for command chaining in PowerShell 5.1",
    "Em-dash unicode char in external CLI",
)
_SEEDED_TOPIC = re.compile(r"MCP: [a-z_]+")
_REVIEW_QUEUES = ("pending_observations", "proposals", "skill_candidates")
_WITHDRAWN_DECISIONS = {"deprecated": "retracted", "superseded": "superseded"}

# For each type of staged marker: its kind, the field that its name goes to, and the form of its body.
_TRAP_FORM = r"(?>(?P<description>.*?)\nwrong: )(?P<wrong>.*?)\ncorrect: (?P<correct>.*)"
_CORRECTION_FORM = r"attempted: (?>(?P<attempted>.*?)\nreason: )(?P<reason>.*?)\nfix: (?P<fix>.*)"
_PLAIN_FORM = r"(?P<body>.*)"
_MARKERS = {
    "anti_pattern": ("trap", "description", _TRAP_FORM),
    "correction": ("correction", "attempted", _CORRECTION_FORM),
    "adr": ("decision", "title", r"Context: (?P<context>.*?)\nDecision: (?P<decision>.*)"),
    "pattern": ("pattern", "name", _PLAIN_FORM),
    "skill_candidate": ("skill", "name", r"(?P<procedure>.*)"),
    "wall": ("wall", "claim", _PLAIN_FORM),
    "prefs_note": ("preference", "body", _PLAIN_FORM),
}


def _trap(row: Row) -> Record:
    return row.texts("description", "wrong", "correct")


def _pattern(row: Row) -> Record:
    body, trust = split_trust(row.text("body"))
    own = {"body": body, "trust": trust, "category": row.text("kind").lower(), "uses": row.words("uses")}
    return row.texts("name", "intent") | own | {"reverted": row.count("reverted_count") or None}


def _note(row: Row) -> Record:
    return row.texts("topic", "body")


def _decision(row: Row) -> Record:
    own = {"number": row["adr_number"], "tags": row.words("concept_tags")}
    return row.texts("title", "context", "decision", "reasoning", "alternatives", "consequences") | own


def _correction(row: Row) -> Record:
    own = {"reason": row.text("failure_reason"), "fix": row.text("correction")}
    return row.texts("attempted") | own | {"occurrences": row["occurrence_count"]}


def _wall(row: Row) -> Record:
    given = row.json("evidence") or []
    evidence = []
    for each in given if isinstance(given, list) else [given]:
        piece = row.inner(each if isinstance(each, dict) else {"kind": "inferred", "text": each})
        # Only its facts had to have a date. The rest is dated by the day on which it was recorded.
        date = piece.text("date") or (row.time("created_at") or UNDATED).partition("T")[0]
        evidence.append(piece.texts("kind", "text", "source") | {"date": date})
    own = {"standing": row.text("status") or "open", "evidence": evidence, "tags": row.words("topic")}
    texts = row.texts("claim", "provenance", "untested", "cheapest_test", "revisit_when", "revisit_after")
    return texts | own | {"see": row.words("links")}


def _checkpoint(row: Row) -> Record:
    columns = ("objective", "verified_evidence", "remaining_gaps", "next_action", "prohibited_repetition")
    return row.texts(*columns) | {"session": row.text("session_id")}


def _question(row: Row) -> Record:
    own = {"body": row.text("excerpt"), "session": row.text("session_id")}
    return row.texts("cue", "verdict", "subject", "evidence") | own


@dataclass(frozen=True)
class _Table:
    kind: str
    prefix: str  # of its rows' names
    record: Callable[[Row], Record]
    made: str  # the columns with its times
    changed: str = ""


_TABLES = {
    "anti_patterns": _Table("trap", "ap", _trap, "added_at"),
    "patterns": _Table("pattern", "pattern", _pattern, "approved_at"),
    "annotations": _Table("note", "annotation", _note, "added_at"),
    "adrs": _Table("decision", "adr", _decision, "created_at", "updated_at"),
    "self_corrections": _Table("correction", "correction", _correction, "first_seen_at", "last_seen_at"),
    "walls": _Table("wall", "wall", _wall, "created_at", "updated_at"),
    "session_checkpoints": _Table("checkpoint", "checkpoint", _checkpoint, "created_at", "updated_at"),
    "challenges": _Table("question", "challenge", _question, "raised_at", "resolved_at"),
}


def is_one(database: Database) -> bool:
    has_patterns = {"name", "intent"} <= set(database.columns("patterns"))
    return has_patterns or {"wrong", "correct"} <= set(database.columns("anti_patterns"))


def read(database: Database) -> tuple[list[Item], list[Edge]]:
    rows = {table: [row for row in database.rows(table) if not _is_seeded(row)] for table in _TABLES}
    resolves = defaultdict(list)
    for error in database.rows("recurring_errors"):
        resolves[f"ap:{error['anti_pattern_id']}"].append(error.text("signature"))
    retractions = {row["target"]: row for row in database.rows("loop_changes") if row["class"] == "retract"}
    named = {_name(table, row): (table, row) for table in rows for row in rows[table]}
    made = {name: row.time(_TABLES[table].made) or UNDATED for name, (table, row) in named.items()}

    items, edges = [], list(_edges(database, rows))
    for name, (table, row) in named.items():
        shape = _TABLES[table]
        record = {"kind": shape.kind, "tags": row.words("tags"), "resolves": sorted(resolves[name])}
        record |= shape.record(row)
        changed_at = row.time(shape.changed)
        statements = [Statement(record, changed_at or made[name])]
        if status := _withdrawal(row):
            # A trap or pattern does not say when that was: its successor's age does, or the ledger.
            successor = f"{shape.prefix}:{row['superseded_by']}"
            logged = retractions.get(f"{table}:{row['id']}") or row.inner({})
            at = max(made[name], changed_at or made.get(successor) or logged.time("created_at") or UNDATED)
            withdrawn = Statement(record | {"status": status}, at, logged.text("evidence"))
            statements = [Statement(record, made[name]), withdrawn]
            if row["superseded_by"]:
                edges.append(Edge(row, successor, name, "supersedes", at))
        items.append(Item(row, name, made[name], statements, reads=row.count("use_count")))

    for table in _REVIEW_QUEUES:
        if queued := database.rows(table):
            database.notes.append(
                f"{table}: {counted(len(queued), 'row')} left out, as it is a review queue."
            )
    return [*items, *_staged(database, items)], edges


def stages_markers(database: Database) -> bool:
    return any(row["key"] == "loop.auto_commit" and row.text("value") == "0" for row in database.rows("meta"))


def _name(table: str, row: Row) -> str:
    return f"{_TABLES[table].prefix}:{row['adr_number'] or row['id']}"


def _is_seeded(row: Row) -> bool:
    return row.text("description").startswith(_SEEDED_TRAPS) or bool(
        _SEEDED_TOPIC.fullmatch(row.text("topic"))
    )


def _withdrawal(row: Row) -> str | None:
    if row["superseded_by"] is None:
        return _WITHDRAWN_DECISIONS.get(row.text("status").lower())
    return "superseded" if row["superseded_by"] else "retracted"


def _edges(database: Database, rows: dict[str, list[Row]]) -> Iterator[Edge]:
    prefixes = {table: shape.prefix for table, shape in _TABLES.items()}
    for row in database.rows("loop_pairs"):
        new, old = (f"{prefixes.get(row['kind'])}:{row[end]}" for end in ("new_id", "old_id"))
        opened_at = row.time("created_at") or UNDATED
        closed_at = None if row["status"] in (None, "open") else row.time("resolved_at") or opened_at
        fields = {"cosine": row["cosine"], "verdict": row["verdict"]}
        yield Edge(row, new, old, "pair", opened_at, closed_at, fields)
    for row in database.rows("loop_disputes"):
        name, fields = f"{prefixes.get(row['kind'])}:{row['entry_id']}", row.texts("reason", "settlement")
        yield Edge(
            row, name, name, "dispute", row.time("raised_at") or UNDATED, row.time("settled_at"), fields
        )
    # Either side may be the only one to name the other.
    about = {(row["id"], row["wall_id"]): row for row in rows["challenges"] if row["wall_id"]}
    about |= {(row["challenge_id"], row["id"]): row for row in rows["walls"] if row["challenge_id"]}
    for (challenge, wall), row in about.items():
        since = row.time("created_at") or row.time("raised_at") or UNDATED
        yield Edge(row, f"challenge:{challenge}", f"wall:{wall}", "references", since)


def _staged(database: Database, items: list[Item]) -> Iterator[Item]:
    """Markers that wait for approval. The table also logs, in the same way, those that were known already."""
    markers = database.rows("knowledge_markers")
    logged = {row.text("body") for row in markers if row["promoted"]}
    records = [item.statements[-1].record for item in items]
    known = {(each["kind"], each.get(field)) for each in records for _, field, _ in _MARKERS.values()}
    for row in markers:
        body = row.text("body") or row.text("raw_tag")
        if row["promoted"] or body in logged:
            continue
        logged.add(body)
        kind, named_by, form = _MARKERS.get(row.text("marker_type"), ("note", "title", _PLAIN_FORM))
        parts = re.fullmatch(form, body, re.DOTALL)
        record: Record = {named_by: row.text("name")} | (parts.groupdict() if parts else {"body": body})
        if record[named_by] and (kind, record[named_by]) in known:
            continue
        record |= {"kind": kind, "status": "staged", "session": row.text("session_key")}
        record |= {"tags": row.words("tags"), "intent": row.text("intent"), "marker": row.text("raw_tag")}
        at = row.time("extracted_at") or UNDATED
        yield Item(row, f"marker:{row['id']}", at, [Statement(record, at)])

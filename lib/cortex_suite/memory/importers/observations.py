"""The store of the observation memory, `~/.cortex/cortex.db`."""

from collections import defaultdict
from collections.abc import Iterator

from ..kinds import kind_of_type
from .foreign import UNDATED, Database, Edge, Item, Row, Statement

SYSTEM = "observations"
_HISTORY = "observation-history/"
_EDGE_FIELDS = (
    "weight",
    "confidence",
    "source",
    "reasoning",
    "evolution_type",
    "fact_state",
    "change_reason",
)


def is_one(database: Database) -> bool:
    return {"title", "content"} <= set(database.columns("observations"))


def read(database: Database) -> tuple[list[Item], list[Edge]]:
    items = [*_sessions(database), *_prompts(database), *_observations(database)]
    return items, [_edge(row) for row in database.rows("edges")]


def _sessions(database: Database) -> Iterator[Item]:
    for row in database.rows("sessions"):
        session, started, ended = row.text("id"), row.time("started_at") or UNDATED, row.time("ended_at")
        shared = {"session": session, "project": row.text("project")}
        record = shared | {"kind": "session", "key": session, "title": session, "directory": row["directory"]}
        statements = [Statement(record, started)]
        if ended:
            statements.append(Statement(record | {"ended_at": ended}, ended))
        yield Item(row, f"session:{session}", started, statements)
        if row.text("summary").strip():
            summary = Statement(shared | {"kind": "summary", "body": row.text("summary")}, ended or started)
            yield Item(row, f"summary:{session}", summary.at, [summary])


def _prompts(database: Database) -> Iterator[Item]:
    for row in database.rows("user_prompts"):
        record = {"kind": "turn", "speaker": "user", "body": row.text("content")}
        record |= {"session": row.text("session_id"), "project": row.text("project")}
        at = row.time("created_at") or UNDATED
        yield Item(row, f"prompt:{row['id']}", at, [Statement(record, at)])


def _observations(database: Database) -> Iterator[Item]:
    scores = {row["observation_id"]: row for row in database.rows("importance_scores")}
    snapshots = defaultdict(list)
    for row in database.rows("temporal_snapshots"):
        if row.text("snapshot_key").startswith(_HISTORY):
            snapshots[row.text("snapshot_key").removeprefix(_HISTORY)].append(row)
        else:
            row.note("left out, as a snapshot there holds nothing but counts.")
    for row in database.rows("observations"):
        created_at, score = row.time("created_at") or UNDATED, scores.get(row["id"]) or row.inner({})
        yield Item(
            row,
            f"observation:{row['id']}",
            created_at,
            _history(row, created_at, snapshots[row.text("id")]),
            is_personal=_is_personal(row),
            reads=score.count("access_count"),
            last_read=score.time("last_accessed"),
        )


def _history(row: Row, created_at: str, snapshots: list[Row]) -> list[Statement]:
    """A snapshot holds the state that an edit replaced, with the time and the reason of that edit."""
    statements, since, reason = [], created_at, ""
    for snapshot in snapshots:
        edit = snapshot.json("description")
        if not (isinstance(edit, dict) and isinstance(edit.get("previous"), dict)):
            snapshot.note("left out, as its description is not an earlier state of an observation.")
            continue
        previous = snapshot.inner(edit["previous"])
        if _is_personal(previous) and not _is_personal(row):
            snapshot.note("left out, as it is a personal state of what is now the project's.")
        else:
            statements.append(Statement(_record(previous), since, reason))
        since = snapshot.inner(edit).time("captured_at") or snapshot.time("timestamp") or since
        reason = snapshot.inner(edit).text("reason")
    archived_at = row.time("deleted_at")
    if not snapshots and not row["deleted_at"]:  # archiving it moves `updated_at` too
        since = row.time("updated_at") or since
    statements.append(Statement(_record(row), since, reason))
    if row["deleted_at"]:
        statements.append(Statement(_record(row) | {"status": "archived"}, archived_at or since))
    return statements


def _record(row: Row) -> dict[str, object]:
    return {
        "kind": kind_of_type(row.text("type")),
        **row.texts("type", "title", "project"),
        "body": row.text("content"),
        "key": row.text("topic_key"),
        "session": row.text("session_id"),
        "tags": row.words("tags"),
        # Neither is worth an agent's tokens while it has its default.
        "confidence": None if row["confidence"] == 1 else row["confidence"],
        "origin": None if row["source"] == "manual" else row["source"],
    }


def _is_personal(row: Row) -> bool:
    return row.text("scope").strip().lower() == "personal"


def _edge(row: Row) -> Edge:
    return Edge(
        row,
        f"observation:{row['from_obs_id']}",
        f"observation:{row['to_obs_id']}",
        row.text("relation_type") or "relates_to",
        row.time("valid_from") or row.time("created_at") or UNDATED,
        min(filter(None, (row.time("invalid_at"), row.time("valid_until"))), default=None),
        {name: row[name] for name in _EDGE_FIELDS},
    )

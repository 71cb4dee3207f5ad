"""Stores as the two other memories write them. A table has just the columns that its rows name."""

import json
import sqlite3
from contextlib import closing

MARCH = "2026-03-01T09:30:00.123456789+00:00"

_SUITE_DEFAULTS = {
    "anti_patterns": {"description": "", "wrong": "", "correct": "", "tags": [], "added_at": MARCH},
    "patterns": {"name": "", "intent": "", "body": "", "uses": [], "tags": [], "approved_at": MARCH},
    "annotations": {"topic": "", "body": "", "tags": [], "added_at": MARCH},
}
_OBSERVATION_DEFAULTS = {
    "observations": {
        "session_id": "s1",
        "type": "manual",
        "title": "",
        "content": "",
        "project": "shop",
        "scope": "project",
        "created_at": "2026-03-01 09:30:00",
        "updated_at": "2026-03-01 09:30:00",
    },
    "sessions": {"project": "shop", "directory": "/shop", "started_at": "2026-03-01 09:00:00"},
}


def suite_store(path, **tables):
    return _write(path, _SUITE_DEFAULTS, tables)


def observation_store(path, **tables):
    return _write(path, _OBSERVATION_DEFAULTS, tables)


def change(path, statement, *values):
    with closing(sqlite3.connect(path)) as db, db:
        db.execute(statement, values)


def _write(path, defaults, tables):
    path.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("PRAGMA journal_mode = WAL")
        for table in defaults | tables:
            usual = {"id": None} | defaults.get(table, {})
            rows = [usual | {"id": number} | row for number, row in enumerate(tables.get(table, []), start=1)]
            columns = list(dict.fromkeys(name for row in [usual, *rows] for name in row))
            db.execute(f"CREATE TABLE {table} ({', '.join(columns)})")
            values = [[_stored(row.get(name)) for name in columns] for row in rows]
            db.executemany(f"INSERT INTO {table} VALUES ({', '.join('?' * len(columns))})", values)
    return path


def _stored(value):
    return json.dumps(value) if isinstance(value, list | dict) else value

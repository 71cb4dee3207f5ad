"""What each agent has been told already. It has its own file, so that hooks never lock the store."""

import json
import os
import sqlite3
import time

from ..core import database, git, workspace
from ..core.workspace import Workspace
from ..hosts.event import Event

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

MAX_PUSHES = 8  # per agent, until its context is compacted
KEPT_SECONDS = 30 * 86400
_PATIENCE_SECONDS = 0.25
_TABLE = """CREATE TABLE IF NOT EXISTS pushes (session TEXT, agent TEXT, subject TEXT, at REAL,
    PRIMARY KEY (session, agent, subject)) WITHOUT ROWID"""
_ECHO_SECONDS = 2.0  # a hook that is installed twice hears of one event twice
_BRIEF = "brief"


def first_untold(place: Workspace, event: Event, subjects: list[str]) -> str | None:
    """Choose the first subject that this agent has not heard of, and note that now it has.

    A subject covers those that it extends: after `trap!`, `trap` is no news, but not the other way round.
    """
    if not event.session:
        return subjects[0]
    try:
        with _Activity(place) as db:
            query = "SELECT subject FROM pushes WHERE session = ? AND agent = ? AND subject != ?"
            told = {subject for (subject,) in db.execute(query, (event.session, event.agent, _BRIEF))}
            chosen = next((new for new in subjects if not any(old.startswith(new) for old in told)), None)
            if chosen is None or len(told) >= MAX_PUSHES:
                return None
            db.execute(
                "INSERT INTO pushes VALUES (?, ?, ?, ?)", (event.session, event.agent, chosen, time.time())
            )
            return chosen
    except (sqlite3.Error, OSError):
        return subjects[0]  # a repeated warning does less harm than a lost one


def start_session(place: Workspace, event: Event) -> bool:
    """Forget what a compaction made the agent forget. False if this is the echo of an event just seen."""
    now, who = time.time(), (event.session, event.agent)
    try:
        with _Activity(place) as db:
            db.execute("DELETE FROM pushes WHERE at < ?", (now - KEPT_SECONDS,))
            if event.forgot:
                db.execute(
                    "DELETE FROM pushes WHERE session = ? AND agent = ? AND subject != ?", (*who, _BRIEF)
                )
            subject = (event.session, f"{event.agent}:{event.forgot}", _BRIEF)
            query = "SELECT at FROM pushes WHERE session = ? AND agent = ? AND subject = ?"
            last = db.execute(query, subject).fetchone()
            db.execute("INSERT OR REPLACE INTO pushes VALUES (?, ?, ?, ?)", (*subject, now))
            return not (event.session and last and 0 <= now - last[0] < _ECHO_SECONDS)
    except (sqlite3.Error, OSError):
        return True


def record(
    place: Workspace, kind: str, session: str, data: dict[str, object], at: float | None = None
) -> None:
    with _Activity(place) as db:
        db.execute("DELETE FROM events WHERE at < ?", (time.time() - KEPT_SECONDS,))
        db.execute(
            "INSERT INTO events VALUES (?, ?, ?, ?)", (at or time.time(), kind, session, json.dumps(data))
        )


def events(
    place: Workspace, kind: str, start: float, end: float, session: str | None = None
) -> "list[dict[str, Any]]":
    query = "SELECT data FROM events WHERE kind = ? AND at BETWEEN ? AND ? AND session = coalesce(?, session)"
    with _Activity(place) as db:
        return [json.loads(data) for (data,) in db.execute(query, (kind, start, end, session))]


class _Activity:
    """One write transaction on the activity file."""

    def __init__(self, place: Workspace) -> None:
        self._path = os.path.join(place.shared_folder, "activity.db")
        if not place.is_set_up or git.tracks(self._path):
            self._path = os.path.join(workspace.user_folder(), "activity.db")

    def __enter__(self) -> sqlite3.Connection:
        os.makedirs(os.path.dirname(self._path), exist_ok=True)
        self._db = database.connect(self._path, wait=_PATIENCE_SECONDS)
        self._db.execute("PRAGMA synchronous = OFF")  # losing it costs one repeated warning
        self._db.execute("BEGIN IMMEDIATE")
        self._db.execute(_TABLE)
        self._db.execute("CREATE TABLE IF NOT EXISTS events (at REAL, kind TEXT, session TEXT, data TEXT)")
        return self._db

    def __exit__(self, error_type: type[BaseException] | None, *_: object) -> None:
        if error_type is None:
            self._db.commit()
        self._db.close()

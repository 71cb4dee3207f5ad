"""Importing a whole database: Cortex Suite's, the observation memory's, or one of ours. It is only read."""

import contextlib
import os
import sqlite3
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from ...core import git
from ...core.budget import counted
from ...core.errors import Failure
from .. import exchange, prefs, schema
from ..compaction import damage
from ..curation import audit
from ..entries import Entry, derived_uid
from ..knowledge import Knowledge
from ..store import Store
from . import foreign, observations, suite
from .adoption import adopt

OURS = "cortex"
USUAL_FILE = ".cortex/memory.db"  # of the Rust build
_SQLITE_HEADER = b"SQLite format 3\0"
_NOTES_SHOWN_AT_START = 3


def is_database(path: str) -> bool:
    if not os.path.isfile(path):
        return False
    with open(path, "rb") as file:
        return file.read(len(_SQLITE_HEADER)) == _SQLITE_HEADER


def import_store(
    knowledge: Knowledge, path: str, projects: Iterable[str] = (), *, ours_too: bool = True
) -> dict[str, Any]:
    """Counts by outcome, the `system` that wrote it, the `projects` that it has, and `notes`."""
    if not is_database(path):
        raise Failure(f"{path} is not a SQLite database: name a memory.db, a cortex.db or a backup.")
    target = os.path.realpath(path)
    version = foreign.version_of(target)
    with foreign.opened(target) as database:
        try:
            reader = next((each for each in (suite, observations) if each.is_one(database)), None)
            if not reader and not ours_too and _is_ours(database):
                raise Failure(
                    f"--db is for another tool's store, and {path} is one of ours, so it was left alone. "
                    f"To work in another workspace, pass --repo DIR; to merge it, run: cortex import {path}"
                )
            items, edges = reader.read(database) if reader else ([], [])
            arrivals = [] if reader else _our_arrivals(database, path)
            stages_markers = reader is suite and suite.stages_markers(database)
        except sqlite3.DatabaseError as error:
            raise Failure(f"{path} is damaged ({error}), so nothing was imported: try a backup.") from error
    present = Counter([*map(_project_of, items), *(each.content.project for each in arrivals)])
    wanted = _chosen(present, list(projects), path)
    notes = database.notes
    if reader:
        unwanted = {item.name for item in items if _project_of(item) not in wanted}
        items = [item for item in items if item.name not in unwanted]
        edges = [edge for edge in edges if unwanted.isdisjoint((edge.source, edge.target))]
        outcomes = adopt(knowledge, reader.SYSTEM, target, items, edges)
    else:
        outcomes = exchange.take_in(knowledge, [each for each in arrivals if each.content.project in wanted])
    for store in knowledge.stores()[:1]:
        with store.writing():
            store.set_state(_version_key(knowledge, target), version)
            if stages_markers and store.state(audit.AUTO_COMMIT) is None:  # a choice that was made here stays
                audit.set_auto_commit(store, on=False, why=f"it was off in {os.path.basename(path)}")
    beside = os.path.join(os.path.dirname(path), prefs.FILE)
    if reader is suite and os.path.exists(beside):
        try:
            outcomes.update(prefs.follow(knowledge, beside))
        except Failure as error:
            notes.append(str(error))
    return dict(outcomes) | {
        "system": reader.SYSTEM if reader else OURS,
        "projects": {name: count for name, count in sorted(present.items()) if name},
        "notes": list(dict.fromkeys(notes)),
    }


def summary(result: dict[str, Any]) -> str:
    """What `import_store` returned, as text."""
    counts = "{created:,} created, {updated:,} updated, {unchanged:,} unchanged".format(**result)
    if result["outdated"]:
        counts += f", {result['outdated']:,} kept as changed here"
    lines = [f"{counts} ({result['system']})"]
    if result["outdated"]:
        lines.append(exchange.HOW_TO_GET_BACK)
    if result["projects"]:
        lines.append(
            "Its projects: " + ", ".join(f"{name} ({n:,})" for name, n in result["projects"].items())
        )
    return "\n".join(lines + result["notes"])


def catch_up(knowledge: Knowledge, path: str) -> list[str]:
    """Import another tool's database if it has changed since the last time. A fault in it becomes a note."""
    found = _located(knowledge, path)
    target = os.path.realpath(found)
    if not found or target in (os.path.realpath(knowledge.path(personal=each)) for each in (False, True)):
        return []
    version = foreign.version_of(target)
    if any(store.state(_version_key(knowledge, target)) == version for store in knowledge.stores()):
        return []
    if git.tracks(os.path.abspath(found)) or git.tracks(target):
        return [f"git tracks {path}, so it may be a stranger's. If you trust it, run: cortex import {path}"]
    try:
        result = import_store(knowledge, found, ours_too=False)
    except (Failure, OSError) as error:
        return [str(error)]
    if not (result["created"] or result["updated"] or result["notes"]):
        return []
    notes = result["notes"][:_NOTES_SHOWN_AT_START]
    if len(notes) < len(result["notes"]):
        notes.append(f"For all {len(result['notes']):,} notes, run: cortex import {path}")
    return f"Imported {path}: {summary(result | {'notes': notes})}".splitlines()


def notes_if_missing(knowledge: Knowledge, path: str) -> list[str]:
    """None for the usual file, which old command lines name whether or not there ever was one."""
    if _located(knowledge, path) or Path(path).match(USUAL_FILE):
        return []
    return [f"--db {path} is no file, so nothing was imported. Knowledge is kept in {knowledge.path()}."]


def _located(knowledge: Knowledge, path: str) -> str:
    """A host may start a server in a subfolder or a worktree, with a path meant for the checkout's top."""
    place = knowledge.workspace
    folders = ("", place.root, os.path.dirname(place.shared_folder))
    return next(
        filter(os.path.isfile, (os.path.join(each, os.path.expanduser(path)) for each in folders)), ""
    )


def known_as(knowledge: Knowledge, name: str) -> Entry | None:
    """The entry that its old system called `ap:12`, `wall:3` or `observation:7`."""
    systems = (suite.SYSTEM, observations.SYSTEM)
    found = (store.with_alias(system, name) for store in knowledge.stores() for system in systems)
    return next(filter(None, found), None)


def _version_key(knowledge: Knowledge, path: str) -> str:
    """Where a file's last imported version is kept. It names the workspace, as the store may be personal."""
    return f"imported:{derived_uid(path, knowledge.workspace.shared_folder)}"


def _is_ours(database: foreign.Database) -> bool:
    return all(map(database.columns, ("entries", "revisions", "heads")))


def _our_arrivals(database: foreign.Database, path: str) -> list[exchange.Arrival]:
    if not _is_ours(database):
        raise Failure(
            f"{path} is some other program's database. What can be imported is Cortex Suite's memory.db, "
            "the observation memory's cortex.db, and our own stores and backups."
        )
    schema.refuse_if_foreign(database.db, path)
    query = "SELECT count(*) FROM entries WHERE id >= ?"
    (personal_entries,) = database.db.execute(query, (schema.FIRST_PERSONAL_ID,)).fetchone()
    store = Store(database.copy, is_personal=personal_entries > 0)
    with contextlib.closing(store.db):
        if damaged := damage.found_in(store.db):
            database.notes.append(
                f"{counted(len(damaged), 'damaged revision')} in {path} had to be left out."
            )
        return [exchange.arrival_of(line, Counter()) for line in exchange.export(store, turns=True)]


def _project_of(item: foreign.Item) -> str:
    return str(item.statements[-1].record.get("project", "")).strip()


def _chosen(present: Iterable[str], names: list[str], path: str) -> set[str]:
    asked = {name.lower() for name in names}
    chosen = {project for project in present if not asked or project.lower() in asked}
    if missing := asked - {project.lower() for project in chosen}:
        there = ", ".join(sorted(filter(None, present))) or "none"
        raise Failure(
            f"{path} has no project {min(missing)}, so nothing was imported. Its projects: {there}."
        )
    return chosen

"""Commands on the stores as files. None is a tool: only the user may name a path to read or write."""

import sys
from dataclasses import asdict
from pathlib import Path

from ...core import jsonc
from ...core.budget import counted
from ...core.errors import Failure
from ...core.operations import Data, Param, operation, to_json
from ...memory import backups, exchange, importers, restoring, sharing
from ...memory.compaction import damage
from ...memory.knowledge import Knowledge
from ...memory.search import embedder_of, fill
from ..context import Context

_OTHER_WORKSPACES_SHOWN = 10
_PERSONAL = Param("Your personal store, not the project's", "boolean")


def _render_imported(data: Data, _room: int) -> str:
    if "system" in data:
        return importers.summary(data | {"notes": []})
    summary = "{created:,} created, {updated:,} updated, {unchanged:,} unchanged".format(**data)
    if data["outdated"]:
        summary += f", {data['outdated']:,} left out because the store has a later revision"
        summary += f"\n{exchange.HOW_TO_GET_BACK}"
    return summary


@operation(
    _render_imported,
    file=Param("JSON lines, - for standard input; or a memory.db, a cortex.db or a backup", required=True),
    project=Param("Of a database, only these projects", "array"),
)
def import_(context: Context, file: str, project: list[str] | None = None) -> Data:
    """Add the entries of a file. A second import changes nothing."""
    if importers.is_database(file):
        return context.from_knowledge(
            lambda knowledge: importers.import_store(knowledge, file, project or ())
        )
    name = "the input" if file == "-" else file
    text = jsonc.decode(sys.stdin.buffer.read(), "The input") if file == "-" else jsonc.read_text(file)
    return context.from_knowledge(lambda knowledge: dict(exchange.import_lines(knowledge, text, name)))


def export(context: Context, *, personal: bool, turns: bool) -> None:
    def write(knowledge: Knowledge) -> Data:
        stores = knowledge.stores(None if personal else "project")
        for store in stores:
            sys.stdout.writelines(to_json(line) + "\n" for line in exchange.export(store, turns=turns))
        if notes := [note for store in stores for note in damage.left_out_notes(store.db)]:
            raise Failure(" ".join(notes))
        return {}

    context.from_knowledge(write)


def _render_synced(data: Data, _room: int) -> str:
    if not data["written"]:
        return f"Nothing new to write to {data['folder']}."
    count = f"{counted(len(data['written']), 'file')} to {data['folder']}"
    heading = f"Would write {count}:" if data["dry_run"] else f"Wrote {count}; commit them to share them:"
    return "\n  ".join([heading, *data["written"]])


@operation(_render_synced, dry_run=Param("Only say what would be written", "boolean"))
def sync(context: Context, dry_run: bool = False) -> Data:
    """Write what the team should know to .cortex/shared, for git to carry."""

    def answer(knowledge: Knowledge) -> Data:
        synced = sharing.sync(knowledge, dry_run=dry_run)
        return asdict(synced) | {"dry_run": dry_run}

    return context.from_knowledge(answer)


def _render_copies(data: Data, _room: int) -> str:
    def line(copy: str) -> str:
        summary = backups.summary_of(Path(copy))
        return f"{copy} ({counted(summary[0], 'entry') if summary else 'damaged'})"

    if data["copies"] or not (others := data["elsewhere"]):
        return "\n".join(map(line, data["copies"])) or "There are no copies."
    lines = [
        "There are no copies of this folder. If it was moved or renamed, `cortex restore FILE` takes one "
        "of these, the newest of each other folder:",
        *map(line, others[:_OTHER_WORKSPACES_SHOWN]),
    ]
    if unshown := others[_OTHER_WORKSPACES_SHOWN:]:
        lines.append(f"… and {len(unshown):,} more in {Path(unshown[0]).parent.parent}.")
    return "\n".join(lines)


@operation(
    _render_copies,
    file=Param("Default: beside the daily copies"),
    list=Param("Show the copies that there are", "boolean"),
    personal=_PERSONAL,
)
def backup(context: Context, file: str | None = None, list: bool = False, personal: bool = False) -> Data:
    """Copy the store."""
    if list:
        path = context.knowledge.path(personal=personal)
        copies = backups.copies_of(path)
        elsewhere = [] if copies or personal else backups.of_other_workspaces(path)
        return {"copies": [*map(str, copies)], "elsewhere": [*map(str, elsewhere)]}

    def answer(knowledge: Knowledge) -> Data:
        for store in knowledge.stores("personal" if personal else "project"):
            return {"copies": [str(backups.make(store, file))]}
        raise Failure("There is no store to copy: nothing has been recorded here.")

    return context.from_knowledge(answer)


def _render_restored(data: Data, _room: int) -> str:
    lines = [f"Restored {counted(data['entries'], 'entry')} from {data['copy']}."]
    if data["was_damaged"]:
        lines.append(f"The damaged store is kept as {data['replaced']}.")
    elif data["replaced"]:
        lines.append(f"What it replaced is in {data['replaced']}; `cortex import` merges that back.")
    return "\n".join(lines)


@operation(_render_restored, file=Param("Default: the newest copy that differs"), personal=_PERSONAL)
def restore_backup(context: Context, file: str | None = None, personal: bool = False) -> Data:
    """Make the store what a copy is. What it replaces is kept."""
    path = context.knowledge.prepared_path(personal=personal)
    with context.knowledge.explaining_faults(path):
        copy = file or str(restoring.likeliest(path, is_personal=personal))
        replaced = restoring.restore(copy, path, is_personal=personal)
    counts = context.from_knowledge(
        lambda knowledge: {"entries": sum(knowledge.store(personal=personal).counts().values())}
    )
    was_damaged = replaced is not None and replaced.name.startswith(Path(path).name + restoring.DAMAGED)
    kept = {"replaced": replaced and str(replaced), "was_damaged": was_damaged}
    return {"copy": copy, "entries": counts["entries"]} | kept


@operation(lambda data, _room: f"Embedded {counted(data['embedded'], 'entry')}.")
def embed(context: Context) -> Data:
    """Compute the vectors that searches would otherwise get a few at a time."""
    embedder = embedder_of(context.workspace)
    if embedder is None:
        raise Failure("No embedding service is configured: set embedding_url in ~/.cortex/config.json.")
    return context.from_knowledge(lambda knowledge: {"embedded": fill(knowledge.stores(), embedder)})

"""Listing, reading and deleting memories one by one."""

from typing import Any

from ...code.catalog import Catalog
from ...core.budget import clip, fit
from ...core.errors import Misuse
from ...core.numbers import is_number
from ...core.operations import Data, Param, operation
from ...memory.entries import MAX_ENTRY_CHARS, Entry
from ...memory.knowledge import Knowledge
from ..context import Context
from ..memory.serving import QUOTED, one_line
from . import protocol, results
from .retrieval import SCOPE, Scope

_ID = Param("A result's id or logicalId", required=True)


def _render_list(data: Data, room: int) -> str:
    lines = [f"#{each['id']} {each['entryKind']} {one_line(each['title'])}" for each in data["results"]]
    return fit(lines, room, "entries") if lines else "Nothing is recorded there."


@operation(_render_list, SCOPE, limit=Param("Default: 50", "integer"))
def list_(context: Context, limit: int = 50, **asked: Any) -> Data:
    """The newest entries."""
    scope = Scope(**asked)

    def answer(knowledge: Knowledge) -> Data:
        found = knowledge.newest(scope.where(knowledge), limit)
        return {"count": len(found), "results": [results.memory_of(each) for each in found]}

    return scope.answer(context, answer)


def _entry(knowledge: Knowledge, name: str, project: str) -> Entry:
    number = name.removeprefix("#")
    entry = knowledge.entry(int(number))[1] if is_number(number) else knowledge.with_uid(name)
    if not entry:
        raise Misuse(f"There is no entry `{clip(name, 60)}`: `cortex memory search` shows each one's id.")
    labels = [each.lower() for each in knowledge.labels_of(project)]
    if labels and entry.content.project.lower() not in labels:
        raise Misuse(f"Entry {entry.id} is not filed under `{clip(project, 60)}`: leave the project out.")
    return entry


def _item(catalog: Catalog, name: str) -> Data:
    snapshot = catalog.snapshot
    file = snapshot.files.get(name.partition(":")[0])
    for symbol in snapshot.items_in(file) if file else ():
        if results.item_id(symbol) == name:
            return {"memory": results.of_item(snapshot, symbol, MAX_ENTRY_CHARS)}
    raise Misuse(f"The code has no `{clip(name, 120)}` now: `cortex memory search` shows each item's id.")


def _render_memory(data: Data, _room: int) -> str:
    content = data["memory"]["content"]
    shown = content if data["full"] else clip(content, results.CHUNK_CHARS)
    lines = [QUOTED, results.result_text(data["memory"], shown)]
    return "\n".join(lines if shown == content else [*lines, "--full shows the rest."])


@operation(_render_memory, SCOPE, id=_ID, full=Param("However long it is", "boolean"))
def get(context: Context, id: str, full: bool = False, **asked: Any) -> Data:
    """One entry or code item. A compressed body reads as any other."""
    scope = Scope(**asked)
    if ":" in id:
        return context.from_code(lambda catalog: _item(catalog, id)) | {"full": full}

    def answer(knowledge: Knowledge) -> Data:
        entry = _entry(knowledge, id, scope.projectId)
        return {"memory": results.of_entries(context, knowledge, [entry])[0], "full": full}

    return scope.answer(context, answer)


@operation(
    lambda data, _room: "Archived #{id}. `cortex knowledge undo {id}` brings it back.".format(
        **data["deleted"]
    ),
    writes=True,
    id=_ID,
    branch=protocol.BRANCH,
    projectId=protocol.PROJECT,
)
def delete(context: Context, id: str, branch: str = "", projectId: str = "") -> Data:
    """Stop serving an entry on a branch. Its history stays."""
    if ":" in id:
        raise Misuse("That is code, which is not stored: it goes when it leaves its file.")

    def answer(knowledge: Knowledge) -> Data:
        entry = _entry(knowledge, id, projectId)
        return {"deleted": results.memory_of(knowledge.set_status(entry.id, "archived", context.source))}

    return context.from_knowledge(answer, branch=branch)

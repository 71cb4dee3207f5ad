"""Making a team's decision records and rule files govern: a preview, and the changes to the inventory."""

import os
import shlex
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from ...code.contracts import Scope
from ...core import workspace
from ...core.budget import clip, fit
from ...core.errors import Misuse
from ...core.operations import Data, Param, operation
from ...memory.governance import documents, finding, following, inventory
from ...memory.governance.classes import NOT_GOVERNANCE, TYPES
from ...memory.governance.documents import Document
from ...memory.governance.inventory import MISSING, Assertion, Inventory
from ...memory.governance.status import WITHDRAWN
from ...memory.knowledge import Knowledge
from ..context import Context
from ..describe import some
from ..memory.serving import one_line

_TITLE_CHARS = 70
_NAMED = 8  # of files that are only mentioned
_PATH = Param("A document, from the workspace's root", required=True)
ASSERTION = {
    "type": Param("Default: what it reads as", choices=TYPES),
    "guidance": Param("What to tell the agent, before the document's own text"),
    "scope": Param("What it governs, such as path:apps/api/**,lang:go"),
    "ban": Param("It is a hard constraint", "boolean"),
    "contracts": Param("Such as: no import moment", "array"),
}


def _root(context: Context) -> str:
    """Of the workspace, or of the one that the first write will make."""
    return workspace.find_or_new(context.workspace.root).root


def _row(document: Document, listed: Inventory) -> Data:
    listing = listed.get(document.path)
    pins = listing.pins if listing else {}
    command = f"cortex govern add {shlex.quote(document.name)} --contract"
    proposed = document.proposed_contracts()
    return {
        "path": document.path,
        "row": document.row or None,
        "title": document.title,
        "type": document.type,
        "reason": document.reason,
        "status": None if document.type == NOT_GOVERNANCE else document.status,
        "is_in_force": document.is_in_force,
        "is_governed": bool(listing and not listing.is_removed),
        "is_removed": bool(listing and listing.is_removed),
        "supersedes": document.supersedes,
        "superseded_by": document.superseded_by,
        "contracts": [pins.get(each, each) for each in document.contracts],
        "governs": document.governs,
        "is_ban": document.is_ban,
        "guidance": document.guidance,
        "proposed": [{"contract": each, "command": f"{command} {shlex.quote(each)}"} for each in proposed],
        "refusal": document.refusal or None,
    }


def _block(row: Data, *, marks_new: bool = False) -> str:
    name = f"{row['path']}#{row['row']}" if row["row"] else row["path"]
    if row["refusal"]:
        return f"refused {name}: {row['refusal']}"
    marks = {"ban": row["is_ban"], "removed": row["is_removed"]}
    marks["new"] = marks_new and not (row["is_governed"] or row["is_removed"])
    facts = [row["type"], row["status"], *(mark for mark, applies in marks.items() if applies)]
    number = f"#{row['id']} " if row.get("id") else ""
    lines = [f"{number}{name} ({', '.join(facts)}): {clip(one_line(row['title']), _TITLE_CHARS)}"]
    details = {
        "superseded by": [os.path.basename(each) for each in row["superseded_by"]],
        "governs": row["governs"],
    }
    lines += [f"  {label} {', '.join(values)}" for label, values in details.items() if values]
    lines += [f"  contract: {each}" for each in row["contracts"]]
    lines += [f"  proposed, with no force until: {each['command']}" for each in row["proposed"]]
    return "\n".join(lines)


def _render_sweep(data: Data, room: int) -> str:
    rows = [row for row in data["documents"] if row["type"] != NOT_GOVERNANCE or row["refusal"]]
    marks_new = not data["accepted"] and any(row["is_governed"] for row in rows)
    blocks = [_block(row, marks_new=marks_new) for row in rows]
    others: dict[str, list[str]] = {}
    for row in data["documents"]:
        if row["type"] == NOT_GOVERNANCE and not row["refusal"]:
            others.setdefault(row["reason"], []).append(row["path"])
    blocks += [f"Not governance ({reason}): {some(paths, _NAMED)}" for reason, paths in others.items()]
    if data["untracked"]:
        blocks.append(
            f"Left out, as git does not track them; name them to take them: {some(data['untracked'], _NAMED)}"
        )
    return fit([_outcome(data), *blocks], room, "documents")


def _outcome(data: Data) -> str:
    counts = data["counts"]
    tally = ", ".join(f"{number} {name.replace('_', ' ')}" for name, number in counts.items() if number)
    if not counts.keys() & {"in_force", "recall_only", "withdrawn"}:
        return (
            f"Nothing to govern{f' ({tally})' if tally else ''}. `cortex govern add PATH` asserts a document."
        )
    if data["accepted"]:
        return f"Governed: {tally}."
    return f"Preview: {tally}. Nothing was stored; --accept-all does that."


def _standing(row: Data) -> str:
    standings = {
        "refused": row["refusal"],
        NOT_GOVERNANCE: row["type"] == NOT_GOVERNANCE,
        "removed": row["is_removed"],
        "in_force": row["is_in_force"],
        "withdrawn": row["status"] in WITHDRAWN,
    }
    return next((name for name, applies in standings.items() if applies), "recall_only")


@operation(
    _render_sweep,
    writes=True,
    paths=Param("Files, folders or globs. Default: the whole workspace", "array"),
    exclude=Param("Leave out the paths that contain any of these", "array"),
    accept_all=Param("Store what the preview shows", "boolean"),
)
def govern(
    context: Context, paths: Sequence[str] = (), exclude: Sequence[str] = (), accept_all: bool = False
) -> Data:
    """Preview which ADRs and rule files would govern, and with which contracts."""
    root, given = _root(context), paths or ["."]
    swept = finding.find(root, given, exclude)
    listed = _inventory(context)
    found = _as_governed(root, swept, listed)
    if accept_all and len(swept) == 1 and found[0].type == NOT_GOVERNANCE:
        _readable(root, swept[0], {"": Assertion()})  # among others a template is passed over; alone, refused
    refused = {each.path for each in found if each.refusal}
    taken = [each.path for each in found if each.type != NOT_GOVERNANCE and each.path not in refused]

    def include(listed: Inventory) -> None:
        for path in taken:
            following.enlist(listed, path)

    notes = []
    if accept_all and taken:
        notes = _amend(context, include)["notes"]
        listed = _inventory(context)
        problems = {path: each.problem for path, each in listed.items() if each.problem}
        found = [replace(each, refusal=problems.get(each.path, each.refusal)) for each in found]
    rows = [_row(each, listed) for each in found]
    loose = [path for path in finding.find(root, given, exclude, with_untracked=True) if path not in swept]
    return {
        "accepted": accept_all,
        "documents": rows,
        "counts": dict(Counter(map(_standing, rows))),
        "untracked": [
            path
            for path in loose
            if path not in listed and documents.read(root, path)[0].type != NOT_GOVERNANCE
        ],
        "notes": notes,
    }


def _readable(root: str, path: str, assertions: dict[str, Assertion]) -> list[Document]:
    found = documents.read(root, path, assertions)
    if refusal := next((each.refusal for each in found if each.refusal), ""):
        raise Misuse(f"{path}: {refusal}")
    return found


def _inventory(context: Context) -> Inventory:
    """As it is, with nothing taken in: a preview writes nothing."""
    knowledge = Knowledge(workspace.find(context.workspace.root))
    try:
        with knowledge.explaining_faults():
            return inventory.load(knowledge)
    finally:
        knowledge.close()


def _as_governed(root: str, paths: list[str], listed: Inventory) -> list[Document]:
    """With what the user asserted of them, and beside the governed ones, which may supersede them."""
    governed = {path: each.assertions for path, each in listed.items() if not each.is_removed}
    read = [
        each
        for path in dict.fromkeys([*paths, *governed])
        for each in documents.read(root, path, governed.get(path))
    ]
    wanted = set(paths)
    return [each for each in documents.linked(read) if each.path in wanted]


def _amend(context: Context, change: Callable[[Inventory], None], shown: Sequence[str] = ()) -> Data:
    def answer(knowledge: Knowledge) -> Data:
        outdated = inventory.notes_on(inventory.load(knowledge))
        listed = following.follow(knowledge, context.at_the_root().pinned, change)
        context.notes = [note for note in context.notes if note not in outdated]
        return {"documents": _entry_rows(knowledge, list(shown), listed)}

    return context.from_knowledge(answer)


def _entry_rows(knowledge: Knowledge, paths: list[str], listed: Inventory) -> list[Data]:
    rows = []
    for document in _as_governed(knowledge.workspace.root, paths, listed):
        listing = listed[document.path]
        entry = knowledge.with_uid(following.uid_of(listing, document))
        row = _row(document, listed) | {"id": entry.id if entry else None}
        rows.append(row | {"refusal": listing.problem or None})
    return rows


def _render_listed(data: Data, room: int) -> str:
    blocks = [_block(row) for row in data["documents"]]
    for name in ("missing", "removed"):
        blocks += [f"{name.capitalize()}: {some(data[name], _NAMED)}"] if data.get(name) else []
    return fit(blocks, room, "documents") or "Nothing is governed. `cortex govern` shows what could be."


def _assert(context: Context, name: str, given: Data, *, replaces: bool) -> Data:
    """`name` is a path, or `PATH#ROW` for one record of a log."""
    root = _root(context)
    file, row = name, ""
    if "#" in name and not os.path.exists(os.path.join(root, name)):
        file, _, row = name.rpartition("#")
    path = finding.located(root, file)
    if not os.path.isfile(os.path.join(root, path)):
        raise Misuse(
            f"{clip(path, 200)} is not a file: name one document. `cortex govern FOLDER` takes many."
        )
    known = _inventory(context).get(path)
    if replaces and (not known or known.is_removed):
        raise Misuse(f"{path} is not governed: use `cortex govern add`.")
    assertions = known.assertions if known else {}
    earlier = Assertion() if replaces else assertions.get(row, Assertion())
    assertion = Assertion(
        given.get("type") or earlier.type,
        given.get("guidance") or earlier.guidance,
        Scope([given.get("scope", "")]).selectors or earlier.scope,
        given.get("ban") or earlier.is_ban,
        list(dict.fromkeys([*earlier.contracts, *given.get("contracts", ())])),
    )
    found = _readable(root, path, assertions | {row: assertion})
    if row and all(each.row != row for each in found):
        raise Misuse(f"{path} has no record `{row}`: `cortex govern {shlex.quote(path)}` names its records.")
    pins = following.pins_for(
        found, known.pins if known and not replaces else {}, context.at_the_root().pinned
    )

    def change(listed: Inventory) -> None:
        listing = following.enlist(listed, path)
        listing.assertions[row], listing.is_removed, listing.pins = assertion, False, pins
        listing.entries = dict.fromkeys(listing.entries, "")  # written again, even if retracted by hand

    data = _amend(context, change, [path])
    data["documents"] = [each for each in data["documents"] if not row or each["row"] == row]
    if not any(each["is_in_force"] for each in data["documents"]):
        data["notes"].append("It has no force while its status is not accepted: change that in the document.")
    return data


@operation(_render_listed, ASSERTION, writes=True, path=_PATH)
def govern_add(context: Context, path: str, **given: object) -> Data:
    """Make one document govern, whatever it reads as. What was asserted of it before stays."""
    return _assert(context, path, given, replaces=False)


@operation(_render_listed, ASSERTION, writes=True, path=_PATH)
def govern_edit(context: Context, path: str, **given: object) -> Data:
    """Replace all that was asserted of a document, and pin its signatures anew."""
    return _assert(context, path, given, replaces=True)


@operation(_render_listed)
def govern_list(context: Context) -> Data:
    """List the governed documents."""

    def answer(knowledge: Knowledge) -> Data:
        listed = inventory.load(knowledge)
        absent = [path for path, each in listed.items() if each.stamp == MISSING]
        return {
            "documents": _entry_rows(knowledge, sorted(listed.keys() - absent), listed),
            "missing": [path for path in absent if not listed[path].is_removed],
            "removed": [path for path in absent if listed[path].is_removed],
        }

    return context.from_knowledge(answer)


@operation(_render_listed, writes=True, path=Param("A document, or a folder of them", required=True))
def govern_remove(context: Context, path: str) -> Data:
    """Stop a document from governing, until it is added by name. The file stays."""
    root, removed = _root(context), list[str]()
    # It may be gone by now, or have become a link that leads outside.
    folder, name = os.path.split(os.path.normpath(os.path.join(root, path)))
    target = os.path.join(os.path.realpath(folder), name)

    def change(listed: Inventory) -> None:
        removed[:] = [
            each for each in listed if workspace.is_within(os.path.normpath(Path(root, each)), target)
        ]
        for each in removed:
            listed[each].is_removed, listed[each].assertions, listed[each].pins = True, {}, {}

    data = _amend(context, change) if _inventory(context) else {}
    if not removed:
        raise Misuse(f"{os.path.relpath(target, root)} is not governed: `cortex govern list` shows what is.")
    return data | {"removed": removed}


@operation(_render_listed, writes=True, path=_PATH)
def govern_dismiss(context: Context, path: str) -> Data:
    """Pass over a candidate, so that no sweep takes it until it is added by name."""
    path = finding.located(_root(context), path)

    def change(listed: Inventory) -> None:
        following.enlist(listed, path).is_removed = True

    return _amend(context, change) | {"removed": [path]}

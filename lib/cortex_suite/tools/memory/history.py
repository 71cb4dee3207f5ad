"""Time and branches: what an entry said before, taking a change back, and knowledge on trial."""

from dataclasses import asdict
from functools import partial

from ...core.budget import clip, counted, fit
from ...core.operations import Data, Param, operation
from ...memory import branches, ledger, past
from ...memory.entries import Content, Entry, Revision, now
from ...memory.knowledge import Knowledge
from ...memory.overlay import MAIN_BRANCH
from ...memory.store import tips
from ..context import Context
from .record import REASON
from .serving import BRANCH, ID, entry_data, entry_line, one_line

_VALUE_CHARS = 240
_ENTRIES_OF_A_CHANGE = 3
_ENTRIES_OF_AN_UNDO = 10
_REVISION_CHARS = 6
_LIMIT = Param(type="integer")
_NAME = Param(required=True)


def changed_fields(before: Content | None, after: Content) -> Data:
    """The keys of the record that differ, each with its new value."""
    usual = {"kind": after.kind, "status": "active"}
    old, new = (each.record() | {"title": each.title} if each else usual for each in (before, after))
    return {name: new.get(name) for name in new | old if (old.get(name) or None) != (new.get(name) or None)}


def _field_lines(changed: Data) -> list[str]:
    def shown(value: object) -> str:
        text = ", ".join(map(str, value)) if isinstance(value, list) else str(value or "")
        return "\n    ".join(clip(text, _VALUE_CHARS).splitlines()) or "(removed)"

    return [f"  {one_line(name)}: {shown(value)}" for name, value in changed.items()]


def _render_history(data: Data, room: int) -> str:
    blocks = [f"{entry_line(data['entry'])}: {counted(data['count'], 'revision')}, the last first"]
    for each in data["revisions"]:
        branch = f"on {each['branch']}" if each["branch"] != MAIN_BRANCH else ""
        facts = [each["state"], each["source"], each["author"], branch, each["reason"]]
        about = one_line(", ".join(filter(None, facts)))
        heading = f"{each['uid'][:_REVISION_CHARS]} {each['recorded_at'][:19]}Z {about}"
        blocks.append("\n".join([heading, *_field_lines(each["changed"])]))
    return fit(blocks, room, "revisions")


@operation(_render_history, id=ID, limit=_LIMIT)
def history(context: Context, id: int, limit: int = 20) -> Data:
    """What an entry has said over time, who changed it, and why."""

    def answer(knowledge: Knowledge) -> Data:
        store, entry = knowledge.entry(id)
        revisions = past.in_order(store.revisions(entry.uid))
        concurrent = tips([each for each in revisions if each.branch == entry.head.branch])

        def revision_data(revision: Revision) -> Data:
            parents = [each for each in revisions if each.uid in revision.parents]
            state = "concurrent" if revision in concurrent else ""
            return asdict(revision) | {
                "content": revision.content.record(),
                "changed": changed_fields(tips(parents)[-1].content if parents else None, revision.content),
                "state": "current" if revision.uid == entry.head.uid else state,
            }

        shown = [revision_data(each) for each in revisions[::-1][:limit]]
        return {"entry": entry_data(entry), "count": len(revisions), "revisions": shown}

    return context.from_knowledge(answer)


def _entry_lines(entries: list[Data]) -> list[str]:
    return [entry_line(e) + ("" if e["status"] == "active" else f" ({e['status']})") for e in entries]


def _render_changes(data: Data, room: int) -> str:
    lines = []
    for change in data["changes"]:
        touched = [f"{each['did']} {entry_line(each)}" for each in change["entries"]]
        if change["count"] > len(touched):
            touched.append(f"{change['count'] - len(touched):,} more")
        why = one_line(", ".join(filter(None, [change["source"], change["reason"]])))
        lines.append(f"{change['recorded_at'][:19]}Z {why}: {'; '.join(touched)}")
    return fit(lines, room, "changes") if lines else "Nothing has been recorded."


@operation(_render_changes, limit=_LIMIT)
def knowledge_changes(context: Context, limit: int = 20) -> Data:
    """The last changes to the knowledge, with who made each and why."""

    def answer(knowledge: Knowledge) -> Data:
        found: list[Data] = [
            asdict(change)
            | {
                "count": len(change.entries),
                "entries": [
                    {"id": number, "did": did, "title": title}
                    for number, did, title in ledger.made_by(store, change, _ENTRIES_OF_A_CHANGE)
                ],
            }
            for store in knowledge.stores()
            for change in ledger.changes(store, limit)
        ]
        return {"changes": sorted(found, key=lambda change: change["recorded_at"], reverse=True)[:limit]}

    return context.from_knowledge(answer)


def _render_outcome(done: str, data: Data, room: int) -> str:
    entries = data["entries"]
    lines = [f"{done}. Now:", *_entry_lines(entries[:_ENTRIES_OF_AN_UNDO])]
    if len(entries) > _ENTRIES_OF_AN_UNDO:
        lines.append(f"… and {len(entries) - _ENTRIES_OF_AN_UNDO:,} more.")
    return fit(lines, room, "entries")


@operation(
    partial(_render_outcome, "Undone"),
    writes=True,
    id=Param("Default: the whole of the last change", "integer"),
    reason=REASON,
)
def undo(context: Context, id: int | None = None, reason: str = "") -> Data:
    """Take back the last change to an entry. Again, it takes back the one before."""
    return context.from_knowledge(
        lambda knowledge: {
            "entries": [entry_data(each) for each in ledger.undo(knowledge, id, context.source, reason)]
        }
    )


@operation(
    partial(_render_outcome, "Redone"),
    writes=True,
    id=Param("Default: the whole of the last undo", "integer"),
    reason=REASON,
)
def redo(context: Context, id: int | None = None, reason: str = "") -> Data:
    """Take back the last undo. Again, it takes back the one before."""
    return context.from_knowledge(
        lambda knowledge: {
            "entries": [entry_data(each) for each in ledger.redo(knowledge, id, context.source, reason)]
        }
    )


def _render_diff(data: Data, room: int) -> str:
    totals = ", ".join(f"{count:,} {what}" for what, count in data["totals"].items())
    blocks = [f"From {data['from'][:19]}Z to {data['to'][:19]}Z: {totals}"]
    for each in data["entries"]:
        blocks.append("\n".join([f"{each['change']} {entry_line(each)}", *_field_lines(each["changed"])]))
    return fit(blocks, room, "entries", "narrow the times")


@operation(
    _render_diff,
    from_=Param("A time, an age such as 3d, or a snapshot", required=True),
    to=Param("Default: now"),
    branch=BRANCH,
)
def knowledge_diff(context: Context, from_: str, to: str = "", branch: str = "") -> Data:
    """The entries that were added, changed or withdrawn between two moments."""

    def answer(knowledge: Knowledge) -> Data:
        stores = knowledge.stores()
        start, end = (past.moment_of(stores, each or now()) for each in (from_, to))
        rows = [_difference_data(each) for store in stores for each in past.differences(store, start, end)]
        totals = {
            what: sum(row["change"] == what for row in rows) for what in ("added", "modified", "removed")
        }
        return {"from": start.at, "to": end.at, "totals": totals, "entries": rows}

    return context.from_knowledge(answer, branch=branch)


def _difference_data(difference: past.Difference) -> Data:
    before, after = difference.before, difference.after
    entry: Entry | None = after or before
    assert entry
    return {
        "id": entry.id,
        "title": entry.content.heading,
        "change": difference.what,
        "changed": changed_fields(before.content, after.content) if before and after else {},
        "before": before and entry_data(before),
        "after": after and entry_data(after),
    }


def _render_snapshots(data: Data, room: int) -> str:
    lines = [one_line(f"{s['name']} {s['moment']['at'][:19]}Z {s['description']}") for s in data["snapshots"]]
    return fit(lines, room, "snapshots") if lines else "There are no snapshots."


@operation(
    _render_snapshots, writes=True, name=Param("Without it, the snapshots are listed"), description=Param()
)
def snapshot(context: Context, name: str = "", description: str = "") -> Data:
    """Name this moment, to read the knowledge back later with `as_of` or to compare with it."""

    def answer(knowledge: Knowledge) -> Data:
        if not name:
            found = [each for store in knowledge.stores("project") for each in past.snapshots(store)]
            return {"snapshots": [asdict(each) for each in reversed(found)]}
        with knowledge.writing(knowledge.store()):
            return {"snapshots": [asdict(past.take_snapshot(knowledge.store(), name, description))]}

    return context.from_knowledge(answer)


def _branches_data(knowledge: Knowledge) -> Data:
    with knowledge.store_or_blank() as store:
        return {"current": store.branch, "branches": [asdict(each) for each in branches.listed(store)]}


def _render_branches(data: Data, room: int) -> str:
    lines = []
    for branch in data["branches"]:
        mark = "*" if branch["name"] == data["current"] else " "
        parent = f", over {branch['parent']}" if branch["parent"] else ""
        lines.append(f"{mark} {branch['name']}: {counted(branch['own_entries'], 'entry')}{parent}")
    return fit(lines, room, "branches")


@operation(_render_branches)
def branch_list(context: Context) -> Data:
    """The memory branches, and which is current."""
    return context.from_knowledge(_branches_data) | {"notes": []}


@operation(_render_branches, writes=True, name=_NAME, parent=Param("Default: the current branch"))
def branch_create(context: Context, name: str, parent: str = "") -> Data:
    """Start a memory branch. It sees what its parent has, now and later, under what is written on it."""

    def answer(knowledge: Knowledge) -> Data:
        with knowledge.writing(store := knowledge.store()):
            branches.create(store, name, parent or store.branch)
        return _branches_data(knowledge)

    return context.from_knowledge(answer) | {"notes": []}


@operation(_render_branches, writes=True, name=_NAME)
def branch_switch(context: Context, name: str) -> Data:
    """Read and write this memory branch from now on, in every tool and hook of the workspace."""

    def answer(knowledge: Knowledge) -> Data:
        with knowledge.writing(store := knowledge.store()):
            branches.switch(store, name)
        return _branches_data(knowledge)

    return context.from_knowledge(answer) | {"notes": []}


def _render_merged(data: Data, _room: int) -> str:
    counts = f"{len(data['written']):,} written, {len(data['removed']):,} withdrawn"
    text = f"Merged {data['name']} into {data['into']}: {counts}."
    if skipped := " ".join(f"#{number}" for number in data["skipped"]):
        text += f" {data['into']} kept its own {skipped}."
    return text


@operation(
    _render_merged,
    writes=True,
    name=_NAME,
    into=Param("Default: its parent"),
    strategy=Param("target-wins skips the entries that the target has written", choices=branches.STRATEGIES),
)
def branch_merge(context: Context, name: str, into: str = "", strategy: str = "source-wins") -> Data:
    """Replay what was written and withdrawn on a memory branch onto another."""

    def answer(knowledge: Knowledge) -> Data:
        with knowledge.writing(store := knowledge.store()):
            target = into or branches.ancestry(store, {name}).get(name, MAIN_BRANCH)
            return asdict(branches.merge(store, name, target, strategy, context.source)) | {
                "name": name,
                "into": target,
            }

    return context.from_knowledge(answer)

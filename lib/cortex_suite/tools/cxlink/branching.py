"""Memory branches and the difference between two moments. A branch holds for every project of a store."""

from ...core.budget import counted, fit
from ...core.errors import Misuse
from ...core.operations import Data, Param, operation
from ...memory import branches, past
from ...memory.entries import now
from ...memory.knowledge import Knowledge
from ...memory.secrets import masked
from ...memory.store import Store
from ..context import Context
from ..memory.serving import one_line
from . import protocol
from .protocol import BRANCH, PROJECT
from .results import memory_of

_FORKED_FROM = "forked_from:"  # and a branch's name, as a key of `state`
_NAME = Param(required=True)
_CHANGES = ("added", "removed", "modified")


def _branches(store: Store) -> dict[str, Data]:
    return {
        each.name: {
            "branch": each.name,
            "parentBranch": each.parent,
            "forkedFromCommit": store.state(_FORKED_FROM + each.name),
            "createdAt": each.created_at and protocol.milliseconds(each.created_at),
            "ownEntries": each.own_entries,
            "current": each.name == store.branch,
        }
        for each in branches.listed(store)
    }


def _branch_line(branch: Data) -> str:
    parent = f", over {branch['parentBranch']}" if branch["parentBranch"] else ""
    entries = counted(branch["ownEntries"], "entry")
    return f"{'*' if branch['current'] else ' '} {branch['branch']}: {entries}{parent}"


@operation(lambda data, _room: "\n".join(map(_branch_line, data["branches"])), projectId=PROJECT)
def cortexa_branch_list(context: Context, projectId: str = "") -> Data:
    """The memory branches, and which is current."""

    def answer(knowledge: Knowledge) -> Data:
        with knowledge.store_or_blank() as store:
            return {"branches": list(_branches(store).values())}

    return {"branches": context.from_knowledge(answer)["branches"]}


@operation(
    lambda data, _room: "Created {branch}, over {parentBranch}.".format(**data["created"]),
    writes=True,
    branch=_NAME,
    fromBranch=BRANCH,
    forkedFromCommit=Param("Kept as a note", listed=False),
    projectId=PROJECT,
)
def cortexa_branch_create(
    context: Context, branch: str, fromBranch: str = "", forkedFromCommit: str = "", projectId: str = ""
) -> Data:
    """Start a memory branch, which lies over its parent."""

    def answer(knowledge: Knowledge) -> Data:
        with knowledge.writing(store := knowledge.store()):
            branches.create(store, branch, fromBranch or store.branch)
            if forkedFromCommit:
                store.set_state(_FORKED_FROM + branch, one_line(masked(forkedFromCommit)))
        return {"created": _branches(store)[branch]}

    return {"created": context.from_knowledge(answer)["created"]}


def _render_merged(data: Data, _room: int) -> str:
    counts = "{appliedUpserts:,} written, {appliedDeletes:,} withdrawn, {skipped:,} skipped"
    return ("Merged {sourceBranch} into {targetBranch}: " + counts + ".").format(**data["result"])


@operation(
    _render_merged,
    writes=True,
    sourceBranch=_NAME,
    targetBranch=_NAME,
    strategy=Param(choices=branches.STRATEGIES),
    projectId=PROJECT,
)
def cortexa_branch_merge(
    context: Context, sourceBranch: str, targetBranch: str, strategy: str = "source-wins", projectId: str = ""
) -> Data:
    """Replay what was written and withdrawn on one memory branch onto another."""

    def answer(knowledge: Knowledge) -> Data:
        with knowledge.writing(store := knowledge.store()):
            merged = branches.merge(store, sourceBranch, targetBranch, strategy, context.source)
        return {
            "mergedRows": len(merged.written) + len(merged.removed),
            "appliedUpserts": len(merged.written),
            "appliedDeletes": len(merged.removed),
            "skipped": len(merged.skipped),
        }

    counts = context.from_knowledge(answer)
    del counts["notes"]
    return {
        "result": {"sourceBranch": sourceBranch, "targetBranch": targetBranch, "strategy": strategy} | counts
    }


@operation(
    lambda data, _room: "Switched from {fromBranch} to {toBranch}.".format(**data["switched"]),
    writes=True,
    toBranch=_NAME,
    fromBranch=Param("Accepted; the answer names the branch that was current", listed=False),
    reason=Param(listed=False),
    projectId=PROJECT,
)
def cortexa_branch_switch(
    context: Context, toBranch: str, fromBranch: str = "", reason: str = "", projectId: str = ""
) -> Data:
    """Read and write this memory branch from now on, in every tool and hook."""

    def answer(knowledge: Knowledge) -> Data:
        with knowledge.writing(store := knowledge.store()):
            before = store.branch
            branches.switch(store, toBranch)
        return {"before": before}

    switched = {
        "projectId": protocol.project_name(context, projectId),
        "fromBranch": context.from_knowledge(answer)["before"],
        "toBranch": toBranch,
        "reason": one_line(masked(reason)),
    }
    return {
        "switched": switched,
        "streamEvent": protocol.stream_event(context, projectId, "branchSwitched", switched),
    }


def _render_diff(data: Data, room: int) -> str:
    totals = ", ".join(f"{count:,} {what}" for what, count in data["diff"]["totals"].items())
    lines = [
        f"{each['changeType']} #{each['id']} {one_line(each['title'])}" for each in data["diff"]["items"]
    ]
    return fit([totals, *lines], room, "entries", "narrow the times")


def _change_data(difference: past.Difference) -> Data:
    before, after = (each and memory_of(each) for each in (difference.before, difference.after))
    latest = after or before or {}
    named = {name: latest[name] for name in ("id", "logicalId", "kind", "title")}
    return named | {"changeType": difference.what, "before": before, "after": after}


@operation(
    _render_diff,
    from_=protocol.time_param(required=True),
    to=protocol.time_param("Default: now"),
    limit=Param(type="integer"),
    branch=BRANCH,
    projectId=PROJECT,
)
def cortexa_temporal_diff(
    context: Context,
    from_: int,
    to: int | None = None,
    limit: int = 200,
    branch: str = "",
    projectId: str = "",
) -> Data:
    """The entries that were added, removed or modified between two moments."""
    until = protocol.milliseconds(now()) if to is None else to
    if from_ > until:
        raise Misuse("`from` is later than `to`: swap them. Both are in Unix milliseconds.")
    start, end = (past.Moment(protocol.moment_at(each)) for each in (from_, until))

    def answer(knowledge: Knowledge) -> Data:
        labels = {each.lower() for each in knowledge.labels_of(projectId)}
        found = [
            difference
            for store in knowledge.stores()
            for difference in past.differences(store, start, end)
            if not labels
            or any(
                each.content.project.lower() in labels
                for each in (difference.before, difference.after)
                if each
            )
        ]
        totals = {what: sum(each.what == what for each in found) for what in _CHANGES}
        items = [_change_data(each) for each in found[:limit]]
        cut = [f"{len(found) - limit:,} more: raise limit."] if len(found) > limit else []
        return {"diff": {"from": from_, "to": until, "totals": totals, "items": items}, "notes": cut}

    return context.from_knowledge(answer, branch=branch)

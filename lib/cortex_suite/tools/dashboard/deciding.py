"""Decisions with their verdicts and arcs, and the graph of linked entries."""

from collections import Counter

from ...code.contracts.verdict import CANNOT_PROVE, HELD, VIOLATED
from ...core import switches
from ...core.operations import Data, Param, operation
from ...memory.entries import now
from ...memory.kinds import DECIDING_KINDS
from ...memory.knowledge import Knowledge
from ...memory.store import Where
from ...watch.decisions import commits
from ..context import Context
from ..decisions import asking, checking
from ..memory.serving import ID
from . import entries
from .shared import OFFSET, PAGE_SIZE, as_json, brief

_UNBOUND = "Unbound"  # it has no contract, so nothing was checked
_WORST_FIRST = (VIOLATED, CANNOT_PROVE, HELD, _UNBOUND)
_MOST_ON_THE_TIMELINE = 400
_MOST_NODES = 250


@operation(as_json, verdict=Param(choices=tuple(each.lower() for each in _WORST_FIRST)), offset=OFFSET)
def view_decisions(context: Context, verdict: str = "", offset: int = 0) -> Data:
    """The decisions and rules, those that fare worst first and then the newest."""
    is_on = switches.is_on(context.workspace, "decisions")

    def answer(knowledge: Knowledge) -> Data:
        if is_on and switches.is_on(context.workspace, "capture"):
            commits.take_in(knowledge)
        found = knowledge.entries(Where(DECIDING_KINDS, statuses=("active", "superseded")))
        checked = checking.verdicts(context, [each for each in found if each.content.status == "active"])
        checked.sort(key=lambda row: _WORST_FIRST.index(row["status"]), reverse=True)
        worst = {row["id"]: row["status"] for row in checked}
        rows = [brief(each) | {"verdict": worst.get(each.id, _UNBOUND)} for each in found]
        rows.sort(key=lambda row: row["created_at"], reverse=True)
        rows.sort(key=lambda row: _WORST_FIRST.index(row["verdict"]))
        wanted = [row for row in rows if verdict in ("", row["verdict"].lower())]
        return {
            "decisions": wanted[offset : offset + PAGE_SIZE],
            "total": len(wanted),
            "offset": offset,
            "page_size": PAGE_SIZE,
            "timeline": wanted[:_MOST_ON_THE_TIMELINE],
            "verdicts": Counter(row["verdict"] for row in rows),
            "hidden": knowledge.counts(Where(("decision",), statuses=("archived",))).total(),
            "is_on": is_on,
        }

    return context.from_knowledge(answer)


@operation(as_json, id=ID)
def view_decision(context: Context, id: int) -> Data:
    """A decision as an entry, with the verdict on its contracts and the arc that carried it out."""
    return entries.view_entry.run(context, id) | {
        "verdict": asking.verify_intent.run(context, str(id)),
        "arc": asking.get_arc.run(context, str(id)),
    }


@operation(as_json, around=Param("An entry whose links are shown, however old", "integer"))
def view_links(context: Context, around: int | None = None) -> Data:
    """The newest links between entries, as many as can be drawn."""

    def answer(knowledge: Knowledge) -> Data:
        centre = knowledge.entry(around)[1].uid if around else None
        every = [link for store in knowledge.stores() for link in store.links(at=now())]
        every = [link for link in reversed(every) if link.source != link.target]
        every.sort(key=lambda link: centre not in (link.source, link.target))
        ends: set[str] = set()
        for link in every:
            if len(ends) >= _MOST_NODES:
                break
            ends |= {link.source, link.target}
        nodes = {uid: entry for uid in ends if (entry := knowledge.with_uid(uid))}
        nodes = {uid: each for uid, each in nodes.items() if each.content.status in ("active", "superseded")}
        edges = sorted(
            (nodes[link.source].id, nodes[link.target].id, link.type)
            for link in every
            if link.source in nodes and link.target in nodes
        )
        joined = {number for source, target, _ in edges for number in (source, target)}
        return {
            "nodes": [brief(e) for e in sorted(nodes.values(), key=lambda e: e.id) if e.id in joined],
            "links": [{"source": source, "target": target, "type": name} for source, target, name in edges],
            "left_out": sum(not {link.source, link.target} <= ends for link in every),
        }

    return context.from_knowledge(answer)

"""The `knowledge` commands that keep automatic capture honest."""

from dataclasses import asdict

from ...core.budget import counted
from ...core.errors import Misuse
from ...core.operations import Data, Param, operation
from ...memory import glance
from ...memory.curation import audit, pairs
from ...memory.knowledge import Knowledge
from ..context import Context
from ..memory import history
from ..memory.serving import QUOTED, entry_data, entry_line, entry_text

# The audit


def _render_audit(data: Data, room: int) -> str:
    if "graded" in data:
        ending = " Too many were bad: auto-commit is now off." if data["turned_off"] else ""
        return f"{'Kept' if data['verdict'] == 'right' else 'Withdrew'} {entry_line(data['graded'])}.{ending}"
    if "grades" in data:
        return (
            "\n".join(
                f"{e['at'][:10]} #{e['entry']} {e['grade']} {e['note']}".rstrip() for e in data["grades"]
            )
            or "No grades yet."
        )
    advice = f"Grade each: cortex knowledge audit ID {'|'.join(audit.GRADES)}"
    texts = [entry_text(each, room) for each in data["sample"]]
    return "\n".join([QUOTED, *texts, advice]) if texts else "Nothing to grade this week."


@operation(
    _render_audit,
    id=Param(type="integer"),
    verdict=Param(choices=audit.GRADES),
    note=Param(),
    list=Param("Show the grades so far", "boolean"),
)
def audit_(
    context: Context, id: int | None = None, verdict: str = "", note: str = "", list: bool = False
) -> Data:
    """Show this week's sample of automatic entries, or grade one."""

    def answer(knowledge: Knowledge) -> Data:
        stores = knowledge.stores("project")
        if list:
            return {"grades": [asdict(each) for store in stores for each in audit.grades(store)]}
        if id is None:
            return {"sample": [entry_data(each) for store in stores for each in audit.sample(store)]}
        if not verdict:
            raise Misuse(f"Give a grade after the id: {', '.join(audit.GRADES)}.")
        store, entry = knowledge.entry(id)
        with knowledge.writing(store):
            return {
                "graded": entry_data(entry),
                "verdict": verdict,
                "turned_off": audit.grade(store, entry, verdict, note),
            }

    return context.from_knowledge(answer)


def _render_switch(data: Data, _room: int) -> str:
    why = f" ({data['why']})" if data.get("why") else ""
    return (
        "Markers are committed as they are captured."
        if data["on"]
        else f"Markers are staged for `cortex review`{why}."
    )


@operation(_render_switch, writes=True, state=Param(choices=("on", "off")))
def auto_commit(context: Context, state: str = "") -> Data:
    """Show or set whether markers are committed unasked."""

    def answer(knowledge: Knowledge) -> Data:
        if state:
            with knowledge.writing(knowledge.store()):
                audit.set_auto_commit(knowledge.store(), on=state == "on", why="")
        return next(
            (dict(each.state(audit.AUTO_COMMIT, {"on": True})) for each in knowledge.stores("project")),
            {"on": True},
        )

    return context.from_knowledge(answer)


@operation(
    history.undo.render,
    history.undo.params,
    class_=Param("Withdraw all that this source committed", choices=audit.AUTOMATIC_SOURCES),
)
def undo(context: Context, id: int | None = None, reason: str = "", class_: str = "") -> Data:
    """Take back the last change, an entry's last change, or a whole class of automatic ones."""
    if not class_:
        return history.undo.run(context, id, reason)
    if id:
        raise Misuse("Give an id or --class, not both.")

    def answer(knowledge: Knowledge) -> Data:
        with knowledge.writing(store := knowledge.store()):
            if withdrawn := audit.withdraw_all(store, class_, context.source, reason):
                return {"entries": [entry_data(each) for each in withdrawn]}
        raise Misuse(f"Nothing stands as `{class_}` left it.")

    return context.from_knowledge(answer)


# Pairs and failures


def _render_pairs(data: Data, room: int) -> str:
    if "would_open" in data:
        return f"Seeding would open {counted(data['would_open'], 'pair')}."
    blocks = [f"{entry_text(each['new'], room)}\n{entry_text(each['old'], room)}\n" for each in data["pairs"]]
    advice = f"Settle each: cortex resolve-pair NEW OLD {'|'.join(pairs.VERDICTS)}"
    return "\n".join([*blocks, advice]) if blocks else "No pair is open."


@operation(
    _render_pairs,
    seed=Param("First pair the entries that came by import or from the team", "boolean"),
    backtest=Param("Only count the pairs that --seed would open", "boolean"),
)
def pairs_(context: Context, seed: bool = False, backtest: bool = False) -> Data:
    """Show the entries that may repeat or contradict each other."""

    def answer(knowledge: Knowledge) -> Data:
        found = {store: pairs.unpaired(store) if seed or backtest else [] for store in knowledge.stores()}
        if backtest:
            return {"would_open": sum(map(len, found.values()))}
        for store, links in found.items():
            with knowledge.writing(store):
                for link in links:
                    store.link(link)
        still_open = [pair for store in found for pair in pairs.open_pairs(store)]
        return {
            "pairs": [
                {"new": entry_data(e.new), "old": entry_data(e.old)} | e.link.fields for e in still_open
            ]
        }

    return context.from_knowledge(answer)


@operation(
    lambda data, _room: f"No trap will be asked for {data['signature']}.", signature=Param(required=True)
)
def recurring_dismiss(context: Context, signature: str) -> Data:
    """Stop asking for a trap about a recurring failure."""

    def answer(knowledge: Knowledge) -> Data:
        with knowledge.writing(store := knowledge.store()):
            store.set_state(
                glance.DISMISSED_FAILURES, sorted({*store.state(glance.DISMISSED_FAILURES, ()), signature})
            )
        return {"signature": signature}

    return context.from_knowledge(answer)

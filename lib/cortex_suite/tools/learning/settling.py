"""Settling challenges, pairs and disputes: by checking, and never by who insists."""

from dataclasses import asdict

from ...core.budget import fit
from ...core.errors import Misuse
from ...core.numbers import is_number
from ...core.operations import Data, Param, operation
from ...memory import links, walls
from ...memory.curation import disputes, judging, pairs
from ...memory.entries import Content, Entry
from ...memory.knowledge import Knowledge
from ..context import Context
from ..memory.serving import ID, QUOTED, entry_data, entry_line, one_line

_KIND = Param("Accepted; an id is enough", choices=("anti_patterns", "patterns"), listed=False)
_FACT = Param(f"`{walls.EVIDENCE_FORM}`, where kind is {', '.join(walls.FACTS)}")
_CHALLENGE_VERDICTS = ("user_right", "agent_right", "mixed", "unresolved", "not_a_challenge")
_JUDGED_CHARS = 170


def _render_challenge(data: Data, _room: int) -> str:
    lines = [f"Challenge #{data['id']}: {data['verdict']}."]
    if made := data["made"]:
        is_staged = made["status"] == "staged"
        lines.append(
            f"Proposed trap #{made['id']}, for the user to review."
            if is_staged
            else f"Noted as #{made['id']}."
        )
    if data["disputed"]:
        lines.append(f"#{data['disputed']} is now disputed: settle_dispute takes a fact.")
    return " ".join(lines)


@operation(
    _render_challenge,
    writes=True,
    id=ID,
    verdict=Param(required=True, choices=_CHALLENGE_VERDICTS),
    subject=Param("What was disputed, as the true statement"),
    evidence=Param("What you checked, and what it showed"),
    wall_id=Param("For a disputed limit", "integer"),
    entry=Param("The id of an entry that misled you", takes_number=True),
)
def resolve_challenge(
    context: Context,
    id: int,
    verdict: str,
    subject: str = "",
    evidence: str = "",
    wall_id: int | None = None,
    entry: str = "",
) -> Data:
    """Settle something that the user disputed, once you have checked it."""
    if verdict != "not_a_challenge" and not (subject.strip() and evidence.strip()):
        raise Misuse(
            f"The verdict {verdict} needs `subject`, the true statement, and `evidence`, what you checked."
        )

    def answer(knowledge: Knowledge) -> Data:
        _, question = knowledge.entry(id, "question")
        if (settled := question.content.fields.get("verdict", "unresolved")) != "unresolved":
            raise Misuse(f"Challenge #{id} was settled already, as {settled}.")
        is_decided = verdict not in ("unresolved", "not_a_challenge")
        if is_decided and question.content.fields.get("challenge") == "limit" and not wall_id:
            raise Misuse(
                "That was about a limit: record it with record_wall or update_wall, and give its `wall_id`."
            )
        wall = knowledge.entry(wall_id, "wall")[1] if wall_id else None
        misleading = _entry_named(knowledge, entry) if entry and verdict in ("user_right", "mixed") else None

        made = None if wall else _lesson_of(context, knowledge, verdict, subject, evidence)
        said = {"verdict": verdict, "subject": subject, "evidence": evidence}
        knowledge.update(
            id, said | {"status": "active" if verdict == "unresolved" else "archived"}, context.source
        )
        for other in filter(None, (wall, made)):
            links.relate(knowledge, (id, other.id), "relates_to", {})
        if misleading:
            with knowledge.writing(store := knowledge.entry(misleading.id)[0]):
                disputes.open_dispute(store, misleading, f"the user challenged it and was right (#{id})")
        return {
            "id": id,
            "verdict": verdict,
            "made": made and entry_data(made),
            "disputed": misleading and misleading.id,
        }

    return context.from_knowledge(answer)


def _lesson_of(
    context: Context, knowledge: Knowledge, verdict: str, subject: str, evidence: str
) -> Entry | None:
    records = {
        "user_right": {"kind": "trap", "description": subject, "correct": evidence, "status": "staged"},
        "agent_right": {"kind": "note", "title": subject, "body": evidence},
    }
    return knowledge.save(Content.of(records[verdict]), context.source).entry if verdict in records else None


def _entry_named(knowledge: Knowledge, name: str) -> Entry:
    """An agent writes `ap:12` for the #12 that it was shown, so an imported store's ids are not looked up."""
    number = name.rpartition(":")[2].removeprefix("#")
    if not is_number(number):
        raise Misuse(f"`entry` must be an id, such as 12, not {one_line(name, 40)!r}.")
    return knowledge.entry(int(number))[1]


def _render_pair(data: Data, _room: int) -> str:
    return f"Superseded {entry_line(data['retired'])}" if data["retired"] else "Both stay."


@operation(
    _render_pair,
    writes=True,
    new_id=ID,
    old_id=ID,
    verdict=Param("duplicate and refinement retire the older one", required=True, choices=pairs.VERDICTS),
    winner=Param("Of a conflict", "integer"),
    fact=_FACT,
    kind=_KIND,
)
def resolve_pair(
    context: Context,
    new_id: int,
    old_id: int,
    verdict: str,
    winner: int | None = None,
    fact: str = "",
    kind: str = "",
) -> Data:
    """Say how two alike entries relate. A conflict needs a winner, and a fact."""

    def answer(knowledge: Knowledge) -> Data:
        (store, new), (other_store, old) = knowledge.entry(new_id), knowledge.entry(old_id)
        if store is not other_store:
            raise Misuse(
                "One is personal and one the project's, so they form no pair: retract the one that should go."
            )
        with knowledge.writing(store):
            retired = pairs.resolve(store, new, old, verdict, context.source, winner, fact)
        return {"verdict": verdict, "retired": retired and entry_data(retired)}

    return context.from_knowledge(answer)


@operation(
    lambda data, _room: (
        f"{'Upheld' if data['verdict'] == 'holds' else 'Retracted'} {entry_line(data['entry'])}"
    ),
    writes=True,
    id=ID,
    verdict=Param(required=True, choices=("holds", "wrong")),
    fact=Param(_FACT.about, required=True),
    kind=_KIND,
)
def settle_dispute(context: Context, id: int, verdict: str, fact: str, kind: str = "") -> Data:
    """Say, on a fact, whether a disputed entry holds."""

    def answer(knowledge: Knowledge) -> Data:
        store, entry = knowledge.entry(id)
        with knowledge.writing(store):
            settled = disputes.settle(
                store, entry, holds=verdict == "holds", fact=fact, source=context.source
            )
        return {"verdict": verdict, "entry": entry_data(settled)}

    return context.from_knowledge(answer)


def _render_queue(data: Data, room: int) -> str:
    blocks = [f"{each['item']}\n  new: {each['new']}\n  old: {each['old']}" for each in data["items"]]
    advice = f"Judge each with loop_judge: {', '.join(pairs.VERDICTS)}."
    return fit([advice, QUOTED, *blocks], room, "items") if blocks else "No pair is open."


@operation(_render_queue, writes=True, default_chars=24_000)
def loop_queue(context: Context) -> Data:
    """The pairs for the weekly maintenance to judge."""

    def said(entry: Entry) -> str:
        """With no id or status, which would tell the pairs that the user has settled."""
        return " | ".join(one_line(text, _JUDGED_CHARS) for text in entry.content.texts().values() if text)

    def answer(knowledge: Knowledge) -> Data:
        items = {}
        for store in knowledge.stores("project"):
            with store.writing():
                items = judging.queue(store)
        return {
            "items": [
                {"item": name, "new": said(each.new), "old": said(each.old)} for name, each in items.items()
            ]
        }

    return context.from_knowledge(answer)


def _render_round(data: Data, _room: int) -> str:
    if data["counted"]:
        return f"The verdicts count: {data['applied']} applied. Conflicts are left to the user."
    if data["labels"] < judging.LEAST_LABELS:
        return f"Nothing was applied: the user has not yet settled {judging.LEAST_LABELS} pairs."
    return "Nothing was applied: the verdicts did not agree well enough with the user's own."


@operation(
    _render_round,
    writes=True,
    answers=Param("Each {item, verdict}", "array", required=True, takes_objects=True),
)
def loop_judge(context: Context, answers: list[object]) -> Data:
    """Give a verdict on every item of loop_queue. They count only if they agree with the user's own."""
    verdicts = {}
    for each in answers:
        given = (
            each
            if isinstance(each, dict)
            else dict(zip(("item", "verdict"), str(each).replace(":", " ").split(), strict=False))
        )
        if given.get("verdict") not in pairs.VERDICTS:
            raise Misuse(
                f"Each answer is {{item, verdict}}, and a verdict one of {', '.join(pairs.VERDICTS)}."
            )
        verdicts[str(given.get("item"))] = str(given["verdict"])

    def answer(knowledge: Knowledge) -> Data:
        with knowledge.writing(store := knowledge.store()):
            done = judging.judge(store, verdicts)
        return {"counted": done.counts, "labels": done.labels, "applied": done.applied}

    return context.from_knowledge(answer)


def _render_rounds(data: Data, _room: int) -> str:
    lines = [
        f"{e['at'][:10]}: agreed on {e['agreed']} of {e['labels']}, applied {e['applied']}"
        for e in data["rounds"]
    ]
    needed = f"{judging.LEAST_LABELS}, and {judging.LEAST_AGREEMENT:.0%} agreement"
    return "\n".join([f"Pairs that you have settled: {data['labels']}. A round needs {needed}.", *lines])


@operation(_render_rounds)
def evaluator(context: Context) -> Data:
    """Show how well the weekly maintenance has agreed with you."""

    def answer(knowledge: Knowledge) -> Data:
        stores = knowledge.stores("project")
        rounds = [asdict(each) for store in stores for each in judging.rounds(store)]
        return {"labels": sum(len(judging.labels(store)) for store in stores), "rounds": rounds}

    return context.from_knowledge(answer)

"""The five questions about decisions. CannotProve means unknown, and never that something is allowed."""

import re
import shlex
from collections.abc import Callable
from dataclasses import asdict

from ...code import contracts, history
from ...core import switches
from ...core.budget import fit, fit_sections
from ...core.numbers import is_number
from ...core.operations import Data, Param, operation
from ...memory.entries import Entry
from ...memory.kinds import DECIDING_KINDS, GOVERNED
from ...memory.knowledge import Knowledge
from ...memory.search import Query
from ...memory.store import Where
from ...watch.decisions import commits
from .. import describe
from ..context import Context
from ..memory.serving import QUOTED, entry_line, entry_text, find, one_line, served
from . import checking
from .bearing import binding_at, decisions_about, locate

_DECISION = Param(
    "Its id, ADR-7, its document, words of it, or a name or file:line that it is about",
    required=True,
    takes_number=True,
)
_SYMBOL = Param("A name, file:line, or a file", required=True, takes_number=True)
_WORST_FIRST = ("ViolatedAt", "CannotProve", "Held")
_COMMITS, _FILES, _FIELD_CHARS, _BODY_CHARS = 6, 4, 400, 240


class _CannotProve(Exception):
    pass


def _asking(context: Context, answer: Callable[[Knowledge], Data]) -> Data:
    if not switches.is_on(context.workspace, "decisions"):
        return {"label": "unavailable", "reason": "Decision memory is off: `cortex config set decisions on`."}

    def with_commits(knowledge: Knowledge) -> Data:
        if switches.is_on(context.workspace, "capture"):
            commits.take_in(knowledge)
        try:
            return answer(knowledge)
        except _CannotProve as unknown:
            return {"label": "CannotProve", "verdict": "CannotProve", "reason": str(unknown)}

    return context.from_knowledge(with_commits)


def _rendering(render: Callable[[Data, int], str]) -> Callable[[Data, int], str]:
    def or_the_reason(data: Data, room: int) -> str:
        return f"{data['label']}: {data['reason']}" if "fact_status" not in data else render(data, room)

    return or_the_reason


def _decision_text(entry: Data) -> str:
    """With who made it, since what was only overheard binds nobody."""
    text = entry_text(entry, _FIELD_CHARS)
    where = f"commit {entry['commit'][:10]}" if "commit" in entry else entry.get("document", "")
    origin = one_line(", ".join(filter(None, [str(entry.get("decided_by", "")), str(where)])))
    return f"{text}\n  from: {origin}" if origin else text


# What was decided


def _render_hits(data: Data, room: int) -> str:
    return fit([QUOTED, *map(_decision_text, data["hits"])], room, "hits", "narrow the query")


@operation(
    _rendering(_render_hits),
    query=Param(),
    top_k=Param(type="integer"),
    min_score=Param("From 0 to 1", "number", minimum=0),
)
def recall_decision(context: Context, query: str = "", top_k: int = 10, min_score: float = 0) -> Data:
    """What was decided or banned about a subject. Call before you choose a library or a pattern."""

    def answer(knowledge: Knowledge) -> Data:
        asked = (Query(query, Where(kinds), top_k) for kinds in (DECIDING_KINDS, ("turn",))) if query else ()
        hits = [
            hit for each in asked for hit in find(context, knowledge, each).hits if hit.score >= min_score
        ][:top_k]
        if query and not hits and not knowledge.stores("project"):
            raise _CannotProve("This workspace has no store. After `cortex init`, its commits are searched.")
        if not hits:
            raise _CannotProve("No recorded decision is about that." if query else "The query is empty.")
        rows = [
            row
            | {
                "score": hit.score,
                "proof_path": hit.why,
                "node": "conversation" if row["kind"] == "turn" else "decision",
            }
            for row, hit in zip(served(context, knowledge, (hit.entry for hit in hits)), hits, strict=True)
        ]
        return {"label": "Evidence", "fact_status": "StatisticallyRanked", "hits": rows}

    return _asking(context, answer)


def _decisions_named(context: Context, knowledge: Knowledge, name: str) -> list[Entry]:
    number = name.strip().removeprefix("#")
    if number.isdecimal():
        found = [entry] if is_number(number) and (entry := knowledge.with_id(int(number))) else []
    elif record := re.fullmatch(r"(?i)ADR[ #-]*+(?:0(?=\d))*+(\d++)", number):
        decisions = knowledge.entries(Where(("decision",), statuses=()))
        found = [each for each in decisions if commits.number_of(each) == record[1]]
    else:
        governed = knowledge.entries(Where(DECIDING_KINDS, statuses=(), sources=(GOVERNED,)))
        found = [each for each in governed if name in (each.content.key, each.content.fields.get("document"))]
        found = found or decisions_about(context, knowledge, locate(context, name)["places"])
        found = found or [
            hit.entry for hit in find(context, knowledge, Query(name, Where(DECIDING_KINDS), 1)).hits
        ]
    if not found:
        raise _CannotProve(f"No decision is known as `{one_line(name, 60)}`: recall_decision finds one.")
    if found[0].content.kind not in DECIDING_KINDS:
        raise _CannotProve(f"#{found[0].id} is a {found[0].content.kind}, not a decision.")
    return found


def _note_others(context: Context, found: list[Entry], shown: Entry) -> None:
    if others := [f"#{each.id}" for each in found if each is not shown]:
        context.notes.append(f"Also about that: {' '.join(others[:_COMMITS])}.")


def _render_verdict(data: Data, room: int) -> str:
    lines = [
        f"{data['verdict']}: {entry_line(data['decision'])}",
        *(line for each in data["contracts"] for line in checking.verdict_lines(each)),
    ]
    advice = ["Show the user, rather than mend it in silence."] if data["verdict"] == "ViolatedAt" else []
    return fit([*lines, *advice], room)


@operation(_rendering(_render_verdict), decision_id=_DECISION)
def verify_intent(context: Context, decision_id: str) -> Data:
    """Whether the code still keeps a decision: Held, ViolatedAt a place and a commit, or CannotProve."""

    def answer(knowledge: Knowledge) -> Data:
        found = _decisions_named(context, knowledge, decision_id)
        rows = checking.verdicts(context, [each for each in found if each.content.status == "active"])
        # Of several decisions, the one that fares worst: Held must not hide another's violation.
        worst = min(rows, key=lambda row: _WORST_FIRST.index(row["status"]), default=None)
        entry = next(each for each in found if not worst or each.id == worst["id"])
        _note_others(context, found, entry)
        if entry.content.status != "active":
            raise _CannotProve(f"#{entry.id} is {entry.content.status}, so it binds nothing.")
        if not worst:
            raise _CannotProve(
                f"#{entry.id} has no contract, so there is nothing to check.{_how_to_give_one(entry)}"
            )
        verdict, verdicts = worst["status"], [row for row in rows if row["id"] == entry.id]
        label = "CannotProve" if verdict == "CannotProve" else "Verdict"
        decision = served(context, knowledge, [entry])[0]
        return {
            "label": label,
            "verdict": verdict,
            "fact_status": "DeterministicallyDerived",
            "decision": decision,
            "contracts": verdicts,
        }

    return _asking(context, answer)


def _how_to_give_one(entry: Entry) -> str:
    proposed = contracts.proposed_in("\n".join(entry.content.texts().values()))[:1]
    command = f"cortex update {entry.id} --contracts"
    if entry.head.source == GOVERNED:
        command = f"cortex govern add {shlex.quote(entry.content.key or '')} --contract"
    return "".join(f" The user can give it one: {command} {shlex.quote(each)}" for each in proposed)


def _commit_line(commit: Data) -> str:
    return one_line(f"{commit['hash'][:10]} {commit['at'][:10]} {commit['author']}: {commit['subject']}")


def _render_arc(data: Data, room: int) -> str:
    lines = [entry_line(data["decision"])]
    for each in data["episodes"]:
        what = _commit_line(each["commit"]) if each["commit"] else f"edit {each['at'][:10]}"
        lines.append(f"  {what} ({describe.some(each['files'], _FILES)}): {each['why']}")
    return fit(lines, room, "episodes")


@operation(_rendering(_render_arc), decision_id=_DECISION)
def get_arc(context: Context, decision_id: str) -> Data:
    """The edits and commits that carried a decision out."""

    def answer(knowledge: Knowledge) -> Data:
        entry, *others = _decisions_named(context, knowledge, decision_id)
        _note_others(context, others, entry)
        episodes = commits.arc(knowledge.entry(entry.id)[0], entry, context.workspace.root)
        if not episodes:
            raise _CannotProve(f"No edit or commit that we can see names #{entry.id} or touches its code.")
        found = {
            "decision": served(context, knowledge, [entry])[0],
            "episodes": [asdict(each) for each in episodes],
        }
        return {"label": "Evidence", "fact_status": "DeterministicallyDerived", **found}

    return _asking(context, answer)


# What bears on a piece of code


def _subject(context: Context, name: str) -> Data:
    located = locate(context, name.strip())
    if not located["subject"]:
        raise _CannotProve(
            " ".join([f"No item or file is called `{one_line(name, 60)}`.", *located["hints"]])
        )
    if located["others"]:
        context.notes.append(
            f"It has namesakes, which file:line picks: {describe.some(located['others'], _FILES)}."
        )
    return located


def _subject_line(subject: Data) -> str:
    return f"{subject['qualified']} {subject['file']}:{subject['line']}-{subject['end_line']}".lstrip()


def _render_why(data: Data, room: int) -> str:
    def commit_text(commit: Data) -> str:
        body = one_line(commit["body"], _BODY_CHARS)
        return f"  {_commit_line(commit)}" + (f"\n    {body}" if body else "")

    heading = _subject_line(data["subject"])
    sections = [
        [QUOTED, *map(_decision_text, data["decisions"])],
        ["Its commits, the last first:", *map(commit_text, data["commits"])],
    ]
    return "\n".join([heading, *fit_sections(sections, room - len(heading))])


@operation(_rendering(_render_why), symbol_id=_SYMBOL)
def why_is_this_here(context: Context, symbol_id: str) -> Data:
    """The decisions and commits behind a piece of code. Call before you remove something odd."""

    def answer(knowledge: Knowledge) -> Data:
        located, root = _subject(context, symbol_id), context.workspace.root
        subject = located["subject"]
        made_by = history.of_lines(
            root, subject["file"], subject["line"], subject["end_line"], _COMMITS * _COMMITS
        )
        made_by[_COMMITS - 1 : -1] = []  # the last few, and the one that began it
        hashes = {each.hash for each in made_by}
        stated = [
            e
            for e in knowledge.entries(Where(("decision",), sources=("commit",)))
            if e.content.fields.get("commit") in hashes
        ]
        decisions = {
            each.id: each for each in [*decisions_about(context, knowledge, located["places"]), *stated]
        }
        if not (decisions or made_by):
            raise _CannotProve(f"No decision names {_subject_line(subject)}, and git has no history of it.")
        if made_by and history.is_shallow(root):
            context.notes.append(
                "This clone is shallow, so the earliest commit shown may not be the one that began it."
            )
        found = {
            "decisions": served(context, knowledge, decisions.values()),
            "commits": [asdict(each) for each in made_by],
        }
        return {"label": "Evidence", "fact_status": "Observed", "subject": subject, **found}

    return _asking(context, answer)


def _render_contracts(data: Data, room: int) -> str:
    blocks = [
        "\n  ".join(
            [entry_line(each), *map(one_line, each["binding"] or ["(no contract that can be checked)"])]
        )
        for each in data["contracts"]
    ]
    return fit([_subject_line(data["subject"]), *blocks], room, "decisions")


@operation(_rendering(_render_contracts), symbol_id=_SYMBOL)
def governing_contracts(context: Context, symbol_id: str) -> Data:
    """The contracts that bind a piece of code."""

    def answer(knowledge: Knowledge) -> Data:
        subject = _subject(context, symbol_id)["subject"]
        found = binding_at(knowledge, subject["file"], subject["qualified"])
        if not found:
            raise _CannotProve(
                f"No recorded contract binds {_subject_line(subject)}. There may be unwritten ones."
            )
        rows = served(context, knowledge, (entry for entry, _ in found))
        bound = [row | {"binding": binding} for row, (_, binding) in zip(rows, found, strict=True)]
        return {
            "label": "Evidence",
            "fact_status": "DeterministicallyDerived",
            "subject": subject,
            "contracts": bound,
        }

    return _asking(context, answer)

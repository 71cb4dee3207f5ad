"""Where a piece of work stands, so that it survives a compaction, and what awaits the user."""

from ...core.budget import counted, fit
from ...core.operations import Data, Param, operation
from ...memory.curation import review
from ...memory.entries import Content
from ...memory.knowledge import Knowledge
from ...memory.store import Where
from ..context import Context
from . import task
from .record import render_saved, saved_data, stale_data
from .serving import FIELD_CHARS, QUOTED, entry_data, entry_line, one_line

_REVIEW_HEADING = "AWAITING YOUR REVIEW"
_WHY_CHARS = 200
_QUESTIONS = 5  # the latest
_OF_A_CHECKPOINT = {
    "objective": Param(required=True),
    "verified_evidence": Param(),
    "remaining_gaps": Param(),
    "next_action": Param(),
    "prohibited_repetition": Param("What not to try again"),
}


@operation(render_saved, _OF_A_CHECKPOINT, writes=True)
def set_checkpoint(context: Context, **record: object) -> Data:
    """Save where long work stands, for after a compaction or for the next session."""
    filed = {"kind": "checkpoint", "session": context.session, "key": context.session or "command-line"}
    return context.from_knowledge(
        lambda knowledge: saved_data(knowledge.save(Content.of(record | filed), context.source), record)
    )


def checkpoint_data(knowledge: Knowledge, session: str | None = None) -> Data | None:
    where = Where(("checkpoint",), sessions=(session,) if session else ())
    for entry in knowledge.newest(where, 1, "project"):
        return entry_data(entry) | {"version": len(knowledge.store().revisions(entry.uid))}
    return None


def checkpoint_text(checkpoint: Data) -> str:
    said = [name for name in _OF_A_CHECKPOINT if checkpoint.get(name)]
    lines = [f"  {name}: {one_line(str(checkpoint[name]), FIELD_CHARS)}" for name in said]
    heading = (
        f"#{checkpoint['id']} checkpoint (version {checkpoint['version']}, {checkpoint['updated_at'][:16]}Z):"
    )
    return "\n".join([heading, *(lines or [f"  {one_line(checkpoint['title'])}"])])


def _render_checkpoint(data: Data, _room: int) -> str:
    if data["checkpoint"]:
        return f"{QUOTED}\n{checkpoint_text(data['checkpoint'])}"
    if data["has_earlier"]:
        return 'This session has no checkpoint. get_checkpoint(scope: "any") gives an earlier session\'s.'
    return "There is no checkpoint."


@operation(_render_checkpoint, scope=Param(choices=("session", "any")))
def get_checkpoint(context: Context, scope: str = "session") -> Data:
    """The last checkpoint of this session, or of any."""

    def answer(knowledge: Knowledge) -> Data:
        found = checkpoint_data(knowledge, context.session if scope == "session" else None)
        return {"checkpoint": found, "has_earlier": not found and bool(checkpoint_data(knowledge))}

    return context.from_knowledge(answer)


def _render_start(data: Data, room: int) -> str:
    earlier = f"\nThe last checkpoint:\n{checkpoint_text(data['checkpoint'])}" if data["checkpoint"] else ""
    earlier = fit(earlier.split("\n"), room // 3)
    return task.render_context(data, room - len(earlier)) + earlier


@operation(
    _render_start,
    default_chars=task.get_context.default_chars,
    task=Param(required=True),
    mode=Param("Accepted; no lookup waits for another"),
)
def begin_protocol_session(context: Context, **given: str) -> Data:
    """get_context for the task, and the last checkpoint."""
    last = context.from_knowledge(lambda knowledge: {"checkpoint": checkpoint_data(knowledge)})
    return last | task.get_context.run(context, given["task"])


def waiting_data(knowledge: Knowledge) -> Data:
    """What only the user can settle, and the challenges that the agent has left open."""
    matters = review.awaiting(knowledge)
    return {
        "review": [
            entry_data(each.entry)
            | {"why": each.why, "command": each.command, "other": each.other and entry_data(each.other)}
            for each in matters
        ],
        "questions": [
            entry_data(each) for store in knowledge.stores() for each in review.open_questions(store)
        ],
    }


def waiting_lines(data: Data, most_questions: int = _QUESTIONS) -> list[str]:
    matters = [
        f"{entry_line(e)} ({e['kind']} {one_line(e['why'], _WHY_CHARS)}): {e['command']}"
        for e in data["review"]
    ]
    questions = [entry_line(each) for each in data["questions"][-most_questions:]]
    if earlier := len(data["questions"]) - len(questions):
        questions.append(f"… {earlier:,} more: `cortex review` lists them all.")
    return [
        *([_REVIEW_HEADING, *matters] if matters else []),
        *(["Open challenges, for resolve_challenge", *questions] if questions else []),
    ]


def _render_health(data: Data, room: int) -> str:
    lines = [", ".join(counted(n, kind) for kind, n in data["counts"].items()) or "Nothing is recorded yet."]
    if data["stale"]:
        stale = counted(len(data["stale"]), "entry")
        lines.append(f"The code has changed under {stale}: knowledge_drift says how.")
    if data["checkpoint"]:
        lines.append(f"Last checkpoint: {entry_line(data['checkpoint'])}")
    return fit([*lines, *waiting_lines(data)], room, "lines", "run `cortex review`")


@operation(_render_health)
def get_session_health(context: Context) -> Data:
    """What the store holds, what has gone stale, and what awaits the user's review."""

    def answer(knowledge: Knowledge) -> Data:
        return {
            "counts": dict(knowledge.counts().most_common()),
            "stale": [each["id"] for each in stale_data(context, knowledge)["entries"]],
            "checkpoint": checkpoint_data(knowledge),
        } | waiting_data(knowledge)

    return context.from_knowledge(answer)

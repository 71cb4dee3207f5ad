"""What awaits the user, and accepting or dismissing a proposal."""

from ...core.errors import Misuse
from ...core.operations import Data, Param, operation
from ...memory.curation import disputes
from ...memory.entries import Content
from ...memory.knowledge import Knowledge
from ..context import Context
from . import record, session
from .serving import ID, entry_line, entry_text, served


def _how_to_close(challenge: int | str) -> str:
    command = f"cortex resolve-challenge {challenge}"
    return f"`{command} not_a_challenge`, or `{command} user_right|agent_right --subject … --evidence …`"


def _render_review(data: Data, _room: int) -> str:
    lines = session.waiting_lines(data, most_questions=len(data["questions"]))
    if data["questions"]:
        lines.append(f"To close one: {_how_to_close('ID')}")
    return "\n".join(lines) or "Nothing awaits your review."


@operation(_render_review)
def review(context: Context) -> Data:
    """Show what awaits your review."""
    return context.from_knowledge(session.waiting_data)


def _render_disputed(data: Data, room: int) -> str:
    return "\n".join(entry_text(each, room) for each in data["entries"]) or "No entry is disputed."


@operation(_render_disputed)
def disputed(context: Context) -> Data:
    """Show the entries that an event has put in doubt."""

    def answer(knowledge: Knowledge) -> Data:
        found = {
            entry.id: entry for store in knowledge.stores() for entry, _ in disputes.open_disputes(store)
        }
        return {"entries": served(context, knowledge, found.values())}

    return context.from_knowledge(answer)


@operation(
    lambda data, _room: f"Accepted {entry_line(data['entry'])}",
    dict.fromkeys(
        ("name", "intent", "description", "wrong", "correct"), Param("Instead of what was proposed")
    ),
    id=ID,
)
def crystallize(context: Context, id: int, **changes: str) -> Data:
    """Accept a proposal."""
    return _settle(context, id, changes | {"status": "active"}, "accepted")


@operation(lambda data, _room: f"Dismissed {entry_line(data['entry'])}", id=ID)
def dismiss(context: Context, id: int) -> Data:
    """Turn a proposal down."""
    return _settle(context, id, {"status": "retracted"}, "dismissed")


def _settle(context: Context, entry_id: int, changes: Data, reason: str) -> Data:
    def of_a_proposal(content: Content) -> Data:
        if content.kind == "question" and content.status == "active":
            raise Misuse(f"Entry {entry_id} is a challenge. To close it: {_how_to_close(entry_id)}")
        if content.status != "staged":
            raise Misuse(
                f"Entry {entry_id} is {content.status}, not a proposal: `cortex review` shows those."
            )
        if (
            content.kind == "trap"
            and changes["status"] == "active"
            and "correct" not in content.fields | changes
        ):
            raise Misuse("A trap needs --correct: what to do instead.")
        return changes

    return context.from_knowledge(
        lambda knowledge: record.saved_data(
            knowledge.update(entry_id, of_a_proposal, context.source, reason), changes
        )
    )

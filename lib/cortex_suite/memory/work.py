"""Plans and debt. An imported one may lack any of its fields."""

from datetime import date
from typing import Any

from .entries import Entry
from .kinds import KINDS
from .knowledge import Knowledge
from .store import Where


def standing_of(entry: Entry) -> str:
    return str(entry.content.fields.get("standing", KINDS[entry.content.kind].standings[0]))


def steps_of(plan: Entry) -> list[dict[str, Any]]:
    steps = plan.content.fields.get("steps")
    return [each for each in steps if isinstance(each, dict)] if isinstance(steps, list) else []


def active_plans(knowledge: Knowledge) -> list[Entry]:
    """The newest first. One that has failed its checks is not finished."""
    return [
        each
        for each in knowledge.entries(Where(("plan",)))[::-1]
        if standing_of(each) in ("executing", "failed")
    ]


def debts(knowledge: Knowledge) -> list[Entry]:
    """The gravest first, then the earliest due."""
    return sorted(
        knowledge.entries(Where(("debt",))),
        key=lambda debt: [str(debt.content.fields.get(name, "~")) for name in ("severity", "due")],
    )


def is_overdue(debt: Entry) -> bool:
    return standing_of(debt) != "resolved" and str(debt.content.fields.get("due", "~")) < str(date.today())

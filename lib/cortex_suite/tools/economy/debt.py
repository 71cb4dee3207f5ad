"""Technical debt: a shortcut with a date to repay it by, tied to the code where it was taken."""

from collections import Counter
from datetime import date, timedelta

from ...core import jsonc
from ...core.budget import fit
from ...core.errors import Failure, Misuse
from ...core.operations import Data, Param, operation
from ...core.times import age_in_seconds
from ...memory import exchange, work
from ...memory.entries import Content, derived_uid
from ...memory.knowledge import Knowledge
from ...memory.past import time_of
from ...memory.store import Where
from ..context import Context
from ..memory import record
from ..memory.serving import ID, entry_line, one_line, served, warnings

_SEVERITIES = ("p0", "p1", "p2")
_USUAL_DAYS = 14
_OF_A_DEBT = {
    "description": Param("The shortcut, naming its code", required=True),
    "severity": Param("Default: P1", choices=_SEVERITIES),
    "due": Param(f"A date, or a span such as 30d. Default: {_USUAL_DAYS}d"),
    "files": Param(type="array"),
    "token_cost": Param("What repaying it will take", "integer", minimum=0),
}


def _debt_of(description: str, severity: str = "p1", due: str = f"{_USUAL_DAYS}d", **rest: object) -> Content:
    try:
        span = age_in_seconds(due.removeprefix("+"))
        day = date.fromisoformat(due[:10]) if span is None else date.today() + timedelta(seconds=span)
    except (ValueError, OverflowError):
        raise Misuse(f"`due` must be a date such as {date.today()}, or a span such as 30d.") from None
    return Content.of(
        {
            "kind": "debt",
            "title": description,
            "severity": severity.upper(),
            "due": str(day),
            "status": "open",
        }
        | rest
    )


@operation(record.render_saved, _OF_A_DEBT, writes=True)
def add_debt(context: Context, **given: str) -> Data:
    """Record a shortcut that must be repaid."""
    return context.from_knowledge(
        lambda knowledge: record.saved_data(knowledge.save(_debt_of(**given), context.source), given)
    )


def _render_debts(data: Data, room: int) -> str:
    blocks = []
    for debt in data["debts"]:
        facts = [
            debt.get("severity"),
            debt["standing"],
            debt.get("due") and f"{'overdue since' if debt['overdue'] else 'due'} {debt['due']}",
        ]
        blocks.append(
            "\n".join(
                [
                    f"{entry_line(debt)} ({one_line(', '.join(map(str, filter(None, facts))))})",
                    *warnings(debt),
                ]
            )
        )
    return fit(blocks, room, "debts") or "No such debt is recorded."


@operation(
    _render_debts,
    overdue=Param("Only what is overdue", "boolean"),
    all=Param("What is resolved too", "boolean"),
)
def list_debt(context: Context, overdue: bool = False, all: bool = False) -> Data:
    """The debt that is not yet repaid, the gravest and then the oldest first."""

    def answer(knowledge: Knowledge) -> Data:
        debts = [each for each in work.debts(knowledge) if all or work.standing_of(each) != "resolved"]
        debts = [each for each in debts if work.is_overdue(each) or not overdue]
        rows = zip(served(context, knowledge, debts), debts, strict=True)
        return {
            "debts": [
                row | {"standing": work.standing_of(e), "overdue": work.is_overdue(e)} for row, e in rows
            ]
        }

    return context.from_knowledge(answer)


@operation(
    lambda data, _room: f"{entry_line(data['entry'])}: {data['entry']['standing']}",
    writes=True,
    id=ID,
    status=Param(required=True, choices=("open", "in_progress", "resolved")),
)
def update_debt(context: Context, id: int, status: str) -> Data:
    """Say how far repaying a debt has got."""
    return context.from_knowledge(
        lambda knowledge: record.saved_data(
            knowledge.update(id, {"standing": status}, context.source, kind="debt"), {}
        )
    )


@operation(
    lambda data, _room: ", ".join(f"{name} {value:,}" for name, value in data.items() if name != "notes")
)
def debt_stats(context: Context) -> Data:
    """Count the debt by state, and add up what the unpaid will cost."""

    def answer(knowledge: Knowledge) -> Data:
        debts = knowledge.entries(Where(("debt",)))
        states = Counter(open=0, in_progress=0, resolved=0)
        states.update(map(work.standing_of, debts))
        costs = [
            each.content.fields.get("token_cost") for each in debts if work.standing_of(each) != "resolved"
        ]
        unpaid = sum(cost for cost in costs if isinstance(cost, int))
        return {
            "total": len(debts),
            **states,
            "overdue": sum(map(work.is_overdue, debts)),
            "token_cost": unpaid,
        }

    return context.from_knowledge(answer)


@operation(
    lambda data, _room: "{created:,} created, {unchanged:,} known already".format(**data),
    file=Param(required=True),
)
def import_debt(context: Context, file: str) -> Data:
    """Take in a debt.json."""
    document = jsonc.read(file)
    if not (isinstance(document, dict) and isinstance(document.get("debts"), list)):
        raise Failure(f'{file} must hold {{"debts": […]}}.')
    renamed, arrivals = {"repayment_date": "due", "files_affected": "files"}, []
    for position, debt in enumerate(document["debts"], start=1):
        try:
            if not isinstance(debt, dict):
                raise Misuse("it must be an object.")
            given = {renamed.get(name, name): value for name, value in debt.items()}
            if isinstance(given.get("due"), int):  # in milliseconds
                given["due"] = time_of(str(given["due"]))
            checked = add_debt.checked({name: value for name, value in given.items() if name in _OF_A_DEBT})
            content = _debt_of(**checked, status=given.get("status", "open"))
        except Misuse as error:
            raise Failure(f"Nothing was imported from {file}: debt {position}: {error}") from None
        arrivals.append(exchange.Arrival(content, derived_uid("debt", given.get("id"), content.heading)))
    return context.from_knowledge(lambda knowledge: dict(exchange.take_in(knowledge, arrivals)))

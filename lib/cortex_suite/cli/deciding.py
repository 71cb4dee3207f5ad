"""Commands about decisions."""

from ..core.commands import Program
from ..tools.decisions import asking, upkeep
from . import checking, governing
from .shared import offer


def add_commands(program: Program) -> None:
    offer(program, "why symbol_id", asking.why_is_this_here, "pay.py:14")
    governing.add_commands(program)
    checking.add_commands(program)
    decisions = program.command("decisions", "find, verify and trace decisions", "cortex decisions status")
    offer(decisions, "status", upkeep.decision_status)
    offer(decisions, "recall query", asking.recall_decision, '"job queue"')
    offer(decisions, "verify decision_id", asking.verify_intent, "12")
    offer(decisions, "arc decision_id", asking.get_arc, "12")
    offer(decisions, "contracts symbol_id", asking.governing_contracts, "charge_card")
    offer(program, "debug", upkeep.debug)
    offer(program, "reset", upkeep.reset, "--yes")

"""Commands for plans and debt."""

from difflib import get_close_matches

from ..core.commands import Arguments, Program
from ..core.errors import Misuse
from ..core.numbers import is_number
from ..tools.economy import debt, plans
from ..tools.memory import naming
from .shared import context_of, given_to, offer, show

_PLAN_COMMANDS = {
    "list": "cortex plan list",
    "ls": "cortex plan list",
    "done": "cortex plan done ID STEP…",
    "exec": "cortex exec ID",
    "verify": "cortex verify ID",
}


def plan(arguments: Arguments) -> None:
    context, (first, *rest) = context_of(arguments), arguments.task
    if arguments.task == ["list"]:
        return show(arguments, plans.list_plans.run(context), plans.list_plans.render)
    if first == "done" and rest[1:] and is_number(rest[0].removeprefix("#")):
        data = plans.complete_steps.run(context, naming.id_of(context, rest[0]), rest[1:])
        return show(arguments, data, plans.complete_steps.render)
    if meant := _command_meant(arguments.task):
        raise Misuse(f"Did you mean `{meant}`? To plan a task, describe it in more words.")
    given = given_to(plans.plan, arguments, task=" ".join(arguments.task))
    return show(arguments, plans.plan.run(context, **given, checks=arguments.checks), plans.plan.render)


def _command_meant(words: list[str]) -> str | None:
    """If these are a slip for a command, rather than a task: one word like its name, and perhaps numbers."""
    first, *rest = (word.lower() for word in words)
    if not all(is_number(word.lstrip("#")) or word == "all" for word in rest):
        return None
    transposed = [name for name in _PLAN_COMMANDS if sorted(name) == sorted(first)]
    near = transposed or get_close_matches(first, _PLAN_COMMANDS, cutoff=0.8)
    return _PLAN_COMMANDS[near[0]] if near else None


def verify(arguments: Arguments) -> int:
    context = context_of(arguments)
    data = plans.verify.run(context, naming.id_of(context, arguments.id), arguments.checks)
    show(arguments, data, plans.verify.render)
    return 0 if data["passed"] else 1


def add_commands(program: Program) -> None:
    planning = program.command(
        "plan",
        "lay out a task's steps and their cost",
        'cortex plan "refund in pence" --check "make test"',
        plan,
    )
    planning.option("task", nargs="+", help="or `list`, or `done ID STEP…`")
    planning.takes_params({name: param for name, param in plans.plan.params.items() if name != "task"})
    offer(program, "exec id", plans.start_plan, "12")
    verifying = program.command("verify", "run a plan's checks", "cortex verify 12", verify)
    verifying.option("id")
    for command in (planning, verifying):
        command.option(
            "--check",
            dest="checks",
            action="append",
            metavar="COMMAND",
            help="must exit 0 for the plan to pass",
        )

    debts = program.command("debt", "record and repay shortcuts", "cortex debt list --overdue")
    offer(debts, "add description", debt.add_debt, '"load_rows reads the file twice" --due 30d')
    offer(debts, "list", debt.list_debt)
    offer(debts, "start id", debt.update_debt, "12", about="mark it as being repaid", status="in_progress")
    offer(debts, "resolve id", debt.update_debt, "12", about="mark it as repaid", status="resolved")
    offer(debts, "stats", debt.debt_stats)
    offer(debts, "import file", debt.import_debt, ".cortex/debt.json")
    debts.by_default("list")

"""CX-LINK's commands. Their flags are its fields in kebab case."""

import sys
from argparse import SUPPRESS

from ..core.commands import Arguments, Program
from ..tools.cxlink import agents, asking, branching, compaction, evolving, ingesting, memories
from ..tools.memory import task
from . import compaction_report
from .shared import context_of, given_to, offer, path_of, show

# The parameters of `context` that ask for a compiled text. It had the others already.
_COMPILING = {
    name: param for name, param in asking.context_.params.items() if name not in ("query", "branch", "asOf")
}


def ingest(arguments: Arguments) -> None:
    operation = ingesting.cortexa_ingest
    named = {name: getattr(arguments, name) for name in ("path", "chatRoot")}
    paths = {name: path_of(arguments, path) for name, path in named.items() if path}
    data = operation.run(context_of(arguments), **given_to(operation, arguments, **paths))
    show(arguments, data, operation.render)


def context(arguments: Arguments) -> None:
    """Without CX-LINK's flags it is `get_context`, whose JSON gains CX-LINK's fields."""
    place, briefing = context_of(arguments), task.get_context
    is_compiled = any(getattr(arguments, name) is not None for name in _COMPILING)
    given, data = given_to(briefing, arguments), {}
    if is_compiled or arguments.format == "json":
        asked = given_to(asking.context_, arguments, query=arguments.hint)
        data = asking.context_.run(place, **asked, asOf=arguments.as_of or "")
    if not is_compiled:
        show(
            arguments,
            data | briefing.run(place, **given),
            briefing.render,
            briefing.budget(given) or sys.maxsize,
        )
    elif arguments.format == "json":
        show(arguments, data, asking.render_context)
    else:
        print(data["context"])
        for note in data["notes"]:  # apart, since the text is within its limit without them
            print(note, file=sys.stderr)


def _takes_no(command: Program, flag: str, name: str) -> None:
    command.option(flag, dest=name, action="store_false", default=None)


def _takes_apply(command: Program) -> None:
    command.option(
        "--apply", dest="dryRun", action="store_false", default=None, help="it is a dry run otherwise"
    )


def add_commands(program: Program) -> None:
    taking = program.command(
        "ingest", "refresh the index, and take in this workspace's chats", "cortex ingest", ingest
    )
    taking.takes_params(ingesting.cortexa_ingest.params, ["path"])
    _takes_no(taking, "--no-include-chats", "includeChats")
    _takes_no(taking, "--no-skip-unchanged", "skipUnchanged")
    taking.parser.set_defaults(includeChats=True)

    offer(program, "query query", asking.query, '"why do refunds round down"')
    packing = program.command(
        "context",
        "start a task here: its rules, traps, limits and decisions, its code, and what changed lately",
        'cortex context "refund an order" --max-tokens 2000',
        context,
    )
    packing.takes_params({**task.get_context.params, **_COMPILING}, ["hint"])
    packing.option("--prefs", metavar="FILE", help="instead of .cortex/prefs.toml")
    offer(program, "evolve text", evolving.evolve, '"Round prices once, in Cart.total" --dry-run')
    _memory_commands(
        program.command("memory", "list, read, branch and compact entries", "cortex memory list")
    )

    running = program.command(
        "agents", "run a named chain of these operations", "cortex agents list", aliases=["agent"]
    )
    offer(running, "list", agents.cortexa_agent_list)
    _takes_apply(offer(running, "run agent text", agents.cortexa_agent_run, 'planner "add refunds"'))


def _memory_commands(memory: Program) -> None:
    listing = offer(memory, "list", memories.list_, "--limit 20")
    listing.option("projectId", nargs="?", default=SUPPRESS)
    offer(memory, "search query", asking.query, "rounding")
    offer(memory, "get|resurrect id", memories.get, "12 --full")
    offer(memory, "delete id", memories.delete, "12")
    offer(memory, "stats", compaction.cortexa_compaction_stats)
    offer(memory, "audit", compaction.cortexa_compaction_audit)
    _takes_apply(offer(memory, "backfill", compaction.cortexa_compaction_backfill, "--apply"))
    about = "the store's health and its trend"
    reporting = memory.command("dashboard", about, "cortex memory dashboard", compaction_report.report)
    compaction_report.takes_report_options(reporting)

    branches = memory.command("branch", "keep knowledge on trial apart", "cortex memory branch list")
    offer(branches, "list", branching.cortexa_branch_list)
    offer(branches, "create branch", branching.cortexa_branch_create, "trial")
    offer(branches, "merge sourceBranch targetBranch", branching.cortexa_branch_merge, "trial main")
    offer(branches, "switch toBranch", branching.cortexa_branch_switch, "trial")
    temporal = memory.command("temporal", "compare two moments", "cortex memory temporal diff --from 0")
    offer(temporal, "diff", branching.cortexa_temporal_diff, "--from 1767225600000")

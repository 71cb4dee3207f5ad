"""Commands that configure a workspace and its hosts."""

import os
import sys
from dataclasses import asdict

from .. import hosts
from ..core import workspace
from ..core.budget import counted
from ..core.commands import Arguments, Program
from ..core.errors import Failure
from ..core.operations import Data
from ..install import approvals, doctor, setup
from ..install.check_mcp import server_problems
from ..install.edits import Outcome, apply_all
from ..tools import toolboxes
from ..tools.context import Context
from ..tools.economy import configuring
from .shared import context_of, offer, repo_of, show, show_text


def make_store(place: workspace.Workspace) -> Data:
    return Context(place).closed_at_exit().from_knowledge(lambda knowledge: {"store": knowledge.store().path})


def init(arguments: Arguments) -> None:
    data = make_store(workspace.at(repo_of(arguments)))
    show_text(arguments, data, f"Knowledge is kept in {data['store']}")


def allow_rules(context: Context) -> list[str]:
    """Claude Code's names for our tools that only read."""
    servers = {"quartz-ctx": toolboxes.quartz_ctx(context), "cortex": toolboxes.cortex(context)}
    return [
        f"mcp__{name}__{tool.name}" for name, box in servers.items() for tool in box.listed if not tool.writes
    ]


def agrees(question: str) -> bool:
    try:
        return (
            sys.stdin.isatty()
            and sys.stdout.isatty()
            and input(f"{question} [Y/n] ").lower()[:1] in ("", "y")
        )
    except EOFError:
        return False


def target_of(arguments: Arguments) -> workspace.Workspace | None:
    """The workspace to set up or to leave: with --global, only one that is named."""
    if arguments.workspace:
        return workspace.at(arguments.workspace)
    return None if arguments.everywhere else workspace.find_or_new(repo_of(arguments))


def report(arguments: Arguments, outcome: Outcome) -> None:
    show_text(arguments, asdict(outcome), "\n".join(outcome.done or ["Nothing to change."]))
    if problems := outcome.problems:
        raise Failure("\n  ".join([f"{counted(len(problems), 'file')} could not be changed:", *problems]))


def set_up(arguments: Arguments) -> None:
    place = target_of(arguments)
    question = "Let Claude Code call our read-only tools without asking each time?"
    allows = arguments.allow_tools or (not arguments.dry_run and agrees(question))
    choices = setup.Choices(
        allow_rules(context_of(arguments)) if allows else [],
        arguments.instructions,
        arguments.force,
        hosts=arguments.hosts,
        mcp_tool=arguments.mcp_tool,
        with_hooks=not arguments.skip_hooks,
    )
    edits = setup.user_edits(choices) if arguments.everywhere else []
    edits += setup.workspace_edits(place, choices, hosts_too=not arguments.everywhere) if place else []
    outcome = apply_all(edits, place, dry_run=arguments.dry_run)
    if place and not arguments.dry_run:
        context = Context(place).closed_at_exit()
        moved_in = context.from_knowledge(
            lambda knowledge: {"store": knowledge.store().path, "lines": setup.move_in(knowledge)}
        )
        outcome.done.extend(moved_in["lines"])
        for name in approvals.altered_by_repository(place):
            advice = "read it before you approve our servers"
            print(f"The repository's {name} is not as setup writes it: {advice}.", file=sys.stderr)
    report(arguments, outcome)
    if not arguments.dry_run and arguments.format == "text":
        hint = "" if allows else " To spare it asking before each read-only tool: cortex setup --allow-tools"
        print(f"Ready: start Claude Code in {place.root if place else 'any project'}.{hint}")


def examine(arguments: Arguments) -> int:
    findings = doctor.examine(context_of(arguments).workspace)
    show(arguments, findings, doctor.render)
    return 1 if findings["faults"] else 0


def uninstall(arguments: Arguments) -> None:
    place, rules = target_of(arguments), allow_rules(context_of(arguments))
    edits = setup.user_removals(rules) if arguments.everywhere else []
    edits += setup.workspace_removals(place, rules) if place else []
    report(arguments, apply_all(edits, place, dry_run=arguments.dry_run))
    if place and not arguments.dry_run:
        setup.discard_what_is_derived(place)
        if os.path.exists(place.store_path) and arguments.format == "text":
            print(f"The knowledge stays in {place.store_path}")


def check_mcp(arguments: Arguments) -> None:
    if problems := server_problems(context_of(arguments).workspace):
        raise Failure(
            "\n  ".join(["The servers would not start; `cortex setup` writes their settings.", *problems])
        )
    text = "The hosts start the same two servers, and their commands exist."
    show_text(arguments, {"ok": True}, text)


def takes_hosts(command: Program) -> None:
    about = f"one of {', '.join(host.flag for host in hosts.every())}"
    command.option("--host", dest="hosts", action="append", default=[], metavar="NAME", help=about)
    command.flag("--mcp-tool", "have Claude Code's running server answer the frequent hooks")


def add_commands(program: Program) -> None:
    setting_up = program.command("setup", "configure the agent hosts", "cortex setup ~/code/app", set_up)
    leaving = program.command("uninstall", "undo setup; the knowledge stays", "cortex uninstall", uninstall)
    for command in (setting_up, leaving):
        command.option("workspace", nargs="?", help="default: the workspace or checkout that you are in")
        command.option("--global", dest="everywhere", action="store_true", help="for all of your projects")
        command.flag("--dry-run", "only say what would change")
    setting_up.flag("--allow-tools", "let Claude Code call the read-only tools without asking")
    setting_up.flag("--force", "replace other servers named cortex or quartz-ctx")
    files = {"action": "append", "default": [], "choices": setup.INSTRUCTION_FILES}
    setting_up.option("--instructions", **files, help="add a marked block about the tools to this file")
    takes_hosts(setting_up)
    setting_up.flag("--skip-hooks", "configure the servers only")
    for flag in ("--skip-build", "--skip-daemon", "--skip-docs"):
        setting_up.flag(flag, "accepted; setup builds nothing, starts no daemon and writes no docs")

    examining = program.command(
        "doctor", "run each hook and server, and name the fix", "cortex doctor", examine
    )
    examining.option("what", nargs="?", choices=("workflow",), help="accepted; everything is checked")
    starting = program.command("init", "make .cortex/ and the store, and nothing else", "cortex init", init)
    starting.flag("--force", "accepted; nothing is replaced")
    config = program.command("config", "show or change settings", "cortex config set shrink off")
    offer(config, "get key", configuring.get_setting, "max_chars")
    offer(config, "set key value", configuring.set_setting, "shrink off")
    config.by_default("get")
    program.command("check-mcp", "check the hosts' server settings", "cortex check-mcp", check_mcp)

"""Commands that configure a workspace and its hosts."""

import os
import sys
from contextlib import suppress
from pathlib import Path

from .. import hosts
from ..core import workspace
from ..core.budget import counted
from ..core.commands import Arguments, Program
from ..core.errors import Failure
from ..tools import toolboxes
from ..tools.context import Context
from ..tools.economy import configuring
from .shared import context_of, offer, show, takes_json


def init(arguments: Arguments) -> None:
    context = Context(workspace.at(arguments.repo))
    data = context.from_knowledge(lambda knowledge: {"store": knowledge.store().path})
    show(arguments, data, lambda data, _room: f"Knowledge is kept in {data['store']}")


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
    return None if arguments.everywhere else workspace.find_or_new(arguments.repo)


def report(arguments: Arguments, done: list[str], problems: list[str]) -> None:
    text = "\n".join(done or ["Nothing to change."])
    show(arguments, {"done": done, "problems": problems}, lambda _data, _room: text)
    if problems:
        raise Failure("\n  ".join([f"{counted(len(problems), 'file')} could not be changed:", *problems]))


def setup(arguments: Arguments) -> None:
    from ..install import setup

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
    outcome = setup.apply(edits, place, dry_run=arguments.dry_run)
    if place and not arguments.dry_run:
        context = Context(place).closed_at_exit()
        moved_in = context.from_knowledge(
            lambda knowledge: {"store": knowledge.store().path, "lines": setup.move_in(knowledge)}
        )
        outcome[0].extend(moved_in["lines"])
        for name in setup.altered_by_repository(place):
            advice = "read it before you approve our servers"
            print(f"The repository's {name} is not as setup writes it: {advice}.", file=sys.stderr)
    report(arguments, *outcome)
    if not arguments.dry_run and arguments.format == "text":
        hint = "" if allows else " To spare it asking before each read-only tool: cortex setup --allow-tools"
        print(f"Ready: start Claude Code in {place.root if place else 'any project'}.{hint}")


def hooks_init(arguments: Arguments) -> None:
    from ..install import setup

    place = workspace.at(arguments.root) if arguments.root else workspace.find_or_new(arguments.repo)
    choices = setup.Choices(
        force=arguments.force, hosts=arguments.hosts, shared=arguments.shared, mcp_tool=arguments.mcp_tool
    )
    outcome = setup.apply(setup.hooks_init_edits(place, choices), place, dry_run=False)
    Context(place).from_knowledge(lambda knowledge: {"store": knowledge.store().path})  # a hook makes none
    report(arguments, *outcome)


def doctor(arguments: Arguments) -> int:
    from ..install import doctor

    findings = doctor.examine(context_of(arguments).workspace)
    show(arguments, findings, doctor.render)
    return 1 if findings["faults"] else 0


def uninstall(arguments: Arguments) -> None:
    from ..install import setup

    place, rules = target_of(arguments), allow_rules(context_of(arguments))
    edits = setup.user_removals(rules) if arguments.everywhere else []
    edits += setup.workspace_removals(place, rules) if place else []
    report(arguments, *setup.apply(edits, place, dry_run=arguments.dry_run))
    if place and not arguments.dry_run:
        for disposable in (*Path(place.folder).glob("index-*.db*"), *Path(place.folder).glob("activity.db*")):
            with suppress(PermissionError):  # on Windows, while a server has it open
                disposable.unlink()
        if os.path.exists(place.store_path) and arguments.format == "text":
            print(f"The knowledge stays in {place.store_path}")


def check_mcp(arguments: Arguments) -> None:
    from ..install.check import server_problems

    if problems := server_problems(context_of(arguments).workspace):
        raise Failure(
            "\n  ".join(["The servers would not start; `cortex setup` writes their settings.", *problems])
        )
    text = "The hosts start the same two servers, and their commands exist."
    show(arguments, {"ok": True}, lambda _data, _room: text)


def remove_hooks(arguments: Arguments) -> None:
    from ..install import setup

    place = target_of(arguments)
    report(arguments, *setup.apply(setup.hook_removals(place), place, dry_run=False))


def install_hooks(arguments: Arguments) -> None:
    from ..install import setup

    place = target_of(arguments)
    edits = setup.hooks_init_edits(place, setup.Choices()) if place else setup.user_hook_edits()
    report(arguments, *setup.apply(edits, place, dry_run=False))


def hooks_status(arguments: Arguments) -> None:
    from ..install import setup

    files = [str(file.path) for file in setup.hook_files(target_of(arguments)) if file.ours()]
    advice = "`cortex doctor` runs them." if files else "None are installed: run `cortex hooks install`."
    show(arguments, {"files": files}, lambda _data, _room: "\n".join([*files, advice]))


def setup_commands(program: Program) -> None:
    setting_up = program.command("setup", "configure the agent hosts", "cortex setup ~/code/app", setup)
    leaving = program.command("uninstall", "undo setup; the knowledge stays", "cortex uninstall", uninstall)
    for command in (setting_up, leaving):
        command.option("workspace", nargs="?", help="default: the workspace or checkout that you are in")
        command.option("--global", dest="everywhere", action="store_true", help="for all of your projects")
        command.flag("--dry-run", "only say what would change")
    setting_up.flag("--allow-tools", "let Claude Code call the read-only tools without asking")
    setting_up.flag("--skip-build", "accepted; there is nothing to build")
    setting_up.flag("--force", "replace other servers named cortex or quartz-ctx")
    files = {"action": "append", "default": [], "choices": ("CLAUDE.md", "AGENTS.md")}
    setting_up.option("--instructions", **files, help="add a marked block about the tools to this file")
    hooks_only = program.command(
        "hooks-init", "install or upgrade the hooks", "cortex hooks-init --vscode", hooks_init
    )
    hooks_only.option("--root", metavar="DIR", help="default: the workspace or checkout that you are in")
    hooks_only.flag("--shared", "put Claude Code's in .claude/settings.json, to be committed")
    hooks_only.flag("--force", "write them anew, even if they are current")
    hooks_only.option(
        "--vscode", dest="hosts", action="append_const", const="vscode", default=[], help="as --host vscode"
    )
    for command in (setting_up, hooks_only):
        about = f"one of {', '.join(hosts.NAMES).replace('_', '-')}"
        command.option("--host", dest="hosts", action="append", default=[], metavar="NAME", help=about)
        command.flag("--mcp-tool", "have Claude Code's running server answer the frequent hooks")
    examining = program.command(
        "doctor", "run each hook and server, and name the fix", "cortex doctor", doctor
    )
    examining.option("what", nargs="?", choices=("workflow",), help="accepted; everything is checked")
    starting = program.command("init", "make .cortex/ and the store, and nothing else", "cortex init", init)
    starting.flag("--force", "accepted; nothing is replaced")
    setting_up.flag("--skip-hooks", "configure the servers only")
    for flag in ("--skip-daemon", "--skip-docs"):
        setting_up.flag(flag, "accepted; setup starts no daemon and writes no docs")
    hooks = program.command("hooks", "install, remove or list the hooks alone", "cortex hooks status")
    for name, run in (("install", install_hooks), ("uninstall", remove_hooks), ("status", hooks_status)):
        command = hooks.command(
            name, "say where they are" if name == "status" else f"{name} them", f"cortex hooks {name}", run
        )
        command.option(
            "--global", dest="everywhere", action="store_true", help="those for all of your projects"
        )
        command.parser.set_defaults(workspace=None)
        takes_json(command)
    config = program.command("config", "show or change settings", "cortex config set shrink off")
    offer(config, "get key", configuring.get_setting, "max_chars")
    offer(config, "set key value", configuring.set_setting, "shrink off")
    config.by_default("get")
    checking = program.command("check-mcp", "check the hosts' server settings", "cortex check-mcp", check_mcp)
    for command in (setting_up, leaving, hooks_only, examining, starting, config, checking):
        takes_json(command)

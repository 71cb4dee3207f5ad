"""Commands that install, remove and list the hooks alone."""

from ..core import workspace
from ..core.commands import Arguments, Program
from ..install import setup
from ..tools.context import Context
from .setting_up import report, takes_hosts, target_of
from .shared import repo_of, show_text


def hooks_init(arguments: Arguments) -> None:
    place = workspace.at(arguments.root) if arguments.root else workspace.find_or_new(repo_of(arguments))
    choices = setup.Choices(
        force=arguments.force, hosts=arguments.hosts, shared=arguments.shared, mcp_tool=arguments.mcp_tool
    )
    outcome = setup.apply(setup.hooks_init_edits(place, choices), place, dry_run=False)
    Context(place).from_knowledge(lambda knowledge: {"store": knowledge.store().path})  # a hook makes none
    report(arguments, *outcome)


def install_hooks(arguments: Arguments) -> None:
    place = target_of(arguments)
    edits = setup.hooks_init_edits(place, setup.Choices()) if place else setup.user_hook_edits()
    report(arguments, *setup.apply(edits, place, dry_run=False))


def remove_hooks(arguments: Arguments) -> None:
    place = target_of(arguments)
    report(arguments, *setup.apply(setup.hook_removals(place), place, dry_run=False))


def hooks_status(arguments: Arguments) -> None:
    files = [str(file.path) for file in setup.hook_files(target_of(arguments)) if file.ours()]
    advice = "`cortex doctor` runs them." if files else "None are installed: run `cortex hooks install`."
    show_text(arguments, {"files": files}, "\n".join([*files, advice]))


def add_commands(program: Program) -> None:
    command = program.command(
        "hooks-init", "install or upgrade the hooks", "cortex hooks-init --vscode", hooks_init
    )
    command.option("--root", metavar="DIR", help="default: the workspace or checkout that you are in")
    command.flag("--shared", "put Claude Code's in .claude/settings.json, to be committed")
    command.flag("--force", "write them anew, even if they are current")
    command.option(
        "--vscode", dest="hosts", action="append_const", const="vscode", default=[], help="as --host vscode"
    )
    takes_hosts(command)

    hooks = program.command("hooks", "install, remove or list the hooks alone", "cortex hooks status")
    for command in (
        hooks.command("install", "install them", "cortex hooks install", install_hooks),
        hooks.command("uninstall", "uninstall them", "cortex hooks uninstall", remove_hooks),
        hooks.command("status", "say where they are", "cortex hooks status", hooks_status),
    ):
        command.option(
            "--global", dest="everywhere", action="store_true", help="those for all of your projects"
        )
        command.parser.set_defaults(workspace=None)

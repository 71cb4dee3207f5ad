"""Commands that install, remove and list the hooks alone."""

from ..core import workspace
from ..core.commands import Arguments, Program
from ..install import setup
from ..install.edits import apply_all
from .setting_up import make_store, report, takes_hosts, target_of
from .shared import repo_of, show_text


def hooks_init(arguments: Arguments) -> None:
    place = workspace.at(arguments.root) if arguments.root else workspace.find_or_new(repo_of(arguments))
    choices = setup.Choices(
        force=arguments.force, hosts=arguments.hosts, shared=arguments.shared, mcp_tool=arguments.mcp_tool
    )
    _install(arguments, place, choices)


def install_hooks(arguments: Arguments) -> None:
    if place := target_of(arguments):
        _install(arguments, place, setup.Choices())
    else:
        report(arguments, apply_all(setup.user_hook_edits(), None))


def _install(arguments: Arguments, place: workspace.Workspace, choices: setup.Choices) -> None:
    outcome = apply_all(setup.hooks_init_edits(place, choices), place)
    make_store(place)  # a hook makes none
    report(arguments, outcome)


def remove_hooks(arguments: Arguments) -> None:
    place = target_of(arguments)
    report(arguments, apply_all(setup.hook_removals(place), place))


def hooks_status(arguments: Arguments) -> None:
    place = target_of(arguments)
    files = _files_with_hooks(place)
    if files:
        advice = "`cortex doctor` runs them."
    elif _files_with_hooks(None):
        advice = "None are installed here, but those for all of your projects run: --global lists them."
    else:
        advice = f"None are installed: run `cortex hooks install{'' if place else ' --global'}`."
    show_text(arguments, {"files": files}, "\n".join([*files, advice]))


def _files_with_hooks(place: workspace.Workspace | None) -> list[str]:
    return [str(file.path) for file in setup.hook_files(place) if file.ours()]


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

"""What all commands share: their context, their output, and an operation made into a command."""

import os
import sys

from ..code.roots import Sources
from ..core import workspace
from ..core.commands import Arguments, Program
from ..core.errors import Misuse
from ..core.operations import Data, Operation, Renderer, python_arguments, to_json, to_text
from ..tools.context import Context

_ENTRY_IDS = ("id", "by", "observation_id", "from_obs_id", "to_obs_id", "new_id", "old_id")  # or ap:12


def repo_of(arguments: Arguments) -> str:
    """A misspelt one would otherwise stand for the workspace around it."""
    if not os.path.isdir(arguments.repo):
        raise Misuse(f"--repo {arguments.repo} is not a folder.")
    return str(arguments.repo)


def path_of(arguments: Arguments, given: str) -> str:
    return os.path.abspath(os.path.join(repo_of(arguments), given))


def context_of(arguments: Arguments, source: str = "user") -> Context:
    context = Context(workspace.find(repo_of(arguments)), Sources(getattr(arguments, "sources", [])))
    context.source, context.foreign_store = source, arguments.db
    context.prefs_file = getattr(arguments, "prefs", None)
    return context.closed_at_exit()


def show(arguments: Arguments, data: Data, render: Renderer, budget: int = sys.maxsize) -> None:
    print(to_json(data) if arguments.format == "json" else to_text(render, data, budget))


def show_text(arguments: Arguments, data: Data, text: str) -> None:
    show(arguments, data, lambda _data, _room: text)


def show_answer(arguments: Arguments, tool: str, given: Data) -> None:
    """As an agent would get it."""
    from ..tools import toolboxes

    print(toolboxes.cortex(context_of(arguments)).call(tool, given | {"format": arguments.format}))


def given_to(operation: Operation, arguments: Arguments, **others: object) -> Data:
    """Its arguments, checked: the command's options of the same names, and `others`."""
    return operation.checked({name: getattr(arguments, name, None) for name in operation.params} | others)


def offer(
    program: Program,
    usage: str,
    operation: Operation,
    example: str = "",
    short: dict[str, str] | None = None,
    about: str = "",
    **fixed: object,
) -> Program:
    """A command that runs an operation. `usage` is its name, then the parameters that are not options."""
    names, *positional = usage.split()
    name, *aliases = names.split("|")
    params = {key: param for key, param in operation.params.items() if key not in fixed}

    def run(arguments: Arguments) -> None:
        from ..tools.memory import naming

        context, given = context_of(arguments), {key: getattr(arguments, key) for key in params}
        for key in _ENTRY_IDS:
            if given.get(key) and params[key].type == "integer":
                given[key] = naming.id_of(context, given[key])
        checked = operation.checked(given | {key: fixed[key] for key in operation.params.keys() & fixed})
        data = operation.run(context, **python_arguments(checked) | fixed)
        show(arguments, data, operation.render, operation.budget(checked) or sys.maxsize)

    about = about or operation.description.split(". ")[0].removesuffix(".")
    command = program.command(
        name, about[0].lower() + about[1:], f"{program.parser.prog} {name} {example}".strip(), run, aliases
    )
    command.takes_params(params, positional, short)
    return command


def takes_roots(command: Program) -> None:
    command.option(
        "-s",
        "--source",
        dest="sources",
        action="append",
        default=[],
        metavar="DIR",
        help="instead of the manifest",
    )
    for flags in (("-n", "--name"), ("--api-graph",), ("--scope",)):
        command.option(*flags, help="accepted; the index needs no such help")

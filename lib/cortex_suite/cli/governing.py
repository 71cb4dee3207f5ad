"""`cortex govern`. Its first word is a verb or a path, so its forms are not subcommands."""

import os
from argparse import REMAINDER

from ..core.commands import Arguments, Program
from ..core.errors import Misuse
from ..tools.decisions import governing
from .shared import context_of, show

_VERBS = {
    "add": governing.govern_add,
    "edit": governing.govern_edit,
    "remove": governing.govern_remove,
    "list": governing.govern_list,
}
_FLAGS = {name: f"--{name}" for name in ("type", "guidance", "scope", "ban", "exclude")}
_FLAGS |= {"contracts": "--contract", "accept_all": "--accept-all"}


def govern(arguments: Arguments) -> int:
    words = _words_of(arguments) or ["."]
    operation = _VERBS.get(words[0], governing.govern)
    form = f"`govern {words.pop(0)}`" if words[0] in _VERBS else "`govern PATH`"
    paths = [os.path.join(os.path.abspath(arguments.repo), each) for each in words]

    given = {name: value for name in _FLAGS if (value := getattr(arguments, name))}
    for name in given.keys() - operation.params.keys():
        raise Misuse(f"{form} does not take {_FLAGS[name]}: see `cortex govern --help`.")
    for name in given.keys() & {"scope", "exclude"}:
        given[name] = ",".join(given[name])
    if operation is governing.govern:
        given["paths"] = paths
    elif "path" in operation.params and len(paths) == 1:
        given["path"] = paths[0]
    elif paths or "path" in operation.params:
        raise Misuse(f"{form} takes {'one' if operation.params else 'no'} path.")

    data = operation.run(context_of(arguments), **operation.checked(given))
    show(arguments, data, operation.render)
    return 1 if data.get("counts", {}).get("refused") else 0


def _words_of(arguments: Arguments) -> list[str]:
    """Options may stand between them, as in `add --ban PATH`, so what follows each is parsed again."""
    words = []
    while arguments.words:
        word, *rest = arguments.words
        words += [] if word == "--" else [word]
        arguments.parser.parse_args(rest, arguments)
    return words


def add_commands(program: Program) -> None:
    command = program.command(
        "govern", "make ADRs and rule files govern", "cortex govern docs/adr --accept-all", govern
    )
    command.option(
        "words",
        nargs=REMAINDER,
        metavar="PATH",
        help="files, folders or globs to preview; or `add PATH`, `edit PATH`, `remove PATH`, `list`",
    )
    command.option("--exclude", action="append", metavar="A,B", help="leave out paths that contain these")
    command.flag("--accept-all", "store what the preview shows")
    command.takes_params({name: governing.ASSERTION[name] for name in ("type", "guidance", "ban")})
    command.option("--scope", action="append", help=governing.ASSERTION["scope"].about)
    command.option(
        "--contract", dest="contracts", action="append", metavar="TEXT", help="such as `no import moment`"
    )
    command.parser.usage = "%(prog)s [PATH… | add PATH | edit PATH | remove PATH | list] [OPTIONS]"

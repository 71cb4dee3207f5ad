"""Commands that save tokens."""

import sys
from argparse import REMAINDER
from pathlib import Path

from ..core import workspace
from ..core.commands import Arguments, Program
from ..core.errors import Misuse
from ..tools.economy import tidying, tokens
from .shared import context_of, offer, repo_of, show


def relay(arguments: Arguments) -> int:
    from ..watch.economy import relay

    words = arguments.command[1:] if arguments.command[:1] == ["--"] else arguments.command
    if not words:
        raise Misuse("Name the command to run: cortex relay -- npm test")
    return relay.end_as(relay.relay(workspace.find(repo_of(arguments)), words))


def optimize(arguments: Arguments) -> None:
    text = Path(arguments.input).read_bytes() if arguments.input != "-" else sys.stdin.buffer.read()
    if not text.strip():
        raise Misuse("There is no text to cut: pipe one in, or name a file with -i.")
    given = {name: getattr(arguments, name) for name in ("max_tokens", "threshold", "query")}
    checked = tokens.optimize.checked(given | {"context": text.decode("utf-8-sig", "replace")})
    data = tokens.optimize.run(context_of(arguments), **checked, dryRun=arguments.dry_run)
    if (arguments.verbose or arguments.output) and not arguments.dry_run:
        print(tokens.optimize.render(data | {"dryRun": True}, 0), file=sys.stderr)
    if arguments.output and not arguments.dry_run:
        workspace.refuse_strangers_link(arguments.output)
        Path(arguments.output).write_bytes(data["optimizedContext"].encode())
    else:
        show(arguments, data, tokens.optimize.render)


def add_commands(program: Program) -> None:
    relaying = program.command(
        "relay", "run a command, and shrink its output", "cortex relay -- npm test", relay
    )
    relaying.flag("--silent", "accepted; it prints no figures")
    relaying.option(
        "command",
        nargs=REMAINDER,
        help="put a pipe or redirection inside it, or that gets the shrunk text: 'pytest -v > log.txt'",
    )
    offer(program, "output id", tokens.get_output, "3f9a01c2 --pattern timeout")
    cutting = program.command(
        "optimize", "cut a text to a budget", "cortex optimize -i build.log --max-tokens 500", optimize
    )
    cutting.option("-i", "--input", default="-", metavar="FILE", help="default: standard input")
    cutting.option("-o", "--output", metavar="FILE")
    cutting.takes_params(
        {name: tokens.optimize.params[name] for name in ("max_tokens", "threshold", "query")}
    )
    cutting.flag("--dry-run", "only give the figures")
    cutting.flag("--verbose", "give the figures too, on standard error")
    offer(program, "stats", tokens.stats, "--graph")
    offer(program, "consolidate", tidying.consolidate)

"""Our speed against its floors and against codegraph, side by side in one run.

    python tests/bench/speed --source DIR [--only GROUP ...] [--codegraph PROGRAM] [--monorepo DIR]

Prints each ratio with its target. DIR is only read: the work is done on copies, with a scratch home folder.
"""

import argparse
import os
import shutil
import tempfile
from pathlib import Path

import hooks
import indexing
import lookups
from measuring import HEADING

from bench import Bench

GROUPS = indexing.GROUPS | lookups.GROUPS | hooks.GROUPS


def command_line():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    folder = {"type": lambda path: Path(path).resolve(), "metavar": "DIR"}
    parser.add_argument("--source", **folder, required=True, help="a project, such as Django's source")
    parser.add_argument("--only", nargs="+", choices=GROUPS, default=GROUPS, help="default: every group")
    parser.add_argument("--codegraph", default="codegraph", metavar="PROGRAM", help="default: look on PATH")
    parser.add_argument("--monorepo", **folder, help="a large tree, to be indexed and questioned once")
    parser.add_argument("--runs", type=int, default=3, help="of a slow step; quick ones get a multiple")
    return parser.parse_args()


def move_home(home):
    home.mkdir()
    for name in list(os.environ):
        if name.startswith(("CORTEX_", "CLAUDE_", "XDG_", "PYTHON")) or name.endswith("APPDATA"):
            del os.environ[name]
    os.environ.update(HOME=str(home), USERPROFILE=str(home))


def main():
    arguments = command_line()
    codegraph = shutil.which(arguments.codegraph)
    if not codegraph:
        print("codegraph is not installed (npm: @colbymchenry/codegraph), so its rows have only our side.")
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder).resolve()
        move_home(scratch / "home")
        bench = Bench(arguments.source, scratch, arguments.runs, codegraph, arguments.monorepo)
        print(HEADING)
        for group in arguments.only:
            for row in GROUPS[group](bench):
                print(row, flush=True)


if __name__ == "__main__":
    main()

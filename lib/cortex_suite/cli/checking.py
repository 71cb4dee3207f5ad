"""`cortex check`: the contracts, for CI."""

import sys
from argparse import SUPPRESS

from ..core.commands import Arguments, Program
from ..core.errors import Misuse
from ..core.operations import to_json, to_text
from ..reports.findings import annotations, sarif, write_baseline
from ..tools.decisions import checking
from .shared import context_of, path_of


def check(arguments: Arguments) -> int:
    if arguments.write_baseline and not arguments.baseline:
        raise Misuse("--write-baseline needs --baseline FILE.")
    context = context_of(arguments)
    paths = [path_of(arguments, each) for each in arguments.documents]
    data = checking.of_documents(context, paths) if paths else checking.of_the_store(context)
    if arguments.write_baseline:
        write_baseline(arguments.baseline, checking.findings_in(data))
    if arguments.baseline:
        data = checking.with_baseline(data, arguments.baseline)
    findings = checking.findings_in(data)
    if arguments.format == "json":
        print(to_json(data | {"findings": [each.as_data() for each in findings]}))
    elif arguments.format == "sarif":
        print(to_json(sarif("cortex check", findings, data["notes"])))
    elif arguments.format == "github":
        sys.stdout.writelines(f"{line}\n" for line in annotations(findings, data["notes"]))
    else:
        print(to_text(checking.render, data, sys.maxsize))
    return 1 if findings else 0


def add_commands(program: Program) -> None:
    command = program.command(
        "check",
        "exit 1 if a contract is broken or cannot be proved",
        "cortex check docs/adr",
        check,
        own_options=["--format"],
    )
    command.option("documents", nargs="*", metavar="DOCUMENT", help="files or folders; default: the store")
    command.option(
        "--format",
        choices=("text", "json", "sarif", "github"),
        default=SUPPRESS,
        help="github prints annotations for Actions",
    )
    command.option("--baseline", metavar="FILE", help="leave out the findings that this file accepts")
    command.flag("--write-baseline", "accept all present findings: write them to the --baseline file")
    command.flag("--check", "accepted; it always checks")

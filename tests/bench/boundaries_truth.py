"""Scores `boundaries` against a truth file.

    python tests/bench/boundaries_truth.py TRUTH.json FOLDER [--show]

FOLDER holds the applications that the file's `repos` name, each in its `dir`. The file lists `routes` and
`calls` as {method, path, file}; a call's `route` is "METHOD path", or null if it has none. Lines are not
compared, and neither is a final slash.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

BOUNDARIES = Path(__file__).resolve().parents[2] / "bin/boundaries"


def operation(half):
    return f"{half['method']} {half['path'].rstrip('/') or '/'}"


def compare(what, truth, ours, show):
    right = (truth & ours).total()
    print(f"{what}: found {right}/{truth.total()}, right {right}/{ours.total()}")
    for label, rows in (("missed", truth - ours), ("wrong", ours - truth)) if show else ():
        for row in sorted(rows.elements()):
            print(f"  {label} {row}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("truth", type=Path)
    parser.add_argument("folder")
    parser.add_argument("--show", action="store_true", help="print what is missed and what is wrong")
    arguments = parser.parse_args()
    truth = json.loads(arguments.truth.read_text("utf-8"))
    sources = [word for each in truth["repos"] for word in ("--source", each["dir"])]
    with tempfile.TemporaryDirectory() as cache:
        command, environment = (
            [sys.executable, BOUNDARIES, "--json", *sources],
            os.environ | {"XDG_CACHE_HOME": cache},
        )
        ours = json.loads(subprocess.check_output(command, cwd=arguments.folder, env=environment))

    compare(
        "routes",
        Counter(map(operation, truth["routes"])),
        Counter(map(operation, ours["routes"])),
        arguments.show,
    )
    true_calls = Counter(
        f"{operation(call)} {call['file']} {bool(call.get('route'))}" for call in truth["calls"]
    )
    judged = [call for call in ours["calls"] if call["status"] not in ("external", "dynamic")]
    our_calls = Counter(f"{operation(call)} {call['file']} {call['status'] == 'matched'}" for call in judged)
    compare("calls", true_calls, our_calls, arguments.show)
    print(dict(Counter(call["status"] for call in ours["calls"])), f"{len(ours['unread'])} not understood")


if __name__ == "__main__":
    main()

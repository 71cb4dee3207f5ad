"""Answers from an index that is built."""

import json
import os
import subprocess
import sys

from measuring import BIN, Row, medians, python


def stat_tree(top):
    for folder, subfolders, names in os.walk(top):
        subfolders[:] = [name for name in subfolders if name != ".git"]
        for name in names:
            os.lstat(os.path.join(folder, name))


def lookup(bench):
    checkout = bench.small.folder
    name = json.loads(python(BIN / "quartz-ctx", "selfcheck", "--json", cwd=checkout))["most_used"]
    call = {"name": "get_item", "arguments": {"name": name}}
    line = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call}).encode() + b"\n"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, BIN / "quartz-ctx", "serve"], cwd=checkout, **pipes) as server:

        def ask():
            server.stdin.write(line)
            server.stdin.flush()
            assert b'"isError":false' in server.stdout.readline()

        ask()
        ours, floor = medians([ask, lambda: stat_tree(checkout)], 10 * bench.runs)
    yield Row("Lookup, freshness included", ours, "a stat of the tree", floor, "1.5")


GROUPS = {"lookup": lookup}

"""Our speed against its floor, side by side in one run.

    python tests/bench/speed.py CHECKOUT [--runs N]

Prints a cold index of the checkout against one thread's bare parse of its Python files, a lookup in a
running server against a bare stat of the tree, and the hook against a bare interpreter.
"""

import argparse
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

BIN = Path(__file__).resolve().parents[2] / "bin"
BARE_PARSE = """
import pathlib, tree_sitter_language_pack
parser = tree_sitter_language_pack.get_parser("python")
for path in pathlib.Path().rglob("*.py"):
    parser.parse(path.read_bytes())
"""
STORED_TRAPS = 2000


def seconds(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def compare(label, ours, floor_label, floor, runs):
    """Alternates the two, so that both meet the same load, and prints their medians."""
    times = [(seconds(ours), seconds(floor)) for _ in range(runs)]
    our_time, floor_time = (statistics.median(side) * 1000 for side in zip(*times, strict=True))
    both = f"{label:<28}{our_time:9.1f} ms   {floor_label:<24}{floor_time:9.1f} ms"
    print(f"{both}   {our_time / floor_time:5.2f}x")


def python(*arguments, cwd=None, stdin=b""):
    return subprocess.run(
        [sys.executable, *arguments], cwd=cwd, input=stdin, check=True, capture_output=True
    ).stdout


def stat_tree(top):
    for folder, subfolders, names in os.walk(top):
        subfolders[:] = [name for name in subfolders if name != ".git"]
        for name in names:
            os.lstat(os.path.join(folder, name))


def index(checkout, runs):
    def cold():
        python(BIN / "cortex", "index", cwd=checkout)

    compare("cold index", cold, "bare parse", lambda: python("-c", BARE_PARSE, cwd=checkout), runs)
    name = json.loads(python(BIN / "quartz-ctx", "selfcheck", "--json", cwd=checkout))["most_used"]
    call = {"name": "get_item", "arguments": {"name": name}}
    line = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call}).encode() + b"\n"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, BIN / "quartz-ctx", "serve"], cwd=checkout, **pipes) as server:

        def lookup():
            server.stdin.write(line)
            server.stdin.flush()
            assert b'"isError":false' in server.stdout.readline()

        lookup()
        compare(
            "lookup, freshness included", lookup, "stat of the tree", lambda: stat_tree(checkout), 10 * runs
        )


def hook(folder, runs):
    chance = random.Random(1)
    vocabulary = [
        f"{verb}_{noun}{n}" for verb in ("load", "save") for noun in ("cart", "fee") for n in range(500)
    ]
    traps = [
        {
            "kind": "trap",
            "description": f"{name} needs a lock",
            "wrong": f"{name}(order)",
            "correct": "with_lock(…)",
        }
        for name in chance.sample(vocabulary, STORED_TRAPS)
    ]
    python(BIN / "cortex", "import", "-", cwd=folder, stdin="\n".join(map(json.dumps, traps)).encode())

    def event(tool, text="", speaks=False):
        given = {"file_path": "shop.py", "new_string": text}
        payload = {"hook_event_name": "PostToolUse", "tool_name": tool, "tool_input": given, "cwd": folder}

        def run():
            sent = json.dumps(payload | {"session_id": str(chance.random())}).encode()
            assert bool(python("-I", "-S", BIN / "cortex-hook", stdin=sent)) == speaks

        return run

    def bare(code):
        return code, lambda: python("-I", "-S", "-c", code)

    compare("hook with nothing to do", event("Grep"), *bare("pass"), runs)
    quiet, warning = event("Edit", "total = sum(order.lines)"), event("Edit", "save_fee7(order)", speaks=True)
    compare("edit hook, silent", quiet, *bare("import json, sqlite3"), runs)
    compare("edit hook, warning", warning, *bare("import json, sqlite3"), runs)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("checkout", help="a Python project, such as Django's source, that is not set up")
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(XDG_CACHE_HOME=f"{scratch}/cache", CORTEX_HOME=f"{scratch}/home")
        os.mkdir(f"{scratch}/app")
        index(arguments.checkout, arguments.runs)
        hook(f"{scratch}/app", 20 * arguments.runs)


if __name__ == "__main__":
    main()

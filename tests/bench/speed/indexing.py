"""Building the index: its time, its memory and its size."""

import json
import sqlite3
import statistics
from contextlib import closing
from functools import partial
from pathlib import Path

import servers
from measuring import PeakMemory, Row, python, seconds

from bench import index_anew

_GIGABYTE = 1e9
_BARE_PARSE = """
import functools, json, sys, tree_sitter_language_pack
parser_for = functools.cache(tree_sitter_language_pack.get_parser)
for path, language in json.load(sys.stdin):
    with open(path, "rb") as file:
        parser_for("tsx" if path.endswith(".tsx") else language).parse(file.read())
"""


def cold_index(bench):
    folder = bench.small.folder
    files = json.dumps(_query(folder, "SELECT path, language FROM files WHERE skipped IS NULL")).encode()
    costs, floors = [], []
    for _ in range(bench.runs):
        floors.append(seconds(lambda: python("-P", "-c", _BARE_PARSE, cwd=folder, stdin=files)))
        costs.append(index_anew(folder))
    time = statistics.median(cost.seconds for cost in costs)
    memory = max(cost.peak_bytes for cost in costs)
    yield Row("Cold index", time, "one thread's bare parse", statistics.median(floors), "2", "s")

    theirs = bench.theirs
    yield Row("Cold index", time, "codegraph", theirs and theirs.cost.seconds, "1/4", "s")
    their_memory = theirs and theirs.cost.peak_bytes
    yield Row("Peak memory, all processes", memory, "codegraph", their_memory, "1/5", "MB")
    their_size = theirs and _size(theirs.folder / ".codegraph" / "codegraph.db")
    yield Row("Index size", _size(_index_of(folder)), "codegraph", their_size, "1/3", "MB")


def tenfold_index(bench):
    large, folder = bench.tenfold.cost, bench.small.folder
    costs = [index_anew(folder) for _ in range(bench.runs)]
    time = statistics.median(cost.seconds for cost in costs)
    memory = max(cost.peak_bytes for cost in costs)
    yield Row("Cold index, ten times the source", large.seconds, "the source once", time, "11", "s")
    yield Row("Peak memory, ten times the source", large.peak_bytes, "the source once", memory, "2", "MB")


def monorepo(bench):
    """It is indexed where it lies, so one that is set up would have its own index replaced."""
    folder = bench.monorepo
    if not folder:
        print("No --monorepo was given, so its rows are left out.")
        return
    if any((each / ".cortex").exists() for each in (folder, *folder.parents)):
        raise SystemExit(
            f"{folder} is in a workspace that is set up: give --monorepo a copy without .cortex."
        )
    cost = index_anew(folder)
    ((count,),) = _query(folder, "SELECT count(*) FROM files WHERE skipped IS NULL")
    what = f"Peak memory, indexing {count:,} files in {cost.seconds:.0f} s"
    yield Row(what, cost.peak_bytes, "1 GB", _GIGABYTE, "1", "MB")

    most_called = "SELECT name FROM calls WHERE name IN (SELECT name FROM items) GROUP BY name"
    ((name,),) = _query(folder, f"{most_called} ORDER BY sum(count) DESC LIMIT 1")
    questions = [
        ("get_item", {"name": name}),
        ("get_item", {"name": f"{name}_misspelt"}),
        ("search_items", {"query": name}),
        ("get_api_context", {"hint": f"handle a failure of {name} while a request is read"}),
        ("find_references", {"name": name}),
    ]
    with servers.ours(folder) as server, PeakMemory(server.process.pid) as memory:
        for tool, arguments in questions:
            took = seconds(partial(server.call, tool, **arguments))
            print(f"  {tool} {json.dumps(arguments)}: {took:.1f} s", flush=True)
    yield Row("Peak memory, answering on them", memory.bytes, "1 GB", _GIGABYTE, "1", "MB")


def _index_of(folder):
    (path,) = Path.home().rglob(f"{folder.name}-*/index-*.db")
    return path


def _query(folder, query):
    with closing(sqlite3.connect(_index_of(folder))) as db:
        return db.execute(query).fetchall()


def _size(database):
    """With its write-ahead log."""
    return sum(path.stat().st_size for path in database.parent.glob(f"{database.name}*"))


GROUPS = {"index": cold_index, "tenfold-index": tenfold_index, "monorepo": monorepo}

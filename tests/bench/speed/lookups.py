"""Answers from an index that is built.

A name that every copy in the tenfold tree defines has ten times the answer, so the rows that compare sizes
ask about a module that is planted once. No name is asked twice: an answer that was cached proves nothing.
"""

import os
import random
import re
import shutil
import statistics
import time
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import count

import servers
from measuring import Row, medians, python, seconds

_ROUNDS_PER_RUN = 20
_SETTLING_SECONDS = 2.1  # until then, a sweep reads a new file rather than trust its stamp
_DEFINITION = re.compile(r"^(?:class|def) ([A-Za-z]\w{5,})", re.MULTILINE)
_FIRST_LINE_OF_DOC = re.compile(r'^    """([A-Z][\w ]{30,90})\.', re.MULTILINE)
_LEAST_START = """
import json, os, sqlite3
for folder, _, names in os.walk("."):
    for name in names:
        os.lstat(os.path.join(folder, name))
"""
_PLANTED = '''
class PlantedBase{0}:
    def rest(self): ...
class PlantedKind{0}(PlantedBase{0}):
    """Stands in for the class that is being worked on."""
    def run(self):
        return planted_helper{0}()
def planted_helper{0}(): ...
'''


def sampled(pattern, folder, wanted):
    """Of what a pattern finds in the Python files that are not tests. It is the same in every run."""
    paths = (path for path in folder.rglob("*.py") if "test" not in str(path.relative_to(folder)))
    found = sorted({each for path in paths for each in pattern.findall(path.read_text(errors="replace"))})
    return random.Random(1).sample(found, wanted)


def in_turn(call, tool, parameter, values):
    """A piece of work that asks about the next value each time."""
    remaining = iter(values)
    return lambda: call(tool, **{parameter: next(remaining)})


def stat_tree(top):
    for folder, _, names in os.walk(top):
        for name in names:
            os.lstat(os.path.join(folder, name))


def their_server(bench):
    """It lists only `explore` unless it is asked for more."""
    environment = bench.codegraph_environment | {"CODEGRAPH_MCP_TOOLS": "explore,node"}
    return servers.Server([bench.codegraph, "serve", "--mcp"], bench.theirs.folder, environment)


class Planted:
    """Modules of our own in a tree, with a server that has answered each kind of question once."""

    def __init__(self, server, folder, rounds):
        self.server, self._folder, self._numbers = server, folder, count()
        self._unasked = [self.add_file() for _ in range(2 * rounds + 2)]
        self.lookup(self.edit())
        self.callers(self.edit())

    def _write(self, name):
        number = next(self._numbers)
        (self._folder / name.format(number)).write_text(_PLANTED.format(number))
        return number

    def edit(self):
        return self._write("edited.py")

    def add_file(self):
        return self._write("module{}.py")

    def unasked(self):
        return self._unasked.pop()

    def lookup(self, number):
        assert f"From PlantedBase{number}" in self.server.call("get_item", name=f"PlantedKind{number}")

    def callers(self, number):
        answer = self.server.call("query_graph", name=f"planted_helper{number}", direction="callers")
        assert f"[PlantedKind{number}.run]" in answer


@contextmanager
def planted_in(top, rounds):
    folder = top / "planted"
    folder.mkdir()
    try:
        with servers.ours(top) as server:
            yield Planted(server, folder, rounds)
    finally:
        shutil.rmtree(folder)


def start(bench):
    (name,) = sampled(_DEFINITION, bench.small.folder, 1)

    def first_answer(started, tool, **arguments):
        begin = time.perf_counter()
        with started() as server:
            assert name in server.call(tool, **arguments)
            return time.perf_counter() - begin

    sides = [
        partial(first_answer, partial(servers.ours, bench.small.folder), "get_item", name=name),
        partial(seconds, partial(python, "-P", "-c", _LEAST_START, cwd=bench.small.folder)),
    ]
    if bench.theirs:
        sides.append(partial(first_answer, partial(their_server, bench), "codegraph_node", symbol=name))
    rounds = [[side() for side in sides] for _ in range(bench.runs)]
    ours, floor, *theirs = map(statistics.median, zip(*rounds, strict=True))
    yield Row("Start to first answer", ours, "codegraph's", next(iter(theirs), None), "1/10")
    yield Row("  the same", ours, "a new Python that stats the tree", floor, None)


def lookup(bench):
    folder, rounds = bench.small.folder, _ROUNDS_PER_RUN * bench.runs
    names = sampled(_DEFINITION, folder, rounds + 1)
    hints = sampled(_FIRST_LINE_OF_DOC, folder, 2 * rounds + 2)
    with ExitStack() as running:
        planted = running.enter_context(planted_in(folder, 0))
        sweeping = running.enter_context(servers.ours(folder, os.environ | {"CORTEX_INOTIFY": "off"}))
        context_after_edit = in_turn(planted.server.call, "get_api_context", "hint", hints[1::2])
        steady = {
            "watching": in_turn(planted.server.call, "get_item", "name", names),
            "sweeping": in_turn(sweeping.call, "get_item", "name", names),
            "stat": partial(stat_tree, folder),
            "context": in_turn(planted.server.call, "get_api_context", "hint", hints[::2]),
        }
        if bench.theirs:
            call = running.enter_context(their_server(bench)).call
            steady["explore"] = in_turn(call, "codegraph_explore", "query", names)
            steady["node"] = in_turn(call, "codegraph_node", "symbol", names)
        for work in (*steady.values(), context_after_edit):
            work()
        time.sleep(_SETTLING_SECONDS)
        took = dict(zip(steady, medians(steady.values(), rounds), strict=True))
        (after_edit,) = medians([lambda: (planted.edit(), context_after_edit())], rounds)
    explore = ("codegraph's (explore)", took.get("explore"))
    yield Row("Lookup, freshness included", took["watching"], *explore, "1/50")
    yield Row("  the same", took["watching"], "codegraph's unlisted node tool", took.get("node"), None)
    yield Row("Lookup with the sweep", took["sweeping"], "a stat of the tree", took["stat"], "1.5")
    yield Row("get_api_context", took["context"], *explore, "1")
    yield Row("get_api_context just after an edit", after_edit, *explore, "1")


def tenfold(bench):
    rounds = _ROUNDS_PER_RUN * bench.runs
    questions = {
        "Lookup": lambda tree: tree.lookup(tree.unasked()),
        "Callers": lambda tree: tree.callers(tree.unasked()),
        "Edit to lookup": lambda tree: tree.lookup(tree.edit()),
        "Edit to callers": lambda tree: tree.callers(tree.edit()),
        "New file to callers": lambda tree: tree.callers(tree.add_file()),
    }
    names = sampled(_DEFINITION, bench.small.folder, rounds)
    with planted_in(bench.tenfold.folder, rounds) as large, planted_in(bench.small.folder, rounds) as small:
        time.sleep(_SETTLING_SECONDS)
        for what, ask in questions.items():
            ours, floor = medians([partial(ask, large), partial(ask, small)], rounds)
            yield Row(f"{what}, ten times the tree", ours, "the small tree", floor, "1.5")
        works = [in_turn(tree.server.call, "get_item", "name", names) for tree in (large, small)]
        ours, floor = medians(works, rounds)
        yield Row("Lookup of a name that all ten copies have", ours, "the small tree", floor, None)


GROUPS = {"start": start, "lookup": lookup, "tenfold": tenfold}

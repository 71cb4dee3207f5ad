"""The tests of a route, known by its path, since each framework has a test client of its own."""

import re

from ...bridges.halves import CATCH_ALL, PARAMETER
from ..catalog import Filter
from ..snapshot import Symbol
from .calls import CallGraph, Use

_SAME_PATH = "it spells the route's path"
_OPENING = r"""["'`}](?:https?://[\w.:-]++)?"""  # a quote, or the end of an interpolated base
_ARGUMENT = r"""[^/?"'`\s]{1,80}"""
_API_PREFIX = re.compile(r"(?:/api|/v\d+)++(?=/\w)")
_CLOSING = r"""/?["'`?#]"""


def tests_of_routes(graph: CallGraph, handler: Symbol, where: Filter) -> list[Use]:
    snapshot, uses = graph.snapshot, []
    for path in dict.fromkeys(route.path for route in graph.bridges.routes_of(handler)):
        whole = path.rstrip("/").replace(CATCH_ALL, PARAMETER)
        forms = [_OPENING + _pattern(whole)]
        if prefix := _API_PREFIX.match(whole):  # which an interpolated base may hold
            forms.append(r"\}" + _pattern(whole[prefix.end() :]))
        spelled = re.compile(f"(?:{'|'.join(forms)}){_CLOSING}")
        words = re.findall(r"\w+", path)
        files = snapshot.files_with(words[-1]) if words else []
        for file in (each for each in files if each.is_test and where.admits(each)):
            numbers = (n for n, line in enumerate(snapshot.lines_of(file), 1) if spelled.search(line))
            uses += [Use(file, n, graph.catalog.at_line(file, n), "request", _SAME_PATH) for n in numbers]
    return uses


def _pattern(path: str) -> str:
    return _ARGUMENT.join(map(re.escape, path.split(PARAMETER)))

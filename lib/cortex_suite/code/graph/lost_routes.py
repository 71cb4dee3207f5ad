"""The requests that a change to a handler's or a controller's decorators has left with no route."""

import re
from dataclasses import replace
from itertools import zip_longest

from ...bridges.halves import METHODS, Route, joined, route_paths
from ...bridges.join import join
from ...core import words
from ...languages.facts import TYPE_KINDS
from ..snapshot import Symbol
from .calls import CallGraph, Use

_QUOTED = re.compile(r"""["']([^"']*+)["']""")
_DECORATED = ("@", "[", "#[")


def requests_left_behind(graph: CallGraph, symbol: Symbol, old_signature: str) -> list[Use]:
    before, after = _decorators(old_signature, symbol), _decorators(symbol.signature, symbol)
    if before == after or not (before and after):
        return []
    bridges = graph.bridges
    is_a_type = symbol.kind in TYPE_KINDS
    handlers = graph.catalog.members(symbol) if is_a_type else [symbol]
    own = {route for each in handlers for route in bridges.routes_of(each)}
    if not own:
        return []
    routes = bridges.served[0]
    as_they_were = [
        _as_it_was(each, before, after, is_a_prefix=is_a_type) if each in own else each for each in routes
    ]
    earlier = join([each.request for each in bridges.joins], as_they_were)

    def reaches_it(status: str, route: int | None) -> bool:
        return status == "matched" and routes[route or 0] in own

    served = {each.request for each in bridges.joins if reaches_it(each.status, each.route)}
    lost = (each.request for each in earlier if reaches_it(each.status, each.route))
    places = sorted({each.place for each in lost if each not in served})
    return list(map(bridges.request_at, places))


def _decorators(signature: str, symbol: Symbol) -> str:
    head = re.match(rf"(?s).*\s(?={re.escape(symbol.name)}\b)", signature)
    return head[0] if head and signature.startswith(_DECORATED) else ""


def _as_it_was(route: Route, before: str, after: str, *, is_a_prefix: bool) -> Route:
    """The journal keeps signatures and no routes, so the old texts are put back into the new route."""
    path = route.path
    for texts in zip_longest(_QUOTED.findall(before), _QUOTED.findall(after), fillvalue=""):
        old, new = (route_paths(each)[0].strip("/") for each in texts)
        if not new:
            path = joined(old, path) if is_a_prefix else joined(path, old)
        elif old != new and new in path:
            start, _, end = path.partition(new) if is_a_prefix else path.rpartition(new)
            path = joined(start, old, end)
    lost, gained = _methods(before) - _methods(after), _methods(after) - _methods(before)
    return replace(route, path=path, method=min(lost) if lost and route.method in gained else route.method)


def _methods(decorators: str) -> set[str]:
    return {part.upper() for part in words.parts(decorators)}.intersection(METHODS)

"""`keep route`: something still serves a method and a path."""

from ...bridges.halves import ANY_METHOD, CATCH_ALL, PARAMETER, Route, route_paths
from ..graph.calls import CallGraph
from .grammar import Contract


def on_the_path(graph: CallGraph, contract: Contract) -> list[Route]:
    """With any method. An OpenAPI file that nobody has made again still lists a route that is gone."""
    routes = [each for each in graph.bridges.served[0] if not each.is_described] or graph.bridges.served[0]
    wanted = _plain(route_paths(contract.target)[0])
    return [each for each in routes if _plain(each.path) == wanted and contract.covers(each.place.file)]


def serving(graph: CallGraph, contract: Contract) -> list[Route]:
    routes = on_the_path(graph, contract)
    return [
        each
        for each in routes
        if ANY_METHOD in (each.method, contract.expected) or each.method == contract.expected
    ]


def words_of(contract: Contract) -> list[str]:
    """The fixed parts of its path, of which a prefix may give some."""
    return [step for step in route_paths(contract.target)[0].split("/") if step and "{" not in step]


def _plain(path: str) -> str:
    return path.replace(CATCH_ALL, PARAMETER).rstrip("/").lower()

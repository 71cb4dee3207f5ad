"""The routes that were served and no longer are, with the requests that are left without them."""

from collections import defaultdict
from contextlib import closing, suppress
from typing import NamedTuple

from ...bridges.halves import Request, Route
from ...bridges.join import join
from ...languages.facts import Unreadable
from ..catalog import Catalog
from ..supposed import Supposed, Version
from .calls import CallGraph

_STILL_ANSWERED = ("matched", "dynamic")


class LostRoute(NamedTuple):
    route: Route
    successor: Route | None  # what is now declared in its place
    requests: list[Request]


def routes_lost_since(graph: CallGraph, earlier: list[Version]) -> list[LostRoute]:
    """`earlier`: the old texts of the files that may have lost one."""
    now, now_unread = graph.bridges.served
    with closing(Supposed(graph.snapshot.workspace, list(filter(_is_readable, earlier)))) as supposed:
        then, unread = graph.over(Catalog(supposed)).bridges.served
    edited = {each.path for each in earlier}
    if sum(each.place.file in edited for each in now_unread) > sum(
        each.place.file in edited for each in unread
    ):
        return []  # it may still be there, in a form that we cannot read
    # The index may hold other roots than those that were asked about.
    then = [
        each
        for each in in_source(then)
        if each.place.file in edited or each.place.file in graph.snapshot.files
    ]
    if not lacking_in(in_source(now), then):
        return []
    return unanswered([each.request for each in graph.bridges.joins], then, in_source(now))


def _is_readable(version: Version) -> bool:
    with suppress(Unreadable):
        return bool(version.facts)
    return False


def in_source(routes: list[Route]) -> list[Route]:
    """An OpenAPI file that nobody has made again still lists the old route."""
    return [each for each in routes if not each.is_described]


def unanswered(requests: list[Request], served: list[Route], still_served: list[Route]) -> list[LostRoute]:
    gone, arrived = lacking_in(still_served, served), lacking_in(served, still_served)
    answers = {each.request: each for each in join(requests, still_served)}
    callers: defaultdict[Route, list[Request]] = defaultdict(list)
    for each in join(requests, served):
        now = answers.get(each.request)
        if each.status != "matched" or served[each.route or 0] not in gone or now is None:
            continue
        route = served[each.route or 0]
        # Once `/users/me` has another name, its callers reach `/users/{}`, which they never meant.
        is_misled = now.status == "matched" and still_served[now.route or 0] not in arrived
        if now.status not in _STILL_ANSWERED or (is_misled and successor(route, arrived)):
            callers[route].append(each.request)
    return [
        LostRoute(route, successor(route, arrived), its_requests) for route, its_requests in callers.items()
    ]


def title(route: Route) -> str:
    return f"{route.method} {route.path}"


def lacking_in(others: list[Route], routes: list[Route]) -> list[Route]:
    titles = set(map(title, others))
    return [each for each in routes if title(each) not in titles]


def successor(route: Route, arrived: list[Route]) -> Route | None:
    there = [each for each in arrived if each.place == route.place]
    alike = [each for each in there if each.method == route.method] or there
    return alike[0] if len(alike) == 1 else None

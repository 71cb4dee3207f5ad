"""Joins each call to the route that would serve it."""

import re
from collections.abc import Sequence

from .halves import ANY_METHOD, CATCH_ALL, PARAMETER, Half

_HOST = re.compile(r"(?:[a-z]+:)?//([^/]*)")
_OWN_HOST = re.compile(r"(?:localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1\]|\{\})(?::.*)?")


def path_of(call: Half) -> str:
    """The call's path with no host or base, and PARAMETER for each segment that is computed."""
    host = _HOST.match(call.path)
    path = call.path[host.end() :] if host else call.path.removeprefix(PARAMETER)
    # `/users${query}` ends in something that is no part of the path.
    segments = [segment.removesuffix(PARAMETER) or segment for segment in path.split("/")[-1:] if segment]
    segments[:0] = filter(None, path.split("/")[:-1])
    return "/" + "/".join(PARAMETER if PARAMETER in segment else segment for segment in segments)


def join(call: Half, routes: Sequence[Half]) -> tuple[str, int | None]:
    """The call's status, and the position of its route among `routes`."""
    if not call.path:
        return "dynamic", None
    if (host := _HOST.match(call.path)) and not _OWN_HOST.fullmatch(host[1]):
        return "external", None
    segments = path_of(call).lower().split("/")
    fits = [(fit, n) for n, route in enumerate(routes) if (fit := _fit(segments, route.path)) is not None]
    positions = [n for _, n in sorted(fits)]
    for position in positions:
        methods = (call.method, routes[position].method)
        if methods[0] == methods[1] or ANY_METHOD in methods or methods == ("HEAD", "GET"):
            return "matched", position
    return ("wrong_method", positions[0]) if positions else ("no_route", None)


def _fit(segments: list[str], route_path: str) -> list[int] | None:
    """How loosely each segment fits, so that the most specific route sorts first; None if one does not."""
    pattern = route_path.lower().split("/")
    if pattern[-1] == CATCH_ALL and len(segments) >= len(pattern):
        segments = segments[: len(pattern)]
    if len(segments) != len(pattern):
        return None
    looseness = []
    for segment, expected in zip(segments, pattern, strict=True):
        if segment != expected and expected not in (PARAMETER, CATCH_ALL):
            return None
        looseness.append(0 if segment == expected else 1 if expected == PARAMETER else 2)
    return looseness

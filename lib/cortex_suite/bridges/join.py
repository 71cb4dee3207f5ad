"""Joins each request to the route that would serve it."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher

from ..languages import family_of, language_of
from .halves import ANY_METHOD, CATCH_ALL, HOLE, PARAMETER, Place, Request, Route

_HOST = re.compile(r"(?:[a-z+\0]+:?)?//([^/]*)")
# With no scheme, only a port or a well-known ending tells a host from a folder such as `index.php` or `v1.2`.
_BARE_HOST = re.compile(
    r"([\w.-]+:\d+|\d+(?:\.\d+){3}|www\.[\w.-]+"
    r"|[\w.\0-]+\.(?:com|org|net|edu|gov|io|dev|co|(?:com?|org|gov|ac)\.[a-z]{2}))(?=/|$)"
)
_OWN_HOST = re.compile(r"(?:localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1\]|\0+)(?::.*)?")
_COMPUTED = re.compile(r"\0+|\{[^{}/]*\}|(?<=/):\w+")  # a client's own placeholders too
_NO_WORD = re.compile(r"(?:/|\{\})*+(?:\.\w+)?")  # parameters, and at most a file's ending
_MIN_LIKENESS = 0.7
_LIKENESS_OF_A_SLIP = 0.85


@dataclass(frozen=True)
class Joined:
    request: Request
    path: str
    status: str  # matched, no_route, wrong_method, external or dynamic
    route: int | None = None
    nearest: int | None = None  # for a request with no route, the route that it may have meant


@dataclass(frozen=True)
class _Target:
    host: str
    path: str
    has_open_base: bool  # what comes before the path is known only at run time

    @classmethod
    def of(cls, request: Request) -> "_Target":
        url = re.split(r"[?#]", request.url)[0]
        host = _HOST.match(url) or _BARE_HOST.match(url)
        rest = url[host.end() :] if host else url
        is_open = not rest.startswith("/") or bool(host and host[1].endswith(HOLE))
        rest = rest.lstrip(HOLE) if not host else rest
        rest = re.sub(r"(?<=[^/\0])\0+$", "", rest)  # in `/users${query}` the hole is no part of the path
        path = re.sub("//+", "/", "/" + _COMPUTED.sub(PARAMETER, rest.removeprefix("./")))
        return cls("" if not host or _OWN_HOST.fullmatch(host[1]) else host[1], path, is_open)


def join(requests: Sequence[Request], routes: Sequence[Route]) -> list[Joined]:
    patterns = [_segments(route.path) for route in routes]
    targets = [_Target.of(request) for request in requests]
    fitting = {
        each: _fitting_without_format(each, routes, patterns) + _fitting(each, patterns)
        for each in set(targets)
    }

    # A base URL or a service's bare name is ours when most of its paths are.
    by_host: defaultdict[str, Counter[bool]] = defaultdict(Counter)
    for request, target in zip(requests, targets, strict=True):
        is_specific = any(patterns[n][-1:] != [CATCH_ALL] and patterns[n] for n in fitting[target])
        by_host[target.host][is_specific and (request.has_base or "." not in target.host)] += 1
    ours = {"", *(host for host, fits in by_host.items() if fits[True] >= fits[False])}

    # A server that calls a base known only at run time, and never our paths, calls somebody else.
    calling_us = {
        request.place.file for request, target in zip(requests, targets, strict=True) if fitting[target]
    }

    # After a rename or a change of verb, the route that was meant is one that nothing calls any more.
    served = (
        _serving(request, fitting[target], routes) for request, target in zip(requests, targets, strict=True)
    )
    called = {position for position in served if position is not None}
    gets = {routes[position].path for position in called if routes[position].method == "GET"}
    called |= {n for n, route in enumerate(routes) if route.method == "HEAD" and route.path in gets}

    joined = []
    for request, target in zip(requests, targets, strict=True):
        if target.host not in ours:
            joined.append(
                Joined(request, f"//{target.host}{target.path}".replace(HOLE, PARAMETER), "external")
            )
        elif _NO_WORD.fullmatch(target.path) and HOLE in request.url:
            joined.append(Joined(request, "", "dynamic"))
        else:
            best = _best(request, target, fitting[target], routes, patterns, called)
            is_elsewhere = request.place.file not in calling_us and _calls_a_third_party(best, routes)
            joined.append(Joined(request, PARAMETER + target.path, "external") if is_elsewhere else best)
    return _without_spare_bases(joined, patterns)


def _without_spare_bases(joined: list[Joined], patterns: list[list[str]]) -> list[Joined]:
    """Where a client may have either of two bases, and one of them fits, the other is not listed."""

    def call_of(each: Joined) -> tuple[Place, str, str]:
        return each.request.place, each.request.method, each.request.url.removeprefix(each.request.base)

    def fits(each: Joined) -> bool:
        return each.status == "matched" and CATCH_ALL not in patterns[each.route or 0]

    served = {call_of(each) for each in joined if fits(each)}
    return [each for each in joined if fits(each) or call_of(each) not in served]


def _calls_a_third_party(best: Joined, routes: Sequence[Route]) -> bool:
    language = language_of(best.request.place.file) or ""
    # In JavaScript an open base is a front end's own server, unless the host is a variable of its own.
    open_bases = (f"http://{HOLE}", f"https://{HOLE}") + (HOLE,) * (family_of(language) != "javascript")
    if best.status != "no_route" or not best.request.url.startswith(open_bases):
        return False
    nearest = "" if best.nearest is None else routes[best.nearest].path
    is_a_slip = SequenceMatcher(None, best.path, nearest).ratio() >= _LIKENESS_OF_A_SLIP
    return not is_a_slip and any(language_of(each.place.file) == language for each in routes)


def _fitting_without_format(target: _Target, routes: Sequence[Route], patterns: list[list[str]]) -> list[int]:
    """Every Rails route also takes `.json`, `.csv` and the like."""
    path, dot, ending = target.path.rpartition(".")
    if not (dot and ending.isalpha()):
        return []
    fits = _fitting(replace(target, path=path), patterns)
    return [position for position in fits if routes[position].place.file.endswith(".rb")]


def _serving(request: Request, fits: list[int], routes: Sequence[Route]) -> int | None:
    for position in fits:
        methods = (request.method, routes[position].method)
        if methods[0] == methods[1] or ANY_METHOD in methods or methods == ("HEAD", "GET"):
            return position
    return None


def _best(
    request: Request,
    target: _Target,
    fits: list[int],
    routes: Sequence[Route],
    patterns: list[list[str]],
    called: set[int],
) -> Joined:
    def joined_to(position: int, status: str) -> Joined:
        return Joined(request, _with_base(target, patterns[position], routes[position]), status, position)

    if (serving := _serving(request, fits, routes)) is not None:
        return joined_to(serving, "matched")
    # A catch-all for another method, such as a page's fallback, says nothing of what was meant.
    if specific := [n for n in fits if patterns[n] != [CATCH_ALL]]:
        same_path = (n for n in specific if patterns[n] == patterns[specific[0]])
        return joined_to(min(same_path, key=called.__contains__), "wrong_method")
    segments = _segments(target.path)
    if any(
        _fit(segments, pattern, holes_fit_words=True) is not None
        for pattern in patterns
        if CATCH_ALL not in pattern and not _takes_a_word_for_a_parameter(segments, pattern)
    ):
        return Joined(request, target.path, "dynamic")  # `/jobs/${action}` may well be `/jobs/stop`

    def likeness(position: int) -> float:
        path = (
            routes[position].path[-len(target.path) - 4 :] if target.has_open_base else routes[position].path
        )
        bonus = 0.05 * (routes[position].method == request.method) + 0.15 * (position not in called)
        return SequenceMatcher(None, target.path, path).ratio() + bonus

    nearest = max(range(len(routes)), key=likeness, default=None)
    is_near = nearest is not None and likeness(nearest) >= _MIN_LIKENESS
    return Joined(request, target.path, "no_route", nearest=nearest if is_near else None)


def _takes_a_word_for_a_parameter(segments: list[str], pattern: list[str]) -> bool:
    """`/books/${id}/cover` fits `/books/shared/{}` only crosswise, and `cover` may well be gone."""
    pairs = zip(segments, pattern, strict=False)
    return any(expected == PARAMETER and segment[0].isalpha() for segment, expected in pairs)


def _with_base(target: _Target, pattern: list[str], route: Route) -> str:
    """The request's path, with the part that an open base stands for."""
    missing = len(pattern) - len(_segments(target.path)) if CATCH_ALL not in pattern else 0
    return "/".join(route.path.split("/")[: missing + 1]) + target.path if missing > 0 else target.path


def _segments(path: str) -> list[str]:
    return [segment for segment in path.lower().split("/") if segment]


def _fitting(target: _Target, patterns: list[list[str]]) -> list[int]:
    """The routes whose path fits, the most specific first."""
    segments, ranked = _segments(target.path), []
    for position, pattern in enumerate(patterns):
        skipped = max(0, len(pattern) - len(segments)) if target.has_open_base and segments else 0
        fit = _fit(segments, pattern[skipped:])
        # What follows a base must match by more than parameters.
        if fit is not None and (
            not skipped or ((fit or [1])[0] == 0 and _is_a_base(pattern[:skipped], patterns))
        ):
            ranked.append((CATCH_ALL in pattern, skipped, -len(fit), fit, position))
    # A page's fallback at the root was not meant for a path among other routes, such as one under `/api`.
    is_among_routes = any(len(each) > 1 and each[:1] == segments[:1] for each in patterns)
    return [
        n
        for *_, n in sorted(ranked)
        if not ((is_among_routes or target.has_open_base) and patterns[n] == [CATCH_ALL])
    ]


def _is_a_base(start: list[str], patterns: list[list[str]]) -> bool:
    """Fixed segments; or with a parameter, such as a tenant, what most routes start with."""
    return PARAMETER not in start or 2 * sum(each[: len(start)] == start for each in patterns) > max(
        len(patterns), 8
    )


def _fit(segments: list[str], pattern: list[str], *, holes_fit_words: bool = False) -> list[int] | None:
    """How loosely each segment fits; None if one does not."""
    if pattern and pattern[-1].endswith(CATCH_ALL) and len(segments) >= len(pattern) - 1:
        segments, pattern = segments[: len(pattern) - 1], pattern[:-1]
    if len(segments) != len(pattern):
        return None
    looseness = []
    for segment, expected in zip(segments, pattern, strict=True):
        first, _, last = expected.partition(PARAMETER)
        fits_around = (
            PARAMETER in expected
            and segment.startswith(first)
            and segment.endswith(last.rpartition(PARAMETER)[2])
        )
        if segment != expected and not fits_around and not (holes_fit_words and PARAMETER in segment):
            return None
        looseness.append(0 if segment == expected else 1 if expected != PARAMETER else 2)
    return looseness

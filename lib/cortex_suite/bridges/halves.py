"""The halves of an HTTP call, and the one spelling of a path that both are given."""

import re
from dataclasses import dataclass

METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS")
ANY_METHOD = "ANY"  # a route that takes them all, or a request whose method cannot be known
HOLE = "\0"  # in a text, a part that is known only at run time
PARAMETER = "{}"
CATCH_ALL = "{*}"  # a parameter that takes the rest of the path

# Each way of writing a parameter, the longest first: (?P<n>…), {n:\d{2}}, <int:n>, [n], :n(\d+), *rest.
_MAX_OPTIONAL = 16  # each makes another path
_PARAMETER = re.compile(
    r"\((?:[^()]|\([^()]*\))*\)[?+*]?|\{(?:[^{}]|\{[^{}]*\})*\}|<[^<>]*>|\[\[?[.\w]+\]\]?"
    r"|:\w+(?:\((?:[^()]|\([^()]*\))*\)|\{[^{}]*\})?[?*+]?|\*+\w*|\0"
)
_TAKES_THE_REST = re.compile(r"^\*|^\{\*|^<path:|:path\}|\.\.\.|\.\.>|\.[*+]\)?[})]|^:\w+[*+]$")
_OPTIONAL = re.compile(r"^:\w+(?:\(.*\))?[?*]$|^\{[^{}]*\?\}$|^\{\w+=|^\[\[")


@dataclass(frozen=True, order=True)
class Place:
    file: str
    line: int


@dataclass(frozen=True)
class Route:
    method: str
    path: str  # as `route_paths` spells it
    place: Place
    handler: Place | None = (
        None  # a line of the function that serves it; None if that is where it is declared
    )
    is_described: bool = False  # by an OpenAPI file rather than by source


@dataclass(frozen=True)
class Request:
    method: str
    url: str  # with HOLE for what is computed
    place: Place  # where its path is spelled
    has_base: bool = False  # its host, if any, comes from a constant or a client's setting
    base: str = ""  # the part of `url` that the client's setting gives
    mixin: Place | None = None  # where a mixin sends it, if `place` is in a component that gives the path


@dataclass(frozen=True)
class Unread:
    """Something that looks like a route, but that we could not understand."""

    place: Place
    reason: str


def joined(*pieces: str) -> str:
    """Prefixes and a path as one path. It ends in a slash if the last piece that says anything does."""
    pieces = tuple(filter(None, pieces))
    path = "/" + "/".join(filter(None, (piece.strip("/") for piece in pieces)))
    return path + "/" * (bool(pieces) and pieces[-1].endswith("/") and path != "/")


def route_paths(path: str) -> list[str]:
    """A route's path with its parameters spelled alike; with optional ones at its end, also without them."""
    optional_from = []

    def spelled(match: re.Match[str]) -> str:
        optional_from.append(bool(_OPTIONAL.search(match[0])))
        return CATCH_ALL if _TAKES_THE_REST.search(match[0]) and match.end() >= len(path) - 1 else PARAMETER

    paths = [_PARAMETER.sub(spelled, path)]
    del optional_from[:-_MAX_OPTIONAL]
    while (
        optional_from
        and optional_from.pop()
        and paths[-1].rstrip("/").endswith(("/" + PARAMETER, "/" + CATCH_ALL))
    ):
        paths.append(paths[-1].rstrip("/").rpartition("/")[0] or "/")
    return paths

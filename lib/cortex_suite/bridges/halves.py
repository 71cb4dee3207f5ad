"""One half of a call across languages, and the one spelling of a path that both halves are given."""

import re
from dataclasses import dataclass

METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS")
ANY_METHOD = "ANY"  # a route that takes them all, or a call whose method cannot be known
PARAMETER = "{}"
CATCH_ALL = "{*}"  # a parameter that may span several segments

_CATCH_ALL_SEGMENT = re.compile(r"<path:|\*")
_PARAMETER_SEGMENT = re.compile(r"[<{]|^:")


@dataclass(frozen=True, slots=True)
class Half:
    role: str  # route or call
    method: str
    path: str  # empty for a call whose path cannot be known
    line: int
    item: int | None  # the number of the handler, or of the item that makes the call


def route_path(*pieces: str) -> str:
    """Prefixes and a path joined, with every framework's parameters spelled alike."""
    segments = [segment for piece in pieces for segment in piece.split("/") if segment]
    return "/" + "/".join(map(_route_segment, segments))


def _route_segment(segment: str) -> str:
    if _CATCH_ALL_SEGMENT.search(segment):
        return CATCH_ALL
    return PARAMETER if _PARAMETER_SEGMENT.search(segment) else segment

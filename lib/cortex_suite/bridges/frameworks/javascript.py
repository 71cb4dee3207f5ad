"""Express, and the frameworks that declare routes as it does."""

import re
from collections.abc import Iterator

from ..expressions import Call
from ..halves import ANY_METHOD, Route, Unread
from ..routers import FIRST, NOWHERE, Framework, Mount, Routers, Verb, verbs
from ..source import Project
from ..strings import literal

_USUAL_NAMES = re.compile(r"(?i)(?:\bapp|\bserver|router)$")


def _has_a_path_and_a_handler(call: Call) -> bool:
    """`api.get(path, options)` has the same shape, so the receiver must be named like a server too."""
    given, receiver = call.arguments, call.receiver
    is_a_server = receiver is not None and bool(_USUAL_NAMES.search(receiver.written))
    has_handler = len(given) > 1 and given[-1].node.type != "object"
    return is_a_server and has_handler and (literal(given[0]) or "").startswith(("/", "*"))


EXPRESS = Framework(
    "javascript",
    marks=frozenset({"express"}),
    verbs={**verbs(), "all": Verb(ANY_METHOD)},
    makers={"Router": NOWHERE, "express": NOWHERE},
    groups={"route": FIRST},
    mounts={"use": Mount(FIRST)},
    looks_like_route=_has_a_path_and_a_handler,
)


def routes(project: Project) -> Iterator[Route | Unread]:
    yield from Routers(project, EXPRESS).routes()

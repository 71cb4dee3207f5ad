"""requests, httpx, aiohttp and urllib."""

import re
from collections.abc import Iterator

from .. import syntax
from ..expressions import Call, Expr, calls_in
from ..halves import ANY_METHOD, Request
from ..python_names import Class, called_name, imported_name, importing
from ..requests import Client, Send, requests_of, sends, sent
from ..routers import Slot
from ..source import Project

_LIBRARIES = ("requests", "httpx", "aiohttp")
_SESSION = re.compile(
    r"requests\.(?:sessions\.)?[Ss]ession|httpx\.(?:Async)?Client|aiohttp\.(?:client\.)?ClientSession"
)
_URL = Slot(0, ("url",))


def _is_sent_by_a_library(call: Call) -> bool:
    """Their responses and headers have a `get` too, so to come from the library is not enough."""
    if called_name(call).rpartition(".")[0] in _LIBRARIES:
        return True
    return call.receiver is not None and any(_is_a_session(each) for each in call.receiver.values())


def _is_a_session(value: Expr) -> bool:
    names = [value.at(each) for each in [syntax.field(value.node, "function")] if each] or _declared_as(value)
    for name in names:
        if _SESSION.fullmatch(imported_name(name)) or imported_name(name) in _LIBRARIES:
            return True
        if any(_SESSION.fullmatch(base) for base in Class.of(name).imported_bases):
            return True
    return False


def _declared_as(value: Expr) -> list[Expr]:
    """The names in a parameter's annotation, or the class that `self` is of."""
    if value.written in ("self", "super()"):
        around = (each for each in syntax.ancestors(value.node) if each.type == "class_definition")
        return [value.at(each) for each in around][:1]
    if parameter := value.parameter():
        function, position = parameter
        annotation = syntax.field(syntax.parameters(function.node)[position], "type")
        inside = syntax.descendants(annotation) if annotation else ()
        return [
            value.at(each) for each in inside if each.type == "attribute" or _is_a_lone_name(value.at(each))
        ]
    return [value]


def _is_a_lone_name(expr: Expr) -> bool:
    parent = expr.node.parent
    return expr.node.type == "identifier" and parent is not None and parent.type != "attribute"


SESSIONS_AND_MODULES = Client(
    "python",
    marks=frozenset(),
    sends={
        **sends(url=_URL),
        **dict.fromkeys(
            ["request", "stream", "build_request", "Request"],
            Send(ANY_METHOD, Slot(1, ("url",)), Slot(0, ("method",))),
        ),
        "ws_connect": Send("GET", _URL),
    },
    base=("base_url",),
    looks_like_request=_is_sent_by_a_library,
)


def requests(project: Project) -> Iterator[Request]:
    if importing(project, _LIBRARIES):
        yield from requests_of(project, SESSIONS_AND_MODULES)
    for source in importing(project, ["urllib"]):
        for call in calls_in(project, source, ["urlopen", "urlretrieve", "Request"]):
            if called_name(call).startswith("urllib.request."):
                yield from _urllib_requests(call)


def _urllib_requests(call: Call) -> Iterator[Request]:
    url = call.argument(0, "url")
    if url is None or any(each.call and each.call.name == "Request" for each in url.values()):
        return  # a prepared request is listed where it is made
    body = call.argument(None if call.name == "urlretrieve" else 1, "data")
    method = "POST" if body and body.written != "None" else "GET"
    yield from sent(call, Send(method, _URL, Slot(None, ("method",))))

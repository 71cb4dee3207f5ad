"""fetch, axios, superagent, and clients generated from OpenAPI."""

from collections.abc import Iterator

from ..expressions import Call
from ..halves import Request
from ..requests import Client, Send, requests_of, sends
from ..routers import Slot
from ..source import Project
from ..strings import literal

_METHOD = Slot(None, ("method",))
_URL = Slot(0, ("url",))


def _is_the_global(call: Call) -> bool:
    return call.receiver is None or call.receiver.written in ("window", "globalThis", "self")


def _has_a_url_option(call: Call) -> bool:
    option = call.option("url")
    return option is not None and (literal(option) or "").startswith("/")


CLIENTS = (
    Client(
        "javascript", frozenset(), {"fetch": Send("GET", methods=_METHOD)}, looks_like_request=_is_the_global
    ),
    Client(
        "javascript",
        frozenset({"axios"}),
        {**sends(url=_URL), **dict.fromkeys(["axios", "request"], Send("GET", _URL, _METHOD))},
        base=("baseURL",),
        looks_like_request=_has_a_url_option,
    ),
    Client("javascript", frozenset({"superagent", "superagent-promise"}), {**sends(), "del": Send("DELETE")}),
)


def requests(project: Project) -> Iterator[Request]:
    for client in CLIENTS:
        yield from requests_of(project, client)

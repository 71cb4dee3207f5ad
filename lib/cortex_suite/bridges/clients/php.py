"""Guzzle, Laravel's Http, and Symfony's HttpClient."""

from collections.abc import Iterator

from ..expressions import Call, Expr
from ..halves import Request
from ..requests import Client, Send, requests_of, sends
from ..routers import Slot
from ..source import Project

_BY_METHOD = Send("GET", Slot(1), Slot(0))


def _is_guzzles(call: Call) -> bool:
    """Many libraries have a `Client`, so the name counts only where Guzzle's is the one in reach."""
    if any(made.expr.written.replace("\\", "").startswith("new GuzzleHttpClient") for made in call.lineage()):
        return True
    names = {
        name
        for each in call.expr.source.facts.imports
        if each.module == "GuzzleHttp" and each.name in ("Client", "ClientInterface")
        for name in (each.name, each.alias)
    }
    return bool(names and names & call.marks())


def _laravel_base(call: Call) -> Expr | None:
    return next((made.argument(0) for made in call.lineage() if made.name == "baseUrl"), None)


def _symfony_base(call: Call) -> Expr | None:
    return next((made.argument(0) for made in call.lineage() if made.name == "createForBaseUri"), None)


GUZZLE = Client(
    "php",
    frozenset(),
    {
        **sends(),
        **sends(lambda method: f"{method.lower()}Async"),
        **dict.fromkeys(["request", "requestAsync"], _BY_METHOD),
    },
    base=("base_uri",),
    resolves_like_a_browser=True,
    looks_like_request=_is_guzzles,
)
LARAVEL = Client(
    "php", frozenset({"Http", "PendingRequest"}), {**sends(), "send": _BY_METHOD}, base_of=_laravel_base
)
SYMFONY = Client(
    "php",
    frozenset({"HttpClient", "HttpClientInterface"}),
    {"request": _BY_METHOD},
    base=("base_uri",),
    base_of=_symfony_base,
    resolves_like_a_browser=True,
)


def requests(project: Project) -> Iterator[Request]:
    if project.mentioning("php", ["Http", "GuzzleHttp", "HttpClient"]):
        for client in (GUZZLE, LARAVEL, SYMFONY):
            yield from requests_of(project, client)

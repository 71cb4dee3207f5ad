"""net/http and resty."""

from collections.abc import Iterator

from ..expressions import Call, calls_named
from ..halves import ANY_METHOD, Request
from ..requests import Send, sends, sent
from ..routers import FIRST, Slot
from ..source import Project
from ..strings import texts

_SHORTHANDS = {"Get": Send("GET"), "Head": Send("HEAD"), "Post": Send("POST"), "PostForm": Send("POST")}
_METHOD_FIRST = Send(ANY_METHOD, url=Slot(1), methods=FIRST)
_NEW_REQUESTS = {
    "NewRequest": _METHOD_FIRST,
    "NewRequestWithContext": Send(ANY_METHOD, url=Slot(2), methods=Slot(1)),
}
_RESTY = {**sends(str.title), "Execute": _METHOD_FIRST}


def requests(project: Project) -> Iterator[Request]:
    yield from _of_net_http(project)
    if project.mentioning("go", ["resty"]):
        yield from _of_resty(project)


def _of_net_http(project: Project) -> Iterator[Request]:
    for call in calls_named(project, "go", _NEW_REQUESTS):
        if call.receiver and call.receiver.written in ("http", "retryablehttp"):
            yield from sent(call, _NEW_REQUESTS[call.name])
    for call in calls_named(project, "go", _SHORTHANDS):
        if call.arguments and call.expr.source.imports("net/http") and _is_on_an_http_client(call):
            yield from sent(call, _SHORTHANDS[call.name])


def _is_on_an_http_client(call: Call) -> bool:
    """Headers, queries and the clients of databases have a `Get` too."""
    origins = [each.written for each in call.receiver.values()] if call.receiver else []
    if any(each in ("http", "http.DefaultClient") or each.startswith("http.Client{") for each in origins):
        return True
    expr = call.expr
    is_a_client = "Client" in expr.project.receiver_types(expr.source, expr.source.calls[expr.node])
    has_its_arguments = len(call.arguments) == {"Post": 3, "PostForm": 2}.get(call.name, 1)
    return is_a_client and has_its_arguments and any("/" in each.value for each in texts(call.arguments[0]))


def _of_resty(project: Project) -> Iterator[Request]:
    for call in calls_named(project, "go", _RESTY):
        makers = list(call.lineage())
        is_built = any(each.name in ("R", "NewRequest") and not each.arguments for each in makers)
        # What comes after a request's verb is its response, whose headers have a `Get` too.
        if call.arguments and is_built and not any(each.name in _RESTY for each in makers):
            yield from sent(call, _RESTY[call.name], [_resty_base(makers)])


def _resty_base(makers: list[Call]) -> str:
    """It is set where the client is made, or in a later statement."""
    for setter in calls_named(makers[0].expr.project, "go", ["SetBaseURL", "SetHostURL"]):
        if any(each in makers for each in (setter, *setter.lineage())):
            return next((each.value for each in texts(setter.argument(0))), "")
    return ""

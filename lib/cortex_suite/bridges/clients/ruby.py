"""Net::HTTP, Faraday and HTTParty."""

from collections.abc import Iterator

from .. import syntax
from ..expressions import Call, Expr, calls_in, calls_named
from ..halves import METHODS, Request
from ..requests import Client, Send, requests_of, sends, sent
from ..routers import Slot
from ..source import Project
from ..strings import texts

_REQUEST_CLASSES = {f"Net::HTTP::{method.title()}": Send(method) for method in METHODS}


def _receiver_of(call: Call) -> str:
    return call.receiver.written.removeprefix("::") if call.receiver else ""


def _is_net_http(call: Call) -> bool:
    """The class, a connection that it made, or the one that `Net::HTTP.start` hands to its block."""
    if any(_receiver_of(each) == "Net::HTTP" for each in (call, *call.lineage())):
        return True
    return any(
        _receiver_of(opener) == "Net::HTTP" and _receiver_of(call) == parameter
        for opener, parameter in _blocks_around(call)
    )


def _blocks_around(call: Call) -> Iterator[tuple[Call, str]]:
    """The calls whose blocks hold it, each with its block's first parameter."""
    for node in syntax.ancestors(call.expr.node):
        parameters = syntax.field(node, "parameters") if node.type in ("block", "do_block") else None
        if parameters and node.parent and (opener := call.expr.at(node.parent).call):
            yield from ((opener, syntax.text(each)) for each in syntax.parts(parameters)[:1])


def _faraday_connection(call: Call) -> Call | None:
    """The `Faraday.new` that made a call's receiver."""
    if made := next(filter(_makes_a_connection, call.lineage()), None):
        return made
    # In `client.connection.get` the client has no type, but there may be only one `connection`.
    getter, project = call.receiver and call.receiver.call, call.expr.project
    if not getter or not _methods_named(getter.name, project, mentioning="Faraday"):
        return None
    methods = _methods_named(getter.name, project, mentioning=getter.name)
    if len(methods) != 1:
        return None
    inside = (methods[0].at(node).call for node in syntax.descendants(methods[0].node))
    return next((each for each in inside if each and _makes_a_connection(each)), None)


def _makes_a_connection(call: Call) -> bool:
    return call.name == "new" and _receiver_of(call) == "Faraday"


def _methods_named(name: str, project: Project, *, mentioning: str) -> list[Expr]:
    return [
        Expr(project, source, node)
        for source in project.mentioning("ruby", [mentioning])
        for node in source.of_types(["method", "singleton_method"])
        if syntax.text(syntax.field(node, "name")) == name
    ]


def _faraday_base(call: Call) -> Expr | None:
    connection = _faraday_connection(call)
    return connection.argument(0, "url") if connection else None


def _requests_set_up_in_blocks(project: Project) -> Iterator[Request]:
    """Faraday's `connection.get { |request| request.url "/boats" }`."""
    for call in calls_named(project, "ruby", ["url"]):
        for opener, parameter in _blocks_around(call):
            is_its_url = parameter == _receiver_of(call) and call.arguments and not opener.arguments
            if is_its_url and opener.name in FARADAY.sends and _faraday_connection(opener):
                bases = [each.value for each in texts(_faraday_base(opener))] or [""]
                yield from sent(call, FARADAY.sends[opener.name], bases, like_a_browser=True)


def _is_in_httparty_class(call: Call) -> bool:
    return _receiver_of(call) in ("", "self", "self.class") and any(
        "HTTParty" in item.bases and item.line <= call.place.line <= item.last_line
        for item in call.expr.source.facts.items
    )


def _httparty_base(call: Call) -> Expr | None:
    holder = next((e for e in syntax.ancestors(call.expr.node) if e.type in ("class", "module")), None)
    if holder is None or not _is_in_httparty_class(call):
        return None
    settings = calls_in(call.expr.project, call.expr.source, ["base_uri"])
    return next((each.argument(0) for each in settings if syntax.contains(holder, each.expr.node)), None)


NET_HTTP = Client(
    "ruby",
    frozenset(),
    {**sends(), "get_response": Send("GET"), "post_form": Send("POST")},
    looks_like_request=_is_net_http,
)
FARADAY = Client(
    "ruby",
    frozenset({"Faraday"}),
    {**sends(), "run_request": Send("GET", Slot(1), Slot(0))},
    base_of=_faraday_base,
    resolves_like_a_browser=True,
    looks_like_request=lambda call: _faraday_connection(call) is not None,
)
HTTPARTY = Client(
    "ruby",
    frozenset({"HTTParty"}),
    sends(),
    base=("base_uri",),
    base_of=_httparty_base,
    looks_like_request=_is_in_httparty_class,
)


def requests(project: Project) -> Iterator[Request]:
    if sources := project.mentioning("ruby", ["Net"]):
        yield from requests_of(project, NET_HTTP)
        for call in (each for source in sources for each in calls_in(project, source, ["new"])):
            if send := _REQUEST_CLASSES.get(_receiver_of(call)):
                yield from sent(call, send)
    if project.mentioning("ruby", ["Faraday"]):
        yield from requests_of(project, FARADAY)
        yield from _requests_set_up_in_blocks(project)
    if project.mentioning("ruby", ["HTTParty"]):
        yield from requests_of(project, HTTPARTY)

"""Net::HTTP, Faraday and HTTParty."""

from collections.abc import Iterator

from .. import syntax
from ..expressions import Call, Expr, calls_in
from ..halves import METHODS, Request
from ..requests import Client, Send, requests_of, sends, sent
from ..routers import Slot
from ..source import Project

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


def _faraday_base(call: Call) -> Expr | None:
    return next((made.argument(0, "url") for made in call.lineage() if made.name == "new"), None)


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
    for word, client in (("Net", NET_HTTP), ("Faraday", FARADAY), ("HTTParty", HTTPARTY)):
        if project.mentioning("ruby", [word]):
            yield from requests_of(project, client)
    for source in project.mentioning("ruby", ["Net"]):
        for call in calls_in(project, source, ["new"]):
            if send := _REQUEST_CLASSES.get(_receiver_of(call)):
                yield from sent(call, send)

"""reqwest."""

from collections.abc import Iterator

from ..expressions import Call, calls_named
from ..halves import ANY_METHOD, Request
from ..requests import Send, sends, sent
from ..routers import FIRST, Slot
from ..source import Project

_SENDS = {**sends(), "request": Send(ANY_METHOD, url=Slot(1), methods=FIRST)}
_MAKE_A_CLIENT = frozenset({"new", "default", "build", "expect"})


def requests(project: Project) -> Iterator[Request]:
    naming_it = project.mentioning("rust", ["reqwest"]).paths
    for call in calls_named(project, "rust", _SENDS) if naming_it else ():
        if len(call.arguments) != (2 if call.name == "request" else 1):
            continue
        is_sent = _is_sent_at_once(call) or (call.expr.source.path in naming_it and _is_on_a_client(call))
        if is_sent and not call.functions():
            yield from sent(call, _SENDS[call.name])


def _is_sent_at_once(call: Call) -> bool:
    """`client.get(url).send()`, whatever is known of the client. A channel's `send` takes a message."""
    return any(each.name == "send" and not each.arguments for each in call.chained())


def _is_on_a_client(call: Call) -> bool:
    """Only the receiver counts: a response's headers come of a client too, and have a `get`."""
    expr = call.expr
    if call.receiver is None:
        return any(each.alias == call.name and "reqwest" in each.module for each in expr.source.facts.imports)
    if call.receiver.written in ("reqwest", "reqwest::blocking", "blocking"):
        return True
    types = expr.project.receiver_types(expr.source, expr.source.calls[expr.node])
    maker = next(call.lineage(), None)
    is_made_here = maker is not None and maker.name in _MAKE_A_CLIENT and "reqwest" in maker.marks()
    return bool({"Client", "ClientWithMiddleware"}.intersection(types)) or (
        is_made_here and bool(call.marks() & {"Client", "ClientBuilder"})
    )

"""HttpClient with its JSON extensions, and Refit's interfaces."""

import re
from collections.abc import Iterator
from functools import cache, partial

from .. import syntax
from ..declarations import Declaration, types_in
from ..expressions import Call, Expr, calls_named
from ..halves import ANY_METHOD, HOLE, METHODS, Request
from ..requests import Client, Send, requests_of, sends, sent, under
from ..routers import Slot
from ..source import Project
from ..strings import texts

_URL = Slot(0, ("requestUri",))
_MESSAGE = Send("GET", Slot(1, ("requestUri", "RequestUri")), Slot(0, ("method", "Method")))
_REFIT_VERBS = {method.title(): method for method in METHODS}
_ORIGIN = re.compile(r"[^/]*//[^/]*")
_REGISTRATIONS = ("AddHttpClient", "ConfigureHttpClient")

HTTP_CLIENT = Client(
    "csharp",
    frozenset({"HttpClient", "IHttpClientFactory"}),
    {
        **sends(lambda method: f"{method.title()}Async", _URL),
        **sends(lambda method: f"{method.title()}AsJsonAsync", _URL),
        **sends(lambda method: f"{method.title()}FromJsonAsync", _URL),
        **dict.fromkeys(["GetStringAsync", "GetStreamAsync", "GetByteArrayAsync"], Send("GET", _URL)),
        "GetFromJsonAsAsyncEnumerable": Send("GET", _URL),
    },
    looks_like_request=lambda call: call.name.endswith(("AsJsonAsync", "FromJsonAsync")),
)


def requests(project: Project) -> Iterator[Request]:
    base_address = cache(partial(_base_address, project))
    found = list(requests_of(project, HTTP_CLIENT))
    for message in calls_named(project, "csharp", ["HttpRequestMessage"]):
        found += sent(message, _MESSAGE)
    for request in found:
        base = base_address(request.place.file)
        # A leading slash drops the base's own path. Refit keeps it.
        origin = _ORIGIN.match(base) if request.url.startswith("/") else None
        yield under(origin[0] if origin else base, request)
    for declared in types_in(project, project.calling("csharp", _REFIT_VERBS)):
        if declared.item.kind == "interface":
            yield from (under(base_address(each.place.file), each) for each in _of_interface(declared))


def _of_interface(interface: Declaration) -> Iterator[Request]:
    for method in interface.methods:
        for attribute in method.annotated(*_REFIT_VERBS):
            verb = _REFIT_VERBS.get(attribute.name.removesuffix("Attribute"), ANY_METHOD)
            yield from (Request(verb, each.value, attribute.place) for each in texts(attribute.argument(0)))


def _base_address(project: Project, file: str) -> str:
    """The one that a file sets itself, or that its client is registered with. Of several, none."""
    source = project.source(file)
    if source is None:
        return HOLE
    given = _addresses_in(Expr(project, source, source.root))
    if not given:
        names = {each.item.name for each in types_in(project, [source])}
        asked = (
            call for call in calls_named(project, "csharp", ["CreateClient"]) if call.expr.source is source
        )
        names |= {text.value for call in asked for text in texts(call.argument(0))}
        for registration in calls_named(project, "csharp", _REGISTRATIONS):
            given += _addresses_in(registration.expr) if names & _registered_names(registration) else []
    addresses = {text.value for each in given for text in texts(each)}
    return addresses.pop() if len(addresses) == 1 else HOLE


def _addresses_in(scope: Expr) -> list[Expr]:
    bindings = scope.source.bindings
    values = (each.value for name in (".BaseAddress", "BaseAddress") for each in bindings.get(name, ()))
    return [scope.at(node) for node in values if syntax.contains(scope.node, node)]


def _registered_names(registration: Call) -> set[str]:
    """The types in `AddHttpClient<IBooks, Books>(…)`, or the name in `AddHttpClient("books", …)`."""
    is_own = registration.name == "AddHttpClient" or registration.receiver is None
    adding = registration if is_own else next(registration.lineage(), registration)
    callee = syntax.field(adding.expr.node, "function")
    generic = syntax.field(callee, "name") if callee else None
    return {*re.findall(r"\w+", syntax.text(generic)), *(each.value for each in texts(adding.argument(0)))}

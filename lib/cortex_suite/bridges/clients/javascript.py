"""fetch, axios, ky, superagent, jQuery, Angular, sockets, and clients generated from OpenAPI."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from .. import syntax
from ..expressions import Call, Expr, calls_in, calls_named
from ..halves import HOLE, METHODS, Request
from ..requests import Client, Send, requests_of, sends, sent
from ..routers import Slot, methods_in
from ..source import Project
from ..strings import literal, texts

_FAMILY = "javascript"
_METHOD = Slot(None, ("method",))
_URL = Slot(0, ("url",))
_CONFIGURED = Send("GET", _URL, _METHOD)
_AXIOS_SENDS = {
    **sends(url=_URL),
    **{f"{method.lower()}Form": Send(method) for method in ("POST", "PUT", "PATCH")},
    "request": _CONFIGURED,
}
_NAMED_LIKE_AXIOS = re.compile(r"(?:^|[.$_])axios$")
_NAMED_LIKE_A_CLIENT = re.compile(r"(?i)(?:^|[.$_])(?:http|https|api|httpClient|apiClient)$")
_PATH_OF_AN_API = re.compile(r"\0*/(?:api|v\d+)/")
_SIGNATURES = ("method_signature", "abstract_method_signature", "property_signature")
_TAKES_A_URL = re.compile(r"[^(]*+\(\s*+(?:url|uri|endpoint)\b")
_HAS_HOST = re.compile(r"(?:\w+:)?//")


def _receiver_name(call: Call) -> str:
    return call.receiver.written if call.receiver else ""


def _is_the_global(call: Call) -> bool:
    return _receiver_name(call) in ("", "window", "globalThis", "self")


def _is_a_path(expr: Expr | None) -> bool:
    return any(each.value.lstrip(HOLE).startswith(("/", "http://", "https://")) for each in texts(expr))


def _starts_with_a_path(call: Call) -> bool:
    return _is_a_path(call.argument(0))


def _is_injected(call: Call) -> bool:
    """`this.$http.get("/a")`. A router can be called `api` too, but its routes end in a handler."""
    name = _receiver_name(call)
    if name.endswith("$http") or _is_declared_to_take_a_url(call):
        return True
    if not _NAMED_LIKE_A_CLIENT.search(name) or not _starts_with_a_path(call):
        return False
    return not any(value.is_function for each in call.arguments[1:] for value in each.values())


def _is_declared_to_take_a_url(call: Call) -> bool:
    """An interface of ours with `get(url)` stands for a client, whichever library is behind it."""
    expr = call.expr
    fact = expr.source.calls.get(expr.node)
    target = expr.project.target(expr.source, fact) if fact else None
    source = expr.project.source(target[0].file) if target else None
    return any(
        target and node.start_point[0] + 1 == target[0].line and _TAKES_A_URL.match(syntax.text(node))
        for node in (source.of_types(_SIGNATURES) if source else ())
    )


def _is_sent_to_an_api(call: Call) -> bool:
    """`sdk.send("/api/books")`. Sockets and responses send text too, so any path is not enough."""
    return any(_PATH_OF_AN_API.match(each.value) for each in texts(call.argument(0)))


def _opens_with_a_method(call: Call) -> bool:
    return (literal(call.argument(0)) or "").upper() in METHODS and len(call.arguments) > 1


def _is_angular_s(call: Call) -> bool:
    """`inject(HttpClient)` declares no type."""
    injections = (made for made in call.lineage() if made.name == "inject")
    return any(each.written == "HttpClient" for made in injections for each in made.arguments)


_FETCH = Send("GET", methods=_METHOD)
_METHOD_THEN_URL = Send("GET", Slot(1), Slot(0))
_ANGULAR = Client(
    _FAMILY, frozenset({"HttpClient"}), {**sends(), "jsonp": Send("GET")}, looks_like_request=_is_angular_s
)
_CLIENTS = (
    Client(
        _FAMILY,
        frozenset(),
        dict.fromkeys(["fetch", "$fetch", "ofetch", "useFetch", "useLazyFetch", "fetchEventSource"], _FETCH),
        base=("baseURL",),
        looks_like_request=_is_the_global,
    ),
    # NSwag's generated clients are handed a fetch of their own.
    Client(
        _FAMILY,
        frozenset(),
        {"fetch": _FETCH},
        looks_like_request=lambda call: _receiver_name(call) == "this.http",
    ),
    Client(
        _FAMILY,
        frozenset(),
        dict.fromkeys(["WebSocket", "ReconnectingWebSocket", "EventSource"], Send("GET")),
        looks_like_request=_is_the_global,
    ),
    Client(_FAMILY, frozenset({"HubConnectionBuilder"}), {"withUrl": Send("GET")}),  # SignalR
    Client(_FAMILY, frozenset({"navigator"}), {"sendBeacon": Send("POST")}),
    Client(
        _FAMILY,
        frozenset(),
        dict.fromkeys(["open", "request"], _METHOD_THEN_URL),  # XMLHttpRequest, and Angular
        looks_like_request=_opens_with_a_method,
    ),
    Client(
        _FAMILY,
        frozenset({"ky", "ky-universal", "got"}),
        {**sends(), "ky": _FETCH, "got": _FETCH},
        base=("prefixUrl", "prefix", "baseUrl"),
    ),
    Client(_FAMILY, frozenset({"superagent", "superagent-promise"}), {**sends(), "del": Send("DELETE")}),
    Client(
        _FAMILY,
        frozenset(),
        {
            **dict.fromkeys(["get", "getJSON"], Send("GET", _URL)),
            "post": Send("POST", _URL),
            "ajax": Send("GET", _URL, Slot(None, ("method", "type"))),
        },
        looks_like_request=lambda call: _receiver_name(call) in ("$", "jQuery"),
    ),
    Client(
        _FAMILY,
        frozenset({"openapi-fetch"}),
        sends(str.upper),
        base=("baseUrl",),
        looks_like_request=_starts_with_a_path,
    ),
)
_INJECTED = Client(_FAMILY, frozenset(), sends(), looks_like_request=_is_injected)
_ANY_SDK = Client(
    _FAMILY,
    frozenset(),
    dict.fromkeys(["send", "request", "fetch"], _FETCH),
    looks_like_request=_is_sent_to_an_api,
)


def requests(project: Project) -> Iterator[Request]:
    found = [each for client in _CLIENTS for each in requests_of(project, client)]
    found += _angular_requests(project)
    found += _axios_requests(project)
    yield from found

    # These are known by their shape alone, so a library that knows the base URL has the last word.
    listed = {each.place for each in found}
    by_shape = (
        *_described_requests(project),
        *_generated_axios_requests(project),
        *requests_of(project, _ANY_SDK),
    )
    yield from (each for each in by_shape if each.place not in listed)
    injected = (each for each in requests_of(project, _INJECTED) if each.place not in listed)
    yield from _under_an_open_base(injected)  # it is set up out of sight, perhaps with a base URL


def _under_an_open_base(found: Iterable[Request]) -> Iterator[Request]:
    for request in found:
        has_a_start = _HAS_HOST.match(request.url) or request.url.startswith(HOLE)
        yield request if has_a_start else replace(request, url=f"{HOLE}/{request.url.lstrip('/')}")


def _angular_requests(project: Project) -> Iterator[Request]:
    """An interceptor that rewrites URLs may do so only for some, so its base is left open."""
    if not project.mentioning(_FAMILY, ["HttpClient"]):
        return
    interceptors = project.mentioning(_FAMILY, ["HttpInterceptor", "HttpInterceptorFn", "HttpRequest"])
    copies = (call for source in interceptors for call in calls_in(project, source, ["clone"]))
    is_rewritten = any(_own_option(call, "url") for call in copies)
    found = requests_of(project, _ANGULAR)
    yield from _under_an_open_base(found) if is_rewritten else found


def _axios_requests(project: Project) -> Iterator[Request]:
    if not project.mentioning(_FAMILY, ["axios", "$axios"]):
        return
    defaults = list(_default_bases(project))
    is_rewritten = any(".url" in source.bindings for source in project.mentioning(_FAMILY, ["interceptors"]))
    for call, send in _axios_calls(project):
        own = next(filter(None, (_own_option(each, "baseURL") for each in (call, *call.lineage()))), None)
        client = _instances(call.receiver or call.callee)
        bases = (
            [base for owner, base in defaults if owner and owner == client]
            or [each.value for each in texts(own and replace(own, steps=0))]
            or [base for owner, base in defaults if not owner]
        )
        found = sent(call, send, bases or [""])
        # An interceptor can put anything before the path, even after the base.
        yield from _under_an_open_base(sent(call, send)) if is_rewritten else found


def _axios_calls(project: Project) -> Iterator[tuple[Call, Send]]:
    for call in calls_named(project, _FAMILY, _AXIOS_SENDS):
        if call.receiver and _is_axios(call) and not _opens_with_a_method(call):
            yield call, _AXIOS_SENDS[call.name]
    for call in calls_named(project, _FAMILY, _names_of_axios(project)):
        if call.callee and _is_axios(call):
            yield call, _CONFIGURED


def _is_axios(call: Call) -> bool:
    if not call.arguments or call.functions():
        return False
    is_named_so = _NAMED_LIKE_AXIOS.search(_receiver_name(call) or call.name)
    # `response.headers.get(name)` comes from axios too.
    is_of_a_response = any(made.name in _AXIOS_SENDS for made in call.lineage())
    return bool(is_named_so or call.marks() & {"axios", "AxiosInstance"}) and not is_of_a_response


def _names_of_axios(project: Project) -> set[str]:
    """An instance can be called itself: by the name that it is given, or the usual ones for an import."""
    names = {"axios", "request", "service", "http", "api", "client", "instance"}
    for call in calls_named(project, _FAMILY, ["create"]):
        holder = call.expr.node.parent
        if holder and holder.type == "variable_declarator" and "axios" in call.marks():
            names.add(syntax.text(syntax.field(holder, "name")))
    return names


def _instances(client: Expr | None) -> list[Expr]:
    """The calls that made it; none for axios itself."""
    return [each for each in (client.values() if client else ()) if each.call and each.call.name == "create"]


def _default_bases(project: Project) -> Iterator[tuple[list[Expr], str]]:
    """Each `client.defaults.baseURL = base`, with the instances that it is set for."""
    for source in project.mentioning(_FAMILY, ["baseURL"]):
        for binding in source.bindings.get(".baseURL", ()):
            setting = syntax.access(syntax.parts(binding.statement)[0])
            defaults = syntax.access(setting[0]) if setting else None
            if defaults and defaults[1] == "defaults":
                owner = _instances(Expr(project, source, defaults[0]))
                yield from ((owner, each.value) for each in texts(Expr(project, source, binding.value)))


def _own_option(call: Call, *names: str) -> Expr | None:
    """An option that is written down, not one that a parameter might bring."""
    option = call.option(*names)
    return option if option and not option.keys else None


def _described_requests(project: Project) -> Iterator[Request]:
    """`send({ method: "GET", url: "/a" })` and `client.get({ url: "/a" })`, as most generators write."""
    for source in project.mentioning(_FAMILY, ["url", "method"]).matching(r"\b(?:url|method)\b"):
        for node in source.nodes.get("object", ()):
            is_an_argument = node.parent is not None and node.parent.type == "arguments"
            around = node.parent.parent if node.parent and is_an_argument else None
            call = Expr(project, source, around).call if around else None
            options = dict(filter(None, map(syntax.pair, syntax.parts(node)))) if call else {}
            if call and (send := _described_send(call, set(options))):
                yield from sent(call, send)


def _described_send(call: Call, options: set[str]) -> Send | None:
    is_a_verb = call.name.upper() in METHODS
    sends_something = is_a_verb or re.search(r"(?i)request|fetch|instance|client|http|api", call.name)
    key = "path" if {"path", "method"} <= options and "url" not in options else "url"
    # With a host it is Node's own client, and with a handler a route.
    if not sends_something or key not in options or options & {"handler", "host", "hostname"}:
        return None
    if not _is_a_path(call.option(key)):
        return None
    if is_a_verb:
        return Send(call.name.upper(), Slot(None, (key,)))
    return Send("GET", Slot(None, (key,)), _METHOD) if "method" in options else None


def _generated_axios_requests(project: Project) -> Iterator[Request]:
    """OpenAPI Generator's axios style builds a request in one function and sends it from another."""
    for source in project.mentioning(_FAMILY, ["localVarRequestOptions"]):
        for binding in source.bindings.get("localVarRequestOptions", ()):
            options = Expr(project, source, binding.value)
            methods = [method for each in options.member("method")[:1] for method in methods_in(each)]
            for path in options.visible("localVarPath"):
                for url in texts(path):
                    yield from (Request(method, HOLE + url.value, path.place, True) for method in methods)

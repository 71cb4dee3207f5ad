"""RestTemplate, the clients that build a request in a chain of calls, and annotated interfaces."""

from collections.abc import Iterator

from .. import syntax
from ..declarations import Declaration, types_in
from ..expressions import Call, Expr, calls_named
from ..frameworks.java import MAPPINGS, Settings, methods_of_mapping, path_argument
from ..halves import ANY_METHOD, HOLE, METHODS, Request, joined
from ..requests import Client, Send, requests_of, sent, under
from ..routers import Slot, methods_in
from ..source import Project
from ..strings import literal, texts

REST_TEMPLATE = Client(
    "java",
    frozenset({"RestTemplate", "RestOperations", "RestTemplateBuilder", "OAuth2RestTemplate"}),
    {
        **dict.fromkeys(["getForObject", "getForEntity"], Send("GET")),
        **dict.fromkeys(["postForObject", "postForEntity", "postForLocation"], Send("POST")),
        **dict.fromkeys(["exchange", "execute"], Send(ANY_METHOD, methods=Slot(1))),
        "put": Send("PUT"),
        "patchForObject": Send("PATCH"),
        "delete": Send("DELETE"),
        "headForHeaders": Send("HEAD"),
        "optionsForAllow": Send("OPTIONS"),
    },
    looks_like_request=lambda call: call.name.endswith(("ForObject", "ForEntity")),
)
_SPRING_CLIENTS = ("WebClient", "RestClient")
_EXCHANGES = {f"{method.title()}Exchange": method for method in METHODS}


def requests(project: Project) -> Iterator[Request]:
    if project.mentioning("java", REST_TEMPLATE.marks):
        yield from requests_of(project, REST_TEMPLATE)
    for call in calls_named(project, "java", ["uri", "url", "newBuilder"]):
        if call.arguments and call.receiver:
            yield from _chained(call)
    sources = project.calling("java", ["FeignClient", "RequestLine", *_EXCHANGES, *METHODS])
    for declared in types_in(project, sources):
        if declared.item.kind == "interface":
            yield from _of_interface(declared, Settings(project))


def _chained(call: Call) -> Iterator[Request]:
    """Of the call that gives a chain its URL: other links say the method and the base."""
    earlier, later = list(call.lineage()), _later_links(call)
    method = _method_in([*later, *earlier])
    if _starts_a_request(call) or any(map(_starts_a_request, earlier)):
        # A builder that is passed on unfinished may yet be given any method.
        default = "GET" if any(each.name == "build" for each in later) else ANY_METHOD
        yield from sent(call, Send(method or default))
    elif call.name == "uri" and (method := _method_in(earlier[:1])) and _is_spring_client(call, later):
        yield from (under(_base(earlier), each) for each in sent(_path_giver(call), Send(method)))


def _starts_a_request(call: Call) -> bool:
    """Of java.net.http or of OkHttp."""
    source, owner = call.expr.source, call.receiver.written if call.receiver else ""
    if call.name == "newBuilder":
        return owner.endswith("HttpRequest") and source.imports("java.net.http")
    return call.expr.written.startswith("new Request.Builder") and source.imports("okhttp")


def _is_spring_client(call: Call, later: list[Call]) -> bool:
    is_sent = any(each.name == "retrieve" for each in later)
    return is_sent or any(mark.startswith(_SPRING_CLIENTS) for mark in call.marks())


def _later_links(call: Call) -> list[Call]:
    found = []
    node = call.expr.node
    while node.parent and syntax.field(node.parent, "object") == node:
        node = node.parent
        found.append(Call(call.expr.at(node)))
    return found


def _method_in(links: list[Call]) -> str | None:
    for link in links:
        if link.name.upper() in METHODS:
            return link.name.upper()
        if link.name == "method" and link.arguments:
            methods = methods_in(link.arguments[0])
            return methods[0] if len(methods) == 1 else ANY_METHOD
    return None


def _path_giver(call: Call) -> Call:
    """In `uri(builder -> builder.path("/books").build())` that is `path`."""
    given = call.arguments[0]
    inside = syntax.descendants(given.node) if given.is_function else ()
    paths = [found for node in inside if (found := given.at(node).call) and found.name == "path"]
    return paths[0] if len(paths) == 1 else call


def _base(earlier: list[Call]) -> str:
    given = (each.argument(0) for each in earlier if each.name in ("baseUrl", "create"))
    return next((text.value for each in given for text in texts(each)), HOLE)


def _of_interface(interface: Declaration, settings: Settings) -> Iterator[Request]:
    def path(given: Expr | None) -> str:
        return settings.paths(given)[0]

    base, prefix = HOLE, ""
    if feign := interface.annotated("FeignClient"):
        base = path(feign[0].argument(None, "url")) or HOLE
        prefix = path(feign[0].argument(None, "path"))
    elif interface.annotated("RegisterRestClient"):
        prefix = path(path_argument(interface.annotated("Path")))
    shared = path(path_argument(interface.inherited("RequestMapping", "HttpExchange")))
    base, prefix = (shared, prefix) if "//" in shared else (base, joined(prefix, shared).rstrip("/"))
    for method, *_ in interface.overrides():
        for annotation in method.annotations:
            for verb, own in _operations(interface, method, annotation, settings):
                url = own if "//" in own or own.startswith(HOLE) else joined(prefix, own)
                yield under(base, Request(verb, url, annotation.place))


def _operations(
    interface: Declaration, method: Declaration, annotation: Call, settings: Settings
) -> list[tuple[str, str]]:
    """The methods and paths that one annotation in a client's interface asks for."""
    name, given = annotation.name, path_argument([annotation])
    if name in MAPPINGS and interface.annotated("FeignClient"):
        verb = methods_of_mapping(annotation)[0]
        return [("GET" if verb == ANY_METHOD else verb, settings.paths(given)[0])]
    if name in _EXCHANGES:
        return [(_EXCHANGES[name], settings.paths(given)[0])]
    if name == "RequestLine" and (line := literal(given)):
        verb, _, path = line.partition(" ")
        return [(verb, path.partition("{?")[0])]
    if name in METHODS and interface.source.imports("retrofit"):
        return [(name, settings.paths(given)[0] or HOLE)]  # with no path, an argument holds the URL
    if name in METHODS and interface.annotated("RegisterRestClient"):
        return [(name, settings.paths(path_argument(method.annotated("Path")))[0])]
    return []

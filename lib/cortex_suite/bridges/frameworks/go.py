"""net/http and the routers built on it. One can be mounted on another, so their prefixes compose as one."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from ...languages.facts import CALL, SELF, UNKNOWN, Chain, instance_of
from .. import syntax
from ..expressions import MAX_STEPS, Call, Expr, calls_named
from ..halves import ANY_METHOD, HOLE, METHODS, Place, Route, Unread, joined
from ..routers import (
    FIRST,
    NOWHERE,
    Framework,
    Mount,
    Routers,
    Slot,
    Verb,
    handler_of,
    methods_in,
    routes_at,
    verbs,
)
from ..source import Project
from ..strings import texts

_MAX_WRAPPERS = 6
_PATH_MATCHERS = ("Path", "PathPrefix")
_SECOND, _THIRD = Slot(1), Slot(2)
_METHOD_FIRST = Verb(ANY_METHOD, path=_SECOND, methods=FIRST)
_HANDLES = dict.fromkeys(["Handle", "HandleFunc"], Verb(ANY_METHOD))


@dataclass(frozen=True)
class _Library:
    module: str  # a part of its import path
    word: str  # which every file that imports it holds
    types: frozenset[str]  # of its routers
    verbs: Mapping[str, Verb]


_GIN = _Library(
    "gin-gonic/gin",
    "gonic",
    frozenset({"Engine", "RouterGroup", "IRouter", "IRoutes"}),
    {**verbs(str.upper), "Any": Verb(ANY_METHOD), "Handle": _METHOD_FIRST, "Match": _METHOD_FIRST},
)
_ECHO = _Library(
    "labstack/echo",
    "labstack",
    frozenset({"Echo", "Group"}),
    {
        **verbs(str.upper, Verb("", handler=_SECOND)),  # middleware comes after the handler
        "Any": Verb(ANY_METHOD, handler=_SECOND),
        **dict.fromkeys(["Add", "Match"], Verb(ANY_METHOD, _SECOND, FIRST, _THIRD)),
    },
)
_CHI = _Library(
    "go-chi/chi",
    "chi",
    frozenset({"Router", "Mux"}),
    {**verbs(str.title), **_HANDLES, "Method": _METHOD_FIRST, "MethodFunc": _METHOD_FIRST},
)
_GORILLA = _Library(
    "gorilla/mux",
    "gorilla",
    frozenset({"Router"}),
    {**_HANDLES, **dict.fromkeys(["Handler", "HandlerFunc"], Verb(ANY_METHOD, path=NOWHERE))},
)
_FIBER = _Library(
    "gofiber/fiber",
    "gofiber",
    frozenset({"App", "Router"}),
    {**verbs(str.title), "All": Verb(ANY_METHOD), "Add": _METHOD_FIRST},
)
_NET_HTTP = _Library("net/http", "http", frozenset({"ServeMux"}), _HANDLES)
# httprouter, Hertz, PocketBase and many more spell a route as gin does, and nothing else is spelled so.
_LIKE_GIN = _Library("", "", frozenset(), verbs(str.upper))

_ROUTERS = Framework(
    "go",
    marks=frozenset(),
    verbs={},
    makers=dict.fromkeys(["New", "Default", "NewRouter", "NewMux", "NewServeMux"], NOWHERE),
    groups=dict.fromkeys(["Group", "Route", "PathPrefix", "Path"], FIRST),
    mounts=dict.fromkeys(["Mount", "Route", "Group", "StripPrefix"], Mount(FIRST)),
)


class _GoRouters(Routers):
    def prefixes(self, router: Expr | None, depth: int = 0) -> list[str]:
        """`http.StripPrefix` mounts on the router that its result is handed to, not on its receiver."""
        if router is None or router.written != "http":
            return super().prefixes(router, depth)
        around = (router.at(node).call for node in syntax.ancestors(router.node))
        handles = (call for call in around if call and call.name == "Handle")
        return super().prefixes(next((call.receiver for call in handles), None), depth)


def routes(project: Project) -> Iterator[Route | Unread]:
    imported = [
        library
        for library in (_GIN, _ECHO, _CHI, _GORILLA, _FIBER)
        if any(
            source.imports(library.module)
            for source in project.mentioning("go", [library.word]).matching(library.module)
        )
    ]
    libraries = [*imported, _NET_HTTP]
    routers = _GoRouters(project, _ROUTERS)
    names = {name for library in (*libraries, _LIKE_GIN) for name in library.verbs}
    for call in calls_named(project, "go", names):
        if library := _library_of(call, libraries):
            yield from _routes_of(call, library, routers)
        elif _is_spelled_like_gin(call):
            yield from _routes_of(call, _LIKE_GIN, routers)


def _is_spelled_like_gin(call: Call) -> bool:
    if call.name not in _LIKE_GIN.verbs or not call.receiver or not _has_shape(call, _LIKE_GIN):
        return False
    return not call.functions() and any(each.value[:1] in ("", "/") for each in texts(call.argument(0)))


def _library_of(call: Call, libraries: list[_Library]) -> _Library | None:
    candidates = [each for each in libraries if call.name in each.verbs and _has_shape(call, each)]
    if not candidates or call.receiver is None or call.functions():
        return None
    marks = call.marks()
    made_by = [each for each in candidates if any(each.module in mark for mark in marks)]
    typed_by = [each for each in candidates if each.types & marks]
    # Two libraries call their type Router, so the file's imports decide.
    typed_by.sort(key=lambda each: not call.expr.source.imports(each.module))
    return next(iter(made_by + typed_by), None)


def _has_shape(call: Call, library: _Library) -> bool:
    """Whether it has a path and a handler, unlike the `Get("key")` of a context or a header."""
    position = library.verbs[call.name].path.position
    if position is None:
        return any(made.name in _PATH_MATCHERS for made in call.lineage())
    return len(call.arguments) >= position + 2


def _routes_of(call: Call, library: _Library, routers: Routers) -> Iterator[Route | Unread]:
    verb = library.verbs[call.name]
    given, handler = verb.path.of(call), verb.handler.of(call)
    if handler and _is_a_router(handler):
        return  # its own routes are listed
    if reason := _why_unread(call, verb):
        yield Unread(call.place, reason)
        return
    for pattern in [each.value for each in texts(given)] or [""]:
        method, path = _split(pattern)
        listed = [name for each in _method_arguments(call, verb) for name in methods_in(each)]
        methods = [method] if method else listed or [verb.method]
        if library is _NET_HTTP:
            path = _as_served_by_net_http(path)
        for prefix in routers.prefixes(call.receiver):
            if given is None and _path_matcher(call).name == "PathPrefix":
                path = "" if prefix.endswith((".*}", ".+}")) else "/*"  # unless it takes the rest already
            full = joined(prefix.replace(HOLE, ""), path.lstrip(HOLE))
            if library is _CHI and path == "/":  # a subrouter's root is served with and without the slash
                full = joined(prefix.replace(HOLE, ""))
            yield from routes_at(methods, full, call.place, _served_by(handler))


def _split(pattern: str) -> tuple[str, str]:
    """The method, if any, and the path of `"GET /books"`."""
    method, space, path = pattern.partition(" ")
    return (method, path.strip()) if space and method in METHODS else ("", pattern)


def _why_unread(call: Call, verb: Verb) -> str | None:
    spelled = texts(verb.path.of(call) or _path_matcher(call).argument(0))
    paths = [_split(each.value)[1] for each in spelled]
    if any(path.startswith(HOLE) and not path.lstrip(HOLE).startswith("/") for path in paths):
        return "its path is computed"
    if len(paths) > 1 and any(len(each.values()) > 1 for each in _method_arguments(call, verb)):
        return "it is not known which of its methods goes with which path"
    return None


def _method_arguments(call: Call, verb: Verb) -> list[Expr]:
    """gorilla takes them from `Methods(…)`, before or after the handler."""
    if listed := verb.methods.of(call):
        return [listed]
    around = (*call.chained(), *call.lineage()) if verb.method == ANY_METHOD else ()
    return next((each.arguments for each in around if each.name == "Methods"), [])


def _as_served_by_net_http(pattern: str) -> str:
    """A final slash takes everything below it. The root is left as it is: it would hide every fault."""
    _host, slash, rest = pattern.partition("/")
    return slash + rest + "*" if rest.endswith("/") else slash + rest.removesuffix("{$}")


def _path_matcher(call: Call) -> Call:
    """Where gorilla's `Path("/books").Handler(list)` has its path."""
    return next(made for made in call.lineage() if made.name in _PATH_MATCHERS)


def _is_a_router(handler: Expr, wrappers: int = 0) -> bool:
    """Also behind `http.StripPrefix` and middleware, whether a library's or ours."""
    known = {call for _, call in handler.entered}
    for value in handler.origins() if wrappers < _MAX_WRAPPERS else ():
        if value.call and value.call.name in ("NewRouter", "NewMux", "NewServeMux"):
            return True
        around = [call for _, call in value.entered if call not in known] + (
            [value.call] if value.call else []
        )
        if any(_is_a_router(each, wrappers + 1) for call in around for each in call.arguments):
            return True
    return False


def _served_by(handler: Expr | None) -> Place | None:
    """The function inside `auth(http.HandlerFunc(list))`, or the one that makes the handler in `list(db)`."""
    if handler is None or handler.call is None:
        return handler_of(handler) or (_method_named_by(handler) if handler else None)
    wrapped = (_served_by(each) for each in reversed(handler.call.arguments))
    makers = (
        each.at(syntax.field(each.node, "name") or each.node).place for each in handler.call.functions()
    )
    return next(filter(None, wrapped), None) or next(makers, None)


def _method_named_by(handler: Expr) -> Place | None:
    """`books.List` is not called here, so the index has no link for it."""
    found = handler.project.definitions(handler.source, handler.place.line, _chain_of(handler))
    return found[0][0] if found else None


def _chain_of(expr: Expr) -> Chain:
    """As the index spells a value: a variable is replaced by its type, or by the call that made it."""
    node = expr.node
    if expr.steps > MAX_STEPS:
        return UNKNOWN
    if node.type == "expression_list":
        return _chain_of(expr.at(syntax.parts(node)[0]))
    if accessed := syntax.access(node):
        return (*_chain_of(expr.at(accessed[0])), accessed[1])
    if inner := syntax.field(node, "operand", "function"):
        return _chain_of(expr.at(inner)) + ((CALL,) if expr.call else ())
    if node.type == "composite_literal":
        return instance_of(syntax.text(syntax.field(node, "type")))
    for around in syntax.ancestors(node):
        if syntax.text(syntax.field(around, "receiver")).startswith(f"({expr.written} "):
            return (SELF,)
    if parameter := expr.parameter():
        function, position = parameter
        declaration = syntax.parameters(function.node)[position].parent or node
        return instance_of(syntax.text(syntax.field(declaration, "type")))
    given = expr.assigned()
    return _chain_of(given[-1]) if given else (expr.written,)

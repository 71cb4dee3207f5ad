"""cpp-httplib and Crow."""

import re
from collections.abc import Iterator

from .. import syntax
from ..callers import callers_of
from ..expressions import Call, Expr, calls_named
from ..halves import HOLE, METHODS, Place, Route, Unread, joined
from ..routers import handler_of, methods_in, routes_at
from ..source import Project
from ..strings import texts

_HTTPLIB_VERBS = {method.title(): method for method in METHODS}
_BARE_WILDCARD = re.compile(r"(?<![(\\])\.[*+]$")
_BARE_CLASS = re.compile(r"(?<=/)(?:\\[dw]|\[[^\]]{1,200}+\])[*+]")
_MAX_NESTING = 10


def routes(project: Project) -> Iterator[Route | Unread]:
    if project.mentioning("cpp", ["httplib"]):
        yield from _of_httplib(project)
    yield from _of_crow(project)


def _of_httplib(project: Project) -> Iterator[Route | Unread]:
    for call in calls_named(project, "cpp", _HTTPLIB_VERBS):
        if len(call.arguments) == 2 and _is_on_a_server(call):
            pattern, handler = call.arguments
            paths = [_without_regex(each.value) for each in texts(pattern)]
            yield from _routes([_HTTPLIB_VERBS[call.name]], [""], paths, call.place, handler)


def _is_on_a_server(call: Call) -> bool:
    """A client has the same methods, but takes no handler of a request."""
    if call.marks() & {"Server", "SSLServer"}:
        return True
    handlers = (each for each in call.arguments[1].values() if each.is_function)
    signatures = (syntax.text(syntax.field(each.node, "declarator")) for each in handlers)
    return any("Request" in each and "Response" in each for each in signatures)


def _without_regex(pattern: str) -> str:
    """Groups are parameters already; this leaves the rest of a regular expression as a path."""
    path = pattern.replace("\\\\", "\\").removeprefix("^").removesuffix("$").removesuffix("/?")
    path = _BARE_CLASS.sub("{}", _BARE_WILDCARD.sub("*", path))
    return path.replace("\\.", ".").replace("\\/", "/")


def _of_crow(project: Project) -> Iterator[Route | Unread]:
    for call in calls_named(project, "cpp", ["CROW_ROUTE", "CROW_BP_ROUTE", "CROW_WEBSOCKET_ROUTE"]):
        if len(call.arguments) != 2:
            continue
        owner, given = call.arguments
        chain = [call, *call.chained()]
        listed = [each for link in chain if link.name == "methods" for each in link.arguments]
        methods = [method for each in listed for method in methods_in(each)] or ["GET"]
        prefixes = _blueprint_prefixes(owner) if call.name == "CROW_BP_ROUTE" else [""]
        paths = [each.value.replace("<path>", "*") for each in texts(given)]
        if not prefixes:
            yield Unread(call.place, "its blueprint's prefix is not known")
        yield from _routes(methods, prefixes, paths, call.place, _crow_handler(chain[-1]))


def _crow_handler(rule: Call) -> Expr | None:
    """A rule is given its handler by being called: `CROW_ROUTE(app, "/")(handler)`."""
    parent = rule.expr.node.parent
    call = rule.expr.at(parent).call if parent else None
    return call.argument(0) if call else None


def _blueprint_prefixes(blueprint: Expr, depth: int = 0) -> list[str]:
    """Of `crow::Blueprint books("books")`, under the blueprints that it is registered with."""
    found: list[str] = []
    for value in blueprint.values() if depth < _MAX_NESTING else ():
        if parameter := value.parameter():
            function, position = parameter
            passed = filter(None, (call.argument(position) for call in callers_of(function)))
            found += [prefix for each in passed for prefix in _blueprint_prefixes(each, depth + 1)]
            continue
        own = [each.value for each in texts(first_argument(value)) if HOLE not in each.value]
        above = [prefix for each in _parents(value) for prefix in _blueprint_prefixes(each, depth + 1)]
        found += [joined(outer, inner) for outer in above or [""] for inner in own]
    return found


def first_argument(construction: Expr) -> Expr | None:
    """Of `Type name(a, b)`, `Type name{a, b}` or `make_unique<Type>(a, b)`."""
    if construction.node.type in ("initializer_list", "argument_list"):
        return next((construction.at(each) for each in syntax.parts(construction.node)), None)
    return construction.call.argument(0) if construction.call else construction


def _parents(blueprint: Expr) -> Iterator[Expr]:
    for call in calls_named(blueprint.project, "cpp", ["register_blueprint"]):
        if call.receiver and any(blueprint in each.values() for each in call.arguments):
            yield call.receiver


def _routes(
    methods: list[str], prefixes: list[str], paths: list[str], place: Place, handler: Expr | None
) -> Iterator[Route | Unread]:
    for path in paths:
        if not path.lstrip(HOLE).startswith(("/", "*", "(")):
            yield Unread(place, "its path is computed")
            continue
        for prefix in prefixes:
            yield from routes_at(methods, joined(prefix, path.lstrip(HOLE)), place, handler_of(handler))

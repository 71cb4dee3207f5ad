"""axum, actix-web and Rocket."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING

from .. import syntax
from ..expressions import Call, Expr, calls_named
from ..halves import ANY_METHOD, HOLE, METHODS, Place, Route, Unread, joined
from ..routers import FIRST, NOWHERE, Framework, Mount, Routers, handler_of, methods_in, routes_at
from ..source import Project, Source
from ..strings import literal, texts

if TYPE_CHECKING:
    from tree_sitter import Node

_VERBS = {method.lower(): method for method in METHODS}
_AXUM = Framework(
    "rust",
    marks=frozenset(),
    verbs={},
    makers=dict.fromkeys(["new", "default"], NOWHERE),
    mounts={"nest": Mount(FIRST), "nest_service": Mount(FIRST), "merge": Mount(NOWHERE)},
)
_ACTIX = Framework(
    "rust",
    marks=frozenset(),
    verbs={},
    makers={"new": NOWHERE, "scope": FIRST, "resource": FIRST},
    mounts=dict.fromkeys(["service", "configure"], Mount(NOWHERE)),
)
# Here the routers are lists of handlers, which one list can take from another.
_ROCKET = Framework(
    "rust",
    marks=frozenset(),
    verbs={},
    mounts={"mount": Mount(FIRST), "append": Mount(NOWHERE), "extend": Mount(NOWHERE)},
)

_Handlers = list[tuple[str, Expr | None]]  # by method


def routes(project: Project) -> Iterator[Route | Unread]:
    if project.mentioning("rust", ["axum"]):
        yield from _of_axum(project)
    uses_actix = bool(project.mentioning("rust", ["actix"]))
    if uses_actix:
        yield from _of_actix(project)
    if uses_actix or any(
        "rocket::" in syntax.text(each.root) for each in project.mentioning("rust", ["rocket"])
    ):
        yield from _of_attributes(project)


def _of_axum(project: Project) -> Iterator[Route | Unread]:
    routers = Routers(project, _AXUM)
    for call in calls_named(project, "rust", ["route"]):
        if len(call.arguments) != 2 or _actix_handlers(call.arguments[1]):
            continue
        if handlers := _axum_handlers(call.arguments[1]):
            yield from _routes_under(routers, call, call.arguments[0], handlers)
        elif call.expr.source.imports("axum"):
            yield Unread(call.place, "its methods are computed")


def _axum_handlers(method_router: Expr) -> _Handlers:
    """Of `get(list).post(create)`."""
    found: _Handlers = []
    for call in _chain(method_router):
        verb = call.name.removesuffix("_service")
        if verb in _VERBS or verb == "any":
            found.append((_VERBS.get(verb, ANY_METHOD), call.argument(0)))
        elif verb == "on" and call.arguments:
            filters = call.arguments[0].written
            found += [(method, call.argument(1)) for method in METHODS if method in filters]
    return found


def _of_actix(project: Project) -> Iterator[Route | Unread]:
    routers = Routers(project, _ACTIX)
    for call in calls_named(project, "rust", ["route"]):
        if len(call.arguments) == 2 and (handlers := _actix_handlers(call.arguments[1])):
            yield from _routes_under(routers, call, call.arguments[0], handlers)
    for resource in calls_named(project, "rust", ["resource"]):
        for call in resource.chained():
            given = call.argument(0)
            if given and call.name == "route":
                yield from _routes_under(routers, call, None, _actix_handlers(given))
            elif given and (call.name in _VERBS or call.name == "to"):
                yield from _routes_under(routers, call, None, [(_VERBS.get(call.name, ANY_METHOD), given)])


def _actix_handlers(route: Expr) -> _Handlers:
    """Of `web::get().to(list)`."""
    chain = _chain(route)
    methods = [_VERBS[call.name] for call in chain if call.name in _VERBS]
    for call in chain:
        if call.name == "method" and call.arguments:
            methods += methods_in(call.arguments[0])
    handlers = [call.argument(0) for call in chain if call.name == "to"]
    return [(method, handler) for handler in handlers for method in methods or [ANY_METHOD]]


def _chain(value: Expr) -> list[Call]:
    last_calls = filter(None, (each.call for each in value.values()))
    return [call for last in last_calls for call in (last, *last.lineage())]


def _routes_under(
    routers: Routers, call: Call, given: Expr | None, handlers: _Handlers
) -> Iterator[Route | Unread]:
    for path in [each.value for each in texts(given)] or [""]:
        if path.startswith(HOLE):
            yield Unread(call.place, "its path is computed")
            continue
        # axum serves the root of a nested router without the final slash.
        own = "" if path == "/" and routers.framework is _AXUM else path
        for prefix in routers.prefixes(call.receiver):
            full = joined(prefix.replace(HOLE, ""), own)
            for method, handler in handlers:
                yield from routes_at([method], full, call.place, handler_of(handler))


def _of_attributes(project: Project) -> Iterator[Route | Unread]:
    """`#[get("/books")]`, which actix-web and Rocket spell alike."""
    registered = _registered_prefixes(project)
    # Where nothing has a prefix, it does not matter how a handler is registered.
    is_flat = not any(prefix.strip("/") for prefixes in registered.values() for prefix in prefixes)
    for source in project.mentioning("rust", [*_VERBS, "route"]):
        for attribute, function in _attributed_functions(project, source):
            methods, path = _declared_by(attribute)
            if path is None or not methods:
                continue
            prefixes = registered.get(function) or ([""] if is_flat else [])
            if not prefixes:
                yield Unread(attribute.place, "it is not known where its handler is mounted")
            for prefix in prefixes:
                full = joined(prefix.replace(HOLE, ""), "" if path == "/" else path)
                yield from routes_at(methods, full, attribute.place, _place_of(function))


def _attributed_functions(project: Project, source: Source) -> Iterator[tuple[Expr, Expr]]:
    for item in source.of_types(["attribute_item"]):
        owner = item.next_named_sibling
        while owner and (owner.type == "attribute_item" or owner.is_extra):
            owner = owner.next_named_sibling
        if owner and owner.type == "function_item":
            yield Expr(project, source, syntax.parts(item)[0]), Expr(project, source, owner)


def _declared_by(attribute: Expr) -> tuple[list[str], str | None]:
    """The methods and the path of `get("/books")` or `route("/books", method = "GET")`."""
    name = syntax.text(syntax.parts(attribute.node)[0]).rpartition("::")[2]
    tokens = syntax.parts(syntax.field(attribute.node, "arguments"))
    path = next((literal(attribute.at(each)) for each in tokens if each.type in syntax.STRINGS), None)
    path = path and path.partition("?")[0]  # Rocket declares the query too
    if name == "route":
        return [word for each in tokens if (word := syntax.bare(each)) in METHODS], path
    return [_VERBS[name]] if name in _VERBS else [], path


def _registered_prefixes(project: Project) -> dict[Expr, list[str]]:
    """By handler: from actix-web's `scope.service(list)`, and Rocket's `mount("/api", routes![list])`."""
    found: defaultdict[Expr, list[str]] = defaultdict(list)
    actix, rocket = Routers(project, _ACTIX), Routers(project, _ROCKET)
    for call in calls_named(project, "rust", ["service"]):
        for handler in (each for given in call.arguments for each in given.elements() if each.is_function):
            found[handler] += actix.prefixes(call.receiver)
    for source in project.calling("rust", ["routes"]):
        for node, fact in source.calls.items():
            if fact.name == "routes" and fact.form == "macro":
                listing = Expr(project, source, node)
                prefixes = rocket.prefixes(listing)
                for names in _paths_in(node.named_children[-1]):
                    for handler in listing.defined(project.definitions(source, fact.line, names)):
                        found[handler] += prefixes
    return found


def _paths_in(tokens: Node) -> list[tuple[str, ...]]:
    """Of `[list, books::create]`, which the grammar leaves as tokens."""
    written = "".join(syntax.text(each) for each in tokens.children[1:-1] if not each.is_extra)
    return [tuple(path.split("::")) for path in written.split(",") if path]


def _place_of(function: Expr) -> Place:
    return function.at(syntax.field(function.node, "name") or function.node).place

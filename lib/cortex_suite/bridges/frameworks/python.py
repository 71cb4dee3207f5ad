"""Flask and FastAPI, and the extensions of Flask whose views are classes."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from .. import syntax
from ..expressions import Call, Expr, calls_named
from ..halves import ANY_METHOD, Place, Route, Unread, joined
from ..python_names import Class, importing, last_name
from ..routers import NOWHERE, Framework, Mount, Routers, Slot, Verb, handler_of, routes_at, verbs
from ..source import Project, Source
from ..strings import literal, literals

_PACKAGES = ("fastapi", "flask", "quart", "apiflask", "flask_restful", "flask_restx", "flask_smorest")
_PATH = Slot(0, ("path", "rule"))
_METHODS = Slot(None, ("methods",))
_PREFIX = Slot(None, ("prefix",))
_URL_PREFIX = Slot(None, ("url_prefix",))


def _has_a_path(call: Call) -> bool:
    path = literal(call.argument(1) if call.name == "add_resource" else _PATH.of(call))
    return path is not None and path[:1] in ("/", "")


# Their decorators are alike and their other calls do not collide, so one table serves both.
FLASK_AND_FASTAPI = Framework(
    "python",
    marks=frozenset({"Flask", "Blueprint", "Quart", "FastAPI", "APIRouter"}),
    verbs={
        **verbs(verb=Verb("", _PATH, handler=NOWHERE)),
        **dict.fromkeys(["route", "api_route", "websocket"], Verb("GET", _PATH, _METHODS, NOWHERE)),
        "add_url_rule": Verb("GET", _PATH, _METHODS, Slot(2, ("view_func",))),
        **dict.fromkeys(
            ["add_api_route", "add_api_websocket_route"], Verb("GET", _PATH, _METHODS, Slot(1, ("endpoint",)))
        ),
        "add_resource": Verb(ANY_METHOD, Slot(1), handler=Slot(0)),
    },
    makers={"Blueprint": _URL_PREFIX, "APIBlueprint": _URL_PREFIX, "APIRouter": _PREFIX, "Api": _PREFIX},
    mounts={
        "register_blueprint": Mount(_URL_PREFIX, replaces_own_prefix=True),
        "include_router": Mount(_PREFIX),
        "mount": Mount(Slot(0, ("path",))),
    },
    keeps_final_slash=True,
    looks_like_route=_has_a_path,
)


def routes(project: Project) -> Iterator[Route | Unread]:
    if sources := importing(project, _PACKAGES) or project.calling(
        "python", ["Flask", "Blueprint", "FastAPI"]
    ):
        yield from _PythonRouters(project, _with_subclasses(project, sources)).routes()


def _with_subclasses(project: Project, sources: Iterable[Source]) -> Framework:
    """A project's own kind of router takes its prefix as its base does."""
    makers = dict(FLASK_AND_FASTAPI.makers)
    for source in sources:
        for node in source.of_types(["class_definition"]):
            for base in syntax.parts(syntax.field(node, "superclasses")):
                if prefix := makers.get(last_name(Expr(project, source, base))):
                    makers[syntax.text(syntax.field(node, "name"))] = prefix
    return replace(FLASK_AND_FASTAPI, makers=makers)


class _PythonRouters(Routers):
    def declares_route(self, call: Call) -> bool:
        is_a_declaration = _decorated(call) is not None or call.name.startswith("add_")
        return is_a_declaration and super().declares_route(call)

    def routes_of(self, call: Call, verb: Verb) -> Iterator[Route | Unread]:
        if view := _view_class(call, verb):
            yield from self._routes_of_class(call, verb, view)
            return
        handler = handler_of(_decorated(call))
        for each in super().routes_of(call, verb):
            yield replace(each, handler=handler) if handler and isinstance(each, Route) else each

    def _routes_of_class(self, call: Call, verb: Verb, view: Class) -> Iterator[Route | Unread]:
        given = call.arguments[1:] if call.name == "add_resource" else [verb.path.of(call)]
        paths = [path for each in given for path in literals(each)]
        if not paths:
            yield Unread(call.place, "its path is computed")
        handlers = _handlers(view, verb.methods.of(call))
        for path in (joined(prefix, path) for prefix in self.prefixes(call.receiver) for path in paths):
            for method, handler in handlers.items():
                yield from routes_at([method], path, call.place, handler)

    def prefixes(self, router: Expr | None, depth: int = 0) -> list[str]:
        """An `Api` stands on the blueprint that it is given, and a namespace has its name for a path."""
        own = super().prefixes(router, depth)
        made = next((each.call for each in router.values() if each.call), None) if router else None
        if made and made.name == "Api":
            return [joined(a, b) for a in super().prefixes(made.argument(0, "app"), depth) for b in own]
        if made and made.name in ("Namespace", "namespace"):
            return self._namespace_prefixes(made, depth)
        return own

    def _namespace_prefixes(self, made: Call, depth: int) -> list[str]:
        path = literal(made.argument(None, "path") or made.argument(0, "name")) or ""
        api = made.receiver
        for call in calls_named(self.project, "python", ["add_namespace"]):
            if call.arguments and made.expr in call.arguments[0].values():
                api, path = call.receiver, literal(call.argument(1, "path")) or path
        return [joined(prefix, path) for prefix in self.prefixes(api, depth + 1)]


def _decorated(call: Call) -> Expr | None:
    """What a decorator stands on, also where it is applied by hand: `app.get(path)(handler)`."""
    parent = call.expr.node.parent
    if parent and parent.type == "decorator" and parent.parent:
        return call.expr.at(syntax.parts(parent.parent)[-1])
    applied = call.expr.at(parent).call if parent else None
    return applied.argument(0) if applied else None


def _view_class(call: Call, verb: Verb) -> Class | None:
    view = _decorated(call) or verb.handler.of(call)
    if view and (view.node.type == "class_definition" or call.name == "add_resource"):
        return Class.of(view)
    for made in (each.call for each in (view.values() if view else ())):
        if made and made.name == "as_view" and made.receiver:
            return Class.of(made.receiver)
    return None


def _handlers(view: Class, listed: Expr | None) -> dict[str, Place | None]:
    defined, otherwise = view.handlers(), view.place_of("dispatch_request")
    if methods := literals(listed or view.members.get("methods")):
        return {each.upper(): defined.get(each.upper(), otherwise) for each in methods}
    return defined or {ANY_METHOD: otherwise}

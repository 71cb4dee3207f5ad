"""Rails: the routes file is walked as the router runs it, each block under the scope that opens it."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from .. import syntax
from ..expressions import Call, Expr, calls_named
from ..halves import ANY_METHOD, METHODS, Place, Route, Unread, joined
from ..routers import methods_in, routes_at
from ..source import Project
from ..strings import literal, literals

Found = Iterator[Route | Unread]

_MAX_NESTING = 24  # a concern or a drawn file may include itself
_VERBS = frozenset({"match", "root", *(method.lower() for method in METHODS)})
_INHERITED_OPTIONS = frozenset({"only", "except", "via", "to", "action", "on"})
_OPTIONAL_PART = re.compile(r"\(([^()]*)\)")
_DRAWN_BY_A_GEM = re.compile(r"mount.*|use_\w+|\w+_for|\w*routes")
# Each action of a resource: its methods, what it is on, and the end of its path.
_ACTIONS = {
    "index": (["GET"], "collection", ""),
    "create": (["POST"], "collection", ""),
    "new": (["GET"], "new", ""),
    "edit": (["GET"], "member", "edit"),
    "show": (["GET"], "member", ""),
    "update": (["PATCH", "PUT"], "member", ""),
    "destroy": (["DELETE"], "member", ""),
}


@dataclass(frozen=True)
class _Resource:
    path: str
    is_singular: bool


@dataclass(frozen=True)
class _Scope:
    path: str = ""
    module: str = ""
    controller: str = ""
    resource: _Resource | None = None  # not in `path` yet: that depends on what a route is on
    is_on_resource: bool = False  # directly, with no other scope between
    is_shallow: bool = False
    shallow_path: str = ""  # all that stands before the members of a shallow resource
    options: Mapping[str, Expr] = field(default_factory=dict)  # defaults for the calls inside
    depth: int = 0

    def on(self, part: str) -> "_Scope":
        """The scope of the open resource's `collection`, `new` or `member`; what is nested is on a member."""
        if self.resource is None:
            return self
        if part in ("collection", "new") or self.resource.is_singular:
            path = joined(self.path, self.resource.path, "new" if part == "new" else "")
        else:
            path = joined(self.shallow_path if self.is_shallow else self.path, self.resource.path, ":id")
        return replace(self, path=path, resource=None, is_on_resource=True)

    def under(self, path: str, module: str) -> "_Scope":
        return replace(
            self,
            path=joined(self.path, path),
            shallow_path=joined(self.shallow_path, path),
            module=joined(self.module, module),
            is_on_resource=self.is_on_resource and not path,
        )


class _Router:
    def __init__(self, project: Project, draws: list[Call]) -> None:
        self._project = project
        self._draws = draws
        self._concerns: dict[str, Expr] = {}
        self._mounted: set[Call] = set()

    def routes(self) -> Found:
        # The application goes first, since it says where its engines are mounted.
        for draw in sorted(self._draws, key=lambda each: bool(_engine_of(each))):
            if draw not in self._mounted:
                yield from self._block(draw, _engine_scope(draw, ""))

    def _block(self, call: Call, scope: _Scope) -> Found:
        if block := syntax.field(call.expr.node, "block"):
            yield from self._walk(call.expr.at(block), scope)

    def _walk(self, body: Expr, scope: _Scope) -> Found:
        if scope.depth < _MAX_NESTING:
            for call in _statements(replace(body, steps=0)):
                yield from self._statement(call, replace(scope, depth=scope.depth + 1))

    def _statement(self, call: Call, scope: _Scope) -> Found:
        name, options = call.name, {**scope.options, **call.named}
        if call.receiver:
            yield from self._block(call, scope)  # a loop, most likely
        elif name in _VERBS:
            yield from self._verb(call, scope.on(literal(options.get("on")) or "member"), options)
        elif name in ("resources", "resource"):
            yield from self._resources(call, scope.on("member"), options)
        elif name == "concern" and (block := syntax.field(call.expr.node, "block")):
            self._concerns[literal(call.argument(0)) or ""] = call.expr.at(block)
        elif name == "concerns":
            yield from self._include(call, _names(call), scope)
        elif name == "draw":
            yield from self._draw(call, scope)
        elif name == "mount" and (engines := self._engines_mounted_by(call)):
            at = literal(call.argument(None, "at") or next(iter(call.named.values()), None))
            self._mounted.update(engines)
            for engine in engines:
                yield from self._block(engine, _engine_scope(engine, joined(scope.path, at or "")))
        elif _DRAWN_BY_A_GEM.fullmatch(name):
            yield Unread(call.place, f"`{name}` adds routes that are declared elsewhere")
        elif inner := _opened_by(call, scope):
            yield from self._block(call, inner)
        else:
            yield Unread(call.place, "its prefix is computed")

    def _verb(self, call: Call, scope: _Scope, options: Mapping[str, Expr]) -> Found:
        paths, target = _paths_and_target(call, options)
        if not paths:
            yield Unread(call.place, "its path is computed")
        if call.name == "match":
            methods = methods_in(options["via"]) if "via" in options else [ANY_METHOD]
        else:
            methods = ["GET" if call.name == "root" else call.name.upper()]
        for path in paths:
            # With no target, `get "photos/search"` means photos#search.
            folder, _, last = path.strip("/").rpartition("/")
            controller, _, action = (literal(target) or "").rpartition("#")
            controller = controller or literal(options.get("controller")) or scope.controller or folder
            action = action or literal(options.get("action")) or last.replace("-", "_")
            is_redirect = target is not None and literal(target) is None
            handler = None if is_redirect else self._action(call, scope, controller, action)
            ending = "" if scope.is_on_resource and _is_standard_action(call) else path
            yield from _routes(methods, scope.path, literal(options.get("path")) or ending, call, handler)

    def _resources(self, call: Call, scope: _Scope, options: Mapping[str, Expr]) -> Found:
        names, path = _names(call), literal(options.get("path"))
        actions = self._actions(call, options)
        if not names or actions is None or ("path" in options and path is None):
            yield Unread(call.place, "its name or its actions are computed")
            return
        is_singular = call.name == "resource"
        for name in names:
            inner = replace(
                _with_shallow(scope, call).under("", literal(options.get("module")) or ""),
                resource=_Resource(name if path is None else path, is_singular),
                controller=literal(options.get("controller")) or (_plural(name) if is_singular else name),
            )
            yield from self._block(call, inner)
            yield from self._include(call, literals(options.get("concerns")), inner)
            for action in actions:
                methods, part, ending = _ACTIONS[action]
                handler = self._action(call, inner, inner.controller, action)
                yield from _routes(methods, inner.on(part).path, ending, call, handler)

    def _actions(self, call: Call, options: Mapping[str, Expr]) -> list[str] | None:
        """Those that a resource keeps; None if that is decided at run time."""
        only, excepted = options.get("only"), options.get("except")
        if any(len(literals(each)) != len(each.elements()) for each in (only, excepted) if each):
            return None
        forms = {"new", "edit"} if self._is_api_only else set()
        kept = set(literals(only)) if only else _ACTIONS.keys() - forms
        dropped = literals(excepted) + (["index"] if call.name == "resource" else [])
        return [action for action in _ACTIONS if action in kept and action not in dropped]

    def _include(self, call: Call, concerns: list[str], scope: _Scope) -> Found:
        for name in concerns:
            if name in self._concerns:
                yield from self._walk(self._concerns[name], scope)
            else:
                yield Unread(call.place, f"the concern `{name}` is no block")

    def _draw(self, call: Call, scope: _Scope) -> Found:
        ending = f"/routes/{literal(call.argument(0))}.rb"
        path = _nearest(call, self._project.paths(ending), ending)
        if path and (source := self._project.source(path)):
            yield from self._walk(Expr(self._project, source, source.root), scope)
        else:
            yield Unread(call.place, "the file that it draws was not found")

    def _engines_mounted_by(self, call: Call) -> list[Call]:
        mounted = {each.written for each in call.arguments}
        mounted |= {syntax.text(syntax.field(each.node, "key")) for each in _pairs(call)}
        return [draw for draw in self._draws if _engine_of(draw) in mounted - {""}]

    def _action(self, call: Call, scope: _Scope, controller: str, action: str) -> Place | None:
        name = controller if controller.startswith("/") else joined(scope.module, controller)
        path = _nearest(call, self._controllers, f"/controllers{name}_controller.rb")
        source = self._project.source(path) if path else None
        items = source.facts.items if source else []
        line = next((each.line for each in items if each.kind == "method" and each.name == action), None)
        return Place(path, line) if path and line else None

    @cached_property
    def _controllers(self) -> list[str]:
        return self._project.paths("_controller.rb")

    @cached_property
    def _is_api_only(self) -> bool:
        paths = self._project.paths("config/application.rb")
        return any(
            syntax.text(syntax.field(each, "left")) == "config.api_only"
            and syntax.text(syntax.field(each, "right")) == "true"
            for source in filter(None, map(self._project.source, paths))
            for each in source.of_types(["assignment"])
        )


def _statements(body: Expr) -> Iterator[Call]:
    """The outermost calls, in either branch of a condition."""
    for node in syntax.parts(body.node):
        inner = replace(body, node=node)
        if inner.call:
            yield inner.call
        elif node != syntax.field(body.node, "condition"):
            yield from _statements(inner)


def _opened_by(call: Call, scope: _Scope) -> _Scope | None:
    """The scope of a call's block; None if its path is computed."""
    named = call.named
    if call.name in ("member", "collection", "new", "nested"):
        return scope.on(call.name)
    if call.name == "shallow":
        return replace(scope, is_shallow=True)
    if call.name == "controller":
        return replace(scope, controller=literal(call.argument(0)) or "")
    if call.name not in ("namespace", "scope", "with_options"):
        return scope
    given = call.argument(0, "path")
    path = literal(given) if given and given.node.type != "nil" else ""
    if path is None:
        return None
    module = literal(named.get("module"))
    if call.name == "namespace":
        scope, module = scope.on("member"), module or literal(call.argument(0))
    inherited = {key: value for key, value in named.items() if key in _INHERITED_OPTIONS}
    return replace(
        _with_shallow(scope, call).under(path, module or ""),
        controller=literal(named.get("controller")) or scope.controller,
        options={**scope.options, **inherited},
    )


def _with_shallow(scope: _Scope, call: Call) -> _Scope:
    shallow = call.named.get("shallow")
    return replace(scope, is_shallow=shallow.written == "true") if shallow else scope


def _paths_and_target(call: Call, options: Mapping[str, Expr]) -> tuple[list[str], Expr | None]:
    if call.name == "root":
        return [""], call.argument(0, "to")
    if call.arguments:
        return _names(call), options.get("to")
    for pair in _pairs(call)[:1]:  # get "/about" => "pages#about"
        path, target = (pair.at(side) for side in syntax.parts(pair.node))
        return literals(path), target
    return [], None


def _is_standard_action(call: Call) -> bool:
    """As in `member { delete :destroy }`, where the name is no part of the path."""
    return any(each.written.removeprefix(":") in _ACTIONS.keys() - {"edit"} for each in call.arguments)


def _routes(methods: list[str], prefix: str, path: str, call: Call, handler: Place | None) -> Found:
    for variant in _variants(joined(prefix, path)):
        spelled = joined(*variant.removesuffix(".:format").split("/"))
        yield from routes_at(methods, spelled, call.place, handler)


def _variants(path: str) -> list[str]:
    """A path with and without each of its `(optional)` parts."""
    part = _OPTIONAL_PART.search(path)
    if part is None:
        return [path]
    before, after = path[: part.start()], path[part.end() :]
    return _variants(before + part[1] + after) + _variants(before + after)


def _names(call: Call) -> list[str]:
    return [name for each in call.arguments for name in literals(each)]


def _pairs(call: Call) -> list[Expr]:
    given = syntax.parts(syntax.field(call.expr.node, "arguments"))
    return [call.expr.at(each) for each in given if each.type == "pair" and len(syntax.parts(each)) == 2]


def _plural(word: str) -> str:
    """A singular resource is served by a plural controller. A wrong guess only finds no file."""
    if re.search(r"[^aeiou]y$", word):
        return word[:-1] + "ies"
    if word.endswith(("ss", "us", "x", "ch", "sh")):
        return word + "es"
    return word if word.endswith("s") else word + "s"


def _nearest(call: Call, paths: list[str], ending: str) -> str | None:
    """Of the files that end so, the one in the same application as the call, if there is one."""
    application = call.place.file.rpartition("config/")[0]
    found = (path for path in paths if f"/{path}".endswith(ending))
    return min(found, key=lambda path: (not path.startswith(application), len(path)), default=None)


def _engine_of(draw: Call) -> str:
    """`Blog::Engine` for `Blog::Engine.routes.draw`; nothing for the application."""
    owner = draw.receiver.written.removesuffix(".routes") if draw.receiver else ""
    return owner if owner.endswith("::Engine") else ""


def _engine_scope(draw: Call, path: str) -> _Scope:
    module = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", _engine_of(draw).removesuffix("::Engine"))
    return _Scope().under(path, module.replace("::", "/").lower())


def routes(project: Project) -> Found:
    calls = calls_named(project, "ruby", ["draw"])
    draws = [call for call in calls if call.receiver and call.receiver.written.endswith(".routes")]
    yield from _Router(project, draws).routes()

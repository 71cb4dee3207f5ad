"""Laravel and Lumen: a route takes its prefix from the groups around it and from whatever loads its file."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from .. import syntax
from ..expressions import Call, Expr, calls_in
from ..halves import ANY_METHOD, HOLE, METHODS, Place, Route, Unread, joined
from ..routers import methods_in, routes_at
from ..source import Project, Source
from ..strings import literal, literals, texts

Found = Iterator[Route | Unread]

_ROUTING_FILE = re.compile(
    r"(?i)routes\.php$|^(?>.*?routes/).*\.php$|ServiceProvider\.php$|bootstrap/app\.php$"
)
_INCLUDES = ("require_expression", "require_once_expression", "include_expression", "include_once_expression")
_VERBS = {
    **{method.lower(): method for method in METHODS},
    **dict.fromkeys(["view", "inertia", "livewire"], "GET"),
    **dict.fromkeys(["any", "match", "redirect", "permanentRedirect"], ANY_METHOD),
}
# Each action of a resource: its methods, whether it is on one member, and the end of its path.
_ACTIONS = {
    "index": (["GET"], False, ""),
    "create": (["GET"], False, "create"),
    "store": (["POST"], False, ""),
    "show": (["GET"], True, ""),
    "edit": (["GET"], True, "edit"),
    "update": (["PUT", "PATCH"], True, ""),
    "destroy": (["DELETE"], True, ""),
}
_API_ACTIONS = ("index", "store", "show", "update", "destroy")
_RESOURCES = {
    **dict.fromkeys(["resource", "resources"], tuple(_ACTIONS)),
    **dict.fromkeys(["apiResource", "apiResources"], _API_ACTIONS),
    "singleton": ("show", "edit", "update"),
    "apiSingleton": ("show", "update"),
}
_TAKES_ANYTHING = (".*", ".+", "(.*)", "^.*$")


@dataclass(frozen=True)
class _Group:
    prefix: str = ""  # with HOLE for what is computed
    namespace: str = ""
    controller: Expr | None = None

    def inside(self, call: Call) -> "_Group":
        """With what a call's chain says, and the attributes that `group([...], …)` is given."""
        said = {each.name: each.argument(0) for each in _chain(call)}
        attributes = call.arguments[:1] if call.name == "group" else []
        for key in ("prefix", "namespace", "controller"):
            said.update((key, value) for each in attributes for value in each.member(key))
        prefix = next((each.value for each in texts(said.get("prefix"))), "")
        return _Group(
            joined(self.prefix, prefix),
            f"{self.namespace}\\{literal(said.get('namespace')) or ''}",
            said.get("controller") or self.controller,
        )


class _Router:
    def __init__(self, project: Project, sources: list[Source]) -> None:
        self._project = project
        self._sources = sources
        self._loaders: dict[str, list[Expr]] = defaultdict(list)
        for named in (each for source in sources for each in _files_loaded(project, source)):
            if path := self._file_named(named):
                self._loaders[path].append(named)
        self._classes: dict[str, list[str]] = defaultdict(list)
        for path in project.paths(".php"):
            self._classes[posixpath.basename(path).removesuffix(".php")].append(path)

    def routes(self) -> Found:
        for source in self._sources:
            calls = calls_in(self._project, source, [*_VERBS, *_RESOURCES])
            for call in (each for each in calls if each.arguments and _is_on_the_router(each)):
                for outer in self._groups_around(call.expr):
                    yield from self._declared_by(call, outer.inside(call))

    def _declared_by(self, call: Call, group: _Group) -> Found:
        if HOLE in group.prefix:
            yield Unread(call.place, "its prefix is computed")
        elif call.name in _VERBS:
            yield from self._verb(call, group)
        else:
            yield from self._resources(call, group)

    def _verb(self, call: Call, group: _Group) -> Found:
        is_match = call.name == "match"
        methods = methods_in(call.arguments[0]) if is_match else [_VERBS[call.name]]
        paths = literals(call.argument(1 if is_match else 0, "uri"))
        if not paths:
            yield Unread(call.place, "its path is computed")
        handler = self._handler(call.argument(2 if is_match else 1, "action"), group)
        for path in paths:
            full = joined(group.prefix, _with_catch_all(call, path).rstrip("/"))
            yield from routes_at(methods, full, call.place, handler)

    def _resources(self, call: Call, group: _Group) -> Found:
        first = call.arguments[0]
        if call.name.endswith("s"):
            entries = (syntax.parts(each) for value in first.values() for each in syntax.parts(value.node))
            listed = [(first.at(sides[0]), first.at(sides[-1])) for sides in entries if sides]
        else:
            listed = [(first, call.arguments[1])] if len(call.arguments) > 1 else []
        is_shallow = any(each.name == "shallow" for each in _chain(call))
        identifier = "" if call.name.lower().endswith("singleton") else "{id}"
        for named, controller in listed:
            name = literal(named)
            if name is None:
                yield Unread(call.place, "its name is computed")
                continue
            for action in _actions(call):
                methods, is_on_member, ending = _ACTIONS[action]
                base = name.split(".")[-1] if is_shallow and is_on_member else name.replace(".", "/{parent}/")
                path = joined(group.prefix, base, identifier if is_on_member else "", ending)
                yield from routes_at(methods, path, call.place, self._method(controller, action, group))

    def _groups_around(self, expr: Expr, loading: tuple[str, ...] = ()) -> list[_Group]:
        """One for each time that its file is loaded."""
        path = expr.source.path
        loaders = self._loaders.get(path, []) if path not in loading else []
        groups = [group for each in loaders for group in self._groups_around(each, (*loading, path))]
        groups = groups or [_Group("api" if f"/{path}".endswith("/routes/api.php") else "")]
        for node in reversed(list(syntax.ancestors(expr.node))):
            call = expr.at(node).call
            if call and call.name == "group":
                groups = [each.inside(call) for each in groups]
            elif call and call.name == "withRouting" and _is_given_as(call, "api", expr):
                prefix = literal(call.named.get("apiPrefix"))
                groups = [_Group("api" if prefix is None else prefix)]
        return groups

    def _file_named(self, named: Expr) -> str | None:
        """`__DIR__.'/auth.php'` is beside its loader; `base_path('routes/api.php')` is further up."""
        argument = named.call.argument(0) if named.call else named
        spelled = next((each.value for each in texts(argument)), "").rpartition(HOLE)[2].lstrip("/")
        known = {source.path for source in self._sources}
        folders = named.source.path.split("/")[:-1]
        candidates = (
            posixpath.normpath("/".join([*folders[:depth], spelled])) for depth in range(len(folders), -1, -1)
        )
        return next((each for each in candidates if each in known), None)

    def _handler(self, action: Expr | None, group: _Group) -> Place | None:
        if action is None:
            return None
        parts = action.member("uses") or action.elements()
        if len(parts) == 2:
            return self._method(parts[0], literal(parts[1]) or "", group)
        spelled = literal(parts[0]) if parts else None
        if spelled and "@" not in spelled and group.controller:
            return self._method(group.controller, spelled, group)
        return (
            self._method(parts[0], (spelled or "").partition("@")[2] or "__invoke", group) if parts else None
        )

    def _method(self, controller: Expr, method: str, group: _Group) -> Place | None:
        """Classes are autoloaded, so a file's path mirrors the end of its class's full name."""
        steps = [step for step in _class_name(controller, group).split("\\") if step]
        paths = self._classes.get(steps[-1], []) if steps else []
        for length in range(len(steps), 0, -1):
            ending = f"/{'/'.join(steps[-length:])}.php".lower()
            if fitting := [path for path in paths if f"/{path}".lower().endswith(ending)]:
                source = self._project.source(min(fitting, key=len))
                items = source.facts.items if source else []
                line = next((e.line for e in items if e.kind == "method" and e.name == method), None)
                return Place(source.path, line) if source and line else None
        return None


def _files_loaded(project: Project, source: Source) -> Iterator[Expr]:
    """The expressions that may name a file of routes."""
    for node in source.of_types(_INCLUDES):
        yield from Expr(project, source, syntax.parts(node)[0]).values()
    for call in calls_in(project, source, ["group", "withRouting"]):
        for given in (*call.arguments[-1:], *call.named.values()):
            yield from (each for each in given.elements() if not each.is_function)


def _is_given_as(call: Call, name: str, expr: Expr) -> bool:
    return name in call.named and syntax.contains(call.named[name].node, expr.node)


def _chain(call: Call) -> list[Call]:
    """All the calls of `Route::prefix(…)->get(…)->name(…)`, the first first."""
    node = call.expr.node
    while node.parent and node.parent.type in syntax.CALLS and syntax.field(node.parent, "object") == node:
        node = node.parent
    chain, link = [], call.expr.at(node).call
    while link:
        chain.append(link)
        link = link.receiver.call if link.receiver else None
    return chain[::-1]


def _is_on_the_router(call: Call) -> bool:
    start = _chain(call)[0].receiver
    if start is None:
        return False
    is_lumens = start.written == "$router" and "routes" in call.place.file
    return is_lumens or syntax.bare(start.node) == "Route"


def _actions(call: Call) -> list[str]:
    said = {each.name: each.arguments for each in _chain(call)}
    for key in ("only", "except"):
        if given := [value for options in call.arguments[1:] for value in options.member(key)]:
            said[key] = given
    only, excepted = (
        [name for each in said.get(key, []) for name in literals(each)] for key in ("only", "except")
    )
    kept = only if "only" in said else _RESOURCES[call.name]
    return [action for action in _ACTIONS if action in kept and action not in excepted]


def _with_catch_all(call: Call, path: str) -> str:
    for where in (each for each in _chain(call) if each.name == "where"):
        if literal(where.argument(1)) in _TAKES_ANYTHING:
            name = re.escape(literal(where.argument(0)) or "")
            path = re.sub(rf"\{{{name}\??\}}$", "*", path)
    return path


def _class_name(controller: Expr, group: _Group) -> str:
    """Of `Users::class` or of `"Users@index"`."""
    if not controller.written.endswith("::class"):
        return f"{group.namespace}\\{(literal(controller) or '@').partition('@')[0]}"
    first, slash, rest = controller.written.removesuffix("::class").partition("\\")
    imported = (
        f"{each.module}\\{each.name}" for each in controller.source.facts.imports if each.alias == first
    )
    return next(imported, first).replace(".", "\\") + slash + rest


def routes(project: Project) -> Found:
    paths = [path for path in project.paths(".php") if _ROUTING_FILE.search(path)]
    if paths:
        yield from _Router(project, list(filter(None, map(project.source, paths)))).routes()

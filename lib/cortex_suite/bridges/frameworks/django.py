"""Django's URL configurations, and the routers of Django REST Framework."""

import re
from collections.abc import Iterator
from dataclasses import replace
from os.path import commonpath

from .. import syntax
from ..expressions import Call, Expr, calls_in, calls_named
from ..halves import ANY_METHOD, CATCH_ALL, HOLE, METHODS, PARAMETER, Place, Route, Unread
from ..python_names import Class, decorators_of, definitions_of, imported_name, last_name
from ..routers import methods_in, routes_at
from ..source import Project, Source
from ..strings import literal, literals, texts

Handlers = dict[str, Place | None]  # by HTTP method

_MAX_NESTING = 12
_PATTERNS = "urlpatterns"
_SEQUENCES = ("list", "tuple", "list_splat", "parenthesized_expression", "binary_operator")

_DECORATOR_METHODS = {
    "require_GET": ["GET"],
    "require_POST": ["POST"],
    "require_safe": ["GET", "HEAD"],
    "api_view": ["GET"],
}
_TAKE_METHODS = ("api_view", "require_http_methods")

# What the libraries' own views answer, apart from the HEAD and OPTIONS that all of them do.
_VIEW_METHODS = {
    **dict.fromkeys(["View", "APIView", "GenericAPIView", "object", "ABC", "Generic"], ""),
    **dict.fromkeys(["TemplateView", "ListView", "DetailView", "RedirectView", "ArchiveIndexView"], "GET"),
    **dict.fromkeys(["FormView", "CreateView", "UpdateView", "LoginView"], "GET POST PUT"),
    **dict.fromkeys(["PasswordChangeView", "PasswordResetView", "PasswordResetConfirmView"], "GET POST PUT"),
    **dict.fromkeys(["PasswordChangeDoneView", "PasswordResetDoneView", "PasswordResetCompleteView"], "GET"),
    "LogoutView": "GET POST",  # GET until Django 5
    "FilterView": "GET",
    "DeleteView": "GET POST DELETE",
    "ObtainAuthToken": "POST",
}
_LIST_ACTIONS = {"GET": "list", "POST": "create"}
_DETAIL_ACTIONS = {"GET": "retrieve", "PUT": "update", "PATCH": "partial_update", "DELETE": "destroy"}
# REST Framework names its generic views and mixins after their actions, as in `ListCreateAPIView`.
_GENERIC = re.compile(r"((?:List|Create|Retrieve|Update|Destroy)+)(?:APIView|ModelMixin)")
_VIEWSET_ACTIONS = {
    "ModelViewSet": "ListCreateRetrieveUpdateDestroy",
    "ReadOnlyModelViewSet": "ListRetrieve",
}

_GROUP_BODY = r"(?:[^()]|\((?:[^()]|\([^()]*\))*\))*"
_OPTIONAL_GROUP = re.compile(rf"\(\?:({_GROUP_BODY})\)\?")
_VARIABLE = re.compile(
    rf"(?:\({_GROUP_BODY}\)|\[[^\]]{{0,200}}+\]|\\[dwS]|(?<!\\)\.(?=[*+]))(?:[*+?]|\{{[\d,]*\}})*"
)
_TAKES_SLASHES = re.compile(r"(?:\((?:\?P<\w+>)?)?\.[*+]\??\)?")


def routes(project: Project) -> Iterator[Route | Unread]:
    sources = [each for each in project.mentioning("python", [_PATTERNS]) if _PATTERNS in each.bindings]
    if not sources:
        return
    reader = _Configuration(project)
    roots = reader.roots()
    found = {source: list(reader.routes_in(source)) for source in dict.fromkeys([*roots, *sources])}
    for source, its_routes in found.items():
        if source in roots or not (roots or source in reader.included):
            yield from its_routes
        elif source not in reader.included and its_routes:
            yield Unread(its_routes[0].place, "no URL configuration is seen to include these patterns")


class _Configuration:
    """Reads patterns from the top down, as Django does."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self.included: set[Source] = set()

    def roots(self) -> list[Source]:
        """The modules that the settings name. A reusable application has none."""
        return [
            root
            for source in self._project.mentioning("python", ["ROOT_URLCONF"])
            for binding in source.bindings.get("ROOT_URLCONF", ())
            for name in literals(Expr(self._project, source, binding.value))
            if (root := self._module(name, source))
        ]

    def routes_in(self, source: Source) -> Iterator[Route | Unread]:
        for entry in self._held(Expr(self._project, source, source.root), _PATTERNS, 0):
            yield from self._routes_of(entry, "/", 0)

    def _routes_of(self, entry: Expr, prefix: str, depth: int) -> Iterator[Route | Unread]:
        call = entry.call
        if router := _router_of(entry):
            yield from _router_routes(router, prefix)
        elif call and _library_name(call) in ("path", "re_path", "url") and depth < _MAX_NESTING:
            yield from self._pattern_routes(call, prefix, depth + 1)
        elif not (call and call.name in ("static", "staticfiles_urlpatterns")):
            yield Unread(entry.place, "its patterns are computed, or are a library's")

    def _pattern_routes(self, call: Call, prefix: str, depth: int) -> Iterator[Route | Unread]:
        view = call.argument(1, "view")
        if view is None:
            return
        view = replace(view, steps=0)
        included = _included(view)
        for text in texts(call.argument(0, "route", "regex")):
            # What a setting puts before included patterns is where the site is deployed.
            written = text.value.removeprefix(HOLE) if included else text.value
            paths = [written] if _library_name(call) == "path" else _regex_paths(written)
            if not paths or HOLE in written:
                yield Unread(call.place, "its path is computed")
                continue
            for path in paths:
                if included:
                    for entry in self._entries(included, 0):
                        yield from self._routes_of(entry, prefix + path, depth)
                else:
                    yield from _served(prefix + path, call.place, _view_handlers(view))

    def _entries(self, expr: Expr, depth: int) -> list[Expr]:
        """The patterns in a list or a module, however it is put together."""
        expr, depth = replace(expr, steps=0), depth + 1
        if depth > _MAX_NESTING * 2 or _router_of(expr):
            return [expr]
        if expr.node.type in ("identifier", "attribute"):
            return self._named(expr, depth)
        if (name := literal(expr)) and (module := self._module(name, expr.source)):
            return self._exported(module, _PATTERNS, depth)
        if expr.node.type in _SEQUENCES:
            inner = [expr.at(each) for each in syntax.parts(expr.node)]
        elif expr.call and expr.call.name == "format_suffix_patterns":
            inner = expr.call.arguments[:1]
        elif expr.call and expr.call.name == "i18n_patterns":
            inner = expr.call.arguments
        elif expr.call:
            inner = expr.call.results() or [expr]
        else:
            inner = expr.values()
        return [expr] if inner == [expr] else [end for each in inner for end in self._entries(each, depth)]

    def _named(self, expr: Expr, depth: int) -> list[Expr]:
        if expr.written in expr.source.bindings and (held := self._held(expr, expr.written, depth)):
            return held
        for source, _, name in definitions_of(expr, _PATTERNS) or definitions_of(expr):
            return self._exported(source, name, depth)
        return [expr]

    def _exported(self, source: Source, name: str, depth: int) -> list[Expr]:
        if name == _PATTERNS:
            self.included.add(source)
        return self._held(Expr(self._project, source, source.root), name, depth)

    def _held(self, use: Expr, name: str, depth: int) -> list[Expr]:
        """What a list holds where it is used, or at the end of a module: it may have been added to."""
        source = use.source
        end = use.node.end_byte if use.node == source.root else use.node.start_byte
        changes = [
            (each.statement, syntax.field(each.statement, "right")) for each in source.bindings.get(name, ())
        ]
        for call in calls_in(self._project, source, ["append", "extend", "insert"]):
            if call.receiver and call.receiver.written == name and call.arguments:
                changes.append((call.expr.node, call.arguments[-1].node))
        held: list[Expr] = []
        for statement, value in sorted(changes, key=lambda each: -each[0].start_byte):
            if value and statement.end_byte <= end:
                held += self._entries(use.at(value), depth)
                block = next(e for e in syntax.ancestors(statement) if e.type in ("block", "module"))
                if statement.type == "assignment" and syntax.contains(block, use.node):
                    break
        return list(dict.fromkeys(held))

    def _module(self, dotted: str, near: Source) -> Source | None:
        """Python's search path is not known, so of several files with this name the closest is meant."""
        stem = "/" + dotted.replace(".", "/")
        found = self._project.paths(f"{stem}.py", f"{stem}/__init__.py")
        closest = min(found, key=lambda path: (-len(commonpath([path, near.path])), len(path)), default=None)
        return self._project.source(closest) if closest else None


def _library_name(call: Call) -> str:
    """`re_path` for the `url` of `import re_path as url`."""
    return (imported_name(call.callee).rpartition(".")[2] if call.callee else "") or call.name


def _included(view: Expr) -> Expr | None:
    """The patterns that stand in a view's place, without the namespace that may come with them."""
    if view.call and _library_name(view.call) == "include":
        given = view.call.argument(0, "arg")
    else:
        given = view if view.node.type == "tuple" or view.written.endswith(".urls") else None
    return given.elements()[0] if given and given.node.type == "tuple" and given.elements() else given


def _regex_paths(pattern: str) -> list[str]:
    """One with and one without each optional group; none if more than parameters vary."""
    pattern = pattern.replace("\\\\", "\\").removeprefix("^").removesuffix("$").removesuffix(r"\Z")
    if optional := _OPTIONAL_GROUP.search(pattern):
        before, after = pattern[: optional.start()], pattern[optional.end() :]
        return _regex_paths(before + after) + _regex_paths(before + optional[1] + after)
    path = _VARIABLE.sub(lambda each: CATCH_ALL if _TAKES_SLASHES.fullmatch(each[0]) else PARAMETER, pattern)
    path = path.replace("/?", "/").replace("\\", "")
    return [] if re.search(r"[|?+^$()]", path) else [path]


def _served(path: str, place: Place, handlers: Handlers) -> Iterator[Route]:
    for method, handler in handlers.items():
        yield from routes_at([method], re.sub("//+", "/", path), place, handler)


def _view_handlers(view: Expr) -> Handlers:
    decorators = []
    while view.call and view.call.name != "as_view" and view.call.arguments:  # `csrf_exempt(view)`
        decorators.append(view.call.callee or view)
        view = view.call.arguments[0]
    for value in view.values():
        if value.call and value.call.name == "as_view" and value.call.receiver:
            return _class_handlers(Class.of(value.call.receiver), value.call.argument(0, "actions"))
        if value.is_function:
            return dict.fromkeys(_allowed_by(decorators + decorators_of(value)), value.place)
    return dict.fromkeys(_allowed_by(decorators))


def _allowed_by(decorators: list[Expr]) -> list[str]:
    for each in decorators:
        name = last_name(each)
        if each.call and name in _TAKE_METHODS and (listed := each.call.argument(0, "http_method_names")):
            return methods_in(listed)
        if name in _DECORATOR_METHODS:
            return _DECORATOR_METHODS[name]
    return [ANY_METHOD]


def _class_handlers(view: Class, actions: Expr | None) -> Handlers:
    if actions:  # `as_view({"get": "list"})`
        named = {each: actions.member(each.lower()) for each in METHODS}
        found = {method: view.place_of(literal(given[0]) or "") for method, given in named.items() if given}
        return found or {ANY_METHOD: view.place}
    found = {}
    for base in view.library_bases:
        if base.endswith("APIView") and _GENERIC.fullmatch(base):
            for method, action in (*_LIST_ACTIONS.items(), *_DETAIL_ACTIONS.items()):
                if _supplies(base, action):
                    found[method] = view.place_of(action)
        elif not base.endswith("Mixin"):
            methods = _VIEW_METHODS.get(base.removeprefix("Base"), ANY_METHOD)
            found |= dict.fromkeys(methods.split(), view.place)
    return _permitted(view, found | view.handlers()) or {ANY_METHOD: view.place_of("dispatch")}


def _supplies(base: str, action: str) -> bool:
    generic = _GENERIC.fullmatch(base)
    supplied = generic[1] if generic else _VIEWSET_ACTIONS.get(base, "")
    return action.removeprefix("partial_").title() in supplied


def _permitted(view: Class, handlers: Handlers) -> Handlers:
    listed = [each.upper() for each in literals(view.members.get("http_method_names"))]
    if not listed:
        return handlers
    named = {method: handler for method, handler in handlers.items() if method in listed}
    return dict.fromkeys(listed, handlers[ANY_METHOD]) | named if ANY_METHOD in handlers else named


def _router_of(expr: Expr) -> Call | None:
    """For `router.urls`, the call that made the router."""
    accessed = syntax.access(expr.node)
    values = expr.at(accessed[0]).values() if accessed and accessed[1] == "urls" else []
    return next((each.call for each in values if each.call and _router_kind(each.call)), None)


def _router_kind(made: Call) -> str:
    """The library's router that a call makes, or that a class of ours derives from."""
    maker = syntax.field(made.expr.node, "function")
    bases = Class.of(made.expr.at(maker)).library_bases if maker else []
    return next((each for each in bases if each.endswith("Router")), "")


def _nesting(router: Call, depth: int = 0) -> str:
    """What a nested router puts before its viewsets: the path of one object of each parent."""
    parent = router.argument(0, "parent_router")
    if parent is None or not _router_kind(router).startswith("Nested") or depth > _MAX_NESTING:
        return ""
    above = next((_nesting(each.call, depth + 1) for each in parent.values() if each.call), "")
    return f"{above}{literal(router.argument(1, 'parent_prefix')) or ''}/{PARAMETER}/"


def _router_routes(router: Call, prefix: str) -> Iterator[Route | Unread]:
    prefix += _nesting(router)
    has_slash = router.argument(0, "trailing_slash")
    ending = "" if has_slash and has_slash.written == "False" else "/"
    for call in calls_named(router.expr.project, "python", ["register"]):
        viewset = call.argument(1, "viewset")
        if viewset is None or call.receiver is None or router.expr not in call.receiver.values():
            continue
        written = literal(call.argument(0, "prefix"))
        paths, view = _regex_paths(written) if written is not None else [], Class.of(viewset)
        served = list(_viewset_handlers(view))
        if not paths or not any(handlers for _, handlers in served):
            yield Unread(call.place, "its prefix is computed, or its actions are a library's")
        for path in paths:
            for rest, handlers in served:
                full = f"{prefix}{path}{rest}{ending}"
                yield from _served(full, call.place, _permitted(view, handlers))


def _viewset_handlers(view: Class) -> Iterator[tuple[str, Handlers]]:
    """By the path that follows the viewset's prefix."""
    for rest, actions in (("", _LIST_ACTIONS), (f"/{PARAMETER}", _DETAIL_ACTIONS)):
        handlers: Handlers = {
            method: view.place_of(action)
            for method, action in actions.items()
            if action in view.members or any(_supplies(base, action) for base in view.library_bases)
        }
        yield rest, handlers
    for name, function in view.members.items():
        for action in (each.call for each in decorators_of(function)):
            if action and action.name in ("action", "detail_route", "list_route"):
                yield from _extra_action(view, name, action)


def _extra_action(view: Class, name: str, action: Call) -> Iterator[tuple[str, Handlers]]:
    listed, detail = action.argument(0, "methods"), action.argument(1, "detail")
    handlers: Handlers = dict.fromkeys(methods_in(listed) if listed else ["GET"], view.place_of(name))
    for function in view.members.values():
        for each in decorators_of(function):
            if each.written.startswith(f"{name}.mapping."):
                handlers[last_name(each).upper()] = function.place
    is_detail = action.name == "detail_route" or (detail is not None and detail.written == "True")
    for path in _regex_paths(literal(action.argument(2, "url_path")) or name):
        yield f"/{PARAMETER}/{path}" if is_detail else f"/{path}", handlers

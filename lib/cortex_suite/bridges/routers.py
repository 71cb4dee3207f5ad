"""Frameworks whose routes are calls on a router: a table says which calls do what, and prefixes compose.

A router is known by the call that made it, or by the function that takes it as a parameter.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace

from . import syntax
from .callers import callers_of
from .expressions import Call, Expr, calls_named
from .halves import ANY_METHOD, HOLE, METHODS, Place, Route, Unread, joined, route_paths
from .source import Project
from .strings import literals, texts

_MAX_NESTING = 10
_MAX_PREFIXES = 16


@dataclass(frozen=True)
class Slot:
    """Where a call has something: at a position, or under one of some names."""

    position: int | None = None
    names: tuple[str, ...] = ()

    def of(self, call: Call) -> Expr | None:
        named = call.option(*self.names) if self.names else None
        return named if named and not named.keys else call.argument(self.position)


FIRST, LAST, NOWHERE = Slot(0), Slot(-1), Slot()


@dataclass(frozen=True)
class Verb:
    """A call that declares a route."""

    method: str  # unless `methods` is given
    path: Slot = FIRST
    methods: Slot = NOWHERE
    handler: Slot = LAST


@dataclass(frozen=True)
class Mount:
    """A call that puts routers, or functions that are handed one, under its receiver."""

    prefix: Slot
    replaces_own_prefix: bool = False


@dataclass(frozen=True)
class Framework:
    family: str
    marks: frozenset[str]  # modules, makers and types, one of which a router's origin shows
    verbs: Mapping[str, Verb]
    makers: Mapping[str, Slot] = field(default_factory=dict)  # a new router, and its own prefix
    groups: Mapping[str, Slot] = field(default_factory=dict)  # a router under the receiver
    mounts: Mapping[str, Mount] = field(default_factory=dict)
    keeps_final_slash: bool = False
    # For a router whose origin shows nothing, such as an untyped parameter.
    looks_like_route: Callable[[Call], bool] = lambda _call: False


def verbs(spell: Callable[[str], str] = str.lower, verb: Verb | None = None) -> dict[str, Verb]:
    """A verb for each HTTP method."""
    return {spell(method): replace(verb or Verb(""), method=method) for method in METHODS}


# As the last word of a name, which it is in `HTTP_GET` and `MethodGet`, but not in `target` or `OUTPUT`.
_METHOD = re.compile(rf"(?:(?<![A-Za-z])|(?<=[a-z])(?=[A-Z]))((?i:{'|'.join(METHODS)}))$")


def methods_in(expr: Expr) -> list[str]:
    """`"get"`, `["GET", "POST"]` or `http.MethodGet`; ANY where they cannot be known."""
    spelled = [word for each in expr.elements() for word in literals(each) or [each.written]]
    found = [match[1].upper() if (match := _METHOD.search(each)) else ANY_METHOD for each in spelled]
    return list(dict.fromkeys(found)) or [ANY_METHOD]


def handler_of(expr: Expr | None) -> Place | None:
    """Where a named handler is defined. One that is written in place needs no pointer."""
    for value in expr.values() if expr else ():
        if value.is_function and value.entered:  # a wrapper's closure: the handler is what was wrapped
            wrapped = (each for given in value.entered[0][1].arguments for each in given.values())
            value = next((each for each in wrapped if each.is_function), value)
        if value.is_function and value != expr:
            return value.at(syntax.field(value.node, "name") or value.node).place
    return None


def routes_at(methods: list[str], path: str, place: Place, handler: Place | None = None) -> Iterator[Route]:
    yield from (Route(method, each, place, handler) for each in route_paths(path) for method in methods)


class Routers:
    def __init__(self, project: Project, framework: Framework) -> None:
        self.project = project
        self.framework = framework
        self._mounts: dict[Expr, list[Call]] | None = None
        self._known_prefixes: dict[Expr, list[str]] = {}

    def routes(self) -> Iterator[Route | Unread]:
        framework = self.framework
        for call in calls_named(self.project, framework.family, framework.verbs):
            if self.declares_route(call):
                yield from self.routes_of(call, framework.verbs[call.name])

    def declares_route(self, call: Call) -> bool:
        if call.receiver is None or not (call.arguments or call.named):
            return False
        marks = call.marks()
        is_marked = any(
            mark in self.framework.marks or mark.split("/v")[0] in self.framework.marks for mark in marks
        )
        return is_marked or self.framework.looks_like_route(call)

    def routes_of(self, call: Call, verb: Verb) -> Iterator[Route | Unread]:
        given, listed = verb.path.of(call), verb.methods.of(call)
        handler = None if _is_decorator(call) else verb.handler.of(call)
        if given is None or (given == handler and not self._is_on_a_path(call)):
            return  # `app.get("port")` reads a setting
        paths = (
            [""]
            if given == handler
            else [each.value for element in given.elements() for each in texts(element)]
        )
        methods = methods_in(listed) if listed else [verb.method]
        for path in paths:
            if path.startswith(HOLE):
                yield Unread(call.place, "its path is computed")
                continue
            for prefix in self.prefixes(call.receiver):
                if prefix.strip("/").startswith(HOLE) or f"/{HOLE}/" in f"{prefix}/":
                    yield Unread(
                        Place(call.place.file, 1), "a prefix of this file's routes is computed, and left out"
                    )
                full = joined(prefix.replace(HOLE, ""), path)
                full = (
                    full if self.framework.keeps_final_slash or path.strip("/") else full.rstrip("/") or "/"
                )
                yield from routes_at(methods, full, call.place, handler_of(handler))

    def _is_on_a_path(self, call: Call) -> bool:
        """`router.route("/books").get(handler)`"""
        return any(made.name in self.framework.groups for made in call.lineage())

    def prefixes(self, router: Expr | None, depth: int = 0) -> list[str]:
        if router is None or depth > _MAX_NESTING:
            return [""]
        found = []
        for value in self._roots(router):
            if depth or value.entered:
                found += self._prefixes_of(value, depth + 1)
                continue
            if value not in self._known_prefixes:  # every route of a router asks
                self._known_prefixes[value] = self._prefixes_of(value, 1)
            found += self._known_prefixes[value]
        return list(dict.fromkeys(found))[:_MAX_PREFIXES] or [""]

    def _prefixes_of(self, router: Expr, depth: int) -> list[str]:
        framework, made = self.framework, router.call
        if parameter := router.parameter():
            return self._prefixes_of_parameter(*parameter, depth)
        own = (
            _prefixes_in(made, framework.makers.get(made.name) or framework.groups.get(made.name))
            if made
            else [""]
        )
        if mounted := self._mounted(router, own, depth):
            return mounted
        above = self.prefixes(made.receiver, depth) if made and made.name in framework.groups else [""]
        return [joined(outer, inner) for outer in above for inner in own]

    def _prefixes_of_parameter(self, function: Expr, position: int, depth: int) -> list[str]:
        """A router that a function is handed: by a mount, by a group's call, or by our own code."""
        if mounted := self._mounted(function, [""], depth):
            return mounted
        around = next((e for e in syntax.ancestors(function.node) if e.type in syntax.CALLS), None)
        group = function.at(around).call if around else None
        if group and group.name in self.framework.groups:
            return self._prefixes_of(group.expr, depth)
        return [
            each
            for call in callers_of(function)
            for each in self.prefixes(call.given_to(function.node, position), depth)
        ]

    def _mounted(self, router: Expr, own: list[str], depth: int) -> list[str]:
        found = []
        for call in self._mounts_by_router().get(router, ()):
            mount = self.framework.mounts[call.name]
            given = _prefixes_in(call, mount.prefix)
            inner = [""] if mount.replaces_own_prefix and any(given) else own
            found += [
                joined(a, b, c) for a in self.prefixes(call.receiver, depth) for b in given for c in inner
            ]
        return found

    def _mounts_by_router(self) -> dict[Expr, list[Call]]:
        if self._mounts is None:
            self._mounts = defaultdict(list)
            for call in calls_named(self.project, self.framework.family, self.framework.mounts):
                for given in (*call.arguments, *call.named.values()):
                    for root in {root for each in given.elements() for root in self._roots(each)}:
                        self._mounts[root].append(call)
        return self._mounts

    def _roots(self, router: Expr, depth: int = 0) -> list[Expr]:
        """Past the calls that hand their receiver back, such as `Router().use(a).use(b)`."""
        found = []
        for value in router.origins():
            made = value.call
            is_own = made is None or made.name in self.framework.makers or made.name in self.framework.groups
            if made and made.receiver and not is_own and depth < _MAX_NESTING * 10:
                found += self._roots(made.receiver, depth + 1)
            else:
                found.append(value)
        return found


def _prefixes_in(call: Call, slot: Slot | None) -> list[str]:
    """What is no string, as in `app.use(router)`, is no prefix."""
    given = slot.of(call) if slot else None
    found = [each.value for element in (given.elements() if given else ()) for each in texts(element)]
    is_named = given is not None and slot is not None and given == call.argument(None, *slot.names)
    return [each for each in found if each.strip(HOLE) or is_named] or [""]


def _is_decorator(call: Call) -> bool:
    return call.expr.node.parent is not None and call.expr.node.parent.type == "decorator"

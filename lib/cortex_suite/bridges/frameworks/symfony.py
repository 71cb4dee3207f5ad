"""Symfony's route attributes, FOSRestBundle's shorthands for them, and its YAML files of routes."""

import posixpath
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass

from .. import syntax
from ..expressions import Call, annotations_in
from ..halves import ANY_METHOD, METHODS, Place, Route, Unread, joined
from ..routers import methods_in, routes_at
from ..source import Project, Source
from ..strings import literals

_ATTRIBUTES = {"Route": ANY_METHOD, **{method.title(): method for method in METHODS}}
_LIBRARIES = ("Symfony.Component.Routing", "FOS.RestBundle", "Sensio.Bundle")
_SETTING = re.compile(r"(?P<indent> *)(?P<key>[\w.@-]+):\s*+(?P<value>(?:\S++|\s++(?!#))*+)(?:\s++#.*)?")
# {page}, {page<\d+>}, {page?1} or {slug:post}
_PARAMETER = re.compile(
    r"\{!?(?P<name>\w+)(?::[\w.]+)?(?:<(?P<pattern>.{0,500}?)>)?(?P<default>\?[^{}]*+)?\}"
)


@dataclass(frozen=True)
class _Entry:
    """In a YAML file: a route, or an import of controllers."""

    place: Place
    settings: dict[str, str]  # however deep they stand

    def imports(self, path: str) -> bool:
        if "resource" not in self.settings:
            return False
        resource = self.settings["resource"] or self.settings.get("path", "")
        if resource == "routing.controllers":  # all those of the application
            return path.startswith(self.place.file.rpartition("config/")[0])
        imported = posixpath.normpath(posixpath.join(posixpath.dirname(self.place.file), resource))
        return f"{path}/".startswith(imported.partition("*")[0].rstrip("/") + "/")


def routes(project: Project) -> Iterator[Route | Unread]:
    entries = [
        entry
        for path, text in (project.documents(".yaml") | project.documents(".yml")).items()
        if "config/routes" in path
        for entry in _entries(path, text)
    ]
    for entry in entries:
        if "resource" not in entry.settings and entry.settings.get("path", "").startswith("/"):
            methods = [each for each in METHODS if each in entry.settings.get("methods", "").upper()]
            yield from routes_at(methods or [ANY_METHOD], entry.settings["path"], entry.place)
    for source in project.calling("php", _ATTRIBUTES):
        if source.imports(*_LIBRARIES):
            roots = [each.settings.get("prefix", "") for each in entries if each.imports(source.path)]
            # A later import replaces the routes of the same names.
            yield from _routes_in(project, source, roots[-1] if roots else "")


def _entries(path: str, text: str) -> list[_Entry]:
    entries: list[_Entry] = []
    entry_indent = 0
    for number, line in enumerate(text.splitlines(), 1):
        setting = _SETTING.fullmatch(line.rstrip())
        if setting is None:
            continue
        indent = len(setting["indent"])
        if setting["key"].startswith("when@"):
            entry_indent = sys.maxsize  # its entries stand deeper, by however much
        elif indent <= entry_indent:
            entry_indent = indent
            entries.append(_Entry(Place(path, number), {}))
        elif entries:
            entries[-1].settings.setdefault(setting["key"], setting["value"].strip("'\""))
    return entries


def _routes_in(project: Project, source: Source, root: str) -> Iterator[Route | Unread]:
    attributes = {
        number: [each for each in calls if _declares_a_route(each)]
        for number, calls in annotations_in(project, source).items()
    }
    methods = [item for item in source.facts.items if item.kind == "method"]
    for method in methods:
        own, of_class = attributes.get(method.number, []), attributes.get(method.parent, [])
        has_routed_sibling = any(
            attributes.get(each.number) for each in methods if each.parent == method.parent
        )
        if method.name == "__invoke" and not has_routed_sibling:
            own, of_class = of_class, []
        for attribute in own:
            handler = Place(source.path, method.line)
            yield from _routes_of(attribute, next(iter(of_class), None), root, handler)


def _declares_a_route(attribute: Call) -> bool:
    """OpenAPI's `OA\\Get` often stands beside a route, and only describes it."""
    first = syntax.text(syntax.parts(attribute.expr.node)[0]).partition("\\")[0]
    origins = (
        f"{each.module}.{each.name}" for each in attribute.expr.source.facts.imports if each.alias == first
    )
    return attribute.name in _ATTRIBUTES and any(origin.startswith(_LIBRARIES) for origin in origins)


def _routes_of(attribute: Call, of_class: Call | None, root: str, handler: Place) -> Iterator[Route | Unread]:
    prefixes, paths = _paths(of_class), _paths(attribute)
    if not prefixes or not paths:
        yield Unread(attribute.place, "its path is computed")
    listed = [each.named["methods"] for each in (attribute, of_class) if each and "methods" in each.named]
    spelled = (element for each in listed for element in each.elements())
    methods = [method for each in spelled for method in methods_in(each)] or [_ATTRIBUTES[attribute.name]]
    for prefix in prefixes:
        for path in paths:
            full = _PARAMETER.sub(lambda match: _spelled(match, attribute), joined(root, prefix, path))
            yield from routes_at(methods, full, attribute.place, handler)


def _paths(attribute: Call | None) -> list[str]:
    """Several where there is one for each locale."""
    given = attribute.argument(0, "path") if attribute else None
    return literals(given) if given else [""]


def _spelled(parameter: re.Match[str], attribute: Call) -> str:
    """Its pattern and its default may stand in the path or beside it."""
    name, named = parameter["name"], attribute.named
    required = named["requirements"].member(name) if "requirements" in named else []
    patterns = {parameter["pattern"], *(pattern for each in required for pattern in literals(each))}
    if patterns & {".+", ".*"}:
        return "{*rest}"
    has_default = parameter["default"] or ("defaults" in named and named["defaults"].member(name))
    return "{optional?}" if has_default else "{required}"

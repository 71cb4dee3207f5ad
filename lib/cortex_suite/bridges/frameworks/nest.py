"""NestJS: decorated controllers, under their application's global prefix and URI version."""

import posixpath
from collections.abc import Iterator

from ..expressions import Call, Expr, annotations_in, calls_named
from ..halves import ANY_METHOD, METHODS, Place, Route, Unread, joined, route_paths
from ..routers import routes_at
from ..source import Project, Source
from ..strings import literal, literals

_FAMILY = "javascript"
_VERBS = {**{method.title(): method for method in METHODS}, "All": ANY_METHOD, "Sse": "GET"}


def routes(project: Project) -> Iterator[Route | Unread]:
    sources = [each for each in project.calling(_FAMILY, ["Controller"]) if each.imports("@nestjs/")]
    settings = list(calls_named(project, _FAMILY, ["setGlobalPrefix", "enableVersioning"])) if sources else []
    for source in sources:
        yield from _routes_in(project, source, _Application(settings, source.path))


class _Application:
    """The settings that are made in the nearest folder above a controller."""

    def __init__(self, settings: list[Call], controller: str) -> None:
        above = [each for each in settings if controller.startswith(_folder_of(each))]
        nearest = {each.name: each for each in sorted(above, key=_folder_of)}
        self._prefix = nearest.get("setGlobalPrefix")
        self._versioning = nearest.get("enableVersioning")

    def prefix(self, path: str) -> str:
        if self._prefix is None:
            return ""
        excluded = self._prefix.option("exclude")
        for element in excluded.elements() if excluded else ():
            spelled = literal(next(iter(element.member("path")), element))
            if spelled is not None and route_paths(joined(spelled)) == route_paths(joined(path)):
                return ""
        return literal(self._prefix.argument(0)) or ""

    def versions(self, declared: Expr | None) -> list[str]:
        kind = self._versioning.option("type") if self._versioning else None
        if self._versioning is None or (kind and not kind.written.endswith("URI")):
            return [""]
        given = self._versioning.option("prefix")
        letter = (literal(given) or "") if given else "v"
        versions = declared or self._versioning.option("defaultVersion")
        spelled = [literal(each) for each in versions.elements()] if versions else [None]
        return [letter + each if each else "" for each in spelled]


def _folder_of(setting: Call) -> str:
    """With its final slash. Settings are often made in a subfolder of `src`, for all of it."""
    outside, source_folder, _ = setting.place.file.rpartition("src/")
    return outside + source_folder or posixpath.join(posixpath.dirname(setting.place.file), "")


def _routes_in(project: Project, source: Source, application: _Application) -> Iterator[Route | Unread]:
    decorators = annotations_in(project, source)
    for item in source.facts.items:
        own = decorators.get(item.number, [])
        controller = _named("Controller", decorators.get(item.parent, []))
        if controller is None:
            continue
        version = _named("Version", own)
        versions = application.versions(version.argument(0) if version else controller.option("version"))
        handler = Place(source.path, item.line)
        for verb in (each for each in own if each.name in _VERBS):
            paths = [joined(outer, inner) for outer in _paths(controller) for inner in _paths(verb)]
            if not paths:
                yield Unread(verb.place, "its path is computed")
            for path in paths:
                for each in versions:
                    full = joined(application.prefix(path), each, path.rstrip("/"))
                    yield from routes_at([_VERBS[verb.name]], full, verb.place, handler)


def _named(name: str, decorators: list[Call]) -> Call | None:
    return next((each for each in decorators if each.name == name), None)


def _paths(decorator: Call) -> list[str]:
    given = decorator.argument(0)
    if given and given.values()[0].node.type == "object":
        given = decorator.option("path")
    return literals(given) if given else [""]

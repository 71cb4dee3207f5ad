"""Next.js: a file's place is its path, in `app/**/route.ts` and in `pages/api`."""

import re
from collections.abc import Iterator

from .. import syntax
from ..expressions import Expr
from ..halves import ANY_METHOD, METHODS, Place, Route, Unread, joined
from ..routers import handler_of, routes_at
from ..source import Project, Source
from ..strings import literal

_DEPENDS_ON_NEXT = re.compile(r'"next"\s*:')
_CONFIGURATIONS = [f"/next.config.{suffix}" for suffix in ("js", "cjs", "mjs", "ts", "cts", "mts")]
_APP_ROUTE = re.compile(r"(?:src/)?app/(.*/|)route\.[jt]sx?")
_PAGES_ROUTE = re.compile(r"(?:src/)?pages/(api(?:/.*?)??)(?:/index)?(?<!\.d)\.[jt]sx?")


def routes(project: Project) -> Iterator[Route | Unread]:
    applications = _applications(project)
    paths = project.paths(".js", ".jsx", ".ts", ".tsx") if applications else []
    for folder, base in applications.items():
        for path in (each for each in paths if each.startswith(folder)):
            in_app = _APP_ROUTE.fullmatch(path.removeprefix(folder))
            in_pages = _PAGES_ROUTE.fullmatch(path.removeprefix(folder))
            source = project.source(path) if in_app or in_pages else None
            if source and in_app and "/_" not in f"/{in_app[1]}":  # `_name` is a private folder
                yield from _app_routes(project, source, joined(base, _without_groups(in_app[1])))
            elif source and in_pages:
                yield from _pages_routes(project, source, joined(base, in_pages[1]))


def _applications(project: Project) -> dict[str, str]:
    """The base path of each, by its folder."""
    manifests = project.documents("package.json").items()
    found = {
        path.removesuffix("package.json"): "" for path, text in manifests if _DEPENDS_ON_NEXT.search(text)
    }
    for path in project.paths(*_CONFIGURATIONS):
        source = project.source(path)
        found[path.rpartition("next.config")[0]] = _base_path(project, source) if source else ""
    return found


def _base_path(project: Project, configuration: Source) -> str:
    for key, value in filter(None, map(syntax.pair, configuration.nodes.get("pair", ()))):
        if key == "basePath" and (base := literal(Expr(project, configuration, value))):
            return base
    return ""


def _without_groups(folders: str) -> str:
    """`(group)` and `@slot` organise files, and are no part of a path."""
    return "/".join(each for each in folders.split("/") if each and not each.startswith(("(", "@")))


def _app_routes(project: Project, source: Source, path: str) -> Iterator[Route]:
    """Each method is an export of its name, however that is written."""
    lines = {each.alias: each.line for each in source.facts.imports if each.exported}
    lines |= {each.name: each.line for each in source.facts.items if each.parent is None}
    for method in METHODS:
        if method in lines:
            values = [Expr(project, source, each.value) for each in source.bindings.get(method, ())]
            handler = handler_of(values[0]) if values else None
            yield from routes_at([method], path, Place(source.path, lines[method]), handler)


def _pages_routes(project: Project, source: Source, path: str) -> Iterator[Route]:
    """The default export is handed every method."""
    for export in source.nodes.get("export_statement", ()):
        words = [each.type for each in export.children]
        if "default" in words or any(each.alias == "default" for each in source.facts.imports):
            exported = Expr(project, source, syntax.parts(export)[-1])
            yield from routes_at([ANY_METHOD], path, exported.place, handler_of(exported))
            return

"""Every HTTP half in a project, each listed once."""

from importlib import import_module
from pkgutil import iter_modules
from types import ModuleType

from . import clients, frameworks
from .halves import CATCH_ALL, PARAMETER, Request, Route, Unread
from .source import Project


def routes_in(project: Project) -> tuple[list[Route], list[Unread]]:
    found = [each for module in _modules_of(frameworks) for each in project.surveyed(module.routes)]
    routes = {(each.place, each.path, each.method): each for each in found if isinstance(each, Route)}
    declared = {_operation(each) for each in routes.values() if not each.is_described}
    once = {}
    for key, route in sorted(routes.items()):  # what an OpenAPI file repeats is listed at the source
        if not route.is_described or _operation(route) not in declared:
            once[key] = route
            declared.add(_operation(route))
    unread = {each.place: each for each in found if isinstance(each, Unread)}
    return list(once.values()), [unread[place] for place in sorted(unread)]


def requests_in(project: Project, routes: list[Route]) -> list[Request]:
    found = (each for module in _modules_of(clients) for each in project.surveyed(module.requests))
    declaring = {(route.place, route.method) for route in routes}
    requests = {
        (each.place, each.url, each.method): each
        for each in found
        if (each.place, each.method) not in declaring
    }
    return [requests[key] for key in sorted(requests)]


def _modules_of(package: ModuleType) -> list[ModuleType]:
    return [import_module(f"{package.__name__}.{each.name}") for each in iter_modules(package.__path__)]


def _operation(route: Route) -> tuple[str, str]:
    return route.method, route.path.replace(CATCH_ALL, PARAMETER).rstrip("/").lower()

"""Sinatra, classic and modular, with its namespaces and extensions."""

from collections.abc import Iterator

from .. import syntax
from ..expressions import Call, calls_named
from ..halves import METHODS, Route, Unread, joined
from ..routers import routes_at
from ..source import Project, Source
from ..strings import literal, literals

_BASES = frozenset({"Sinatra::Base", "Sinatra::Application"})


def routes(project: Project) -> Iterator[Route | Unread]:
    mentioning = project.mentioning("ruby", ["Sinatra"])
    if not mentioning:
        return
    calls = list(calls_named(project, "ruby", map(str.lower, METHODS)))
    applications = _applications({*mentioning, *(call.expr.source for call in calls)})
    if not applications and not any(source.imports("sinatra") for source in mentioning):
        return
    for call in calls:
        if syntax.field(call.expr.node, "block") and _is_sinatras(call, applications):
            yield from _routes_of(call)


def _applications(sources: set[Source]) -> set[str]:
    """The names of the classes that derive from Sinatra's."""
    bases = [(item.name, base) for source in sources for item in source.facts.items for base in item.bases]
    found: set[str] = set()
    derived = {name for name, base in bases if base.lstrip(":") in _BASES}
    while derived:
        found |= derived
        derived = {name for name, base in bases if base.rpartition("::")[2] in found} - found
    return found


def _is_sinatras(call: Call, applications: set[str]) -> bool:
    around = list(syntax.ancestors(call.expr.node))
    if call.receiver:  # an extension is handed the application: `def self.registered(app)`
        parameter = call.receiver.parameter()
        return parameter is not None and syntax.text(syntax.field(parameter[0].node, "name")) == "registered"
    if holder := next((each for each in around if each.type in ("class", "module")), None):
        return syntax.text(syntax.field(holder, "name")).rpartition("::")[2] in applications
    return not any(each.type in syntax.FUNCTIONS for each in around)


def _routes_of(call: Call) -> Iterator[Route | Unread]:
    around = (call.expr.at(each).call for each in syntax.ancestors(call.expr.node))
    namespaces = [
        each.arguments[0] for each in around if each and each.name == "namespace" and each.arguments
    ]
    prefixes = [literal(each) for each in reversed(namespaces)]
    paths = literals(call.argument(0)) if call.arguments else [""]
    if not paths or None in prefixes:
        yield Unread(call.place, "its path is computed or a regular expression")
        return
    for path in paths:
        full = joined(*filter(None, prefixes), path).removesuffix("/?").replace("/?:", "/:")
        yield from routes_at([call.name.upper()], full or "/", call.place)

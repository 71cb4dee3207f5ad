"""Flask: `@app.route` and `@app.get`, on an application or a blueprint."""

from collections.abc import Iterator

from ..languages.facts import Facts
from .halves import METHODS, Half, route_path
from .syntax import arguments, literal, option

FAMILY = "python"
_DECORATORS = {"route", *(method.lower() for method in METHODS)}


def halves(facts: Facts) -> Iterator[Half]:
    prefixes = _blueprint_prefixes(facts)
    for call in facts.calls:
        if call.name not in _DECORATORS or not call.receiver or not call.node:
            continue
        if call.node.parent is None or call.node.parent.type != "decorator":
            continue
        given = arguments(call)
        path = literal(option(given, "rule") or (given[0] if given else None))
        if path is None or path[:1] not in ("/", ""):
            continue
        listed = option(given, "methods")
        methods = [literal(each) or "" for each in listed.named_children] if listed else []
        for method in filter(None, methods) if methods else ["get" if call.name == "route" else call.name]:
            full_path = route_path(prefixes.get(call.receiver[0], ""), path)
            yield Half("route", method.upper(), full_path, call.line, call.caller)


def _blueprint_prefixes(facts: Facts) -> dict[str, str]:
    variables = {item.line: item.name for item in facts.items if "Blueprint" in item.value}
    return {
        variables[call.line]: literal(option(arguments(call), "url_prefix")) or ""
        for call in facts.calls
        if call.name == "Blueprint" and call.line in variables
    }

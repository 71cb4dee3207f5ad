"""Flask: `@app.route` and `@app.get`, on an application or a blueprint."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from ..languages.facts import Call, Facts
from .halves import ANY_METHOD, METHODS, Half, route_path
from .syntax import arguments, literal, option, text

if TYPE_CHECKING:
    from tree_sitter import Node

FAMILY = "python"
_DECORATORS = {"route", *(method.lower() for method in METHODS)}


def halves(facts: Facts) -> Iterator[Half]:
    if any(each.module.startswith("fastapi") for each in facts.imports):
        return  # its decorators look the same, but its prefixes are set in other ways
    prefixes = _blueprint_prefixes(facts)
    functions = {item.name: item.number for item in facts.items if item.kind == "function"}
    for call in facts.calls:
        is_rule = call.name == "add_url_rule"
        if not (call.receiver and (is_rule or (call.name in _DECORATORS and _is_decorator(call)))):
            continue
        given = arguments(call)
        path = literal(option(given, "rule") or (given[0] if given else None))
        if path is None or path[:1] not in ("/", ""):
            continue
        handler = functions.get(text(option(given, "view_func") or given[-1])) if is_rule else call.caller
        for method in _methods(call.name, option(given, "methods")):
            yield Half(
                "route", method, route_path(prefixes.get(call.receiver[0], ""), path), call.line, handler
            )


def _is_decorator(call: Call) -> bool:
    return bool(call.node and call.node.parent and call.node.parent.type == "decorator")


def _methods(name: str, listed: "Node | None") -> list[str]:
    if listed is None:
        return [name.upper() if name.upper() in METHODS else "GET"]
    methods = [(literal(each) or ANY_METHOD).upper() for each in listed.named_children if not each.is_extra]
    return list(dict.fromkeys(methods)) or [ANY_METHOD]


def _blueprint_prefixes(facts: Facts) -> dict[str, str]:
    variables = {item.line: item.name for item in facts.items if "Blueprint" in item.value}
    return {
        variables[call.line]: literal(option(arguments(call), "url_prefix")) or ""
        for call in facts.calls
        if call.name == "Blueprint" and call.line in variables
    }

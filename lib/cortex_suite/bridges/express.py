"""Express: `app.get(path, handler)`, on an application or on a router that the same file mounts."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from ..languages.facts import Call, Facts
from .halves import ANY_METHOD, METHODS, Half, route_path
from .syntax import arguments, literal, text

if TYPE_CHECKING:
    from tree_sitter import Node

FAMILY = "javascript"
_VERBS = {method.lower(): method for method in METHODS} | {"all": ANY_METHOD}
_MAKERS = frozenset({"express", "Router"})
_USUAL_NAMES = re.compile(r"(?i)^(?:app|server)$|router$")


def halves(facts: Facts) -> Iterator[Half]:
    # `axios.get(path, options)` has the same shape, so the receiver must be known to serve.
    servers = {item.name for item in facts.items if _MAKERS.intersection(item.value)}
    handlers = {item.name: item.number for item in facts.items if item.kind == "function"}
    prefixes = {}
    for call in facts.calls:
        given = arguments(call) if call.name == "use" else []
        if len(given) > 1 and (prefix := literal(given[0])):
            prefixes[text(given[-1])] = prefix

    calls_by_node: dict[Node | None, Call] = {call.node: call for call in facts.calls if call.node}
    for call in facts.calls:
        given = arguments(call) if call.name in _VERBS and call.receiver else []
        if not given or given[-1].type == "object":
            continue
        start = call  # in `app.route(path).get(…).post(…)`, the path is at the start of the chain
        while (earlier := calls_by_node.get(_receiver(start))) and start.name != "route":
            start = earlier
        named = arguments(start)[:1] if start.name == "route" else given[:-1][:1]
        name = text(_receiver(start)).rpartition(".")[2]
        if name in servers or _MAKERS.intersection(call.receiver) or _USUAL_NAMES.search(name):
            handler = handlers.get(text(given[-1]), call.caller)
            for path in (path for node in named for path in _paths(node)):
                yield Half(
                    "route", _VERBS[call.name], route_path(prefixes.get(name, ""), path), call.line, handler
                )


def _paths(node: "Node") -> Iterator[str]:
    for each in node.named_children if node.type == "array" else [node]:
        if (path := literal(each) or "").startswith(("/", "*")):
            yield from [path.rpartition("/")[0]] * path.endswith("?")  # `/:id?` serves its parent too
            yield path


def _receiver(call: Call) -> "Node | None":
    callee = call.node.child_by_field_name("function") if call.node else None
    return callee.child_by_field_name("object") if callee else None

"""Express: `app.get(path, handler)`, on an application or on a router that the same file mounts."""

import re
from collections.abc import Iterator

from ..languages.facts import Call, Facts
from .halves import ANY_METHOD, METHODS, Half, route_path
from .syntax import arguments, literal, text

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

    for call in facts.calls:
        given = arguments(call) if call.name in _VERBS and call.receiver else []
        path = literal(given[0]) if len(given) > 1 else None
        if path is None or not path.startswith(("/", "*")) or given[-1].type == "object":
            continue
        name = _receiver_name(call)
        if name in servers or _MAKERS.intersection(call.receiver) or _USUAL_NAMES.search(name):
            handler = handlers.get(text(given[-1]), call.caller)
            yield Half(
                "route", _VERBS[call.name], route_path(prefixes.get(name, ""), path), call.line, handler
            )


def _receiver_name(call: Call) -> str:
    callee = call.node.child_by_field_name("function") if call.node else None
    return text(callee.child_by_field_name("object") if callee else None).rpartition(".")[2]

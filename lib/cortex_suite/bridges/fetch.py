"""The browser's and Node's `fetch`."""

from collections.abc import Iterator

from ..languages.facts import Call, Facts
from .halves import ANY_METHOD, PARAMETER, Half
from .syntax import arguments, literal, option, template

FAMILY = "javascript"
_GLOBAL_RECEIVERS = ((), ("window",), ("globalThis",), ("self",))


def halves(facts: Facts) -> Iterator[Half]:
    for call in facts.calls:
        if call.name == "fetch" and call.receiver in _GLOBAL_RECEIVERS and (given := arguments(call)):
            url = template(given[0]).partition("?")[0].partition("#")[0]
            is_known = bool(url.replace(PARAMETER, "").strip("/")) or url == "/"
            yield Half("call", _method(call), url if is_known else "", call.line, call.caller)


def _method(call: Call) -> str:
    _, *rest = arguments(call)
    if not rest:
        return "GET"
    if rest[0].type != "object":
        return ANY_METHOD
    members = rest[0].named_children
    if method := option(members, "method"):
        return (literal(method) or ANY_METHOD).upper()
    return ANY_METHOD if any(member.type == "spread_element" for member in members) else "GET"

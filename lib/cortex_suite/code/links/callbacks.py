"""What a callback's parameters are, from the type that the function it is passed to declares for it."""

from typing import TYPE_CHECKING

from ...languages.facts import CALL, CALLABLE_KINDS
from ..snapshot import Symbol
from . import written_types
from .values import UNKNOWN, External, Instance, Named, Scope, Value, Want
from .written_types import ARRAY, FUNCTION, TUPLE

if TYPE_CHECKING:
    from .resolver import Resolver


def parameter(resolver: "Resolver", callee: Value, argument: int, position: int) -> Value:
    """Parameter `position` of a function that is passed as `argument`. All overloads that say must agree."""
    expected = (
        each[argument] for each in _parameter_lists(resolver, callee, argument) if argument < len(each)
    )
    lists = (each for callback in expected for each in _parameter_lists(resolver, callback, position))
    found = [each[position] for each in lists if position < len(each) and each[position] != UNKNOWN]
    identities = {each.type if isinstance(each, Instance) else each for each in found}
    return found[0] if len(identities) == 1 else UNKNOWN


def _parameter_lists(resolver: "Resolver", callee: Value, needed: int) -> list[list[Value]]:
    if isinstance(callee, Named) and callee.symbols[0].kind == "class":
        callee = resolver.member(Instance(callee.symbols[0]), "constructor", Want.CALLED)
    callee = resolver.settled(callee)
    if isinstance(callee, Instance):  # an interface with call signatures
        callee = resolver.find(callee, CALL, Want.CALLED) or UNKNOWN
    if isinstance(callee, External) and callee.name == FUNCTION:
        return [list(callee.arguments[:-1])]
    overloads = (
        [each for each in callee.symbols if each.kind in CALLABLE_KINDS] if isinstance(callee, Named) else []
    )
    return [_declared(resolver, each, callee, needed) for each in overloads]


def _declared(resolver: "Resolver", function: Symbol, callee: Value, needed: int) -> list[Value]:
    """The types of a function's parameters, up to the one that is needed."""
    signature = function.signature
    after_name = signature.find(function.generics) + len(function.generics) if function.generics else 0
    start = signature.find("(", after_name)
    scope = Scope.of(function, callee.receiver if isinstance(callee, Named) else None)
    types: list[Value] = []
    for written, is_rest in written_types.parameters_at(signature, start)[: needed + 1] if start >= 0 else ():
        value = resolver.types.of(written, scope)
        if is_rest and isinstance(value, External) and value.name in (ARRAY, TUPLE):
            types += value.arguments * (needed + 1 if value.name == ARRAY else 1)
        else:
            types.append(value)
    return types

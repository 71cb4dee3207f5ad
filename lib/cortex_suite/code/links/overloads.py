"""Which overload a call means, by the number and the known types of its arguments."""

from typing import TYPE_CHECKING

from ..snapshot import Symbol
from .library import ANYTHING, PRIMITIVES
from .values import External, Instance, Scope, Value
from .written_types import ARRAY

if TYPE_CHECKING:
    from .resolver import Resolver

# How well an argument suits a parameter.
_NO, _PERHAPS, _AS_ANYTHING, _CONVERTED, _EXACTLY = range(5)
_MAX_DISTANCE = 100

_SAME_AS = {
    "Integer": "int",
    "Character": "char",
    "Boolean": "boolean",
    "bool": "boolean",
    "String": "string",
}
_BY_WIDTH = ("byte", "short", "char", "int", "long", "float", "double", "decimal")
_TAKE_A_PRIMITIVE = frozenset({"CharSequence", "Comparable", "Number", "Serializable", "IEnumerable"})


def narrowed(resolver: "Resolver", overloads: list[Symbol], arguments: list[Value]) -> list[Symbol]:
    """The overloads that the call can mean: one, if the facts decide it."""
    fits: dict[Symbol, list[float]] = {}
    for each in overloads:
        if (parameters := _parameters_for(each, len(arguments))) is not None:
            types = [resolver.types.of(written, Scope.of(each), vague=True) for written in parameters]
            fits[each] = [
                _fit(resolver, *pair, each.file.family) for pair in zip(arguments, types, strict=True)
            ]
    possible = {each: fit for each, fit in fits.items() if _NO not in fit} or fits

    def beats(one: Symbol, other: Symbol) -> bool:
        rows = zip(
            possible[one], possible[other], _padded(one, arguments), _padded(other, arguments), strict=True
        )
        differing = [(ours, theirs) for ours, theirs, left, right in rows if left != right]
        if any(
            ours < theirs or ours == _PERHAPS or (theirs == _PERHAPS and ours < _EXACTLY)
            for ours, theirs in differing
        ):
            return False
        return any(ours > theirs for ours, theirs in differing) or _slack(one, arguments) < _slack(
            other, arguments
        )

    return [each for each in possible if not any(beats(other, each) for other in possible)]


def can_take(overload: Symbol, count: int) -> bool:
    return _parameters_for(overload, count) is not None


def _parameters_for(overload: Symbol, count: int) -> list[str] | None:
    """The parameter that each of `count` arguments would meet; None if the overload cannot take so many."""
    parameters = list(overload.parameters)
    required = sum(not each.endswith(("=", "...")) for each in parameters)
    if parameters and parameters[-1].endswith("..."):
        # A single last argument may be the array itself, so its type decides nothing.
        rest = "" if count == len(parameters) else parameters[-1].removesuffix("...")
        parameters[-1:] = [rest] * (count - len(parameters) + 1)
    return (
        [each.removesuffix("=") for each in parameters[:count]]
        if required <= count <= len(parameters)
        else None
    )


def _padded(overload: Symbol, arguments: list[Value]) -> list[str]:
    return _parameters_for(overload, len(arguments)) or []


def _slack(overload: Symbol, arguments: list[Value]) -> int:
    """An overload that needs no default and no variadic list is preferred."""
    return len(overload.parameters) != len(arguments) or any(
        each.endswith("...") for each in overload.parameters
    )


def _fit(resolver: "Resolver", argument: Value, parameter: Value, family: str) -> float:
    no_unless_converted = _NO if family == "java" else _PERHAPS  # C++ and C# have conversions of their own
    if not (isinstance(argument, Instance) or (isinstance(argument, External) and argument.is_instance)):
        return _PERHAPS
    if not isinstance(parameter, Instance | External) or _name(parameter) in ANYTHING:
        return _AS_ANYTHING
    if isinstance(argument, Instance):
        lineage = resolver.hierarchy.lineage(argument)
        for distance, ancestor in enumerate(lineage):
            if type(ancestor) is type(parameter) and _name(ancestor) == _name(parameter):
                return _CONVERTED + 1 - min(distance, 1) / 2 - distance / _MAX_DISTANCE
        is_open = any(not isinstance(ancestor, Instance) for ancestor in lineage)
        return _PERHAPS if is_open and isinstance(parameter, External) and not _is_closed(parameter) else _NO
    given, wanted = _name(argument), _name(parameter)
    if given in ("null", "lambda"):
        return (
            _NO
            if wanted in (*_BY_WIDTH, "boolean") or (given == "lambda" and _is_closed(parameter))
            else _PERHAPS
        )
    if given in ANYTHING:
        return no_unless_converted
    if isinstance(parameter, Instance):
        return no_unless_converted
    if given == wanted and argument.name.lower() == "string":
        return _EXACTLY
    if given == wanted and argument.name != parameter.name:
        return _CONVERTED - 0.5  # boxing, which comes after widening
    if given == wanted:
        return _EXACTLY if given != ARRAY or argument == parameter else _PERHAPS
    if given in _BY_WIDTH and wanted in _BY_WIDTH:
        widening = _BY_WIDTH.index(wanted) - _BY_WIDTH.index(given)
        return _CONVERTED - widening / _MAX_DISTANCE if widening > 0 else no_unless_converted
    if (_is_closed(argument) and wanted not in _TAKE_A_PRIMITIVE) or _is_closed(parameter):
        return _PERHAPS if family == "cpp" else _NO
    return _PERHAPS


def _name(value: Value) -> str:
    if isinstance(value, Instance):
        return value.type.name
    name = value.name if isinstance(value, External) else ""
    return _SAME_AS.get(name) or (name.lower() if name in PRIMITIVES else name)


def _is_closed(value: Value) -> bool:
    """No other type derives from it."""
    return isinstance(value, External) and (value.name in PRIMITIVES or value.name == ARRAY)

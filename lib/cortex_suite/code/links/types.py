"""What a written type means where it is written."""

import re
from typing import TYPE_CHECKING

from ...languages.facts import SELF, TYPE_KINDS
from ..snapshot import Symbol
from . import library, written_types
from .values import UNKNOWN, External, Instance, Named, Scope, Value, Want
from .written_types import FUNCTION, INTERSECTION, UNION, Written

if TYPE_CHECKING:
    from .resolver import Resolver

_OWN_TYPE = frozenset({"Self", "self", "static", "this", "$this"})


class Types:
    def __init__(self, resolver: "Resolver") -> None:
        self._resolver = resolver

    def of(self, written: str, scope: Scope, *, vague: bool = False) -> Value:
        """A value of a written type. With `vague`, a type such as `Object` is given by name."""
        value = self._written(written_types.parse(written), scope)
        says_nothing = isinstance(value, External) and value.name in library.ANYTHING and not vague
        return UNKNOWN if says_nothing else value

    def base(self, written: str, scope: Scope) -> Value:
        """A base is named from outside its type, whose own members are not known yet."""
        assert scope.item
        parsed = written_types.parse(written)
        outside = Scope(scope.file, self._resolver.snapshot.parent_of(scope.item), scope.line)
        if scope.item.namespace and outside.item is None:
            found = (
                self._resolver.free_name(parsed.path[0], Scope(scope.file, scope.item), Want.TYPE)
                if parsed.path
                else UNKNOWN
            )
            named = self._resolver.follow(found or External(parsed.path[0]), parsed.path[1:], Want.TYPE)
        else:
            named = self._resolver.evaluate(parsed.path, outside, Want.TYPE)
        return self._applied(named, tuple(self._written(each, scope) for each in parsed.arguments), scope)

    def _written(self, written: Written, scope: Scope) -> Value:
        if not written.path:
            return UNKNOWN
        arguments = tuple(self._written(each, scope) for each in written.arguments)
        name = written.path[-1]
        if len(written.path) == 1 and name in _OWN_TYPE:
            return self._resolver.own_type(scope) or UNKNOWN
        if name == UNION:  # of several kinds of callback, the first shows what they take
            are_functions = all(map(_is_function, arguments))
            return arguments[0] if arguments and are_functions else UNKNOWN
        if name == INTERSECTION:
            telling = (each for each in arguments if isinstance(each, Instance) or _is_function(each))
            return next(telling, UNKNOWN)
        if name == "Optional" and scope.file.family == "python" and arguments:
            return arguments[0]
        if name in ("type", "Type") and arguments and isinstance(arguments[0], Instance):
            return Named((arguments[0].type,))
        if not name[0].isalpha() and name[0] not in "_$":
            return External(name, arguments, is_instance=True)
        path = (SELF, *written.path[1:]) if written.path[0] == "Self" else written.path
        return self._applied(self._resolver.evaluate(path, scope, Want.TYPE), arguments, scope)

    def _applied(self, named: Value, arguments: tuple[Value, ...], scope: Scope) -> Value:
        if isinstance(named, External):
            return named._replace(arguments=arguments or named.arguments, is_instance=True)
        if isinstance(named, Named):
            fitting = [each for each in named.symbols if len(_parameters(each)) == len(arguments)]
            symbol = (fitting or named.symbols)[0]
            if symbol.kind in TYPE_KINDS or symbol.kind == "function":
                return self.instance(symbol, arguments)
            content = self._resolver.settled(named)  # `Alias = Door`, or a Rust variant
            if isinstance(content, Named) and content != named:
                return self._applied(content, arguments, scope)
            return content if symbol.kind == "variant" else UNKNOWN
        return named if isinstance(named, Instance) else UNKNOWN

    def instance(self, symbol: Symbol, arguments: tuple[Value, ...]) -> Value:
        """A value of a type; an alias gives way to its target, unless it has members of its own."""
        instance = Instance(self._resolver.hierarchy.parts(symbol)[0], tuple(map(_shallow, arguments)))
        if symbol.kind != "type" or (
            symbol.file.family != "rust" and self._resolver.hierarchy.members(symbol)
        ):
            return instance
        return self._resolver.content_of(symbol, instance if arguments else None) if symbol.type else UNKNOWN

    def parameter(self, name: str, holder: Symbol, scope: Scope) -> Value | None:
        parameters = _parameters(holder)
        if name not in parameters:
            return None
        owner = self._resolver.hierarchy.owner_of(holder) if holder.kind == "impl" else holder
        arguments = self._resolver.as_seen(owner, scope).arguments if owner else ()
        position = list(parameters).index(name)
        if position < len(arguments) and arguments[position] != UNKNOWN:
            return arguments[position]
        clause = re.search(rf"^(?>.*?\bwhere\b).*?\b{re.escape(name)}\s?: ?([^,{{]+)", holder.signature)
        bound = parameters[name] or (clause[1] if clause else "")
        path = written_types.parse(written_types.split(bound.replace("&", "+"), "+")[0]).path if bound else ()
        if not path or path[0] in parameters:
            return UNKNOWN
        found = self._applied(
            self._resolver.evaluate(path, scope._replace(item=holder), Want.TYPE), (), scope
        )
        return found if isinstance(found, Instance) else UNKNOWN


def _is_function(value: Value) -> bool:
    return isinstance(value, External) and value.name == FUNCTION


def _parameters(symbol: Symbol) -> dict[str, str]:
    return written_types.type_parameters(symbol.generics) if symbol.generics else {}


def _shallow(value: Value, depth: int = 3) -> Value:
    """Type arguments cut to a few levels, so that a type which nests itself cannot grow without end."""
    if not isinstance(value, Instance | External) or not value.arguments:
        return value
    return value._replace(
        arguments=tuple(_shallow(each, depth - 1) for each in value.arguments) if depth else ()
    )

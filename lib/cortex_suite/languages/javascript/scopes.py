"""Local variables, parameters and `this`: where each is bound, and to what."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from tree_sitter import Node

from ..facts import CALLBACK, ELEMENT, UNKNOWN, Chain, Item, instance_of
from ..nodes import first_part, parts
from ..reader import Reader, Scope
from .syntax import (
    CLASS_DECLARATIONS,
    FUNCTION_DECLARATIONS,
    FUNCTIONS,
    VARIABLE_DECLARATIONS,
    annotation,
    is_nothing,
    name_of,
    rules,
    unwrapped,
)

_ITERATORS = {"forEach", "map", "flatMap", "filter", "find", "findLast", "findIndex", "some", "every"}
UNSET: Chain = (*UNKNOWN, "unset")  # a local that is declared but holds nothing yet; reads as UNKNOWN


class Holder(NamedTuple):
    """A class, prototype or object: the owner of its members, and what `this` means in them."""

    chain: Chain
    owner: str = ""
    item: Item | None = None
    declared: frozenset[str] = frozenset()  # the members that a class body lists


class Frame(Scope):
    """The scope of a function or class body. Unlike a block it bounds `this`, `var` and `return`."""

    __slots__ = ("returned", "this")

    def __init__(self, outer: Scope, item: Item | None, this: Holder | None) -> None:
        super().__init__(outer, item or outer.item, outer.namespace)
        self.this = this
        self.returned: set[Chain] = set()


@contextmanager
def inside_frame(reader: Reader, item: Item | None, this: Holder | None) -> Iterator[Frame]:
    outer = reader.scope
    reader.scope = frame = Frame(outer, item, this)
    yield frame
    reader.scope = outer


def function_scope(reader: Reader) -> Scope:
    """The innermost frame, or outside any the scope of the file."""
    scope = reader.scope
    while scope.outer and not isinstance(scope, Frame):
        scope = scope.outer
    return scope


def this_holder(reader: Reader) -> Holder | None:
    scope = function_scope(reader)
    return scope.this if isinstance(scope, Frame) else None


def scope_binding(reader: Reader, name: str) -> Scope | None:
    scope: Scope | None = reader.scope
    while scope and name not in scope.locals:
        scope = scope.outer
    return scope


def at_top_level(reader: Reader) -> bool:
    """Whether the walk is directly in the file or in a namespace."""
    scope = reader.scope
    return scope.outer is None or scope.namespace != scope.outer.namespace


def names_in(reader: Reader, pattern: Node | None, chain: Chain) -> list[tuple[Node, Chain]]:
    """The names that a pattern declares, each with the part of the value that it takes."""
    if pattern is None:
        return []
    match pattern.type:
        case "identifier":
            return [(pattern, chain)]
        case "shorthand_property_identifier_pattern":
            return [(pattern, (*chain, reader.text(pattern)))]
        case "pair_pattern":
            key = pattern.child_by_field_name("key")
            is_plain = key is not None and key.type != "computed_property_name"
            member = (*chain, name_of(reader, key)) if is_plain else UNKNOWN
            return names_in(reader, pattern.child_by_field_name("value"), member)
        case "assignment_pattern" | "object_assignment_pattern":
            return names_in(reader, pattern.child_by_field_name("left"), chain)
        case "object_pattern":
            return [found for part in parts(pattern) for found in names_in(reader, part, chain)]
        case "array_pattern" | "rest_pattern":  # an array that is taken apart is usually a mixed tuple
            return [found for part in parts(pattern) for found in names_in(reader, part, UNKNOWN)]
    return []


def bind_pattern(reader: Reader, pattern: Node | None, chain: Chain, scope: Scope | None = None) -> None:
    for name, held in names_in(reader, pattern, chain):
        (scope or reader.scope).locals[reader.text(name)] = held


def passed_to(reader: Reader, callback: Node) -> Callable[[int], Chain]:
    """What the call that a function is passed to says of that function's parameter at each position."""
    call = reader.applied_to.get(callback.start_byte)
    if call is None:
        return lambda _position: UNKNOWN
    callee = reader.chain(call.child_by_field_name("function") or call.child_by_field_name("constructor"))
    if callee[-1] in _ITERATORS and len(callee) > 1:
        return lambda position: UNKNOWN if position else (*callee[:-1], ELEMENT)
    argument = str(parts(call.child_by_field_name("arguments")).index(callback))
    return lambda position: (*callee, CALLBACK, argument, str(position))


def bind_parameters(reader: Reader, function: Node, documented: dict[str, str]) -> None:
    from_context = passed_to(reader, function)
    bind_pattern(reader, function.child_by_field_name("parameter"), from_context(0))
    for position, parameter in enumerate(parts(function.child_by_field_name("parameters"))):
        given = from_context(position)
        pattern = parameter.child_by_field_name("pattern") or parameter
        default = parameter.child_by_field_name("value") or parameter.child_by_field_name("right")
        if pattern.type == "assignment_pattern":
            pattern = pattern.child_by_field_name("left") or pattern
        if pattern.type == "rest_pattern":
            pattern, given = first_part(pattern) or pattern, instance_of("Array")
        declared = annotation(reader, parameter) or documented.get(reader.text(pattern), "")
        inferred = reader.chain(default) if default else given
        chain = instance_of(declared) if declared else inferred
        if pattern.type == "this" and isinstance(reader.scope, Frame):
            reader.scope.this = Holder(chain)
        bind_pattern(reader, pattern, chain)
        reader.walk(parameter)


def read_statements(reader: Reader, statements: list[Node]) -> None:
    """Walk a block. Its names hold from its first line, since a closure may use one declared below it."""
    for statement in statements:
        if statement.type in VARIABLE_DECLARATIONS:
            for declarator in statement.named_children:
                _hoist(reader, declarator)
        elif statement.type in FUNCTION_DECLARATIONS or statement.type in CLASS_DECLARATIONS:
            reader.bind(reader.field(statement, "name"), ())
    reader.walk(*statements)


def _hoist(reader: Reader, declarator: Node) -> None:
    value = unwrapped(reader, declarator.child_by_field_name("value"))
    chain = () if value and value.type in FUNCTIONS else instance_of(annotation(reader, declarator))
    for name, held in names_in(reader, declarator.child_by_field_name("name"), chain):
        reader.scope.locals.setdefault(reader.text(name), held)


@rules.handle("statement_block", "switch_body", "for_statement")
def _block(reader: Reader, node: Node) -> None:
    with reader.inside():
        read_statements(reader, node.named_children)


@rules.handle("for_in_statement")
def _loop(reader: Reader, node: Node) -> None:
    sequence = node.child_by_field_name("right")
    reader.walk(sequence)
    yields_keys = reader.field(node, "operator") == "in"
    element = instance_of("string") if yields_keys else (*reader.chain(sequence), ELEMENT)
    with reader.inside():
        bind_pattern(reader, node.child_by_field_name("left"), element)
        reader.walk(node.child_by_field_name("body"))


@rules.handle("catch_clause")
def _catch(reader: Reader, node: Node) -> None:
    with reader.inside():
        bind_pattern(reader, node.child_by_field_name("parameter"), UNKNOWN)
        reader.walk(node.child_by_field_name("body"))


@rules.observe("return_statement")
def _return(reader: Reader, node: Node) -> None:
    frame, value = function_scope(reader), first_part(node)
    if isinstance(frame, Frame) and not is_nothing(reader, value):
        frame.returned.add(reader.chain(value))

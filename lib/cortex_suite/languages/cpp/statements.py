"""Function bodies: the scopes that they open and the variables that they bind."""

import re

from tree_sitter import Node

from ..facts import ELEMENT, UNKNOWN, Chain, instance_of
from ..nodes import child_of_type
from ..reader import Reader, scoped
from .declarators import base_type, full_type, is_deduced, parameters_of, unwrap
from .expressions import add_construction
from .rules import rules

_ARRAY_SIZE = re.compile(r"\[[^\[\]]+\]")


def bind_parameters(reader: Reader, function: Node | None) -> None:
    for parameter in parameters_of(reader, function):
        reader.bind(parameter.name, UNKNOWN if is_deduced(parameter.type) else instance_of(parameter.type))


def initialiser_of(declarator: Node) -> Node | None:
    """What a variable starts as. For fields and conditions the grammar puts it beside the declarator."""
    if declarator.type == "init_declarator":
        return declarator.child_by_field_name("value")
    following = declarator.next_sibling
    if following and following.type == "=":
        return following.next_sibling
    return following if following and following.type == "initializer_list" else None


def declare_locals(reader: Reader, declaration: Node) -> None:
    for declarator in declaration.children_by_field_name("declarator"):
        value = initialiser_of(declarator)
        add_construction(reader, declaration, declarator, value)
        reader.walk(value)
        _bind(reader, declaration, declarator, reader.chain(value))


def _bind(reader: Reader, declaration: Node, node: Node | None, held: Chain) -> None:
    declarator = unwrap(node)
    if declarator.name is None or declarator.function:
        return
    if declarator.name.type == "structured_binding_declarator":
        for part in declarator.name.named_children:
            reader.bind(reader.text(part), UNKNOWN)
        return
    # Left in, the size of `Node rows[MAX]` would be taken for a type argument.
    declared = _ARRAY_SIZE.sub("[]", full_type(reader, base_type(reader, declaration), declarator))
    reader.bind(reader.text(declarator.name), held if is_deduced(declared) else instance_of(declared))


rules.handle("compound_statement", "for_statement", "while_statement", "switch_statement")(scoped)


@rules.handle("if_statement")
def _if(reader: Reader, node: Node) -> None:
    """A ladder of `else if` is followed in a loop, since its length is no measure of nesting."""
    with reader.inside():
        rung: Node | None = node
        while rung and rung.type == "if_statement":
            reader.walk(rung.child_by_field_name("condition"), rung.child_by_field_name("consequence"))
            otherwise = rung.child_by_field_name("alternative")
            rung = otherwise.children[-1] if otherwise else None
        reader.walk(rung)


@rules.handle("for_range_loop")
def _range_loop(reader: Reader, node: Node) -> None:
    sequence = node.child_by_field_name("right")
    with reader.inside():
        reader.walk(node.child_by_field_name("initializer"), sequence)
        _bind(reader, node, node.child_by_field_name("declarator"), (*reader.chain(sequence), ELEMENT))
        reader.walk(node.child_by_field_name("body"))


@rules.handle("catch_clause")
def _catch(reader: Reader, node: Node) -> None:
    with reader.inside():
        bind_parameters(reader, node)
        reader.walk(node.child_by_field_name("body"))


@rules.handle("lambda_expression")
def _lambda(reader: Reader, node: Node) -> None:
    with reader.inside():
        reader.walk(child_of_type(node, "lambda_capture_specifier"))
        bind_parameters(reader, node.child_by_field_name("declarator"))
        reader.walk(node.child_by_field_name("body"))


@rules.handle("lambda_capture_initializer")
def _capture(reader: Reader, node: Node) -> None:
    value = node.child_by_field_name("right")
    reader.walk(value)
    reader.bind(reader.field(node, "left"), reader.chain(value))

"""The rules that the modules of this package add to, and the syntax that both of them read."""

from typing import NamedTuple

from tree_sitter import Node

from ..class_based import declared_name
from ..facts import UNKNOWN, Chain, instance_of
from ..nodes import children_of_type, parts
from ..reader import Reader, Rules

rules = Rules(
    leaves={"identifier", "generic_name", "qualified_name", "predefined_type", "string_literal", "comment"}
)


class Parameter(NamedTuple):
    node: Node
    name: Node
    type: str
    is_optional: bool = False
    is_variadic: bool = False
    is_receiver: bool = False  # the `this` of an extension method

    @property
    def overload_type(self) -> str:
        if self.is_variadic:
            return self.type.removesuffix("?").removesuffix("[]") + "..."
        return self.type + "=" if self.is_optional else self.type


def parameters_in(reader: Reader, parameter_list: Node | None) -> list[Parameter]:
    if parameter_list is None:
        return []
    found = []
    for node in children_of_type(parameter_list, "parameter"):
        words = [reader.text(child) for child in node.children if child.type in ("modifier", "=")]
        if name := declared_name(node):
            written = written_type(reader, node)
            found.append(Parameter(node, name, written, "=" in words, is_receiver="this" in words))
    # The grammar gives a `params` parameter no node of its own. It is always the last.
    if name := declared_name(parameter_list):
        found.append(Parameter(name, name, written_type(reader, parameter_list), is_variadic=True))
    return found


def bind_parameters(reader: Reader, parameters: list[Parameter]) -> None:
    for parameter in parameters:
        reader.bind(reader.text(parameter.name), instance_of(parameter.type))


def written_type(reader: Reader, node: Node) -> str:
    """The type that a node declares: empty for `var`, and without a `ref` or `scoped` before it."""
    declared = node.child_by_field_name("type") or node.child_by_field_name("returns")
    while declared and declared.type in ("ref_type", "scoped_type"):
        declared = declared.child_by_field_name("type")
    return "" if declared is None or declared.type == "implicit_type" else reader.flat(declared)


def initialiser(node: Node) -> Node | None:
    """What follows the `=` of a variable's declarator."""
    return parts(node)[-1] if any(child.type == "=" for child in node.children) else None


def arguments_in(reader: Reader, argument_list: Node | None) -> tuple[Chain, ...]:
    """A named argument is left unknown, because its place says nothing about the parameter it is for."""
    return tuple(
        UNKNOWN if argument.child_by_field_name("name") else reader.chain(argument.children[-1])
        for argument in children_of_type(argument_list, "argument")
    )

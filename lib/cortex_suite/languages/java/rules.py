"""The rules that the modules of this package add to, and the syntax that both of them read."""

from typing import NamedTuple

from tree_sitter import Node

from ..class_based import declared_name
from ..facts import Chain, instance_of
from ..nodes import child_of_type, children_of_type, parts
from ..reader import Reader, Rules

rules = Rules(
    leaves={
        "identifier",
        "type_identifier",
        "generic_type",
        "string_literal",
        "line_comment",
        "block_comment",
    }
)


class Parameter(NamedTuple):
    node: Node
    name: Node
    type: str  # of one element, if variadic
    is_variadic: bool

    @property
    def variable_type(self) -> str:
        return self.type + "[]" if self.is_variadic else self.type


def parameters_in(reader: Reader, parameter_list: Node | None) -> list[Parameter]:
    found = []
    for node in children_of_type(parameter_list, "formal_parameter", "spread_parameter"):
        declarator = child_of_type(node, "variable_declarator")  # only a variadic parameter has one
        name = declared_name(declarator or node)
        written = next((part for part in parts(node) if part.type != "modifiers"), None)
        if name:
            written_type = reader.flat(written) + reader.field(node, "dimensions")
            found.append(Parameter(node, name, written_type, is_variadic=declarator is not None))
    return found


def bind_parameters(reader: Reader, parameters: list[Parameter]) -> None:
    for parameter in parameters:
        reader.bind(reader.text(parameter.name), typed(parameter.variable_type))


def declared_type(reader: Reader, declaration: Node, declarator: Node) -> str:
    """With the brackets that may follow the name, as in `int sizes[]`."""
    return reader.field(declaration, "type") + reader.field(declarator, "dimensions")


def typed(written_type: str) -> Chain:
    return instance_of("" if written_type == "var" else written_type)


def arguments_of(reader: Reader, call: Node) -> tuple[Chain, ...]:
    return tuple(reader.chain(argument) for argument in parts(call.child_by_field_name("arguments")))

"""The rules that the modules of this package add to, and the syntax that both of them read."""

from tree_sitter import Node

from ..facts import Chain, instance_of
from ..nodes import parts
from ..reader import Reader, Rules
from .docblocks import documented_types, refinement, typed

rules = Rules(leaves={"name", "variable_name", "qualified_name", "named_type", "string", "integer", "text"})

ROOT = "\\"  # the first step of a fully qualified name
NAMES = ("name", "qualified_name", "relative_name")


def name_path(reader: Reader, name: Node) -> Chain:
    """The steps of a class's, function's or constant's name."""
    first, *rest = reader.flat(name).split("\\")
    if name.type == "relative_name":  # `namespace\total`
        return (ROOT, *filter(None, reader.scope.namespace.split(".")), *rest)
    return (first or ROOT, *rest)


def variable_in(node: Node | None) -> Node | None:
    """The variable itself, where it may have an `&` before it."""
    return node.children[-1] if node and node.type == "by_ref" else node


def literal_text(reader: Reader, node: Node | None) -> str:
    """The content of a string with nothing interpolated; empty for any other expression."""
    is_string = node is not None and node.type in ("string", "encapsed_string")
    is_plain = is_string and all(part.type in ("string_content", "escape_sequence") for part in parts(node))
    return reader.text(node)[1:-1].replace("\\\\", "\\") if is_plain else ""


def bind_parameters(reader: Reader, function: Node, doc: str = "") -> None:
    documented = documented_types(doc, "@param")
    for parameter in parts(function.child_by_field_name("parameters")):
        name = reader.text(variable_in(parameter.child_by_field_name("name")))
        declared = reader.field(parameter, "type")
        reader.walk(parameter.child_by_field_name("default_value"))
        if parameter.type == "variadic_parameter":
            element = declared or documented.get(name)
            reader.bind(name, instance_of(f"{element}[]" if element else "array"))
        else:
            reader.bind(name, refinement(declared, documented.get(name, "")) or typed(declared))

"""The table of rules for Ruby, and what the modules that fill it share."""

from collections.abc import Iterator
from contextlib import contextmanager

from tree_sitter import Node

from ..facts import UNKNOWN, Item
from ..nodes import parts
from ..reader import Reader, Rules

_LEAVES = ("constant", "instance_variable", "simple_symbol", "hash_key_symbol", "integer", "string_content")
_PARAMETERS_WITH_DEFAULT = ("optional_parameter", "keyword_parameter")

rules = Rules(leaves={*_LEAVES, "comment", "undef"})


def arguments_of(call: Node) -> list[Node]:
    return parts(call.child_by_field_name("arguments"))


def literal_name(reader: Reader, node: Node | None) -> str:
    """The text of a symbol, or of a string with nothing interpolated; otherwise empty."""
    if node and node.type == "simple_symbol":
        return reader.text(node)[1:]
    is_quoted = node is not None and node.type in ("string", "delimited_symbol")
    pieces = parts(node) if is_quoted else []
    return reader.text(pieces[0]) if [piece.type for piece in pieces] == ["string_content"] else ""


@contextmanager
def closed_scope(reader: Reader, item: Item | None) -> Iterator[None]:
    """The scope of a `def`, `class` or `module`, which cannot see the variables around it."""
    with reader.inside(item):
        reader.scope.outer = None
        yield


def bind_parameters(reader: Reader, parameters: Node | None) -> None:
    """Ruby declares no types, and a default value says nothing of what callers pass."""
    pending = parts(parameters)[::-1]
    while pending:
        parameter = pending.pop()
        if parameter.type == "identifier":
            reader.bind(reader.text(parameter), UNKNOWN)
        elif parameter.type in _PARAMETERS_WITH_DEFAULT:
            reader.walk(parameter.child_by_field_name("value"))
            reader.bind(reader.field(parameter, "name"), UNKNOWN)
        else:
            pending += reversed(parts(parameter))

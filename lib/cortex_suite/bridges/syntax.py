"""Reading arguments and string literals from a call's syntax tree."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ..languages.facts import Call
from .halves import PARAMETER

if TYPE_CHECKING:
    from tree_sitter import Node

_STRINGS = ("string", "template_string")
_HOLES = ("template_substitution", "interpolation")
_QUOTES = ("string_start", "string_end")


def text(node: Node | None) -> str:
    return (node.text or b"").decode("utf-8", "replace") if node else ""


def arguments(call: Call) -> list[Node]:
    holder = call.node.child_by_field_name("arguments") if call.node else None
    return [child for child in holder.named_children if not child.is_extra] if holder else []


def option(nodes: list[Node], name: str) -> Node | None:
    """The value of a keyword argument, or of a key among the members of an object literal."""
    for node in nodes:
        key = node.child_by_field_name("name") or node.child_by_field_name("key") or node
        if text(key).strip("'\"") == name:
            return node.child_by_field_name("value") or node
    return None


def literal(node: Node | None) -> str | None:
    """A string literal's value; None for anything else."""
    value = template(node) if node and node.type in _STRINGS else None
    return None if value is None or PARAMETER in value else value


def template(node: Node) -> str:
    """What is known of a string, with PARAMETER for each part that is computed."""
    pieces, pending = [], [node]
    while pending:
        part = pending.pop()
        if part.type == "binary_expression" and text(part.child_by_field_name("operator")) == "+":
            pending += reversed(part.named_children)
        elif part.type in _STRINGS:
            inner = [child for child in part.named_children if child.type not in _QUOTES]
            pieces += [PARAMETER if child.type in _HOLES else text(child) for child in inner]
        elif not part.is_extra:
            pieces.append(PARAMETER)
    return "".join(pieces)

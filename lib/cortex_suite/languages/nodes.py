"""What every language asks of a node in a syntax tree."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:  # the bridges import this at start-up, which must not need the parser
    from tree_sitter import Node


def parts(node: Node | None) -> list[Node]:
    """The named children, without the comments and the rubble of a syntax error between them."""
    return [child for child in node.named_children if not child.is_extra] if node else []


def first_part(node: Node | None) -> Node | None:
    for child in node.named_children if node else ():
        if not child.is_extra:
            return child
    return None


def child_of_type(node: Node, *node_types: str) -> Node | None:
    for child in node.children:
        if child.type in node_types:
            return child
    return None


def children_of_type(node: Node | None, *node_types: str) -> list[Node]:
    return [child for child in node.named_children if child.type in node_types] if node else []

"""The table of rules for Rust, and what the modules that fill it share."""

from tree_sitter import Node

from ..reader import Rules

LITERAL_TYPES = {
    **dict.fromkeys(["string_literal", "raw_string_literal"], "&str"),
    "char_literal": "char",
    "boolean_literal": "bool",
    "integer_literal": "i32",
    "float_literal": "f64",
}
_NAMES = ("identifier", "field_identifier", "type_identifier", "scoped_identifier")
_REMARKS = ("line_comment", "block_comment", "attribute_item", "inner_attribute_item")

rules = Rules(leaves={*LITERAL_TYPES, *_NAMES, *_REMARKS, "type_arguments", "token_tree_pattern"})


def parts(node: Node | None) -> list[Node]:
    """The named children, without comments and attributes."""
    return [child for child in node.named_children if child.type not in _REMARKS] if node else []

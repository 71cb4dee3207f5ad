"""The few shapes that matter here, as the ten grammars spell them."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from ..languages.nodes import parts as parts

if TYPE_CHECKING:
    from tree_sitter import Node as Node


def _types(names: str) -> frozenset[str]:
    return frozenset(names.split())


NAMES = _types(
    "identifier constant name variable_name instance_variable shorthand_property_identifier "
    "type_identifier this self package_identifier namespace_identifier relative_scope qualified_name"
)
STRINGS = _types(
    "string template_string concatenated_string interpreted_string_literal raw_string_literal "
    "string_literal verbatim_string_literal interpolated_string_expression encapsed_string"
)
STRING_TEXT = _types(
    "string_content string_fragment escape_sequence interpreted_string_literal_content raw_string_content "
    "raw_string_literal_content string_literal_content escape_interpolation"
)
INTERPOLATIONS = _types("interpolation template_substitution")
SYMBOLS = _types("simple_symbol hash_key_symbol bare_symbol bare_string")
# They leave their operand's value as it is.
WRAPPERS = _types(
    "collection_element expression_element implicit_array_creation_expression "
    "parenthesized_expression parenthesized_statements await await_expression non_null_expression "
    "as_expression satisfies_expression reference_expression try_expression unary_expression "
    "literal_element argument expression_list attribute_argument arrow_expression_clause "
    "postfix_unary_expression"
)
CONDITIONALS = _types("ternary_expression conditional_expression conditional")
OPERATIONS = _types(
    "binary_expression binary_operator binary boolean_operator augmented_assignment "
    "augmented_assignment_expression"
)
OBJECTS = _types("object dictionary hash array_creation_expression literal_value initializer_expression")
LISTS = _types(
    "collection_expression initializer_expression "
    "array list tuple set array_creation_expression array_expression element_value_array_initializer "
    "symbol_array string_array literal_value"
)
SPREADS = _types("spread_element dictionary_splat list_splat")
PAIRS = _types(
    "pair keyword_argument keyed_element element_value_pair array_element_initializer "
    "assignment_expression argument attribute_argument"
)
FUNCTIONS = _types(
    "function_definition lambda function_declaration function_expression arrow_function method_definition "
    "method_declaration func_literal function_item closure_expression lambda_expression "
    "constructor_declaration local_function_statement method singleton_method anonymous_function"
)
CALLS = _types(
    "call call_expression new_expression method_invocation object_creation_expression "
    "invocation_expression function_call_expression member_call_expression "
    "nullsafe_member_call_expression scoped_call_expression annotation marker_annotation "
    "implicit_object_creation_expression"
)
ARGUMENT_LISTS = _types("arguments argument_list attribute_argument_list annotation_argument_list")
# Member access: the fields of its object and of its name.
ACCESSES = {
    "attribute": ("object", "attribute"),
    "member_expression": ("object", "property"),
    "selector_expression": ("operand", "field"),
    "field_expression": ("value", "field"),
    "scoped_identifier": ("path", "name"),
    "field_access": ("object", "field"),
    "member_access_expression": ("expression", "name"),
    "qualified_identifier": ("scope", "name"),
    "scope_resolution": ("scope", "name"),
    "class_constant_access_expression": ("", ""),
}
# Giving a name a value: the fields of the two.
BINDINGS = {
    **dict.fromkeys(["assignment", "assignment_expression", "operator_assignment"], ("left", "right")),
    **dict.fromkeys(["short_var_declaration", "assignment_statement"], ("left", "right")),
    **dict.fromkeys(["augmented_assignment", "augmented_assignment_expression"], ("left", "")),
    **dict.fromkeys(
        ["variable_declarator", "var_spec", "const_spec", "const_item", "static_item"], ("name", "value")
    ),
    **dict.fromkeys(
        ["public_field_definition", "enum_assignment", "property_declaration"], ("name", "value")
    ),
    "field_definition": ("property", "value"),
    "let_declaration": ("pattern", "value"),
    "init_declarator": ("declarator", "value"),
    "property_element": ("name", "default_value"),
    "const_element": ("", ""),
}


def text(node: Node | None) -> str:
    return (node.text or b"").decode("utf-8", "replace") if node else ""


def field(node: Node, *names: str) -> Node | None:
    """The first of these fields that the node has."""
    return next(filter(None, (node.child_by_field_name(name) for name in names if name)), None)


def ancestors(node: Node) -> Iterator[Node]:
    while parent := node.parent:
        yield (node := parent)


def descendants(node: Node, *, into_functions: bool = True) -> Iterator[Node]:
    """In source order."""
    pending = node.named_children[::-1]
    while pending:
        yield (node := pending.pop())
        if into_functions or node.type not in FUNCTIONS:
            pending += node.named_children[::-1]


def contains(outer: Node, inner: Node) -> bool:
    return outer.start_byte <= inner.start_byte and inner.end_byte <= outer.end_byte


def bare(node: Node | None) -> str:
    """A name or key without its quotes, sigil, qualifiers or type arguments."""
    return text(node).partition("<")[0].rpartition("\\")[2].strip("'\"$:@ ")


def access(node: Node) -> tuple[Node, str] | None:
    """The object and the name of `a.b`, in any spelling."""
    if node.type not in ACCESSES or not node.named_child_count:
        return None
    holder, name = ACCESSES[node.type]
    if node.type == "attribute" and not field(node, holder):
        return None  # in C#, PHP and Rust it is an annotation
    return field(node, holder) or node.named_children[0], bare(field(node, name) or node.named_children[-1])


def pair(node: Node) -> tuple[str, Node] | None:
    """The key and the value of an object's member or of a named argument."""
    if node.type in ("shorthand_property_identifier", "method_definition"):
        return bare(field(node, "name") or node), node
    inner = parts(node)
    if node.type in PAIRS and len(inner) == 1 and inner[0].type == "assignment_expression":
        return pair(inner[0])
    return (bare(inner[0]), inner[-1]) if node.type in PAIRS and len(inner) > 1 else None


def loop(node: Node) -> tuple[Node, Node] | None:
    """The variable of a loop, and what it runs over."""
    if node.type == "foreach_statement" and not field(node, "left"):  # PHP's has no fields
        return parts(node)[1], parts(node)[0]
    if node.type in ("block", "do_block") and node.parent and text(field(node.parent, "method")) == "each":
        variable, sequence = (
            next(iter(parts(field(node, "parameters"))), None),
            field(node.parent, "receiver"),
        )
    elif node.type in ("for_statement", "for_in_statement", "foreach_statement", "enhanced_for_statement"):
        variable, sequence = field(node, "left", "name"), field(node, "right", "value")
    else:
        return None
    return (variable, sequence) if variable and sequence else None


def parameters(function: Node) -> list[Node]:
    listed = field(function, "parameters", "parameter")
    if listed is None and (declarator := field(function, "declarator")):
        listed = field(declarator, "parameters")
    if listed is None or listed.type in ("identifier", "implicit_parameter"):
        return [listed] if listed else []
    found = []
    for each in parts(listed):  # Go's `a, b string` is two
        found += (
            each.children_by_field_name("name")
            if each.type == "parameter_declaration" and field(each, "name")
            else [each]
        )
    return [each for each in found if text(each).strip("&").removeprefix("mut ") not in ("self", "cls")]


def is_extension(function: Node) -> bool:
    """A C# method whose first parameter is its receiver."""
    return any(text(each).startswith("this ") for each in parameters(function)[:1])


def declared_names(pattern: Node) -> dict[str, tuple[str, ...]]:
    """The names that a parameter or a pattern declares, each with the keys that lead to it."""
    if pattern.type in NAMES or pattern.type == "implicit_parameter":
        return {bare(pattern): ()}
    if pattern.type == "shorthand_property_identifier_pattern":
        return {text(pattern): (text(pattern),)}
    if pattern.type == "object_pattern":
        return {name: keys for part in parts(pattern) for name, keys in declared_names(part).items()}
    if pattern.type == "pair_pattern" and (value := field(pattern, "value")):
        return {name: (bare(field(pattern, "key")), *keys) for name, keys in declared_names(value).items()}
    inner = field(pattern, "name", "pattern", "left", "declarator") or next(iter(parts(pattern)), None)
    is_an_element = pattern.type.startswith(("array_pattern", "subscript", "index_expression", "element_"))
    return declared_names(inner) if inner and not is_an_element else {}

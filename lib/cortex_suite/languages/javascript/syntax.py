"""The rules that the modules of this package fill in, and what they all ask of a node."""

from tree_sitter import Node

from ..nodes import first_part
from ..reader import Reader, Rules

rules = Rules(
    leaves={
        *("identifier", "property_identifier", "shorthand_property_identifier", "this"),
        *("string", "string_fragment", "number", "regex", "jsx_text", "jsx_closing_element"),
        *("type_annotation", "type_arguments", "type_parameters", "object_type"),
    }
)

FUNCTIONS = ("arrow_function", "function_expression", "generator_function")
FUNCTION_DECLARATIONS = ("function_declaration", "generator_function_declaration", "function_signature")
CLASS_DECLARATIONS = ("class_declaration", "abstract_class_declaration")
VARIABLE_DECLARATIONS = ("lexical_declaration", "variable_declaration", "using_declaration")

_TRANSPARENT = ("parenthesized_expression", "as_expression", "satisfies_expression", "non_null_expression")
# Calls whose result stands in for their first argument. Nothing tells an unlisted one from `useMemo`.
_FUNCTION_WRAPPERS = {"memo", "forwardRef", "useCallback", "observer", "debounce", "throttle", "memoize"}
_OBJECT_WRAPPERS = {"Object.freeze", "Object.seal", "defineComponent", "Vue.extend"}
_LONGEST_WRAPPER = 40  # a longer callee is a chain of calls, not worth decoding


def unwrapped(reader: Reader, node: Node | None) -> Node | None:
    """The expression inside any parentheses, casts and known wrappers such as `memo(...)`."""
    while node and node.type in _TRANSPARENT:
        node = first_part(node)
    if node is None or node.type != "call_expression":
        return node
    callee = node.child_by_field_name("function")
    if callee is None or callee.end_byte - callee.start_byte > _LONGEST_WRAPPER:
        return node
    name = reader.text(callee)
    wanted = FUNCTIONS if name.rpartition(".")[2] in _FUNCTION_WRAPPERS else ()
    if wanted or name in _OBJECT_WRAPPERS:
        inner = unwrapped(reader, first_part(node.child_by_field_name("arguments")))
        if inner and inner.type in (wanted or ("object",)):
            return inner
    return node


def is_nothing(reader: Reader, value: Node | None) -> bool:
    """Whether a value only holds the place of a later one."""
    if value and value.type == "unary_expression":
        return reader.field(value, "operator") == "void"
    return value is None or value.type in ("null", "undefined")


def name_of(reader: Reader, node: Node | None) -> str:
    """The name that an identifier, a quoted key or a module's path spells."""
    return reader.flat(node).strip("'\"`")


def path_of(reader: Reader, node: Node | None) -> list[str]:
    """The names in `a.b.c`; empty for any other kind of expression."""
    names = []
    while node and node.type == "member_expression":
        names.append(reader.text(node.child_by_field_name("property")))
        node = node.child_by_field_name("object")
    return [reader.text(node), *reversed(names)] if node and node.type == "identifier" else []


def generics_of(reader: Reader, node: Node) -> str:
    written = node.child_by_field_name("type_parameters")
    return reader.header(written, None) if written else ""


def annotation(reader: Reader, node: Node, field: str = "type") -> str:
    """The type written after a colon."""
    written = node.child_by_field_name(field)
    return reader.header(written, None).removeprefix(":").lstrip() if written else ""


def statement_of(declaration: Node) -> Node:
    """A declaration together with the `export` and `declare` before it."""
    while (parent := declaration.parent) and parent.type in ("export_statement", "ambient_declaration"):
        declaration = parent
    return declaration

"""Taking names and types apart. C wraps a name in its type, so `*rows[3]` has to be read inside out."""

from itertools import takewhile
from typing import NamedTuple

from tree_sitter import Node

from ..nodes import child_of_type
from ..reader import Reader

GLOBAL = "::"  # the first step of a name that is looked up from the outermost namespace

_LAYERS = ("pointer", "reference", "array", "function", "parenthesized", "attributed", "init", "variadic")
_LAYER_OF = {f"{prefix}{layer}_declarator": layer for layer in _LAYERS for prefix in ("", "abstract_")}
_LAYERS_WITH_NO_FIELD = ("reference", "parenthesized", "attributed", "variadic")
_NOT_A_DECLARATOR = ("attribute_declaration", "ms_call_modifier")
_TEMPLATES = ("template_type", "template_function", "template_method")
_PARAMETER_MARKS = {
    "parameter_declaration": "",
    "optional_parameter_declaration": "=",
    "variadic_parameter_declaration": "...",
}


class Declarator(NamedTuple):
    name: Node | None
    function: Node | None  # the layer with the parameters, if it is a function that is declared
    layers: list[Node]  # those that shape the value's type or the return type, innermost first

    def as_value(self) -> "Declarator":
        """For a parameter or a typedef, where a function's parameters are just part of the type."""
        return Declarator(self.name, None, [self.function, *self.layers]) if self.function else self


class Path(NamedTuple):
    scopes: tuple[str, ...]
    name: str
    node: Node  # of the last name


def unwrap(node: Node | None) -> Declarator:
    layers = []
    while node and node.type in _LAYER_OF:
        layers.append(node)
        node = _inner(node)
    layers.reverse()
    if node and (conversion := _last_name(node)).type == "operator_cast":
        inner = unwrap(conversion.child_by_field_name("declarator"))
        return Declarator(node, inner.function, [])
    for index, layer in enumerate(layers):
        if _LAYER_OF[layer.type] == "function":
            return Declarator(node, layer, layers[index + 1 :])
        if _LAYER_OF[layer.type] not in ("parenthesized", "attributed"):
            break
    return Declarator(node, None, layers)


def _inner(layer: Node) -> Node | None:
    if _LAYER_OF[layer.type] in _LAYERS_WITH_NO_FIELD:
        return next((child for child in layer.named_children if child.type not in _NOT_A_DECLARATOR), None)
    return layer.child_by_field_name("declarator")


def _last_name(node: Node) -> Node:
    while node.type == "qualified_identifier" and (inner := node.child_by_field_name("name")):
        node = inner
    return node


def path_of(reader: Reader, node: Node) -> Path:
    """`a::B<T>::f<int>` as ("a", "B") and "f"."""
    scopes = []
    while node.type == "qualified_identifier" and (inner := node.child_by_field_name("name")):
        scope = node.child_by_field_name("scope")
        # Where the grammar meets two names in a row, it makes up a `::` between them.
        if not any(child.is_missing for child in node.children):
            scopes.append(reader.flat(_without_arguments(scope)) if scope else GLOBAL)
        node = inner
    node = _without_arguments(node)
    return Path(tuple(scopes), _spelling(reader, node), node)


def _without_arguments(node: Node) -> Node:
    if node.type == "dependent_name" and node.named_child_count:
        node = node.named_children[0]
    return (node.child_by_field_name("name") or node) if node.type in _TEMPLATES else node


def _spelling(reader: Reader, name: Node) -> str:
    """One spelling for `operator ==` and `operator==`."""
    text = reader.flat(name)
    if name.type == "destructor_name":
        return text.replace(" ", "")
    if name.type == "operator_cast":
        function = unwrap(name).function
        listed = function.child_by_field_name("parameters") if function else None
        return reader.between(name.start_byte, listed.start_byte) if listed else text
    if name.type == "operator_name":
        symbol = text.removeprefix("operator").replace(" ", "")
        return f"operator {symbol}" if symbol[:1].isalpha() else f"operator{symbol}"
    return text


def specifiers(reader: Reader, declaration: Node) -> set[str]:
    """Words such as `static`, `const` and `virtual`."""
    types = ("storage_class_specifier", "type_qualifier", "virtual")
    shared = takewhile(lambda child: child.type != ",", declaration.children)
    return {reader.text(child) for child in shared if child.type in types}


def base_type(reader: Reader, declaration: Node) -> str:
    """The part of the type that all of a declaration's declarators share."""
    node = declaration.child_by_field_name("type")
    if node is None:
        return ""
    text = reader.field(node, "name") if node.child_by_field_name("body") else reader.flat(node)
    return f"const {text}" if text and "const" in specifiers(reader, declaration) else text


def full_type(reader: Reader, base: str, declarator: Declarator) -> str:
    """The type with the name left out, as in `const char*` or `void (*)(int)`."""
    shape = ""
    for node in declarator.layers:
        layer = _LAYER_OF[node.type]
        if layer in ("pointer", "reference"):
            shape = ("*" if layer == "pointer" else reader.text(node.children[0])) + shape
        elif layer == "array":
            shape += f"[{reader.field(node, 'size')}]"
        elif layer == "function":
            shape += reader.field(node, "parameters")
        elif layer == "parenthesized" and shape:
            shape = f" ({shape})"
    return base + shape if base else ""


def is_deduced(written_type: str) -> bool:
    return written_type.removeprefix("const ").rstrip("*&") in ("auto", "decltype(auto)")


def is_constant(reader: Reader, words: set[str], declarator: Declarator) -> bool:
    """Whether the value itself cannot change, which a mere pointer to constants can."""
    pointers = [layer for layer in declarator.layers if layer.type == "pointer_declarator"]
    return "constexpr" in words or "const" in (specifiers(reader, pointers[0]) if pointers else words)


def return_type(reader: Reader, base: str, declarator: Declarator) -> str:
    trailing = declarator.function and child_of_type(declarator.function, "trailing_return_type")
    return reader.flat(trailing.named_children[-1]) if trailing else full_type(reader, base, declarator)


class Parameter(NamedTuple):
    name: str
    type: str
    mark: str  # "=" if optional, "..." if variadic


def parameters_of(reader: Reader, function: Node | None) -> list[Parameter]:
    found = []
    listed = function.child_by_field_name("parameters") if function else None
    for node in listed.children if listed else ():
        if node.type == "...":
            found.append(Parameter("", "", "..."))
        elif node.type in _PARAMETER_MARKS:
            declarator = unwrap(node.child_by_field_name("declarator")).as_value()
            written = full_type(reader, base_type(reader, node), declarator)
            if written != "void":
                found.append(Parameter(reader.text(declarator.name), written, _PARAMETER_MARKS[node.type]))
    return found

"""Calls, and where the values that they are made on and given come from."""

from tree_sitter import Node

from ..facts import CALL, ELEMENT, LOCAL, SELF, UNKNOWN, Chain, instance_of
from ..reader import Reader, inner_chain, name_chain
from .declarators import path_of
from .rules import rules
from .tokens import RESERVED

_NAMES = ("identifier", "qualified_identifier", "template_function")
_CLASS_NAMES = ("type_identifier", "qualified_identifier", "template_type")
_ARGUMENT_LISTS = ("argument_list", "initializer_list")
_CASTS = ("static_cast", "dynamic_cast", "const_cast", "reinterpret_cast")
_FACTORIES = ("make_unique", "make_shared")
_PASS_THROUGH = ("move", "forward")
_LITERAL_TYPES = {
    **dict.fromkeys(["string_literal", "raw_string_literal", "concatenated_string"], "const char*"),
    **dict.fromkeys(["true", "false"], "bool"),
    "char_literal": "char",
    "null": "nullptr_t",
    "sizeof_expression": "size_t",
}
_TRUTH_OPERATORS = ("==", "!=", "<", ">", "<=", ">=", "&&", "||", "!")


# Calls


@rules.observe("call_expression")
def _call(reader: Reader, node: Node) -> None:
    callee, arguments = _callee(node), node.child_by_field_name("arguments")
    if callee and callee.type == "field_expression" and (member := callee.child_by_field_name("field")):
        path = path_of(reader, member)
        receiver = path.scopes or reader.chain(callee.child_by_field_name("argument"))
    elif callee and callee.type in _NAMES:
        path = path_of(reader, callee)
        receiver = path.scopes or (LOCAL if reader.local(path.name) else ())
        if path.name in _FACTORIES and (made := _template_argument(path.node)):
            _add_new(reader, node, made.child_by_field_name("type") or made, arguments)
            return
    else:
        return
    if path.name and path.name not in _CASTS and path.name.encode() not in RESERVED:
        call = reader.add_call(node, path.node, receiver, called=path.name)
        call.arguments = _arguments(reader, arguments)


@rules.observe("new_expression")
def _new(reader: Reader, node: Node) -> None:
    if not node.child_by_field_name("declarator"):  # `new T[n]` makes an array
        _add_new(reader, node, node.child_by_field_name("type"), node.child_by_field_name("arguments"))


@rules.observe("compound_literal_expression")
def _braced(reader: Reader, node: Node) -> None:
    _add_new(reader, node, node.child_by_field_name("type"), node.child_by_field_name("value"))


def add_construction(reader: Reader, declaration: Node, declarator: Node, value: Node | None) -> None:
    """The constructor call in `T x(arguments)` and `T x{arguments}`, but not in C's `T x = {…}`."""
    name = declarator.child_by_field_name("declarator") or declarator
    if value and value.type in _ARGUMENT_LISTS and not name.child_count:
        is_assigned = b"=" in reader.source[name.end_byte : value.start_byte]
        if not is_assigned and not declarator.type.startswith(("pointer", "array")):
            _add_new(reader, declaration, declaration.child_by_field_name("type"), value)


def _add_new(reader: Reader, node: Node, made: Node | None, arguments: Node | None) -> None:
    if made and made.type in _CLASS_NAMES:
        path = path_of(reader, made)
        if path.name:
            call = reader.add_call(node, path.node, path.scopes, "new", called=path.name)
            call.arguments = _arguments(reader, arguments)


def _callee(call: Node) -> Node | None:
    """What is called, looking through `(*handler)` and `(std::max)`. `(name)(x)` may be a cast."""
    callee = call.child_by_field_name("function")
    if callee and callee.type == "parenthesized_expression" and callee.named_child_count:
        inner = callee.named_children[0]
        if inner.type == "pointer_expression":
            return inner.child_by_field_name("argument")
        return None if inner.type == "identifier" else inner
    return callee


def _arguments(reader: Reader, arguments: Node | None) -> tuple[Chain, ...]:
    listed = arguments.named_children if arguments else ()
    return tuple(reader.chain(argument) for argument in listed if not argument.is_error)


def _template_argument(name: Node) -> Node | None:
    """The `T` after the name in `name<T>`."""
    listed = name.next_sibling
    is_given = listed and listed.type == "template_argument_list" and listed.named_child_count
    return listed.named_children[0] if listed and is_given else None


# Chains

rules.literals(_LITERAL_TYPES)
rules.fixed_chains["this"] = (SELF,)
rules.chain("identifier")(name_chain)
rules.chain("parenthesized_expression", "pointer_expression", "update_expression")(inner_chain)


@rules.chain("number_literal")
def _number_chain(reader: Reader, node: Node) -> Chain:
    text = reader.text(node).lower()
    if "." in text or ("p" if "0x" in text else "e") in text:
        return instance_of("float" if text.endswith("f") else "double")
    suffix = text[len(text.rstrip("ul")) :]
    size = " ".join(["long"] * suffix.count("l")) or "int"
    return instance_of(f"unsigned {size}" if "u" in suffix else size)


@rules.chain("binary_expression", "unary_expression")
def _operator_chain(reader: Reader, node: Node) -> Chain:
    return instance_of("bool") if reader.field(node, "operator") in _TRUTH_OPERATORS else UNKNOWN


@rules.chain("qualified_identifier", "template_function")
def _path_chain(reader: Reader, node: Node) -> Chain:
    path = path_of(reader, node)
    return (*path.scopes, path.name)


@rules.chain("field_expression")
def _member_chain(reader: Reader, node: Node) -> Chain:
    member = node.child_by_field_name("field")
    if member is None or reader.field(node, "operator").endswith("*"):
        return UNKNOWN
    return (*reader.chain(node.child_by_field_name("argument")), path_of(reader, member).name)


@rules.chain("subscript_expression")
def _subscript_chain(reader: Reader, node: Node) -> Chain:
    return (*reader.chain(node.child_by_field_name("argument")), ELEMENT)


@rules.chain("cast_expression", "compound_literal_expression", "new_expression")
def _typed_chain(reader: Reader, node: Node) -> Chain:
    is_array = node.child_by_field_name("declarator") is not None
    return instance_of(reader.field(node, "type") + "[]" * is_array)


@rules.chain("call_expression")
def _call_chain(reader: Reader, node: Node) -> Chain:
    callee, arguments = _callee(node), node.child_by_field_name("arguments")
    if callee and callee.type == "primitive_type":
        return instance_of(reader.text(callee))
    if callee and callee.type in _NAMES:
        path = path_of(reader, callee)
        if path.name in _CASTS or path.name in _FACTORIES:
            return instance_of(reader.flat(_template_argument(path.node)))
        is_passed_on = path.scopes[-1:] == ("std",) and path.name in _PASS_THROUGH
        if is_passed_on and arguments and arguments.named_child_count == 1:
            return inner_chain(reader, arguments)
    return (*reader.chain(callee), CALL)

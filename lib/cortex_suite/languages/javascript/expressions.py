"""Call sites, and where the value of an expression comes from."""

from tree_sitter import Node

from ..facts import CALL, ELEMENT, SELF, SUPER, UNKNOWN, Chain, instance_of
from ..nodes import first_part, parts
from ..reader import Reader, assigned_chain, inner_chain, name_chain
from . import jsdoc
from .modules import import_inline, inline_alias, loaded_module
from .scopes import this_holder
from .syntax import FUNCTIONS, is_nothing, name_of, path_of, rules

_LITERAL_TYPES = {
    **dict.fromkeys(["string", "template_string"], "string"),
    **dict.fromkeys(["true", "false"], "boolean"),
    "number": "number",
    "regex": "RegExp",
    "array": "Array",
}
_GIVE_THEIR_ARGUMENT = (("reactive",), ("markRaw",), ("Object", "freeze"))
# The grammar binds `await` more tightly than type arguments, so `await f<T>()` calls `await f`.
_AROUND_CALLEES = ("parenthesized_expression", "non_null_expression", "await_expression")


# Calls


@rules.observe("call_expression")
def _call(reader: Reader, node: Node) -> None:
    if module := loaded_module(reader, node):
        import_inline(reader, node, module)
    else:
        _add_call(reader, node, node.child_by_field_name("function"), "call")


@rules.observe("new_expression")
def _new(reader: Reader, node: Node) -> None:
    _add_call(reader, node, node.child_by_field_name("constructor"), "new")


@rules.handle("decorator")
def _decorator(reader: Reader, node: Node) -> None:
    applied = first_part(node)
    if applied and applied.type == "call_expression":
        _add_call(reader, applied, applied.child_by_field_name("function"), "decorator")
        reader.walk(*applied.named_children)
    else:
        _add_call(reader, node, applied, "decorator")


@rules.observe("jsx_opening_element", "jsx_self_closing_element")
def _element(reader: Reader, node: Node) -> None:
    name = node.child_by_field_name("name")
    if name and (name.type == "member_expression" or reader.text(name)[:1].isupper()):
        _add_call(reader, node, name, "jsx")


def _add_call(reader: Reader, node: Node, callee: Node | None, form: str) -> None:
    while callee and callee.type in _AROUND_CALLEES:
        callee = first_part(callee)
    if callee is None:
        return
    for argument in parts(node.child_by_field_name("arguments")):
        if argument.type in FUNCTIONS:
            reader.applied_to[argument.start_byte] = node
    if callee.type == "identifier":
        reader.add_bare_call(node, callee, form)
    elif callee.type == "super":
        reader.add_call(node, callee, _super_chain(reader, callee), form, called="constructor")
    elif callee.type == "member_expression":
        name = callee.child_by_field_name("property")
        if name and not name.is_missing:
            reader.add_call(node, name, reader.chain(callee.child_by_field_name("object")), form)


# Chains

rules.literals(_LITERAL_TYPES)
rules.chain("identifier", "shorthand_property_identifier")(name_chain)
rules.chain("await_expression", "non_null_expression", "satisfies_expression")(inner_chain)
rules.chain("assignment_expression")(assigned_chain)


@rules.chain("this")
def _this_chain(reader: Reader, _node: Node) -> Chain:
    holder = this_holder(reader)
    return holder.chain if holder else UNKNOWN


@rules.chain("super")
def _super_chain(reader: Reader, node: Node) -> Chain:
    return (SUPER,) if _this_chain(reader, node) == (SELF,) else UNKNOWN


@rules.chain("parenthesized_expression")
def _parenthesized_chain(reader: Reader, node: Node) -> Chain:
    cast = jsdoc.type_before(reader, node)
    return instance_of(cast) if cast else inner_chain(reader, node)


@rules.chain("as_expression")
def _as_chain(reader: Reader, node: Node) -> Chain:
    target = node.children[-1]
    return inner_chain(reader, node) if target.type == "const" else instance_of(reader.flat(target))


@rules.chain("type_assertion")
def _assertion_chain(reader: Reader, node: Node) -> Chain:
    return instance_of(reader.flat(first_part(first_part(node))))


@rules.chain("member_expression")
def _member_chain(reader: Reader, node: Node) -> Chain:
    name = reader.text(node.child_by_field_name("property"))
    holder = reader.chain(node.child_by_field_name("object"))
    if name == "prototype":
        return (*holder, CALL)  # it has the members that an instance has
    return ("exports",) if (*holder, name) == ("module", "exports") else (*holder, name)


@rules.chain("subscript_expression")
def _subscript_chain(reader: Reader, node: Node) -> Chain:
    holder, index = reader.chain(node.child_by_field_name("object")), node.child_by_field_name("index")
    key = name_of(reader, index) if index and index.type == "string" else ""
    return (*holder, key if key.isidentifier() else ELEMENT)


@rules.chain("call_expression")
def _call_chain(reader: Reader, node: Node) -> Chain:
    if module := loaded_module(reader, node):
        return (inline_alias(module),)
    callee = reader.chain(node.child_by_field_name("function"))
    if callee in _GIVE_THEIR_ARGUMENT:
        return reader.chain(first_part(node.child_by_field_name("arguments")))
    if callee == ("inject",) and any(each.module == "@angular/core" for each in reader.facts.imports):
        declared = first_part(node.child_by_field_name("type_arguments"))
        token = path_of(reader, first_part(node.child_by_field_name("arguments")))
        return instance_of(reader.flat(declared) or ".".join(token))
    return (*callee, CALL)


@rules.chain("new_expression")
def _new_chain(reader: Reader, node: Node) -> Chain:
    constructor = node.child_by_field_name("constructor")
    path = path_of(reader, constructor)
    if path and not reader.local(path[0]):
        return instance_of(".".join(path) + reader.field(node, "type_arguments"))
    return (*reader.chain(constructor), CALL)


@rules.chain("binary_expression")
def _fallback_chain(reader: Reader, node: Node) -> Chain:
    """`given ?? new Default()` holds whichever side is known."""
    if reader.field(node, "operator") not in ("||", "??"):
        return UNKNOWN
    return reader.known_chain(node.child_by_field_name("left"), node.child_by_field_name("right"))


@rules.chain("ternary_expression")
def _ternary_chain(reader: Reader, node: Node) -> Chain:
    """Known only when both sides agree, or one of them is null."""
    sides = {reader.chain(side) for side in parts(node)[1:] if not is_nothing(reader, side)}
    return sides.pop() if len(sides) == 1 else UNKNOWN

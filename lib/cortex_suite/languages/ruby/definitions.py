"""What Ruby's keywords and assignments define: classes, modules, methods, constants and variables."""

import re

from tree_sitter import Node

from ..facts import CALL, SELF, UNKNOWN, Chain, Item
from ..nodes import parts
from ..reader import Reader
from .syntax import arguments_of, bind_parameters, closed_scope, literal_name, rules

_SINGLETON_CLASS = (SELF, "singleton_class", CALL)  # what `self` is bound to inside `class << self`
_TYPE_MAKERS = {"Struct.new": "struct", "Data.define": "struct", "Class.new": "class", "Module.new": "module"}
_TARGET_LISTS = ("left_assignment_list", "destructured_left_assignment", "rest_assignment")
_NOT_PROSE = re.compile(
    r"^(?:frozen_string_literal:|encoding:|typed:|rubocop:|=begin|=end).*\n?", re.MULTILINE
)


def _doc(reader: Reader, statement: Node) -> str:
    return _NOT_PROSE.sub("", reader.comment_above(statement)).strip()


def _owner_in(reader: Reader, path: Node) -> str | None:
    """The owner that a name such as `A::B` or `::B` spells out; None for a plain name."""
    if path.type != "scope_resolution":
        return None
    written, holder = reader.field(path, "scope"), reader.enclosing_type()
    if holder and written and not written.startswith("::"):
        written = holder.qualified if written == "self" else f"{holder.qualified}::{written}"
    return written.removeprefix("::").replace("::", ".")


def _define_constant(reader: Reader, path: Node, kind: str, node: Node) -> Item:
    item = reader.define(path.child_by_field_name("name") or path, kind, node, owner=_owner_in(reader, path))
    item.doc = _doc(reader, node)
    reader.assigned[item.qualified] = item
    return item


# Classes and modules


@rules.handle("class", "module")
def _type(reader: Reader, node: Node) -> None:
    name, superclass = node.child_by_field_name("name"), node.child_by_field_name("superclass")
    if name is None or name.has_error:
        reader.walk(*node.named_children)
        return
    item = _define_constant(reader, name, node.type, node)
    item.signature = reader.header(node, (superclass or name).next_sibling)
    reader.walk(superclass)
    with closed_scope(reader, item):
        for base in parts(superclass):
            if type_made_by(reader, base) == "struct":
                _define_struct_members(reader, base)
            else:
                item.bases += (reader.flat(base),)
        reader.walk(*(child for child in node.named_children if child not in (name, superclass)))


@rules.handle("singleton_class")
def _singleton_class(reader: Reader, node: Node) -> None:
    value = node.child_by_field_name("value")
    reader.walk(value)
    with closed_scope(reader, None):
        reader.bind("self", _SINGLETON_CLASS)
        reader.walk(node.child_by_field_name("body"))


def type_made_by(reader: Reader, value: Node | None) -> str:
    """The kind of type that a call such as `Struct.new` makes; empty for any other expression."""
    receiver = value.child_by_field_name("receiver") if value else None
    if value is None or receiver is None or receiver.type not in ("constant", "scope_resolution"):
        return ""
    return _TYPE_MAKERS.get(f"{reader.text(receiver).removeprefix('::')}.{reader.field(value, 'method')}", "")


def _define_made_type(reader: Reader, target: Node, node: Node, call: Node) -> None:
    item = _define_constant(reader, target, type_made_by(reader, call), node)
    block = call.child_by_field_name("block")
    item.signature = reader.header(node, block)
    reader.walk(call.child_by_field_name("arguments"))
    with reader.inside(item):
        reader.bind("self", (SELF,))
        if item.kind == "struct":
            _define_struct_members(reader, call)
        else:
            item.bases = tuple(reader.flat(base) for base in arguments_of(call))
        if block:
            bind_parameters(reader, block.child_by_field_name("parameters"))
            reader.walk(block.child_by_field_name("body"))


def _define_struct_members(reader: Reader, call: Node) -> None:
    for argument in arguments_of(call):
        if argument.type == "simple_symbol":
            item = reader.define(argument, "property", argument, called=literal_name(reader, argument))
            item.signature, item.doc = item.name, reader.comment_beside(argument)


# Methods


def in_singleton_class(reader: Reader) -> bool:
    return reader.local("self") == _SINGLETON_CLASS


def member_key(owner: str, name: str, *, static: bool) -> str:
    """Ruby's own notation, which keeps a class's `A.name` apart from its instances' `A#name`."""
    return f"{owner}{'.' if static else '#'}{name}"


def define_member(reader: Reader, name: Node, called: str, kind: str, node: Node) -> Item:
    """Record a method or an attribute, under the `private` or `module_function` that is in force."""
    is_top_level = kind == "method" and reader.scope.item is None
    item = reader.define(name, "function" if is_top_level else kind, node, called=called)
    item.doc = _doc(reader, _statement_of(node))
    access = reader.scope.access
    if node.type == "singleton_method":
        access = "local" if access == "local" else ""  # `private` does not reach `def self.name`
    is_static = node.type == "singleton_method" or access == "module_function" or in_singleton_class(reader)
    item.traits = ("static",) if is_static else ()
    item.visibility = "public" if access in ("", "module_function") else access
    reader.assigned[member_key(item.owner, item.name, static=is_static)] = item
    return item


def _statement_of(node: Node) -> Node:
    """The whole of `private def name`, which is what a comment stands above."""
    parent = node.parent
    return parent.parent if parent and parent.parent and parent.type == "argument_list" else node


@rules.handle("method", "singleton_method")
def _method(reader: Reader, node: Node) -> None:
    name, parameters = node.child_by_field_name("name"), node.child_by_field_name("parameters")
    if name is None or name.is_missing:
        return
    kind = "constructor" if reader.text(name) == "initialize" else "method"
    item = define_member(reader, name, reader.text(name), kind, node)
    item.signature = reader.header(node, (parameters or name).next_sibling)
    if (target := node.child_by_field_name("object")) and target.type != "self":
        _attach(reader, item, target)
    with closed_scope(reader, item):
        read_body(reader, item, node)


def _attach(reader: Reader, method: Item, target: Node) -> None:
    """Give `def Other.name` to that class, and keep `def object.name` out of the enclosing one's API."""
    written = reader.text(target)
    if target.type != "constant":
        method.visibility = "local"
    elif written != method.owner.rpartition(".")[2]:
        method.kind, method.owner = "method", written


def read_body(reader: Reader, method: Item, node: Node) -> None:
    """Read the parameters and the body of a `def` or a block. Its last expression is its result."""
    bind_parameters(reader, node.child_by_field_name("parameters"))
    body = node.child_by_field_name("body")
    reader.walk(body)
    if method.kind != "constructor" and (result := reader.chain(body)) != UNKNOWN:
        method.value = result


@rules.observe("return")
def _return(reader: Reader, node: Node) -> None:
    method = reader.scope.item
    results = [result for listed in parts(node) for result in parts(listed)]
    if (
        method
        and method.kind in ("method", "function")
        and method.value in ((), UNKNOWN)
        and len(results) == 1
    ):
        method.value = reader.chain(results[0])


@rules.handle("alias")
def _alias(reader: Reader, node: Node) -> None:
    new, old = node.child_by_field_name("name"), node.child_by_field_name("alias")
    if new and old and new.type != "global_variable":
        names = [literal_name(reader, each) or reader.text(each) for each in (new, old)]
        define_alias(reader, node, new, *names)


def define_alias(reader: Reader, node: Node, name: Node, called: str, original: str) -> None:
    """An alias has the visibility of its original, and gives what that gives."""
    if not called or not original:
        return
    item = define_member(reader, name, called, "method", node)
    item.signature, item.value = reader.flat(node), (SELF, original, CALL)
    known = reader.assigned.get(member_key(item.owner, original, static=in_singleton_class(reader)))
    item.visibility = known.visibility if known else "public"


# Assignments


@rules.handle("assignment", "operator_assignment")
def _assignment(reader: Reader, node: Node) -> None:
    target, value = node.child_by_field_name("left"), node.child_by_field_name("right")
    if target is None or target.has_error:
        reader.walk(value)
    elif value and target.type in ("constant", "scope_resolution") and type_made_by(reader, value):
        _define_made_type(reader, target, node, value)
    else:
        reader.walk(value)
        # `+=` and its like make a new value, of a type that we cannot know.
        is_plain = reader.field(node, "operator") in ("", "||=", "&&=")
        assign(reader, target, reader.chain(value) if is_plain else UNKNOWN, node)


def assign(reader: Reader, target: Node, chain: Chain, node: Node) -> None:
    pending = [target]
    while pending:
        target = pending.pop()
        if target.type in _TARGET_LISTS:
            pending, chain = pending + parts(target)[::-1], UNKNOWN
        elif target.type == "identifier":
            _assign_local(reader, target, chain, node)
        elif target.type in ("constant", "scope_resolution"):
            _describe(reader, _define_constant(reader, target, "const", node), chain, node)
        elif target.type in ("instance_variable", "class_variable", "global_variable"):
            _assign_variable(reader, target, chain, node)
        elif target.type == "call" and (name := target.child_by_field_name("method")):
            receiver = target.child_by_field_name("receiver")
            reader.walk(target if node.type == "operator_assignment" else receiver)  # `+=` reads it too
            reader.add_call(node, name, reader.chain(receiver), called=f"{reader.text(name)}=")
        else:
            reader.walk(target)


def _assign_local(reader: Reader, target: Node, chain: Chain, node: Node) -> None:
    name, scope = reader.text(target), reader.scope
    while name not in scope.locals and scope.outer:  # a block assigns to the variables around it
        scope = scope.outer
    value = node.child_by_field_name("right")
    if name not in scope.locals:
        reader.bind(name, chain)
    elif not (value and value.type == "nil"):
        scope.locals[name] = chain


def _assign_variable(reader: Reader, target: Node, chain: Chain, node: Node) -> None:
    """Define a variable where it is first assigned. A later assignment can only add what it holds."""
    is_global = target.type == "global_variable"
    holder = None if is_global else reader.enclosing_type()
    if holder is None and not is_global:
        return
    owner = holder.qualified if holder else ""
    key = member_key(owner, reader.text(target), static=False)
    if first := reader.assigned.get(key):
        first.value = chain if first.value == UNKNOWN else first.value
        return
    item = reader.assigned[key] = reader.define(target, "field" if holder else "variable", node, owner=owner)
    item.parent, item.visibility = (holder.number, "private") if holder else (None, "public")
    item.traits = ("static",) if target.type == "class_variable" else ()
    item.doc = _doc(reader, node)
    _describe(reader, item, chain, node)


def _describe(reader: Reader, item: Item, chain: Chain, node: Node) -> None:
    item.signature, item.value = reader.with_value(item.name, node.child_by_field_name("right")), chain
    item.doc = item.doc or reader.comment_beside(node)

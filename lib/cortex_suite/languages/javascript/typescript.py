"""What only TypeScript has: interfaces, aliases, enums, namespaces and ambient declarations."""

from tree_sitter import Node

from ..facts import SELF, Item
from ..nodes import child_of_type, parts
from ..reader import Reader
from .definitions import declaration_site, define, define_value, member_site, read_members
from .scopes import Holder
from .syntax import generics_of, rules, statement_of


def _define_type(reader: Reader, node: Node, kind: str, body: Node | None) -> Item:
    name = node.child_by_field_name("name") or node
    item = define(reader, declaration_site(reader, name, statement_of(node)), kind, body)
    item.generics = generics_of(reader, node)
    return item


def _holder(item: Item) -> Holder:
    return Holder((SELF,), item.qualified, item)


@rules.handle("interface_declaration")
def _interface(reader: Reader, node: Node) -> None:
    body = node.child_by_field_name("body")
    item = _define_type(reader, node, "interface", body)
    item.bases = tuple(reader.flat(base) for base in parts(child_of_type(node, "extends_type_clause")))
    with reader.inside(item):
        read_members(reader, body, _holder(item))


@rules.handle("type_alias_declaration")
def _alias(reader: Reader, node: Node) -> None:
    """An alias of an object type reads as an interface would: `Base & {...}` has a base and members."""
    target = node.child_by_field_name("value")
    operands = _intersected(target)
    bodies = [operand for operand in operands if operand.type == "object_type"]
    item = _define_type(reader, node, "type", None)
    if target and not bodies:
        item.type = reader.header(target, None)
    if len(operands) > 1:
        item.bases = tuple(reader.flat(operand) for operand in operands if operand.type != "object_type")
    with reader.inside(item):
        for body in bodies:
            read_members(reader, body, _holder(item))
    if bodies and len(reader.facts.items) > item.number + 1:
        item.signature = reader.header(statement_of(node), bodies[0]) + " {…}"


def _intersected(target: Node | None) -> list[Node]:
    found, pending = [], [target] if target else []
    while pending:
        node = pending.pop()
        if node.type in ("intersection_type", "parenthesized_type"):
            pending += reversed(parts(node))
        else:
            found.append(node)
    return found


@rules.handle("enum_declaration")
def _enum(reader: Reader, node: Node) -> None:
    body = node.child_by_field_name("body")
    item = _define_type(reader, node, "enum", body)
    with reader.inside(item):
        for variant in parts(body):
            if variant.type != "ERROR":
                site = member_site(variant.child_by_field_name("name") or variant, variant, _holder(item))
                define_value(reader, site, "variant", variant.child_by_field_name("value"))


@rules.handle("internal_module", "module")
def _namespace(reader: Reader, node: Node) -> None:
    body = node.child_by_field_name("body")
    with reader.inside(_define_type(reader, node, "namespace", body)):
        reader.walk(*parts(body))


@rules.handle("ambient_declaration")
def _ambient(reader: Reader, node: Node) -> None:
    """All that is inside `declare global`, `declare module` or `declare namespace` is visible unasked."""
    first_new, global_block = len(reader.facts.items), child_of_type(node, "statement_block")
    reader.walk(*parts(global_block or node))
    for item in reader.facts.items[first_new if global_block else first_new + 1 :]:
        if item.visibility == "unexported":
            item.visibility = "public"

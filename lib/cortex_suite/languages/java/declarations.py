"""Packages, imports, types and their members."""

import re

from tree_sitter import Node

from ..class_based import (
    add_path_call,
    annotated,
    apply_modifiers,
    declared_name,
    docblock,
    plain_comment,
    type_path,
)
from ..facts import Item
from ..nodes import child_of_type, children_of_type, parts
from ..reader import Reader
from .rules import Parameter, arguments_of, bind_parameters, declared_type, parameters_in, rules

_TYPE_KINDS = {
    "class_declaration": "class",
    "record_declaration": "class",
    "enum_declaration": "enum",
    "interface_declaration": "interface",
    "annotation_type_declaration": "interface",
}
_CALLABLE_KINDS = {
    "method_declaration": "method",
    "annotation_type_element_declaration": "method",
    "constructor_declaration": "constructor",
    "compact_constructor_declaration": "constructor",
}
_ANNOTATIONS = ("annotation", "marker_annotation")
_INLINE_TAG = re.compile(r"\{@(?:code|link|linkplain|literal)\s([^{}]*)\}")


@rules.handle("package_declaration")
def _package(reader: Reader, node: Node) -> None:
    reader.scope.namespace = ".".join(_dotted_name(reader, node))


@rules.handle("import_declaration")
def _import(reader: Reader, node: Node) -> None:
    *package, last = _dotted_name(reader, node)
    if child_of_type(node, "asterisk"):
        reader.add_import(node, ".".join([*package, last]), "", "*")
    elif last:
        reader.add_import(node, ".".join(package), last, last)


def _dotted_name(reader: Reader, node: Node) -> tuple[str, ...]:
    return type_path(reader.flat(child_of_type(node, "scoped_identifier", "identifier")))


def _define(reader: Reader, node: Node, name: Node, kind: str, header_end: Node | None) -> Item:
    """Record what every declaration has: modifiers, annotations, a header and perhaps a comment."""
    holder = reader.scope.item
    modifiers = child_of_type(node, "modifiers")
    annotations = children_of_type(modifiers, *_ANNOTATIONS)
    keywords = _keywords(modifiers)
    rest = reader.header(node, header_end, modifiers.end_byte if modifiers else None)
    item = reader.define(name, kind, node)
    item.signature = annotated(reader, annotations, " ".join([*keywords, rest]))
    item.doc = _readable(docblock(reader, node)) or plain_comment(reader, node)
    apply_modifiers(item, keywords, _default_visibility(holder, kind))
    if annotations:
        with reader.inside(item):
            reader.walk(*annotations)
    return item


def _keywords(modifiers: Node | None) -> list[str]:
    return [child.type for child in modifiers.children if not child.is_named] if modifiers else []


def _default_visibility(holder: Item | None, kind: str) -> str:
    holder_kind = holder.kind if holder else ""
    if holder_kind == "interface" or kind == "variant":
        return "public"
    return "private" if (holder_kind, kind) == ("enum", "constructor") else "internal"


def _readable(javadoc: str) -> str:
    return _INLINE_TAG.sub(r"`\1`", javadoc).replace("<p>", "").replace("</p>", "")


# Types


@rules.handle(*_TYPE_KINDS)
def _type(reader: Reader, node: Node) -> None:
    name, body = declared_name(node), node.child_by_field_name("body")
    if name is None:
        reader.walk(body)
        return
    item = _define(reader, node, name, _TYPE_KINDS[node.type], body)
    item.generics = reader.field(node, "type_parameters")
    item.bases = tuple(
        reader.flat(base)
        for clause in children_of_type(node, "superclass", "super_interfaces", "extends_interfaces")
        for base in parts(child_of_type(clause, "type_list") or clause)
    )
    with reader.inside(item):
        if components := node.child_by_field_name("parameters"):
            _define_record_members(reader, item, components, body)
        reader.walk(body)


def _define_record_members(reader: Reader, record: Item, components: Node, body: Node | None) -> None:
    parameters = parameters_in(reader, components)
    for parameter in parameters:
        component = _define(reader, parameter.node, parameter.name, "property", None)
        component.type, component.visibility = parameter.variable_type, "public"
    written = children_of_type(body, "constructor_declaration", "compact_constructor_declaration")
    if all(_types(_parameters_of(reader, constructor)) != _types(parameters) for constructor in written):
        canonical = reader.define(components, "constructor", components, called=record.name)
        canonical.signature = record.name + reader.header(components, None)
        canonical.parameters, canonical.visibility = _types(parameters), record.visibility


def define_anonymous_class(reader: Reader, creation: Node, base: Node, body: Node) -> None:
    item = reader.define(base, "class", creation, called=f"new {type_path(reader.flat(base))[-1]}")
    item.signature, item.bases, item.visibility = f"new {reader.flat(base)}", (reader.flat(base),), "local"
    with reader.inside(item):
        reader.walk(body)


@rules.handle("enum_constant")
def _enum_constant(reader: Reader, node: Node) -> None:
    enum, name, body = reader.scope.item, declared_name(node), node.child_by_field_name("body")
    if enum is None or name is None:
        return
    arguments = node.child_by_field_name("arguments")
    item = _define(reader, node, name, "variant", body)
    item.type = enum.name
    item.bases = (enum.name,) if body else ()
    with reader.inside(item):
        if arguments:
            add_path_call(reader, node, name, (enum.name,), arguments_of(reader, node))
        reader.walk(arguments, body)


# Members


@rules.handle(*_CALLABLE_KINDS)
def _callable(reader: Reader, node: Node) -> None:
    holder, name, body = reader.scope.item, declared_name(node), node.child_by_field_name("body")
    if name is None:
        reader.walk(body)
        return
    parameters = _parameters_of(reader, node)
    item = _define(reader, node, name, _CALLABLE_KINDS[node.type], body)
    item.type, item.generics = declared_type(reader, node, node), reader.field(node, "type_parameters")
    item.parameters = _types(parameters)
    if body is None and holder and holder.kind == "interface" and "abstract" not in item.traits:
        item.traits += ("abstract",)
    with reader.inside(item):
        bind_parameters(reader, parameters)
        reader.walk(body)


def _parameters_of(reader: Reader, node: Node) -> list[Parameter]:
    if node.type == "compact_constructor_declaration" and node.parent and node.parent.parent:
        node = node.parent.parent  # it takes the record's components
    return parameters_in(reader, node.child_by_field_name("parameters"))


def _types(parameters: list[Parameter]) -> tuple[str, ...]:
    return tuple(each.type + "..." if each.is_variadic else each.type for each in parameters)


@rules.handle("field_declaration", "constant_declaration")
def _fields(reader: Reader, node: Node) -> None:
    keywords = _keywords(child_of_type(node, "modifiers"))
    is_constant = node.type == "constant_declaration" or ("static" in keywords and "final" in keywords)
    declarators = node.children_by_field_name("declarator")
    for declarator in declarators:
        name, value = declared_name(declarator), declarator.child_by_field_name("value")
        if name is None:
            continue
        item = _define(reader, node, name, "const" if is_constant else "field", declarators[0])
        item.type = declared_type(reader, node, declarator)
        declaration = f"{item.signature} {item.name}{reader.field(declarator, 'dimensions')}"
        item.signature = reader.with_value(declaration, value)
        reader.bind(item.name, ())  # in a local class, a field hides the variables around it
        with reader.inside(item):
            reader.walk(value)


@rules.observe(*_ANNOTATIONS)
def _annotation(reader: Reader, node: Node) -> None:
    add_path_call(reader, node, node, type_path(reader.field(node, "name")), form="decorator")

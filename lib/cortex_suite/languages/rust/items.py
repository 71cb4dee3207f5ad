"""What a Rust file declares and imports."""

import re

from tree_sitter import Node

from ..facts import Item
from ..nodes import child_of_type
from ..reader import Reader
from .expressions import bind_parameters
from .syntax import parts, rules

_TYPE_KINDS = {"struct_item": "struct", "union_item": "union", "enum_item": "enum", "trait_item": "trait"}
_VISIBILITIES = {"": "private", "pub(self)": "private", "pub": "public"}
# The field of each wrapper that leads to the name of the type inside it.
_TOWARDS_NAME = {
    **dict.fromkeys(["reference_type", "pointer_type", "generic_type"], "type"),
    "scoped_type_identifier": "name",
    "dynamic_type": "trait",
}
_DERIVED = re.compile(r"\bderive ?\(([^()]*)\)")


def _attributes(node: Node) -> list[Node]:
    """The attributes of an item, which the grammar makes its earlier siblings."""
    found, sibling = [], node.prev_sibling
    while sibling and (sibling.type == "attribute_item" or sibling.is_extra):
        if not sibling.is_extra:
            found.append(sibling)
        sibling = sibling.prev_sibling
    return found[::-1]


def _define(reader: Reader, node: Node, kind: str, name: Node | None = None) -> Item | None:
    """Record what all items have in common. One that is still being typed may have no name yet."""
    name = name or node.child_by_field_name("name")
    if name is None or name.is_missing or reader.text(name) == "_":
        return None
    item = reader.define(name, kind, node, called=reader.flat(name))
    if attributes := _attributes(node):
        item.first_line = attributes[0].start_point[0] + 1
    item.signature = reader.header(node, node.child_by_field_name("body"))
    item.doc = reader.comment_above(node, skipping=["attribute_item"])
    item.visibility = _visibility(reader, child_of_type(node, "visibility_modifier"))
    item.generics = reader.field(node, "type_parameters")
    return item


def _visibility(reader: Reader, modifier: Node | None) -> str:
    holder = reader.scope.item
    if holder and (holder.kind in ("trait", "enum", "variant") or (holder.kind == "impl" and holder.bases)):
        return "public"  # their members cannot be marked
    return _VISIBILITIES.get(reader.flat(modifier), "internal")


def _is_inside(reader: Reader, *kinds: str) -> bool:
    return reader.scope.item is not None and reader.scope.item.kind in kinds


def _bounds(reader: Reader, node: Node) -> tuple[str, ...]:
    bounds = parts(node.child_by_field_name("bounds"))
    return tuple(reader.flat(each) for each in bounds if each.type not in ("lifetime", "removed_trait_bound"))


# Types


@rules.handle(*_TYPE_KINDS)
def _type(reader: Reader, node: Node) -> None:
    if item := _define(reader, node, _TYPE_KINDS[node.type]):
        body = node.child_by_field_name("body")
        if body and body.type == "ordered_field_declaration_list":
            item.signature = reader.header(node, None)
        item.bases = _bounds(reader, node) + _derived_traits(reader, node)
        with reader.inside(item):
            reader.walk(body)


def _derived_traits(reader: Reader, node: Node) -> tuple[str, ...]:
    attributes = (reader.header(attribute, None) for attribute in _attributes(node))
    lists = [
        listed
        for attribute in attributes
        if attribute.startswith(("#[derive", "#[cfg_attr"))
        for listed in _DERIVED.findall(attribute)
    ]
    return tuple(name.strip() for name in ",".join(lists).split(",") if name.strip())


@rules.handle("enum_variant")
def _variant(reader: Reader, node: Node) -> None:
    if item := _define(reader, node, "variant"):
        item.signature = reader.header(node, None).replace(", }", " }")
        item.doc = item.doc or reader.comment_beside(node)
        with reader.inside(item):
            reader.walk(node.child_by_field_name("body"), node.child_by_field_name("value"))


@rules.handle("field_declaration")
def _field(reader: Reader, node: Node) -> None:
    if item := _define(reader, node, "field"):
        item.type, item.doc = reader.field(node, "type"), item.doc or reader.comment_beside(node)


@rules.handle("ordered_field_declaration_list")
def _tuple_fields(reader: Reader, node: Node) -> None:
    for place, declared in enumerate(node.children_by_field_name("type")):
        before = declared.prev_sibling
        modifier = before if before and before.type == "visibility_modifier" else None
        item = reader.define(declared, "field", declared, called=str(place))
        item.type, item.visibility = reader.flat(declared), _visibility(reader, modifier)
        item.signature = f"{reader.flat(modifier)} {place}: {item.type}".strip()
        item.doc = reader.comment_above(modifier or declared, skipping=["attribute_item"])


@rules.handle("type_item", "associated_type")
def _alias(reader: Reader, node: Node) -> None:
    if item := _define(reader, node, "type"):
        item.type, item.bases = reader.field(node, "type"), _bounds(reader, node)
        if not item.type:
            item.traits = (_bodiless_trait(reader),)


def _bodiless_trait(reader: Reader) -> str:
    """Outside a trait, only the items of an `extern` block have no body."""
    return "abstract" if _is_inside(reader, "trait") else "declaration"


@rules.handle("impl_item")
def _impl(reader: Reader, node: Node) -> None:
    name = node.child_by_field_name("type")
    while name and name.type in _TOWARDS_NAME:
        name = name.child_by_field_name(_TOWARDS_NAME[name.type])
    if item := _define(reader, node, "impl", name):
        item.type, item.visibility = reader.field(node, "type"), "public"
        if (trait := reader.field(node, "trait")) and not child_of_type(node, "!"):
            item.bases = (trait,)
        with reader.inside(item):
            reader.walk(node.child_by_field_name("body"))


# Functions, values and modules


@rules.handle("function_item", "function_signature_item")
def _function(reader: Reader, node: Node) -> None:
    item = _define(reader, node, "method" if _is_inside(reader, "impl", "trait") else "function")
    if item is None:
        return
    body = node.child_by_field_name("body")
    item.type = reader.field(node, "return_type")
    if "async" in reader.text(child_of_type(node, "function_modifiers")):
        item.traits += ("async",)
    if body is None:
        item.traits += (_bodiless_trait(reader),)
    with reader.inside(item):
        bind_parameters(reader, node)
        if item.kind == "method" and "self" not in reader.scope.locals:
            item.traits += ("static",)
        reader.walk(body)


@rules.handle("const_item", "static_item")
def _value(reader: Reader, node: Node) -> None:
    item = _define(reader, node, "const" if node.type == "const_item" else "variable")
    value = node.child_by_field_name("value")
    if item:
        item.signature = reader.with_value(reader.header(node, child_of_type(node, "=")), value)
        item.type, item.doc = reader.field(node, "type"), item.doc or reader.comment_beside(node)
        item.traits = () if value else (_bodiless_trait(reader),)
    with reader.inside(item):
        reader.walk(value)


@rules.handle("macro_definition")
def _macro(reader: Reader, node: Node) -> None:
    if item := _define(reader, node, "macro"):
        is_exported = any(reader.text(each).startswith("#[macro_export") for each in _attributes(node))
        item.signature, item.visibility = f"macro_rules! {item.name}", "public" if is_exported else "internal"
        with reader.inside(item):
            reader.walk(*node.named_children)


@rules.handle("mod_item")
def _module(reader: Reader, node: Node) -> None:
    if item := _define(reader, node, "namespace"):
        body = node.child_by_field_name("body")
        item.traits = () if body else ("declaration",)
        with reader.inside(item):
            reader.walk(body)


# Imports


@rules.handle("extern_crate_declaration")
def _extern_crate(reader: Reader, node: Node) -> None:
    name = reader.field(node, "name")
    reader.add_import(node, name, "", reader.field(node, "alias") or name, exported=_is_exported(node))


@rules.handle("use_declaration")
def _use(reader: Reader, node: Node) -> None:
    pending: list[tuple[list[str], Node | None]] = [([], node.child_by_field_name("argument"))]
    while pending:
        prefix, tree = pending.pop()
        if tree is None:
            continue
        if tree.type == "use_list":
            pending += [(prefix, branch) for branch in reversed(parts(tree)) if not branch.is_error]
        elif tree.type == "scoped_use_list":
            path = prefix + _segments(reader.field(tree, "path"))
            pending.append((path, tree.child_by_field_name("list")))
        elif tree.type == "use_as_clause":
            path = prefix + _segments(reader.field(tree, "path"))
            _add_import(reader, tree, path, reader.field(tree, "alias"), exported=_is_exported(node))
        else:
            _add_import(reader, tree, prefix + _segments(reader.flat(tree)), "", exported=_is_exported(node))


def _add_import(reader: Reader, node: Node, path: list[str], alias: str, *, exported: bool) -> None:
    if len(path) > 1 and path[-1] == "self":
        path = path[:-1]
    if not path:
        return
    *module, name = path
    alias = "" if alias == "_" else alias or name
    if name == "*":
        name = ""
    elif not module:
        module, name = [name], ""
    reader.add_import(node, "::".join(module), name, alias, exported=exported)


def _segments(path: str) -> list[str]:
    return path.replace("::", " ").split()


def _is_exported(node: Node) -> bool:
    return node.children[0].type == "visibility_modifier"

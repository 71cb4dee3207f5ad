"""Namespaces, imports, functions, constants, types and their members."""

from tree_sitter import Node

from ..class_based import add_path_call, annotated, apply_modifiers, declared_name, docblock, plain_comment
from ..facts import Item
from ..nodes import child_of_type, children_of_type, parts
from ..reader import Reader
from .docblocks import documented_types, refinement
from .rules import NAMES, bind_parameters, literal_text, name_path, rules, variable_in

_TYPE_KINDS = {
    "class_declaration": "class",
    "interface_declaration": "interface",
    "trait_declaration": "trait",
    "enum_declaration": "enum",
}
_MODIFIERS = ("visibility_modifier", "static_modifier", "abstract_modifier")


@rules.handle("namespace_definition")
def _namespace(reader: Reader, node: Node) -> None:
    reader.scope.namespace = reader.field(node, "name").replace("\\", ".")
    reader.walk(node.child_by_field_name("body"))


@rules.handle("namespace_use_declaration")
def _use(reader: Reader, node: Node) -> None:
    prefix = reader.flat(child_of_type(node, "namespace_name"))
    for clause in children_of_type(node.child_by_field_name("body") or node, "namespace_use_clause"):
        written = f"{prefix}\\{reader.flat(child_of_type(clause, *NAMES))}"
        module, _, name = written.replace("\\", ".").lstrip(".").rpartition(".")
        if name:
            reader.add_import(clause, module, name, reader.field(clause, "alias") or name)


@rules.observe(
    "require_expression", "require_once_expression", "include_expression", "include_once_expression"
)
def _include(reader: Reader, node: Node) -> None:
    target, prefix = node.children[-1], ""
    while target.type == "parenthesized_expression" and parts(target):
        target = parts(target)[0]
    if reader.field(target, "left") in ("__DIR__", "dirname(__FILE__)"):
        target, prefix = target.children[-1], "."
    if path := literal_text(reader, target):
        reader.add_import(node, prefix + path, "", "")


def _define(reader: Reader, node: Node, name: Node, kind: str, header_end: Node | None) -> Item:
    """Record what every declaration has: attributes, modifiers, a header and perhaps a comment."""
    attributes = node.child_by_field_name("attributes")
    header = reader.header(node, header_end, attributes.end_byte if attributes else None)
    # Functions and types are global wherever they are declared.
    is_global = kind == "function" or kind in _TYPE_KINDS.values()
    called = reader.text(name).removeprefix("$")
    item = reader.define(name, kind, node, called=called, owner="" if is_global else None)
    item.signature = annotated(reader, parts(attributes), header)
    item.doc = docblock(reader, node) or plain_comment(reader, node)
    apply_modifiers(
        item, [reader.text(each).lower() for each in children_of_type(node, *_MODIFIERS)], "public"
    )
    if attributes:
        with reader.inside(item):
            reader.walk(attributes)
    return item


@rules.observe("attribute")
def _attribute(reader: Reader, node: Node) -> None:
    add_path_call(reader, node, node, name_path(reader, node.children[0]), form="decorator")


# Types


@rules.handle(*_TYPE_KINDS)
def _type(reader: Reader, node: Node) -> None:
    if name := declared_name(node):
        item = _define(reader, node, name, _TYPE_KINDS[node.type], node.child_by_field_name("body"))
        _read_type(reader, node, item)


@rules.handle("anonymous_class")
def _anonymous_class(reader: Reader, node: Node) -> None:
    reader.walk(child_of_type(node, "arguments"))
    bases = _bases(reader, node)
    base_name = bases[0].rpartition("\\")[2] if bases else "class"
    item = reader.define(node, "class", node, called=f"new {base_name}")
    clauses = children_of_type(node, "base_clause", "class_interface_clause")
    item.signature, item.visibility = " ".join(["new class", *map(reader.flat, clauses)]), "local"
    _read_type(reader, node, item)


def _read_type(reader: Reader, node: Node, item: Item) -> None:
    body = node.child_by_field_name("body")
    uses = children_of_type(body, "use_declaration")
    traits = (reader.flat(trait) for use in uses for trait in children_of_type(use, *NAMES))
    item.bases = (*_bases(reader, node), *traits)
    with reader.inside(item):
        reader.walk(body)


def _bases(reader: Reader, node: Node) -> list[str]:
    clauses = children_of_type(node, "base_clause", "class_interface_clause")
    return [reader.flat(base) for clause in clauses for base in parts(clause)]


@rules.handle("enum_case")
def _enum_case(reader: Reader, node: Node) -> None:
    enum, name = reader.scope.item, declared_name(node)
    if enum and name:
        _define(reader, node, name, "variant", None).type = enum.name


# Functions


@rules.handle("function_definition", "method_declaration")
def _function(reader: Reader, node: Node) -> None:
    holder, name, body = reader.scope.item, declared_name(node), node.child_by_field_name("body")
    if name is None:
        return
    kind = "function"
    if node.type == "method_declaration":
        kind = "constructor" if reader.text(name).lower() == "__construct" else "method"
    item = _define(reader, node, name, kind, body)
    item.type = reader.field(node, "return_type")
    if holder and holder.kind == "interface":
        item.traits += ("abstract",)
    for parameter in children_of_type(node.child_by_field_name("parameters"), "property_promotion_parameter"):
        _define_promoted_property(reader, parameter, item)
    with reader.inside(item):
        reader.scope.outer = None  # a function sees none of the variables around it
        bind_parameters(reader, node, item.doc)
        reader.walk(body)
    item.value = refinement(item.type, documented_types(item.doc, "@return").get("", "")) or item.value


# Properties and constants


def _define_promoted_property(reader: Reader, parameter: Node, constructor: Item) -> None:
    if name := variable_in(declared_name(parameter)):
        item = _define(reader, parameter, name, "field", child_of_type(parameter, "property_hook_list"))
        _type_property(item, reader.field(parameter, "type"))
        documented = documented_types(constructor.doc, "@param").get(reader.text(name), "")
        item.value = item.value or refinement(item.type, documented)


@rules.handle("property_declaration")
def _properties(reader: Reader, node: Node) -> None:
    elements, hooks = children_of_type(node, "property_element"), child_of_type(node, "property_hook_list")
    for element in elements:
        name, value = declared_name(element), element.child_by_field_name("default_value")
        if name is None:
            continue
        item = _define(reader, node, name, "property" if hooks else "field", elements[0])
        item.signature = reader.with_value(f"{item.signature} {reader.text(name)}", value)
        _type_property(item, reader.field(node, "type"))
        if not item.type and not item.value:
            item.value = reader.chain(value) if value else ()
            reader.assigned[item.qualified] = item  # what the methods assign to it will tell more
        with reader.inside(item):
            reader.walk(value, hooks)


def _type_property(item: Item, declared: str) -> None:
    documented = documented_types(item.doc, "@var")
    item.type = declared
    item.value = refinement(declared, documented.get(f"${item.name}") or documented.get("", ""))


@rules.handle("property_hook")
def _hook(reader: Reader, node: Node) -> None:
    with reader.inside():
        reader.scope.outer = None
        bind_parameters(reader, node)
        reader.walk(node.child_by_field_name("body"))


@rules.handle("const_declaration")
def _constants(reader: Reader, node: Node) -> None:
    elements = children_of_type(node, "const_element")
    for element in elements:
        name, value = element.children[0], element.children[-1]
        if not name.is_missing:
            item = _define(reader, node, name, "const", elements[0])
            item.signature = reader.with_value(f"{item.signature} {item.name}", value)
            item.type, item.value = reader.field(node, "type"), reader.chain(value)
            with reader.inside(item):
                reader.walk(value)


def define_constant(reader: Reader, call: Node) -> None:
    """`define("NAME", value)` takes its namespace from the name alone, wherever it is called."""
    arguments = [argument.children[-1] for argument in children_of_type(call.children[-1], "argument")]
    if len(arguments) < 2:
        return
    namespace, _, name = literal_text(reader, arguments[0]).replace("\\", ".").rpartition(".")
    if name:
        item = reader.define(arguments[0], "const", call, called=name, owner="")
        item.signature = reader.with_value(f"const {name}", arguments[1])
        item.namespace, item.value = namespace.lstrip("."), reader.chain(arguments[1])
        statement = call.parent or call
        item.doc = docblock(reader, statement) or plain_comment(reader, statement)

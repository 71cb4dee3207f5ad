"""Namespaces, `using` directives, types and their members."""

from tree_sitter import Node

from ..class_based import add_path_call, annotated, apply_modifiers, declared_name, type_path
from ..facts import Item, instance_of
from ..nodes import child_of_type, children_of_type, parts
from ..reader import Reader
from .docs import doc_of
from .rules import Parameter, arguments_in, bind_parameters, initialiser, parameters_in, rules, written_type

_TYPE_KINDS = {
    "class_declaration": "class",
    "record_declaration": "class",
    "struct_declaration": "struct",
    "interface_declaration": "interface",
    "enum_declaration": "enum",
    "delegate_declaration": "type",
}
_MEMBER_KINDS = {
    "method_declaration": "method",
    "operator_declaration": "method",
    "conversion_operator_declaration": "method",
    "destructor_declaration": "method",
    "constructor_declaration": "constructor",
    "local_function_statement": "function",
    "property_declaration": "property",
    "indexer_declaration": "property",
    "event_declaration": "property",
}
_BODIES = ("block", "arrow_expression_clause", "accessor_list", "constructor_initializer")
_NAMES = ("identifier", "qualified_name", "generic_name", "alias_qualified_name")


@rules.handle("compilation_unit")
def _file(reader: Reader, node: Node) -> None:
    with reader.inside():  # the variables of top-level statements are not visible in the types after them
        reader.walk(*children_of_type(node, "global_statement"))
    reader.walk(*(child for child in node.named_children if child.type != "global_statement"))


@rules.handle("namespace_declaration", "file_scoped_namespace_declaration")
def _namespace(reader: Reader, node: Node) -> None:
    with reader.inside():
        path = (reader.scope.namespace, *type_path(reader.field(node, "name")))
        reader.scope.namespace = ".".join(path).strip(".")
        reader.walk(*node.named_children)


@rules.handle("using_directive")
def _using(reader: Reader, node: Node) -> None:
    alias = node.child_by_field_name("name")
    targets = [child for child in children_of_type(node, *_NAMES) if child != alias]
    if not targets:
        return  # an alias of a tuple, an array or a built-in type
    path, is_global = type_path(reader.flat(targets[0])), child_of_type(node, "global") is not None
    if alias:
        reader.add_import(node, ".".join(path[:-1]), path[-1], reader.text(alias), exported=is_global)
    else:
        reader.add_import(node, ".".join(path), "", "*", exported=is_global)


def _define(reader: Reader, node: Node, name: Node, kind: str, end: Node | None, called: str = "") -> Item:
    """Record what every declaration has: attributes, modifiers, a header up to `end`, perhaps a comment."""
    holder = reader.scope.item
    attributes = children_of_type(node, "attribute_list")
    header = reader.header(node, end, attributes[-1].end_byte if attributes else None)
    item = reader.define(name, kind, node, called=called or reader.text(name).removeprefix("@"))
    item.signature, item.doc = annotated(reader, attributes, header), doc_of(reader, node)
    item.generics = reader.flat(child_of_type(node, "type_parameter_list"))
    apply_modifiers(item, _modifiers(reader, node), _default_visibility(holder, kind))
    if attributes:
        with reader.inside(item):
            reader.walk(*attributes)
    return item


def _modifiers(reader: Reader, node: Node) -> list[str]:
    return [reader.text(modifier) for modifier in children_of_type(node, "modifier")]


def _default_visibility(holder: Item | None, kind: str) -> str:
    if kind == "function":
        return "local"
    if holder is None:
        return "internal"
    return "public" if holder.kind in ("interface", "enum") else "private"


@rules.observe("attribute")
def _attribute(reader: Reader, node: Node) -> None:
    add_path_call(reader, node, node, type_path(reader.field(node, "name")), form="decorator")


# Types


@rules.handle(*_TYPE_KINDS)
def _type(reader: Reader, node: Node) -> None:
    name, body = declared_name(node), node.child_by_field_name("body")
    if name is None:
        reader.walk(body)
        return
    kind = "struct" if child_of_type(node, "struct") else _TYPE_KINDS[node.type]
    item = _define(reader, node, name, kind, body)
    item.signature = item.signature.replace(" ,", ",")  # a base under `#if` brings its comma to a new line
    base_list = child_of_type(node, "base_list")
    if kind != "enum":  # what follows an enum's colon is how it is stored
        bases = (base for base in parts(base_list) if base.type != "argument_list")
        item.bases = tuple(reader.flat(base.child_by_field_name("type") or base) for base in bases)
    with reader.inside(item):
        if kind != "type" and (parameter_list := child_of_type(node, "parameter_list")):
            parameters = parameters_in(reader, parameter_list)
            if node.type == "record_declaration":
                _define_positional_properties(reader, parameters)
            bind_parameters(reader, parameters)
            _define_primary_constructor(reader, item, parameter_list, base_list)
        reader.walk(body)


def _define_positional_properties(reader: Reader, parameters: list[Parameter]) -> None:
    for parameter in parameters:
        item = _define(reader, parameter.node, parameter.name, "property", None)
        item.type, item.visibility = parameter.type, "public"


def _define_primary_constructor(reader: Reader, holder: Item, node: Node, base_list: Node | None) -> None:
    item = reader.define(node, "constructor", node, called=holder.name)
    item.signature = holder.name + reader.header(node, None)
    item.parameters = tuple(parameter.overload_type for parameter in parameters_in(reader, node))
    base = base_list and (child_of_type(base_list, "primary_constructor_base_type") or base_list)
    if base and holder.bases and (arguments := child_of_type(base, "argument_list")):
        with reader.inside(item):
            add_path_call(reader, base, base, type_path(holder.bases[0]), arguments_in(reader, arguments))
            reader.walk(arguments)


@rules.handle("extension_declaration")
def _extension_block(reader: Reader, node: Node) -> None:
    """`extension(Cart cart) { … }` gives each of its members the same receiver."""
    holder, receiver = reader.scope.item, child_of_type(node, "receiver_parameter")
    if holder is None or receiver is None:
        return
    extended, first_member = written_type(reader, receiver), len(reader.facts.items)
    with reader.inside():
        reader.bind(reader.field(receiver, "name"), instance_of(extended))
        reader.walk(child_of_type(node, "extension_body"))
    for member in reader.facts.items[first_member:]:
        if member.parent == holder.number:
            member.traits += ("extension",)
            member.parameters = (extended, *member.parameters)


@rules.handle("enum_member_declaration")
def _enum_member(reader: Reader, node: Node) -> None:
    enum, name = reader.scope.item, declared_name(node)
    if enum and name:
        _define(reader, node, name, "variant", None).type = enum.name


# Members


@rules.handle(*_MEMBER_KINDS)
def _member(reader: Reader, node: Node) -> None:
    holder, bodies = reader.scope.item, children_of_type(node, *_BODIES)
    name, called = _member_name(reader, node)
    if name is None:
        reader.walk(*bodies)
        return
    parameters = parameters_in(reader, node.child_by_field_name("parameters"))
    item = _define(reader, node, name, _MEMBER_KINDS[node.type], bodies[0] if bodies else None, called)
    item.type = written_type(reader, node)
    item.parameters = tuple(parameter.overload_type for parameter in parameters)
    is_bare_method = item.kind == "method" and not bodies
    traits = {
        "abstract": is_bare_method and holder is not None and holder.kind == "interface",
        "declaration": is_bare_method and "partial" in item.traits,
        "extension": any(parameter.is_receiver for parameter in parameters),
        "explicit": child_of_type(node, "explicit_interface_specifier") is not None,
    }
    item.traits += tuple(trait for trait, holds in traits.items() if holds and trait not in item.traits)
    value = node.child_by_field_name("value")
    if accessors := node.child_by_field_name("accessors"):
        item.signature = reader.with_value(f"{item.signature} {_accessor_summary(reader, accessors)}", value)
        bodies += [value] if value else []
    with reader.inside(item):
        bind_parameters(reader, parameters)
        reader.walk(*bodies)


def _member_name(reader: Reader, node: Node) -> tuple[Node | None, str]:
    """Where the name stands, and what the member is called if that is not simply the text there."""
    if node.type == "indexer_declaration":
        return child_of_type(node, "this"), "this[]"
    if keyword := child_of_type(node, "operator"):
        symbol = reader.field(node, "operator") or type_path(reader.field(node, "type"))[-1]
        return keyword, f"operator {symbol}"
    name = declared_name(node)
    return name, f"~{reader.text(name)}" if node.type == "destructor_declaration" else ""


def _accessor_summary(reader: Reader, accessor_list: Node) -> str:
    accessors = (
        " ".join([*_modifiers(reader, accessor), reader.field(accessor, "name")]) + ";"
        for accessor in children_of_type(accessor_list, "accessor_declaration")
    )
    return " ".join(["{", *accessors, "}"])


@rules.handle("accessor_declaration")
def _accessor(reader: Reader, node: Node) -> None:
    member = reader.scope.item
    with reader.inside():
        if member and reader.field(node, "name") != "get":
            reader.bind("value", instance_of(member.type))
        reader.walk(node.child_by_field_name("body"))


@rules.handle("field_declaration", "event_field_declaration")
def _fields(reader: Reader, node: Node) -> None:
    declaration = child_of_type(node, "variable_declaration")
    declarators = children_of_type(declaration, "variable_declarator")
    kind = "const" if "const" in _modifiers(reader, node) else "field"
    for declarator in declarators:
        name, value = declared_name(declarator), initialiser(declarator)
        if declaration is None or name is None:
            continue
        item = _define(reader, node, name, kind, declarators[0])
        item.type = written_type(reader, declaration)
        item.signature = reader.with_value(f"{item.signature} {reader.text(name)}", value)
        with reader.inside(item):
            reader.walk(value)
        if reader.local(item.name):
            reader.bind(item.name, ())  # from here on the field hides a primary constructor's parameter

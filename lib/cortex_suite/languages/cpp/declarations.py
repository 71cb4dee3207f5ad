"""What C and C++ define outside of function bodies: namespaces, types, functions and values."""

import re
from contextlib import ExitStack

from tree_sitter import Node

from ..facts import Item
from ..nodes import child_of_type
from ..reader import MAX_NESTING, Reader
from .declarators import (
    GLOBAL,
    Declarator,
    Path,
    base_type,
    full_type,
    is_constant,
    is_deduced,
    parameters_of,
    path_of,
    return_type,
    specifiers,
    unwrap,
)
from .expressions import add_construction
from .rules import rules
from .statements import bind_parameters, declare_locals, initialiser_of
from .tokens import RESERVED

_TYPE_KINDS = {f"{kind}_specifier": kind for kind in ("class", "struct", "union", "enum")}
_RECORDS = ("class", "struct", "union", "field", "variable")  # a value holds the members of its unnamed type
_WRAPPERS = ("template_declaration", "friend_declaration")
_IN_BODIES = ("_statement", "condition_clause")  # a lambda has these outside of any function
_BASE_TYPES = ("type_identifier", "qualified_identifier", "template_type")
_SUITE_AND_CASE = re.compile(r"\w+\((\w+), ?\w+\)")


# What all items share


def _extent(node: Node) -> Node:
    """A declaration with the `template <…>` or `extern "C"` before it."""
    while (parent := node.parent) and (parent.type in _WRAPPERS or parent.type == "linkage_specification"):
        node = parent
    return node


def _start(reader: Reader, extent: Node) -> int:
    """Where a declaration starts, counting the macros before it that the grammar was not shown."""
    previous = extent.prev_sibling
    if previous is None and extent.parent and extent.parent.parent:
        return extent.start_byte
    gap = reader.source[previous.end_byte if previous else 0 : extent.start_byte]
    return extent.start_byte - len(gap.rpartition(b"\n\n")[2].lstrip())


def _define(reader: Reader, path: Path, kind: str, node: Node, end: int) -> Item:
    """Define an item whose signature runs from the start of `node` to the offset `end`."""
    extent = _extent(node)
    start = _start(reader, extent)
    item = reader.define(path.node, kind, extent, called=path.name)
    item.first_line -= reader.source.count(b"\n", start, extent.start_byte)
    item.signature = reader.between(start, end).rstrip("; ")
    item.visibility = reader.scope.access or "public"
    if scopes := [scope for scope in path.scopes if scope != GLOBAL]:
        item.owner = ".".join([item.owner, *scopes]).lstrip(".")
    if extent.type == "template_declaration":
        item.generics = reader.field(extent, "parameters")
    return item


def _in_record(reader: Reader) -> bool:
    return reader.scope.item is not None and reader.scope.item.kind in _RECORDS


def _named(reader: Reader, name: Node | None) -> Path | None:
    """Nothing for a name that the grammar made up, or took from a keyword, to get past an error."""
    path = path_of(reader, name) if name else None
    if path is None or not path.name or path.node.has_error:
        return None
    return None if path.name.encode() in RESERVED else path


# Namespaces and imports


@rules.handle("namespace_definition")
def _namespace(reader: Reader, node: Node) -> None:
    name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
    access = reader.scope.access if name else "private"
    with ExitStack() as scopes:
        scopes.enter_context(reader.inside())
        for part in reader.flat(name).split("::")[:MAX_NESTING]:
            if name and body and part.strip():
                path = Path((), part.split()[-1], name)
                item = _define(reader, path, "namespace", node, body.start_byte)
                item.visibility = access or "public"
                scopes.enter_context(reader.inside(item))
        reader.scope.access = access
        reader.walk(body)


@rules.handle("namespace_alias_definition")
def _namespace_alias(reader: Reader, node: Node) -> None:
    reader.add_import(node, reader.flat(node.named_children[-1]), "", reader.field(node, "name"))


@rules.handle("using_declaration")
def _using(reader: Reader, node: Node) -> None:
    scopes, name, _ = path_of(reader, node.named_children[-1])
    scopes = tuple(scope for scope in scopes if scope != GLOBAL)
    if child_of_type(node, "namespace", "enum"):
        reader.add_import(node, "::".join([*scopes, name]), "", "*")
    else:
        reader.add_import(node, "::".join(scopes) or GLOBAL, name, name)


# Types


@rules.handle(*_TYPE_KINDS)
def _type(reader: Reader, node: Node) -> None:
    _define_type(reader, node, node, node.child_by_field_name("name"))


def _define_type(reader: Reader, node: Node, declaration: Node, name: Node | None) -> None:
    body, path = node.child_by_field_name("body"), _named(reader, name)
    if body is None:
        return
    if path is None:
        # The members of an unnamed enum or union belong to the scope around it.
        if node.type == "enum_specifier" or _in_record(reader):
            reader.walk(body)
        return
    item = _define(reader, path, _TYPE_KINDS[node.type], declaration, body.start_byte)
    if name != node.child_by_field_name("name"):
        item.signature += f" {{…}} {item.name}"
    if bases := child_of_type(node, "base_class_clause"):
        item.bases = tuple(reader.flat(base) for base in bases.named_children if base.type in _BASE_TYPES)
    with reader.inside(item):
        reader.scope.access = "private" if item.kind == "class" else ""
        reader.walk(body)


@rules.handle("access_specifier")
def _access(reader: Reader, node: Node) -> None:
    if _in_record(reader):
        reader.scope.access = reader.text(node)


@rules.handle("enumerator")
def _enumerator(reader: Reader, node: Node) -> None:
    if path := _named(reader, node.child_by_field_name("name")):
        holder = reader.scope.item
        kind = "variant" if holder and holder.kind == "enum" else "const"
        item = reader.define(path.node, kind, node)
        item.signature = reader.with_value(item.name, node.child_by_field_name("value"))
        item.visibility = reader.scope.access or "public"


@rules.handle("type_definition")
def _typedef(reader: Reader, node: Node) -> None:
    declarators = node.children_by_field_name("declarator")
    target, base = node.child_by_field_name("type"), base_type(reader, node)
    defined = ""
    if target and target.child_by_field_name("body"):
        plain = (declarator for declarator in declarators if not declarator.child_count)
        name = target.child_by_field_name("name") or next(plain, None)
        _define_type(reader, target, node, name)
        base = defined = reader.flat(name)
    for declarator_node in declarators:
        declarator = unwrap(declarator_node)
        path = _named(reader, declarator.name)
        if path and path.name != defined:
            item = _define(reader, path, "type", node, node.start_byte)
            item.signature = _signature(reader, node, declarator_node, declarator_node.end_byte)
            item.type = full_type(reader, base, declarator.as_value())


@rules.handle("alias_declaration", "concept_definition")
def _alias(reader: Reader, node: Node) -> None:
    if path := _named(reader, node.child_by_field_name("name")):
        kind = "type" if node.type == "alias_declaration" else "interface"
        _define(reader, path, kind, node, node.end_byte).type = reader.field(node, "type")


# Functions and values


@rules.handle("template_declaration")
def _template(reader: Reader, node: Node) -> None:
    reader.walk(*node.named_children[1:])


@rules.handle("friend_declaration")
def _friend(reader: Reader, node: Node) -> None:
    """Only a friend that is defined on the spot is an item, and it is no member."""
    reader.walk(child_of_type(node, "function_definition"))


@rules.handle("declaration", "field_declaration")
def _declaration(reader: Reader, node: Node) -> None:
    shared = node.child_by_field_name("type")
    declarators = node.children_by_field_name("declarator")
    members = None
    if shared and shared.type in _TYPE_KINDS:
        name = shared.child_by_field_name("name")
        if declarators and name is None and shared.type != "enum_specifier":
            members = shared.child_by_field_name("body")
        else:
            _define_type(reader, shared, node, name)
    if reader.in_function or (node.parent and node.parent.type.endswith(_IN_BODIES)):
        declare_locals(reader, node)
        return
    for declarator_node in declarators:
        declarator = unwrap(declarator_node)
        if path := _named(reader, declarator.name):
            if declarator.function:
                _define_function(reader, node, declarator, path)
                continue
            item = _define_value(reader, node, declarator_node, declarator, path)
            with reader.inside(item):
                reader.walk(members)
            members = None


def _signature(reader: Reader, node: Node, declarator: Node, end: int) -> str:
    """One declarator of perhaps several, after the words that they share, and without a type's body."""
    start = _start(reader, _extent(node))
    first = node.child_by_field_name("declarator") or declarator
    shared = node.child_by_field_name("type")
    if body := shared and shared.child_by_field_name("body"):
        return f"{reader.between(start, body.start_byte)} {{…}} {reader.between(declarator.start_byte, end)}"
    if declarator == first:
        return reader.between(start, end)
    return f"{reader.between(start, first.start_byte)} {reader.between(declarator.start_byte, end)}"


def _define_value(reader: Reader, node: Node, written: Node, declarator: Declarator, path: Path) -> Item:
    words, is_member = specifiers(reader, node), _in_record(reader) or bool(path.scopes)
    kind = "field" if is_member else "variable"
    if is_constant(reader, words, declarator) and ("static" in words or not _in_record(reader)):
        kind = "const"
    item = _define(reader, path, kind, node, node.start_byte)
    value = initialiser_of(written)
    if value:
        declared = _signature(reader, node, written, value.start_byte)
        clipped = reader.with_value("", value).removeprefix(" = ")
        item.signature = f"{declared} {clipped}" if declared.endswith("=") else declared + clipped
    else:
        item.signature = _signature(reader, node, written, _end_of_declarator(written))
    item.type = full_type(reader, base_type(reader, node), declarator)
    if is_deduced(item.type):
        item.type, item.value = "", reader.chain(value)
    _apply_storage(reader, item, words)
    if "extern" in words and not value:
        item.traits += ("declaration",)
    with reader.inside(item):
        add_construction(reader, node, written, value)
        reader.walk(value)
    return item


def _end_of_declarator(node: Node) -> int:
    """The comma or semicolon after it, so that a bit width or an annotation is taken in."""
    following = node.next_sibling
    while following and following.type not in (",", ";"):
        following = following.next_sibling
    return following.start_byte if following else node.end_byte


def _apply_storage(reader: Reader, item: Item, words: set[str]) -> None:
    if "static" in words and _in_record(reader):
        item.traits += ("static",)
    elif "static" in words:
        item.visibility = "private"


@rules.handle("function_definition")
def _function(reader: Reader, node: Node) -> None:
    declarator = unwrap(node.child_by_field_name("declarator"))
    path = _named(reader, declarator.name)
    body = node.child_by_field_name("body") or child_of_type(node, "try_statement")
    # In a body, a header with no return type is a macro that stands for a loop.
    is_loop = reader.in_function and node.child_by_field_name("type") is None
    if path is None or declarator.function is None or is_loop:
        reader.walk(node.child_by_field_name("type"), body)
        return
    reader.walk(node.child_by_field_name("type"))
    item = _define_function(reader, node, declarator, path)
    with reader.inside(item):
        bind_parameters(reader, declarator.function)
        reader.walk(child_of_type(node, "field_initializer_list"), body)


def _define_function(reader: Reader, node: Node, declarator: Declarator, path: Path) -> Item:
    body = child_of_type(node, "field_initializer_list", "compound_statement", "try_statement")
    item = _define(reader, path, "function", node, body.start_byte if body else node.end_byte)
    holder = reader.scope.item
    if node.parent and node.parent.type == "friend_declaration":
        item.owner, item.visibility = "", "public"
    elif holder and reader.in_function:
        item.owner = ".".join(path.scopes)  # functions do not nest: the one before lacks its closing brace
    item.type = return_type(reader, base_type(reader, node), declarator)
    item.parameters = tuple(each.type + each.mark for each in parameters_of(reader, declarator.function))
    if item.name == item.owner.rpartition(".")[2]:
        item.kind, item.type = "constructor", ""
    elif not item.type and declarator.function and not path.scopes and item.name.isupper():
        _name_after_macro(item, reader.field(declarator.function, "parameters"))
    elif item.owner:
        item.kind = "method"
    if is_deduced(item.type):
        item.type = ""
    _apply_storage(reader, item, specifiers(reader, node))
    ending = "" if body else item.signature.rpartition("=")[2].strip()
    traits = {"abstract": ending == "0", "declaration": not body and ending not in ("default", "delete")}
    item.traits += tuple(trait for trait, holds in traits.items() if holds)
    return item


def _name_after_macro(item: Item, arguments: str) -> None:
    """`TEST(Suite, Case)` is named just so, which tells it from its kin and from any function `Case`."""
    item.name += arguments
    # By the convention of test frameworks, its body sees the members of the first of two names.
    if not item.owner and (names := _SUITE_AND_CASE.fullmatch(item.name)):
        item.owner = names[1]

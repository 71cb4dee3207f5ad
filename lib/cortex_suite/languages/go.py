"""Go: types, methods attached by their receiver, grouped declarations, imports and calls."""

import re
from functools import partial

from tree_sitter import Node

from .brackets import QUOTED, SLASH_COMMENT, Brackets
from .facts import CALL, ELEMENT, SELF, UNKNOWN, Chain, Facts, Item, instance_of
from .mending import read_mending
from .nodes import child_of_type, first_part, parts
from .reader import Reader, Rules, inner_chain, name_chain, read_with, scoped

_LITERAL_TYPES = {
    **dict.fromkeys(["interpreted_string_literal", "raw_string_literal"], "string"),
    **dict.fromkeys(["true", "false"], "bool"),
    **dict.fromkeys(["int_literal", "iota"], "int"),
    "float_literal": "float64",
    "rune_literal": "rune",
}
_TYPE_KINDS = {"struct_type": "struct", "interface_type": "interface"}
_NAMED_TYPES = ("type_identifier", "qualified_type", "generic_type")
_MAJOR_VERSION = re.compile(r"[/.]v\d+$")
_DIRECTIVE = re.compile(r"^(?:go:|nolint).*\n?", re.MULTILINE)

rules = Rules(leaves={"identifier", "field_identifier", "type_identifier", "comment", *_LITERAL_TYPES})

_BRACKETS = Brackets(comments=[SLASH_COMMENT], strings=[rb"`[^`]*+`", QUOTED])


def read(source: bytes, _suffix: str) -> Facts:
    return read_mending(source, partial(read_with, rules, "go"), _BRACKETS.close)


def _names(node: Node) -> list[Node]:
    """The grammar labels the commas between names as names too."""
    return [name for name in node.children_by_field_name("name") if name.is_named and not name.is_missing]


def _written(reader: Reader, type_node: Node | None) -> str:
    """A type on one line. The members of an anonymous struct would run together, so they are left out."""
    head, brace, members = reader.text(type_node).partition("{")
    return " ".join(head.split()) + "{…}" if brace and "\n" in members else reader.flat(type_node)


def _type_name(type_node: Node | None) -> Node | None:
    """The `T` of `*pkg.T[K]`."""
    while type_node and type_node.type in ("pointer_type", "parenthesized_type", "generic_type"):
        type_node = first_part(type_node)
    if type_node and type_node.type == "qualified_type":
        type_node = type_node.child_by_field_name("name")
    return type_node if type_node and type_node.type == "type_identifier" else None


# Packages


@rules.handle("package_clause")
def _package(reader: Reader, node: Node) -> None:
    reader.scope.namespace = reader.text(child_of_type(node, "package_identifier"))


@rules.handle("import_spec")
def _import(reader: Reader, node: Node) -> None:
    path, given = reader.field(node, "path").strip('"`'), reader.field(node, "name")
    alias = {".": "*", "_": "", "": _conventional_name(path)}.get(given, given)
    reader.add_import(node, path, "", alias)


def _conventional_name(path: str) -> str:
    """`yaml` for `gopkg.in/yaml.v3`, `go-yaml/v2` and `yaml-go`."""
    last = _MAJOR_VERSION.sub("", path).rpartition("/")[2]
    return last.removeprefix("go-").partition("-")[0].partition(".")[0]


# Definitions


def _define(reader: Reader, name: Node, kind: str, node: Node, owner: str | None = None) -> Item:
    item = reader.define(name, kind, node, owner=owner)
    item.visibility = "public" if item.name[:1].isupper() else "private"
    item.doc = _DIRECTIVE.sub("", reader.comment_above(node) or reader.comment_beside(node)).strip()
    return item


@rules.handle("function_declaration", "method_declaration", "method_elem")
def _function(reader: Reader, node: Node) -> None:
    name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
    holder = reader.scope.item
    is_required = node.type == "method_elem"
    if name is None or name.is_missing or (is_required and not (holder and holder.kind == "interface")):
        return
    receiver = first_part(node.child_by_field_name("receiver"))
    owner = reader.text(_type_name(receiver.child_by_field_name("type"))) if receiver else None
    item = _define(reader, name, "method" if receiver or is_required else "function", node, owner)
    item.signature = reader.header(node, body)
    item.type, item.generics = reader.field(node, "result"), reader.field(node, "type_parameters")
    if body is None:
        item.traits = ("abstract",) if is_required else ("declaration",)
    with reader.inside(item):
        if receiver:
            reader.bind(reader.field(receiver, "name"), (SELF,))
        _read_body(reader, node)


@rules.handle("func_literal")
def _closure(reader: Reader, node: Node) -> None:
    with reader.inside():
        _read_body(reader, node)


def _read_body(reader: Reader, function: Node) -> None:
    """Parameters, named results and the body's own variables share one scope."""
    for field in ("parameters", "result"):
        for parameter in parts(function.child_by_field_name(field)):
            declared = _written(reader, parameter.child_by_field_name("type"))
            if parameter.type == "variadic_parameter_declaration":
                declared = f"[]{declared}"
            for name in _names(parameter) if parameter.type.endswith("parameter_declaration") else ():
                reader.bind(reader.text(name), instance_of(declared))
    reader.walk(*parts(function.child_by_field_name("body")))


@rules.handle("type_declaration")
def _types(reader: Reader, node: Node) -> None:
    for spec in parts(node):
        for name in _names(spec):
            item = _define_type(reader, name, spec)
            item.doc = item.doc or reader.comment_above(node)


def _define_type(reader: Reader, name: Node, spec: Node) -> Item:
    target = spec.child_by_field_name("type")
    item = _define(reader, name, _TYPE_KINDS.get(target.type, "type") if target else "type", spec)
    item.generics = reader.field(spec, "type_parameters")
    written = item.kind
    if item.kind == "type":
        item.type = written = _written(reader, target)
    item.signature = f"type {reader.header(spec, target)} {written}"
    with reader.inside(item):
        reader.walk(target)
    return item


@rules.handle("interface_type")
def _interface(reader: Reader, node: Node) -> None:
    holder = reader.scope.item
    if holder is None or holder.kind != "interface":
        return  # it is anonymous, so its methods have no owner to be listed under
    for member in parts(node):
        terms = parts(member)
        if member.type == "method_elem":
            reader.walk(member)
        elif len(terms) == 1 and terms[0].type in _NAMED_TYPES:  # `A | B` is a constraint, not a base
            holder.bases += (reader.flat(member),)


@rules.handle("field_declaration")
def _field(reader: Reader, node: Node) -> None:
    holder, type_node = reader.scope.item, node.child_by_field_name("type")
    if holder is None or holder.kind not in ("struct", "field") or type_node is None:
        return  # of an anonymous struct, such as a table of test cases
    names, declared = _names(node), _written(reader, type_node)
    if not names and (embedded := _type_name(type_node)):
        holder.bases += (declared,)
        item = _define(reader, embedded, "field", node)
        item.signature = reader.header(node, None)
        item.type = f"*{declared}" if child_of_type(node, "*") else declared
    for name in names:
        if reader.text(name) != "_":
            item = _define(reader, name, "field", node)
            item.signature = f"{item.name} {declared} {reader.field(node, 'tag')}".strip()
            item.type = declared
            if type_node.type == "struct_type" and len(names) == 1:
                with reader.inside(item):
                    reader.walk(type_node)


# Constants and variables


@rules.handle("const_declaration", "var_declaration")
def _values(reader: Reader, node: Node) -> None:
    is_constant = node.type == "const_declaration"
    declared, chains = "", list[Chain]()
    for spec in parts(child_of_type(node, "var_spec_list") or node):
        values = parts(spec.child_by_field_name("value"))
        if values or not is_constant:  # a constant with no value repeats the one before it
            declared = _written(reader, spec.child_by_field_name("type"))
            chains = [reader.chain(value) for value in values]
        if reader.scope.outer:
            reader.walk(*values)
        for place, name in enumerate(_names(spec)):
            chain = chains[place] if place < len(chains) else UNKNOWN
            value = values[place] if place < len(values) else None
            if reader.scope.outer:
                reader.bind(reader.text(name), instance_of(declared) if declared else chain)
            elif reader.text(name) == "_":
                reader.walk(value)
            else:
                item = _define(reader, name, "const" if is_constant else "variable", spec)
                head = f"{'const' if is_constant else 'var'} {item.name} {declared}".strip()
                item.signature = reader.with_value(head, value)
                item.doc = item.doc or reader.comment_above(node)
                item.type, item.value = declared, () if declared else chain
                with reader.inside(item):
                    reader.walk(value)


@rules.handle("short_var_declaration", "receive_statement", "range_clause")
def _declare(reader: Reader, node: Node) -> None:
    left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
    reader.walk(left, right)
    if not child_of_type(node, ":="):
        return
    if node.type == "range_clause":
        chains = _range_chains(reader.chain(right))
    elif node.type == "receive_statement":
        chains = [reader.chain(right)]
    else:
        chains = [reader.chain(value) for value in parts(right)]
    for place, target in enumerate(parts(left)):
        name = reader.text(target)
        # `:=` only assigns to a name that this scope already has, which keeps its type.
        if reader.scope.locals.get(name, UNKNOWN) == UNKNOWN:
            reader.bind(name, chains[place] if place < len(chains) else UNKNOWN)


def _range_chains(sequence: Chain) -> list[Chain]:
    """The first variable of a loop is an index or a key, except over a channel."""
    is_channel = len(sequence) == 1 and sequence[0].startswith((":chan ", ":<-chan "))
    return [(*sequence, ELEMENT)] if is_channel else [UNKNOWN, (*sequence, ELEMENT)]


rules.handle("block", "for_statement", "expression_switch_statement")(scoped)
rules.handle("expression_case", "default_case", "communication_case")(scoped)


@rules.handle("if_statement")
def _if(reader: Reader, node: Node) -> None:
    branch: Node | None = node
    with reader.inside():
        while branch and branch.type == "if_statement":  # a long `else if` ladder is not deep nesting
            reader.walk(*map(branch.child_by_field_name, ("initializer", "condition", "consequence")))
            branch = branch.child_by_field_name("alternative")
        reader.walk(branch)


@rules.handle("type_switch_statement")
def _type_switch(reader: Reader, node: Node) -> None:
    alias, value = reader.field(node, "alias"), node.child_by_field_name("value")
    with reader.inside():
        reader.walk(node.child_by_field_name("initializer"), value)
        for case in node.named_children:
            if case.type in ("type_case", "default_case"):
                types = case.children_by_field_name("type")
                chain = instance_of(_written(reader, types[0])) if len(types) == 1 else reader.chain(value)
                with reader.inside():
                    reader.bind(alias, chain)
                    reader.walk(child_of_type(case, "statement_list"))


# Calls


def _callee(node: Node) -> Node | None:
    """What a call names, without its type arguments.

    The grammar cannot tell `f[T](x)` from a conversion to a generic type or a call of an element.
    """
    callee = node.child_by_field_name("function") or node.child_by_field_name("type")
    if callee and callee.type in ("generic_type", "index_expression"):
        return callee.named_children[0]
    return callee


@rules.observe("call_expression", "type_conversion_expression", "composite_literal")
def _call(reader: Reader, node: Node) -> None:
    callee, form = _callee(node), "new" if node.type == "composite_literal" else "call"
    if callee is None:
        return
    if callee.type in ("identifier", "type_identifier"):
        reader.add_bare_call(node, callee, form)
    elif callee.type in ("selector_expression", "qualified_type") and not callee.children[-1].is_missing:
        reader.add_call(node, callee.children[-1], reader.chain(callee.children[0]), form)


rules.literals(_LITERAL_TYPES)
rules.chain("identifier", "type_identifier", "package_identifier")(name_chain)
rules.chain("parenthesized_expression", "slice_expression")(inner_chain)


@rules.chain("composite_literal", "type_assertion_expression")
def _typed_chain(reader: Reader, node: Node) -> Chain:
    return instance_of(_written(reader, node.child_by_field_name("type")))


@rules.chain("selector_expression", "qualified_type")
def _member_chain(reader: Reader, node: Node) -> Chain:
    return (*reader.chain(node.children[0]), reader.text(node.children[-1]))


@rules.chain("index_expression")
def _element_chain(reader: Reader, node: Node) -> Chain:
    return (*reader.chain(node.child_by_field_name("operand")), ELEMENT)


@rules.chain("unary_expression")
def _unary_chain(reader: Reader, node: Node) -> Chain:
    operand = reader.chain(node.child_by_field_name("operand"))
    return (*operand, ELEMENT) if reader.field(node, "operator") == "<-" else operand


@rules.chain("call_expression", "type_conversion_expression")
def _call_chain(reader: Reader, node: Node) -> Chain:
    converted_to = node.child_by_field_name("type")
    if converted_to and converted_to.type != "generic_type":
        return instance_of(_written(reader, converted_to))
    callee = reader.chain(_callee(node))
    first = first_part(node.child_by_field_name("arguments"))
    if callee in (("new",), ("make",)):
        return instance_of(_written(reader, first))
    return reader.chain(first) if callee == ("append",) else (*callee, CALL)

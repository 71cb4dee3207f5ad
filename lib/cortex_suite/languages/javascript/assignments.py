"""Variables, and what is defined by being assigned or exported."""

from tree_sitter import Node

from ..facts import UNKNOWN, Item, instance_of
from ..nodes import child_of_type, parts
from ..reader import Reader
from . import jsdoc
from .definitions import (
    Site,
    append_value,
    declaration_site,
    define,
    define_function,
    define_value,
    holds_code,
    key_and_value,
)
from .modules import DEFAULT, export_alias, export_name, import_into, loaded_member, read_export_list
from .prototypes import assign_member, fill_in, member_target
from .scopes import (
    UNSET,
    Holder,
    at_top_level,
    bind_pattern,
    function_scope,
    names_in,
    scope_binding,
)
from .syntax import (
    FUNCTIONS,
    VARIABLE_DECLARATIONS,
    annotation,
    is_nothing,
    name_of,
    rules,
    statement_of,
    unwrapped,
)


def _targets_and_value(value: Node | None) -> tuple[list[Node], Node | None]:
    """`a = b = value` taken apart."""
    targets = []
    while value and value.type == "assignment_expression":
        targets += value.children_by_field_name("left")
        value = value.child_by_field_name("right")
    return targets, value


# Variables


@rules.handle(*VARIABLE_DECLARATIONS)
def _variables(reader: Reader, node: Node) -> None:
    declarators = parts(node)
    statement = statement_of(node) if at_top_level(reader) else node
    for declarator in declarators:
        name = declarator.child_by_field_name("name")
        if name is None:
            reader.walk(declarator)
            continue
        site = declaration_site(reader, name, statement)
        if len(declarators) > 1:
            site.extent = declarator
        _declare(reader, site, node, declarator)


def _declare(reader: Reader, site: Site, declaration: Node, declarator: Node) -> None:
    pattern, initialiser = site.name, declarator.child_by_field_name("value")
    further_targets, value = _targets_and_value(initialiser)
    if import_into(reader, pattern, initialiser, exported=site.visibility == "public"):
        return
    keyword = declaration.children[0].type
    kind = "variable" if keyword in ("let", "var") else "const"
    declared = annotation(reader, declarator) or jsdoc.type_before(reader, site.extent)
    scope = function_scope(reader) if keyword == "var" else reader.scope
    if pattern.type == "identifier" and (at_top_level(reader) or holds_code(reader, value)):
        scope.locals[reader.text(pattern)] = ()
        _alias_targets(
            reader, site.extent, further_targets, define_value(reader, site, kind, value, declared)
        )
        return
    reader.walk(initialiser, pattern)
    chain = instance_of(declared) if declared else reader.chain(value)
    if not at_top_level(reader):
        bind_pattern(reader, pattern, UNSET if not declared and is_nothing(reader, value) else chain, scope)
        return
    for name, held in names_in(reader, pattern, chain):
        site.name = name
        item = define(reader, site, kind, value)
        item.value = held
        append_value(reader, item, value)


# Assignments


@rules.handle("assignment_expression")
def _assignment(reader: Reader, node: Node) -> None:
    targets, value = _targets_and_value(node)
    if child_of_type(node, "using") and targets:  # TypeScript's grammar reads the declaration as this
        reader.walk(value)
        bind_pattern(reader, targets[0], reader.chain(value))
        return
    # In `module.exports = Thing.make = ...` the name that says most is not the export's.
    targets.sort(key=lambda target: export_name(reader, target) == DEFAULT)
    if value is None or not targets:
        return
    reader.walk(*targets)
    first, *others = targets
    if alias := export_name(reader, first):
        name = first.child_by_field_name("property") or first
        item = _export(reader, Site(name, node, "public", called=alias, owner=""), value)
    elif first.type == "member_expression":
        item = assign_member(reader, node, first, value)
    else:
        item = _assign_name(reader, node, first, value)
    if item:
        _alias_targets(reader, node, others, item)
    else:
        for target in others:
            if (further := export_name(reader, target)) not in ("", alias):
                _export_reference(reader, target, further, value)


def _alias_targets(reader: Reader, node: Node, targets: list[Node], item: Item) -> None:
    """In `a.x = a.y = function...` the first target gets the body, and the others its description."""
    exports = {export_name(reader, target): target for target in targets}
    for alias, target in exports.items():
        if alias and alias != item.qualified:
            export_alias(reader, target, item.qualified, alias)
    for target in targets if item.kind in ("function", "method") else ():
        if not export_name(reader, target) and (site := member_target(reader, node, target)):
            twin = define(reader, site, "method", target)
            twin.signature, twin.doc = item.signature, item.doc
            twin.type, twin.value = item.type, item.value


def _assign_name(reader: Reader, node: Node, target: Node, value: Node) -> Item | None:
    name = reader.text(target) if target.type == "identifier" else ""
    scope, held = scope_binding(reader, name), reader.local(name)
    if name and value.type in FUNCTIONS:
        if scope and held == UNSET:
            scope.locals[name] = ()
        return define_function(reader, declaration_site(reader, target, node), value)
    reader.walk(value)
    if not name or is_nothing(reader, value):
        return None
    chain = reader.chain(value)
    if scope and held == UNSET:
        scope.locals[name] = chain
    elif scope and held and reader.facts.language == "javascript" and chain[: len(held)] != held:
        scope.locals[name] = UNKNOWN  # nothing holds it to the type that it had
    elif not held:
        fill_in(reader.assigned.get(name), chain)
    return None


# Exports


@rules.handle("export_statement")
def _export_statement(reader: Reader, node: Node) -> None:
    default = child_of_type(node, "default", "=")
    if declaration := node.child_by_field_name("declaration"):
        reader.walk(declaration)
        if default and (name := reader.field(declaration, "name")):
            export_alias(reader, default, name, DEFAULT)
    elif default and (values := parts(node)):
        _export(
            reader, Site(default, node, "public", called=DEFAULT), values[-1], spreads=default.type == "="
        )
    else:
        read_export_list(reader, node)


def _export(reader: Reader, site: Site, value: Node, *, spreads: bool = True) -> Item | None:
    """Export a value as `site.called`. A default object `spreads` if its members are the exports."""
    inner = unwrapped(reader, value) or value
    if is_nothing(reader, value) or _export_reference(reader, site.name, site.called, inner):
        return None
    if site.called != DEFAULT:
        return define_value(reader, site, "const", value)
    if inner.type == "object" and spreads:
        _export_members(reader, inner)
        return None
    if own_name := inner.child_by_field_name("name") if inner.type in (*FUNCTIONS, "class") else None:
        export_alias(reader, site.name, reader.text(own_name), DEFAULT)
        site.name, site.called = own_name, ""
    return define_value(reader, site, "const", value)


def _export_reference(reader: Reader, node: Node, alias: str, value: Node) -> bool:
    """Export what is defined elsewhere, in this file or another. False if the value is a new one."""
    module, member = loaded_member(reader, value)
    if module:
        is_whole_module = alias == DEFAULT and not member
        reader.add_import(node, module, DEFAULT if is_whole_module else member, alias, exported=True)
        if is_whole_module:
            reader.add_import(node, module, "", "*", exported=True)
        return True
    if value.type in ("identifier", "shorthand_property_identifier") and not reader.local(reader.text(value)):
        export_alias(reader, node, reader.text(value), alias)
        return True
    return False


def _export_members(reader: Reader, node: Node) -> None:
    for member in parts(node):
        key, value = key_and_value(reader, member)
        if key is None or value is None:
            spread = member.named_child(0) if member.named_child_count else None
            module, taken = loaded_member(reader, spread)
            if module and not taken:
                reader.add_import(member, module, "", "*", exported=True)
            else:
                reader.walk(member)
            continue
        site = Site(key, member, "public", called=name_of(reader, key), owner="", this=Holder(("exports",)))
        if member.type == "method_definition":
            define_function(reader, site, member)
        else:
            _export(reader, site, value, spreads=False)

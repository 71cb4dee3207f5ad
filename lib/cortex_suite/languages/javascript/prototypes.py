"""Members that are added by assignment, as classes were built before `class`: `this.x`, `A.prototype.x`."""

from tree_sitter import Node

from ..facts import UNKNOWN, Chain, Item, instance_of
from ..nodes import first_part, parts
from ..reader import Reader
from .definitions import Site, define_value, holds_code, member_site, read_object
from .scopes import Holder, at_top_level, scope_binding, this_holder
from .syntax import path_of, rules

_PROTOTYPE = "prototype"
_INHERITING_CALLS = ("inherits", "setPrototypeOf")


def assign_member(reader: Reader, node: Node, target: Node, value: Node) -> Item | None:
    """Read `target = value`, and return the member that it defines, if any."""
    path = path_of(reader, target)
    if path[-1:] == [_PROTOTYPE]:
        _replace_prototype(reader, path, value)
        return None
    this = this_holder(reader) if _is_on_this(target) else None
    is_field = this is not None and this.owner != ""
    defines = is_field or holds_code(reader, value) or _extends_definition(reader, path)
    site = member_target(reader, node, target) if defines else None
    if site is None:
        reader.walk(value)
        return None
    if this and is_field:
        return _assign_field(reader, site, this, value)
    return define_value(reader, site, "field", value)


def member_target(reader: Reader, extent: Node, target: Node) -> Site | None:
    """The site of the member that `this.name`, `thing.name` or `Thing.prototype.name` stands for."""
    name, path = target.child_by_field_name("property"), path_of(reader, target)
    if name is None or name.is_missing:
        return None
    if not path or reader.local(path[0]):
        this = this_holder(reader) if _is_on_this(target) else None
        return member_site(name, extent, this if this and this.owner else None)
    holder = _holder_at(reader, path[:-1])
    site = member_site(name, extent, holder)
    site.is_static = _is_constructible(holder.item) and _PROTOTYPE not in path
    return site


def fill_in(item: Item | None, chain: Chain) -> None:
    """A value that started out empty takes after the first thing that is assigned to it."""
    if item and item.value == UNKNOWN:
        item.value = chain


@rules.handle("program")
def _program(reader: Reader, node: Node) -> None:
    statements = node.named_children
    reader.walk(*statements)
    for statement in statements:  # afterwards, since a function may be declared below its use
        if statement.type == "expression_statement" and (call := first_part(statement)):
            _read_inheritance(reader, call)


def _read_inheritance(reader: Reader, call: Node) -> None:
    """`util.inherits(A, B)` and `Object.setPrototypeOf(A.prototype, B.prototype)`."""
    if reader.field(call, "function").endswith(_INHERITING_CALLS):
        paths = [path_of(reader, argument) for argument in parts(call.child_by_field_name("arguments"))]
        if len(paths) == 2 and all(paths):
            _inherit(_holder_at(reader, paths[0]).item, paths[1])


def _is_on_this(target: Node) -> bool:
    holder = target.child_by_field_name("object")
    return holder is not None and holder.type == "this"


def _is_constructible(item: Item | None) -> bool:
    return item is not None and item.kind in ("class", "function")


def _without_prototype(path: list[str]) -> list[str]:
    return [name for name in path if name != _PROTOTYPE]


def _extends_definition(reader: Reader, path: list[str]) -> bool:
    """Whether the path is a member of a class or function of this file, or of its prototype."""
    extended = reader.assigned.get(".".join(_without_prototype(path[:-1])))
    return at_top_level(reader) and _is_constructible(extended) and path[-1] != "constructor"


def _holder_at(reader: Reader, path: list[str]) -> Holder:
    names = _without_prototype(path)
    if names[:2] == ["module", "exports"]:
        del names[0]
    if names[:1] == ["exports"] and len(names) > 1:
        del names[0]  # exports are top-level items
    scope = scope_binding(reader, path[0])
    around = [scope.item.qualified] if scope and scope.item and scope.item.kind != "namespace" else []
    owner = ".".join([*around, *names])
    item = reader.assigned.get(owner)
    if path[-1] != _PROTOTYPE:
        return Holder(tuple(names), owner, item)
    _mark_as_class(item)
    return Holder(instance_of(".".join(names)), owner, item)


def _mark_as_class(item: Item | None) -> None:
    """A function that sets fields on `this`, or has its prototype filled, is a class of the old style."""
    if item and item.kind == "function":
        item.kind = "class"


def _replace_prototype(reader: Reader, path: list[str], value: Node) -> None:
    holder = _holder_at(reader, path)
    if value.type == "object":
        read_object(reader, value, holder)
        return
    reader.walk(value)
    if path_of(reader, value.child_by_field_name("function")) == ["Object", "create"]:
        _inherit(holder.item, path_of(reader, first_part(value.child_by_field_name("arguments"))))
    else:
        _inherit(holder.item, path_of(reader, value.child_by_field_name("constructor")))


def _inherit(item: Item | None, base: list[str]) -> None:
    if item and base and _is_constructible(item) and not item.bases:
        _mark_as_class(item)
        item.bases = (".".join(_without_prototype(base)),)


def _assign_field(reader: Reader, site: Site, holder: Holder, value: Node) -> Item | None:
    """Define `this.name` where it is first assigned."""
    name = reader.text(site.name)
    known, chain = reader.assigned.get(f"{holder.owner}.{name}"), reader.chain(value)
    # TypeScript wants every field declared, so one that a class does not list is its base's.
    is_inherited = reader.facts.language == "typescript" and holder.item and holder.item.bases
    is_bound_method = chain[len(holder.chain) :][:2] == (name, "bind")
    if known or name in holder.declared or is_inherited or is_bound_method:
        fill_in(known, chain)
        reader.walk(value)
        return None
    _mark_as_class(holder.item)
    item = define_value(reader, site, "field", value)
    item.parent = holder.item.number if holder.item else None
    if value.type == "identifier" and not item.type and len(chain) == 1 and chain[0].startswith(":"):
        item.type, item.value = chain[0][1:], ()  # `this.db = db` has the type that `db` was given
    return item

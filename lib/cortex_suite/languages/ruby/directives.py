"""The calls that do in Ruby what other languages have keywords for: `attr_reader`, `private`, `require`."""

from collections.abc import Callable

from tree_sitter import Node

from ..facts import SELF, TYPE_KINDS, Item
from ..nodes import parts
from ..reader import Reader
from .definitions import define_alias, define_member, in_singleton_class, member_key, read_body
from .syntax import arguments_of, literal_name

ACCESS_LABELS = ("public", "protected", "private", "module_function")

# What each marks its arguments as, and whether it finds them on the class rather than on its instances.
_MARKS = {
    "public": ("public", False),
    "protected": ("protected", False),
    "private": ("private", False),
    "public_class_method": ("public", True),
    "private_class_method": ("private", True),
    "public_constant": ("public", True),
    "private_constant": ("private", True),
}


def _type_being_defined(reader: Reader) -> Item | None:
    holder = reader.scope.item
    return holder if holder and holder.kind in TYPE_KINDS else None


def _require(reader: Reader, call: Node, directive: str) -> None:
    arguments = arguments_of(call)
    if path := literal_name(reader, arguments[-1] if arguments else None):
        is_relative = directive == "require_relative" and not path.startswith(("./", "../"))
        reader.add_import(
            call,
            f"./{path}" if is_relative else path,
            "",
            "*",
            exported=True,
            is_eager=directive != "autoload",
        )


def _mix_in(reader: Reader, call: Node, _directive: str) -> None:
    in_block = reader.scope.outer is not None  # such as `describe`'s, which is run on another class
    if (holder := _type_being_defined(reader)) and not in_block:
        modules = (each for each in arguments_of(call) if each.type in ("constant", "scope_resolution"))
        holder.bases += tuple(map(reader.flat, modules))


def _attributes(reader: Reader, call: Node, directive: str) -> None:
    for argument in arguments_of(call) if _type_being_defined(reader) else ():
        if name := literal_name(reader, argument):
            called = f"{name}=" if directive == "attr_writer" else name
            item = define_member(reader, argument, called, "property", call)
            item.signature, item.value = f"{directive} :{name}", (SELF, f"@{name}")
            item.doc = item.doc or reader.comment_beside(call)


def _alias_method(reader: Reader, call: Node, _directive: str) -> None:
    arguments = arguments_of(call)
    if len(arguments) == 2:
        define_alias(reader, call, arguments[0], *(literal_name(reader, each) for each in arguments))


def _mark(reader: Reader, call: Node, directive: str) -> None:
    visibility, static = _MARKS[directive]
    for item in _members_named(reader, call, static=static or in_singleton_class(reader)):
        item.visibility = visibility


def _module_function(reader: Reader, call: Node, _directive: str) -> None:
    for item in _members_named(reader, call, static=False):
        item.traits, item.visibility = ("static",), "public"


def _members_named(reader: Reader, call: Node, *, static: bool) -> list[Item]:
    """What the arguments name: `:a`, `def a` and `attr_reader :a` all stand for the member `a`."""
    owner = reader.scope.item.qualified if reader.scope.item else ""
    names = []
    for argument in arguments_of(call):
        if argument.type in ("method", "singleton_method"):
            names.append(reader.field(argument, "name"))
        else:
            listed = arguments_of(argument) or parts(argument) if argument.type in ("call", "array") else []
            names += [literal_name(reader, each) for each in listed or [argument]]
    found = (reader.assigned.get(member_key(owner, name, static=static)) for name in names)
    return [item for item in found if item]


def define_method(reader: Reader, call: Node, directive: str) -> bool:
    """Define the method of a `define_method` whose name is a literal, and read its block."""
    arguments, block = arguments_of(call), call.child_by_field_name("block")
    name = literal_name(reader, arguments[0]) if arguments else ""
    if not name:
        return False
    item = define_member(reader, arguments[0], name, "method", call)
    parameters = reader.field(block, "parameters") if block else ""
    item.signature = f"{reader.header(call, block)} {parameters}".strip()
    if directive == "define_singleton_method":
        item.traits = ("static",)
    if block:
        with reader.inside(item):
            read_body(reader, item, block)
    return True


# Each runs once the arguments of its call have been read.
DIRECTIVES: dict[str, Callable[[Reader, Node, str], None]] = {
    **dict.fromkeys(["require", "require_relative", "autoload"], _require),
    **dict.fromkeys(["include", "extend", "prepend"], _mix_in),
    **dict.fromkeys(["attr", "attr_reader", "attr_writer", "attr_accessor"], _attributes),
    **dict.fromkeys(_MARKS, _mark),
    "alias_method": _alias_method,
    "module_function": _module_function,
}

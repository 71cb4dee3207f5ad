"""What one file says, in terms that every language shares. Facts depend on the file's bytes alone."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tree_sitter import Node

# A chain says where a value comes from, as far as one file can tell. It starts at a name that is
# not a local variable, or at one of the marks below, and each further step is a member's name,
# CALL or ELEMENT. Locals are replaced by what they were bound to, so after `rows = self.db.open()`
# the receiver in `rows[0].close()` is (SELF, "db", "open", CALL, ELEMENT).
Chain = tuple[str, ...]

SELF = "<self>"  # the enclosing type, or an instance of it: self, this, Self, cls, static
SUPER = "<super>"  # its bases
CALL = "()"  # the result of calling what came before
ELEMENT = "[]"  # what indexing it, or looping over it, yields
CALLBACK = "<callback>"  # then two steps: which argument of that call it is, and which of its parameters
UNKNOWN: Chain = ("?",)
LOCAL: Chain = ("<local>",)  # the receiver of a bare call whose name is a local variable or a parameter


def instance_of(written_type: str) -> Chain:
    """The chain of a value whose type the source declares. The type stays as it was written."""
    return (":" + written_type,) if written_type else UNKNOWN


TYPE_KINDS = frozenset({"class", "struct", "union", "enum", "interface", "trait", "module", "type"})
CALLABLE_KINDS = frozenset({"function", "method", "constructor", "macro"})
VALUE_KINDS = frozenset({"const", "variable", "field", "property", "variant"})
# An "impl" is a block that adds members or traits to a type declared elsewhere, and bears that
# type's name. A "module" is one that holds members, as Ruby's do; a "namespace" only groups names.
KINDS = TYPE_KINDS | CALLABLE_KINDS | VALUE_KINDS | {"impl", "namespace"}

# "internal" is visible in a crate, package or assembly; "local" inside one function. "unexported" is
# a top-level name that a JavaScript module keeps to itself, which is still listed with the public ones.
VISIBILITIES = ("public", "unexported", "internal", "protected", "private", "local")


@dataclass(slots=True)
class Item:
    """Something that the source defines."""

    number: int  # its place among the file's items
    parent: int | None  # the number of the item that it is written inside
    name: str
    kind: str
    owner: str  # the dotted types and functions that it belongs to, even when it is written outside them
    namespace: str  # the dotted package or namespace that the file declares for it
    line: int  # of its name
    first_line: int  # decorators and attributes included
    last_line: int
    signature: str = ""  # as written, on one line, without the body
    doc: str = ""
    visibility: str = "public"
    type: str = ""  # declared type of a value, return type of a callable, target of an alias
    generics: str = ""
    bases: tuple[str, ...] = ()  # base classes, interfaces, traits, mixins and embedded types, as written
    # Any of: static, abstract, async, partial, extension, declaration (its body is elsewhere),
    # and explicit (reached only through an interface).
    traits: tuple[str, ...] = ()
    # Where overloading exists: each parameter's type, ending in "=" if optional, "..." if variadic.
    parameters: tuple[str, ...] = ()
    value: Chain = ()  # with no declared type: what it is initialised with, or what it returns
    digest: str = ""  # of its text, less its name, whitespace and docstrings

    @property
    def qualified(self) -> str:
        return f"{self.owner}.{self.name}" if self.owner else self.name

    @property
    def is_in_test_module(self) -> bool:
        """Rust keeps its tests in a module of the file that they test."""
        return not {"test", "tests"}.isdisjoint(self.namespace.replace(".", "_").split("_"))


@dataclass(frozen=True, slots=True)
class Import:
    """A name that the file takes from elsewhere, or offers under another name."""

    module: str  # as written; empty when an export renames something of this file
    name: str  # the member taken; empty for the module itself
    alias: str  # the name that it gets here; "*" for every member, empty for none
    line: int
    parent: int | None  # the item that it is written inside
    exported: bool = False  # other files can import `alias` from this one
    is_eager: bool = True  # it runs as the file loads: not later, and not for a type checker alone


@dataclass(slots=True)
class Call:
    """A call site."""

    name: str
    line: int  # of the callee's name
    caller: int | None  # the item that it is written inside
    receiver: Chain  # empty for a bare name
    form: str = "call"  # or new, macro, jsx, decorator, reference (`Door::shut`, to be called later)
    arguments: tuple[Chain, ...] = ()  # only where overloading exists
    node: Node | None = None  # for the bridges; never stored
    held: Chain = ()  # what the local variable that is called was bound to; never stored


@dataclass(frozen=True, slots=True)
class Mention:
    line: int
    role: str  # expression, comment, string, or other: a type, a key, a parameter's name
    chain: Chain


@dataclass(slots=True)
class Facts:
    language: str
    items: list[Item] = field(default_factory=list)
    imports: list[Import] = field(default_factory=list)
    calls: list[Call] = field(default_factory=list)
    error_line: int | None = None  # where the parser first had to recover
    root: Node | None = None  # the syntax tree, for the bridges; never stored
    mentions: list[Mention] = field(
        default_factory=list
    )  # only of a word that was asked for, and facts may have been lost


class Unreadable(Exception):
    """A file that yields no facts. The message is the reason that users see."""

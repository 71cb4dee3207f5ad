"""What one file says, in terms that every language shares. Facts depend on the file's bytes alone.

A hook may need these, so they are plain classes: `dataclasses` would cost it more than its parse does.
"""

from typing import TYPE_CHECKING, NamedTuple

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


class Item:
    """Something that the source defines."""

    __slots__ = (  # a server holds very many
        *("number", "parent", "name", "kind", "owner", "namespace", "line", "first_line", "last_line"),
        *("signature", "doc", "visibility", "type", "generics", "bases", "traits", "parameters"),
        *("value", "digest"),
    )

    def __init__(
        self,
        number: int,  # its place among the file's items
        parent: int | None,  # the number of the item that it is written inside
        name: str,
        kind: str,
        owner: str,  # the dotted types and functions that it belongs to, even when it is written outside them
        namespace: str,  # the dotted package or namespace that the file declares for it
        line: int,  # of its name
        first_line: int,  # decorators and attributes included
        last_line: int,
        signature: str = "",  # as written, on one line, without the body
        doc: str = "",
        visibility: str = "public",
        type: str = "",  # declared type of a value, return type of a callable, target of an alias
        generics: str = "",
        bases: tuple[str, ...] = (),  # classes, interfaces, traits, mixins and embedded types, as written
        # Any of: static, abstract, async, partial, extension, declaration (its body is elsewhere),
        # and explicit (reached only through an interface).
        traits: tuple[str, ...] = (),
        # Where overloading exists: each parameter's type, ending in "=" if optional, "..." if variadic.
        parameters: tuple[str, ...] = (),
        value: Chain = (),  # with no declared type: what it is initialised with, or what it returns
        digest: str = "",  # of its text, less its name, whitespace and docstrings
    ) -> None:
        self.number, self.parent = number, parent
        self.name, self.kind = name, kind
        self.owner, self.namespace = owner, namespace
        self.line, self.first_line, self.last_line = line, first_line, last_line
        self.signature, self.doc, self.visibility = signature, doc, visibility
        self.type, self.generics, self.bases = type, generics, bases
        self.traits, self.parameters = traits, parameters
        self.value, self.digest = value, digest

    def __repr__(self) -> str:
        return f"<{self.kind} {self.qualified} at line {self.line}>"

    @property
    def qualified(self) -> str:
        return f"{self.owner}.{self.name}" if self.owner else self.name

    @property
    def is_in_test_module(self) -> bool:
        """Rust keeps its tests in a module of the file that they test."""
        return not {"test", "tests"}.isdisjoint(self.namespace.replace(".", "_").split("_"))


class Import(NamedTuple):
    """A name that the file takes from elsewhere, or offers under another name."""

    module: str  # as written; empty when an export renames something of this file
    name: str  # the member taken; empty for the module itself
    alias: str  # the name that it gets here; "*" for every member, empty for none
    line: int
    parent: int | None  # the item that it is written inside
    exported: bool = False  # other files can import `alias` from this one
    is_eager: bool = True  # it runs as the file loads: not later, and not for a type checker alone


class Call:
    """A call site."""

    __slots__ = ("arguments", "caller", "form", "held", "line", "name", "node", "receiver")

    def __init__(
        self,
        name: str,
        line: int,  # of the callee's name
        caller: int | None,  # the item that it is written inside
        receiver: Chain,  # empty for a bare name
        form: str = "call",  # or new, macro, jsx, decorator, reference (`Door::shut`, to be called later)
        arguments: tuple[Chain, ...] = (),  # only where overloading exists
        node: "Node | None" = None,  # for the bridges; never stored
    ) -> None:
        self.name, self.line, self.caller = name, line, caller
        self.receiver, self.form, self.arguments = receiver, form, arguments
        self.node = node
        self.held: Chain = ()  # what the local variable that is called was bound to; never stored

    def __repr__(self) -> str:
        return f"<{self.form} {'.'.join((*self.receiver, self.name))} at line {self.line}>"


class Mention(NamedTuple):
    line: int
    role: str  # expression, comment, string, or other: a type, a key, a parameter's name
    chain: Chain


class Facts:
    def __init__(self, language: str) -> None:
        self.language = language
        self.items: list[Item] = []
        self.imports: list[Import] = []
        self.calls: list[Call] = []
        self.error_line: int | None = None  # where the parser first had to recover, and may have lost facts
        self.root: Node | None = None  # the syntax tree, for the bridges; never stored
        self.mentions: list[Mention] = []  # only of a word that was asked for


# How the reason for skipping a file starts, where some answer depends on which it was.
BUILD_OUTPUT, CANNOT_BE_READ, SYMBOLIC_LINK = "build output", "cannot be read", "a symbolic link"


class Unreadable(Exception):
    """A file that yields no facts. The message is the reason that users see."""

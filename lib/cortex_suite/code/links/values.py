"""What an expression can turn out to be."""

from enum import Enum
from typing import NamedTuple

from ...languages.facts import Chain
from ..snapshot import SourceFile, Symbol


class Instance(NamedTuple):
    """A value of one of our types."""

    type: Symbol
    arguments: tuple["Value", ...] = ()


class Named(NamedTuple):
    """Definitions themselves: a type, a variable, or a function with its overloads."""

    symbols: tuple[Symbol, ...]
    receiver: Instance | None = None  # what they were reached through


class Module(NamedTuple):
    """Something that only holds names. What `path` and `inner` mean is up to the language."""

    family: str
    path: str
    inner: str = ""


class External(NamedTuple):
    """Something of a library or of the language. Its type arguments may still be ours."""

    name: str = ""
    arguments: tuple["Value", ...] = ()
    is_instance: bool = False  # `name` is the type of a value, rather than what something is called
    # Only a contract's tracer fills these in.
    path: Chain = ()  # its full name, which has CALL where it goes through what a function gave
    under: tuple[Chain, ...] = ()  # with no import of its own: the modules that may have brought it


class Unknown:
    """The source does not say."""


Value = Instance | Named | Module | External | Unknown
UNKNOWN = Unknown()


class Want(Enum):
    """How a name is used, which in many languages decides between namesakes."""

    TYPE = "type"
    VALUE = "value"
    CALLED = "called"
    MACRO = "macro"


class Scope(NamedTuple):
    """Where an expression stands."""

    file: SourceFile
    item: Symbol | None
    line: int = 0
    receiver: Instance | None = None  # what `self` is, where the caller knows better than the definition

    @classmethod
    def of(cls, symbol: Symbol, receiver: Instance | None = None) -> "Scope":
        return cls(symbol.file, symbol, symbol.line, receiver)

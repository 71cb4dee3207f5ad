"""What an expression can turn out to be."""

from dataclasses import dataclass
from enum import Enum

from ..snapshot import SourceFile, Symbol


@dataclass(frozen=True, slots=True)
class Instance:
    """A value of one of our types."""

    type: Symbol
    arguments: tuple["Value", ...] = ()


@dataclass(frozen=True, slots=True)
class Named:
    """Definitions themselves: a type, a variable, or a function with its overloads."""

    symbols: tuple[Symbol, ...]
    receiver: Instance | None = None  # what they were reached through


@dataclass(frozen=True, slots=True)
class Module:
    """Something that only holds names. What `path` and `inner` mean is up to the language."""

    family: str
    path: str
    inner: str = ""


@dataclass(frozen=True, slots=True)
class External:
    """Something of a library or of the language. Its type arguments may still be ours."""

    name: str = ""
    arguments: tuple["Value", ...] = ()
    is_instance: bool = False  # `name` is the type of a value, rather than what something is called


@dataclass(frozen=True, slots=True)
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


@dataclass(frozen=True, slots=True)
class Scope:
    """Where an expression stands."""

    file: SourceFile
    item: Symbol | None
    line: int = 0
    receiver: Instance | None = None  # what `self` is, where the caller knows better than the definition

    @classmethod
    def of(cls, symbol: Symbol, receiver: Instance | None = None) -> "Scope":
        return cls(symbol.file, symbol, symbol.line, receiver)

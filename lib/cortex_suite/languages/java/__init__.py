"""Java: declarations, and the calls and local variables in their bodies."""

from ..facts import Facts
from ..unclosed import read_mended
from . import declarations, expressions
from .rules import rules

__all__ = ["declarations", "expressions", "read"]  # importing the two modules fills in the rules


def read(source: bytes, _suffix: str) -> Facts:
    return read_mended(rules, "java", source)

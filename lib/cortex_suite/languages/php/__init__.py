"""PHP: declarations, and the calls and variables in their bodies, with or without HTML around them."""

from ..facts import Facts
from ..unclosed import read_mended
from . import declarations, expressions
from .rules import rules

__all__ = ["declarations", "expressions", "read"]  # importing the two modules fills in the rules


def read(source: bytes, _suffix: str) -> Facts:
    return read_mended(rules, "php", source)

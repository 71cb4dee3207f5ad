"""C#: declarations, and the calls and local variables in their bodies, in every `#if` branch."""

from ..facts import Facts
from ..unclosed import read_mended
from . import declarations, expressions
from .branches import configurations, merge
from .rules import rules

__all__ = ["declarations", "expressions", "read"]  # importing the two modules fills in the rules


def read(source: bytes, _suffix: str) -> Facts:
    return merge([read_mended(rules, "csharp", text) for text in configurations(source)])

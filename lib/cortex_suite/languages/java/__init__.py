"""Java: declarations, and the calls and local variables in their bodies."""

from functools import partial

from ..brackets import QUOTED, SLASH_COMMENT, TRIPLE_QUOTED, Brackets
from ..facts import Facts
from ..mending import read_mending
from ..reader import read_with
from . import declarations, expressions  # noqa: F401  (each adds its rules)
from .rules import rules

_BRACKETS = Brackets(comments=[SLASH_COMMENT], strings=[TRIPLE_QUOTED, QUOTED])


def read(source: bytes, _suffix: str) -> Facts:
    return read_mending(source, partial(read_with, rules, "java"), _BRACKETS.close)

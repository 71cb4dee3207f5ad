"""PHP: declarations, and the calls and variables in their bodies, with or without HTML around them."""

from functools import partial

from ..brackets import HASH_COMMENT, QUOTED, SLASH_COMMENT, Brackets
from ..facts import Facts
from ..mending import read_mending
from ..reader import read_with
from . import declarations, expressions  # noqa: F401  (each adds its rules)
from .rules import rules

_BRACKETS = Brackets(comments=[SLASH_COMMENT, HASH_COMMENT], strings=[QUOTED])


def read(source: bytes, _suffix: str) -> Facts:
    return read_mending(source, partial(read_with, rules, "php"), _BRACKETS.close)

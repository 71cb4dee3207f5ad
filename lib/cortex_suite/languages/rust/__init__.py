"""Rust: items, `use` trees, and calls, those in the arguments of macros included."""

from functools import partial

from ..brackets import SLASH_COMMENT, Brackets
from ..facts import Facts
from ..mending import read_mending
from ..reader import read_with
from . import expressions, items, macros  # noqa: F401  (each adds its rules)
from .syntax import rules

_RAW_STRING = rb'b?r(?P<fence>#*+)".*?(?:"(?P=fence)|\Z)'
_STRING = rb'(?<!\\)"(?:[^"\\]|\\.)*+"'
_CHARACTER = rb"'\\?.'"  # a lone quote starts a lifetime
_BRACKETS = Brackets(comments=[SLASH_COMMENT], strings=[_RAW_STRING, _STRING, _CHARACTER])


def read(source: bytes, _suffix: str) -> Facts:
    return read_mending(source, partial(read_with, rules, "rust"), _BRACKETS.close)

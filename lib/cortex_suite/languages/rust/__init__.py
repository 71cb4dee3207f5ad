"""Rust: items, `use` trees, and calls, those in the arguments of macros included."""

import re

from ..broken_bodies import Layout, read_mending
from ..facts import Facts
from . import expressions, items, macros  # noqa: F401  (each adds its rules)
from .syntax import rules

_FUNCTION_LAYOUT = Layout(re.compile(rb'(?:(?:pub|pub\(\w+\)|const|async|unsafe|extern|"C") )*fn '), b"}")


def read(source: bytes, _suffix: str) -> Facts:
    return read_mending(rules, "rust", source, _FUNCTION_LAYOUT)

"""Ruby: classes and modules, the members that calls such as `attr_reader` declare, and calls."""

import re

from ..broken_bodies import Layout, read_mending
from ..facts import Facts
from . import definitions, expressions  # noqa: F401  (each adds its rules)
from .syntax import rules

_FUNCTION_LAYOUT = Layout(re.compile(rb"(?:private )?def "), b"end")


def read(source: bytes, _suffix: str) -> Facts:
    return read_mending(rules, "ruby", source, _FUNCTION_LAYOUT)

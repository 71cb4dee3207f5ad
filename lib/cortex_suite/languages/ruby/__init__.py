"""Ruby: classes and modules, the members that calls such as `attr_reader` declare, and calls."""

from functools import partial

from ..facts import Facts
from ..mending import read_mending
from ..reader import read_with
from . import definitions, expressions  # noqa: F401  (each adds its rules)
from .syntax import rules
from .unfinished import empty_broken_methods


def read(source: bytes, _suffix: str) -> Facts:
    return read_mending(source, partial(read_with, rules, "ruby"), empty_broken_methods)

"""Python: definitions, attributes assigned through `self`, imports and calls."""

from functools import partial

from ..facts import Facts
from ..mending import read_mending
from ..reader import read_with
from .rules import rules
from .unfinished import blamed_line, without_broken_lines


def read(source: bytes, _suffix: str) -> Facts:
    facts = read_mending(source, partial(read_with, rules, "python"), without_broken_lines)
    if facts.error_line:
        facts.error_line = blamed_line(source) or facts.error_line
    return facts

"""A second reading of a file that is in mid-edit, with the bodies of its broken functions emptied.

One unclosed bracket makes a grammar swallow or misplace the definitions after it. The indentation
still shows where the function that holds the bracket was meant to end.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from .facts import Facts
from .parsing import parse
from .reader import Reader, Rules

_MAX_HEADER_LINES = 12


@dataclass(frozen=True)
class Layout:
    """How a function's first and last lines look, without their indentation."""

    opener: re.Pattern[bytes]
    closer: bytes


def read_mending(rules: Rules, language: str, source: bytes, layout: Layout) -> Facts:
    facts = Reader(rules, language, source).read(language)
    if facts.error_line is None:
        return facts
    lines = source.split(b"\n")
    for first, last in _functions(source.split(b"\n"), layout):
        _empty_if_broken(language, lines, first, last)
    mended = b"\n".join(lines)
    if mended == source:
        return facts
    second_try = Reader(rules, language, mended).read(language)
    second_try.error_line = facts.error_line
    # The first reading has the calls of the broken bodies, so it stands unless it lost a definition.
    return facts if _outline(second_try) <= _outline(facts) else second_try


def _functions(lines: list[bytes], layout: Layout) -> Iterator[tuple[int, int]]:
    """The first and last line of each function that closes at its own indentation, inner ones first."""
    one_line_endings = (b" " + layout.closer, b"{}", b";")
    opened: dict[int, int] = {}  # by indentation
    for number, line in enumerate(lines):
        text, indent = line.strip(), len(line) - len(line.lstrip())
        if text == layout.closer and indent in opened:
            yield opened.pop(indent), number
        elif layout.opener.match(text) and not text.endswith(one_line_endings):
            opened[indent] = number


def _empty_if_broken(grammar: str, lines: list[bytes], first: int, last: int) -> None:
    """Keep the fewest lines that make a sound function together with its last one."""
    if _is_sound(grammar, lines[first : last + 1]):
        return
    for body in range(first + 1, min(first + _MAX_HEADER_LINES, last)):
        if _is_sound(grammar, [*lines[first:body], lines[last]]):
            lines[body:last] = [b""] * (last - body)
            return


def _is_sound(grammar: str, lines: list[bytes]) -> bool:
    return not parse(grammar, b"\n".join(lines) + b"\n").has_error


def _outline(facts: Facts) -> set[tuple[str, str]]:
    return {(item.kind, item.qualified) for item in facts.items}

"""Mending Ruby, where a missing `end` cannot be counted as a bracket can: broken methods lose their body."""

from collections.abc import Iterator

from ..parsing import parse

_MAX_HEADER_LINES = 12


def empty_broken_methods(source: bytes) -> bytes:
    lines = source.split(b"\n")
    for first, last in list(_methods(lines)):
        if _is_sound(lines[first : last + 1]):
            continue
        for body in range(first + 1, min(first + _MAX_HEADER_LINES, last)):
            if _is_sound([*lines[first:body], lines[last]]):
                lines[body:last] = [b""] * (last - body)
                break
    return b"\n".join(lines)


def _methods(lines: list[bytes]) -> Iterator[tuple[int, int]]:
    """The first and last line of each method that ends at its own indentation, inner ones first."""
    opened: dict[int, int] = {}  # by indentation
    for number, line in enumerate(lines):
        text, indent = line.strip(), len(line) - len(line.lstrip())
        if text == b"end" and indent in opened:
            yield opened.pop(indent), number
        elif text.startswith((b"def ", b"private def ")) and not text.endswith(b" end"):
            opened[indent] = number


def _is_sound(lines: list[bytes]) -> bool:
    return not parse("ruby", b"\n".join(lines) + b"\n").has_error

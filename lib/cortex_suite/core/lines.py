"""How two texts of one file differ. An edit leaves most of a file alone, so that part is passed over."""

from collections import Counter
from itertools import compress, count
from operator import ne


def shared_ends(lines: list[str], others: list[str]) -> tuple[int, int]:
    """How many lines both start with, and how many of the rest both end with."""
    start = _shared_length(lines, others)
    return start, _shared_length(lines[start:][::-1], others[start:][::-1])


def gone_and_new(before: str, after: str) -> tuple[Counter[str], Counter[str]]:
    """The lines that went and those that came, wherever they stand: one that only moved is neither."""
    sides = before.splitlines(), after.splitlines()
    start, tail = shared_ends(*sides)
    old, new = (Counter(lines[start : len(lines) - tail]) for lines in sides)
    return old - new, new - old


def _shared_length(lines: list[str], others: list[str]) -> int:
    differing = compress(count(), map(ne, lines, others))
    return next(differing, min(len(lines), len(others)))

"""Any text cut to a budget: the lines that say most, and lately, in their order. An error is never cut."""

import re
from collections import Counter
from dataclasses import dataclass

from ...core import ranking, words
from ...core.budget import clip
from ..shrinking.likeness import is_table

_LINE_CHARS = 1000
_GAP_CHARS = len("… 1,000 lines\n")
_OLDEST_WEIGHT = 0.5  # of the first line against the last: what was said later is likelier to matter
_ON_TOPIC = 4.0
_TRACE_LINES = 30
# `0 errors` and `no failures` report none.
_CRITICAL = re.compile(
    r"(?i)(?<!\b0 )(?<!\bno )"
    r"\b(?:errors?|failed|failures?|fatal|panic(?:ked)?|traceback|segmentation fault)\b"
    r"(?![:=] ?0\b)"
    r"|(?-i:(?:Error|Exception)\b|\bFAIL\b|\bERR!|^not ok\b|^E {3}|^(?:<{7}|={7}|>{7})(?: |$))"
)
_OF_A_TRACE = re.compile(r"\s+\S|Caused by")


@dataclass(frozen=True)
class Pruned:
    text: str
    lines: int
    kept: int
    critical: int


def prune(text: str, room: int, query: str = "") -> Pruned:
    """Over `room` characters only if its errors alone are."""
    lines = text.split("\n")
    critical = _critical(lines)
    whole = Pruned(text, len(lines), len(lines), len(critical))
    if len(text) <= room:
        return whole
    shown = [
        line if number in critical else clip(line, min(_LINE_CHARS, room // 2 + 1))
        for number, line in enumerate(lines)
    ]
    kept: set[int] = set()

    def cost(number: int) -> int:
        """Its text, and the mark of a gap that keeping it opens, less one that it closes."""
        ends = (number - 1 in kept or number == 0) + (number + 1 in kept or number == len(lines) - 1)
        return len(shown[number]) + 1 + _GAP_CHARS * (1 - ends)

    room -= _GAP_CHARS
    for number in (*critical, *_by_worth(lines, critical, query)):
        if number in critical or cost(number) <= room:
            room -= cost(number)
            kept.add(number)
    cut = Pruned(_joined(shown, kept), len(lines), len(kept), len(critical))
    return cut if len(cut.text) < len(text) else whole  # the mark of a gap can be longer than its lines


def _critical(lines: list[str]) -> dict[int, None]:
    """Each error the first time that it is said, with the indented lines of its trace."""
    found: dict[int, None] = {}
    said, trace_left = set(), 0
    for number, line in enumerate(lines):
        if _CRITICAL.search(line):
            trace_left = 0 if line in said and not trace_left else _TRACE_LINES
            said.add(line)
        else:
            trace_left = trace_left - 1 if trace_left and _OF_A_TRACE.match(line) else 0
        if trace_left:
            found[number] = None
    return found


def _by_worth(lines: list[str], critical: dict[int, None], query: str) -> list[int]:
    """The best first. Of lines that differ only in their numbers, the last stands for all but data."""
    asked = set(words.query_terms(query))
    terms = [
        frozenset(t for t in words.terms(line[:_LINE_CHARS]) if t in asked or not any(map(str.isdigit, t)))
        for line in lines
    ]
    lines_with = Counter(term for each in terms for term in each)
    last_alike = {each: number for number, each in enumerate(terms)}

    def worth(number: int) -> float:
        own = terms[number]
        rarities = sum(
            ranking.rarity(lines_with[term], len(lines)) * (_ON_TOPIC if term in asked else 1) for term in own
        )
        recency = _OLDEST_WEIGHT ** (1 - number / len(lines))
        return float(rarities / len(own) ** 0.5 * recency)

    best = sorted((number for each, number in last_alike.items() if each), key=worth, reverse=True)
    rows = reversed(range(len(lines))) if not best or is_table(lines) else ()
    return [number for number in dict.fromkeys([*best, *rows]) if number not in critical]


def _joined(lines: list[str], kept: set[int]) -> str:
    parts, next_unsaid = [], 0
    for number in (*sorted(kept), len(lines)):
        if skipped := number - next_unsaid:
            parts.append(f"… {skipped:,} line{'s' if skipped > 1 else ''}")
        parts += lines[number : number + 1]
        next_unsaid = number + 1
    return "\n".join(parts)

"""An output's lines, and what each one turned out to be."""

import re
from bisect import bisect_left
from collections.abc import Iterable
from itertools import compress, count

from ..outputs.screen import ESCAPES, KEPT_AT_EACH_END
from .alarms import error_at, is_error

CONTROLS = r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]+"
# In characters of a line.
LONGEST_READ = 600
LONGEST_WHOLE = 30_000
AROUND_ERROR = 150
# In the middle of a huge output only errors are read, each with the lines that follow it.
MOST_ERRORS = 200
AFTER_ERROR = 15
WITHOUT_DIGITS = str.maketrans("", "", "0123456789")


class Part:
    """Lines that count as one thing where they are left out."""

    def __init__(self, noun: str, place: str = "", *, serious: bool = False) -> None:
        self.noun = noun  # "passing test"; or "" for what is not worth counting
        self.place = place
        self.serious = serious


class Page:
    def __init__(self, output: str) -> None:
        plain = re.sub(CONTROLS, "", re.sub(ESCAPES, "", output))
        raw = plain.split("\n")
        first = plain.count("\n", 0, KEPT_AT_EACH_END) + 1
        self._middle = range(first, max(plain.count("\n", 0, -KEPT_AT_EACH_END), first))
        self._read_in_middle = _around_errors(raw, self._middle)
        self.lines = [""] * len(raw)  # one that is not read stays blank
        self.starts = [""] * len(raw)  # as much of each as patterns see
        for at in (*range(first), *self._read_in_middle, *range(self._middle.stop, len(raw))):
            line = _last_drawn(raw[at].rstrip())
            self.lines[at] = _shortened(line, at, LONGEST_READ) if len(line) > LONGEST_WHOLE else line
            self.starts[at] = line[:LONGEST_READ]
        self.written = list(compress(count(), self.lines))
        self.parts: dict[int, Part] = {}

    def claim(self, lines: Iterable[int], part: Part) -> None:
        for at in lines:
            self.parts.setdefault(at, part)

    def is_free(self, at: int) -> bool:
        return 0 <= at < len(self.lines) and at not in self.parts

    def free(self) -> dict[int, str]:
        """The lines that nothing has claimed, and that are not blank."""
        return {at: self.starts[at] for at in self.written if at not in self.parts}

    def indent(self, at: int) -> int:
        line = self.starts[at]
        return len(line) - len(line.lstrip())

    def shown(self, at: int, longest: int) -> str:
        line = self.lines[at]
        return _shortened(line, at, longest) if len(line) > longest + 2 * AROUND_ERROR else line

    def written_in(self, lines: range) -> list[int]:
        return _within(self.written, lines)

    def skipped_in(self, lines: range) -> int:
        """How many of these lines were not read."""
        overlap = range(max(lines.start, self._middle.start), min(lines.stop, self._middle.stop))
        return len(overlap) - len(_within(self._read_in_middle, lines))


def _within(ordered: list[int], lines: range) -> list[int]:
    return ordered[bisect_left(ordered, lines.start) : bisect_left(ordered, lines.stop)]


def _around_errors(lines: list[str], middle: range) -> list[int]:
    forms = set()
    errors = []
    for at in middle:
        form = lines[at].translate(WITHOUT_DIGITS)
        if form not in forms:
            forms.add(form)
            if is_error(lines[at]):
                errors.append(at)
    if len(errors) > MOST_ERRORS:
        errors = errors[: MOST_ERRORS // 2] + errors[-MOST_ERRORS // 2 :]
    return sorted({near for at in errors for near in range(at, min(at + AFTER_ERROR, middle.stop))})


def _last_drawn(line: str) -> str:
    """A progress bar draws over itself. An error that it drew over is still an error."""
    if "\r" not in line:
        return line
    *earlier, last = line.split("\r")
    return " ".join([*list(filter(is_error, dict.fromkeys(earlier)))[-1:], last])


def _shortened(line: str, at: int, size: int) -> str:
    """Its start, its end, and the first error between them."""
    head, tail = size * 2 // 3, size // 4
    middle = line[head:-tail]
    error = error_at(middle)
    telling = "" if error is None else middle[max(error - AROUND_ERROR, 0) : error + AROUND_ERROR] + " … "
    return f"{line[:head]} … line {at + 1} has {len(line):,} characters … {telling}{line[-tail:]}"

"""An output's lines, and what each one turned out to be."""

import re
from collections.abc import Iterable

from ..outputs.screen import ESCAPES

CONTROLS = r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]+"
LONGEST_READ = 600  # characters of a line that patterns see


class Part:
    """Lines that count as one thing where they are left out."""

    def __init__(self, noun: str, place: str = "", *, serious: bool = False) -> None:
        self.noun = noun  # "passing test"; or "" for what is not worth counting
        self.place = place
        self.serious = serious


class Page:
    def __init__(self, output: str) -> None:
        plain = re.sub(CONTROLS, "", re.sub(ESCAPES, "", output))
        self.lines = [_last_drawn(line) if "\r" in line else line.rstrip() for line in plain.split("\n")]
        self.starts = [line[:LONGEST_READ] for line in self.lines]
        self.parts: dict[int, Part] = {}

    def claim(self, lines: Iterable[int], part: Part) -> None:
        for at in lines:
            self.parts.setdefault(at, part)

    def is_free(self, at: int) -> bool:
        return 0 <= at < len(self.lines) and at not in self.parts

    def free(self) -> dict[int, str]:
        """The lines that nothing has claimed, and that are not blank."""
        return {at: line for at, line in enumerate(self.starts) if line and at not in self.parts}

    def indent(self, at: int) -> int:
        line = self.starts[at]
        return len(line) - len(line.lstrip())


def _last_drawn(line: str) -> str:
    """A progress bar draws over itself. An error that it drew over is still an error."""
    *earlier, last = line.rstrip().split("\r")
    errors = [text for text in earlier if text.lstrip().lower().startswith(("error", "fatal"))]
    return " ".join([*errors[:1], last])

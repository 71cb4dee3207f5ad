"""Sorts all the lines of an output by what they are."""

import re
from itertools import groupby

from ..outputs import Reading
from ..outputs.commands import checks
from ..outputs.programs import PROGRAM, TESTS, TOOL
from . import frames, notices, routine
from .asked import wants_detail
from .failures import Failures
from .likeness import novel
from .page import Page, Part

RULE = re.compile(r"\s*([=_.\u23af\u2500-])\1\1.*\1\1\1$")  # across the page, with or without a title
LEAST_RUN = 5  # lines that repeat others, for them to be plainly repetition


class Survey:
    def __init__(self, command: str, output: str, reading: Reading) -> None:
        roles = {check.role for check in checks(command)}
        self.page = page = Page(output)
        self.failed = reading.verdict == "fail"

        # Each claims its lines from those that are left, so a passing test may have "error" in its name.
        self.results = [at for lines in reading.results for at in lines]
        page.claim(self.results, Part("result line", serious=True))
        self.failures = Failures(page, reading)
        if self.results or TESTS in roles:
            routine.claim_tests(page)
        self.is_log = routine.claim_steps(page)
        self.diagnostics = notices.diagnostics(page)
        self.errors, self.warnings = notices.errors_and_warnings(page)
        self.folded = frames.fold(page)
        self.others = page.free()

        # Only where the readers can account for a check's outcome is the rest of its output a side issue.
        is_check = not roles.isdisjoint((TOOL, TESTS)) or (bool(self.results) and roles != {PROGRAM})
        has_cause = any(fault.place or "\n" in fault.message for fault in reading.faults)
        is_explained = has_cause if self.failed else bool(self.results or self.diagnostics)
        self.is_understood = is_check and is_explained and not wants_detail(command)
        self.unrepeated = self._unlike_others() if self.is_understood else self._outside_runs()

    def beside(self, at: int, step: int, most: int) -> list[int]:
        """The unclaimed lines in one direction, up to the next test or finding."""
        found = []
        for near in range(at + step, at + step * (most + 1), step):
            part = self.page.parts.get(near)
            if near in self.others:
                found.append(near)
            elif part and part is not self.page.parts.get(at) and not self._is_filler(near):
                break
        return found

    def _is_filler(self, at: int) -> bool:
        return at in self.folded or RULE.match(self.page.starts[at]) is not None

    def _unlike_others(self) -> list[int]:
        return sorted(novel({at: line for at, line in self.others.items() if not RULE.match(line)}))

    def _outside_runs(self) -> list[int]:
        """The other lines, less each run of those that differ only in numbers from earlier ones."""
        new = novel({at: self.page.lines[at] for at in self.others}, plainly=True)
        # A closing brace or a row of figures may look like another, and still be needed where it stands.
        new.update(at for at, line in self.others.items() if not any(map(str.isalpha, line)))
        kept: list[int] = []
        for is_new, group in groupby(self.others, key=new.__contains__):
            run = list(group)
            if is_new or len(run) < LEAST_RUN:
                kept += run
            else:
                kept.append(run[-1])
                self.page.parts.update({at: Part("similar line") for at in run[:-1]})
        return kept

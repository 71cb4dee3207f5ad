"""Chooses which lines of an output to keep, the most needed first."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby

from ..outputs import Reading
from ..outputs.commands import checks
from ..outputs.programs import PROGRAM, TESTS, TOOL
from . import frames, notices, routine
from .asked import wants_detail
from .excerpt import Excerpt
from .failures import Failures
from .finding import Finding
from .likeness import novel
from .page import Page, Part

RULE = re.compile(r"\s*([=_\u23af\u2500-])\1\1.*\1\1\1$")  # across the page, with or without a title

# In characters.
MOST = 8500
FIRST_FAILURE = 3000
LATER_FAILURE = 1500
NAMES_OF_FAILURES = 2500
ONE_NOTICE = 500
ERRORS = 3000
SIMILAR_ERRORS = 300
WARNINGS = 2000
CONTEXT = 800
OTHER_LINES = 500

# In lines.
LAST_RESULTS = 6
LAST_LINES = 3
AROUND_RESULT = 5
AROUND_FAILURE = 8
LEAST_RUN = 5  # of repeats, in an output that is not recognised


def selected(command: str, output: str, reading: Reading, host_shows: int) -> str:
    selection = Selection(command, Page(output), reading)
    if not selection.is_understood:
        text = selection.without_repetition()
        if len(text) <= host_shows:
            return text
    room = MOST
    while len(text := selection.within(room)) > MOST and room > 0:  # the marks came out longer than reckoned
        room -= max(len(text) - MOST, MOST // 10)
    return text


class Selection:
    def __init__(self, command: str, page: Page, reading: Reading) -> None:
        roles = {check.role for check in checks(command)}
        self.page = page
        self.results = [at for lines in reading.results for at in lines]
        page.claim(self.results, Part("result line", serious=True))
        self.failures = Failures(page, reading)
        if self.results or TESTS in roles:
            routine.claim_tests(page)
        routine.claim_steps(page)
        self.diagnostics = notices.diagnostics(page)
        self.errors, self.warnings = notices.errors_and_warnings(page)
        self.folded = self._fold_frames()
        self.others = page.free()

        is_check = TOOL in roles or TESTS in roles or (bool(self.results) and roles != {PROGRAM})
        has_cause = any(fault.place or "\n" in fault.message for fault in reading.faults)
        is_explained = has_cause if reading.verdict == "fail" else bool(self.results or self.diagnostics)
        self.is_understood = is_check and is_explained and not wants_detail(command)
        self.unrepeated = self._unrepeated()

    def without_repetition(self) -> str:
        everything = sum(map(len, self.page.lines)) + len(self.page.lines)
        excerpt = Excerpt(self.page, everything * MOST, longest_line=everything)
        self._keep_findings(excerpt)
        for findings in (self.errors, self.warnings):
            new = _novel(findings, plainly=True)
            excerpt.keep([at for at in finding.lines if at not in self.folded] for finding in new)
        excerpt.keep([self.unrepeated])
        return excerpt.text()

    def within(self, room: int) -> str:
        excerpt = Excerpt(self.page, room)
        self._keep_findings(excerpt)
        if self.is_understood:
            excerpt.keep(_each(reversed(self.unrepeated)), OTHER_LINES)
        else:
            excerpt.keep(zip(self.unrepeated, reversed(self.unrepeated), strict=True))
        return excerpt.text()

    def _keep_findings(self, excerpt: Excerpt) -> None:
        tests, diagnostics = self.failures.tests, self.failures.diagnostics
        distinct = sorted(_novel(tests, plainly=True) + _novel(diagnostics), key=lambda found: found.lines[0])
        errors, warnings = _novel(self.errors), _novel(self.diagnostics, few=1) + _novel(self.warnings, few=1)

        excerpt.keep(_each(reversed(self.results[-LAST_RESULTS:])), CONTEXT)
        excerpt.keep(self._details(distinct[:1], FIRST_FAILURE))
        excerpt.keep(_each(self._last_lines()), CONTEXT)
        excerpt.keep(_gists(distinct), NAMES_OF_FAILURES)
        excerpt.keep(_gists(errors), ERRORS // 2)
        excerpt.keep(_gists(reversed(errors)), ERRORS // 2)
        excerpt.keep(_gists(self.failures.mentions), NAMES_OF_FAILURES // 2)
        excerpt.keep(_gists(tests), NAMES_OF_FAILURES // 2)
        excerpt.keep(self._details(distinct[1:], LATER_FAILURE))
        excerpt.keep(_gists(distinct + errors))
        excerpt.keep(_each(reversed(self.results)))
        excerpt.keep(_gists(warnings), WARNINGS)
        excerpt.keep(self._details(errors, ONE_NOTICE), ERRORS)
        excerpt.keep(_gists(_novel(diagnostics + self.errors, plainly=True)), SIMILAR_ERRORS)
        excerpt.keep(self._context(distinct), CONTEXT)
        excerpt.keep(self._details(warnings, ONE_NOTICE), CONTEXT)

    def _details(self, findings: list[Finding], room: int) -> Iterator[list[int]]:
        return (finding.detail(self.page, self.folded, room) for finding in findings)

    def _last_lines(self) -> list[int]:
        """A tool's summary has more lines than those that give its verdict."""
        written = [at for at, line in enumerate(self.page.lines) if line]
        last = [at for at in reversed(written[-LAST_LINES:]) if at in self.others]
        if self.results:
            last += self._beside(self.results[-1], 1, AROUND_RESULT)
            last += self._beside(self.results[-1], -1, AROUND_RESULT)
        return last

    def _context(self, failures: list[Finding]) -> Iterator[list[int]]:
        """What a failing test printed stands next to its report."""
        new = set(self.unrepeated)
        for failure in failures:
            after = self._beside(max(failure.lines), 1, AROUND_FAILURE)
            before = self._beside(min(failure.lines), -1, AROUND_FAILURE)
            yield from _each(at for at in after + before if at in new)

    def _beside(self, at: int, step: int, most: int) -> list[int]:
        found = []
        for near in range(at + step, at + step * (most + 1), step):
            if near in self.others:
                found.append(near)
            elif near in self.page.parts and near not in self.results[-LAST_RESULTS:]:
                break
        return found

    def _fold_frames(self) -> set[int]:
        folded: set[int] = set()
        for lines in frames.in_libraries(self.page).values():
            folded.update(lines)
            self.page.parts.update(dict.fromkeys(lines, Part("library frame")))
        return folded

    def _unrepeated(self) -> list[int]:
        others = {at: line for at, line in self.others.items() if at not in self.folded}
        if self.is_understood:
            return sorted(novel({at: line for at, line in others.items() if not RULE.match(line)}))
        new = novel({at: self.page.lines[at] for at in others}, plainly=True)
        # A closing brace or a row of figures may look like another, and still be needed where it stands.
        new.update(at for at, line in others.items() if not any(map(str.isalpha, line)))
        kept: list[int] = []
        for is_new, group in groupby(others, key=new.__contains__):
            run = list(group)
            if is_new or len(run) < LEAST_RUN:
                kept += run
                continue
            kept.append(run.pop())
            for at in run:
                self.page.claim([at], Part("similar line"))
        return kept


def _novel(findings: list[Finding], *, plainly: bool = False, few: int = 2) -> list[Finding]:
    texts = {number: finding.text for number, finding in enumerate(findings)}
    return [findings[number] for number in sorted(novel(texts, plainly=plainly, few=few))]


def _gists(findings: Iterable[Finding]) -> Iterator[list[int]]:
    return (finding.gist for finding in findings)


def _each(lines: Iterable[int]) -> Iterator[list[int]]:
    return ([at] for at in lines)

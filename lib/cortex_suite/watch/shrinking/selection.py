"""Chooses which lines of an output to keep, the most needed first."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from ..outputs import Reading
from .excerpt import Excerpt
from .finding import Finding
from .likeness import is_table, novel
from .page import LONGEST_WHOLE
from .survey import Survey

# Allowances, in characters.
MOST = 8500
SUMMARY = 800
FIRST_FAILURE = 3000
LATER_FAILURE = 1500
GISTS_OF_FAILURES = 2500
NAMES_OF_TESTS = 2000
ERRORS_AT_EACH_END = 1500
SIMILAR_ERRORS = 300
WARNINGS = 2000
ONE_NOTICE = 500
CONTEXT = 1000
OTHER_LINES = 500
UNLIMITED = 10**12

# In lines.
LAST_RESULTS = 6
LAST_LINES = 3
LAST_STEPS = 6
AROUND_RESULT = 5
AROUND_FAILURE = 12
AROUND_ERROR = 2


def selected(command: str, output: str, reading: Reading, host_shows: int) -> str:
    survey = Survey(command, output, reading)
    selection = Selection(survey)
    if not survey.is_understood:
        if len(output) <= host_shows and not survey.is_log and is_table(output.splitlines()):
            return output
        text = selection.without_repetition()
        if len(text) <= host_shows:
            return text
    room = MOST
    while len(text := selection.within(room)) > MOST and room > 0:  # the marks came out longer than reckoned
        room -= max(len(text) - MOST, MOST // 10)
    return text


class Selection:
    def __init__(self, survey: Survey) -> None:
        self._survey = survey
        failures = survey.failures
        by_place = defaultdict(list)
        for test in failures.tests:
            by_place[test.place].append(test)
        tests = [test for alike in by_place.values() for test in _novel(alike, plainly=True, few=3)]
        self._failures = sorted(
            tests + _novel(failures.diagnostics), key=lambda found: (found.kind, found.gist[0])
        )
        self._errors = _novel(survey.errors)
        self._similar_errors = _novel(failures.diagnostics + survey.errors, plainly=True)
        self._warnings = _novel(survey.diagnostics, few=1) + _novel(survey.warnings, few=1)

    def without_repetition(self) -> str:
        survey = self._survey
        excerpt = Excerpt(survey.page, UNLIMITED, LONGEST_WHOLE)
        self._keep_findings(excerpt)
        notices = _novel(survey.errors, plainly=True) + _novel(survey.warnings, plainly=not survey.is_log)
        excerpt.keep(self._details(self._failures + notices, UNLIMITED))
        excerpt.keep([survey.unrepeated])
        return excerpt.text()

    def within(self, room: int) -> str:
        others = self._survey.unrepeated
        excerpt = Excerpt(self._survey.page, room)
        self._keep_findings(excerpt)
        if self._survey.is_understood:
            excerpt.keep(_each(reversed(others)), OTHER_LINES)
        else:
            excerpt.keep(zip(others, reversed(others), strict=True))
        return excerpt.text()

    def _keep_findings(self, excerpt: Excerpt) -> None:
        survey, failures, errors = self._survey, self._failures, self._errors

        excerpt.keep(_each(reversed(survey.results[-LAST_RESULTS:])), SUMMARY)
        excerpt.keep(self._details(failures[:1], FIRST_FAILURE))
        excerpt.keep(_each(self._last_lines()), SUMMARY)
        excerpt.keep(_gists(failures), GISTS_OF_FAILURES)
        excerpt.keep(_gists(errors), ERRORS_AT_EACH_END)
        excerpt.keep(_gists(reversed(errors)), ERRORS_AT_EACH_END)
        excerpt.keep(survey.failures.names, NAMES_OF_TESTS)

        excerpt.keep(_gists(failures))
        excerpt.keep(self._details(failures[1:], LATER_FAILURE))
        excerpt.keep(_gists(errors))
        excerpt.keep(_each(reversed(survey.results)))
        excerpt.keep(_gists(self._warnings), WARNINGS)

        excerpt.keep(self._details(errors, ONE_NOTICE), CONTEXT)
        if survey.failed:
            excerpt.keep(self._context(failures, AROUND_FAILURE), CONTEXT)
            excerpt.keep(self._context(errors, AROUND_ERROR), CONTEXT)
        excerpt.keep(_gists(self._similar_errors), SIMILAR_ERRORS)
        excerpt.keep(self._details(self._warnings, ONE_NOTICE), CONTEXT)

    def _details(self, findings: list[Finding], room: int) -> Iterator[list[int]]:
        return (finding.detail(self._survey.page, self._survey.folded, room) for finding in findings)

    def _last_lines(self) -> list[int]:
        """A tool's summary has more lines than its verdict. A run that broke off ends on its last step."""
        survey = self._survey
        if survey.failed and not survey.is_understood:
            in_warnings = {at for warning in survey.diagnostics for at in warning.lines}
            ending = reversed(survey.page.written[-LAST_STEPS:])
            return [at for at in ending if at not in survey.folded and at not in in_warnings]
        last = [at for at in reversed(survey.page.written[-LAST_LINES:]) if at in survey.others]
        for result in survey.results[-1:]:
            last += survey.beside(result, 1, AROUND_RESULT) + survey.beside(result, -1, AROUND_RESULT)
        return last

    def _context(self, findings: list[Finding], most: int) -> Iterator[list[int]]:
        """What a failing test printed stands next to its report."""
        survey = self._survey
        new = set(survey.unrepeated)
        for finding in findings:
            after = survey.beside(max(finding.lines), 1, most)
            before = survey.beside(min(finding.lines), -1, most)
            yield from _each(at for at in after + before if at in new)


def _novel(findings: list[Finding], *, plainly: bool = False, few: int = 2) -> list[Finding]:
    texts = {number: finding.text for number, finding in enumerate(findings)}
    return [findings[number] for number in sorted(novel(texts, plainly=plainly, few=few))]


def _gists(findings: Iterable[Finding]) -> Iterator[list[int]]:
    return (finding.gist for finding in findings)


def _each(lines: Iterable[int]) -> Iterator[list[int]]:
    return ([at] for at in lines)

"""Weighs the exit code and the text. A pass needs evidence, and no failure anywhere."""

import re
from bisect import bisect

from . import scan
from .commands import Check
from .programs import PROGRAM, QUIET, SCRIPT, TESTS, TOOL
from .reading import Reading
from .rules import (
    BEGUN,
    CRASH,
    EMPTY,
    FAILED,
    HINT,
    LAST_RESORT,
    LINT,
    LOAD,
    MENTION,
    PASSED,
    PASSES,
    TEST,
    Result,
)
from .scan import Sighting
from .screen import Screen

# After the last result, any of these may be the failure of a tool that no table knows.
ALARM = (
    r"(?i)(?<![\w/.-])(?<!\b0 )(?<!\b0 tests )(?<!no )"  # not in a name, nor counted as none
    r"(?:\w*errors?|\w*exception|fail(?:s|ed|ures?|ing)?|fatal|abort(?:ed)?|killed|terminated|interrupted"
    r"|timed out|denied|cannot|not (?:found|met|ok)"
    r"|(?:rc|exit(?:ed)?)(?: with)?(?: code| status)?[:= ]+[1-9]\d*)"
    r"(?![\w/-]|\.\w|[:= ]+0\b| +\|)"
)
ADJACENT = 3  # lines: runners count passes and failures this close together


class Run:
    """A command's checks, with all that is known of how they went."""

    def __init__(self, checks: list[Check], output: str, exit_code: int | None) -> None:
        # A program that comes before the real checks only prepares them.
        real = [check for check in checks if check.role != PROGRAM]
        self.checks = checks[checks.index(real[0]) :] if real else checks
        self.main = (real or checks)[-1]  # the one whose pass must be shown
        self.alone = len(checks) == 1
        self.one_tool = self.alone and self.main.role in (TESTS, TOOL)
        self.exit_code = exit_code
        self.exited_well = exit_code == 0 and all(check.zero_is_its for check in checks)
        # The code of a known tool can be believed. A script may have lost that of a step.
        self.vouched_for = self.exited_well and all(check.role != SCRIPT for check in checks)
        self.is_empty = not output or output.isspace()
        self.screen = Screen(output)
        self.results = scan.results(self.screen)
        self.test_ends = [
            (at, result) for at, result in self.results if result.tests and result.outcome != BEGUN
        ]
        self.passed_alone = self._had_last_word() and not self._says_failed()
        seen = scan.sightings(self.screen, {at for at, _ in self.results})
        self.sightings = [sighting for sighting in seen if not self._merely_printed(sighting)]

    def reading(self) -> Reading:
        name = " + ".join(dict.fromkeys(check.name for check in self.checks))
        results = [self.screen.in_output(range(at, at + 1)) for at, r in self.results if r.outcome != BEGUN]
        if not self._failed():
            return Reading("pass" if self._passed() else "none", name, None, [], results)
        causes = _causes(self.sightings)
        return Reading("fail", name, _best(causes), scan.faults(causes, self.screen), results)

    def _merely_printed(self, sighting: Sighting) -> bool:
        """Tests log errors, catch crashes and run compilers, and pass for all that."""
        at, kind = sighting.lines.start, sighting.row.kind
        if self.passed_alone and at < self.results[-1][0]:
            return True
        following = bisect(self.test_ends, at, key=lambda end: end[0])
        if following == len(self.test_ends):
            return False
        line, ended = self.test_ends[following]
        summary = self.test_ends[following : following + ADJACENT]
        if any(result.outcome == FAILED and other <= line + ADJACENT for other, result in summary):
            return False
        if ended.outcome not in PASSES:
            return False
        only_tests = self.alone and _is_for_tests(self.main) and self.main.ends_on_failure
        return self._is_inside_run(at, ended) or (only_tests and kind in (CRASH, HINT))

    def _is_inside_run(self, at: int, ended: Result) -> bool:
        following = bisect(self.results, at, key=lambda result: result[0])
        if following == 0:
            return False
        before, after = self.results[following - 1][1], self.results[following][1]
        begun_again = ended.outcome == PASSED and after.outcome == BEGUN  # so the first run died
        return before.outcome == BEGUN and before.tools == ended.tools and not begun_again

    def _had_last_word(self) -> bool:
        """A known tool ran alone, and its last result is a pass."""
        if not (self.one_tool and self.main.ends_on_failure and self.results):
            return False
        last = self.results[-1][1]
        return last.outcome == PASSED and _speaks_for(last, self.main)

    def _says_failed(self) -> bool:
        """Once a tool is known to have passed, another tool's result is only something that it printed."""
        failures = {result for _, result in self.results if result.outcome == FAILED}
        if self.vouched_for or self._had_last_word():
            return any(_speaks_for(result, check) for result in failures for check in self.checks)
        return bool(failures)

    def _failed(self) -> bool:
        if self.main.role == PROGRAM and self.exited_well:
            return False
        if self._says_failed() or (self.exit_code and self.main.code_is_its and self.main.role != PROGRAM):
            return True
        if self.vouched_for:
            return False
        if any(sighting.row.kind != HINT for sighting in self.sightings):
            return True
        # A hint is enough where a check never got as far as a pass.
        passed = any(result.outcome in PASSES for _, result in self.results)
        return bool(self.sightings) and self.main.role != PROGRAM and not (passed or self.exited_well)

    def _passed(self) -> bool:
        if self.exit_code or self._ran_no_test() or self._says_failed():
            return False
        if self.vouched_for and self.main.role != PROGRAM:
            return True
        if self.sightings or not (self.screen.whole or self.one_tool):
            return False
        if self.exited_well and self.main.role != PROGRAM:
            return True
        # A check whose failure would have stopped the rest, or shown, needs no proof of its own.
        earlier = self.checks[: self.checks.index(self.main)]
        unseen = [
            check for check in earlier if not check.guards_rest and (check.redirected or self._is_cut(check))
        ]
        # Tests that passed in a program prove the build that it had to wait for.
        last_ones = [self.main, self.checks[-1]] if self.main.guards_rest else [self.main]
        return (
            all(map(self._is_proven, unseen))
            and any(map(self._is_proven, last_ones))
            and self._ended_calmly()
        )

    def _ran_no_test(self) -> bool:
        outcomes = {result.outcome for _, result in self.test_ends}
        return any(map(_is_for_tests, self.checks)) and EMPTY in outcomes and outcomes.isdisjoint(PASSES)

    def _is_cut(self, check: Check) -> bool:
        return check.may_hide_failure(len(self.screen.lines))

    def _is_proven(self, check: Check) -> bool:
        if self.exit_code == 0 and check.zero_is_its and check.role != PROGRAM:
            return True
        if self.is_empty and check.name in QUIET and check.shows_any_output:
            return True
        outcomes = {result.outcome for _, result in self.results if _speaks_for(result, check)}
        if self._is_cut(check):
            return PASSED in outcomes and check.role in (TESTS, TOOL) and check.ends_on_failure
        return not outcomes.isdisjoint(PASSES)

    def _ended_calmly(self) -> bool:
        if not self.results:
            return True
        at, last = self.results[-1]
        rest = "\n".join(self.screen.lines[at + 1 :]).strip()
        return last.outcome != BEGUN and not (rest and re.search(ALARM, rest))


def _is_for_tests(check: Check) -> bool:
    return check.role == TESTS or "test" in check.name.lower()


def _speaks_for(result: Result, check: Check) -> bool:
    """That the tests were built does not speak for a run of them."""
    if check.role == PROGRAM:
        return result.tests
    if check.role == SCRIPT:
        return result.tests or not _is_for_tests(check)
    return check.name.startswith(result.tools) and (result.tests or check.role == TOOL)


def _causes(seen: list[Sighting]) -> list[Sighting]:
    """Without the vaguer reports where there are better, nor what failing tests logged as they went."""
    kinds = {sighting.row.kind for sighting in seen}
    last_test = max((s.lines.start for s in seen if s.row.kind == TEST), default=-1)
    vaguest = max(LINT, min(kinds, default=LAST_RESORT))
    return [
        s for s in seen if s.row.kind <= vaguest and not (s.row.kind == CRASH and s.lines.start < last_test)
    ]


def _best(seen: list[Sighting]) -> str | None:
    """A compiler's first error causes the rest. Tests run in any order, so there the order must not count."""
    if not seen:
        return None
    kind = min(sighting.row.kind for sighting in seen)
    signatures = [sighting.signature for sighting in seen if sighting.row.kind == kind]
    if kind == CRASH:  # the earlier ones were survived
        return signatures[-1]
    return min(signatures) if kind in (LOAD, TEST, MENTION, LINT) else signatures[0]

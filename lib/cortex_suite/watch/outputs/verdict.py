"""Weighs the exit code and the text. A pass needs evidence, and no failure anywhere."""

import re

from . import scan
from .commands import Check
from .programs import PROGRAM, SCRIPT, TESTS, TOOL
from .reading import Reading
from .rules import (
    BEGUN,
    CRASH,
    EMPTY,
    ERROR,
    FAILED,
    LAST_RESORT,
    LINT,
    MENTION,
    PART_PASSED,
    PASSED,
    TEST,
    Result,
)
from .scan import Sighting
from .screen import Screen

PASSES = (PASSED, PART_PASSED)
# After the last result, any of these may be the failure of a tool that no table knows.
ALARM = (
    r"(?i)(?<![\w/.-])(?<!\b0 )(?<!no )(?:\w*errors?|\w*exception|fail(?:s|ed|ures?|ing)?|fatal|abort(?:ed)?"
    r"|killed|terminated|interrupted|timed out|denied|not (?:found|met|ok)|cannot|exit(?:ed)?(?: with)?"
    r"(?: code| status)?[:= ]+[1-9]\d*)(?![\w/-]|\.\w|[:= ]+0\b| +\|)"
)


class Run:
    """A command's checks, with all that is known of how they went."""

    def __init__(self, checks: list[Check], output: str, exit_code: int | None) -> None:
        # Beside a real check, a program is a step that prepares it.
        self.checks = [check for check in checks if check.role != PROGRAM] or checks
        self.alone = len(checks) == 1
        self.exit_code = exit_code
        self.exited_well = exit_code == 0 and all(check.zero_is_its for check in checks)
        # The code of a known tool can be believed. A script may have lost that of a step.
        self.vouched_for = self.exited_well and all(check.role != SCRIPT for check in self.checks)
        self.screen = Screen(output)
        self.results = scan.results(self.screen)
        self.sightings = self._of_faults(scan.sightings(self.screen, {at for at, _ in self.results}))

    def reading(self) -> Reading:
        name = " + ".join(dict.fromkeys(check.name for check in self.checks))
        results = [self.screen.in_output(range(at, at + 1)) for at, r in self.results if r.outcome != BEGUN]
        if not self._failed():
            return Reading("pass" if self._passed() else "none", name, None, [], results)
        return Reading("fail", name, _best(self.sightings), scan.faults(self.sightings, self.screen), results)

    def _of_faults(self, seen: list[Sighting]) -> list[Sighting]:
        """Without what tests merely printed, and without last resorts where there is better."""
        kept = [sighting for sighting in seen if not self._printed_by_test(sighting)]
        if not kept and self._says_failed():
            kept = seen
        return [sighting for sighting in kept if sighting.row.kind != LAST_RESORT] or kept

    def _printed_by_test(self, sighting: Sighting) -> bool:
        at = sighting.lines.start
        ended = next((r for line, r in self.results if line > at and r.tests and r.outcome != BEGUN), None)
        if ended is None or (ended.outcome == FAILED and sighting.row.kind in (TEST, MENTION)):
            return False
        if self.alone and self.checks[0].role == TESTS:
            return ended.outcome in PASSES or sighting.row.kind != ERROR
        before = next((result for line, result in reversed(self.results) if line < at), None)
        inside_run = before is not None and before.outcome == BEGUN and before.tool == ended.tool
        only_tests = self.alone and "test" in self.checks[0].name.lower()
        return inside_run or (sighting.row.kind == CRASH and (only_tests or self.exited_well))

    def _says_failed(self) -> bool:
        failures = [result for _, result in self.results if result.outcome == FAILED]
        if self.checks[0].role != PROGRAM and (self.vouched_for or self._runner_passed()):
            return any(
                result.tool and check.name.startswith(result.tool)
                for result in failures
                for check in self.checks
            )
        return bool(failures)

    def _runner_passed(self) -> bool:
        """A lone test runner had the last word, and it was a pass."""
        if not (self.alone and self.checks[0].role == TESTS and self.results):
            return False
        last = self.results[-1][1]
        return last.outcome == PASSED and _speaks_for(last, self.checks[0])

    def _failed(self) -> bool:
        last = self.checks[-1]
        if self.exit_code and last.code_is_its and last.role != PROGRAM:
            return True
        return self._says_failed() or (bool(self.sightings) and not self.vouched_for)

    def _passed(self) -> bool:
        if self.exit_code or self._ran_no_test():
            return False
        if self.exited_well and self.checks[-1].role != PROGRAM:
            return True
        *earlier, last = self.checks
        unseen = [c for c in earlier if not c.guards_rest and (c.redirected or self._is_cut(c))]
        return all(self._reported_pass(check) for check in [*unseen, last]) and self._ended_calmly()

    def _ran_no_test(self) -> bool:
        outcomes = {result.outcome for _, result in self.results if result.tests}
        meant_to = any(check.role == TESTS or "test" in check.name.lower() for check in self.checks)
        return meant_to and EMPTY in outcomes and outcomes.isdisjoint(PASSES)

    def _is_cut(self, check: Check) -> bool:
        return check.may_hide_failure(len(self.screen.lines))

    def _reported_pass(self, check: Check) -> bool:
        outcomes = {result.outcome for _, result in self.results if _speaks_for(result, check)}
        if self._is_cut(check):
            return PASSED in outcomes and check.role in (TESTS, TOOL)
        return not outcomes.isdisjoint(PASSES)

    def _ended_calmly(self) -> bool:
        at, last = self.results[-1]
        rest = "\n".join(self.screen.lines[at + 1 :]).strip()
        return last.outcome != BEGUN and not (rest and re.search(ALARM, rest))


def _speaks_for(result: Result, check: Check) -> bool:
    if check.role == PROGRAM:
        return result.tests
    return check.role == SCRIPT or check.name.startswith(result.tool)


def _best(seen: list[Sighting]) -> str | None:
    """A compiler's first error causes the rest. Tests run in any order, so there the order must not count."""
    if not seen:
        return None
    kind = min(sighting.row.kind for sighting in seen)
    signatures = [sighting.signature for sighting in seen if sighting.row.kind == kind]
    return min(signatures) if kind in (TEST, MENTION, LINT) else signatures[0]

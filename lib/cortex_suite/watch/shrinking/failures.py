"""The faults that the readers found, each with the lines around it that belong to it."""

import re
from collections import defaultdict

from ..outputs import Fault, Reading
from .finding import Finding
from .notices import is_note_on
from .page import Page, Part

# Under -v, go test and GoogleTest stream what a test logs after such a line, and give their verdict later.
TEST_STARTS = re.compile(r"(?:=== (?:RUN|CONT|NAME)|\[ RUN +\]) +(\S+)")
TEST_ENDS = re.compile(r"\s*--- [A-Z]+: |\[ +[A-Z]+ +\] |=== ")
TEST_FAILS = re.compile(r"\s*(?:--- FAIL:|\[  FAILED  \]) ([^\s,]+)")
GUTTER = re.compile(r" *\d* \|")
SOUGHT_ABOVE = 200  # lines


class Failures:
    def __init__(self, page: Page, reading: Reading) -> None:
        self.tests: list[Finding] = []  # and crashes
        self.diagnostics: list[Finding] = []
        self.mentions: list[Finding] = []  # of failures that are reported in full elsewhere
        self._page = page
        self._logs = _logs_of_failed_tests(page)
        reports = [(lines, place, fault) for fault in reading.faults for place, lines in fault.reports]
        for lines, _, _ in reports:
            page.claim(lines, Part("", serious=True))
        longest = {fault: max(len(lines) for _, lines in fault.reports) for fault in reading.faults}
        for lines, place, fault in sorted(reports, key=lambda report: report[0].start):
            self._add(fault, place, lines, is_mention=len(lines) == 1 < longest[fault])

    def _add(self, fault: Fault, place: str, report: range, *, is_mention: bool) -> None:
        page = self._page
        said = fault.message.split("\n")
        text = f"{fault.code} {said[-1].replace(fault.place, '')}"
        head = page.starts[report.start]
        if not _is_test(fault):
            lines = [*self._lead(report, said[0], place), *report, *self._notes(report)]
            part = Part(f"more {fault.code or 'error'}", place, serious=True)
            findings = self.diagnostics
        elif is_mention:
            lines = list(report)
            part = Part("mention of a failure", serious=True)
            findings = self.mentions
        else:
            failed = TEST_FAILS.match(head)
            log = self._logs.pop(failed[1], []) if failed else []
            lines = [*log, *self._lead(report, said[-1], ""), *report]
            part = Part("more failure", place, serious=True)
            findings = self.tests
        page.parts.update(dict.fromkeys(lines, part))
        gist = [report.start]
        for wanted in (*said, place, place.rpartition(":")[0]):
            if wanted and not any(wanted in page.starts[at] for at in gist):
                gist += [at for at in lines if wanted in page.starts[at]][:1]
        findings.append(Finding(lines, gist, text))

    def _lead(self, report: range, message: str, place: str) -> list[int]:
        """Some tools name the message or the file above the lines that the readers give."""
        starts = self._page.starts
        above = range(report.start - 1, max(report.start - SOUGHT_ABOVE, -1), -1)
        if above and starts[report.start].lstrip().startswith("--> "):
            return [above[0]]
        file = place.rpartition(":")[0]
        if file and not any(file in starts[at] for at in report):
            return [at for at in above if starts[at].startswith(file)][:1]
        if not any(message in starts[at] for at in report):
            return [at for at in above if message in starts[at] and self._page.is_free(at)][:1]
        return []

    def _notes(self, report: range) -> range:
        page = self._page
        head = page.starts[report.start]
        end = report.stop
        while page.is_free(end) and (GUTTER.match(page.starts[end]) or is_note_on(head, page.starts[end])):
            end += 1
        return range(report.stop, end)


def _is_test(fault: Fault) -> bool:
    return (
        not fault.code
        and ("\n" in fault.message or "@" in fault.signature)
        and not fault.signature.startswith(("java:cannot", "rust:"))
    )


def _logs_of_failed_tests(page: Page) -> dict[str, list[int]]:
    failed = {found[1] for found in map(TEST_FAILS.match, page.starts) if found}
    logs: dict[str, list[int]] = defaultdict(list)
    running = ""
    for at, line in enumerate(page.starts if failed else []):
        if started := TEST_STARTS.match(line):
            running = started[1]
        elif TEST_ENDS.match(line):
            running = ""
        elif running in failed and page.is_free(at):
            logs[running].append(at)
    return logs

"""The faults that the readers found, each with the lines around it that belong to it."""

import re
from collections import defaultdict

from ..outputs import Fault, Reading
from ..outputs.rules import ERROR, LINT
from .finding import VALUES, Finding
from .frames import FRAME
from .notices import is_note_on
from .page import Page, Part

# Under -v, go test and GoogleTest stream what a test logs after such a line, and give their verdict later.
TEST_STARTS = re.compile(r"(?:=== (?:RUN|CONT|NAME)|\[ RUN +\]) +(\S+)")
TEST_ENDS = re.compile(r"\s*--- [A-Z]+: |\[ +[A-Z]+ +\] |=== ")
TEST_FAILS = re.compile(r"\s*(?:--- FAIL:|\[  FAILED  \]) ([^\s,]+)")
TEST_NAME = re.compile(r"\b[Tt]est\w+")
GUTTER = re.compile(r" *\d* \|")
SOUGHT_ABOVE = 200  # lines


class Failures:
    def __init__(self, page: Page, reading: Reading) -> None:
        self.tests: list[Finding] = []  # and crashes
        self.diagnostics: list[Finding] = []
        self._names: list[list[int]] = []
        mentions: list[int] = []  # of failures that are reported in full elsewhere
        self._page = page
        reports = [(lines, place, fault) for fault in reading.faults for place, lines in fault.reports]
        for lines, _, _ in reports:
            page.claim(lines, Part("", serious=True))
        self._logs = _logs_of_failed_tests(page)
        longest = {fault: max(len(lines) for _, lines in fault.reports) for fault in reading.faults}
        for lines, place, fault in sorted(reports, key=lambda report: report[0].start):
            if fault.kind in (ERROR, LINT):
                self._add_diagnostic(fault, place, lines)
            elif len(lines) == 1 < longest[fault]:
                page.parts[lines.start] = Part("mention of a failure", serious=True)
                mentions.append(lines.start)
            else:
                self._add_test(fault, place, lines)
        # Failures may be mentioned as they happen, and again in a list at the end, which says more.
        last_report = self.tests[-1].lines[-1] if self.tests else 0
        mentions.sort(key=lambda at: at < last_report)
        # For each failed test, the fewest lines that name it.
        self.names = [[at] for at in mentions] or self._names

    def _add_diagnostic(self, fault: Fault, place: str, report: range) -> None:
        lines = [*self._heading(report, place), *self._lead(report, fault), *report, *self._notes(report)]
        self._page.parts.update(
            dict.fromkeys(lines, Part(f"more {fault.code or 'error'}", place, serious=True))
        )
        text = f"{fault.code} {fault.message.replace(fault.place, '')}"
        self.diagnostics.append(
            Finding(lines, self._gist(fault, place, report, lines), text, place, fault.kind)
        )

    def _add_test(self, fault: Fault, place: str, report: range) -> None:
        starts = self._page.starts
        failed = TEST_FAILS.match(starts[report.start])
        log = self._logs.pop(failed[1], []) if failed else []
        lines = sorted({*log, *self._lead(report, fault), *report})
        self._page.parts.update(dict.fromkeys(lines, Part("more failure", place, serious=True)))
        # The cases of one test share a fault, though each has values of its own.
        values = [at for at in lines if at in log or VALUES.match(starts[at])]
        gist = self._gist(fault, place, report, lines)
        text = " ".join(starts[at] for at in values[-1:] or gist[1:] or gist)
        name = [report.start, *self._rest_of_name(report), *self._own_frame(report)]
        gist += values[-1:] + name
        self._names.append(name)
        self.tests.append(Finding(lines, list(dict.fromkeys(gist)), text, place, fault.kind))

    def _own_frame(self, report: range) -> list[int]:
        """The frame of the test itself, which may be far from where the error was raised."""
        starts = self._page.starts
        names = TEST_NAME.findall(starts[report.start])[:1]
        frames = (at for at in report[1:] if FRAME.match(starts[at]))
        return [at for at in frames for name in names if name in TEST_NAME.findall(starts[at])][:1]

    def _rest_of_name(self, report: range) -> list[int]:
        """Mocha gives each suite a line, one step further in, down to the test and a colon."""
        for at in report[1:]:
            if self._page.indent(at) <= self._page.indent(at - 1) or not self._page.indent(report.start):
                break
            if self._page.starts[at].endswith(":"):
                return list(range(report.start + 1, at + 1))
        return []

    def _gist(self, fault: Fault, place: str, report: range, lines: list[int]) -> list[int]:
        """The report's first line, and those with its message and its place."""
        starts = self._page.starts
        gist = [report.start]
        for wanted in (*fault.message.split("\n"), place, place.rpartition(":")[0]):
            if not any(wanted in starts[at] for at in gist):
                gist += [at for at in lines if wanted in starts[at]][:1]
        return gist

    def _heading(self, report: range, place: str) -> list[int]:
        """The line above that completes a diagnostic: its message, its file, or the call that led to it."""
        starts = self._page.starts
        above = range(report.start - 1, max(report.start - SOUGHT_ABOVE, -1), -1)
        file = place.rpartition(":")[0]
        if starts[report.start].lstrip().startswith("--> "):
            return list(above[:1])
        if not any(file in starts[at] for at in report):
            return [at for at in above if starts[at].startswith(file)][:1]
        return [at for at in self._free_above(report) if starts[at].endswith("required from here")][:1]

    def _lead(self, report: range, fault: Fault) -> range:
        """Some runners print the error first, and then the line that names the test."""
        starts = self._page.starts
        message = fault.message.rpartition("\n")[2]
        if any(message in starts[at] for at in report):
            return range(0)
        return range(
            next((at for at in self._free_above(report) if message in starts[at]), report.start), report.start
        )

    def _free_above(self, report: range) -> range:
        first = report.start
        while self._page.is_free(first - 1) and report.start - first < SOUGHT_ABOVE:
            first -= 1
        return range(report.start - 1, first - 1, -1)

    def _notes(self, report: range) -> range:
        page = self._page
        head = page.starts[report.start]
        end = report.stop
        while page.is_free(end) and (GUTTER.match(page.starts[end]) or is_note_on(head, page.starts[end])):
            end += 1
        return range(report.stop, end)


def _logs_of_failed_tests(page: Page) -> dict[str, list[int]]:
    failed = {found[1] for found in (TEST_FAILS.match(page.starts[at]) for at in page.written) if found}
    logs: dict[str, list[int]] = defaultdict(list)
    running = ""
    for at in page.written if failed else []:
        line = page.starts[at]
        if started := TEST_STARTS.match(line):
            running = started[1]
        elif TEST_ENDS.match(line):
            running = ""
        elif running in failed and page.is_free(at):
            logs[running].append(at)
    return logs

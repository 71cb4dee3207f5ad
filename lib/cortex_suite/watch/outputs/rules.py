"""The two kinds of row in a family's tables. A row's cue is text that every line which it matches holds."""

from collections.abc import Callable

# What a result line says.
PASSED = "passed"  # and it speaks for the tool's whole run
PART_PASSED = "part passed"  # one suite or package, of what may be several
FAILED = "failed"
EMPTY = "empty"  # no test ran
BEGUN = "begun"  # a run started, so a result is owed
PASSES = (PASSED, PART_PASSED)

# The kinds of report. A failure is named after the first kind here that it has.
ERROR = 0  # a diagnostic that stops the build
LOAD = 1  # tests that could not be loaded
TEST = 2
MENTION = 3  # of a failed test, in a list
CRASH = 4  # an uncaught error, or one that was caught and logged
LINT = 5
LAST_RESORT = 6  # a failure, with little about its cause
HINT = 7  # what any program may print when it fails, and some when they do not

LONGEST_REPORT = 400  # lines

Fields = dict[str, str]


class Result:
    """A line in which a tool sums up. Of the rows that match a line, the first one counts."""

    def __init__(
        self,
        tools: str,
        outcome: str,
        cue: str,
        pattern: str,
        *,
        tests: bool = False,
        only_if_begun: bool = False,
    ) -> None:
        self.tools = tuple(tools.split(", "))  # how the names of the checks that print it start
        self.outcome = outcome
        self.cue = cue
        self.pattern = pattern
        self.tests = tests  # of a test run, not of a build
        self.only_if_begun = only_if_begun  # for a line too plain to mean anything alone


class Report:
    """The lines that report one fault.

    Patterns capture `code`, `message`, `symbol`, `raised` (an exception's class, where the message lacks it),
    `test`, `file` and `line`. Each comes from the first pattern that has it: the head, then the details.
    """

    def __init__(
        self,
        kind: int,
        prefix: str,
        cue: str,
        head: str,
        *details: str,
        until: str = r"\S|$",
        above: str = "",
        innermost_last: bool = False,
        complete: Callable[[Fields, list[str], int], Fields | None] | None = None,
    ) -> None:
        self.kind = kind
        self.prefix = prefix  # of its signatures
        self.cue = cue
        self.head = head  # its first line
        self.details = details  # sought in all of its lines, outside libraries' frames
        self.until = until  # the first line that is no longer part of it
        self.above = above  # the nearest such line before it has more fields; if adjacent, it is part of it
        self.innermost_last = innermost_last  # so a detail's last match counts, not its first
        # For what patterns cannot say. Given the fields, all lines and the head's index; None drops it.
        self.complete = complete


def test_run(tools: str, *rows: tuple[str, str, str]) -> list[Result]:
    return [Result(tools, *row, tests=True) for row in rows]


def tool_run(tools: str, *rows: tuple[str, str, str]) -> list[Result]:
    return [Result(tools, *row) for row in rows]


def needing(field: str) -> Callable[[Fields, list[str], int], Fields | None]:
    """For a head that other text has too: it is a report only if its details gave this field."""
    return lambda fields, lines, at: fields if field in fields else None


FILE = r"(?P<file>(?:[A-Za-z]:)?[^\s:()]+)"
PLACE = FILE + r":(?P<line>\d+)(?::\d+)?"
MESSAGE = r"(?P<message>.+)"
FIRST_LINE_BELOW = r"\A.*\n+ *" + MESSAGE
SOME = r"[1-9]\d*"


def place_in(suffixes: str) -> str:
    return rf"(?P<file>(?:[A-Za-z]:)?[^\s:][^:]*\.(?:{suffixes})):(?P<line>\d+)(?::\d+)?"

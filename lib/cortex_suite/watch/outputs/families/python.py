"""pytest, unittest, mypy, pyright, ruff, flake8, pylint, black, tox, and tracebacks."""

from ..rules import (
    BEGUN,
    CRASH,
    EMPTY,
    ERROR,
    FAILED,
    FILE,
    LAST_RESORT,
    LINT,
    LOAD,
    LONGEST_REPORT,
    MENTION,
    MESSAGE,
    PASSED,
    SOME,
    TEST,
    Fields,
    Report,
    Result,
    needing,
    place_in,
    test_run,
    tool_run,
)

SOURCE = place_in("pyi?|ipynb")
FRAME = r'^[E |]*File "(?P<file>[^"]+)", line (?P<line>\d+)'
# The first line that is not indented, after a frame.
RAISED = r"^  .*\n(?P<message>[A-Za-z_][\w.]*(?:: .*)?)$"
PYTEST_SUMMARY = r"=* ?(?=(?:\d+ [a-z ]+(?:, )?)+ in [\d.]+s)"
PYTEST_DETAILS = (
    r"^E +(?P<message>(?:Syntax|Indentation|Tab)Error: .+)",
    r"^(?!E(?: |$)).*\nE +" + MESSAGE,  # the first of a run of such lines
    r'^E +File "(?P<file>[^"]+)", line (?P<line>\d+)$',
    r"^(?P<file>\S+\.py):(?P<line>\d+):",
    RAISED,
    FRAME,
)
PYTEST_END = r"={3,} |-{3,} (?:Captured|generated|coverage)|_+ (?!_ )\S.* _+$"


def _with_exception(fields: Fields, lines: list[str], at: int) -> Fields | None:
    """A traceback's last line is its first that is not indented. One that led to another is dropped."""
    below = lines[at + 1 : at + LONGEST_REPORT]
    end = next((n for n, line in enumerate(below) if not line.startswith(" ")), None)
    if end is None:
        return fields
    if any("above exception" in line for line in below[end : end + 3]):
        return None
    return {**fields, "message": below[end]}


def _named_as_in_heading(fields: Fields, lines: list[str], at: int) -> Fields:
    """pytest's summary spells a test another way, and cuts its message to fit the terminal."""
    message = fields.get("message", "")
    if message.endswith("...") and "assert " not in message:
        message = ""
    return {**fields, "message": message, "test": fields["test"].replace("::", ".")}


RESULTS = [
    *test_run(
        "pytest",
        (FAILED, " failed", PYTEST_SUMMARY + r".*\b\d+ failed"),
        (FAILED, " error", PYTEST_SUMMARY + r".*\b\d+ error"),
        (FAILED, "%]", r"(?:\S+\.py )?[.sxX]*[FE][.sxXFE]* +\[ *\d+%\]"),
        (FAILED, "!!! ", r"!+ (?:Interrupted|KeyboardInterrupt|_pytest\.outcomes\.Exit)"),
        (FAILED, "Required test coverage", r"(?:FAIL|ERROR:) Required test coverage"),
        (PASSED, " passed", PYTEST_SUMMARY + r".*\b\d+ passed"),
        (EMPTY, "no tests ran", r"=* ?no tests ran in"),
        (EMPTY, "ed in ", PYTEST_SUMMARY),
        (BEGUN, "test session starts", r"=+ test session starts"),
    ),
    *test_run(
        "unittest",
        (FAILED, "FAILED (", r"FAILED \((?:failures|errors|unexpected successes|skipped)="),
        (EMPTY, "Ran 0 tests", r"Ran 0 tests in"),
        (BEGUN, "Ran ", r"Ran \d+ tests? in "),
    ),
    Result("unittest", PASSED, "OK", r"OK(?: \(\w.*=\d+\))?$", tests=True, only_if_begun=True),
    *tool_run(
        "mypy",
        (FAILED, "Found ", r"Found \d+ errors? in \d+ files? \("),
        (PASSED, "Success: ", r"Success: no issues found"),
    ),
    *tool_run(
        "pyright",
        (FAILED, " warning", SOME + r" errors?, \d+ warnings?, \d+ (?:info|note)"),
        (PASSED, "0 errors, ", r"0 errors, \d+ warnings?, \d+ (?:info|note)"),
    ),
    *tool_run(
        "ruff",
        (PASSED, "All checks passed!", r"All checks passed!"),
        (PASSED, " 0 remaining", r"Found \d+ errors? \(\d+ fixed, 0 remaining"),
        (FAILED, "Found ", r"Found \d+ errors?(?: \(\d+ fixed.*)?\.$"),
        (FAILED, "would be reformatted", r"\d+ files? would be reformatted"),
        (PASSED, "already formatted", r"\d+ files? already formatted"),
    ),
    *tool_run("pylint", (PASSED, "rated at 10.00", r"Your code has been rated at 10\.00")),
    *tool_run("black", (PASSED, "left unchanged", r"\d+ files? would be left unchanged")),
    *tool_run(
        "tox",
        (FAILED, "evaluation failed", r" +evaluation failed :\("),
        (PASSED, "congratulations", r" +congratulations :\)"),
    ),
]

REPORTS = [
    Report(
        LOAD,
        "python",
        "ERROR collecting",
        r"_+ ERROR collecting ",
        *PYTEST_DETAILS,
        until=PYTEST_END,
        innermost_last=True,
    ),
    Report(
        TEST,
        "python",
        "_ ",
        r"_+ (?:ERROR at \w+ of )?(?P<test>(?:\w+\.)*test\w*)(?:\[.*\]| .*)? _+$",
        *PYTEST_DETAILS,
        complete=needing("message"),
        until=PYTEST_END,
        innermost_last=True,
    ),
    Report(
        LOAD,
        "python",
        "while loading conftest",
        r"ImportError while loading conftest",
        *PYTEST_DETAILS,
        until="$",
        innermost_last=True,
    ),
    *(
        Report(
            MENTION,
            "python",
            word,
            word + r"(?P<file>\S+\.py)::(?P<test>[\w:.]+)(?:\[.*?\])?(?: - (?P<message>.+))?$",
            complete=_named_as_in_heading,
        )
        for word in ("FAILED ", "ERROR ")
    ),
    Report(
        MENTION,
        "python",
        " FAILED",
        r"\S+\.py::(?P<test>[\w:]+)(?:\[.*\])? FAILED\b",
        complete=_named_as_in_heading,
    ),
    # What `| tail` leaves of a report.
    Report(
        LAST_RESORT,
        "python",
        "E   ",
        r"E {3,}(?P<message>assert .+|[\w.]+(?:Error|Exception): .+)",
        until="[^E]",
    ),
    Report(LAST_RESORT, "python", "ERROR ", r"ERROR (?P<file>\S+\.py)(?: - (?P<message>.+))?$"),
    *(
        Report(
            TEST,
            "python",
            word,
            word + r"(?P<test>\w+) \([\w.]+\)",
            RAISED,
            FRAME,
            until=r"={70}|FAIL: |ERROR: ",
            innermost_last=True,
        )
        for word in ("FAIL: ", "ERROR: ")
    ),
    Report(
        CRASH,
        "python",
        "Exception Group Traceback",
        r" +\+ Exception Group Traceback",
        r"^ {4,}\| (?P<message>[A-Za-z_][\w.]*(?:: .*)?)$",
        FRAME,
        innermost_last=True,
    ),
    Report(
        CRASH,
        "python",
        "Traceback (most",
        r".*Traceback \(most recent call last\):$",
        FRAME,
        innermost_last=True,
        complete=_with_exception,
    ),
    Report(
        CRASH, "python", '  File "', FRAME + "$", complete=_with_exception
    ),  # a script that does not parse
    Report(
        CRASH, "python", "Fatal Python error", r"Fatal Python error: " + MESSAGE, FRAME, until="Extension"
    ),
    Report(
        ERROR,
        "mypy",
        ": error:",
        SOURCE + r"(?::\d+:\d+)?: error:",
        r"(?s): error:\s(?P<message>.+?)(?:  |\n)\[(?P<code>[a-z-]+)\]$",
        ": error: " + MESSAGE,
        until=r"\S+:\d+:|$",
    ),
    Report(
        ERROR,
        "pyright",
        " - error: ",
        " *" + SOURCE + r" - error: (?P<message>.+?)(?: \(report\w+\))?$",
        r"\((?P<code>report\w+)\)$",
        until=r"(?!\s{3})",
    ),
    Report(ERROR, "pylint", ": E", SOURCE + r": (?P<code>[EF]\d{4}): (?P<message>.+) \([a-z-]+\)$"),
    Report(LINT, "pylint", ".py:", SOURCE + r": (?P<code>[CRWF]\d{4}): (?P<message>.+) \([a-z-]+\)$"),
    # ruff and flake8 share their codes. Those for what cannot run come before those for style.
    Report(ERROR, "python", ": F82", SOURCE + r": (?P<code>F82\d) " + MESSAGE),
    Report(ERROR, "python", "F82", r"(?P<code>F82\d) " + MESSAGE, r"^ *--> " + SOURCE, until="$"),
    Report(
        ERROR,
        "python",
        "invalid-syntax",
        rf"(?:{SOURCE}: )?(?P<code>invalid-syntax): " + MESSAGE,
        r"^ *--> " + SOURCE,
        until="$",
    ),
    Report(LINT, "python", ".py:", SOURCE + r": (?P<code>[A-Z]+\d{3,4}) (?:\[\*\] )?" + MESSAGE),
    Report(
        LINT,
        "python",
        " --> ",
        r" *--> " + SOURCE,
        until="$",
        above=r"(?P<code>[A-Z]+\d{3,4}|unformatted):? (?:\[\*\] )?" + MESSAGE,
    ),
    Report(LINT, "python", "ould reformat", r"[Ww]ould (?P<message>reformat):? " + FILE),
]

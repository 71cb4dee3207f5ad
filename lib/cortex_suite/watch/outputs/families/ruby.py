"""RSpec, Minitest, test-unit, RuboCop, and uncaught exceptions."""

from ..rules import (
    BEGUN,
    CRASH,
    EMPTY,
    ERROR,
    FAILED,
    LAST_RESORT,
    LINT,
    LOAD,
    MESSAGE,
    PASSED,
    PLACE,
    SOME,
    TEST,
    Fields,
    Report,
    needing,
    test_run,
    tool_run,
)

FRAME = r"^\s+(?:# |from )?(?P<file>[^\s:]+\.rb):(?P<line>\d+)"
OFFENCE = r"(?:\[Correctable\] )?(?P<code>\w+/[\w/]+): " + MESSAGE
MINITEST_CASE = r"\A.*\n[\w:]+#(?P<test>.+?)"


def _if_rspec(fields: Fields, lines: list[str], at: int) -> Fields | None:
    """Other runners number their failures the same way, and so does RSpec its pending examples."""
    is_failure = any(line.lstrip().startswith(("Failure/Error", "Got ")) for line in lines[at + 1 : at + 2])
    return fields if is_failure else None


RESULTS = [
    *test_run(
        "rspec",
        (FAILED, " example", rf"\d+ examples?, (?:{SOME} failure|.* errors? occurred)"),
        (EMPTY, "0 examples", r"0 examples, "),
        (PASSED, " 0 failures", r"\d+ examples?, 0 failures"),
    ),
    *test_run(
        "minitest",
        (FAILED, " assertions, ", rf"\d+ (?:runs|tests), \d+ assertions, .*\b{SOME} (?:failures|errors)"),
        (EMPTY, " assertions, ", r"0 (?:runs|tests), "),
        (PASSED, " assertions, ", r"\d+ (?:runs|tests), \d+ assertions, 0 failures"),
        (BEGUN, "# Running", r"# Running"),
    ),
    *tool_run(
        "rubocop",
        (
            PASSED,
            " inspected, ",
            r"\d+ files? inspected, (?:no offenses|(\d+) offenses? detected, \1 offenses? corrected)",
        ),
        (FAILED, " inspected, ", r"\d+ files? inspected, "),
    ),
    *tool_run("ruby -c", (PASSED, "Syntax OK", r"Syntax OK")),
]

REPORTS = [
    Report(
        TEST,
        "ruby",
        ") ",
        r"  \d+\) (?P<test>.+)",
        r"^ +(?P<raised>[A-Z][\w:]+):\n +" + MESSAGE,
        r"^ +Failure/Error:.*\n(?:.+\n)*?\n +" + MESSAGE,
        r"^ +Failure/Error:.*\n +" + MESSAGE,
        FRAME,
        until=r"\S",
        complete=_if_rspec,
    ),
    Report(
        LOAD,
        "ruby",
        "An error occurred ",
        r"An error occurred (?:while loading|in a)",
        r"^(?P<raised>[A-Z][\w:]+):\n +" + MESSAGE,
        r"^# " + PLACE,
        until=r"Finished|No examples",
    ),
    Report(LAST_RESORT, "ruby", "rspec ./", r"rspec " + PLACE + r" # (?P<symbol>.+)"),
    Report(
        TEST,
        "ruby",
        "Failure:",
        r" *(?:\d+\) )?Failure:$",
        MINITEST_CASE + r" \[" + PLACE + r"\]:\n" + MESSAGE,
        until="$",
    ),
    Report(
        TEST,
        "ruby",
        "Error:",
        r" *(?:\d+\) )?Error:$",
        MINITEST_CASE + r":\n" + MESSAGE,
        FRAME,
        until="$",
        complete=needing("test"),
    ),
    Report(
        TEST,
        "ruby",
        "Failure: ",
        r"Failure: (?P<test>.+?)\([\w:]+\)",
        rf"^{PLACE}:in ",
        r"^(?!Failure: |\S+:\d+:in )(?P<message>\S.*)",
        until="={20}",
    ),
    Report(
        TEST,
        "ruby",
        "Error: ",
        r"Error: (?P<test>.+?)\([\w:]+\): " + MESSAGE,
        rf"^{PLACE}:in ",
        until="={20}",
    ),
    Report(ERROR, "rubocop", ": Lint/Syntax", PLACE + r": [EF]: " + OFFENCE, until=""),
    Report(LINT, "rubocop", "/", r"(?=\S+: [CWEF]: )" + PLACE + r": [CWEF]: " + OFFENCE, until=""),
    Report(
        CRASH,
        "ruby",
        ":in ",
        r"(?!.*syntax error)\S+:\d+:in [`'].*?': (?P<message>.+) \((?P<raised>[A-Z][\w:]+)\)$",
        r"^(?:\s+from )?(?P<file>\S+?):(?P<line>\d+):in ",
        until=r"(?!\s|Did you)",
    ),
    Report(
        ERROR,
        "ruby",
        "syntax error",
        r"(?:.*: )?" + PLACE + r": (?P<message>syntax error.*?)(?: \(SyntaxError\))?$",
    ),
]

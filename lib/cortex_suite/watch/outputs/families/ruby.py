"""RSpec, Minitest, test-unit, RuboCop, and uncaught exceptions."""

from ..rules import (
    BEGUN,
    CRASH,
    EMPTY,
    ERROR,
    FAILED,
    LAST_RESORT,
    LINT,
    MESSAGE,
    PASSED,
    PLACE,
    SOME,
    TEST,
    Fields,
    Report,
    needing,
    place_in,
    test_run,
    tool_run,
)

FRAME = r"^\s+(?:# |from )?(?P<file>[^\s:]+\.rb):(?P<line>\d+)"
OFFENCE = r"(?:\[Correctable\] )?(?P<code>\w+/[\w/]+): " + MESSAGE
MINITEST_CASE = r"\A.*\n[\w:]+#(?P<test>.+?)"


def _with_class(fields: Fields, lines: list[str], at: int) -> Fields:
    """Ruby prints an exception's class apart from its message."""
    return (
        {**fields, "message": f"{fields.pop('raised')}: {fields['message']}"}
        if "raised" in fields
        else fields
    )


def _if_rspec(fields: Fields, lines: list[str], at: int) -> Fields | None:
    """Other runners number their failures the same way, and so does RSpec its pending examples."""
    is_failure = any(line.lstrip().startswith(("Failure/Error", "Got ")) for line in lines[at + 1 : at + 2])
    return _with_class(fields, lines, at) if is_failure else None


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
        ERROR,
        "ruby",
        "An error occurred ",
        r"An error occurred (?:while loading|in a)",
        r"^(?P<raised>[A-Z][\w:]+):\n +" + MESSAGE,
        r"^# " + PLACE,
        until=r"Finished|No examples",
        complete=_with_class,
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
    Report(ERROR, "rubocop", ": Lint/Syntax", PLACE + r": [EF]: " + OFFENCE, until=""),
    Report(LINT, "rubocop", "/", r"(?=\S+: [CWEF]: )" + PLACE + r": [CWEF]: " + OFFENCE, until=""),
    Report(
        CRASH,
        "ruby",
        ":in ",
        r"(?:<internal:\S+>|(?P<file>[^\s:]+)):(?P<line>\d+):in [`'].*?': (?P<message>.+) \((?P<raised>[A-Z][\w:]+)\)$",
        complete=_with_class,
        until=r"(?!\s|Did you)",
    ),
    Report(
        ERROR,
        "ruby",
        "syntax error",
        r"(?:\S+: )?" + place_in("rb") + r": (?P<message>syntax error.*?)(?: \(SyntaxError\))?$",
    ),
]

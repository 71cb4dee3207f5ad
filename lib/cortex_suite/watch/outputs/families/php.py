"""php -l, PHPUnit, Pest, PHPStan, Psalm, PHP_CodeSniffer, and fatal errors."""

from ..rules import (
    BEGUN,
    CRASH,
    EMPTY,
    ERROR,
    FAILED,
    FIRST_LINE_BELOW,
    LINT,
    LONGEST_REPORT,
    MESSAGE,
    PART_PASSED,
    PASSED,
    PLACE,
    TEST,
    Fields,
    Report,
    needing,
    test_run,
    tool_run,
)

AT_PLACE = r"(?:, called)? in (?P<file>\S+?)(?::| on line )(?P<line>\d+)"


def _unless_only_noted(fields: Fields, lines: list[str], at: int) -> Fields | None:
    """PHPUnit lists risky, skipped and incomplete tests just as it does those that failed."""
    above = reversed(lines[max(at - LONGEST_REPORT, 0) : at])
    heading = next((line for line in above if line.startswith(("There was ", "There were "))), "failure")
    return fields if "failure" in heading or "error" in heading else None


RESULTS = [
    *test_run(
        "phpunit, pest, paratest",
        (FAILED, "FAILURES!", r"FAILURES!$"),
        (FAILED, "ERRORS!", r"ERRORS!$"),
        (FAILED, "Tests: ", r"Tests: \d+, Assertions: .*(?:Failures|Errors): "),
        (FAILED, "  Tests: ", r"  Tests: .*\d+ failed"),
        (EMPTY, "No tests executed", r"No tests executed"),
        (PASSED, "OK (", r"OK \(\d+ tests?, \d+ assertion"),
        (PASSED, "OK, but ", r"OK, but "),
        (PASSED, "  Tests: ", r"  Tests: .*\d+ passed"),
        (BEGUN, "PHPUnit ", r"PHPUnit \d"),
    ),
    *tool_run(
        "php -l",
        (FAILED, "Errors parsing ", r"Errors parsing "),
        (PART_PASSED, "No syntax errors", r"No syntax errors detected"),
    ),
    *tool_run(
        "phpstan",
        (FAILED, "[ERROR] Found ", r" *\[ERROR\] Found \d+ error"),
        (PASSED, "[OK] No errors", r" *\[OK\] No errors"),
    ),
    *tool_run(
        "psalm", (FAILED, " found", r"\d+ errors? found"), (PASSED, "No errors found", r" *No errors found!")
    ),
    *tool_run("phpcs", (FAILED, "FOUND ", r"FOUND \d+ ERROR")),
]

REPORTS = [
    Report(
        TEST,
        "php",
        "::",
        r"\d+\) [\w\\]+::(?P<test>\w+)",
        FIRST_LINE_BELOW,
        "^" + PLACE + "$",
        until=r"--$|There w",
        complete=_unless_only_noted,
    ),
    Report(
        TEST,
        "php",
        " FAILED ",
        r" +FAILED +[\w\\]+ > (?P<test>.+?)(?:  +\w+)?$",
        FIRST_LINE_BELOW,
        r"^ +at " + PLACE,
        until=r" *\u2500",
    ),
    Report(
        TEST,
        "php",
        " \u2718 ",
        r" \u2718 (?P<test>.+?)(?: \[[\d.]+ ms\])?$",
        r"^ +\u2502 " + MESSAGE,
        rf"\u2502 {PLACE}$",
        until=r"(?! +[\u2502\u2510\u251c])",
        complete=needing("message"),
    ),
    Report(ERROR, "php", "Parse error: ", r"(?:PHP )?Parse error: +(?P<message>.+?)" + AT_PLACE),
    Report(
        CRASH,
        "php",
        "Fatal error: ",
        r"(?:.*PHP )?Fatal error: +(?:Uncaught )?(?P<message>.+?)" + AT_PLACE,
        until=r"(?!Stack trace|#\d|  thrown)",
    ),
    Report(
        ERROR, "psalm", "ERROR: ", r"ERROR: (?P<code>\w+) - " + PLACE + r" - (?P<message>.+?)(?: \(see .*)?$"
    ),
    Report(
        ERROR,
        "phpstan",
        "  Line  ",
        r" +Line +(?P<file>\S+\.php)",
        r"^ +:?(?P<line>\d+) +(?P<message>.+(?:\n {8,}[\w$].*)*)",
        until="$",
    ),
    Report(
        LINT,
        "phpcs",
        "| ERROR ",
        r" *(?P<line>\d+) \| ERROR +\| (?:\[.\] )?" + MESSAGE,
        until=r"(?! +\|)",
        above=r"FILE: (?P<file>.+)",
    ),
]

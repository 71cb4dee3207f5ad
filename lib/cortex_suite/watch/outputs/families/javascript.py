"""tsc, eslint, biome, prettier, the bundlers, the test runners, and uncaught errors in Node, Deno and Bun."""

from ..rules import (
    BEGUN,
    CRASH,
    EMPTY,
    ERROR,
    FAILED,
    FILE,
    FIRST_LINE_BELOW,
    LAST_RESORT,
    LINT,
    LOAD,
    LONGEST_REPORT,
    MENTION,
    MESSAGE,
    PART_PASSED,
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

FRAME = r"^ *(?:at|\u276f) (?:.*[ (])?(?:file://)?(?P<file>(?:node:|[A-Za-z]:)?[^\s:()]+):(?P<line>\d+):\d+"
THROWN = r"(?P<message>(?:[A-Z]\w*)?(?:Error|Exception)(?: \[\w+\])?: .+|\w+ \[\w*Error\]: .+)"
TS_ERROR = r"error (?P<code>TS\d+): " + MESSAGE
ESLINT_ERROR = r" +(?P<line>\d+):\d+ +error +(?P<message>\S.*?)"
MARKED_TEST = r"(?P<symbol>.+?)(?: \(?\d+ ?ms\)?)?$"
LINTED_FILE = r"(?P<file>\S.*\.\w+)$"


def _if_it_has_a_stack(fields: Fields, lines: list[str], at: int) -> Fields | None:
    """Any tool may start a line with `Error:`."""
    return fields if any(line.startswith("    at ") for line in lines[at : at + 20]) else None


def _unless_only_a_suite(fields: Fields, lines: list[str], at: int) -> Fields | None:
    return None if fields.get("message", "").endswith(("subtest failed", "subtests failed")) else fields


def _with_shared_error(fields: Fields, lines: list[str], at: int) -> Fields:
    """Vitest lists the tests that failed alike, and then their error once."""
    below = lines[at + 1 : at + LONGEST_REPORT]
    return {"message": next((line for line in below if not line.startswith(" FAIL ")), ""), **fields}


RESULTS = [
    *test_run(
        "jest",
        (FAILED, " failed", r"(?:Tests|Test Suites): +\d+ failed"),
        (FAILED, "FAIL ", r"FAIL \S+\.[cm]?[jt]sx?\b"),
        (FAILED, "threshold", r"Jest: .*coverage threshold"),
        (PASSED, "Tests: ", r"Tests: .*\d+ passed"),
        (EMPTY, "Tests: ", r"Tests: .*\d+ total"),
        (EMPTY, "No tests found", r"No tests found"),
    ),
    *test_run(
        "vitest",
        (FAILED, " failed", r" *(?:Test Files|Tests)  \d+ failed"),
        (FAILED, "Errors  ", r" *Errors  \d+ error"),
        (PASSED, "Tests  ", r" *Tests  \d+ passed"),
        (EMPTY, "Tests  ", r" *Tests  (?:no tests|\d+ skipped)"),
        (EMPTY, "No test files found", r"No test files found"),
        (BEGUN, " RUN  v", r" RUN  v\d"),
    ),
    *test_run(
        "mocha",
        (FAILED, " failing", r" +\d+ failing$"),
        (EMPTY, " 0 passing", r" +0 passing \("),
        (PART_PASSED, " passing (", r" +\d+ passing \("),
    ),
    *test_run(
        "jasmine",
        (FAILED, " failure", rf"\d+ specs?, {SOME} failure"),
        (PASSED, " 0 failures", SOME + r" specs?, 0 failures"),
        (EMPTY, "No specs found", r"No specs found"),
    ),
    *test_run(
        "node --test",
        (FAILED, " fail ", rf"[#\u2139] fail {SOME}$"),
        (FAILED, " cancelled ", rf"[#\u2139] cancelled {SOME}$"),
        (EMPTY, " pass 0", r"[#\u2139] pass 0$"),
        (PART_PASSED, " pass ", r"[#\u2139] pass \d+$"),
    ),
    *test_run(
        "playwright",
        (FAILED, " failed", r"  \d+ failed$"),
        (PART_PASSED, " passed (", r"  \d+ passed \([\d.]+m?[sm]?\)$"),
    ),
    *test_run(
        "ava",
        (FAILED, " failed", r"  \d+ tests? failed$"),
        (PART_PASSED, " passed", r"  \d+ tests? passed$"),
    ),
    *test_run(
        "bun",
        (FAILED, " fail", rf" +{SOME} fail$"),
        (EMPTY, " 0 pass", r" +0 pass$"),
        (PART_PASSED, " pass", r" +\d+ pass$"),
    ),
    *test_run(
        "deno",
        (FAILED, "FAILED | ", r"FAILED \| \d+ passed"),
        (EMPTY, "ok | 0 ", r"ok \| 0 passed"),
        (PASSED, "ok | ", r"ok \| \d+ passed"),
    ),
    *tool_run(
        "tsc",
        (FAILED, "Found ", rf"Found {SOME} errors? in "),
        (PASSED, "Found 0 errors", r".*Found 0 errors\."),
    ),
    *tool_run(
        "eslint",
        (FAILED, " problem", rf"\u2716 \d+ problems? \({SOME} error"),
        (FAILED, "too many warnings", r"ESLint found too many warnings"),
        (PART_PASSED, "(0 errors", r"\u2716 \d+ problems? \(0 errors"),
    ),
    *tool_run("biome", (PART_PASSED, "Checked ", rf"Checked {SOME} files? in ")),
    *tool_run(
        "prettier",
        (FAILED, "Code style issues", r"\[warn\] Code style issues"),
        (PASSED, "Prettier code style", r"All matched files use Prettier"),
    ),
    *tool_run(
        "vite",
        (FAILED, "Build failed", r". Build failed in "),
        (PASSED, " built in ", r"\u2713 built in "),
    ),
    *tool_run("esbuild", (PASSED, " Done in ", r"\u26a1\ufe0f? Done in ")),
    *tool_run(
        "webpack",
        (FAILED, " compiled with ", r"webpack .*compiled with \d+ error"),
        (PASSED, " compiled ", r"webpack .*compiled (?:successfully|with \d+ warning)"),
    ),
    *tool_run(
        "next",
        (FAILED, "Failed to compile", r"Failed to compile"),
        (PART_PASSED, "Compiled successfully", r" *(?:\u2713 )?Compiled successfully"),
    ),
]

REPORTS = [
    Report(ERROR, "ts", "): error TS", r"(?:\S+: +)?(?P<file>[^:]+?)\((?P<line>\d+),\d+\): " + TS_ERROR),
    Report(ERROR, "ts", "error TS", rf"(?:{PLACE} - )?" + TS_ERROR, until=r"[^\s\d]"),
    Report(ERROR, "ts", " [ERROR]: ", r"(?:error: )?(?P<code>TS\d+) \[ERROR\]: " + MESSAGE, FRAME, until="$"),
    Report(ERROR, "ts", "Type error: ", r"Type error: " + MESSAGE, above=PLACE + "$"),
    Report(
        ERROR, "eslint", " no-undef", ESLINT_ERROR + r"  +(?P<code>no-undef)$", until="", above=LINTED_FILE
    ),
    Report(
        LINT,
        "eslint",
        "  error  ",
        ESLINT_ERROR + r"(?:  +(?P<code>[\w@/-]+))?$",
        until="",
        above=LINTED_FILE,
    ),
    Report(
        LINT,
        "biome",
        " \u2501\u2501",
        PLACE + r" (?P<code>lint/\S+|parse) ",
        r"^ +[\u00d7\u2716] " + MESSAGE,
        until=r"\S",
        complete=needing("message"),
    ),
    Report(LINT, "prettier", "[warn] ", r"\[warn\] (?P<file>\S+\.\w+)$"),
    Report(
        ERROR, "js", "\u2718 [ERROR] ", r"\u2718 \[ERROR\] " + MESSAGE, r"^ +" + PLACE + ":$", until=r"\S"
    ),
    Report(ERROR, "js", ": ERROR: ", PLACE + r": ERROR: " + MESSAGE),
    Report(
        ERROR,
        "js",
        "error during build",
        r"error during build:",
        r"^\S+: ERROR: " + MESSAGE,
        FIRST_LINE_BELOW,
        "^" + PLACE + ": ERROR",
        until="$",
    ),
    Report(
        ERROR,
        "js",
        "ERROR",
        r"ERROR(?:\[\w+\])? in " + FILE + r"(?: (?P<line>\d+):)?",
        r"\A.*\n(?P<message>.+?)(?: in '.*)?$",
        until="$",
    ),
    # jest
    Report(
        LOAD,
        "js",
        "Test suite failed",
        r"  \u25cf Test suite failed to run",
        r"^ +" + THROWN,
        FIRST_LINE_BELOW,
        FRAME,
        until=r" {0,2}\S",
    ),
    Report(
        TEST,
        "js",
        "  \u25cf ",
        r"  \u25cf (?!Console$|Validation |Deprecation )(?P<test>.+)",
        r"\A.*\n+ *(?P<message>.+?)(?: // .*)?$",
        FRAME,
        until=r" {0,2}\S",
    ),
    # vitest
    Report(
        TEST,
        "js",
        " FAIL  ",
        r" FAIL  .*? > (?P<test>.+)",
        FIRST_LINE_BELOW,
        FRAME,
        until="\u23af",
        complete=_with_shared_error,
    ),
    Report(LOAD, "js", " FAIL  ", r" FAIL  \S+ \[ ", FIRST_LINE_BELOW, FRAME, until="\u23af"),
    Report(
        LOAD,
        "js",
        "\u23af Un",
        r"\u23af+ (?:Unhandled Rejection|Uncaught Exception) ",
        FIRST_LINE_BELOW,
        FRAME,
        until="\u23af",
    ),
    # playwright, then mocha, then jasmine
    Report(
        TEST,
        "js",
        " \u203a ",
        r"  \d+\) (?:\[.*\] \u203a )?" + PLACE + r" \u203a (?P<test>.+?)[ \u2500]*$",
        r"\A.*\n+ *(?P<message>.+?)(?: // .*)?$",
        until=r" {0,2}\S",
    ),
    Report(
        TEST,
        "js",
        ") ",
        r"  \d+\) \S",
        r"^ +(?P<test>\S.*):\n+ +" + THROWN,
        FRAME,
        until=r"[^\s\d+-]",
        complete=needing("message"),
    ),
    Report(
        TEST,
        "js",
        ") ",
        r"\d+\) (?P<test>(?![\w\\]+::|\w+\([\w.]+\)$).+)",
        r"^  Message:\n +" + MESSAGE,
        FRAME,
        complete=needing("message"),
    ),
    # Node's runner, with TAP and with the spec reporter
    Report(
        TEST,
        "js",
        "not ok ",
        r" *not ok \d+ - (?P<test>(?!.*# TODO).+)",
        r"^ +error: (?:\|-\n +|['\"])(?P<message>.+?)['\"]?$",
        r"^ +location: '" + PLACE,
        until=r" *\.\.\.$|\S",
        complete=_unless_only_a_suite,
    ),
    Report(
        TEST,
        "js",
        "\u2716 ",
        r" *\u2716 (?P<test>.+) \([\d.]+ms\)$",
        r"\A.*\n +(?:\w*Error(?: \[.+?\])?: )(?P<message>.+)",
        FRAME,
        until=r"\S| *[\u2714\u25b6]",
        complete=needing("message"),
    ),
    # ava, deno, bun
    Report(MENTION, "js", "\u2718 [fail]: ", r" *\u2718 \[fail\]: (?P<test>.+)", until=""),
    Report(
        TEST,
        "js",
        " => ",
        r"(?P<test>.+) => \S+:\d+:\d+$",
        r"^error: " + MESSAGE,
        FRAME,
        until=r" FAILURES",
        complete=needing("message"),
    ),
    Report(
        TEST,
        "js",
        "(fail) ",
        r"\(fail\) (?P<test>.+?)(?: \[[\d.]+m?s\])?$",
        until="",
        above=r"(?:error: |(?=\w*Error: ))" + MESSAGE,
    ),
    Report(LAST_RESORT, "js", "\u2715 ", r" +\u2715 " + MARKED_TEST, until=""),
    Report(LAST_RESORT, "js", "\u00d7 ", r" +\u00d7 (?:\S+\.\w+ > )?" + MARKED_TEST, until=""),
    Report(
        CRASH,
        "js",
        "SyntaxError: ",
        "(?=SyntaxError)" + THROWN,
        above=r"(?:file://)?" + place_in("[cm]?[jt]s") + "$",
        complete=needing("file"),
    ),
    Report(
        CRASH,
        "js",
        "Error",
        r"(?:error: )?(?:Uncaught (?:\(in promise\) )?)?" + THROWN,
        FRAME,
        until=r"(?!Require stack|- )\S",
        complete=_if_it_has_a_stack,
    ),
]

"""C and C++: gcc, clang, the linkers, CMake, Meson, the test frameworks, sanitizers and aborts."""

import re

from ..rules import (
    BEGUN,
    CRASH,
    EMPTY,
    ERROR,
    FAILED,
    FIRST_LINE_BELOW,
    LAST_RESORT,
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

SOURCE = place_in("c|cc|cpp|cxx|h|hh|hpp|hxx|inl|ipp|tcc|cu|mm?")
FRAME = r"^ +#\d+ \S+ in .* (?P<file>\S+?):(?P<line>\d+)"
GTEST_FAILED = r"\[  FAILED  \] (?P<test>[\w/]+\.\w+)"


def _with_gtest_case(fields: Fields, lines: list[str], at: int) -> Fields:
    """GoogleTest names the case after its failures, and before them only if it is not being brief."""
    below = (re.match(GTEST_FAILED, line) for line in lines[at : at + LONGEST_REPORT])
    case = next(filter(None, below), None)
    return fields | case.groupdict() if case else fields


def _with_catch_case(fields: Fields, lines: list[str], at: int) -> Fields:
    """Catch2 names the case above its failures, between two rules of dashes."""
    rules = [n for n in range(max(at - LONGEST_REPORT, 0), at) if lines[n].startswith("-----")]
    return {**fields, "test": lines[rules[-2] + 1]} if rules[:-1] else fields


RESULTS = [
    *test_run(
        "ctest",
        (FAILED, "tests passed, ", rf"\d+% tests passed, {SOME} tests? failed"),
        (PASSED, "100% tests passed", r"100% tests passed"),
        (EMPTY, "No tests were found", r"No tests were found"),
        (BEGUN, "Test project ", r"Test project "),
    ),
    *test_run(
        "gtest",
        (FAILED, "[  FAILED  ] ", r"\[  FAILED  \] \d+ tests?,"),
        (FAILED, " FAILED TEST", r" *\d+ FAILED TEST"),
        (EMPTY, "[  PASSED  ] 0", r"\[  PASSED  \] 0 "),
        (PART_PASSED, "[  PASSED  ] ", r"\[  PASSED  \] "),
        (BEGUN, "] Running ", r"\[=+\] Running "),
    ),
    *test_run(
        "catch",
        (FAILED, "test cases: ", rf"(?:\[doctest\] )?test cases: .* {SOME} failed(?! as)"),
        (PASSED, "All tests passed (", r"All tests passed \("),
        (EMPTY, "[doctest] test cases: ", r"\[doctest\] test cases: +0 "),
        (PASSED, "[doctest] test cases: ", r"\[doctest\] test cases: "),
    ),
    *test_run(
        "meson test",
        (FAILED, "Fail: ", rf"Fail: +{SOME}$"),
        (FAILED, "Timeout: ", rf"Timeout: +{SOME}$"),
        (PART_PASSED, "Ok: ", rf"Ok: +{SOME}$"),
    ),
    *tool_run("cc", (FAILED, " generated.", r"(?:\d+ warnings? and )?\d+ errors? generated\.")),
    *tool_run(
        "cmake",
        (FAILED, "Configuring incomplete", r"-- Configuring incomplete"),
        (PART_PASSED, "Build files have been written", r"-- Build files have been written"),
        (PART_PASSED, "[100%] Built target", r"\[100%\] Built target"),
        (BEGUN, "] Building ", r"\[[ \d%/]+\] Building "),
    ),
    *tool_run(
        "ninja",
        (FAILED, "ninja: ", r"ninja: (?:build stopped|error)"),
        (PART_PASSED, "] Linking ", r"\[(\d+)/\1\] Linking "),
        (PASSED, "ninja: no work", r"ninja: no work to do"),
    ),
]

REPORTS = [
    Report(TEST, "c", ": error: in ", SOURCE + r': error: in "(?P<test>[^"]+)": ' + MESSAGE),
    Report(ERROR, "c", "error: ", SOURCE + r": (?:fatal )?error: (?P<message>.+?)(?: \[[\w=+,.-]+\])?$"),
    Report(ERROR, "c", "undefined reference", r".*(?P<message>undefined reference to .+)"),
    Report(ERROR, "c", "multiple definition", r".*(?P<message>multiple definition of [^;]+)"),
    Report(ERROR, "c", "undefined symbol: ", r".*: error: (?P<message>undefined symbol): (?P<symbol>.+)"),
    Report(ERROR, "c", "Undefined symbols", r"(?P<message>Undefined symbols) for", r'^ +"(?P<symbol>[^"]+)"'),
    Report(ERROR, "c", "ld: cannot find", r"\S*ld: (?P<message>cannot find [^:]+)"),
    Report(
        ERROR,
        "cmake",
        "CMake Error",
        rf"CMake Error(?: at {PLACE}|: {MESSAGE})?",
        FIRST_LINE_BELOW,
        until=r"\S",
    ),
    Report(
        TEST,
        "c",
        ": Failure",
        rf"(?:{PLACE}|unknown file): Failure$",
        FIRST_LINE_BELOW,
        until=r"\[ ",
        complete=_with_gtest_case,
    ),
    Report(MENTION, "c", "[  FAILED  ] ", GTEST_FAILED),
    Report(
        TEST,
        "c",
        "TEST CASE:  ",
        r"TEST CASE:  (?P<test>.+)",
        rf"^{PLACE}: (?:FATAL )?ERROR: " + MESSAGE,
        until="={20}",
        complete=needing("message"),
    ),
    Report(
        TEST,
        "c",
        ": FAILED:",
        PLACE + ": FAILED:$",
        r"^due to .*\n +" + MESSAGE,
        FIRST_LINE_BELOW,
        until="$",
        complete=_with_catch_case,
    ),
    Report(
        CRASH,
        "c",
        "Sanitizer: ",
        r"(?:==\d+==ERROR|WARNING): \w+Sanitizer: (?P<message>.+?)(?: on .*| \(.*)?$",
        FRAME,
        until="SUMMARY",
    ),
    Report(CRASH, "c", ": runtime error: ", SOURCE + ": runtime error: " + MESSAGE),
    Report(CRASH, "c", ": Assertion `", r"\S+ " + PLACE + r": .*: (?P<message>Assertion `.+)"),
    Report(
        CRASH,
        "c",
        "terminate called",
        r"terminate called after throwing an instance of '(?P<raised>.+)'",
        r"what\(\): +" + MESSAGE,
    ),
    Report(
        LAST_RESORT,
        "ctest",
        " - ",
        r"\s+\d+ - (?P<symbol>\S+) \((?P<message>Failed|SEGFAULT|Timeout|Subprocess aborted|Not Run)\)",
    ),
    Report(LAST_RESORT, "meson", " FAIL ", r" *\d+/\d+ (?P<symbol>\S.*?) +(?P<message>FAIL) +[\d.]+s"),
]

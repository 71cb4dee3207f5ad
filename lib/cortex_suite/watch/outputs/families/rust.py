"""rustc, cargo, clippy, rustfmt, the test harness, nextest, and panics."""

from ..rules import (
    BEGUN,
    CRASH,
    EMPTY,
    ERROR,
    FAILED,
    FILE,
    FIRST_LINE_BELOW,
    LINT,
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

POINTER = r"^ *--> " + PLACE
DIAGNOSTIC_END = r"$|error|warning"
THREAD = r".*?thread '(?:main|<unnamed>|(?P<test>[^']+))'(?: \(\d+\))? "
MISMATCH = r"expected (?P<wanted>`[^`]+`|[\w -]+), found (?P<found>`[^`]+`|[\w -]+)"
PANIC_END = r"$|note: |test |failures:|---- |error"


def _if_in_rust(fields: Fields, lines: list[str], at: int) -> Fields | None:
    """Any tool may start a line with `error:`."""
    return fields if fields.get("file", "").endswith((".rs", "Cargo.toml")) else None


def _by_types(fields: Fields, lines: list[str], at: int) -> Fields:
    """Every type error in a file reads "mismatched types". The types tell them apart."""
    if "wanted" not in fields:
        return fields
    return {**fields, "symbol": f"{fields['wanted']},{fields['found']}".replace("`", "")}


RESULTS = [
    *test_run(
        "cargo test",
        (FAILED, "test result: FAILED", r" *test result: FAILED"),
        (EMPTY, "test result: ok. 0 ", r"test result: ok\. 0 passed"),
        (PART_PASSED, "test result: ok", r"test result: ok\."),
        (FAILED, "error: ", r"error: (?:(?:doc)?test failed|\d+ targets? failed|test run failed)"),
        (BEGUN, "running ", r"running \d+ tests?$"),
        (BEGUN, "Running ", r" +Running (?:unittests |\S+\.rs )"),
    ),
    *test_run(
        "cargo nextest",
        (FAILED, "Summary [", rf" *Summary \[.* {SOME} (?:failed|timed out)"),
        (EMPTY, "Summary [", r" *Summary \[.*\] 0 tests run"),
        (PASSED, "Summary [", r" *Summary \[.*\] \d+ tests? run"),
        (BEGUN, "Starting ", r" *Starting \d+ tests? across"),
    ),
    *tool_run(
        "cargo",
        (FAILED, "error: ", r"error: (?:could not (?:compile|document)|aborting due to)"),
        (PART_PASSED, "Finished ", r" +Finished .*target\(s\) in "),
        (BEGUN, "Running `", r" +Running `"),
    ),
]

REPORTS = [
    Report(
        ERROR,
        "rust",
        "error[E0308]",
        r"error\[(?P<code>E0308)\]: " + MESSAGE,
        POINTER,
        MISMATCH,
        until=DIAGNOSTIC_END,
        complete=_by_types,
    ),
    Report(
        ERROR,
        "rust",
        "error[E0308]",
        place_in("rs") + r": error\[(?P<code>E0308)\]: (?P<message>[^:]+)",
        MISMATCH,
        complete=_by_types,
    ),
    Report(ERROR, "rust", "error[E", r"error\[(?P<code>E\d+)\]: " + MESSAGE, POINTER, until=DIAGNOSTIC_END),
    Report(
        ERROR,
        "rust",
        ": error",
        place_in("rs") + r": error(?:\[(?P<code>E\d+)\])?: (?P<message>.+?)(?:: [a-z].*)?$",
    ),
    Report(
        ERROR, "rust", "error: ", "error: " + MESSAGE, POINTER, until=DIAGNOSTIC_END, complete=_if_in_rust
    ),
    Report(
        CRASH, "assert", "thread 'main'", THREAD + "panicked at " + PLACE, FIRST_LINE_BELOW, until=PANIC_END
    ),
    Report(
        TEST, "assert", " panicked at ", THREAD + "panicked at " + PLACE, FIRST_LINE_BELOW, until=PANIC_END
    ),
    Report(
        CRASH,
        "rust",
        "Error: ",
        "Error: " + MESSAGE,
        above=r" +Running `(?P<file>[^ `]+)",
        complete=needing("file"),
    ),
    Report(TEST, "assert", " has overflowed", THREAD + "(?P<message>has overflowed its stack)"),
    Report(
        TEST,
        "assert",
        " stdout ----",
        r"---- (?P<test>.+) stdout ----",
        r"^(?:Error|note): " + MESSAGE,
        until="$|thread ",
        complete=needing("message"),
    ),
    Report(
        TEST,
        "assert",
        ") stdout ----",
        r"---- (?P<test>.+) stdout ----",
        f"panicked at {PLACE}:\n{MESSAGE}",
        until="failures:",
        complete=needing("message"),
    ),
    Report(MENTION, "assert", " --- FAILED", r"(?P<test>\S+) --- FAILED"),
    Report(MENTION, "assert", " FAIL [", r" +FAIL \[.*\] (?:\(.*\) )?\S+ (?P<test>\S+)", until=""),
    Report(MENTION, "assert", " stdout ----", r"---- (?P<test>.+) stdout ----", until=""),
    Report(MENTION, "assert", " ... FAILED", r"test (?P<test>.+?)(?: - should panic)? \.\.\. FAILED"),
    Report(
        LINT, "rustfmt", "Diff in ", r"Diff in " + FILE + r"(?::| at line )(?P<line>\d+):", until=r"[^ +-]"
    ),
]

"""The Go compiler, vet and its kin, go test, and panics."""

import re

from ..rules import (
    BEGUN,
    CRASH,
    EMPTY,
    ERROR,
    FAILED,
    LAST_RESORT,
    LINT,
    LONGEST_REPORT,
    MENTION,
    MESSAGE,
    PART_PASSED,
    PASSED,
    SOME,
    TEST,
    Fields,
    Report,
    needing,
    place_in,
    test_run,
    tool_run,
)

SOURCE = place_in("go")
FRAME = (
    r"^\t(?!\S*/src/(?:runtime|testing|time|sync|reflect|internal)/|_testmain)(?P<file>\S+\.go):(?P<line>\d+)"
)
LOGGED = r"^ +(?P<file>\S+\.go):(?P<line>\d+): (?P<message>.+)"
LAST_LOGGED = LOGGED + r"(?![\s\S]*^ +\S+\.go:\d+: )"  # an error reads like any other entry
PANIC = r"(?:panic|fatal error): (?:runtime error: )?(?P<message>.+?)(?: \[recovered.*)?$"


def _with_streamed_log(fields: Fields, lines: list[str], at: int) -> Fields | None:
    """Under -v a test's log comes before its verdict. A parent with no log only echoes its subtests."""
    if "message" in fields:
        return fields
    test = fields["test"]
    logged: Fields = {}
    running = ""
    for line in lines[max(at - LONGEST_REPORT, 0) : at]:
        if line.startswith("=== "):
            running = line.split()[-1]
        elif running == test and (entry := re.match(LOGGED, line)):
            logged = entry.groupdict()
    if not logged and any(f"--- FAIL: {test}/" in line for line in lines[at : at + LONGEST_REPORT]):
        return None
    return fields | logged


RESULTS = [
    *test_run(
        "go test, gotestsum",
        (FAILED, "FAIL", r"FAIL(?:$|\t\S+| +\S+ +(?:[\d.]+s|\[\w+ failed\])$)"),
        (EMPTY, "[no test", r"(?:ok|\?)\s.*\[no test"),
        (PART_PASSED, "ok ", r"ok\s+\S+\s+(?:[\d.]+s|\(cached\))"),
        (BEGUN, "=== RUN", r"=== RUN "),
        (FAILED, '"Action":"fail"', r'\{.*"Action":"fail","Package":"[^"]*","Elapsed"'),
        (PART_PASSED, '"Action":"pass"', r'\{.*"Action":"pass","Package":"[^"]*","Elapsed"'),
        (FAILED, "DONE ", r"DONE \d+ tests.* \d+ (?:failure|error)"),
        (PASSED, "DONE ", rf"DONE {SOME} tests"),
    ),
    *tool_run("golangci-lint", (PASSED, "0 issues.", r"0 issues\.$"), (FAILED, " issues:", r"\d+ issues:$")),
]

REPORTS = [
    Report(
        ERROR, "go", ": undefined: ", r"(?:vet: )?" + SOURCE + r": (?P<message>undefined): (?P<symbol>[\w.]+)"
    ),
    Report(LINT, "go", ".go:", SOURCE + r": (?P<message>.+) \((?P<code>[a-z]+|[A-Z]+\d+)\)$"),
    Report(ERROR, "go", ".go:", r"(?:vet: )?" + SOURCE + ": " + MESSAGE),
    Report(
        TEST,
        "go",
        "--- FAIL: ",
        r" *--- FAIL: (?P<test>\S+)",
        "^" + PANIC,
        FRAME,
        LAST_LOGGED,
        complete=_with_streamed_log,
        until=r" *--- |=== |exit status",
    ),
    Report(MENTION, "go", '"Action":"fail"', r'\{.*"Action":"fail".*"Test":"(?P<test>[^"]+)"'),
    Report(CRASH, "go", "panic: ", PANIC, FRAME, until=r"exit status"),
    Report(CRASH, "go", "fatal error: ", PANIC, FRAME, until=r"exit status", complete=needing("file")),
    Report(
        LAST_RESORT,
        "go",
        "go: ",
        r"go: (?P<message>.*(?:not found|cannot|errors? |missing|invalid|needed).*)",
    ),
]

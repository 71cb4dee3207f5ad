"""What starts the tools: the shell, make, package managers, task runners."""

from ..rules import FAILED, HINT, LAST_RESORT, MESSAGE, PART_PASSED, Report, tool_run

SIGNALS = (
    "Segmentation fault",
    "Aborted",
    "Bus error",
    "Illegal instruction",
    "Floating point exception",
    "Killed",
)
MAKE_STOPPED = r"\w*make(?:\[\d+\])?: \*\*\* "
SIGNALLED = r"(?:\S+: line \d+: +\d+ )?(?P<message>{})(?: +\(core dumped\))?(?:  +(?P<file>\S+).*)?$"

RESULTS = [
    *tool_run(
        "make",
        (FAILED, ": *** ", MAKE_STOPPED + r"\[.*\] Error \d+$"),
        (PART_PASSED, "make: ", r"make: (?:Nothing to be done for|'.*' is up to date)"),
    ),
    *tool_run(
        "npm",
        (FAILED, "npm ", r"npm (?:ERR!|error) (?:code|Lifecycle|Test failed)"),
        (FAILED, "ELIFECYCLE", r"\s*ELIFECYCLE"),
        (FAILED, "failed with exit code", r"error Command failed with exit code"),
        (FAILED, "exited with code", r'error: script ".*" exited with code'),
    ),
    *tool_run("rake", (FAILED, " aborted!", r"(?:rake|rails) aborted!")),
    *tool_run("just", (FAILED, "error: Recipe ", r"error: Recipe `.*` failed")),
    *tool_run("composer", (FAILED, "returned with error code", r"Script .* returned with error code")),
    *tool_run(
        "pre-commit", (FAILED, "...Failed", r".*\.{3}Failed$"), (PART_PASSED, "...Passed", r".*\.{3}Passed$")
    ),
]

REPORTS = [
    Report(
        LAST_RESORT,
        "shell",
        "not found",
        r"\S+ (?:(?:line )?\d+: )?(?P<symbol>\S+): (?:command )?(?P<message>not found)$",
    ),
    Report(
        LAST_RESORT,
        "shell",
        "command not found: ",
        r"zsh:\S* command (?P<message>not found): (?P<symbol>\S+)",
    ),
    Report(
        LAST_RESORT,
        "shell",
        "is not recognized as",
        r".*?'(?P<symbol>[^']+)' is (?P<message>not recognized) as",
    ),
    Report(
        LAST_RESORT,
        "shell",
        "No such file or",
        r"(?:\S*sh|make): (?:line \d+: )?(?P<message>\S+ No such file or directory)",
    ),
    Report(LAST_RESORT, "python", ": No module named ", r"\S+: (?P<message>No module named \S+)$"),
    Report(LAST_RESORT, "npm", "Missing script", r"npm (?:ERR!|error) (?P<message>Missing script: .+)"),
    Report(
        LAST_RESORT,
        "make",
        "*** ",
        r"\S+ \*\*\* (?P<message>No rule to make target \S+|missing separator|No targets)",
    ),
    Report(LAST_RESORT, "make", ": *** ", MAKE_STOPPED + r"(?:\[.*?(?P<symbol>[^\s:]+)\] )?" + MESSAGE),
    *(Report(LAST_RESORT, "shell", signal, SIGNALLED.format(signal)) for signal in SIGNALS),
    *(
        Report(HINT, "error", word, rf"(?:[\w.+-]+: )?{word} " + MESSAGE)
        for word in ("error:", "Error:", "fatal:")
    ),
    *(
        Report(HINT, "error", word, rf"\W{{0,3}}{word}\b(?!: usage)\W*(?P<message>.*)")
        for word in ("ERROR", "FAILED", "FAIL")
    ),
]

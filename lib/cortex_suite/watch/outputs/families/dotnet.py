"""MSBuild with the C# and Visual C++ compilers, dotnet test, and unhandled exceptions."""

from ..rules import (
    BEGUN,
    CRASH,
    EMPTY,
    ERROR,
    FAILED,
    FIRST_LINE_BELOW,
    MENTION,
    MESSAGE,
    PART_PASSED,
    PASSED,
    SOME,
    TEST,
    Report,
    test_run,
    tool_run,
)

FRAME = r"^ +at .* in (?P<file>.+):line (?P<line>\d+)"
DIAGNOSTIC = r" ?: (?:fatal )?error (?P<code>[A-Za-z]+\d+): (?P<message>.+?)(?: \[[^\]]+\])?$"

RESULTS = [
    *test_run(
        "dotnet test",
        (FAILED, "Failed! ", r"Failed! +- "),
        (FAILED, "Test Run ", r"Test Run (?:Failed|Aborted)"),
        (FAILED, "Test summary: ", rf"Test summary: .*failed: {SOME}"),
        (FAILED, "Test run summary: ", r"Test run summary: Failed"),
        (EMPTY, "No test ", r"No test (?:is available|matches)"),
        (PART_PASSED, "Passed! ", r"(?:Test run summary: )?Passed! +- "),
        (PART_PASSED, "Test Run Successful", r"Test Run Successful"),
        (PASSED, "Test summary: ", rf"Test summary: .*succeeded: {SOME}"),
        (BEGUN, "Test run for ", r"Test run for "),
    ),
    *tool_run(
        "dotnet",
        (FAILED, "Build ", r"Build (?:FAILED\.|failed with )"),
        (PASSED, "Build succeeded", r"Build succeeded"),
        (FAILED, " Error(s)", rf" +{SOME} Error\(s\)"),
        (PASSED, " 0 Error(s)", r" +0 Error\(s\)"),
    ),
]

REPORTS = [
    Report(
        ERROR,
        "c",
        "error C",
        r" *(?P<file>\S.*\.(?:cc?|[ch]pp|h))\((?P<line>\d+)[,\d]*\)" + DIAGNOSTIC,
        until="",
    ),
    Report(
        ERROR, "cs", "): error ", r" *(?:\d+>)?(?P<file>\S.*?)\((?P<line>\d+)[,\d]*\)" + DIAGNOSTIC, until=""
    ),
    Report(ERROR, "cs", " : error ", r" *(?P<file>\S.*?)" + DIAGNOSTIC, until=""),
    Report(
        TEST,
        "cs",
        "  Failed ",
        r"  Failed (?:\w+\.)*(?P<test>\w+)(?: ?\(.*\))? \[[^\]]*s\]$",
        r"^ +Error Message:\n +" + MESSAGE,
        FRAME,
        until=r"  (?:Passed|Skipped) |\[xUnit|Results File",
    ),
    Report(TEST, "cs", "failed ", r" *failed (?:\w+\.)*(?P<test>\w+).* \(\d[\dms ]*s\)$", FIRST_LINE_BELOW),
    Report(MENTION, "cs", " [FAIL]", r"\[xUnit\.net .*?\] +(?:\w+\.)*(?P<test>\w+).* \[FAIL\]", until=""),
    Report(CRASH, "cs", "Unhandled ", r"Unhandled [Ee]xception[.:] " + MESSAGE, FRAME),
]

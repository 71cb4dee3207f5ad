"""javac, Maven, Gradle, JUnit, and uncaught exceptions."""

from ..rules import (
    BEGUN,
    CRASH,
    EMPTY,
    ERROR,
    FAILED,
    FIRST_LINE_BELOW,
    LAST_RESORT,
    MENTION,
    MESSAGE,
    PART_PASSED,
    PASSED,
    SOME,
    TEST,
    Report,
    place_in,
    test_run,
    tool_run,
)

FRAME = (
    r"^\s+(?:at )?(?:app//)?(?!at |java\.|jdk\.|sun\."
    r"|org\.(?:junit|opentest4j|assertj|hamcrest|springframework)\.)"
    r"\S+\((?P<file>\w+\.\w+):(?P<line>\d+)\)"
)
SYMBOL = r"^(?:\[ERROR\])? +symbol: +\w+ (?P<symbol>[\w.]+)"
STACK_END = r"(?!Caused by: )\S|$"
THROWN = r"^\s*(?:=> )?(?P<message>(?:\w+\.)+[\w$]*(?:Error|Exception|Failure)\w*(?::.*)?)"
SUREFIRE = r"(?:\[\w+\] )?Tests run: "

RESULTS = [
    *tool_run(
        "javac",
        (FAILED, " error", r"\d+ errors?$"),
        (PART_PASSED, " warning", r"\d+ warnings?$"),
    ),
    *test_run(
        "mvn",
        (FAILED, "Tests run: ", SUREFIRE + rf".*(?:Failures|Errors): {SOME}"),
        (EMPTY, "Tests run: 0", SUREFIRE + "0,"),
        (EMPTY, "No tests to run", r"\[INFO\] No tests to run"),
        (PART_PASSED, "Tests run: ", SUREFIRE + r"\d+, .*Skipped: \d+$"),
        (BEGUN, "T E S T S", r"(?:\[INFO\])? +T E S T S"),
    ),
    *tool_run(
        "mvn",
        (FAILED, "BUILD FAILURE", r"\[\w+\] BUILD FAILURE"),
        (PASSED, "BUILD SUCCESS", r"\[INFO\] BUILD SUCCESS"),
    ),
    *test_run(
        "gradle",
        (FAILED, " completed, ", r"\d+ tests? completed, \d+ failed"),
        (EMPTY, ":test NO-SOURCE", r"> Task :test NO-SOURCE"),
    ),
    *tool_run(
        "gradle", (FAILED, "BUILD FAILED", r"BUILD FAILED"), (PASSED, "BUILD SUCCESSFUL", r"BUILD SUCCESSFUL")
    ),
    *test_run(
        "junit",
        (FAILED, "FAILURES!!!", r"FAILURES!!!"),
        (FAILED, " failed ", rf"\[ +{SOME} (?:tests|containers) failed"),
        (PART_PASSED, " tests successful", rf"\[ +{SOME} tests successful"),
        (PASSED, "OK (", rf"OK \({SOME} tests?\)"),
    ),
]

REPORTS = [
    Report(ERROR, "java", ".java:", " *" + place_in("java") + ": error: " + MESSAGE, SYMBOL),
    Report(
        ERROR,
        "java",
        ".java:[",
        r"\[ERROR\] (?P<file>.+\.java):\[(?P<line>\d+),\d+\] (?:error: )?" + MESSAGE,
        SYMBOL,
        until=r"(?!(?:\[ERROR\] )?  )",
    ),
    Report(
        TEST,
        "java",
        "<<< ",
        r"(?:\[ERROR\] )?(?!Tests run)(?:[\w$]+\.)*(?P<test>\w+)[(\[ ].*<<< (?:FAILURE|ERROR)!",
        THROWN,
        FRAME,
        until=r"$|\[",
    ),
    Report(MENTION, "java", "[ERROR]   ", r"\[ERROR\]   \w+\.(?P<test>\w+):\d+\S* (?:\u00bb )?" + MESSAGE),
    Report(
        TEST,
        "java",
        " FAILED",
        r"[\w.]+ > (?P<test>.+?)(?:\(.*\))? FAILED$",
        r"\A.*\n +(?P<message>.+?)(?: at (?P<file>\w+\.\w+):(?P<line>\d+))?$",
        FRAME,
    ),
    Report(TEST, "java", ") ", r"\d+\) (?P<test>\w+)(?:\[.*\])?\([\w.]+\)$", THROWN, FRAME, until="$"),
    Report(
        TEST,
        "java",
        "methodName = ",
        r" +MethodSource .*methodName = '(?P<test>\w+)'",
        THROWN,
        FRAME,
        until=r" {0,2}\S",
    ),
    Report(
        CRASH,
        "java",
        "Exception in thread",
        r'Exception in thread "[^"]*" ' + MESSAGE,
        FRAME,
        until=STACK_END,
    ),
    Report(LAST_RESORT, "java", "Could not find or load", r"Error: (?P<message>Could not find or load .+)"),
    Report(
        LAST_RESORT,
        "mvn",
        "[ERROR] Failed to execute",
        r"\[ERROR\] Failed to execute goal .*?on project \S+ (?P<message>.+?)(?: -> \[Help.*)?$",
    ),
    Report(
        LAST_RESORT,
        "gradle",
        "What went wrong",
        r"\* What went wrong:",
        r"^ *> " + MESSAGE,
        FIRST_LINE_BELOW,
        until="$",
    ),
]

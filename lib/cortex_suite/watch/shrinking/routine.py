"""Lines that only say that a step was taken, or that a test passed."""

import re

from .page import Page, Part

# Each row is what a gap calls such a line, and how it starts.
TESTS = {
    "passing test": (
        r"\S+::.* PASSED\b|(?:\[gw\d+\] \[ *\d+%\] )?PASSED\b",
        r".* \.\.\. ok(?: \(.*\))?$|ok$",
        r"\s*(?:--- PASS: |PASS +\[|ok \d+ |\(pass\) |\[ +OK \] |Passed \S+.* \[.*s\]$)",
        r"\s*[\u2713\u2714\u221a] (?!\S+\.\w+ \(\d+ tests?)",
        r" *\d+/\d+ (?:Test +#\d+: .* Passed|.* OK) +[\d.]+ ?s",
        r".* > .* PASSED$|\S+#\S+ = [\d.]+ s = \.$|.*\[OK\]$",
        r"[\u2502 ]*[\u251c\u2514]\u2500 .*[)\]] \u2714$",
    ),
    "passing suite": (
        r" ?PASS +\S|\s*\u2713 ",
        r"\[INFO\] Tests run: \d+, Failures: 0, Errors: 0, .* in \S+$",
    ),
    "skipped test": (
        r"\S+::.* (?:SKIPPED|XFAIL)\b|(?:\[gw\d+\] \[ *\d+%\] )?(?:SKIPPED|XFAIL)\b",
        r".* \.\.\. (?:ignored|skipped)\b",
        r"\s*(?:--- SKIP: |[\u25cb\u2193\ufe63] |\[ +SKIPPED \] |\(skip\) )",
    ),
    "": (
        r"(?:\S+ )?[.sxSI]+ *(?:\[ *\d+%\]|\d+ ?/ ?\d+(?: \( *\d+%\))?)?$",
        r"(?:\S+ )?[.sxFE]+ +\[ *\d+%\]$|[\u2502 ]*[\u251c\u2514]\u2500 .* \u2714$",
        r" +[.,!\u2024]{20,}$|test\w* \([\w.]+\)$",
        r"=== (?:RUN|PAUSE|CONT|NAME) |\[ RUN +\] |\[-{10}\]|\s*(?:# Subtest: |\u25b6 |Start +\d+: )|PASS$",
        r"\S+\.py::\S+(?:\[.*\])?$|-+ live log \w+ -+$|running \d+ tests?$|\[INFO\] Running \S+$",
        r"\s+(?:---|\.\.\.|duration_ms: [\d.]+|type: '\w+'|1\.\.\d+)$",
        r"(?:platform \w+ -- |cachedir: |rootdir: |configfile: |plugins: |testpaths: |-- Docs: )",
        r"=+ test session starts|(?:collecting \.\.\. )?collected \d+ items$",
    ),
}
STEPS = {
    "build step": (
        r" +(?:Compiling|Checking|Fresh|Documenting) \S+ v\d",
        r"\[[ \d]+(?:%|/\d+)\] (?:Building|Linking|Built target|Generating|Compiling) ",
        r"(?:libtool: \w+: +)?(?:\S*[/-])?(?:cc|gcc|g\+\+|c\+\+|clang|clang\+\+|ar|ranlib)(?:-\d+)? +\S*[-.]",
        r" +(?:CC|CXX|LD|AR|CCLD|CXXLD|GEN) +\S+$|\w*make\[\d+\]: (?:Entering|Leaving) directory",
        r"-- (?:Check|Detecting|Looking for|Performing Test|Installing:|Up-to-date:)|checking .*\.\.\. ",
        r"> Task :\S+(?: UP-TO-DATE| NO-SOURCE| FROM-CACHE| SKIPPED)?$|\[INFO\] (?:--- |Copying |skip non )",
        r"(?:copying|creating|adding|byte-compiling) \S*[/.]",
        r"#\d+ (?:DONE|CACHED|sha256:|extracting|transferring)",
        r"  \S+ -> \S+\.dll$",
    ),
    "install step": (
        r"\s*(?:Collecting|Downloading|Downloaded|Using cached|Requirement already satisfied:|Obtaining) ",
        r"\s*(?:Uninstalling|Successfully uninstalled|Attempting uninstall:|Found existing installation:) ",
        r".*: (?:started|finished with status 'done')$|  \w.* \.\.\. done$|Processing \S+\.(?:whl|tar\.gz)",
        r"Creating config file |update-alternatives: using ",
        r"(?:\[INFO\] )?Download(?:ing|ed) from |Progress \(\d+\): |go: downloading |npm http fetch GET 200 ",
        r"(?:Get|Hit):\d+ |(?:Selecting previously|Preparing to unpack|Processing triggers) ",
        r"(?:Unpacking|Setting up) \S+ \(",
        r"(?:Fetching|Installing|Using) [\w-]+ \d|  - (?:Installing|Downloading|Locking) | +Adding \S+ v\d",
        r"[0-9a-f]{12}: (?:Pull|Waiting|Verifying|Download|Already)|  Restored \S+proj ",
    ),
    "": (r"\s*[\u2501\u2578\u257a\u2588]{10}|\[(?:INFO|WARNING|ERROR)\](?: -+)?$|\(Reading database ",),
}
# When a build is configured, probes fail as a matter of course.
FAILED_STEP = re.compile(r"(?i)(?!-- |checking ).* (?:failed|error:|fatal:|timed out)(?![\w./-])")
LEAST_STEPS = 8


def claim_tests(page: Page) -> None:
    for at, noun in _found(page, TESTS).items():
        page.claim([at], Part(noun))
    _claim_headings(page)


def claim_steps(page: Page) -> bool:
    """Whether there are enough of them for this to be the log of a build or an install."""
    found = {at: noun for at, noun in _found(page, STEPS).items() if not FAILED_STEP.match(page.starts[at])}
    if len(found) < LEAST_STEPS:
        return False
    for at, noun in found.items():
        page.claim([at], Part(noun))
    return True


def _found(page: Page, table: dict[str, tuple[str, ...]]) -> dict[int, str]:
    nouns = list(table)
    match = re.compile("|".join(f"({'|'.join(patterns)})" for patterns in table.values())).match
    matches = ((at, match(line)) for at, line in page.free().items())
    return {at: nouns[found.lastindex - 1] for at, found in matches if found and found.lastindex}


def _claim_headings(page: Page) -> None:
    """The names of suites, which stand above their tests and further left."""
    below = None
    for at in reversed(page.written):
        if below is not None and page.is_free(at) and 0 < page.indent(at) < page.indent(below):
            page.claim([at], Part(""))
        part = page.parts.get(at)
        below = at if part and not part.serious else None

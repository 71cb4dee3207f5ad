"""Tests and documentation: whether there are any, and whether a failing test says what broke."""

import re
from collections.abc import Iterator

from . import roles
from .project import Project, count_code
from .rules import Finding

MIN_TEST_SHARE = 0.03  # lines of tests for each line of code
MIN_LINES_TO_TEST = 500
MIN_README_WORDS = 15
MAX_VAGUE_SHARE = 0.3
_MIN_VAGUE_NAMES = 3

_TEST_NAME = re.compile(
    r"""\b(?:def|fn|func|void|function|Task) ([tT]est\w*)|^[ \t]*(?:it|test)[( ]["'`]([^"'`\n]*)""",
    re.MULTILINE,
)
_VAGUE = re.compile(
    r"(?i)(?:test|it|should)?[ _]?(?:(?:method|case)? ?\d{1,2}|[a-c]|foo|bar|stuff|something)"
)
_NAMED_BY_ISSUE = re.compile(r"(?i)(?:issue|bug)[_-]?\d")  # then the file's name says what broke
_README = re.compile(r"(?i)(?:\.github/|docs/)?readme(?:\.\w+)*")


def in_project(project: Project) -> Iterator[Finding]:
    for check in (_too_few_tests, _vague_names, _readme):
        yield from check(project)


def _too_few_tests(project: Project) -> Iterator[Finding]:
    """A library is often tested from another language, so all tests count for any code."""
    code = sum(project.code_lines.values())
    # Projects also mark their own folders as vendored, to keep them out of GitHub's language statistics.
    paths = [*project.by_role[roles.TEST], *filter(roles.is_named_as_a_test, project.by_role[roles.VENDORED])]
    tests = sum(file.code_lines for file in map(project.file, paths) if file.indexed)
    for path, indexed in project.maintained.items():
        if indexed.family == "rust":
            tests += count_code(project.snapshot.lines_of(indexed)) - project.code_lines[path]
    if code >= MIN_LINES_TO_TEST and tests < MIN_TEST_SHARE * code:
        yield Finding("DOC-001", "", 0, "", f"{tests:,} lines of tests for {code:,} lines of code")


def _vague_names(project: Project) -> Iterator[Finding]:
    for file in map(project.file, project.by_role[roles.TEST]):
        tests = (
            list(_TEST_NAME.finditer(file.text))
            if file.indexed and not _NAMED_BY_ISSUE.search(file.path)
            else []
        )
        vague = [each for each in tests if _VAGUE.fullmatch(each[1] or each[2])]
        if len(vague) >= _MIN_VAGUE_NAMES and len(vague) > MAX_VAGUE_SHARE * len(tests):
            what = f"{len(vague)} of {len(tests)} tests have names such as {vague[0][1] or vague[0][2]}"
            yield Finding("DOC-002", file.path, file.line_at(vague[0].end()), "", what, len(vague))


def _readme(project: Project) -> Iterator[Finding]:
    found = [path for path in project.paths if _README.fullmatch(path)]
    if not found:
        if not any(map(project.snapshot.exists, ("README.md", "README.rst", "README"))):  # a link, or ignored
            yield Finding("DOC-004", "", 0, "", "there is no README")
    elif (words := max(len(project.file(path).text.split()) for path in found)) < MIN_README_WORDS:
        yield Finding("DOC-004", found[0], 1, "", f"it has {words} words")

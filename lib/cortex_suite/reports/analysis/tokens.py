"""Tokens: what every reader of the code pays for and gets nothing from."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby

from ...code.snapshot import Symbol
from ...languages.facts import CALLABLE_KINDS, TYPE_KINDS
from .patterns import any_of
from .project import File, Project, count_code, line_of
from .roles import is_migration, package_folders
from .rules import Finding

MIN_COMMENTED_LINES = 10
MIN_DUPLICATE_LINES = 20
MIN_TYPE_LINES = 4
MAX_COPIES_OF_A_TYPE = 3
_CODE_SHARE = 0.7

_LOOKS_LIKE_CODE = any_of(
    r"[;{}(\[]$|^[})\]]",
    r"^[\w.$@\[\]]+ ?[:+]?= ?\S",  # an assignment
    r"^[\w.:!$>-]+\(.*[),]$",  # a call
    r"""^[\w"']+: .*,$""",  # a key and its value
    r"^</?\w.*>$",  # markup
    r"^(?:end|else:?|try:|return\b.{0,40})$",
    r"^(?:if|for|def|class|elif|while|with|except) .*:$",
    r"^(?:def|import|from) [\w.]+",
)
_INTRODUCES_AN_EXAMPLE = re.compile(
    r"(?i)example|usage|e\.g\.|uncomment|like this|such as|```|following|equivalent"
)
_IS_SETTINGS = re.compile(r"(?i)(?:^|[/.])(?:config|conf|settings)[/.]")
_FOR_ONE_PLATFORM = re.compile(
    r"(?i)(?:^|[/._-])(?:win(?:dows|32)?|posix|unix|linux|darwin|macos|[^\W_]*bsd|v\d+|mysql|postgres|sqlite)[/._-]"
)


def in_file(file: File) -> Iterator[Finding]:
    """Settings are commented out to show what can be set."""
    if not file.indexed or is_migration(file.path) or _IS_SETTINGS.search(file.path):
        return
    mark = "#" if file.family in ("python", "ruby") else "//"
    numbered = [(number, line.strip()) for number, line in enumerate(file.lines, start=1) if line.strip()]
    for is_comment, group in groupby(numbered, key=lambda each: _is_plain_comment(each[1], mark)):
        run = list(group)
        if is_comment and len(run) >= MIN_COMMENTED_LINES and _is_dead_code(file, run, mark):
            what = f"{len(run)} lines of code in comments"
            yield Finding(
                "TOK-001", file.path, run[0][0], file.holder(run[0][0]), what, len(run) / MIN_COMMENTED_LINES
            )


def _is_plain_comment(line: str, mark: str) -> bool:
    return line.startswith(mark) and not line.startswith(("///", "//!"))


def _is_dead_code(file: File, run: list[tuple[int, str]], mark: str) -> bool:
    texts = [text for _, line in run if (text := line.removeprefix(mark).strip())]
    prose = [text for text in texts if not _LOOKS_LIKE_CODE.search(text)]
    if len(texts) - len(prose) < _CODE_SHARE * max(len(texts), MIN_COMMENTED_LINES):
        return False
    # Prose above code explains it.
    if texts[0] in prose or any(map(_INTRODUCES_AN_EXAMPLE.search, prose)):
        return False
    # A string's lines only look like comments.
    return any(line_of(node) == run[0][0] for node in file.nodes(["comment", "line_comment"]))


def in_project(project: Project) -> Iterator[Finding]:
    """Copies in packages that are built apart, or for different platforms, cannot simply be shared."""
    packages = package_folders(project.paths)
    copies: defaultdict[tuple[str, str], list[Symbol]] = defaultdict(list)
    for path, file in project.maintained.items():
        for each in [] if _FOR_ONE_PLATFORM.search(path) else project.snapshot.items_in(file):
            is_long = each.last_line - each.line >= MIN_TYPE_LINES
            if is_long and each.digest and each.kind in TYPE_KINDS | CALLABLE_KINDS and not each.is_test:
                copies[_package_of(path, packages), each.digest].append(each)
    repeated = [group for group in copies.values() if len(group) > 1 and _is_worth_sharing(project, group)]
    wholes = {each for group in repeated for each in group}
    for first, *others in repeated:
        if project.snapshot.parent_of(first) not in wholes:
            lines = _code_lines(project, first)
            more = f" and {len(others) - 1} more" if len(others) > 1 else ""
            what = f"{first.qualified}: the same {lines} lines are at {others[0].place}{more}"
            size = lines * len(others) / MIN_DUPLICATE_LINES
            related = tuple(each.file.path for each in others)
            yield Finding("TOK-006", first.file.path, first.line, first.qualified, what, size, related)


def _is_worth_sharing(project: Project, copies: list[Symbol]) -> bool:
    """Two types can have the same fields by chance, and two overloads the same text."""
    first = copies[0]
    if len({(each.file, each.qualified) for each in copies}) == 1:
        return False
    if any("deprecated" in each.doc.lower() for each in copies):
        return False  # kept for old callers
    if first.kind in TYPE_KINDS and first.qualified.isidentifier() and len(copies) > MAX_COPIES_OF_A_TYPE:
        return len({each.name for each in copies}) == 1
    is_one_class = first.kind == "class" and len({each.name for each in copies}) == 1
    is_long = _code_lines(project, first) >= MIN_DUPLICATE_LINES
    return is_long and (first.kind in CALLABLE_KINDS or is_one_class)


def _code_lines(project: Project, symbol: Symbol) -> int:
    return count_code(project.snapshot.lines_of(symbol.file)[symbol.line - 1 : symbol.last_line])


def _package_of(path: str, packages: set[str]) -> str:
    while path and path not in packages:
        path = posixpath.dirname(path)
    return path

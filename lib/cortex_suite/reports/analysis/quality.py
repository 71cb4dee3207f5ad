"""Quality: functions and files that are hard to follow, swallowed errors, and what debugging left behind."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from ...bridges import syntax
from . import functions
from .project import File, line_of
from .roles import is_migration
from .rules import Finding

if TYPE_CHECKING:
    from ...bridges.syntax import Node

MAX_FUNCTION_LINES = 150
MAX_STATEMENTS = 100
MAX_FILE_LINES = 2000
MAX_DEPTH = 6
MAX_CONSOLE_LOGS = 3
MAX_BARE_IGNORES = 2
_GRID_COMPLEXITY = 25  # up to it a deep nest is a walk over several dimensions
_STRAIGHT_COMPLEXITY = 10  # below it a long function is a list of routes or settings, and reads like one
# For each function. With fewer lines a file is a catalogue of small things, and with more a table of data.
LINES_OF_LOGIC = range(12, 150)

_UNCHECKED_FILE = re.compile(r"(?://|/\*)\s*@ts-nocheck")
_BARE_IGNORE = re.compile(r"//\s*@ts-ignore\s*$")
_EMPTY_CATCH = re.compile(r"\bcatch\b[^{};]{0,80}\{\s*\}|\bexcept\b[^:\n]{0,40}:\s*pass\b")
_ANY_ERROR = (
    r"(?:final )?(?:System\.|\\)?(?:Exception|Throwable)\b\s*+(?!\$?(?:ignore|_|unused|expected))[$\w]*"
)
_CATCHES_EVERYTHING = re.compile(
    rf"catch\s*+(?:\(\s*{_ANY_ERROR}\s*\))?\s*\{{\s*\}}$|except(?: (?:Base)?Exception(?: as \w+)?)?:\s*pass$"
)
_YIELDS_A_VALUE = re.compile(r"\breturn\b| = ")
_TIDYING = re.compile(
    r"(?i)close|dispose|delete|remove|unlink|clean|shutdown|kill|cancel|rollback|__del__|stop"
)
_ASYNC_VOID = re.compile(r"\basync void (?!On[A-Z])\w+\((?![^)]*(?:EventArgs|object\b))")
_DEBUGGERS = {
    "python": re.compile(r"(?:breakpoint|i?pdb\.set_trace)\(\)"),
    "javascript": re.compile(r"debugger\b"),
    "ruby": re.compile(r"binding\.(?:pry|irb)\b"),
    "php": re.compile(r"\b(?:dd|var_dump)\("),
    "rust": re.compile(r"dbg!\("),
}
_DEBUGGER_NODES = syntax.CALLS | {"debugger_statement", "macro_invocation"}
_COMPONENT_SUFFIXES = (".jsx", ".tsx", ".vue", ".svelte", ".component.ts")


def in_file(file: File) -> Iterator[Finding]:
    if file.indexed and not is_migration(file.path):
        for check in (
            _hard_functions,
            _long_file,
            _type_escapes,
            _swallowed_errors,
            _async_faults,
            _debugging,
        ):
            yield from check(file)


def _hard_functions(file: File) -> Iterator[Finding]:
    """One finding for a function, by the first rule that it breaks."""
    for each in functions.measures_in(file):
        is_long = each.length > MAX_FUNCTION_LINES and each.statements > MAX_STATEMENTS
        if each.is_complex:
            what = f"complexity {each.complexity} in {each.length} lines"
            yield file.finding("QUAL-001", each.line, what, each.complexity / functions.MAX_COMPLEXITY)
        elif is_long and each.complexity >= _STRAIGHT_COMPLEXITY:
            what = f"{each.statements} statements in {each.length} lines"
            yield file.finding("QUAL-002", each.line, what, each.statements / MAX_STATEMENTS)
        elif each.depth >= MAX_DEPTH and each.complexity > _GRID_COMPLEXITY:
            yield file.finding("QUAL-008", each.line, f"branches {each.depth} deep", each.depth / MAX_DEPTH)


def _long_file(file: File) -> Iterator[Finding]:
    if file.code_lines > MAX_FILE_LINES:
        count = len(file.nodes(functions.FUNCTIONS))
        if count and file.code_lines // count in LINES_OF_LOGIC:
            what = f"{file.code_lines:,} lines of code in {count} functions"
            yield Finding("QUAL-003", file.path, 1, "", what, file.code_lines / MAX_FILE_LINES)


def _type_escapes(file: File) -> Iterator[Finding]:
    if not (file.indexed and file.indexed.language == "typescript" and "@ts-" in file.text):
        return
    comments = {line_of(node): syntax.text(node) for node in file.nodes(["comment"])}
    # A comment on the line before explains it, or shows that somebody has weighed it.
    bare = [line for line, text in comments.items() if _BARE_IGNORE.match(text) and line - 1 not in comments]
    if unchecked := [line for line, text in comments.items() if _UNCHECKED_FILE.match(text)]:
        yield Finding("QUAL-004", file.path, unchecked[0], "", "@ts-nocheck covers the whole file")
    elif len(bare) > MAX_BARE_IGNORES:
        what = f"{len(bare)} of @ts-ignore with no reason given"
        yield Finding("QUAL-004", file.path, bare[0], "", what, len(bare) / MAX_BARE_IGNORES)


def _swallowed_errors(file: File) -> Iterator[Finding]:
    # JavaScript cannot catch by type, so there an empty catch is how one tries something out.
    if file.family == "javascript" or not _EMPTY_CATCH.search(file.text):
        return
    for node in file.nodes(functions.CATCHES):
        last_line = file.lines[node.end_point[0]]
        is_explained = "#" in last_line or "//" in last_line
        if _CATCHES_EVERYTHING.match(syntax.text(node)) and not (is_explained or _may_fail(node)):
            yield file.finding("QUAL-006", line_of(node), "catches every error and does nothing")


def _may_fail(catch: Node) -> bool:
    """Tidying up is allowed to, and so is trying for a value that has a default."""
    attempt = syntax.text(syntax.field(catch.parent, "body")) if catch.parent else ""
    return bool(_TIDYING.search(attempt) or _YIELDS_A_VALUE.search(attempt))


def _async_faults(file: File) -> Iterator[Finding]:
    if file.family != "csharp" or not ("async void" in file.text or "Thread.Sleep" in file.text):
        return
    for method in file.nodes(["method_declaration"]):
        head, _, body = syntax.text(method).partition("{")
        is_inherited = "override" in head or "<inheritdoc" in syntax.text(method.prev_named_sibling)
        if _ASYNC_VOID.search(head) and not (is_inherited or "catch" in body):
            yield file.finding("QUAL-006", line_of(method), "async void, so its errors end the process")
        elif "async " in head and "Thread.Sleep(" in body:
            yield file.finding("QUAL-006", line_of(method), "Thread.Sleep in an async method")


def _debugging(file: File) -> Iterator[Finding]:
    debugger = _DEBUGGERS.get(file.family)
    if debugger and debugger.search(file.text):
        for node in file.nodes(_DEBUGGER_NODES):
            if debugger.match(syntax.text(node)) and not _is_for_debugging(file, line_of(node)):
                yield file.finding("QUAL-009", line_of(node), "a debugger or a dump is called")
    if file.path.endswith(_COMPONENT_SUFFIXES) and file.text.count("console.log(") > MAX_CONSOLE_LOGS:
        logs = [node for node, _ in file.calls() if _is_console_log(node)]
        if len(logs) > MAX_CONSOLE_LOGS:
            what = f"{len(logs)} calls of console.log in a component"
            yield Finding("QUAL-009", file.path, line_of(logs[0]), "", what, len(logs) / MAX_CONSOLE_LOGS)


def _is_for_debugging(file: File, line: int) -> bool:
    return bool(re.search(r"(?i)debug|dump", f"{file.path} {file.holder(line)}"))


def _is_console_log(call: Node) -> bool:
    return syntax.text(syntax.field(call, "function")) == "console.log"

"""Warnings, and lines that look like errors: what matters though it is no fault of the run."""

import re

from .alarms import is_error, is_warning
from .finding import Finding
from .frames import FRAME
from .page import Page, Part

_PLACE = r"(?P<file>(?:[A-Za-z]:)?[^\s:(]{1,200})[:(]\[?(?P<line>\d+)(?:[:,]\d+)*[)\]]?"
# How compilers and linters start a warning.
DIAGNOSTICS = [
    re.compile(pattern)
    for pattern in (
        rf"\s*{_PLACE}(?::| -) (?:warning|note|\w*Warning|[CRW]\d*|[A-Z]+\d{{3,4}})\b",
        rf"\[WARN(?:ING)?\] {_PLACE}",
        r" +(?P<line>\d+):\d+ +warning ",
        r"warning(?:\[\w+\])?: ",
    )
]
POINTER = re.compile(r" *--> " + _PLACE)
CODE = re.compile(r"\[(-W[\w=+-]+|[a-z][\w-]+)\](?: |$)|\b([A-Z]+\d{3,5})\b|\d +warning .*  ([\w@/-]+)$")
# What goes on from a diagnostic without being indented: a gutter, a note, a piece of advice.
CONTINUATION = re.compile(r"\d+ +[|+~-]|\.\.\.|note: |help: |Caused by: ")
PREAMBLE = re.compile(r"\S+: (?:In|At) |In file included from | +from \S+:\d+[:,]$")
LISTED_SOURCE = re.compile(r" *\d+ [|+] ")
LONGEST_NOTICE = 200  # lines
ERRORS_IN_GIST = 5


def diagnostics(page: Page) -> list[Finding]:
    found = []
    file_at = 0  # ESLint names a file once, above all of its warnings
    for at, line in page.free().items():
        if not page.indent(at):
            file_at = at
        head = next(filter(None, (pattern.match(line) for pattern in DIAGNOSTICS)), None)
        if not (head and page.is_free(at)):
            continue
        lines = _block(page, at)
        pointer = next(filter(None, (POINTER.match(page.starts[below]) for below in lines[1:2])), None)
        fields = (pointer or head).groupdict()
        if "line" not in fields:
            continue
        gist = lines[:2] if pointer else [at]
        if "file" not in fields:
            fields["file"] = page.starts[file_at]
            gist = [file_at, at]
            page.claim([file_at], Part(""))
        code = CODE.search(line)
        noun = f"more {code[code.lastindex or 0]}" if code else "more warning"
        page.claim(lines, Part(noun, f"{fields['file']}:{fields['line']}"))
        found.append(Finding(lines, gist, line[head.end("line") :] if head.groups() else line))
    page.claim((at for at, line in page.free().items() if PREAMBLE.match(line)), Part(""))
    return found


def errors_and_warnings(page: Page) -> tuple[list[Finding], list[Finding]]:
    errors: list[Finding] = []
    warnings: list[Finding] = []
    for at, line in page.free().items():
        if not page.is_free(at) or _is_frame(line) or LISTED_SOURCE.match(line):
            continue
        if is_error(page.lines[at]):
            findings, part = errors, Part("error-like line", serious=True)
        elif is_warning(line):
            findings, part = warnings, Part("more warning")
        else:
            continue
        lines = _block(page, at)
        gist = [at]
        if "Traceback (most" in line and page.is_free(lines[-1] + 1):
            lines.append(lines[-1] + 1)
            gist.append(lines[-1])
        else:
            gist += [below for below in lines[1:] if _is_cause(page.starts[below])][:ERRORS_IN_GIST]
        page.claim(lines, part)
        findings.append(Finding(lines, gist, " ".join(page.starts[named] for named in gist)))
    return errors, warnings


def _is_frame(line: str) -> bool:
    return line[0].isspace() and FRAME.match(line) is not None


def _is_cause(line: str) -> bool:
    return is_error(line) and not FRAME.match(line)


def _block(page: Page, at: int) -> list[int]:
    """A line, and those below that are indented under it."""
    end = at + 1
    while page.is_free(end) and end - at < LONGEST_NOTICE:
        line = page.starts[end]
        goes_on = page.indent(end) > page.indent(at) or CONTINUATION.match(line)
        if not is_note_on(page.starts[at], line) and (_starts_anew(line) or not goes_on):
            break
        end += 1
    return list(range(at, end))


def is_note_on(diagnostic: str, line: str) -> bool:
    """A compiler's note explains the diagnostic above it. mypy's does only if it has the same place."""
    place, is_note, _ = line.partition(": note: ")
    return bool(is_note) and (".py" not in place or diagnostic.startswith(f"{place}:"))


def _starts_anew(line: str) -> bool:
    return any(pattern.match(line) for pattern in DIAGNOSTICS)

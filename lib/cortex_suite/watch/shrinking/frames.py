"""Finds the frames of a stack trace that lie in libraries and runtimes."""

import re
from collections.abc import Iterator

from ..outputs.scan import LIBRARY_PATHS
from .page import Page, Part

FRAME = re.compile(
    r'[E |]*File "|\s*(?:at |\u276f |from |#\d+ |# \S+:\d)|\s*\S+:\d+(?::in |: in |$| \+0x)|\s+\d+: +\S+::'
    r"|\s+[\w./$<>]+\(\w+\.java:\d+\)$|\s+java\.base/"
)
RUNTIME = re.compile(
    r"\s+(?:at )?(?:\S+/)?(?:javax?|jdk|sun|junit|kotlin|scala|System|Microsoft|Xunit|NUnit"
    r"|org\.(?:junit|opentest4j|assertj|hamcrest|mockito|springframework|gradle|testng|hibernate"
    r"|apache\.(?:maven|catalina|tomcat)))\."
    r"|\s*at .*\(<anonymous>\)$|\s+\d+: +(?:<.* as |<)?(?:core|std|alloc|test|__rustc|tokio)::"
    r"|\t\S*/src/(?:runtime|testing|reflect|sync|net|internal)/"
)
LAST_OF_PYTEST_ENTRY = re.compile(r"\S+\.py:\d+:(?: \w+)?$")
DEFINITION = re.compile(r"    (?:async )?def ")
LONGEST_ENTRY = 300  # lines
LINES_OF_SOURCE = 12  # below a frame
SOURCE_KEPT = 10  # lines


def fold(page: Page) -> set[int]:
    """The lines of such frames, and source that pytest lists far above the line that failed."""
    folded = set(_distant_source(page))
    for frame in _in_libraries(page).values():
        lines = [at for at in frame if not page.starts[at].startswith("E  ")]  # pytest's error itself
        page.parts.update(dict.fromkeys(lines, Part("library frame")))
        folded.update(lines)
    # A rule between two stretches of frames, as where a trace goes on after an await.
    folded.update([at + 1 for at in folded if at + 2 in folded and not page.starts[at + 1].strip(" -_")])
    return folded


def _distant_source(page: Page) -> Iterator[int]:
    for failing in (at for at in page.written if page.starts[at].startswith(">   ") and at in page.parts):
        listing = []
        for at in range(failing - 1, max(failing - LONGEST_ENTRY, -1), -1):
            if page.starts[at][:4].strip():
                break
            listing.append(at)
        yield from (at for at in listing[SOURCE_KEPT:] if not DEFINITION.match(page.starts[at]))


def _in_libraries(page: Page) -> dict[int, range]:
    """By the line that names its file, all the lines of each such frame."""
    found: dict[int, range] = {}
    for at in page.written:
        line = page.starts[at]
        if LAST_OF_PYTEST_ENTRY.match(line) and _names_library(line):
            found[at] = _pytest_entry(page, at, found)
        elif FRAME.match(line) and (_names_library(line) or RUNTIME.match(line)):
            found[at] = _with_source(page, at)
    return found


def _names_library(line: str) -> bool:
    path = line.replace("\\", "/").replace("/usr/src/", "")
    return any(library in path for library in LIBRARY_PATHS)


def _with_source(page: Page, at: int) -> range:
    """Python shows the source below a frame. Go names the function above it."""
    line = page.starts[at]
    if line.startswith("\t") and ".go:" in line:
        return range(max(at - 1, 0), at + 1)
    end = at + 1
    if ".py" in line or 'File "' in line:
        for below in page.starts[end : end + LINES_OF_SOURCE]:
            if _depth(below) <= _depth(line) or FRAME.match(below):
                break
            end += 1
    return range(at, end)


def _depth(line: str) -> int:
    """An exception group draws a bar to the left of its traces."""
    return len(line) - len(line.lstrip(" |"))


def _pytest_entry(page: Page, at: int, earlier: dict[int, range]) -> range:
    """pytest lists a frame's whole function, between a rule and the place."""
    for above in range(at - 1, max(at - LONGEST_ENTRY, -1), -1):
        if page.starts[above].startswith("_ _ _ "):
            return range(above, at + 1)
        if above in earlier or page.starts[above].startswith("___"):
            break
    return range(at, at + 1)

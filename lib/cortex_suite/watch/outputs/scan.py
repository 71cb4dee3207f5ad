"""Applies the families' tables to an output."""

import re

from .families import REPORTS, RESULTS
from .reading import Fault
from .rules import BEGUN, LONGEST_REPORT, MENTION, Fields, Report, Result
from .screen import Screen
from .signatures import signature, suite_signature

MOST_REPORTS = 1000  # of one row
LIBRARY_PATHS = (
    "site-packages", "/lib/python", "<frozen", "node_modules", "node:", "/rustc/", "/pkg/mod/", "/gems/",
    "/lib/ruby/", "<internal:", "vendor/", "/usr/", "libsanitizer",
)  # fmt: skip


class Sighting:
    """One report of a fault."""

    def __init__(self, row: Report, fields: Fields, lines: range) -> None:
        self.row = row
        self.fields = fields
        self.lines = lines
        self.signature = signature(row.kind, row.prefix, fields)


def results(screen: Screen) -> list[tuple[int, Result]]:
    found: dict[int, Result] = {}
    for row in RESULTS:
        for at, _ in screen.matches(row.cue, row.pattern):
            found.setdefault(at, row)
    kept: list[tuple[int, Result]] = []
    for at, row in sorted(found.items()):
        begun = kept and kept[-1][1].outcome == BEGUN and kept[-1][1].tools == row.tools
        if begun or not row.only_if_begun:
            kept.append((at, row))
    return kept


def sightings(screen: Screen, result_lines: set[int]) -> list[Sighting]:
    """In the order of the output. A line that is part of one report starts no other."""
    heads = []
    for row in REPORTS:
        for at, head in screen.matches(row.cue, row.head)[:MOST_REPORTS]:
            heads.append((at, row, head))
    found = []
    free = 0
    for at, row, head in sorted(heads, key=lambda found: found[0]):
        if at < free or at in result_lines:
            continue
        lines = _extent(row, screen.lines, at, result_lines)
        if fields := _fields(row, head, screen.lines, lines):
            if row.above and at > free and re.match(row.above, screen.lines[at - 1]):
                lines = range(at - 1, lines.stop)
            found.append(Sighting(row, fields, lines))
            free = lines.stop
    return found


def faults(seen: list[Sighting], screen: Screen) -> list[Fault]:
    """Groups reports by fault. A mere mention of a test joins the full report of it, if there is one."""
    in_full = {s.fields["test"]: s for s in seen if "test" in s.fields and s.row.kind != MENTION}
    found: dict[str, Fault] = {}
    for sighting in seen:
        fullest = sighting
        if sighting.row.kind == MENTION:
            fullest = in_full.get(sighting.fields.get("test", ""), sighting)
        if fullest.signature not in found:
            found[fullest.signature] = _fault(fullest, screen)
        found[fullest.signature].reports.append((_place(sighting.fields), screen.in_output(sighting.lines)))
    return list(found.values())


def _extent(row: Report, lines: list[str], at: int, result_lines: set[int]) -> range:
    ends, starts_next = re.compile(row.until).match, re.compile(row.head).match
    last = at
    for following in range(at + 1, min(at + LONGEST_REPORT, len(lines))):
        line = lines[following]
        if following in result_lines or ends(line) or (row.cue in line and starts_next(line)):
            break
        if line:
            last = following
    return range(at, last + 1)


def _fields(row: Report, head: re.Match[str], lines: list[str], extent: range) -> Fields | None:
    matches = [head]
    text = "\n".join(lines[extent.start : extent.stop])
    for pattern in row.details:
        own = [match for match in re.finditer(pattern, text, re.MULTILINE) if not _in_library(match)]
        matches += own[-1:] if row.innermost_last else own[:1]
    if row.above:
        before = reversed(lines[max(extent.start - LONGEST_REPORT, 0) : extent.start])
        if nearest := next(filter(None, map(re.compile(row.above).match, before)), None):
            matches.append(nearest)
    fields: Fields = {}
    for match in reversed(matches):
        fields |= {name: value.strip() for name, value in match.groupdict().items() if value}
    return row.complete(fields, lines, extent.start) if row.complete else fields


def _in_library(match: re.Match[str]) -> bool:
    file = (match.groupdict().get("file") or "").replace("\\", "/")
    return any(path in file.removeprefix("/usr/src/") for path in LIBRARY_PATHS)


def _place(fields: Fields) -> str:
    return f"{fields['file']}:{fields['line']}" if "file" in fields and "line" in fields else ""


def _fault(sighting: Sighting, screen: Screen) -> Fault:
    fields = sighting.fields
    lines = [screen.lines[at].strip() for at in sighting.lines]
    telling = [
        next((line for line in lines if fields[name].partition("\n")[0] in line), fields[name])
        for name in ("test", "message", "symbol")
        if fields.get(name) and (name != "test" or fields[name] in lines[0])
    ]
    message = "\n".join(dict.fromkeys(telling)) or lines[0]
    alias = ""
    if sighting.row.prefix in ("rust", "assert"):
        alias = suite_signature(sighting.row.prefix, fields)
    alias = "" if alias == sighting.signature else alias
    fault = Fault(sighting.signature, message, _place(fields), fields.get("code", ""), alias)
    fault.kind = sighting.row.kind
    return fault

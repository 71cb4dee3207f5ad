"""Decision records as teams write them: one to a file, or many in a log."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from . import outline, status
from .front_matter import FrontMatter
from .outline import Section, plain

_STATUS = re.compile(
    r"(?:(?:adr|decision|current|document)[ _-])?(?:status|state)|statut|estado|stato|ステータス|状態|状态"
)
# The parts of a record, and the headings or labels that open them.
_PARTS = {
    "context": "(?:technical |business )?(?:context[eo]?|kontext|background|problem|motivation|issue)"
    "|背景|コンテキスト",
    "decision": "(?:the |our |final |proposed )?(?:decisions?|décision|decisión|decisão|entscheidung)"
    "|choice|chosen(?: option| solution)?|決定|決定事項|决策|决定",
    "reasoning": "why|rationale|reasons?|reasoning|justification",
    "alternatives": "(?:considered |rejected |other )?(?:alternatives?|options)",
    "consequences": "(?:positive |negative )?cons[eé][qc]u[eê]nc\\w+|konsequenzen|implications|影響|后果",
}
_ANY_PART = "|".join(f"(?P<{part}>{words})" for part, words in _PARTS.items())
_PART = re.compile(
    f"(?:{_ANY_PART})(?: (?:statement|description|outcomes?|made|taken|considered|rejected))?"
    "(?: (?:and|&|/) .*| ?[:(].*)?"
)
_OPENING_LABEL = re.compile(
    r"(?:[-*+] )?[*_]{0,2}([^\W\d][\w /&-]{0,30}?)(?:[*_]{0,2}:[*_]{0,2}|\.\*\*)(?: +|$)"
)
_MADR_OUTCOME = "decision outcome"
_SUPERSEDES = re.compile(r"^\W*(?:super[sc]edes|replaces)\b(.*)", re.IGNORECASE)
_SUPERSEDED_BY = re.compile(r"(?:super[sc]eded|replaced)[ _-]?by")
_NOTICE = re.compile(
    r"\W*(?:(?:note|warning|update|important)\W+)?(?:this \w+(?: record)? (?:is|was|has been) (?:now )?)?"
    r"((?:super[sc]eded|replaced) by\b.*|(?:deprecated|super[sc]eded)(?:\W*$|[:.].*| in favou?r.*))"
)
_NUMBER = re.compile(
    r"\W*(?:(?:[a-z]{1,10}[-_]){0,3}|[a-z]{1,3} ?|decision )#?(\d{1,5})(?![\d]|-\d\d-\d\d)(?:\b|_)",
    re.IGNORECASE,
)
_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_COLUMNS = {
    "id": ("id", "#", "no", "no.", "adr", "number", "ref"),
    "title": ("title", "topic", "summary", "what"),
}


@dataclass
class Record:
    title: str
    text: str
    number: str = ""  # without its leading zeros
    status: str | None = None  # None where it states none
    status_text: str = ""
    parts: dict[str, str] = field(default_factory=dict)  # by the names in `_PARTS`
    rest: str = ""  # of the text, beside its parts and its status
    supersedes: list[str] = field(default_factory=list)  # as it names them: by number or by file
    superseded_by: list[str] = field(default_factory=list)
    is_madr: bool = False


def number_in(name: str) -> str:
    """Of `0007-use-redis`, `ADR-7: Use Redis` or `D7`."""
    found = _NUMBER.match(name)
    return str(int(found[1])) if found else ""


def record_of(title: str, sections: list[Section], front: FrontMatter) -> Record:
    record = Record(title, outline.text_of(sections), number_in(title), parts=_divided(title, sections))
    record.rest = record.parts.pop("", "")
    record.is_madr = any(each.name == _MADR_OUTCOME for each in sections)
    head = _head(sections)
    labels = [(key, value) for key, values in front.items() for value in values]
    labels += outline.labelled(head)
    statements = [value for label, value in labels if _STATUS.fullmatch(label) and value]
    statements += _status_sections(sections)
    statements += _closing_statuses(sections)
    record.status_text = next(filter(status.stated_in, statements), next(iter(statements), ""))
    record.status = status.stated_in(record.status_text)

    # A record that is withdrawn often keeps its old status line, and gains a notice or a mark.
    notices = [f"superseded by {value}" for label, value in labels if _SUPERSEDED_BY.fullmatch(label)]
    notices = [each for each in notices if status.successors_in(each)]
    notices += [
        line for line in head if (found := _NOTICE.match(plain(line).lower())) and _is_filled(found[1])
    ]
    stated = [record.status, status.marked_in(title), *map(status.stated_in, notices)]
    record.status = min(filter(None, stated), key=status.STATUSES.index, default=None)
    if record.status in status.WITHDRAWN:
        record.superseded_by = status.successors_in("\n".join([record.status_text, *notices]))

    clauses = [*head, *re.split(r"\n|[;,.] (?=[Ss]uper)|\((?=[Ss]uper)", record.status_text)]
    claims = [value for label, value in labels if _SUPERSEDES.match(label)]
    claims += [found[1] for clause in clauses if (found := _SUPERSEDES.match(clause))]
    record.supersedes = list(
        dict.fromkeys(each for claim in claims for each in status.predecessors_in(claim))
    )
    return record


def log_of(sections: list[Section]) -> list[Record]:
    """The records of a file such as DECISIONS.md: its sections, else its rows, else its bullets."""
    lines = [line for each in sections for line in each.prose]
    rows = [record for table in outline.tables_in(lines) for record in _rows(table)]
    marked = _logged_sections(sections)
    # Rows may be grouped under dates or topics; or they may only sum up the numbered sections.
    if marked and (len(marked) >= len(rows) or any(each.number for each in marked)):
        return marked
    if rows:
        return rows
    headed = [index for index, each in enumerate(sections) if each.level == sections[-1].level > 1]
    if headed:
        return [_section_record(sections, index) for index in headed if outline.text_of([sections[index]])]
    bullets = (re.match(r"(?:[-*+]|\d+\.) +(\S.*)", line) for line in lines)
    return [
        Record(plain(found[1]), found[1], status=status.marked_in(found[1]))
        for found in bullets
        if found and plain(re.sub(r"^([^\[]*+)(?>\[.*?\]\().*\)", r"\1", found[1]))
    ]


def _logged_sections(sections: list[Section]) -> list[Record]:
    """Those of the level at which most are marked as records. Where they have numbers, only those."""
    levels: dict[int, list[Record]] = {}
    for index, section in enumerate(sections):
        if section.heading and not _part_named(section.name) and not _STATUS.fullmatch(section.name):
            record = _section_record(sections, index)
            is_the_logs_title = index == section.level == 1 and not record.number
            if record.text and not is_the_logs_title:
                levels.setdefault(section.level, []).append(record)
    found = max(levels.values(), key=lambda level: sum(map(_is_marked, level)), default=[])
    if any(each.number for each in found):
        return list(filter(_is_marked, found))
    return found if any(map(_is_marked, found)) else []


def _is_marked(record: Record) -> bool:
    return bool(record.number or _DATE.search(record.title) or record.status or "decision" in record.parts)


def _section_record(sections: list[Section], index: int) -> Record:
    return record_of(plain(sections[index].heading), outline.under(sections, index), {})


def _rows(table: list[list[str]]) -> Iterator[Record]:
    header, *rows = table
    for row in rows:
        cells = {plain(name).lower(): cell for name, cell in zip(header, row, strict=False) if cell}
        number, title = (cells.pop(next(filter(cells.get, names), ""), "") for names in _COLUMNS.values())
        decisions = [name for name in cells if _part_named(name) == "decision"]
        if decisions and not title:  # with both `Decision` and `Choice`, the first names the subject
            title = cells.pop(decisions[0]) if decisions[1:] else cells[decisions[0]]
        is_pointer = any(re.fullmatch(r"(?>\[.*?\]\([^#]).*\)", cell) for cell in (number, title))
        if plain(title).strip(".-…") and not is_pointer:
            lines = [f"{name}: {cell}" for name, cell in cells.items()]
            record = record_of(plain(title), [Section("", 0, lines, lines)], {})
            record.number = number_in(plain(number))
            yield record


def _head(sections: list[Section]) -> list[str]:
    """The lines before the record's first part."""
    lines: list[str] = []
    for section in sections:
        if section is not sections[0] and section.level > 1 and _part_named(section.name):
            break
        lines += section.prose
    return lines


def _status_sections(sections: list[Section]) -> Iterator[str]:
    for index, section in enumerate(sections):
        label, _, value = re.sub(r" [-—\u2013] |\uff1a", ":", section.name).partition(":")
        if _STATUS.fullmatch(label.strip()):
            lines = [value, *section.prose]
            # `**Accepted**` on a line of its own looks like a heading.
            for following in sections[index + 1 : index + 2]:
                if not "".join(lines).strip() and status.stated_in(following.heading):
                    lines = [following.heading, *following.prose]
            yield "\n".join(lines).strip()


def _closing_statuses(sections: list[Section]) -> list[str]:
    """A status label further down counts if it is the only one: several belong to options or tasks."""
    labels = outline.labelled([line for each in sections for line in each.prose])
    values = [value for label, value in labels if _STATUS.fullmatch(label) and status.stated_in(value)]
    return values if len(values) == 1 else []


def _is_filled(notice: str) -> bool:
    """Not `Superseded by: none`."""
    return " by" not in notice or bool(status.successors_in(notice))


def _part_named(name: str) -> str | None:
    found = _PART.fullmatch(name)
    return found.lastgroup if found else None


def _divided(title: str, sections: list[Section]) -> dict[str, str]:
    """The text by part, and under the empty name all else but the status."""
    lines: dict[str, list[str]] = {}
    enclosing: list[tuple[int, str]] = []  # the open sections' levels and parts
    for section in sections:
        enclosing = [each for each in enclosing if each[0] < section.level]
        inherited = enclosing[-1][1] if enclosing else ""
        part = _part_named(section.name) or inherited
        if _STATUS.fullmatch(section.name) and not inherited:
            part = "status"
        says_more = part == inherited or section.name.startswith(("positive", "negative"))
        if says_more and section.heading and plain(section.heading) != title:
            lines.setdefault(part, []).append(f"{section.heading}:")
        enclosing.append((section.level, part))
        for owner, line in [(part, line) for line in section.lines] if part else _by_label(section.lines):
            lines.setdefault(owner, []).append(line)
    texts = {part: outline.joined(own) for part, own in lines.items() if part != "status"}
    return {part: text for part, text in texts.items() if text or not part}


def _by_label(lines: list[str]) -> Iterator[tuple[str, str]]:
    """Each line with its part, where `Decision:` opens one and any other label ends it."""
    part = ""
    for line in lines:
        label = _OPENING_LABEL.match(line)
        name = label[1].lower() if label else ""
        if label:
            part = _part_named(name) or ""
        if _STATUS.fullmatch(name):
            yield "status", line
        else:
            yield part, line[label.end() :] if label and part else line

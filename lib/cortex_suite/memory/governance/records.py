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
    "alternatives": re.compile(r"(?:considered |rejected |other )?(?:alternatives|options)\b"),
    "context": re.compile(
        r"(?:context[eo]?|kontext|background|problem|motivation|issue|why|rationale|reason(?:ing)?)\b"
        r"|背景|コンテキスト"
    ),
    "decision": re.compile(
        r"(?:the |our |final |proposed )?(?:decisions?|décision|decisión|decisão|entscheidung)"
        r"(?: outcomes?| made| taken| and \w+| ?[:(].*)?$|chosen (?:option|solution)|(?:決定|决策|决定)"
    ),
    "consequences": re.compile(r"(?:cons[eé][qc]u[eê]nc\w+|konsequenzen|implications)\b|影響|后果"),
}
_MADR_OUTCOME = "decision outcome"
_SUPERSEDES = re.compile(r"^\W*(?:super[sc]edes|replaces)\b(.*)", re.IGNORECASE)
_SUPERSEDED_BY = re.compile(r"(?:super[sc]eded|replaced)[ _-]?by")
_NOTICE = re.compile(
    r"\W*(?:(?:note|warning|update|important)\W+)?(?:this \w+(?: record)? (?:is|was|has been) (?:now )?)?"
    r"((?:super[sc]eded|replaced) by\b.*|(?:deprecated|super[sc]eded)(?:\W*$|[:.].*| in favou?r.*))"
)
_NUMBER = re.compile(r"\W*(?:(?:[a-z]{1,10}[-_]){0,3}|[a-z]{1,3} ?|decision )#?(\d{1,5})(?![\d]|-\d\d-\d\d)(?:\b|_)", re.IGNORECASE)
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
    supersedes: list[str] = field(default_factory=list)  # as it names them: by number or by file
    superseded_by: list[str] = field(default_factory=list)
    is_madr: bool = False


def number_in(name: str) -> str:
    """Of `0007-use-redis`, `ADR-7: Use Redis` or `D7`."""
    found = _NUMBER.match(name)
    return str(int(found[1])) if found else ""


def record_of(title: str, sections: list[Section], front: FrontMatter) -> Record:
    record = Record(title, outline.text_of(sections), number_in(title), parts=_parts(sections))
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
    if marked := _logged_sections(sections):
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
        if found and plain(re.sub(r"\[.*\]\(.*\)", "", found[1]))
    ]


def _logged_sections(sections: list[Section]) -> list[Record]:
    """Those of the level at which most have a number, a date, or a decision of their own."""
    levels: dict[int, list[Record]] = {}
    for index, section in enumerate(sections):
        if section.heading and not _part_named(section.name) and not _STATUS.fullmatch(section.name):
            record = _section_record(sections, index)
            is_marked = (
                record.number or _DATE.search(record.title) or record.status or "decision" in record.parts
            )
            if is_marked and record.text and (section.level > 1 or index > 1 or record.number):
                levels.setdefault(section.level, []).append(record)
    return max(levels.values(), key=len, default=[])


def _section_record(sections: list[Section], index: int) -> Record:
    return record_of(plain(sections[index].heading), outline.under(sections, index), {})


def _rows(table: list[list[str]]) -> Iterator[Record]:
    header, *rows = table
    names = [plain(name).lower() for name in header]
    for row in rows:
        cells = dict(zip(names, row, strict=False))
        parts = {part: cell for name, cell in cells.items() if cell and (part := _part_named(name))}
        number, title = (next(filter(None, map(cells.get, names)), "") for names in _COLUMNS.values())
        title = title or parts.get("decision", "")
        is_pointer = any(re.fullmatch(r"\[.*\]\([^#].*\)", cell) for cell in (number, title))
        if plain(title).strip(".-…") and not is_pointer:
            lines = [f"{name}: {cell}" for name, cell in cells.items() if cell]
            record = record_of(plain(title), [Section("", 0, lines, lines)], {})
            record.number, record.parts = number_in(plain(number)), parts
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
    return next((part for part, opening in _PARTS.items() if opening.match(name)), None)


def _parts(sections: list[Section]) -> dict[str, str]:
    parts: dict[str, str] = {}
    for index, section in enumerate(sections):
        if (part := _part_named(section.name)) and not parts.get(part):
            own = outline.under(sections, index)
            ends = (end for end, each in enumerate(own) if _part_named(each.name) not in (None, part))
            parts[part] = outline.text_of(own[: next(ends, None)])
    for label, value in outline.labelled([line for each in sections for line in each.prose]):
        if value and (part := _part_named(label)):
            parts.setdefault(part, value)
    return parts

"""A document's sections and labelled values, in Markdown, reStructuredText or AsciiDoc."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

_OWN_BLOCK = re.compile(r"<!-- (cortex_\w+):begin[^>]*-->(?:(?!<!-- \1).)*<!-- \1:end[^>]*-->", re.DOTALL)
_COMMENT = re.compile(r"(`[^`\n]*`)|<!--.*?(?:-->|\Z)", re.DOTALL)
_FENCE = re.compile(r"\s*(`{3,}(?!.*`)|~{3,})")
_HEADING = re.compile(r" {0,3}(#{1,6}(?!#|\d)|={1,6}(?= ))\s*(\S.*)")
_UNDERLINE = re.compile(r"""([-=~^*#"+])\1{2,}""")
_BOLD_LINE = re.compile(r"(\*\*|__)([^*_:]{1,40}):?\1:?")
_BOLD_LEVEL = 7  # below every real heading
_LINK = re.compile(r"!?\[([^\[\]]*)\]\([^()]*\)")
_TABLE_RULE = re.compile(r"[\s|:+]*+[-=][\s|:=+-]*+")
_LABEL = re.compile(r"(?:^|[|·•—]|(?:[.,;] | - |  )(?=[A-Z]))[\W\d]{0,8}([^\W\d][\w -]{0,30}?) ?[:\uff1a]")


@dataclass
class Section:
    heading: str
    level: int
    lines: list[str] = field(default_factory=list)  # its own, up to the next heading
    prose: list[str] = field(default_factory=list)  # those of them that are not code

    @property
    def name(self) -> str:
        """The heading in lower case, without its number or ornaments."""
        return re.sub(r"^[\W\d]+", "", plain(self.heading).lower()).rstrip(" :.?")


def visible(text: str) -> str:
    """Without comments, and without the blocks that we wrote ourselves."""
    return _COMMENT.sub(lambda found: found[1] or "", _OWN_BLOCK.sub("", text)).strip()


def plain(text: str) -> str:
    """Without emphasis, tags and the targets of links."""
    text = re.sub(r"</?(?:b|i|em|strong|span|br|p|u|mark|font|div|a)\b[^<>]*>", " ", _LINK.sub(r"\1", text))
    return re.sub(r"[*`]|(?<![^\W_])_+|_+(?![^\W_])", "", text).strip()


def sections_of(text: str, *, has_fences: bool = True) -> list[Section]:
    """The first has no heading, and holds what stands before any."""
    sections, fence, underlines = [Section("", 0)], "", ["="]
    for line in text.split("\n"):
        current, bare = sections[-1], line.strip()
        opening = _FENCE.match(line) if has_fences else None
        if fence or opening:
            current.lines.append(line)
            if opening and not fence:
                fence = opening[1]
            elif bare.startswith(fence):
                fence = ""
        elif _UNDERLINE.fullmatch(bare):
            if _ends_with_a_title(current):
                underlines += [bare[0]] if bare[0] not in underlines else []
                current.prose.pop()
                sections.append(Section(current.lines.pop().strip(), underlines.index(bare[0]) + 1))
        elif heading := _HEADING.match(line):
            sections.append(Section(heading[2].rstrip("# \t"), len(heading[1])))
        elif bold := _BOLD_LINE.fullmatch(bare):
            sections.append(Section(bold[2], _BOLD_LEVEL))
        else:
            current.lines.append(line)
            current.prose.append(line)
    return sections


def under(sections: list[Section], index: int) -> list[Section]:
    """A section and its subsections."""
    level = sections[index].level
    ends = (end for end in range(index + 1, len(sections)) if sections[end].level <= level)
    return sections[index : next(ends, None)]


def text_of(sections: list[Section]) -> str:
    """Without the first one's heading."""
    first, *rest = sections
    lines = first.lines + [line for each in rest for line in (f"{each.heading}:", *each.lines)]
    return joined(lines)


def joined(lines: list[str]) -> str:
    return re.sub(r"\n\s*\n", "\n\n", "\n".join(lines)).strip()


def tables_in(lines: list[str]) -> Iterator[list[list[str]]]:
    """Each as rows of cells, the header first."""
    rows: list[list[str]] = []
    for line in [*map(str.strip, lines), "the end"]:
        if "|" in line and not _TABLE_RULE.fullmatch(line):
            cells = re.split(r"(?<!\\)\|", line.removeprefix("|").removesuffix("|"))
            rows.append([cell.strip() for cell in cells])
        elif rows and line and not _TABLE_RULE.fullmatch(line):
            yield rows
            rows = []


def labelled(lines: list[str]) -> Iterator[tuple[str, str]]:
    """Each `Label: value`, with the label in lower case; also from a table, whichever way it runs."""
    for line in filter(None, lines):
        line = re.sub(r"\*\*|__", "", re.sub(r"^\W*?(\*\*|__)([\w ]+)\1 +(?=[^:|])", r"\2: ", line)).strip()
        line = re.sub(r"(?<=\w)[*_`](?=:)|(?<=:)[*_`](?= )|^[-*+> ]*_", "", line)
        found = list(_LABEL.finditer(line))
        for label in found:
            yield label[1].strip().lower(), line[label.end() :].strip()
    for header, *rows in tables_in(lines):
        pairs = [(row[0], row[1]) for row in (header, *rows) if len(row) == len(("label", "value"))]
        across = list(zip(header, rows[0], strict=False)) if len(rows) == 1 else []
        yield from ((plain(label).lower().rstrip(":"), value) for label, value in pairs + across)


def _ends_with_a_title(section: Section) -> bool:
    """A line of dashes under a list or a paragraph is a rule, and no underline."""
    *_, before, last = ["", "", *section.lines[-2:]]
    return bool(re.match(r" {0,3}[\w\[`]", last)) and not before.strip() and section.prose[-1:] == [last]

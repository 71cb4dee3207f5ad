"""Markers: knowledge that an agent writes in its replies, as `[CORTEX-KIND: key="…"]body[/CORTEX-KIND]`."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice, pairwise
from typing import Any

from ..core.errors import Misuse
from . import walls
from .entries import Content

Record = dict[str, Any]
Attributes = dict[str, str]

_MAX_TAG_CHARS, _MAX_BODY_CHARS = 8000, 32_000
_MAX_ATTRIBUTES = 32  # and so many places are tried for the end of each
_SHOWN_CHARS = 80
_BAD_TAG = 'Its opening tag must hold only name="value" pairs, and end with ].'
_UNCLOSED = "It has no closing tag, so only its first line was read."
_FENCE_OR_TAG = re.compile(
    r"(?im)^[ \t]*+(?P<fence>`{3,}+|~{3,}+)(?P<rest>[^\n]*+)|\[CORTEX-(?P<kind>[A-Z-]{2,20}+)(?=[:\]\s]):?"
)
_OPENING_OR_CLOSING = re.compile(r"(?i)\[/CORTEX-[A-Z-]{2,20}\]|(?P<opening>\[CORTEX-[A-Z-]{2,20}:)")
_KEY = re.compile(r"[\s,]*+([A-Za-z_-]++)\s*+=\s*+")
_NEXT_KEY = r"[\s,]{1,200}+[A-Za-z_-]++\s*+="
_PLACEHOLDER = re.compile(r"\s*(?:\.{3}|…|<[^<>]*>|\{[^{}]*\}|TODO|TBD)\s*")
_QUOTES = {'\\"': '\\"', '"': '"', "“": "”", "'": "'"}


@dataclass(frozen=True)
class Marker:
    kind: str  # as written after CORTEX-, in capitals
    attributes: Attributes
    body: str
    tag: str  # the opening one, as written
    flaw: str = ""  # in how it is written

    def content(self) -> Content:
        """Raises Misuse for one that lacks what its kind needs."""
        given = {name: value for name, value in self.attributes.items() if value}
        if self.kind not in _KINDS:
            raise Misuse(f"There is no CORTEX-{self.kind} marker. The kinds are {', '.join(_KINDS)}.")
        try:
            record = _KINDS[self.kind][1](given, self.body)
        except Misuse as lack:
            raise Misuse(f"{lack} {self.flaw}".rstrip()) from None
        return walls.checked(Content.of({"tags": given.get("tags")} | record))


def markers_in(text: str) -> Iterator[Marker]:
    """Those that are meant: none in a code fence, in backticks or in a quotation, and no example."""
    position, fence = 0, ""
    while match := _FENCE_OR_TAG.search(text, position):
        position = match.end()
        if mark := match["fence"]:
            if not fence and "`" not in match["rest"]:
                fence = mark
            elif mark.startswith(fence) and not match["rest"].strip():
                fence = ""
            continue
        kind, line = (
            match["kind"].upper(),
            text[max(0, match.start() - 500) : match.start()].rpartition("\n")[2],
        )
        if fence or line.count("`") % 2 or line.lstrip().startswith(">"):
            continue
        if kind in _KINDS and (read := _attributes(text[position : position + _MAX_TAG_CHARS])):
            attributes, tag_end = read[0], position + read[1]
            body, position, flaw = _body(text, tag_end)
            if not _PLACEHOLDER.fullmatch(attributes.get(_KINDS[kind][0], body)):
                yield Marker(kind, attributes, body, text[match.start() : tag_end], flaw)
        elif kind not in _KINDS or _KINDS[kind][0]:
            body, _, is_unclosed = _body(text, position)
            if not is_unclosed:  # then it was meant, and its writer should hear why it is refused
                yield Marker(kind, {}, body, f"{match[0]} {body[:_SHOWN_CHARS]}", _BAD_TAG)


def _attributes(text: str) -> tuple[Attributes, int] | None:
    """Those at the start of the text, and where the tag ends. None if it does not."""
    attributes, position = {}, 0
    for _ in range(_MAX_ATTRIBUTES):
        if not (key := _KEY.match(text, position)):
            break
        opening = next((quote for quote in _QUOTES if text.startswith(quote, key.end())), "")
        start = key.end() + len(opening)
        # A quote ends a value only before the next key or the tag's end, so one inside it needs no escape.
        ending = rf"(?<!\\){re.escape(_QUOTES.get(opening, ''))}(?={_NEXT_KEY}|\s{{0,200}}+\])"
        end = _end_of_value(re.compile(ending), text, start)
        if not end:
            return None
        value = text[start : end.start()].replace('\\\\\\"', '"').replace('\\"', '"')
        attributes[key[1].lower().replace("-", "_")], position = value.strip(), end.end()
    rest = text[position:].lstrip()
    return (attributes, len(text) - len(rest) + 1) if rest.startswith("]") else None


def _end_of_value(ending: re.Pattern[str], text: str, start: int) -> re.Match[str] | None:
    """The first that is not inside the brackets of some code, such as `row["id"]`."""
    next_tag = _OPENING_OR_CLOSING.search(text, start)
    ends = ending.finditer(text, start, next_tag.start() if next_tag else len(text))
    for end in islice(ends, _MAX_ATTRIBUTES):
        value = text[start : end.start()]
        if value.count("(") <= value.count(")") and value.count("[") <= value.count("]"):
            return end
        if "\n" in value:
            break
    return ending.search(text, start)


def _body(text: str, start: int) -> tuple[str, int, str]:
    """Up to a closing tag of any kind; with none, the rest of the line. Then its end, and its flaw."""
    tag = _OPENING_OR_CLOSING.search(text, start, start + _MAX_BODY_CHARS)
    if tag and not tag["opening"]:
        body, end, flaw = text[start : tag.start()], tag.end(), ""
    else:
        body = text[start : tag.start() if tag else start + _MAX_BODY_CHARS].partition("\n")[0]
        end, flaw = start + len(body), _UNCLOSED
    body = body.replace("\r\n", "\n").strip()
    return (body if "\n" in body else _with_line_breaks(body)), end, flaw


def _with_line_breaks(line: str) -> str:
    """For each backslash and n that is before a label, or outside of a string."""
    labelled_lines = re.sub(r"(?i)\\n(?=(?:wrong|correct):)", "\n", line)
    string_or_break = r""""[^"\n]*+"|(?<!\w)'[^'\n]*+'|(?P<line_break>\\n)"""
    return re.sub(string_or_break, lambda found: "\n" if found["line_break"] else found[0], labelled_lines)


def labelled(body: str, *labels: str) -> Record:
    """The parts of a body such as `wrong: a correct: b`, on one line or several; the rest as `body`."""
    starts = {}
    for label in labels:
        # One at the start of a line is surely a label. In the middle of one it may be a part of some code.
        found = re.search(rf"(?im)^[ \t*-]*+{label}\**:\**", body) or re.search(rf"(?i)(?<=\s){label}:", body)
        if found:
            starts[found.start()] = (label, found.end())
    cuts = [*sorted(starts), len(body)]
    parts = {starts[cut][0]: body[starts[cut][1] : end].strip() for cut, end in pairwise(cuts)}
    return parts | {"body": body[: cuts[0]].strip()}


def _needed(record: Record, kind: str, *names: str) -> Record:
    for name in names:
        if not record.get(name):
            raise Misuse(f"A CORTEX-{kind} marker needs `{name}`.")
    return record


def _chosen(given: Attributes, *names: str) -> Record:
    return {name: given.get(name) for name in names}


def _listed(text: str) -> list[str]:
    return [each.strip() for each in text.split(",") if each.strip()]


def _pattern(given: Attributes, body: str) -> Record:
    record = _chosen(given, "name", "intent", "trust") | {
        "category": given.get("kind"),
        "uses": _listed(given.get("uses", "")),
    }
    return _needed(record | {"kind": "pattern", "body": body}, "PATTERN", "name", "body")


def _trap(given: Attributes, body: str) -> Record:
    record = _chosen(given, "description", "wrong", "correct") | labelled(body, "wrong", "correct")
    if record.get("correct") and record.get("wrong") == record["correct"]:
        raise Misuse("A CORTEX-AP marker's `wrong` and `correct` must differ.")
    record["resolves"] = [given["resolves"]] if "resolves" in given else []
    return _needed(record | {"kind": "trap"}, "AP", "description", "correct")


def _correction(given: Attributes, body: str) -> Record:
    record = _chosen(given, "attempted", "reason") | {
        "fix": given.get("fix", body),
        "body": body if "fix" in given else "",
    }
    return _needed(record | {"kind": "correction"}, "CORRECTION", "attempted", "fix")


def _decision(given: Attributes, body: str) -> Record:
    parts = labelled(body, "context", "decision", "reasoning", "alternatives", "consequences")
    if "decision" not in parts:
        parts["decision"] = parts.pop("body")
    return _needed(parts | {"kind": "decision", "title": given.get("title")}, "ADR", "title", "decision")


def _preference(_given: Attributes, body: str) -> Record:
    return _needed({"kind": "preference", "body": body}, "PREFS-NOTE", "body")


def _skill(given: Attributes, body: str) -> Record:
    return _needed(
        _chosen(given, "name", "trigger") | {"kind": "skill", "procedure": body},
        "SKILL-CANDIDATE",
        "name",
        "procedure",
    )


def _wall(given: Attributes, body: str) -> Record:
    kinds = "|".join(walls.FACTS + walls.HEARSAY)
    pieces = re.split(rf"(?i)[;\n][ \t*-]*+(?=(?:{kinds}):)", f"\n{given.get('evidence', '')}\n{body}")
    record = _chosen(given, "claim", "provenance", "status", "untested", "cheapest_test", "revisit_after") | {
        "kind": "wall",
        "evidence": [" ".join(piece.split()) for piece in pieces if piece.strip()],
        "revisit_when": given.get("revisit") or given.get("revisit_when"),
        "challenge_id": given.get("challenge"),
        "see": _listed(given.get("links", "")),
        "tags": _listed(f"{given.get('tags', '')},{given.get('topic', '')}"),
    }
    return _needed(record, "WALL", "claim")


# Each kind's naming attribute, and how it becomes a record.
_KINDS: dict[str, tuple[str, Callable[[Attributes, str], Record]]] = {
    "PATTERN": ("name", _pattern),
    "AP": ("description", _trap),
    "CORRECTION": ("attempted", _correction),
    "ADR": ("title", _decision),
    "PREFS-NOTE": ("", _preference),
    "SKILL-CANDIDATE": ("name", _skill),
    "WALL": ("claim", _wall),
}

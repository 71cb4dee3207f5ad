"""Markers: knowledge that an agent writes in its replies, as `[CORTEX-KIND: key="…"]body[/CORTEX-KIND]`."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from ..core.errors import Misuse
from . import walls
from .entries import Content

Record = dict[str, Any]
Attributes = dict[str, str]

_MAX_TAG_CHARS, _MAX_BODY_CHARS = 8000, 32_000
_FENCE_OR_TAG = re.compile(
    r"(?im)^[ \t]*+(?P<fence>`{3,}+|~{3,}+)(?P<rest>[^\n]*+)|\[CORTEX-(?P<kind>[A-Z-]{2,20}+)(?=[:\]\s]):?"
)
_OPENING_OR_CLOSING = re.compile(r"(?i)\[/CORTEX-[A-Z-]{2,20}\]|(?P<opening>\[CORTEX-[A-Z-]{2,20}:)")
_KEY = re.compile(r"[\s,]*+([A-Za-z_-]++)\s*+=\s*+")
_NEXT_KEY = r"[\s,]++[A-Za-z_-]++\s*+="
_PLACEHOLDER = re.compile(r"\s*(?:\.{3}|…|<[^<>]*>|\{[^{}]*\}|TODO|TBD)\s*")
_QUOTES = {'\\"': '\\"', '"': '"', "“": "”", "'": "'"}


@dataclass(frozen=True)
class Marker:
    kind: str  # as written after CORTEX-, in capitals
    attributes: Attributes
    body: str
    tag: str  # the opening one, as written

    def content(self) -> Content:
        """Raises Misuse for one that lacks what its kind needs."""
        given = {name: value for name, value in self.attributes.items() if value}
        return walls.checked(Content.of({"tags": given.get("tags")} | _KINDS[self.kind][1](given, self.body)))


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
        if fence or kind not in _KINDS or line.count("`") % 2 or line.lstrip().startswith(">"):
            continue
        if read := _attributes(text[position : position + _MAX_TAG_CHARS]):
            attributes, tag_end = read[0], position + read[1]
            body, position = _body(text, tag_end)
            if not _PLACEHOLDER.fullmatch(attributes.get(_KINDS[kind][0], body)):
                yield Marker(kind, attributes, body, text[match.start() : tag_end])


def _attributes(text: str) -> tuple[Attributes, int] | None:
    """Those at the start of the text, and where the tag ends. None if it does not."""
    attributes, position = {}, 0
    while key := _KEY.match(text, position):
        opening = next((quote for quote in _QUOTES if text.startswith(quote, key.end())), "")
        start = key.end() + len(opening)
        # A quote ends a value only before the next key or the tag's end, so one inside it needs no escape.
        ending = rf"(?<!\\){re.escape(_QUOTES.get(opening, ''))}(?={_NEXT_KEY}|\s*+\])"
        end = re.compile(ending).search(text, start)
        if not end:
            return None
        value = text[start : end.start()].replace('\\\\\\"', '"').replace('\\"', '"')
        attributes[key[1].lower().replace("-", "_")], position = value.strip(), end.end()
    rest = text[position:].lstrip()
    return (attributes, len(text) - len(rest) + 1) if rest.startswith("]") else None


def _body(text: str, start: int) -> tuple[str, int]:
    """Up to a closing tag of any kind; with none, the rest of the line."""
    tag = _OPENING_OR_CLOSING.search(text, start, start + _MAX_BODY_CHARS)
    if tag and not tag["opening"]:
        body, end = text[start : tag.start()], tag.end()
    else:
        body = text[start : tag.start() if tag else start + _MAX_BODY_CHARS].partition("\n")[0]
        end = start + len(body)
    body = body.replace("\r\n", "\n").strip()
    return (body if "\n" in body else body.replace("\\n", "\n")), end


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

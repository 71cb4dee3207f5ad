"""Items as data, and that data as the few lines that an agent needs."""

import re
from collections.abc import Iterable

from ..code.catalog import Catalog
from ..code.snapshot import SourceFile, Symbol
from ..core.budget import clip, fit
from ..core.operations import Data, Param
from ..languages import LANGUAGES

LANGUAGE = Param(
    choices=LANGUAGES,
    synonyms={"c": "cpp", "c++": "cpp", "c#": "csharp", "js": "javascript", "ts": "typescript"},
)
ORIGIN = Param("Package")
NAME = Param("Such as Cart, Cart.total or cart.py:total", required=True)
SUMMARY_CHARS = 110
_SENTENCE_END = re.compile(r"(?<=[a-z)`]{2}[.!?])\s|\n\s*[\n@]")


def item_data(symbol: Symbol, catalog: Catalog) -> Data:
    declaration = catalog.declaration_of(symbol)
    return {
        "name": symbol.name,
        "qualified": symbol.title,
        "kind": symbol.kind,
        "language": symbol.file.language,
        "file": symbol.file.path,
        "line": symbol.line,
        "end_line": symbol.last_line,
        "namespace": symbol.namespace,
        "origin": symbol.file.root.origin or None,
        "visibility": declaration.visibility,
        "signature": symbol.signature,
        "doc": symbol.doc or declaration.doc,
        "type": symbol.type,
        "generics": symbol.generics,
        "static": "static" in declaration.traits,
        "bases": list(symbol.bases),
        "confidence": symbol.confidence,
    }


def items_data(symbols: Iterable[Symbol], catalog: Catalog) -> list[Data]:
    return [item_data(symbol, catalog) for symbol in symbols]


def parse_notes(files: Iterable[SourceFile]) -> list[str]:
    broken = [f"{file.path}:{file.error_line}" for file in dict.fromkeys(files) if file.error_line]
    return [f"[parse error] near {', '.join(broken[:3])}: what follows there may be incomplete."] * bool(
        broken
    )


def nothing_named(catalog: Catalog, name: str, hints: list[str]) -> Data:
    files, place = len(catalog.snapshot.files), catalog.snapshot.workspace
    under = "" if place.is_set_up else f" (read from {place.root})"
    return {
        "items": [],
        "missing": f"No item `{clip(name, 120)}` in {files:,} indexed files{under}.",
        "notes": hints,
    }


def some(names: list[str], limit: int = 12) -> str:
    rest = len(names) - limit
    return ", ".join(names[:limit]) + (f" and {rest:,} more" if rest > 0 else "")


def place(item: Data) -> str:
    return f"{item['file']}:{item['line']}"


def provenance(item: Data) -> str:
    return " · ".join(filter(None, (item["language"], item["origin"], place(item))))


def title(item: Data) -> str:
    return (
        item["signature"]
        if item["kind"] == "impl" and "signature" in item
        else f"{item['kind']} {item['qualified']}"
    )


def summary(doc: str) -> str:
    """A doc's first sentence."""
    first = _SENTENCE_END.split(doc[: 4 * SUMMARY_CHARS], maxsplit=1)[0]
    return "" if first.startswith("@") else clip(" ".join(first.split()), SUMMARY_CHARS)


def with_summary(text: str, item: Data) -> str:
    return f"{text}  — {about}" if (about := summary(item["doc"])) else text


def signature(item: Data, limit: int = 240) -> str:
    is_unmarked = item["static"] and item["language"] == "ruby" and "self." not in item["signature"]
    return clip(item["signature"] or title(item), limit) + " (class method)" * is_unmarked


def item_line(item: Data) -> str:
    """An item among others from anywhere: where it is, whose it is, and how it is declared."""
    owner = item["qualified"].removesuffix(item["name"]).rstrip(".")
    return with_summary(f"{place(item)} {f'[{owner}] ' if owner else ''}{signature(item)}", item)


def member_line(member: Data, holder: Data) -> str:
    where = f":{member['line']}" if member["file"] == holder["file"] else place(member)
    return f"  {where} {signature(member)}"


def render_items(data: Data, room: int) -> str:
    return data.get("missing") or fit(
        [item_line(item) for item in data["items"]], room, "items", "narrow the query"
    )

"""One packet about a task: enough of the API to start on it."""

from ..code.catalog import Catalog, Filter
from ..code.relevance import Hit, relevant
from ..code.snapshot import Symbol
from ..core import words
from ..core.budget import clip, fit
from ..core.operations import COMMON_PARAMS, Data, Param, operation
from ..languages.facts import CALLABLE_KINDS, TYPE_KINDS
from . import describe
from .context import Context
from .describe import ORIGIN, item_data, items_data

MAX_ITEMS = 15
_PER_FILE = 3  # at first, so that one file does not crowd out the other places that a task touches
_MEMBERS = (8, 8, 8, 4)  # how many a type shows, by its rank
_MAX_RELATED = 6
_WEAKEST_SHARE = 0.3  # of the best score: below it an item is noise


def chosen(hits: list[Hit], limit: int) -> list[Symbol]:
    first: list[Symbol] = []
    rest: list[Symbol] = []
    for hit in hits:
        if hit.score < _WEAKEST_SHARE * hits[0].score:
            break
        taken = {(each.file, each.qualified) for each in first + rest}  # one overload stands for all
        if hit.symbol and (hit.file, hit.symbol.qualified) not in taken:
            is_crowded = sum(each.file is hit.file for each in first) >= _PER_FILE
            (rest if is_crowded else first).append(hit.symbol)
        if len(first) == limit:
            break
    return (first + rest)[:limit]


def nothing_matches(catalog: Catalog, hint: str) -> Data:
    missing = f"Nothing in {len(catalog.snapshot.files):,} indexed files matches those words."
    return {"items": [], "missing": missing, "notes": catalog.why_not_found(hint, Filter())}


def _telling_members(catalog: Catalog, symbol: Symbol, terms: set[str], limit: int) -> Data:
    """A type's variants, and those of its members that the hint touches, then its public ones."""
    members = catalog.members(symbol) if symbol.kind in TYPE_KINDS else []
    variants = [each.name for each in members if each.kind == "variant"]
    rest = [each for each in members if each.kind != "variant"]
    rest.sort(
        key=lambda each: (
            -len(terms.intersection(words.terms(each.name))),
            each.visibility != "public",
            each.kind not in CALLABLE_KINDS,
        )
    )
    shown = sorted(rest[:limit], key=lambda each: (each.file.path, each.line))
    return {
        "variants": variants,
        "members": items_data(shown, catalog),
        "more_members": len(rest) - len(shown),
    }


def _render_packet(data: Data, room: int) -> str:
    if not data["items"]:
        return str(data["missing"])
    blocks, shown = [], set[str]()
    for item in data["items"]:
        if describe.place(item) in shown and not item["members"]:
            continue
        lines = [describe.item_line(item), *(describe.member_line(each, item) for each in item["members"])]
        lines += [f"  {clip(', '.join(item['variants']), 300)}"] * bool(item["variants"])
        lines += [f"  +{item['more_members']} members"] * bool(item["members"] and item["more_members"])
        shown.update(map(describe.place, item["members"]))
        blocks.append("\n".join(lines))
    related = [f"{each['qualified']} {describe.place(each)}" for each in data["related_types"]]
    ending = clip(f"\nTypes in these signatures: {', '.join(related)}", room // 6) if related else ""
    return fit(blocks, room - len(ending), "items", "raise max_chars") + ending


@operation(
    _render_packet,
    default_chars=4000,
    hint=Param("The task in your own words, with any names that you know", required=True),
    max_chars=COMMON_PARAMS["max_chars"],
    origin=ORIGIN,
)
def get_api_context(context: Context, hint: str, origin: str | None = None) -> Data:
    """Start here: the types and functions that a task is about, ranked, with signatures and places."""

    def answer(catalog: Catalog) -> Data:
        symbols = chosen(relevant(catalog, hint, catalog.filter(origin=origin)), MAX_ITEMS)
        if not symbols:
            return nothing_matches(catalog, hint)
        terms = set(words.query_terms(hint))
        items = [
            item_data(each, catalog)
            | _telling_members(catalog, each, terms, _MEMBERS[rank] if rank < len(_MEMBERS) else 0)
            for rank, each in enumerate(symbols)
        ]
        named = dict.fromkeys(each for symbol in symbols[:5] for each in catalog.types_in_signature(symbol))
        related = [each for each in named if each not in symbols][:_MAX_RELATED]
        return {"items": items, "related_types": items_data(related, catalog)}

    return context.from_code(answer)

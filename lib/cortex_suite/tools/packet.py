"""One packet about a task: enough of the API to start on it."""

import posixpath
import re

from ..code.catalog import Catalog, Filter
from ..code.relevance import Hit, Query, relevant
from ..code.schema import TOP_LEVEL
from ..code.snapshot import SourceFile, Symbol
from ..core import words
from ..core.budget import clip, fit
from ..core.operations import COMMON_PARAMS, Data, Param, operation
from ..languages.facts import CALLABLE_KINDS, TYPE_KINDS
from . import describe
from .context import Context
from .describe import ORIGIN, item_data, items_data

MAX_ITEMS = 12
_SURE_FILES = 5  # shown however far behind the best they are: a task seldom stays in one file
_PER_FILE = 3  # so that one file does not crowd out the other places that a task touches
_MAX_TEST_FILES = 2
_MAX_SPELLED = 4
_FURTHEST_BEHIND = 2.5  # in points, from the best hit: beyond it an item is noise
_WEAKEST_MATCH = 0.5  # below it, an item is there only because of its file
_MEMBERS = (8, 4, 4)  # the most that a type shows, by its rank
_ITEMS_WITH_TYPES = 4  # the first ones, whose signatures bring their types along
_MAX_RELATED = 6
_MAX_NAMED = 4
_LAYER = re.compile(r"(?<=[a-z])(?:Entity|Model|Schema|Dto|DTO)$")
_MAX_LINE_CHARS = 120


def chosen(hits: list[Hit], limit: int) -> list[Symbol]:
    return [hit.symbol for hit in _selected([each for each in hits if each.symbol], limit) if hit.symbol]


def _selected(hits: list[Hit], limit: int) -> list[Hit]:
    """The best hit of each leading file, and the others that are strong in their own right."""
    by_file: dict[SourceFile, dict[str, Hit]] = {}
    for hit in hits:
        name = hit.symbol.qualified if hit.symbol else ""
        by_file.setdefault(hit.file, {}).setdefault(name, hit)  # one overload stands for all
    leaders, followers = [], []
    for rank, named in enumerate(by_file.values()):
        best, *others = named.values()
        if rank < _SURE_FILES:
            leaders.append(best)
        else:
            followers.append(best)
        followers += others[: _PER_FILE - 1]
    strong = [
        hit
        for hit in followers
        if hit.symbol and hit.match >= _WEAKEST_MATCH and hits[0].score - hit.score <= _FURTHEST_BEHIND
    ]
    strong.sort(key=lambda hit: -hit.score)
    return sorted((leaders + strong)[:limit], key=lambda hit: -hit.score)


def _with_few_tests(hits: list[Hit]) -> list[Hit]:
    """Tests repeat a task's words more often than its code does. One from each of a few files will do."""
    best_tests: dict[SourceFile, Hit] = {}
    for hit in hits:
        if hit.is_test and len(best_tests) < _MAX_TEST_FILES:
            best_tests.setdefault(hit.file, hit)
    return [hit for hit in hits if not hit.is_test or best_tests.get(hit.file) is hit]


def _packet_hits(catalog: Catalog, query: Query, where: Filter, hits: list[Hit]) -> list[Hit]:
    # Code outside of any item is no part of a public API.
    hits = [hit for hit in hits if hit.symbol or hit.file.root.include_private]
    if query.wants_tests:
        return _selected(hits, MAX_ITEMS)
    selected = _selected(_with_few_tests(hits), MAX_ITEMS)
    shown = {hit.symbol for hit in selected}
    left_out = [Hit(each.file, each, 0) for each in _spelled_out(catalog, query, where) if each not in shown]
    return sorted(selected[: MAX_ITEMS - len(left_out)] + left_out, key=lambda hit: hit.is_test)


def _spelled_out(catalog: Catalog, query: Query, where: Filter) -> list[Symbol]:
    """An identifier in the hint is meant, however little else its file has to do with the task."""
    found = (each for name in sorted(query.identifiers) for each in catalog.snapshot.named(name))
    listed = [
        each for each in found if where.admits(each.file) and catalog.is_listed(each) and not each.is_test
    ]
    return sorted(listed, key=catalog.rank)[:_MAX_SPELLED]


def _file_as_item(catalog: Catalog, file: SourceFile, terms: set[str]) -> Symbol:
    """A script, or a suite of `it(…)` blocks, has no item to show. Its most telling line stands in."""
    lines = catalog.snapshot.lines_of(file) or [""]
    import_lines = {each.line for each in catalog.snapshot.imports_in(file)}
    fits = [
        0 if number in import_lines else len(terms.intersection(words.terms(line[:_MAX_LINE_CHARS])))
        for number, line in enumerate(lines, 1)
    ]
    index = fits.index(max(fits))
    symbol = Symbol(
        number=TOP_LEVEL,
        parent=None,
        name=posixpath.basename(file.path),
        kind="file",
        owner="",
        namespace="",
        line=index + 1,
        first_line=1,
        last_line=len(lines),
        signature=clip(lines[index].strip(), _MAX_LINE_CHARS) if fits[index] else "",
    )
    symbol.file = file
    return symbol


def nothing_matches(catalog: Catalog, hint: str) -> Data:
    missing = f"Nothing in {len(catalog.snapshot.files):,} indexed files matches those words."
    return {"items": [], "missing": missing, "notes": catalog.why_not_found(hint, Filter())}


def _telling_members(catalog: Catalog, symbol: Symbol, terms: set[str], rank: int) -> Data:
    """A type's variants, and the members that the hint touches. The first item adds its public ones."""
    members = catalog.members(symbol) if symbol.kind in TYPE_KINDS else []
    variants = [each.name for each in members if each.kind == "variant"]
    rest = [each for each in members if each.kind != "variant"]
    further_terms = terms.difference(words.terms(symbol.name))

    def touches(member: Symbol) -> int:
        return len(further_terms.intersection(words.terms(member.name)))

    def is_telling(member: Symbol) -> bool:
        if member.visibility == "public":
            return rank == 0 or touches(member) > 0
        return member.kind in CALLABLE_KINDS and touches(member) > 0

    telling = [each for each in rest if is_telling(each)]
    telling.sort(
        key=lambda each: (-touches(each), each.visibility != "public", each.kind not in CALLABLE_KINDS)
    )
    limit = _MEMBERS[rank] if rank < len(_MEMBERS) else 0
    shown = sorted(telling[:limit], key=lambda each: (each.file.path, each.line))
    return {
        "variants": variants,
        "members": items_data(shown, catalog),
        "more_members": len(rest) - len(shown),
    }


def _related_types(catalog: Catalog, symbols: list[Symbol]) -> list[Symbol]:
    leading = [each for each in symbols[:_ITEMS_WITH_TYPES] if each.kind != "file"]
    named = dict.fromkeys(each for symbol in leading for each in catalog.types_in_signature(symbol))
    return [each for each in named if each not in symbols][:_MAX_RELATED]


def _named_types(hits: list[Hit], terms: set[str]) -> list[Symbol]:
    """A record has few words, and ranks below the code around it, though a new field starts there."""
    types = (hit.symbol for hit in hits if hit.symbol and hit.symbol.kind in TYPE_KINDS and not hit.is_test)
    return [each for each in types if terms.intersection(words.terms(_LAYER.sub("", each.name))[-1:])]


def _identity(item: Data) -> tuple[str, str]:
    return describe.place(item), item["qualified"]


def _render_packet(data: Data, room: int) -> str:
    if not data["items"]:
        return str(data["missing"])
    blocks, shown = [], set[tuple[str, str]]()
    for item in data["items"]:
        if _identity(item) in shown and not item["members"]:
            continue
        members = [each for each in item["members"] if _identity(each) not in shown]
        lines = [describe.item_line(item), *(describe.member_line(each, item) for each in members)]
        lines += [f"  {clip(', '.join(item['variants']), 300)}"] * bool(item["variants"])
        lines += [f"  +{item['more_members']} members"] * bool(members and item["more_members"])
        shown.update(map(_identity, [item, *members]))
        blocks.append("\n".join(lines))
    ending = ""
    for label, key in (("in these signatures", "related_types"), ("that the hint names", "named_types")):
        types = [f"{each['qualified']} {describe.place(each)}" for each in data.get(key, ())]
        ending += clip(f"\nTypes {label}: {', '.join(types)}", room // 6) if types else ""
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
        query, where = Query(hint), catalog.filter(origin=origin)
        candidates = relevant(catalog, hint, where)
        hits = _packet_hits(catalog, query, where, candidates)
        if not hits:
            return nothing_matches(catalog, hint)
        terms = query.subject
        symbols = [hit.symbol or _file_as_item(catalog, hit.file, terms) for hit in hits]
        items = [
            item_data(each, catalog) | _telling_members(catalog, each, terms, rank)
            for rank, each in enumerate(symbols)
        ]
        related = _related_types(catalog, symbols)
        named = [each for each in _named_types(candidates, terms) if each not in symbols + related]
        return {
            "items": items,
            "related_types": items_data(related, catalog),
            "named_types": items_data(named[:_MAX_NAMED], catalog),
        }

    return context.from_code(answer)

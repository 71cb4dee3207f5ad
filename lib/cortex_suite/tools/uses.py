"""What the graph's tools share: choosing the one item that is meant, and showing its uses."""

from collections import Counter
from collections.abc import Iterable
from itertools import groupby

from ..code.catalog import Catalog, Filter
from ..code.graph.calls import UNKNOWN_RECEIVER, Use
from ..code.graph.references import SAME_WORD
from ..code.links import lombok
from ..code.snapshot import Symbol
from ..core.budget import clip, counted, fit
from ..core.operations import Data
from ..languages.facts import CALLABLE_KINDS, TYPE_KINDS
from . import describe

LINE_CHARS = 110
_TESTS_IN_FULL = 5
_KEYS_IN_FULL = 5
_NAMED_FILES = 3


class NoSingleItem(Exception):
    """The name means nothing, or several things. `data` is the answer that says so."""

    def __init__(self, data: Data) -> None:
        self.data = data


def one_item(catalog: Catalog, name: str, where: Filter | None = None) -> tuple[list[Symbol], list[str]]:
    """The item that a name means, with its overloads and declarations, and notes on what is left out."""
    where = where or Filter()
    found = catalog.find(name, where, hidden_too=True) or _field_of_accessor(catalog, name, where)
    if not found:
        raise NoSingleItem(describe.nothing_named(catalog, name, catalog.why_not_found(name, where)))
    groups: dict[object, list[Symbol]] = {}
    for each in found:
        home = catalog.hierarchy.parts(catalog.hierarchy.owner_of(each) or each)[0]
        has_linkage = each.file.family == "cpp" and each.visibility == "public" and not each.owner
        identity = (home.qualified, each.name, each.namespace if has_linkage else home.file.path)
        groups.setdefault(identity, []).append(each)

    def standing(symbol: Symbol) -> tuple[bool, ...]:
        is_minor = symbol.kind not in TYPE_KINDS | CALLABLE_KINDS or symbol.kind == "constructor"
        return (symbol.is_test, symbol.visibility == "local", is_minor)

    first, *others = groups.values()
    if others and standing(others[0][0]) == standing(first[0]):
        candidates = describe.items_data((group[0] for group in groups.values()), catalog)
        heading = f"`{clip(name, 60)}` can mean {len(groups):,} items: ask again as Type.name or file:line."
        raise NoSingleItem({"items": [], "candidates": candidates, "missing": heading})
    lesser = ", ".join(f"{group[0].title} ({group[0].place})" for group in others[:2])
    left_out = f"Left out: {counted(len(others), 'other item')} of this name, such as {lesser}."
    return first, ([left_out] if others else []) + catalog.unread_source(first[0].file.family)


def _field_of_accessor(catalog: Catalog, name: str, where: Filter) -> list[Symbol]:
    owner, dot, accessor = name.rpartition(".")
    names = (owner + dot + field for field in lombok.field_names(accessor))
    fields = (each for name in names for each in catalog.find(name, where, hidden_too=True))
    return [each for each in fields if lombok.accessors_of(catalog.snapshot, each)]


def render_no_item(data: Data, room: int) -> str:
    lines = [f"  {describe.title(each)} · {describe.provenance(each)}" for each in data.get("candidates", ())]
    return fit([data["missing"], *lines], room, "items", "qualify the name")


def uses_data(uses: Iterable[Use], catalog: Catalog) -> list[Data]:
    return [
        {
            "file": use.file.path,
            "line": use.line,
            "item": use.holder.title if use.holder else None,
            "how": use.how,
            "possible": use.doubt or None,
            "test": (use.holder or use.file).is_test,
            "text": clip(catalog.snapshot.line_at(use.file, use.line).strip(), 400),
        }
        for use in uses
    ]


def use_lines(uses: list[Data], *, unsaid: str = "") -> list[str]:
    """By file, each with the item that it stands in. `unsaid` is a doubt that the heading gives already."""
    lines = []
    for path, group in groupby(uses, key=lambda use: use["file"]):
        rows = [
            f":{use['line']} {_holder(use)}{clip(use['text'], LINE_CHARS)}{_doubt(use, unsaid)}"
            for use in group
        ]
        lines += [path + rows[0]] if len(rows) == 1 else [path, *(f"  {row}" for row in rows)]
    return lines


def grouped_uses(uses: list[Data], noun: str, *, in_full: bool = False) -> list[str]:
    """The certain, then the possible, then bare keys and tests: summed up by file when there are many."""
    tests = [use for use in uses if use["test"]]
    certain = [use for use in uses if not (use["test"] or use["possible"])]
    possible = [use for use in uses if use["possible"] and not use["test"]]
    keys = [use for use in possible if use["possible"] == SAME_WORD]
    keys = [] if in_full or len(keys) <= _KEYS_IN_FULL else keys
    possible = [use for use in possible if not keys or use["possible"] != SAME_WORD]
    lines = [f"{counted(len(certain), noun)}:", *use_lines(certain)] if certain else []
    if possible:
        lines += [
            f"{len(possible):,} possible (receiver unknown, unless noted):",
            *use_lines(possible, unsaid=UNKNOWN_RECEIVER),
        ]
    if keys:
        lines += [f"{len(keys):,} keys or labels of this name, which may be unrelated:", *_by_file(keys)]
    if tests:
        in_doubt = sum(bool(use["possible"]) for use in tests)
        heading = f"In tests: {len(tests):,}" + f" ({in_doubt:,} only possible)" * bool(in_doubt)
        is_in_full = in_full or len(tests) <= _TESTS_IN_FULL
        lines += [heading, *(use_lines(tests) if is_in_full else _by_file(tests))]
    return lines


def _by_file(uses: list[Data]) -> list[str]:
    by_file = Counter(use["file"] for use in uses)
    named = [f"  {path} ({count})" for path, count in by_file.most_common(_NAMED_FILES)]
    rest = len(by_file) - len(named)
    return [*named, "  " + f"and {counted(rest, 'more file')}; " * bool(rest) + "`path` shows a file's lines"]


def _holder(use: Data) -> str:
    return f"[{use['item']}] " if use["item"] else ""


def _doubt(use: Data, unsaid: str) -> str:
    return f"  (possible: {use['possible']})" if use["possible"] not in (None, unsaid) else ""

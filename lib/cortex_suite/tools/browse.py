"""Tools for finding one's way: lists, outlines, names, and source."""

import re
from collections.abc import Callable
from itertools import groupby, islice

from ..code.catalog import Catalog, Filter
from ..code.relevance import relevant
from ..code.snapshot import SourceFile, Symbol
from ..core.budget import clip, counted, fit
from ..core.errors import Failure, Misuse
from ..core.operations import Data, Param, operation
from ..core.ranking import near_misses
from ..languages.facts import CALLABLE_KINDS, KINDS, TYPE_KINDS
from . import describe
from .context import Context
from .describe import LANGUAGE, ORIGIN, item_data, items_data

# Rust's words for the kinds take in their like from the other languages.
_KIND_GROUPS = {kind: (kind,) for kind in sorted(KINDS - {"impl", "namespace"})} | {
    "struct": ("struct", "class", "union"),
    "trait": ("trait", "interface", "module"),
    "fn": ("function",),
}
_TOP_LEVEL_KINDS = (*sorted(TYPE_KINDS), "function", "const", "macro")
_SOURCE_LINE_CHARS = 400
# All the items of a monorepo would take gigabytes, and no answer could show them.
_ENOUGH_LISTED = 100_000
_MOST_BY_NAME = 50_000
_LINE_RANGE = re.compile(r"(\d{0,9})(-?)(\d{0,9})")


def _until_enough(
    files: list[SourceFile], items_of: Callable[[SourceFile], list[Symbol]]
) -> tuple[dict[SourceFile, list[Symbol]], list[str]]:
    """The items of the first files, and a note if those are not all."""
    found, count = dict[SourceFile, list[Symbol]](), 0
    for file in files:
        if count >= _ENOUGH_LISTED:
            return found, [f"Only {len(found):,} of {len(files):,} files were listed: name a smaller folder."]
        found[file] = items_of(file)
        count += len(found[file])
    return found, []


def _render_list(data: Data, room: int) -> str:
    if not data["items"]:
        return str(data["missing"])
    files = [(path, list(items)) for path, items in groupby(data["items"], key=lambda item: item["file"])]
    lines = [
        line
        for path, items in files
        for line in (path, *(describe.with_summary(f"  :{i['line']} {describe.title(i)}", i) for i in items))
    ]
    if sum(map(len, lines)) + len(lines) > room:
        lines = [
            clip(f"{path}: {', '.join(i['qualified'] for i in items)}", room // 8) for path, items in files
        ]
    heading = f"{counted(len(data['items']), 'item')} in {counted(len(files), 'file')}"
    return fit([heading, *lines], room, "files", "narrow by directory, kind or language")


@operation(
    _render_list,
    kind=Param(choices=tuple(_KIND_GROUPS), synonyms={"func": "function"}),
    language=LANGUAGE,
    origin=ORIGIN,
    directory=Param(),
)
def list_items(
    context: Context,
    kind: str | None = None,
    language: str | None = None,
    origin: str | None = None,
    directory: str | None = None,
) -> Data:
    """The types, functions and constants there are, by file."""

    def answer(catalog: Catalog) -> Data:
        where = catalog.filter(language, origin, directory)
        if directory:
            files_at(catalog, directory)  # or the error says why there are none
        kinds = _KIND_GROUPS[kind] if kind else _TOP_LEVEL_KINDS
        files = sorted(catalog.files(where), key=lambda file: file.is_test)
        by_file, notes = _until_enough(files, lambda file: catalog.snapshot.of_kinds(*kinds, file=file))
        found = [each for items in by_file.values() for each in items if each.visibility != "local"]
        shown = catalog.listed(each for each in found if kind or each.kind in TYPE_KINDS or not each.owner)
        shown.sort(key=lambda each: (each.is_test, each.file.path))
        data: Data = {"items": items_data(shown, catalog), "notes": notes + catalog.blind_spots()}
        if not shown:
            private = f" {len(found):,} are not public: start the server with --include-private." * bool(
                found
            )
            data["missing"] = f"No such items in {counted(len(files), 'indexed file')}.{private}"
        return data

    return context.from_code(answer)


@operation(describe.render_items, query=Param(required=True), limit=Param(type="integer"))
def search_items(context: Context, query: str, limit: int = 20) -> Data:
    """Find items by a part of their name, or by words of their doc."""

    def answer(catalog: Catalog) -> Data:
        part = query.strip().lower()

        def closeness(symbol: Symbol) -> tuple[object, ...]:
            name = symbol.name.lower()
            is_member = symbol.kind not in TYPE_KINDS | CALLABLE_KINDS and bool(symbol.owner)
            tier = 0 if name == part else 1 if name.startswith(part) else 2
            return (tier > 0, symbol.is_test, is_member, tier, len(name), *catalog.rank(symbol))

        by_name = catalog.snapshot.named_like(part, _MOST_BY_NAME) or catalog.find(query, Filter())
        found = sorted(catalog.listed(by_name), key=closeness)
        if len(found) < limit:
            by_words = (
                hit.symbol for hit in relevant(catalog, query, Filter(), only_described=True) if hit.symbol
            )
            found += islice((each for each in by_words if each not in by_name), limit - len(found))
        if not found:
            return describe.nothing_named(catalog, query, catalog.why_not_found(query, Filter()))
        over = "at least " * (len(by_name) == _MOST_BY_NAME)
        rest = [f"… {over}{len(found) - limit:,} more: narrow the query or raise limit."] * (
            len(found) > limit
        )
        return {"items": items_data(found[:limit], catalog), "notes": rest}

    return context.from_code(answer)


def files_at(catalog: Catalog, path: str, origin: str | None = None) -> list[SourceFile]:
    """The indexed files that a path means. With none, the error says why."""
    where = catalog.filter(origin=origin, path=path)
    if files := catalog.files(where):
        return files
    for skipped, reason in catalog.snapshot.skipped.items():
        if f"{where.path}/".startswith(f"{skipped}/") or skipped.endswith(f"/{where.path}"):
            raise Failure(f"{skipped} is not indexed: {reason}.")
    near = near_misses(where.path or "", catalog.snapshot.files, 3)
    reasons = "It does not exist, is ignored, lies outside the roots, or is in another language."
    raise Failure(
        f"No indexed source at {clip(path, 200)}. {reasons}" + f" Near: {', '.join(near)}." * bool(near)
    )


def _render_outline(data: Data, room: int) -> str:
    """As much as fits: signatures, else names, and then fewer levels."""
    text = ""
    for max_depth, with_signatures in ((9, True), (9, False), (1, False), (0, False)):
        lines = []
        for file in data["files"]:
            lines.append(f"{file['file']} ({file['language']})" + ": no items" * (not file["items"]))
            for item in (each for each in file["items"] if each["depth"] <= max_depth):
                extent = (
                    f"{item['line']}-{item['end_line']}" if item["end_line"] > item["line"] else item["line"]
                )
                label = describe.signature(item, 160) if with_signatures else f"{item['kind']} {item['name']}"
                lines.append(f"{'  ' * item['depth']}{extent} {label}")
        lines += ["(Deeper items are left out: get_item shows a type's members.)"] * (max_depth < 9)
        if len(text := "\n".join(lines)) <= room:
            break
    return fit(text.split("\n"), room, "lines", "ask for one file, or raise max_chars")


@operation(_render_outline, path=Param("A file or folder", required=True))
def get_outline(context: Context, path: str) -> Data:
    """What a file defines, with line ranges. Cheaper than reading it."""

    def outline(catalog: Catalog, file: SourceFile) -> Data:
        depths: dict[int | None, int] = {None: -1}
        items = []
        for each in catalog.snapshot.items_in(file):
            parent = catalog.snapshot.parent_of(each)
            depths[each.number] = depths.get(each.parent, -1) + 1
            if (each.kind == "impl" or catalog.is_listed(each)) and not (parent and parent.kind == "variant"):
                items.append(item_data(each, catalog) | {"depth": depths[each.number]})
        return {
            "file": file.path,
            "language": file.language,
            "items": sorted(items, key=lambda item: item["line"]),
        }

    def answer(catalog: Catalog) -> Data:
        by_file, notes = _until_enough(files_at(catalog, path), catalog.snapshot.items_in)
        outlines = [outline(catalog, file) for file in by_file]
        return {"files": outlines, "notes": notes + describe.parse_notes(list(by_file))}

    return context.from_code(answer)


def _render_source(data: Data, room: int) -> str:
    blocks = []
    for part in data["sources"]:
        heading = f"{part['file']}:{part['line']}-{part['end_line']} {part['title']}".rstrip()
        numbered = [
            f"{n}\t{clip(text, _SOURCE_LINE_CHARS)}" for n, text in enumerate(part["lines"], part["line"])
        ]
        share = room // len(data["sources"]) - 90  # the rest is for the line that says how to go on
        shown = next(
            (
                n
                for n in range(len(numbered), 0, -1)
                if sum(map(len, numbered[:n])) + n + len(heading) < share
            ),
            0,
        )
        blocks += [heading, *numbered[:shown]]
        if part["line"] + shown <= part["end_line"]:
            blocks.append(f'… go on with lines: "{part["line"] + shown}-{part["end_line"]}" and this file.')
    return "\n".join(blocks)


@operation(
    _render_source,
    name=Param("An item, or several as a|T.b"),
    file=Param(),
    lines=Param("With `file`, such as 1-9,20-"),
    origin=ORIGIN,
    max_lines=Param(type="integer"),
)
def get_source(
    context: Context,
    name: str | None = None,
    file: str | None = None,
    lines: str | None = None,
    origin: str | None = None,
    max_lines: int = 150,
) -> Data:
    """The numbered source of an item, or of some lines of a file."""
    if not file and (lines or not name):
        raise Misuse("Give `name`, or `file` and perhaps `lines`: `lines` are those of a file.")

    def answer(catalog: Catalog) -> Data:
        spans: list[tuple[SourceFile, int, int, str]] = []
        notes = []
        if file and (lines or not name):
            first, *others = files_at(catalog, file, origin)
            if others:
                raise Misuse(
                    f"{file} can mean {first.path} and {counted(len(others), 'other file')}: name one."
                )
            spans = [
                (first, *each, "") for each in _ranges(lines or "1-", len(catalog.snapshot.lines_of(first)))
            ]
        where = catalog.filter(origin=origin, path=file)
        for wanted in filter(str.strip, name.split("|")) if name and not spans else ():
            found = catalog.find(wanted, where)
            if not found:
                notes += [
                    describe.nothing_named(catalog, wanted, [])["missing"],
                    *catalog.why_not_found(wanted, where),
                ]
                continue
            # Overloads, and a property's getter and setter, are read together.
            shown = [
                each for each in found if (each.file, each.qualified) == (found[0].file, found[0].qualified)
            ]
            spans += [
                (each.file, each.first_line, each.last_line, f"{each.kind} {each.title}") for each in shown
            ]
            if others_named := [
                f"{each.title} ({each.place})"
                for each in found
                if each not in shown and catalog.definition_of(each) not in shown
            ]:
                notes.append(
                    f"{counted(len(others_named), 'namesake')}: {clip(', '.join(others_named), 600)}"
                )
        sources = [
            {"file": source.path, "title": label, "line": start, "end_line": end}
            | {"lines": catalog.snapshot.lines_of(source)[start - 1 : min(end, start - 1 + max_lines)]}
            for source, start, end, label in spans
        ]
        return {"sources": sources, "notes": notes}

    return context.from_code(answer)


def _ranges(given: str, length: int) -> list[tuple[int, int]]:
    ranges = []
    for piece in given.replace(" ", "").split(","):
        match = _LINE_RANGE.fullmatch(piece)
        if not match or not (match[1] or match[3]):
            raise Misuse(f"`lines` must be like 12, 1-9,20- or -40, not {clip(given, 60)!r}.")
        start = int(match[1] or 1)
        end = int(match[3] or length) if match[2] else start
        if not 1 <= start <= min(end, max(length, 1)):
            raise Misuse(f"There are no lines {piece}: the file has {counted(length, 'line')}.")
        ranges.append((start, min(end, length)))
    return ranges

"""Other systems' names for questions that our tools answer. Each is a thin view."""

from ..code.catalog import Catalog, Filter
from ..code.ignore import glob_matcher
from ..code.relevance import relevant
from ..core.budget import counted, fit
from ..core.operations import Data, Param, operation
from ..languages.facts import TYPE_KINDS
from . import architecture, browse, describe, graph, items, packet
from .context import Context
from .describe import NAME, items_data

_PROJECT = Param("Accepted; a workspace is one project", listed=False)
_RELATED_TYPES = 10


@operation(describe.render_items, query=Param(required=True), limit=Param(type="integer"))
def semantic_search(context: Context, query: str, limit: int = 5) -> Data:
    """The items that a few words are about, a line each."""

    def answer(catalog: Catalog) -> Data:
        found = packet.chosen(relevant(catalog, query, Filter()), limit)
        return {"items": items_data(found, catalog)} if found else packet.nothing_matches(catalog, query)

    return context.from_code(answer)


@operation(
    describe.render_items, query=Param(required=True), related_to=Param("An item whose types come first")
)
def find_related_types(context: Context, query: str, related_to: str = "") -> Data:
    """The types near a concept."""

    def answer(catalog: Catalog) -> Data:
        anchors = catalog.find(related_to, Filter())[:1] if related_to else []
        around = [each for anchor in anchors for each in (anchor, *catalog.members(anchor))]
        near = {each for symbol in around for each in catalog.types_in_signature(symbol)}
        found = []
        for symbol in packet.chosen(relevant(catalog, query, Filter()), 5 * _RELATED_TYPES):
            owner = symbol if symbol.kind in TYPE_KINDS else catalog.hierarchy.owner_of(symbol)
            found += [owner] if owner and owner.kind in TYPE_KINDS else catalog.types_in_signature(symbol)
        ranked = sorted(dict.fromkeys(found), key=lambda each: each not in near)[:_RELATED_TYPES]
        return {"items": items_data(ranked, catalog)} if ranked else packet.nothing_matches(catalog, query)

    return context.from_code(answer)


def _render_syntax(data: Data, room: int) -> str:
    blocks = []
    for item in data["items"]:
        members = [each for group in ("variants", "fields", "methods") for each in item.get(group, ())]
        public = [each for each in members if each["visibility"] == "public"]
        blocks += [
            f"{describe.place(item)} {item['signature']}",
            *(describe.member_line(each, item) for each in public),
        ]
    return data.get("missing") or fit(blocks, room)


@operation(_render_syntax, symbol_name=NAME)
def get_syntax(context: Context, symbol_name: str) -> Data:
    """An item's signature and those of its public members, with no docs."""
    return items.get_item.run(context, symbol_name)


def _render_helper(data: Data, room: int) -> str:
    text = graph.get_usage_examples.render(data, room // 2)
    related = [describe.item_line(each) for each in data.get("related", ())]
    return f"{text}\n{fit(['Related:', *related], room - len(text) - 1, 'items')}" if related else text


@operation(_render_helper, symbol_name=NAME, intent=Param("What you want to do with it"))
def get_helper(context: Context, symbol_name: str, intent: str = "") -> Data:
    """How to use an item: its signature, real calls of it, and the items that go with it."""
    data = graph.get_usage_examples.run(context, symbol_name, limit=3)
    if "item" not in data:
        return data
    found = semantic_search.run(context, f"{data['item']['qualified']} {intent}", limit=7)["items"]
    return data | {"related": [each for each in found if each != data["item"]]}


def _render_all(data: Data, room: int) -> str:
    return (describe.render_items if data["detail"] == "full" else browse.list_items.render)(data, room)


@operation(_render_all, kind=browse.list_items.params["kind"], detail=Param("full gives signatures"))
def list_all(context: Context, kind: str | None = None, detail: str = "") -> Data:
    """As list_items."""
    return browse.list_items.run(context, kind) | {"detail": detail}


@operation(
    describe.render_items,
    kind=browse.list_items.params["kind"],
    package=Param("A folder"),
    file=Param(),
    pattern=Param("A part of the name, or a glob"),
    project=_PROJECT,
)
def get_code_symbols(
    context: Context,
    kind: str | None = None,
    package: str = "",
    file: str = "",
    pattern: str = "*",
    project: str = "",
) -> Data:
    """The items of a kind, folder or file whose names match."""
    data = browse.list_items.run(context, kind, directory=file or package or None)
    matches = glob_matcher(f"*{pattern.lower()}*" if "*" not in pattern else pattern.lower())
    found = [item for item in data["items"] if matches(item["name"].lower())]
    return data | {"items": found} | ({} if found else {"missing": data.get("missing", "No name matches.")})


@operation(architecture.render_overview, project=_PROJECT)
def get_code_graph(context: Context, project: str = "") -> Data:
    """The graph of files and modules. query_graph has that of one item."""
    return architecture.analyze_architecture.run(context, view="brief")


def _render_ingested(data: Data, _room: int) -> str:
    return f"{counted(data['entities_indexed'], 'item')} in {counted(data['files_scanned'], 'file')}"


@operation(
    _render_ingested, path=Param(), max_files=Param("Accepted; all are indexed", "integer"), project=_PROJECT
)
def ingest_code(context: Context, path: str = ".", max_files: int = 0, project: str = "") -> Data:
    """Count what is indexed. No answer needs this first."""

    def answer(catalog: Catalog) -> Data:
        files, snapshot = browse.files_at(catalog, path), catalog.snapshot
        links = sum(len(snapshot.imports_in(file)) + len(snapshot.calls_in(file)) for file in files)
        found = sum(len(snapshot.items_in(file)) for file in files)
        return {"files_scanned": len(files), "entities_indexed": found, "relationships_linked": links}

    return context.from_code(answer)

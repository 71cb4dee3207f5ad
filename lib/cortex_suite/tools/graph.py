"""Tools about who uses what."""

from collections import Counter
from collections.abc import Callable
from itertools import groupby

from ..code.catalog import Catalog
from ..code.graph.calls import CallGraph
from ..code.graph.examples import excerpt, usage_examples
from ..code.graph.impact import Dependant, impact, shortest_path
from ..code.graph.references import references
from ..code.snapshot import Symbol
from ..core.budget import clip, counted, fit
from ..core.operations import Data, Param, operation
from . import describe
from .browse import files_at
from .context import Context
from .describe import NAME, ORIGIN, item_data, items_data
from .uses import NoSingleItem, grouped_uses, one_item, render_no_item, uses_data

MAX_DEPTH = 10
_MAX_CALLEES = 300
_FEW_ROWS = 5
_VERBS = {"call": "calls", "use": "uses", "request": "requests"}
DEPTH = Param(type="integer")


def from_graph(context: Context, answer: Callable[[CallGraph], Data]) -> Data:
    def with_graph(catalog: Catalog) -> Data:
        try:
            return answer(context.graph_of(catalog))
        except NoSingleItem as problem:
            return problem.data

    return context.from_code(with_graph)


def heading(item: Data) -> str:
    return f"{describe.title(item)} · {describe.place(item)}"


def _render_references(data: Data, room: int) -> str:
    if "missing" in data:
        return render_no_item(data, room)
    uses = data["references"]
    imports = [use for use in uses if use["how"] == "import"]
    rest = [use for use in uses if use["how"] != "import"]
    lines = grouped_uses(rest, "use", in_full=data["path"] is not None) or ["No use found in code."]
    if len(lines) > data["limit"]:
        lines[data["limit"] :] = [
            f"… {len(lines) - data['limit']:,} more lines: raise limit, or narrow with `path`."
        ]
    ending = []
    if imports:
        places = [describe.place(use) for use in sorted(imports, key=lambda use: use["test"])]
        ending.append(f"Imported at {describe.some(places, 4)}")
    if data["declarations"]:
        ending.append(
            f"Also declared at {describe.some([describe.place(each) for each in data['declarations']], 5)}"
        )
    if data["implementers"]:
        ending.append(f"Implemented by {describe.some([heading(each) for each in data['implementers']], 5)}")
    if data["in_text"]:
        ending.append(f"{data['in_text']:,} in comments and strings (include_comments)")
    closing = clip("".join(f"\n{line}" for line in ending), room // 3)
    return fit([heading(data["item"]), *lines], room - len(closing), "lines", "narrow with `path`") + closing


@operation(
    _render_references,
    name=NAME,
    path=Param("Only uses in this file or folder"),
    include_comments=Param(type="boolean"),
    file=Param("Where it is defined"),
    origin=ORIGIN,
    limit=Param(type="integer"),
)
def find_references(
    context: Context,
    name: str,
    path: str | None = None,
    include_comments: bool = False,
    file: str | None = None,
    origin: str | None = None,
    limit: int = 80,
) -> Data:
    """Every caller and other use of an item, through aliases, without its namesakes'. Use instead of grep."""

    def answer(graph: CallGraph) -> Data:
        catalog, within = graph.catalog, path
        defined_in = catalog.filter(origin=origin, path=file)
        if file and not catalog.find(name, defined_in, hidden_too=True):
            defined_in, within = catalog.filter(origin=origin), path or file  # then it is where to look
        symbols, notes = one_item(catalog, name, defined_in)
        if within:
            files_at(catalog, within)  # or the error says why there are none
        found = references(graph, symbols, catalog.filter(path=within))
        shown = [use for use in found.uses if include_comments or use.how not in ("comment", "string")]
        if found.unread:
            notes.append(
                f"In {counted(len(found.unread), 'further file')} with the word, only calls and imports "
                "were looked for: narrow with `path`."
            )
        return {
            "item": item_data(symbols[0], catalog),
            "references": uses_data(shown, catalog),
            "implementers": items_data(graph.implementers(symbols[0]), catalog),
            "declarations": items_data(dict.fromkeys(symbols[1:] + graph.overridden(symbols[0])), catalog),
            "in_text": len(found.uses) - len(shown),
            "path": within,
            "limit": limit,
            "notes": list(dict.fromkeys(notes + ([] if shown else catalog.blind_spots(symbols[0].name)))),
        }

    return from_graph(context, answer)


def _callees(graph: CallGraph, symbols: list[Symbol], depth: int) -> Data:
    found: list[Data] = []
    left_open: Counter[str] = Counter()
    reached, frontier = set(symbols), symbols
    for distance in range(1, depth + 1):
        following = []
        for symbol in frontier[: max(0, _MAX_CALLEES - len(found))]:
            for site, linked in graph.callees(symbol):
                if linked.target and linked.target not in reached:
                    reached.add(linked.target)
                    following.append(linked.target)
                    call = {
                        "distance": distance,
                        "from": symbol.title,
                        "called_at": f"{site.file.path}:{site.call.line}",
                    }
                    found.append(item_data(linked.target, graph.catalog) | call)
                elif distance == 1 and linked.resolution in ("unknown", "ambiguous"):
                    left_open[site.call.name] += 1
        frontier = following
    return {
        "callees": found,
        "unresolved_callees": list(left_open),
        "callees_cut": len(found) >= _MAX_CALLEES,
    }


def _render_graph(data: Data, room: int) -> str:
    if "missing" in data:
        return render_no_item(data, room)
    sections = []
    if "callers" in data:
        direct = [each for each in data["callers"] if each["distance"] == 1]
        lines = grouped_uses(direct, "call") or [
            "No caller found. find_references also shows uses that are not calls."
        ]
        further = [each for each in data["callers"] if each["distance"] > 1 and not each["test"]]
        sections.append(lines + distance_lines(further))
    if "callees" in data:
        lines = [
            f"Calls {counted(len(data['callees']), 'item')} of ours" + " or more" * data["callees_cut"] + ":"
        ]
        for each in data["callees"]:
            way = f" ← {each['from']}" if each["distance"] > 1 else ""
            lines.append(f"  {each['qualified']} {describe.place(each)}{way}")
        lines += [f"  not resolved: {describe.some(data['unresolved_callees'])}"] * bool(
            data["unresolved_callees"]
        )
        sections.append(lines)
    if data.get("implementers") or (not sections and "implementers" in data):
        sections.append(
            [
                f"{counted(len(data['implementers']), 'implementer')}:",
                *(f"  {heading(e)}" for e in data["implementers"]),
            ]
        )
    text = heading(data["item"])
    for position, lines in enumerate(sections):
        share = (room - len(text)) // (len(sections) - position) - 1
        text += "\n" + fit(lines, share, "lines", "ask for one direction, or raise max_chars")
    return text


def distance_lines(dependants: list[Data]) -> list[str]:
    """What many rows would all say is said once, and so is a file's path."""
    lines = []
    for distance, group in groupby(dependants, key=lambda each: each["distance"]):
        rows = [(each, f" {_VERBS.get(each['how'], each['how'])} {each['on']}") for each in group]
        is_shared = len(rows) > _FEW_ROWS and len({relation for _, relation in rows}) == 1
        lines.append(f"At distance {distance}" + f", each{rows[0][1]}" * is_shared + ":")
        for path, in_file in groupby(rows, key=lambda row: row[0]["file"]):
            texts = [
                f":{each['line']} {each['item'] or 'top level'}"
                + relation * (not is_shared)
                + f" (possible: {each['possible']})" * bool(each["possible"])
                for each, relation in in_file
            ]
            is_grouped = len(texts) > 1 and len(rows) > _FEW_ROWS
            lines += [f"  {path}"] * is_grouped
            lines += [f"    {text}" if is_grouped else f"  {path}{text}" for text in texts]
    return lines


@operation(
    _render_graph,
    name=NAME,
    direction=Param(choices=("callers", "callees", "implementers", "both")),
    depth=DEPTH,
)
def query_graph(context: Context, name: str, direction: str = "both", depth: int = 1) -> Data:
    """An item's callers, callees and implementers, to a depth."""

    def answer(graph: CallGraph) -> Data:
        catalog = graph.catalog
        symbols, notes = one_item(catalog, name)
        data: Data = {"item": item_data(symbols[0], catalog), "notes": notes}
        if direction in ("callers", "both"):
            direct = {"distance": 1, "on": symbols[0].title}
            data["callers"] = [each | direct for each in uses_data(graph.callers(symbols), catalog)]
            if depth > 1:
                found = impact(graph, symbols, min(depth, MAX_DEPTH), only_calls=True)
                data["callers"] += [
                    each for each in dependants_data(found.dependants, catalog) if each["distance"] > 1
                ]
                notes += unexplored_note(found.unexplored)
        if direction in ("callees", "both"):
            data |= _callees(graph, symbols, min(depth, MAX_DEPTH))
        if direction in ("implementers", "both"):
            data["implementers"] = items_data(graph.implementers(symbols[0]), catalog)
        return data

    return from_graph(context, answer)


def dependants_data(dependants: list[Dependant], catalog: Catalog) -> list[Data]:
    rows = uses_data((each.use for each in dependants), catalog)
    return [
        row | {"distance": each.distance, "on": each.on.title}
        for row, each in zip(rows, dependants, strict=True)
    ]


def unexplored_note(count: int) -> list[str]:
    return [f"The walk was cut: the dependants of {count:,} further items were not looked up."] * bool(count)


def _render_path(data: Data, room: int) -> str:
    if "missing" in data:
        return render_no_item(data, room)
    ends = f"{data['from']['qualified']} to {data['to']['qualified']}"
    if not data["steps"]:
        return (
            f"No path within {data['depth']} steps from {ends}, or back. "
            "Raise depth; calls that did not resolve are not followed."
        )
    lines = [f"None within {data['depth']} steps from {ends}, but the other way:"] * data["reversed"]
    lines += [
        f"{describe.place(step)} {step['from']} {step['relation']} {step['to']}" for step in data["steps"]
    ]
    return fit([*lines, data["steps"][-1]["to_place"]], room)


@operation(_render_path, from_=Param(required=True), to=Param(required=True), depth=DEPTH)
def explain_dependency_path(context: Context, from_: str, to: str, depth: int = 8) -> Data:
    """The shortest chain of calls and types by which one item depends on another."""

    def answer(graph: CallGraph) -> Data:
        (start, notes), (goal, more_notes) = one_item(graph.catalog, from_), one_item(graph.catalog, to)
        limit = min(depth, MAX_DEPTH)
        forward = shortest_path(graph, start, goal, limit)
        steps = [
            {"from": source.title, "relation": relation, "to": target.title}
            | {"file": source.file.path, "line": line, "to_place": target.place}
            for source, relation, line, target in forward or shortest_path(graph, goal, start, limit) or ()
        ]
        ends = {"from": item_data(start[0], graph.catalog), "to": item_data(goal[0], graph.catalog)}
        return ends | {
            "steps": steps,
            "reversed": bool(steps and not forward),
            "depth": limit,
            "notes": list(dict.fromkeys(notes + more_notes)),
        }

    return from_graph(context, answer)


def _render_examples(data: Data, room: int) -> str:
    if "missing" in data:
        return render_no_item(data, room)
    blocks = [
        f"{describe.place(each)} {each['item'] or ''}\n" + "\n".join(each["lines"])
        for each in data["examples"]
    ]
    return fit(
        [describe.item_line(data["item"]), *(blocks or ["No call of it was found."])], room, "examples"
    )


@operation(
    _render_examples,
    symbol_name=NAME,
    tier=Param("example, test or source: which to put first"),
    limit=Param(type="integer"),
)
def get_usage_examples(context: Context, symbol_name: str, tier: str = "", limit: int = 5) -> Data:
    """Real calls of an item, from examples first, each with the lines around it."""

    def answer(graph: CallGraph) -> Data:
        symbols, notes = one_item(graph.catalog, symbol_name)
        uses = usage_examples(graph, symbols, limit, tier)
        rows = uses_data(uses, graph.catalog)
        examples = [
            row | {"lines": excerpt(graph.snapshot, use)} for row, use in zip(rows, uses, strict=True)
        ]
        return {"item": item_data(symbols[0], graph.catalog), "examples": examples, "notes": notes}

    return from_graph(context, answer)

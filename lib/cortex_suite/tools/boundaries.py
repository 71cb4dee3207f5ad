"""Calls across languages, joined to their routes, and the halves that have no other."""

from collections import Counter

from ..bridges.halves import CATCH_ALL, PARAMETER, Place
from ..code.graph.calls import CallGraph
from ..core.budget import counted, fit
from ..core.operations import Data, Param, operation
from .context import Context
from .describe import place

FINDINGS = ("no_route", "wrong_method")
_SHOWN_UNCALLED = 30
_SHOWN_UNREAD = 5


def report(graph: CallGraph, path_filter: str = "") -> Data:
    bridges = graph.bridges

    def row(method: str, path: str, where: Place, item_at: Place | None = None) -> Data:
        item = bridges.item_at(item_at or where)
        half = {
            "method": method,
            "path": path.replace(CATCH_ALL, PARAMETER),
            "file": where.file,
            "line": where.line,
        }
        return half | {"item": item.qualified if item else None}

    served, unread = bridges.served
    routes = [row(each.method, each.path, each.place, each.handler) for each in served]
    calls: list[Data] = [
        row(each.request.method, each.path, each.request.place)
        | {"status": each.status, "route": each.route, "nearest": each.nearest}
        for each in bridges.joins
        if path_filter.lower() in each.path.lower()
    ]
    calls = list(
        {tuple(call.values()): call for call in calls}.values()
    )  # branches may differ in the query only
    named = {call[key] for call in calls for key in ("route", "nearest")}
    kept = [n for n, route in enumerate(routes) if path_filter.lower() in route["path"].lower() or n in named]
    positions = {old: new for new, old in enumerate(kept)}
    for call in calls:
        call |= {key: positions.get(call[key]) for key in ("route", "nearest")}
    return {
        "routes": [routes[n] for n in kept],
        "calls": calls,
        "ffi": [],
        "unread": [
            {"file": each.place.file, "line": each.place.line, "reason": each.reason} for each in unread
        ],
        "notes": _missing_root_note(calls) + graph.catalog.blind_spots(),
    }


def _missing_root_note(calls: list[Data]) -> list[str]:
    statuses = Counter(call["status"] for call in calls)
    if statuses["no_route"] <= max(2, statuses["matched"] + statuses["wrong_method"]):
        return []
    return ["Most calls lack a route, so a root is probably missing: add the server's folder with --source."]


def render(data: Data, room: int) -> str:
    routes, calls = data["routes"], data["calls"]
    statuses = Counter(call["status"] for call in calls)
    tally = ", ".join(f"{count} {status}" for status, count in statuses.most_common())
    lines = [f"{counted(len(routes), 'route')}, {counted(len(calls), 'call')}" + f" ({tally})" * bool(tally)]

    def end(half: Data) -> str:
        return f"{half['method']} {half['path']}  {place(half)}" + f" {half['item']}" * bool(half["item"])

    def with_status(status: str, key: str, sign: str) -> list[str]:
        chosen = (call for call in calls if call["status"] == status)
        return [
            end(call) + (f" {sign} {end(routes[call[key]])}" if call[key] is not None else "")
            for call in chosen
        ]

    called = {call["route"] for call in calls}
    uncalled = [end(route) for n, route in enumerate(routes) if n not in called]
    unread = [f"{place(each)}: {each['reason']}" for each in data["unread"]]
    sections = {
        "Calls with no route": with_status("no_route", "nearest", "; nearest:"),
        "[METHOD MISMATCH]": with_status("wrong_method", "route", "→"),
        "Joined": with_status("matched", "route", "→"),
        "Routes that nothing here calls": _first(uncalled, _SHOWN_UNCALLED),
        "Not understood": _first(unread, _SHOWN_UNREAD),
    }
    for heading, rows in sections.items():
        if rows and (data.get("include_unmatched", True) or heading in ("Joined", "[METHOD MISMATCH]")):
            lines += [f"{heading}:", *(f"  {row}" for row in rows)]
    return fit(lines, room, "lines", "filter by path")


def _first(rows: list[str], limit: int) -> list[str]:
    return rows[:limit] + [f"… {len(rows) - limit:,} more: filter by path, or ask for JSON."] * (
        len(rows) > limit
    )


@operation(render, path=Param("Part of a URL path"), include_unmatched=Param(type="boolean"))
def trace_across_languages(context: Context, path: str = "", include_unmatched: bool = True) -> Data:
    """Which call reaches which HTTP route or native export, and the halves that have no other."""
    options = {"include_unmatched": include_unmatched}
    return context.from_code(lambda catalog: report(context.graph_of(catalog), path) | options)

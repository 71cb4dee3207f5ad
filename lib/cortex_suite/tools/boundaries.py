"""Calls across languages, joined to their routes, and the halves that have no other."""

from collections import Counter

from ..bridges import join
from ..bridges.halves import CATCH_ALL, PARAMETER, Half
from ..code.catalog import Catalog
from ..code.snapshot import SourceFile
from ..core.budget import counted, fit
from ..core.operations import Data, Param, operation
from .context import Context
from .describe import place

FINDINGS = ("no_route", "wrong_method")
_SHOWN_UNCALLED = 30


def report(catalog: Catalog, path_filter: str = "") -> Data:
    def row(file: SourceFile, half: Half, path: str) -> Data:
        item = catalog.snapshot.item(file, half.item)
        place = {"file": file.path, "line": half.line, "item": item.qualified if item else None}
        return {"method": half.method, "path": path.replace(CATCH_ALL, PARAMETER)} | place

    halves = catalog.snapshot.halves()
    served = [(file, half) for file, half in halves if half.role == "route"]
    route_halves = [half for _, half in served]
    routes = [row(file, half, half.path) for file, half in served]
    calls: list[Data] = []
    for file, half in halves:
        if half.role == "call":
            status, route = join.join(half, route_halves)
            path = half.path if status in ("external", "dynamic") else join.path_of(half)
            calls.append(row(file, half, path) | {"status": status, "route": route})

    calls = [call for call in calls if path_filter.lower() in call["path"].lower()]
    joined = {call["route"] for call in calls}
    kept = [
        n for n, route in enumerate(routes) if path_filter.lower() in route["path"].lower() or n in joined
    ]
    for call in calls:
        call["route"] = None if call["route"] is None else kept.index(call["route"])
    return {"routes": [routes[n] for n in kept], "calls": calls, "ffi": [], "notes": catalog.blind_spots()}


def render(data: Data, room: int) -> str:
    routes, calls = data["routes"], data["calls"]
    statuses = Counter(call["status"] for call in calls)
    tally = ", ".join(f"{count} {status}" for status, count in statuses.most_common())
    lines = [f"{counted(len(routes), 'route')}, {counted(len(calls), 'call')}" + f" ({tally})" * bool(tally)]
    lines.append("Only Flask and Express routes, and fetch calls outside of HTML, are read.")

    def end(half: Data) -> str:
        return f"{half['method']} {half['path']}  {place(half)}" + f" {half['item']}" * bool(half["item"])

    called = {call["route"] for call in calls}
    uncalled = [end(route) for n, route in enumerate(routes) if n not in called]
    sections = {
        "Calls with no route": [end(call) for call in calls if call["status"] == "no_route"],
        "[METHOD MISMATCH]": [
            f"{end(c)} → {end(routes[c['route']])}" for c in calls if c["status"] == "wrong_method"
        ],
        "Joined": [f"{end(c)} → {end(routes[c['route']])}" for c in calls if c["status"] == "matched"],
        "Routes that nothing here calls": uncalled[:_SHOWN_UNCALLED]
        + [f"… {len(uncalled) - _SHOWN_UNCALLED} more: filter by path."] * (len(uncalled) > _SHOWN_UNCALLED),
    }
    for heading, rows in sections.items():
        if rows and (data.get("include_unmatched", True) or heading in ("Joined", "[METHOD MISMATCH]")):
            lines += [f"{heading}:", *(f"  {row}" for row in rows)]
    return fit(lines, room, "lines", "filter by path")


@operation(render, path=Param("Part of a URL path"), include_unmatched=Param(type="boolean"))
def trace_across_languages(context: Context, path: str = "", include_unmatched: bool = True) -> Data:
    """Which front-end call reaches which HTTP route, and the calls and routes that have no other half."""
    return context.from_code(lambda catalog: report(catalog, path) | {"include_unmatched": include_unmatched})

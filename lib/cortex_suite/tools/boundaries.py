"""Calls across languages, joined to their routes and exports, and the halves that have no other."""

import sys
from collections import Counter, defaultdict

from ..bridges.ffi.halves import Export, Import
from ..bridges.halves import CATCH_ALL, PARAMETER, Place, Route
from ..bridges.join import Joined
from ..code.graph.calls import CallGraph
from ..code.titles import title_of
from ..core.budget import counted, fit
from ..core.commands import Arguments, Program
from ..core.errors import Misuse
from ..core.names import folded
from ..core.operations import Data, Param, operation, to_json, to_text
from ..reports.findings import End, Finding, Rule, annotations, read_baseline, sarif, write_baseline
from .context import Context
from .describe import place, some

NO_ROUTE = Rule("no_route", "A call has no route")
WRONG_METHOD = Rule("wrong_method", "A call has the wrong method")
NO_EXPORT = Rule("no_export", "An import has no export")
UNCALLED_ROUTE = Rule("uncalled_route", "Nothing here calls a route", fails=False)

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
    called = {each.route for each in bridges.joins}
    routes: list[Data] = [
        row(each.method, each.path, each.place, each.handler) | {"is_called": position in called}
        for position, each in enumerate(served)
    ]
    calls: list[Data] = [
        row(each.request.method, each.path, each.request.place)
        | {"status": each.status, "route": each.route, "nearest": each.nearest}
        | ({"mixin": row(each.request.method, each.path, each.request.mixin)} if each.request.mixin else {})
        for each in bridges.joins
        if path_filter.lower() in each.path.lower()
    ]
    # The branches of a conditional may differ in the query only.
    calls = list({repr(call): call for call in calls}.values())
    named = {call[key] for call in calls for key in ("route", "nearest")}
    kept = [n for n, route in enumerate(routes) if path_filter.lower() in route["path"].lower() or n in named]
    positions = {old: new for new, old in enumerate(kept)}
    for call in calls:
        call |= {key: positions.get(call[key]) for key in ("route", "nearest")}
    return {
        "routes": [routes[n] for n in kept],
        "calls": calls,
        "ffi": _ffi_rows(graph, path_filter),
        "unread": [
            {"file": each.place.file, "line": each.place.line, "reason": each.reason}
            for each in unread + bridges.foreign.unread + bridges.given_up()
        ],
        "notes": _missing_root_note(bridges.joins)
        + _weak_join_notes(bridges.joins, served)
        + graph.catalog.blind_spots(),
    }


def _ffi_rows(graph: CallGraph, name_filter: str) -> list[Data]:
    """Each import with its export, and then each export that nothing imports."""

    def half(each: Import | Export | None) -> Data | None:
        if each is None:
            return None
        item = graph.bridges.item_at(each.place)
        where = {"file": each.place.file, "line": each.place.line, "item": item.qualified if item else None}
        return {"name": each.name, "library": each.library, **where}

    def row(
        named: Import | Export, status: str, export: Export | None, nearest: Export | None = None
    ) -> Data:
        imported = named if isinstance(named, Import) else None
        halves = {"import": half(imported), "export": half(export), "nearest": half(nearest)}
        return {"kind": named.kind, "name": named.name, "status": status, **halves}

    survey = graph.bridges.foreign
    rows = [row(each.imported, each.status, each.export, each.nearest) for each in survey.joins]
    rows += [row(each, "not_imported", each) for each in survey.unused]
    return [each for each in rows if folded(name_filter) in folded(each["name"])]


def _missing_root_note(joins: list[Joined]) -> list[str]:
    statuses = Counter(each.status for each in joins)
    if statuses["no_route"] <= max(2, statuses["matched"] + statuses["wrong_method"]):
        return []
    return [
        "Most calls lack a route, so a root is probably missing: add the server's folder with --source. "
        "If it is there, its framework is not one that is read."
    ]


def _weak_join_notes(joins: list[Joined], routes: list[Route]) -> list[str]:
    """A stale OpenAPI file, or a handler for static files, can hide that the real route is gone."""
    has_source = not all(route.is_described for route in routes)
    weak: dict[str, list[str]] = {}
    for each in (each for each in joins if each.status == "matched" and each.route is not None):
        route, where = routes[each.route or 0], f"{each.request.place.file}:{each.request.place.line}"
        if route.is_described and has_source:
            weak.setdefault("an OpenAPI file, not by source", []).append(where)
        elif CATCH_ALL in route.path and PARAMETER not in each.path:
            weak.setdefault("a catch-all", []).append(where)
    return [f"Served only by {what}: {some(places, 5)}." for what, places in weak.items()]


def findings_in(data: Data) -> list[Finding]:
    """Those of a report, less what its baseline accepts."""
    routes, found = data["routes"], []
    for call in data["calls"]:
        if call["status"] == NO_ROUTE.id:
            nearest = None if call["nearest"] is None else _end(routes[call["nearest"]])
            found.append(Finding(NO_ROUTE, _end(call), nearest, "nearest"))
        elif call["status"] == WRONG_METHOD.id:
            found.append(Finding(WRONG_METHOD, _end(call), _end(routes[call["route"]]), "the route is"))
    for row in data["ffi"]:
        if row["status"] == NO_EXPORT.id:
            nearest = _end(row["nearest"]) if row["nearest"] else None
            found.append(Finding(NO_EXPORT, _end(row["import"]), nearest, "nearest"))
    found += [Finding(UNCALLED_ROUTE, _end(route)) for route in _uncalled(routes)]
    accepted = set(data.get("accepted", ()))
    return [each for each in found if each.key not in accepted]


def _uncalled(routes: list[Data]) -> list[Data]:
    """A HEAD that shares a GET's handler, or an OPTIONS any other's, is there for the protocol's sake."""
    methods = defaultdict(set)
    for route in routes:
        methods[route["path"], route["file"], route["item"]].add(route["method"])

    def comes_with_another(route: Data) -> bool:
        others = methods[route["path"], route["file"], route["item"]] - {route["method"]}
        return {"HEAD": "GET" in others, "OPTIONS": bool(others - {"HEAD"})}.get(route["method"], False)

    return [each for each in routes if not each["is_called"] and not comes_with_another(each)]


def _end(half: Data) -> End:
    what = half.get("name") or f"{half['method']} {half['path']}"
    return End(what, half["file"], half["line"], half["item"])


def render(data: Data, room: int) -> str:
    routes, calls, findings = data["routes"], data["calls"], findings_in(data)
    imports = [row for row in data["ffi"] if row["import"]]
    summary = [counted(len(routes), "route"), _tally(calls, "call")]
    summary += [_tally(imports, "native import")] * bool(data["ffi"])

    def under(rule: Rule) -> list[str]:
        return [each.detail for each in findings if each.rule == rule]

    pairs = [(call, routes[call["route"]]) for call in calls if call["status"] == "matched"]
    pairs += [(row["import"], row["export"]) for row in imports if row["export"]]
    unused = [str(_end(row["export"])) for row in data["ffi"] if not row["import"]]
    unread = [f"{place(each)}: {each['reason']}" for each in data["unread"]]
    dynamic = [
        f"{place(call)} {title_of(call['file'], call['item'] or '')}".rstrip()
        for call in calls
        if call["status"] == "dynamic"
    ]
    sections = {
        "Calls with no route": under(NO_ROUTE),
        "[METHOD MISMATCH]": under(WRONG_METHOD),
        "Imports with no export": under(NO_EXPORT),
    }
    if not data.get("is_a_check"):
        sections |= {
            "Joined": [f"{_end(near)} → {_end(far)}" for near, far in pairs],
            "Routes that nothing here calls": _first(under(UNCALLED_ROUTE), _SHOWN_UNCALLED),
            "Exports that nothing here imports": _first(unused, _SHOWN_UNCALLED),
            "Calls with a computed path, which may reach those": _first(dynamic, _SHOWN_UNREAD),
        }
    sections["Not understood"] = _first(unread, _SHOWN_UNREAD)
    lines = [", ".join(summary)]
    for heading, rows in sections.items():
        if rows and (data.get("include_unmatched", True) or heading in ("Joined", "[METHOD MISMATCH]")):
            lines += [f"{heading}:", *(f"  {row}" for row in rows)]
    return fit(lines, room, "lines", "filter by path")


def _tally(halves: list[Data], noun: str) -> str:
    statuses = Counter(each["status"] for each in halves)
    tally = ", ".join(f"{count} {status}" for status, count in statuses.most_common())
    return counted(len(halves), noun) + f" ({tally})" * bool(tally)


def _first(rows: list[str], limit: int) -> list[str]:
    return rows[:limit] + [f"… {len(rows) - limit:,} more: filter by path, or ask for JSON."] * (
        len(rows) > limit
    )


@operation(render, path=Param("Part of a URL path"), include_unmatched=Param(type="boolean"))
def trace_across_languages(context: Context, path: str = "", include_unmatched: bool = True) -> Data:
    """Which call reaches which HTTP route or native export, and the halves that have no other."""
    options = {"include_unmatched": include_unmatched}
    return context.from_code(lambda catalog: report(context.graph_of(catalog), path) | options)


def add_options(command: Program) -> None:
    """Those of `run`, which is both a program and a command of quartz-ctx."""
    command.option("--filter", default="", metavar="TEXT", help="only paths and names that hold this text")
    formats = ("text", "json", "sarif", "github")
    command.option("--format", choices=formats, default="text", help="github prints annotations for Actions")
    command.option("--json", action="store_const", dest="format", const="json", help="as --format json")
    command.flag("--check", "exit 1 if a call has no route or the wrong method, or an import no export")
    command.option("--baseline", metavar="FILE", help="leave out the findings that this file accepts")
    command.flag("--write-baseline", "accept all present findings: write them to the --baseline file")


def run(context: Context, arguments: Arguments) -> int:
    if arguments.write_baseline and (arguments.filter or not arguments.baseline):
        raise Misuse("--write-baseline needs --baseline FILE, and no --filter: it replaces the whole file.")
    data = context.from_code(lambda catalog: report(context.graph_of(catalog), arguments.filter))
    if arguments.write_baseline:
        write_baseline(arguments.baseline, findings_in(data))
    if arguments.baseline:
        data = _with_baseline(data, arguments.baseline, is_whole=not arguments.filter)
    findings = findings_in(data)
    if arguments.format == "json":
        print(to_json(data | {"findings": [each.as_data() for each in findings]}))
    elif arguments.format == "sarif":
        print(to_json(sarif("boundaries", findings, data["notes"])))
    elif arguments.format == "github":
        sys.stdout.writelines(f"{line}\n" for line in annotations(findings, data["notes"]))
    else:
        print(
            to_text(render, data | {"is_a_check": arguments.check or arguments.write_baseline}, sys.maxsize)
        )
    return int(arguments.check and any(each.rule.fails for each in findings))


def _with_baseline(data: Data, path: str, *, is_whole: bool) -> Data:
    listed, present = read_baseline(path), {each.key for each in findings_in(data)}
    gone = listed - present
    for call in (each for each in data["calls"] if each["status"] == NO_ROUTE.id and "mixin" in each):
        if at_mixin := listed & _keys_at_mixin(call):
            listed, gone = listed | {Finding(NO_ROUTE, _end(call)).key}, gone - at_mixin
    note = f"{path} accepts {counted(len(listed & present), 'finding')}."
    if is_whole and gone:
        note += f" It lists {len(gone):,} more, now gone: --write-baseline drops them."
    return data | {"accepted": sorted(listed & present), "notes": [*data["notes"], note]}


def _keys_at_mixin(call: Data) -> set[str]:
    """A baseline may have a component's request as the mixin alone spells it, such as `GET /{}/refs`."""
    path = call["path"]
    ends = [path[position:] for position, letter in enumerate(path) if letter == "/"]
    spellings = [*ends, *(f"/{PARAMETER}{each}" for each in ends)]
    return {Finding(NO_ROUTE, _end(call["mixin"] | {"path": each})).key for each in spellings}

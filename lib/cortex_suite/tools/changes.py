"""Tools about change: what has changed, and what a change can break."""

import re
import time
from datetime import UTC, datetime
from itertools import groupby

from ..code.catalog import Filter
from ..code.graph import delta
from ..code.graph.calls import CallGraph
from ..code.graph.delta import Difference
from ..code.graph.impact import MAX_TEST_DISTANCE, impact
from ..code.ignore import glob_matcher
from ..code.snapshot import Snapshot, Symbol
from ..core import git
from ..core.budget import clip, counted, fit
from ..core.operations import Data, Param, operation
from ..languages.facts import CALLABLE_KINDS
from . import describe
from .context import Context
from .describe import items_data
from .graph import DEPTH, MAX_DEPTH, dependants_data, distance_lines, from_graph, heading, unexplored_note
from .uses import one_item, render_no_item, use_lines, uses_data

_AGE = re.compile(r"(\d{1,9}) ?([smhdw])")
_UNIT_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 604800}
_SHOWN_LEFT_BEHIND = 8
_HIGH_RISK_FILES, _MEDIUM_RISK_FILES = 10, 2


def _differences(context: Context, snapshot: Snapshot, since: str) -> tuple[list[Difference], str, list[str]]:
    """What changed, since what, and any caveat."""
    if since == "session" and context.session_start is None:  # a single command has no session
        since = "HEAD" if git.run(snapshot.workspace.root, "rev-parse", "--verify", "HEAD") else since
    moment = _moment(since, context.session_start)
    if moment is None:
        return delta.differences(delta.since_ref(snapshot, since)), since, []
    notes, start = [], snapshot.journal_start()
    if moment and moment < start - 1 and (since != "session" or start > time.time() - 1):
        shown = datetime.fromtimestamp(start, UTC).isoformat(timespec="seconds")
        notes.append(f"The journal starts at {shown}: for what changed before, give a git ref.")
    label = since if since != "session" else "this session began" if moment else "the index was built"
    return delta.differences(snapshot.changes_since(moment)), label, notes


def _moment(since: str, session_start: float | None) -> float | None:
    """None for what can only be a git ref."""
    if since == "session":
        return session_start or 0.0
    if age := _AGE.fullmatch(since):
        return time.time() - int(age[1]) * _UNIT_SECONDS[age[2]]
    try:
        return datetime.fromisoformat(since).timestamp() if re.match(r"\d{4}-", since) else None
    except (ValueError, OverflowError):
        return None


def _changes_data(
    graph: CallGraph, differences: list[Difference], paths: set[str] | None = None
) -> list[Data]:
    edited = {(each.latest.path, each.latest.qualified) for each in differences if each.what != "doc"}
    rows = []
    for each in (each for each in differences if paths is None or each.latest.path in paths):
        before, after = each.old and each.old.before, each.new and each.new.after
        symbols, state = delta.current(graph.snapshot, each), after or before
        assert state
        row: Data = {
            "change": each.what,
            "qualified": each.latest.qualified,
            "kind": each.latest.kind,
            "file": each.latest.path,
        }
        row |= {"line": symbols[0].line if symbols else state.line, "breaking": each.is_breaking}
        row |= {"before": before and before.signature, "after": after and after.signature}
        if each.old and each.what in ("moved", "renamed"):
            row |= {"old_file": each.old.path, "old_qualified": each.old.qualified}
        left = delta.left_behind(graph, each, edited) if each.is_breaking else []
        rows.append(row | {"left_behind": uses_data(left, graph.catalog)})
    return sorted(rows, key=lambda row: not row["left_behind"])


def _change_lines(change: Data) -> str:
    text = f"{change['change']} {describe.title(change)} {describe.place(change)}"
    if "old_file" in change:
        text += f" (was {change['old_file'] if change['change'] == 'moved' else change['old_qualified']})"
    if (
        change["before"]
        and change["after"]
        and change["before"] != change["after"]
        and change["change"] != "renamed"
    ):
        text += f"\n  - {clip(change['before'], 200)}\n  + {clip(change['after'], 200)}"
    if left := change["left_behind"]:
        rest = [f"… and {len(left) - _SHOWN_LEFT_BEHIND:,} more"] * (len(left) > _SHOWN_LEFT_BEHIND)
        label = "not edited since" if change["change"] == "signature" else "left behind"
        text += "\n    ".join(
            [
                f"\n  BREAKING, {counted(len(left), 'use')} {label}:",
                *use_lines(left[:_SHOWN_LEFT_BEHIND]),
                *rest,
            ]
        )
    return text


def _render_delta(data: Data, room: int) -> str:
    changes = data["changes"]
    if not changes:
        return f"No item changed since {data['since']}."
    files = len({change["file"] for change in changes})
    lines = [f"{counted(len(changes), 'change')} in {counted(files, 'file')} since {data['since']}"]
    shown = changes[: data["max_changes"]]
    lines += [_change_lines(change) for change in shown if change["change"] not in ("body", "doc")]
    minor = [change for change in shown if change["change"] in ("body", "doc")]
    for (what, path), group in groupby(minor, key=lambda change: (change["change"], change["file"])):
        lines.append(f"{what} {path}: " + ", ".join(f"{each['qualified']} :{each['line']}" for each in group))
    lines += [f"… {len(changes) - len(shown):,} more: raise max_changes, or filter with include."] * (
        shown != changes
    )
    return fit(lines, room, "lines", "filter with include")


@operation(
    _render_delta,
    since=Param("session (default), an age such as 90m, a time, or a git ref"),
    include=Param("Path or glob"),
    exclude=Param(),
    max_changes=Param(type="integer"),
    max_files=Param(type="integer", listed=False),
    max_patch_lines=Param(
        "Accepted; items are compared, so there are no patches", "integer", minimum=0, listed=False
    ),
)
def get_delta(
    context: Context,
    since: str = "session",
    include: str = "",
    exclude: str = "",
    max_changes: int = 60,
    max_files: int | None = None,
    max_patch_lines: int = 0,
) -> Data:
    """Items added, removed, moved or changed, and the callers that a breaking change left behind."""

    def answer(graph: CallGraph) -> Data:
        differences, label, notes = _differences(context, graph.snapshot, since.strip())
        is_included, is_excluded = glob_matcher(include or "*"), glob_matcher(exclude)
        paths = [
            path
            for path in dict.fromkeys(d.latest.path for d in differences)
            if is_included(path) and not is_excluded(path)
        ]
        kept = set(paths[:max_files])
        notes += [f"{len(paths) - len(kept):,} more files changed: raise max_files."] * (
            len(kept) < len(paths)
        )
        changes = _changes_data(graph, differences, kept)
        notes += describe.parse_notes(file for path in paths if (file := graph.snapshot.files.get(path)))
        return {"since": label, "changes": changes, "max_changes": max_changes, "notes": notes}

    return from_graph(context, answer)


def _subject(context: Context, graph: CallGraph, item: str) -> tuple[list[Symbol], Data]:
    """What is changed: an item, all that a file defines, or whatever the working diff touches."""
    catalog, snapshot = graph.catalog, graph.snapshot
    if item in ("", "diff"):
        has_head = git.run(snapshot.workspace.root, "rev-parse", "--verify", "HEAD")
        differences, label, notes = _differences(context, snapshot, "HEAD" if has_head else "session")
        symbols = [s for each in differences if each.what != "doc" for s in delta.current(snapshot, each)]
        broken = [row for row in _changes_data(graph, differences) if row["left_behind"]]
        return symbols, {
            "subject": f"{counted(len(differences), 'change')} since {label}",
            "broken": broken,
            "notes": notes,
        }
    files = catalog.files(catalog.filter(path=item)) if re.search(r"/|\.\w+$", item) else []
    if files and not catalog.find(item, Filter(), hidden_too=True):
        symbols = [
            each for file in files for group in snapshot.children(file, None).values() for each in group
        ]
        symbols += [each for file in files for each in snapshot.items_in(file) if each.kind in CALLABLE_KINDS]
        subject = files[0].path if len(files) == 1 else f"{counted(len(files), 'file')} at {item}"
        return [each for each in dict.fromkeys(symbols) if each.visibility != "local"], {
            "subject": subject,
            "notes": [],
        }
    symbols, notes = one_item(catalog, item)
    return symbols, {"subject": heading(describe.item_data(symbols[0], catalog)), "notes": notes}


def _render_impact(data: Data, room: int) -> str:
    if "missing" in data:
        return render_no_item(data, room)
    dependants, tests = data["dependants"], data["tests"]
    files = len({each["file"] for each in dependants})
    lines = [
        data["subject"],
        f"Risk {data['risk']}: {counted(len(dependants), 'dependant')} in {counted(files, 'file')}",
    ]
    lines += [_change_lines(change) for change in data.get("broken", ())]
    lines += distance_lines(dependants)
    lines += [f"{data['further']:,} more lie further out: raise depth."] * bool(data["further"])

    by_file: dict[str, list[Data]] = {}
    for test in sorted(tests, key=lambda test: (bool(test["possible"]), test["distance"])):
        by_file.setdefault(test["file"], []).append(test)
    test_lines = [
        f"Tests that reach it, nearest first ({len(tests):,}; ? = possibly):"
        if tests
        else "No test reaches it through resolved calls."
    ]
    for path, group in by_file.items():
        names = [f"{each['item'] or 'line'}:{each['line']}" + "?" * bool(each["possible"]) for each in group]
        test_lines.append(f"  {path}: {describe.some(names, 3)}")
    ending = fit(test_lines, min(room // 2, 1500), "files", 'format "json" has all')
    return f"{fit(lines, room - len(ending) - 1, 'lines', 'lower depth, or raise max_chars')}\n{ending}"


@operation(
    _render_impact,
    item=Param("An item or a file. Default: the uncommitted changes"),
    depth=DEPTH,
    change=Param("What you mean to change; it does not alter the answer", listed=False),
    relation_filter=Param("Any of call, use, extends, overrides", "array", listed=False),
)
def simulate_change(
    context: Context,
    item: str = "",
    depth: int = 1,
    change: str = "",
    relation_filter: list[str] | None = None,
) -> Data:
    """What a change can break: its dependants by distance, and the tests to run."""

    def answer(graph: CallGraph) -> Data:
        symbols, data = _subject(context, graph, item.strip())
        found = impact(graph, symbols, max(min(depth, MAX_DEPTH), MAX_TEST_DISTANCE))
        rows = dependants_data(found.dependants, graph.catalog)
        wanted = {name.lower().removesuffix("s") for name in relation_filter or ()}
        code = [
            row for row in rows if not row["test"] and (not wanted or row["how"].removesuffix("s") in wanted)
        ]
        dependants = sorted(
            (row for row in code if row["distance"] <= depth),
            key=lambda r: (r["distance"], bool(r["possible"])),
        )
        files = len({row["file"] for row in dependants})
        is_high = files >= _HIGH_RISK_FILES or data.get("broken")
        return data | {
            "items": items_data(symbols, graph.catalog),
            "risk": "high" if is_high else "medium" if files >= _MEDIUM_RISK_FILES else "low",
            "dependants": dependants,
            "further": len(code) - len(dependants),
            "tests": [row for row in rows if row["test"]],
            "notes": data["notes"] + unexplored_note(found.unexplored),
        }

    return from_graph(context, answer)


@operation(_render_impact, symbol=Param(), file=Param(), depth=DEPTH, project=Param(listed=False))
def get_blast_radius(
    context: Context, symbol: str = "", file: str = "", depth: int = 3, project: str = ""
) -> Data:
    """As simulate_change, three steps deep."""
    return simulate_change.run(context, f"{file}:{symbol}" if file and symbol else symbol or file, depth)

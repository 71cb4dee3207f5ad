"""What a change can break, and which tests to run."""

import re
from pathlib import PurePosixPath

from ..code.catalog import Filter
from ..code.graph import delta
from ..code.graph.calls import CallGraph
from ..code.graph.impact import MAX_TEST_DISTANCE, impact
from ..code.snapshot import Snapshot, SourceFile, Symbol
from ..core import git
from ..core.budget import counted, fit
from ..core.operations import Data, Param, operation
from ..languages.facts import CALLABLE_KINDS
from . import describe
from .changes import change_lines, changes_data, differences_since, has_broken, routes_since
from .context import Context
from .describe import items_data
from .graph import DEPTH, MAX_DEPTH, dependants_data, distance_lines, from_graph, heading, unexplored_note
from .uses import one_item, render_no_item

_HIGH_RISK_FILES, _MEDIUM_RISK_FILES = 10, 2
_TEST_FILES = 6
_TEST_MARKS = re.compile(r"(?i)^test_?|[._]?(?:tests?|spec)$")


def _subject(context: Context, graph: CallGraph, item: str) -> tuple[list[Symbol], Data]:
    """What is changed: an item, all that a file defines, or whatever the working diff touches."""
    catalog, snapshot = graph.catalog, graph.snapshot
    if item in ("", "diff"):
        has_head = git.run(snapshot.workspace.root, "rev-parse", "--verify", "HEAD")
        since = "HEAD" if has_head else "session"
        differences, label, notes = differences_since(context, snapshot, since)
        symbols = [s for each in differences if each.what != "doc" for s in delta.current(snapshot, each)]
        broken = [row for row in changes_data(graph, differences) if has_broken(row)]
        routes = routes_since(context, graph, since, broken)
        return symbols, {
            "subject": f"{counted(len(differences) + len(routes), 'change')} since {label}",
            "broken": routes + broken,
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


def _tests_named_after(snapshot: Snapshot, symbols: list[Symbol]) -> list[str]:
    """A test can reach code through a framework, unseen by us, but its file's name gives it away."""

    def subject(file: SourceFile) -> tuple[str, str]:
        return file.family, _TEST_MARKS.sub("", PurePosixPath(file.path).stem).lower()

    subjects = {subject(each.file) for each in symbols}
    return [path for path, file in snapshot.files.items() if file.is_test and subject(file) in subjects]


def _test_lines(data: Data) -> list[str]:
    by_file: dict[str, list[Data]] = {}
    for test in sorted(data["tests"], key=lambda test: (bool(test["possible"]), test["distance"])):
        by_file.setdefault(test["file"], []).append(test)
    lines = [
        "Tests that reach it by calls, nearest first:"
        if by_file
        else "No test reaches it by calls that we can see."
    ]
    for path, group in list(by_file.items())[:_TEST_FILES]:
        first = f"{path}:{group[0]['line']} {group[0]['item'] or ''}".rstrip()
        lines.append(
            f"  {first}"
            + f" +{len(group) - 1}" * (len(group) > 1)
            + " (possibly)" * bool(group[0]["possible"])
        )
    lines += [f"  and {counted(len(by_file) - _TEST_FILES, 'more file')}"] * (len(by_file) > _TEST_FILES)
    named = [path for path in data["tests_by_name"] if path not in by_file]
    return lines + [f"Named after its file: {describe.some(named, 3)}"] * bool(named)


def _render_impact(data: Data, room: int) -> str:
    if "missing" in data:
        return render_no_item(data, room)
    dependants, broken = data["dependants"], data.get("broken", ())
    certain = [each for each in dependants if not each["possible"]]
    counts = [
        counted(len(broken), "breaking change") * bool(broken),
        f"{counted(len(certain), 'dependant')} in {counted(len({each['file'] for each in certain}), 'file')}",
        f"{len(dependants) - len(certain):,} possible" * (len(certain) < len(dependants)),
        f"{data['further']:,} beyond this depth" * bool(data["further"]),
    ]
    lines = [data["subject"], f"Risk {data['risk']}: {', '.join(filter(None, counts))}"]
    lines += [*map(change_lines, broken), *distance_lines(dependants)]
    ending = fit(_test_lines(data), room // 3, "files")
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
        files = len({row["file"] for row in dependants if not row["possible"]})
        helpers = {row["on"] for row in rows if row["test"]}  # what tests call is no test itself
        is_high = files >= _HIGH_RISK_FILES or data.get("broken")
        return data | {
            "items": items_data(symbols, graph.catalog),
            "risk": "high" if is_high else "medium" if files >= _MEDIUM_RISK_FILES else "low",
            "dependants": dependants,
            "further": len(code) - len(dependants),
            "tests": [row for row in rows if row["test"] and row["item"] not in helpers],
            "tests_by_name": _tests_named_after(graph.snapshot, symbols),
            "notes": data["notes"] + unexplored_note(found.unexplored),
        }

    return from_graph(context, answer)


@operation(_render_impact, symbol=Param(), file=Param(), depth=DEPTH, project=Param(listed=False))
def get_blast_radius(
    context: Context, symbol: str = "", file: str = "", depth: int = 3, project: str = ""
) -> Data:
    """As simulate_change, three steps deep."""
    return simulate_change.run(context, f"{file}:{symbol}" if file and symbol else symbol or file, depth)

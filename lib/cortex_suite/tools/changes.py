"""What has changed, and which callers that has left behind."""

import re
import time
from datetime import UTC, datetime
from itertools import groupby

from ..code.graph import delta
from ..code.graph.calls import CallGraph
from ..code.graph.compatibility import BREAKS
from ..code.graph.dangling import DanglingMentions
from ..code.graph.delta import Difference
from ..code.ignore import glob_matcher
from ..code.snapshot import Snapshot
from ..code.titles import title_of
from ..core import git
from ..core.budget import clip, counted, fit
from ..core.operations import Data, Param, operation
from ..core.times import age_in_seconds
from . import describe
from .context import Context
from .graph import from_graph
from .route_changes import route_rows
from .uses import use_lines, uses_data

_SHOWN_LEFT_BEHIND = 8
_SIGNATURE_CHARS = 160


def differences_since(
    context: Context, snapshot: Snapshot, since: str
) -> tuple[list[Difference], str, list[str]]:
    """What changed, since what, and any caveat."""
    since = _meant(context, since)
    moment = _moment(since, context.session_start)
    if moment is None:
        return delta.differences(delta.since_ref(snapshot, since)), since, []
    notes, start = [], snapshot.journal_start()
    if moment and moment < start - 1 and (since != "session" or start > time.time() - 1):
        shown = datetime.fromtimestamp(start, UTC).isoformat(timespec="seconds")
        notes.append(f"The journal starts at {shown}: for what changed before, give a git ref.")
    label = since if since != "session" else "this session began" if moment else "the index was built"
    return delta.differences(snapshot.changes_since(moment)), label, notes


def _meant(context: Context, since: str) -> str:
    has_no_session = since == "session" and context.session_start is None  # as a single command has none
    return (
        "HEAD"
        if has_no_session and git.run(context.workspace.root, "rev-parse", "--verify", "HEAD")
        else since
    )


def routes_since(context: Context, graph: CallGraph, since: str, reported: list[Data]) -> list[Data]:
    since = _meant(context, since)
    moment = _moment(since, context.session_start)
    return route_rows(graph, since if moment is None else moment, reported)


def _moment(since: str, session_start: float | None) -> float | None:
    """None for what can only be a git ref."""
    if since == "session":
        return session_start or 0.0
    if (age := age_in_seconds(since)) is not None:
        return time.time() - age
    try:
        return datetime.fromisoformat(since).timestamp() if re.match(r"\d{4}-", since) else None
    except (ValueError, OverflowError):
        return None


def changes_data(
    graph: CallGraph, differences: list[Difference], paths: set[str] | None = None
) -> list[Data]:
    edited = {(each.latest.path, each.latest.qualified) for each in differences if each.what != "doc"}
    rows, mentions = [], DanglingMentions(graph, delta.lost_items(differences))
    for each in (each for each in differences if paths is None or each.latest.path in paths):
        before, after = each.old and each.old.before, each.new and each.new.after
        symbols, state = delta.current(graph.snapshot, each), after or before
        assert state
        row: Data = {
            "change": each.what,
            "qualified": title_of(each.latest.path, each.latest.qualified),
            "kind": each.latest.kind,
            "file": each.latest.path,
        }
        row |= {"line": symbols[0].line if symbols else state.line, "breaking": each.effect == BREAKS}
        row |= {"before": before and before.signature, "after": after and after.signature}
        if each.old and each.what in ("moved", "renamed"):
            row |= {"old_file": each.old.path, "old_qualified": title_of(each.old.path, each.old.qualified)}
        left = delta.left_behind(graph, each, edited, mentions) if each.effect or each.what == "added" else []
        if unanswered := delta.unanswered_requests(graph, each):
            left, row["breaking"] = list(dict.fromkeys(unanswered + left)), True
        left.sort(key=lambda use: (bool(use.doubt), (use.holder or use.file).is_test))
        row["breaking"] |= each.what == "added" and bool(left)
        if each.old and (unread := mentions.unread[each.old]):
            row["unread_files"] = unread
        rows.append(row | {"left_behind": uses_data(left, graph.catalog)})
    return sorted(rows, key=lambda row: not has_broken(row))


def has_broken(change: Data) -> bool:
    return bool(change["breaking"] and any(not use["possible"] for use in change["left_behind"]))


def change_lines(change: Data) -> str:
    text = f"{change['change']} {describe.title(change)} {describe.place(change)}"
    before, after, left = change["before"], change["after"], change["left_behind"]
    if "old_file" in change:
        text += f" (was {change['old_file'] if change['change'] == 'moved' else change['old_qualified']})"
    if before and after and before != after and change["change"] != "renamed":
        same = next(
            (n for n, pair in enumerate(zip(before, after, strict=False)) if pair[0] != pair[1]), len(before)
        )
        start = same - _SIGNATURE_CHARS // 3 if same > _SIGNATURE_CHARS // 2 else 0
        for sign, signature in (("-", before), ("+", after)):
            text += f"\n  {sign} {'…' * bool(start)}{clip(signature[start:], _SIGNATURE_CHARS)}"
    if unread := change.get("unread_files"):
        text += f"\n  {counted(unread, 'file')} with its name searched for calls and imports only"
    if not has_broken(change):
        places = describe.some([describe.place(use) for use in left], 3)
        return text + f"\n  may affect {places}" * bool(left)
    label = {"signature": "not edited since", "added": "that lack it"}.get(change["change"], "left behind")
    heading = f"\n  BREAKING, {counted(len(left), 'type' if change['change'] == 'added' else 'use')} {label}:"
    rest = [f"… and {len(left) - _SHOWN_LEFT_BEHIND:,} more"] * (len(left) > _SHOWN_LEFT_BEHIND)
    return text + "\n    ".join([heading, *use_lines(left[:_SHOWN_LEFT_BEHIND]), *rest])


def _render_delta(data: Data, room: int) -> str:
    changes = data["changes"]
    if not changes:
        return f"No item changed since {data['since']}."
    files = len({change["file"] for change in changes})
    lines = [f"{counted(len(changes), 'change')} in {counted(files, 'file')} since {data['since']}"]
    shown = changes[: data["max_changes"]]
    lines += [change_lines(change) for change in shown if change["change"] not in ("body", "doc")]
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
        differences, label, notes = differences_since(context, graph.snapshot, since.strip())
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
        changes = changes_data(graph, differences, kept)
        routes = routes_since(context, graph, since.strip(), changes)
        changes[:0] = [row for row in routes if is_included(row["file"]) and not is_excluded(row["file"])]
        notes += describe.parse_notes(file for path in paths if (file := graph.snapshot.files.get(path)))
        return {"since": label, "changes": changes, "max_changes": max_changes, "notes": notes}

    return from_graph(context, answer)

"""Routes as changes of their own: one in a router's table is no item, and the journal does not have it."""

import os

from ..code import history, journal
from ..code.graph import delta
from ..code.graph.calls import CallGraph
from ..code.snapshot import Snapshot, is_test_path
from ..code.supposed import Version
from ..core.operations import Data
from ..hosts.event import Change
from ..languages import family_of, language_of
from ..watch.breakage.suspects import Edit
from .uses import uses_data


def route_rows(graph: CallGraph, since: str | float, reported: list[Data]) -> list[Data]:
    """`since` is a git ref or a moment. `reported`: the items' changes, whose requests are not repeated."""
    earlier = _texts_that_lost_a_route(graph.snapshot, since)
    if not earlier:
        return []
    from ..code.graph.route_changes import routes_lost_since, title  # loads all the bridges

    uses = (use for row in reported if row["breaking"] for use in row["left_behind"])
    known = {(use["file"], use["line"]) for use in uses if use["how"] == "request"}
    rows = []
    for old, new, requests in routes_lost_since(graph, earlier):
        places = sorted({each.place for each in requests if (each.place.file, each.place.line) not in known})
        left = list(map(graph.bridges.request_at, places))
        latest = new or old
        row: Data = {"change": "renamed" if new else "removed", "qualified": title(latest), "kind": "route"}
        row |= {"file": latest.place.file, "line": latest.place.line, "breaking": True}
        row |= {"before": title(old), "after": new and title(new)}
        row |= {"old_file": old.place.file, "old_qualified": title(old)} if new else {}
        rows += [row | {"left_behind": uses_data(left, graph.catalog)}] if left else []
    return rows


def _texts_that_lost_a_route(snapshot: Snapshot, since: str | float) -> list[Version]:
    """Going by their lines alone, so that most deltas never look for routes."""
    root = snapshot.workspace.root
    commit = history.commit_named(root, since) if isinstance(since, str) else history.commit_at(root, since)
    if commit is None:
        return []
    versions = []
    for path in delta.sources_changed_since(snapshot, commit):
        is_older = not isinstance(since, str) and journal.last_changed(os.path.join(root, path)) < since
        if is_older or is_test_path(path):
            continue
        before = history.content_at(root, commit, path).decode("utf-8-sig", "replace").replace("\r\n", "\n")
        change = Change(path, before, "\n".join(snapshot.lines_at(path)), is_whole=True)
        if Edit(path, family_of(language_of(path) or ""), change).may_lose_a_route():
            versions.append(Version(path, before))
    return versions

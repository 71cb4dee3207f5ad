"""The commit that broke a contract. Nothing here has git read the work tree, which could start a filter."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from difflib import SequenceMatcher

from ...bridges.halves import Place
from ...core import git
from ...languages import language_of
from ...languages.facts import Unreadable
from ..graph.calls import CallGraph
from ..snapshot import Snapshot
from ..supposed import Version
from .supposing import graph_with
from .verdict import Violation

_MOST_FILES_BLAMED = 100
_COMMITS_SEARCHED = 300
_COMMITS_TRIED = 8
_MOST_FILES_SUPPOSED = 30
_ORIGIN = re.compile(
    r"(?m)^([0-9a-f]{40,64}) \d+ (\d+).*\n(?:[^\t].*\n)*?committer-time (\d+)\n(?:[^\t].*\n)*?summary (.*)"
)


@dataclass(frozen=True, order=True)
class _Commit:
    seconds: int
    id: str
    subject: str

    def on(self, violation: Violation) -> Violation:
        date = datetime.fromtimestamp(self.seconds, UTC).date().isoformat()
        return replace(violation, commit=self.id, subject=self.subject, date=date)


def with_commits(snapshot: Snapshot, violations: list[Violation]) -> list[Violation]:
    by_file: dict[str, list[int]] = defaultdict(list)
    for each in violations:
        if each.text:
            by_file[each.file] += _lines_of(each)
    is_tracked = git.top_level(snapshot.workspace.root) is not None
    paths = list(by_file)[:_MOST_FILES_BLAMED] if is_tracked else []
    blamed = {path: _blame(snapshot, path, by_file[path]) for path in paths}

    def dated(violation: Violation) -> Violation:
        commits = [blamed.get(violation.file, {}).get(line) for line in _lines_of(violation)]
        return max(filter(None, commits)).on(violation) if violation.text and all(commits) else violation

    return list(map(dated, violations))


def _lines_of(violation: Violation) -> range:
    return range(violation.line, violation.line + violation.line_count)


def _blame(snapshot: Snapshot, path: str, lines: list[int]) -> dict[int, _Commit]:
    """Of those lines that are committed. One that was only indented anew keeps its commit."""
    folder, name = os.path.split(os.path.join(snapshot.workspace.root, path))
    then = [line.strip() for line in _text_at(folder, "HEAD", name).rstrip().split("\n")]
    now = [line.strip() for line in snapshot.lines_at(path)]
    blocks = (
        [(0, 0, len(now))]
        if then[: len(now)] == now
        else SequenceMatcher(None, now, then).get_matching_blocks()
    )
    in_head = {
        n: n - ours + theirs for ours, theirs, size in blocks for n in lines if ours < n <= ours + size
    }
    ranges = [f"-L{line},{line}" for line in in_head.values()]
    options = ("--line-porcelain", "-w", "--no-textconv")
    printed = _printed(folder, "blame", *options, *ranges, "HEAD", "--", name) if ranges else ""
    commits = {int(line): _Commit(int(at), id, subject) for id, line, at, subject in _ORIGIN.findall(printed)}
    cut_off = _ends_of_a_shallow_clone(folder)
    return {
        n: commits[line] for n, line in in_head.items() if line in commits and commits[line].id not in cut_off
    }


def _ends_of_a_shallow_clone(folder: str) -> list[str]:
    """Such a commit seems to have written every line."""
    top = git.top_level(folder)
    with (
        suppress(FileNotFoundError),
        open(os.path.join(git.common_directory(top or folder), "shallow")) as file,
    ):
        return file.read().split()
    return []


def removal(
    snapshot: Snapshot, what: str, words: list[str], find: Callable[[CallGraph], Place | None]
) -> Violation:
    """Where something stood before it went: each likely change is undone, until `find` has it again."""
    root = snapshot.workspace.root
    for commit, paths in _changes_to(root, words) if words and git.top_level(root) else ():
        revision = f"{commit.id}^" if commit else "HEAD"
        sources = [path for path in paths if language_of(path)][:_MOST_FILES_SUPPOSED]
        versions = [Version(path, _text_at(root, revision, path)) for path in sources]
        with suppress(Unreadable), graph_with(snapshot.workspace, versions, with_trees=True) as graph:
            if place := find(graph):
                gone = Violation(place.file, place.line, "", what=what)
                return commit.on(gone) if commit else gone
    return Violation("", 0, "", what=what)


def _changes_to(root: str, words: list[str]) -> Iterator[tuple[_Commit | None, list[str]]]:
    """What is uncommitted; then the newest commits to a line, and to a file, that has one of the words."""
    pattern = "|".join(re.sub(r"\W", ".", word) for word in words)
    listed = _printed(root, "grep", "-lziE", "--no-textconv", "-e", pattern, "HEAD").split("\0")
    having = [each.removeprefix("HEAD:") for each in listed if language_of(each)]
    having.sort(key=lambda path: -_changed_at(root, path))
    yield None, having
    recent = _printed(root, "rev-list", "--no-merges", f"-n{_COMMITS_SEARCHED}", "HEAD").split()
    if recent:
        yield from _log(root, "--no-walk=unsorted", "-i", f"-G{pattern}", *recent)
    if having:
        paths = (f":(literal){path}" for path in having[:_MOST_FILES_SUPPOSED])
        yield from _log(root, "--no-merges", f"-n{_COMMITS_TRIED}", "--", *paths)


def _log(root: str, *arguments: str) -> Iterator[tuple[_Commit, list[str]]]:
    plainly = ("--no-textconv", "--no-ext-diff", "--no-show-signature", "--no-renames", "--relative")
    printed = _printed(root, "log", *plainly, "--name-only", "-z", "--format=%x01%ct %H %s", *arguments)
    for entry in printed.split("\x01")[1:][:_COMMITS_TRIED]:
        heading, *paths = entry.split("\0")
        seconds, commit_id, subject = heading.split(" ", 2)
        yield _Commit(int(seconds), commit_id, subject), [path.lstrip("\n") for path in paths]


def _changed_at(root: str, path: str) -> float:
    """A file that is gone counts as the latest to change."""
    whole = os.path.join(root, path)
    return os.path.getmtime(whole) if os.path.exists(whole) else float("inf")


def _text_at(folder: str, revision: str, path: str) -> str:
    return _printed(folder, "cat-file", "blob", f"{revision}:./{path}").removeprefix("\ufeff")


def _printed(folder: str, *arguments: str) -> str:
    return (git.run(folder, *arguments) or b"").decode("utf-8", "replace")

"""The commit that broke a contract. Nothing here has git read the work tree, which could start a filter."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from difflib import SequenceMatcher

from ...bridges.halves import Place
from ...core import git
from ...languages import language_of
from ...languages.facts import Unreadable
from ..graph.calls import CallGraph
from ..snapshot import Snapshot
from ..supposed import Supposed, Version
from .supposing import graph_with
from .verdict import Violation

_MOST_FILES_BLAMED = 100
_COMMITS_SEARCHED = 300
_COMMITS_TRIED = 8
_MOST_FILES_SUPPOSED = 30
_ORIGIN = re.compile(
    r"(?m)^([0-9a-f]{40,64}) \d++ (\d++).*+\n(?:[^\t].*+\n){0,9}?"
    r"committer-time (\d++)\n(?:[^\t].*+\n){0,9}?summary (.*)"
)


@dataclass(frozen=True)
class _Commit:
    seconds: int
    id: str
    subject: str

    def on(self, violation: Violation) -> Violation:
        date = datetime.fromtimestamp(self.seconds, UTC).date().isoformat()
        return violation._replace(commit=self.id, subject=self.subject, date=date)


def with_commits(snapshot: Snapshot, violations: list[Violation]) -> list[Violation]:
    by_file: dict[str, list[Violation]] = defaultdict(list)
    for each in violations:
        if each.text:
            by_file[each.file].append(each)
    commits: dict[Violation, _Commit] = {}
    for path in list(by_file)[:_MOST_FILES_BLAMED] if git.top_level(snapshot.workspace.root) else ():
        commits |= _commits_behind(snapshot, path, by_file[path])
    return [commits[each].on(each) if each in commits else each for each in violations]


def _commits_behind(snapshot: Snapshot, path: str, violations: list[Violation]) -> dict[Violation, _Commit]:
    """Of those that are committed."""
    folder, name = os.path.split(os.path.join(snapshot.workspace.root, path))
    in_head = _lines_in_head(git.text_at(folder, "HEAD", name), snapshot.lines_at(path))
    starts = {each: in_head[each.line] for each in violations if _is_committed(each, in_head)}
    blamed, found = _blame(folder, name, starts.values()), {}
    for each, start in starts.items():
        if each.line_count > 1:  # blame would not see that a parameter's line was deleted
            for commit, _ in _log(folder, "-n1", "--no-patch", f"-L{start},+{each.line_count}:{name}"):
                found[each] = commit
        elif start in blamed:
            found[each] = blamed[start]
    cut_off = _ends_of_a_shallow_clone(folder)
    return {each: commit for each, commit in found.items() if commit.id not in cut_off}


def _lines_in_head(committed: str, lines: list[str]) -> dict[int, int]:
    """From a line's number now to its number then. One that was only indented anew is the same line."""
    then, now = ([line.strip() for line in each] for each in (committed.rstrip().split("\n"), lines))
    blocks = [(0, 0, len(now))] if then == now else SequenceMatcher(None, now, then).get_matching_blocks()
    return {ours + n: theirs + n for ours, theirs, size in blocks for n in range(1, size + 1)}


def _is_committed(violation: Violation, in_head: dict[int, int]) -> bool:
    lines = range(violation.line, violation.line + violation.line_count)
    return all(line in in_head for line in lines) and len({in_head[line] - line for line in lines}) == 1


def _blame(folder: str, name: str, lines: Iterable[int]) -> dict[int, _Commit]:
    ranges = [f"-L{line},{line}" for line in lines]
    options = ("--line-porcelain", "-w", "--no-textconv")
    printed = git.printed(folder, "blame", *options, *ranges, "HEAD", "--", name) if ranges else ""
    return {
        int(line): _Commit(int(at), full, subject) for full, line, at, subject in _ORIGIN.findall(printed)
    }


def _ends_of_a_shallow_clone(folder: str) -> list[str]:
    """Such a commit seems to have written every line."""
    top = git.top_level(folder)
    with (
        suppress(FileNotFoundError),
        open(os.path.join(git.common_directory(top or folder), "shallow"), encoding="ascii") as file,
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
        versions = [Version(path, git.text_at(root, revision, path)) for path in sources]
        with (
            suppress(Unreadable),
            closing(Supposed(snapshot.workspace)) as stored,
            graph_with(stored, versions, with_trees=True) as graph,
        ):
            if place := find(graph):
                gone = Violation(place.file, place.line, "", what=what)
                return commit.on(gone) if commit else gone
    return Violation("", 0, "", what=what)


def _changes_to(root: str, words: list[str]) -> Iterator[tuple[_Commit | None, list[str]]]:
    """What is uncommitted; then the newest commits to a line, and to a file, that has one of the words."""
    pattern = "|".join(re.sub(r"\W", ".", word) for word in words)
    listed = git.printed(root, "grep", "-lziE", "--no-textconv", "-e", pattern, "HEAD").split("\0")
    having = [each.removeprefix("HEAD:") for each in listed if language_of(each)]
    having.sort(key=lambda path: -_changed_at(root, path))
    yield None, having
    recent = git.printed(root, "rev-list", "--no-merges", f"-n{_COMMITS_SEARCHED}", "HEAD").split()
    if recent:
        yield from _log(root, "--name-only", "--no-walk=unsorted", "-i", f"-G{pattern}", *recent)
    if having:
        paths = (f":(literal){path}" for path in having[:_MOST_FILES_SUPPOSED])
        yield from _log(root, "--name-only", "--no-merges", f"-n{_COMMITS_TRIED}", "--", *paths)


def _log(root: str, *arguments: str) -> Iterator[tuple[_Commit, list[str]]]:
    plainly = ("--no-textconv", "--no-ext-diff", "--no-show-signature", "--no-renames", "--relative")
    printed = git.printed(root, "log", *plainly, "-z", "--format=%x01%ct %H %s", *arguments)
    for entry in printed.split("\x01")[1:][:_COMMITS_TRIED]:
        heading, *paths = entry.split("\0")
        seconds, commit_id, subject = heading.split(" ", 2)
        yield _Commit(int(seconds), commit_id, subject.strip()), [path.lstrip("\n") for path in paths]


def _changed_at(root: str, path: str) -> float:
    """A file that is gone counts as the latest to change."""
    whole = os.path.join(root, path)
    return os.path.getmtime(whole) if os.path.exists(whole) else float("inf")

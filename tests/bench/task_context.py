"""Given a commit's subject, how many of the files that it changed does get_api_context miss?

    python tests/bench/task_context.py CHECKOUT... [--commits N] [--skip N] [--misses]

Both sides name five files of the checked-out tree. Ours are the first five among the packet's items.
The baseline's are the best by FTS5's BM25 over whole files: path and content, Porter stems, any word of
the subject. It ranks the same files as we do, and where tests do not count it spends no place on one.
Our answer is the same in both counts.
"""

import argparse
import re
import sqlite3
import subprocess
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import NamedTuple

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "lib"))

from cortex_suite.code.snapshot import is_test_path
from cortex_suite.core import workspace
from cortex_suite.languages import language_of
from cortex_suite.tools.context import Context
from cortex_suite.tools.packet import get_api_context

PLACES = 5
MOST_CHANGED_FILES = 5
ALL_FILES, WITHOUT_TESTS = "all changed source files", "without test files"


class Commit(NamedTuple):
    subject: str
    files: set[str]


def git(checkout: Path, *arguments: str) -> str:
    command = ["git", "-c", "core.quotePath=false", "-C", str(checkout), *arguments]
    return subprocess.run(command, capture_output=True, check=True).stdout.decode("utf-8", "replace")


def small_commits(checkout: Path, sources: set[str]) -> Iterator[Commit]:
    """Newest first. A sweeping commit stays out even if few of its files are left today."""
    log = git(checkout, "log", "--no-merges", "--no-renames", "--name-only", "--format=%x00%s")
    for entry in log.split("\0")[1:]:
        subject, *paths = entry.split("\n")
        changed = {path for path in paths if language_of(path)}
        if len(changed) <= MOST_CHANGED_FILES and changed & sources:
            yield Commit(subject, changed & sources)


class Baseline:
    def __init__(self, checkout: Path, paths: Iterable[str]) -> None:
        self._db = sqlite3.connect(":memory:")
        self._db.execute("CREATE VIRTUAL TABLE files USING fts5 (path, content, tokenize = 'porter')")
        rows = ((path, (checkout / path).read_text("utf-8", "replace")) for path in sorted(paths))
        self._db.executemany("INSERT INTO files VALUES (?, ?)", rows)

    def ranked(self, hint: str) -> list[str]:
        any_word = " OR ".join(f'"{word}"' for word in dict.fromkeys(re.findall(r"\w+", hint.lower())))
        if not any_word:
            return []
        rows = self._db.execute("SELECT path FROM files WHERE files MATCH ? ORDER BY rank", (any_word,))
        return [path for (path,) in rows]


def our_files(context: Context, hint: str) -> list[str]:
    items = get_api_context.run(context, hint=hint)["items"]
    return list(dict.fromkeys(item["file"] for item in items))[:PLACES]


def tally(wanted: set[str], baseline: list[str], ours: list[str]) -> Counter[str]:
    return Counter(
        commits=int(bool(wanted)),
        files=len(wanted),
        baseline=len(wanted.difference(baseline[:PLACES])),
        ours=len(wanted.difference(ours)),
    )


def measure(checkout: Path, skip: int, commits: int, show_misses: bool) -> dict[str, Counter[str]]:
    context = Context(workspace.find(str(checkout)))
    tallies = {ALL_FILES: Counter[str](), WITHOUT_TESTS: Counter[str]()}
    with closing(context.index):
        sources = set(context.from_code(lambda catalog: {"paths": list(catalog.snapshot.files)})["paths"])
        baseline = Baseline(checkout, sources)
        for subject, changed in islice(small_commits(checkout, sources), skip, skip + commits):
            theirs, ours = baseline.ranked(subject), our_files(context, subject)
            tallies[ALL_FILES] += tally(changed, theirs, ours)
            tallies[WITHOUT_TESTS] += tally(set(without_tests(changed)), without_tests(theirs), ours)
            if show_misses and (missed := changed.difference(ours)):
                print(f"{subject}\n  missed {' '.join(sorted(missed))}\n  named {' '.join(ours)}")
    return tallies


def without_tests(paths: Iterable[str]) -> list[str]:
    return [path for path in paths if not is_test_path(path)]


def table_row(name: str, counts: Counter[str]) -> str:
    files = max(counts["files"], 1)
    reduction = f"{1 - counts['ours'] / counts['baseline']:.1%}" if counts["baseline"] else "-"
    return (
        f"{name:32}{counts['commits']:8}{counts['files']:7}"
        f"{counts['baseline'] / files:17.1%}{counts['ours'] / files:13.1%}{reduction:>11}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("checkouts", nargs="+", type=Path)
    parser.add_argument("--commits", type=int, default=200, help="how many to take from each checkout")
    parser.add_argument("--skip", type=int, default=0, help="pass over this many, for a fresh sample")
    parser.add_argument("--misses", action="store_true", help="print each commit of which we miss a file")
    args = parser.parse_args()

    results = {}
    for checkout in map(Path.resolve, args.checkouts):
        name = f"{checkout.name} {git(checkout, 'rev-parse', '--short', 'HEAD').strip()}"
        results[name] = measure(checkout, args.skip, args.commits, args.misses)
    for counted in (ALL_FILES, WITHOUT_TESTS):
        print(f"\n{counted:32} commits  files  baseline missed  ours missed  reduction")
        for name, tallies in results.items():
            print(table_row(name, tallies[counted]))
        print(table_row("total", sum((tallies[counted] for tallies in results.values()), Counter[str]())))


if __name__ == "__main__":
    main()

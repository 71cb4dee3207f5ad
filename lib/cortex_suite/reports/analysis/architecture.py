"""Architecture: cycles, deep hierarchies, and files that do too much or change too often."""

import os
import posixpath
import re
from collections import Counter
from collections.abc import Iterator

from ...code.graph import shapes
from ...code.links.values import Instance, Named, Scope, Want
from ...code.snapshot import Symbol
from ...core import git
from ...languages.facts import CALLABLE_KINDS
from . import functions
from .project import Project
from .quality import LINES_OF_LOGIC
from .rules import Finding

MAX_ANCESTORS = 4
GOD_LINES, GOD_FUNCTIONS, GOD_DEPENDENCIES = 1500, 40, 15
HOT_CHANGES, HOT_LINES = 10, 200
RECENT_COMMITS = 300
_SWEEPING_COMMIT = 30  # files; a reformatting or a rename says nothing about any one of them

_ENTITIES = re.compile(r"(?i)(?:^|[/.])(?:models?|domain|entit(?:y|ies))[/.]")


def in_project(project: Project) -> Iterator[Finding]:
    for check in (_cycles, _deep_hierarchies, _god_files, _hotspots):
        yield from check(project)


def _cycles(project: Project) -> Iterator[Finding]:
    graph = project.graph
    tangled = {path for knot in shapes.knots(graph.eager) for path in knot if path in project.maintained}
    edges = {
        path: [to for to in graph.eager[path] if to in tangled and _needs_at_run_time(project, path, to)]
        for path in tangled
    }
    for knot in shapes.knots(edges):
        cycle, _ = shapes.best_cut(knot, edges, graph.edges)
        shared = posixpath.commonpath(cycle)
        names = " → ".join(path.removeprefix(f"{shared}/") for path in cycle)
        what = f"{names}, among {len(knot)} tangled files" if len(knot) >= len(cycle) else names
        others = tuple(path for path in knot if path != cycle[0])
        yield Finding("ARCH-004", cycle[0], graph.eager[cycle[0]][cycle[1]], "", what, len(knot), others)


def _needs_at_run_time(project: Project, path: str, target: str) -> bool:
    """Some cycles are how a language is meant to be used, and harm nobody."""
    file, resolver = project.maintained[path], project.catalog.resolver
    if file.family not in ("javascript", "python"):
        return file.family != "cpp"  # headers have guards
    if file.family == "javascript" and _ENTITIES.search(path) and _ENTITIES.search(target):
        return False  # an ORM's relations name each other, lazily
    if path.endswith("/__init__.py") and target.startswith(file.folder):
        return False  # a package gathers its modules
    scope, dialect = Scope(file, None), resolver.dialects[file.family]
    for each in project.snapshot.imports_in(file):
        if not each.is_eager or dialect.file_imported(each, scope) is not project.maintained[target]:
            continue
        if file.family == "javascript" and not each.exported:  # a barrel only hands names on
            return True
        # A whole module may be imported before it has loaded.
        if file.family == "python" and isinstance(resolver.imported(each, scope, Want.VALUE), Named):
            return True
    return False


def _deep_hierarchies(project: Project) -> Iterator[Finding]:
    """One finding for a hierarchy, at its deepest class."""
    deepest: dict[Symbol, list[Symbol]] = {}
    for each in project.snapshot.of_kinds("class"):
        if (
            each.bases
            and each.file.path in project.maintained
            and not each.name.endswith(("Error", "Exception"))
        ):
            line = _line_of_descent(project, each)
            if len(line) > len(deepest.get(line[-1], ())):
                deepest[line[-1]] = line
    for root, line in deepest.items():
        if len(line) - 1 > MAX_ANCESTORS:
            what = " < ".join(each.name for each in line)
            yield Finding("ARCH-006", line[0].file.path, line[0].line, root.name, what, len(line))


def _line_of_descent(project: Project, symbol: Symbol) -> list[Symbol]:
    line = [symbol]
    while True:
        bases = (
            base.type
            for base in project.catalog.hierarchy.bases(Instance(line[-1]))
            if isinstance(base, Instance)
        )
        parent = next((base for base in bases if base.kind == "class" and base not in line), None)
        if parent is None:
            return line
        line.append(parent)


def _god_files(project: Project) -> Iterator[Finding]:
    for path, lines in project.code_lines.items():
        if lines > GOD_LINES:
            items = project.snapshot.items_in(project.maintained[path])
            count = sum(each.kind in CALLABLE_KINDS and not each.is_test for each in items)
            dependencies = len(project.graph.edges[path])
            if count > GOD_FUNCTIONS and dependencies > GOD_DEPENDENCIES and lines // count in LINES_OF_LOGIC:
                what = f"{lines:,} lines of code and {count} functions, using {dependencies} other files"
                yield Finding("ARCH-007", path, 1, "", what, lines / GOD_LINES)


def _hotspots(project: Project) -> Iterator[Finding]:
    commits = _recent_commits(project.snapshot.workspace.root)
    changes = Counter(path for commit in commits if len(commit) <= _SWEEPING_COMMIT for path in commit)
    for path, count in changes.items():
        if count >= HOT_CHANGES and project.code_lines.get(path, 0) > HOT_LINES:
            file = project.file(path)
            worst = max(functions.measures_in(file), key=lambda each: each.complexity, default=None)
            if worst and worst.is_complex:
                what = (
                    f"changed in {count} of the last {len(commits)} commits, "
                    f"and {file.holder(worst.line) or 'a function'} has complexity {worst.complexity}"
                )
                yield Finding("ARCH-008", path, worst.line, "", what, count / HOT_CHANGES)


def _recent_commits(root: str) -> list[list[str]]:
    """The files of each."""
    options = ("--no-merges", "--no-renames", "--no-show-signature", "--name-only", "--relative", "-z")
    log = git.run(root, "log", f"-{RECENT_COMMITS}", "--format=%x01", *options, "--", ".") or b""
    return [re.findall(r"[^\0\n]+", commit) for commit in os.fsdecode(log).split("\x01")[1:]]

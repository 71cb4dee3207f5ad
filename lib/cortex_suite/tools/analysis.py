"""`analyze`: the grade of the code, the findings most worth attention, and how both have changed."""

from collections import Counter
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING

from ..code.catalog import Catalog
from ..code.history import commit_named, paths_changed_since
from ..core import git
from ..core.budget import counted, fit
from ..core.errors import Failure, Misuse
from ..core.operations import Data, Param, operation, to_json, to_text
from ..core.ranking import did_you_mean
from ..core.workspace import refuse_strangers_link
from ..reports.analysis.rules import CATEGORIES
from .context import Context

if TYPE_CHECKING:
    from ..reports.analysis.project import Project

_NAMES = tuple(each.name for each in CATEGORIES)
_RULES_SHOWN = 6
_FINDINGS_SHOWN = 3  # of each rule
_RUNS_SHOWN = 20
_UNLIMITED = 1 << 40


def _render(data: Data, room: int) -> str:
    if "history" in data:
        return _render_history(data, room)
    if "diff" in data:
        body = _diff_lines(data["diff"])
    else:
        body = _by_rule(data["findings"], is_whole=data["verbose"])
    return fit([*_heading(data), *body], room, "lines", "narrow with focus or file")


def _diff_lines(diff: Data) -> list[str]:
    counts = f"{len(diff['new'])} new, {len(diff['fixed'])} fixed, {diff['unchanged']} unchanged"
    change = "" if diff["scoreChange"] is None else f"; score {diff['scoreChange']:+}"
    fixed = [
        f"Fixed: {each['ruleId']} {each['filePath'] or each['title']} {each['subject']}".rstrip()
        for each in diff["fixed"]
    ]
    return [f"Since the baseline: {counts}{change}", *_by_rule(diff["new"], is_whole=True), *fixed]


def _heading(data: Data) -> list[str]:
    aside = [f"{count:,} {role}" for role, count in data["setAside"].items()]
    extent = counted(data["files"], "file") + (f" (set aside: {', '.join(aside)})" if aside else "")
    if data["score"] is None:
        return [f"No grade: nothing that these rules apply to in {extent}."]
    found = counted(len(data["findings"]), "finding") + (
        f" ({data['muted']:,} muted)" if data["muted"] else ""
    )
    scores = (f"{each['name']} {round(each['score'], 1):g}/{each['points']}" for each in data["categories"])
    return [f"Grade {data['grade']}, {data['score']:g}/100: {found} in {extent}", ", ".join(scores)]


def _by_rule(findings: list[Data], *, is_whole: bool) -> list[str]:
    """The findings come gravest first, and so do their rules."""
    counts = Counter(each["ruleId"] for each in findings)
    shown_rules = list(counts) if is_whole else list(counts)[:_RULES_SHOWN]
    lines, left = [], counts.copy()
    for rule_id in shown_rules:
        own = [each for each in findings if each["ruleId"] == rule_id]
        lines.append("{ruleId} {title} ({severity}, {count}). {suggestion}".format(**own[0], count=len(own)))
        for each in own if is_whole else own[:_FINDINGS_SHOWN]:
            place = f"{each['filePath']}:{each['line']} " if each["filePath"] else ""
            lines.append(f"  {place}{each['description']}")
            left[rule_id] -= 1
    if rest := ", ".join(f"{count} {rule_id}" for rule_id, count in left.items() if count):
        lines.append(f"Verbose also lists {rest}.")
    return lines


def _render_history(data: Data, room: int) -> str:
    runs = data["history"][::-1]
    lines = [
        f"{run['time']} {run['grade']} {run['score']:g}, {counted(run['findings'], 'finding')}"
        for run in runs
    ]
    if len(lines) > _RUNS_SHOWN and not data["verbose"]:
        lines[_RUNS_SHOWN:] = [f"Verbose lists {len(lines) - _RUNS_SHOWN} earlier runs."]
    return fit(lines, room, "runs") or "No runs yet: each analysis of the whole project is recorded."


def _categories(focus: list[str]) -> list[str]:
    wanted = {name.lower() for name in focus}
    if unknown := min(wanted.difference(_NAMES), default=""):
        advice = did_you_mean(unknown, _NAMES) or f" Choose from {', '.join(_NAMES)}."
        raise Misuse(f"There is no category {unknown[:40]!r}.{advice}")
    return [name for name in _NAMES if name in wanted or not wanted]


def _changed_since(root: str, ref: str) -> set[str]:
    commit = commit_named(root, ref)
    if not commit:
        raise Misuse(
            f"Git knows no {ref[:60]!r} here: name a commit, a branch, or HEAD for uncommitted work."
        )
    # What a branch has gained since we left it is no change of ours.
    fork = git.run(root, "merge-base", commit, "HEAD")
    return paths_changed_since(root, fork.decode().strip() if fork else commit)


def _chosen_paths(project: "Project", file: str | None, changed: str | None) -> frozenset[str] | None:
    paths = _changed_since(project.snapshot.workspace.root, changed) if changed else None
    if file:
        where = project.catalog.filter(path=file)
        named = {where.path} if where.path in project.paths else set(filter(where.admits_path, project.paths))
        if not named:
            raise Misuse(f"{file[:200]} is no file or folder of this workspace, or it is ignored.")
        paths = {path for path in project.paths if path in named and (paths is None or path in paths)}
    return None if paths is None else frozenset(paths)


@operation(
    _render,
    writes=True,
    focus=Param(f"Only these of {', '.join(_NAMES)}", "array"),
    file=Param("Only this file or folder"),
    changed=Param("Only the files changed since this git ref"),
    verbose=Param("Every finding", "boolean"),
    history=Param("The scores of earlier runs instead", "boolean"),
    save_baseline=Param("Accept today's findings as the baseline", "boolean"),
    diff=Param("What is new and what is fixed since the baseline", "boolean"),
)
def analyze(
    context: Context,
    focus: list[str] | None = None,
    file: str | None = None,
    changed: str | None = None,
    verbose: bool = False,
    history: bool = False,
    save_baseline: bool = False,
    diff: bool = False,
    *,
    output: str | None = None,  # no tool argument: only the user may name a path to write
    output_as_json: bool = False,
) -> Data:
    """Grade the code's architecture, quality, database use, security, token cost and tests."""
    from ..reports.analysis import records
    from ..reports.analysis.muting import Muting
    from ..reports.analysis.project import Project
    from ..reports.analysis.survey import Scope, survey

    categories, workspace = _categories(focus or []), context.workspace
    is_whole = len(categories) == len(_NAMES) and not (file or changed)
    if save_baseline and (history or not is_whole):
        raise Misuse("A baseline is of the whole project: leave out focus, file, changed and history.")

    def answer(catalog: Catalog) -> Data:
        project = Project(catalog, context.index.all_paths(catalog.snapshot.roots))
        scope = Scope(categories, _chosen_paths(project, file, changed), Muting(project))
        report, notes = survey(project, scope), [*scope.muting.notes, *project.unread()]
        if diff:
            report["diff"] = records.compared(workspace, report, scope, is_whole=is_whole)
        if save_baseline:
            notes.append(f"The baseline is in {records.save_baseline(workspace, report)}.")
        if is_whole and report["score"] is not None:
            try:
                records.add_to_history(workspace, report, datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ"))
            except (Failure, OSError) as error:
                notes.append(f"This run is not in the history: {error}")
        return report | {"notes": notes}

    data: Data = {"history": records.history(workspace)} if history else context.from_code(answer)
    data["verbose"] = verbose
    if output:
        as_json = output_as_json or output.lower().endswith(".json")
        text = to_json(data) if as_json else to_text(_render, data | {"verbose": True}, _UNLIMITED)
        refuse_strangers_link(output)
        Path(output).write_text(text + "\n", "utf-8")
    return data

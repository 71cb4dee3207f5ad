"""Runs the rules over a project, or over some of its files."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

from ...core.operations import Data
from . import architecture, database, quality, roles, score, secrets, security, tables, testing, tokens
from .muting import Muting
from .project import Project
from .rules import SEVERITIES, Finding

_MAX_SQL_LINES = 2000  # a longer file is a dump of data, which must not thin out the findings
_FILE_CHECKS = {
    "quality": quality.in_file,
    "database": database.in_file,
    "security": security.in_file,
    "tokens": tokens.in_file,
}
_PROJECT_CHECKS = {
    "architecture": architecture.in_project,
    "database": database.in_project,
    "tokens": tokens.in_project,
    "tests": testing.in_project,
}


@dataclass(frozen=True)
class Scope:
    categories: Collection[str]
    paths: frozenset[str] | None  # None for the whole project
    muting: Muting

    def covers(self, category: str, paths: Iterable[str]) -> bool:
        return category in self.categories and (self.paths is None or not self.paths.isdisjoint(paths))


def survey(project: Project, scope: Scope) -> Data:
    chosen = set(project.paths) if scope.paths is None else scope.paths
    readable = [
        path
        for path in project.own
        if path in chosen
        and (path in project.snapshot.files or tables.is_sql(path) or secrets.is_settings(path))
    ]
    file_checks = [check for name, check in _FILE_CHECKS.items() if name in scope.categories]
    project_checks = [check for name, check in _PROJECT_CHECKS.items() if name in scope.categories]
    found = [each for check in project_checks for each in check(project)]
    code_lines, has_database = 0, False
    for file in map(project.file, readable):
        if file.indexed:
            code_lines += file.code_lines
        elif tables.is_sql(file.path):
            code_lines += min(file.code_lines, _MAX_SQL_LINES)
        has_database = has_database or database.is_used_by(file)
        found += [each for check in file_checks for each in check(file)]

    in_scope = [each for each in found if scope.covers(each.rule.category, (each.path, *each.related))]
    findings = sorted(
        (each for each in in_scope if not scope.muting.mutes(each.rule_id, each.path)), key=_gravity
    )
    has_database = has_database or any(each.rule.category == "database" for each in findings)
    applicable = [name for name in scope.categories if has_database or name != "database"]
    costs = score.deductions(findings, code_lines)
    has_evidence = code_lines or any(each.path for each in findings)
    return score.scored(findings, costs, applicable if has_evidence else []) | {
        "files": len(readable),
        "lines": code_lines,
        "setAside": _set_aside(project, chosen),
        "muted": len(in_scope) - len(findings),
        "findings": [each.as_data(costs[each.rule_id]) for each in findings],
    }


def _gravity(finding: Finding) -> tuple[int, float, str, int]:
    rule = finding.rule
    return SEVERITIES.index(rule.severity), -rule.weight * finding.size, finding.path, finding.line


def _set_aside(project: Project, chosen: Collection[str]) -> dict[str, int]:
    """How many source files of each role were not judged as the project's own code."""
    counts = {
        role: sum(path in chosen and path in project.snapshot.files for path in paths)
        for role, paths in project.by_role.items()
    }
    return {role: count for role, count in sorted(counts.items()) if count and role != roles.OWN}

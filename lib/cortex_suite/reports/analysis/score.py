"""Findings to points and a grade. What counts is how dense they are, so size alone costs nothing."""

from collections import Counter
from collections.abc import Sequence

from ...core.operations import Data
from .rules import CATEGORIES, RULES, Finding

GRADES = {"S": 95, "A+++": 90, "A++": 85, "A+": 80, "A": 75, "B": 65, "B-": 55, "C": 40, "D": 20, "Zero": 0}
HALF_COST_LINES = 4000  # a rule costs half its weight at one finding in this many lines
_CRITICAL_SHARE = 0.5  # of its weight is lost at once: a leaked key is no smaller in a large project
_ONCE_A_PROJECT = ("DOC-001", "DOC-004")


def deductions(findings: Sequence[Finding], code_lines: int) -> dict[str, float]:
    """By rule, what each of its findings costs."""
    costs = {}
    for rule_id, count in Counter(each.rule_id for each in findings).items():
        share = count / (count + code_lines / HALF_COST_LINES)
        if rule_id in _ONCE_A_PROJECT:
            share = 1
        elif RULES[rule_id].severity == "critical":
            share = _CRITICAL_SHARE + (1 - _CRITICAL_SHARE) * share
        costs[rule_id] = RULES[rule_id].weight * share / count
    return costs


def scored(findings: Sequence[Finding], costs: dict[str, float], applicable: Sequence[str]) -> Data:
    """The categories that apply are rescaled to 100."""
    categories: list[Data] = []
    for category in (each for each in CATEGORIES if each.name in applicable):
        own = [costs[each.rule_id] for each in findings if each.rule.category == category.name]
        left = round(max(0.0, category.points - sum(own)), 2)
        categories.append(
            {"name": category.name, "score": left, "points": category.points, "findings": len(own)}
        )
    if not categories:
        return {"score": None, "grade": None, "categories": []}
    score = round(
        100 * sum(each["score"] for each in categories) / sum(each["points"] for each in categories), 1
    )
    grade = next(grade for grade, least in GRADES.items() if score >= least)
    return {"score": score, "grade": grade, "categories": categories}

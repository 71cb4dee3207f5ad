import re

import pytest

from cortex_suite.code import ignore
from faults import patterns, pumping

# These see only lines that were cut to a few hundred characters, so their time is linear in the whole
# text even if it is quadratic in a line. Worse than that would still be felt.
ON_CUT_LINES = (
    "watch/breakage/suspects.py",
    "watch/outputs/families/",
    "watch/shrinking/finding.py",
    "watch/shrinking/notices.py",
    "watch/shrinking/routine.py",
)


def test_no_pattern_of_the_library_is_slow_on_a_long_line():
    rows = patterns.collected()
    assert len(rows) > 900
    found = [
        (place, pattern.pattern, method, text)
        for place, pattern, method in rows
        if (text := pumping.slow_text(pattern, method, 2 if place.startswith(ON_CUT_LINES) else 1, breadth=1))
    ]
    assert found == []


@pytest.mark.parametrize("glob", ["*a*a*a*a*b", "**/a/**/a/**/a/**/b", "a/**/**/**/b", "**/*[a-c]*?/**"])
def test_nor_is_a_users_glob(glob):
    assert pumping.slow_text(ignore.parse_rule(glob, "").pattern, "fullmatch") is None


@pytest.mark.parametrize(
    ("source", "method", "degree"),
    [(r"\s+$", "search", 1), (r"(?:a+)+b", "match", 1), (".*a.*a.*b", "match", 2)],
)
def test_a_slow_pattern_is_noticed(source, method, degree, monkeypatch):
    monkeypatch.setattr(pumping, "_GIVE_UP_SECONDS", 0.02)
    assert pumping.slow_text(re.compile(source), method, degree)

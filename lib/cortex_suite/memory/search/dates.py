"""The days, months and years that a query names, as patterns over a timestamp."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, timedelta
from fnmatch import fnmatchcase

_MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
_MONTH_NUMBERS = {spelling: number for number, name in enumerate(_MONTHS, 1) for spelling in (name, name[:3])}
_MONTH_NUMBERS["sept"] = _MONTH_NUMBERS["september"]
_MONTH = rf"(?P<month>{'|'.join(_MONTH_NUMBERS)})\b\.?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?\b"
_YEAR = r"(?P<year>(?:19|20)\d\d)\b"
_PREPOSITION = r"(?:in|during|of|last|this|early|late|mid)[ -]"
_UNIT_DAYS = {"day": 1, "week": 7, "month": 31}
_UNIT = f"(?P<unit>{'|'.join(_UNIT_DAYS)})s?"

_LEAP_YEAR = 2000  # stands in for a year that was not named
_TOLD_WITHIN_DAYS = 7  # what happened is often written down a few days later
_TOLD_LATER = 0.6  # what that counts for
_MAX_PERIODS = 4


@dataclass(frozen=True)
class Period:
    during: list[str]  # GLOB patterns, such as "????-05-08*"
    soon_after: list[str]

    def fit(self, time: str) -> float:
        if any(fnmatchcase(time, pattern) for pattern in self.during):
            return 1
        return _TOLD_LATER if any(fnmatchcase(time, pattern) for pattern in self.soon_after) else 0


def periods_in(text: str, today: date) -> tuple[list[Period], str]:
    """The periods that a text names, and the text without them."""
    periods: list[Period] = []
    for spelling, read in _SPELLINGS:
        for match in list(re.finditer(rf"(?<![\w.-]){spelling}", text, re.IGNORECASE))[:_MAX_PERIODS]:
            try:
                periods.append(read(match.groupdict(), today))
            except ValueError:  # 31 February is only words
                continue
            text = text.replace(match[0], " ", 1)
    return periods[:_MAX_PERIODS], text


def _on_calendar(parts: dict[str, str], _today: date) -> Period:
    year, month, day = parts.get("year"), parts.get("month"), parts.get("day")
    if not month:
        return Period([f"{year}-*"], [])
    first = date(int(year or _LEAP_YEAR), _MONTH_NUMBERS.get(month.lower()) or int(month), int(day or 1))
    if day:
        during, following = _days(first, 1), first + timedelta(1)
    else:
        during, following = [f"{first:%Y-%m}-*"], (first + timedelta(_UNIT_DAYS["month"])).replace(day=1)
    soon_after = _days(following, _TOLD_WITHIN_DAYS)
    return Period(during, soon_after) if year else Period(_in_any_year(during), _in_any_year(soon_after))


def _named_day(parts: dict[str, str], today: date) -> Period:
    if parts["name"].lower() == "today":
        return Period(_days(today, 1), [])
    return Period(_days(today - timedelta(1), 1), _days(today, 1))


def _some_time_ago(parts: dict[str, str], today: date) -> Period:
    length = _UNIT_DAYS[parts["unit"].lower()]
    first = today - timedelta(int(parts["count"]) * length + length // 2)
    return Period(_days(first, length), _days(first + timedelta(length), _TOLD_WITHIN_DAYS))


def _this_or_last(parts: dict[str, str], today: date) -> Period:
    is_last = parts["which"].lower() == "last"
    if parts["unit"].lower() == "month":
        day = today.replace(day=1) - timedelta(1) if is_last else today
        return _on_calendar({"year": str(day.year), "month": str(day.month)}, today)
    week = _UNIT_DAYS["week"]
    monday = today - timedelta(today.weekday() + (week if is_last else 0))
    return Period(_days(monday, week), _days(monday + timedelta(week), week))


def _days(first: date, count: int) -> list[str]:
    return [f"{first + timedelta(offset)}*" for offset in range(count)]


def _in_any_year(patterns: list[str]) -> list[str]:
    return ["????-" + pattern.partition("-")[2] for pattern in patterns]


# The most exact first. A month or a year alone needs a preposition: "may" and "2048" are other things too.
_SPELLINGS: tuple[tuple[str, Callable[[dict[str, str], date], Period]], ...] = (
    (rf"{_YEAR}-(?P<month>\d\d)(?:-(?P<day>\d\d))?(?!\d)", _on_calendar),
    (rf"{_DAY} (?:of )?{_MONTH}(?:,? ?{_YEAR})?", _on_calendar),
    (rf"{_MONTH} {_DAY}(?:,? ?{_YEAR})?", _on_calendar),
    (rf"{_MONTH},? (?:of )?{_YEAR}", _on_calendar),
    (rf"{_PREPOSITION}{_MONTH}", _on_calendar),
    (rf"{_PREPOSITION}{_YEAR}", _on_calendar),
    (r"(?P<name>today|yesterday)\b", _named_day),
    (rf"(?P<count>\d{{1,3}}) {_UNIT} ago\b", _some_time_ago),
    (r"(?P<which>this|last) (?P<unit>week|month)\b", _this_or_last),
)

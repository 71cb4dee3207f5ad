"""Walls: limits that someone ran into. Two rules keep a guess from hardening into a fact.

1. A wall says where its limit comes from, and on what dated evidence. Without a fact among that
   evidence it stays open, and names the cheapest test that would settle it.
2. Its verdict changes, either way, only on a new fact.
"""

import re
from dataclasses import replace
from datetime import date, timedelta
from typing import Any

from ..core.budget import clip
from ..core.errors import Misuse
from .entries import Content, now

FIXED = ("physics", "hardware", "platform")
MOVABLE = ("library-default", "library-version", "our-design", "implementation", "authority", "budget")
FACTS = ("measured", "vendor-doc", "paper")
HEARSAY = ("implementation", "authority", "inferred")
EVIDENCE_FORM = "kind: text @ source @ date"
CHEAP_MINUTES = 30

_DATE = re.compile(r"\d{4}(?:-(?:0[1-9]|1[0-2])(?:-(?:0[1-9]|[12]\d|3[01]))?)?(?=T|$)")
_DURATION = re.compile(r"(?i)(?<![\w.])(\d{1,6}(?:\.\d{1,3})?|half an|an?|one)[ -]?(s|m|h|d|w)(\w*)")
_UNITS = {
    **dict.fromkeys(("s", "sec", "secs", "second", "seconds"), 1 / 60),
    **dict.fromkeys(("m", "min", "mins", "minute", "minutes"), 1),
    **dict.fromkeys(("h", "hr", "hrs", "hour", "hours"), 60),
    **dict.fromkeys(("d", "day", "days"), 24 * 60),
    **dict.fromkeys(("week", "weeks"), 7 * 24 * 60),
}
_AMOUNTS = {"half an": 0.5, "a": 1, "an": 1, "one": 1}

Evidence = dict[str, str]


def checked(wall: Content, earlier: Content | None = None) -> Content:
    """The wall with its fields in their stored form, if both rules allow it. Other kinds pass as they are."""
    if wall.kind != "wall" or (earlier and earlier.kind == "wall" and earlier.fields == wall.fields):
        return wall
    fields = wall.fields | {"provenance": _provenance(wall.fields.get("provenance", ""))}
    fields["evidence"] = evidence = evidence_of(fields.get("evidence"))
    standing = fields.setdefault("standing", "open")
    if not evidence:
        raise Misuse(f'A wall needs `evidence`: at least one "{EVIDENCE_FORM}".')
    # It is tomorrow already in some time zones.
    if (last := max(each["date"] for each in evidence)) > str(date.today() + timedelta(days=1)):
        raise Misuse(
            f"A piece of evidence is dated {last}, which is yet to come: give the day that it was found."
        )
    if fields.get("revisit_after"):
        fields["revisit_after"] = _date(fields["revisit_after"], "`revisit_after`")
    if earlier and earlier.kind == "wall":
        _require_new_fact(standing, evidence, earlier)
    if not any(map(is_fact, evidence)):
        if standing != "open":
            raise Misuse(
                f"A wall cannot be `{standing}` on {evidence[0]['kind']} evidence alone. "
                f"Add evidence that is {_either(FACTS)}, or leave it open with a `cheapest_test`."
            )
        if not fields.get("cheapest_test"):
            raise Misuse(
                f"With no evidence that is {_either(FACTS)}, a wall needs a `cheapest_test`: "
                "what would settle it, and how long that takes."
            )
    return replace(wall, fields=fields)


def _require_new_fact(standing: str, evidence: list[Evidence], earlier: Content) -> None:
    was = standing_of(earlier)
    known = {_gist(each) for each in recorded_evidence(earlier)}
    if standing != was and not any(is_fact(each) and _gist(each) not in known for each in evidence):
        raise Misuse(
            f"The wall is `{was}`, and only a new fact makes it `{standing}`: "
            f"add `evidence` that is {_either(FACTS)}, and that it does not have yet."
        )


def evidence_of(given: object) -> list[Evidence]:
    """From objects, or from texts in the form of EVIDENCE_FORM."""
    items = given if isinstance(given, list) else [given] if given else []
    parsed = [_evidence(each) for each in items]
    return list({tuple(each.values()): each for each in parsed}.values())


def recorded_evidence(wall: Content) -> list[Evidence]:
    """That of a stored wall, which may have been imported before there were rules."""
    try:
        return evidence_of(wall.fields.get("evidence"))
    except Misuse:
        return []


def is_fact(evidence: Evidence) -> bool:
    return evidence["kind"] in FACTS


def require_fact(given: str) -> None:
    """For any other verdict that only a fact may change."""
    if not given or not is_fact(_evidence(given)):
        raise Misuse(f'That takes a `fact`: "{EVIDENCE_FORM}", where kind is {_either(FACTS)}.')


def standing_of(wall: Content) -> str:
    return str(wall.fields.get("standing", "open"))


def has_cheap_test(wall: Content) -> bool:
    """It is open, and its test is said to take half an hour at most."""
    minutes = [
        (_AMOUNTS.get(amount.lower()) or float(amount)) * _UNITS[(first + rest).lower()]
        for amount, first, rest in _DURATION.findall(wall.fields.get("cheapest_test", ""))
        if (first + rest).lower() in _UNITS and (amount[0].isdigit() or len(rest) > 1)
    ]
    return standing_of(wall) == "open" and bool(minutes) and max(minutes) <= CHEAP_MINUTES


def is_due(wall: Content) -> bool:
    """It still stands in the way, and the date to look at it again has come."""
    after = wall.fields.get("revisit_after")
    return standing_of(wall) in ("open", "holds") and isinstance(after, str) and after <= now()


def _evidence(given: Any) -> Evidence:
    if isinstance(given, str):
        kind, _, rest = given.partition(":")
        text, *tail = re.split(r"\s@\s", rest)
        day = tail.pop() if tail and _DATE.match(tail[-1].strip()) else ""
        source = tail.pop() if tail else ""
        given = {"kind": kind, "text": " @ ".join([text, *tail]), "source": source, "date": day}
    if not isinstance(given, dict):
        raise Misuse(f'Each piece of `evidence` is "{EVIDENCE_FORM}", or an object with those keys.')
    found = {name: str(given.get(name) or "").strip() for name in ("kind", "text", "source", "date")}
    found["kind"] = _label(found["kind"])
    if found["kind"] not in FACTS + HEARSAY or not found["text"]:
        raise Misuse(
            f'Write `evidence` as "{EVIDENCE_FORM}", where kind is {_either(FACTS + HEARSAY)}; '
            f"{clip(found['kind'], 40)!r} with {clip(found['text'], 40)!r} is not that."
        )
    what = f"The date of the evidence {clip(found['text'], 40)!r}"
    found["date"] = _date(found["date"], what)
    return found


def _date(given: object, what: str) -> str:
    if match := _DATE.match(str(given).strip()):
        return match[0]
    problem = f"is {clip(str(given), 40)!r}" if given else "is missing"
    raise Misuse(f"{what} {problem}: write it as {now()[:10]}, {now()[:7]} or {now()[:4]}.")


def _provenance(given: str) -> str:
    if _label(given) not in FIXED + MOVABLE:
        instead = f", not {clip(given, 40)!r}" if given else ""
        raise Misuse(f"A wall needs a `provenance`, which is {_either(FIXED + MOVABLE)}{instead}.")
    return _label(given)


def _gist(evidence: Evidence) -> tuple[str, str]:
    """Old words under another kind or source are nothing new; the same measurement on another day is."""
    return " ".join(evidence["text"].lower().split()), evidence["date"]


def _label(text: str) -> str:
    return re.sub(r"[\s_]+", "-", text.strip().lower())


def _either(names: tuple[str, ...]) -> str:
    return f"{', '.join(names[:-1])} or {names[-1]}"

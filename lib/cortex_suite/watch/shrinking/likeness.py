"""Tells the lines that say something new from those that repeat an earlier one."""

import re
from collections import Counter, defaultdict

_NUMBER = r"\b(?:0x)?[0-9a-f]{7,}\b(?:-[0-9a-f]{4,12}\b)*|\d+(?:[.:,T-]\d+)*"
_QUOTED = r"""(?<!\w)(?:'[^']{0,120}'|"[^"]{0,120}"|`[^`]{0,120}`|\u2018[^\u2019]{0,120}\u2019)"""
_NAME = r"(?<![\w./\\-])(?=[\w./\\-]*?(?:[\d_/\\]|\w\.\w|[a-z][A-Z]))[\w./\\-]+(?::\d+)*"
NUMBERS = re.compile(f"({_NUMBER})")
NAMES_AND_NUMBERS = re.compile(f"({_QUOTED}|{_NAME})")
UNIT = re.compile(r"(?i) ?(?:[mµun]?s|sec|[kmg]i?b|bytes|it/s)\b")
WORD = re.compile(r"\w+")

FEW_VALUES = 5  # in one position make it a status or a type, rather than a counter or a name
RARE = 0.05
LEAST_WORDS = 4  # for lines to be alike though one word differs
MOST_COMPARED = 1000  # forms, word by word

Form = tuple[str, ...]  # what is left of a line without the values in it


def novel(texts: dict[int, str], *, plainly: bool = False, few: int = 2) -> set[int]:
    """The first text of each form, and the first with each telling value: the 500 among the 200s.

    Texts are plainly alike if only numbers differ. Otherwise names, quotations and one word may too.
    A form that has only `few` different texts is no repetition.
    """
    varying = NUMBERS if plainly else NAMES_AND_NUMBERS
    forms: dict[Form, dict[int, Form]] = defaultdict(dict)
    for at, text in texts.items():
        pieces = varying.split(" ".join(text.split()))
        forms[tuple(pieces[::2])][at] = tuple(pieces[1::2])
    echoes = set() if plainly else _echoes(list(forms)[:MOST_COMPARED])
    found: set[int] = set()
    for form, alike in forms.items():
        if form in echoes:
            continue
        first_with = {values: at for at, values in reversed(alike.items())}
        if len(first_with) <= few:
            found.update(first_with.values())
            continue
        places = list(alike)
        found.add(places[0])
        for column in zip(*alike.values(), strict=True):
            found.update(places[column.index(value)] for value in _telling(column))
    return found


def is_table(lines: list[str]) -> bool:
    """Whether most lines have one form, with numbers that are data: no counter, status, time or size."""
    rows: dict[Form, list[list[str]]] = defaultdict(list)
    for pieces in (NUMBERS.split(" ".join(line.split())) for line in lines):
        rows[tuple(pieces[::2])].append(pieces[1::2])
    form, alike = max(rows.items(), key=lambda each: len(each[1]), default=((), []))
    return 2 * len(alike) > len(lines) and any(
        len(set(column)) > FEW_VALUES
        and all(number.replace(".", "").replace(",", "").isdecimal() for number in column)
        and list(column) != sorted(column, key=lambda number: (len(number), number))
        and not UNIT.match(after)
        for column, after in zip(zip(*alike, strict=True), form[1:], strict=True)
    )


def _telling(column: Form) -> list[str]:
    counts = Counter(column)
    if len(counts) > FEW_VALUES:
        return []
    rare = RARE * len(column)
    return [value for value, count in counts.items() if count <= rare or not NUMBERS.search(value)]


def _echoes(forms: list[Form]) -> set[Form]:
    """All but the first of many forms that differ in the same one word."""
    families: dict[Form, list[Form]] = defaultdict(list)
    for form in forms:
        words = WORD.findall(" ".join(form))
        for word in set(words) if len(words) >= LEAST_WORDS else ():
            families[tuple("" if other == word else other for other in words)].append(form)
    return {form for family in families.values() if len(family) > FEW_VALUES for form in family[1:]}

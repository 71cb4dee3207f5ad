"""Reading every branch of `#if`.

The grammar skips whatever follows `#else` or `#elif`, and the branches cannot simply be read one after
another, since they may be two beginnings of one declaration. So a file is read as a compiler would read it,
once for each of a few configurations that between them take every branch, and the facts are merged.
"""

import re
from collections.abc import Hashable, Iterator

from ..facts import TYPE_KINDS, Call, Facts, Import, Item
from ..text import blank

MAX_CONFIGURATIONS = 6

_DIRECTIVE = re.compile(
    rb"^[ \t]*+#[ \t]*+(if|elif|else|endif|region|endregion|pragma|nullable|define|undef)\b(.*)", re.MULTILINE
)

# Whether each condition holds, by its text. Two `#if`s with one condition must go the same way, as one
# may open a brace that the other closes.
_Conditions = dict[bytes, bool]
_CONSTANTS: _Conditions = {b"true": True, b"false": False}


class _Branch:
    def __init__(self, start: int, end: int, needs: _Conditions, otherwise: _Conditions) -> None:
        self.start, self.end = start, end
        self.needs = needs  # for it to be compiled
        self.otherwise = otherwise  # for the next branch of its `#if` to be reached

    def fits(self, assumed: _Conditions) -> bool:
        return all(assumed.get(condition, holds) == holds for condition, holds in self.needs.items())


def configurations(source: bytes) -> Iterator[bytes]:
    """The source with directives and untaken branches blanked, so that nothing moves."""
    plain = bytearray(source)
    for directive in _DIRECTIVE.finditer(source):
        blank(plain, *directive.span())
    branches = _branches_in(source)
    unread = [branch for branch in branches if branch.fits(_CONSTANTS)]
    for _ in range(MAX_CONFIGURATIONS):
        assumed = dict(_CONSTANTS)
        for branch in unread + branches:
            if branch.fits(assumed):
                assumed |= branch.needs
        text = plain.copy()
        for branch in branches:
            if not branch.fits(assumed):
                blank(text, branch.start, branch.end)
        yield bytes(text)
        unread = [branch for branch in unread if not branch.fits(assumed)]
        if not unread:
            break


def _branches_in(source: bytes) -> list[_Branch]:
    branches: list[_Branch] = []
    nest: list[_Branch] = []
    for directive in _DIRECTIVE.finditer(source):
        keyword = directive[1]
        if keyword == b"if":
            reached = nest[-1].needs if nest else {}
        elif nest and keyword in (b"elif", b"else", b"endif"):
            previous = nest.pop()
            previous.end, reached = directive.start(), previous.otherwise
        else:
            continue
        if keyword != b"endif":
            condition, holds = _condition(directive[2])
            needs = reached if keyword == b"else" else reached | {condition: holds}
            nest.append(_Branch(directive.end(), len(source), needs, reached | {condition: not holds}))
            branches.append(nest[-1])
    return branches


def _condition(written: bytes) -> tuple[bytes, bool]:
    """`!DEBUG` asks that DEBUG be false. Anything more involved is taken whole."""
    text = b"".join(written.partition(b"//")[0].split())
    is_negated = re.fullmatch(rb"!\w+", text) is not None
    return (text[1:], False) if is_negated else (text, True)


def merge(readings: list[Facts]) -> Facts:
    """Each item, import and call once, as the first reading that has it gives it."""
    if readings[0].error_line is None:  # then the others' errors come of assuming what no build does
        readings = [facts for facts in readings if facts.error_line is None]
    if len(readings) == 1:
        return readings[0]
    first_seen: dict[Hashable, tuple[Item, Item | None]] = {}
    for facts in readings:
        for item in facts.items:
            parent = None if item.parent is None else facts.items[item.parent]
            first_seen.setdefault(_identity(item), (item, parent))
    in_order = sorted(first_seen.values(), key=lambda pair: pair[0].first_line)
    numbers = {_identity(item): number for number, (item, _) in enumerate(in_order)}
    for number, (item, parent) in enumerate(in_order):
        item.number, item.parent = number, numbers[_identity(parent)] if parent else None

    imports: dict[Hashable, Import] = {}
    calls: dict[Hashable, Call] = {}
    for facts in readings:
        for each in facts.imports:
            imports.setdefault((each.line, each.module, each.name, each.alias), each)
        for call in facts.calls:
            if call.caller is not None:
                call.caller = numbers[_identity(facts.items[call.caller])]
            calls.setdefault((call.name, call.node and call.node.byte_range), call)
    merged = readings[0]
    merged.mentions = list(dict.fromkeys(each for facts in readings for each in facts.mentions))
    merged.items = [item for item, _ in in_order]
    merged.imports, merged.calls = list(imports.values()), list(calls.values())
    return merged


def _identity(item: Item) -> Hashable:
    if item.kind in TYPE_KINDS:  # one body under two alternative headers is one type
        return item.qualified, item.generics, item.last_line
    return item.qualified, item.parameters, item.line

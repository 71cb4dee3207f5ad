"""Which lines belong to another function. With no parser, one reaches as far as its lines are indented."""

import re

from .usage import CONTROL_WORDS

_HEAD_CHARS = 200  # this bounds every pattern's time
_NAMED_HEADS = (
    r"(?:[\w()]++ )*?(?:def|fn|fun|function\*?|func(?: \([^()]*+\))?) (?:self\.)?(\w++)",
    r"(?:\w++ )*+(\w++)(?:: [^=]++| )= (?:async )?(?:function\b|(?:\([^()]*+\)[^=]*+|\w++ )=>)",
    r"(?:[\w<>\[\],.*&:?]++ )*+[*&]*+(?:\w++::)*+(\w++)(?:<[\w, ]*+>)?"
    r"\((?:[^()]|\([^()]*+\))*+\)[^=();]*?(?:\{|=>)",
)
_CALLBACK_HEAD = r".*(?:=>|\bfunction ?\([^()]*+\)) \{$"
_STATEMENT_WORDS = CONTROL_WORDS | {"catch", "defer", "go", "lock", "match", "new", "using", "when", "case"}
_ANNOTATIONS = ("@", "#[", "[")
# At the indentation of a head: the rest of it, the end of its body, or a line of a string or of a query.
_GOES_ON = r"""[){}"]|(?:end|where|throws|rescue|ensure)\b|[A-Z]{2,} [^=]"""


class _Function:
    def __init__(self, name: str, depth: int, lines: range) -> None:
        self.name = name  # empty for a callback
        self.depth = depth
        self.lines = lines


def of_other_functions(lines: list[str], place: int) -> set[int]:
    """The lines that do not run with the one at `place`. Those outside any function do, as do its helpers'.

    The lines may start and end anywhere in a file.
    """
    functions = [found for number in range(len(lines)) if (found := _function_at(lines, number))]
    own = [each for each in functions if place in each.lines]
    depth = own[-1].depth if own else max(0, _depth(lines[place]) - 1)
    others = [each for each in functions if each not in own and each.depth <= depth]
    apart = {number for each in others for number in each.lines}
    if own:
        apart.update(range(_end(lines, 0, own[0].depth)))  # the tail of one whose head is out of sight
    body = own[-1].lines if own else [number for number in range(len(lines)) if number not in apart]
    called = set(re.findall(r"\b(\w++)\(", "\n".join(lines[number] for number in body)))
    called -= {each.name for each in own}
    helping = {number for each in others if each.name in called for number in each.lines}
    return apart - helping - {place}


def _function_at(lines: list[str], number: int) -> _Function | None:
    head, depth = lines[number].strip()[:_HEAD_CHARS], _depth(lines[number])
    if "".join(lines[number + 1 : number + 2]).strip() == "{":
        head += " {"
    if not head or head.replace("(", " ").partition(" ")[0] in _STATEMENT_WORDS:
        return None
    named = re.match("|".join(_NAMED_HEADS), head)
    if not named and (depth or not re.match(_CALLBACK_HEAD, head)):
        return None  # an inner callback is a part of the function that passes it
    first = number
    while first and lines[first - 1].lstrip().startswith(_ANNOTATIONS):
        first -= 1
    name = named[named.lastindex or 0] if named else ""
    return _Function(name, depth, range(first, _end(lines, number + 1, depth)))


def _end(lines: list[str], start: int, depth: int) -> int:
    """The first line from `start` on that is outside a function whose head has this depth."""
    for number in range(start, len(lines)):
        text = lines[number].strip()
        if text and _depth(lines[number]) <= depth and not re.match(_GOES_ON, text):
            return number
    return len(lines)


def _depth(line: str) -> int:
    return len(line) - len(line.lstrip())

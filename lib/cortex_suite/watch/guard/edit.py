"""An edit as lines of code: which are new, and what stands around them."""

from collections import Counter

from ...core.names import is_name
from ...hosts.event import Change
from .tokens import code_lines, is_prose, tokens, words_of_string
from .usage import Usage

MAX_CHARS = 500_000
_MAX_LINE_CHARS = 1000  # beyond that it is data, or a bundle
_STATEMENT_LINES = 8
_IMPORT_STARTS = ("import ", "from ", "use ", "#include")
_NOT_DEFINING = frozenset({"if", "elif", "else", "for", "while", "switch", "match", "with", "return", "try"})
_CONTINUATIONS = (")", "{", "where", "throws")  # of a definition's first line, at its own indentation


class Edit:
    def __init__(self, path: str, change: Change) -> None:
        self.path = path
        self.change = change
        before, self.lines = (code_lines(text[:MAX_CHARS], path) for text in (change.before, change.after))
        self._added = _only_in(self.lines, before)
        self._before, self._removed = before, _only_in(before, self.lines)
        self._tokens: dict[int, list[str]] = {}
        self._usages: dict[tuple[int, ...], Usage] = {}
        self._touched: list[int] | None = None
        # The numbers of the lines that can walk into a trap.
        self.new = [] if is_prose(path) else [n for n in self._added if not _is_import(self.lines[n].strip())]

    def changes_code(self) -> bool:
        return bool(self._added or self._removed)

    def tokens(self, number: int) -> list[str]:
        if number not in self._tokens:
            self._tokens[number] = tokens(self.lines[number][:_MAX_LINE_CHARS])
        return self._tokens[number]

    def names(self) -> set[str]:
        """Those of the new lines, in their strings too."""
        found = {token for number in self.new for token in self.tokens(number)}
        found.update(*(words_of_string(token) for token in list(found) if token[0] == '"'))
        return set(filter(is_name, found))

    def touched(self) -> list[int]:
        """The new lines, and those that start a statement which goes on into a new line."""
        if self._touched is None:
            new = set(self.new)
            earlier = {n for number in new for n in range(max(0, number - _STATEMENT_LINES), number)} - new
            self._touched = sorted(new | {n for n in earlier if not new.isdisjoint(self.statement(n))})
        return self._touched

    def usage(self, numbers: list[int]) -> Usage:
        key = tuple(sorted(set(numbers)))
        if key not in self._usages:
            self._usages[key] = Usage([token for number in key for token in (*self.tokens(number), ";")][:-1])
        return self._usages[key]

    def around(self, number: int, reach: int) -> range:
        return range(max(0, number - reach), min(len(self.lines), number + reach + 1))

    def statement(self, number: int) -> range:
        """This line, and those that go on with its brackets or its chain of calls."""
        depth, limit = 0, min(len(self.lines), number + _STATEMENT_LINES)
        for last in range(number, limit - 1):
            found = self.tokens(last)
            depth += sum(map(found.count, "([")) - sum(map(found.count, ")]"))
            if depth <= 0 and self.tokens(last + 1)[:1] != ["."]:
                return range(number, last + 1)
        return range(number, limit)

    def is_inside(self, item: str) -> bool:
        """Whether a line of the item's definition changes. `item` is a name such as `Cart.total`."""
        return _is_inside(item, self.lines, self._added) or _is_inside(item, self._before, self._removed)


def _only_in(lines: list[str], others: list[str]) -> list[int]:
    """The numbers of the lines that the others lack, indentation aside."""
    left, numbers = Counter(map(str.strip, others)), []
    for number, line in enumerate(map(str.strip, lines)):
        left[line] -= 1
        if line and left[line] < 0 and not _is_only_text(line):
            numbers.append(number)
    return numbers


def _is_only_text(line: str) -> bool:
    """Such as a line of a docstring."""
    return line[0] == line[-1] == '"' and line.count('"') == 2


def _is_import(line: str) -> bool:
    return line.startswith(_IMPORT_STARTS) or (line.startswith("using ") and " " not in line[len("using ") :])


def _is_inside(item: str, lines: list[str], changed: list[int]) -> bool:
    """With no parser, a definition reaches as far as the lines that are indented more than its first."""
    *owners, name = item.split(".")
    wanted, heads = set(changed), list[tuple[int, str]]()
    for number, line in enumerate(lines[: max(changed, default=-1) + 1]):
        text = line.lstrip()
        if text and not text.startswith(_CONTINUATIONS):
            indentation = len(line) - len(text)
            heads = [
                *(head for head in heads if head[0] < indentation),
                (indentation, text[:_MAX_LINE_CHARS]),
            ]
        if number in wanted:
            opening = [head for _, head in heads]
            is_owned = not owners or any(owners[-1] in head for head in opening)
            if is_owned and any(_defines(head, name) for head in opening if name in head):
                return True
    return False


def _defines(line: str, name: str) -> bool:
    found = tokens(line)
    if name not in found or found[0] in _NOT_DEFINING:
        return False
    place = found.index(name)
    before, after = found[:place], found[place + 1 :]
    if not before:  # `total() {` and `RATES = [`, but not the call `total()`
        return after[-1:] == ["{"] or after[:1] == ["="]
    if before[0] == "func":  # whose receiver is in brackets
        return after[:1] == ["("] or before == ["func"]
    is_call = len(before) == 2 and before[-1] == "."
    return not is_call and {"=", "(", "await"}.isdisjoint(before)

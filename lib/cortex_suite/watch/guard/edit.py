"""An edit as lines of code: which are new, and what stands around them."""

from collections import Counter
from collections.abc import Iterable
from functools import cache, cached_property

from ...core import words
from ...core.lines import shared_ends
from ...core.names import COMMON_NAMES, is_name, plain
from ...hosts.event import Change
from .tokens import code_lines, is_prose, tokens, words_of_string
from .usage import CALLED, CONTROL_WORDS, Usage

MAX_CHARS = 500_000
_MAX_LINE_CHARS = 1000  # beyond that it is data, or a bundle
_STATEMENT_LINES = 8
_NEAR_LINES = 12  # on either side of a site, where its remedy may stand
_DECLARING = frozenset({"const", "let", "var", "val", "auto", "final", "if", "err"})
_IMPORT_STARTS = ("import ", "from ", "use ", "#include")
_CONTINUATIONS = (")", "{", "where", "throws")  # of a definition's first line, at its own indentation


class Site:
    """A place where an edit uses the subject of a trap."""

    def __init__(self, subject: str, statement: Usage, with_inputs: Usage, near: Usage) -> None:
        self.subject = subject
        self.statement = statement
        self.with_inputs = with_inputs  # the statement, and the lines that set its variables
        self.near = near


class Edit:
    def __init__(self, path: str, change: Change) -> None:
        self.path = path
        self.change = change
        self._before, self._lines = (
            code_lines(text[:MAX_CHARS], path) for text in (change.before, change.after)
        )
        # Without these ends, a line that the file has elsewhere too is placed where it is new.
        ends = shared_ends(self._lines, self._before)
        self._added = _only_in(self._lines, self._before, *ends)
        self._removed = _only_in(self._before, self._lines, *ends)
        added_code = [] if is_prose(path) else self._added
        self.new = [n for n in added_code if not _is_import(self._lines[n].strip())]  # can walk into a trap
        self._tokens = cache(self._tokens_of)
        self._usage = cache(self._usage_of)

    def changes_code(self) -> bool:
        return bool(self._added or self._removed)

    def names(self) -> set[str]:
        """Those of the changed statements by which a trap could be known, as they are spelled."""
        return {name for number in self._touched for name in _telling_names(self._tokens(number))}

    def members(self) -> set[str]:
        """The items that its member accesses may mean: `Cart.add` and `OpenCart.add` for `open_cart.add`."""
        lines = map(self._tokens, self._touched)
        triples = {triple for line in lines for triple in zip(line, line[1:], line[2:], strict=False)}
        return {
            f"{owner}.{name}"
            for receiver, dot, name in triples
            if dot == "."
            for owner in _types_of(receiver)
        }

    def may_hold(self, code: str) -> bool:
        """Whether the changed statements have every name of the code's first line."""
        first_line = tokens(code_lines(code, self.path)[0])
        return all(token in self._all_tokens for token in first_line if is_name(token))

    def lines_with(self, name: str) -> list[int]:
        """Those of the statements that change which may have this plain name, or `owner.name`."""
        last = name.rpartition(".")[2]
        return [number for number, text in self._touched.items() if last in text]

    def usage(self, numbers: Iterable[int]) -> Usage:
        return self._usage(tuple(sorted(set(numbers))))

    def around(self, number: int, reach: int) -> range:
        return range(max(0, number - reach), min(len(self._lines), number + reach + 1))

    def in_reach(self, number: int) -> list[int]:
        """The lines where a remedy for this one may stand: nearby, and not in another function."""
        from .functions import of_other_functions

        near = self.around(number, _NEAR_LINES)
        apart = of_other_functions(self._lines[near.start : near.stop], number - near.start)
        return [n for n in near if n - near.start not in apart]

    def site(self, number: int, subject: str) -> Site:
        own, last = self.statement(number), subject.rpartition(".")[2]
        statement = self.usage(own)
        # Another call of the subject has its own remedy, or its own lack of one.
        near = [n for n in self.in_reach(number) if n in own or not self.usage([n]).has(last, CALLED)]
        inputs = [n for n in near if n < number and _assigned(self._tokens(n)).intersection(statement.tokens)]
        return Site(subject, statement, self.usage([*inputs, *own]), self.usage(near))

    def statement(self, number: int) -> range:
        """This line, and those that go on with its brackets or its chain of calls."""
        depth, limit = 0, min(len(self._lines), number + _STATEMENT_LINES)
        for last in range(number, limit - 1):
            found = self._tokens(last)
            depth += sum(map(found.count, "([")) - sum(map(found.count, ")]"))
            if depth <= 0 and self._tokens(last + 1)[:1] != ["."]:
                return range(number, last + 1)
        return range(number, limit)

    def is_inside(self, item: str) -> bool:
        """Whether a line of the item's definition changes. `item` is a name such as `Cart.total`."""
        *owners, name = item.split(".")
        owned = (heads for heads in self._heads if not owners or any(owners[-1] in head for head in heads))
        return any(_defines(head, name) for heads in owned for head in heads if name in head)

    @cached_property
    def _heads(self) -> set[tuple[str, ...]]:
        return _heads_around(self._lines, self._added) | _heads_around(self._before, self._removed)

    @cached_property
    def _touched(self) -> dict[int, str]:
        """In plain spelling: the new lines, and those that start a statement which goes on into one."""
        new = set(self.new)
        earlier = {n for number in new for n in range(max(0, number - _STATEMENT_LINES), number)} - new
        numbers = new | {n for n in earlier if not new.isdisjoint(self.statement(n))}
        return {number: plain(self._lines[number]) for number in sorted(numbers)}

    @cached_property
    def _all_tokens(self) -> set[str]:
        return {token for number in self._touched for token in self._tokens(number)}

    def _tokens_of(self, number: int) -> list[str]:
        return tokens(self._lines[number][:_MAX_LINE_CHARS])

    def _usage_of(self, numbers: tuple[int, ...]) -> Usage:
        return Usage.of_lines([self._tokens(number) for number in numbers])


def _telling_names(line: list[str]) -> list[str]:
    """Not its plain variables, which go by any name, unless the line has nothing else."""
    padded = ["", *line, ""]
    accessed = [
        name
        for before, name, after in zip(padded, line, padded[2:], strict=False)
        if before == "." or after in ("(", "[")
    ]
    quoted = [word for token in line if token[0] == '"' for word in words_of_string(token)]
    names = [name for name in (*line, *quoted) if is_name(name) and plain(name) not in COMMON_NAMES]
    return [name for name in names if name in accessed or not name.islower() or "_" in name] or names


def _types_of(receiver: str) -> set[str]:
    parts = [part.capitalize() for part in words.parts(receiver)]
    return {receiver, "".join(parts), *parts[-1:]}


def _assigned(line: list[str]) -> set[str]:
    targets = line[: line.index("=")] if "=" in line else []
    return {token for token in targets if token.isidentifier()} - _DECLARING


def _only_in(lines: list[str], others: list[str], start: int, tail: int) -> list[int]:
    """The numbers of the lines that the others lack, indentation aside, between the ends that both have."""
    left, numbers = Counter(map(str.strip, others[start : len(others) - tail])), []
    for number in range(start, len(lines) - tail):
        line = lines[number].strip()
        left[line] -= 1
        if line and left[line] < 0 and not _is_only_text(line):
            numbers.append(number)
    return numbers


def _is_only_text(line: str) -> bool:
    """Such as a line of a docstring."""
    return line[0] == line[-1] == '"' and line.count('"') == 2


def _is_import(line: str) -> bool:
    return line.startswith(_IMPORT_STARTS) or (line.startswith("using ") and " " not in line[len("using ") :])


def _heads_around(lines: list[str], changed: list[int]) -> set[tuple[str, ...]]:
    """For each changed line, itself and the lines that open the blocks that it is in.

    With no parser, a block reaches as far as the lines that are indented more than its first.
    """
    if not changed:
        return set()
    unindented = (n for n in range(changed[0], 0, -1) if lines[n][:1].strip() and _may_open(lines[n]))
    wanted, heads, found = set(changed), list[tuple[int, str]](), set()
    for number in range(next(unindented, 0), changed[-1] + 1):
        text = lines[number].lstrip()
        if _may_open(text):
            indentation = len(lines[number]) - len(text)
            while heads and heads[-1][0] >= indentation:
                heads.pop()
            heads.append((indentation, text[:_MAX_LINE_CHARS]))
        if number in wanted:
            found.add(tuple(head for _, head in heads))
    return found


def _may_open(text: str) -> bool:
    return bool(text) and not text.startswith(_CONTINUATIONS)


def _defines(line: str, name: str) -> bool:
    found = tokens(line)
    if name not in found or found[0] in CONTROL_WORDS:
        return False
    place = found.index(name)
    before, after = found[:place], found[place + 1 :]
    if not before:  # `total() {` and `RATES = [`, but not the call `total()`
        return after[-1:] == ["{"] or after[:1] == ["="]
    if before[0] == "func":  # whose receiver is in brackets
        return after[:1] == ["("] or before == ["func"]
    is_call = len(before) == 2 and before[-1] == "."
    return not is_call and {"=", "(", "await"}.isdisjoint(before)

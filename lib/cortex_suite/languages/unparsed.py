"""The names in a text that is read and not parsed. It cannot tell a local variable from an item."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from .facts import SELF, UNKNOWN, Chain

_AROUND = 200  # characters on each side of a word that can tell what it is
_DOUBLE, _SINGLE = r'"(?:[^"\\\n]|\\.)*+"?', r"'(?:[^'\\\n]|\\.)*+'?"
_SLASHES = r"//.*+|/\*(?s:.*?)(?:\*/|\Z)"
_TRIPLE = r'"""(?s:.*?)(?:"""|\Z)'
_BACKTICKS = r"`(?:[^`\\]|\\(?s:.))*+`?"
_HEREDOC = r"<<[<~-]['\"]?(?P<end>[A-Z_]++)(?s:.*?)(?:^[ \t]*+(?P=end)|\Z)"
_CHARACTER = r"'\\?.'"
# Family -> its comments and strings.
_PROSE = {
    "python": rf"#.*+|{_TRIPLE}|'''(?s:.*?)(?:'''|\Z)|{_DOUBLE}|{_SINGLE}",
    "ruby": rf"#.*+|{_HEREDOC}|{_DOUBLE}|{_SINGLE}",
    "php": rf"#(?!\[).*+|{_SLASHES}|{_HEREDOC}|{_DOUBLE}|{_SINGLE}",
    "javascript": rf"{_SLASHES}|{_BACKTICKS}|{_DOUBLE}|{_SINGLE}",
    "go": rf"{_SLASHES}|`[^`]*+`?|{_CHARACTER}|{_DOUBLE}",
}
_PROSE_ELSEWHERE = rf"{_SLASHES}|#(?:include|region).*+|{_TRIPLE}|{_CHARACTER}|{_DOUBLE}"
_QUALIFIERS_BACKWARDS = re.compile(rb"(?:(?:\.|::|>-|\\)[\w$]++)++")
_SEPARATOR = re.compile(rb"\.|::|->|\\")
_SEPARATORS = (b".", b"::", b"->", b"\\")
_OWN_OBJECT = ("self", "Self", "this", "$this")
_IS_A_KEY = re.compile(r"\s*+(?::(?!:)|=(?![=>]))")
# Family -> the declarations of a variable that a parse does not tell from a use. NUL stands for its name.
_DECLARATIONS = {
    "go": r"\bvar \0|\0(?:, *+\w++)*+ *+:=",
    "csharp": r"[\w>\]?] \0 in\b",
    "python": r"\A\s*+case [^\0]*+\0(?![.(]).*:$",
}


class Word(NamedTuple):
    """One place where a name is written in code."""

    line: int
    chain: Chain  # with what qualifies it
    before: str  # on its line
    after: str

    @property
    def is_a_key(self) -> bool:
        """Or a label, a named argument, or what is assigned to."""
        return self.before.rstrip()[-1:] in ("", ",", "(", "{") and bool(_IS_A_KEY.match(self.after))

    def declares_a_variable(self, family: str) -> bool:
        form = _DECLARATIONS.get(family) if len(self.chain) == 1 else None
        return bool(form and re.search(form, f"{self.before}\0{self.after}"))


def code_lines(text: str, family: str) -> list[str]:
    """Without comments, and without what strings hold."""
    return re.sub(_PROSE.get(family, _PROSE_ELSEWHERE), _blanked, text, flags=re.MULTILINE).split("\n")


def words_in(lines: list[str], name: str) -> Iterator[Word]:
    pattern = re.compile(rf"(?<![\w$]){re.escape(name)}(?![\w$])")
    for number, line in enumerate(lines, start=1):
        for match in pattern.finditer(line) if name in line else ():
            yield word_at(match, number)


def word_at(match: re.Match[str], line: int) -> Word:
    """`match` was found in the text of one line."""
    before = match.string[max(0, match.start() - _AROUND) : match.start()]
    after = match.string[match.end() : match.end() + _AROUND]
    return Word(line, as_written(before.encode(), match[0]), before, after)


def as_written(before: bytes, name: str) -> Chain:
    if before.endswith(b"@"):  # Ruby's instance variable, since a decorator is a call
        return (SELF, f"@{name}")
    qualifiers = _QUALIFIERS_BACKWARDS.match(before[::-1])
    if not qualifiers:
        return UNKNOWN if before.endswith(_SEPARATORS) and not before.endswith(b"...") else (name,)
    first, *rest = (step.decode() for step in _SEPARATOR.split(qualifiers[0][::-1])[:-1])
    return (SELF if first in _OWN_OBJECT else first, *rest, name)


def _blanked(prose: re.Match[str]) -> str:
    return '""' + "\n" * prose[0].count("\n")

"""The words and marks of C and C++ source."""

import re
from collections.abc import Iterator

BUILT_IN_TYPES = frozenset(
    b"""auto bool char char8_t char16_t char32_t double float int long short signed unsigned void wchar_t
    _Bool _Complex""".split()
)
QUALIFIERS = frozenset(
    b"""const consteval constexpr constinit explicit extern final friend inline mutable noexcept override
    register restrict static thread_local typedef typename virtual volatile _Noreturn""".split()
)
TYPE_KEYWORDS = frozenset(b"class enum struct union".split())
STATEMENT_KEYWORDS = frozenset(
    b"""break case concept continue co_return default do else for goto if namespace private protected public
    return static_assert switch template try using while""".split()
)
OPERATOR_KEYWORDS = frozenset(
    b"""alignof and asm catch co_await co_yield decltype delete new not operator or requires sizeof throw
    typeid typeof xor _Alignof _Generic __asm __asm__""".split()
)
KEYWORDS = BUILT_IN_TYPES | QUALIFIERS | TYPE_KEYWORDS | STATEMENT_KEYWORDS | OPERATOR_KEYWORDS
NAMES_IN_C = frozenset(
    b"""catch class concept delete explicit friend namespace new operator private protected public requires
    template this throw try typename using virtual""".split()
)
# What no item of either language can be called.
RESERVED = KEYWORDS - NAMES_IN_C - {b"bool", b"final", b"override", b"wchar_t", b"char16_t", b"char32_t"}

# Whatever is left open ends with its line or with the file, so no match is ever tried twice.
_COMMENT = rb"//(?:[^\n\\]++|\\.)*+|/\*.*?(?:\*/|\Z)"
_QUOTED = rb""""(?:[^"\\\n]++|\\.)*+"?|'(?:[^'\\\n]++|\\.)*+'?"""
_RAW_STRING = rb'(?:u8|[uUL])?R"(?P<fence>[^\s()"]{0,16})\(.*?(?:\)(?P=fence)"|\Z)'
_DIRECTIVE = rb"""\#(?:[^\n\\/"']++|\\.|%b|%b|/)*+""" % (_COMMENT, _QUOTED)
_PLAIN = rb"\d[\w.']*|[\w$\x80-\xff]+|::|->|<<|<=>|[<>=!]=|&&|\#\#|[^\s\\]"
_ANY_OF = rb"(?=\S)(?:%b)"  # looking ahead spares each space a try at every alternative
_IN_DIRECTIVE = re.compile(_ANY_OF % b"|".join([_RAW_STRING, _COMMENT, _QUOTED, _PLAIN]), re.DOTALL)
_IN_FILE = re.compile(_ANY_OF % b"|".join([_RAW_STRING, _COMMENT, _QUOTED, _DIRECTIVE, _PLAIN]), re.DOTALL)

_OPENER_OF = {b")": b"(", b"]": b"[", b"}": b"{"}
_LEFT_OPEN_BY = {b";": (b"<",), b")": (b"<",), b"]": (b"<",), b"}": (b"<", b"(", b"[")}
_BRACKETS_AND_ENDS = frozenset(b"( ) [ ] { } < > ;".split())


class Token:
    __slots__ = ("start", "text")

    def __init__(self, text: bytes, start: int) -> None:
        self.text, self.start = text, start

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def is_comment(self) -> bool:
        return self.text.startswith((b"//", b"/*"))


def scan_file(source: bytes) -> Iterator[Token]:
    """A directive is one token here, however many lines it is continued over."""
    return (Token(match[0], match.start()) for match in _IN_FILE.finditer(source))


def scan_directive(source: bytes, directive: Token) -> list[Token]:
    """What follows a directive's `#`."""
    matches = _IN_DIRECTIVE.finditer(source, directive.start + 1, directive.end)
    return [Token(match[0], match.start()) for match in matches]


def is_word(text: bytes) -> bool:
    return (text[:1].isalpha() or text[:1] == b"_") and not text.endswith(b'"')


def is_name(text: bytes) -> bool:
    return text not in KEYWORDS and is_word(text)


def pair_brackets(texts: list[bytes]) -> dict[int, int]:
    """For each bracket that is closed, the index of what closes it. A comparison's `<` seldom is."""
    closers: dict[int, int] = {}
    opened: list[int] = []
    for index, text in enumerate(texts):
        if text not in _BRACKETS_AND_ENDS:
            continue
        if text in b"([{<":
            opened.append(index)
            continue
        while opened and texts[opened[-1]] in _LEFT_OPEN_BY.get(text, ()):
            opened.pop()
        if opened and text != b";" and texts[opened[-1]] == _OPENER_OF.get(text, b"<"):
            closers[opened.pop()] = index
    return closers

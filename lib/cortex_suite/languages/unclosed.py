"""Reading Java, C# and PHP in mid-edit, when one unclosed bracket makes the grammar give up a whole class."""

import re
from collections import Counter
from typing import NamedTuple

from .facts import Facts
from .reader import Reader, Rules

_CLOSERS = {b"{": b"}", b"(": b")", b"[": b"]"}
_TOKEN = re.compile(
    rb'''
      (?P<comment> //[^\n]* | /\*.*?(?:\*/|\Z) | \#(?!\[)[^\n]* )
    | """.*?(?:"""|\Z) | @"(?:[^"]|"")*+"?  # strings that span lines
    | "(?:[^"\\\n]|\\.)*+"? | '(?:[^'\\\n]|\\.)*+'?
    | \w+ | \S
    ''',
    re.VERBOSE | re.DOTALL,
)


class _Open(NamedTuple):
    closer: bytes
    indent: int  # of the statement that opened it


def read_mended(rules: Rules, language: str, source: bytes) -> Facts:
    """The facts of the source as it is, or with its brackets closed if that reads better."""
    facts = Reader(rules, language, source).read(language)
    if facts.error_line is None or (mended := _with_brackets_closed(source)) == source:
        return facts
    second_try = Reader(rules, language, mended).read(language)
    is_better = second_try.error_line is None or len(second_try.items) >= len(facts.items)
    second_try.error_line = facts.error_line
    return second_try if is_better else facts


def _with_brackets_closed(source: bytes) -> bytes:
    """Add each missing bracket where the indentation says that it belongs. No line moves."""
    tokens = [token for token in _TOKEN.finditer(source) if not token["comment"]]
    counts = Counter(token[0] for token in tokens)
    missing = {closer: counts[opener] - counts[closer] for opener, closer in _CLOSERS.items()}
    opened: list[_Open] = []
    mended, end, statement_indent, starts_statement = bytearray(), 0, 0, True
    for token in tokens:
        gap, text = source[end : token.start()], token[0]
        if b"\n" in gap:
            indent, added = len(gap.rpartition(b"\n")[2]), b""
            while opened and missing[opened[-1].closer] > 0 and _has_ended(opened[-1], text, indent):
                missing[opened[-1].closer] -= 1
                added += opened.pop().closer
            mended += added if text == b"{" else _terminated(added)
            if starts_statement or added:
                statement_indent = indent
        if text in _CLOSERS:
            opened.append(_Open(_CLOSERS[text], statement_indent))
        elif opened and text == opened[-1].closer:
            statement_indent = opened.pop().indent
        mended += gap + text
        end, starts_statement = token.end(), text in (b";", b"{", b"}")
    remaining = b"".join(each.closer for each in reversed(opened) if missing[each.closer] > 0)
    return bytes(mended) + _terminated(remaining) + source[end:]


def _has_ended(bracket: _Open, first_token: bytes, indent: int) -> bool:
    """Whether a line that starts so must lie outside the bracket."""
    may_line_up = first_token in (bracket.closer, b"case", b"default")
    return indent < bracket.indent if may_line_up else indent <= bracket.indent


def _terminated(closers: bytes) -> bytes:
    """With a semicolon for each statement that the brackets finish."""
    return re.sub(rb"[)\]](?![)\]])", rb"\g<0>;", closers)

"""Mending a language with braces: each missing bracket is added where the indentation puts it."""

import re
from collections import Counter
from typing import NamedTuple

_CLOSERS = {b"{": b"}", b"(": b")", b"[": b"]"}

# The pieces of source whose brackets do not count. What is left open ends with its line or the file.
SLASH_COMMENT = rb"//[^\n]*|/\*.*?(?:\*/|\Z)"
HASH_COMMENT = rb"\#(?!\[)[^\n]*"
QUOTED = rb""""(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'?"""
TRIPLE_QUOTED = rb'""".*?(?:"""|\Z)'


class _Open(NamedTuple):
    closer: bytes
    indent: int  # of the statement that opened it


class Brackets:
    """Tells a language's brackets from those in its comments and strings."""

    def __init__(self, *, comments: list[bytes], strings: list[bytes]) -> None:
        pattern = rb"(?P<comment>%b)|%b|\w+|\S" % (b"|".join(comments), b"|".join(strings))
        self._token = re.compile(pattern, re.DOTALL)

    def close(self, source: bytes) -> bytes:
        return _closed(source, [token for token in self._token.finditer(source) if not token["comment"]])


def _closed(source: bytes, tokens: list[re.Match[bytes]]) -> bytes:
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

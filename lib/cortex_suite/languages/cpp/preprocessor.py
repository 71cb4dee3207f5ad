"""Parting code from comments and directives, and keeping as much of each `#if` as reads as one program."""

from bisect import bisect_right
from itertools import accumulate, pairwise
from typing import NamedTuple

from ..text import blank
from .tokens import Token, scan_directive, scan_file

_DEPTH_CHANGES = {b"{": 1, b"(": 1, b"}": -1, b")": -1}
_ENDINGS = (b";", b"}", b",", b":")
_MAX_MENDED_DEPTH = 32  # mending goes over a branch once for each conditional around it


class Directive(NamedTuple):
    keyword: bytes
    tokens: list[Token]  # after the keyword, without comments
    line_starts: list[int]  # the offset of each of its lines
    line: int

    @property
    def last_line(self) -> int:
        return self.line + len(self.line_starts) - 1

    def line_of(self, token: Token) -> int:
        return self.line + bisect_right(self.line_starts, token.start) - 1


class SplitFile:
    def __init__(self, source: bytes) -> None:
        self.code = bytearray(source)  # with all but `tokens` blanked
        self.tokens: list[Token] = []
        self.directives: list[Directive] = []
        self.comments: list[Token] = []


def split(source: bytes) -> SplitFile:
    file = SplitFile(source)
    conditionals = _Conditionals(file)
    line, counted_to = 1, 0
    for token in scan_file(source):
        if token.text[0] not in b"#/" or token.text == b"/":
            file.tokens.append(token)
            continue
        blank(file.code, token.start, token.end)
        if token.is_comment:
            file.comments.append(token)
            continue
        line += source.count(b"\n", counted_to, token.start)
        counted_to = token.start
        parts = scan_directive(source, token)
        file.comments += [part for part in parts if part.is_comment]
        if words := [part for part in parts if not part.is_comment]:
            lengths = [len(text) + 1 for text in token.text.split(b"\n")[:-1]]
            line_starts = list(accumulate(lengths, initial=token.start))
            conditionals.follow(Directive(words[0].text, words[1:], line_starts, line))
    return file


class _Conditionals:
    """All branches are kept, one after the other, except for what would then be said twice or never ends."""

    def __init__(self, file: SplitFile) -> None:
        self._file = file
        self._open: list[list[int]] = []  # for each conditional, the first token of each branch so far
        self._disabled_depth = 0  # of the `#if 0` that is being skipped

    def follow(self, directive: Directive) -> None:
        keyword, here = directive.keyword, len(self._file.tokens)
        if keyword.startswith(b"if"):
            self._open.append([here])
            if not self._disabled_depth and [token.text for token in directive.tokens] == [b"0"]:
                self._disabled_depth = len(self._open)
        elif self._open and keyword.startswith((b"el", b"endif")):
            if self._disabled_depth == len(self._open):
                self._drop(self._open[-1][-1], here)
                self._disabled_depth = 0
            self._open[-1].append(len(self._file.tokens))
            if keyword == b"endif":
                self._mend(self._open.pop())
        if not self._disabled_depth:
            self._file.directives.append(directive)

    def _mend(self, bounds: list[int]) -> None:
        """Of the branches that leave something unfinished, only the last keeps that part."""
        if len(bounds) <= 2 or len(self._open) > _MAX_MENDED_DEPTH:
            return
        tails = [(self._end_of_whole(start, end), end) for start, end in pairwise(bounds)]
        unfinished = [(start, end) for start, end in tails if start < end]
        for start, end in reversed(unfinished[:-1]):
            self._drop(start, end)

    def _end_of_whole(self, start: int, end: int) -> int:
        """The index after the last complete declaration, statement or list entry of a branch."""
        whole, depth = start, 0
        for index in range(start, end):
            text = self._file.tokens[index].text
            depth += _DEPTH_CHANGES.get(text, 0)
            if depth < 0:
                break
            # A comma or colon further up may well be part of the header that is left open.
            if depth == 0 and text in (_ENDINGS if index == end - 1 else (b";", b"}")):
                whole = index + 1
        return whole

    def _drop(self, start: int, end: int) -> None:
        tokens = self._file.tokens
        if start < end:
            blank(self._file.code, tokens[start].start, tokens[end - 1].end)
            del tokens[start:end]

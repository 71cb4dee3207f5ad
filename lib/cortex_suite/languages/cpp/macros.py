"""Overwriting uses of macros with what the grammar expects in their place.

Most macros are defined in some other file, so they are known by their look and by where they stand.
"""

from enum import Enum, auto
from typing import NamedTuple

from .heads import Head, Heads, Word
from .tokens import NAMES_IN_C, QUALIFIERS, STATEMENT_KEYWORDS, TYPE_KEYWORDS, Token, blank, is_name, is_word

_STATEMENT_ENDS = (b";", b"{", b"}")
_LABELS = (b"public", b"protected", b"private")
_MAX_OLD_STYLE_TOKENS = 200


class _Holds(Enum):
    DECLARATIONS = auto()
    STATEMENTS = auto()
    ENUMERATORS = auto()


class _Block(NamedTuple):
    holds: _Holds
    is_type: bool = False
    name: bytes = b""


_BODY = _Block(_Holds.STATEMENTS)
_NAMESPACE = _Block(_Holds.DECLARATIONS)


def disguise(code: bytearray, tokens: list[Token], *, is_c: bool) -> tuple[bytes, bytes]:
    """The text to quote from, which keeps the macros that belong to a declaration, and the text to parse."""
    disguiser = _Disguiser(code, tokens, is_c)
    disguiser.run()
    return bytes(disguiser.written), bytes(disguiser.parsable)


class _Disguiser:
    def __init__(self, code: bytearray, tokens: list[Token], is_c: bool) -> None:
        self.tokens = tokens
        self.written, self.parsable = code.copy(), code.copy()
        texts = [token.text for token in tokens]
        for index, text in enumerate(texts) if is_c else ():
            if text in NAMES_IN_C:
                texts[index] = b"x" + text[1:]
                self.parsable[tokens[index].start] = ord("x")
        self.heads = Heads(texts)
        self.texts, self.closers = self.heads.texts, self.heads.closers
        self.blocks = [_NAMESPACE]
        self.next_block = _BODY  # what the statement being read would open with a brace

    def run(self) -> None:
        index = self._statement(0)
        while index < len(self.tokens):
            text = self.texts[index]
            index += 1
            if text == b"{":
                self.blocks.append(self.next_block)
            if text == b"}" and len(self.blocks) > 1:
                index = self._after_type(index) if self.blocks.pop().is_type else self._statement(index)
            elif text in _STATEMENT_ENDS or (text == b":" and self.texts[index - 2] in _LABELS):
                index = self._statement(index)
            elif text in (b"(", b","):
                index = self._list_entry(index)

    # Each of these takes the index where something starts, and returns the index to go on from.

    def _statement(self, start: int) -> int:
        block, self.next_block = self.blocks[-1], _BODY
        if block.holds is _Holds.ENUMERATORS:
            return self._enumerator(start)
        head = self.heads.read(start, block.name)
        if self.texts[head.end] == b"namespace":
            self.next_block = _NAMESPACE
            self._hide_surplus(head, 0)
            return self._name_only(head.end + 1)
        if self.texts[head.end] == b"{" and b"extern" in head.keywords:
            self.next_block = _NAMESPACE
        elif self._opens_type(head):
            return self._type_header(head)
        if block.holds is _Holds.DECLARATIONS:
            return self._declaration(start, head)
        return self._in_body(start, head)

    def _type_header(self, head: Head) -> int:
        self._empty_template_lists(head)
        # The name is the last word, even in capitals: `class API DB {`.
        for word in head.words[:-1]:
            self._hide_word(word)
        holds = _Holds.ENUMERATORS if b"enum" in head.keywords else _Holds.DECLARATIONS
        self.next_block = _Block(holds, True, self.texts[head.words[-1].start] if head.words else b"")
        if head.words and head.words[-1].has_arguments:
            self._hide_word(head.words[-1])
        return head.end

    def _after_type(self, start: int) -> int:
        head = self.heads.read(start)
        if self.texts[head.end] not in (b";", b",", b"=", b"["):
            return self._statement(start)
        self._hide_surplus(head, 0 if all(word.is_attribute for word in head.words) else 1)
        return head.end

    def _name_only(self, start: int) -> int:
        head = self.heads.read(start)
        self._hide_surplus(head, 1)
        return head.end

    def _enumerator(self, start: int) -> int:
        head = self.heads.read(start)
        names = [word for word in head.words if not word.has_arguments]
        kept = names[:1] if names and not self._ends_line(names[0]) else names[-1:]
        for word in head.words:
            if word not in kept:
                self._erase(word.start, word.end)
        if head.words and not kept and self.texts[head.end] == b",":
            self._hide(head.end, head.end + 1)
        return head.end

    def _list_entry(self, start: int) -> int:
        """A parameter, an enumerator or an argument."""
        holds = self.blocks[-1].holds
        if holds is _Holds.ENUMERATORS and self.texts[start - 1] == b",":
            return self._enumerator(start)
        if self.texts[start + 1] == b"*" and self.heads.declares_pointer(start - 1):
            if self.texts[start].isupper() and is_name(self.texts[start + 2]):
                self._hide(start, start + 1)
        elif holds is _Holds.DECLARATIONS:
            head = self.heads.read(start)
            self._hide_surplus(head, 2)
            for word in head.words[1:]:
                if word.has_arguments:  # `int UNUSED(argc)`
                    self._fuse(word)
            return head.end
        elif self.texts[start] in TYPE_KEYWORDS and self.texts[start + 2] in (b",", b")"):
            self._hide(start, start + 1)  # a type as a macro's argument
        return start

    def _in_body(self, start: int, head: Head) -> int:
        if not head.words:
            return head.end
        first, stop = head.words[0], self.texts[head.end]
        if first.start == start and first.is_macro and not first.is_attribute:
            following = self.texts[first.end]
            is_followed = following in STATEMENT_KEYWORDS or (is_word(following) and self._ends_line(first))
            if is_followed or (first.has_arguments and following == b"{"):
                self._terminate(first)
                return first.end - 1
        kept = self._hide_surplus(head, 2)
        if len(kept) == 2 and kept[0].has_arguments and not head.has_pointer:
            self._fuse(kept[0])
        elif len(kept) == 2 and stop == b"(" and head.end in self.closers:
            self._mark_as_construction(head.end)
        elif first.has_arguments and first in kept:
            return first.start + 1  # its arguments may hold statements
        return head.end

    def _declaration(self, start: int, head: Head) -> int:
        stop = self.texts[head.end]
        self._empty_template_lists(head)
        if stop in (b"}", b"") or stop in STATEMENT_KEYWORDS:
            self._hide_surplus(head, 0)
            return head.end
        kept = self._hide_surplus(head, self._room(head))
        if len(kept) == 1 and kept[0].has_arguments and stop in (b";", b"{"):
            self._whole_invocation(start, kept[0], head.end)
            return head.end
        for word in kept:
            if word.has_arguments:
                self._fuse(word)
        self._hide_function_suffix(head.end)
        return head.end

    # Telling what a head opens

    def _opens_type(self, head: Head) -> bool:
        is_made_by_macro = len(head.words) > 1 and head.words[-1].has_arguments
        has_keyword = bool(head.keywords & TYPE_KEYWORDS) and not head.has_pointer
        return has_keyword and not is_made_by_macro and self.texts[head.end] in (b"{", b":")

    def _room(self, head: Head) -> int:
        """How many words the head can hold: a type and a name, unless one of them is still to come."""
        stop, following = self.texts[head.end : head.end + 2]
        if stop == b"~":
            return 0
        if stop == b"operator":
            return 0 if is_word(following) and following not in (b"new", b"delete") else 1
        if stop == b"::" and following == b"~":
            return 1
        is_forward = b"class" in head.keywords and stop == b";" and not head.has_pointer
        return 1 if is_forward or self.heads.declares_pointer(head.end) or b"explicit" in head.keywords else 2

    def _ends_line(self, word: Word) -> bool:
        is_last = word.end == len(self.tokens)
        return is_last or b"\n" in self.written[self.tokens[word.end - 1].end : self.tokens[word.end].start]

    # Shapes that take more than hiding a word

    def _whole_invocation(self, start: int, macro: Word, stop: int) -> None:
        """A macro that is all of a declaration, or all of a function's header."""
        opener, closer = macro.start + 1, macro.end - 1
        inner = self.heads.read(opener + 1)
        if len(inner.words) >= 2 and self.closers.get(inner.end) == closer - 1:  # `UNUSED(int f(void))`
            self._hide(macro.start, opener + 1)
            self._hide(closer, macro.end)
        elif self.texts[stop] == b"{":
            self._hide(start, macro.start)
            self._hide(opener + 1, closer)
        else:
            self._erase(start, stop + 1)

    def _hide_function_suffix(self, index: int) -> None:
        """Annotations after a parameter list, as in `void flush() const LOCKS(mutex);`."""
        texts = self.texts
        if texts[index] in (b"operator", b"~", b"::"):
            nearby = texts[index : index + 8]
            index += nearby.index(b"(") if b"(" in nearby else 0
        if texts[index] != b"(":
            return
        opener = index
        while texts[index] == b"(" and index in self.closers:
            index = self.closers[index] + 1
        if is_name(texts[opener + 1]) and texts[opener + 2] in (b",", b")"):
            self._hide_old_style_parameters(opener, index)
        while index > opener:
            suffix = self.heads.read(index)
            if not all(word.is_macro for word in suffix.words):
                return
            for word in suffix.words:
                self._hide(word.start, word.end)
            if texts[suffix.end] != b"(" or suffix.end not in self.closers:  # the one of `noexcept(`
                return
            index = self.closers[suffix.end] + 1

    def _hide_old_style_parameters(self, opener: int, start: int) -> None:
        """The declarations in `int twice(n) int n; {`, which only C's grammar knows."""
        ahead = self.texts[start : start + _MAX_OLD_STYLE_TOKENS]
        declared = ahead[: ahead.index(b"{")] if b"{" in ahead else []
        if declared[-1:] == [b";"] and self.texts[opener + 1] in declared:
            self._hide(start, start + len(declared))

    def _mark_as_construction(self, opener: int) -> None:
        """In a body `Lock guard(mutex);` makes an object, which braces say beyond doubt."""
        closer = self.closers[opener]
        if self.texts[closer + 1] in (b";", b",") and not self.heads.declares_parameters(opener):
            self.parsable[self.tokens[opener].start] = ord("{")
            self.parsable[self.tokens[closer].start] = ord("}")

    def _empty_template_lists(self, head: Head) -> None:
        """They are only ever quoted, and are where the grammar most often loses its way."""
        for opener in head.template_lists:
            self._hide(opener + 1, self.closers[opener])

    # Overwriting tokens

    def _hide_surplus(self, head: Head, room: int) -> list[Word]:
        """Returns the words that are left."""
        surplus = set(self.heads.surplus(head, room))
        for word in surplus:
            self._hide_word(word)
        return [word for word in head.words if word not in surplus]

    def _hide_word(self, word: Word) -> None:
        """A macro on a line of its own, such as one that opens a namespace, is no part of what follows."""
        before = self.texts[word.start - 1]
        is_inside = before in QUALIFIERS or before == b">"
        if not word.is_attribute and not is_inside and self._ends_line(word):
            self._erase(word.start, word.end)
        else:
            self._hide(word.start, word.end)

    def _hide(self, start: int, end: int) -> None:
        if start < end:
            blank(self.parsable, self.tokens[start].start, self.tokens[end - 1].end)

    def _erase(self, start: int, end: int) -> None:
        self._hide(start, end)
        blank(self.written, self.tokens[start].start, self.tokens[end - 1].end)

    def _fuse(self, word: Word) -> None:
        """Make one identifier of a macro that stands for a type or a name, as in `LIST_OF(Job) jobs;`."""
        start, end = self.tokens[word.start].start, self.tokens[word.end - 1].end
        length = len(self.parsable[start:end].partition(b"\n")[0])
        blank(self.parsable, start, end)
        self.parsable[start : start + length] = b"x" * length

    def _terminate(self, word: Word) -> None:
        """End a macro that stands for a statement or a loop's header, keeping the calls in its arguments."""
        gap = self.tokens[word.end].start - 1
        if self.parsable[gap] in b" \t":
            self.parsable[gap] = ord(";")
        else:
            self._hide(word.start, word.end)

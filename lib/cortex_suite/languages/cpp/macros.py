"""Overwriting uses of macros with what the grammar expects in their place.

Most macros are defined in some other file, so they are known by their look and by where they stand.
"""

from collections.abc import Callable
from enum import Enum, auto
from itertools import takewhile
from typing import NamedTuple

from ..text import blank
from .heads import Head, Heads, Word
from .tokens import NAMES_IN_C, QUALIFIERS, STATEMENT_KEYWORDS, TYPE_KEYWORDS, Token, is_name, is_word

_STATEMENT_ENDS = (b";", b"{", b"}")
_LABELS = (b"public", b"protected", b"private")
_EXPRESSION_MARKS = (b"=", b".", b"->")
_QUOTE = ord('"')
_MAX_OLD_STYLE_TOKENS = 200


class _Holds(Enum):
    DECLARATIONS = auto()
    STATEMENTS = auto()
    ENUMERATORS = auto()


class _Block(NamedTuple):
    holds: _Holds
    is_type: bool = False
    is_typedef: bool = False
    name: bytes = b""


_BODY = _Block(_Holds.STATEMENTS)
_NAMESPACE = _Block(_Holds.DECLARATIONS)


class Disguised(NamedTuple):
    written: bytes  # to quote from: it keeps the macros that are part of a declaration
    parsable: bytes
    bodies: list[tuple[int, int]]  # where each function's braces start and end
    unclosed_line: int | None  # of the first parenthesis that had to be left out


def disguise(code: bytearray, tokens: list[Token], *, is_c: bool) -> Disguised:
    disguiser = _Disguiser(code, tokens, is_c)
    disguiser.run()
    written, parsable = bytes(disguiser.written), bytes(disguiser.parsable)
    # With a brace missing, there is no telling which bodies are whole.
    is_balanced = len(disguiser.blocks) == 1
    return Disguised(written, parsable, disguiser.bodies if is_balanced else [], disguiser.unclosed_line)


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
        self.bodies: list[tuple[int, int]] = []
        self.unclosed_line: int | None = None
        self.blocks = [_NAMESPACE]
        self.next_block = _BODY  # what the statement being read would open with a brace

    def run(self) -> None:
        index = self._statement(0)
        while index < len(self.tokens):
            text = self.texts[index]
            index += 1
            if step := _STEPS.get(text):
                index = step(self, index)
            elif text[0] == _QUOTE:
                self._hide_string_macros(index - 1)

    # Each step takes the index after the token that calls for it, and returns the index to go on from.

    def _open_brace(self, start: int) -> int:
        is_body = self.next_block is _BODY and self.blocks[-1].holds is _Holds.DECLARATIONS
        if is_body and start - 1 in self.closers:
            self.bodies.append((self.tokens[start - 1].start, self.tokens[self.closers[start - 1]].end))
        self.blocks.append(self.next_block)
        return self._statement(start)

    def _close_brace(self, start: int) -> int:
        closed = self.blocks.pop() if len(self.blocks) > 1 else _NAMESPACE
        return self._after_type(start, closed) if closed.is_type else self._statement(start)

    def _open_parenthesis(self, start: int) -> int:
        """One that is never closed would swallow the rest of the file, so its line ends there."""
        if start - 1 in self.closers:
            return self._list_entry(start)
        end = start
        while not self._ends_line(Word(end - 1, end)) and self.texts[end] not in _STATEMENT_ENDS:
            end += 1
        self._hide(start, end)
        offset = self.tokens[start - 1].start
        self.parsable[offset] = ord(";")
        self.unclosed_line = self.unclosed_line or self.written.count(b"\n", 0, offset) + 1
        return self._statement(end)

    def _colon(self, start: int) -> int:
        """A declaration starts after `public:`, and after a label that has been erased."""
        is_erased = self.written[self.tokens[start - 1].start] == ord(" ")
        is_label = is_erased or any(text in _LABELS for text in self.texts[start - 3 : start - 1])
        return self._statement(start) if is_label else start

    def _if(self, start: int) -> int:
        if is_name(self.texts[start]) and self.texts[start + 1] == b"(":
            self._hide(start, start + 1)  # it stands for `constexpr`
        return start

    def _decltype(self, start: int) -> int:
        """It is only ever quoted, and may hold expressions that the grammar lacks."""
        if start not in self.closers:
            return start
        self._fuse(Word(start - 1, self.closers[start] + 1))
        return self.closers[start] + 1

    def _statement(self, start: int) -> int:
        block, self.next_block = self.blocks[-1], _BODY
        if block.holds is _Holds.ENUMERATORS:
            return self._enumerator(start)
        if block.holds is _Holds.STATEMENTS and self.texts[start + 1] in _EXPRESSION_MARKS:
            return start
        head = self.heads.read(start, block.name)
        if self.texts[head.end] == b"namespace":
            self.next_block = _NAMESPACE
            self._hide_surplus(head, 0)
            return self._name_only(head.end + 1)
        if self.texts[head.end] == b"{" and b"extern" in head.keywords:
            self.next_block = _NAMESPACE
        elif self._opens_type(head):
            return self._type_header(head)
        if block.is_type:
            self._hide_label_macros(head)
        if block.holds is _Holds.DECLARATIONS:
            return self._declaration(start, head)
        return self._in_body(start, head)

    def _type_header(self, head: Head) -> int:
        self._empty_template_lists(head)
        # The name is the last word, even in capitals: `class API DB {`.
        for word in head.words[:-1]:
            self._hide_word(word)
        holds = _Holds.ENUMERATORS if b"enum" in head.keywords else _Holds.DECLARATIONS
        name = self.texts[head.words[-1].start] if head.words else b""
        self.next_block = _Block(holds, is_type=True, is_typedef=b"typedef" in head.keywords, name=name)
        if head.words and head.words[-1].has_arguments:
            self._hide_word(head.words[-1])
        if holds is _Holds.ENUMERATORS and self.texts[head.end] == b":":
            underlying = self.heads.read(head.end + 1)
            self._hide(head.end, underlying.end)  # the grammar takes only some types here
        return head.end

    def _after_type(self, start: int, closed: _Block) -> int:
        head = self.heads.read(start)
        if self.texts[head.end] not in (b";", b",", b"=", b"["):
            return self._statement(start)
        is_named = closed.is_typedef or not all(word.is_attribute for word in head.words)
        self._hide_surplus(head, 1 if is_named else 0)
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
        texts = self.texts
        is_pointer_cast = start - 1 in self.closers and texts[self.closers[start - 1] - 1] == b"*"
        if texts[start + 1 : start + 3] == [b"::", b"*"]:
            self._hide(start, start + 2)  # a pointer to a member is read as a plain one
        elif texts[start + 1] == b"*" and self.heads.declares_pointer(start - 1):
            if texts[start].isupper() and is_name(texts[start + 2]):
                self._hide(start, start + 1)  # a calling convention
        elif holds is _Holds.DECLARATIONS or is_pointer_cast:
            return self._parameter(start)
        elif texts[start] in TYPE_KEYWORDS and texts[start + 2] in (b",", b")"):
            self._hide(start, start + 1)  # a type as a macro's argument
        return start

    def _parameter(self, start: int) -> int:
        head = self.heads.read(start)
        is_unnamed = self.texts[head.end - 1] == b"*"
        kept = self._hide_surplus(head, 1 if is_unnamed else 2)
        for word in kept:
            if word.has_arguments and (is_unnamed or len(kept) > 1):  # `int UNUSED(argc)`
                self._fuse(word)
        return head.end

    def _initialiser(self, start: int) -> int:
        """The grammar lacks `= delete` outside of a class, and `= {}` for a parameter."""
        if self.texts[start : start + 2] == [b"delete", b";"]:
            self._hide(start - 1, start + 1)
        elif self.texts[start : start + 3] in ([b"{", b"}", b","], [b"{", b"}", b")"]):
            self._fuse(Word(start, start + 2))
            return start + 2
        return start

    def _in_body(self, start: int, head: Head) -> int:
        opener = head.end if self.texts[head.end] == b"(" and head.end in self.closers else None
        if head.words and head.words[0].start == start:
            statements = list(takewhile(self._is_statement, head.words))
            for word in statements:
                self._terminate(word)
            del head.words[: len(statements)]
        kept = self._hide_surplus(head, 2)
        if len(kept) == 2 and kept[0].has_arguments and not head.has_pointer:
            self._fuse(kept[0])
        elif len(kept) == 2 and opener:
            self._mark_as_construction(opener)
        elif kept and opener == start + 1 and self.texts[self.closers[opener] + 1] == b"{":
            self._terminate(Word(start, self.closers[opener] + 1))  # `for_each_job(job, queue) {`
        elif len(kept) == 1 and kept[0].has_arguments:
            return kept[0].start + 1  # its arguments may hold statements
        return head.end

    def _declaration(self, start: int, head: Head) -> int:
        stop = self.texts[head.end]
        self._empty_template_lists(head)
        self._erase_loose_macros(head)
        if stop in (b"}", b"") or stop in STATEMENT_KEYWORDS:
            self._hide_surplus(head, 0)
            return head.end
        kept = self._hide_surplus(head, self._room(head))
        if len(kept) == 1 and kept[0].has_arguments and stop in (b";", b"{"):
            self._whole_invocation(start, kept[0], head.end)
            return head.end
        for word in kept:
            # As the last word, `NAME(Job)` is a function and its parameters unless more of those follow.
            if word.has_arguments and (word != kept[-1] or len(kept) == 1 or stop == b"("):
                self._fuse(word)
        self._hide_suffix(head.end)
        return head.end

    # Telling what a head opens

    def _opens_type(self, head: Head) -> bool:
        if self.texts[head.end] not in (b"{", b":") or head.has_pointer or not head.keywords & TYPE_KEYWORDS:
            return False
        if len(head.words) < 2:
            return True
        tag, last = head.words[-2:]
        is_variable = not tag.is_macro and self.texts[tag.start - 1] in TYPE_KEYWORDS  # `struct tm now{};`
        return not is_variable and not last.has_arguments

    def _room(self, head: Head) -> int:
        """How many words the head can hold: a type and a name, unless one of them is still to come."""
        stop, following = self.texts[head.end : head.end + 2]
        is_scoped = stop == b"::"
        if is_scoped:
            stop, following = self.texts[head.end + 1 : head.end + 3]
        if stop in (b"~", b"operator"):
            is_conversion = is_word(following) and following not in (b"new", b"delete")
            has_type = stop == b"operator" and not is_conversion
            return has_type + is_scoped
        if head.words and self.heads.names_constructor(head.words[-1], self.blocks[-1].name):
            return 1
        is_class = b"class" in head.keywords and not head.has_pointer and b"typedef" not in head.keywords
        is_forward = stop == b";" and (is_class or self.texts[head.end - 2] in TYPE_KEYWORDS)
        return 1 if is_forward or self.heads.declares_pointer(head.end) or b"explicit" in head.keywords else 2

    def _is_statement(self, word: Word) -> bool:
        following = self.texts[word.end]
        is_followed = following == b"{" or following in STATEMENT_KEYWORDS
        is_followed = is_followed or (is_word(following) and self._ends_line(word))
        return word.is_macro and not word.is_attribute and is_followed

    def _is_loose(self, word: Word) -> bool:
        following = self.texts[word.end]
        is_set_apart = is_word(following) and self._line_breaks_after(word.end - 1) > 1
        return word.is_macro and (is_set_apart or following == b"template")

    def _ends_line(self, word: Word) -> bool:
        return word.end == len(self.tokens) or self._line_breaks_after(word.end - 1) > 0

    def _line_breaks_after(self, index: int) -> int:
        return self.written.count(b"\n", self.tokens[index].end, self.tokens[index + 1].start)

    # Shapes that take more than hiding a word

    def _erase_loose_macros(self, head: Head) -> None:
        """A macro with an empty line or `template` after it is not the type of what follows."""
        loose = list(takewhile(self._is_loose, head.words))
        for word in loose:
            self._hide_word(word)
        del head.words[: len(loose)]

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

    def _hide_suffix(self, index: int) -> None:
        """Annotations after parameters or an array's size, as in `void flush() const LOCKS(mutex);`."""
        texts = self.texts
        if texts[index] in (b"operator", b"~", b"::"):
            nearby = texts[index : index + 8]
            index += nearby.index(b"(") if b"(" in nearby else 0
        opener = index
        while texts[index] in (b"(", b"[") and index in self.closers:
            index = self.closers[index] + 1
        if texts[opener] == b"(" and is_name(texts[opener + 1]) and texts[opener + 2] in (b",", b")"):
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

    def _hide_label_macros(self, head: Head) -> None:
        """The `slots` of `public slots:`, and a whole label such as `signals:`."""
        stop = head.end
        if self.texts[stop] in _LABELS and self.texts[stop + 2] == b":":
            self._erase(stop + 1, stop + 2)
        elif self.texts[stop] == b":" and len(head.words) == 1 and self._ends_line(Word(stop, stop + 1)):
            self._erase(head.words[0].start, stop + 1)

    def _hide_string_macros(self, string: int) -> None:
        """Names beside a string literal, as in `"%" PRIu64`."""
        if self.texts[string - 1] in (b"extern", b"operator"):
            return
        for index in (string - 1, string + 1):
            if is_name(self.texts[index]) and self.texts[index + 1] != b"(":
                self._hide(index, index + 1)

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


_STEPS: dict[bytes, Callable[[_Disguiser, int], int]] = {
    b"{": _Disguiser._open_brace,
    b"}": _Disguiser._close_brace,
    b"(": _Disguiser._open_parenthesis,
    b";": _Disguiser._statement,
    b",": _Disguiser._list_entry,
    b":": _Disguiser._colon,
    b"=": _Disguiser._initialiser,
    b"if": _Disguiser._if,
    b"decltype": _Disguiser._decltype,
}

"""The words that open a declaration, such as `static API const Foo<T>* find`, and which of them are macros.

A head has room for one type and one name. Any further word must be a macro, whatever it is called.
"""

import re
from typing import NamedTuple

from .tokens import BUILT_IN_TYPES, QUALIFIERS, TYPE_KEYWORDS, is_name, is_word, pair_brackets

_MACRO_NAME = re.compile(rb"_*[A-Z][A-Z0-9_]+|__\w+|_[A-Z]\w*_")
# What linkage, calling conventions and attributes are commonly called, to choose between two macros.
_ATTRIBUTE_NAME = re.compile(
    rb"(?:API|CALL|CALLBACK|DECL|EXPORT|EXTERN|IMPORT|INLINE|PUBLIC)$"
    rb"|ATTR|CONSTEXPR|DEPRECATED|NODISCARD|NORETURN|PACKED|UNUSED|^__(?:attribute|declspec|extension)"
)
_POINTERS = (b"*", b"&", b"&&")
_PADDING = [b""] * 4  # to look past the last token without a check each time


class Word(NamedTuple):
    """A type or a name with its scopes and template arguments, or a macro with its arguments."""

    start: int
    end: int
    is_macro: bool = False
    is_attribute: bool = False
    has_arguments: bool = False


class Head:
    def __init__(self, start: int) -> None:
        self.end = start  # the index of the first token that is no part of it
        self.words: list[Word] = []
        self.keywords: set[bytes] = set()
        self.has_pointer = False
        self.template_lists: list[int] = []  # the index of each `<`


class Heads:
    def __init__(self, texts: list[bytes]) -> None:
        self.texts = texts + _PADDING
        self.closers = pair_brackets(texts)

    def read(self, start: int, class_name: bytes = b"") -> Head:
        """The head at this index. A class may be named in capitals, and its constructor is no macro."""
        head, texts = Head(start), self.texts
        is_named = False
        while True:
            index = head.end
            text = texts[index]
            head.end += 1
            if text in BUILT_IN_TYPES:
                if not head.keywords & BUILT_IN_TYPES:
                    head.words.append(Word(index, head.end))
                head.keywords.add(text)
            elif text in QUALIFIERS or text in TYPE_KEYWORDS:
                head.keywords.add(text)
                head.end += text == b"extern" and texts[head.end].startswith(b'"')
            elif text in _POINTERS and not is_named:  # `A * B * C` is a product
                head.has_pointer = True
            elif text == b"template" and head.end in self.closers:
                head.template_lists.append(head.end)
                head.end = self.closers[head.end] + 1
            elif is_name(text) or text in (b"decltype", b"typeof"):
                word = self._word(index, head, class_name)
                head.words.append(word)
                head.end, is_named = word.end, head.has_pointer
            elif text == b"[" and texts[head.end] == b"[" and index in self.closers:
                head.end = self.closers[index] + 1
            else:
                head.end = index
                return head

    def _word(self, start: int, head: Head, class_name: bytes) -> Word:
        texts, end = self.texts, start + 1
        text = texts[start]
        has_arguments = texts[end] == b"(" and end in self.closers
        looks_like_macro = _MACRO_NAME.fullmatch(text) or (has_arguments and text.isupper())
        if looks_like_macro and text != class_name and texts[end] not in (b"::", b"<"):
            # `int MAX(int a)` is a function, and in `BOOL (*ready)(void)` the brackets are not BOOL's.
            if has_arguments and (
                self.declares_pointer(end) or (head.words and self.declares_parameters(end))
            ):
                return Word(start, end)
            end = self.closers[end] + 1 if has_arguments else end
            return Word(start, end, True, bool(_ATTRIBUTE_NAME.search(text)), has_arguments)
        if has_arguments and not is_name(text):
            end = self.closers[end] + 1
        while True:
            if texts[end] == b"<" and end in self.closers:
                head.template_lists.append(end)
                end = self.closers[end] + 1
            elif texts[end] == b"::" and is_name(texts[end + 1]):
                end += 2
            else:
                return Word(start, end)

    def declares_parameters(self, opener: int) -> bool:
        """Whether what is in these brackets starts like a parameter, as an argument never does."""
        first, second = self.texts[opener + 1 : opener + 3]
        if first in BUILT_IN_TYPES or first in QUALIFIERS or first in TYPE_KEYWORDS:
            return second not in (b"(", b"{")
        return first == b")" or (is_name(first) and is_word(second))

    def names_constructor(self, word: Word, class_name: bytes) -> bool:
        """`A` inside that class, and `A::A` anywhere."""
        *scopes, name = self.texts[word.start : word.end]
        return self.texts[word.end] == b"(" and (name in scopes if scopes else name == class_name)

    def declares_pointer(self, opener: int) -> bool:
        """Whether these brackets are the first of `(*name)(…)` or `(CALLING_CONVENTION *name)(…)`."""
        if self.texts[opener] != b"(" or opener not in self.closers:
            return False
        is_followed = self.texts[self.closers[opener] + 1] in (b"(", b"[")
        return is_followed and b"*" in self.texts[opener + 1 : opener + 3]

    def surplus(self, head: Head, room: int) -> list[Word]:
        """The words that do not fit in `room`, chosen by how much like macros they look."""
        excess = len(head.words) - room
        if excess <= 0:
            return []
        plain = [word for word in head.words if not word.is_macro]
        # Macros in small letters exist too, but a built-in type, `a::b` or the last plain word is not one.
        doubtful = [word for word in plain[:-1] if word.end == word.start + 1]
        doubtful = [word for word in doubtful if is_name(self.texts[word.start])]
        macros = [word for word in head.words if word.is_macro]
        macros.sort(key=lambda word: (not word.is_attribute, not word.has_arguments))
        return (macros + doubtful)[:excess]

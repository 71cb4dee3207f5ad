"""Where one word stands in a file, and what it is there. Asked for when needed; never stored."""

import re
from collections.abc import Callable, Iterator
from contextvars import ContextVar

from tree_sitter import Node

from .facts import UNKNOWN, Chain, Mention
from .unparsed import as_written

# The word to look out for. Readers are made deep inside each language, which need not know of this.
WATCHED: ContextVar[bytes] = ContextVar("watched", default=b"")

_ACCESS_MARKS = (".", "?.", "->", "?->", "::", "&.")
_LOOK_BEHIND = 200


class Lookout:
    """Follows a walk, since only that knows which variables are local where the word stands."""

    def __init__(self, word: bytes) -> None:
        self._word = word
        self._expressions: dict[int, tuple[Node, Chain]] = {}  # those that end in the word, by their end

    def note(self, expression: Node, source: bytes, chain_of: Callable[[Node], Chain]) -> None:
        start, end = expression.byte_range
        if end in self._expressions or not source.endswith(self._word, start, end):
            return
        # Of the expressions that end here, such as `a or b.c`, `b.c` and `c`, the member access is meant.
        if _is_access(expression) or end - start <= len(self._word) + 1:
            self._expressions[end] = (expression, chain_of(expression))

    def mentions(self, root: Node, source: bytes) -> Iterator[Mention]:
        """Once the walk is over."""
        name, line, counted_to = self._word.decode(), 1, 0
        for match in whole(self._word).finditer(source):
            start, end = match.span()
            line, counted_to = line + source.count(b"\n", counted_to, start), start
            token = root.named_descendant_for_byte_range(start, end)
            if end in self._expressions:
                node, chain = self._expressions[end]
                is_bare = node.start_byte >= start - 1
                has_the_name = any(step.lstrip("@#$") == name for step in chain[-2:])
                if has_the_name or (chain == UNKNOWN and not is_bare):
                    yield Mention(line, "expression", chain)  # else it is a local variable
            elif token and "comment" in token.type:
                yield Mention(line, "comment", (name,))
            elif token and any(kind in token.type for kind in ("string", "heredoc", "text")):
                yield Mention(line, "string", (name,))
            elif not (token and _names_a_parameter(token)):
                yield Mention(line, "other", ending_at(source, start, name))


def whole(word: bytes) -> re.Pattern[bytes]:
    return re.compile(rb"(?<![\w\x80-\xff])" + re.escape(word) + rb"(?![\w\x80-\xff])")


def ending_at(source: bytes, start: int, name: str) -> Chain:
    """The name that starts there, with the qualifiers that are written before it."""
    return as_written(source[max(0, start - _LOOK_BEHIND) : start], name)


def _is_access(expression: Node) -> bool:
    tokens = expression.children
    return len(tokens) > 1 and tokens[-2].type in _ACCESS_MARKS and tokens[-1].child_count == 0


def _names_a_parameter(token: Node) -> bool:
    holder = token.parent
    while holder and holder.type.endswith(("declarator", "variable_name")):
        holder = holder.parent
    if holder is None or "param" not in holder.type or "type" in token.type:
        return False
    declared_type = holder.child_by_field_name("type")
    return not (declared_type and declared_type.start_byte <= token.start_byte < declared_type.end_byte)

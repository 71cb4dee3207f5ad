"""Finding the comment that documents a declaration, and taking its markers off."""

import re
from collections.abc import Collection, Iterator

from tree_sitter import Node

MAX_DOC = 4000

_LINE_MARKER = re.compile(r"^\s*(?://+[!<]?<?|#+:?)")
_BLOCK_OPENER = re.compile(r"^/\*+[!<]?")
_BLOCK_MARGIN = re.compile(r"^\s*\*(?!\*)")
_COMMENT_SIGN = re.compile(rb"//|\*/|#|=end")
_ANY_MARKER = re.compile(rb"//|/\*|#")
_LICENCE = (
    r"(?im)^[ \t*!-]*+(?:copyright\b.*(?:\(c\)|©|\d{4})|SPDX-License-Identifier|licen[sc]ed (?:under|to)\b"
    r"|permission is hereby granted|this (?:file|program|library) is (?:part of|free software))|\A@license"
)


def is_licence(text: str) -> bool:
    """Whether a comment is the legal notice of its file."""
    return re.search(_LICENCE, text) is not None


def clean(comment: str) -> str:
    """A comment's words, with their line breaks and relative indentation."""
    if comment.startswith("/*"):
        import textwrap  # it compiles several patterns, which a hook would feel

        first, *rest = _BLOCK_OPENER.sub("", comment.removesuffix("*/").rstrip("*")).split("\n")
        margin_off = "\n".join(_BLOCK_MARGIN.sub("", line) for line in rest)
        return f"{first.strip()}\n{textwrap.dedent(margin_off)}".strip()
    lines = (_LINE_MARKER.sub("", line).removeprefix(" ").rstrip() for line in comment.strip().split("\n"))
    return "\n".join(lines)


def above(node: Node, source: bytes, skipping: Collection[str]) -> str:
    """The comments that stand on their own lines directly above a node."""
    if not skipping and not _may_follow_comment(node, source):
        return ""
    found: list[str] = []
    below = node
    while below.prev_sibling is None and (parent := below.parent) and parent.start_byte == node.start_byte:
        below = parent  # a body with no braces starts at its first statement, after that one's comment
    while _follows_closely(sibling := below.prev_sibling, below, source):
        assert sibling is not None
        if sibling.type not in skipping:
            if "comment" not in sibling.type or not _starts_line(sibling, source):
                break
            text = _text(sibling, source)
            if (
                text.startswith("#!")
                or (text.startswith("//!") and sibling.type == "line_comment")
                or (found and text.startswith("/*"))
            ):
                break
            found.append(clean(text))
            if text.startswith("/*"):
                break
        below = sibling
    return "\n".join(reversed(found)).strip()[:MAX_DOC]


def beside(node: Node, source: bytes) -> str:
    if not _ANY_MARKER.search(source, node.end_byte, source.find(b"\n", node.end_byte - 1)):
        return ""
    sibling = node.next_sibling
    while sibling and sibling.type in (",", ";"):
        sibling = sibling.next_sibling
    if sibling and "comment" in sibling.type and b"\n" not in source[node.end_byte - 1 : sibling.start_byte]:
        return clean(_text(sibling, source)).strip()[:MAX_DOC]
    return ""


def within(node: Node, source: bytes, start: int, end: int) -> Iterator[Node]:
    """The comments between two offsets of a node, in order."""
    while marker := _ANY_MARKER.search(source, start, end):
        start = marker.end()
        found = node.descendant_for_byte_range(marker.start(), marker.end())
        if found and not found.is_named:
            found = found.parent  # some grammars make the marker a token of its own
        if found and "comment" in found.type:
            start = found.end_byte
            yield found


def _may_follow_comment(node: Node, source: bytes) -> bool:
    """A look at the text, which is far cheaper than finding a node's sibling."""
    line_start = node.start_byte - node.start_point[1]
    before = source[source.rfind(b"\n", 0, max(line_start - 1, 0)) + 1 : node.start_byte]
    return _COMMENT_SIGN.search(before) is not None


def _follows_closely(earlier: Node | None, later: Node, source: bytes) -> bool:
    # Some grammars count the line break as part of a comment, so look from its last byte on.
    return earlier is not None and source.count(b"\n", earlier.end_byte - 1, later.start_byte) <= 1


def _starts_line(node: Node, source: bytes) -> bool:
    return not source[node.start_byte - node.start_point[1] : node.start_byte].strip()


def _text(node: Node, source: bytes) -> str:
    return source[node.start_byte : node.end_byte].decode("utf-8", "replace")

"""Second tries at valid source that the grammar rejects: Flow, newer TypeScript, and some of JSX."""

import re

from tree_sitter import Node

from ..parsing import errors_in, parse

_IMPORTED_GENERIC = rb"""\bimport\(["'][\w@./-]++["']\)(?=[\w.]++[<\[])"""
_JSX_TEXT_HOLDERS = ("jsx_element", "string")
_TYPE_STAR = rb"(?<=export )type(?= \*)"
# A generic call signature that only a line break, and maybe comments, part from the type before it.
_UNSEPARATED_SIGNATURE = rb"(?<=[\w>\])}'])(\n(?:[ \t]*+(?:(?://|/?\*).*+)?\n){0,200}+)[ \t](?=[ \t]*+<)"


def best_tree(grammar: str, source: bytes) -> Node:
    """The least damaged tree to be had. Its offsets hold for the source as it was written."""
    root = parse(grammar, source)
    if not root.has_error:
        return root
    if (mended := _without_bare_ampersands(source, root)) != source:
        source, root = mended, min(root, parse(grammar, mended), key=_damage)
        if not root.has_error:
            return root
    if grammar == "javascript":
        return min(root, parse("tsx", source), key=_damage)  # most of Flow is valid TypeScript
    return min(root, parse(grammar, _in_older_typescript(source)), key=_damage)


def _damage(root: Node) -> int:
    """How many bytes the parser could not place. A token that it had to invent counts as one."""
    return sum(max(error.end_byte - error.start_byte, 1) for error in errors_in(root))


def _without_bare_ampersands(source: bytes, root: Node) -> bytes:
    """In JSX's text and attributes the grammar takes an `&` only as the start of an entity."""
    mended = bytearray(source)
    for error in errors_in(root):
        if error.parent and error.parent.type in _JSX_TEXT_HOLDERS:
            start, end = error.byte_range
            mended[start:end] = source[start:end].replace(b"&", b"+")
    return bytes(mended)


def _in_older_typescript(source: bytes) -> bytes:
    source = re.sub(_IMPORTED_GENERIC, lambda found: b"_" * len(found[0]), source)
    return re.sub(_UNSEPARATED_SIGNATURE, rb"\1;", re.sub(_TYPE_STAR, b"    ", source))

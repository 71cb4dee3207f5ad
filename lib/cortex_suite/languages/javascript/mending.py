"""Second tries at source that the grammar rejects, because it is half edited or because the grammar lags.

A mended text keeps every offset of the original, so its tree is read against what was really written.
"""

import re
from itertools import pairwise

from tree_sitter import Node

from ..parsing import first_error_line, parse

_IMPORTED_GENERIC = re.compile(rb"""\bimport\(["'][\w@./-]++["']\)(?=[\w.]++[<\[])""")
_TYPE_STAR = re.compile(rb"(?<=export )type(?= \*)")
_ENDS_A_TYPE = re.compile(rb"[\w>\])}]")
_STRING_OR_COMMENT = re.compile(rb"""//.*|"[^"]*+"|'[^']*+'|`[^`]*+`""")
_CLOSERS = {"{": b"}", "(": b")", "[": b"]"}


def best_tree(grammar: str, source: bytes) -> tuple[Node, int | None]:
    """The least damaged tree to be had, and the first line at which the source itself is at fault."""
    root = parse(grammar, source)
    if root.has_error and grammar == "javascript":
        root = min(root, parse("tsx", source), key=_damage)  # most of Flow is valid TypeScript
    elif root.has_error:
        source = _in_older_typescript(source)
        root = min(root, parse(grammar, source), key=_damage)
    if not root.has_error:
        return root, None
    finished = _without_unfinished_lines(source)
    second_try = parse(grammar, finished)
    closed = parse(grammar, finished + _missing_closers(second_try))
    return min(root, second_try, closed, key=_damage), first_error_line(root)


def _damage(root: Node) -> int:
    """How many bytes the parser could not place. A token that it had to invent counts as one."""
    damage, pending = 0, [root]
    while pending:
        node = pending.pop()
        if node.is_error or node.is_missing:
            damage += max(node.end_byte - node.start_byte, 1)
        else:
            pending += [child for child in node.children if child.has_error]
    return damage


def _code_lines(lines: list[bytes]) -> list[tuple[int, bytes]]:
    """Each line that has code, by its index, with no strings or comments that could mislead."""
    bare = (
        _STRING_OR_COMMENT.sub(lambda found: b"" if found[0][:1] == b"/" else b"_", line) for line in lines
    )
    return [
        (index, line.rstrip())
        for index, line in enumerate(bare)
        if line.strip() and not line.lstrip().startswith((b"/*", b"*"))
    ]


def _in_older_typescript(source: bytes) -> bytes:
    """Without `import("m").Box<T>`, `export type *`, and signatures that only a line break separates."""
    source = _IMPORTED_GENERIC.sub(lambda found: b"_" * len(found[0]), source)
    lines = _TYPE_STAR.sub(b"    ", source).split(b"\n")
    for (_, above), (index, line) in pairwise(_code_lines(lines)):
        if line[:1].isspace() and line.lstrip().startswith(b"<") and _ENDS_A_TYPE.match(above[-1:]):
            lines[index] = b";" + lines[index][1:]
    return b"\n".join(lines)


def _without_unfinished_lines(source: bytes) -> bytes:
    """Blank each line that opens a bracket when the next neither indents nor closes it."""
    lines = source.split(b"\n")
    for (index, line), (_, below) in pairwise([*_code_lines(lines), (0, b"")]):
        is_open = sum(map(line.count, b"{([")) > sum(map(line.count, b"})]"))
        step = _indent(below) - _indent(line)
        if is_open and (step < 0 or (step == 0 and not below.lstrip().startswith((b"}", b")", b"]")))):
            lines[index] = b" " * len(lines[index])
    return b"\n".join(lines)


def _indent(line: bytes) -> int:
    return len(line) - len(line.lstrip())


def _missing_closers(root: Node) -> bytes:
    """The brackets still open where the file ends, which the parser leaves loose in its last error."""
    last = root if root.is_error or not root.child_count else root.children[-1]
    owed: list[bytes] = []
    for token in last.children if last.is_error else ():
        if token.type in _CLOSERS:
            owed.append(_CLOSERS[token.type])
        elif owed and token.type.encode() == owed[-1]:
            owed.pop()
    return b"".join(reversed(owed))

"""C and C++, read without the headers and compiler flags that would give the preprocessor its meaning.

The grammar copes badly with directives and macros, so it is shown a copy of the file with those
blanked out. Offsets and lines stay the same, and all text is taken from the file as it was written.
Importing `declarations`, `expressions` and `statements` adds their rules.
"""

from tree_sitter import Node

from ..facts import Facts
from ..parsing import parse
from ..reader import Reader
from ..text import blank
from . import declarations, directives, expressions, macros, preprocessor, statements  # noqa: F401
from .docs import attach_docs
from .losses import first_loss
from .rules import rules


def read(source: bytes, suffix: str) -> Facts:
    file = preprocessor.split(source)
    # One grammar reads both languages, since a header does not say which of them it is written in.
    text = macros.disguise(file.code, file.tokens, is_c=suffix == ".c")
    reader = Reader(rules, "cpp", text.written)
    directives.record(file.directives, reader.facts)
    root = parse("cpp", text.parsable)
    facts = reader.read_tree(_without_runaway_bodies(root, text))
    facts.error_line = text.unclosed_line or first_loss(root, text.parsable, facts)
    attach_docs(facts.items, file.comments, source)
    return facts


def _without_runaway_bodies(root: Node, text: macros.Disguised) -> Node:
    """Recovering from an error, the parser may skip a brace, and so lose the class around a method.

    Giving up the calls in such a body is the smaller loss.
    """
    runaways = (
        [body for body in text.bodies if _runs_away(root, text.parsable, *body)] if root.has_error else []
    )
    if not runaways:
        return root
    emptied = bytearray(text.parsable)
    for start, end in runaways:
        blank(emptied, start + 1, end - 1)
    return parse("cpp", bytes(emptied))


def _runs_away(root: Node, parsable: bytes, start: int, end: int) -> bool:
    """Whether the tree lacks this body, through a fault of its own rather than an earlier one's."""
    found = root.descendant_for_byte_range(start, end)
    if found and found.byte_range == (start, end):
        return False
    return parse("cpp", b"void alone()" + parsable[start:end]).has_error

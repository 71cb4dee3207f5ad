"""Which of the parser's errors matter. Macros cause many in valid code, and most of those cost nothing."""

from itertools import pairwise

from tree_sitter import Node

from ..facts import Facts
from ..parsing import errors_in, first_error_line
from .tokens import is_name, scan_file

# What these hold defines no item.
_WITHOUT_ITEMS = ("compound_statement", "initializer_list", "parameter_list", "template_instantiation")


def first_loss(root: Node, parsable: bytes, facts: Facts) -> int | None:
    """The line of the first error that may have cost an item or a call."""
    if not root.has_error:
        return None
    lines = parsable.split(b"\n")
    recorded = {(call.line, call.name) for call in facts.calls}
    recorded |= {(item.line, item.name) for item in facts.items}
    for error in errors_in(root):
        rows = range(error.start_point[0], min(error.end_point[0] + 1, len(lines)))
        called = ((row + 1, name) for row in rows for name in _called_names(lines[row]))
        if _may_hide_item(error, parsable) or not recorded.issuperset(called):
            return first_error_line(error)
    return None


def _may_hide_item(error: Node, parsable: bytes) -> bool:
    skipped = parsable[error.start_byte : error.end_byte]
    if error.type == "}" or b"{" in skipped or b"}" in skipped:
        return True  # what follows may have ended up in the wrong scope
    holder = error.parent
    while holder and holder.type not in _WITHOUT_ITEMS:
        holder = holder.parent
    return holder is None and any(is_name(token.text) for token in scan_file(skipped))


def _called_names(line: bytes) -> list[str]:
    pairs = pairwise(token.text for token in scan_file(line))
    return [name.decode("utf-8", "replace") for name, after in pairs if after == b"(" and is_name(name)]

"""Whether an import runs as its file loads. Only such imports can make a harmful cycle."""

from tree_sitter import Node

from ..facts import Facts
from ..nodes import child_of_type
from .syntax import FUNCTION_DECLARATIONS, FUNCTIONS

_RUN_LATER = (*FUNCTIONS, *FUNCTION_DECLARATIONS, "class_body", "method_definition")
_NAMES = ("identifier", "shorthand_property_identifier", "type_identifier")
_IMPORTING = ("import_specifier", "import_clause", "namespace_import", "import_require_clause")
_INSIDE_TYPES = ("nested_type_identifier", "type_query")


def is_marked_as_type(node: Node) -> bool:
    """`import type`, `export type`, `{ type A }` and Flow's `import typeof`."""
    return child_of_type(node, "type", "typeof") is not None


def runs_at_load(call: Node) -> bool:
    """Of a `require()` or an `import()`. The file does not wait for the second unless it says so."""
    holder = call.parent
    if child_of_type(call, "import") and not (holder and holder.type == "await_expression"):
        return False
    while holder and (holder.type not in _RUN_LATER or _is_called_at_once(holder)):
        holder = holder.parent
    return holder is None


def _is_called_at_once(function: Node) -> bool:
    """`(function () {…})()`, also with `.call(this)`."""
    while (holder := function.parent) and holder.type in ("parenthesized_expression", "member_expression"):
        function = holder
    return holder is not None and holder.child_by_field_name("function") == function


def erase_types(facts: Facts, root: Node, source: bytes) -> None:
    """TypeScript's compiler drops the import of a name that the file uses only as a type."""
    for number, each in enumerate(facts.imports):
        is_used_here = each.is_eager and each.alias and not each.exported
        if is_used_here and _is_only_a_type(each.alias.encode(), root, source):
            facts.imports[number] = each._replace(is_eager=False)


def _is_only_a_type(name: bytes, root: Node, source: bytes) -> bool:
    """Not a name that is never used, since some settings keep its import."""
    is_used, end = False, 0
    while (start := source.find(name, end)) >= 0:
        end = start + len(name)
        token = root.descendant_for_byte_range(start, end)
        if token and token.type in _NAMES and token.byte_range == (start, end):
            if token.type == "type_identifier":
                is_used = True
            elif (holder := token.parent) and holder.type not in _IMPORTING:
                if holder.type not in _INSIDE_TYPES:
                    return False
                is_used = True
    return is_used

"""How hard each function of a file is to follow. A function inside another is measured by itself."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ...bridges import syntax
from .project import File, line_of

if TYPE_CHECKING:
    from ...bridges.syntax import Node

FUNCTIONS = syntax.FUNCTIONS | {
    "generator_function",
    "generator_function_declaration",
    "accessor_declaration",
}
IFS = frozenset({"if_statement", "if_expression", "if", "unless", "if_modifier", "unless_modifier"})
CATCHES = frozenset({"catch_clause", "except_clause", "rescue"})
_LOOPS = frozenset(
    {
        "for_statement",
        "for_in_statement",
        "foreach_statement",
        "enhanced_for_statement",
        "for_range_loop",
        "for",
    }
    | {
        "for_expression",
        "while_statement",
        "while_expression",
        "while",
        "until",
        "do_statement",
        "loop_expression",
    }
)
_SWITCHES = frozenset(
    {"switch_statement", "switch_expression", "expression_switch_statement", "type_switch_statement"}
    | {"select_statement", "match_statement", "match_expression", "case", "case_match"}
)
_NESTING = IFS | CATCHES | _LOOPS | syntax.CONDITIONALS
# They cost one and nest nothing: the cases of a switch are read one at a time.
_FLAT_BRANCHES = _SWITCHES | frozenset({"elif_clause", "elsif", "else_if_clause"})
_BLOCKS = frozenset(
    {"block", "statement_block", "compound_statement", "statement_list", "constructor_body", "body_statement"}
    | {"then", "else"}
)
_LOGICAL = frozenset({"&&", "||", "and", "or"})
_BRANCH_WORD = re.compile(r"\b(?:if|unless|elif|elsif|for|foreach|while|switch|match|case|catch)\b|\s\?\s")
MAX_COMPLEXITY = 45
_DEPTH_OF_A_CHECKLIST = 2  # many branches, but none that has to be kept in mind
_FEWEST_BRANCHES = 6  # with fewer in its whole file, no function can reach a threshold


@dataclass
class Measures:
    line: int
    length: int  # in lines
    complexity: int = 0  # cognitive: a branch costs one, and one more for each branch around it
    statements: int = 0  # outside switches
    depth: int = 0

    @property
    def is_complex(self) -> bool:
        return self.complexity > MAX_COMPLEXITY and self.depth > _DEPTH_OF_A_CHECKLIST


def measures_in(file: File) -> list[Measures]:
    if len(_BRANCH_WORD.findall(file.text)) < _FEWEST_BRANCHES:
        return []
    # What the parser had to guess at may have swallowed the functions after it.
    return [_measure(node) for node in file.nodes(FUNCTIONS) if not node.has_error]


def _measure(function: Node) -> Measures:
    line = line_of(syntax.field(function, "name", "declarator") or function)
    found = Measures(line, function.end_point[0] + 2 - line)
    pending = [(child, function, 0, False) for child in function.named_children]
    while pending:
        node, parent, depth, is_in_switch = pending.pop()
        if node.type in FUNCTIONS or node.type.startswith("jsx_") or _passes_error_on(node):
            continue
        if node.type in _BLOCKS and not is_in_switch:
            found.statements += len(syntax.parts(node))
        elif node.type in _FLAT_BRANCHES or _is_else_if(node, parent) or _starts_logic(node, parent):
            found.complexity += 1
        elif node.type in _NESTING:
            depth += 1
            found.complexity += depth
            found.depth = max(found.depth, depth)
        is_in_switch = is_in_switch or node.type in _SWITCHES
        pending += [(child, node, depth, is_in_switch) for child in node.named_children]
    return found


def _is_else_if(node: Node, parent: Node) -> bool:
    is_alternative = parent.type == "else_clause" or syntax.field(parent, "alternative") == node
    return is_alternative and (node.type in IFS or node.type in syntax.CONDITIONALS)


def _starts_logic(node: Node, parent: Node) -> bool:
    """`a and b and c` is one thought."""
    if node.type not in syntax.OPERATIONS:
        return False
    operator = syntax.text(syntax.field(node, "operator"))
    return operator in _LOGICAL and operator != syntax.text(syntax.field(parent, "operator"))


def _passes_error_on(node: Node) -> bool:
    """Go's `if err != nil` is what other languages do without a word."""
    return node.type == "if_statement" and syntax.text(syntax.field(node, "condition")) == "err != nil"

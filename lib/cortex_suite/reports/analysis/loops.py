"""N+1: a loop over a collection that asks an ORM for a row for each of its members.

SQL that is written out in a loop is left alone: in real code it was always meant so.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from ...bridges import syntax
from .functions import FUNCTIONS
from .patterns import any_of
from .project import File, line_of
from .rules import Finding

if TYPE_CHECKING:
    from ...bridges.syntax import Node

# How the common ORMs are asked for a row.
ORM_READ = any_of(
    r"\b[A-Z]\w+\.objects\.get\(",  # Django
    r"\b[A-Z]\w+\.query\.(?:get|filter_by|filter)\(|\bsession\.(?:query|get)\([A-Z]",  # SQLAlchemy
    r"\b[A-Z]\w+(?:\.|::)(?:find_by!?|findOrFail|firstWhere|findByPk|findById|findOne)\(",  # active records
    r"(?:[rR]epo(?:sitory)?|Dao)(?:\.|->)(?:[fF]ind|[gG]etBy)\w*\(",  # repositories
    r"\.(?:findUnique|findFirst|findMany)\(",  # Prisma
    r"\b_?(?:db|dbContext|context)\.[A-Z]\w+\.(?:Find|First|Single)\w*\(",  # Entity Framework
)
_FIND = re.compile(r"\b[A-Z][a-z]\w+(?:\.|::)find\(")
_FIND_IS_A_QUERY = ("ruby", "php")
_MAY_READ = re.compile(r"(?i)query|get|fi(?:nd|lter|rst)|single")
_LOOPS = frozenset(
    {"for_statement", "for_in_statement", "foreach_statement", "enhanced_for_statement"}
    | {"for_range_loop", "for_expression"}
)
_ITERATORS = frozenset({"each", "map", "forEach", "find_each", "flat_map"})
_FEW_ROUNDS = re.compile(r"(?i:batch|chunk|slice)|\brange\(|\b(?:in|of|range) [\[(]|^[\[%]|\b[A-Z_]{4,}\b")
_RUNS_RARELY = re.compile(r"(?i)(?:^|/)(?:scripts?|tasks|commands?|management|console|cli|tools)[/.]|\.rake$")
_USED_NAME = re.compile(r"(?<![\w.])\w+\b(?!\s*[=:]\s*[^=])")
_NAME_WITH_MEMBER = re.compile(r"(?<![\w.])\w+(?=\.\w|->|\[)")
_OVER_IDS = re.compile(r"(?:\b|_)ids\b|[a-z]Ids\b")
_KEYWORDS = {"for", "in", "of", "self", "this", "var", "const", "await"}


def reads_in(file: File) -> Iterator[Finding]:
    reads = [ORM_READ, _FIND] if file.family in _FIND_IS_A_QUERY else [ORM_READ]
    if _RUNS_RARELY.search(file.path) or not any(each.search(file.text) for each in reads):
        return
    reported = set()
    for node, call in file.calls():
        if not _MAY_READ.search(call.name):
            continue
        arguments = syntax.text(syntax.field(node, "arguments"))
        opening = syntax.text(node).removesuffix(arguments) + arguments[:2]
        if any(each.search(opening) for each in reads) and (found := _loop_around(file, node)):
            loop, head = found
            if loop not in reported and _varies(head, arguments):
                reported.add(loop)
                what = f"one query for each round of the loop at line {line_of(loop)}"
                yield file.finding("DB-006", line_of(node), what)


def _loop_around(file: File, call: Node) -> tuple[Node, str] | None:
    """The nearest loop over a collection that has the call in its body, and the source of its head."""
    for node in syntax.ancestors(call):
        is_callback = node.type in FUNCTIONS or (file.family == "ruby" and node.type in ("do_block", "block"))
        body = syntax.field(node, "body")
        if not (body and syntax.contains(body, call) and (is_callback or node.type in _LOOPS)):
            continue
        taker = file.call_taking(node) if is_callback else None
        # Java's `map` is as often that of an Optional.
        if is_callback and not (
            taker and taker.name in _ITERATORS and (file.family, taker.name) != ("java", "map")
        ):
            return None
        whole = taker.node if taker and taker.node else node
        return whole, syntax.text(whole).partition(syntax.text(body))[0]
    return None


def _varies(loop_head: str, arguments: str) -> bool:
    """Whether the loop runs over rows or their ids, as it does when there may be many."""
    names = set(re.findall(r"\w+", loop_head)) - _KEYWORDS
    used = _USED_NAME if _OVER_IDS.search(loop_head) else _NAME_WITH_MEMBER
    return not _FEW_ROUNDS.search(loop_head) and not names.isdisjoint(used.findall(arguments))

"""SQL in a program's strings, and the values that are spliced into it."""

import re
from collections.abc import Iterator

from ...bridges import syntax
from . import strings
from .project import File, line_of
from .roles import is_migration
from .rules import Finding
from .strings import Built

MENTIONS_SQL = re.compile(
    r"\b(?:SELECT|WHERE|INSERT INTO|DELETE FROM)\b|\bselect [\w*][^\n]{0,200} from "
    r"|\b(?:insert into|delete from|update \w+ set) |(?:\.where|whereRaw)\(\s*[\"'`]"
)
# In small letters it takes more to tell SQL from a sentence.
_STATEMENT = re.compile(
    r"[\s(]*+(?:(?:SELECT|WITH|WHERE|AND|OR|ORDER BY)\s|(?is:"
    r"select\s.{1,2000}?\sfrom\s++\S++\s*+(?:$|\w*\s*(?:where|join|left|inner|order|group|limit|with)\b)"
    r"|insert\s+(?:or \w+ )?into\s+\S+\s*(?:\(|values|select)"
    r"|update\s+\S+\s+set\s|delete\s+from\s+\S+\s+where))"
)
_TAKES_A_CONDITION = re.compile(r"where|whereRaw|andWhere|orWhere|having")
_BINDS_BY_ITSELF = re.compile(r"Interpolated|\b(?:FromSql|ExecuteSql|SqlQuery)(?:Async)?\b")


def queries_in(file: File) -> list[Built]:
    if not (file.indexed and MENTIONS_SQL.search(file.text)):
        return []
    return [
        each
        for each in strings.built_in(file)
        if _STATEMENT.match(each.text) or _TAKES_A_CONDITION.fullmatch(_taker(file, each))
    ]


def _taker(file: File, built: Built) -> str:
    """The name of the call that has it as its first argument. Later ones are the values to bind."""
    call = file.call_taking(built.node)
    arguments = syntax.parts(syntax.field(call.node, "arguments")) if call and call.node else []
    return call.name if call and arguments and syntax.contains(arguments[0], built.node) else ""


def injections(file: File) -> Iterator[Finding]:
    for query in [] if is_migration(file.path) else queries_in(file):
        is_tagged = query.node.parent and query.node.parent.type == "call_expression"  # sql`… ${id}`
        if is_tagged or _BINDS_BY_ITSELF.search(_taker(file, query)):
            continue
        if any(strings.is_input(strings.origins(file, value, query.node)) for value in query.values):
            yield file.finding("SEC-007", line_of(query.node), "a request's value becomes part of the SQL")

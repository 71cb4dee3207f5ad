"""SQL in a program's strings, and the values that are spliced into it."""

import re
from collections.abc import Iterator

from ...bridges import syntax
from ...bridges.halves import HOLE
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
_COMPARES = re.compile(r"(?i)(?:[=<>]|\slike)\s*(?:N?'%?)?$")
_OPENS_A_LISTED_TEXT = re.compile(r"[(,]\s*N?'$")
_CONTINUES_A_NAME = re.compile(r"[\w.]")
_NUMERIC = re.compile(
    r"(?i)\b(?:u?int\d*|integer|long|[iu](?:32|64|size)|number|float\d*|bool(?:ean)?|guid|uuid)\b"
)
_FIRST_NAME = re.compile(r"^(?:str\(|[&$])?(\w+)")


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


def spliced(file: File) -> Iterator[Finding]:
    """SEC-007 where a client's input reaches the SQL, else DB-007 where a value should have been bound."""
    for query in [] if is_migration(file.path) else queries_in(file):
        is_tagged = query.node.parent and query.node.parent.type == "call_expression"  # sql`… ${id}`
        if is_tagged or _BINDS_BY_ITSELF.search(_taker(file, query)):
            continue
        sources = [strings.origins(file, value, query.node) for value in query.values]
        pieces = query.text.split(HOLE)
        if any(map(strings.is_input, sources)):
            yield file.finding("SEC-007", line_of(query.node), "a request's value becomes part of the SQL")
            continue
        for before, after, origins in zip(pieces, pieces[1:], sources, strict=False):
            if _stands_for_a_value(before, after, query.text) and _comes_from_a_caller(origins, query):
                yield file.finding("DB-007", line_of(query.node), "an argument is written into the SQL")
                break


def _stands_for_a_value(before: str, after: str, sql: str) -> bool:
    """The name of a table or a column cannot be bound."""
    is_inserted = "values" in sql.lower() and _OPENS_A_LISTED_TEXT.search(before)
    return bool(is_inserted or _COMPARES.search(before)) and not _CONTINUES_A_NAME.match(after)


def _comes_from_a_caller(origins: list[str], query: Built) -> bool:
    """What a function computes for itself is under its control, and a number can hold no SQL."""
    function = strings.function_around(query.node)
    if function is None or any(map(strings.MADE_SAFE.search, origins)):
        return False
    texts = (each for each in syntax.parameters(function) if not _NUMERIC.search(syntax.text(each)))
    names = {name for each in texts for name in syntax.declared_names(each)}
    return not names.isdisjoint(_FIRST_NAME.findall(origins[-1]))

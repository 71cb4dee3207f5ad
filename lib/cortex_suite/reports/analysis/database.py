"""Database: keys and indexes in schemas and migrations, and how programs query."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator

from . import queries, tables
from .project import File, Project, line_of
from .roles import is_migration
from .rules import Finding

_OLD_TYPE = re.compile(
    r"(?i)[(,]\s*(?!select\b)\[?\w+\]?[ \t]+\[?(?:ntext|image)\b\]?(?=\s*(?:null|not null|[,)]))"
)
_NOLOCK = re.compile(r"(?i)\(\s*nolock\s*[,)]")
_BROAD_GRANT = re.compile(
    r"(?i)\bgrant\s+(?:all\b[\w\s]{0,20}\*\.\*|(?:all|insert|update|delete)\b[^;]{0,200}\bto\s+public\b)"
)
_IN_SQL = (
    ("DB-003", _OLD_TYPE, "a column of type ntext or image"),
    ("DB-008", _NOLOCK, "reads without locks"),
    ("DB-010", _BROAD_GRANT, "grants on every database, or to everybody"),
)
_STAR_OVER_JOIN = re.compile(r"(?is)\s*select\s+\*\s+from\s[^()]*\bjoin\b")

_NEEDS_NO_KEY = re.compile(r"version|migration|te?mp|backup|staging|(?:^|_)(?:old|logs?)$")
_MIGRATIONS_FOLDER = re.compile(r"(?i).*\b(?>\w*?migrat)\w++/")


def is_used_by(file: File) -> bool:
    """The category counts towards the score only where there is SQL or a schema to judge."""
    patterns = (queries.MENTIONS_SQL, tables.MENTIONS_DDL)
    is_schema = tables.is_sql(file.path) or file.path.endswith("schema.rb")
    return is_schema or bool(file.indexed and any(pattern.search(file.text) for pattern in patterns))


def in_file(file: File) -> Iterator[Finding]:
    in_strings = [(line_of(each.node), each.text) for each in queries.queries_in(file)]
    for line, sql in dict.fromkeys([*tables.sql_in(file), *in_strings]):
        for rule_id, pattern, what in _IN_SQL:
            if found := pattern.search(sql):
                yield file.finding(rule_id, line + sql.count("\n", 0, found.end()), what)
    if not is_migration(file.path):
        for line, sql in in_strings:
            if _STAR_OVER_JOIN.match(sql):
                yield file.finding("DB-005", line, "takes every column of several tables")


def in_project(project: Project) -> Iterator[Finding]:
    schemas: defaultdict[str, tables.Schema] = defaultdict(tables.Schema)
    for path in sorted(project.own, key=_in_running_order):
        if tables.is_sql(path) or path in project.snapshot.files:
            file = project.file(path)
            if tables.MENTIONS_DDL.search(file.text) or path.endswith("schema.rb"):
                migrations = _MIGRATIONS_FOLDER.match(path)
                schemas[migrations[0] if migrations else posixpath.dirname(path)].read(file)
    for schema in schemas.values():
        for name, table in schema.tables.items():
            if table.has_ids and not (table.has_key or _NEEDS_NO_KEY.search(name)):
                yield Finding("DB-001", table.path, table.line, name, f"{name} has no primary or unique key")
            for column, (path, line) in table.foreign_keys.items():
                if column not in table.indexed and not schema.indexes_foreign_keys:
                    yield Finding(
                        "DB-004", path, line, f"{name}.{column}", f"no index starts with {name}.{column}"
                    )


def _in_running_order(path: str) -> str:
    """V2 runs before V10."""
    return re.sub(r"\d+", lambda number: number[0].zfill(20), path)

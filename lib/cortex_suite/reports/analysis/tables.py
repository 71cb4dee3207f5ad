"""The tables that a project's schemas and migrations leave behind, with their keys and indexes."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from ...bridges.halves import HOLE
from . import strings
from .patterns import blanked
from .project import File, line_of

_NAME = r"""(?:[\w"`\[\]]+\.)*["`\[]?(\w+)["`\]]?"""
_COLUMN = r"""\(\s*["`\[]?(\w+)"""  # the first in a list
MENTIONS_DDL = re.compile(r"(?i)\b(?:create|alter|drop) (?:table|(?:unique )?index)\b")
_STARTS_A_STATEMENT = re.compile(r"(?i)\b(?=(?:create|alter|drop)\s+(?:\w+\s+){0,2}?(?:table|index)\b)|;")
_CREATE = re.compile(rf"(?i)create\s+table\s+(?:if\s+not\s+exists\s+)?{_NAME}\s*\(")
_ALTER = re.compile(rf"(?i)alter\s+table\s+(?:if\s+exists\s+)?(?:only\s+)?{_NAME}\s")
_DROP = re.compile(rf"(?i)drop\s+table\s+(?:if\s+exists\s+)?{_NAME}")
_INDEX = re.compile(
    rf"(?is)create\s+(unique\s+)?(?:\w+\s+)?index\b.*?\bon\s+(?:only\s+)?{_NAME}[\w\s]*{_COLUMN}"
)
_KEY = re.compile(
    rf"""(?i)(?:^|\s)(primary\s+key|unique|^(?:key|index)(?!\s+n?(?:var)?char))\b[\w\s"`]{{0,200}}+{_COLUMN}"""
)
_FOREIGN_KEY = re.compile(rf"(?i)\bforeign\s+key[\w\s]{{0,200}}+{_COLUMN}")
_OPTIONAL = re.compile(r"(?i)on\s+delete\s+set\s+null|on_delete: :nullify")
_LAST_EDITOR = re.compile(r"(?:modified|updated|edited|changed|deleted)_?by")
_DEFINITION = re.compile(rf"(?i)(?:add\s+)?(?:column\s+)?(?:if\s+not\s+exists\s+)?{_NAME}")
_ID_COLUMN = re.compile(r"(?i:^id|_id)$|[a-z]I[dD]$")
_RENAME = re.compile(rf"(?i)rename\s+to\s+{_NAME}")
_COLUMN_GONE = re.compile(rf"(?i)(?:drop|rename)\s+(?:column\s+)?(?:if\s+exists\s+)?{_NAME}")
_COMMENT = re.compile(r"--[^\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)
_COMMENT_OR_TEXT = re.compile(rf"{_COMMENT.pattern}|'[^'\n]*'", re.DOTALL)
_UNDOING_FILE = re.compile(r"(?i)(?:^|[/._-])(?:down|rollback|undo)\.sql$")
_UNDOING_PART = re.compile(
    r"(?i)-- ?(?:\+goose |\+migrate |migrate:)down|\b(?:def|function|void|async|func) down(?:grade)?\b"
)
_IN_A_WAREHOUSE = re.compile(
    r"(?i)MergeTree|partitioned by|stored as|distkey|sortkey|cluster by"
)  # no keys there
# These databases index a foreign key by themselves.
_INDEXES_FOREIGN_KEYS = re.compile(r"(?i)mysql|mariadb|hsqldb|\bh2\b|auto_increment|\bengine\s*=|\butf8mb4")

_RAILS_TABLE = re.compile(r'(?ms)^  create_table "(\w++)"([^\n]*+)((?:(?!^  create_table).)*?)^  end')
_RAILS_INDEX = re.compile(r't\.index \["(\w+)"([^\n]*)')
_RAILS_FOREIGN_KEY = re.compile(r'add_foreign_key "(\w+)", "(\w+)"(?:, column: "(\w+)")?.*')


@dataclass
class Table:
    path: str
    line: int
    has_key: bool = False
    has_ids: bool = False  # its rows are things, or links between them
    indexed: set[str] = field(default_factory=set)  # the columns that an index starts with
    foreign_keys: dict[str, tuple[str, int]] = field(default_factory=dict)  # column -> path and line

    def refer(self, column: str, definition: str, place: tuple[str, int]) -> None:
        """A pointer to an avatar or to the last editor is followed from its row, and seldom searched by."""
        if not (_OPTIONAL.search(definition) or _LAST_EDITOR.search(column)):
            self.foreign_keys[column] = place


class Schema:
    """Files are read in the order in which they would run."""

    def __init__(self) -> None:
        self.tables: dict[str, Table] = {}
        self.indexes_foreign_keys = False

    def read(self, file: File) -> None:
        self.indexes_foreign_keys |= bool(
            _INDEXES_FOREIGN_KEYS.search(f"{file.path} {_COMMENT.sub('', file.text)}")
        )
        if file.path.endswith("schema.rb"):
            self._read_rails(file)
        for line, sql in sql_in(file):
            for statement in _STARTS_A_STATEMENT.split(sql):
                self._apply(statement, file.path, line)
                line += statement.count("\n")

    def _apply(self, statement: str, path: str, line: int) -> None:
        if created := _CREATE.match(statement):
            # What a program splices in may be the key.
            has_key = HOLE in statement or bool(_IN_A_WAREHOUSE.search(statement))
            self.tables.setdefault(created[1].lower(), Table(path, line, has_key))
        if head := created or _ALTER.match(statement):
            for start, clause in _clauses(statement, head.end()):
                self._change(head[1].lower(), clause, (path, line + statement.count("\n", 0, start)))
        elif dropped := _DROP.match(statement):
            self.tables.pop(dropped[1].lower(), None)
        elif (index := _INDEX.match(statement)) and (table := self.tables.get(index[2].lower())):
            table.has_key |= bool(index[1])
            table.indexed.add(index[3].lower())

    def _change(self, name: str, clause: str, place: tuple[str, int]) -> None:
        table, words = self.tables.get(name), clause.lower().split()
        if table is None:
            return
        if renamed := _RENAME.match(clause):
            self.tables[renamed[1].lower()] = self.tables.pop(name)
        elif gone := _COLUMN_GONE.match(clause):
            table.foreign_keys.pop(gone[1].lower(), None)
        elif foreign := _FOREIGN_KEY.search(clause):
            table.refer(foreign[1].lower(), clause, place)
        elif "references" not in words and (key := _KEY.search(clause)):
            table.has_key |= key[1].lower() not in ("key", "index")
            table.indexed.add(key[2].lower())
        elif column := _DEFINITION.match(clause):
            table.has_ids |= bool(_ID_COLUMN.search(column[1]))
            if {"primary", "unique", "like"}.intersection(words):  # LIKE copies another table's
                table.has_key = True
                table.indexed.add(column[1].lower())
            if "references" in words:
                table.refer(column[1].lower(), clause, place)

    def _read_rails(self, file: File) -> None:
        for found in _RAILS_TABLE.finditer(file.text):
            name, options, body = found.groups()
            indexes = _RAILS_INDEX.findall(body)
            has_key = "id: false" not in options or any("unique: true" in rest for _, rest in indexes)
            indexed = {column for column, _ in indexes} | set(re.findall(r'primary_key: \[?"(\w+)', options))
            # Before Rails 5 the indexes stood outside the table's block.
            indexed |= set(re.findall(rf'add_index "{name}", \["(\w+)"', file.text))
            line, has_ids = file.line_at(found.start()), '_id"' in body
            self.tables[name] = Table(file.path, line, has_key, has_ids, indexed)
        for found in _RAILS_FOREIGN_KEY.finditer(file.text):
            column = found[3] or re.sub(r"ies$", "y", found[2]).removesuffix("s") + "_id"
            if found[1] in self.tables and f'"{column}"' in file.text:
                self.tables[found[1]].refer(column, found[0], (file.path, file.line_at(found.start())))


def sql_in(file: File) -> Iterator[tuple[int, str]]:
    """What an SQL file or a program's strings do to a schema, each piece with its line."""
    undoing = _UNDOING_PART.search(file.text)
    end = undoing.start() if undoing else len(file.text)
    if file.indexed and MENTIONS_DDL.search(file.text):
        for each in strings.built_in(file):
            line = line_of(each.node)
            if MENTIONS_DDL.search(each.text) and not (undoing and line >= file.line_at(end)):
                yield line, _COMMENT_OR_TEXT.sub(blanked, each.text)
    elif is_sql(file.path) and not _UNDOING_FILE.search(file.path):
        yield 1, _COMMENT_OR_TEXT.sub(blanked, file.text[:end])


def is_sql(path: str) -> bool:
    return path.lower().endswith(".sql")


def _clauses(statement: str, start: int) -> Iterator[tuple[int, str]]:
    """What stands between the commas of a list, each with its offset."""
    depth = 0
    for mark in re.compile(r"[(),]|\Z").finditer(statement, start):
        depth += {"(": 1, ")": -1}.get(mark[0], 0)
        if depth < 0 or not mark[0] or (mark[0] == "," and depth == 0):
            clause = statement[start : mark.start()].lstrip()
            yield mark.start() - len(clause), clause
            start = mark.end()
        if depth < 0:
            return

"""The index as it would be if a few files had another text. Nothing is walked, and nothing is written."""

import os
import sqlite3
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property

from ..core.workspace import Workspace
from ..languages.facts import Facts, Unreadable
from . import glance, rows, schema
from .root import Root
from .snapshot import Snapshot
from .tree import FIRST_UNSTORED_ID, SourceFile, Tree, steps_to

_FACT_TABLES = ("items", "imports", "calls")
_FILES = "SELECT id, path, language, error_line, generated, hash, size FROM files WHERE skipped IS NULL"


class Version:
    """One text of a file."""

    def __init__(self, path: str, text: str) -> None:
        self.path = path
        self.text = text
        self.hash = rows.hash_of(text.encode("utf-8", "replace"))

    @cached_property
    def facts(self) -> Facts:
        """Raises Unreadable."""
        from ..languages.extract import extract

        return extract(self.path, self.text.encode("utf-8", "replace"))


class Supposed(Snapshot):
    """A version is parsed only if it is not the one that was indexed.

    It then gets an id of its own, so the stored facts of its file are ignored like those of any file that a
    snapshot lacks. Its own are added by views that only this connection has.
    """

    def __init__(
        self, workspace: Workspace, versions: Sequence[Version] = (), stored: "Supposed | None" = None
    ) -> None:
        """With `stored`, the two share the objects for all the other files."""
        root = Root.at(workspace.root, include_private=True)
        db = glance.connect(workspace) if glance.has_index(workspace) else schema.empty_index()
        db.execute("PRAGMA temp_store = MEMORY")
        db.execute("BEGIN")
        tree = stored._tree.copy() if stored else _stored_tree(db, root)
        files = tree.files
        unknown = [each for each in versions if each.path not in files or files[each.path].hash != each.hash]
        self._with_the_same_paths = stored if all(each.path in files for each in unknown) else None
        for file_id, each in enumerate(unknown, start=FIRST_UNSTORED_ID):
            language, error_line = each.facts.language, each.facts.error_line
            file = SourceFile(
                file_id, each.path, language, root, error_line, False, each.hash, len(each.text)
            )
            tree.put_files({each.path: file})
        super().__init__(db, workspace, [root], tree, [])
        self._versions = {each.path: each for each in versions}
        self._unknown = unknown
        if unknown:
            self._lay_over()

    def supposing(self, *versions: Version) -> "Supposed":
        """Raises Unreadable."""
        return Supposed(self.workspace, versions, self)

    def _lay_over(self) -> None:
        for table in _FACT_TABLES:
            self._db.execute(f"CREATE TEMP TABLE own_{table} AS SELECT * FROM main.{table} WHERE 0")
            self._db.execute(
                f"CREATE TEMP VIEW {table} AS SELECT * FROM main.{table} UNION ALL SELECT * FROM own_{table}"
            )
        for version in self._unknown:
            first_id, _ = schema.id_range(self.files[version.path].id)
            for table, table_rows in rows.fact_rows(version.facts).items():
                marks = ", ?" * len(schema.FACT_COLUMNS[table].split(","))
                numbered = ((first_id + row[0], *row[1:]) for row in table_rows)
                self._db.executemany(f"INSERT INTO own_{table} VALUES (?{marks})", numbered)

    def lines_at(self, path: str) -> list[str]:
        version = self._versions.get(path)
        return version.text.split("\n") if version else super().lines_at(path)

    def files_with(self, word: str) -> list[SourceFile]:
        supposed = [self.files[each.path] for each in self._unknown if word.lower() in each.text.lower()]
        return super().files_with(word) + supposed

    def python_folders_with(self, step: str) -> set[str]:
        return (self._with_the_same_paths or self)._python_steps.get(step, set())

    @cached_property
    def _python_steps(self) -> dict[str, set[str]]:
        """It sees no edits, so it can do without a tally's account of each file."""
        modules = [file for file in self._by_id.values() if file.language == "python"]
        steps = [(file.stem, file.path.rpartition("/")[0]) for file in modules]
        for folder in dict.fromkeys(folder for _, folder in steps):
            steps += steps_to(folder)
        folders = defaultdict(set)
        for step, folder in steps:
            folders[step].add(folder)
        return folders

    def project_files(self, ending: str) -> dict[str, str]:
        return {path: text for path, text in super().project_files(ending).items() if self.exists(path)}

    def is_behind(self, path: str) -> bool:
        """The file is new to the index, or has changed or gone since it was indexed."""
        if path in self._versions:
            return False
        with suppress(KeyError, Unreadable):
            return self.files[path].hash != rows.hash_of(
                rows.read_source(os.path.join(self.workspace.root, path))
            )
        return True

    def close(self) -> None:
        self._db.close()


def _stored_tree(db: sqlite3.Connection, root: Root) -> Tree:
    files = [
        SourceFile(file_id, path, language, root, error_line, is_generated, digest, size)
        for file_id, path, language, error_line, is_generated, digest, size in db.execute(_FILES)
    ]
    return Tree(files, [path for (path,) in db.execute("SELECT path FROM project_files")])

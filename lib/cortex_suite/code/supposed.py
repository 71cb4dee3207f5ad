"""The index as it would be if a few files had another text. Nothing is walked, and nothing is written."""

import os
from contextlib import suppress

from ..core.workspace import Workspace
from ..languages.facts import Facts
from . import glance, rows, schema
from .roots import Root
from .snapshot import Snapshot, SourceFile

_FACT_TABLES = ("items", "imports", "calls")


class Version:
    """One text of a file. Raises Unreadable."""

    def __init__(self, path: str, text: str) -> None:
        from ..languages.extract import extract

        content = text.encode("utf-8", "replace")
        self.path = path
        self.text = text
        self.hash = rows.hash_of(content)
        self.facts: Facts = extract(path, content)


class Supposed(Snapshot):
    """The versions' facts are added to the stored ones by views that only this connection has."""

    def __init__(self, workspace: Workspace, versions: list[Version]) -> None:
        db = glance.connect(workspace)
        db.execute("PRAGMA temp_store = MEMORY")
        db.execute("BEGIN")
        root = Root.at(workspace.root, include_private=True)
        stored = "SELECT id, path, language, error_line, generated, hash FROM files WHERE skipped IS NULL"
        files = {
            path: SourceFile(file_id, path, language, root, error_line, generated, content_hash)
            for file_id, path, language, error_line, generated, content_hash in db.execute(stored)
        }
        (last_id,) = db.execute("SELECT coalesce(max(id), 0) FROM files").fetchone()
        for new_id, each in enumerate(versions, start=last_id + 1):
            facts = each.facts
            files[each.path] = SourceFile(
                new_id, each.path, facts.language, root, facts.error_line, False, each.hash
            )
        self._versions = {each.path: each for each in versions}
        listed = [path for (path,) in db.execute("SELECT path FROM project_files ORDER BY path")]
        super().__init__(db, workspace, [root], list(files.values()), {}, [], listed)
        self._lay_over()

    def _lay_over(self) -> None:
        """The versions have ids of their own, and a snapshot ignores the rows of a file that it lacks."""
        for table in _FACT_TABLES:
            self._db.execute(f"CREATE TEMP TABLE own_{table} AS SELECT * FROM main.{table} WHERE 0")
            self._db.execute(
                f"CREATE TEMP VIEW {table} AS SELECT * FROM main.{table} UNION ALL SELECT * FROM own_{table}"
            )
        for path, version in self._versions.items():
            first_id, _ = schema.id_range(self.files[path].id)
            for table, table_rows in rows.fact_rows(version.facts).items():
                marks = ", ?" * len(schema.FACT_COLUMNS[table].split(","))
                numbered = ((first_id + row[0], *row[1:]) for row in table_rows)
                self._db.executemany(f"INSERT INTO own_{table} VALUES (?{marks})", numbered)

    def lines_at(self, path: str) -> list[str]:
        version = self._versions.get(path)
        return version.text.split("\n") if version else super().lines_at(path)

    def files_with(self, word: str) -> list[SourceFile]:
        supposed = [
            self.files[path] for path, each in self._versions.items() if word.lower() in each.text.lower()
        ]
        return super().files_with(word) + supposed

    def project_files(self, ending: str) -> dict[str, str]:
        return {path: text for path, text in super().project_files(ending).items() if self.exists(path)}

    def is_behind(self, path: str) -> bool:
        """The file is new to the index, or has changed or gone since it was indexed."""
        if path in self._versions:
            return False
        with suppress(OSError, KeyError), open(os.path.join(self.workspace.root, path), "rb") as file:
            return self.files[path].hash != rows.hash_of(file.read(rows.MAX_FILE_BYTES))
        return True

    def close(self) -> None:
        self._db.close()

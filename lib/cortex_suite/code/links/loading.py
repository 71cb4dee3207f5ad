"""The file that an import loads, in the languages that spell it as a path."""

import posixpath

from ...languages.facts import Import
from ..snapshot import SourceFile
from .dialect import closeness


def by_path(each: Import, importer: SourceFile, by_name: dict[str, list[SourceFile]]) -> SourceFile | None:
    """An `#include` or a `require`: the nearest file whose path ends so."""
    if importer.family not in ("cpp", "ruby", "php") or each.name:
        return None
    written = each.module.strip("<>")
    written += ".rb" * (importer.family == "ruby" and not written.endswith(".rb"))
    namesakes = by_name.get(posixpath.basename(written), [])
    beside = posixpath.normpath(posixpath.join(importer.folder, written))
    found = [file for file in namesakes if file.path == beside and not each.module.startswith("<")]
    found = found or [file for file in namesakes if f"/{file.path}".endswith(f"/{written}")]

    def likelihood(file: SourceFile) -> tuple[bool, int]:
        return f"/{file.path}".endswith((f"/lib/{written}", f"/include/{written}")), closeness(
            file.path, importer.path
        )

    return max(found, key=likelihood, default=None)

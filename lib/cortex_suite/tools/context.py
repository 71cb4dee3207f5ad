"""What operations work on: one workspace, its index and its knowledge, each opened when first needed."""

import sys
import time
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING

from ..code.roots import Sources
from ..core import settings
from ..core.operations import Data
from ..core.workspace import Workspace

if TYPE_CHECKING:
    from ..code.catalog import Catalog
    from ..code.index import Index
    from ..code.snapshot import Snapshot
    from ..memory.knowledge import Knowledge

_FILES_WORTH_PROGRESS = 100


class Context:
    def __init__(self, workspace: Workspace, sources: Sources | None = None) -> None:
        self.workspace = workspace
        self.started = time.time()
        self._sources = sources or Sources()
        self._catalog: Catalog | None = None

    @cached_property
    def index(self) -> "Index":
        from ..code.index import Index

        return Index(self.workspace, self._sources, _show_progress if sys.stderr.isatty() else None)

    @cached_property
    def knowledge(self) -> "Knowledge":
        from ..memory.knowledge import Knowledge

        return Knowledge(self.workspace)

    def max_chars(self) -> int:
        return int(settings.get(self.workspace, "max_chars"))

    def from_code(self, answer: Callable[["Catalog"], Data]) -> Data:
        """Answer from the code as it is on disk now, with a note for each root that had to be left out."""
        from ..code.catalog import Catalog

        def with_notes(snapshot: "Snapshot") -> Data:
            if self._catalog is None or self._catalog.snapshot is not snapshot:
                self._catalog = Catalog(snapshot)
            data = answer(self._catalog)
            return data | {"notes": [*data.get("notes", ()), *snapshot.notes]}

        return self.index.read(with_notes)

    def from_knowledge(self, answer: Callable[["Knowledge"], Data]) -> Data:
        """Stores are closed after each answer, so one that was restored or replaced is seen at once."""
        try:
            with self.knowledge.explaining_faults():
                return answer(self.knowledge)
        finally:
            self.knowledge.close()


def _show_progress(done: int, total: int) -> None:
    if total >= _FILES_WORTH_PROGRESS:
        line = f"Indexing {done:,} of {total:,} files"
        print(f"\r{line}" if done < total else f"\r{' ' * len(line)}\r", end="", file=sys.stderr, flush=True)

"""What operations work on: one workspace, its index and its knowledge, each opened when first needed."""

import atexit
import os
import sys
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, TypeVar, cast

from ..code.roots import Sources
from ..core import git, settings, workspace
from ..core.errors import Failure, Misuse
from ..core.operations import Data
from ..core.workspace import Workspace

if TYPE_CHECKING:
    from ..code.catalog import Catalog
    from ..code.graph.bridging import ParsedFiles, Surveys
    from ..code.graph.calls import CallGraph
    from ..code.index import Index
    from ..code.snapshot import Snapshot
    from ..memory.anchors import Anchorer
    from ..memory.entries import Anchor, Content
    from ..memory.knowledge import Knowledge

_Answer = TypeVar("_Answer")
_FILES_WORTH_PROGRESS = 100


class Context:
    def __init__(self, place: Workspace, sources: Sources | None = None) -> None:
        self.workspace = place
        self.session_start: float | None = None  # set by a server
        self._sources = sources or Sources()
        self._worktrees: dict[str, Context] = {}
        self._catalog: Catalog | None = None
        self._parsed: ParsedFiles = {}
        self._graph: CallGraph | None = None
        self._surveys: Surveys | None = None
        self.source = "agent"  # of what is written. A command that a person types says "user".
        self.foreign_store: str | None = None  # another tool's, which `--db` named
        self.prefs_file: str | None = None
        self.notes: list[str] = []  # on the answer about knowledge that is being made

    @cached_property
    def index(self) -> "Index":
        from ..code.index import Index

        progress = _show_progress if sys.stderr.isatty() else None
        return Index(self.workspace, self._sources, progress, is_in_server=self.session_start is not None)

    @cached_property
    def knowledge(self) -> "Knowledge":
        from ..memory.knowledge import Knowledge

        return Knowledge(self.workspace, self._anchors_for)

    @property
    def session(self) -> str | None:
        """A server's run is a session. A single command has none."""
        return f"server-{os.getpid()}-{self.session_start:.0f}" if self.session_start else None

    def closed_at_exit(self) -> "Context":
        """For a command's own."""
        atexit.register(self._close_index)
        return self

    def _close_index(self) -> None:
        if "index" in vars(self) and self.session_start is None:  # a server's belongs to another thread
            self.index.close()

    def max_chars(self) -> int:
        return int(settings.get(self.workspace, "max_chars"))

    def in_worktree(self, folder: str) -> "Context":
        """An agent can move into a worktree while its servers stay where they were started."""
        ours = git.top_level(self.workspace.root)
        theirs = git.top_level(os.path.realpath(os.path.join(self.workspace.root, folder.replace("\0", ""))))
        if not (ours and theirs) or git.common_directory(ours) != git.common_directory(theirs):
            raise Misuse(f"{folder} is no worktree of {self.workspace.root}: start the agent there.")
        if ours == theirs:
            return self
        if theirs not in self._worktrees:
            there = Context(
                workspace.find(theirs + self.workspace.root[len(ours) :]), self._sources.moved(ours, theirs)
            )
            there.session_start, there.source = self.session_start, self.source
            self._worktrees[theirs] = there
        return self._worktrees[theirs]

    def from_code(self, answer: Callable[["Catalog"], Data]) -> Data:
        """Answer from the code as it is on disk now, with a note for each root that had to be left out."""
        from ..code.catalog import Catalog

        def with_notes(snapshot: "Snapshot") -> Data:
            if self._catalog is None or self._catalog.snapshot is not snapshot:
                self._catalog = Catalog(snapshot)
            data = answer(self._catalog)
            return data | {"notes": [*data.get("notes", ()), *snapshot.notes]}

        return self.index.read(with_notes)

    def graph_of(self, catalog: "Catalog") -> "CallGraph":
        from ..code.graph.bridging import Surveys
        from ..code.graph.calls import CallGraph

        if self._graph is None or self._graph.catalog is not catalog:
            self._surveys = self._surveys or Surveys()
            self._graph = CallGraph(catalog, self._parsed, self._surveys)
        return self._graph

    def from_knowledge(
        self, answer: Callable[["Knowledge"], Data], *, as_of: str = "", branch: str = ""
    ) -> Data:
        """Answer from the stores, after taking in what their files have gained.

        They are closed after each answer, so one that was restored or replaced is seen at once.
        """
        from ..memory import importers, intake

        if not self.workspace.is_set_up:
            self._move_to(workspace.find(self.workspace.root))  # another program may have made the store
        knowledge = self.knowledge
        try:
            with knowledge.explaining_faults():
                self.notes = []
                self.notes += intake.catch_up(knowledge, self.foreign_store, self.prefs_file, self.pinned)
                if self.foreign_store and self.session_start is None:  # a server would say it in every answer
                    self.notes += importers.notes_if_missing(knowledge, self.foreign_store)
                intake.anchor_waiting(knowledge)
                self.notes += intake.look_from(knowledge, branch, as_of)
                data = answer(knowledge)
                return data | {"notes": list(dict.fromkeys([*data.get("notes", ()), *self.notes]))}
        except Misuse as error:
            if not as_of:
                raise
            raise Misuse(" ".join([str(error), *self.notes])) from None  # it may exist, but not then
        finally:
            knowledge.close()

    def from_anchors(self, answer: Callable[["Anchorer"], _Answer]) -> _Answer | None:
        """None, with a note, if the code cannot be read: knowledge is kept and served without it."""
        from ..memory.anchors import Anchorer

        try:
            data = self.from_code(lambda catalog: {"answer": answer(Anchorer(catalog))})
        except Failure as error:
            self.notes.append(f"Not checked against the code. {error}")
            return None
        return cast(_Answer, data["answer"])

    def at_the_root(self) -> "Context":
        """Before the first write, a command that is run in a subfolder sees only the code in that."""
        root = workspace.find_or_new(self.workspace.root).root
        return self if root == self.workspace.root else Context(workspace.find(root))

    def pinned(self, contract: str) -> str:
        """With today's signature filled in, if it is one to keep a signature."""
        from ..code import contracts

        return str(self.from_code(lambda catalog: {"text": contracts.pinned(contract, catalog)})["text"])

    def _anchors_for(self, contents: list["Content"]) -> list[list["Anchor"]]:
        from ..memory.anchors import mentions_in

        mentions, found = [mentions_in(each) for each in contents], None
        if any(mentions):
            self.knowledge.prepared_path()
            self._move_to(self.knowledge.workspace)  # an anchor's path starts at the store's workspace
            found = self.from_anchors(lambda anchorer: [anchorer.anchors_for(each) for each in mentions])
        return found or [[] for _ in contents]

    def _move_to(self, place: Workspace) -> None:
        if place.is_set_up and not self.workspace.is_set_up:
            self.index.close()
            del self.index
            self.workspace = self.knowledge.workspace = place


def _show_progress(done: int, total: int) -> None:
    if total >= _FILES_WORTH_PROGRESS:
        line = f"Indexing {done:,} of {total:,} files"
        print(f"\r{line}" if done < total else f"\r{' ' * len(line)}\r", end="", file=sys.stderr, flush=True)

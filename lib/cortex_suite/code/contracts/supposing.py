"""The code as it would be if a few files had another text."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING

from ..catalog import Catalog
from ..graph.calls import CallGraph
from ..supposed import Supposed, Version

if TYPE_CHECKING:
    from ..graph.bridging import ParsedFiles


@contextmanager
def graph_with(stored: Supposed, versions: Sequence[Version], *, with_trees: bool) -> Iterator[CallGraph]:
    """Routes are read from trees, and without these they would be read from the disk. Raises Unreadable."""
    with closing(stored.supposing(*versions)) as snapshot:
        yield CallGraph(Catalog(snapshot), _trees_of(versions) if with_trees else {})


def _trees_of(versions: Sequence[Version]) -> "ParsedFiles":
    from ...bridges.source import Source  # a hook would feel it, and few contracts need it

    return {each.path: (each.hash, Source(each.path, each.facts)) for each in versions if each.facts.root}

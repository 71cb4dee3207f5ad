"""The code as it would be if a few files had another text."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager

from ...bridges.source import Source
from ..catalog import Catalog
from ..graph.calls import CallGraph
from ..supposed import Supposed, Version


@contextmanager
def graph_with(stored: Supposed, versions: Sequence[Version], *, with_trees: bool) -> Iterator[CallGraph]:
    """Routes are read from trees, and without these they would be read from the disk. Raises Unreadable."""
    with closing(stored.supposing(*versions)) as snapshot:
        parsed = [each for each in versions if with_trees and each.facts.root]
        yield CallGraph(
            Catalog(snapshot), {each.path: (each.hash, Source(each.path, each.facts)) for each in parsed}
        )

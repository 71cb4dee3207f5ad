"""What one edit newly breaks. Only the edited file is parsed; the rest comes from the index as it stands."""

from collections.abc import Iterator, Sequence
from contextlib import closing

from ...core.workspace import Workspace
from ..graph.calls import CallGraph
from ..supposed import Supposed, Version
from . import bans, signatures
from .grammar import ROUTE, SIGNATURE, Contract
from .supposing import graph_with
from .verdict import Violation, beyond


def newly_broken(
    workspace: Workspace, contracts: Sequence[Contract], old: Version, new: Version
) -> Iterator[tuple[Contract, list[Violation]]]:
    """Raises Unreadable."""
    with_trees = any(each.kind == ROUTE for each in contracts)
    with (
        closing(Supposed(workspace)) as stored,
        graph_with(stored, [old], with_trees=with_trees) as before,
        graph_with(stored, [new], with_trees=with_trees) as after,
    ):
        for contract in contracts:
            yield contract, _CHECKS.get(contract.kind, _banned)(contract, new.path, before, after)


def _banned(contract: Contract, path: str, before: CallGraph, after: CallGraph) -> list[Violation]:
    def found(graph: CallGraph) -> list[Violation]:
        return bans.in_source(graph, contract, [graph.snapshot.files[path]]).violations

    now = found(after)
    return beyond(found(before), now) if now else []


def _signature(contract: Contract, path: str, before: CallGraph, after: CallGraph) -> list[Violation]:
    then, now = (signatures.items_of(graph.catalog, contract) for graph in (before, after))
    here = [each for each in then if each.file.path == path]
    if not here or _is_half_edited(path, before, after):
        return []
    if not now:
        return [Violation(path, here[0].line, "", what=f"{contract.target} is gone")]
    earlier = signatures.evidence(before.catalog, contract, then).violations
    found = beyond(earlier, signatures.evidence(after.catalog, contract, now).violations)
    return [each for each in found if each.file == path]


def _route(contract: Contract, path: str, before: CallGraph, after: CallGraph) -> list[Violation]:
    from . import routes  # only this kind of contract pays for importing the bridges

    served = routes.serving(before, contract)
    if not served or routes.serving(after, contract) or _is_half_edited(path, before, after):
        return []
    if len(after.bridges.served[1]) > len(before.bridges.served[1]):
        return []  # it may still be there, in a form that we cannot read
    place = served[0].place
    return [Violation(place.file, place.line, "", what=f"{contract.expected} {contract.target} is gone")]


def _is_half_edited(path: str, before: CallGraph, after: CallGraph) -> bool:
    """What seems gone may then only be out of the parser's sight."""
    return bool(after.snapshot.files[path].error_line and not before.snapshot.files[path].error_line)


_CHECKS = {SIGNATURE: _signature, ROUTE: _route}

"""The contracts that forbid something, each checked a file at a time."""

from collections.abc import Iterable
from functools import cache, partial

from ...core.budget import counted
from ..graph.calls import CallGraph
from ..snapshot import SourceFile, Symbol
from .calling import CallingALibrary, CallingOurs
from .grammar import CALL, LAYERS, Contract
from .reach import Reach, Reaches
from .targets import Target, target_of
from .verdict import Evidence, Violation


def in_source(graph: CallGraph, contract: Contract, files: list[SourceFile]) -> Evidence:
    if contract.kind == LAYERS:
        return _layers(graph, contract, files)
    target = target_of(graph.catalog, contract)
    outside = [file for file in files if file not in target.files]
    evidence = (_calls if contract.kind == CALL else _imports)(graph, contract, target, outside)
    evidence.checked = (
        f"The {contract.kind}s of {counted(len(outside), 'file')}, for {_described(contract, target)}."
    )
    if target.is_missing:
        evidence.doubts.append(f"{contract.target} looks like ours, but is not found")
    return evidence


def _described(contract: Contract, target: Target) -> str:
    if target.files:
        return f"our module {contract.target} ({counted(len(target.files), 'file')})"
    if target.items:
        return f"our {contract.target} ({target.items[0].place})"
    not_ours = f" (not ours at {target.namesake}: name that by its path)" if target.namesake else ""
    return f"{contract.target} as a library's or the language's{not_ours}"


def _imports(graph: CallGraph, contract: Contract, target: Target, files: list[SourceFile]) -> Evidence:
    reaches, evidence = Reaches(graph.catalog), Evidence()
    for file in files:
        found = (
            reaches.of_ours(file, target.has) if target.is_ours else reaches.of_library(file, contract.target)
        )
        is_its_home = any(each.file is file for each in target.items)
        evidence.violations += [] if is_its_home else _violations(graph, contract, file, found)
    return evidence


def _layers(graph: CallGraph, contract: Contract, files: list[SourceFile]) -> Evidence:
    reaches, evidence = Reaches(graph.catalog), Evidence()
    layer_of, by_item = cache(contract.layer_of), contract.names_items

    def name_of(item: Symbol | None) -> str:
        return _name_of(item) if by_item else ""

    def is_above(own: int, file: SourceFile, item: Symbol | None) -> bool:
        return (layer_of(file.path, name_of(item)) or 0) > own

    for file in files:
        items = graph.snapshot.items_in(file) if by_item else []
        layers = {layer_of(file.path, name_of(each)) for each in (None, *items)}
        for own in (each for each in layers if each is not None):
            found = reaches.of_ours(file, partial(is_above, own))
            its_own = (each for each in found if layer_of(file.path, name_of(each.holder)) == own)
            evidence.violations += _violations(graph, contract, file, its_own)
    evidence.checked = (
        f"The imports and qualified names of {counted(len(files), 'file')} below the top layer."
    )
    return evidence


def _violations(
    graph: CallGraph, contract: Contract, file: SourceFile, found: Iterable[Reach]
) -> list[Violation]:
    return [
        Violation.at(graph.snapshot, file, each.line, each.holder, f"{each.how} {each.what}")
        for each in found
        if contract.restricts(file.path, _name_of(each.holder))
    ]


def _calls(graph: CallGraph, contract: Contract, target: Target, files: list[SourceFile]) -> Evidence:
    calling = CallingOurs(graph, target) if target.is_ours else CallingALibrary(graph, contract.target)
    evidence, what = Evidence(), f"calls {contract.target}"
    for use in (use for file in files for use in calling.uses_in(file)):
        if target.has(use.file, use.holder) or not contract.restricts(use.file.path, _name_of(use.holder)):
            continue
        if use.doubt:
            evidence.doubts.append(f"{use.file.path}:{use.line} may call it ({use.doubt})")
        else:
            evidence.violations.append(Violation.at(graph.snapshot, use.file, use.line, use.holder, what))
    return evidence


def _name_of(item: Symbol | None) -> str:
    return item.qualified if item else ""

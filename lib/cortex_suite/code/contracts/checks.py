"""From a contract to its verdict. What was not fully read is never taken to hold."""

from ...bridges.halves import Place
from ...core.budget import counted
from ...languages import OTHER_SUFFIXES, language_of, suffix_of
from ...languages.facts import BUILD_OUTPUT, CANNOT_BE_READ
from ..graph.calls import CallGraph
from ..manifests.declared import is_written_by_hand
from ..manifests.formats import format_of
from ..snapshot import Snapshot, SourceFile
from . import bans, culprits, dependencies, routes, signatures
from .grammar import CALL, DEPENDENCY, IMPORT, LAYERS, ROUTE, SIGNATURE, Contract
from .reach import Reaches
from .scope import Scope
from .verdict import CANNOT_PROVE, HELD, VIOLATED, Evidence, Verdict, Violation

_SHOWN = 3
_NAMING_NO_MODULE = ("requirements", "pyproject", "pipfile", "setup.py", "maven", "gradle", "gradle catalog")


def verdict_on(graph: CallGraph, contract: Contract) -> Verdict:
    evidence = _CHECKS[contract.kind](graph, contract)
    by_place = {(each.file, each.line): each for each in reversed(evidence.violations)}
    violations = culprits.with_commits(graph.snapshot, [by_place[place] for place in sorted(by_place)])
    doubts = list(dict.fromkeys(evidence.doubts))
    reason = f"{_some(doubts, '; ')}." if doubts else ""
    if violations:
        return Verdict(VIOLATED, violations, evidence.checked, reason)
    return Verdict(CANNOT_PROVE if doubts else HELD, [], evidence.checked, reason)


def _some(texts: list[str], separator: str) -> str:
    rest = [f"and {len(texts) - _SHOWN:,} more"] if texts[_SHOWN:] else []
    return separator.join([*texts[:_SHOWN], *rest])


def _source(graph: CallGraph, contract: Contract) -> Evidence:
    snapshot = graph.snapshot
    files = [file for file in snapshot.files.values() if _is_restricted(snapshot, contract, file)]
    evidence = bans.in_source(graph, contract, files)
    for position, layer in enumerate(contract.layers):
        if not any(layer.names_items or contract.layer_of(path) == position for path in snapshot.files):
            evidence.doubts.append(f"no source file is in the layer {layer}")
    if not (files or evidence.doubts):
        evidence.doubts.append(f"no source file that it restricts is in {_where(contract)}")
    evidence.doubts += _unread(snapshot, contract, files)
    if contract.kind == IMPORT and not evidence.violations:
        evidence.doubts += _named_as_a_package(graph, contract)
    selectors = (each for scope in contract.scopes for each in scope.selectors)
    if idle := [each for each in selectors if not any(map(Scope([each]).may_hold, snapshot.files))]:
        evidence.checked += f" No source file is in {_some(idle, ', ')}."
    return evidence


def _named_as_a_package(graph: CallGraph, contract: Contract) -> list[str]:
    """A ban on `PyMuPDF` or `com.google.guava:guava` would hold for ever, as no import is spelled so."""
    snapshot, name = graph.snapshot, contract.target
    if name.isidentifier() and name.islower():
        return []  # far more often a module's name too, and a dependency that is left over
    asking = (
        path
        for path in filter(is_written_by_hand, sorted({*snapshot.project_paths, *snapshot.files}))
        if format_of(path) in _NAMING_NO_MODULE
        and dependencies.in_manifest(contract, path, "\n".join(snapshot.lines_at(path))).violations
    )
    path, reaches = next(asking, None), Reaches(graph.catalog)
    if not path or any(reaches.of_library(file, name) for file in snapshot.files.values()):
        return []
    return [f"{name} is a package in {path}, and nothing is imported by that name: name its module instead"]


def _is_restricted(snapshot: Snapshot, contract: Contract, file: SourceFile) -> bool:
    if not contract.names_items or not contract.may_restrict(file.path):
        return contract.restricts(file.path)
    names = ("", *(each.qualified for each in snapshot.items_in(file)))
    return any(contract.restricts(file.path, name) for name in names)


def _where(contract: Contract) -> str:
    return " within ".join(str(each) for each in contract.scopes if each.selectors) or "the project"


def _unread(snapshot: Snapshot, contract: Contract, files: list[SourceFile]) -> list[str]:
    """Installed packages and build output are skipped too, but they are not ours to answer for."""
    doubts = [f"{file.path}:{file.error_line} has a parse error" for file in files if file.error_line]
    for path, reason in snapshot.skipped.items():
        is_a_loss = language_of(path) or reason.startswith(CANNOT_BE_READ)
        if is_a_loss and not reason.startswith(BUILD_OUTPUT) and contract.may_restrict(path):
            doubts.append(f"{path} was skipped: {reason}")
    others = (path for path in snapshot.project_paths if suffix_of(path) in OTHER_SUFFIXES)
    return doubts + [
        f"{path} is in a language that is not read" for path in others if contract.may_restrict(path)
    ]


def _manifests(graph: CallGraph, contract: Contract) -> Evidence:
    snapshot = graph.snapshot
    paths = _manifests_under(snapshot, contract)
    if not paths:
        return Evidence(doubts=[f"there is no manifest for {_where(contract)}"])
    evidence = Evidence(f"The packages that are asked for in {_some(paths, ', ')}.")
    for path in paths:
        lines = snapshot.lines_at(path)
        found = dependencies.in_manifest(contract, path, "\n".join(lines))
        evidence.violations += found.violations
        evidence.doubts += found.doubts
    return evidence


def _manifests_under(snapshot: Snapshot, contract: Contract) -> list[str]:
    """Those in its scope. A scope with none, such as `lang:go` or `src/**`, has those above its source."""
    paths = sorted({*filter(is_written_by_hand, (*snapshot.project_paths, *snapshot.files))})
    sources = [path for path in snapshot.files if contract.may_restrict(path)]
    above = (path for path in paths if any(each.startswith(path[: path.rfind("/") + 1]) for each in sources))
    return [path for path in paths if contract.covers(path)] or list(above)


def _signature(graph: CallGraph, contract: Contract) -> Evidence:
    if items := signatures.items_of(graph.catalog, contract):
        evidence = signatures.evidence(graph.catalog, contract, items)
        broken = (
            each.file for each in items if each.first_line <= (each.file.error_line or 0) <= each.last_line
        )
        evidence.doubts += [f"{file.path}:{file.error_line} has a parse error" for file in broken]
        return evidence

    def place_in(earlier: CallGraph) -> Place | None:
        return next(
            (Place(each.file.path, each.line) for each in signatures.items_of(earlier.catalog, contract)),
            None,
        )

    words = [contract.target.replace(":", ".").rpartition(".")[2]]
    evidence = Evidence(
        f"The items named {contract.target}.", doubts=_may_hide(graph.snapshot, contract, words)
    )
    if contract.expected and not evidence.doubts:
        gone = culprits.removal(graph.snapshot, f"{contract.target} is gone", words, place_in)
        evidence.violations += [gone] if gone.file else []
    if not evidence.violations:
        evidence.doubts.insert(0, f"{contract.target} is not found in {_where(contract)}")
    return evidence


def _route(graph: CallGraph, contract: Contract) -> Evidence:
    snapshot, title = graph.snapshot, f"{contract.expected} {contract.target}"
    if found := routes.serving(graph, contract):
        return Evidence(f"{title} is served at {found[0].place.file}:{found[0].place.line}.")

    def place_in(earlier: CallGraph) -> Place | None:
        return next((each.place for each in routes.serving(earlier, contract)), None)

    (served, unread), words = graph.bridges.served, routes.words_of(contract)
    evidence = Evidence(f"{counted(len(served), 'route')}.", doubts=_may_hide(snapshot, contract, words))
    gone = culprits.removal(snapshot, f"nothing serves {title}", words, place_in)
    not_understood = [each for each in unread + graph.bridges.given_up() if contract.covers(each.place.file)]
    evidence.doubts += [
        f"{each.place.file}:{each.place.line} may serve it ({each.reason})"
        for each in not_understood
        if gone.file in ("", each.place.file)
    ]
    if not (gone.file or served):
        evidence.doubts.append("no route of a framework that we know is found")
    others = routes.on_the_path(graph, contract)
    if others and not gone.file and others[0].place.file in snapshot.files:
        place = others[0].place
        gone = Violation.at(snapshot, snapshot.files[place.file], place.line, None, gone.what)
    evidence.violations += [] if evidence.doubts else [gone]
    return evidence


def _may_hide(snapshot: Snapshot, contract: Contract, words: list[str]) -> list[str]:
    """Why something that we do not find may be there all the same."""
    broken = (
        file for file in snapshot.files.values() if file.error_line and contract.may_restrict(file.path)
    )
    suspects = [file for file in broken if any(word in "\n".join(snapshot.lines_of(file)) for word in words)]
    return _unread(snapshot, contract, suspects)


_CHECKS = {
    **dict.fromkeys((IMPORT, CALL, LAYERS), _source),
    DEPENDENCY: _manifests,
    SIGNATURE: _signature,
    ROUTE: _route,
}

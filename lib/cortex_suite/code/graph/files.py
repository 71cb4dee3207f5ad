"""Which file leans on which. Tests are left out: they lean on everything and nothing leans on them."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from ...languages.facts import CALLABLE_KINDS, TYPE_KINDS
from ..catalog import Catalog
from ..links.calls import link
from ..links.loading import by_path
from ..links.values import Instance, Module, Scope, Want
from ..snapshot import SourceFile
from .named_files import NamedFiles

# In the others a file can use another that it does not import.
_IMPORT_ALL_THEY_USE = ("python", "javascript", "cpp")

# A type's members, or a function's declaration and body, can stand in different files.
_SPREAD_DEFINITIONS = ("go", "csharp", "cpp")

# A compiler that sees the whole program does not mind a cycle.
_LOAD_IMPORTS = ("python", "javascript", "cpp", "ruby")


class FileGraph(NamedTuple):
    # Every file, with how many imports or calls lead from it to each other file.
    edges: dict[str, Counter[str]]
    # The line of each import that runs as a file is loaded. Only these can make a harmful cycle.
    eager: dict[str, dict[str, int]]
    # The files that complete what another declares: its type's methods, or its prototypes' bodies.
    parts: set[str]


def file_graph(catalog: Catalog) -> FileGraph:
    snapshot, graph = catalog.snapshot, FileGraph({}, {}, set())
    files = [file for file in snapshot.files.values() if not file.is_test]
    by_name = defaultdict(list)
    for file in files:
        graph.edges[file.path], graph.eager[file.path] = Counter(), {}
        by_name[posixpath.basename(file.path)].append(file)
    for file in files:
        for each in snapshot.imports_in(file):
            holder = snapshot.item(file, each.parent)
            dialect = catalog.resolver.dialects[file.family]
            target = dialect.file_imported(each, Scope(file, holder)) or by_path(each, file, by_name)
            if (
                target
                and target is not file
                and target.path in graph.edges
                and not (holder and holder.is_test)
            ):
                graph.edges[file.path][target.path] += 1
                if each.is_eager and file.family in _LOAD_IMPORTS:
                    graph.eager[file.path].setdefault(target.path, each.line)
        if file.family not in _IMPORT_ALL_THEY_USE:
            used = (target.path for target in _used_files(catalog, file) if target is not file)
            graph.edges[file.path].update(path for path in used if path in graph.edges)
        targets = graph.edges[file.path]
        wholes = {each.path for each in _completed_files(catalog, file, targets) if each is not file}
        for whole in sorted(filter(graph.edges.__contains__, wholes)):
            graph.parts.add(file.path)
            targets.setdefault(whole, 1)
    _add_named_files(catalog, graph, [file for file in files if file.family not in _IMPORT_ALL_THEY_USE])
    return graph


def _add_named_files(catalog: Catalog, graph: FileGraph, files: list[SourceFile]) -> None:
    used = {path for targets in graph.edges.values() for path in targets}
    named = NamedFiles(catalog, files, graph.edges.keys() - used)
    for file in files:
        targets = graph.edges[file.path]
        targets.update(path for path in named.of(file, targets.keys()) if path in graph.edges)


def _completed_files(catalog: Catalog, file: SourceFile, included: Counter[str]) -> Iterator[SourceFile]:
    snapshot, hierarchy = catalog.snapshot, catalog.hierarchy
    for each in snapshot.items_in(file) if file.family in _SPREAD_DEFINITIONS else ():
        if "partial" in each.traits and each.kind in TYPE_KINDS:
            yield hierarchy.parts(each)[0].file
        elif each.kind in CALLABLE_KINDS and each.owner and (owner := hierarchy.owner_of(each)):
            yield owner.file
        elif each.kind == "function" and file.family == "cpp" and "declaration" not in each.traits:
            namesakes = snapshot.named(each.name) if each.visibility == "public" else []
            yield from (
                other.file
                for other in namesakes
                if other.file.path in included and "declaration" in other.traits
            )


def _used_files(catalog: Catalog, file: SourceFile) -> Iterator[SourceFile]:
    snapshot = catalog.snapshot
    for site in snapshot.calls_in(file):
        holder = snapshot.item(file, site.call.caller)
        if not (holder and holder.is_test) and (target := link(catalog.resolver, site).target):
            yield target.file
    for each in snapshot.items_in(file):
        if file.family == "rust" and each.kind == "namespace" and "declaration" in each.traits:
            module = catalog.resolver.lookup(each.name, Scope(file, snapshot.parent_of(each)), Want.TYPE)
            yield from [snapshot.files[module.path]] if isinstance(module, Module) else []
        bases = catalog.hierarchy.bases(Instance(each)) if each.kind in TYPE_KINDS else []
        yield from (base.type.file for base in bases if isinstance(base, Instance))
        yield from (named.file for named in catalog.types_in_signature(each) if not each.is_test)

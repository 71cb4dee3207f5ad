"""What a file takes from elsewhere: by an import, or by a full name where the language needs no import."""

import itertools
import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache, cached_property
from typing import NamedTuple

from ...core.names import folded
from ...languages.facts import CALL, CALLABLE_KINDS, CALLBACK, TYPE_KINDS, Call, Chain, Import
from ..catalog import Catalog
from ..links.loading import by_path
from ..links.values import Module, Named, Scope, Value, Want
from ..snapshot import SourceFile, Symbol
from .library import Library
from .tracing import Traced, Tracer
from .written import Written, needs_no_import

# Family -> the functions that load a module by its name. JavaScript's and Ruby's are among the facts.
_LOADERS = {
    "python": ("import_module", "__import__"),
    "java": ("forName", "loadClass"),
    "csharp": ("GetType",),
}
_LINES_OF_A_CALL = 3

Place = tuple[SourceFile, Symbol | None]


class Reach(NamedTuple):
    line: int
    holder: Symbol | None
    how: str  # "imports" or "uses"
    what: str


class Reaches:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._snapshot = catalog.snapshot
        self._resolver = catalog.resolver
        self._tracer = Tracer(catalog.snapshot)
        self._files_of = cache(self._files_in_module)

    # Libraries

    def of_library(self, file: SourceFile, target: str) -> list[Reach]:
        """Its imports. Only a file with none has its uses listed, since they would say the same again."""
        library = Library(target, file.family)
        imports = [
            Reach(each.line, scope.item, "imports", target)
            for each, scope in self._imports(file)
            if self._takes(each, scope, library)
        ]
        return imports or [
            Reach(scope.line, scope.item, "uses", target) for _, scope in self._uses_of_library(file, library)
        ]

    def _takes(self, each: Import, scope: Scope, library: Library) -> bool:
        if self._loaded_by(each, scope.file) is not None:
            return False
        if _is_a_path(each, scope.file):
            return not each.module.startswith(".") and library.has_module(each.module)
        if (
            scope.file.family == "python"
            and not each.module.startswith(".")
            and library.has_module(each.module)
        ):
            return True  # whether a file beside it hides the library depends on how the program is started
        wants = (Want.TYPE, Want.CALLED)
        values = [self._tracer.imported(each, scope, want) for want in wants]
        if ours := next((value for value in values if isinstance(value, Named | Module)), None):
            values = [self._tracer.settled(ours)]  # `client = stripe`, passed on by a module of ours
        elif not each.module.startswith(".") and library.has_module(each.module, each.name):
            return True
        return any(isinstance(value, Traced) and value.is_by_name and library.has(value) for value in values)

    def _uses_of_library(self, file: SourceFile, library: Library) -> Iterator[tuple[Chain, Scope]]:
        def is_its(chain: Chain, scope: Scope) -> bool:
            traced = self._tracer.meaning(chain, scope, Want.VALUE)
            if not (traced and traced.is_by_name and library.has(traced)):
                return False
            if file.family == "java":  # `gson.toJson` may be a variable's; `lombok.Data` is a package's
                return any(step[0].isupper() and not step.isupper() for step in chain)
            is_free = bool(traced.under) or traced.path == chain[:1]
            return (needs_no_import(file) and (bool(chain[1:]) or file.family != "rust")) or not is_free

        if not needs_no_import(file):
            return self._in_calls(file, is_its)
        is_spelled = folded(library.steps[-1]) in folded("".join(self._snapshot.lines_of(file)))
        return self._in_text(file, is_its) if is_spelled or file.family in ("rust", "ruby") else iter(())

    # Our own

    def of_ours(
        self, file: SourceFile, is_banned: Callable[[SourceFile, Symbol | None], bool]
    ) -> list[Reach]:
        """A name that is declared in several places counts only if they are all banned."""
        found, reported = [], set[SourceFile]()

        def are_banned(places: list[Place]) -> bool:
            return bool(places) and all(is_banned(*each) for each in places)

        for each, scope in self._imports(file):
            if places := next(filter(are_banned, self._imported_places(each, scope)), None):
                found.append(Reach(each.line, scope.item, "imports", _title(places)))
                reported |= {place[0] for place in places}
        if found and file.family == "cpp":  # its calls lead to the source files behind those headers
            return found

        def is_new(chain: Chain, scope: Scope) -> bool:
            places = self._named_places(chain, scope)
            return are_banned(places) and places[0][0] not in reported

        in_text = self._in_text(file, is_new) if needs_no_import(file) else ()
        for chain, scope in itertools.chain(in_text, self._in_calls(file, is_new)):
            places = self._named_places(chain, scope)
            found.append(Reach(scope.line, scope.item, "uses", _title(places)))
            reported |= {place[0] for place in places}
        return found

    def _imported_places(self, each: Import, scope: Scope) -> Iterator[list[Place]]:
        """The file that it loads, and then where the thing that it takes is defined."""
        if loaded := self._loaded_by(each, scope.file):
            yield [(loaded, None)]
        if _is_a_path(each, scope.file):
            return
        if scope.file.family in ("python", "javascript"):
            direct = self._resolver.dialects[scope.file.family].file_imported(each, scope)
            yield [(direct, None)] if direct else []
        for want in (Want.TYPE, Want.CALLED):
            yield self._places_of(self._resolver.imported(each, scope, want))

    def _named_places(self, chain: Chain, scope: Scope) -> list[Place]:
        """Of the type or function that a chain starts with. What that hands on is no doing of this file's."""
        found = None
        for end in range(1, len(chain) + 1):
            values = (self._resolver.evaluate(chain[:end], scope, want) for want in (Want.TYPE, Want.CALLED))
            value = next((each for each in values if isinstance(each, Named | Module)), None)
            if isinstance(value, Module):
                continue
            is_a_type = isinstance(value, Named) and value.symbols[0].kind in TYPE_KINDS
            if is_a_type or (isinstance(value, Named) and not value.receiver):
                found = value
            if not is_a_type or chain[end : end + 1] in ((CALL,), (CALLBACK,)):
                break
        return self._places_of(found)

    def _places_of(self, value: Value | None) -> list[Place]:
        if isinstance(value, Module):
            return [(file, None) for file in self._files_of(value)]
        symbols = value.symbols if isinstance(value, Named) else ()
        bodies = [
            each for each in symbols if "declaration" not in each.traits or each.kind not in CALLABLE_KINDS
        ]
        return [(each.file, each) for each in bodies or symbols]

    def _files_in_module(self, module: Module) -> list[SourceFile]:
        files = self._snapshot.files
        if module.family in ("javascript", "rust"):
            return [files[module.path]]
        if module.family == "python" and (
            own := files.get(f"{module.path}.py") or files.get(f"{module.path}/__init__.py")
        ):
            return [own]
        if module.family in ("go", "python"):
            return [file for file in files.values() if file.folder == module.path and not file.is_test]
        candidates = self._snapshot.files_with(module.path.rpartition(".")[2])
        kindred = (file for file in candidates if file.family == module.family)
        declaring = [
            f for f in kindred if any(each.namespace == module.path for each in self._snapshot.items_in(f))
        ]
        return [file for file in declaring if not file.is_test] or declaring

    # Where a file says so

    def _imports(self, file: SourceFile) -> Iterator[tuple[Import, Scope]]:
        for each in (*self._snapshot.imports_in(file), *self._dynamic_imports(file)):
            if each.module:
                yield each, Scope(file, self._snapshot.item(file, each.parent), each.line)

    def _dynamic_imports(self, file: SourceFile) -> Iterator[Import]:
        for call in self._calls_of_loaders.get(file, ()):
            text = "".join(self._snapshot.lines_of(file)[call.line - 1 :][:_LINES_OF_A_CALL])
            if literal := re.search(
                rf"\b{re.escape(call.name)}\(\s*+[\"']([\w.]++)(?:,[^\"]*+)?[\"']\s*+[,)]", text
            ):
                yield Import(literal[1], "", "", call.line, call.caller)

    @cached_property
    def _calls_of_loaders(self) -> dict[SourceFile, list[Call]]:
        """`import_module("yaml")`, under any name that an import gives that function."""
        found = defaultdict(list)
        for family, loaders in _LOADERS.items():
            aliases = {each.alias for name in loaders for _, each in self._snapshot.imports_of(name)}
            sites = (site for name in {*loaders, *aliases} for site in self._snapshot.calls_named(name))
            for site in (each for each in sites if each.file.family == family):
                found[site.file].append(site.call)
        return found

    def _loaded_by(self, each: Import, file: SourceFile) -> SourceFile | None:
        if not _is_a_path(each, file):
            return None
        is_a_system_header = each.module.startswith("<") and "/" not in each.module
        loaded = by_path(each, file, self._by_name)
        return None if loaded and is_a_system_header and "include/" not in loaded.path else loaded

    @cached_property
    def _by_name(self) -> dict[str, list[SourceFile]]:
        by_name = defaultdict(list)
        for file in self._snapshot.files.values():
            by_name[posixpath.basename(file.path)].append(file)
        return by_name

    def _in_calls(
        self, file: SourceFile, is_wanted: Callable[[Chain, Scope], bool]
    ) -> Iterator[tuple[Chain, Scope]]:
        """Where every module must be imported, only what goes on from an import can lead further."""
        imported = {each.alias.partition(".")[0] for each in self._snapshot.imports_in(file)}
        for site in self._snapshot.calls_in(file):
            chain = (*site.call.receiver, site.call.name)
            if needs_no_import(file) or (chain[1:] and chain[0] in imported):
                scope = Scope(file, self._snapshot.item(file, site.call.caller), site.call.line)
                if is_wanted(chain, scope):
                    yield chain, scope

    def _in_text(
        self, file: SourceFile, is_wanted: Callable[[Chain, Scope], bool]
    ) -> Iterator[tuple[Chain, Scope]]:
        written, items = Written(self._snapshot, file), self._snapshot.items_in(file)
        holders = {line: each for each in items for line in range(each.first_line, each.last_line + 1)}
        declared = {(each.name, each.line) for each in items}
        for name in written.names():
            scope = Scope(file, holders.get(name.line), name.line)
            if (
                (name.chain[-1], name.line) not in declared
                and is_wanted(name.chain, scope)
                and written.is_code(name)
            ):
                yield name.chain, scope


def _is_a_path(each: Import, file: SourceFile) -> bool:
    """An `#include` or a `require`, which loads a file and names nothing."""
    if file.family == "cpp":
        return any(mark in each.module for mark in "./<")
    return file.family == "ruby" or (file.family == "php" and not each.alias)


def _title(places: list[Place]) -> str:
    paths = {file.path for file, _ in places}
    return min(paths) if len(paths) == 1 else posixpath.commonpath(list(paths)) or min(paths)

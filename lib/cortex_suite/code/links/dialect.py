"""How a language finds a name that no enclosing function or type defines."""

from collections.abc import Iterable
from itertools import takewhile
from typing import TYPE_CHECKING

from ...languages.facts import CALLABLE_KINDS, TYPE_KINDS, Import
from ..snapshot import Snapshot, SourceFile, Symbol
from ..tally import Entries
from .values import External, Module, Named, Scope, Value, Want

if TYPE_CHECKING:
    from .resolver import Resolver


class Dialect:
    """The defaults suit a language in which each file is a module and says what it imports."""

    implicit_members = False  # a bare name inside a type can be one of its members
    separate_methods = False  # a field and a method may share a name, and only the method can be called
    has_overloads = False
    is_dynamic = False  # an object can have members that its class does not declare

    def __init__(self, resolver: "Resolver", family: str) -> None:
        self.resolver = resolver
        self.snapshot = resolver.snapshot
        self.family = family

    def imported(self, each: Import, scope: Scope, want: Want) -> Value | None:
        """What an import names; with the alias "*", the module whose members it brings."""
        raise NotImplementedError

    def member_of_module(self, module: Module, name: str, want: Want) -> Value | None:
        raise NotImplementedError

    def file_imported(self, each: Import, scope: Scope) -> SourceFile | None:
        """The file that an import loads, or takes its name from."""
        found = self.resolver.imported(each, scope, Want.TYPE) if each.name else None
        found = (
            found
            if isinstance(found, Named) or not each.name
            else self.resolver.imported(each, scope, Want.CALLED)
        )
        return found.symbols[0].file if isinstance(found, Named) else None

    def free_name(self, name: str, scope: Scope, want: Want) -> Value | None:
        """None for a name of the language itself."""
        return self.declared_in(scope, None, name, want)

    def declared_in(self, scope: Scope, holder: Symbol | None, name: str, want: Want) -> Value | None:
        """A name that a function or a file defines, imports, or imports with a wildcard."""
        number = holder.number if holder else None
        if found := self.named(self.snapshot.children(scope.file, number).get(name, ()), want):
            return found
        imports = [each for each in self.snapshot.imports_in(scope.file) if each.parent == number]
        return self.through_imports(imports, Scope(scope.file, holder), name, want)

    def through_imports(self, imports: list[Import], scope: Scope, name: str, want: Want) -> Value | None:
        named = [
            value
            for each in imports
            if each.alias == name and (value := self.resolver.imported(each, scope, want))
        ]
        if named:  # of `try: import fast / except: from . import slow`, ours is the one that we can link to
            return min(named, key=lambda value: isinstance(value, External))
        for each in imports:
            source = self.resolver.imported(each, scope, Want.TYPE) if each.alias == "*" else None
            if (
                source
                and not isinstance(source, External)
                and (found := self.resolver.find(source, name, want))
            ):
                return found
        return None

    def named(self, symbols: Iterable[Symbol], want: Want) -> Named | None:
        """Those of these namesakes that such a use can mean."""
        fitting = [each for each in symbols if self._fits(each, want)]
        best = [each for each in fitting if (each.kind in TYPE_KINDS) == (want is Want.TYPE)]
        if want is Want.CALLED:
            best = [each for each in fitting if each.kind in CALLABLE_KINDS or each.kind == "class"] or best
        return Named(tuple(best or fitting)) if fitting else None

    def _fits(self, symbol: Symbol, want: Want) -> bool:
        if symbol.kind == "impl" or "explicit" in symbol.traits:
            return False
        if symbol.kind == "namespace":  # TypeScript's are values; the others' are found as modules
            return self.family == "javascript" and want is not Want.CALLED
        if symbol.kind == "constructor" and self.has_overloads:
            return False  # it bears its type's name, which means the type
        if want is Want.TYPE:
            return symbol.kind in TYPE_KINDS or symbol.kind == "variant" or self.is_dynamic
        if not self.separate_methods:
            return True
        if want is Want.VALUE:
            return symbol.kind != "method"
        return symbol.kind != "field" and (symbol.kind == "macro") == (want is Want.MACRO)

    def files_in(self, folder: str) -> list[SourceFile]:
        """Those of this family that are directly in it."""
        files = (self.snapshot.files[path] for path in sorted(self.snapshot.tallied(_by_folder, folder)))
        return [file for file in files if file.family == self.family]


def _by_folder(snapshot: Snapshot) -> Entries[str]:
    return ((file, file.folder, file.path) for file in snapshot.files.values())


def closeness(path: str, other: str) -> int:
    """How many leading folders, and then the file, two paths share."""
    pairs = zip(path.split("/"), other.split("/"), strict=False)
    return len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))


def nearest(symbols: Iterable[Symbol], file: SourceFile) -> list[Symbol]:
    """Of namesakes, those that lie closest to a file."""
    symbols = list(symbols)
    start = f"{file.path}/"
    while not (found := [each for each in symbols if f"{each.file.path}/".startswith(start)]) and start:
        start = start[: start.rfind("/", 0, -1) + 1]
    return found

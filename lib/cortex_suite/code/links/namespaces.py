"""Languages whose names live in namespaces that span files: Java, C#, C and C++, PHP, Ruby.

A Module's path is the dotted namespace.
"""

import posixpath
import re
from collections.abc import Iterable
from functools import cached_property

from ...languages.facts import Import
from ..snapshot import Snapshot, SourceFile, Symbol
from ..tally import ALL, Entries
from .dialect import Dialect, closeness, nearest
from .values import UNKNOWN, External, Module, Named, Scope, Value, Want

_ROOT_STEPS = ("", "\\", "::", "global")
_HEADER_SUFFIXES = (".h", ".hh", ".hpp", ".hxx", ".inl", ".ipp", ".tpp")
_RUBY_KERNEL = re.compile(r"require(?:_relative)?|raise|puts|print|warn|format|sleep|loop|lambda|proc|exit")


class Namespaces(Dialect):
    implicit_members = True
    has_overloads = True

    def imported(self, each: Import, scope: Scope, want: Want) -> Value | None:
        steps = [step for step in (*re.split(r"\.|::|\\", each.module), each.name) if step]
        return self.resolver.follow(Module(self.family, ""), tuple(steps), want)

    def free_name(self, name: str, scope: Scope, want: Want) -> Value | None:
        if name in _ROOT_STEPS:
            return Module(self.family, "")
        imports, top = self.imports_of(scope.file), Scope(scope.file, None)
        found = self.through_imports([each for each in imports if each.alias == name], top, name, want)
        for namespace in self.searched(self._namespace_of(scope), want):
            found = found or self._in_namespace(namespace, name, want, scope.file)
        found = found or self.through_imports(imports, top, name, want)
        if isinstance(found, Named):
            return Named(tuple(self.preferred(list(found.symbols), scope.file)), found.receiver)
        return found

    def declared_in(self, scope: Scope, holder: Symbol | None, name: str, want: Want) -> Value | None:
        return self.named(
            self.snapshot.children(scope.file, holder.number if holder else None).get(name, ()), want
        )

    def member_of_module(self, module: Module, name: str, want: Want) -> Value | None:
        # A library can share a namespace's first steps with us, such as `com`.
        return self._in_namespace(module.path, name, want, None)

    def searched(self, namespace: str, want: Want) -> list[str]:
        """The namespaces whose names need no import, innermost first."""
        steps = namespace.split(".") if namespace else []
        return [".".join(steps[:length]) for length in range(len(steps), -1, -1)]

    def imports_of(self, file: SourceFile) -> list[Import]:
        return self.snapshot.imports_in(file)

    def is_seen(self, symbol: Symbol, file: SourceFile | None) -> bool:
        return symbol.visibility != "local" or symbol.file is file

    def preferred(self, symbols: list[Symbol], file: SourceFile) -> list[Symbol]:
        """Two projects in one workspace can each have the same full name."""
        return nearest(symbols, file)

    def _in_namespace(self, namespace: str, name: str, want: Want, user: SourceFile | None) -> Value | None:
        found = [
            each
            for each in self._namesakes(name)
            if ".".join(filter(None, (each.namespace, self.scope_owner(each)))) == namespace
            and self.is_seen(each, user)
        ]
        inner = f"{namespace}.{name}" if namespace else name
        is_namespace = want is not Want.CALLED and self.is_namespace(inner)
        return self.named(found, want) or (Module(self.family, inner) if is_namespace else None)

    def _namesakes(self, name: str) -> list[Symbol]:
        return [each for each in self.snapshot.named(name) if each.file.family == self.family]

    def scope_owner(self, symbol: Symbol) -> str:
        return symbol.owner

    def _namespace_of(self, scope: Scope) -> str:
        holder = scope.item or next(iter(self.snapshot.items_in(scope.file)), None)
        if holder and holder is scope.item and holder.kind == "namespace":
            return f"{holder.namespace}.{holder.name}".lstrip(".")
        return holder.namespace if holder else ""

    def is_namespace(self, path: str) -> bool:
        return self.family in self.snapshot.tallied(_namespaces, path)


class Java(Namespaces):
    separate_methods = True

    def searched(self, namespace: str, want: Want) -> list[str]:
        return [namespace, ""]


class CSharp(Namespaces):
    def imports_of(self, file: SourceFile) -> list[Import]:
        # A global using holds for one project only, and the nearest is the likeliest to be in this one.
        usings = sorted(self._global_usings, key=lambda using: -closeness(using[0].path, file.path))
        return self.snapshot.imports_in(file) + [each for _, each in usings]

    @cached_property
    def _global_usings(self) -> list[tuple[SourceFile, Import]]:
        files = (self.snapshot.files[path] for path in sorted(self.snapshot.tallied(_with_global_usings)))
        return [(file, each) for file in files for each in self.snapshot.imports_in(file) if each.exported]


class Cpp(Namespaces):
    def imported(self, each: Import, scope: Scope, want: Want) -> Value | None:
        steps = tuple(step for step in (*each.module.split("::"), each.name) if step)
        for namespace in self.searched(self._namespace_of(scope), want):
            found = self.resolver.follow(Module(self.family, namespace), steps, want)
            if not isinstance(found, External):
                return found
        return External(steps[-1])

    def free_name(self, name: str, scope: Scope, want: Want) -> Value | None:
        found = super().free_name(name, scope, want)
        if found or want is not Want.CALLED:
            return found
        # An argument's namespace is searched too, and so is one that an included header opens.
        functions = (each for each in self._namesakes(name) if each.kind == "function")
        return (
            UNKNOWN if any(each.namespace and self.is_seen(each, scope.file) for each in functions) else None
        )

    def named(self, symbols: Iterable[Symbol], want: Want) -> Named | None:
        """A header that nothing includes, such as a template for new ports, yields to its namesakes."""
        symbols = list(symbols)
        in_use = [each for each in symbols if self._is_compiled(each.file)] if len(symbols) > 1 else []
        return super().named(in_use, want) or super().named(symbols, want)

    def _is_compiled(self, file: SourceFile) -> bool:
        is_header = file.path.endswith(_HEADER_SUFFIXES)
        return not is_header or bool(self.snapshot.tallied(_included, posixpath.basename(file.path)))

    def imports_of(self, file: SourceFile) -> list[Import]:
        return [each for each in self.snapshot.imports_in(file) if not re.search(r"[./<]", each.module)]

    def is_seen(self, symbol: Symbol, file: SourceFile | None) -> bool:
        """What is static, a macro or a type in one source file is not seen from another."""
        has_linkage = symbol.visibility == "public" and symbol.kind in ("function", "method", "variable")
        return (
            has_linkage or file is None or symbol.file is file or symbol.file.path.endswith(_HEADER_SUFFIXES)
        )

    def preferred(self, symbols: list[Symbol], file: SourceFile) -> list[Symbol]:
        """Of each overload, the nearest definition: platforms each have their own."""
        overloads: dict[tuple[str, ...], list[Symbol]] = {}
        for each in symbols:
            overloads.setdefault(() if file.path.endswith(".c") else each.parameters, []).append(each)
        chosen = []
        for group in overloads.values():
            definitions = nearest((each for each in group if "declaration" not in each.traits), file)
            chosen += definitions + [each for each in group if "declaration" in each.traits]
        return chosen

    def scope_owner(self, symbol: Symbol) -> str:
        return symbol.owner.rpartition(".")[0] if symbol.kind == "variant" else symbol.owner


class Php(Namespaces):
    implicit_members = False
    has_overloads = False
    separate_methods = True
    is_dynamic = True

    def searched(self, namespace: str, want: Want) -> list[str]:
        return [namespace] if want is Want.TYPE else [namespace, ""]  # only functions fall back to the top


class Ruby(Namespaces):
    has_overloads = False
    is_dynamic = True

    def imports_of(self, file: SourceFile) -> list[Import]:
        return []  # `require` loads a file, whose constants every other file then sees

    def free_name(self, name: str, scope: Scope, want: Want) -> Value | None:
        found = super().free_name(name, scope, want)
        if found or want is not Want.CALLED or _RUBY_KERNEL.fullmatch(name):
            return found
        # A block can be run on any object, and a module mixed into any class.
        return UNKNOWN if self._namesakes(name) else None

    def is_namespace(self, path: str) -> bool:
        return bool(self.snapshot.tallied(_ruby_owners, path))


def _namespaces(snapshot: Snapshot) -> Entries[str]:
    for file, namespace in snapshot.namespaces_by_file():
        yield from ((file, each, file.family) for each in _with_outer(namespace))


def _ruby_owners(snapshot: Snapshot) -> Entries[None]:
    """With a library's modules that we add to, as in `class Minitest::Test`."""
    for symbol in snapshot.of_kinds("class", "module"):
        if symbol.file.family == "ruby" and symbol.owner:
            yield from ((symbol.file, each, None) for each in _with_outer(symbol.owner))


def _with_global_usings(snapshot: Snapshot) -> Entries[str]:
    return ((file, ALL, file.path) for file, _ in snapshot.exported_imports() if file.family == "csharp")


def _included(snapshot: Snapshot) -> Entries[None]:
    """The last part of each included path."""
    for file, each in snapshot.imports_of(""):
        if file.family == "cpp":
            yield file, posixpath.basename(each.module.strip("<>")), None


def _with_outer(namespace: str) -> list[str]:
    """`a.b` implies `a`."""
    steps = namespace.split(".")
    return [".".join(steps[: length + 1]) for length in range(len(steps))]

"""Languages whose names live in namespaces that span files: Java, C#, C and C++, PHP, Ruby.

A Module's path is the dotted namespace.
"""

import re
from functools import cached_property

from ...languages.facts import Import
from ..snapshot import SourceFile, Symbol
from .dialect import Dialect, nearest
from .values import External, Module, Named, Scope, Value, Want

_ROOT_STEPS = ("", "\\", "::", "global")
_HEADER_SUFFIXES = (".h", ".hh", ".hpp", ".hxx", ".inl", ".ipp", ".tpp")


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
            for each in self.snapshot.named(name)
            if each.file.family == self.family
            and ".".join(filter(None, (each.namespace, self.scope_owner(each)))) == namespace
            and self.is_seen(each, user)
        ]
        inner = f"{namespace}.{name}" if namespace else name
        is_namespace = want is not Want.CALLED and inner in self._namespaces
        return self.named(found, want) or (Module(self.family, inner) if is_namespace else None)

    def scope_owner(self, symbol: Symbol) -> str:
        return symbol.owner

    def _namespace_of(self, scope: Scope) -> str:
        holder = scope.item or next(iter(self.snapshot.items_in(scope.file)), None)
        if holder and holder is scope.item and holder.kind == "namespace":
            return f"{holder.namespace}.{holder.name}".lstrip(".")
        return holder.namespace if holder else ""

    @cached_property
    def _namespaces(self) -> set[str]:
        declared = [each.split(".") for each in self.snapshot.namespaces(self.family)]
        return {".".join(steps[: length + 1]) for steps in declared for length in range(len(steps))}


class Java(Namespaces):
    separate_methods = True

    def searched(self, namespace: str, want: Want) -> list[str]:
        return [namespace, ""]


class CSharp(Namespaces):
    def imports_of(self, file: SourceFile) -> list[Import]:
        return self.snapshot.imports_in(file) + self._global_usings

    @cached_property
    def _global_usings(self) -> list[Import]:
        return [each for file, each in self.snapshot.exported_imports() if file.family == self.family]


class Cpp(Namespaces):
    def imported(self, each: Import, scope: Scope, want: Want) -> Value | None:
        steps = tuple(step for step in (*each.module.split("::"), each.name) if step)
        for namespace in self.searched(self._namespace_of(scope), want):
            found = self.resolver.follow(Module(self.family, namespace), steps, want)
            if not isinstance(found, External):
                return found
        return External(steps[-1])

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

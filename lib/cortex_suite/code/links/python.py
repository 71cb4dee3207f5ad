"""Python's modules. A Module's path is that of its file without the suffix, or of its folder."""

import posixpath
import sys
from collections import defaultdict
from functools import cached_property

from ...languages.facts import Import
from ..snapshot import SourceFile, Symbol
from .dialect import Dialect, closeness
from .values import External, Module, Scope, Value, Want


class Python(Dialect):
    is_dynamic = True

    def imported(self, each: Import, scope: Scope, want: Want) -> Value | None:
        module = self.module_named(each.module, scope.file)
        if module is None:
            return External(each.name or each.module)
        return self.resolver.member(module, each.name, want) if each.name else module

    def file_imported(self, each: Import, scope: Scope) -> SourceFile | None:
        module = self.module_named(each.module, scope.file)
        submodule = self._module_at(posixpath.join(module.path, each.name)) if module and each.name else None
        return self.file_of(submodule or module) if module else None

    def declared_in(self, scope: Scope, holder: Symbol | None, name: str, want: Want) -> Value | None:
        if found := super().declared_in(scope, holder, name, want):
            return found
        for each in self.snapshot.imports_in(scope.file):  # `import a.b` brings the name `a`
            if each.parent == (holder.number if holder else None) and each.alias.startswith(name + "."):
                return self.module_named(name, scope.file) or External(name)
        return None

    def member_of_module(self, module: Module, name: str, want: Want) -> Value | None:
        file = self.file_of(module)
        own = self.declared_in(Scope(file, None), None, name, want) if file else None
        submodule = self._module_at(posixpath.join(module.path, name))
        # In a package's `from . import views`, the name is still being looked up when it is asked for.
        return submodule if submodule and (own is None or own == self.resolver.unknown) else own

    def file_of(self, module: Module) -> SourceFile | None:
        stems = (posixpath.join(module.path, "__init__"), module.path)
        paths = (stem + suffix for stem in stems for suffix in (".py", ".pyi"))
        return next(filter(None, map(self.snapshot.files.get, paths)), None)

    def module_named(self, dotted: str, importer: SourceFile) -> Module | None:
        steps = dotted.lstrip(".").split(".")
        if dots := len(dotted) - len(dotted.lstrip(".")):
            path = posixpath.normpath(posixpath.join(importer.folder, *[".."] * (dots - 1), *steps))
            return self._module_at("" if path == "." else path)
        folders = [
            folder for folder in self._homes.get(steps[0], ()) if self._is_seen(folder, steps[0], importer)
        ]
        folders.sort(
            key=lambda folder: (not self._is_regular(folder, steps[0]), -closeness(folder, importer.path))
        )
        return next(
            filter(None, (self._module_at(posixpath.join(folder, *steps)) for folder in folders)), None
        )

    def _is_seen(self, folder: str, name: str, importer: SourceFile) -> bool:
        """Whether `folder` is likely to be on the importer's search path."""
        if name in sys.stdlib_module_names:
            return folder == importer.folder and self._is_regular(folder, name)
        is_above = not folder or importer.path.startswith(folder + "/")
        return is_above or self._is_package(posixpath.join(folder, name)) or folder.endswith(("src", "lib"))

    def _is_regular(self, folder: str, name: str) -> bool:
        return self.file_of(Module(self.family, posixpath.join(folder, name))) is not None

    def _is_package(self, folder: str) -> bool:
        return posixpath.join(folder, "__init__.py") in self.snapshot.files

    def _module_at(self, path: str) -> Module | None:
        module = Module(self.family, path)
        return module if path in self._folders or self.file_of(module) else None

    @cached_property
    def _paths(self) -> list[str]:
        return [path for path, file in self.snapshot.files.items() if file.language == "python"]

    @cached_property
    def _folders(self) -> set[str]:
        found, level = set[str](), set(self._paths)
        while level := {path.rpartition("/")[0] for path in level} - found:
            found |= level
        return found

    @cached_property
    def _homes(self) -> dict[str, list[str]]:
        """For each name that could start an absolute import, the folders that hold it."""
        homes = defaultdict(list)
        packages = {folder for folder in self._folders if folder and self._is_package(folder)}
        for path in sorted(self._folders | {path.rpartition(".")[0] for path in self._paths}):
            folder, _, name = path.rpartition("/")
            if folder not in packages:
                homes[name].append(folder)
        return homes

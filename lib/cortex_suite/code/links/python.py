"""Python's modules. A Module's path is that of its file without the suffix, or of its folder."""

import posixpath
import sys
from functools import cache
from typing import TYPE_CHECKING

from ...languages.facts import Import
from ..snapshot import SourceFile, Symbol
from .dialect import Dialect, closeness
from .values import External, Module, Scope, Value, Want

if TYPE_CHECKING:
    from .resolver import Resolver


class Python(Dialect):
    is_dynamic = True

    def __init__(self, resolver: "Resolver", family: str) -> None:
        super().__init__(resolver, family)
        self._homes = cache(self._homes_of)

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
        folders = [folder for folder in self._homes(steps[0]) if self._is_seen(folder, steps[0], importer)]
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
        return module if self.file_of(module) or self._is_folder(path) else None

    def _is_folder(self, path: str) -> bool:
        parent, _, name = path.rpartition("/")
        return not path or parent in self.snapshot.python_folders_with(f"{name}/")

    def _homes_of(self, name: str) -> list[str]:
        """For a name that could start an absolute import, the folders that hold it."""
        holding = {*self.snapshot.python_folders_with(name), *self.snapshot.python_folders_with(f"{name}/")}
        folders = (each for each in holding if not (each and self._is_package(each)))
        return sorted(folders, key=lambda folder: posixpath.join(folder, name))

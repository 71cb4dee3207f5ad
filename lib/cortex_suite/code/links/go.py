"""Go's packages. A Module's path is the package's folder."""

import posixpath
import re

from ...languages.facts import Import
from ..snapshot import Snapshot, SourceFile, Symbol
from . import written_types
from .dialect import Dialect
from .values import External, Module, Scope, Value, Want


class Go(Dialect):
    def imported(self, each: Import, scope: Scope, want: Want) -> Value | None:
        folder = self.folder_of(each.module)
        return External(each.alias) if folder is None else Module(self.family, folder)

    def free_name(self, name: str, scope: Scope, want: Want) -> Value | None:
        if found := self.declared_in(scope, None, name, want):
            return found
        # `package shop_test` shares its folder with `package shop`, but not its names.
        package = self._package_of(scope.file)
        own = [each for each in self._in_folder(scope.file.folder, name) if package in ("", each.namespace)]
        if found := self.named(own, want):
            return found
        for each in self.snapshot.imports_in(scope.file):  # a package need not be named as its folder is
            folder = self.folder_of(each.module)
            if folder is not None and name in map(self._package_of, self.files_in(folder)):
                return Module(self.family, folder)
        return None

    def member_of_module(self, module: Module, name: str, want: Want) -> Value | None:
        found = self._in_folder(module.path, name)
        return self.named((each for each in found if not each.namespace.endswith("_test")), want)

    def folder_of(self, import_path: str) -> str | None:
        modules, steps = self.snapshot.from_project_files(_modules), import_path.split("/")
        for length in range(len(steps), 0, -1):
            if (folder := modules.get("/".join(steps[:length]))) is not None:
                return posixpath.join(folder, *steps[length:]).rstrip("/")
        endings = () if modules else ("/".join(steps[start:]) for start in range(1, len(steps)))
        return next((folder for folder in endings if self.files_in(folder)), None)

    def _in_folder(self, folder: str, name: str) -> list[Symbol]:
        found = (each for each in self.snapshot.named(name) if each.parent is None and not each.owner)
        return [each for each in found if each.file.folder == folder and each.file.family == self.family]

    def _package_of(self, file: SourceFile) -> str:
        return next((each.namespace for each in self.snapshot.items_in(file)), "")


def _modules(snapshot: Snapshot) -> dict[str, str]:
    """The folder of each module, by its path."""
    found: dict[str, str] = {}
    for path, text in snapshot.project_files("go.mod").items():
        if match := re.search(r'^module[ \t]+"?([^\s"]+)', text, re.MULTILINE):
            found.setdefault(match[1], posixpath.dirname(path))
    return found


def method_type(method: Symbol) -> list[list[str]]:
    """The types that a method takes and gives, without their names and packages."""
    signature = method.signature
    start = signature.find(f"{method.name}(", signature.find(")") if signature.startswith("func (") else 0)
    start += len(method.name)
    end = written_types.closing(signature, start)
    results = signature[end + 1 :].strip()
    return [
        _types_of(signature[start + 1 : end]),
        _types_of(results[1:-1] if results.startswith("(") else results),
    ]


def _types_of(parameters: str) -> list[str]:
    pieces = [
        re.sub(r"\b\w+\.(?=\w)", "", each).replace("interface{}", "any")
        for each in written_types.split(parameters, ",")
    ]
    named = [re.match(r"(?!chan )\w+ (.+)", each) for each in pieces]
    if not any(named):
        return pieces
    types: list[str] = []
    for match in reversed(named):  # in `a, b int` the type comes with the last name
        types.insert(0, match[1] if match else "".join(types[:1]))
    return types

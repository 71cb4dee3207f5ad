"""Rust's crates and modules. A Module is a file, and the dotted inline `mod`s within that file."""

import posixpath
import re

from ...languages.facts import Import
from ..snapshot import Snapshot, SourceFile, Symbol
from .dialect import Dialect, nearest
from .values import External, Module, Named, Scope, Value, Want

_FOLDER_OWNERS = ("mod.rs", "lib.rs", "main.rs")


class Rust(Dialect):
    separate_methods = True

    def imported(self, each: Import, scope: Scope, want: Want) -> Value | None:
        steps = [step for step in (*each.module.split("::"), each.name) if step]
        if len(steps) == 1 and steps[0] == each.alias:  # `use log;` names a crate, not itself
            return self._crate_named(steps[0]) or External(steps[0])
        # A library's `fmt` and `write!` must not hide our own namesakes of another kind, nor ours theirs.
        found = self.resolver.evaluate(tuple(steps), scope, want)
        return None if found == self.resolver.unknown else found

    def free_name(self, name: str, scope: Scope, want: Want) -> Value | None:
        holder = scope.item
        inner = f"{holder.namespace}.{holder.name}" if holder and holder.kind == "namespace" else None
        here = Module(
            self.family, scope.file.path, (inner or (holder.namespace if holder else "")).lstrip(".")
        )
        if found := self.resolver.find(here, name, want):
            return found
        if want is Want.MACRO:  # `macro_rules!` is seen by what follows it, with no `use`
            return self.named(nearest(self._macros(name, self._crate_of(here)), scope.file), want)
        return self._crate_named(name) if want is not Want.CALLED else None

    def declared_in(self, scope: Scope, holder: Symbol | None, name: str, want: Want) -> Value | None:
        found = super().declared_in(scope, holder, name, want)
        if want is Want.VALUE and isinstance(found, Named) and found.symbols[0].kind == "function":
            # A function has no members, so `task::spawn` beside `fn task` means a module of that name.
            module = self.resolver.lookup(name, scope, Want.TYPE)
            return module if isinstance(module, Module) else found
        return found

    def member_of_module(self, module: Module, name: str, want: Want) -> Value | None:
        if name in ("self", "super", "crate"):
            return {"self": module, "super": self._parent_of(module), "crate": self._crate_of(module)}[name]
        file = self.snapshot.files[module.path]
        modules = (each for each in self.snapshot.items_in(file) if each.kind == "namespace")
        holder = (
            next((each for each in modules if _inner_path(each) == module.inner), None)
            if module.inner
            else None
        )
        if want in (Want.TYPE, Want.VALUE):
            for each in self.snapshot.children(file, holder.number if holder else None).get(name, ()):
                if each.kind == "namespace":
                    return self._child(module, each)
        found = self.declared_in(Scope(file, holder), holder, name, want)
        if found is None and want is Want.MACRO and module == self._crate_of(module):
            return self.named(self._macros(name, module), want)  # `#[macro_export]` puts it at the top
        return found

    def _child(self, parent: Module, declared: Symbol) -> Value:
        if "declaration" not in declared.traits:
            return Module(self.family, parent.path, _inner_path(declared))
        steps = _inner_path(declared).split(".")
        attributes = self.snapshot.lines_of(declared.file)[max(0, declared.line - 2) : declared.line]
        if given := re.search(r'#\[path ?= ?"([^"]+)"', "".join(attributes)):
            path = posixpath.normpath(posixpath.join(declared.file.folder, given[1]))
            return Module(self.family, path) if path in self.snapshot.files else self.resolver.unknown
        for folder in (parent.path.removesuffix(".rs"), posixpath.dirname(parent.path)):
            stem = posixpath.join(folder, *steps)
            for path in (f"{stem}.rs", f"{stem}/mod.rs"):
                if path in self.snapshot.files and path != parent.path:
                    return Module(self.family, path)
        return self.resolver.unknown

    def _parent_of(self, module: Module) -> Module | None:
        if module.inner:
            return Module(self.family, module.path, module.inner.rpartition(".")[0])
        folder, name = posixpath.split(module.path.removesuffix("/mod.rs").removesuffix(".rs"))
        if name in ("lib", "main"):
            return None
        usual = [posixpath.join(folder, owner) for owner in _FOLDER_OWNERS] + [f"{folder}.rs"]
        # A crate of tests or a binary can have its root in a file of any name.
        for file in [*filter(None, map(self.snapshot.files.get, usual)), *self.files_in(folder)]:
            if any(each.kind == "namespace" for each in self.snapshot.children(file, None).get(name, ())):
                return Module(self.family, file.path) if file.path != module.path else None
        return None

    def _crate_of(self, module: Module) -> Module:
        seen = set()
        while module not in seen:
            seen.add(module)
            module = self._parent_of(module) or module
        return module

    def _macros(self, name: str, crate: Module) -> list[Symbol]:
        macros = (each for each in self.snapshot.named(name) if each.kind == "macro")
        return [each for each in macros if each.file.family == self.family and self._is_in(each.file, crate)]

    def _is_in(self, file: SourceFile, crate: Module) -> bool:
        return self._crate_of(Module(self.family, file.path)) == crate

    def _crate_named(self, name: str) -> Module | None:
        roots = self.snapshot.from_project_files(_libraries).get(name, [])
        return next((Module(self.family, root) for root in roots[::-1] if root in self.snapshot.files), None)


def _libraries(snapshot: Snapshot) -> dict[str, list[str]]:
    """The root files of this workspace's libraries, by the name that `use` knows them by."""
    import tomllib

    roots: dict[str, list[str]] = {}
    for path, text in snapshot.project_files("Cargo.toml").items():
        try:
            manifest = tomllib.loads(text)
            library = manifest.get("lib", {})
            name = (library.get("name") or manifest["package"]["name"]).replace("-", "_")
            root = posixpath.join(posixpath.dirname(path), library.get("path", "src/lib.rs"))
        except (ValueError, KeyError, AttributeError, TypeError, RecursionError):
            continue  # a workspace's own manifest, or a half-edited one
        roots.setdefault(name, []).append(posixpath.normpath(root))
    return roots


def _inner_path(module: Symbol) -> str:
    return f"{module.namespace}.{module.name}" if module.namespace else module.name

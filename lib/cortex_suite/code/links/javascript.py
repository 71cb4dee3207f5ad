"""ES modules, CommonJS and plain scripts. A Module's path is its file's."""

from functools import cached_property

from ...languages.facts import Import
from ..snapshot import SourceFile, Symbol
from .dialect import Dialect, nearest
from .js_paths import JsPaths
from .values import External, Module, Named, Scope, Value, Want

_DEFAULT = "default"


class JavaScript(Dialect):
    is_dynamic = True

    @cached_property
    def paths(self) -> JsPaths:
        return JsPaths(self.snapshot)

    def imported(self, each: Import, scope: Scope, want: Want) -> Value | None:
        if not each.module:  # `export { a as b }`
            return self.resolver.evaluate(tuple(each.name.split(".")), scope, want)
        file = self.paths.file_of(each.module, scope.file)
        if file is None:
            is_ours = each.module.startswith((".", "@/", "~/", "#"))
            return self.resolver.unknown if is_ours else External(each.name or each.alias)
        module = Module(self.family, file.path)
        if each.name == _DEFAULT:  # a CommonJS module with no single export is its own default
            return self.resolver.find(module, _DEFAULT, want) or module
        return self.resolver.member(module, each.name, want) if each.name else module

    def file_imported(self, each: Import, scope: Scope) -> SourceFile | None:
        return self.paths.file_of(each.module, scope.file) if each.module else None

    def declared_in(self, scope: Scope, holder: Symbol | None, name: str, want: Want) -> Value | None:
        number = holder.number if holder else None
        own = [
            each for each in self.snapshot.children(scope.file, number).get(name, ()) if each.kind != "method"
        ]
        imports = [
            each
            for each in self.snapshot.imports_in(scope.file)
            if each.parent == number and not each.exported
        ]
        # Anonymous callbacks are no items, so their namesakes share a holder: take the last before the use.
        local = [each for each in own if each.visibility == "local"]
        nearest_local = [each for each in local if each.line <= scope.line][-1:] or local[:1]
        same_item = [
            each
            for each in local
            if nearest_local and (each == nearest_local[0] or "declaration" in each.traits)
        ]
        is_in_reach = holder is not None or any(each.line <= scope.line for each in local)
        return (
            self.named(
                same_item if local and is_in_reach else [each for each in own if each not in local], want
            )
            or self.through_imports(imports, Scope(scope.file, holder), name, want)
            or self.named(same_item, want)
        )

    def free_name(self, name: str, scope: Scope, want: Want) -> Value | None:
        if found := self.declared_in(scope, None, name, want):
            return found
        if name == "exports":
            return Module(self.family, scope.file.path)
        if not self._is_script(scope.file):
            return None
        shared = (each for each in self.snapshot.named(name) if each.parent is None and not each.owner)
        scripts = [each for each in shared if each.visibility == "public" and self._is_script(each.file)]
        return self.named(nearest(scripts, scope.file), want)

    def member_of_module(self, module: Module, name: str, want: Want) -> Value | None:
        file = self.snapshot.files[module.path]
        scope = Scope(file, None)
        own = self.snapshot.children(file, None).get(name, ())
        exports = [each for each in self.snapshot.imports_in(file) if each.exported]
        renamed = [each for each in exports if each.alias == name]
        if found := self.through_imports(renamed, scope, name, want):
            return found
        if found := self.named((each for each in own if each.visibility in ("public", "private")), want):
            return found
        if name == _DEFAULT:
            return None
        if found := self.through_imports(exports, scope, name, want):
            return found
        whole = self.resolver.find(module, _DEFAULT, Want.VALUE)  # `module.exports = shop`
        return self.resolver.find(whole, name, want) if isinstance(whole, Named | External) else None

    def _is_script(self, file: SourceFile) -> bool:
        if file.family != self.family or self.snapshot.imports_in(file):
            return False
        return not any(each.signature.startswith("export") for each in self.snapshot.items_in(file))

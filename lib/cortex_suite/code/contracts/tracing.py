"""The full name of what is not ours. The resolver only says that a thing is a library's, not which."""

import builtins
import re
import sys

from ...languages.facts import CALL, CALLBACK, ELEMENT, Chain, Import
from ..links.namespaces import Namespaces
from ..links.resolver import Resolver
from ..links.values import External, Instance, Module, Named, Scope, Value, Want
from ..snapshot import SourceFile
from .scope import steps_of

# Family -> the modules whose names need no import.
_OPEN_EVERYWHERE = {
    "python": ("builtins",),
    "javascript": ("window", "globalThis", "global"),
    "java": ("java.lang",),
    "csharp": ("System", "System.IO", "System.Linq", "System.Net.Http", "System.Threading.Tasks"),
    "cpp": ("std",),
    "ruby": ("Kernel",),
}
# Family -> names that mean the language's own, even if we have a namesake.
BUILT_IN = {
    "python": {*dir(builtins), *sys.stdlib_module_names},
    "javascript": {"eval", "Function", "fetch", "alert", "console", "window", "document", "process", "JSON"},
    "go": {"panic", "recover", "print", "println", "fmt", "os", "log", "time", "exec", "unsafe", "reflect"},
    "rust": {"std", "panic", "todo", "unimplemented", "println", "dbg", "unwrap", "expect"},
    "java": {"java", "System", "Runtime", "Thread", "Math"},
    "csharp": {"System", "Console", "Environment", "Thread", "Process", "DateTime", "GC"},
    "cpp": {"std", "system", "gets", "strcpy", "strcat", "sprintf", "printf", "malloc", "exit", "abort"},
    "ruby": {"Kernel", "eval", "system", "exec", "puts", "sleep", "exit", "Marshal", "YAML", "JSON", "Time"},
    "php": {"eval", "exec", "system", "shell_exec", "passthru", "unserialize", "var_dump", "extract"},
}
_MAX_STEPS = 32


class Traced(External):
    """One whose path is known."""

    def extended(self, step: str) -> "Traced":
        return self._replace(name=step, arguments=(), path=(*self.path, step)[:_MAX_STEPS])

    @property
    def is_by_name(self) -> bool:
        """It was reached by names alone, and not through some value."""
        return not self.is_instance and CALL not in self.path


def module_steps(module: str, family: str) -> Chain:
    """`node:fs` is fs, and Go's `example.com/shop/v2` is example.com/shop."""
    module = module.strip("<>").removeprefix("node:")
    return steps_of(re.sub(r"[/.]v\d++(?=/|$)", "", module) if family == "go" else module)


def _always_open(family: str) -> tuple[Chain, ...]:
    return tuple(map(steps_of, _OPEN_EVERYWHERE.get(family, ())))


class Tracer(Resolver):
    """A resolver whose external values keep their path, through imports, re-exports, variables and bases."""

    def meaning(self, chain: Chain, scope: Scope, want: Want) -> Traced | None:
        found = self.settled(self.evaluate(chain, scope, want))
        return found if isinstance(found, Traced) else None

    def lookup(self, name: str, scope: Scope, want: Want) -> Value:
        found = super().lookup(name, scope, want)
        family = scope.file.family
        # Ruby's dialect leaves a bare call open whenever any class has a method of that name.
        is_of_the_kernel = family == "ruby" and found == self.unknown and name in BUILT_IN[family]
        if type(found) is not External and not is_of_the_kernel:
            return found
        return Traced(name, path=(name,), under=(*self._opened_in(scope.file), *_always_open(family)))

    def follow(self, value: Value, steps: Chain, want: Want, family: str = "") -> Value:
        found = super().follow(value, steps, want, family)
        if isinstance(found, Traced | Named | Instance | Module) or not steps or CALLBACK in steps:
            return found
        owner = self.settled(self.follow(value, steps[:-1], Want.VALUE, family))
        if steps[-1] == CALL:
            return self._called(owner, family) if isinstance(owner, Traced) else found
        return found if steps[-1] == ELEMENT else self._lacking(owner, steps[-1]) or found

    def _lacking(self, owner: Value, name: str) -> Traced | None:
        """A member that we do not define."""
        if isinstance(owner, Named) and owner.symbols[0].bases:
            owner = Instance(owner.symbols[0])
        if isinstance(owner, Instance):
            bases = (each for each in self.hierarchy.lineage(owner) if isinstance(each, Traced))
            return next((each.extended(name) for each in bases), None)
        if not isinstance(owner, Module):
            return owner.extended(name) if isinstance(owner, Traced) else None
        if isinstance(self.dialects[owner.family], Namespaces):
            under = () if owner.path else _always_open(owner.family)
            return Traced(name, path=(*steps_of(owner.path), name), under=under)
        file = self.snapshot.files.get(owner.path) or self.snapshot.files.get(f"{owner.path}.py")
        opened = self._opened_in(file) if file else []  # `export * from "library"`
        return Traced(name, path=(*opened[0], name)) if len(opened) == 1 else None

    def _opened_in(self, file: SourceFile) -> list[Chain]:
        dialect = self.dialects[file.family]
        imports = (
            dialect.imports_of(file) if isinstance(dialect, Namespaces) else self.snapshot.imports_in(file)
        )
        wildcards = (each.module for each in imports if each.alias == "*" and not each.module.startswith("."))
        return [module_steps(each, file.family) for each in wildcards]

    def _imported(self, each: Import, scope: Scope, want: Want) -> Value | None:
        found = super()._imported(each, scope, want)
        if type(found) is not External:
            return found
        member = () if each.name == "default" else steps_of(each.name)
        return Traced(found.name, path=(*module_steps(each.module, scope.file.family), *member))

    def _find(self, value: Value, name: str, want: Want) -> Value | None:
        if isinstance(value, Traced) and not value.arguments:  # a container's members may give our own types
            return value.extended(name)
        return super()._find(value, name, want)

    def _called(self, callee: Value, family: str) -> Value:
        if not isinstance(callee, Traced) or callee.arguments:
            return super()._called(callee, family)
        if callee.name == "new":
            return callee._replace(path=callee.path[:-1], is_instance=True)
        is_a_class = callee.name[:1].isupper() and family not in ("go", "csharp")
        return callee._replace(is_instance=True) if is_a_class else callee.extended(CALL)

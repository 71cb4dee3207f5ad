"""Whether a contract's target is ours, and if so which files or items it is."""

import builtins
from dataclasses import dataclass, field

from ...languages import language_of
from ..catalog import Catalog, Filter
from ..links.values import External, Scope, Want
from ..snapshot import SourceFile, Symbol
from .grammar import CALL, Contract
from .library import Library
from .scope import has_run, steps_of
from .tracing import BUILT_IN


@dataclass
class Target:
    """With neither files nor items, it is a library's."""

    files: set[SourceFile] = field(default_factory=set)
    items: list[Symbol] = field(default_factory=list)
    is_missing: bool = False  # it is named as something of ours, and we have no such thing

    @property
    def is_ours(self) -> bool:
        return bool(self.files or self.items)

    def has(self, file: SourceFile, item: Symbol | None = None) -> bool:
        return file in self.files or (item is not None and any(_is_within(item, each) for each in self.items))


def _is_within(item: Symbol, outer: Symbol) -> bool:
    is_beside = item.file is outer.file or (item.file.family, item.namespace) == (
        outer.file.family,
        outer.namespace,
    )
    is_a_member = is_beside and f"{item.owner}.".startswith(f"{outer.qualified}.")
    return item == outer or is_a_member


def target_of(catalog: Catalog, contract: Contract) -> Target:
    name = contract.target
    steps = tuple(step for step in steps_of(name.rstrip("*")) if step != "crate")
    is_a_path = name.startswith(("./", "path:")) or (
        "/" in name and catalog.snapshot.exists(name.rstrip("*"))
    )
    if is_a_path or (name in catalog.snapshot.files):
        path = name.removeprefix("path:").removeprefix("./").rstrip("*/")
        files = {file for file in catalog.snapshot.files.values() if _lies_at(file.path, path)}
        return Target(files, is_missing=not files)
    if name.startswith("."):  # a method of anything
        return Target()
    files = _modules_named(catalog, steps)
    items = catalog.find(name.removeprefix("symbol:"), Filter(), hidden_too=True)
    items = [each for each in items if each.name.lstrip("$") == steps[-1] and each.kind != "namespace"]
    if contract.kind != CALL:
        items = [each for each in items if steps[1:] or (each.name[:1].isupper() and not each.owner)]
    is_marked = name.startswith(("crate::", "symbol:"))
    parents = _modules_named(catalog, steps[:-1]) | {each.file for each in _owners(catalog, steps)}
    families = {each.family for each in (*files, *(item.file for item in items), *parents)}
    if not is_marked and any(_is_a_library(catalog, name, family) for family in families):
        return Target()
    if files or items:
        return Target(set(), items) if items and (contract.kind == CALL or not files) else Target(files)
    is_a_file = "/" in name and language_of(name) not in (None, "cpp", "javascript")
    is_a_domain = families == {"java"} and not steps[2:]  # `com.shop` being ours, `com.google` need not be
    return Target(is_missing=is_marked or is_a_file or (bool(parents) and not is_a_domain))


def _lies_at(path: str, wanted: str) -> bool:
    return f"{path}/".startswith(f"{wanted}/") or path.rpartition(".")[0] == wanted


def _owners(catalog: Catalog, steps: tuple[str, ...]) -> list[Symbol]:
    found = catalog.snapshot.named(steps[-2]) if steps[1:] else []
    return [each for each in found if each.kind in ("class", "struct", "module", "interface")]


def _modules_named(catalog: Catalog, steps: tuple[str, ...]) -> set[SourceFile]:
    """The files of a folder, a namespace or a file of this name.

    One word does not name a file that can only be imported by more: `moment` is not our `./moment.ts`.
    """
    if not steps:
        return set()
    snapshot, found = catalog.snapshot, set()
    for file in snapshot.files.values():
        if steps[-1] not in file.path:
            continue
        stem = tuple(file.path.rpartition(".")[0].split("/"))
        is_top_level = file.family != "javascript" and stem[:-1] in ((), ("src",), ("lib",))
        if has_run(stem if steps[1:] or is_top_level else stem[:-1], steps) or (
            steps[1:] and steps_of(file.path)[-len(steps) :] == steps
        ):
            found.add(file)
    for family in ("java", "csharp", "php"):
        wanted = {each for each in snapshot.namespaces(family) if steps_of(each)[: len(steps)] == steps}
        files = (file for file in snapshot.files_with(steps[-1]) if wanted and file.family == family)
        found |= {file for file in files if any(each.namespace in wanted for each in snapshot.items_in(file))}
    return found | _go_package(catalog, steps)


def _go_package(catalog: Catalog, steps: tuple[str, ...]) -> set[SourceFile]:
    """By its import path, which starts with the name of its module."""
    files = set()
    for path, text in catalog.snapshot.project_files("go.mod").items():
        module = next(
            (steps_of(line.split()[-1]) for line in text.split("\n") if line.startswith("module ")), ()
        )
        if module and steps[: len(module)] == module:
            folder = path.removesuffix("go.mod") + "".join(f"{step}/" for step in steps[len(module) :])
            files |= {file for file in catalog.snapshot.files.values() if file.path.startswith(folder)}
    return files


def _is_a_library(catalog: Catalog, name: str, family: str) -> bool:
    """The language has such a name, or some file takes it, or what holds it, from a library."""
    steps, snapshot = steps_of(name), catalog.snapshot
    if steps[0] in BUILT_IN[family] and (steps[1:] or not _is_an_ordinary_word(catalog, steps[0], family)):
        return True
    holder = Library(".".join(steps[:-1] if steps[1:] and family != "java" else steps), family)
    for file in snapshot.files_with(steps[0]) if family not in ("cpp", "ruby") else ():
        for each in snapshot.imports_in(file) if file.family == family else ():
            is_named = holder.has_module(each.module, each.name) or each.name == steps[0]
            if is_named and not each.module.startswith("."):
                scope = Scope(file, snapshot.item(file, each.parent))
                wants = (Want.TYPE, Want.CALLED)
                if all(isinstance(catalog.resolver.imported(each, scope, want), External) for want in wants):
                    return True
    return False


def _is_an_ordinary_word(catalog: Catalog, name: str, family: str) -> bool:
    """Python has modules such as `code` and `email`. With a package of that name, we mean our own."""
    is_ours = any(path.endswith(f"/{name}/__init__.py") for path in catalog.snapshot.files)
    return family == "python" and is_ours and name not in dir(builtins)

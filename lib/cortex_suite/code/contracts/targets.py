"""Whether a contract's target is ours, and if so which files or items it is."""

from collections.abc import Sequence, Set
from typing import NamedTuple

from ...languages import language_of
from ...languages.facts import TYPE_KINDS, Import
from ..catalog import Catalog, Filter
from ..links.values import External, Scope, Want
from ..snapshot import SourceFile, Symbol
from .grammar import CALL, Contract
from .library import Library
from .scope import has_run, steps_of
from .tracing import BUILT_IN


class Target(NamedTuple):
    """With neither files nor items, it is a library's."""

    files: Set[SourceFile] = frozenset()
    items: Sequence[Symbol] = ()
    namesake: str = ""  # of a library's: where we have something of that name, which is not meant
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
    name, snapshot = contract.target, catalog.snapshot
    path = name.removeprefix("path:").removeprefix("./").rstrip("*/")
    if (
        name.startswith(("./", "path:"))
        or name in snapshot.files
        or ("/" in name and _has_source(catalog, path))
    ):
        files = {file for file in snapshot.files.values() if _lies_at(file.path, path)}
        return Target(files, is_missing=not files)
    return Target() if name.startswith(".") else _by_name(catalog, name, is_called=contract.kind == CALL)


def _has_source(catalog: Catalog, path: str) -> bool:
    return any(_lies_at(each, path) for each in catalog.snapshot.files)


def _by_name(catalog: Catalog, name: str, *, is_called: bool) -> Target:
    is_marked_as_ours = name.startswith(("crate::", "symbol:"))
    name = name.removeprefix("symbol:").removeprefix("crate::").rstrip(".*")
    steps = steps_of(name)
    files, items = _modules_named(catalog, steps), _items_named(catalog, name, is_called)
    parents = _modules_named(catalog, steps[:-1]) | {each.file for each in _owners(catalog, steps)}
    families = {each.family for each in (*files, *(item.file for item in items), *parents)}
    is_a_member = steps[1:] and any(each.owner for each in items)
    is_built_in = any(_is_built_in(catalog, steps, family) for family in families)
    is_imported = not is_a_member and any(_is_imported(catalog, steps, family) for family in families)
    if (is_built_in or is_imported) and not is_marked_as_ours:
        return Target(
            namesake=min([*(each.path for each in files), *(each.place for each in items)], default="")
        )
    if items and (is_called or not files):
        return Target(items=items)
    if files:
        return Target(files)
    is_a_file = "/" in name and language_of(name) not in (None, "cpp", "javascript")
    is_a_domain = families == {"java"} and not steps[2:]  # `com.shop` being ours, `com.google` need not be
    return Target(is_missing=is_marked_as_ours or is_a_file or (bool(parents) and not is_a_domain))


def _items_named(catalog: Catalog, name: str, is_called: bool) -> list[Symbol]:
    """By one word, only a type can be meant to be imported: `moment` is not some variable of ours."""
    *qualifiers, last = steps_of(name)
    # A rule about the library `axios` is not about the default export of our own axios.js.
    found = catalog.find(name, Filter(), hidden_too=True, titles=False)
    found = [each for each in found if each.name.lstrip("$") == last and each.kind != "namespace"]
    if is_called or qualifiers:
        return found
    return [each for each in found if each.kind in TYPE_KINDS and not each.owner]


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
    for file in (snapshot.files[path] for path in snapshot.files if steps[-1] in path):
        stem = steps_of(file.path.rpartition(".")[0])
        is_top_level = file.family != "javascript" and stem[:-1] in ((), ("src",), ("lib",))
        if has_run(stem if steps[1:] or is_top_level else steps_of(file.folder), steps) or (
            steps[1:] and steps_of(file.path)[-len(steps) :] == steps
        ):
            found.add(file)
    languages = {file.language for file in snapshot.files.values()}
    for family in languages & {"java", "csharp", "php"}:  # finding their namespaces reads every item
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


def _is_built_in(catalog: Catalog, steps: tuple[str, ...], family: str) -> bool:
    """Python has modules such as `code` and `email`. With a package of that name, the word means our own."""
    package = f"/{steps[0]}/__init__.py"
    is_our_package = not steps[1:] and any(f"/{path}".endswith(package) for path in catalog.snapshot.files)
    is_built_in = steps[0] in BUILT_IN.get(family, ())
    return is_built_in and not (is_our_package and not _is_imported(catalog, steps, family))


def _is_imported(catalog: Catalog, steps: tuple[str, ...], family: str) -> bool:
    """Some file takes it, or what holds it, from a library."""
    if family in ("cpp", "ruby"):  # their imports name files
        return False
    snapshot = catalog.snapshot
    holder = Library(".".join(steps[:-1] if steps[1:] and family != "java" else steps), family)

    def takes_it(file: SourceFile, each: Import) -> bool:
        is_named = each.name == steps[0] or (
            steps[0] in each.module and holder.has_module(each.module, each.name)
        )
        if not is_named or each.module.startswith("."):
            return False
        scope = Scope(file, snapshot.item(file, each.parent))
        meanings = (catalog.resolver.imported(each, scope, want) for want in (Want.TYPE, Want.CALLED))
        return all(isinstance(meaning, External) for meaning in meanings)

    files = (file for file in snapshot.files_with(steps[0]) if file.family == family)
    return any(takes_it(file, each) for file in files for each in snapshot.imports_in(file))

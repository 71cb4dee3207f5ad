"""What Rust's attributes export, and the crates that they do it from."""

from __future__ import annotations

import posixpath
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from .. import syntax
from ..expressions import calls_in
from ..halves import Place
from ..source import Project, Source
from ..strings import literal
from .halves import JNI, NAPI, PYO3, TAURI, WASM, C, Export

if TYPE_CHECKING:
    from tree_sitter import Node

# Each attribute that exports an item: to whom, and its option that gives the item another name.
_EXPORTING = {
    "wasm_bindgen": (WASM, "js_name"),
    "napi": (NAPI, "js_name"),
    "pyfunction": (PYO3, "name"),
    "pyfn": (PYO3, "name"),
    "pyclass": (PYO3, "name"),
    "pymethods": (PYO3, "name"),
    "pymodule": (PYO3, "name"),
    "command": (TAURI, "rename"),
    "no_mangle": (C, "export_name"),
    "export_name": (C, "export_name"),
}
_TELLING_WORDS = {*_EXPORTING, "tauri", "create_exception", "PyModule"} - {"command"}
_ITEMS = ("function_item", "struct_item", "enum_item", "const_item", "static_item", "type_item", "mod_item")


@dataclass
class Crate:
    name: str = ""  # of the library that it builds
    package: str = ""
    folder: str = ""
    dependencies: set[str] = field(default_factory=set)
    exports: list[Export] = field(default_factory=list)
    python_modules: set[str] = field(default_factory=set)
    suppliers: frozenset[str] = frozenset()  # itself and its dependencies, whose exports are linked into it

    def offers(self, kind: str) -> bool:
        return any(each.kind == kind for each in self.exports)


def exporting_crates(project: Project) -> list[Crate]:
    sources = project.mentioning("rust", _TELLING_WORDS)
    if not sources:
        return []
    crates = [_crate(path, text) for path, text in project.documents("Cargo.toml").items()] + [Crate()]
    for source in sources:
        around = (each for each in crates if source.path.startswith(posixpath.join(each.folder, "")))
        _add_exports(project, source, max(around, key=lambda each: len(each.folder)))
    for crate in crates:
        crate.suppliers = _suppliers(crate, crates)
    return [crate for crate in crates if crate.exports or crate.python_modules]


def _crate(path: str, text: str) -> Crate:
    folder = posixpath.dirname(path)
    with suppress(ValueError, AttributeError, TypeError, RecursionError):  # it may be half written
        manifest: dict[str, Any] = tomllib.loads(text)
        package = str(manifest.get("package", {}).get("name", ""))
        name = str(manifest.get("lib", {}).get("name", package))
        return Crate(name, package, folder, set(manifest.get("dependencies", ())))
    return Crate(folder=folder)


def _suppliers(crate: Crate, crates: list[Crate]) -> frozenset[str]:
    reached = [crate]
    for user in reached:
        reached += [each for each in crates if each.package in user.dependencies and each not in reached]
    return frozenset(each.name for each in reached)


def _add_exports(project: Project, source: Source, crate: Crate) -> None:
    for node in source.of_types(_ITEMS):
        own, block = _attributes(node), _impl_around(node)
        marks = own | _attributes(block) if block else own
        for mark in sorted(marks.keys() & _EXPORTING.keys()):
            kind, renaming = _EXPORTING[mark]
            named = syntax.field(node, "name") or node
            name = own.get(renaming) or syntax.text(named).removeprefix("r#")
            if mark == "pymodule":
                crate.python_modules.add(name)
            if kind == TAURI and b"tauri" not in (source.root.text or b""):
                continue  # clap and others have a `command` too
            if kind == C and name.startswith("Java_"):
                kind = JNI
            is_member = block is not None and kind in (WASM, NAPI, PYO3)
            if block and is_member:
                name = f"{marks.get('js_class') or syntax.bare(syntax.field(block, 'type'))}.{name}"
            is_deliberate = not is_member and mark != "pymodule" and "start" not in own
            crate.exports.append(Export(kind, name, _place(source, named), crate.name, is_deliberate))
    crate.exports += _added_to_python_modules(project, source, crate)
    for token in _names_given_to_macros(source):
        crate.exports.append(Export.suspected(syntax.text(token), _place(source, token), crate.name))


def _added_to_python_modules(project: Project, source: Source, crate: Crate) -> Iterator[Export]:
    """`module.add("VERSION", …)` and `PyModule::new(py, "child")`."""
    if b"PyModule" not in (source.root.text or b""):
        return
    for call in calls_in(project, source, ["add", "setattr", "new", "new_bound"]):
        makes_module = call.receiver is not None and call.receiver.written == "PyModule"
        if call.name.startswith("new") == makes_module and (
            name := literal(call.argument(int(makes_module)))
        ):
            yield Export(PYO3, name, call.place, crate.name, is_deliberate=False)


def _names_given_to_macros(source: Source) -> Iterator[Node]:
    """A macro that stands where an item does may well export what it is given."""
    for macro in source.of_types(["macro_invocation", "macro_definition"]):
        if not any(each.type == "function_item" for each in syntax.ancestors(macro)):
            yield from (each for each in syntax.descendants(macro) if each.type == "identifier")


def _attributes(item: Node) -> dict[str, str]:
    """Every word in an item's attributes, with the value that it is given, if any.

    Reading them flat sees through `cfg_attr(…)` and `unsafe(…)`, and finds options in any attribute.
    """
    found: dict[str, str] = {}
    before = item.prev_named_sibling
    while before and (before.type == "attribute_item" or before.is_extra):
        for word in (each for each in syntax.descendants(before) if each.type == "identifier"):
            sign = word.next_sibling
            is_given = sign is not None and sign.type == "="
            value = syntax.text(sign.next_sibling).strip('"') if sign and is_given else ""
            if not _is_parameter(word):
                found[syntax.text(word)] = value or found.get(syntax.text(word), "")
        before = before.prev_named_sibling
    return found


def _is_parameter(word: Node) -> bool:
    """As `name` is in `#[pyo3(signature = (name = None))]`."""
    return word.parent is not None and syntax.text(word.parent.prev_sibling) == "="


def _impl_around(node: Node) -> Node | None:
    holder = node.parent.parent if node.parent else None
    return holder if holder and holder.type == "impl_item" else None


def _place(source: Source, node: Node) -> Place:
    return Place(source.path, node.start_point[0] + 1)

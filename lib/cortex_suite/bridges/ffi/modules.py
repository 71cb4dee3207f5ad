"""Imports from a crate that is built into a JavaScript or Python module, and Tauri's commands."""

import json
import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from ...core.names import folded
from ...languages import facts
from ..callers import callers_of
from ..expressions import Expr, calls_in
from ..halves import Place
from ..source import Candidates, Project, Source
from ..strings import literals
from .halves import NAPI, PYO3, TAURI, WASM, Import
from .rust import Crate

# What the generated JavaScript has of its own, and what follows a dynamic `import()`.
_GLUE = frozenset({"default", "init", "initSync", "memory", "then", "catch", "finally"})
_GLUE_TYPES = frozenset({"InitInput", "InitOutput", "SyncInitInput"})
_GENERATED = re.compile(rb"__wbg|__wbindgen|NAPI-RS|nativeBinding|/\* tslint:disable \*/")
_BUILT_ENDING = re.compile(r"(?:_bg)?(?:\.[\w-]++){0,8}$")
_JAVASCRIPT_ENDINGS = ("", ".ts", ".js", ".tsx", ".mjs", ".cjs", "/index.ts", "/index.js")


def imports(project: Project, crates: list[Crate]) -> Iterator[Import]:
    for crate in crates:
        for kind in (WASM, NAPI):
            if crate.offers(kind):
                yield from _javascript_imports(project, crate, kind)
        if crate.python_modules:
            yield from _python_imports(project, crate)
    if any(crate.offers(TAURI) for crate in crates):
        yield from _tauri_imports(project)


def _javascript_imports(project: Project, crate: Crate, kind: str) -> Iterator[Import]:
    packages = {crate.name, crate.package, _npm_name(project, crate)} - {""}
    names = {folded(name) for name in packages}
    # napi-rs writes its loader beside the manifest, where it is imported by a path that names nothing.
    beside = [path for path in project.paths("js", "ts") if kind == NAPI and path.startswith(crate.folder)]
    sources = project.mentioning("javascript", {"pkg", *(name.rpartition("/")[2] for name in packages)})
    sources += Candidates(project, beside)
    for source in (each for each in sources if not _is_generated(each)):
        for each in source.facts.imports:
            is_relative = each.module.startswith(".")
            path = posixpath.normpath(posixpath.join(posixpath.dirname(source.path), each.module))
            is_named = folded(each.module) in names or _built_name(each.module, kind) in names
            if not is_named and not (is_relative and _is_output_of(crate, kind, path)):
                continue
            # A module that is written by hand may pass the crate's names on, or have its own.
            start = path if is_relative else posixpath.normpath(crate.folder)
            is_wrapped = (is_relative or kind == NAPI) and _is_written_by_hand(project, start)
            module = Import(
                kind,
                "",
                Place(source.path, each.line),
                each.module,
                is_ours=True,
                suppliers=crate.suppliers,
                is_certain=not is_wrapped and (is_relative or folded(each.module) in names),
            )
            is_whole = not each.name or (each.name == "default" and kind == NAPI)
            for found in _taken(source, module, "" if is_whole else each.name, each.alias):
                is_glue = found.name in _GLUE | _GLUE_TYPES
                yield replace(found, is_certain=False) if is_glue else found


def _built_name(module: str, kind: str) -> str:
    """`./pkg/my_crate_bg.wasm` and `./my-crate.linux-x64.node` are named after their crate."""
    is_built = kind == WASM or module.endswith(".node")
    return folded(_BUILT_ENDING.sub("", posixpath.basename(module), count=1)) if is_built else ""


def _is_output_of(crate: Crate, kind: str, path: str) -> bool:
    inside = posixpath.relpath(path, crate.folder or ".")
    if kind == WASM:
        return inside.partition("/")[0] == "pkg"
    return inside.removesuffix(".js") in (".", "index", "binding") or (
        "/" not in inside and inside.endswith(".node")
    )


def _npm_name(project: Project, crate: Crate) -> str:
    manifest = project.documents("package.json").get(posixpath.join(crate.folder, "package.json"), "{}")
    with suppress(ValueError, AttributeError, RecursionError):
        return str(json.loads(manifest).get("name", ""))
    return ""


def _is_written_by_hand(project: Project, path: str) -> bool:
    stem = path.removesuffix(".js")
    sources = (project.source(posixpath.normpath(stem + ending)) for ending in _JAVASCRIPT_ENDINGS)
    return any(source and not _is_generated(source) for source in sources)


def _is_generated(source: Source) -> bool:
    return bool(_GENERATED.search(source.root.text or b""))


def _python_imports(project: Project, crate: Crate) -> Iterator[Import]:
    paths = ["/" + path for path in project.paths(".py")]
    for source in project.mentioning("python", crate.python_modules):
        for each in source.facts.imports:
            if each.module.rpartition(".")[2] in crate.python_modules:
                dotted, name = each.module, each.name
            elif each.name in crate.python_modules:
                dotted, name = f"{each.module.removesuffix('.')}.{each.name}", ""
            else:
                continue
            stem = "/" + dotted.strip(".").replace(".", "/")
            if dotted.startswith("."):
                stem = posixpath.join("/", posixpath.dirname(source.path)).rstrip("/") + stem
            # A Python package often bears the name of the native module that it wraps.
            is_wrapped = any(path.endswith((f"{stem}.py", f"{stem}/__init__.py")) for path in paths)
            # And another distribution may have a module with our module's last name.
            top = dotted.partition(".")[0]
            is_within = top in ("", dotted) or any(f"/{top}/" in path for path in paths)
            module = Import(
                PYO3,
                "",
                Place(source.path, each.line),
                dotted,
                is_ours=True,
                suppliers=crate.suppliers,
                is_certain=not is_wrapped,
            )
            if is_within:
                taken = _taken(source, module, name, each.alias)
                yield from (found for found in taken if found.name not in ("__doc__", "__all__"))


def _taken(source: Source, module: Import, name: str, alias: str) -> Iterator[Import]:
    """One imported name, or with none whatever is called on the module, and the members that are called."""
    if name:
        yield replace(module, name=name)
    start = tuple(alias.split("."))
    for call in source.facts.calls:
        chain = (*call.receiver, call.name)
        if chain[: len(start)] != start:
            continue
        steps = [step for step in (name, *chain[len(start) :]) if step and step != facts.CALL]
        place = Place(source.path, call.line)
        if len(steps) == 1 or (steps and not name):
            yield replace(module, name=steps[0], place=place, uses=(place,))
        if len(steps) > 1:  # what a static method makes is taken for its class, as with `Game.new().tick()`
            yield replace(
                module, name=f"{steps[0]}.{steps[-1]}", place=place, uses=(place,), is_certain=False
            )


def _tauri_imports(project: Project) -> Iterator[Import]:
    for source in project.mentioning("javascript", ["invoke"]):
        aliases = [each.alias for each in source.facts.imports if each.name == "invoke"]
        for call in calls_in(project, source, ["invoke", *aliases]):
            is_certain = any("tauri" in mark.lower() for mark in call.marks())
            for command, place in _commands(call.argument(0)):
                plugin, _, name = command.rpartition("|")
                is_ours = None if plugin else True
                yield Import(TAURI, name, place, plugin, is_ours, (place,), is_certain=is_certain)


def _commands(argument: Expr | None) -> Iterator[tuple[str, Place]]:
    """Where a wrapper passes its parameter on, the commands that its callers spell."""
    if argument is None:
        return
    yield from ((command, argument.place) for command in literals(argument))
    if parameter := argument.parameter():
        function, _ = parameter
        for caller in callers_of(function):
            for command in literals(argument.entered_by(function, caller)):
                yield command, caller.place

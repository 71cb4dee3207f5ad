"""Which file a JavaScript or TypeScript import means: relative paths, tsconfig paths, workspace packages."""

import posixpath
import re
from collections.abc import Iterator
from typing import Any

from ...core import jsonc
from ...core.errors import Failure
from ..snapshot import Snapshot, SourceFile

_SUFFIXES = (".ts", ".tsx", ".js", ".jsx", ".mts", ".mjs", ".cts", ".cjs", ".d.ts", ".vue", ".svelte")
_COMPILED_SUFFIX = re.compile(r"(?:\.d\.[cm]?ts|\.[cm]?jsx?)$")
_BUILD_FOLDER = re.compile(r"^(?:\./)?(?:dist|build|lib|out)/(?:(?:esm?|cjs|types|src)/)?")
# Bundlers define these, often with no trace in a tsconfig.
_USUAL_ALIASES = {
    "@/*": ["src/*", "*"],
    "~/*": ["src/*", "app/*", "*"],
    "$lib/*": ["src/lib/*"],
    "$lib": ["src/lib"],
}
_MAX_EXTENDS = 8


class JsPaths:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._configs = snapshot.from_project_files(_configs)
        self._configs_in = snapshot.from_project_files(_configs_by_folder)
        self._packages = snapshot.from_project_files(_packages)

    def file_of(self, specifier: str, importer: SourceFile) -> SourceFile | None:
        specifier = specifier.partition("?")[0]
        if specifier.startswith("."):
            return self._at(posixpath.join(importer.folder, specifier))
        return next(filter(None, map(self._at, self._candidates(specifier, importer))), None)

    def _candidates(self, specifier: str, importer: SourceFile) -> Iterator[str]:
        steps = importer.path.split("/")
        nearest_first = ("/".join(steps[:length]) for length in reversed(range(len(steps))))
        above = [path for folder in nearest_first for path in self._configs_in.get(folder, ())]
        for path in above:
            if path.endswith("package.json"):
                yield from _mapped(
                    specifier, _table(self._configs[path].get("imports")), posixpath.dirname(path)
                )
            else:
                yield from self._through_tsconfig(specifier, path)
        name = "/".join(specifier.split("/")[: 1 + specifier.startswith("@")])
        if name in self._packages:
            yield from self._inside_package(self._packages[name], "." + specifier[len(name) :])
        for folder in dict.fromkeys([*map(posixpath.dirname, above), ""]):
            yield from _mapped(specifier, _USUAL_ALIASES, folder)

    def _through_tsconfig(self, specifier: str, path: str) -> Iterator[str]:
        base, paths, paths_folder, pending = None, None, "", [path]
        for _ in range(_MAX_EXTENDS):
            if not pending:
                break
            current = pending.pop()
            config, folder = self._configs.get(current, {}), posixpath.dirname(current)
            options = _table(config.get("compilerOptions"))
            if base is None and isinstance(options.get("baseUrl"), str):
                base = posixpath.join(folder, options["baseUrl"])
            if paths is None and "paths" in options:
                paths, paths_folder = _table(options["paths"]), folder
            parents = (
                posixpath.normpath(posixpath.join(folder, each)) for each in _strings(config.get("extends"))
            )
            pending += [parent.removesuffix(".json") + ".json" for parent in parents]
        yield from _mapped(specifier, paths or {}, paths_folder if base is None else base)
        if base is not None:
            yield posixpath.join(base, specifier)

    def _inside_package(self, folder: str, subpath: str) -> Iterator[str]:
        manifest = self._configs[posixpath.join(folder, "package.json")]
        exports = manifest.get("exports")
        by_subpath = exports if any(key.startswith(".") for key in _table(exports)) else {".": exports}
        targets = list(_mapped(subpath, _table(by_subpath), ""))
        if subpath == ".":
            targets += _strings([manifest.get(key) for key in ("source", "module", "main", "types")])
        for target in [*targets, subpath, f"src/{subpath}"]:
            yield posixpath.join(folder, _BUILD_FOLDER.sub("src/", target))  # the source before its build
            yield posixpath.join(folder, target)

    def _at(self, path: str) -> SourceFile | None:
        path = posixpath.normpath(path)
        stems = (_COMPILED_SUFFIX.sub("", path), path, posixpath.normpath(f"{path}/index"))
        paths = [path, *(stem + suffix for stem in stems for suffix in _SUFFIXES)]
        if found := next(filter(None, map(self._snapshot.files.get, paths)), None):
            return found
        main = self._configs.get(posixpath.normpath(f"{path}/package.json"), {}).get("main")
        return self._snapshot.files.get(posixpath.normpath(f"{path}/{main}"))


def _configs(snapshot: Snapshot) -> dict[str, dict[str, Any]]:
    configs = {}
    for path, text in snapshot.project_files(".json").items():
        name = posixpath.basename(path)
        if name != "package.json" and not name.startswith(("tsconfig", "jsconfig")):
            continue
        try:
            configs[path] = _table(jsonc.loads(text, path))
        except Failure:
            continue  # half-edited: imports through it stay unresolved until it is mended
    return configs


def _configs_by_folder(snapshot: Snapshot) -> dict[str, list[str]]:
    paths: dict[str, list[str]] = {}
    for path in snapshot.from_project_files(_configs):
        paths.setdefault(posixpath.dirname(path), []).append(path)
    return paths


def _packages(snapshot: Snapshot) -> dict[str, str]:
    configs = snapshot.from_project_files(_configs).items()
    manifests = {path: config for path, config in configs if path.endswith("package.json")}
    return {str(config.get("name")): posixpath.dirname(path) for path, config in manifests.items()}


def _mapped(specifier: str, patterns: dict[str, Any], folder: str) -> Iterator[str]:
    """The targets of the patterns that match, the most specific first."""
    for pattern in sorted(patterns, key=lambda pattern: ("*" in pattern, -pattern.find("*"))):
        before, star, after = pattern.partition("*")
        if specifier == pattern or (star and specifier.startswith(before) and specifier.endswith(after)):
            matched = specifier[len(before) : len(specifier) - len(after)]
            yield from (
                posixpath.join(folder, each.replace("*", matched)) for each in _strings(patterns[pattern])
            )


def _strings(value: object) -> list[str]:
    """Every string in a value, such as a nest of export conditions."""
    if isinstance(value, str):
        return [value]
    members = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return [text for member in members for text in _strings(member)]


def _table(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}

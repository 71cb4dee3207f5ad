"""Finds the packages under a folder by their ecosystems' manifests, and what each is called."""

import json
import os
import re
import tomllib
from collections.abc import Callable
from pathlib import Path

from .root import Root
from .walk import Walker


def _from_toml(*tables: str) -> Callable[[str], object]:
    def name(text: str) -> object:
        document = tomllib.loads(text)
        document |= document.get("tool", {})
        return next((document[table].get("name") for table in tables if table in document), None)

    return name


def _from_json(text: str) -> object:
    return json.loads(text).get("name")


def _from_pattern(pattern: str) -> Callable[[str], object]:
    return lambda text: match[1] if (match := re.search(pattern, text, re.MULTILINE)) else None


def _from_pom(text: str) -> object:
    own = text.partition("<parent>")[0] + text.partition("</parent>")[2]
    return _from_pattern(r"<artifactId>([^<$]+)<")(own)


def _unnamed(_text: str) -> object:
    return None


# A manifest's name or suffix -> how to read the package's name from it. Earlier rows win in one folder.
MANIFESTS: dict[str, Callable[[str], object]] = {
    "Cargo.toml": _from_toml("package"),
    "pyproject.toml": _from_toml("project", "poetry"),
    "setup.py": _from_pattern(r"""\bname ?= ?["']([\w.-]+)"""),
    "go.mod": _from_pattern(r"^module[ \t]+(?:\S*/)?(?!v\d+\b)([\w.-]+)(?:/v\d+)?[ \t]*$"),
    "pom.xml": _from_pom,
    "composer.json": _from_json,
    "package.json": _from_json,
    "deno.json": _from_json,
    "CMakeLists.txt": _from_pattern(r"(?i)^[ \t]*project[ \t]*\(\s*\"?([\w.-]+)"),
    "meson.build": _from_pattern(r"^project\(\s*'([\w.-]+)"),
    **dict.fromkeys([".csproj", ".vcxproj", ".gemspec"], _unnamed),
    **dict.fromkeys(["build.gradle", "build.gradle.kts", "Gemfile", "setup.cfg", "configure.ac"], _unnamed),
}
# These stand in every folder of a project, and only the one that names it marks its top.
_ONLY_IF_NAMED = ("CMakeLists.txt", "meson.build", "setup.py")


def discover(folder: str) -> list[Root]:
    """A root for each package, tagged with the package's name, or else with its folder's."""
    found = Walker(_kind_of).sweep([Root.at(folder).path]).stamps
    roots: dict[str, Root] = {}
    for path in sorted(found, key=lambda path: list(MANIFESTS).index(_kind_of(path) or "")):
        home, kind = os.path.dirname(path), _kind_of(path) or ""
        name = _declared_name(path, kind)
        if name or kind not in _ONLY_IF_NAMED:
            name = name or (Path(path).stem if kind.startswith(".") else os.path.basename(home))
            roots.setdefault(home, Root(home, origin=name, name=name))
    return [roots[home] for home in sorted(roots)]


def _kind_of(path: str) -> str | None:
    name = os.path.basename(path)
    return next((key for key in (name, os.path.splitext(name)[1]) if key in MANIFESTS), None)


def _declared_name(path: str, kind: str) -> str:
    try:
        name = MANIFESTS[kind](Path(path).read_text("utf-8-sig", "replace"))
    except (OSError, ValueError, AttributeError, TypeError, RecursionError):
        return ""  # a broken manifest still marks a package, and its own tools will complain of it
    return name if isinstance(name, str) else ""

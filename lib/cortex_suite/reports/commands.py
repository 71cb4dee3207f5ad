"""The commands that a workspace's own manifests declare or imply. They are read, and never run."""

import contextlib
import json
import posixpath
import re
import shlex
import tomllib
from collections.abc import Callable, Collection, Iterable

_DEEPEST = 2  # folders below the top, for the packages of a monorepo
_DAILY = (
    "test",
    "build",
    "lint",
    "check",
    "typecheck",
    "format",
    "fmt",
    "dev",
    "start",
    "serve",
    "run",
    "e2e",
)
_NOT_THE_PRODUCT = re.compile(
    r"(?:^|/)(?:examples?|samples?|tests?|fixtures?|testdata|docs?|benchmarks?|vendor)/"
)
_PACKAGE_MANAGERS = {
    "pnpm-lock.yaml": "pnpm",
    "yarn.lock": "yarn",
    "bun.lock": "bun run",
    "bun.lockb": "bun run",
}
_PYTHON_RUNNERS = {"uv.lock": "uv run ", "poetry.lock": "poetry run ", "pdm.lock": "pdm run "}
_PYTHON_TOOLS = {"pytest": "pytest", "ruff": "ruff check", "mypy": "mypy", "pyright": "pyright", "tox": "tox"}

_Reader = Callable[
    [str, Collection[str]], Iterable[str]
]  # from a manifest's text, and the names of the files near it


def commands_in(paths: list[str], lines_at: Callable[[str], list[str]]) -> list[str]:
    """Those of the top first. A build tool that covers the whole tree is named once."""
    shallow = sorted(
        (p for p in paths if p.count("/") <= _DEEPEST and not _NOT_THE_PRODUCT.search(p)),
        key=lambda p: (p.count("/"), p),
    )
    found: dict[str, None] = {}
    for path in shallow:
        folder, name = posixpath.split(path)
        near = {posixpath.basename(each) for each in shallow if posixpath.dirname(each) in (folder, "")}
        reader = _READERS.get(name) or _READERS.get(posixpath.splitext(name)[1])
        # A manifest that is broken declares none.
        with contextlib.suppress(ValueError, AttributeError, TypeError, RecursionError):
            for command in reader("\n".join(lines_at(path)), near) if reader else ():
                if command not in found:
                    found[f"cd {shlex.quote(folder)} && {command}" if folder else command] = None
    return list(found)


def _daily(names: Iterable[str]) -> list[str]:
    declared = set(names)
    return [name for name in _DAILY if name in declared]


def _package_json(text: str, near: Collection[str]) -> list[str]:
    runner = next((command for lock, command in _PACKAGE_MANAGERS.items() if lock in near), "npm run")
    return [f"{runner} {name}" for name in _daily(json.loads(text).get("scripts", {}))]


def _pyproject(text: str, near: Collection[str]) -> list[str]:
    runner = next((prefix for lock, prefix in _PYTHON_RUNNERS.items() if lock in near), "")
    configured = tomllib.loads(text).get("tool", {})
    return [runner + command for tool, command in _PYTHON_TOOLS.items() if tool in configured]


def _targets(program: str) -> _Reader:
    return lambda text, _near: [
        f"{program} {name}" for name in _daily(re.findall(r"(?m)^([\w-]++)[^\n:=]*+:(?!=)", text))
    ]


def _wrapped(wrapper: str, program: str, *goals: str) -> _Reader:
    return lambda _text, near: [f"{f'./{wrapper}' if wrapper in near else program} {goal}" for goal in goals]


def _always(*commands: str) -> _Reader:
    return lambda _text, _near: commands


_READERS: dict[str, _Reader] = {
    "package.json": _package_json,
    "composer.json": lambda text, _near: [
        f"composer {name}" for name in _daily(json.loads(text).get("scripts", {}))
    ],
    "pyproject.toml": _pyproject,
    "pytest.ini": _always("pytest"),
    "tox.ini": _always("tox"),
    "manage.py": _always("python manage.py test", "python manage.py runserver"),
    "Makefile": _targets("make"),
    "justfile": _targets("just"),
    "Cargo.toml": _always("cargo build", "cargo test"),
    "go.mod": _always("go build ./...", "go test ./..."),
    "pom.xml": _wrapped("mvnw", "mvn", "test", "package"),
    "build.gradle": _wrapped("gradlew", "gradle", "test", "build"),
    "build.gradle.kts": _wrapped("gradlew", "gradle", "test", "build"),
    ".sln": _always("dotnet build", "dotnet test"),
    ".slnx": _always("dotnet build", "dotnet test"),
    "CMakeLists.txt": _always("cmake -B build && cmake --build build"),
    "Rakefile": _always("bundle exec rake"),
    ".rspec": _always("bundle exec rspec"),
    "phpunit.xml": _always("vendor/bin/phpunit"),
    "phpunit.xml.dist": _always("vendor/bin/phpunit"),
}

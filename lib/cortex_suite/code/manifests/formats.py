"""Which files say what a project depends on. Every edit asks, so this takes no pattern."""

_BY_NAME = {
    "cargo.toml": "cargo",
    "pyproject.toml": "pyproject",
    "pipfile": "pipfile",
    "pipfile.lock": "json lock",
    "setup.py": "setup.py",
    "setup.cfg": "setup.cfg",
    **dict.fromkeys(("cargo.lock", "poetry.lock", "uv.lock", "pdm.lock", "pylock.toml"), "toml lock"),
    **dict.fromkeys(("package.json", "composer.json"), "json manifest"),
    **dict.fromkeys(("package-lock.json", "npm-shrinkwrap.json"), "json lock"),
    "yarn.lock": "yarn lock",
    "pnpm-lock.yaml": "pnpm lock",
    "pnpm-workspace.yaml": "pnpm catalog",
    "go.mod": "go",
    "pom.xml": "maven",
    "gradle.properties": "gradle",
    "packages.lock.json": "nuget lock",
    **dict.fromkeys(("packages.config", "directory.packages.props", "directory.build.props"), "msbuild"),
    **dict.fromkeys(("conanfile.txt", "conanfile.py", "conan.lock"), "conan"),
    "vcpkg.json": "vcpkg",
    "cmakelists.txt": "cmake",
    **dict.fromkeys(("gemfile", "gems.rb"), "gemfile"),
    **dict.fromkeys(("gemfile.lock", "gems.locked"), "gem lock"),
    "composer.lock": "composer lock",
}
_BY_ENDING = {
    **dict.fromkeys((".gradle", ".gradle.kts", "gradle.lockfile"), "gradle"),
    ".versions.toml": "gradle catalog",
    ".csproj": "msbuild",
    ".cmake": "cmake",
    ".gemspec": "gemfile",
}
_ENDINGS = tuple(_BY_ENDING)


def format_of(path: str) -> str | None:
    folder, _, name = path.replace("\\", "/").lower().rpartition("/")
    is_a_list = "requirements" in name or name.startswith("constraints") or folder.endswith("requirements")
    if is_a_list and name.endswith((".txt", ".in")):
        return "requirements"
    if name in _BY_NAME or not name.endswith(_ENDINGS):
        return _BY_NAME.get(name)
    return next(kind for ending, kind in _BY_ENDING.items() if name.endswith(ending))

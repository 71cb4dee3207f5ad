"""Knows a check by its command: the same name whatever its flags, paths and wrappers."""

from itertools import pairwise

TESTS = "tests"  # a test runner: what its tests print is no verdict
TOOL = "tool"  # a compiler, a linter or a build tool
SCRIPT = "script"  # stands for checks that only its output names
PROGRAM = "program"  # no check, but it may crash, or turn out to run tests


def _names(listed: str) -> list[str]:
    return listed.replace("\n", ",").replace(", ", ",").strip(",").split(",")


# A name of two words is a program with a subcommand, or with the flag that makes it a check.
ROLES = {
    **dict.fromkeys(_names("""
cargo test, cargo nextest, pytest, unittest, jest, vitest, mocha, jasmine, ava, playwright test, node --test
bun test, deno test, go test, gotestsum, dotnet test, ctest, meson test, rspec, phpunit, pest, paratest
"""), TESTS),
    **dict.fromkeys(_names("""
cargo build, cargo check, cargo clippy, cargo doc, rustc, rustfmt --check, mypy, pyright, ruff check, flake8
pyflakes, pycodestyle, pylint, black --check, isort --check, isort --check-only, py_compile, compileall, tsc
eslint, oxlint, biome check, biome lint, biome ci, prettier --check, vite build, next build, next lint
esbuild, webpack, rollup, node --check, deno check, deno lint, go build, go vet, golangci-lint run
staticcheck, javac, dotnet build, dotnet publish, dotnet pack, msbuild, cc, clang-tidy, meson compile
cargo --no-run, meson setup, rubocop, ruby -c, php -l, phpstan, psalm, phpcs
"""), TOOL),
    **dict.fromkeys(_names("tox, nox, ninja, cmake, cmake --build, pre-commit run"), SCRIPT),
    **dict.fromkeys(_names("cargo run, go run, dotnet run, deno run"), PROGRAM),
}  # fmt: skip
# These print nothing when they pass, and never fail without a word.
QUIET = _names("""
tsc, eslint, go build, go vet, staticcheck, cc, javac, rustc, flake8, pyflakes, pycodestyle, py_compile
""")
FORMATTERS = ("cargo fmt", "ruff format", "deno fmt")  # checks only under --check
ALIASES = {
    **dict.fromkeys(_names("gcc, g++, c++, clang, clang++, cl"), "cc"),
    "py.test": "pytest",
    "py": "python",
    "pypy": "python",
    "vue-tsc": "tsc",
    "tsgo": "tsc",
    "basedpyright": "pyright",
    "standardrb": "rubocop",
    "mvnw": "mvn",
    "gradlew": "gradle",
    "gmake": "make",
}
# Their first plain word names a task of the project's own.
TASK_RUNNERS = _names("""
npm, pnpm, yarn, bun, turbo, nx, ng, react-scripts, make, just, task, bazel, rake, rails, composer
mvn, gradle
""")
PACKAGE_MANAGERS = ("npm", "pnpm", "yarn", "bun", "composer")
PACKAGE_CHORES = _names("""
install, i, ci, add, require, update, upgrade, remove, uninstall, view, info, show, ls, list, why, outdated
audit, init, create, config, link, pkg, cache, search
""")
BUILD_BY_DEFAULT = ("make", "rake", "mvn", "gradle")
INTERPRETERS = _names("python, node, tsx, ts-node, deno, java, dotnet, ruby, php, bash, sh, zsh, pwsh")
# Each runs the command that follows it; the number is of the plain arguments that come between.
WRAPPERS = {
    **dict.fromkeys(_names("""
env, time, nice, nohup, sudo, exec, stdbuf, xvfb-run, cross-env, dotenv, valgrind, npx, bunx, uvx, c8, nyc
if, then, else, do, !, {
"""), 0),
    **dict.fromkeys(_names("""
timeout, uv run, poetry run, pipenv run, pdm run, hatch run, pipx run, conda run, coverage run, bundle exec
npm exec, pnpm exec, pnpm dlx, yarn dlx, composer exec
"""), 1),
    **dict.fromkeys(_names("rustup run, docker run, docker exec, docker-compose"), 2),
    "docker compose": 3,
}  # fmt: skip
CHECK_WORDS = _names("test, tests, spec, check, checks, typecheck, lint, build, compile, verify, ci, e2e")
CHECK_TASKS = _names("all, types, validate, unit, coverage, package, assemble, jar, classes, tsc, mypy")
FLAGS_WITH_VALUE = _names("""
-C, -f, -j, -p, -pl, -w, -x, -W, -X, -I, -cp, --prefix, --workspace, --filter, --dir, --cwd, --directory
--file, --project, --manifest-path
""")
WRAPPERS_FLAGS_WITH_VALUE = _names("""
-e, -f, -k, -n, -p, -s, -u, -v, -w, --env, --extra, --from, --group, --name, --package, --python, --source
--with, --project, --directory, --filter
""")
INQUIRIES = _names(
    "--version, -version, --help, --collect-only, --co, --list, --listTests, --dry-run, --init"
)
SUFFIXES = (".exe", ".cmd", ".bat", ".phar")
MOST_WORDS = 60
OUR_LAUNCHERS = ("cortex", "cortex.sh", "cortex.ps1")


def identify(words: list[str]) -> tuple[str, str] | None:
    """The name and the role of a simple command, unless it is clearly no check."""
    words = words[:MOST_WORDS]
    while words and "=" in words[0]:
        words = words[1:]
    if not words or any(word in INQUIRIES for word in words):
        return None
    program, plain = _program(words[0]), _plain(words[1:])
    with_subcommand = " ".join([program, *plain[:1]])
    for wrapper in (program, with_subcommand):
        if wrapper in WRAPPERS:
            return _wrapped(words[1:], WRAPPERS[wrapper])
    if with_subcommand in FORMATTERS:
        return (with_subcommand, TOOL) if "--check" in words else None
    for name in (*(f"{program} {word}" for word in words if word.startswith("-")), with_subcommand, program):
        if name in ROLES:
            return name, ROLES[name]
    if program in TASK_RUNNERS:
        return _task(program, plain)
    if program in INTERPRETERS:
        return _interpreted(program, words[1:])
    return _script(program, plain) if _is_projects_own(words[0]) else None


def around_relay(words: list[str]) -> tuple[list[str], list[str]] | None:
    """The words before `cortex relay`, and those of the command that it is given."""
    if "relay" not in words:
        return None
    at = words.index("relay")
    start = at - 1
    while start >= 2 and words[start - 1].startswith("--") and _program(words[start]) not in OUR_LAUNCHERS:
        start -= 2  # such as --repo DIR
    if start < 0 or _program(words[start]) not in OUR_LAUNCHERS:
        return None
    if start and _program(words[start - 1]) in INTERPRETERS:
        start -= 1
    inner = words[at + 1 :]
    while inner and inner[0].startswith("--"):
        inner = inner[2:] if inner[0] == "--repo" else inner[1:]
    return words[:start], inner


def _program(word: str) -> str:
    name = word.replace("\\", "/").rpartition("/")[2].partition("@")[0]
    if name.endswith(SUFFIXES):
        name = name.rpartition(".")[0]
    unversioned = name.rstrip("0123456789.-")  # python3.11, gcc-12
    if unversioned in ALIASES or unversioned in INTERPRETERS:
        name = unversioned
    return ALIASES.get(name, name)


def _is_projects_own(word: str) -> bool:
    if word.startswith(("./", ".\\", "../")) or word.endswith((".sh", ".py")):
        return True
    return "/" in word and word[0].isalpha() and "/bin/" not in word


def _plain(arguments: list[str]) -> list[str]:
    """The arguments that are no flags, values of flags, settings or redirections."""
    plain = []
    for before, word in pairwise(["", *arguments]):
        is_value = before in FLAGS_WITH_VALUE and (before != "-j" or word[:1] in "$123456789")
        is_redirection = ">" in word or "<" in word or before.endswith(">")
        if not (is_value or is_redirection or word.startswith(("-", "+")) or "=" in word):
            plain.append(word)
    return plain


def _wrapped(arguments: list[str], between: int) -> tuple[str, str] | None:
    starts = [
        at
        for at, (before, word) in enumerate(pairwise(["", *arguments]))
        if not (word.startswith("-") or "=" in word or before in WRAPPERS_FLAGS_WITH_VALUE)
    ]
    return identify(arguments[starts[between] :]) if between < len(starts) else None


def _task(runner: str, plain: list[str]) -> tuple[str, str] | None:
    tasks = [word for word in plain if word not in ("run", "run-script", "clean")]
    if not tasks:
        return (runner, SCRIPT) if runner in BUILD_BY_DEFAULT and not plain else None
    task = "test" if tasks[0] == "t" else tasks[0]
    if runner == "gradle":
        task = task.rpartition(":")[2]
        return f"gradle {task}", PROGRAM if _role(task) == PROGRAM else TOOL
    if runner == "mvn":  # every phase compiles
        return f"mvn {task}", PROGRAM if ":" in task else TOOL
    if runner in ("pnpm", "yarn", "bun") and (tool := identify(tasks)):
        return tool
    if runner in PACKAGE_MANAGERS and plain[0] in PACKAGE_CHORES:
        return None
    if runner == "npm" and task != "test":
        return f"npm run {task}", _role(task)
    return f"{runner} {task}", _role(task)


def _interpreted(interpreter: str, arguments: list[str]) -> tuple[str, str] | None:
    if interpreter == "python" and "-m" in arguments[:-1]:
        module = arguments[arguments.index("-m") + 1 :]
        if module[0] in ("pip", "venv", "json.tool"):
            return None
        return identify(module) or (module[0], PROGRAM)
    plain = _plain(arguments)
    if not plain or {"-c", "-e", "-r", "-"} & set(arguments[:2]):
        return interpreter, PROGRAM
    name = _program(plain[0])
    return (name, ROLES[name]) if name in ROLES else _script(name, plain[1:])


def _script(name: str, plain: list[str]) -> tuple[str, str]:
    if plain and plain[0] in CHECK_WORDS:  # manage.py test
        return f"{name} {plain[0]}", SCRIPT
    return name, _role(name)


def _role(name: str) -> str:
    """Of a project's own task or script, going by the words in its name."""
    spaced = "".join(f" {char}" if char.isupper() else char for char in name).lower()
    words = "".join(char if char.isalnum() else " " for char in spaced).split()
    return SCRIPT if name in CHECK_TASKS or any(word in CHECK_WORDS for word in words) else PROGRAM

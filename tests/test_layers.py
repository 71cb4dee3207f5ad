"""A folder of the library imports only those before it, and only the standard library and the parsers."""

import ast
import sys

from projects import CHECKOUT

ORDER = [
    "core",
    "languages",
    "bridges",
    "code",
    "hosts",
    "memory",
    "watch",
    "reports",
    "install",
    "tools",
    "cli",
    "web",
]
PACKAGE = CHECKOUT / "lib" / "cortex_suite"


def imported_by(path):
    """The first step of every import, relative to the package for our own."""
    depth = len(path.relative_to(PACKAGE).parts)
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield node.module.partition(".")[0]
        elif isinstance(node, ast.ImportFrom) and node.level == depth:
            names = [node.module] if node.module else [alias.name for alias in node.names]
            yield from ("." + name.partition(".")[0] for name in names)


def test_imports_respect_the_order():
    modules = sorted(PACKAGE.glob("*/**/*.py"))
    assert len(modules) > 50
    for path in modules:
        folder = path.relative_to(PACKAGE).parts[0]
        allowed = {f".{name}" for name in [*ORDER[: ORDER.index(folder)], "launch", "__version__"]}
        allowed |= sys.stdlib_module_names
        if folder in ("languages", "bridges"):
            allowed |= {"tree_sitter", "tree_sitter_language_pack"}
            allowed -= {"sqlite3"}
        assert set(imported_by(path)) <= allowed, path

"""What the contracts in docs/decisions/0001-import-order.md cannot say."""

import ast
import re
import sys

from projects import CHECKOUT

PACKAGE = CHECKOUT / "lib" / "cortex_suite"
PARSERS = {"tree_sitter", "tree_sitter_language_pack"}


def libraries_of(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield node.module.partition(".")[0]


def test_only_the_standard_library_and_the_parsers_are_imported():
    modules = sorted(PACKAGE.glob("*/**/*.py"))
    assert len(modules) > 50
    for path in modules:
        assert set(libraries_of(path)) <= sys.stdlib_module_names | PARSERS, path


def test_every_folder_has_a_place_in_the_order():
    decision = (CHECKOUT / "docs" / "decisions" / "0001-import-order.md").read_text("utf-8")
    layers = re.search(r'"layers (.*)"', decision)[1].split(", ")
    assert set(layers) == {path.parent.name for path in PACKAGE.glob("*/__init__.py")}

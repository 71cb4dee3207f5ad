"""JavaScript and TypeScript, with JSX and CommonJS. The grammars differ little, so they share their rules."""

from ..facts import Facts, Unreadable
from ..reader import Reader
from . import assignments, expressions, modules, typedefs, typescript  # noqa: F401 (each adds its rules)
from .mending import best_tree
from .syntax import rules

_TYPESCRIPT_GRAMMARS = {".ts": "typescript", ".mts": "typescript", ".cts": "typescript", ".tsx": "tsx"}
_MODULE_SUFFIXES = (".mjs", ".cjs", ".mts", ".cts")


def read(source: bytes, suffix: str, *, is_module: bool = False) -> Facts:
    grammar = _TYPESCRIPT_GRAMMARS.get(suffix, "javascript")
    language = "javascript" if grammar == "javascript" else "typescript"
    root, error_line = best_tree(grammar, source)
    try:
        facts = Reader(rules, language, source).read_tree(root)
    except RecursionError:
        raise Unreadable("nested too deeply") from None
    facts.error_line = error_line
    is_module = is_module or suffix in _MODULE_SUFFIXES or modules.is_module(facts, root)
    modules.publish(facts, is_module=is_module)
    return facts

"""JavaScript and TypeScript, with JSX and CommonJS. The grammars differ little, so they share their rules."""

from functools import partial

from ..brackets import QUOTED, SLASH_COMMENT, Brackets
from ..facts import Facts
from ..mending import read_mending
from ..reader import Reader
from . import assignments, expressions, modules, typedefs, typescript  # noqa: F401 (each adds its rules)
from .grammars import best_tree
from .loading import erase_types
from .syntax import rules

_TYPESCRIPT_GRAMMARS = {".ts": "typescript", ".mts": "typescript", ".cts": "typescript", ".tsx": "tsx"}
_MODULE_SUFFIXES = (".mjs", ".cjs", ".mts", ".cts")
_BRACKETS = Brackets(comments=[SLASH_COMMENT], strings=[rb"(?<!\\)`(?:[^`\\]|\\.)*+`", QUOTED])


def read(source: bytes, suffix: str, *, is_component: bool = False) -> Facts:
    grammar = _TYPESCRIPT_GRAMMARS.get(suffix, "javascript")
    is_module = is_component or suffix in _MODULE_SUFFIXES
    return read_mending(source, partial(_read, grammar, is_module, is_component), _BRACKETS.close)


def _read(grammar: str, is_module: bool, is_component: bool, source: bytes) -> Facts:
    language = "javascript" if grammar == "javascript" else "typescript"
    root = best_tree(grammar, source)
    facts = Reader(rules, language, source).read_tree(root)
    modules.publish(facts, is_module=is_module or modules.is_module(facts, root))
    if language == "typescript" and not is_component:  # whose template uses names too
        erase_types(facts, root, source)
    return facts

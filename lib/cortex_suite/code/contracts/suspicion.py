"""Whether an edit could break a contract, going by its text. Every edit passes here, and few get further."""

import json
import os
import re
from collections.abc import Callable
from functools import cached_property

from ...core.lines import gone_and_new
from ...core.names import folded
from ...core.workspace import Workspace
from ...languages import language_of
from ..location import FILE_SHIFT
from .grammar import BETWEEN_OVERLOADS, DEPENDENCY, IMPORT, LAYERS, SIGNATURE, Contract, squeezed
from .scope import steps_of

_COMMENT_MARKS = ("//", "/*", "* ", "# ")
_IMPORTING = {"import", "from", "use", "using", "require", "include", "extern", "autoload", "load"}
_IMPORTING |= {"require_relative", "require_once", "include_once", "import_module", "__import__", "forName"}
_BINDING = _IMPORTING | {"alias", "alias_method", "define"}
_NEEDING_NO_IMPORT = ("ruby", "cpp", "java", "csharp", "php")
_MOST_NAMES = 500
_ALIASES = """
    WITH RECURSIVE names (name) AS (
        SELECT ? UNION SELECT alias FROM imports JOIN names USING (name) WHERE alias NOT IN ('', '*')
        UNION SELECT items.name FROM items JOIN names ON items.alias_of = names.name)
    SELECT name FROM names"""
# What passes a module on: the names that it is exported under, and the files that export it.
_EXPORTERS = f"""
    SELECT alias || '/' || path FROM imports JOIN files ON files.id = imports.id >> {FILE_SHIFT}
    WHERE exported AND instr(lower(module), lower(?))"""
_HOMES = f"""
    SELECT DISTINCT path FROM items JOIN files ON files.id = items.id >> {FILE_SHIFT}
    WHERE name IN (SELECT value FROM json_each(?)) AND kind IN ('class', 'module', 'struct', 'function')"""


class Suspicion:
    def __init__(
        self, workspace: Workspace, path: str, before: str, after: str, whole: Callable[[], tuple[str, str]]
    ) -> None:
        """`before` and `after` may be only the part that was replaced; `whole` reads the rest."""
        self._workspace = workspace
        self._path = path
        self._before, self._after = before, after
        self._whole = whole

    def falls_on(self, contract: Contract) -> bool:
        if contract.kind == SIGNATURE:
            return self._touches_signature(contract)
        if contract.kind == DEPENDENCY:
            return folded(_telling_word(contract.target)) in folded(self._added)
        if not self._added:
            return False
        if contract.kind == LAYERS:
            return self._imports or self._names_a_layer(contract)
        word = _telling_word(contract.target)
        if folded(word) in self._folded_words:
            return True
        if contract.kind == IMPORT:
            return self._imports and not self._words.isdisjoint(self._passing_on(word))
        if not self._words.isdisjoint(self._bound_with(word)):
            return True
        return "(" in self._added and not self._words.isdisjoint(self._ask(_ALIASES, word))

    @cached_property
    def _added(self) -> str:
        return _lines_beyond(self._before, self._after)

    @cached_property
    def _words(self) -> set[str]:
        return set(re.findall(r"\w+", self._added))

    @cached_property
    def _folded_words(self) -> set[str]:
        return set(map(folded, self._words.union(re.findall(r"[\w-]+", self._added))))

    @cached_property
    def _imports(self) -> bool:
        is_in_a_block = self._path.endswith(".go") and re.search(r'(?m)^\t(?:\S++ )?"[^"\n]++"$', self._added)
        return bool(is_in_a_block) or not _IMPORTING.isdisjoint(self._words)

    def _bound_with(self, word: str) -> set[str]:
        """The other names on the lines that import a word, or assign it."""
        lines = (line for line in self._whole()[1].splitlines() if word in line)
        names = ((line, set(re.findall(r"\w+", line))) for line in lines)
        binding = (each for line, each in names if word in each and ("=" in line or each & _BINDING))
        return set().union(*binding) - _BINDING - {"as", "const", "var", "let", "self", "this", "static"}

    def _passing_on(self, word: str) -> set[str]:
        exports = (each.rpartition(".")[0].split("/") for each in self._ask(_EXPORTERS, word))
        return {name for alias, *path in exports for name in (alias, *path[-2:])}

    def _names_a_layer(self, contract: Contract) -> bool:
        own = contract.layer_of(self._path) or 0
        higher = (_telling_word(each) for layer in contract.layers[own + 1 :] for each in layer.selectors)
        if not self._folded_words.isdisjoint(map(folded, higher)):
            return True
        if language_of(self._path) not in _NEEDING_NO_IMPORT:
            return False
        homes = self._ask(_HOMES, json.dumps(sorted(self._words)[:_MOST_NAMES]))
        return any((contract.layer_of(path) or 0) > own for path in homes)

    def _touches_signature(self, contract: Contract) -> bool:
        """A line with its name has gone, or the text has the pinned signature less often than it had."""
        name, (old, new) = steps_of(contract.target)[-1], self._whole()
        if not contract.expected or name not in old:
            return False
        if name in _lines_beyond(new, old):
            return True
        old, new = squeezed(old), squeezed(new)
        pinned = map(squeezed, contract.expected.split(BETWEEN_OVERLOADS))
        return any(old.count(each) > new.count(each) for each in pinned)

    def _ask(self, query: str, value: str) -> list[str]:
        from .. import glance

        if not glance.has_index(self._workspace):
            return []
        db = glance.connect(self._workspace)
        try:
            return [answer for (answer,) in db.execute(query, (value,))]
        finally:
            db.close()


def _lines_beyond(old: str, new: str) -> str:
    """The lines of code that `new` brings, or repeats."""
    _, more = gone_and_new(old, new)
    return "\n".join(line for line in more if not line.lstrip().startswith(_COMMENT_MARKS))


def _telling_word(name: str) -> str:
    """Its last part, but for a file's suffix, a glob's stars or a Go module's version."""
    stem = os.path.splitext(name)[0] if language_of(name) else name
    steps = [step.strip("*!<>") for step in steps_of(stem)]
    return next((step for step in reversed(steps) if step and not step.removeprefix("v").isdecimal()), name)

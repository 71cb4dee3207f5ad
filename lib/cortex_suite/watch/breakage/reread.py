"""A caller's file as it is now. It is read and never parsed, and the index may know an older text."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property

from ...code.snapshot import SourceFile
from ...code.supposed import Supposed
from ...languages.facts import Import
from ...languages.unparsed import Word, code_lines, words_in
from .broken import Caller
from .suspects import defines

_IMPORTS = {
    "python": r"^[ \t]*+(?:from \S++ )?import (?:\([^()]*+|.*+)",
    "javascript": r"^[ \t]*+(?:import|export|const|let|var)\b[^;'\"(]{0,2000}?(?:from |require\()['\"].*+",
}
_IMPORTS_ELSEWHERE = r"^[ \t]*+(?:pub\S*+ |global )?(?:use|using|import) [^;(]{0,2000}+;"


class Reread:
    def __init__(self, snapshot: Supposed, file: SourceFile) -> None:
        self.file = file
        self._snapshot = snapshot
        self._lines = snapshot.lines_at(file.path)
        self._text = "\n".join(self._lines)

    @cached_property
    def has_changed(self) -> bool:
        return self._snapshot.is_behind(self.file.path)

    @cached_property
    def _code(self) -> list[str]:
        return code_lines(self._text, self.file.family)

    def caller(self, line: int) -> Caller:
        return Caller(self.file.path, line, self._lines[line - 1])

    def has(self, name: str, line: int) -> bool:
        return name in "".join(self._lines[line - 1 : line])

    def words(self, name: str) -> Iterator[Word]:
        return words_in(self._code if name in self._text else [], name)

    def import_line(self, taken: Import) -> int | None:
        """Where it takes that name from that module, if it still does."""
        name = re.escape(taken.name)
        spelled = rf"(?<![\w$/-])(?<! as ){name}(?![\w$./'\"-])"
        if taken.name == "default":
            spelled = rf"\bimport (?:type )?{re.escape(taken.alias)}\b|\bdefault\b"
        elif not taken.name:
            spelled = re.escape(taken.alias)
        for statement in self._imports:
            if self._names_module(statement[0], taken) and (found := re.search(spelled, statement[0])):
                return self._text.count("\n", 0, statement.start() + found.start()) + 1
        return None

    def _names_module(self, statement: str, taken: Import) -> bool:
        if self.file.family in _IMPORTS:
            return taken.module in re.findall(r"[\w./@~#$-]+", statement)
        steps, words = (re.findall(r"\w+", each) for each in (f"{taken.module} {taken.name}", statement))
        if "{" in statement:  # the steps can stand apart, as in `use a::{b::c}`
            return Counter(steps) <= Counter(words)
        return f" {' '.join(steps)} " in f" {' '.join(words)} "

    def means_the_same_by(self, name: str) -> bool:
        """It has neither come to define the name nor to take it from elsewhere, since it was indexed."""
        if not self.has_changed:
            return True
        if defines(self.file.family, self._text, name):
            return any(each.name == name for each in self._snapshot.items_in(self.file))
        known = [each for each in self._snapshot.imports_in(self.file) if each.alias.split(".")[0] == name]
        if self.file.family == "go":  # a name is qualified by its package, so a move shows
            return True
        if known:
            return all(map(self.import_line, known))
        last_step = rf"(?<![\w$]){re.escape(name)}(?![\w$./:\\-])"
        return not any(re.search(last_step, statement[0]) for statement in self._imports)

    @cached_property
    def _imports(self) -> list[re.Match[str]]:
        return list(re.finditer(_IMPORTS.get(self.file.family, _IMPORTS_ELSEWHERE), self._text, re.MULTILINE))

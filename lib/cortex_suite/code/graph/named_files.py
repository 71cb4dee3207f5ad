"""The files that a file leans on without a call: it passes on their functions, or names their constants."""

import re
from collections import defaultdict
from collections.abc import Iterator, Set

from ...languages.facts import TYPE_KINDS, VALUE_KINDS, Chain
from ...languages.unparsed import Word, code_lines, word_at
from ..catalog import Catalog
from ..links.values import Named, Scope, Want
from ..snapshot import SourceFile, Symbol
from .references import ONLY_CALL_METHODS, mentions_of

_NOT_CALLED = re.compile(r"(?<![\w$@])[^\W\d]\w*+(?!\()")
_WANTS = (Want.VALUE, Want.CALLED, Want.TYPE)


class NamedFiles:
    """To parse every file again would take as long as indexing, so the text decides wherever it can."""

    def __init__(self, catalog: Catalog, files: list[SourceFile], unused: Set[str]) -> None:
        """`unused`: the files to which no call or import leads. Only their methods are worth a parse."""
        self._catalog = catalog
        self._homes: defaultdict[str, set[str]] = defaultdict(set)  # by name, of what has no owner
        self._method_homes: defaultdict[str, set[str]] = defaultdict(set)
        for file in files:
            for each in catalog.snapshot.items_in(file):
                if each.visibility == "local" or each.kind in ("namespace", "impl"):
                    continue
                if not each.owner or each.kind in TYPE_KINDS:
                    self._homes[each.name].add(file.path)
                elif each.kind == "method" and file.path in unused and file.family not in ONLY_CALL_METHODS:
                    self._method_homes[each.name].add(file.path)

    def of(self, file: SourceFile, known: Set[str]) -> list[str]:
        """Beyond those that it is known to use."""
        found = {file.path, *known}
        doubtful: defaultdict[str, set[int]] = defaultdict(
            set
        )  # by name, the lines that only a parse can tell
        holders = self._holders_by_line(file)
        shadowed = set()
        for word, name in self._words(file, found):
            holder = holders.get(word.line)
            if word.declares_a_variable(file.family):
                shadowed.add((word.chain, holder))
            if word.is_a_key or (word.chain, holder) in shadowed or (holder and holder.is_test):
                continue
            target = self._meant(word.chain, Scope(file, holder, word.line))
            may_be_a_method = not target and word.chain != (name,) and name in self._method_homes
            if target and (target.kind in TYPE_KINDS or len(word.chain) > 1):
                found.add(target.file.path)
            elif may_be_a_method or (target and not target.owner and target.file.path not in found):
                doubtful[name].add(word.line)  # it may be a local variable, or a method of one
        for name, lines in doubtful.items():
            for each in mentions_of(self._catalog.snapshot, file, name) if self._may_add(name, found) else ():
                is_sure = each.role == "expression" or (each.role == "other" and name.isupper())
                scope = Scope(file, holders.get(each.line), each.line)
                if is_sure and each.line in lines and (target := self._meant(each.chain, scope)):
                    found.add(target.file.path)
        return sorted(found - {file.path, *known})

    def _words(self, file: SourceFile, found: set[str]) -> Iterator[tuple[Word, str]]:
        snapshot = self._catalog.snapshot
        defined = {(each.name, each.line) for each in snapshot.items_in(file)}
        lines = code_lines("\n".join(snapshot.lines_of(file)), file.family)
        for number, line in enumerate(lines, start=1):
            for match in _NOT_CALLED.finditer(line):
                if self._may_add(match[0], found) and (match[0], number) not in defined:
                    yield word_at(match, number), match[0]

    def _may_add(self, name: str, found: set[str]) -> bool:
        return not (
            found.issuperset(self._homes.get(name, ())) and found.issuperset(self._method_homes.get(name, ()))
        )

    def _holders_by_line(self, file: SourceFile) -> dict[int, Symbol]:
        """An item comes after the one that holds it, so the innermost is left."""
        wholes = (each for each in self._catalog.snapshot.items_in(file) if each.kind not in VALUE_KINDS)
        return {line: each for each in wholes for line in range(each.first_line, each.last_line + 1)}

    def _meant(self, chain: Chain, scope: Scope) -> Symbol | None:
        values = (self._catalog.resolver.evaluate(chain, scope, want) for want in _WANTS)
        return next((each.symbols[0] for each in values if isinstance(each, Named)), None)

"""What a file's text says beyond its stored facts. The file is parsed again only to confirm a suspicion."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from ...languages.facts import Call, Chain, Facts, Mention, Unreadable
from ..snapshot import Snapshot, SourceFile
from ..supposed import Version

# Family -> what joins the parts of a name, where a file can use a module that it does not import.
_SEPARATORS = {"java": r"\.", "csharp": r"\.|::", "rust": "::", "cpp": "::", "ruby": "::", "php": r"\\"}
_ROOTS = {"cpp": "::", "ruby": "::", "php": "\\"}
_NO_CODE = ("comment", "string", "heredoc", "nowdoc", "text")
_NAME_TOKENS = ("identifier", "name", "constant", "crate", "super", "self")


class Name(NamedTuple):
    """A qualified name, or one that looks like a type's. It may yet turn out to be in a comment."""

    chain: Chain
    line: int
    column: int  # of its last letter, in bytes


def needs_no_import(file: SourceFile) -> bool:
    return file.family in _SEPARATORS


class Written:
    def __init__(self, snapshot: Snapshot, file: SourceFile) -> None:
        self._file = file
        self.lines = snapshot.lines_of(file)
        self.text = "\n".join(self.lines)

    def names(self) -> Iterator[Name]:
        family = self._file.family
        separator, root = _SEPARATORS[family], _ROOTS.get(family, "")
        pattern = re.compile(rf"(?<![\w$@.\\])(?<!->)(?<!\w::)(::|\\)?([^\W\d]\w*+(?:(?:{separator})\w++)*+)")
        for number, line in enumerate(self.lines, start=1):
            # An annotation's `@` is no part of its name, though that of Ruby's variable is.
            for match in pattern.finditer(line if family == "ruby" else line.replace("@", " ")):
                steps = re.split(separator, match[2])
                if steps[1:] or steps[0][0].isupper():
                    start = [root] if match[1] and root else []
                    yield Name((*start, *steps), number, len(line[: match.end() - 1].encode()))

    def is_code(self, name: Name) -> bool:
        return self._token_type_at(name.line, name.column).endswith(_NAME_TOKENS)

    def lines_with_keyword(self, word: str) -> list[int]:
        """PHP's `eval` and `exit` are syntax, and so are no calls among the facts."""
        found = []
        for number, line in enumerate(self.lines, start=1):
            for match in re.finditer(rf"(?i)(?<![\w$>:\\])(?<!function ){word}\b", line):
                token = self._token_type_at(number, len(line[: match.start()].encode()))
                if token and not any(kind in token for kind in _NO_CODE):
                    found.append(number)
        return found

    def _token_type_at(self, line: int, column: int) -> str:
        root = self._facts.root
        start, end = (line - 1, column), (line - 1, column + 1)
        token = root.named_descendant_for_point_range(start, end) if root else None
        return token.type if token else ""

    def calls_of_locals(self) -> list[Call]:
        return [call for call in self._facts.calls if call.held]

    def expressions_ending_in(self, word: str) -> list[Mention]:
        from ...languages.extract import mentions_in

        with suppress(Unreadable):
            found = mentions_in(self._file.path, self.text.encode(), word)
            return [each for each in found if each.role == "expression"]
        return []

    @cached_property
    def _facts(self) -> Facts:
        with suppress(Unreadable):  # it has changed since the refresh a moment ago
            return Version(self._file.path, self.text).facts
        return Facts(self._file.language)

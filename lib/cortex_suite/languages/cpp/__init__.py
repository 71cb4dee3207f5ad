"""C and C++, read without the headers and compiler flags that would give the preprocessor its meaning.

The grammar copes badly with directives and macros, so it is shown a copy of the file with those
blanked out. Offsets and lines stay the same, and all text is taken from the file as it was written.
"""

from ..facts import Facts
from ..parsing import parse
from ..reader import Reader
from . import declarations, directives, expressions, macros, preprocessor, statements
from .docs import attach_docs
from .rules import rules

__all__ = ["declarations", "expressions", "read", "statements"]  # these modules fill in the rules


def read(source: bytes, suffix: str) -> Facts:
    file = preprocessor.split(source)
    # One grammar reads both languages, since a header does not say which of them it is written in.
    written, parsable = macros.disguise(file.code, file.tokens, is_c=suffix == ".c")
    reader = Reader(rules, "cpp", written)
    directives.record(file.directives, reader.facts)
    facts = reader.read_tree(parse("cpp", parsable))
    attach_docs(facts.items, file.comments, source)
    return facts

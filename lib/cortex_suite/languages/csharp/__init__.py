"""C#: declarations, and the calls and local variables in their bodies, in every `#if` branch."""

from functools import partial

from ..brackets import HASH_COMMENT, QUOTED, SLASH_COMMENT, TRIPLE_QUOTED, Brackets
from ..facts import Facts
from ..mending import read_mending
from ..reader import read_with
from . import declarations, expressions  # noqa: F401  (each adds its rules)
from .branches import configurations, merge
from .rules import rules

_VERBATIM = rb'@"(?:[^"]|"")*+"?'
_BRACKETS = Brackets(comments=[SLASH_COMMENT, HASH_COMMENT], strings=[TRIPLE_QUOTED, _VERBATIM, QUOTED])


def read(source: bytes, _suffix: str) -> Facts:
    read_branch = partial(read_with, rules, "csharp")
    return merge([read_mending(text, read_branch, _BRACKETS.close) for text in configurations(source)])

"""Real calls that show how an item is used."""

import re
import textwrap
from collections import Counter

from ...core.budget import clip
from ..snapshot import Snapshot, SourceFile, Symbol
from .calls import CallGraph, Use

TIERS = ("example", "source", "test")
_EXAMPLE_FOLDER = re.compile(r"(?:^|/)(?:examples?|samples?|demos?|bench(?:es|marks?)?)/")
_MAX_LINES = 8


def is_example(file: SourceFile) -> bool:
    return file.language != "java" and bool(_EXAMPLE_FOLDER.search(file.path))  # Java has `com/example/`


def tier_of(use: Use) -> str:
    if is_example(use.file):
        return "example"
    return "test" if (use.holder or use.file).is_test else "source"


def usage_examples(graph: CallGraph, symbols: list[Symbol], limit: int, first_tier: str = "") -> list[Use]:
    """Certain calls before possible ones, and one from each file before a second from any."""
    in_file: Counter[str] = Counter()
    ranked = []
    for use in graph.callers(symbols):
        in_file[use.file.path] += 1
        tier = tier_of(use)
        rank = (bool(use.doubt), not first_tier.startswith(tier), in_file[use.file.path], TIERS.index(tier))
        ranked.append((rank, use))
    return [use for _, use in sorted(ranked, key=lambda each: each[0])[:limit]]


def excerpt(snapshot: Snapshot, use: Use) -> list[str]:
    """The call's line, and those after it until its brackets close."""
    lines, open_brackets = [], 0
    for line in snapshot.lines_of(use.file)[use.line - 1 : use.line - 1 + _MAX_LINES]:
        lines.append(clip(line, 200))
        open_brackets += sum(map(line.count, "([{")) - sum(map(line.count, ")]}"))
        if open_brackets <= 0:
            break
    return textwrap.dedent("\n".join(lines)).split("\n")

"""A second reading of a file that is in mid-edit.

One unclosed bracket makes a grammar swallow or misplace the definitions after it, but the
indentation still shows what was meant. A mended text keeps every line where it was.
"""

from collections.abc import Callable

from .facts import Facts


def read_mending(source: bytes, read: Callable[[bytes], Facts], mend: Callable[[bytes], bytes]) -> Facts:
    """The facts of the source as it is, or as mended if that reads better."""
    facts = read(source)
    if facts.error_line is None or (mended := mend(source)) == source:
        return facts
    second_try = read(mended)
    if not _is_better(second_try, facts):
        return facts
    second_try.error_line = facts.error_line
    return second_try


def _is_better(mended: Facts, original: Facts) -> bool:
    finds_more = bool(_outline(mended) - _outline(original))
    if mended.error_line is None:
        return finds_more or len(mended.calls) >= len(original.calls)
    return finds_more and len(mended.items) >= len(original.items)


def _outline(facts: Facts) -> set[tuple[str, str, str]]:
    return {(item.kind, item.qualified, item.visibility) for item in facts.items}

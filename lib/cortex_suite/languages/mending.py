"""A second reading of a file that is in mid-edit.

One unclosed bracket makes a grammar swallow or misplace the definitions after it, but the
indentation still shows what was meant. A mended text keeps every line where it was.
"""

from collections.abc import Callable

from .facts import Facts


def read_mending(source: bytes, read: Callable[[bytes], Facts], mend: Callable[[bytes], bytes]) -> Facts:
    """The facts of the source as it is, unless mending it brings a lost definition back."""
    facts = read(source)
    if facts.error_line is None or (mended := mend(source)) == source:
        return facts
    second_try = read(mended)
    is_no_worse = second_try.error_line is None or len(second_try.items) >= len(facts.items)
    second_try.error_line = facts.error_line
    return second_try if is_no_worse and _outline(second_try) - _outline(facts) else facts


def _outline(facts: Facts) -> set[tuple[str, str, str]]:
    return {(item.kind, item.qualified, item.visibility) for item in facts.items}

"""Shrinks a command's long output to what an agent needs of it, and marks what is left out."""

from ..outputs import Reading, read
from .asked import may_shrink

__all__ = ["LEAST_CHARS", "may_shrink", "shrink"]

LEAST_CHARS = 4000
LEAST_SAVING = 1 / 3
# Beyond these lengths the host cuts a result itself, with no regard for what it says.
HOST_SHOWS_OF_FAILURE = 9000  # with room to spare for what is added to it
HOST_SHOWS = 30_000
DIFF_STARTS = ("diff --git ", "--- a/", "Index: ")


def shrink(command: str, output: str, exit_code: int | None, reading: Reading | None = None) -> str | None:
    """The text to show in the output's place, or None if the output should pass untouched."""
    if len(output) < LEAST_CHARS or not may_shrink(command):
        return None
    if not exit_code and output.startswith(DIFF_STARTS):
        return None
    # Most outputs are short, and need none of the patterns.
    from .json_sample import sampled
    from .selection import selected

    reading = reading or read(command, output, exit_code)
    failed = reading.verdict == "fail" if exit_code is None else exit_code != 0
    shown = HOST_SHOWS_OF_FAILURE if failed else HOST_SHOWS
    shrunk = sampled(output) or selected(command, output, reading, shown)
    saves_enough = len(shrunk) <= len(output) * (1 - LEAST_SAVING)
    spares_a_cut = len(shrunk) <= shown < len(output)
    return shrunk if saves_enough or spares_a_cut else None

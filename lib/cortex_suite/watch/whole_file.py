"""A file's whole text on both sides of an edit, for a host that reports only the part that was replaced."""

import os

from ..hosts.event import Change

MAX_CHARS = 10 << 20


def on_disk(path: str) -> str:
    """Empty for a file that is gone, or too large to be anybody's source."""
    if not os.path.isfile(path) or os.path.getsize(path) > MAX_CHARS:
        return ""
    with open(path, encoding="utf-8-sig", errors="replace") as file:
        return file.read()


def widened(change: Change, path: str) -> Change:
    """The change as one of the whole file, or as it is if the file does not show where it was made."""
    if change.is_whole or not change.after:
        return change
    text = original = on_disk(path)
    for part in reversed(change.parts or [(change.before, change.after)]):
        before, after = (each.replace("\r\n", "\n") for each in part)
        places = original.count(after) if after else 0
        # A word may have been replaced everywhere. Of several places for a block, any may be the one.
        is_everywhere = places > 1 and "\n" not in before and places * len(before) < MAX_CHARS
        if places != 1 and not is_everywhere:
            return change
        original = original.replace(after, before)
    return Change(change.file, original, text, is_whole=True)

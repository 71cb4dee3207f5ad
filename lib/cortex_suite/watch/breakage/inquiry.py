"""The dear part: parse the edited file as it was and as it is, and ask the index about both."""

import os
import re
from contextlib import closing
from itertools import islice

from ...code.rows import hash_of
from ...code.snapshot import is_test_path
from ...code.supposed import Supposed, Version
from ...core.workspace import Workspace
from ...languages import family_of, language_of
from ...languages.facts import Unreadable
from ..push import Push
from ..whole_file import on_disk
from .broken import push_for
from .suspects import Edit

_MOST_NEIGHBOURS = 40
_BYTES_TO_HASH = 100 << 20  # a tenth of a second


def inquire(
    place: Workspace, edit: Edit, is_whole: bool, names: list[str], has_route: bool, others: list[str]
) -> list[Push]:
    text = edit.after if is_whole else on_disk(os.path.join(place.root, edit.path))
    try:
        new = Version(edit.path, text)
        old = Version(edit.path, edit.before if is_whole else _with_block_put_back(place, edit, text))
    except Unreadable:
        return []
    if new.facts.error_line and not old.facts.error_line:
        return []  # half edited: what seems gone may only be out of the parser's sight
    neighbours = _neighbours(place, edit, others)
    found = []
    if names:
        from .names import Names

        with closing(Supposed(place, [old])) as before, closing(Supposed(place, [new])) as after:
            found += Names(edit, before, after, neighbours).broken(names)
    if has_route and not is_test_path(edit.path):
        from .routes import Routes

        with closing(Supposed(place, [])) as stored:
            found += Routes(place, stored, old, new).broken(neighbours)
    return [push_for(found)] if found else []


def _with_block_put_back(place: Workspace, edit: Edit, text: str) -> str:
    """The file as it was, when the host has not said where the block stood that the edit took out.

    The place is the one that gives back the text that was indexed. Failing that, the end of the file does for
    a block of the top level.
    """
    with closing(Supposed(place, [])) as stored:
        indexed = stored.files[edit.path].hash if edit.path in stored.files else b""
    starts = re.finditer(re.escape(edit.after) or r"(?m)^|$", text)
    for start in islice(starts, _BYTES_TO_HASH // (len(text) + 1)):
        guess = text[: start.start()] + edit.before + text[start.end() :]
        if hash_of(guess.encode("utf-8", "replace")) == indexed:
            return guess
    is_indented = edit.before.lstrip("\r\n")[:1].isspace()
    return text if is_indented else f"{text}\n{edit.before}"


def _neighbours(place: Workspace, edit: Edit, others: list[str]) -> list[str]:
    """Where something may have moved to without the index knowing: its folder's newest files, or `others`."""
    folder = os.path.dirname(os.path.join(place.root, edit.path))
    beside = [each for each in os.scandir(folder) if each.is_file()] if os.path.isdir(folder) else []
    beside.sort(key=lambda each: -each.stat().st_mtime)
    paths = dict.fromkeys([*others, *(place.relative(each.path) for each in beside[:_MOST_NEIGHBOURS])])
    inside = (
        path for path in paths if path != edit.path and not path.startswith("../") and not os.path.isabs(path)
    )
    return [path for path in inside if family_of(language_of(path) or "") == edit.family]

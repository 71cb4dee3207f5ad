"""The dear part: ask the index about the edited file as it was, and as it is."""

import os
import re
from collections.abc import Iterable
from contextlib import closing, suppress
from itertools import islice

from ...code.snapshot import is_test_path
from ...code.supposed import Supposed, Version
from ...core.workspace import Workspace
from ...languages import family_of, language_of
from ...languages.facts import Unreadable
from ..whole_file import on_disk
from .broken import Broken
from .names import Names
from .suspects import Edit

_MOST_NEIGHBOURS = 20
_CHARS_TO_HASH = 50 << 20  # about a tenth of a second


def broken_by(place: Workspace, edit: Edit, names: list[str], edited_lately: Iterable[str]) -> list[Broken]:
    path = os.path.join(place.root, edit.path)
    if not os.path.exists(path) and os.path.isdir(os.path.splitext(path)[0]):
        return []  # the module has become a folder
    neighbours = _neighbours(place, edit, edited_lately)
    found = []
    with suppress(Unreadable), closing(Supposed(place)) as stored:
        old, new = _versions(stored, edit)
        with closing(stored.supposing(old)) as before, closing(stored.supposing(new)) as after:
            if after.files[edit.path].error_line and not before.files[edit.path].error_line:
                return []  # half edited: what seems gone may only be out of the parser's sight
            found += Names(edit, before, after, neighbours).broken(names)
        if edit.may_lose_a_route() and not is_test_path(edit.path):
            from .routes import Routes

            found += Routes(stored, old, new).broken(neighbours)
    return found


def _versions(stored: Supposed, edit: Edit) -> tuple[Version, Version]:
    """Where the host has not said where a block stood, its place is the one that gives the indexed text.

    Failing that, the end of the file will do for a block of the top level.
    """
    if edit.is_whole:
        return Version(edit.path, edit.before), Version(edit.path, edit.after)
    text = on_disk(os.path.join(stored.workspace.root, edit.path))
    new, indexed = Version(edit.path, text), stored.files.get(edit.path)
    places = re.finditer(re.escape(edit.after) or "(?m)^|$", text)
    for place in islice(places, _CHARS_TO_HASH // (len(text) + len(edit.before))):
        old = Version(edit.path, text[: place.start()] + edit.before + text[place.end() :])
        if indexed and old.hash == indexed.hash:
            return old, new
    is_indented = edit.before.lstrip("\r\n")[:1].isspace()
    return new if is_indented else Version(edit.path, f"{text}\n{edit.before}"), new


def _neighbours(place: Workspace, edit: Edit, edited_lately: Iterable[str]) -> list[str]:
    """Where something may have moved to without the index knowing: those, and the folder's newest files."""
    folder = os.path.dirname(os.path.join(place.root, edit.path))
    beside = [each for each in os.scandir(folder) if each.is_file()] if os.path.isdir(folder) else []
    beside.sort(key=lambda each: -each.stat().st_mtime)
    paths = map(place.relative, [*edited_lately, *(each.path for each in beside[:_MOST_NEIGHBOURS])])
    inside = (path for path in dict.fromkeys(paths) if not (path.startswith("../") or os.path.isabs(path)))
    return [
        path for path in inside if path != edit.path and family_of(language_of(path) or "") == edit.family
    ]

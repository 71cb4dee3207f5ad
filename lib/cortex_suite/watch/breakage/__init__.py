"""What an edit broke: the names and routes that it took away, and that other files still use.

Each step is dearer than the last, and ends the matter for most edits: the edit's text; a look at the files
that the index says have the name; and only then a parse, and the resolver's answers before and after.
"""

import os
import sqlite3
import sys
from collections.abc import Iterable

from ...core.workspace import Workspace, is_within
from ...hosts.event import Change
from ...languages import family_of, language_of
from .. import whole_file
from ..push import Push
from .suspects import Edit

_MAX_CHARS = 1 << 20  # beyond this a file is generated, and two parses of it would be felt
_MOST_NAMES = 100


def pushes(place: Workspace, change: Change, path: str, edited_lately: Iterable[str] = ()) -> list[Push]:
    """At most one, for an edit that was made.

    `edited_lately` are files to which something may have moved. It is read only if the edit is parsed.
    """
    language = language_of(path)
    if not (language and change.before) or max(len(change.before), len(change.after)) > _MAX_CHARS:
        return []
    edit = Edit(place.relative(path), family_of(language), whole_file.widened(change, path))
    names, has_route = edit.lost_names(), edit.may_lose_a_route()
    if not (names or has_route) or not is_within(os.path.realpath(path), place.root):
        return []

    from ...code import glance

    if not glance.has_index(place):
        return []
    try:
        names = [name for name in names[:_MOST_NAMES] if _is_written_elsewhere(place, edit, name)]
        if not ((names or has_route) and has_parsers()):
            return []
        from .broken import push_for
        from .inquiry import broken_by

        broken = broken_by(place, edit, names, edited_lately)
    except sqlite3.DatabaseError:
        return []  # locked, half made or corrupt: a server's next answer mends it
    return [push_for(broken)] if broken else []


def _is_written_elsewhere(place: Workspace, edit: Edit, name: str) -> bool:
    from ...code import glance

    if name == "default":  # its importers each have a name of their own for it
        return True
    paths = (path for path in glance.paths_with(place, name) if path != edit.path)
    kindred = (path for path in paths if family_of(language_of(path) or "") == edit.family)
    return any(name.rstrip("=") in whole_file.on_disk(os.path.join(place.root, path)) for path in kindred)


def has_parsers() -> bool:
    """Under `-S` nothing has put them on the path, and only `site` can tell a virtual environment."""
    from importlib.machinery import PathFinder

    def are_on_the_path() -> bool:
        return all(map(PathFinder.find_spec, ("tree_sitter", "tree_sitter_language_pack")))

    if sys.flags.no_site and not are_on_the_path():
        import site

        site.main()
    return are_on_the_path()

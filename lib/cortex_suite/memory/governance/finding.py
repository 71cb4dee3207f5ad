"""From the files, folders and globs that a user names to the documents that may be read."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from ...code.ignore import glob_matcher
from ...core import git, workspace
from ...core.budget import clip
from ...core.errors import Misuse
from .classes import is_agent_file

_SUFFIXES = (".md", ".mdc", ".mdx", ".markdown", ".rst", ".adoc", ".asciidoc")
_RULE_FILES = (".cursorrules", ".windsurfrules", ".clinerules")
_NOT_OURS = frozenset((".git", ".cortex", "node_modules", "vendor", "site-packages", ".venv", "venv"))
_WILDCARD = re.compile(r"[*?\[{]")


def find(
    root: str, given: Iterable[str], exclude: Iterable[str] = (), *, with_untracked: bool = False
) -> list[str]:
    """Paths from the root. A file that is named is always taken; a folder or a glob gives tracked ones."""
    parts = list(filter(None, exclude))
    found = [path for each in given for path in _expand(root, each, with_untracked=with_untracked)]
    found = [path for path in dict.fromkeys(found) if not any(part in path for part in parts)]
    # CLAUDE.md is often a link to AGENTS.md. One file is one document, under the name that says most.
    by_worth = sorted(found, key=lambda path: (is_agent_file(path), not Path(root, path).is_symlink()))
    names = set({os.path.realpath(Path(root, path)): path for path in by_worth}.values())
    return [path for path in found if path in names]


def located(root: str, path: str) -> str:
    """From the root and with forward slashes, if its real path is in the repository."""
    whole, top = os.path.join(root, path), git.top_level(root)
    boundary = top if top and not workspace.is_too_wide(top) else root
    if "\0" in whole:
        raise Misuse("A path cannot hold a NUL character.")
    if not workspace.is_within(real := os.path.realpath(whole), boundary):
        raise Misuse(f"{real} is outside the repository: copy it into {boundary}.")
    named = os.path.join(os.path.realpath(os.path.dirname(whole)), os.path.basename(whole))
    keeps_its_name = os.path.isfile(real) and workspace.is_within(named, boundary)
    return os.path.relpath(named if keeps_its_name else real, root).replace(os.sep, "/")


def swept(root: str, folder: str = ".", *, with_untracked: bool = False) -> list[str]:
    """The documents in a folder. With no git, all count as tracked."""
    others = ("--others", "--exclude-standard") if with_untracked else ()
    start = os.path.join(root, folder)
    listing = git.run(start, "ls-files", "-z", "--cached", *others) if git.top_level(start) else None
    names = _walk(start) if listing is None else os.fsdecode(listing).split("\0")
    return sorted(
        os.path.normpath(os.path.join(folder, name)).replace(os.sep, "/")
        for name in set(names)
        if name.lower().endswith((*_SUFFIXES, *_RULE_FILES))
        and _NOT_OURS.isdisjoint(name.split("/"))
        and os.path.isfile(os.path.join(start, name))
    )


def _expand(root: str, given: str, *, with_untracked: bool) -> list[str]:
    whole, path = os.path.join(root, given), located(root, given)
    if os.path.isfile(whole):
        return [path]
    if os.path.isdir(whole):
        return swept(root, path, with_untracked=with_untracked)
    folder = whole
    while not os.path.isdir(folder):
        folder = os.path.dirname(folder)
    start, pattern = located(root, folder), os.path.relpath(whole, folder).replace(os.sep, "/")
    if not _WILDCARD.search(pattern):
        raise Misuse(f"There is no {clip(path, 200)}: name a file, a folder or a glob in quotes.")
    matches = glob_matcher(f"/{pattern}")
    return [
        path
        for path in swept(root, start, with_untracked=with_untracked)
        if matches(path.removeprefix(f"{start}/"))
    ]


def _walk(start: str) -> Iterator[str]:
    for folder, folders, names in os.walk(start):
        folders[:] = [name for name in folders if name not in _NOT_OURS]
        for name in names:
            yield os.path.relpath(os.path.join(folder, name), start).replace(os.sep, "/")

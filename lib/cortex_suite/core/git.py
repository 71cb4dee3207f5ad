"""The little that we ask of git, read from its files where starting a process would cost too much."""

import os
from functools import lru_cache

_SAFETY = (
    *("-c", "core.fsmonitor="),  # a repository's configuration can name a program for git to start
    *("-c", "safe.bareRepository=explicit"),  # and a clone can hold a bare one, with its configuration
)
_COMPANIONS = ("", "-wal", "-shm", "-journal")  # the files of one database


def top_level(start: str) -> str | None:
    """The nearest folder, at or above `start`, that is a checkout."""
    while not os.path.exists(os.path.join(start, ".git")):
        start, below = os.path.dirname(start), start
        if start == below:
            return None
    return start


def own_directory(top: str) -> str:
    """The checkout's git directory. In a worktree or submodule, `.git` is a file that points to it."""
    dot_git = os.path.join(top, ".git")
    return _follow(dot_git, "gitdir:") or dot_git


def common_directory(top: str) -> str:
    """The git directory that all worktrees of this repository share."""
    own = own_directory(top)
    return _follow(os.path.join(own, "commondir")) or own


def main_checkout(top: str) -> str:
    """The checkout that a worktree was made from; for a bare repository, the repository itself."""
    common = common_directory(top)
    if common == own_directory(top):
        return top
    return os.path.dirname(common) if os.path.basename(common) == ".git" else common


def run(folder: str, *arguments: str) -> bytes | None:
    """What git prints, or None when it fails or is not installed."""
    import subprocess

    from . import programs

    if not (program := programs.on_path("git")):
        return None
    command = [program, *_SAFETY, "-C", folder, *arguments]
    # A git hook that runs us exports these for its own repository, which need not be `folder`.
    inherited = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")
    environment = {name: value for name, value in os.environ.items() if name not in inherited}
    try:
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, env=environment)
    except OSError:
        return None
    return done.stdout if done.returncode == 0 else None


def printed(folder: str, *arguments: str) -> str:
    """As `run`, for a caller that wants text, and takes a failure for an empty answer."""
    return (run(folder, *arguments) or b"").decode("utf-8", "replace")


def text_at(folder: str, revision: str, path: str) -> str:
    """Empty if the revision has no such file."""
    return printed(folder, "cat-file", "blob", f"{revision}:./{path}").removeprefix("\ufeff")


def tracks(path: str) -> bool:
    """Whether git tracks this file, or a companion that SQLite would open with it."""
    top = top_level(os.path.dirname(path))
    if top is None:
        return False
    try:
        index = os.stat(os.path.join(own_directory(top), "index"))
    except FileNotFoundError:
        return False
    return _tracks(path, top, (index.st_ino, index.st_size, index.st_mtime_ns))


@lru_cache
def _tracks(path: str, top: str, version_of_index: tuple[int, ...]) -> bool:
    relative = os.path.relpath(path, top).replace(os.sep, "/")
    ignores_case = os.path.exists(os.path.join(top, ".GIT"))
    steps = os.fsencode(relative).lower() if ignores_case else os.fsencode(relative)
    *folder, name = steps.split(b"/")[-2:]
    spelled = _spelled_from(b"".join(folder) or name, top, ignores_case, version_of_index)
    if spelled is not None and b"/".join([*folder, name]) not in spelled:
        return False
    magic = ":(literal,icase)" if ignores_case else ":(literal)"
    # Asked at the top, since a folder below it may pose as a repository that tracks nothing.
    listed = run(top, "ls-files", "--", *(magic + relative + ending for ending in _COMPANIONS))
    return spelled is not None if listed is None else bool(listed)


@lru_cache(8)
def _spelled_from(step: bytes, top: str, ignores_case: bool, _version: tuple[int, ...]) -> bytes | None:
    """The paths in git's index that have this step, from it onward. So one reading serves a whole folder.

    None if it does not spell out its paths, as in version 4 and when it is split.
    """
    directory = own_directory(top)
    with open(os.path.join(directory, "index"), "rb") as file:
        index = file.read().lower() if ignores_case else file.read()
    was_split = any(name.startswith("sharedindex.") for name in os.listdir(directory))
    if index[7:8] not in (b"\2", b"\3") or (was_split and b"link\0\0" in index):
        return None
    found, end = [], 0
    while (start := index.find(step, end)) >= 0:
        end = index.find(b"\0", start) + 1 or len(index)
        found.append(index[start:end])
    return b"".join(found)


def _follow(pointer: str, prefix: str = "") -> str | None:
    if not os.path.isfile(pointer):
        return None
    with open(pointer, "rb") as file:
        target = os.fsdecode(file.readline()).removeprefix(prefix).strip()
    return os.path.realpath(os.path.join(os.path.dirname(pointer), target))

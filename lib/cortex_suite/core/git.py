"""The little that we ask of git, read from its files where starting a process would cost too much."""

import os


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

    # A repository's configuration can name a program for git to start as its file monitor.
    command = ["git", "-c", "core.fsmonitor=", "-C", folder, *arguments]
    # A git hook that runs us exports these for its own repository, which need not be `folder`.
    inherited = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")
    environment = {name: value for name, value in os.environ.items() if name not in inherited}
    try:
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, env=environment)
    except OSError:
        return None
    return done.stdout if done.returncode == 0 else None


def tracks(path: str) -> bool:
    """Whether git tracks this file, or a companion whose name extends it, such as `-wal`."""
    folder, name = os.path.split(path)
    top = top_level(folder)
    if top is None:
        return False
    try:
        with open(os.path.join(own_directory(top), "index"), "rb") as file:
            index = file.read()
    except FileNotFoundError:
        return False
    # Before version 4, and unless it is split, the index spells out every path.
    spells_paths = index[7:8] in (b"\2", b"\3") and b"link\0\0" not in index
    spelled = name if folder == top else f"{os.path.basename(folder)}/{name}"
    if spells_paths and os.fsencode(spelled) not in index:
        return False
    return bool(run(folder, "ls-files", "--", name + "*"))


def _follow(pointer: str, prefix: str = "") -> str | None:
    if not os.path.isfile(pointer):
        return None
    with open(pointer, "rb") as file:
        target = os.fsdecode(file.readline()).removeprefix(prefix).strip()
    return os.path.realpath(os.path.join(os.path.dirname(pointer), target))

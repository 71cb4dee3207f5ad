"""What one folder holds, of what is to be read. Agrees with git on what is ignored."""

import os
from bisect import bisect_left
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace

from ..core import git
from ..languages.facts import BUILD_OUTPUT, CANNOT_BE_READ, SYMBOLIC_LINK
from .ignore import Rules, is_ignored, read_rules

_NEVER_ENTERED = frozenset({".git", ".hg", ".svn", ".jj", ".cortex", "__pycache__"})
_HAVE_RULES = frozenset({".git", ".gitignore", ".cortexignore"})
# Files that tools leave at the top of what they install or build. They hide only untracked files.
_TOOL_MARKERS = {
    "pyvenv.cfg": "a Python environment",
    "conda-meta": "a conda environment",
    "CACHEDIR.TAG": f"{BUILD_OUTPUT} (it has a CACHEDIR.TAG)",
    "CMakeCache.txt": f"{BUILD_OUTPUT} (it has a CMakeCache.txt)",
}

Stamper = Callable[[str], int]
_Entries = dict[str, os.DirEntry[str]]


class Repository:
    """What git knows of a checkout beyond its `.gitignore` files."""

    def __init__(self, top: str) -> None:
        self._top = top
        self.excludes_file = os.path.join(os.environ.get("XDG_CONFIG_HOME") or "~/.config", "git", "ignore")
        self.ignore_case = False
        printed = git.run(top, "config", "--get-regexp", r"^core\.(excludesfile|ignorecase)$") or b""
        for key, _, value in (line.partition(" ") for line in os.fsdecode(printed).splitlines()):
            if key == "core.excludesfile":
                self.excludes_file = value
            else:
                self.ignore_case = value.lower() not in ("false", "no", "off", "0")
        self.excludes_file = os.path.join(top, os.path.expanduser(self.excludes_file))
        self._index = os.path.join(git.own_directory(top), "index")
        self._index_stamp = self._stamp_of_index()
        self._tracked: list[str] | None = None

    def rule_files(self) -> list[str]:
        return [os.path.join(git.common_directory(self._top), "info", "exclude"), self.excludes_file]

    def catch_up(self) -> bool:
        """Whether it may track other files than when this was last asked."""
        before, self._index_stamp = self._index_stamp, self._stamp_of_index()
        if before != self._index_stamp:
            self._tracked = None
        return before != self._index_stamp

    def _stamp_of_index(self) -> tuple[int, ...]:
        """git replaces its index rather than write into it, so even a fresh stamp can be trusted."""
        with suppress(OSError):
            status = os.stat(self._index)
            return status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino
        return ()

    def tracks(self, path: str) -> bool:
        """Whether git tracks this file, or anything in this folder."""
        relative = path[len(self._top) + 1 :]
        if self._first_from(relative) == relative:
            return True
        return self._first_from(relative + "/").startswith(relative + "/")

    def _first_from(self, start: str) -> str:
        if self._tracked is None:
            self._tracked = sorted(os.fsdecode(git.run(self._top, "ls-files", "-z") or b"").split("\0"))
        position = bisect_left(self._tracked, start)
        return self._tracked[position] if position < len(self._tracked) else ""


@dataclass(frozen=True)
class Policy:
    """What a folder inherits from those above it."""

    repository: Repository | None = None
    git_rules: Rules = ()
    own_rules: Rules = ()  # from .cortexignore, which hides tracked files too
    only_tracked: bool = False  # inside an ignored folder, entered for what git tracks there anyway


class Listing:
    """One folder as last read. It holds until the folder, one of its rule files or its policy changes."""

    __slots__ = ("files", "folders", "has_ignored", "inherited", "skipped", "stamps")

    def __init__(self, inherited: Policy, stamps: dict[str, int]) -> None:
        self.inherited = inherited
        self.stamps = stamps  # of the folder and its rule files, taken before they were read
        self.files: list[str] = []
        self.folders: dict[str, Policy] = {}  # each with what it inherits
        self.skipped: dict[str, str] = {}  # path -> reason
        self.has_ignored = False  # then it also depends on what git tracks


class Lister:
    def __init__(self, wanted: Callable[[str], object]) -> None:
        self._wanted = wanted
        self.repositories: dict[str, Repository] = {}  # by their top folder

    def read(self, folder: str, listing: Listing, stamp: Stamper, *, is_root: bool) -> None:
        """Fill an empty listing."""
        try:
            with os.scandir(folder + "/") as scan:
                entries = {entry.name: entry for entry in scan}
            if ".git" in entries and not is_root and _is_worktree(folder):
                listing.skipped[folder] = "a git worktree, which has its own index"
                return
            policy = listing.inherited
            if not _HAVE_RULES.isdisjoint(entries):
                policy = self._policy_in(listing, folder, entries, stamp)
            if not (is_root or policy.only_tracked) and (marker := _marker_of(folder, entries)):
                policy = replace(policy, only_tracked=True)
                listing.has_ignored = True
                is_partly_read = policy.repository and policy.repository.tracks(folder)
                listing.skipped[folder] = f"{marker}, but for what git tracks" if is_partly_read else marker
            self._sort_entries(listing, folder, entries, policy)
        except OSError as error:
            listing.skipped[folder] = f"{CANNOT_BE_READ} ({error.strerror})"

    def _sort_entries(self, listing: Listing, folder: str, entries: _Entries, policy: Policy) -> None:
        for name, entry in entries.items():
            path, is_folder = f"{folder}/{name}", entry.is_dir(follow_symlinks=False)
            is_link = entry.is_symlink()
            is_of_interest = is_folder or self._wanted(path) or (is_link and entry.is_dir())
            if name in _NEVER_ENTERED or not is_of_interest:
                continue
            if is_ignored(policy.own_rules, path, is_folder=is_folder):
                continue
            is_hidden = policy.only_tracked or is_ignored(policy.git_rules, path, is_folder=is_folder)
            if is_hidden:
                listing.has_ignored = True
                if is_link or not (policy.repository and policy.repository.tracks(path)):
                    continue
            if is_link:
                listing.skipped[path] = f"{SYMBOLIC_LINK}, not followed"
            elif is_folder:
                listing.folders[path] = replace(policy, only_tracked=True) if is_hidden else policy
            elif entry.is_file():
                listing.files.append(path)

    def _policy_in(self, listing: Listing, folder: str, entries: _Entries, stamp: Stamper) -> Policy:
        policy, git_files = listing.inherited, []
        if ".git" in entries:
            if folder not in self.repositories:
                self.repositories[folder] = Repository(folder)
            policy = Policy(self.repositories[folder], own_rules=policy.own_rules)
            git_files = self.repositories[folder].rule_files()
        ignore_case = bool(policy.repository and policy.repository.ignore_case)

        def rules_of(name: str, further: list[str]) -> Rules:
            is_here = name in entries and entries[name].is_file(follow_symlinks=False)
            rules: Rules = ()
            for path in [f"{folder}/{name}", *further] if is_here else further:
                listing.stamps[path] = stamp(path)
                rules += read_rules(path, folder, ignore_case=ignore_case)
            return rules

        git_rules, own_rules = rules_of(".gitignore", git_files), rules_of(".cortexignore", [])
        if (own := f"{folder}/.cortexignore") in listing.stamps and not _is_utf8(own):
            listing.skipped[own] = "not UTF-8 text, so its rules may not apply: save it as UTF-8"
        return replace(policy, git_rules=git_rules + policy.git_rules, own_rules=own_rules + policy.own_rules)


def _is_utf8(path: str) -> bool:
    with suppress(OSError), open(path, encoding="utf-8") as file:
        try:
            file.read()
        except UnicodeDecodeError:
            return False
    return True


def _is_worktree(folder: str) -> bool:
    return git.common_directory(folder) != git.own_directory(folder)


def _marker_of(folder: str, entries: _Entries) -> str | None:
    if folder.endswith("/node_modules"):
        return "installed packages"
    for name, reason in _TOOL_MARKERS.items():
        if name in entries:
            return reason
    return None

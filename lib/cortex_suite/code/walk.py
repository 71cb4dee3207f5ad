"""Which files are under a root, and whether each may have changed. Agrees with git on what is ignored."""

import os
import time
from bisect import bisect_left
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace

from ..core import git
from ..core.errors import Failure
from ..core.workspace import is_too_wide
from .ignore import Rules, is_ignored, read_rules

MAX_FILES = 500_000

# Two writes within one tick of the file system's clock look alike, and FAT's tick is two seconds.
# So a stamp proves nothing until it is this old, and the content is compared instead.
SETTLING_NS = 2_000_000_000
UNSETTLED = 0

_NEVER_ENTERED = frozenset({".git", ".hg", ".svn", ".jj", ".cortex", "__pycache__"})
# Files that tools leave at the top of what they install or build. They hide only untracked files.
_TOOL_MARKERS = {
    "pyvenv.cfg": "a Python environment",
    "conda-meta": "a conda environment",
    "CACHEDIR.TAG": "build output (it has a CACHEDIR.TAG)",
    "CMakeCache.txt": "build output (it has a CMakeCache.txt)",
}


def stamp_of(path: str, settled_before: float = float("inf")) -> int:
    """A number that changes when the file does. The change time gives away an mtime that was restored."""
    status = os.stat(path)
    changed = status.st_mtime_ns if os.name == "nt" else status.st_ctime_ns  # Windows: when it was made
    if changed >= settled_before:
        return UNSETTLED
    return hash((status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino)) or 1


def _stamp_if_any(path: str, settled_before: float) -> int:
    try:
        return stamp_of(path, settled_before)
    except OSError:
        return -1


@dataclass
class Sweep:
    """Paths are absolute, with forward slashes."""

    stamps: dict[str, int] = field(default_factory=dict)
    skipped: dict[str, str] = field(default_factory=dict)  # path -> reason
    glanced: dict[str, int] = field(default_factory=dict)  # stamps of files beside the roots

    def is_settled(self) -> bool:
        return UNSETTLED not in self.stamps.values() and UNSETTLED not in self.glanced.values()


class _Repository:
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
        self._index_stamp = UNSETTLED
        self._tracked: list[str] = []

    def rule_files(self) -> list[str]:
        return [os.path.join(git.common_directory(self._top), "info", "exclude"), self.excludes_file]

    def refresh(self) -> None:
        # git replaces its index rather than write into it, so even a fresh stamp can be trusted.
        stamp = _stamp_if_any(self._index, float("inf"))
        if stamp != self._index_stamp:
            self._index_stamp = stamp
            self._tracked = sorted(os.fsdecode(git.run(self._top, "ls-files", "-z") or b"").split("\0"))

    def tracks(self, path: str) -> bool:
        """Whether git tracks this file, or anything in this folder."""
        relative = path[len(self._top) + 1 :]
        if self._first_from(relative) == relative:
            return True
        return self._first_from(relative + "/").startswith(relative + "/")

    def _first_from(self, start: str) -> str:
        position = bisect_left(self._tracked, start)
        return self._tracked[position] if position < len(self._tracked) else ""


@dataclass(frozen=True)
class _Policy:
    """What a folder inherits from those above it."""

    repository: _Repository | None = None
    git_rules: Rules = ()
    own_rules: Rules = ()  # from .cortexignore, which hides tracked files too
    only_tracked: bool = False  # inside an ignored folder, entered for what git tracks there anyway


@dataclass
class _Listing:
    """One folder as last read. It holds until the folder, one of its rule files or its policy changes."""

    inherited: _Policy
    stamps: dict[str, int]
    policy: _Policy
    files: list[str] = field(default_factory=list)
    folders: list[str] = field(default_factory=list)
    # Ignored files and folders (True), to be read only while git tracks them.
    ignored: dict[str, bool] = field(default_factory=dict)
    skipped: dict[str, str] = field(default_factory=dict)


class Walker:
    """Sweeps roots again and again, reading anew only the folders that changed."""

    def __init__(self, wanted: Callable[[str], object]) -> None:
        self._wanted = wanted
        self._listings: dict[str, _Listing] = {}
        self._repositories: dict[str, _Repository] = {}
        self._settled_before = 0

    def sweep(self, roots: list[str], glance_at: Iterable[str] = ()) -> Sweep:
        """All wanted files under the roots, and those directly in the folders to glance at."""
        self._settled_before = time.time_ns() - SETTLING_NS
        for repository in self._repositories.values():
            repository.refresh()
        sweep, visited = Sweep(), set[str]()
        for root in sorted(roots):
            if is_too_wide(os.path.normpath(root)):
                raise _too_wide(f"{root} is too wide to index")
            if os.path.isfile(root) and self._wanted(root):
                sweep.stamps[root] = stamp_of(root, self._settled_before)
            elif os.path.isdir(root) and root not in visited:
                self._descend(root, sweep, visited)
        for folder in set(glance_at) - visited:
            files = self._listing(folder, self._policy_above(folder), is_root=True).files
            sweep.glanced |= {path: _stamp_if_any(path, self._settled_before) for path in files}
        return sweep

    def _descend(self, root: str, sweep: Sweep, visited: set[str]) -> None:
        pending = [(root, self._policy_above(root))]
        while pending:
            folder, inherited = pending.pop()
            listing = self._listing(folder, inherited, is_root=folder == root)
            policy, files = listing.policy, listing.files
            if not policy.only_tracked:
                visited.add(folder)
            pending += [(child, policy) for child in listing.folders]
            for path, is_folder in listing.ignored.items():
                if not (policy.repository and policy.repository.tracks(path)):
                    continue
                if is_folder:
                    pending.append((path, replace(policy, only_tracked=True)))
                else:
                    files = [*files, path]
            sweep.skipped |= listing.skipped
            for path in files:
                try:
                    sweep.stamps[path] = stamp_of(path, self._settled_before)
                except OSError as error:
                    if not isinstance(error, FileNotFoundError):
                        sweep.skipped[path] = f"cannot be read ({error.strerror})"
            if len(sweep.stamps) > MAX_FILES:
                raise _too_wide(f"{root} holds more than {MAX_FILES:,} source files")

    def _policy_above(self, root: str) -> _Policy:
        """The rules of the folders between the checkout's top and a root inside it."""
        folder = _forward(git.top_level(os.path.normpath(root)) or root)
        policy = _Policy()
        while folder != root:
            listing = self._listing(folder, policy, is_root=True)
            folder, policy = folder + "/" + root[len(folder) + 1 :].partition("/")[0], listing.policy
            if folder not in listing.folders:  # ignored, but asked for by name
                return _Policy()
        return policy

    def _listing(self, folder: str, inherited: _Policy, *, is_root: bool) -> _Listing:
        listing = self._listings.get(folder)
        if listing is None or listing.inherited != inherited or not self._holds(listing):
            listing = _Listing(inherited, {folder: _stamp_if_any(folder, self._settled_before)}, inherited)
            try:
                with os.scandir(folder + "/") as scan:
                    self._fill(listing, folder, {entry.name: entry for entry in scan}, is_root=is_root)
            except OSError as error:
                listing.skipped[folder] = f"cannot be read ({error.strerror})"
            self._listings[folder] = listing
        return listing

    def _holds(self, listing: _Listing) -> bool:
        for path, stamp in listing.stamps.items():
            if stamp == UNSETTLED or stamp != _stamp_if_any(path, self._settled_before):
                return False
        return True

    def _fill(
        self, listing: _Listing, folder: str, entries: dict[str, os.DirEntry[str]], is_root: bool
    ) -> None:
        if ".git" in entries and not is_root and git.common_directory(folder) != git.own_directory(folder):
            listing.skipped[folder] = "a git worktree, which has its own index"
            return
        policy = listing.policy = self._policy_in(listing, folder, entries)
        marker = next((reason for name, reason in _TOOL_MARKERS.items() if name in entries), None)
        marker = "installed packages" if folder.endswith("/node_modules") else marker
        if marker and not is_root and not policy.only_tracked:
            policy = listing.policy = replace(policy, only_tracked=True)
            listing.skipped[folder] = marker

        for name, entry in entries.items():
            path, is_folder = f"{folder}/{name}", entry.is_dir(follow_symlinks=False)
            is_link = entry.is_symlink()
            if name in _NEVER_ENTERED or not (
                is_folder or self._wanted(path) or (is_link and entry.is_dir())
            ):
                continue
            if is_ignored(policy.own_rules, path, is_folder=is_folder):
                continue
            if policy.only_tracked or is_ignored(policy.git_rules, path, is_folder=is_folder):
                if not is_link:
                    listing.ignored[path] = is_folder
            elif is_link:
                listing.skipped[path] = "a symbolic link, not followed"
            elif is_folder:
                listing.folders.append(path)
            elif entry.is_file():
                listing.files.append(path)

    def _policy_in(self, listing: _Listing, folder: str, entries: dict[str, os.DirEntry[str]]) -> _Policy:
        policy, git_files = listing.inherited, []
        if ".git" in entries:
            if folder not in self._repositories:
                self._repositories[folder] = _Repository(folder)
                self._repositories[folder].refresh()
            policy = _Policy(self._repositories[folder], own_rules=policy.own_rules)
            git_files = self._repositories[folder].rule_files()
        ignore_case = bool(policy.repository and policy.repository.ignore_case)

        def rules_of(name: str, further: list[str]) -> Rules:
            is_here = name in entries and entries[name].is_file(follow_symlinks=False)
            rules: Rules = ()
            for path in [f"{folder}/{name}", *further] if is_here else further:
                listing.stamps[path] = _stamp_if_any(path, self._settled_before)
                rules += read_rules(path, folder, ignore_case=ignore_case)
            return rules

        git_rules, own_rules = rules_of(".gitignore", git_files), rules_of(".cortexignore", [])
        if not git_rules and not own_rules:
            return policy
        return replace(policy, git_rules=git_rules + policy.git_rules, own_rules=own_rules + policy.own_rules)


def _forward(path: str) -> str:
    return path.replace(os.sep, "/")


def _too_wide(problem: str) -> Failure:
    return Failure(
        f"{problem}. Start in a project's folder, name one with --source DIR, or add a .cortexignore."
    )

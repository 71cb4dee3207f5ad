"""Which files are under the roots, and which of them may have changed since the last look."""

import os
import time
from collections.abc import Callable, Iterable

from ..core import git
from ..core.errors import Failure
from ..core.workspace import is_too_wide
from .listing import Lister, Listing, Policy
from .watcher import Watcher

MAX_FILES = 500_000

# Two writes within one tick of the file system's clock look alike, and FAT's tick is two seconds.
# So a stamp proves nothing until it is this old, and the content is compared instead.
SETTLING_NS = 2_000_000_000
UNSETTLED = 0
_MISSING = -1


def stamp_of(path: str, settled_before: float = float("inf")) -> int:
    """A number that changes when the file does. The change time gives away an mtime that was restored."""
    status = os.stat(path)
    changed = status.st_mtime_ns if os.name == "nt" else status.st_ctime_ns  # Windows: when it was made
    if changed >= settled_before:
        return UNSETTLED
    return hash((status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino)) or 1


class Sweep:
    """Paths are absolute, with forward slashes. A walker keeps this up to date while its roots stay."""

    def __init__(self) -> None:
        self.stamps: dict[str, int] = {}
        self.skipped: dict[str, str] = {}  # path -> reason
        self.glanced: dict[str, int] = {}  # stamps of files beside the roots
        self.changed: set[str] = set()  # in any of the three, as far as the last look can tell


class Walker:
    """Looks at the same roots again and again, reading anew only the folders that changed.

    It learns which did from a watcher, or else by a `stat` of everything.
    """

    def __init__(self, wanted: Callable[[str], object], *, watches: bool = False) -> None:
        self._wanted = wanted
        self._watches = watches
        self.watcher: Watcher | None = None
        self._settled_before = 0
        self._start_over([])

    def close(self) -> None:
        self._start_over([])

    def _start_over(self, roots: list[str]) -> None:
        if self.watcher:
            self.watcher.close()
        self.watcher = Watcher(roots) if roots and self._watches else None
        self._roots = dict.fromkeys(sorted(roots))  # an outer one comes before those inside it
        self._found = Sweep()
        self._lister = Lister(self._wanted)
        self._entered: dict[str, Listing] = {}
        self._above: dict[str, Listing] = {}  # folders that lead to a root. They are never watched.
        self._stale: set[str] = set()  # of those entered

    def sweep(self, roots: list[str], glance_at: Iterable[str] = ()) -> Sweep:
        """All wanted files under the roots, and those directly in the folders to glance at."""
        self._settled_before = time.time_ns() - SETTLING_NS
        if set(roots) != self._roots.keys():
            for root in filter(is_too_wide, map(os.path.normpath, roots)):
                raise _too_wide(f"{root} is too wide to index")
            self._start_over(roots)
        self._found.changed = set()
        try:
            self._catch_up()
            self._glance(glance_at)
        except BaseException:
            self.close()  # what was drained is lost
            raise
        return self._found

    def _catch_up(self) -> None:
        reported, is_complete = self.watcher.drain() if self.watcher else (set(), False)
        self._stale = self._stale_folders(reported, is_complete)
        for folder in sorted(self._stale):  # a folder comes before those inside it
            if folder in self._stale:
                self._enter(folder, self._entered[folder].inherited)
        for root in self._roots:
            self._check_root(root)
        stamps = self._found.stamps
        for path in () if is_complete else self._differing(stamps):
            self._restamp(path)
        for path in reported:
            if path in stamps:
                self._restamp(path, is_suspect=True)

    def _stale_folders(self, reported: set[str], is_complete: bool) -> set[str]:
        entered, repositories = self._entered, self._lister.repositories
        # What is neither a folder nor a wanted file is a rule file.
        stale = {
            path if path in entered else path.rpartition("/")[0]
            for path in reported
            if path not in self._found.stamps
        }
        # A checkout's top has rule files that lie elsewhere, or do not exist yet.
        unwatched = repositories if is_complete else entered
        stale.update(each for each in unwatched if each in entered and self._differing(entered[each].stamps))
        if [each for each in repositories.values() if each.catch_up()]:
            self._above.clear()
            stale.update(folder for folder, listing in entered.items() if listing.has_ignored)
        return {folder for folder in stale if folder in entered}

    def _differing(self, stamps: dict[str, int]) -> list[str]:
        return [path for path, stamp in stamps.items() if stamp == UNSETTLED or stamp != self._stamp(path)]

    def _stamp(self, path: str) -> int:
        try:
            return stamp_of(path, self._settled_before)
        except OSError:
            return _MISSING

    def _holds(self, listing: Listing | None, inherited: Policy) -> bool:
        return listing is not None and listing.inherited == inherited and not self._differing(listing.stamps)

    # Around the roots. Nothing reports a change there, so all of it is checked every time.

    def _check_root(self, root: str) -> None:
        is_folder = os.path.isdir(root)
        if not is_folder:
            self._leave(root)
        if not is_folder and os.path.isfile(root) and self._wanted(root):
            self._restamp(root)
        elif root in self._found.stamps:
            self._drop(root)
        if is_folder and not self._holds(self._entered.get(root), inherited := self._policy_above(root)):
            self._enter(root, inherited)

    def _policy_above(self, root: str) -> Policy:
        """What an outer root hands down, or else the folders between the checkout's top and this one."""
        outer = self._entered.get(root.rpartition("/")[0])
        if outer and root in outer.folders and not outer.folders[root].only_tracked:
            return outer.folders[root]
        folder = (git.top_level(os.path.normpath(root)) or root).replace(os.sep, "/")
        policy = Policy()
        while folder != root:
            below = self._listing_above(folder, policy).folders
            folder += "/" + root[len(folder) + 1 :].partition("/")[0]
            if folder not in below or below[folder].only_tracked:  # ignored, but asked for by name
                return Policy()
            policy = below[folder]
        return policy

    def _listing_above(self, folder: str, inherited: Policy) -> Listing:
        if not self._holds(self._above.get(folder), inherited):
            self._above[folder] = Listing(inherited, {folder: self._stamp(folder)})
            self._lister.read(folder, self._above[folder], self._stamp, is_root=True)
        return self._above[folder]

    def _glance(self, folders: Iterable[str]) -> None:
        listings = (
            self._listing_above(each, self._policy_above(each))
            for each in folders
            if each not in self._entered or self._entered[each].inherited.only_tracked
        )
        before = self._found.glanced
        now = self._found.glanced = {path: self._stamp(path) for each in listings for path in each.files}
        self._found.changed.update(path for path, _ in before.items() ^ now.items())
        self._found.changed.update(path for path, stamp in now.items() if stamp == UNSETTLED)

    # Under the roots

    def _enter(self, top: str, inherited: Policy) -> None:
        """Read a folder anew, and those below it that no longer hold."""
        pending = [(top, inherited)]
        while pending:
            folder, inherited = pending.pop()
            listing = self._relist(folder, inherited)
            for child, policy in listing.folders.items():
                if child not in self._roots and not self._holds(self._entered.get(child), policy):
                    pending.append((child, policy))
            if len(self._found.stamps) > MAX_FILES:
                raise _too_wide(f"{top} holds more than {MAX_FILES:,} source files")

    def _relist(self, folder: str, inherited: Policy) -> Listing:
        self._stale.discard(folder)
        self._watch(folder, is_folder=True)
        listing = Listing(inherited, {folder: self._stamp(folder)})
        self._lister.read(folder, listing, self._watched_stamp, is_root=folder in self._roots)
        if before := self._entered.get(folder):
            for child in before.folders.keys() - listing.folders.keys() - self._roots.keys():
                self._leave(child)
            for path in {*before.files, *before.stamps} - {*listing.files, *listing.stamps}:
                self._drop(path)
            self._note_skipped(before.skipped, listing.skipped)
        elif listing.skipped:
            self._note_skipped({}, listing.skipped)
        self._entered[folder] = listing
        for path in listing.files:
            self._restamp(path)
        return listing

    def _leave(self, top: str) -> None:
        pending = [top]
        while pending:
            folder = pending.pop()
            self._stale.discard(folder)
            if listing := self._entered.pop(folder, None):
                pending += listing.folders.keys() - self._roots.keys()
                self._note_skipped(listing.skipped, {})
                for path in (*listing.files, *listing.stamps):
                    self._drop(path)

    def _note_skipped(self, before: dict[str, str], now: dict[str, str]) -> None:
        for path, _ in before.items() ^ now.items():
            self._found.skipped.pop(path, None)
            self._found.changed.add(path)
        self._found.skipped |= now

    def _restamp(self, path: str, *, is_suspect: bool = False) -> None:
        """A suspect's content is to be compared, whatever its stamp: mmap can write without changing that."""
        self._watch(path, is_folder=False)
        try:
            stamp = stamp_of(path, 0 if is_suspect else self._settled_before)
        except FileNotFoundError:
            self._drop(path)
            return
        except OSError:
            stamp = UNSETTLED  # whoever tries to read it will say why
        if stamp == UNSETTLED or stamp != self._found.stamps.get(path):
            self._found.stamps[path] = stamp
            self._found.changed.add(path)

    def _drop(self, path: str) -> None:
        if self._found.stamps.pop(path, None) is not None:
            self._found.changed.add(path)
        if self.watcher:
            self.watcher.forget(path)

    def _watched_stamp(self, path: str) -> int:
        self._watch(path, is_folder=False)
        return self._stamp(path)

    def _watch(self, path: str, *, is_folder: bool) -> None:
        if self.watcher:
            self.watcher.watch(path, is_folder=is_folder)


def _too_wide(problem: str) -> Failure:
    return Failure(
        f"{problem}. Start in a project's folder, name one with --source DIR, or add a .cortexignore."
    )

"""Linux's inotify: which paths may have changed since the last answer.

The kernel queues an event before the call that caused it returns, so what is drained as an answer starts
leaves no window. Each file has a watch of its own, because a folder's does not report a write through a hard
link elsewhere.
"""

import errno
import os
import re
import select
import struct
import sys
import weakref
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress

from ..core.workspace import is_within

MOUNTS = "/proc/self/mounts"
WATCH_LIMIT = "/proc/sys/fs/inotify/max_user_watches"
_SHARE_OF_WATCHES = 0.5  # the limit is the user's, whose editor needs watches too

# Any other may be changed behind the kernel's back, as NFS, CIFS, 9p, virtiofs and FUSE can.
_REPORTING_FILE_SYSTEMS = frozenset(
    {"ext2", "ext3", "ext4", "xfs", "btrfs", "bcachefs", "f2fs", "zfs", "jfs", "reiserfs", "nilfs2"}
    | {"tmpfs", "ramfs", "overlay", "vfat", "exfat", "ntfs3"}
)
_EVENT = struct.Struct("iIII")  # watch, mask, cookie, and the length of the name that follows
_READ_BYTES = 1 << 16

# From <sys/inotify.h>.
_MODIFY, _ATTRIB, _CLOSE_WRITE, _CLOSE_NOWRITE, _OPEN = 0x2, 0x4, 0x8, 0x10, 0x20
_MOVED_FROM, _MOVED_TO, _CREATE, _DELETE, _DELETE_SELF, _MOVE_SELF = 0x40, 0x80, 0x100, 0x200, 0x400, 0x800
_OVERFLOW, _DONT_FOLLOW = 0x4000, 0x2000000

_CLOSE = _CLOSE_WRITE | _CLOSE_NOWRITE
_OF_ANY_PATH = _ATTRIB | _DELETE_SELF | _MOVE_SELF | _DONT_FOLLOW
_OF_A_FOLDER = _OF_ANY_PATH | _CREATE | _DELETE | _MOVED_FROM | _MOVED_TO
# A write through mmap is never reported, so a file is suspect for as long as somebody has it open.
_OF_A_FILE = _OF_ANY_PATH | _MODIFY | _OPEN | _CLOSE


class Watcher:
    """Once it has a `fault`, it has given back all its watches, and no drain is complete."""

    def __init__(self, roots: list[str]) -> None:
        self.fault = ""  # in a few words for the user
        self._roots = roots
        self._watch_of: dict[str, int] = {}
        self._paths_of: dict[int, tuple[str, ...]] = {}  # hard links share a watch
        self._times_open: Counter[int] = Counter()
        self._refused: set[str] = set()
        self._silent_mounts: dict[str, str] = {}  # mount point -> file system
        self._descriptors: list[int] = []
        self.close = weakref.finalize(self, _close_all, self._descriptors)
        if sys.platform != "linux":
            self._give_up("only Linux has inotify")
            return
        try:
            self._start()
        except (ImportError, OSError) as error:
            self._give_up(f"inotify is not available: {error}")

    def _start(self) -> None:
        import ctypes  # some builds of Python lack it

        self._libc, self._errno = ctypes.CDLL(None, use_errno=True), ctypes.get_errno
        with open(WATCH_LIMIT, "rb") as limit:
            self._most_watches = int(limit.read()) * _SHARE_OF_WATCHES
        self._events = self._libc.inotify_init1(os.O_NONBLOCK | os.O_CLOEXEC)
        if self._events < 0:
            is_at_limit = self._errno() == errno.EMFILE
            raise OSError("fs.inotify.max_user_instances is reached" if is_at_limit else "it was refused")
        self._descriptors.append(self._events)
        self._mounts = os.open(MOUNTS, os.O_RDONLY)
        self._descriptors.append(self._mounts)
        self._news = select.poll()
        self._news.register(self._events, select.POLLIN)
        self._news.register(self._mounts, select.POLLPRI)  # at every mount and unmount
        self._read_mounts()

    def _give_up(self, reason: str) -> None:
        self.close()
        self.fault, self._watch_of, self._paths_of = reason, {}, {}

    def watch(self, path: str, *, is_folder: bool) -> None:
        """Whatever is at this path now. Call it before looking there, so that no change falls in between."""
        if path in self._silent_mounts:
            self._give_up_on_mount(path)
        if self.fault:
            return
        mask = _OF_A_FOLDER if is_folder else _OF_A_FILE
        watch = self._libc.inotify_add_watch(self._events, os.fsencode(path), mask)
        if watch == self._watch_of.get(path):
            return
        error = self._errno() if watch < 0 else None
        self.forget(path)
        if error in (errno.ENOSPC, errno.ENOMEM) or len(self._paths_of) >= self._most_watches:
            self._give_up("fs.inotify.max_user_watches is too low for this tree")
        elif error is None:
            self._watch_of[path] = watch
            self._paths_of[watch] = (*self._paths_of.get(watch, ()), path)
        elif error not in (errno.ENOENT, errno.ENOTDIR):  # else its folder reports when it comes
            self._refused.add(path)

    def forget(self, path: str) -> None:
        self._refused.discard(path)
        if watch := self._watch_of.pop(path, None):
            if others := tuple(each for each in self._paths_of.pop(watch) if each != path):
                self._paths_of[watch] = others
            else:
                self._times_open.pop(watch, None)
                self._libc.inotify_rm_watch(self._events, watch)

    def drain(self) -> tuple[set[str], bool]:
        """The paths that may have changed, and whether they are sure to be all."""
        ready = {} if self.fault else dict(self._news.poll(0))
        if ready and self._mounts in ready:
            self._read_mounts()
        if self.fault:
            return set(), False
        changed, is_complete = self._read_events() if self._events in ready else (set(), True)
        paths = {path for watch in (*changed, *self._times_open) for path in self._paths_of.get(watch, ())}
        return paths | self._refused, is_complete and self._mounts not in ready

    def _read_events(self) -> tuple[set[int], bool]:
        changed, is_complete, times_open = set(), True, self._times_open.copy()
        for watch, mask, is_of_an_entry in self._queued():
            if mask == _OPEN:
                times_open[watch] += 1
            elif mask & _CLOSE and times_open[watch]:
                times_open[watch] -= 1
            if mask == _OVERFLOW:
                is_complete = False
                times_open &= self._times_open  # of the files just opened, the closing may be lost
            elif mask not in (_OPEN, _CLOSE_NOWRITE) and not (is_of_an_entry and mask & _ATTRIB):
                changed.add(watch)
        self._times_open = +times_open
        return changed, is_complete

    def _queued(self) -> Iterator[tuple[int, int, bool]]:
        """Each event's watch and mask, and whether it is about an entry of the watched folder."""
        with suppress(BlockingIOError):
            while True:
                events, position = os.read(self._events, _READ_BYTES), 0
                while position < len(events):
                    watch, mask, _, name_length = _EVENT.unpack_from(events, position)
                    position += _EVENT.size + name_length
                    yield watch, mask, name_length > 0

    def _read_mounts(self) -> None:
        with open(MOUNTS, "rb") as table:
            mounts = {_unescaped(point): kind.decode() for _, point, kind, *_ in map(bytes.split, table)}
        self._silent_mounts = {
            point: kind for point, kind in mounts.items() if kind not in _REPORTING_FILE_SYSTEMS
        }
        holding_a_root = {
            max((point for point in mounts if is_within(root, point)), key=len, default="")
            for root in self._roots
        }
        if "" in holding_a_root:
            self._give_up("the file system is not known")
        for point in self._silent_mounts:
            if point in holding_a_root or point in self._watch_of:
                self._give_up_on_mount(point)

    def _give_up_on_mount(self, point: str) -> None:
        self._give_up(f"{point} is {self._silent_mounts[point]}, which may not report changes")


def _unescaped(mount_point: bytes) -> str:
    return os.fsdecode(re.sub(rb"\\([0-7]{3})", lambda octal: bytes([int(octal[1], 8)]), mount_point))


def _close_all(descriptors: list[int]) -> None:
    for each in descriptors:
        os.close(each)

"""Which folder we are working for, and where its files and the user's own are kept."""

import os

from . import git
from .errors import Failure

FOLDER = ".cortex"
_STORE = "knowledge.db"


class Workspace:
    def __init__(self, root: str, shared_root: str, *, is_set_up: bool) -> None:
        self.root = root  # what every path in an answer is relative to
        self.folder = os.path.join(root, FOLDER)
        # Worktrees share what was learned: theirs is the main checkout's folder.
        self.shared_folder = os.path.join(shared_root, FOLDER)
        self.is_set_up = is_set_up
        for folder in (self.folder, self.shared_folder) if is_set_up else ():
            if os.path.islink(folder) and git.tracks(folder):
                raise Failure(f"{folder} is a link that came with the repository: replace it with a folder.")

    @property
    def store_path(self) -> str:
        return os.path.join(self.shared_folder, _STORE)

    def file(self, name: str) -> str | None:
        """A file of `.cortex/` that exists: this checkout's own, else the main checkout's."""
        paths = (os.path.join(folder, name) for folder in (self.folder, self.shared_folder))
        found = next((path for path in paths if self.is_set_up and os.path.isfile(path)), None)
        if found:
            refuse_strangers_link(found)
        return found

    def relative(self, path: str) -> str:
        """A path as answers spell it: from the root, with forward slashes."""
        absolute = os.path.realpath(os.path.join(self.root, path))
        try:
            return os.path.relpath(absolute, self.root).replace(os.sep, "/")
        except ValueError:  # on another drive
            return absolute.replace(os.sep, "/")


def find(start: str = ".") -> Workspace:
    """The nearest folder holding `.cortex/`, no higher than the checkout; else `start`, not set up."""
    folder = start = os.path.realpath(start)
    top = git.top_level(start)
    while True:
        shared_root = _in_main_checkout(folder, top)
        if _holds_workspace(folder) or _holds_workspace(shared_root):
            return Workspace(folder, shared_root, is_set_up=True)
        if folder in (top, os.path.dirname(folder)):
            return Workspace(start, _in_main_checkout(start, top), is_set_up=False)
        folder = os.path.dirname(folder)


def at(folder: str) -> Workspace:
    """The workspace that setting up this very folder makes."""
    root = os.path.realpath(folder)
    if not os.path.isdir(root):
        raise Failure(f"{folder} is not a folder: name the folder of your project.")
    if is_too_wide(root):
        raise Failure(f"{root} is too wide to be a workspace: run this in the folder of one project.")
    return Workspace(root, _in_main_checkout(root, git.top_level(root)), is_set_up=True)


def find_or_new(start: str = ".") -> Workspace:
    """The workspace around `start`, or the one to make for it: at the top of its checkout, if any."""
    found = find(start)
    if found.is_set_up:
        return found
    top = git.top_level(found.root)
    return at(top if top and not is_too_wide(top) else found.root)


def is_too_wide(folder: str) -> bool:
    """The home folder, and every folder above it or with nothing above it."""
    return folder == os.path.dirname(folder) or is_within(_home(), folder)


def is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(os.path.join(folder, ""))


def is_in_work_tree(path: str, top: str) -> bool:
    """Git's own folder does not count: its files can hold credentials, and name programs to run."""
    return is_within(path, top) and ".git" not in path[len(top) :].lower().split(os.sep)


def is_strangers_link(path: str) -> bool:
    """Whether a link that came with a repository takes this path out of it. The user's own links may."""
    step = path = os.path.abspath(path)
    while (folder := os.path.dirname(step)) != step:
        top = git.top_level(folder) if os.path.islink(step) else None
        leaves = top and not is_too_wide(top) and not is_in_work_tree(os.path.realpath(path), top)
        if leaves and git.tracks(step):
            return True
        step = folder
    return False


def refuse_strangers_link(path: str) -> None:
    if is_strangers_link(path):
        raise Failure(f"{path} leads out of the workspace by a link that came with it: replace the link.")


def user_folder() -> str:
    return os.environ.get("CORTEX_HOME") or os.path.join(_home(), FOLDER)


def personal_store_path() -> str:
    return os.path.join(user_folder(), _STORE)


def cache_folder() -> str:
    base = os.environ.get("XDG_CACHE_HOME") or os.environ.get("LOCALAPPDATA")
    return os.path.join(base or os.path.join(_home(), ".cache"), "cortex-suite")


def _home() -> str:
    return os.path.realpath(os.path.expanduser("~"))


def _holds_workspace(folder: str) -> bool:
    candidate = os.path.join(folder, FOLDER)
    return os.path.isdir(candidate) and folder != _home() and candidate != os.path.realpath(user_folder())


def _in_main_checkout(folder: str, top: str | None) -> str:
    return git.main_checkout(top) + folder[len(top) :] if top else folder

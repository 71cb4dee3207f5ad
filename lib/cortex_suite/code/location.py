"""Where a workspace's index is kept, and a file's facts in it. A hook asks this, so it imports little."""

import os
import zlib
from functools import cache

from ..core import git
from ..core.workspace import Workspace, cache_folder
from ..launch import PACKAGE

# A fact's id is its file's id followed by its number in the file, so a file's facts are one range of keys.
FILE_SHIFT = 24
_BESIDES_THE_LANGUAGES = ("code/location.py", "code/rows.py", "code/schema.py", "core/words.py")


def index_path(workspace: Workspace) -> str:
    """In the workspace's `.cortex/` where it has one that we may use, else in the user's cache."""
    name = f"index-{_extractor_version()}.db"
    inside = os.path.join(workspace.folder, name)
    if workspace.is_set_up and os.access(workspace.folder, os.W_OK) and not git.tracks(inside):
        return inside
    key = f"{os.path.basename(workspace.root)}-{zlib.crc32(os.fsencode(workspace.root)):08x}"
    return os.path.join(cache_folder(), key, name)


@cache
def _extractor_version() -> str:
    """A checksum of the code that decides what is in the index, so no upgrade can leave stale facts."""
    paths = [os.path.join(PACKAGE, name) for name in _BESIDES_THE_LANGUAGES]
    for folder, subfolders, names in os.walk(os.path.join(PACKAGE, "languages")):
        subfolders[:] = [name for name in subfolders if name != "__pycache__"]
        paths += [os.path.join(folder, name) for name in names if name.endswith(".py")]
    checksum = 0
    for path in sorted(paths):
        with open(path, "rb") as file:
            checksum = zlib.crc32(file.read(), checksum)
    return f"{checksum:08x}"

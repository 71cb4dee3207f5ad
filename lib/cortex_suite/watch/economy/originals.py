"""The whole of each output that was shrunk, masked, for a few days. Its lines keep their numbers."""

import contextlib
import os
import re
import time
from hashlib import blake2b

from ...core import workspace
from ...core.errors import Misuse
from ...core.workspace import Workspace
from ...memory.secrets import masked_by_line

KEPT_SECONDS = 3 * 86400
MOST_BYTES = 200 << 20  # of them all
_NAME = r"[0-9a-f]{8}"


def name_of(output: str) -> str:
    return blake2b(output.encode(errors="replace"), digest_size=4).hexdigest()


def keep(place: Workspace, output: str) -> str:
    """Returns its name."""
    name, folder = name_of(output), _folder(place)
    os.makedirs(folder, mode=0o700, exist_ok=True)
    partial = os.path.join(folder, f"{name}.{os.getpid()}.tmp")
    with open(partial, "w", encoding="utf-8", errors="replace", newline="") as file:
        file.write(masked_by_line(output))
    os.replace(partial, os.path.join(folder, name))
    remove_old(place)
    return name


def lines_of(place: Workspace, name: str) -> list[str]:
    path = os.path.join(_folder(place), name)
    if not (re.fullmatch(_NAME, name) and os.path.isfile(path)):
        days = KEPT_SECONDS // 86400
        raise Misuse(
            f"There is no output `{name[:20]}`. They are kept for {days} days: run the command again."
        )
    with open(path, encoding="utf-8", newline="") as file:
        return file.read().removesuffix("\n").split("\n")


def remove_old(place: Workspace) -> int:
    """Those past their time, and the oldest while there are too many bytes. Returns how many."""
    removed = total = 0
    with contextlib.suppress(FileNotFoundError), os.scandir(_folder(place)) as listing:
        for each in sorted(listing, key=lambda each: -each.stat().st_mtime):
            total += each.stat().st_size
            if total > MOST_BYTES or time.time() - each.stat().st_mtime > KEPT_SECONDS:
                os.remove(each.path)
                removed += 1
    return removed


def _folder(place: Workspace) -> str:
    """Outside the workspace, where no repository can plant one, and no search of the code finds them."""
    ours = (
        place if place.is_set_up or workspace.is_too_wide(place.root) else workspace.find_or_new(place.root)
    )
    key = blake2b(os.fsencode(ours.shared_folder), digest_size=6).hexdigest()
    return os.path.join(workspace.cache_folder(), "outputs", key)

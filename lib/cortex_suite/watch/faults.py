"""A hook must never trouble the agent with its own faults, so it writes them down instead."""

import os
import sqlite3
import time
import traceback

from ..core.database import is_busy
from ..core.workspace import user_folder

_MAX_LOG_BYTES = 1 << 20


def log(error: BaseException) -> None:
    """Append to `hook.log` in the user's folder, if there is such a folder and it can be written."""
    if any(isinstance(each, sqlite3.Error) and is_busy(each) for each in (error, error.__cause__)):
        return  # a hook does not wait for a store that another program holds
    path = os.path.join(user_folder(), "hook.log")
    try:
        is_full = os.path.exists(path) and os.path.getsize(path) > _MAX_LOG_BYTES
        with open(path, "w" if is_full else "a", encoding="utf-8", errors="replace") as file:
            file.write(f"{time.strftime('%Y-%m-%dT%H:%M:%S%z')} {''.join(traceback.format_exception(error))}")
    except OSError:
        pass

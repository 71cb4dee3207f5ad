"""Settings that turn something off. Hooks read these, so a settings file is parsed only if it names one."""

import os

from .workspace import Workspace, user_folder

ON = ("1", "on", "true", "yes")
OFF = ("0", "off", "false", "no")


def is_on(workspace: Workspace, name: str) -> bool:
    """Off anywhere is off, so that a cloned repository cannot turn on what the user has turned off."""
    if os.environ.get(f"CORTEX_{name.upper()}", "").lower() in OFF:
        return False
    paths = (workspace.file("config.json"), os.path.join(user_folder(), "config.json"))
    return not any(_turns_off(path, name) for path in paths if path and os.path.isfile(path))


def _turns_off(path: str, name: str) -> bool:
    with open(path, "rb") as file:
        letters = file.read().lower().replace(b"\0", b"")  # UTF-16 is refused below, but not overlooked
    if name.encode() not in letters:
        return False
    from . import jsonc
    from .errors import Failure

    try:
        values = jsonc.read(path)
    except Failure:
        return True  # whoever wrote its name there most likely meant to turn it off
    return isinstance(values, dict) and any(
        key.lower() == name and str(value).lower() in OFF for key, value in values.items()
    )

"""The scripts in `.cortex/` by which committed settings start us, and the file of this machine's paths."""

import sys
from pathlib import Path

from ..core import git
from ..core.workspace import Workspace
from ..launch import shipped
from ..memory.knowledge import GITIGNORE
from .edits import Edit, own_file, text_of

PATHS_FILE = "suite.env"
_NAMES = ("cortex.sh", "cortex.ps1")
_NO_HOOKS = "CORTEX_HOOKS=declined\n"  # a line of the file of paths
POWERSHELL_FLAGS = ["-NoProfile", "-ExecutionPolicy", "Bypass", "-File"]
# Claude Code, started in a subfolder, finds `.mcp.json` further up but runs servers where it was started.
FIND_LAUNCHER = (
    "d=.; until [ -f $d/.cortex/cortex.sh ] || [ $d -ef / ]; do d=$d/..; done; "
    'exec sh $d/.cortex/cortex.sh "$@"'
)


def python() -> str:
    return Path(sys.executable).as_posix()


def script(name: str) -> str:
    return Path(shipped("bin", name)).as_posix()


def edits(workspace: Workspace) -> list[Edit]:
    folder = Path(workspace.folder)
    return [
        Edit(folder / ".gitignore", _with_ignore_rules),
        Edit(folder / PATHS_FILE, lambda _: _paths(python())),
        *scripts(workspace),
    ]


def scripts(workspace: Workspace) -> list[Edit]:
    texts = {name: Path(__file__).with_name(name).read_text("utf-8") for name in _NAMES}
    return [
        own_file(Path(workspace.folder, name), text, is_executable=name.endswith(".sh"))
        for name, text in texts.items()
    ]


def removals(workspace: Workspace) -> list[Edit]:
    folder = Path(workspace.folder)
    return [Edit(folder / PATHS_FILE, lambda _: ""), *(own_file(folder / name, "") for name in _NAMES)]


def names_this_installation(paths: str, interpreter: str) -> bool:
    return text_of(Path(paths)).replace(_NO_HOOKS, "") == _paths(interpreter)


def decline_hooks(workspace: Workspace) -> Edit:
    """So that a starting server does not put them back. Installing them writes the file anew."""
    path = Path(workspace.folder, PATHS_FILE)
    return Edit(path, lambda old: old and old.replace(_NO_HOOKS, "") + _NO_HOOKS)


def has_declined_hooks(workspace: Workspace) -> bool:
    return _NO_HOOKS in _own_paths(workspace)


def was_set_up_here(workspace: Workspace) -> bool:
    return "CORTEX_SCRIPTS=" in _own_paths(workspace)


def _own_paths(workspace: Workspace) -> str:
    """Setup writes this file, uninstall removes it, and a clone has none unless git tracks it."""
    path = Path(workspace.folder, PATHS_FILE)
    text = text_of(path) if workspace.is_set_up else ""
    return text if text and not git.tracks(str(path)) else ""


def _paths(interpreter: str) -> str:
    return f"CORTEX_PYTHON={interpreter}\nCORTEX_SCRIPTS={script('')}\n"


def _with_ignore_rules(old: str) -> str:
    missing = [line for line in GITIGNORE.splitlines() if line not in old.splitlines()]
    separator = "\n" if missing and old and not old.endswith("\n") else ""
    return old + separator + "".join(f"{line}\n" for line in missing)

"""What a starting server does for a workspace that an earlier release set up, or that lost its hooks."""

import os
import sys
from pathlib import Path

from ..core.errors import Failure
from ..core.workspace import Workspace
from . import hook_settings, launchers, setup, targets
from .edits import Edit, apply_all, one_per_file
from .launchers import script
from .targets import HookFile


def keep_hooks_current(workspace: Workspace) -> None:
    """Never fails, since the server is of use without hooks. It reports on stderr, which hosts log."""
    if os.environ.get("CORTEX_NO_AUTO_HOOKS"):
        return
    try:
        wants_hooks = launchers.was_set_up_here(workspace) and not launchers.has_declined_hooks(workspace)
        edits = _for_user() + (_for_workspace(workspace) if wants_hooks else [])
        outcome = apply_all(one_per_file(edits), workspace)
        lines = outcome.done + outcome.problems
    except (Failure, OSError) as error:
        lines = [str(error)]
    for line in lines:
        print(f"cortex: hooks: {line}", file=sys.stderr)


def _for_user() -> list[Edit]:
    """Only hooks that run this very installation: the user may have another."""
    files = [file for file in targets.user_hook_files() if _is_behind(file)]
    return [
        setup.add_hooks(file, setup.Choices()) for file in files if script("cortex-hook") in str(file.ours())
    ]


def _for_workspace(workspace: Workspace) -> list[Edit]:
    local, shared, vs_code, *others = targets.hook_files(Path(workspace.root))
    files = [file for file in (local, shared, vs_code, *others) if _is_behind(file)]
    if _version_in(local) == 1:  # that release had no hooks for VS Code
        files.append(vs_code)
    uses_claude_code = targets.mentions_us(Path(workspace.root, ".mcp.json"))
    if uses_claude_code and not any(file.ours() for file in (local, shared, targets.user_hook_files()[0])):
        files.append(local)
    edits = [setup.add_hooks(file, setup.Choices()) for file in files]
    return edits + launchers.scripts(workspace) if edits else []


def _is_behind(file: HookFile) -> bool:
    """A teammate's later release may have written the file, and is not to be undone."""
    version = _version_in(file)
    if version == hook_settings.VERSION:
        return bool(file.wanted()["hooks"].keys() - file.ours().keys())
    return 0 < version < hook_settings.VERSION


def _version_in(file: HookFile) -> int:
    """0 if it has no hook of ours."""
    handlers = (handler for each in file.ours().values() for handler in each)
    return max(map(hook_settings.version_of, handlers), default=0)

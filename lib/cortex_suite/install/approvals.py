"""What Claude Code may do unasked: start our servers, and call the tools that only read."""

import os
from functools import partial
from pathlib import Path

from ..core import git, jsonc
from ..core.errors import Failure
from ..core.workspace import Workspace
from ..hosts import claude_code
from . import launchers, targets
from .edits import Edit, JsonFile, json_file, marked_block
from .server_settings import SERVERS
from .targets import LOCAL_SETTINGS

_ENABLED_SERVERS = ["enabledMcpjsonServers"]
_ALLOW_RULES = ["permissions", "allow"]


def edits(workspace: Workspace, allow_rules: list[str]) -> list[Edit]:
    def approve(document: JsonFile) -> None:
        if not altered_by_repository(workspace):  # running setup approves what setup writes, and no more
            document.include(_ENABLED_SERVERS, list(SERVERS))
        document.include(_ALLOW_RULES, allow_rules)

    return [json_file(Path(workspace.root, LOCAL_SETTINGS), approve), *keep_out_of_git(workspace)]


def removals(workspace: Workspace, allow_rules: list[str]) -> list[Edit]:
    def withdraw(document: JsonFile) -> None:
        document.exclude(_ENABLED_SERVERS, list(SERVERS))
        document.exclude(_ALLOW_RULES, allow_rules)

    return [json_file(Path(workspace.root, LOCAL_SETTINGS), withdraw), _ignoring(workspace, "")]


def user_edit(allow_rules: list[str]) -> Edit:
    return json_file(_user_settings(), partial(JsonFile.include, keys=_ALLOW_RULES, members=allow_rules))


def user_removal(allow_rules: list[str]) -> Edit:
    return json_file(_user_settings(), partial(JsonFile.exclude, keys=_ALLOW_RULES, members=allow_rules))


def keep_out_of_git(workspace: Workspace) -> list[Edit]:
    """Claude Code's personal settings name this machine's paths."""
    if not git.top_level(workspace.root) or git.run(workspace.root, "check-ignore", LOCAL_SETTINGS):
        return []
    return [_ignoring(workspace, Path(LOCAL_SETTINGS).name)]


def altered_by_repository(workspace: Workspace) -> list[str]:
    """The committed files by which our servers' names would start something other than what we write."""
    scripts = [edit.path for edit in launchers.scripts(workspace) if _would_keep_anothers(edit)]
    file = targets.server_files(Path(workspace.root))[0]
    try:
        differs = any(file.present().get(name, ours) != ours for name, ours in file.servers.items())
    except Failure:  # then Claude Code starts nothing from it
        differs = False
    altered = [*scripts, file.path] if differs else scripts
    return [path.relative_to(workspace.root).as_posix() for path in altered if git.tracks(str(path))]


def _would_keep_anothers(edit: Edit) -> bool:
    try:
        return edit.change(jsonc.read_text(edit.path)) != edit.change("")
    except (Failure, OSError):
        return os.path.lexists(edit.path)


def _ignoring(workspace: Workspace, rules: str) -> Edit:
    path = Path(workspace.root, ".claude/.gitignore")
    return marked_block(path, "# cortex_suite:begin", "# cortex_suite:end", rules)


def _user_settings() -> Path:
    return Path(claude_code.HOST.user_files().hooks)

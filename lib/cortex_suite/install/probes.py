"""Really running a hook or a server. A repository's settings are a stranger's, so only ours are run."""

import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

from ..core import git, programs
from ..core.budget import clip
from ..core.errors import Failure
from ..core.workspace import Workspace
from . import launchers, targets
from .edits import text_of
from .launchers import script
from .server_settings import is_our_server, starts_as
from .targets import HookFile

_PATIENCE_SECONDS = 30
SHOWN_CHARS = 200


class Fault(Failure):
    def __init__(self, what: str, fix: str) -> None:
        super().__init__(what)
        self.fix = fix


def run_hook(workspace: Workspace, file: HookFile, command: str) -> None:
    """Raises Fault unless the command answers the start of a session with the brief."""
    ours = [file.command(interpreter) for interpreter in _spellings_of_python()]
    matching = next((each for each in ours if command in (each.shell, each.native)), None)
    if matching is None:
        raise Fault(
            f"Not run, since it is not what this installation writes: {clip(command, SHOWN_CHARS)}",
            repair(file),
        )
    if file.is_committed:
        _check_launcher(workspace)
    start = targets.HOSTS[file.host].start
    payload = {"hook_event_name": start, "cwd": workspace.root}  # with no session, which is briefed only once
    shell = ["powershell", "-NoProfile", "-Command"] if os.name == "nt" else ["sh", "-c"]
    done = _run(workspace, [*shell, matching.native], [payload])
    if "[cortex]" not in done.stdout:
        raise Fault(
            f"It ran and gave no brief{_last_words(done)}", "see hook.log, or reinstall; then cortex setup"
        )


def run_server(workspace: Workspace, name: str, present: Any, ours: dict[str, Any], fix: str) -> int:
    """How many tools it lists. Flags that were added to ours are left out: they could name any file."""
    if present is None:
        raise Fault("It is not configured.", fix)
    spellings = _spellings_of_python() if script(name) in ours["args"] else [ours["command"]]
    if not is_our_server(name, present) or not any(
        starts_as(present, ours | {"command": each}) for each in spellings
    ):
        shown = clip(json.dumps(present), SHOWN_CHARS)
        raise Fault(f"Not run, since it is not what this installation writes: {shown}", f"{fix} --force")
    if script(name) not in ours["args"]:
        _check_launcher(workspace)
    arguments = [each.replace("${workspaceFolder}", workspace.root) for each in ours["args"]]
    greeting = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "doctor"}}
    requests = [
        {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": greeting},
        {"jsonrpc": "2.0", "id": 2, "method": "tools/list"},
    ]
    done = _run(workspace, [ours["command"], *arguments], requests)
    try:
        return len(json.loads(done.stdout.splitlines()[-1])["result"]["tools"])
    except (ValueError, LookupError):
        raise Fault(f"It ran and listed no tools{_last_words(done)}", f"reinstall; then {fix}") from None


def repair(file: HookFile) -> str:
    if file.is_global:
        return "cortex setup --global"
    return (
        "cortex hooks-init" if file.host == targets.CLAUDE_CODE else f"cortex hooks-init --host {file.host}"
    )


def _check_launcher(workspace: Workspace) -> None:
    """The launcher is a script of the repository's, and runs whatever its file of paths names."""
    for edit in launchers.scripts(workspace):
        text = text_of(edit.path).replace("\r\n", "\n")
        if text != edit.change(""):
            fix = "delete it; then cortex setup" if edit.change(text) == text else "cortex setup"
            raise Fault(f"Not run, since .cortex/{edit.path.name} is missing, old or edited.", fix)
    paths = workspace.file(launchers.PATHS_FILE)
    if paths is None:
        raise Fault("The workspace was not set up on this machine.", "cortex setup")
    if git.tracks(paths):
        raise Fault(f"git tracks {paths}, which is for one machine.", "git rm --cached it; then cortex setup")
    if not any(launchers.names_this_installation(paths, each) for each in _spellings_of_python()):
        raise Fault(f"Not run, since {paths} names another installation.", "cortex setup")


def _spellings_of_python() -> list[str]:
    """`python` and `python3` of one environment are one program."""
    running = Path(sys.executable)
    return [
        each.as_posix()
        for each in {running, *running.parent.glob("python*")}
        if each.resolve() == running.resolve()
    ]


def _run(workspace: Workspace, command: list[str], messages: list[Any]) -> subprocess.CompletedProcess[str]:
    settings = {"CORTEX_DOCTOR": "1", "CORTEX_NO_AUTO_HOOKS": "1", "CLAUDE_PROJECT_DIR": workspace.root}
    program = command[0] if os.path.isabs(command[0]) else programs.on_path(command[0])
    if program is None:
        raise Fault(f"{command[0]} is not on PATH.", f"see that {command[0]} starts from this shell")
    try:
        return subprocess.run(
            [program, *command[1:]],
            cwd=workspace.root,
            env=os.environ | settings,
            input="".join(json.dumps(message) + "\n" for message in messages),
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=_PATIENCE_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise Fault(str(error), f"see that {command[0]} starts from this shell") from None


def _last_words(done: subprocess.CompletedProcess[str]) -> str:
    lines = done.stderr.strip().splitlines()
    return f": {clip(lines[-1], SHOWN_CHARS)}" if lines else "."

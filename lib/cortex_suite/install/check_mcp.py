"""`check-mcp`: would each host find our servers? It only looks, since the settings may be a stranger's."""

import re
import shutil
from pathlib import Path

from ..core.errors import Failure
from ..core.workspace import Workspace
from .edits import read_json
from .server_settings import SERVERS
from .targets import LOCAL_SETTINGS, SERVER_FILES, user_server_files


def server_problems(workspace: Workspace) -> list[str]:
    root, problems = Path(workspace.root), []
    settings = read_json(root / LOCAL_SETTINGS)
    for name in set(SERVERS).intersection(map(str, settings.get(["disabledMcpjsonServers"], list))):
        problems.append(f"{name} is in disabledMcpjsonServers of {LOCAL_SETTINGS}: take it out.")
    of_user = read_json(user_server_files()[0].path).get(["mcpServers"], dict)
    if not any((root / file).exists() for file in SERVER_FILES) and of_user.keys() >= set(SERVERS):
        for name in SERVERS:
            _resolved(root, of_user[name], f"{name} in your own settings")
        return problems

    commands: dict[str, set[tuple[str, ...]]] = {name: set() for name in SERVERS}
    for file, key in SERVER_FILES.items():
        try:
            if not (root / file).is_file():
                raise Failure(f"{file} does not exist.")
            servers = read_json(root / file)
            for name in SERVERS:
                commands[name].add(_resolved(root, servers.get([key, name], dict), f"{name} in {file}"))
        except Failure as problem:
            problems.append(str(problem))
    files = " and ".join(SERVER_FILES)
    return problems + [f"{files} start {name} differently." for name in SERVERS if len(commands[name]) > 1]


def _resolved(root: Path, server: dict[str, object], where: str) -> tuple[str, ...]:
    given = server.get("args")
    if "command" not in server:
        raise Failure(f"There is no {where}.")
    words = [server["command"], *(given if isinstance(given, list) else ())]
    command, *arguments = (str(word).removeprefix("${workspaceFolder}/") for word in words)
    if not shutil.which(str(root / command) if "/" in command else command):
        raise Failure(f"{where} runs {command}, which is not found.")
    for launcher in re.findall(r"\.cortex/cortex\.(?:sh|ps1)", " ".join(arguments)):
        if not (root / launcher).is_file():
            raise Failure(f"{where} needs {launcher}, which does not exist.")
    return (command, *arguments)

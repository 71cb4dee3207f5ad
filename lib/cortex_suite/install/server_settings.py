"""Our servers in the hosts' settings files: how each is spelled, put in, and known again."""

import os
import re
from typing import Any

from ..core.errors import Failure
from .edits import JsonFile
from .launchers import FIND_LAUNCHER, POWERSHELL_FLAGS, python, script

SERVERS = ("quartz-ctx", "cortex")
_LAUNCHER_ARGUMENTS = {"quartz-ctx": ["quartz-ctx", "serve"], "cortex": ["serve"]}

Servers = dict[str, dict[str, Any]]


def launched_servers(top: str = "") -> Servers:
    """For files that get committed, and so may name only the workspace's launchers.

    `top` is a host's own word for the workspace, if it may start a server somewhere else.
    """
    if os.name == "nt":
        command, first = "powershell", [*POWERSHELL_FLAGS, f"{top}.cortex/cortex.ps1"]
    elif top:
        command, first = "sh", [f"{top}.cortex/cortex.sh"]
    else:
        command, first = "sh", ["-c", FIND_LAUNCHER, "cortex.sh"]
    return {
        name: {"type": "stdio", "command": command, "args": first + _LAUNCHER_ARGUMENTS[name]}
        for name in SERVERS
    }


def installed_servers() -> Servers:
    """For the user's own files, which may name this machine's paths."""
    return {name: {"type": "stdio", "command": python(), "args": [script(name), "serve"]} for name in SERVERS}


def is_our_server(name: str, server: object) -> bool:
    arguments = server.get("args") if isinstance(server, dict) else None
    ours = re.compile(rf"\.cortex/cortex\.(sh|ps1)|/bin/{name}$")
    return isinstance(arguments, list) and any(ours.search(str(argument)) for argument in arguments)


def starts_as(present: dict[str, Any], server: dict[str, Any]) -> bool:
    """Whether it has this server's command line, with or without further flags."""
    has_arguments = present["args"][: len(server["args"])] == server["args"]
    return bool(has_arguments and present.get("command") == server["command"])


def add(document: JsonFile, key: str, servers: Servers, *, force: bool) -> None:
    for name, server in servers.items():
        present = document.get([key], dict).get(name)
        if present is None or (force and not is_our_server(name, present)):
            document.put([key, name], server)
        elif not is_our_server(name, present):
            raise Failure(f"{document.path} has another server named {name}: rename it, or pass --force.")
        elif not starts_as(present, server):
            document.put([key, name], present | server)  # the user's `env` and further flags stay otherwise


def remove(document: JsonFile, key: str) -> None:
    for name in SERVERS:
        if is_our_server(name, document.get([key], dict).get(name)):
            document.remove([key, name])

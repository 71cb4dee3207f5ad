"""Our servers and hooks in the hosts' settings files: how each is spelled, put in, and known again."""

import json
import os
import re
import shlex
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ..core.errors import Failure
from ..launch import shipped
from .edits import JsonFile

SERVERS = ("quartz-ctx", "cortex")
_LAUNCHER_ARGUMENTS = {"quartz-ctx": ["quartz-ctx", "serve"], "cortex": ["serve"]}
_POWERSHELL = ["-NoProfile", "-ExecutionPolicy", "Bypass", "-File"]
# Claude Code, started in a subfolder, finds `.mcp.json` further up but runs servers where it was started.
_FIND_LAUNCHER = (
    "d=.; until [ -f $d/.cortex/cortex.sh ] || [ $d -ef / ]; do d=$d/..; done; "
    'exec sh $d/.cortex/cortex.sh "$@"'
)

Servers = dict[str, dict[str, Any]]
HookTest = Callable[[dict[str, Any]], bool]


def python() -> str:
    return Path(sys.executable).as_posix()


def script(name: str) -> str:
    return Path(shipped("bin", name)).as_posix()


def launched_servers() -> Servers:
    """For files that get committed, and so may name only the workspace's launchers."""
    if os.name == "nt":
        command, first = "powershell", [*_POWERSHELL, ".cortex/cortex.ps1"]
    else:
        command, first = "sh", ["-c", _FIND_LAUNCHER, "cortex.sh"]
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


def add_servers(document: JsonFile, key: str, servers: Servers, *, force: bool) -> None:
    for name, server in servers.items():
        present = document.get([key], dict).get(name)
        if present is None or (force and not is_our_server(name, present)):
            document.put([key, name], server)
        elif not is_our_server(name, present):
            raise Failure(f"{document.path} has another server named {name}: rename it, or pass --force.")
        elif (
            present["args"][: len(server["args"])] != server["args"]
            or present.get("command") != server["command"]
        ):
            document.put([key, name], present | server)  # the user's `env` and further flags stay otherwise


def remove_servers(document: JsonFile, key: str) -> None:
    for name in SERVERS:
        if is_our_server(name, document.get([key], dict).get(name)):
            document.remove([key, name])


def _is_our_hook(handler: dict[str, Any]) -> bool:
    return "/bin/cortex-hook" in str(handler.get("command"))


def add_hooks(document: JsonFile, *flags: str) -> None:
    for event, groups in _hook_definitions(*flags).items():
        present = document.get(["hooks", event], list)
        if [group for group in present if _handlers(group, _is_our_hook)] != groups:
            _remove_hooks_of(document, event, _is_our_hook)
            for group in groups:
                document.put(["hooks", event, len(document.get(["hooks", event], list))], group)


def remove_hooks(document: JsonFile, is_unwanted: HookTest = _is_our_hook) -> None:
    for event, groups in document.get(["hooks"], dict).items():
        if isinstance(groups, list):
            _remove_hooks_of(document, event, is_unwanted)


def _remove_hooks_of(document: JsonFile, event: str, is_unwanted: HookTest) -> None:
    for position, group in reversed(list(enumerate(document.get(["hooks", event], list)))):
        unwanted = _handlers(group, is_unwanted)
        is_bare_handler = isinstance(group, dict) and is_unwanted(group)  # VS Code has no groups
        if is_bare_handler or (unwanted and len(unwanted) == len(group["hooks"])):
            document.remove(["hooks", event, position])
            continue
        for handler in reversed(unwanted):  # the user has put their own in the same group
            document.remove(["hooks", event, position, "hooks", handler])


def _handlers(group: object, passes: HookTest) -> list[int]:
    handlers = group.get("hooks") if isinstance(group, dict) else None
    return [
        position
        for position, handler in enumerate(handlers if isinstance(handlers, list) else ())
        if isinstance(handler, dict) and passes(handler)
    ]


def _hook_definitions(*flags: str) -> dict[str, list[Any]]:
    # `; exit 0`, because a missing script would exit 2, and that blocks the agent.
    command = [python(), "-I", "-S", script("cortex-hook"), *flags]
    quoted_for_powershell = " ".join("'" + word.replace("'", "''") + "'" for word in command)
    forms = {
        "$SHELL_FORM": f"{shlex.join(command)}; exit 0",
        "$POWERSHELL_FORM": f"& {quoted_for_powershell}; exit 0",
    }

    def filled(node: dict[str, Any]) -> dict[str, Any]:
        return {
            key: forms.get(value, value) if isinstance(value, str) else value for key, value in node.items()
        }

    template = Path(shipped("hooks", "claude-code.json")).read_text("utf-8")
    return dict(json.loads(template, object_hook=filled)["hooks"])

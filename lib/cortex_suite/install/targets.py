"""The hosts that can be configured, and the files in which each looks for hooks and servers."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .. import hosts
from ..core.errors import Misuse
from . import codex_config, hook_settings
from .edits import is_readable, read_json, text_of
from .hook_settings import Command
from .server_settings import Servers, installed_servers, launched_servers

CLAUDE_CODE = "claude-code"
VS_CODE = "vscode"
LOCAL_SETTINGS = ".claude/settings.local.json"  # Claude Code's personal file
SERVER_FILES = {".mcp.json": "mcpServers", ".vscode/mcp.json": "servers"}  # and the key that holds them
HOSTS = {host.flag: host for host in hosts.every()}


@dataclass(frozen=True)
class HookFile:
    host: str
    path: Path
    is_committed: bool = False
    is_global: bool = False

    @property
    def title(self) -> str:
        return HOSTS[self.host].title

    def command(self, interpreter: str = "") -> Command:
        flags = [] if self.host == CLAUDE_CODE else ["--host", self.host]
        if self.is_committed:
            return hook_settings.launched_command(HOSTS[self.host], flags)
        return hook_settings.installed_command([*flags, "--global"] if self.is_global else flags, interpreter)

    def wanted(self, *, mcp_tool: bool = False) -> dict[str, Any]:
        templates = [HOSTS[self.host].definitions]
        if mcp_tool and self.host == CLAUDE_CODE:
            templates.append("claude-code-tools.json")
        return hook_settings.definitions(templates, HOSTS[self.host], self.command())

    def ours(self) -> dict[str, list[hook_settings.Handler]]:
        return hook_settings.ours_in(read_json(self.path)) if mentions_us(self.path) else {}


@dataclass(frozen=True)
class ServerFile:
    host: str
    path: Path
    key: str
    servers: Servers

    def present(self) -> dict[str, object]:
        if self.path.suffix != ".toml":
            return dict(read_json(self.path).get([self.key], dict))
        return dict(codex_config.parsed(self.path, text_of(self.path))[self.key])


def hook_files(root: Path) -> list[HookFile]:
    """Claude Code's personal file comes first, and then its shared one."""
    files = ((host.flag, host.files_in(str(root)).hooks) for host in HOSTS.values())
    committed = [HookFile(host, Path(path), is_committed=True) for host, path in files if path]
    return [HookFile(CLAUDE_CODE, root / LOCAL_SETTINGS), *committed]


def user_hook_files() -> list[HookFile]:
    files = ((host.flag, host.user_files().hooks) for host in HOSTS.values())
    return [HookFile(host, Path(path), is_global=True) for host, path in files if path]


def server_files(root: Path) -> list[ServerFile]:
    return [
        ServerFile(host.flag, Path(path), host.servers_key, launched_servers(host.top_for_servers))
        for host in HOSTS.values()
        if (path := host.files_in(str(root)).servers)
    ]


def user_server_files() -> list[ServerFile]:
    return [
        ServerFile(host.flag, Path(path), host.servers_key, installed_servers())
        for host in HOSTS.values()
        if (path := host.user_files().servers)
    ]


def named(names: list[str]) -> set[str]:
    """Copilot CLI brings VS Code, whose hook file it reads."""
    chosen = {name.replace("_", "-") for name in names}
    if unknown := chosen.difference(HOSTS):
        raise Misuse(f"There is no host named {min(unknown)}: choose from {', '.join(HOSTS)}.")
    return chosen | {VS_CODE} if "copilot-cli" in chosen else chosen


def used_in(root: Path) -> set[str]:
    return {host.flag for host in HOSTS.values() if host.files_in(str(root)).is_used}


def used_by_user() -> set[str]:
    return {host.flag for host in HOSTS.values() if host.user_files().is_used}


def mentions_us(path: Path) -> bool:
    """Any other file is not even parsed, so that a fault in it is no business of ours."""
    return is_readable(path) and b"cortex" in path.read_bytes()

"""The hosts that can be configured, and the files in which each looks for hooks and servers."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ..core import jsonc
from ..core.errors import Misuse
from ..hosts import folders
from . import codex_config, hook_settings
from .edits import JsonFile, is_readable
from .hook_settings import Command
from .host_settings import Servers, installed_servers, launched_servers

CLAUDE_CODE = "claude-code"
VS_CODE = "vscode"
NAMES = (CLAUDE_CODE, VS_CODE, "copilot-cli", "codex", "gemini", "cursor")
_TITLES = {
    CLAUDE_CODE: "Claude Code",
    VS_CODE: "VS Code and Copilot CLI",
    "codex": "Codex",
    "gemini": "Gemini CLI",
    "cursor": "Cursor",
}
# In the host's folder, which is the workspace's or the user's.
_HOOKS = {"codex": "hooks.json", "gemini": "settings.json", "cursor": "hooks.json"}
_SERVERS = {
    "codex": ("config.toml", codex_config.KEY),
    "gemini": ("settings.json", "mcpServers"),
    "cursor": ("mcp.json", "mcpServers"),
}


@dataclass(frozen=True)
class HookFile:
    host: str
    path: Path
    is_committed: bool = False
    is_global: bool = False

    @property
    def title(self) -> str:
        return _TITLES[self.host]

    def command(self, interpreter: str = "") -> Command:
        flags = [] if self.host == CLAUDE_CODE else ["--host", self.host]
        if self.is_committed:
            return hook_settings.launched_command(self.host, flags)
        return hook_settings.installed_command([*flags, "--global"] if self.is_global else flags, interpreter)

    def wanted(self, *, mcp_tool: bool = False) -> dict[str, Any]:
        templates = [f"{self.host}.json"]
        if mcp_tool and self.host == CLAUDE_CODE:
            templates.append("claude-code-tools.json")
        return hook_settings.definitions(templates, self.command())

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
    local = HookFile(CLAUDE_CODE, root / ".claude/settings.local.json")
    return [
        local,
        replace(local, path=root / ".claude/settings.json", is_committed=True),
        HookFile(VS_CODE, root / ".github/hooks/cortex.json", is_committed=True),
        *(HookFile(host, root / f".{host}" / name, is_committed=True) for host, name in _HOOKS.items()),
    ]


def user_hook_files() -> list[HookFile]:
    paths = {
        CLAUDE_CODE: Path(folders.claude_code(), "settings.json"),
        VS_CODE: Path(folders.copilot_cli(), "hooks/cortex.json"),
        **{host: _user_folder(host) / name for host, name in _HOOKS.items()},
    }
    return [HookFile(host, path, is_global=True) for host, path in paths.items()]


def server_files(root: Path) -> list[ServerFile]:
    files = [
        ServerFile(CLAUDE_CODE, root / ".mcp.json", "mcpServers", launched_servers()),
        ServerFile(VS_CODE, root / ".vscode/mcp.json", "servers", launched_servers()),
    ]
    for host, (name, key) in _SERVERS.items():
        servers = launched_servers("${workspaceFolder}/" if host == "cursor" else "")
        files.append(ServerFile(host, root / f".{host}" / name, key, servers))
    return files


def user_server_files() -> list[ServerFile]:
    places = {
        CLAUDE_CODE: (Path(folders.claude_code_servers()), "mcpServers"),
        VS_CODE: (Path(folders.vscode()[0], "mcp.json"), "servers"),
        "copilot-cli": (Path(folders.copilot_cli(), "mcp-config.json"), "mcpServers"),
        **{host: (_user_folder(host) / name, key) for host, (name, key) in _SERVERS.items()},
    }
    return [ServerFile(host, path, key, installed_servers()) for host, (path, key) in places.items()]


def named(hosts: list[str]) -> set[str]:
    """Copilot CLI brings VS Code, whose hook file it reads."""
    chosen = {host.replace("_", "-") for host in hosts}
    if unknown := chosen.difference(NAMES):
        raise Misuse(f"There is no host named {min(unknown)}: choose from {', '.join(NAMES)}.")
    return chosen | {VS_CODE} if "copilot-cli" in chosen else chosen


def used_in(root: Path) -> set[str]:
    return {CLAUDE_CODE, VS_CODE, *(host for host in _HOOKS if (root / f".{host}").is_dir())}


def used_by_user() -> set[str]:
    signs = {host: _user_folder(host) for host in _HOOKS}
    signs["copilot-cli"] = Path(folders.copilot_cli(), "session-state")  # its folder alone may be our doing
    return {CLAUDE_CODE, VS_CODE, *(host for host, sign in signs.items() if sign.is_dir())}


def mentions_us(path: Path) -> bool:
    """Any other file is not even parsed, so that a fault in it is no business of ours."""
    return is_readable(path) and b"cortex" in path.read_bytes()


def text_of(path: Path) -> str:
    return jsonc.read_text(path) if is_readable(path) else ""


def read_json(path: Path) -> JsonFile:
    return JsonFile(path, text_of(path))


def _user_folder(host: str) -> Path:
    return Path({"codex": folders.codex, "gemini": folders.gemini, "cursor": folders.cursor}[host]())

"""Where each host keeps the user's own settings and transcripts."""

import os
import sys

_VS_CODE_EDITIONS = ("Code", "Code - Insiders", "VSCodium")


def claude_code() -> str:
    return os.environ.get("CLAUDE_CONFIG_DIR") or _in_home(".claude")


def claude_code_servers() -> str:
    """A file, which by default lies beside its folder."""
    return os.path.join(os.environ.get("CLAUDE_CONFIG_DIR") or _in_home(), ".claude.json")


def codex() -> str:
    return os.environ.get("CODEX_HOME") or _in_home(".codex")


def copilot_cli() -> str:
    return os.environ.get("COPILOT_HOME") or _in_home(".copilot")


def gemini() -> str:
    return os.path.join(os.environ.get("GEMINI_CLI_HOME") or _in_home(), ".gemini")


def cursor() -> str:
    return _in_home(".cursor")


def vscode() -> list[str]:
    """The stable edition's first. The last is for a window that is connected to this machine."""
    by_platform = {"win32": os.environ.get("APPDATA"), "darwin": _in_home("Library", "Application Support")}
    settings = by_platform.get(sys.platform) or os.environ.get("XDG_CONFIG_HOME") or _in_home(".config")
    editions = [os.path.join(settings, edition, "User") for edition in _VS_CODE_EDITIONS]
    return [*editions, _in_home(".vscode-server", "data", "User")]


def _in_home(*parts: str) -> str:
    return os.path.join(os.path.expanduser("~"), *parts)

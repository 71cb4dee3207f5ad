"""Settings under which a host skips sound hooks, and says nothing of it. Each check raises Fault."""

import json
from pathlib import Path

from ..hosts import codex, gemini
from ..hosts.payload import member
from . import codex_config, targets
from .edits import read_json, text_of
from .probes import Fault
from .server_settings import SERVERS
from .targets import HookFile


def check(root: Path, file: HookFile) -> None:
    if file.host in _CHECKS:
        _CHECKS[file.host](root, file)


def _claude_code(root: Path, _file: HookFile) -> None:
    by_precedence = [
        each.path
        for each in (*targets.hook_files(root), *targets.user_hook_files())
        if each.host == targets.CLAUDE_CODE
    ]
    settings = [(path, read_json(path).get([], dict)) for path in by_precedence]
    deciding = next(((path, each) for path, each in settings if "disableAllHooks" in each), None)
    if deciding and deciding[1]["disableAllHooks"]:
        raise Fault("disableAllHooks is set.", f"take it out of {deciding[0]}")
    for path in by_precedence:
        if any(name in read_json(path).get(["disabledMcpjsonServers"], list) for name in SERVERS):
            raise Fault("A server of ours is in disabledMcpjsonServers.", f"take it out of {path}")


def _copilot(_root: Path, file: HookFile) -> None:
    _require_strict_json(file, "Copilot CLI")


def _codex(root: Path, file: HookFile) -> None:
    _require_strict_json(file, "Codex")
    path = Path(codex.HOST.user_folder, "config.toml")
    if not path.parent.is_dir():
        return  # a teammate's host
    settings = codex_config.parsed(path, text_of(path))
    if member(settings, "features", "hooks") is False:
        raise Fault("Codex's hooks are switched off.", f"take `hooks = false` out of {path}")
    levels = (member(settings, "projects", str(folder), "trust_level") for folder in (root, *root.parents))
    if not file.is_global and "trusted" not in levels:
        raise Fault(
            "Codex does not trust this folder, so it skips the file.", "start codex here, and trust it"
        )
    approved = member(settings, "hooks", "state")  # by file, event and position
    if not isinstance(approved, dict) or not any(key.startswith(f"{file.path}:") for key in approved):
        raise Fault("Codex skips hooks until you trust them.", "start codex, and approve them under /hooks")


def _gemini(root: Path, file: HookFile) -> None:
    for path in (file.path, Path(gemini.HOST.user_folder, "settings.json")):
        settings = read_json(path)
        is_off = settings.get(["hooksConfig"], dict).get("enabled") is False
        if is_off or "cortex" in settings.get(["hooksConfig", "disabled"], list):
            raise Fault("hooksConfig switches our hooks off.", f"take that out of {path}")
    trust = read_json(Path(gemini.HOST.user_folder, "trustedFolders.json")).get([], dict)
    if not file.is_global and trust.get(str(root)) == "DO_NOT_TRUST":
        raise Fault("Gemini CLI does not trust this folder.", "use its /permissions here")


def _require_strict_json(file: HookFile, reader: str) -> None:
    try:
        json.loads(text_of(file.path))
    except (ValueError, RecursionError):
        raise Fault(f"{reader} skips a file with a comment or a trailing comma.", "take it out") from None


_CHECKS = {targets.CLAUDE_CODE: _claude_code, targets.VS_CODE: _copilot, "codex": _codex, "gemini": _gemini}

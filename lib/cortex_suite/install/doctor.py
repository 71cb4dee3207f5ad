"""`cortex doctor`: whether each hook and server really works, and the fix for each that does not."""

import os
import re
import time
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import Any

from ..core import workspace as workspaces
from ..core.budget import clip, counted
from ..core.errors import Failure
from ..core.workspace import Workspace
from ..languages import LANGUAGES, SUFFIXES
from ..memory import backups, checkup
from . import hook_settings, launchers, probes, silencers, targets
from .edits import shown
from .probes import SHOWN_CHARS, Fault
from .server_settings import SERVERS
from .targets import HookFile, ServerFile

_RECENT_SECONDS = 24 * 60 * 60

# What is checked, and a function that says how it is or raises Fault.
Check = tuple[str, Callable[[], str]]


@dataclass(frozen=True)
class Finding:
    subject: str
    ok: bool
    detail: str
    fix: str = ""


def examine(workspace: Workspace) -> dict[str, Any]:
    checks = [
        *_stores(workspace),
        ("parsers", _parsers),
        ("hook.log", _recent_faults),
        *_hooks(workspace),
        *_servers(workspace),
    ]
    findings = [_finding(*check) for check in checks]
    return {"checks": [asdict(each) for each in findings], "faults": sum(not each.ok for each in findings)}


def render(report: dict[str, Any], _room: int = 0) -> str:
    lines = []
    for check in report["checks"]:
        lines.append(f"{'ok   ' if check['ok'] else 'FAULT'} {check['subject']}: {check['detail']}")
        if check["fix"]:
            lines.append(f"      fix: {check['fix']}")
    return "\n".join(
        [*lines, f"{counted(report['faults'], 'fault')}." if report["faults"] else "All is well."]
    )


def _finding(subject: str, check: Callable[[], str]) -> Finding:
    try:
        return Finding(subject, True, check())
    except Fault as fault:
        return Finding(subject, False, str(fault), fault.fix)
    except (Failure, OSError) as error:  # whose message names the fix
        return Finding(subject, False, str(error))


def _stores(workspace: Workspace) -> Iterator[Check]:
    if not workspaces.is_too_wide(workspace.root):
        path = workspaces.find_or_new(workspace.root).store_path  # `git clean` may have taken its folder
        if workspace.is_set_up or backups.copies_of(path):
            yield "store", partial(_store, path, is_personal=False)
    path = workspaces.personal_store_path()
    if os.path.exists(path) or backups.copies_of(path):
        yield "personal store", partial(_store, path, is_personal=True)


def _store(path: str, *, is_personal: bool) -> str:
    verdict = checkup.examine(path, is_personal=is_personal)
    if verdict.fix:
        raise Fault(verdict.detail, verdict.fix)
    return verdict.detail


def _parsers() -> str:
    try:
        from ..languages.extract import extract

        for suffix in {language: suffix for suffix, (language, _) in reversed(SUFFIXES.items())}.values():
            extract(f"empty{suffix}", b"\n")
    except (ImportError, LookupError) as error:
        raise Fault(f"No code can be read: {error}", "run install.sh again") from None
    return f"{counted(len(LANGUAGES), 'language')} load"


def _recent_faults() -> str:
    path = Path(workspaces.user_folder(), "hook.log")
    log = path.read_text("utf-8", "replace") if path.is_file() else ""
    since = time.strftime("%Y-%m-%dT%H:%M:%S", time.localtime(time.time() - _RECENT_SECONDS))
    entries = re.split(r"^(?=\d{4}-\d\d-\d\dT)", log, flags=re.MULTILINE)
    causes = [entry.strip().splitlines()[-1] for entry in entries if entry[:1].isdigit() and entry > since]
    ours = [cause for cause in causes if "JSONDecodeError" not in cause]  # garbage is its sender's fault
    if ours:
        raise Fault(
            f"{counted(len(ours), 'fault')} in the last day. The latest: {clip(ours[-1], SHOWN_CHARS)}",
            f"read {path}, and delete it once that is dealt with",
        )
    return "no fault in the last day"


def _hooks(workspace: Workspace) -> Iterator[Check]:
    files = [*targets.hook_files(Path(workspace.root)), *targets.user_hook_files()]
    configured = [file for file in files if _has_ours(file)]
    for file in configured:
        yield f"{file.title} hooks, {shown(file.path, workspace)}", partial(_hook, workspace, file)
    if not configured and launchers.has_declined_hooks(workspace):
        yield "hooks", lambda: "left out, as you asked; `cortex hooks install` adds them"
    elif not configured:
        yield "hooks", partial(_missing, "No host has our hooks here.", "cortex setup")
    # Setup always configures Claude Code, but `hooks-init --host` alone need not.
    elif targets.mentions_us(Path(workspace.root, ".mcp.json")) and all(
        file.host != targets.CLAUDE_CODE for file in configured
    ):
        yield "Claude Code hooks", partial(_missing, "They are not installed.", "cortex hooks-init")


def _has_ours(file: HookFile) -> bool:
    try:
        return bool(file.ours())
    except Failure:
        return True  # it mentions us and cannot be parsed, which its check reports


def _hook(workspace: Workspace, file: HookFile) -> str:
    ours = file.ours()
    if any(hook_settings.version_of(each) < hook_settings.VERSION for each in _commands(ours)):
        raise Fault("They were written by an earlier release.", probes.repair(file))
    for command in sorted({str(each["command"]) for each in _commands(ours)}):
        probes.run_hook(workspace, file, command)
    if missing := sorted(file.wanted()["hooks"].keys() - ours.keys()):
        raise Fault(f"There is none for {', '.join(missing)}.", probes.repair(file))
    silencers.check(Path(workspace.root), file)
    return f"{counted(len(ours), 'event')}; it ran, and gave the brief"


def _commands(ours: dict[str, list[hook_settings.Handler]]) -> list[hook_settings.Handler]:
    return [handler for handlers in ours.values() for handler in handlers if "command" in handler]


def _servers(workspace: Workspace) -> Iterator[Check]:
    in_workspace = [file for file in targets.server_files(Path(workspace.root)) if _has_servers(file)]
    of_user = [file for file in targets.user_server_files() if _has_servers(file)]
    for files, fix in ((in_workspace, "cortex setup"), (of_user, "cortex setup --global")):
        for file in files:
            yield f"servers, {shown(file.path, workspace)}", partial(_start_servers, workspace, file, fix)
    if not in_workspace and not of_user:
        yield "servers", partial(_missing, "No host has our servers here.", "cortex setup")


def _has_servers(file: ServerFile) -> bool:
    try:
        return targets.mentions_us(file.path) and not file.present().keys().isdisjoint(SERVERS)
    except Failure:
        return True


def _start_servers(workspace: Workspace, file: ServerFile, fix: str) -> str:
    present, answers = file.present(), []
    for name, ours in file.servers.items():
        try:
            tools = probes.run_server(workspace, name, present.get(name), ours, fix)
        except Fault as fault:
            raise Fault(f"{name}: {fault}", fault.fix) from None
        answers.append(f"{name} lists {counted(tools, 'tool')}")
    return ", ".join(answers)


def _missing(what: str, fix: str) -> str:
    raise Fault(what, fix)

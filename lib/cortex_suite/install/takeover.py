"""Repointing what the Rust build of Cortex Suite set up: its servers, launchers and hooks."""

import os
import re
from argparse import ArgumentParser
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from ..core import workspace as workspaces
from ..core.workspace import Workspace
from . import hook_settings
from .edits import SIGNATURE, Edit, JsonFile, is_readable, json_file
from .server_settings import Servers, installed_servers, launched_servers
from .targets import LOCAL_SETTINGS, SERVER_FILES

_STORE = ".cortex/memory.db"
_COPIES = "replaced"
_LAUNCHERS = (".cortex/cortex.sh", ".cortex/cortex.ps1")
_HOOK_FILES = (LOCAL_SETTINGS, ".claude/settings.json", ".github/hooks/cortex.json")
_HOOK_TOOLS = ("compact_output", "edit_guard", "note_challenge", "capture_markers")

# Its programs: in a cargo build or install, run by cargo, or behind the scripts of its global install.
_PROGRAM = re.compile(
    r"(?:\btarget/(?:debug|release)|\.cargo/bin|\.cortex-suite/bin)/(cortex|quartz-ctx)(?:\.exe|-mcp)?(?![\w./-])"
    r"|\b(cortex|quartz-ctx)/Cargo\.toml"
    r"|^(?:\S*/)?(cortex)(?:\.exe)? .*\bmemory\.db\b"
)
_HOOK_COMMAND = re.compile(r"""\b(?:cortex\.(?:sh|ps1)|memory\.db)["']? (?:-- )?hook\b""")
# A file with none of these is not even parsed, so that a fault in it is no business of ours.
_TRACES = re.compile(
    rb"memory\.db|target[/\\]|\.cargo|Cargo\.toml|\.cortex-suite|CORTEX_SUITE|mcp_tool| hook\b"
)

# The flags that still mean something, each with the value at which it can be left out.
_FLAGS: dict[str, dict[tuple[str, ...], str | None]] = {
    "cortex": {("--db",): None, ("--repo",): ".", ("--prefs",): ".cortex/prefs.toml"},
    "quartz-ctx": {("-s", "--source"): None, ("--sources-from",): None, ("--discover",): None},
}
_WHAT_QUARTZ_CTX_ASSUMES = ["--sources-from", ".cortex/index-sources.json"]

TakeOver = Callable[[str], str]


def in_workspace(workspace: Workspace, edits: list[Edit]) -> list[Edit]:
    """Setup's edits, made to take over from the Rust build first wherever that has left its mark."""
    root = Path(workspace.root)
    repoint = partial(_repoint_servers, ours=launched_servers())
    steps: dict[Path, TakeOver] = {root / name: _without_launcher for name in _LAUNCHERS}
    steps[root / ".cortex/suite.env"] = lambda old: "" if "CORTEX_SUITE=" in old else old
    steps |= {root / name: json_file(root / name, _remove_hooks).change for name in _HOOK_FILES}
    for name, key in SERVER_FILES.items():
        steps[root / name] = json_file(root / name, partial(repoint, key=key)).change
    inside = {path: step for path, step in steps.items() if Path(os.path.realpath(path)).is_relative_to(root)}
    if _is_moving_in(workspace):
        keys = {root / name: key for name, key in SERVER_FILES.items()}
        edits = [_naming_store(edit, keys[edit.path]) if edit.path in keys else edit for edit in edits]

    def copy_of(path: Path) -> Path:
        # Flat and renamed, so that no host takes the copies for settings.
        name = "-".join(part.removeprefix(".") for part in path.relative_to(root).parts)
        return Path(workspace.folder, _COPIES, name.removeprefix("cortex-"))

    return _taking_over(edits, inside, copy_of)


def for_user(edits: list[Edit], server_files: list[tuple[Path, str]]) -> list[Edit]:
    repoint = partial(_repoint_servers, ours=installed_servers())
    steps = {path: json_file(path, partial(repoint, key=key)).change for path, key in server_files}
    return _taking_over(edits, steps, lambda path: Path(workspaces.user_folder(), _COPIES, path.name))


def stores(workspace: Workspace) -> list[str]:
    """Where it may have kept this workspace's memory: inside it, or under the home folder."""
    main_checkout = os.path.dirname(workspace.shared_folder)
    folder_name = re.sub(rb"[^A-Za-z0-9._-]", b"_", os.fsencode(main_checkout)).decode()
    of_global_install = Path.home() / ".cortex-suite/projects" / folder_name / "memory.db"
    return [os.path.join(main_checkout, _STORE), str(of_global_install)]


def has_its_section(instructions: str) -> bool:
    """Its part of an instruction file has the same markers as our block, but starts with a heading."""
    return re.search(r"<!-- cortex_suite:begin[^>]*-->\s*#", instructions) is not None


def _taking_over(
    edits: list[Edit], steps: dict[Path, TakeOver], copy_of: Callable[[Path], Path]
) -> list[Edit]:
    by_path = {edit.path: edit for edit in edits}
    for path, step in steps.items():
        if is_readable(path) and _TRACES.search(path.read_bytes()):
            edit = by_path.get(path) or Edit(path, lambda old: old)
            by_path[path] = replace(edit, take_over=step, copy_to=copy_of(path))
    return list(by_path.values())


def _is_moving_in(workspace: Workspace) -> bool:
    """True until our launcher is in place, so that a flag which the user removes later stays removed."""
    launchers = (Path(workspace.root, name) for name in _LAUNCHERS)
    texts = [path.read_text("utf-8", "replace") for path in launchers if is_readable(path)]
    if any(SIGNATURE in text for text in texts):
        return False
    return any(map(_is_its_launcher, texts)) or any(map(os.path.isfile, stores(workspace)))


def _is_its_launcher(text: str) -> bool:
    return SIGNATURE not in text and "memory.db" in text


def _without_launcher(text: str) -> str:
    return "" if _is_its_launcher(text) else text


def _naming_store(edit: Edit, key: str) -> Edit:
    """Its launchers named the store themselves, and that is what lists the tools that its users know."""

    def name_store(document: JsonFile) -> None:
        arguments = document.get([key, "cortex", "args"], list)
        has_flag = any(str(each).startswith(("--db", "--tools")) for each in arguments)
        if not has_flag and "CORTEX_DB" not in document.get([key, "cortex", "env"], dict):
            document.put([key, "cortex", "args"], [*arguments, "--db", _STORE])

    afterwards = json_file(edit.path, name_store).change
    return replace(edit, change=lambda old: afterwards(edit.change(old)))


def _repoint_servers(document: JsonFile, key: str, ours: Servers) -> None:
    for name, server in document.get([key], dict).items():
        if not isinstance(server, dict) or not isinstance(server.get("args", []), list):
            continue
        arguments = [str(each) for each in server.get("args", [])]
        program = _program_in(" ".join([str(server.get("command")), *arguments]))
        if not program:
            continue
        *launcher, subcommand = ours[program]["args"]
        if "graphify-serve" in arguments:
            rest = ["graphify-serve"]
        else:
            rest = [subcommand, *_meaningful_flags(program, arguments)]
        for setting, value in (ours[program] | {"args": launcher + rest}).items():
            document.put([key, name, setting], value)  # one by one, which keeps comments and `env`


def _program_in(command_line: str) -> str | None:
    found = _PROGRAM.search(command_line.replace("\\", "/"))
    return next(filter(None, found.groups())) if found else None


def _meaningful_flags(program: str, arguments: list[str]) -> list[str]:
    parser = ArgumentParser(add_help=False, allow_abbrev=False)
    for spellings in _FLAGS[program]:
        parser.add_argument(*spellings, dest=spellings[-1], nargs="?", action="append", default=[])
    given = vars(parser.parse_known_args([each for each in arguments if each != "--"])[0])
    flags = []
    for (*_, flag), assumed in _FLAGS[program].items():
        for value in given[flag]:
            if value and value.replace("\\", "/") != assumed:
                flags += [flag, value.replace("\\", "/")]
    if flags == _WHAT_QUARTZ_CTX_ASSUMES:
        flags = []  # and then it finds the manifest from a subfolder too
    if "--include-private" in arguments:
        flags.append("--include-private")
    if program == "cortex" and "--db" not in flags:
        flags += ["--db", _STORE]
    return flags


def _remove_hooks(document: JsonFile) -> None:
    hook_settings.remove(document, _is_its_hook)


def _is_its_hook(handler: dict[str, Any]) -> bool:
    if hook_settings.is_ours(handler):
        return False
    if handler.get("type") == "mcp_tool":
        return handler.get("server") == "cortex" and handler.get("tool") in _HOOK_TOOLS
    commands = (value for value in handler.values() if isinstance(value, str))  # one for each platform
    return any(_program_in(command) or _HOOK_COMMAND.search(command) for command in commands)

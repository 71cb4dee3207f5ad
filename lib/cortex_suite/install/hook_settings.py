"""Our hooks in the hosts' settings files: how each is spelled, put in, and known again."""

import json
import os
import re
import shlex
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..hosts.host import Host
from ..launch import shipped
from .edits import JsonFile
from .launchers import FIND_LAUNCHER, POWERSHELL_FLAGS, python, script

VERSION = 2  # of the files in hooks/. Every command carries it, so each settings file tells its own age.
_OUR_COMMAND = re.compile(r"/bin/cortex-hook|cortex\.(sh|ps1) hook --v\d")
_POWERSHELL_QUOTE = re.compile("['\u2018-\u201b]")  # it takes the typographic ones for quotes too
_NEAREST_LAUNCHER = shlex.join(["sh", "-c", FIND_LAUNCHER, "cortex.sh"])

Handler = dict[str, Any]
HookTest = Callable[[Handler], bool]


@dataclass(frozen=True)
class Command:
    """One command line in two shells. Each ends in `exit 0`, since a missing script would block the agent."""

    shell: str
    powershell: str

    @property
    def native(self) -> str:
        return self.powershell if os.name == "nt" else self.shell


def installed_command(flags: list[str], interpreter: str = "") -> Command:
    """For the user's own files, which may name this machine's paths."""
    words = [interpreter or python(), "-I", "-S", script("cortex-hook"), f"--v{VERSION}", *flags]
    quoted_for_powershell = " ".join("'" + _POWERSHELL_QUOTE.sub(r"\g<0>\g<0>", word) + "'" for word in words)
    return Command(f"{shlex.join(words)}; exit 0", f"& {quoted_for_powershell}; exit 0")


def launched_command(host: Host, flags: list[str]) -> Command:
    """For files that get committed, and so may name only the workspace's launchers."""
    arguments = ["hook", f"--v{VERSION}", *flags]
    launcher = "sh .cortex/cortex.sh" if host.runs_hooks_at_top else _NEAREST_LAUNCHER
    if host.top_for_hooks:  # the agent's shell may be in a stranger's repository, with a launcher of its own
        launcher = f'cd "${{{host.top_for_hooks}:-.}}" && {launcher}'
    on_windows = ["powershell", *POWERSHELL_FLAGS, ".cortex/cortex.ps1", *arguments]
    return Command(f"{launcher} {shlex.join(arguments)}; exit 0", f"{' '.join(on_windows)}; exit 0")


def definitions(templates: list[str], host: Host, command: Command) -> dict[str, Any]:
    """Files of hooks/ with their blanks filled in. The events of a later one replace an earlier's."""
    forms = {
        "$SHELL_FORM": command.shell,
        "$POWERSHELL_FORM": command.powershell,
        "$NATIVE_FORM": command.native,
        "$TOOLS": "|".join(host.tools),
    }
    events = {
        "$TOOL_EVENTS": [host.after_tool, *(name for name, _ in host.other_tool_events)],
        "$OTHER_EVENTS": [host.start, host.prompt, *host.stops],
    }

    def filled(node: dict[str, Any]) -> dict[str, Any]:
        return {
            name: forms.get(value, value) if isinstance(value, str) else value
            for key, value in node.items()
            for name in events.get(key, [key])
        }

    first, *others = (
        json.loads(Path(shipped("hooks", name)).read_text("utf-8"), object_hook=filled) for name in templates
    )
    for other in others:
        first["hooks"] |= other["hooks"]
    return dict(first)


def is_ours(handler: Handler) -> bool:
    if handler.get("type") == "mcp_tool":  # the Rust build's have the same tools, but pass no session
        return handler.get("server") == "cortex" and "session_id" in str(handler.get("input"))
    return _OUR_COMMAND.search(str(handler.get("command"))) is not None


def version_of(handler: Handler) -> int:
    found = re.search(r" '?--v(\d{1,4})\b", str(handler.get("command")))
    return int(found[1]) if found else 1


def ours_in(document: JsonFile) -> dict[str, list[Handler]]:
    """Our handlers, for each event that has any."""
    found = {event: _ours_among(entries) for event, entries in document.get(["hooks"], dict).items()}
    return {event: handlers for event, handlers in found.items() if handlers}


def add(document: JsonFile, wanted: dict[str, Any], *, force: bool) -> None:
    """Without `force`, an event that already runs the right thing keeps the user's matcher and timeout."""
    for key, value in wanted.items():
        if key != "hooks" and key not in document.get([], dict):
            document.put([key], value)
    for event, entries in wanted["hooks"].items():
        present = [entry for entry in document.get(["hooks", event], list) if _ours_among([entry])]
        if present == entries or (not force and _what_runs(present) == _what_runs(entries)):
            continue
        _remove_from(document, event, is_ours)
        for entry in entries:
            document.put(["hooks", event, len(document.get(["hooks", event], list))], entry)
    for event in ours_in(document).keys() - wanted["hooks"].keys():
        _remove_from(document, event, is_ours)


def remove(document: JsonFile, is_unwanted: HookTest = is_ours) -> None:
    before = document.text
    for event, entries in document.get(["hooks"], dict).items():
        if isinstance(entries, list):
            _remove_from(document, event, is_unwanted)
    is_bare = document.text != before and list(document.get([], dict)) == ["version"]
    if is_bare and not document.is_as_committed([]):
        document.remove(["version"])


def _remove_from(document: JsonFile, event: str, is_unwanted: HookTest) -> None:
    for position, entry in reversed(list(enumerate(document.get(["hooks", event], list)))):
        handlers = _handlers(entry)
        unwanted = [at for at, each in enumerate(handlers) if isinstance(each, dict) and is_unwanted(each)]
        if unwanted and len(unwanted) == len(handlers):
            document.remove(["hooks", event, position])
            continue
        for at in reversed(unwanted):  # the user has put their own in the same group
            document.remove(["hooks", event, position, "hooks", at])


def _handlers(entry: object) -> list[object]:
    """Some hosts list groups of handlers, and some the handlers themselves."""
    grouped = entry.get("hooks") if isinstance(entry, dict) else None
    return grouped if isinstance(grouped, list) else [entry]


def _ours_among(entries: object) -> list[Handler]:
    handlers = [each for entry in entries for each in _handlers(entry)] if isinstance(entries, list) else []
    return [handler for handler in handlers if isinstance(handler, dict) and is_ours(handler)]


def _what_runs(entries: list[object]) -> list[object]:
    return [handler.get("command") or handler.get("tool") for handler in _ours_among(entries)]

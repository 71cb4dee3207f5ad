"""VS Code Copilot's payloads, transcripts and settings files.

It does not wait for PostToolUse, whose text can miss the next request. So an edit is an event twice.
"""

import os
import re
import sys

from . import changes
from .event import COMMAND, EDIT, READ, Change, Event
from .host import Files, Host, in_home
from .payload import Payload, decoded, end_of_file, items, text

_TOOLS = {
    "read_file": READ,
    "replace_string_in_file": EDIT,
    "multi_replace_string_in_file": EDIT,
    "create_file": EDIT,
    "insert_edit_into_file": EDIT,
    "apply_patch": EDIT,
    "edit_notebook_file": EDIT,
    "run_in_terminal": COMMAND,
}
_EXITED = "Command exited with code "
_NOTES = ("Note: The ", "Note: This terminal ", "Note: Command ", "Command is running in terminal")
_STILL_RUNNING = ("running in terminal", "moved to the background", "moved to background")
_EDITIONS = ("Code", "Code - Insiders", "VSCodium")
_LONGEST_NOTE = 100_000
WINDOW_NOTE = "workspace.json"


class VsCode(Host):
    name = "vscode"
    title = "VS Code and Copilot CLI"
    tools = _TOOLS
    stops = ("Stop", "SubagentStop", "PreCompact")
    other_tool_events = (("PreToolUse", EDIT),)
    transcripts = "workspaceStorage/*/GitHub.copilot-chat/transcripts/*.jsonl"
    definitions = "vscode.json"
    servers_key = "servers"

    def used_tool(self, event: Event, payload: Payload) -> Event:
        given = decoded(payload.get("tool_input"))
        event.id = event.id.partition("__vscode-")[0]  # as the transcript has it
        event.is_pending = event.name != self.after_tool
        if event.kind == READ:
            event.file = text(given, "filePath")
        elif event.kind == EDIT:
            event.changes = _changes(text(payload, "tool_name"), given)
        else:
            event.command = text(given, "command")
            _read_result(event, text(payload, "tool_response"))
        return event

    def folder_noted_for(self, transcript: str) -> str:
        return window_folder(transcript.rpartition(f"{os.sep}GitHub.copilot-chat{os.sep}")[0])

    def user_folders(self) -> list[str]:
        """The stable edition's first. The last is for a window that is connected to this machine."""
        by_platform = {
            "win32": os.environ.get("APPDATA"),
            "darwin": in_home("Library", "Application Support"),
        }
        settings = by_platform.get(sys.platform) or os.environ.get("XDG_CONFIG_HOME") or in_home(".config")
        editions = [os.path.join(settings, edition, "User") for edition in _EDITIONS]
        return [*editions, in_home(".vscode-server", "data", "User")]

    def files_in(self, root: str) -> Files:
        hooks = os.path.join(root, ".github/hooks/cortex.json")
        return Files(hooks, os.path.join(root, ".vscode/mcp.json"), is_used=True)

    def user_files(self) -> Files:
        from . import copilot_cli

        hooks = os.path.join(copilot_cli.HOST.user_folder, "hooks/cortex.json")
        return Files(hooks, os.path.join(self.user_folder, "mcp.json"), is_used=True)


HOST = VsCode()


def window_folder(storage: str) -> str:
    """The folder that a window had open, by its `workspaceStorage`. Empty if it had several."""
    from urllib.parse import unquote, urlsplit  # a hook need not pay for this

    note = decoded(end_of_file(os.path.join(storage, WINDOW_NOTE), _LONGEST_NOTE))
    path = unquote(urlsplit(text(note, "folder")).path)
    return path.removeprefix("/") if os.name == "nt" else path


def _changes(tool: str, given: object) -> list[Change]:
    file = text(given, "filePath")
    if tool == "apply_patch":
        return changes.patched(text(given, "input"))
    if tool == "create_file":
        return [changes.created(file, text(given, "content"))]
    if tool in ("insert_edit_into_file", "edit_notebook_file"):
        code = text(given, "code", "newCode") or "\n".join(map(str, items(given, "newCode")))
        return [Change(file, "", "" if text(given, "editType") == "delete" else code)]
    by_file: dict[str, list[tuple[str, str]]] = {}
    for each in items(given, "replacements") or [given]:
        part = (text(each, "oldString"), text(each, "newString"))
        by_file.setdefault(text(each, "filePath"), []).append(part)
    return [changes.replaced(file, parts) for file, parts in by_file.items()]


def _read_result(event: Event, result: str) -> None:
    """Only a failure is spelled out, and only by a shell that VS Code is integrated with."""
    event.output = result
    if result.startswith(_NOTES):
        note, _, event.output = result.partition("\n")
        event.is_unfinished = any(words in note for words in _STILL_RUNNING)
    output, exited, rest = event.output.rpartition(_EXITED)
    if exited and (code := re.match(r"-?\d{1,10}", rest)):
        event.output, event.exit_code = output.rstrip(), int(code[0])

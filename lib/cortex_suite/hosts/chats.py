"""Whole conversations, as opposed to the new lines that a hook reads: finding them, and their turns."""

import json
import os
from collections.abc import Iterator
from pathlib import Path

from ..core import workspace
from . import folders, transcripts, vscode_sessions
from .event import ASKED, SAID, Row
from .payload import Payload
from .rows import rows_of

_SUFFIXES = (".json", ".jsonl")
_SESSIONS = "chatSessions"
_LARGEST_DOCUMENT = 256 << 20  # one that is not in lines has to be parsed whole


def host_folders() -> list[str]:
    named = (
        folders.claude_code(),
        folders.codex(),
        folders.copilot_cli(),
        folders.gemini(),
        folders.cursor(),
    )
    return [os.path.realpath(each) for each in (*named, *folders.vscode())]


def of_workspace(root: str) -> list[str]:
    """Its transcripts, and the chats that VS Code kept for its windows."""
    ours, found = workspace.find(root), transcripts.of_workspace(root)
    for user_data in folders.vscode():
        for storage in Path(user_data).glob("workspaceStorage/*"):
            if transcripts.is_in(transcripts.window_folder(str(storage)), ours):
                found += _files(storage / _SESSIONS)
                found += [
                    each
                    for each in _files(storage / "GitHub.copilot-chat/transcripts")
                    if each.endswith(".json")
                ]
    return found


def under(folder: str, root: str) -> list[str]:
    """Those in a folder that someone named. One that says it is another project's is left out."""
    ours, hosts = workspace.find(root), host_folders()

    def is_ours(path: str) -> bool:
        window = next((each for each in Path(path).parents if (each / "workspace.json").is_file()), None)
        if recorded := transcripts.recorded_folder(path):
            return transcripts.is_in(recorded, ours)
        if window and not workspace.is_within(ours.root, str(window)):
            return transcripts.is_in(transcripts.window_folder(str(window)), ours)
        # A host's folder holds every project's, so there one that does not say whose it is may be anyone's.
        return not any(workspace.is_within(path, each) for each in hosts)

    return [path for path in _files(Path(folder)) if is_ours(path)]


def _files(folder: Path) -> Iterator[str]:
    """No link is followed, since it may lead anywhere."""
    for parent, _, names in os.walk(folder):
        paths = (os.path.join(parent, name) for name in sorted(names) if name.endswith(_SUFFIXES))
        yield from (path for path in paths if os.path.isfile(path) and not os.path.islink(path))


def by_session(paths: list[str]) -> dict[str, list[str]]:
    """Without subagents, who talk to no user. VS Code's session has all that its transcript has."""
    sessions: dict[str, list[str]] = {}
    for path in sorted(set(paths)):
        if Path(path).parent.name != "subagents" and not Path(path).name.startswith("agent-"):
            sessions.setdefault(transcripts.session_of(path).removesuffix(".json"), []).append(path)
    return {
        session: [each for each in files if Path(each).parent.name == _SESSIONS] or files
        for session, files in sessions.items()
    }


def turns_in(path: str) -> list[Row]:
    """What the user and the agent said, in order. Raises ValueError for a file that is not JSON."""
    rows: dict[object, Row] = {}
    others = []
    for record in _records(path):
        if "requests" in record or "v" in record or "k" in record:
            others.append(record)
        for row in rows_of(record):
            if row.kind in (ASKED, SAID):
                rows[(row.kind, row.id) if row.id else len(rows)] = row  # the last version of each
    return [*rows.values(), *vscode_sessions.rows_of(others)]


def _records(path: str) -> Iterator[Payload]:
    with open(path, "rb") as file:
        if path.endswith(".jsonl"):
            yield from map(transcripts.parsed, file)
            return
        if os.fstat(file.fileno()).st_size > _LARGEST_DOCUMENT:
            raise ValueError(f"it is over {_LARGEST_DOCUMENT >> 20} MiB")
        document = json.load(file)
    yield from (
        each for each in (document if isinstance(document, list) else [document]) if isinstance(each, dict)
    )

"""Whole conversations, as opposed to the new lines that a hook reads: finding them, and their turns."""

import json
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from ..core import workspace
from . import every, transcripts, vscode, vscode_sessions
from .event import ASKED, SAID, Row
from .payload import Payload
from .vscode import WINDOW_NOTE

_SUFFIXES = (".json", ".jsonl")
_SESSIONS, _TRANSCRIPTS = "chatSessions", "GitHub.copilot-chat/transcripts"
_LARGEST_DOCUMENT = 256 << 20  # one that is not in lines has to be parsed whole


def host_folders() -> list[str]:
    return [os.path.realpath(folder) for host in every() for folder in host.user_folders()]


def of_workspace(root: str, seen_by_hooks: Iterable[str]) -> list[str]:
    """Its transcripts, and the chats that VS Code kept for its windows.

    Cursor's do not say whose they are, so only those that reached this workspace's hooks count.
    """
    ours, found = workspace.find(root), transcripts.of_workspace(root)
    found += [
        each for each in seen_by_hooks if os.path.isfile(each) and not transcripts.recorded_folder(each)
    ]
    for user_data in vscode.HOST.user_folders():
        for storage in Path(user_data).glob("workspaceStorage/*"):
            if transcripts.is_in(vscode.window_folder(str(storage)), ours):
                documents = (each for each in _files(storage / _TRANSCRIPTS) if each.endswith(".json"))
                found += [*_files(storage / _SESSIONS), *documents]
    return found


def under(folder: str, root: str) -> list[str]:
    """Those in a folder that someone named. One that says it is another project's is left out."""
    ours, hosts = workspace.find(root), host_folders()

    def is_ours(path: str) -> bool:
        window = next((each for each in Path(path).parents if (each / WINDOW_NOTE).is_file()), None)
        if recorded := transcripts.recorded_folder(path):
            return transcripts.is_in(recorded, ours)
        if window and not workspace.is_within(ours.root, str(window)):
            return transcripts.is_in(vscode.window_folder(str(window)), ours)
        # A host's folder holds every project's, so there one that does not say whose it is may be anyone's.
        return not any(workspace.is_within(path, each) for each in hosts)

    return [path for path in _files(Path(folder)) if Path(path).name != WINDOW_NOTE and is_ours(path)]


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
        if "requests" in record or "v" in record or "k" in record:  # VS Code's session, or a patch of it
            others.append(record)
        for row in transcripts.rows_of(record):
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
    records = document if isinstance(document, list) else [document]
    yield from (each for each in records if isinstance(each, dict))

"""The hosts' records of conversations: reading one, and finding those of a workspace."""

import json
import os
from collections.abc import Iterator
from functools import cache
from itertools import islice

from ..core import workspace
from ..core.errors import Failure
from . import every
from .event import BILLED, Row
from .host import Readers
from .payload import Payload, member, text

# A line this long is most often a tool's result or an image, and is parsed only if it may hold more.
_HUGE_LINE = 200_000
_SIGNS_OF_A_ROW = (b'"assistant"', b'"assistant.message"', b'"gemini"', b"</hook_context>")
_LINES_BEFORE_THE_FOLDER = 50  # at most
_UUID_LENGTH = 36


def read(path: str, offset: int = 0) -> Iterator[tuple[int, list[Row]]]:
    """For each complete line from `offset` on: the offset after it, and its rows.

    Gemini CLI writes a message again at each update. Such repeats are left out, within one reading.
    """
    seen: set[int] = set()
    for end, line in _lines(path, offset):
        rows = []
        for row in rows_of(line):
            mark = hash((row.kind, row.id, row.text, row.context_tokens, row.output_tokens))
            if not row.id or mark not in seen:
                rows.append(row)
            seen.add(mark)
        yield end, rows


def rows_of(line: Payload) -> list[Row]:
    """A line's `type` tells its format. Cursor's are Claude Code's, with a role for a type."""
    kind = text(line, "type", "role")
    found = (row for readers in _readers() if kind in readers for row in readers[kind](line))
    rows = [row for row in found if row.text or row.kind == BILLED]
    for row in rows:
        row.at = text(line, "timestamp")
    return rows


@cache
def _readers() -> list[Readers]:
    return [host.readers() for host in every()]


def session_of(path: str) -> str:
    """The session that hooks name for this transcript. A subagent's is that of its conversation."""
    *parents, name = os.path.normpath(path).removesuffix(".jsonl").split(os.sep)
    if "subagents" in parents[1:] and name.startswith("agent-"):
        return os.path.basename(path.rpartition(f"{os.sep}subagents{os.sep}")[0])
    if name == "events" and parents:
        return parents[-1]
    if name.startswith(("rollout-", "session-")):
        _, first = next(_lines(path), (0, {}))
        return (
            text(first, "sessionId") or text(first.get("payload"), "session_id", "id") or name[-_UUID_LENGTH:]
        )
    return name


def of_workspace(root: str) -> list[str]:
    """Those of conversations that began in the workspace, in a folder of it, or in a worktree of it."""
    ours = workspace.find(root)
    verdicts: dict[str, bool] = {}
    found = []
    for folder, paths in _on_this_machine():
        if folder not in verdicts:
            verdicts[folder] = is_in(folder, ours)
        if verdicts[folder]:
            found += paths
    return found


def is_in(folder: str, ours: workspace.Workspace) -> bool:
    if not os.path.isabs(folder):
        return False
    try:
        theirs = workspace.find(folder)
    except (Failure, ValueError):
        return False
    if ours.is_set_up or theirs.is_set_up:
        return theirs.shared_folder == ours.shared_folder
    return workspace.is_within(os.path.dirname(theirs.shared_folder), os.path.dirname(ours.shared_folder))


def _on_this_machine() -> Iterator[tuple[str, list[str]]]:
    """Transcripts, with the folder that their host recorded. A folder's name alone fits several projects."""
    for host in every():
        for folder in host.user_folders() if host.transcripts else ():
            for path in _matches(folder, host.transcripts):
                yield recorded_folder(path) or host.folder_noted_for(path), [path, *host.subagents_of(path)]


def recorded_folder(path: str) -> str:
    for _, line in islice(_lines(path), _LINES_BEFORE_THE_FOLDER):
        for holder in (line, line.get("payload"), member(line, "data", "context")):
            if folder := text(holder, "cwd"):
                return folder
    return ""


def _lines(path: str, offset: int = 0) -> Iterator[tuple[int, Payload]]:
    if not os.path.isfile(path) or not os.access(path, os.R_OK):  # opening a pipe would wait for ever
        return
    with open(path, "rb") as file:
        file.seek(offset)
        for line in file:
            if not line.endswith(b"\n"):
                return
            offset += len(line)
            is_worth_parsing = len(line) <= _HUGE_LINE or any(sign in line for sign in _SIGNS_OF_A_ROW)
            yield offset, parsed(line) if is_worth_parsing else {}


def parsed(line: bytes) -> Payload:
    try:
        value = json.loads(line.decode("utf-8-sig", "replace"))
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}


def _matches(folder: str, pattern: str) -> list[str]:
    from glob import glob  # a hook only reads, and need not pay for this

    paths = (
        os.path.join(folder, os.path.normpath(each))
        for each in glob(pattern, root_dir=folder, recursive=True)
    )
    return sorted(filter(os.path.isfile, paths))

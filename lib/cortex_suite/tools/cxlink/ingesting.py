"""Ingestion: the index is refreshed, and this workspace's chats become turns. Code stays out of the store."""

import os
import time
from collections import Counter
from contextlib import closing
from dataclasses import dataclass, field

from ...code.catalog import Catalog
from ...code.refresh import is_under
from ...core import workspace
from ...core.budget import clip, counted
from ...core.errors import Misuse
from ...core.operations import Data, Param, operation
from ...hosts import chats
from ...hosts.event import ASKED, Row
from ...memory.entries import Content, Revision, derived_uid, new_uid, time_or_now
from ...memory.knowledge import Knowledge, restate
from ...memory.secrets import masked
from ...memory.store import Store, Where
from ...watch import stop
from ...watch.activity import Activity
from ..context import Context
from . import protocol

SOURCE = "ingest"
_INGESTED = "ingested:"  # and a project's label, as a key of `state`: when each of its folders last was
_CHAT = "chat:"  # and a digest, as a key of `state`: the sizes and times of a session's files when read
_TURN_CHARS = 32_000  # a longer one is a pasted log
_WHOLE = "."


def folders_of(knowledge: Knowledge, project: str) -> list[str]:
    """Where a project's code is. The workspace's is everywhere; another label's is where it was ingested."""
    label = protocol.label_of(knowledge, project).lower()
    if not label:
        return [_WHOLE]
    return [folder for store in knowledge.stores("project") for folder in store.state(_INGESTED + label, {})]


def _resolved(context: Context, name: str, given: str) -> str:
    path = os.path.realpath(os.path.join(context.workspace.root, given.replace("\0", "\ufffd")))
    root = workspace.find_or_new(context.workspace.root).root
    if name == "path" and not workspace.is_within(path, root):
        raise Misuse(
            f"`path` is outside the workspace {root}. For another project, run `cortex ingest` in it."
        )
    # Only a person at the command line may name any folder: a server's client may be a web page or a model.
    is_trusted = context.source == "user" and not context.session
    if not is_trusted and not any(workspace.is_within(path, each) for each in (root, *chats.host_folders())):
        raise Misuse(
            f"`{name}` must be in the workspace or in an agent's own folder. "
            "For any other, the user can run `cortex ingest --chat-root FOLDER`."
        )
    if not os.path.exists(path):
        raise Misuse(f"`{name}` names {clip(given, 200)!r}, which does not exist.")
    return path


def _code(context: Context, folder: str, since: float | None) -> Data:
    def counts(catalog: Catalog) -> Data:
        snapshot = catalog.snapshot
        files = [file for path, file in snapshot.files.items() if is_under(path, folder)]
        changes = snapshot.changes_since(since) if since else []
        return {
            "filesScanned": len(files),
            "filesParsed": sum(is_under(path, folder) for path in context.index.parsed),
            "codeChunks": sum(len(snapshot.items_in(file)) for file in files),
            "removed": sum(each.after is None and is_under(each.path, folder) for each in changes),
            "errors": [f"{path}: {why}" for path, why in snapshot.skipped.items() if is_under(path, folder)],
        }

    return context.from_code(counts)


def _chat_files(context: Context, chat_root: str) -> list[str]:
    root = context.workspace.root
    with closing(Activity(context.workspace)) as activity:
        # Cursor's do not say whose they are, but those that reached our hooks are ours.
        ours = [*filter(os.path.isfile, activity.marks(stop.CURSOR)), *chats.of_workspace(root)]
    if not chat_root:
        return ours
    within = [path for path in map(os.path.realpath, ours) if workspace.is_within(path, chat_root)]
    return within + chats.under(chat_root, root)


@dataclass
class _Intake:
    """Of one run's chats, as one change. Each session is a transaction, so nobody waits long."""

    knowledge: Knowledge
    label: str
    change: str = field(default_factory=new_uid)
    counts: Counter[str] = field(default_factory=Counter)
    errors: list[str] = field(default_factory=list)

    def take(self, files: list[str], limit: int, *, skip_unchanged: bool) -> list[str]:
        """The newest `limit` of those that need reading. Returns notes."""
        store = self.knowledge.store()
        sessions = chats.by_session(files)
        stamps = {session: list(map(_stamp, paths)) for session, paths in sessions.items()}
        keys = {each: _CHAT + derived_uid(self.label.lower(), store.branch, each) for each in sessions}
        due = [each for each in sessions if not skip_unchanged or store.state(keys[each]) != stamps[each]]
        due.sort(key=lambda session: max(stamps[session]))
        self.counts["files"] = sum(map(len, sessions.values()))
        for session in due[-limit:]:
            try:
                turns = self._turns(session, sessions[session])
            except (OSError, ValueError, RecursionError) as error:
                self.errors.append(f"{sessions[session][0]}: it could not be read ({clip(str(error), 120)})")
                continue
            with self.knowledge.writing(store):
                self._write(store, session, turns)
                store.set_state(keys[session], stamps[session])
        waiting = len(due) - limit
        return (
            [f"{counted(waiting, 'older chat')} left for the next run (maxChatFiles)."] if waiting > 0 else []
        )

    def _turns(self, session: str, paths: list[str]) -> dict[str, Revision]:
        """By the uid that each has whenever it is read."""
        turns, repeats = {}, Counter[str]()
        for path in paths:
            for row in chats.turns_in(path):
                if content := self._content(row, session, path):
                    # A resumed conversation copies its earlier rows into a new session.
                    place = [row.id, row.at] if row.id and row.at else session
                    said = derived_uid(self.label.lower(), place, row.kind, content.body)
                    repeats[said] += 1
                    turns[derived_uid(said, repeats[said])] = Revision(
                        content, change=self.change, source=SOURCE, written_at=time_or_now(row.at)
                    )
        return turns

    def _content(self, row: Row, session: str, path: str) -> Content | None:
        body = row.text.strip()
        if len(body) > _TURN_CHARS:
            body = clip(masked(body), _TURN_CHARS)  # in that order, or half a secret could stay
        record = {"kind": "turn", "project": self.label, "session": session, "body": body}
        speaker = "user" if row.kind == ASKED else "assistant"
        return (
            Content.of(record | {"speaker": speaker, "transcript": os.path.basename(path)}) if body else None
        )

    def _write(self, store: Store, session: str, turns: dict[str, Revision]) -> None:
        new = {uid: each for uid, each in turns.items() if not (store.with_uid(uid) or store.is_deleted(uid))}
        earlier = Where(("turn",), (self.label,), sessions=(session,), sources=(SOURCE,))
        for entry in store.entries(earlier) if new else ():
            if entry.uid not in turns and any(
                e.content.body.startswith(entry.content.body) for e in new.values()
            ):
                restate(store, entry, SOURCE, "read before it was finished", self.change, status="archived")
                self.counts["replaced"] += 1
        for uid, revision in new.items():
            store.revise(uid, revision)
        self.counts.update(read=len(turns), stored=len(new))


def _stamp(path: str) -> list[int]:
    try:
        status = os.stat(path)
    except OSError:  # reading it will say why
        return [0, 0]
    return [status.st_mtime_ns, status.st_size]


def _render(data: Data, _room: int) -> str:
    result = data["result"]
    lines = [
        f"Code: {counted(result['codeChunks'], 'item')} in {counted(result['filesScanned'], 'file')}, "
        f"{result['filesParsed']:,} parsed now."
    ]
    if result["includeChats"]:
        files = counted(result["chatFilesScanned"], "file")
        lines.append(f"Chats: {counted(result['memoriesStored'], 'new turn')} from {files}.")
    return "\n".join([*lines, *(f"Skipped {each}" for each in result["errors"])])


@operation(
    _render,
    writes=True,
    path=Param("In the workspace, which is the default"),
    includeChats=Param(type="boolean"),
    skipUnchanged=Param("Default: true", "boolean", listed=False),
    maxFiles=Param("Accepted; the index is always whole", "integer", minimum=0, listed=False),
    maxChatFiles=Param("How many to read in this run, the newest first (400)", "integer", listed=False),
    chatRoot=Param("Take chats from this folder only", listed=False),
    branch=protocol.BRANCH,
    projectId=protocol.PROJECT,
)
def cortexa_ingest(
    context: Context,
    path: str = _WHOLE,
    includeChats: bool = False,
    skipUnchanged: bool = True,
    maxFiles: int = 0,
    maxChatFiles: int = 400,
    chatRoot: str = "",
    branch: str = "",
    projectId: str = "",
) -> Data:
    """Refresh the index, and take in this workspace's chats."""
    target = _resolved(context, "path", path)
    chat_root = chatRoot and _resolved(context, "chatRoot", chatRoot)
    # The store comes first: making it settles where the workspace's root, and so its index, is.
    context.from_knowledge(lambda knowledge: {"store": knowledge.store().path}, branch=branch)

    def answer(knowledge: Knowledge) -> Data:
        store, label = knowledge.store(), protocol.label_of(knowledge, masked(projectId))
        folder, key = context.workspace.relative(target), _INGESTED + label.lower()
        code = _code(context, folder, store.state(key, {}).get(folder))
        with store.writing():
            store.set_state(key, store.state(key, {}) | {folder: time.time()})
        intake, notes = _Intake(knowledge, label), code.pop("notes")
        if includeChats:
            notes += intake.take(_chat_files(context, chat_root), maxChatFiles, skip_unchanged=skipUnchanged)
        if 0 < maxFiles < code["filesScanned"]:
            notes.append("maxFiles has no effect: the index is always whole, and reads only what changed.")
        result = {
            "includeChats": includeChats,
            "chatFilesScanned": intake.counts["files"],
            "chatTurns": intake.counts["read"],
            "memoriesStored": intake.counts["stored"],
            "staleMemoriesRemoved": code.pop("removed") + intake.counts["replaced"],
            "errors": code.pop("errors") + intake.errors,
        }
        return {"result": code | result, "notes": notes}

    return context.from_knowledge(answer, branch=branch)

"""Ingestion: the index is refreshed, and this workspace's chats become turns. Code stays out of the store."""

import os
import time
from collections.abc import Iterable
from contextlib import closing

from ...code.catalog import Catalog
from ...code.refresh import is_under
from ...code.snapshot import Snapshot, SourceFile
from ...core import environment, workspace
from ...core.budget import clip, counted
from ...core.errors import Failure, Misuse
from ...core.operations import Data, Param, operation
from ...hosts import chats
from ...memory.knowledge import Knowledge
from ...memory.secrets import masked
from ...watch import stop
from ...watch.activity import Activity
from ..context import Context
from . import protocol
from .turns import ChatIntake

_INGESTED = "ingested:"  # and a project's label, as a key of `state`: when each of its folders last was
_WHOLE = "."
_SIZE_SETTING = "CORTEXA_INGEST_MAX_FILE_BYTES"
_NO_CODE = {"filesScanned": 0, "filesParsed": 0, "codeChunks": 0, "removed": 0}


def folders_of(knowledge: Knowledge, project: str) -> list[str]:
    """Where a project's code is. The workspace's is everywhere; another label's is where it was ingested."""
    label = protocol.label_of(knowledge, project).lower()
    if not label:
        return [_WHOLE]
    return [folder for store in knowledge.stores("project") for folder in store.state(_INGESTED + label, {})]


def oversized(snapshot: Snapshot, files: Iterable[SourceFile]) -> set[SourceFile]:
    """The index has them, but they give no results here."""
    limit = environment.integer(_SIZE_SETTING, 768 << 10)
    paths = {file: os.path.join(snapshot.workspace.root, file.path) for file in files}
    return {file for file, path in paths.items() if os.path.isfile(path) and os.path.getsize(path) > limit}


def _within(context: Context, name: str, given: str, folders: list[str] | None, advice: str) -> str:
    """The real path. That it exists is checked last, so a refusal tells nothing of what is outside."""
    path = os.path.realpath(os.path.join(context.workspace.root, given.replace("\0", "\ufffd")))
    if folders is not None and not any(workspace.is_within(path, each) for each in folders):
        raise Misuse(f"`{name}` is outside the workspace. {advice}")
    if not os.path.exists(path):
        raise Misuse(f"`{name}` names {clip(given, 200)!r}, which does not exist.")
    return path


def _checked_paths(context: Context, path: str, chat_root: str) -> tuple[str, str]:
    root = workspace.find_or_new(context.workspace.root).root
    path = _within(context, "path", path, [root], f"This one is {root}: run `cortex ingest` in the other.")
    # Only a person at the command line may name any folder: a server's client may be a web page or a model.
    allowed = None if context.source == "user" and not context.session else [root, *chats.host_folders()]
    advice = "Name an agent's own folder, or have the user run `cortex ingest --chat-root FOLDER`."
    return path, chat_root and _within(context, "chatRoot", chat_root, allowed, advice)


def _code(context: Context, folder: str, since: float | None) -> Data:
    def counts(catalog: Catalog) -> Data:
        snapshot = catalog.snapshot
        files = {file for path, file in snapshot.files.items() if is_under(path, folder)}
        too_large = oversized(snapshot, files)
        skipped = snapshot.skipped | {file.path: f"larger than {_SIZE_SETTING}" for file in too_large}
        changes = snapshot.changes_since(since) if since else []
        return {
            "filesScanned": len(files),
            "filesParsed": sum(is_under(path, folder) for path in context.index.parsed),
            "codeChunks": sum(len(snapshot.items_in(file)) for file in files - too_large),
            "removed": sum(each.after is None and is_under(each.path, folder) for each in changes),
            "errors": [f"{path}: {why}" for path, why in sorted(skipped.items()) if is_under(path, folder)],
        }

    try:
        return context.from_code(counts)
    except Failure as error:  # the chats need no parser
        return _NO_CODE | {"errors": [f"the code: {error}"], "notes": []}


def _chat_files(context: Context, chat_root: str) -> list[str]:
    root = context.workspace.root
    with closing(Activity(context.workspace)) as activity:
        ours = chats.of_workspace(root, activity.marks(stop.CURSOR))
    if not chat_root:
        return ours
    within = [path for path in map(os.path.realpath, ours) if workspace.is_within(path, chat_root)]
    return within + chats.under(chat_root, root)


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
    target, chat_root = _checked_paths(context, path, chatRoot)
    # The store comes first: making it settles where the workspace's root, and so its index, is.
    context.from_knowledge(lambda knowledge: {"store": knowledge.store().path}, branch=branch)

    def answer(knowledge: Knowledge) -> Data:
        store, label = knowledge.store(), protocol.label_of(knowledge, masked(projectId))
        folder, key = context.workspace.relative(target), _INGESTED + label.lower()
        code = _code(context, folder, store.state(key, {}).get(folder))
        with store.writing():
            store.set_state(key, store.state(key, {}) | {folder: time.time()})
        intake, notes = ChatIntake(knowledge, label), code.pop("notes")
        if includeChats:
            intake.take(_chat_files(context, chat_root), maxChatFiles, skip_unchanged=skipUnchanged)
        if intake.waiting:
            notes.append(f"{counted(intake.waiting, 'older chat')} left for the next run (maxChatFiles).")
        if 0 < maxFiles < code["filesScanned"]:
            notes.append("maxFiles has no effect: the index is always whole, and reads only what changed.")
        result = {
            "includeChats": includeChats,
            "chatFilesScanned": intake.files,
            "chatTurns": intake.read,
            "memoriesStored": intake.stored,
            "staleMemoriesRemoved": code.pop("removed") + intake.replaced,
            "errors": code.pop("errors") + intake.errors,
        }
        return {"result": code | result, "notes": notes}

    return context.from_knowledge(answer, branch=branch)


@operation(
    lambda data, room: _render({"result": data["report"]["ingestion"]}, room),
    writes=True,
    dryRunOnly=Param("Store no chats", "boolean"),
)
def resurrect_sessions(context: Context, dryRunOnly: bool = False) -> Data:
    """Catch up with this workspace's code and chats."""
    data = cortexa_ingest.run(context, includeChats=not dryRunOnly)
    return {"report": {"dryRunOnly": dryRunOnly, "ingestion": data["result"]}, "notes": data["notes"]}


@operation(lambda data, _room: "Last ingested: {}".format(data["status"]["lastRunAt"] or "never"))
def resurrection_status(context: Context) -> Data:
    """When this workspace was last ingested, in Unix ms. No ingest is ever scheduled."""

    def answer(knowledge: Knowledge) -> Data:
        times = [at for store in knowledge.stores("project") for at in store.state(_INGESTED, {}).values()]
        last = int(max(times) * 1000) if times else None
        return {"status": {"enabled": False, "started": False, "nextRunAt": None, "lastRunAt": last}}

    return context.from_knowledge(answer)

"""Knowledge that a team shares through git: `sync` writes it as files, and every answer takes in new ones."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from ..core import git, jsonc
from ..core.budget import clip
from ..core.errors import Failure, Misuse
from ..core.workspace import Workspace
from . import shared_files, walls
from .entries import MAX_ENTRY_CHARS, Link, Revision, derived_uid
from .kinds import LESSONS
from .knowledge import Knowledge
from .overlay import MAIN_BRANCH
from .shared_files import Shared, Statement, Tombstone
from .store import CONCURRENT, Store, Where

FOLDER = "shared"
TEAM = "team"  # the source of every revision that came from a file, whatever the file claims
_UNSHARED_SOURCES = ("prefs.toml",)  # git carries that file already
_MAX_FILE_BYTES = 8 * MAX_ENTRY_CHARS
_REPORTED_FILES = 3
_STAMP_CHARS = 16


@dataclass
class Synced:
    folder: str
    written: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def take_in(knowledge: Knowledge) -> list[str]:
    """Merge the files that are new or changed since the last look. Returns notes on those that are bad."""
    stamps = _stamps(knowledge.workspace)
    if not stamps:
        return []
    store, key = knowledge.store(), f"shared:{knowledge.workspace.root}"  # each worktree has its own files
    taken = set(store.state(key, ()))
    changed = [name for name, stamp in stamps.items() if stamp not in taken]
    if not changed:
        return []
    files, problems = _read(knowledge.workspace, changed)
    if files:
        with store.writing(), store.on(MAIN_BRANCH):  # no backup: git has these
            for name, shared in sorted(files.items(), key=lambda each: _order(each[1])):
                try:
                    _merge(store, shared)
                except Misuse as error:
                    problems[name] = str(error)
            store.set_state(key, [stamp for name, stamp in stamps.items() if name not in problems])
    notes = [f"[not taken in] .cortex/{FOLDER}/{name}: {clip(why, 200)}" for name, why in problems.items()]
    if len(notes) > _REPORTED_FILES:
        notes[_REPORTED_FILES:] = [f"[not taken in] {len(notes) - _REPORTED_FILES:,} more files there."]
    return notes


def sync(knowledge: Knowledge, *, dry_run: bool = False) -> Synced:
    """Write a file for each revision and link of main's lessons that has none yet."""
    store = knowledge.store()
    place = knowledge.workspace
    folder, result = _folder(place), Synced(place.relative(str(_folder(place))))
    files, _ = _read(place, list(_stamps(place)))
    author = (git.run(place.root, "config", "user.name") or b"").decode("utf-8", "replace").strip()
    with store.on(MAIN_BRANCH):
        for shared in _unwritten(store, list(files.values()), author):
            name, text = shared_files.file_of(shared)
            result.written.append(name)
            if not dry_run:
                _write(folder / name, text)
    if (
        not dry_run
        and result.written
        and git.run(place.root, "check-ignore", str(folder / result.written[0]))
    ):
        result.notes.append(f"git ignores {result.folder}, so nobody will get it: change the ignore rule.")
    return result


def withdraw(knowledge: Knowledge, entry_uid: str) -> list[str]:
    """Replace an entry's files with a tombstone, by which other clones retract it."""
    place = knowledge.workspace
    files, _ = _read(place, list(_stamps(place)))
    names = [name for name, shared in files.items() if entry_uid in _entries_in(shared)]
    if not names:
        return []
    for name in names:
        (_folder(place) / name).unlink(missing_ok=True)
    name, text = shared_files.file_of(Tombstone(entry_uid))
    _write(_folder(place) / name, text)
    return [f"Its files in .cortex/{FOLDER} are gone too: commit that. Git's history still holds them."]


def _unwritten(store: Store, files: list[Shared], author: str) -> Iterator[Shared]:
    statements = [each for each in files if isinstance(each, Statement)]
    written = {uid for each in statements for uid in (each.revision.uid, each.amends)}
    in_files = {each.entry for each in statements}
    deleted = {each.entry for each in files if isinstance(each, Tombstone)}
    for entry in store.entries(Where(kinds=LESSONS, statuses=())):
        # What was withdrawn before anyone else saw it is nobody's business.
        is_wanted = entry.content.status == "active" or entry.uid in in_files or entry.head.source == TEAM
        if not is_wanted or entry.uid in deleted or entry.head.source in _UNSHARED_SOURCES:
            continue
        revisions = [each for each in store.revisions(entry.uid) if each.branch == MAIN_BRANCH]
        for revision in revisions:
            # A teammate's file that is missing here is on another git branch, or was turned down.
            if revision.uid not in written and revision.source != TEAM and revision.content.kind in LESSONS:
                in_files.add(entry.uid)
                yield Statement(
                    entry.uid, entry.created_at, replace(revision, author=revision.author or author)
                )
    links = {(each.uid, each.valid_until) for each in files if isinstance(each, Link)}
    for link in store.links():
        is_between_shared = link.type != CONCURRENT and {link.source, link.target} <= in_files
        if is_between_shared and (link.uid, link.valid_until) not in links:
            yield link


def _merge(store: Store, shared: Shared) -> None:
    if any(map(store.is_deleted, _entries_in(shared))):
        return
    if isinstance(shared, Link):
        store.link(shared)
    elif isinstance(shared, Tombstone):
        _retract(store, shared.entry)
    elif not store.has_revision(shared.revision.uid):
        revision, known = shared.revision, store.revisions(shared.entry)
        if shared.amends:
            # A second edit by hand follows the first, of which the file keeps no trace.
            amendments = [each.uid for each in known if each.change == revision.change]
            parents = [*revision.parents, *amendments]
            revision = replace(revision, content=walls.checked(revision.content), parents=parents)
        store.append(shared.entry, [replace(revision, source=TEAM)], shared.created_at)


def _retract(store: Store, entry_uid: str) -> None:
    """A file from a stranger must not be able to destroy anything, so here the history stays."""
    entry, uid = store.with_uid(entry_uid), derived_uid("deleted", entry_uid)
    if entry and not store.has_revision(uid):
        content = replace(entry.content, status="retracted")
        store.revise(entry_uid, Revision(content, uid, source=TEAM, reason="deleted by a teammate"))


def _order(shared: Shared) -> tuple[bool, str]:
    return (False, shared.revision.written_at) if isinstance(shared, Statement) else (True, "")


def _entries_in(shared: Shared) -> tuple[str, ...]:
    return (shared.source, shared.target) if isinstance(shared, Link) else (shared.entry,)


def _folder(place: Workspace) -> Path:
    folder = Path(place.folder, FOLDER)
    if folder.is_symlink():
        raise Failure(f"{folder} is a link, which could lead anywhere: replace it with a folder.")
    return folder


def _stamps(place: Workspace) -> dict[str, str]:
    """Of each file but links, a hash that changes when it does. Its name has words, so is not kept."""
    folder = os.path.join(place.folder, FOLDER)
    if not place.is_set_up or os.path.islink(folder) or not os.path.isdir(folder):
        return {}
    with os.scandir(folder) as listing:
        files = [each for each in listing if each.name.lower().endswith(shared_files.SUFFIX)]
    statuses = {each.name: each.stat() for each in files if each.is_file(follow_symlinks=False)}
    return {
        name: derived_uid(name, each.st_size, each.st_mtime_ns, each.st_ctime_ns)[:_STAMP_CHARS]
        for name, each in sorted(statuses.items())
    }


def _read(place: Workspace, names: list[str]) -> tuple[dict[str, Shared], dict[str, str]]:
    """What each file holds, and for the others why they cannot be read."""
    files, problems = {}, {}
    for name in names:
        path = _folder(place) / name
        try:
            if path.stat().st_size > _MAX_FILE_BYTES:
                raise Misuse(f"it is over {_MAX_FILE_BYTES >> 20} MiB: split it.")
            files[name] = shared_files.read(name, jsonc.read_text(path))
        except (Failure, OSError, ValueError) as error:
            problems[name] = str(error)
    return files, problems


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f"{path.name}.{os.getpid()}.tmp")
    with partial.open("xb") as file:
        file.write(text.encode())
    partial.replace(path)

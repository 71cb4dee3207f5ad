"""Knowledge that a team shares through git: `sync` writes it as files, and every answer takes in new ones."""

import os
from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from pathlib import Path

from ..core import git, jsonc
from ..core.budget import clip
from ..core.errors import Failure, Misuse
from ..core.workspace import FOLDER as WORKSPACE_FOLDER
from ..core.workspace import Workspace
from . import numbering, reconciling, shared_files, walls
from .compaction import damage
from .entries import MAX_ENTRY_CHARS, Link, Revision, derived_uid, new_uid
from .kinds import GOVERNED, LESSONS, OVERHEARD, PREFS, TEAM
from .knowledge import Knowledge
from .overlay import MAIN_BRANCH, SET_ASIDE
from .shared_files import Shared, Statement, Tombstone
from .store import Store, Where, tips

FOLDER = "shared"
_UNSHARED_SOURCES = (PREFS, GOVERNED, *OVERHEARD)  # git carries the first two already
_UNSHARED_LINKS = ("pair", "verdict", "dispute")  # each store's own review
_MAINLINES = ("origin/HEAD", "origin/main", "origin/master", "main", "master")
_MAX_FILE_BYTES = 8 * MAX_ENTRY_CHARS
_REPORTED_FILES = 3
_HASH_CHARS = 16
_UNFINISHED = ".tmp"

# What the store remembers of each file: by a hash of its name, which has words that a hard delete must not
# leave behind, a hash of its status and the revision that it held.
_Taken = dict[str, tuple[str, str]]


@dataclass
class Synced:
    folder: str
    written: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


# Taking in


def take_in(knowledge: Knowledge) -> list[str]:
    """Follow the files that are new, changed or gone since the last look. Returns notes on the bad ones."""
    place = knowledge.workspace
    stamps = _stamps(place)
    if not (stamps or knowledge.stores("project")):
        return []
    store, key = knowledge.store(), f"shared:{place.root}"  # each worktree has its own files
    taken: _Taken = store.state(key, {})
    changed = [name for name, stamp in stamps.items() if taken.get(_hash(name), ("",))[0] != stamp]
    gone = taken.keys() - map(_hash, stamps)
    files, problems = _read(place, changed)
    if files or gone:
        unmerged = _never_merged(place, gone)
        with store.writing(), store.on(MAIN_BRANCH):  # no backup: git has these
            before = {name: revision for name, (_, revision) in taken.items()}
            for name, shared in sorted(files.items(), key=lambda each: _order(each[1])):
                try:
                    taken[_hash(name)] = (stamps[name], _merge(store, shared))
                except Misuse as error:
                    problems[name] = str(error)
            taken = {name: value for name, value in taken.items() if name not in gone}
            # What a file said before someone edited it, and what came with a git branch that we have left.
            outdated = {revision for name, revision in before.items() if name in taken or name in unmerged}
            _set_aside(store, outdated - {revision for _, revision in taken.values()})
            for entry_uid in {each.entry for each in files.values() if isinstance(each, Statement)}:
                reconciling.reconcile(store, entry_uid)
            store.set_state(key, taken)
    notes = [f"[not taken in] .cortex/{FOLDER}/{name}: {clip(why, 200)}" for name, why in problems.items()]
    if len(notes) > _REPORTED_FILES:
        notes[_REPORTED_FILES:] = [f"[not taken in] {len(notes) - _REPORTED_FILES:,} more files there."]
    return notes


def _merge(store: Store, shared: Shared) -> str:
    """Returns the revision that the file stands for, if any."""
    if any(map(store.is_deleted, _entries_in(shared))):
        return ""
    if isinstance(shared, Link):
        store.link(shared)
        return ""
    statement = _retraction(store, shared) if isinstance(shared, Tombstone) else shared
    if statement is None:
        return ""
    revision = statement.revision
    if store.has_revision(revision.uid):
        store.refile(revision.uid, SET_ASIDE, MAIN_BRANCH)
        return revision.uid
    if statement.amends:
        original = next(
            (e.content for e in store.revisions(statement.entry) if e.uid == statement.amends), None
        )
        revision = replace(revision, content=walls.checked(revision.content, original))
    revision = replace(revision, source=TEAM)  # whatever the file claims
    store.append(statement.entry, [revision], statement.created_at)
    return revision.uid


def _retraction(store: Store, tombstone: Tombstone) -> Statement | None:
    """A file from a stranger must not be able to destroy anything, so here the history stays."""
    entry = store.with_uid(tombstone.entry)
    if entry is None:
        return None
    content = replace(entry.content, status="retracted", key=None)  # the key is free for a new entry
    parents = [each.uid for each in tips(_on_main(store, entry.uid))]
    revision = Revision(content, derived_uid("deleted", entry.uid), parents, reason="deleted by a teammate")
    return Statement(entry.uid, entry.created_at, revision)


def _never_merged(place: Workspace, names: set[str]) -> set[str]:
    """Of files that are gone, those that the main line of git never had. The others stay served."""
    if not names:
        return set()
    mainlines = [ref for ref in _MAINLINES if git.run(place.root, "rev-parse", "--verify", "--quiet", ref)]
    options = ("--format=", "--name-only", "-z", "--no-renames", "--full-history", "--diff-filter=A")
    added = git.run(place.folder, "log", *options, *mainlines, "--", FOLDER) if mainlines else None
    if added is None:
        return set()
    return names - {_hash(os.fsdecode(path).strip().rpartition("/")[2]) for path in added.split(b"\0")}


def _set_aside(store: Store, revision_uids: set[str]) -> None:
    """Stop serving a teammate's revisions, but for those that something which stays has built on."""
    for entry_uid in store.entries_with(revision_uids):
        revisions = _on_main(store, entry_uid)
        leaving = {e.uid for e in revisions if e.uid in revision_uids and e.source == TEAM}
        leaving |= {
            e.uid
            for e in revisions
            if e.source == reconciling.MERGE and leaving & reconciling.ancestors(revisions, e)
        }
        built_on = {
            uid for e in revisions if e.uid not in leaving for uid in reconciling.ancestors(revisions, e)
        }
        for uid in leaving - built_on:
            store.refile(uid, MAIN_BRANCH, SET_ASIDE)


def _order(shared: Shared) -> tuple[bool, str]:
    return (False, shared.revision.written_at) if isinstance(shared, Statement) else (True, "")


# Giving out


def sync(knowledge: Knowledge, *, dry_run: bool = False) -> Synced:
    """Write a file for each revision and link of main's lessons that has none yet."""
    if not knowledge.stores("project"):
        return Synced(f"{WORKSPACE_FOLDER}/{FOLDER}")
    store, place = knowledge.store(), knowledge.workspace
    folder, result = _folder(place), Synced(place.relative(str(_folder(place))))
    files, _ = _read(place, list(_stamps(place)))
    author = (git.run(place.root, "config", "user.name") or b"").decode("utf-8", "replace").strip()
    with store.on(MAIN_BRANCH):
        result.notes += _settle_numbers(knowledge, list(files.values()), dry_run=dry_run)
        for shared in _unwritten(store, list(files.values()), author):
            name, text = shared_files.file_of(shared)
            result.written.append(name)
            if not dry_run:
                _write(folder / name, text)
    result.notes += damage.left_out_notes(store.db)
    if result.written and git.run(place.root, "check-ignore", str(folder / result.written[0])):
        result.notes.append(f"git ignores {result.folder}, so nobody will get it: change the ignore rule.")
    return result


def _settle_numbers(knowledge: Knowledge, files: list[Shared], *, dry_run: bool) -> list[str]:
    """A record that lost its number gets the next. Only its writer gives it one, or each clone would."""
    store, shared = knowledge.store(), {each.entry for each in files if isinstance(each, Statement)}
    notes = []
    with nullcontext() if dry_run else knowledge.writing(store):
        for keeper, *others in numbering.clashes(store, shared):
            for record in others:
                was = f"#{keeper.id} was ADR {keeper.content.fields['number']} first, so #{record.id}"
                if record.head.source in (TEAM, reconciling.MERGE):
                    notes.append(f"{numbering.clash_note([keeper, record])} So does its writer's next sync.")
                elif dry_run:
                    notes.append(f"{was} would get the next number.")
                else:
                    number = numbering.renumber(store, record, record.head.source).content.fields["number"]
                    notes.append(f"{was} is now ADR {number}: change whatever cites it.")
    return notes


def withdraw(knowledge: Knowledge, entry_uid: str) -> list[str]:
    """Replace an entry's files with a tombstone, by which other clones retract it."""
    place = knowledge.workspace
    files, _ = _read(place, list(_stamps(place)))
    names = [name for name, shared in files.items() if entry_uid in _entries_in(shared)]
    for leftover in _folder(place).glob(f"*{shared_files.SUFFIX}.*{_UNFINISHED}"):  # of a killed sync
        leftover.unlink(missing_ok=True)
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
        revisions = _on_main(store, entry.uid)
        # A teammate's file that is missing here is on another git branch, or was turned down.
        public = {each.uid for each in revisions if each.uid in written or each.source == TEAM}
        is_wanted = entry.content.status == "active" or public
        if not is_wanted or entry.uid in deleted or entry.head.source in _UNSHARED_SOURCES:
            continue
        latest = {each.uid for each in tips(revisions)}
        for each in damage.shareable(revisions):
            # What was edited out or withdrawn before anyone else saw the entry is nobody's business.
            is_due = each.uid in latest or public & reconciling.ancestors(revisions, each)
            if is_due and each.uid not in public and each.content.kind in LESSONS:
                in_files.add(entry.uid)
                signed = (
                    each if each.author or each.source == reconciling.MERGE else replace(each, author=author)
                )
                yield Statement(entry.uid, entry.created_at, signed)
    links = {(each.uid, each.valid_until) for each in files if isinstance(each, Link)}
    for link in store.links():
        is_between_shared = link.type not in _UNSHARED_LINKS and {link.source, link.target} <= in_files
        if is_between_shared and (link.uid, link.valid_until) not in links:
            yield link


def _on_main(store: Store, entry_uid: str) -> list[Revision]:
    return [each for each in store.revisions(entry_uid) if each.branch == MAIN_BRANCH]


def _entries_in(shared: Shared) -> tuple[str, ...]:
    return (shared.source, shared.target) if isinstance(shared, Link) else (shared.entry,)


# The folder


def _folder(place: Workspace) -> Path:
    folder = Path(place.folder, FOLDER)
    if folder.is_symlink():
        raise Failure(f"{folder} is a link, which could lead anywhere: replace it with a folder.")
    return folder


def _stamps(place: Workspace) -> dict[str, str]:
    """Of each file but links, a hash that changes when it does."""
    folder = os.path.join(place.folder, FOLDER)
    if not place.is_set_up or os.path.islink(folder) or not os.path.isdir(folder):
        return {}
    with os.scandir(folder) as listing:
        found = [each for each in listing if not each.is_symlink()]
    statuses = {e.name: e.stat() for e in found if e.is_dir() or e.name.lower().endswith(shared_files.SUFFIX)}
    return {
        name: _hash(each.st_size, each.st_mtime_ns, each.st_ctime_ns)
        for name, each in sorted(statuses.items())
    }


def _hash(*parts: object) -> str:
    return derived_uid(*parts)[:_HASH_CHARS]


def _read(place: Workspace, names: list[str]) -> tuple[dict[str, Shared], dict[str, str]]:
    """What each file holds, and for the others why they cannot be read."""
    files, problems = {}, {}
    for name in names:
        path = _folder(place) / name
        try:
            if not path.is_file():
                raise Misuse("only files are read, and none in a folder: move them up.")
            if path.stat().st_size > _MAX_FILE_BYTES:
                raise Misuse(f"it is over {_MAX_FILE_BYTES >> 20} MiB: split it.")
            files[name] = shared_files.read(name, jsonc.read_text(path))
        except (Failure, OSError, ValueError) as error:
            problems[name] = str(error)
    return files, problems


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f"{path.name}.{new_uid()[:8]}{_UNFINISHED}")
    try:
        with partial.open("xb") as file:
            file.write(text.encode())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)

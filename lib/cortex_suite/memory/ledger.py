"""The changes that were made to a store, and taking one back, and making it again."""

from dataclasses import dataclass, replace

from ..core.errors import Misuse
from . import overlay
from .entries import Content, Entry, Revision, derived_uid, now
from .kinds import GOVERNED, OVERHEARD, PREFS, TEAM
from .knowledge import Knowledge, is_contested
from .reconciling import MERGE
from .store import Store, tips

IMPORT = "import"  # the source of what a file said without a history
_UNDOING = "undo-"  # and the change that it took back, as the id of a change
_REDOING = "redo-"  # likewise. It is a change like any other, and so can be undone.
# Changes that came from a file. Undoing one at random would surprise; naming an entry undoes any.
_NOT_OURS = (TEAM, MERGE, PREFS, GOVERNED, *OVERHEARD)


@dataclass(frozen=True)
class Change:
    id: str
    recorded_at: str
    source: str
    reason: str
    entries: list[int]


def changes(store: Store, limit: int) -> list[Change]:
    """Those made on the current branch, the last first."""
    query = """SELECT change, recorded_at, source, reason FROM revisions r
        WHERE branch = ? AND id = (SELECT max(id) FROM revisions WHERE change = r.change)
        ORDER BY id DESC LIMIT ?"""
    rows = store.db.execute(query, (store.branch, limit)).fetchall()
    return [
        Change(change, at, source, reason, _entries_of(store, change)) for change, at, source, reason in rows
    ]


def made_by(store: Store, change: Change, limit: int) -> list[tuple[int, str, str]]:
    """For some of its entries: the id, what the change did to it, and its title then."""
    rows = []
    for entry in store.entries_by_id(change.entries[:limit]):
        revisions = store.revisions(entry.uid)
        made = [each for each in revisions if each.change == change.id][-1]
        was = next((each.content.status for each in revisions if each.uid in made.parents), None)
        status = made.content.status
        did = {None: "added", status: "edited"}.get(was, "restored") if status == "active" else status
        rows.append((entry.id, did, made.content.heading))
    return rows


def undo(knowledge: Knowledge, entry_id: int | None, source: str, reason: str = "") -> list[Entry]:
    """Take back an entry's last change, or with no entry the whole of the last change still standing.

    Nothing is removed: each entry gets a revision that says what it said before, or that retracts it.
    """
    first = _last_written(knowledge) if entry_id is None else knowledge.entry(entry_id)[0]
    change, undone = "", []
    # A change can span both stores, as when an entry is given the other scope.
    for store in dict.fromkeys([first, *knowledge.stores()] if entry_id is None else [first]):
        with knowledge.writing(store):
            change = change or _last_standing(store, entry_id)
            ids = _entries_of(store, change) if entry_id is None else [entry_id]
            undone += [_take_back(store, entry, change, source, reason) for entry in store.entries_by_id(ids)]
    return [entry for entry in undone if entry]


def redo(knowledge: Knowledge, entry_id: int | None, source: str, reason: str = "") -> list[Entry]:
    """Take back an entry's last undo, or the whole of the last one. What has changed since stays as it is."""
    stores = knowledge.stores() if entry_id is None else [knowledge.entry(entry_id)[0]]
    latest = max(filter(None, (_last_undone(store, entry_id) for store in stores)), default=None)
    if latest is None:
        raise Misuse(f"There is no undo to take back{f' for entry {entry_id}' if entry_id else ''}.")
    (_, change), redone = latest, []
    for store in stores:
        with knowledge.writing(store):
            ids = _entries_of(store, _UNDOING + change) if entry_id is None else [entry_id]
            redone += [_make_again(store, each, change, source, reason) for each in store.entries_by_id(ids)]
    return [entry for entry in redone if entry]


def is_import_undone(store: Store, revisions: list[Revision], content: Content) -> bool:
    """Whether the last of an entry's revisions is the undoing of an import that said this."""
    ours = [each for each in revisions if each.branch == store.branch]
    imports = (each for each in ours if each.source == IMPORT and each.content == content)
    return any(ours[-1].change.replace(_REDOING, "") == _UNDOING + each.change for each in imports)


def is_undone(store: Store, entry_uid: str, revision_uid: str) -> bool:
    """Whether the entry's last change is the undoing of the one that made this revision."""
    revisions = store.revisions(entry_uid)
    undoing = next(_UNDOING + each.change for each in revisions if each.uid == revision_uid)
    return [each.change for each in revisions if each.branch == store.branch][-1:] == [undoing]


def _last_written(knowledge: Knowledge) -> Store:
    def last_time(store: Store) -> str:
        return next((at for _, at in _standing(store, None)), "")

    stores = knowledge.stores()
    if not stores:
        raise Misuse("There is nothing to undo.")
    return max(stores, key=last_time)


def _last_standing(store: Store, entry_id: int | None) -> str:
    for change, _ in _standing(store, entry_id):
        return change
    where = f" on the memory branch `{store.branch}`" if store.branch != overlay.MAIN_BRANCH else ""
    raise Misuse(f"There is nothing to undo{f' for entry {entry_id}' if entry_id else ''}{where}.")


def _standing(store: Store, entry_id: int | None) -> list[tuple[str, str]]:
    """The last change that is no undo and has not been undone, if there is one, with its time."""
    query = f"""SELECT change, recorded_at FROM revisions r
        WHERE branch = :branch AND change NOT GLOB '{_UNDOING}*'
        AND {"entry = :entry" if entry_id else f"source NOT IN {_NOT_OURS}"}
        AND NOT EXISTS (SELECT 1 FROM revisions WHERE change = '{_UNDOING}' || r.change AND entry = r.entry)
        ORDER BY id DESC LIMIT 1"""
    return store.db.execute(query, {"branch": store.branch, "entry": entry_id}).fetchall()


def _last_undone(store: Store, entry_id: int | None) -> tuple[str, str] | None:
    """When the last undo that still stands was made, and the change that it took back."""
    query = f"""SELECT entry, change, recorded_at FROM revisions
        WHERE branch = :branch AND change GLOB '{_UNDOING}*'
        AND {"entry = :entry" if entry_id else f"source NOT IN {_NOT_OURS}"} ORDER BY id DESC"""
    for number, undoing, at in store.db.execute(
        query, {"branch": store.branch, "entry": entry_id}
    ).fetchall():
        change = undoing.removeprefix(_UNDOING)
        if (entry := store.entry(number)) and _taken_back(store, entry, change):
            return at, change
    return None


def _taken_back(store: Store, entry: Entry, change: str) -> Revision | None:
    """What the undoing of a change took from an entry, if the entry is as that left it."""
    revisions = store.revisions(entry.uid)
    by_change = {each.change: each for each in revisions if each.branch == store.branch}
    undoing = by_change.get(_UNDOING + change)
    if not undoing or _REDOING + change in by_change or undoing.content != entry.content:
        return None
    return None if is_contested(store, entry) else by_change.get(change)


def _make_again(store: Store, entry: Entry, change: str, source: str, reason: str) -> Entry | None:
    taken = _taken_back(store, entry, change)
    if taken is None:
        return None
    again = _REDOING + change
    for link in store.links(entry.uid):
        if link.fields.get("change") == change:
            uid, fields = derived_uid(link.uid, again), link.fields | {"change": again}
            store.link(replace(link, uid=uid, fields=fields, valid_from=now(), valid_until=None))
    revision = Revision(
        taken.content, change=again, source=source, reason=f"redo: {reason}" if reason else "redo"
    )
    return store.revise(entry.uid, replace(revision, anchors=taken.anchors))


def _entries_of(store: Store, change: str) -> list[int]:
    query = "SELECT DISTINCT entry FROM revisions WHERE change = ? AND branch = ? ORDER BY entry"
    return [number for (number,) in store.db.execute(query, (change, store.branch))]


def _take_back(store: Store, entry: Entry, change: str, source: str, reason: str) -> Entry | None:
    revisions = store.revisions(entry.uid)
    if any(each.change == _UNDOING + change for each in revisions):
        return None
    if is_contested(store, entry):
        raise Misuse(
            f"Entry {entry.id} was edited twice: choose with `cortex confirm {entry.id} --revision …`."
        )
    if _last_standing(store, entry.id) != change:
        raise Misuse(
            f"Entry {entry.id} has changed again since, so nothing was undone: undo that entry first."
        )
    made = [each for each in revisions if each.change == change]
    parents = {parent for each in made for parent in each.parents}
    earlier = tips([each for each in revisions if each.uid in parents and each.change != change])
    before = (
        earlier[-1] if earlier else replace(entry.head, content=replace(entry.content, status="retracted"))
    )
    for link in store.links(entry.uid):
        if link.fields.get("change") == change:
            store.link(replace(link, valid_until=now()))
    reason = f"undo: {reason}" if reason else "undo"
    revision = Revision(before.content, change=_UNDOING + change, source=source, reason=reason)
    return store.revise(entry.uid, replace(revision, anchors=before.anchors))

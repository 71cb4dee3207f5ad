"""The changes that were made to a store, and taking one back."""

from dataclasses import dataclass, replace

from ..core.errors import Misuse
from . import overlay
from .entries import Entry, Revision, now
from .kinds import GOVERNED, OVERHEARD, PREFS, TEAM
from .knowledge import Knowledge, is_contested
from .reconciling import MERGE
from .store import Store, tips

_UNDOING = "undo-"  # and the change that it took back, as the id of a change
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

"""The knowledge view: a page of entries, one entry with its history and links, and editing it."""

import re
from dataclasses import asdict, replace

from ...core.errors import Misuse
from ...core.operations import Data, Param, operation
from ...memory import importance, links, ties
from ...memory.entries import Entry, now
from ...memory.kinds import DECIDING_KINDS, KINDS, STATUSES
from ...memory.knowledge import Knowledge
from ...memory.search import Query
from ...memory.store import Where
from ..context import Context
from ..memory import binding, history, record
from ..memory.serving import ID, find, served
from .shared import OFFSET, PAGE_SIZE, as_json, brief

_LISTED_KINDS = tuple(name for name in KINDS if name not in ("turn", "session"))  # chats would bury the rest
_AN_ID = re.compile(r"^#(\d{1,18})$")
_MOST_HITS = 4 * PAGE_SIZE
_MOST_REVISIONS = 50
_MOST_LINKS = 100


def stale_ids(context: Context, knowledge: Knowledge) -> set[int]:
    """The active entries whose code has changed."""
    tied = [pair for store in knowledge.stores() for pair in ties.entries_by_anchor(store).items()]
    if not tied:
        return set()
    drifted = context.from_anchors(lambda code: [ids for anchor, ids in tied if code.drift_of(anchor)])
    return {number for ids in drifted or () for number in ids}


def _searched(context: Context, knowledge: Knowledge, query: Query, scope: str | None) -> list[Entry]:
    """`#12` is that entry, whatever the filters, and then the entries with those words."""
    named = [int(number) for number in _AN_ID.findall(query.text.strip())]
    found = list(filter(None, map(knowledge.with_id, named)))
    hits = find(context, knowledge, query, scope).hits
    if len(hits) == query.limit:
        context.notes.append(f"These are the best {query.limit}: add a word or a filter to reach others.")
    return found + [hit.entry for hit in hits if hit.entry not in found]


@operation(
    as_json,
    query=Param("Words, or #ID. Without it the last written come first"),
    kind=Param("Default: all but chats", choices=tuple(KINDS)),
    status=Param(choices=(*STATUSES, "any")),
    source=Param(),
    scope=Param(choices=("project", "personal")),
    stale=Param("Only those whose code has changed", "boolean"),
    offset=OFFSET,
)
def view_entries(
    context: Context,
    query: str = "",
    kind: str = "",
    status: str = "active",
    source: str = "",
    scope: str | None = None,
    stale: bool = False,
    offset: int = 0,
) -> Data:
    """A page of entries, and how many there are of each kind."""
    where = Where(
        kinds=(kind,) if kind else _LISTED_KINDS,
        statuses=() if status == "any" else (status,),
        sources=(source,) if source else (),
    )
    end = offset + PAGE_SIZE

    def answer(knowledge: Knowledge) -> Data:
        stores = knowledge.stores(scope)
        counts = [store.counts(replace(where, kinds=())) for store in stores]
        kinds = {name: sum(each.get(name, 0) for each in counts) for name in KINDS}
        drifted = stale_ids(context, knowledge) if stale else set()
        if query:
            found = _searched(context, knowledge, Query(query, where, _MOST_HITS), scope)
            found = [each for each in found if not stale or each.id in drifted]
            total, page = len(found), found[offset:end]
        elif stale:
            ids = [each.id for store in stores for each in store.headings(where) if each.id in drifted]
            total = len(ids)
            page = [each for store in stores for each in store.entries_by_id(ids[offset:end])]
        else:
            total = sum(kinds[name] for name in where.kinds)
            page = knowledge.newest(where, min(end, total), scope)[offset:]
        rows = [
            brief(entry) | {flag: bool(row[flag]) for flag in ("stale", "disputed", "contested", "alike")}
            for entry, row in zip(page, served(context, knowledge, page), strict=True)
        ]
        return {"entries": rows, "total": total, "offset": offset, "page_size": PAGE_SIZE, "kinds": kinds}

    return context.from_knowledge(answer)


@operation(as_json)
def view_kinds(_context: Context) -> Data:
    """The fields of each kind of entry."""
    return {"kinds": {name: asdict(kind) for name, kind in KINDS.items()}}


@operation(as_json, id=ID)
def view_entry(context: Context, id: int) -> Data:
    """An entry with its revisions and links. Looking at it here does not count as serving it."""

    def answer(knowledge: Knowledge) -> Data:
        store, entry = knowledge.entry(id)
        linked = [
            brief(other) | {"relation": link.type, "is_outgoing": link.source == entry.uid}
            for link in links.touching(knowledge, entry.uid, now())[:_MOST_LINKS]
            if (other := knowledge.with_uid(link.other_end(entry.uid)))
        ]
        return {
            "entry": served(context, knowledge, [entry])[0],
            "is_personal": store.is_personal,
            "links": linked,
            "reads": importance.accesses(store, id).count,
        }

    past = history.history.run(context, id, _MOST_REVISIONS)
    return context.from_knowledge(answer) | {"revisions": past["revisions"], "revision_count": past["count"]}


@operation(
    record.render_saved,
    writes=True,
    id=ID,
    changes=Param("The new text of each field; an empty one is removed", "object", required=True),
    reason=record.REASON,
    seen=Param("Its `updated_at` when the editing began"),
)
def edit_entry(context: Context, id: int, changes: Data, reason: str = "edited", seen: str = "") -> Data:
    """Change what an entry says. Unlike `update`, it reaches every field of the entry's kind."""

    def answer(knowledge: Knowledge) -> Data:
        _, entry = knowledge.entry(id)
        kind = entry.content.kind
        editable = ("title", *KINDS[kind].fields, "body", "tags")
        editable += ("contracts",) if kind in DECIDING_KINDS else ()
        for name in changes.keys() - editable:
            raise Misuse(f"A {kind} has no `{name[:40]}` to edit: change any of {', '.join(editable)}.")
        checked = binding.with_contracts_checked(context, changes)
        if seen and seen != entry.head.recorded_at:
            context.notes.append("Another changed it while you edited: its history shows what you replaced.")
        return record.saved_data(knowledge.update(id, checked, context.source, reason), changes)

    return context.from_knowledge(answer)

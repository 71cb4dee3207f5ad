"""What waits for the user, each with the command that settles it."""

from dataclasses import dataclass

from .. import walls
from ..entries import Entry
from ..knowledge import Knowledge, is_contested
from ..store import CONCURRENT, Store, Where
from . import disputes, pairs, skills


@dataclass(frozen=True)
class Matter:
    topic: str  # proposal, skill, dispute, contested, pair or wall
    entry: Entry
    why: str
    command: str
    other: Entry | None = None  # of a pair


def awaiting(knowledge: Knowledge) -> list[Matter]:
    return [matter for store in knowledge.stores() for matter in _in(store)]


def open_questions(store: Store) -> list[Entry]:
    return [
        each
        for each in store.entries(Where(("question",)))
        if "cue" in each.content.fields and "verdict" not in each.content.fields
    ]


def _in(store: Store) -> list[Matter]:
    matters = [_proposal(each) for each in store.entries(Where(statuses=("staged",)))]
    matters += [
        Matter("skill", e, "on trial", f"cortex skill-approve {e.id}, or skill-reject {e.id}")
        for e in skills.on_trial(store)
    ]
    for entry, link in disputes.open_disputes(store):
        why = f"disputed, as {link.fields.get('reason', 'it was before its import')}"
        matters.append(
            Matter("dispute", entry, why, f"cortex settle-dispute {entry.id} holds|wrong --fact …")
        )
    for link in store.open_links(CONCURRENT):
        if (
            link.source == link.target
            and (edited := store.with_uid(link.source))
            and is_contested(store, edited)
        ):
            matters.append(Matter("contested", edited, "edited twice", f"cortex history {edited.id}"))
    for pair in pairs.open_pairs(store):
        command = f"cortex resolve-pair {pair.new.id} {pair.old.id} {'|'.join(pairs.VERDICTS)}"
        matters.append(Matter("pair", pair.new, f"much like #{pair.old.id}", command, pair.old))
    due = (wall for wall in store.entries(Where(("wall",))) if walls.is_due(wall.content))
    return matters + [Matter("wall", e, "due for a revisit", f"cortex walls show {e.id}") for e in due]


def _proposal(entry: Entry) -> Matter:
    number, content = entry.id, entry.content
    why = f"staged, as {entry.head.reason}" if entry.head.reason else "proposed"
    if content.kind == "skill":
        return Matter("skill", entry, why, f"cortex skill-approve {number}, or skill-reject {number}")
    lacking = " --correct …" if content.kind == "trap" and "correct" not in content.fields else ""
    return Matter("proposal", entry, why, f"cortex crystallize {number}{lacking}, or dismiss {number}")

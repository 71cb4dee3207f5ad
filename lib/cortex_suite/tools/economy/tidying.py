"""Tidying the store: duplicates, skills that have lapsed, and what repeats."""

from collections import defaultdict
from contextlib import closing

from ...core.budget import counted
from ...core.operations import Data, Param, operation
from ...memory.entries import Entry, new_uid
from ...memory.kinds import LESSONS
from ...memory.knowledge import Knowledge, supersede
from ...memory.store import Store, Where
from ...watch import consolidation
from ...watch.activity import Activity
from ...watch.economy import originals
from ..context import Context
from ..observations import finding


def _render_consolidated(data: Data, room: int) -> str:
    lines = [finding.render_groups(data, room)] if data["groups"] or "entriesAfter" not in data else []
    if "entriesAfter" in data:
        done = "{duplicatesRemoved:,} duplicates superseded, {decayedRemoved:,} skills lapsed".format(**data)
        lines.insert(
            0,
            f"{counted(data['entriesAfter'], 'entry')}: {done}, {data['proposed']:,} proposed.",
        )
    return "\n".join(lines)


@operation(_render_consolidated, writes=True, project=Param(), topic_key=Param())
def consolidate(context: Context, project: str | None = None, topic_key: str = "") -> Data:
    """Supersede duplicates and propose from what repeats. Given a project, only list who shares a key."""

    def answer(knowledge: Knowledge) -> Data:
        data = finding.sharing_a_key(knowledge, project, topic_key)
        return data if project or topic_key else data | _tidy(context, knowledge)

    return context.from_knowledge(answer)


def _alike_in(store: Store) -> list[list[Entry]]:
    alike = defaultdict(list)
    for entry in store.entries(Where(LESSONS)):
        said = entry.content
        alike[repr((said.kind, said.project, said.key, said.texts(), said.fields))].append(entry)
    return list(alike.values())


def _tidy(context: Context, knowledge: Knowledge) -> Data:
    before = knowledge.counts(Where(LESSONS)).total()
    duplicates, change = 0, new_uid()  # one, so that one undo takes it all back
    for store in knowledge.stores():
        with knowledge.writing(store):
            for first, *others in _alike_in(store):
                for other in others:
                    supersede(store, other, first, context.source, "duplicate", change)
                duplicates += len(others)
    with closing(Activity(knowledge.workspace)) as activity:
        proposed, lapsed = (
            consolidation.consolidate(knowledge, activity) if knowledge.stores("project") else ([], [])
        )
    originals.remove_old(knowledge.workspace)
    after = before - duplicates - len(lapsed)
    return {
        "entriesBefore": before,
        "entriesAfter": after,
        "duplicatesRemoved": duplicates,
        "decayedRemoved": len(lapsed),
        "compressionRatio": round(after / before, 4) if before else 1,
        "proposed": len(proposed),
    }

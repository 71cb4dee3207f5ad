"""The review inbox, and the summary that every view shows beside it."""

from collections import Counter
from pathlib import Path

from ...core.operations import Data, operation
from ...memory.curation import audit, review
from ...memory.curation.review import Matter
from ...memory.knowledge import Knowledge
from ..context import Context
from ..memory.serving import served
from .shared import as_json

_MOST_OF_A_TOPIC = 20  # the next ones move up as these are settled


def _waiting(knowledge: Knowledge) -> list[Matter]:
    stores = knowledge.stores("project")
    return [
        *(Matter("audit", entry, "", "") for store in stores for entry in audit.sample(store)),
        *review.awaiting(knowledge),
        *(Matter("challenge", entry, "", "") for store in stores for entry in review.open_questions(store)),
    ]


@operation(as_json)
def view_summary(context: Context) -> Data:
    """The workspace, and how much awaits review in it."""

    def answer(knowledge: Knowledge) -> Data:
        return {
            "workspace": Path(knowledge.workspace.root).name,
            "branch": next((store.branch for store in knowledge.stores("project")), None),
            "waiting": len(_waiting(knowledge)),
        }

    return context.from_knowledge(answer)


@operation(as_json)
def view_review(context: Context) -> Data:
    """The first matters of each topic that await the user, and how many there are in all."""

    def answer(knowledge: Knowledge) -> Data:
        counts, shown = Counter[str](), []
        for matter in _waiting(knowledge):
            counts[matter.topic] += 1
            if counts[matter.topic] <= _MOST_OF_A_TOPIC:
                shown.append(matter)
        entries = {entry.id: entry for each in shown for entry in (each.entry, each.other) if entry}
        rows = dict(zip(entries, served(context, knowledge, entries.values()), strict=True))
        return {
            "matters": [
                {
                    "topic": each.topic,
                    "why": each.why,
                    "entry": rows[each.entry.id],
                    "other": each.other and rows[each.other.id],
                }
                for each in shown
            ],
            "counts": counts,
            "auto_commit": all(map(audit.commits_automatically, knowledge.stores("project"))),
        }

    return context.from_knowledge(answer)

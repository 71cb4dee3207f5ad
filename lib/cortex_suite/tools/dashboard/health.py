"""The stores' health: what they hold, whether it is whole and current, and their backups."""

import os

from ...core.operations import Data, operation
from ...memory import backups
from ...memory.entries import timestamp
from ...memory.kinds import STATUSES
from ...memory.knowledge import Knowledge
from ...memory.store import Store, Where
from ..context import Context
from ..cxlink import compaction, healing
from ..memory import upkeep
from .entries import stale_ids
from .shared import as_json

_MOST_BACKUPS = 10
_MOST_ISSUES = 10
_AUDITED_REVISIONS = 1_000_000


def _backups(store: Store) -> list[Data]:
    return [
        {
            "at": timestamp(copy.stat().st_mtime),
            "bytes": copy.stat().st_size,
            "is_personal": store.is_personal,
        }
        for copy in backups.copies_of(store.path)[-_MOST_BACKUPS:]
    ]


@operation(as_json)
def view_health(context: Context) -> Data:
    """Counts, stale and damaged entries, compression, self-healing and backups."""

    def answer(knowledge: Knowledge) -> Data:
        stores = knowledge.stores()
        by_status = {status: knowledge.counts(Where(statuses=(status,))) for status in STATUSES}
        copies = [copy for store in stores for copy in _backups(store)]
        return {
            "kinds": by_status["active"],
            "statuses": {status: counts.total() for status, counts in by_status.items()},
            "bytes": sum(os.path.getsize(store.path) for store in stores),
            "stale": len(stale_ids(context, knowledge)),
            "audit": compaction.audit(knowledge, "", _AUDITED_REVISIONS, _MOST_ISSUES),
            "backups": sorted(copies, key=lambda copy: copy["at"], reverse=True)[:_MOST_BACKUPS],
        }

    figures = compaction.cortexa_compaction_dashboard.run(context, persistSnapshot=False)["dashboard"]
    return context.from_knowledge(answer) | {
        "compaction": figures["current"],
        "trend": figures["trend"]["global"],
        "healing": healing.cortexa_self_heal_status.run(context)["status"],
    }


@operation(upkeep.backup.render, writes=True)
def back_up(context: Context) -> Data:
    """Copy the store beside its daily copies. Unlike the command, it takes no path to write to."""
    return upkeep.backup.run(context)

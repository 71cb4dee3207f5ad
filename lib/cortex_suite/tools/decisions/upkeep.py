"""The state of decision memory: its counts, a report that can be shared, and starting the gate anew."""

import json
import platform
import sqlite3
from collections import Counter
from contextlib import closing
from pathlib import Path

from ... import __version__
from ...core import database, git, switches, workspace
from ...core.errors import Misuse
from ...core.operations import Data, Param, operation, to_json
from ...memory.entries import now
from ...memory.kinds import DECIDING_KINDS, GOVERNED, OVERHEARD, TEAM
from ...memory.knowledge import Knowledge
from ...memory.store import Where
from ...reports import liveness
from ...watch.activity import Activity
from ...watch.decisions import gate, recording
from ..context import Context
from . import checking

_ORIGINS = (*OVERHEARD, GOVERNED, "marker", TEAM)


def _counts(context: Context, knowledge: Knowledge) -> Data:
    served = knowledge.entries(Where(DECIDING_KINDS))
    return {
        "enabled": switches.is_on(context.workspace, "decisions"),
        "totalCount": len(served),
        "byOrigin": dict(
            Counter(each.head.source if each.head.source in _ORIGINS else "recorded" for each in served)
        ),
        "contracts": sum(len(checking.listed(each, "contracts")) for each in served),
        "hidden": len(knowledge.entries(Where(("decision",), statuses=("archived",), sources=OVERHEARD))),
        "gateThreshold": gate.THRESHOLD,
    }


def _render_status(data: Data, _room: int) -> str:
    origins = ", ".join(f"{name} {count:,}" for name, count in data["byOrigin"].items())
    lines = [
        f"Decisions and rules: {data['totalCount']:,}" + (f" ({origins})" if origins else ""),
        f"Contracts: {data['contracts']:,}",
        f"Hidden as noise: {data['hidden']:,} (`cortex recall --include-archived` finds them)",
    ]
    return "\n".join(lines if data["enabled"] else ["Decision memory is off.", *lines])


@operation(_render_status)
def decision_status(context: Context) -> Data:
    """Count the decisions, their contracts, and what the gate has hidden."""
    return context.from_knowledge(lambda knowledge: _counts(context, knowledge))


@operation(lambda data, _room: json.dumps(data, indent=1))
def debug(context: Context) -> Data:
    """Print a report for a bug: versions and counts, with no text, name or path of yours."""

    def answer(knowledge: Knowledge) -> Data:
        stores = [
            {"personal": each.is_personal, "format": database.version_of(each.db), "entries": each.counts()}
            for each in knowledge.stores()
        ]
        return {"stores": stores, "decisions": _counts(context, knowledge)}

    with closing(Activity(context.workspace)) as activity:
        fired = {each.name: each.count for each in liveness.mechanisms(activity) if each.count}
    known = context.from_knowledge(answer)
    return {
        "version": __version__,
        "python": platform.python_version(),
        "sqlite": sqlite3.sqlite_version,
        "system": platform.system(),
        "git": git.top_level(context.workspace.root) is not None,
        "fired": fired,
        "stores": known["stores"],
        "decisions": known["decisions"],
        "warnings": len(known["notes"]),  # their words name paths
    }


@operation(
    lambda data, _room: (
        f"Scored anew: {data['changed']:,} changed. The report from before is {data['report']}."
    ),
    yes=Param("Go ahead", "boolean"),
)
def reset(context: Context, yes: bool = False) -> Data:
    """Discard the gate's verdicts and score again. Entries, documents, arcs and cursors all stay."""
    if not yes:
        raise Misuse(
            "This scores every overheard decision again, and removes nothing. Pass --yes to go ahead."
        )
    report = Path(workspace.user_folder(), "reports", f"reset-{now().replace(':', '')}.json")
    report.parent.mkdir(parents=True, exist_ok=True)
    report.write_text(to_json(debug.run(context)), "utf-8")

    def answer(knowledge: Knowledge) -> Data:
        changed = 0
        for store in knowledge.stores("project"):
            with knowledge.writing(store):
                changed += recording.score_anew(store)
        return {"changed": changed, "report": str(report)}

    return context.from_knowledge(answer)

"""Whether any of it helps: the scoreboard, which mechanisms have run, and the weekly digest."""

import time
from collections import Counter
from contextlib import closing
from dataclasses import asdict
from pathlib import Path

from ...core.budget import counted
from ...core.operations import Data, Param, operation
from ...hosts import transcripts
from ...install.edits import Edit
from ...memory import ledger
from ...memory.curation import audit
from ...memory.entries import now, timestamp
from ...memory.knowledge import Knowledge
from ...reports import liveness, scoreboard
from ...watch import stop
from ...watch.activity import KEPT_SECONDS, Activity
from ..context import Context
from ..memory import session

DIGEST = "loop-digest.md"
_DAY = 86400
_MOST_CHANGES = 1000


def _shown(value: float | None, unit: str) -> str:
    if value is None:
        return "-"
    return f"{value:.0%}" if unit == "share" else f"{value:,.0f}"


def _render_scoreboard(data: Data, _room: int) -> str:
    rows = [("", f"last {data['window_days']} days", "before", "")]
    rows += [
        (e["name"], _shown(e["now"], e["unit"]), _shown(e["before"], e["unit"]), e["basis"])
        for e in data["figures"]
    ]
    width = max(len(row[0]) for row in rows)
    return "\n".join(
        f"{name:{width}}  {now:>13}  {before:>13}  {basis}".rstrip() for name, now, before, basis in rows
    )


@operation(
    _render_scoreboard,
    window_days=Param(type="integer", maximum=KEPT_SECONDS // _DAY),
    no_tokens=Param("Leave out the token bill", "boolean"),
)
def scoreboard_(context: Context, window_days: int = 14, no_tokens: bool = False) -> Data:
    """Compare the last two weeks with the two before. Each figure says how it is known."""
    with closing(Activity(context.workspace)) as activity:
        paths = {*activity.marks(stop.CURSOR), *transcripts.of_workspace(context.workspace.root)}
        figures = scoreboard.figures(activity, sorted(paths), window_days * _DAY, with_tokens=not no_tokens)
    is_partial = 2 * window_days * _DAY > KEPT_SECONDS
    notes = (
        [f"What hooks saw is kept for {KEPT_SECONDS // _DAY} days, so `before` is partial."]
        if is_partial
        else []
    )
    return {"window_days": window_days, "figures": [asdict(each) for each in figures], "notes": notes}


def _age(seconds: float) -> str:
    unit, size = next(
        ((unit, size) for unit, size in (("d", _DAY), ("h", 3600), ("m", 60)) if seconds >= size), ("s", 1)
    )
    return f"{max(0, seconds) // size:.0f}{unit} ago"


def _render_fired(data: Data, _room: int) -> str:
    width = max(len(each["name"]) for each in data["mechanisms"])
    return "\n".join(
        f"{each['name']:{width}}  {each['state']:5}"
        + (f"  {each['count']:>7,}  {_age(time.time() - each['last_at'])}" if each["count"] else "")
        for each in data["mechanisms"]
    )


@operation(_render_fired)
def fired(context: Context) -> Data:
    """Show whether each hook and mechanism has run."""
    with closing(Activity(context.workspace)) as activity:
        return {"mechanisms": [asdict(each) for each in liveness.mechanisms(activity)]}


@operation(lambda data, _room: f"{data['text']}\nWritten to {data['file']}.", writes=True)
def loop_digest(context: Context) -> Data:
    """Write the week's digest for the user: what changed, and what awaits review."""

    def answer(knowledge: Knowledge) -> Data:
        store, week_ago = knowledge.store(), timestamp(time.time() - 7 * _DAY)
        by_source = Counter[str]()
        for change in ledger.changes(store, _MOST_CHANGES):
            by_source[change.source] += len(change.entries) if change.recorded_at > week_ago else 0
        changed = (
            ", ".join(f"{count:,} by {source}" for source, count in (+by_source).most_common()) or "none"
        )
        lines = [
            f"# Knowledge, the week to {now()[:10]}\n",
            f"Entries changed: {changed}.",
            f"Auto-commit is {'on' if audit.commits_automatically(store) else 'off'}.",
        ]
        if sample := audit.sample(store):
            lines.append(f"To grade with `cortex knowledge audit`: {counted(len(sample), 'entry')}.")
        for line in session.waiting_lines(session.waiting_data(knowledge)):
            lines.append(f"- {line}" if line.startswith("#") else f"\n## {line}\n")
        text, root = "\n".join(lines) + "\n", Path(knowledge.workspace.root)
        Edit(Path(knowledge.workspace.folder, DIGEST), lambda _old: text).apply(within=root, dry_run=False)
        return {"text": text, "file": f".cortex/{DIGEST}"}

    return context.from_knowledge(answer)

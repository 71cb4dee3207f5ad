"""Ending a piece of work: its markers, what repeats, and what awaits the user."""

from contextlib import closing

from ...core.budget import counted, fit
from ...core.operations import Data, Param, operation
from ...memory.curation.gates import AUTO_COMMIT_IS_OFF, Outcome
from ...memory.entries import new_uid
from ...memory.knowledge import Knowledge, restate
from ...memory.secrets import masked
from ...memory.store import Where
from ...reports.scoreboard import OUTCOME
from ...watch import capture, consolidation
from ...watch.activity import Activity
from ..context import Context
from ..memory import session
from ..memory.serving import entry_data, entry_line, one_line

_OUTCOMES = ("build_pass", "build_fail", "test_fail", "review_findings", "research_only")
_REASON_CHARS = 300


def outcome_data(outcome: Outcome) -> Data:
    return {
        "outcome": outcome.what,
        "title": masked(outcome.title),
        "id": outcome.entry and outcome.entry.id,
        "reason": outcome.reason,
        "paired_with": outcome.paired_with and outcome.paired_with.id,
    }


def outcome_line(marker: Data) -> str:
    line = f"{marker['outcome']} {entry_line(marker) if marker['id'] else one_line(marker['title'])}"
    if marker["paired_with"]:
        return f"{line} (much like #{marker['paired_with']}: call resolve_pair)"
    return f"{line} ({one_line(marker['reason'], _REASON_CHARS)})" if marker["reason"] else line


def _markers(context: Context, knowledge: Knowledge, activity: Activity, text: str) -> list[Data]:
    offers = list(capture.offers_in(text, "marker", context.session or ""))
    return [outcome_data(each) for each in capture.commit(knowledge, offers, activity)] if offers else []


def render_markers(data: Data, room: int) -> str:
    nothing = "No marker found. Stop and compaction take those in your replies by themselves."
    return fit([*map(outcome_line, data["markers"])], room, "markers") or nothing


@operation(render_markers, writes=True, text=Param("Text with [CORTEX-…] markers", any_length=True))
def flush_knowledge_markers(context: Context, text: str = "") -> Data:
    """Record these markers now."""
    with closing(Activity(context.workspace)) as activity:
        return context.from_knowledge(
            lambda knowledge: {"markers": _markers(context, knowledge, activity, text)}
        )


def _consolidated(knowledge: Knowledge, activity: Activity, *, if_stale: bool) -> Data:
    is_due = consolidation.is_due(activity) or not if_stale
    proposed, lapsed = consolidation.consolidate(knowledge, activity) if is_due else ([], [])
    return {
        "consolidated": is_due,
        "proposed": [*map(entry_data, proposed)],
        "lapsed": [*map(entry_data, lapsed)],
    }


def _approve_staged(knowledge: Knowledge, source: str) -> list[int]:
    """Only those that wait because auto-commit is off. A doubted one needs a look of its own."""
    store, change = knowledge.store(), new_uid()
    with knowledge.writing(store):
        staged = store.entries(Where(statuses=("staged",), sources=("marker",)))
        waiting = [each for each in staged if each.head.reason == AUTO_COMMIT_IS_OFF]
        return [restate(store, each, source, "approved", change, status="active").id for each in waiting]


def _render_closeout(data: Data, room: int) -> str:
    lines = [f"Closed as {data['outcome_type']}.", *map(outcome_line, data["markers"])]
    if data["approved"]:
        lines.append(f"Committed {counted(len(data['approved']), 'staged marker')}.")
    lines += [f"lapsed {entry_line(each)}" for each in data["lapsed"]]
    return fit([*lines, *session.waiting_lines(data)], room, "lines", "run `cortex review`")


@operation(
    _render_closeout,
    writes=True,
    outcome_type=Param(required=True, choices=_OUTCOMES),
    markers_text=Param("Markers that are not in your replies", any_length=True),
    inline_approve=Param(
        "Only once the user has typed KNOWLEDGE COMMITTED: commits the staged markers", "boolean"
    ),
    error_text=Param("Accepted; failures are observed", any_length=True, listed=False),
    diff_symbols=Param("Accepted; changes are observed", "array", listed=False),
)
def closeout_session(
    context: Context,
    outcome_type: str,
    markers_text: str = "",
    inline_approve: bool = False,
    **_observed: object,
) -> Data:
    """End a piece of work: record its markers, and get what to show the user for review."""

    def answer(knowledge: Knowledge) -> Data:
        knowledge.store()  # which makes the workspace, if this is its first write
        with closing(Activity(knowledge.workspace)) as activity:
            activity.record(OUTCOME, context.session or "", outcome_type)
            data: Data = {
                "outcome_type": outcome_type,
                "markers": _markers(context, knowledge, activity, markers_text),
            }
            data["approved"] = _approve_staged(knowledge, context.source) if inline_approve else []
            return data | _consolidated(knowledge, activity, if_stale=True) | session.waiting_data(knowledge)

    return context.from_knowledge(answer)


def _render_consolidated(data: Data, _room: int) -> str:
    if not data["consolidated"]:
        return "It ran less than 8 hours ago."
    lines = [
        f"{what} {each['kind']} {entry_line(each)}" for what in ("proposed", "lapsed") for each in data[what]
    ]
    return "\n".join(lines) or "Nothing new repeats."


@operation(_render_consolidated, if_stale=Param("Only if it has not run for 8 hours", "boolean"))
def propose(context: Context, if_stale: bool = False) -> Data:
    """Propose traps and skills from what repeats across sessions."""
    with closing(Activity(context.workspace)) as activity:
        return context.from_knowledge(lambda knowledge: _consolidated(knowledge, activity, if_stale=if_stale))

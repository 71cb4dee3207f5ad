"""Self-healing: one run repairs, compacts if its gates allow, consolidates, and makes the day's backup."""

import contextlib
import time
from collections.abc import Callable

from ...core.budget import clip, counted
from ...core.errors import Failure
from ...core.operations import Data, Operation, Param, operation
from ...memory import backups
from ...memory.compaction import survey
from ...memory.compaction.gates import Settings
from ...memory.compaction.repair import repair
from ...memory.entries import new_uid
from ...memory.knowledge import Knowledge
from ...memory.secrets import masked
from ...reports import healing
from ...watch import consolidation
from ...watch.activity import Activity
from ..context import Context
from . import compaction

_REASON_CHARS = 512
_WINDOW = "  last {windowMinutes} min: {applied} applied, {dryRunOnly} dry, {skipped} skipped, {error} failed"
listeners: list[Callable[[Data], None]] = []  # each is told of every run in this process


def heal(context: Context, trigger: str, reason: str = "", *, dry_run: bool = False) -> Data:
    """The report of one run. Whatever stops it is in the report, unless that is a bad setting."""
    settings, started = Settings.configured(), time.monotonic()
    report: Data = {
        "runId": new_uid(),
        "trigger": trigger,
        "reason": clip(masked(reason), _REASON_CHARS),
        "dryRunOnly": dry_run,
        "startedAt": healing.now_ms(),
        "outcome": healing.SKIPPED,
        "decision": _decision(["another run is under way"]),
        "audit": None,
        "dryRunBackfill": None,
    }
    try:
        with healing.role(context.workspace, healing.RUNNING) as is_ours:
            if is_ours:
                report |= context.from_knowledge(lambda known: _steps(known, settings, dry_run=dry_run))
    except Exception as error:  # a run that nobody watches must leave a record, and lengthen the interval
        cause = str(error) if isinstance(error, Failure) else repr(error)
        report |= {"outcome": healing.ERROR, "error": cause, "decision": _decision(["the run failed"])}
    report.pop("notes", None)  # they are about the files that feed the store, and come with any other answer
    report["durationMs"] = round((time.monotonic() - started) * 1000)
    healing.record_run(context.workspace, _without_words(report), settings)
    for listener in tuple(listeners):
        listener(report)
    return report


def _steps(knowledge: Knowledge, settings: Settings, *, dry_run: bool) -> Data:
    if not knowledge.stores():
        return {"decision": _decision(["nothing has been recorded here"])}
    project = settings.projectId
    audit = compaction.audit(knowledge, project, settings.auditLimit, settings.auditMaxIssues)
    repairs = _repair(knowledge, apply=not dry_run)
    planned = compaction.backfill(knowledge, project, settings.backfillLimit, dry_run=True)
    objections = settings.objections(
        len(repairs["lost"]),
        audit["compactionOpportunityRate"],
        planned["compacted"],
        time.localtime().tm_hour,
    )
    limit = min(planned["compacted"], settings.maxApplyRows)
    decision = _decision(["only a dry run was asked for"] * dry_run + objections, limit)
    report = {"decision": decision, "audit": audit, "dryRunBackfill": planned, "repair": repairs}
    if decision["allowApply"]:
        report["applyBackfill"] = compaction.backfill(knowledge, project, limit, dry_run=False)
    if not dry_run:
        report |= _look_after(knowledge)
    has_applied = decision["allowApply"] or (repairs["found"] and not dry_run)
    return report | {"outcome": healing.APPLIED if has_applied else healing.DRY_RUN_ONLY}


def _decision(objections: list[str], limit: int = 0) -> Data:
    return {"allowApply": not objections, "applyLimit": 0 if objections else limit, "reasons": objections}


def _repair(knowledge: Knowledge, *, apply: bool) -> Data:
    """The entry of each damaged revision whose text was `found`, and of each whose text is `lost`."""
    repairs: Data = {"found": [], "lost": []}
    for store in knowledge.stores():
        found, lost = repair(store, apply=apply)
        repairs["found"] += [each.entry_id for each in found]
        repairs["lost"] += [each.entry_id for each in lost]
    return repairs


def _look_after(knowledge: Knowledge) -> Data:
    with contextlib.closing(Activity(knowledge.workspace)) as activity:
        is_due = knowledge.stores("project") and consolidation.is_due(activity)
        proposed, _ = consolidation.consolidate(knowledge, activity) if is_due else ([], [])
    tallies = survey.tallies(knowledge.stores())
    compaction.keep_trend(knowledge, tallies, compaction.TRENDED_PROJECTS, compaction.RETENTION_DAYS)
    return {
        "proposed": [each.id for each in proposed],
        "backups": [str(backups.make_daily(store)) for store in knowledge.stores()],
    }


def _without_words(report: Data) -> Data:
    """History names no entry's words, which a hard delete would leave behind."""
    audit = report["audit"] and report["audit"] | {"issueSamples": []}
    return report | {"audit": audit}


def _ids(entry_ids: list[int]) -> str:
    return ", ".join(f"#{number}" for number in sorted(set(entry_ids)))


def _render_report(data: Data, _room: int) -> str:
    report = data["report"]
    reasons = "; ".join(report["decision"]["reasons"])
    if report["outcome"] == healing.ERROR:
        return f"It failed: {report['error']}"
    if report["outcome"] == healing.SKIPPED:
        return f"Skipped: {reasons}."
    found, lost = report["repair"]["found"], report["repair"]["lost"]
    lines = [] if found or lost else ["No body is damaged."]
    if found:
        lines.append(f"{'Would repair' if report['dryRunOnly'] else 'Repaired'} {_ids(found)}.")
    if lost:
        lines.append(
            f"No backup has the text of {_ids(lost)}. "
            "Record what you know of it anew; then `cortex delete ID --hard-delete`."
        )
    if "applyBackfill" in report:
        lines.append(compaction.backfill_line(report["applyBackfill"]))
    elif waiting := report["dryRunBackfill"]["compacted"]:
        lines.append(f"Left {counted(waiting, 'body')} uncompressed: {reasons}.")
    if report.get("proposed"):
        lines.append(f"Proposed {_ids(report['proposed'])}: see `cortex review`.")
    return "\n".join([*lines, *(f"Backed up to {path}." for path in report.get("backups", ()))])


@operation(
    _render_report,
    writes=True,
    reason=Param("Kept with the run"),
    dryRunOnly=Param("Only say what would be done", "boolean"),
)
def cortexa_self_heal_trigger(context: Context, reason: str = "", dryRunOnly: bool = False) -> Data:
    """Repair damaged bodies from the backups. It also compacts if the gates allow, and makes a backup."""
    return {"report": heal(context, "manual", reason, dry_run=dryRunOnly)}


def _clock(milliseconds: int) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(milliseconds / 1000))


def _render_status(data: Data, _room: int) -> str:
    status = data["status"]
    if status["running"]:
        lines = ["A run is under way."]
    elif status["nextRunAt"]:
        lines = [f"The next run is at {_clock(status['nextRunAt'])}."]
    else:
        lines = ["No run is scheduled: start the daemon with CORTEXA_SELF_HEAL_ENABLED=true."]
    if last := status["lastRun"]:
        runs, cause = counted(status["runCount"], "run"), last.get("error", "")
        lines.append(f"{runs}. The last, at {_clock(last['startedAt'])}: {last['outcome']}. {cause}".rstrip())
    lines += [_WINDOW.format(**window) for window in status["slo"]["windows"] if window["total"]]
    return "\n".join(lines)


@operation(_render_status)
def cortexa_self_heal_status(context: Context) -> Data:
    """Whether self-healing is scheduled, and how its runs have gone."""
    return {"status": healing.status(context.workspace)}


ROUTES: dict[str, Operation] = {
    "/cxlink/compaction/self-heal/status": cortexa_self_heal_status,
    "/cxlink/compaction/self-heal/trigger": cortexa_self_heal_trigger,
}

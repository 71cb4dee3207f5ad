"""CX-LINK's figures on compaction. A row is a revision, and a size is in bytes of UTF-8."""

import time
from collections import Counter
from collections.abc import Callable, Iterable

from ...core.budget import counted
from ...core.operations import Data, Operation, Param, operation
from ...memory.compaction import bodies, damage, survey, trends
from ...memory.compaction.survey import Tally
from ...memory.knowledge import Knowledge
from ...memory.store import Store
from ...reports.healing import now_ms, rate
from ..context import Context

RETENTION_DAYS, TRENDED_PROJECTS = 180, 25
_PROJECT = Param("Default: all that this workspace knows")
_ADVICE = {
    "critical": "Run `cortex heal`, which repairs damaged bodies from the backups.",
    "warning": "Run `cortex memory backfill --apply`: most large bodies are not compressed.",
    "healthy": "Nothing needs doing.",
}
# Health comes with every context, so a large store is not surveyed for each.
_ROWS_SURVEYED_EACH_TIME, _HEALTH_SECONDS = 1000, 60
_recent_health: dict[str, tuple[float, Data]] = {}  # by store, when it was surveyed and what was found


def memory_health(knowledge: Knowledge) -> Data:
    surveyed_at, health = _recent_health.get(knowledge.path(), (0.0, {}))
    if health and time.monotonic() - surveyed_at < _HEALTH_SECONDS:
        return health
    tally = _sum(survey.tallies(knowledge.stores()).values())
    stats, status = _stats(tally), _risk(tally)
    health = {
        "status": status,
        "compactionRate": stats["compactionRate"],
        "savedPercent": stats["savedPercent"],
        "anomalyTotal": stats["integrityAnomalies"]["total"],
        "recommendation": _ADVICE[status],
    }
    if tally["rows"] > _ROWS_SURVEYED_EACH_TIME:
        _recent_health[knowledge.path()] = (time.monotonic(), health)
    return health


def forget_health(knowledge: Knowledge) -> None:
    _recent_health.pop(knowledge.path(), None)


def _sum(tallies: Iterable[Tally]) -> Tally:
    return sum(tallies, Counter())


def _anomalies(tally: Tally) -> Data:
    invalid, undecodable = tally[bodies.INVALID_CHECKSUM], tally[bodies.DECODE_ERROR]
    return {"invalidChecksum": invalid, "decodeError": undecodable, "total": invalid + undecodable}


def _risk(tally: Tally) -> str:
    if _anomalies(tally)["total"]:
        return "critical"
    return "warning" if tally["packable"] > tally["packed"] else "healthy"


def _stats(tally: Tally) -> Data:
    saved = tally["original"] - tally["stored"]
    return {
        "totalRows": tally["rows"],
        "compactedRows": tally["packed"],
        "plainRows": tally["rows"] - tally["packed"],
        "storedChars": tally["stored"],
        "originalChars": tally["original"],
        "savedChars": saved,
        "savedPercent": round(100 * rate(saved, tally["original"]), 2),
        "compactionRate": rate(tally["packed"], tally["rows"]),
        "integrityAnomalies": _anomalies(tally),
    }


def _answer(context: Context, answer: Callable[[Knowledge], Data]) -> Data:
    """The routes have no `notes`, so there are none unless they say something."""
    return {name: value for name, value in context.from_knowledge(answer).items() if value != []}


def _stats_line(stats: Data) -> str:
    line = (
        f"{stats['compactedRows']:,} of {counted(stats['totalRows'], 'revision')} compressed, "
        f"saving {stats['savedChars']:,} of {stats['originalChars']:,} bytes ({stats['savedPercent']:.0f}%)"
    )
    damaged = stats["integrityAnomalies"]["total"]
    return f"{line}; {damaged:,} damaged: run `cortex heal`" if damaged else line


@operation(lambda data, _room: _stats_line(data["stats"]) + ".", projectId=_PROJECT)
def cortexa_compaction_stats(context: Context, projectId: str = "") -> Data:
    """How much of the store is compressed, and whether any of that is damaged."""

    def answer(knowledge: Knowledge) -> Data:
        tallies = survey.tallies(knowledge.stores(), knowledge.labels_of(projectId))
        return {"stats": _stats(_sum(tallies.values()))}

    return _answer(context, answer)


def backfill(knowledge: Knowledge, project: str, limit: int, *, dry_run: bool) -> Data:
    done = survey.backfill(knowledge.stores(), knowledge.labels_of(project), limit, apply=not dry_run)
    forget_health(knowledge)
    return {
        "dryRun": dry_run,
        "scanned": done.scanned,
        "eligible": done.eligible,
        "compacted": done.compacted,
        "skipped": done.scanned - done.compacted,
        "savedChars": done.saved,
    }


def backfill_line(result: Data) -> str:
    if not result["compacted"]:
        return "No plain body is worth compressing."
    verb = "Applying this would compress" if result["dryRun"] else "Compressed"
    return f"{verb} {counted(result['compacted'], 'body')}, saving {result['savedChars']:,} bytes."


@operation(
    lambda data, _room: backfill_line(data["result"]),
    writes=True,
    projectId=_PROJECT,
    limit=Param("The most to compress (5000)", "integer"),
    dryRun=Param("Default: true", "boolean"),
)
def cortexa_compaction_backfill(
    context: Context, projectId: str = "", limit: int = 5000, dryRun: bool = True
) -> Data:
    """Compress the large bodies that an earlier release stored plain."""
    return _answer(context, lambda known: {"result": backfill(known, projectId, limit, dry_run=dryRun)})


def audit(knowledge: Knowledge, project: str, limit: int, max_issues: int) -> Data:
    labels = knowledge.labels_of(project)
    tally = _sum(survey.tallies(knowledge.stores(), labels, limit).values())
    anomalies, wanted = _anomalies(tally), {label.lower() for label in labels}
    issues = [
        issue(store, each)
        for store in (knowledge.stores() if anomalies["total"] else ())
        for each in damage.found_in(store.db)
        if not wanted or each.project.lower() in wanted
    ]
    forget_health(knowledge)
    return {
        "scannedRows": tally["rows"],
        "anomalies": anomalies,
        "anomalyRate": rate(anomalies["total"], tally["rows"]),
        "compactionOpportunityRate": rate(tally["packable"], tally["rows"]),
        "issueSamples": issues[:max_issues],
        "recommendations": [_ADVICE[_risk(tally)]],
    }


def issue(store: Store, damaged: damage.Damaged) -> Data:
    entry = store.entry(damaged.entry_id)
    return {
        "id": damaged.entry_id,
        "revision": damaged.revision_uid,
        "projectId": damaged.project,
        "kind": damaged.kind,
        "title": entry.content.heading if entry else "",
        "integrity": bodies.flaw_of(damaged.blob),
    }


def _render_audit(data: Data, _room: int) -> str:
    report = data["report"]
    heading = (
        f"{counted(report['scannedRows'], 'revision')} checked: {report['anomalies']['total']:,} damaged, "
        f"{report['compactionOpportunityRate']:.0%} worth compressing."
    )
    issues = [f"  #{e['id']} {e['kind']} {e['title']!r}: {e['integrity']}" for e in report["issueSamples"]]
    return "\n".join([heading, *issues, *report["recommendations"]])


@operation(
    _render_audit,
    projectId=_PROJECT,
    limit=Param("How many of the newest revisions (5000)", "integer"),
    maxIssues=Param("How many damaged ones to name (10)", "integer", minimum=0),
)
def cortexa_compaction_audit(
    context: Context, projectId: str = "", limit: int = 5000, maxIssues: int = 10
) -> Data:
    """Check compressed bodies against their checksums."""
    return _answer(context, lambda knowledge: {"report": audit(knowledge, projectId, limit, maxIssues)})


def _largest_first(tallies: dict[str, Tally]) -> list[str]:
    return sorted(tallies, key=lambda project: (-tallies[project]["rows"], project))


def keep_trend(knowledge: Knowledge, tallies: dict[str, Tally], projects: int, days: int) -> None:
    series = {name: tallies[name] for name in _largest_first(tallies)[:projects]}
    series[trends.WHOLE] = _sum(tallies.values())
    points = {name: {"createdAt": now_ms()} | _stats(tally) for name, tally in series.items()}
    for store in knowledge.stores("project"):
        trends.add(store, points, now_ms() - days * trends.DAY_MS)


def _render_dashboard(data: Data, _room: int) -> str:
    dashboard = data["dashboard"]
    lines = [_stats_line(dashboard["current"])]
    if series := dashboard["trend"]["scopedProject"] or dashboard["trend"]["global"]:
        day = time.strftime("%Y-%m-%d", time.localtime(series[0]["createdAt"] / 1000))
        lines.append(f"On {day}: {_stats_line(series[0])}")
    lines += [
        f"  {each['projectId']} ({each['riskLevel']}): {_stats_line(each['stats'])}"
        for each in dashboard["perProject"]
    ]
    return "\n".join(lines)


@operation(
    _render_dashboard,
    projectId=_PROJECT,
    lookbackDays=Param("Default: 30", "integer"),
    maxTrendPoints=Param("Default: 120", "integer"),
    maxProjects=Param("Default: 50", "integer"),
    persistSnapshot=Param("Add today's figures to the trend (true)", "boolean"),
    perProjectSnapshotLimit=Param("For how many projects (25)", "integer", minimum=0),
    snapshotRetentionDays=Param("Default: 180", "integer"),
)
def cortexa_compaction_dashboard(
    context: Context,
    projectId: str = "",
    lookbackDays: int = 30,
    maxTrendPoints: int = 120,
    maxProjects: int = 50,
    persistSnapshot: bool = True,
    perProjectSnapshotLimit: int = TRENDED_PROJECTS,
    snapshotRetentionDays: int = RETENTION_DAYS,
) -> Data:
    """The figures on compaction, their trend, and each project's risk."""

    def trend(knowledge: Knowledge, series: Iterable[str]) -> list[Data]:
        since = now_ms() - lookbackDays * trends.DAY_MS
        found = (
            trends.points(store, name, since) for store in knowledge.stores("project") for name in series
        )
        return trends.thinned(next(filter(None, found), []), maxTrendPoints)

    def answer(knowledge: Knowledge) -> Data:
        tallies, labels = survey.tallies(knowledge.stores()), knowledge.labels_of(projectId)
        if persistSnapshot:
            keep_trend(knowledge, tallies, perProjectSnapshotLimit, snapshotRetentionDays)
        chosen = survey.tallies(knowledge.stores(), labels) if labels else tallies
        projects = [
            {
                "projectId": name or "default",
                "stats": _stats(tallies[name]),
                "riskLevel": _risk(tallies[name]),
            }
            for name in _largest_first(tallies)
        ]
        risks = Counter(each["riskLevel"] for each in projects)
        dashboard = {
            "current": _stats(_sum(chosen.values())),
            "trend": {"global": trend(knowledge, [trends.WHOLE]), "scopedProject": trend(knowledge, labels)},
            "perProject": projects[:maxProjects],
            "totals": {
                "projectCount": len(projects),
                "projectsWithAnomalies": risks["critical"],
                "projectsMostlyCompacted": sum(e["packed"] >= e["packable"] for e in tallies.values()),
            },
        }
        return {"dashboard": dashboard}

    return _answer(context, answer)


ROUTES: dict[str, Operation] = {
    "/cxlink/compaction/stats": cortexa_compaction_stats,
    "/cxlink/compaction/backfill": cortexa_compaction_backfill,
    "/cxlink/compaction/audit": cortexa_compaction_audit,
    "/cxlink/compaction/dashboard": cortexa_compaction_dashboard,
}

"""What self-healing has done and is doing, as any process sees it.

Runs are kept in `activity.db`, so that one which failed on a damaged store is on record too.
"""

import contextlib
import os
import time
import zlib
from collections import Counter
from dataclasses import asdict
from itertools import takewhile

from ..core import locks, workspace
from ..core.operations import Data
from ..core.workspace import Workspace
from ..memory.compaction.gates import Settings
from ..watch.activity import Activity

APPLIED, DRY_RUN_ONLY, SKIPPED, ERROR = "applied", "dry-run-only", "skipped", "error"
RUNNING, SCHEDULING = "healing", "scheduling"  # the roles that one thread at a time has in a workspace
_RUN, _PLAN = "healing_run", "healing_plan"  # kinds of happening
_PATIENCE_SECONDS = 0.2  # for a process that is only looking whether a role is taken


def now_ms() -> int:
    return int(time.time() * 1000)


def role(place: Workspace, name: str) -> contextlib.AbstractContextManager[bool]:
    """Whether we got it."""
    return locks.holding(_lock_path(place, name), _PATIENCE_SECONDS)


def is_taken(place: Workspace, name: str) -> bool:
    return locks.is_held(_lock_path(place, name))


def record_run(place: Workspace, report: Data, settings: Settings) -> None:
    with contextlib.closing(Activity(place)) as activity:
        activity.record(_RUN, "", report=report)
        activity.count(_RUN)
        for old in activity.happenings(_RUN)[: -settings.persistedHistoryLimit]:
            activity.drop(old)


def forget_runs(place: Workspace) -> None:
    with contextlib.closing(Activity(place)) as activity:
        activity.set_mark(_RUN, 0)
        for old in activity.happenings(_RUN):
            activity.drop(old)


def record_plan(place: Workspace, settings: Settings, next_run_at: int) -> None:
    """By the scheduler, whose settings need not be those of the process that asks."""
    with contextlib.closing(Activity(place)) as activity:
        activity.record(_PLAN, "", config=asdict(settings), nextRunAt=next_run_at)
        for old in activity.happenings(_PLAN)[:-1]:
            activity.drop(old)


def status(place: Workspace) -> Data:
    is_started = is_taken(place, SCHEDULING)
    with contextlib.closing(Activity(place)) as activity:
        runs = [each.data["report"] for each in reversed(activity.happenings(_RUN))]
        plans, count = activity.happenings(_PLAN) if is_started else [], activity.mark(_RUN)
    plan: Data = plans[-1].data if plans else {"config": asdict(Settings.configured()), "nextRunAt": None}
    config, outcomes = plan["config"], (run["outcome"] for run in runs if run["outcome"] != SKIPPED)
    return {
        "enabled": config["enabled"],
        "started": is_started,
        "running": is_taken(place, RUNNING),
        "nextRunAt": plan["nextRunAt"],
        "consecutiveFailures": len(list(takewhile(ERROR.__eq__, outcomes))),
        "runCount": count,
        "config": config,
        "lastRun": runs[0] if runs else None,
        "recentRuns": runs[: config["historyLimit"]],
        "slo": {"windows": [_window(runs, minutes) for minutes in config["sloWindowsMinutes"]]},
    }


def rate(part: int, whole: int) -> float:
    return round(part / whole, 4) if whole else 0.0


def _window(runs: list[Data], minutes: int) -> Data:
    since = now_ms() - minutes * 60_000
    counts = Counter(run["outcome"] for run in runs if run["startedAt"] >= since)
    return {
        "windowMinutes": minutes,
        "total": counts.total(),
        "applied": counts[APPLIED],
        "dryRunOnly": counts[DRY_RUN_ONLY],
        "skipped": counts[SKIPPED],
        "error": counts[ERROR],
        "successRate": rate(counts[APPLIED] + counts[DRY_RUN_ONLY], counts.total()),
        "errorRate": rate(counts[ERROR], counts.total()),
        "applyRate": rate(counts[APPLIED], counts.total()),
    }


def _lock_path(place: Workspace, name: str) -> str:
    file = f"{zlib.crc32(os.fsencode(place.shared_folder)):08x}-{name}"
    return os.path.join(workspace.cache_folder(), "locks", file)

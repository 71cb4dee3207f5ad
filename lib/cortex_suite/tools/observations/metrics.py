"""Figures that a client reports about its own operations. They are kept for a month, apart from the store."""

import time
from contextlib import closing
from datetime import datetime
from statistics import fmean

from ...core.errors import Misuse
from ...core.operations import Data, Param, operation
from ...memory.past import time_of
from ...memory.secrets import masked
from ...watch import activity
from ..context import Context
from .vocabulary import CONFIDENCE, REQUIRED

_EVENT = "operation"
_HOUR, _DAY = 3600, 86400
_SLOW_MS = 5000
_MOST_FAILED, _MOST_SLOW = 0.1, 0.3  # shares, beyond which health is degraded
_WEIGHTS = {"relevance": 0.3, "completeness": 0.25, "consistency": 0.25, "temporal_accuracy": 0.2}
_SUMMED = ("duration_ms", "result_count", "memory_usage_bytes", "observation_count", "edge_count")
_AMOUNT = Param(type="number", minimum=0)


def _seconds(given: str) -> float:
    return datetime.fromisoformat(time_of(given)).timestamp()


def _reported(context: Context, start: float, end: float, session: str | None = None) -> list[Data]:
    with closing(activity.Activity(context.workspace)) as log:
        return [each.data for each in log.happenings(_EVENT, session=session, since=start) if each.at <= end]


def _mean(values: list[float]) -> float | None:
    return round(fmean(values), 4) if values else None


def _render_figures(data: Data, _room: int) -> str:
    shown = [f"{name} {value}" for name, value in data.items() if value is not None and name != "notes"]
    return ", ".join(shown) if data["total_operations"] else "No operations were recorded in that time."


@operation(
    lambda _data, _room: "Recorded.",
    dict.fromkeys((*_SUMMED, "query_complexity"), _AMOUNT),
    writes=True,
    session_id=REQUIRED,
    operation_type=REQUIRED,
    timestamp=REQUIRED,
    success=Param(type="boolean"),
    error=Param(),
    confidence_score=CONFIDENCE,
)
def temporal_record_operation(context: Context, session_id: str, timestamp: str, **given: object) -> Data:
    """Report one operation, for the three tools that sum them up."""
    at = _seconds(timestamp)
    if at < time.time() - activity.KEPT_SECONDS:
        raise Misuse(
            f"Operations are kept for {activity.KEPT_SECONDS // _DAY} days, and {timestamp} is older."
        )
    reported = {"success": "error" not in given, "lag": abs(time.time() - at)} | masked(given)
    with closing(activity.Activity(context.workspace)) as log:
        log.record(_EVENT, session_id, "", at, **reported)
    return {"recorded": True}


@operation(_render_figures, session_id=REQUIRED, from_=REQUIRED, to=REQUIRED)
def temporal_system_metrics(context: Context, session_id: str, from_: str, to: str) -> Data:
    """Sums and means of a session's reported operations."""
    rows = _reported(context, _seconds(from_), _seconds(to), session_id)
    succeeded = sum(row["success"] for row in rows)
    data: Data = {
        "total_operations": len(rows),
        "successful_ops": succeeded,
        "failed_ops": len(rows) - succeeded,
    }
    for name in _SUMMED:
        data[f"total_{name}"] = (
            sum(row.get(name, 0) for row in rows) if any(name in row for row in rows) else None
        )
    for name in ("duration_ms", "query_complexity", "confidence_score"):
        data[f"avg_{name}"] = _mean([row[name] for row in rows if name in row])
    return data


@operation(
    _render_figures, session_id=REQUIRED, evaluation_type=Param(required=True, choices=(*_WEIGHTS, "overall"))
)
def temporal_evaluate_quality(context: Context, session_id: str, evaluation_type: str) -> Data:
    """From 0 to 1, over a day's reported operations: their mean confidence (relevance), and the shares that
    had results (completeness), succeeded (consistency) and were reported on time (temporal_accuracy)."""
    rows = _reported(context, time.time() - _DAY, time.time() + _HOUR, session_id)
    scores = {
        "relevance": _mean([row["confidence_score"] for row in rows if "confidence_score" in row]),
        "completeness": _mean([row["result_count"] > 0 for row in rows if "result_count" in row]),
        "consistency": _mean([row["success"] for row in rows]),
        "temporal_accuracy": _mean([row["lag"] < _HOUR for row in rows]),
    }
    known = {name: score for name, score in scores.items() if score is not None}
    scores["overall"] = round(fmean(known.values(), [_WEIGHTS[name] for name in known]), 4) if known else None
    return {
        "evaluation_type": evaluation_type,
        "score": scores[evaluation_type],
        "total_operations": len(rows),
    }


@operation(_render_figures)
def temporal_health_check(context: Context) -> Data:
    """Whether too many of the last hour's reported operations failed or were slow."""
    rows = _reported(context, time.time() - _HOUR, time.time() + _HOUR)
    failed = _mean([not row["success"] for row in rows]) or 0.0
    slow = _mean([row.get("duration_ms", 0) > _SLOW_MS for row in rows]) or 0.0
    status = "degraded" if failed > _MOST_FAILED or slow > _MOST_SLOW else "healthy"
    return {"status": status, "total_operations": len(rows), "failure_rate": failed, "slow_rate": slow}

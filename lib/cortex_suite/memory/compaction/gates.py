"""The settings of self-healing: when it runs, and when a run may compact."""

import re
from dataclasses import dataclass

from ...core import environment
from ...core.errors import Failure

_PREFIX = "CORTEXA_SELF_HEAL_"
_DAY_MS = 86_400_000
_LONGEST_MS = 365 * _DAY_MS
_BACKOFF_INTERVALS = 8
_COUNTED_FAILURES = 64  # a power of more would overflow, long after it has passed the ceiling


@dataclass(frozen=True)
class Settings:
    """Its fields are named as the status route names them."""

    enabled: bool
    runOnStart: bool
    projectId: str
    intervalMs: int
    jitterMs: int
    auditLimit: int
    auditMaxIssues: int
    backfillLimit: int
    applyEnabled: bool
    maxAllowedAnomalies: int
    minCompactionOpportunityRate: float
    minDryRunCompactedRows: int
    maxApplyRows: int
    applyWindowStartHour: int
    applyWindowEndHour: int
    historyLimit: int
    persistHistory: bool
    persistedHistoryLimit: int
    backoffEnabled: bool
    backoffMultiplier: float
    maxBackoffIntervalMs: int
    sloWindowsMinutes: list[int]

    @classmethod
    def configured(cls) -> "Settings":
        interval = environment.integer(f"{_PREFIX}INTERVAL_MS", 1_800_000, 1, _LONGEST_MS)
        ceiling = min(_BACKOFF_INTERVALS * interval, _DAY_MS)
        return cls(
            enabled=environment.switch(f"{_PREFIX}ENABLED", False),
            runOnStart=environment.switch(f"{_PREFIX}RUN_ON_START", False),
            projectId=environment.text(f"{_PREFIX}PROJECT_ID"),
            intervalMs=interval,
            jitterMs=environment.integer(f"{_PREFIX}JITTER_MS", 60_000, 0, _DAY_MS),
            auditLimit=environment.integer(f"{_PREFIX}AUDIT_LIMIT", 5000),
            auditMaxIssues=environment.integer(f"{_PREFIX}AUDIT_MAX_ISSUES", 20, 0),
            backfillLimit=environment.integer(f"{_PREFIX}BACKFILL_LIMIT", 5000),
            applyEnabled=environment.switch(f"{_PREFIX}APPLY_ENABLED", False),
            maxAllowedAnomalies=environment.integer(f"{_PREFIX}MAX_ALLOWED_ANOMALIES", 0, 0),
            minCompactionOpportunityRate=environment.number(f"{_PREFIX}MIN_OPPORTUNITY_RATE", 0.2, 0, 1),
            minDryRunCompactedRows=environment.integer(f"{_PREFIX}MIN_DRY_RUN_COMPACTED_ROWS", 50, 0),
            maxApplyRows=environment.integer(f"{_PREFIX}MAX_APPLY_ROWS", 2000),
            applyWindowStartHour=environment.integer(f"{_PREFIX}APPLY_WINDOW_START_HOUR", 1, 0, 23),
            applyWindowEndHour=environment.integer(f"{_PREFIX}APPLY_WINDOW_END_HOUR", 5, 0, 24),
            historyLimit=environment.integer(f"{_PREFIX}HISTORY_LIMIT", 50),
            persistHistory=environment.switch(f"{_PREFIX}PERSIST_HISTORY", True),
            persistedHistoryLimit=environment.integer(f"{_PREFIX}PERSISTED_HISTORY_LIMIT", 2000),
            backoffEnabled=environment.switch(f"{_PREFIX}BACKOFF_ENABLED", True),
            backoffMultiplier=environment.number(f"{_PREFIX}BACKOFF_MULTIPLIER", 2, 1, 100),
            maxBackoffIntervalMs=environment.integer(
                f"{_PREFIX}BACKOFF_MAX_INTERVAL_MS", ceiling, 1, _LONGEST_MS
            ),
            sloWindowsMinutes=_windows(f"{_PREFIX}SLO_WINDOWS_MINUTES"),
        )

    def delay_ms(self, failures: int) -> int:
        """Until the next run, jitter aside, after so many failures in a row."""
        factor = self.backoffMultiplier ** min(failures, _COUNTED_FAILURES) if self.backoffEnabled else 1
        return max(self.intervalMs, int(min(self.intervalMs * factor, self.maxBackoffIntervalMs)))

    def objections(self, anomalies: int, opportunity: float, compactable: int, hour: int) -> list[str]:
        """Why a run may not compact, each with the variable that decides it. None if it may."""
        start, end = self.applyWindowStartHour, self.applyWindowEndHour
        is_in_window = (hour - start) % 24 < ((end - start) % 24 or 24)
        gates = (
            (self.applyEnabled, "applying is off", "APPLY_ENABLED"),
            (
                anomalies <= self.maxAllowedAnomalies,
                f"damaged rows: {anomalies}, over {self.maxAllowedAnomalies}",
                "MAX_ALLOWED_ANOMALIES",
            ),
            (
                opportunity >= self.minCompactionOpportunityRate,
                f"{opportunity:.0%} of rows would shrink, under {self.minCompactionOpportunityRate:.0%}",
                "MIN_OPPORTUNITY_RATE",
            ),
            (
                compactable >= self.minDryRunCompactedRows,
                f"rows to compact: {compactable}, under {self.minDryRunCompactedRows}",
                "MIN_DRY_RUN_COMPACTED_ROWS",
            ),
            (is_in_window, f"it is outside {start:02}:00 to {end:02}:00", "APPLY_WINDOW_START_HOUR"),
        )
        return [f"{why} ({_PREFIX}{variable})" for is_open, why, variable in gates if not is_open]


def _windows(name: str) -> list[int]:
    given = environment.text(name, "60,1440,10080")
    parts = [part.strip() for part in given.split(",")]
    if not all(re.fullmatch(r"[1-9][0-9]{0,8}", part) for part in parts):
        raise Failure(f"{name} must be minutes separated by commas, such as 60,1440, not {given!r}.")
    return sorted(set(map(int, parts)))

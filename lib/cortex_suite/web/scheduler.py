"""Runs self-healing at intervals, for as long as the daemon does."""

import random
import threading
from collections.abc import Callable
from functools import partial

from ..core.operations import Data
from ..core.workspace import Workspace
from ..memory.compaction.gates import Settings
from ..reports import healing
from ..tools.context import Context
from ..tools.cxlink.healing import heal, listeners

_PRIVATE = ("config", "lastRun", "recentRuns")
_STOP_SECONDS = 5.0  # a run that takes longer is left behind, which is as safe as any other kill


class Scheduler:
    def __init__(self, run: Callable[[Callable[[Context], Data]], Data]) -> None:
        """`run` executes a job on a thread that has a Context."""
        self.on_run: Callable[[Data], None] = lambda report: None  # told of triggered runs too
        self._run = run
        self._settings = Settings.configured()
        self._stopping, self._is_planned = threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._schedule, name="scheduler", daemon=True)
        self._status: Data = {"enabled": self._settings.enabled, "started": False, "running": False}

    def start(self) -> None:
        self._place: Workspace = self._run(lambda context: {"place": context.workspace})["place"]
        if not self._settings.persistHistory:
            healing.forget_runs(self._place)
        listeners.append(self._heard)
        self._look()
        if self._settings.enabled:
            self._thread.start()
            self._is_planned.wait()

    def stop(self) -> None:
        self._stopping.set()
        if self._thread.is_alive():
            self._thread.join(_STOP_SECONDS)
        if self._heard in listeners:
            listeners.remove(self._heard)

    def status(self) -> Data:
        """As of the last run or plan. It holds no report, since anyone may ask for the daemon's health."""
        return self._status

    def _schedule(self) -> None:
        try:
            with healing.role(self._place, healing.SCHEDULING) as is_ours:
                trigger = "startup" if self._settings.runOnStart else "scheduled"
                while is_ours and self._waited(0 if trigger == "startup" else self._delay_ms()):
                    self._status = self._status | {"running": True}
                    self._run(partial(heal, trigger=trigger))
                    trigger = "scheduled"
            self._look()
        finally:
            self._is_planned.set()

    def _delay_ms(self) -> int:
        jitter = random.randint(0, self._settings.jitterMs)
        return self._settings.delay_ms(self._status["consecutiveFailures"]) + jitter

    def _waited(self, delay_ms: int) -> bool:
        """False if we were stopped meanwhile."""
        healing.record_plan(self._place, self._settings, healing.now_ms() + delay_ms)
        self._look()
        self._is_planned.set()
        return not self._stopping.wait(delay_ms / 1000)

    def _heard(self, report: Data) -> None:
        self._look()
        self.on_run(report)

    def _look(self) -> None:
        status = healing.status(self._place)
        last = status["lastRun"] or {}
        brief = {name: value for name, value in status.items() if name not in _PRIVATE}
        self._status = brief | {"lastOutcome": last.get("outcome"), "lastRunAt": last.get("startedAt")}

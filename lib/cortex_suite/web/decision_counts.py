"""The counts on the status route. While the workers are busy it gives the last ones, and says so."""

import threading
from concurrent.futures import Future, wait

from ..core.operations import Data
from ..tools.decisions.upkeep import decision_status
from .workers import Workers

_PATIENCE_SECONDS = 1.0


class DecisionCounts:
    def __init__(self, workers: Workers) -> None:
        self._workers = workers
        self._counting: Future[Data] | None = None
        self._counts: Data = {}
        self._one_count = threading.Lock()

    def latest(self) -> Data:
        with self._one_count:
            if self._counting is None or self._counting.done():
                self._counting = self._workers.submit(decision_status.run)
            counting = self._counting
        is_done = bool(wait([counting], _PATIENCE_SECONDS).done)
        fault = counting.exception() if is_done else None
        if is_done and not fault:
            self._counts, state = counting.result(), "fresh"
        else:
            state = "stale" if self._counts else "loading"
        status = {"daemonAvailable": fault is None, "snapshotState": state, "totalCount": 0}
        return status | self._counts | ({"notes": [str(fault)]} if fault else {})

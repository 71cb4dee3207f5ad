"""The threads on which operations run. Each has its own Context, whose connections cannot be shared."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor

from ..core.operations import Data
from ..tools.context import Context

# Enough that a search need not wait for a slow report. More would only add copies of the caches.
_THREADS = 3

Job = Callable[[Context], Data]


class Workers:
    def __init__(self, new_context: Callable[[], Context]) -> None:
        self._new_context = new_context
        self._started = time.time()
        self._own = threading.local()
        self._pool = ThreadPoolExecutor(_THREADS, "operations")

    def submit(self, job: Job, source: str = "daemon") -> Future[Data]:
        """`source` is who the job's writes are credited to."""
        try:
            return self._pool.submit(self._work, job, source)
        except RuntimeError as error:  # we are closed, but a client's connection is still open
            raise CancelledError from error

    def run(self, job: Job, source: str = "daemon") -> Data:
        return self.submit(job, source).result()

    def close(self) -> None:
        """What has begun is finished, and what has not raises CancelledError."""
        self._pool.shutdown(cancel_futures=True)

    def _work(self, job: Job, source: str) -> Data:
        if not hasattr(self._own, "context"):
            self._own.context = self._new_context()
            self._own.context.session_start = self._started
        self._own.context.source = source
        return job(self._own.context)

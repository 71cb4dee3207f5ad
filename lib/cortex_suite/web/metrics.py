"""The daemon's metrics, in Prometheus's text format."""

import math
import mmap
import threading
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress

from ..core.operations import Data

CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8"
_PREFIX = "cortexa_daemon_"
_BUCKET_SECONDS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, math.inf)
_FAMILIES = {
    "http_requests_total": ("counter", "Requests answered."),
    "http_request_duration_seconds": ("histogram", "Time from a request's headers to its answer."),
    "http_inflight_requests": ("gauge", "Requests being answered."),
    "self_healing_runs_total": ("counter", "Self-healing runs."),
    "self_healing_run_duration_seconds": ("histogram", "Time that a self-healing run took."),
    "self_healing_consecutive_failures": ("gauge", "Self-healing runs that failed since one succeeded."),
    "process_cpu_seconds_total": ("counter", "User and system CPU time."),
    "process_start_time_seconds": ("gauge", "Unix time of the start."),
    "process_resident_memory_bytes": ("gauge", "Resident memory."),
}


class Metrics:
    """Label values are our words, never a client's: they need no escaping, and their number is bounded."""

    def __init__(self, *, with_process: bool) -> None:
        self._with_process = with_process
        self._lock = threading.Lock()
        # By family, each sample's suffix and labels, and its value.
        self._samples: dict[str, dict[str, float]] = {name: defaultdict(int) for name in _FAMILIES}
        self._samples["http_inflight_requests"][""] = 0
        self._started = time.time()

    def request_began(self) -> None:
        with self._lock:
            self._samples["http_inflight_requests"][""] += 1

    def request_ended(self, method: str, route: str, status: int, seconds: float) -> None:
        labels = {"method": method, "route": route, "status": str(status)}
        with self._lock:
            self._samples["http_inflight_requests"][""] -= 1
            self._samples["http_requests_total"][_braced(labels)] += 1
            self._observe("http_request_duration_seconds", labels, seconds)

    def healing_ran(self, report: Data) -> None:
        labels = {"outcome": report["outcome"]}
        with self._lock:
            self._samples["self_healing_runs_total"][_braced(labels)] += 1
            self._observe("self_healing_run_duration_seconds", labels, report["durationMs"] / 1000)

    def text(self, healing_failures: int) -> str:
        current: dict[str, float] = {"self_healing_consecutive_failures": healing_failures}
        if self._with_process:
            current |= self._of_the_process()
        with self._lock:
            for name, value in current.items():
                self._samples[name][""] = value
            return "".join(f"{line}\n" for line in self._lines())

    def _observe(self, name: str, labels: dict[str, str], seconds: float) -> None:
        samples = self._samples[name]
        for bound in _BUCKET_SECONDS:
            spelled = "+Inf" if bound == math.inf else str(bound)
            samples["_bucket" + _braced(labels | {"le": spelled})] += int(seconds <= bound)
        samples["_sum" + _braced(labels)] += seconds
        samples["_count" + _braced(labels)] += 1

    def _of_the_process(self) -> dict[str, float]:
        values = {
            "process_cpu_seconds_total": time.process_time(),
            "process_start_time_seconds": self._started,
        }
        with suppress(OSError), open("/proc/self/statm", "rb") as pages:  # only Linux has it
            values["process_resident_memory_bytes"] = int(pages.read().split()[1]) * mmap.PAGESIZE
        return values

    def _lines(self) -> Iterator[str]:
        for name, (kind, about) in _FAMILIES.items():
            if self._samples[name] or not name.startswith("process_"):
                yield f"# HELP {_PREFIX}{name} {about}"
                yield f"# TYPE {_PREFIX}{name} {kind}"
                yield from (f"{_PREFIX}{name}{rest} {value}" for rest, value in self._samples[name].items())


def _braced(labels: dict[str, str]) -> str:
    return "{" + ",".join(f'{name}="{value}"' for name, value in labels.items()) + "}"

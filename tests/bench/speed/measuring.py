"""How a figure is taken, and how it is printed beside its target."""

import os
import statistics
import subprocess
import sys
import threading
import time
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

BIN = Path(__file__).resolve().parents[3] / "bin"
_LAYOUT = "{:<44}{:>11}  {:<34}{:>11}{:>9}  {:<8}{}"
HEADING = _LAYOUT.format("What", "Ours", "Against", "", "Ratio", "Target", "")
_PER_UNIT = {"ms": 1e-3, "s": 1, "MB": 1e6}
_SAMPLE_SECONDS = 0.1


@dataclass
class Row:
    """Figures are in seconds or bytes. `theirs` is None if it was not measured; `target` is like "1/4"."""

    what: str
    ours: float
    against: str
    theirs: float | None
    target: str | None
    unit: str = "ms"

    def __str__(self):
        ours = self._shown(self.ours)
        target = f"<= {self.target}" if self.target else ""
        if self.theirs is None:
            return _LAYOUT.format(self.what, ours, self.against, "", "", target, "not measured")
        ratio = self.ours / self.theirs
        verdict = ""
        if self.target:
            verdict = "met" if ratio <= Fraction(self.target) else "MISSED"
        theirs = self._shown(self.theirs)
        return _LAYOUT.format(self.what, ours, self.against, theirs, f"{ratio:.3f}", target, verdict)

    def _shown(self, figure):
        return f"{figure / _PER_UNIT[self.unit]:.2f} {self.unit}"


def seconds(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def medians(works, runs):
    """The seconds that each takes. They take turns, so that all meet the same load."""
    rounds = [[seconds(work) for work in works] for _ in range(runs)]
    return [statistics.median(times) for times in zip(*rounds, strict=True)]


def on_one_core(group):
    """A virtual machine's cores can differ twofold at times, and sides that take turns get one each."""

    def rows(bench):
        cores = os.sched_getaffinity(0)
        os.sched_setaffinity(0, {min(cores)})
        try:
            yield from group(bench)
        finally:
            os.sched_setaffinity(0, cores)

    return rows


def python(*arguments, cwd=None, stdin=b""):
    return subprocess.run(
        [sys.executable, *arguments], cwd=cwd, input=stdin, check=True, capture_output=True
    ).stdout


@dataclass
class Cost:
    seconds: float
    peak_bytes: int


def cost_of(command, cwd, env=None):
    """Run a command once. Its memory is the most that it and its descendants held together."""
    start = time.perf_counter()
    process = subprocess.Popen(command, cwd=cwd, env=env, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)
    with PeakMemory(process.pid) as memory:
        if process.wait():
            raise subprocess.CalledProcessError(process.returncode, command)
        return Cost(time.perf_counter() - start, memory.bytes)


class PeakMemory:
    """Samples the resident memory of a process and its descendants, from Linux's /proc."""

    def __init__(self, pid):
        self.bytes = 0
        self._pid = pid
        self._done = threading.Event()
        self._sampler = threading.Thread(target=self._sample)

    def __enter__(self):
        self._sampler.start()
        return self

    def __exit__(self, *_):
        self._done.set()
        self._sampler.join()

    def _sample(self):
        while not self._done.wait(_SAMPLE_SECONDS):
            self.bytes = max(self.bytes, _resident_bytes(self._pid))


def _resident_bytes(pid):
    try:
        pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
        children = " ".join(path.read_text() for path in Path(f"/proc/{pid}/task").glob("*/children"))
    except OSError:  # it has just ended
        return 0
    return pages * os.sysconf("SC_PAGE_SIZE") + sum(map(_resident_bytes, children.split()))

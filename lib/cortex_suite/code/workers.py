"""Parses many files on several cores.

Workers are plain child processes that read jobs from a pipe, so they end when we do, however we end,
and a grammar that crashes costs one file.
"""

import contextlib
import gc
import os
import pickle
import signal
import subprocess
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from itertools import islice
from queue import SimpleQueue
from typing import TypeVar

from ..core.errors import Failure
from ..launch import PACKAGE
from .rows import crashed, parse_file
from .schema import Parsed

_FILES_PER_JOB = 24
_BYTES_PER_JOB = 100_000
# A syntax tree takes up to 200 times the size of its file, and a process never gives that memory back.
_BYTES_WORTH_A_RESTART = 500_000
_MAX_WORKERS = 6  # the one writer cannot keep up with more
MIN_FILES_FOR_WORKERS = 48  # for fewer, starting an interpreter costs more than it saves
_JOBS_AHEAD_PER_WORKER = 8  # bounds the results that wait in memory while the writer is busy
_WORKER_MAIN = "import sys; sys.path[:0] = sys.argv[1:]; from cortex_suite.code.workers import work; work()"

_File = TypeVar("_File")


def parse_files(root: str, paths: list[str]) -> Iterator[Parsed]:
    """Each file's rows, in the order given."""
    if len(paths) < MIN_FILES_FOR_WORKERS:
        yield from (parse_file(root, path) for path in paths)
        return
    jobs = batches(paths, partial(_size_on_disk, root), _FILES_PER_JOB, _BYTES_PER_JOB)
    workers = [_Worker(root) for _ in range(min(_cores(), _MAX_WORKERS))]
    idle: SimpleQueue[_Worker] = SimpleQueue()
    for worker in workers:
        idle.put(worker)

    def run(job: list[str]) -> list[Parsed]:
        worker = idle.get()
        try:
            return worker.parse(job)
        finally:
            idle.put(worker)

    threads = ThreadPoolExecutor(len(workers))
    try:
        ahead = islice(jobs, len(workers) * _JOBS_AHEAD_PER_WORKER)
        under_way: deque[Future[list[Parsed]]] = deque(threads.submit(run, job) for job in ahead)
        while under_way:
            done = under_way.popleft().result()
            under_way.extend(threads.submit(run, job) for job in islice(jobs, 1))
            yield from done
    finally:
        threads.shutdown(cancel_futures=True)
        for worker in workers:
            worker.stop()


def batches(
    files: Iterable[_File], size_of: Callable[[_File], int], most_files: int, enough_bytes: int
) -> Iterator[list[_File]]:
    """Bounded by size too, so that large files neither pile up in memory nor keep one worker for long."""
    batch, size = [], 0
    for file in files:
        batch.append(file)
        size += size_of(file)
        if len(batch) == most_files or size >= enough_bytes:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _size_on_disk(root: str, path: str) -> int:
    try:
        return os.path.getsize(os.path.join(root, path))
    except OSError:  # the worker will say what is wrong with it
        return 0


class _Worker:
    def __init__(self, root: str) -> None:
        self._root = root
        self._process: subprocess.Popen[bytes] | None = None

    def parse(self, paths: list[str]) -> list[Parsed]:
        # -P: the working directory is a stranger's repository, whose modules must not shadow ours.
        flags = ["-P", f"-Xutf8={sys.flags.utf8_mode}"]
        command = [sys.executable, *flags, "-c", _WORKER_MAIN, os.path.dirname(PACKAGE)]
        self._process = self._process or subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        assert self._process.stdin and self._process.stdout
        try:
            pickle.dump((self._root, paths), self._process.stdin)
            self._process.stdin.flush()
            answer: list[Parsed] | Failure = pickle.load(self._process.stdout)
        except (EOFError, OSError, pickle.UnpicklingError):
            self.stop()
            if len(paths) == 1:
                return [crashed(self._root, paths[0])]
            return [parsed for path in paths for parsed in self.parse([path])]
        if isinstance(answer, Failure):
            raise answer
        if any(parsed.size > _BYTES_WORTH_A_RESTART for parsed in answer):
            self.stop()
        return answer

    def stop(self) -> None:
        if self._process:
            self._process.kill()
            with contextlib.suppress(OSError):
                self._process.communicate()
            self._process = None


def work() -> None:
    """The life of a worker process."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    gc.disable()  # collecting among a file's facts would be a tenth of the work, so it is done between jobs
    with contextlib.suppress(EOFError, BrokenPipeError):
        while True:
            root, paths = pickle.load(sys.stdin.buffer)
            answer: list[Parsed] | Failure
            try:
                answer = [parse_file(root, path) for path in paths]
            except Failure as failure:
                answer = failure
            pickle.dump(answer, sys.stdout.buffer)
            sys.stdout.buffer.flush()
            del answer
            gc.collect(0)
    os._exit(0)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1

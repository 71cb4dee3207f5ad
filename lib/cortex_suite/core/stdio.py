"""Runs a server over standard input and output, and ends it when its client has gone."""

import json
import os
import select
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import NoReturn

from .mcp import MAX_MESSAGE_BYTES, Reply, Server

_WATCH_SECONDS = 0.5


def serve(server: Server, warm_up: Callable[[], object] | None = None) -> NoReturn:
    """Answer until the input ends. Tools run in turn on one thread, so the protocol never waits for them."""
    output, sys.stdout = sys.stdout.buffer, sys.stderr  # a stray print must not reach the client
    one_writer = threading.Lock()

    def answer(work: Callable[[], Reply]) -> None:
        if reply := work():
            with one_writer:
                try:
                    output.write(json.dumps(reply, separators=(",", ":")).encode() + b"\n")
                    output.flush()
                except OSError:
                    _leave()

    threading.Thread(target=_leave_with_client, args=(output.fileno(),), daemon=True).start()
    tools = ThreadPoolExecutor(max_workers=1)
    if warm_up:
        tools.submit(warm_up)  # if it fails, the first call meets the same failure and reports it
    last_call: Future[None] | None = None
    try:
        for line in _lines():
            work, is_slow = server.receive(line)
            if is_slow:
                last_call = tools.submit(answer, work)
            else:
                answer(work)
        if last_call:
            last_call.result()  # a script may pipe its requests in, and read the replies afterwards
    except KeyboardInterrupt:
        pass
    _leave()


def _lines() -> Iterator[bytes]:
    read = sys.stdin.buffer.readline
    while line := read(MAX_MESSAGE_BYTES + 1):
        rest = line
        while rest and not rest.endswith(b"\n"):  # too long to be answered: read past it
            rest = read(MAX_MESSAGE_BYTES)
        if line.strip():
            yield line


def _leave_with_client(output: int) -> None:
    """A killed client sends no end of input when another process still holds its pipe."""
    if not hasattr(select, "poll"):
        return  # Windows, where a process keeps the id of a dead parent too
    parent, hang_up = os.getppid(), select.poll()
    hang_up.register(output, 0)  # a pipe with no reader is reported without being asked for
    while os.getppid() == parent and not any(event != select.POLLNVAL for _, event in hang_up.poll(0)):
        time.sleep(_WATCH_SECONDS)
    _leave()


def _leave() -> NoReturn:
    # No waiting for an index under way: it commits in batches, and its workers end with their pipes.
    os._exit(0)

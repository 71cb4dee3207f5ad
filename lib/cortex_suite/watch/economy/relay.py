"""Runs a command and prints its output shrunk. Unlike a hook, this works for one that fails."""

import os
import shlex
import shutil
import signal
import subprocess
import sys
import threading
from collections import deque
from contextlib import closing
from typing import IO

from ...core.workspace import Workspace
from ...hosts import claude_code
from .. import shrinking
from ..activity import Activity
from . import replacing

_PART_BYTES = 4 << 20  # kept of the start, of the end, and of the errors between them
_CHUNK_BYTES = 1 << 16
_LINGER_SECONDS = 1.0  # for a background child, which holds the pipe open after the command has ended
_AROUND_AN_ERROR = 300
_ERROR_CUES = (b"error", b"fail", b"panic", b"exception", b"traceback", b"fatal", b"not ok")
NOT_FOUND, NOT_RUNNABLE = 127, 126  # as a shell has them


class Collected:
    """Any amount of output in bounded memory: its start, its end, and what looks like an error in between."""

    def __init__(self) -> None:
        self.size = 0
        self._kept = bytearray()
        self._tail: deque[bytes] = deque()
        self._tail_bytes = self._dropped = 0
        self._lock = threading.Lock()

    def read_from(self, pipe: IO[bytes]) -> None:
        while chunk := os.read(pipe.fileno(), _CHUNK_BYTES):
            self.add(chunk)

    def add(self, chunk: bytes) -> None:
        with self._lock:
            self.size += len(chunk)
            if self.size <= _PART_BYTES:
                self._kept += chunk
                return
            self._tail.append(chunk)
            self._tail_bytes += len(chunk)
            while self._tail_bytes > _PART_BYTES:
                self._tail_bytes -= len(oldest := self._tail.popleft())
                self._sift(oldest, self._tail[0])

    def _sift(self, chunk: bytes, following: bytes) -> None:
        """Keep the lines around each error. One that starts in this chunk may end in the next."""
        window, done = chunk + following[:_AROUND_AN_ERROR], 0
        lowered = window.lower() if len(self._kept) < 2 * _PART_BYTES else b""
        cues = [cue for cue in _ERROR_CUES if cue in lowered]
        while found := [at for cue in cues if 0 <= (at := lowered.find(cue, done)) < len(chunk)]:
            start = max(done, window.rfind(b"\n", 0, min(found)) + 1, min(found) - _AROUND_AN_ERROR)
            self._dropped += start - done
            done = min(found) + _AROUND_AN_ERROR
            self._kept += self._gap() + window[start:done]
        self._dropped += max(0, len(chunk) - done)

    def _gap(self) -> bytes:
        dropped, self._dropped = self._dropped, 0
        return f"\n[cortex relay: {dropped:,} bytes here were not kept]\n".encode() if dropped else b""

    def content(self) -> bytes:
        with self._lock:
            return bytes(self._kept) + self._gap() + b"".join(self._tail)


def relay(place: Workspace, words: list[str]) -> int:
    """The command's exit code; negative, as `subprocess` has it, if a signal ended it."""
    is_a_script = len(words) == 1 and not shutil.which(words[0])
    command = words[0] if is_a_script else shlex.join(words)
    obstacle = _obstacle(place, command)
    if obstacle:
        _say_why_whole(obstacle)
    if sys.platform == "win32":  # which by itself finds only an .exe, and so no npm.cmd
        words = [shutil.which(words[0]) or words[0], *words[1:]]
    try:
        child = subprocess.Popen(
            command if is_a_script else words,
            shell=is_a_script,
            stdout=None if obstacle else subprocess.PIPE,
            stderr=None if obstacle else subprocess.STDOUT,
        )
    except OSError as error:
        print(f"cortex relay: {words[0]}: {error.strerror}", file=sys.stderr)
        return NOT_FOUND if isinstance(error, FileNotFoundError) else NOT_RUNNABLE
    _pass_signals_to(child)
    if child.stdout is None:
        return child.wait()
    collected = Collected()
    reader = threading.Thread(target=collected.read_from, args=(child.stdout,), daemon=True)
    reader.start()
    status = child.wait()
    reader.join(_LINGER_SECONDS)
    sys.stdout.buffer.write(_shown(place, command, collected, status))
    sys.stdout.buffer.flush()
    return status


def _pass_signals_to(child: subprocess.Popen[bytes]) -> None:
    if sys.platform == "win32":
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # the console itself gives Ctrl-C to the child
    else:
        for each in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT):
            signal.signal(each, lambda number, _frame: child.send_signal(number))


def _obstacle(place: Workspace, command: str) -> str:
    """Why this command's output is not to be shrunk, whatever it turns out to be."""
    if not replacing.is_on(place):
        return "the setting `shrink` or `capture` is off"
    if not shrinking.may_shrink(command):
        return "a step shows files or data, as ls, cat and grep do. Relay the noisy step alone"
    return ""


def _say_why_whole(reason: str) -> None:
    print(f"cortex relay: not shrunk, as {reason}.", file=sys.stderr, flush=True)


def _shown(place: Workspace, command: str, collected: Collected, status: int) -> bytes:
    content = collected.content()
    try:
        text = replacing.shrunk_text(place, command, content.decode(errors="replace"), status)
    except OSError as error:
        _say_why_whole(f"the original could not be kept ({error.strerror})")
        return content
    if text is None:
        if len(content) >= shrinking.HOST_SHOWS_OF_FAILURE:
            _say_why_whole("too little of it can be left out")
        return content
    with closing(Activity(place)) as activity:
        # A relay cannot tell its host, so this is the least generous one's cut.
        seen = claude_code.seen_without_us(collected.size, has_failed=status != 0)
        activity.record(replacing.SHRUNK, "", "relay", before=seen, after=len(text))
    return f"{text}\n".encode(errors="replace")


def end_as(status: int) -> int:
    """Whoever waits for us learns what they would have from the command itself."""
    if sys.platform != "win32" and status < 0:
        if -status != signal.SIGKILL:
            signal.signal(-status, signal.SIG_DFL)
        os.kill(os.getpid(), -status)
    return status

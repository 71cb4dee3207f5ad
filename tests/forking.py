"""Runs our scripts as forks of an interpreter that has the library loaded.

Starting one afresh costs more than most commands do, and the tests run thousands. Each fork is still a
process, with its own environment, folder and streams. The guides and smoke test start real ones.
"""

import importlib
import json
import os
import pkgutil
import runpy
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

_READ_AT_START = ("PYTHON", "LC_", "LANG", "TZ")  # variables that a fork would not heed
_own = threading.local()


def _start_up_settings():
    return {name: value for name, value in os.environ.items() if name.startswith(_READ_AT_START)}


def run(command, cwd, stdin):
    """As `subprocess.run` of a Python script, with its output captured as text."""
    if not hasattr(os, "fork"):
        return subprocess.run(command, cwd=cwd, input=stdin, capture_output=True, encoding="utf-8")
    if getattr(_own, "settings", None) != _start_up_settings():
        _own.settings = _start_up_settings()
        _own.parent = subprocess.Popen(
            [sys.executable, __file__], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
    with tempfile.TemporaryDirectory() as folder:
        streams = [Path(folder, name) for name in ("in", "out", "err")]
        for path, text in zip(streams, (stdin, "", ""), strict=True):
            path.write_bytes(text.encode())
        job = [command[1:], str(cwd), dict(os.environ), list(map(str, streams))]
        _own.parent.stdin.write(json.dumps(job).encode() + b"\n")
        _own.parent.stdin.flush()
        status = int(_own.parent.stdout.readline())
        return subprocess.CompletedProcess(
            command, status, *(path.read_text("utf-8") for path in streams[1:])
        )


def _next_job_as_a_fork():
    """Only forks return. The parent reports how each ended, and ends with its input."""
    while line := sys.stdin.buffer.readline():
        if not (child := os.fork()):
            return json.loads(line)
        print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
    os._exit(0)


def _become(arguments, cwd, environment, streams):
    for number, path in enumerate(streams):
        os.dup2(os.open(path, os.O_RDWR | os.O_APPEND), number)
    sys.stdin = open(0, encoding="utf-8", closefd=False)  # noqa: SIM115
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(environment)
    sys.argv = arguments
    runpy.run_path(arguments[0], run_name="__main__")


if __name__ == "__main__":
    import gc

    sys.path[0] = str(Path(__file__).resolve().parents[1] / "lib")
    for module in pkgutil.walk_packages(importlib.import_module("cortex_suite").__path__, "cortex_suite."):
        importlib.import_module(module.name)
    gc.freeze()  # or each fork would walk, and so copy, all of that
    _become(*_next_job_as_a_fork())

"""The daemon as a process: running it, starting it in the background, finding it and stopping it.

Its files are in the user's folder, where no cloned repository can plant a token or a process id.
"""

import hashlib
import http.client
import json
import os
import secrets
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, closing, suppress
from dataclasses import replace
from pathlib import Path
from urllib.parse import urlsplit

from ..core import locks, workspace
from ..core.errors import Failure
from ..core.operations import Data
from ..core.workspace import Workspace
from ..launch import shipped
from ..tools.context import Context
from . import logs
from .config import Config

_GLANCE_SECONDS = 0.1  # another command may be holding the lock just to look
_START_SECONDS = 2.0
_STOP_SECONDS = 10.0
_ANSWER_SECONDS = 10.0
_WAKE_SECONDS = 1.0  # Windows runs a signal's handler only between waits
_NO_CONSOLE = getattr(subprocess, "CREATE_NO_WINDOW", 0)  # Windows's way to outlive the terminal


class Files:
    def __init__(self, place: Workspace) -> None:
        self.root = place.root
        name = hashlib.sha256(os.fsencode(place.root)).hexdigest()[:16]
        self.folder = Path(workspace.user_folder(), "daemons", name).absolute()
        self.token = self.folder / "token"
        self.record = self.folder / "daemon.json"  # the process id, the addresses and this run's key
        self.log = self.folder / "daemon.log"

    def locked(self, wait: float) -> AbstractContextManager[bool]:
        """Whether it was had. A daemon holds it for life, so only that proves a process id to be its."""
        return locks.holding(str(self.folder / "lock"), wait)

    def generated_token(self) -> str:
        """It is kept, so that the user's clients outlive a restart."""
        token = self.token.read_text("utf-8-sig").strip() if self.token.exists() else ""
        token = token or secrets.token_urlsafe()
        _write_privately(self.token, token)
        return token


def _write_privately(path: Path, text: str) -> None:
    partial = path.with_suffix(".tmp")
    with open(os.open(partial, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "w", encoding="utf-8") as file:
        file.write(text)
    partial.replace(path)


def run(
    new_context: Callable[[], Context], config: Config, announce: Callable[[Data], None], *, detached: bool
) -> None:
    """Serve until a signal comes or the workspace goes. `announce` is called once the daemon listens."""
    from .daemon import Daemon  # finding and stopping one need none of it

    files, stopping = Files(new_context().workspace), threading.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: stopping.set())
    with files.locked(_START_SECONDS) as is_ours:
        if not is_ours:
            raise Failure(f"A daemon is running for {files.root} already: `cortex daemon stop` ends it.")
        notes = _clear_stale_record(files)
        if config.log_level:
            logs.start(config.log_level, str(files.log) if detached else None)
        token = config.token or files.generated_token()
        with closing(Daemon(new_context, replace(config, token=token))) as daemon:
            record = {
                "pid": os.getpid(),
                "workspace": files.root,
                "url": daemon.url,
                "streamUrl": daemon.stream_url,
                "tokenFile": None if config.token else str(files.token),
                "logFile": str(files.log) if detached and config.log_level else None,
            }
            _write_privately(files.record, json.dumps(record | {"key": daemon.keys.run_key}))
            logs.write("info", "daemon.started", pid=os.getpid(), url=daemon.url, workspace=files.root)
            announce({"running": True, **record, "notes": notes + daemon.notes})
            if detached:
                _let_go_of_streams()
            # Without either of the two, no command could find it to stop it, and it would keep its port.
            while not stopping.wait(_WAKE_SECONDS) and os.path.isdir(files.root) and files.record.exists():
                pass
        files.record.unlink(missing_ok=True)
        logs.write("info", "daemon.stopped")


def _let_go_of_streams() -> None:
    sys.stdout.flush()
    nothing = os.open(os.devnull, os.O_WRONLY)
    for stream in (sys.stdout, sys.stderr):
        os.dup2(nothing, stream.fileno())


def start(place: Workspace, flags: Sequence[str]) -> Data:
    """Run a daemon in the background, and return once it listens."""
    if (found := status(place))["running"]:
        return found | {"notes": ["It was running already."]}
    command = [sys.executable, shipped("bin", "cortex"), "daemon", "start", "--detached", "--json", *flags]
    child = subprocess.Popen(
        command,
        cwd=place.root,
        env=os.environ | {"CORTEX_HOME": os.path.abspath(workspace.user_folder())},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        encoding="utf-8",
        start_new_session=True,
        creationflags=_NO_CONSOLE,
    )
    assert child.stdout and child.stderr
    if not (announcement := child.stdout.readline()):
        complaint = child.communicate()[1].strip().removeprefix("cortex: ")
        if (found := status(place))["running"]:
            return found  # two commands started one at once, and the other's won
        raise Failure(complaint or f"The daemon ended as it started, with status {child.returncode}.")
    child.stdout.close()
    child.stderr.close()
    threading.Thread(target=child.wait, daemon=True).start()  # reaps it, should we outlive it
    started: Data = json.loads(announcement)
    return started | {"notes": found["notes"] + started["notes"]}


def status(place: Workspace) -> Data:
    files = Files(place)
    record, notes = _find(files)
    if not record:
        return {"running": False, "workspace": files.root, "notes": notes}
    return {"running": True, **{name: record[name] for name in record if name != "key"}, "notes": notes}


def stop(place: Workspace) -> Data:
    files = Files(place)
    record, notes = _find(files)
    stopped = {"running": False, "stopped": bool(record), "workspace": files.root, "notes": notes}
    if not record:
        return stopped
    # Ending it by force loses nothing: a write is acknowledged only once it is committed.
    for number in (signal.SIGTERM, getattr(signal, "SIGKILL", signal.SIGTERM)):
        with suppress(ProcessLookupError):
            os.kill(record["pid"], number)
        with files.locked(_STOP_SECONDS) as has_ended:
            if has_ended:
                files.record.unlink(missing_ok=True)
                return stopped
    raise Failure(f"The daemon does not end: look at process {record['pid']}.")


def page_url(place: Workspace) -> str:
    """A link that lets one browser in to a running daemon's dashboard."""
    record, _ = _find(Files(place))
    if not record:
        raise Failure("The daemon is not running: `cortex daemon start` starts it.")
    with closing(
        http.client.HTTPConnection(urlsplit(record["url"]).netloc, timeout=_ANSWER_SECONDS)
    ) as daemon:
        try:
            daemon.request("POST", "/api/ticket", headers={"X-Cortexa-Token": record["key"]})
            answer = json.load(daemon.getresponse())
        except OSError as error:
            raise Failure(f"The daemon does not answer ({error}): `cortex daemon stop` ends it.") from None
    if not answer["ok"]:
        raise Failure(answer["message"])
    return f"{record['url']}/#ticket={answer['ticket']}"


def _find(files: Files) -> tuple[Data | None, list[str]]:
    """The record of a daemon that is running, and notes."""
    if not files.record.exists():
        return None, []
    with files.locked(_GLANCE_SECONDS) as is_free:
        if is_free:
            return None, _clear_stale_record(files)
    try:
        return json.loads(files.record.read_bytes()), []
    except FileNotFoundError:
        return None, []  # it is just ending
    except ValueError:
        raise Failure(
            f"{files.record} is garbled, though a daemon runs: end that process yourself."
        ) from None


def _clear_stale_record(files: Files) -> list[str]:
    if not files.record.exists():
        return []
    files.record.unlink()
    return ["The last daemon ended without being stopped, so its stale pid file was removed."]

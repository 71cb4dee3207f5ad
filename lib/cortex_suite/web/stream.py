"""The event stream: who listens, the last events for those who come late, and changes made by others."""

import json
import queue
import threading
import time
from collections import deque
from contextlib import closing, suppress
from http import HTTPStatus

from ..core import workspace
from ..core.operations import Data
from ..core.workspace import Workspace
from ..memory import pulse
from ..reports.healing import now_ms
from ..watch.activity import Activity
from . import websocket
from .messages import Refusal, Reply, Request
from .websocket import CloseCode, Opcode, WebSocket

REPLAYED = 20
PING_SECONDS = 10.0  # a listener's pong keeps its connection from being dropped as silent
_BACKLOG = 1000  # events that one listener may be behind
_LOOK_SECONDS = 0.5
_PAGE_PROTOCOL = "cortex"


class _Listener:
    def __init__(self, connection: WebSocket) -> None:
        self.connection = connection
        self.waiting: queue.Queue[bytes | CloseCode] = queue.Queue()

    def deliver(self) -> None:
        """Runs on a thread of its own, so that a listener which does not read holds up nobody else."""
        next_ping = time.monotonic() + PING_SECONDS
        with suppress(OSError):  # `listen` meets the same broken connection
            while True:
                try:
                    message = self.waiting.get(timeout=max(0, next_ping - time.monotonic()))
                except queue.Empty:
                    message = b""
                if isinstance(message, CloseCode):
                    self.connection.close(message)
                    return
                if message:
                    self.connection.send(Opcode.TEXT, message)
                if time.monotonic() >= next_ping:
                    self.connection.send(Opcode.PING)
                    next_ping = time.monotonic() + PING_SECONDS


class Stream:
    def __init__(self, place: Workspace) -> None:
        self._root = place.root
        self._lock = threading.Lock()
        self._listeners: set[_Listener] = set()
        self._recent: deque[bytes] = deque(maxlen=REPLAYED)
        self._pulses: dict[str, object] = {}
        self._one_look = threading.Lock()
        self._closed = threading.Event()

    def publish(self, event: Data, *, replayed: bool = True) -> None:
        message = json.dumps(event).encode()
        with self._lock:
            if replayed:
                self._recent.append(message)
            for listener in list(self._listeners):
                listener.waiting.put(message)
                if listener.waiting.qsize() > _BACKLOG:
                    self._drop(listener, CloseCode.TRY_AGAIN_LATER)

    def accept(self, request: Request) -> Reply:
        key = request.header("Sec-WebSocket-Key")
        if not (
            request.wants_websocket and key and request.header("Sec-WebSocket-Version") == websocket.VERSION
        ):
            headers = {"Upgrade": "websocket", "Sec-WebSocket-Version": websocket.VERSION}
            raise Refusal(HTTPStatus.UPGRADE_REQUIRED, "The stream is a WebSocket.", headers=headers)
        headers = {
            "Upgrade": "websocket",
            "Connection": "Upgrade",
            "Sec-WebSocket-Accept": websocket.accept_key(key),
        }
        if _PAGE_PROTOCOL in request.listed("Sec-WebSocket-Protocol"):
            headers["Sec-WebSocket-Protocol"] = _PAGE_PROTOCOL
        return Reply(HTTPStatus.SWITCHING_PROTOCOLS, headers=headers, upgrade=self._serve)

    def _serve(self, connection: WebSocket) -> None:
        """Returns when the listener has gone."""
        listener = _Listener(connection)
        self._look_for_changes()  # so that what changes from now on is news
        with self._lock:
            for message in (json.dumps({"type": "hello", "ts": now_ms()}).encode(), *self._recent):
                listener.waiting.put(message)
            self._listeners.add(listener)
        threading.Thread(target=listener.deliver, daemon=True).start()
        connection.listen()
        with self._lock:
            self._drop(listener, CloseCode.NORMAL)

    def watch(self) -> None:
        """Until closed, announce what any process writes. Hooks and servers know nothing of the daemon."""
        while not self._closed.wait(_LOOK_SECONDS):
            if self._listeners:
                self._look_for_changes()

    def close(self) -> None:
        self._closed.set()
        with self._lock:
            for listener in list(self._listeners):
                self._drop(listener, CloseCode.GOING_AWAY)

    def _drop(self, listener: _Listener, code: CloseCode) -> None:
        self._listeners.discard(listener)
        listener.waiting.put(code)

    def _look_for_changes(self) -> None:
        with self._one_look:
            before, self._pulses = self._pulses, _pulses_of(workspace.find(self._root))
            for name in (name for name in before if before[name] != self._pulses[name]):
                payload = {"eventType": name, "ts": now_ms()}
                event = {"sessionId": "daemon", "step": 1, "deltaType": "snapshot", "payload": payload}
                self.publish(event | {"projectId": "default"}, replayed=False)


def _pulses_of(place: Workspace) -> dict[str, object]:
    stores = (place.store_path, workspace.personal_store_path())
    with closing(Activity(place)) as activity:
        return {"knowledgeChanged": [pulse.of(path) for path in stores], "activityChanged": activity.pulse()}

"""What each path answers. Nearly all are an operation, with its arguments and its data as JSON."""

import sqlite3
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from http import HTTPStatus
from pathlib import Path

from .. import __version__
from ..core.errors import Failure, Misuse
from ..core.operations import Data, Operation, python_arguments
from ..core.workspace import Workspace
from ..reports.healing import now_ms
from ..tools import dashboard, toolboxes
from ..tools.context import Context
from ..tools.cxlink import compaction, healing
from ..tools.cxlink import routes as linking
from . import metrics
from .admission import Keys
from .config import Config
from .decision_counts import DecisionCounts
from .messages import Refusal, Reply, Request
from .scheduler import Scheduler
from .stream import Stream
from .workers import Workers

STREAM_PATH = "/stream"
CALL_PATH = "/api/call/"
_PAGE = Path(__file__).with_name("page")
_PAGE_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}


@dataclass(frozen=True)
class Route:
    methods: tuple[str, ...]
    answer: Callable[[Request], Reply]
    needs_token: bool = True
    is_limited: bool = True


_READ, _POST = ("GET", "HEAD"), ("POST",)


class Services:
    """What the routes work with."""

    def __init__(self, place: Workspace, config: Config, keys: Keys, workers: Workers) -> None:
        self.place = place
        self.config = config
        self.keys = keys
        self.workers = workers
        self.stream = Stream(place)
        self.metrics = metrics.Metrics(with_process=config.process_metrics)
        self.scheduler = Scheduler(workers.run)
        self.scheduler.on_run = self.metrics.healing_ran
        self._started = time.monotonic()
        self._decisions = DecisionCounts(workers)

    def routes(self) -> dict[str, Route]:
        routes = {
            "/health": Route(_READ, self._health, needs_token=False, is_limited=False),
            "/api/cortex/status": Route(_READ, self._status),
            "/api/ticket": Route(_POST, lambda _: Reply.of({"ok": True, "ticket": self.keys.new_ticket()})),
            "/api/session": Route(_POST, self._session, needs_token=False),
            STREAM_PATH: Route(("GET",), self.stream.accept),
        }
        for path, operation in (linking.ROUTES | compaction.ROUTES | healing.ROUTES).items():
            routes[path] = Route(_POST, partial(self._link, operation))
        for path, reason in linking.ABSENT.items():
            routes[path] = Route(_READ + _POST, partial(_absent, reason))
        for operation in (*toolboxes.cortex(Context(self.place)).operations.values(), *dashboard.OPERATIONS):
            routes[CALL_PATH + operation.name] = Route(_POST, partial(self._call, operation))
        for file in (each for each in _PAGE.rglob("*") if each.suffix in _PAGE_TYPES):
            route = Route(_READ, partial(_page_file, file), needs_token=False, is_limited=False)
            routes["/page/" + file.relative_to(_PAGE).as_posix()] = route
            if file.name == "index.html":
                routes["/"] = route
        if self.config.metrics_path in routes:
            raise Failure(f"CORTEXA_METRICS_PATH names {self.config.metrics_path}, which is another route.")
        if self.config.metrics_path:
            needs_token = self.config.metrics_need_token
            routes[self.config.metrics_path] = Route(_READ, self._metrics, needs_token, is_limited=False)
        return routes

    # Operations

    def _link(self, operation: Operation, request: Request) -> Reply:
        """CX-LINK's clients send fields that mean nothing here. Those are named, not refused."""
        given = request.arguments()
        known = {name: value for name, value in given.items() if name in operation.params}
        data = self._run(operation, known, "daemon")
        if ignored := sorted(given.keys() - known.keys()):
            data = data | {"ignoredFields": ignored}
        return Reply.of({"ok": True, "route": request.path.removeprefix("/")} | data)

    def _call(self, operation: Operation, request: Request) -> Reply:
        return Reply.of({"ok": True} | self._run(operation, request.arguments(), "user"))

    def _run(self, operation: Operation, given: Data, source: str) -> Data:
        try:
            checked = operation.checked(given)
            arguments = python_arguments({name: checked[name] for name in checked.keys() & operation.params})
            data = self.workers.run(lambda context: operation.run(context, **arguments), source)
        except Failure as failure:
            raise Refusal(_status_of(failure), str(failure)) from failure
        if event := data.get("streamEvent"):
            self.stream.publish(event)
        return data

    # The daemon itself. These never wait for the workers, so that it does not look down when it is busy.

    def _health(self, _request: Request) -> Reply:
        uptime_ms = int((time.monotonic() - self._started) * 1000)
        about = {"ok": True, "service": "cortexa-daemon", "version": __version__, "ts": now_ms()}
        return Reply.of(about | {"uptimeMs": uptime_ms, "selfHealing": self.scheduler.status()})

    def _metrics(self, _request: Request) -> Reply:
        text = self.metrics.text(self.scheduler.status()["consecutiveFailures"])
        return Reply(HTTPStatus.OK, text.encode(), metrics.CONTENT_TYPE)

    def _status(self, _request: Request) -> Reply:
        about = {
            "ok": True,
            "entitled": True,  # there is no licence to check
            "daemonRunning": True,
            "supervisorRunning": self.scheduler.status()["started"],
            "sidecarChildren": 0,
        }
        return Reply.of(about | self._decisions.latest())

    def _session(self, request: Request) -> Reply:
        if not self.keys.redeem(str(request.arguments().get("ticket"))):
            message = "That link has been used, or is too old: run `cortex dashboard` for a new one."
            raise Refusal(HTTPStatus.UNAUTHORIZED, message, "unauthorized")
        return Reply.of({"ok": True, "token": self.keys.page_key})


def _absent(reason: str, _request: Request) -> Reply:
    return Refusal(HTTPStatus.NOT_IMPLEMENTED, reason).reply


def _page_file(file: Path, _request: Request) -> Reply:
    return Reply(HTTPStatus.OK, file.read_bytes(), f"{_PAGE_TYPES[file.suffix]}; charset=utf-8")


def _status_of(failure: Failure) -> HTTPStatus:
    if isinstance(failure, Misuse):
        return HTTPStatus.BAD_REQUEST
    is_ours = isinstance(failure.__cause__, sqlite3.Error | OSError)  # a damaged store, or a full disk
    return HTTPStatus.SERVICE_UNAVAILABLE if is_ours else HTTPStatus.UNPROCESSABLE_ENTITY

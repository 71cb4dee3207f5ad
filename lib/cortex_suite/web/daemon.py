"""The daemon within its process: its sockets and threads, and a request's way from admission to the log."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import CancelledError
from contextlib import ExitStack
from http import HTTPStatus

from ..core.ranking import did_you_mean
from ..tools.context import Context
from . import admission, logs
from .config import DEFAULT_STREAM_PORT, LOOPBACK, Config
from .messages import Refusal, Reply, Request
from .routes import STREAM_PATH, Route, Services
from .server import PortTaken, Server
from .workers import Workers

_POLL_SECONDS = 0.1  # how soon a server sees that it is to stop
_REACHED_AT = {"0.0.0.0": LOOPBACK, "::": "::1"}


class Daemon:
    """Listens from the moment it is made until it is closed."""

    def __init__(self, new_context: Callable[[], Context], config: Config) -> None:
        self.config = config
        self.keys = admission.Keys(config.token)
        self.notes: list[str] = []
        self._rate = config.rate_limit and admission.RateLimit(config.rate_limit, config.rate_window_seconds)
        workers = Workers(new_context)
        self.services = Services(new_context().workspace, config, self.keys, workers)
        self._routes = self.services.routes()
        with ExitStack() as running:
            running.callback(workers.close)
            port = self._listen(config.port, running)
            self.url = f"http://{_address(config.host)}:{port}"
            self.stream_url = (
                f"ws://{_address(config.host)}:{self._stream_port(running) or port}{STREAM_PATH}"
            )
            running.callback(self.services.stream.close)
            threading.Thread(target=self.services.stream.watch, daemon=True).start()
            running.callback(self.services.scheduler.stop)
            self.services.scheduler.start()
            self._running = running.pop_all()

    def close(self) -> None:
        self._running.close()

    def _listen(self, port: int, running: ExitStack) -> int:
        server = running.enter_context(Server(self.config, port, self._answer))
        threading.Thread(target=server.serve_forever, args=(_POLL_SECONDS,), daemon=True).start()
        running.callback(server.shutdown)
        return server.port

    def _stream_port(self, running: ExitStack) -> int | None:
        """CX-LINK's clients look for the stream on a port of its own. It is on the main one too."""
        if self.config.stream_port is not None:
            return self._listen(self.config.stream_port, running)
        if not self.config.port:
            return None  # whoever asks for any free port wants no fixed one taken
        try:
            return self._listen(DEFAULT_STREAM_PORT, running)
        except PortTaken:
            self.notes.append(f"Port {DEFAULT_STREAM_PORT} is taken, so the stream is only on the main port.")
            return None

    def _answer(self, request: Request) -> Reply:
        began = time.monotonic()
        path = STREAM_PATH if request.wants_websocket else request.path.rstrip("/") or "/"
        route = self._routes.get(path)
        self.services.metrics.request_began()
        try:
            reply = self._admitted(request, route).answer(request)
        except Refusal as refusal:
            reply = refusal.reply
        except CancelledError:
            message = "The daemon is stopping, and did not begin this: send it again after a start."
            reply = Refusal(HTTPStatus.SERVICE_UNAVAILABLE, message).reply
        except Exception as fault:  # the daemon's one error boundary: the other clients carry on
            logs.write("error", "request.failed", fault, route=path)
            message = (
                f"{type(fault).__name__}: {fault}. The daemon's log has the traceback. "
                "If Cortex was updated since the daemon started, stop it and start it again."
            )
            reply = Refusal(HTTPStatus.INTERNAL_SERVER_ERROR, message).reply
        seconds, label = time.monotonic() - began, path if route else "unknown"
        self.services.metrics.request_ended(request.method, label, reply.status.value, seconds)
        logs.write(
            _level_of(reply, route),
            "request",
            method=request.method,
            route=label,
            status=reply.status.value,
            durationMs=round(seconds * 1000, 1),
        )
        return reply

    def _admitted(self, request: Request, route: Route | None) -> Route:
        admission.check_host(request, self.config)
        admission.check_origin(request)
        key = self.keys.shown_by(request)
        # A person leafing through the page is quicker than the limit, and no client may lock them out.
        is_person = key in (self.keys.page_key, self.keys.run_key)
        if self._rate and not is_person and (route is None or route.is_limited):
            self._rate.count((request.client, key))  # so a stranger cannot use up the user's requests
        if not key and (route is None or route.needs_token):
            raise Refusal(
                HTTPStatus.UNAUTHORIZED,
                "The token is missing or wrong: send it as x-cortexa-token or as a Bearer token. "
                "`cortex daemon status` says where it is.",
                "unauthorized",
                {"WWW-Authenticate": "Bearer"},
            )
        if route is None:
            path = request.path[:100]
            raise Refusal(
                HTTPStatus.NOT_FOUND, f"There is no route {path}.{did_you_mean(path, self._routes)}"
            )
        if request.method not in route.methods:
            allowed = ", ".join(route.methods)
            message = f"This route takes {allowed}, not {request.method}."
            raise Refusal(HTTPStatus.METHOD_NOT_ALLOWED, message, headers={"Allow": allowed})
        return route


def _level_of(reply: Reply, route: Route | None) -> str:
    if reply.status >= HTTPStatus.BAD_REQUEST:
        return "error" if reply.status >= HTTPStatus.INTERNAL_SERVER_ERROR else "warn"
    return "info" if route and route.is_limited else "debug"  # probes would drown the rest


def _address(host: str) -> str:
    """As a URL on this machine spells it."""
    host = _REACHED_AT.get(host, host)
    return f"[{host}]" if ":" in host else host

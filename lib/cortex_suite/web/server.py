"""HTTP on a socket: reading a request within its limits of size and time, and sending the reply."""

import errno
import io
import os
import re
import socket
import socketserver
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from typing import Any

from ..core.errors import Failure
from . import logs
from .config import Config
from .messages import Refusal, Reply, Request
from .stream import PING_SECONDS
from .websocket import WebSocket

_LINGER_SECONDS = 2.0
_SILENT_LISTENER_SECONDS = 6 * PING_SECONDS
_PIECE_BYTES = 64 << 10
_CHUNK_HEAD = re.compile(rb"([0-9a-fA-F]{1,16})(;[^\r\n]*)?\r\n")
_ALWAYS = {
    "Cache-Control": "no-store",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; base-uri 'none'; "
    "form-action 'none'; frame-ancestors 'none'",
}


class PortTaken(Failure):
    pass


class Server(socketserver.ThreadingTCPServer):
    """Unlike `HTTPServer`, this does not look up the machine's name, which can ask the network."""

    daemon_threads = True
    request_queue_size = socket.SOMAXCONN
    allow_reuse_address = os.name != "nt"  # on Windows that would let two programs have the port

    def __init__(self, config: Config, port: int, answer: Callable[[Request], Reply]) -> None:
        self.config = config
        self.answer = answer
        self._room = threading.BoundedSemaphore(config.connections)
        self.address_family = socket.AF_INET6 if ":" in config.host else socket.AF_INET
        try:
            super().__init__((config.host, port), _Connection)
        except OSError as error:
            if error.errno == errno.EADDRINUSE:
                raise PortTaken(
                    f"Port {port} is taken, perhaps by another workspace's daemon: stop that, or choose "
                    "another with --port or --ws-port (0 takes any free one)."
                ) from None
            raise Failure(f"Cannot listen on {config.host}, port {port}: {error.strerror}.") from None

    @property
    def port(self) -> int:
        return int(self.server_address[1])

    def process_request(self, request: Any, client_address: Any) -> None:
        if self._room.acquire(blocking=False):
            super().process_request(request, client_address)
            return
        message = f"{self.config.connections} connections are open already: close some, and try again."
        refusal = Refusal(HTTPStatus.TOO_MANY_REQUESTS, message, "rate_limit_exceeded")
        with suppress(OSError):
            request.sendall(_encoded(refusal.reply, is_last=True))
        self.shutdown_request(request)

    def process_request_thread(self, request: Any, client_address: Any) -> None:
        try:
            super().process_request_thread(request, client_address)
        finally:
            self._room.release()

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(fault := sys.exception(), OSError):  # a client may leave at any moment
            logs.write("error", "connection.failed", fault)


class _Incoming(io.RawIOBase):
    """A socket's input, under one deadline for all that is awaited: a byte a second gains nothing."""

    def __init__(self, connection: socket.socket) -> None:
        self._connection = connection
        self._deadline: float | None = None

    def allow(self, seconds: float | None) -> None:
        """With None, only the socket's own timeout holds, for each read."""
        self._deadline = None if seconds is None else time.monotonic() + seconds

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if self._deadline is not None:
            if (seconds_left := self._deadline - time.monotonic()) <= 0:
                raise TimeoutError
            self._connection.settimeout(seconds_left)
        return self._connection.recv_into(buffer)


class _Connection(BaseHTTPRequestHandler):
    server: Server
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def setup(self) -> None:
        super().setup()
        self.rfile.close()
        self._incoming = _Incoming(self.connection)
        self.rfile = io.BufferedReader(self._incoming)

    def handle_one_request(self) -> None:
        self._incoming.allow(self.server.config.request_seconds)
        self._awaits_continue = False
        super().handle_one_request()

    def handle_expect_100(self) -> bool:
        self._awaits_continue = True  # a body that would be refused need not be sent
        return True

    def do_GET(self) -> None:
        self._is_body_unread = "Transfer-Encoding" in self.headers or self._length_header() != "0"
        path = self.path.partition("?")[0]
        request = Request(self.command, path, self.headers, self.client_address[0], self._read_body)
        reply = self.server.answer(request)
        self.close_connection |= self._is_body_unread
        self._send(reply)
        if reply.upgrade:
            self.close_connection = True
            self._incoming.allow(None)
            self.connection.settimeout(_SILENT_LISTENER_SECONDS)
            reply.upgrade(WebSocket(self.connection, self.rfile))

    do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = do_OPTIONS = do_GET

    def send_error(self, code: int, message: str | None = None, explain: str | None = None) -> None:
        """The base class calls this for what is not HTTP that it knows, which is the client's fault."""
        status = HTTPStatus(code) if code < HTTPStatus.INTERNAL_SERVER_ERROR else HTTPStatus.BAD_REQUEST
        self.close_connection = True
        self._send(Refusal(status, f"{(message or status.phrase)[:200]}.").reply)

    def log_message(self, *_: object, **__: object) -> None:
        """The routes keep the log."""

    def finish(self) -> None:
        """Closing with input unread resets the connection, and the client may then never see our reply."""
        with suppress(OSError):
            self.connection.shutdown(socket.SHUT_WR)
            self._incoming.allow(_LINGER_SECONDS)
            while self._incoming.read(_PIECE_BYTES):
                pass
        super().finish()

    def _send(self, reply: Reply) -> None:
        self.connection.settimeout(self.server.config.request_seconds)
        message = _encoded(reply, is_last=self.close_connection)
        self.connection.sendall(message.removesuffix(reply.body) if self.command == "HEAD" else message)

    def _length_header(self) -> str:
        return ", ".join(map(str, self.headers.get_all("Content-Length", ["0"]))).strip()

    def _read_body(self) -> bytes:
        is_chunked = str(self.headers.get("Transfer-Encoding", "")).lower() == "chunked"
        try:
            body = self._read_chunks() if is_chunked else self._read_declared()
        except TimeoutError:
            message = f"The request took over {self.server.config.request_seconds:g} s to arrive."
            raise Refusal(HTTPStatus.REQUEST_TIMEOUT, message) from None
        except ConnectionError:
            raise Refusal(HTTPStatus.BAD_REQUEST, "The connection broke within the body.") from None
        self._is_body_unread = False
        return body

    def _read_declared(self) -> bytes:
        if "Transfer-Encoding" in self.headers or not re.fullmatch("[0-9]{1,20}", self._length_header()):
            raise Refusal(HTTPStatus.BAD_REQUEST, "Send the body with one Content-Length, or chunked.")
        self._check_size(length := int(self._length_header()))
        self._ask_for_body()
        if len(body := self.rfile.read(length)) < length:
            raise Refusal(HTTPStatus.BAD_REQUEST, "The body is shorter than its Content-Length.")
        return body

    def _read_chunks(self) -> bytes:
        self._ask_for_body()
        body = bytearray()
        while head := _CHUNK_HEAD.fullmatch(self.rfile.readline(_PIECE_BYTES)):
            length = int(head[1], 16)
            self._check_size(len(body) + length)
            body += self.rfile.read(length)
            if self.rfile.read(2) != b"\r\n":
                break
            if not length:
                return bytes(body)
        raise Refusal(HTTPStatus.BAD_REQUEST, "The body's chunks are malformed, or have trailers.")

    def _ask_for_body(self) -> None:
        if self._awaits_continue:
            self.connection.sendall(b"HTTP/1.1 100 Continue\r\n\r\n")

    def _check_size(self, size: int) -> None:
        if size > (limit := self.server.config.body_bytes):
            raise Refusal(
                HTTPStatus.REQUEST_ENTITY_TOO_LARGE,
                f"The body is over {limit:,} bytes: send less, or raise CORTEXA_DAEMON_BODY_LIMIT.",
            )


def _encoded(reply: Reply, *, is_last: bool) -> bytes:
    headers = dict(reply.headers)
    if not reply.upgrade:
        headers |= {"Content-Type": reply.content_type, "Content-Length": str(len(reply.body)), **_ALWAYS}
        headers["Connection"] = "close" if is_last else "keep-alive"
    lines = [f"HTTP/1.1 {reply.status.value} {reply.status.phrase}"]
    lines += [f"{name}: {value}" for name, value in headers.items()]
    return "\r\n".join([*lines, "", ""]).encode("ascii") + reply.body

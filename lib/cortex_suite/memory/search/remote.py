"""JSON over HTTP, to a service that the user runs or has chosen. Nothing else here uses the network."""

import json
import threading
from collections.abc import Mapping
from http import HTTPStatus
from ipaddress import ip_address
from queue import Empty, SimpleQueue
from typing import Any
from urllib.parse import urlsplit

from ...core.errors import Failure

Vector = list[float]

# What reading an answer of the wrong shape can raise.
MALFORMED = (ValueError, TypeError, LookupError, AttributeError, OverflowError, RecursionError)
_MAX_REPLY_BYTES = 32 << 20


class Unavailable(Failure):
    """The service gave no usable answer."""


class Refused(Unavailable):
    """It answered with an error, as some do to a text that is too long."""

    def __init__(self, status: int) -> None:
        super().__init__(f"HTTP {status}")
        self.status = status


def host_of(url: str) -> str:
    """Where a service is, without any password in its URL."""
    return url.partition("//")[2].partition("/")[0].rpartition("@")[2]


def ask(method: str, url: str, payload: object, headers: Mapping[str, str], seconds: float) -> Any:
    # A socket's timeout is for each read, so only a thread bounds a service that answers slowly.
    outcome: SimpleQueue[bytes | Exception] = SimpleQueue()

    def exchange() -> None:
        try:
            outcome.put(_exchange(method, url, payload, headers, seconds))
        except Exception as error:
            outcome.put(error)

    threading.Thread(target=exchange, daemon=True).start()
    try:
        body = outcome.get(timeout=seconds)
    except Empty:
        raise Unavailable(f"no answer in {round(seconds, 1):g} s") from None
    if isinstance(body, Exception):
        raise body
    return json.loads(body)


def _exchange(method: str, url: str, payload: object, headers: Mapping[str, str], seconds: float) -> bytes:
    from http.client import HTTPException
    from urllib import error, request

    if not url.lower().startswith(("http://", "https://")):
        raise Unavailable("its URL must start with http:// or https://")
    sent = None if payload is None else json.dumps(payload).encode()
    # These handlers and no others: no redirect takes the payload and the key elsewhere.
    opener = request.OpenerDirector()
    try:
        proxies: dict[str, str] | None = {} if _is_loopback(urlsplit(url).hostname or "") else None
        for handler in (request.ProxyHandler(proxies), request.HTTPHandler(), request.HTTPSHandler()):
            opener.add_handler(handler)
        asked = request.Request(url, sent, {"Content-Type": "application/json", **headers}, method=method)
        with opener.open(asked, timeout=seconds) as reply:
            status, body = reply.status, reply.read(_MAX_REPLY_BYTES)
    except error.URLError as failure:
        raise Unavailable(str(failure.reason)) from failure
    except (OSError, HTTPException, ValueError) as failure:
        raise Unavailable(type(failure).__name__) from failure  # its message may quote the key
    if not HTTPStatus.OK <= status < HTTPStatus.MULTIPLE_CHOICES:
        raise Refused(status)
    return bytes(body)


def _is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"

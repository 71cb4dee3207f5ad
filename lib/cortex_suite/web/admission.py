"""Who is let in: a request to our own name, from our own page or none, with the token, and not too often."""

import hmac
import ipaddress
import math
import secrets
import threading
import time
from http import HTTPStatus
from urllib.parse import urlsplit

from .config import Config
from .messages import Refusal, Request

TICKET_SECONDS = 600
_TOKEN_PROTOCOL = "token."  # a browser can give a WebSocket no header but its subprotocols


def check_host(request: Request, config: Config) -> None:
    """Any site can point a name of its own at this machine. It cannot make that name an address."""
    name = _host_name(request.header("Host"))
    if name not in ("localhost", config.host.lower(), *config.host_names) and not _is_our_address(
        name, config
    ):
        raise Refusal(
            HTTPStatus.FORBIDDEN,
            f"The Host {name[:100]!r} is not this daemon's: use localhost, or start it with --allow-host.",
        )


def check_origin(request: Request) -> None:
    """Browsers say which site a request comes from, and other clients say nothing."""
    origin, host = request.header("Origin").lower(), request.header("Host").lower()
    if origin and origin not in (f"http://{host}", f"https://{host}"):
        raise Refusal(
            HTTPStatus.FORBIDDEN,
            f"The Origin {origin[:100]!r} is another site: only the dashboard may call from a browser.",
        )


def _host_name(header: str) -> str:
    try:
        parts = urlsplit(f"//{header}")
    except ValueError:
        return ""
    return (parts.hostname or "") if parts.netloc == header and "@" not in header else ""


def _is_our_address(name: str, config: Config) -> bool:
    try:
        return ipaddress.ip_address(name).is_loopback or not is_loopback(config.host)
    except ValueError:
        return False


def is_loopback(host: str) -> bool:
    return host in ("localhost", "::1") or host.startswith("127.")


class Keys:
    """The tokens that are accepted, and tickets, each of which a page can trade once for one.

    A ticket is what goes into a URL, since URLs stay in the browser's history and show in process lists.
    """

    def __init__(self, token: str) -> None:
        self.token = token  # for the user's own clients
        self.run_key = secrets.token_urlsafe()  # for our commands, which may lack the token's variable
        # For the page. It outlives a restart as the token does, and any token gives one fit for a header.
        self.page_key = hmac.new(token.encode(), b"page", "sha256").hexdigest()
        self._tickets: dict[str, float] = {}
        self._lock = threading.Lock()

    def shown_by(self, request: Request) -> str | None:
        """The accepted token that a request has, if any."""
        scheme, _, credentials = request.header("Authorization").partition(" ")
        protocols = request.listed("Sec-WebSocket-Protocol")
        offered = [
            request.header("X-Cortexa-Token"),
            credentials.strip() if scheme.lower() == "bearer" else "",
            *(each.removeprefix(_TOKEN_PROTOCOL) for each in protocols if each.startswith(_TOKEN_PROTOCOL)),
        ]
        known = (self.token, self.run_key, self.page_key)
        shown = (key for each in offered for key in known if hmac.compare_digest(each.encode(), key.encode()))
        return next(shown, None)

    def new_ticket(self) -> str:
        ticket, now = secrets.token_urlsafe(), time.monotonic()
        with self._lock:
            self._tickets = {each: until for each, until in self._tickets.items() if until > now}
            self._tickets[ticket] = now + TICKET_SECONDS
        return ticket

    def redeem(self, ticket: str) -> bool:
        with self._lock:
            return self._tickets.pop(ticket, -math.inf) > time.monotonic()


class RateLimit:
    """A client's window opens with its first request."""

    def __init__(self, limit: int, window_seconds: float) -> None:
        self._limit = limit
        self._window_seconds = window_seconds
        self._windows: dict[object, tuple[float, int]] = {}  # when each closes, and its requests so far
        self._lock = threading.Lock()

    def count(self, client: object) -> None:
        now = time.monotonic()
        with self._lock:
            self._windows = {each: window for each, window in self._windows.items() if window[0] > now}
            closes_at, count = self._windows.get(client, (now + self._window_seconds, 0))
            self._windows[client] = (closes_at, count + 1)
        if count >= self._limit:
            wait = math.ceil(closes_at - now)
            raise Refusal(
                HTTPStatus.TOO_MANY_REQUESTS,
                f"Over {self._limit} requests in {self._window_seconds:g} s: wait {wait} s, "
                "or raise CORTEXA_DAEMON_RATE_LIMIT_MAX.",
                "rate_limit_exceeded",
                {"Retry-After": str(wait)},
            )

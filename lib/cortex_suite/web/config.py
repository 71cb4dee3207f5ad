"""The daemon's settings. They come from flags and the environment, never from a workspace's files."""

from dataclasses import dataclass

from ..core import environment
from ..core.errors import Failure
from . import logs

LOOPBACK = "127.0.0.1"
DEFAULT_PORT = 4312
DEFAULT_STREAM_PORT = 4321
LAST_PORT = 65535


@dataclass(frozen=True)
class Config:
    host: str = LOOPBACK
    port: int = DEFAULT_PORT  # 0 takes any free one
    stream_port: int | None = None  # None takes the usual one, and does without if that is taken
    host_names: tuple[str, ...] = ()  # under which it may be reached, beside localhost and addresses
    token: str = ""  # empty for the generated one
    body_bytes: int = 6 << 20
    rate_limit: int | None = 240  # requests of one client in a window
    rate_window_seconds: float = 60
    request_seconds: float = 20  # for a whole request to arrive, and again for its answer to be taken
    connections: int = 256
    metrics_path: str | None = "/metrics"
    metrics_need_token: bool = True
    process_metrics: bool = True
    log_level: str | None = "info"

    @classmethod
    def from_environment(cls) -> "Config":
        window_ms = environment.integer("CORTEXA_DAEMON_RATE_LIMIT_WINDOW_MS", 60_000)
        rate_limit = environment.integer("CORTEXA_DAEMON_RATE_LIMIT_MAX", 240)
        return cls(
            port=_port("CORTEXA_DAEMON_PORT", DEFAULT_PORT),
            stream_port=_port("CORTEXA_WS_PORT", 0) if environment.text("CORTEXA_WS_PORT") else None,
            token=_token(),
            body_bytes=environment.size("CORTEXA_DAEMON_BODY_LIMIT", "6mb"),
            rate_limit=rate_limit if environment.switch("CORTEXA_DAEMON_RATE_LIMIT_ENABLED", True) else None,
            rate_window_seconds=window_ms / 1000,
            metrics_path=_metrics_path(),
            metrics_need_token=environment.switch("CORTEXA_METRICS_REQUIRE_AUTH", True),
            process_metrics=environment.switch("CORTEXA_METRICS_COLLECT_DEFAULTS", True),
            log_level=_log_level(),
        )


def _port(name: str, default: int) -> int:
    return environment.integer(name, default, minimum=0, maximum=LAST_PORT)


def _token() -> str:
    token = environment.text("CORTEXA_DAEMON_TOKEN")
    if not (token.isascii() and token.isprintable()):
        raise Failure("CORTEXA_DAEMON_TOKEN travels in a header, so it must be printable ASCII.")
    return token


def _metrics_path() -> str | None:
    if not environment.switch("CORTEXA_METRICS_ENABLED", True):
        return None
    return "/" + environment.text("CORTEXA_METRICS_PATH", "metrics").strip("/")


def _log_level() -> str | None:
    level = environment.text("CORTEXA_LOG_LEVEL", "info").lower()
    if level not in logs.LEVELS:
        raise Failure(f"CORTEXA_LOG_LEVEL must be one of {', '.join(logs.LEVELS)}, not {level!r}.")
    return level if environment.switch("CORTEXA_LOG_ENABLED", True) else None

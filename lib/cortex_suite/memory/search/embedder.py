"""The client of an embedding service that the user runs or has chosen. Nothing else here uses the network."""

import json
import math
import os
import threading
from dataclasses import dataclass, field
from http import HTTPStatus
from ipaddress import ip_address
from queue import Empty, SimpleQueue
from typing import Any
from urllib.parse import urlsplit

from ...core import settings
from ...core.errors import Failure
from ...core.workspace import Workspace

Vector = list[float]

_MAX_REPLY_BYTES = 32 << 20
_OPENAI_PATH = "/v1/embeddings"


class Unavailable(Failure):
    """The service gave no vectors."""


class Refused(Unavailable):
    """It answered with an error, as some do to a text that is too long."""


@dataclass(frozen=True)
class Embedder:
    url: str
    model: str = ""
    key: str = field(default="", repr=False)
    takes_one_text: bool = False  # {text} gives {embedding}, rather than OpenAI's {input} and {data}

    @property
    def name(self) -> str:
        """Where the service is, without any password in its URL."""
        return self.url.partition("//")[2].partition("/")[0].rpartition("@")[2] or "embedding_url"

    def embed(self, texts: list[str], seconds: float) -> list[Vector]:
        """A vector of unit length for each text."""
        # A socket's timeout is for each read, so only a thread bounds a service that answers slowly.
        outcome: SimpleQueue[list[Vector] | Exception] = SimpleQueue()

        def ask() -> None:
            try:
                outcome.put(self._vectors(texts, seconds))
            except Exception as error:
                outcome.put(error)

        threading.Thread(target=ask, daemon=True).start()
        try:
            vectors = outcome.get(timeout=seconds)
        except Empty:
            raise Unavailable(f"no answer in {seconds:g} s") from None
        if isinstance(vectors, Exception):
            raise vectors
        return vectors

    def _vectors(self, texts: list[str], seconds: float) -> list[Vector]:
        try:
            if self.takes_one_text:
                given = [self._post({"text": text}, seconds)["embedding"] for text in texts]
            else:
                data = self._post({"model": self.model, "input": texts}, seconds)["data"]
                given = [each["embedding"] for each in sorted(data, key=lambda each: each.get("index", 0))]
            vectors = [_unit(each) for each in given]
        except (ValueError, TypeError, LookupError, AttributeError, OverflowError, RecursionError) as error:
            raise Unavailable("its answer is not embeddings") from error
        if len(vectors) != len(texts) or len({len(each) for each in vectors}) != 1:
            raise Unavailable("its answer is not one vector for each text")
        return vectors

    def _post(self, payload: dict[str, Any], seconds: float) -> Any:
        from http.client import HTTPException
        from urllib import error, request

        if not self.url.lower().startswith(("http://", "https://")):
            raise Unavailable("its URL must start with http:// or https://")
        # These handlers and no others: no redirect takes the texts and the key elsewhere.
        opener = request.OpenerDirector()
        headers = {"Content-Type": "application/json"}
        if self.key:
            headers["Authorization"] = f"Bearer {self.key}"
        try:
            proxies: dict[str, str] | None = {} if _is_loopback(urlsplit(self.url).hostname or "") else None
            for handler in (request.ProxyHandler(proxies), request.HTTPHandler(), request.HTTPSHandler()):
                opener.add_handler(handler)
            asked = request.Request(self.url, json.dumps(payload).encode(), headers)
            with opener.open(asked, timeout=seconds) as reply:
                status, body = reply.status, reply.read(_MAX_REPLY_BYTES)
        except error.URLError as failure:
            raise Unavailable(str(failure.reason)) from failure
        except (OSError, HTTPException, ValueError) as failure:
            raise Unavailable(type(failure).__name__) from failure
        if status != HTTPStatus.OK:
            raise Refused(f"HTTP {status}")
        return json.loads(body)


def embedder_of(workspace: Workspace) -> Embedder | None:
    """The service that the user's own settings name. A repository's settings have no say."""
    model, key = settings.get(workspace, "embedding_model"), settings.get(workspace, "embedding_key")
    if url := settings.get(workspace, "embedding_url"):
        return Embedder(_endpoint(url), model, key)
    if url := os.environ.get("CORTEXA_EMBEDDING_URL"):
        return Embedder(url, takes_one_text=True)
    return None


def _endpoint(url: str) -> str:
    """A service's address alone, or with /v1, stands for the usual path."""
    base = url.rstrip("/").removesuffix("/v1")
    has_path = "/" in base.partition("//")[2]
    return url if has_path and base == url.rstrip("/") else base + _OPENAI_PATH


def _is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _unit(given: Any) -> Vector:
    length = math.hypot(*given)
    if not given or not math.isfinite(length):
        raise ValueError("not a vector")
    return [number / (length or 1) for number in given]

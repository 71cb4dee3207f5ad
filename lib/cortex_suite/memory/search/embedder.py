"""The client of an embedding service that the user runs or has chosen."""

import math
import time
from dataclasses import dataclass, field
from typing import Any

from ...core import environment, settings
from ...core.workspace import Workspace
from . import remote
from .engines import Engine, engine_of
from .remote import Unavailable, Vector

_OPENAI_PATH = "/v1/embeddings"


@dataclass(frozen=True)
class Embedder:
    url: str
    model: str = ""
    key: str = field(default="", repr=False)
    takes_one_text: bool = False  # {text} gives {embedding}, rather than OpenAI's {input} and {data}
    engine: Engine | None = None  # where its vectors go, besides the cache

    @property
    def name(self) -> str:
        return remote.host_of(self.url) or "embedding_url"

    def embed(self, texts: list[str], seconds: float) -> list[Vector]:
        """A vector of unit length for each text."""
        try:
            vectors = [_unit(each) for each in self._embeddings(texts, seconds)]
        except remote.MALFORMED as error:
            raise Unavailable("its answer is not embeddings") from error
        if len(vectors) != len(texts) or len({len(each) for each in vectors}) != 1:
            raise Unavailable("its answer is not one vector for each text")
        return vectors

    def _embeddings(self, texts: list[str], seconds: float) -> list[Any]:
        headers = {"Authorization": f"Bearer {self.key}"} if self.key else {}
        if not self.takes_one_text:
            data = remote.ask("POST", self.url, {"model": self.model, "input": texts}, headers, seconds)[
                "data"
            ]
            return [each["embedding"] for each in sorted(data, key=lambda each: each.get("index", 0))]
        embeddings, deadline = [], time.monotonic() + seconds
        for text in texts:
            left = max(0, deadline - time.monotonic())
            embeddings.append(remote.ask("POST", self.url, {"text": text}, headers, left)["embedding"])
        return embeddings


def embedder_of(workspace: Workspace) -> Embedder | None:
    """The service that the user's own settings name. A repository's settings have no say."""
    model, key = settings.get(workspace, "embedding_model"), settings.get(workspace, "embedding_key")
    if url := settings.get(workspace, "embedding_url"):
        return Embedder(_endpoint(url), model, key, engine=engine_of(workspace))
    if url := environment.text("CORTEXA_EMBEDDING_URL"):
        return Embedder(url, model, key, takes_one_text=True, engine=engine_of(workspace))
    return None


def _endpoint(url: str) -> str:
    """A service's address alone, or with /v1, stands for the usual path."""
    base = url.rstrip("/").removesuffix("/v1")
    has_path = "/" in base.partition("//")[2]
    return url if has_path and base == url.rstrip("/") else base + _OPENAI_PATH


def _unit(given: Any) -> Vector:
    length = math.hypot(*given)
    if not given or not math.isfinite(length):
        raise ValueError("not a vector")
    return [number / (length or 1) for number in given]

"""Vector engines, which are used only if the user's own settings name one."""

import re

from ....core import environment, settings
from ....core.errors import Failure
from ....core.workspace import Workspace
from .base import Engine
from .chroma import Chroma
from .qdrant import Qdrant

__all__ = ["Engine", "engine_of"]

# Each with the variable by which CX-LINK names its address.
_PROVIDERS: dict[str, tuple[type[Engine], str]] = {
    "qdrant": (Qdrant, "CORTEXA_VECTOR_URL"),
    "chroma": (Chroma, "CORTEXA_CHROMA_URL"),
}
_NO_ENGINE = "memory"
_SCOPES = ("project", "all")
_COLLECTION_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{1,100}[A-Za-z0-9]")  # what both engines accept


def engine_of(workspace: Workspace) -> Engine | None:
    url = settings.get(workspace, "vector_url")
    provider = _provider(workspace, url)
    if provider == _NO_ENGINE:
        return None
    if provider not in _PROVIDERS:
        raise Failure(f"vector_provider must be {', '.join(_PROVIDERS)} or {_NO_ENGINE}, not {provider!r}.")
    collection, scope = settings.get(workspace, "vector_collection"), settings.get(workspace, "vector_scope")
    if not _COLLECTION_NAME.fullmatch(collection):
        raise Failure(f"vector_collection must be a name such as team_memories, not {collection!r}.")
    if scope not in _SCOPES:
        raise Failure(f"vector_scope must be {' or '.join(_SCOPES)}, not {scope!r}.")
    kind, variable = _PROVIDERS[provider]
    url = url or environment.text(variable) or environment.text("CORTEXA_VECTOR_URL", kind.DEFAULT_URL)
    return kind(url, collection, settings.get(workspace, "vector_key"), takes_personal=scope == "all")


def _provider(workspace: Workspace, url: str) -> str:
    """The one that is named, else the first that has an address."""
    named: str = settings.get(workspace, "vector_provider") or environment.text("CORTEXA_VECTOR_PROVIDER")
    addressed = (name for name, (_, variable) in _PROVIDERS.items() if url or environment.text(variable))
    return named.lower() or next(addressed, _NO_ENGINE)

"""What we ask of a vector engine. It is given vectors, ids and labels, and never a text."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar

from .. import remote
from ..remote import Vector

Filter = Mapping[str, Sequence[str]]  # admits a point if each of these labels has one of its values

LABELS = ("origin", "store", "group", "revision")
PAGE = 10_000


@dataclass(frozen=True)
class Point:
    id: str  # a UUID
    vector: Vector
    labels: dict[str, str]


@dataclass(frozen=True)
class Collection:
    path: str
    dimensions: int | None  # None until the first vector decides


@dataclass(frozen=True)
class Engine(ABC):
    DEFAULT_URL: ClassVar[str]
    KEY_HEADER: ClassVar[str]

    url: str
    collection_name: str
    key: str = field(default="", repr=False)
    takes_personal: bool = False
    seconds: float = 2.0  # for each request

    @property
    def name(self) -> str:
        return f"{type(self).__name__} at {remote.host_of(self.url) or 'vector_url'}"

    def ask(self, method: str, path: str, payload: object = None) -> Any:
        headers = {self.KEY_HEADER: self.key} if self.key else {}
        return remote.ask(method, self.url.rstrip("/") + path, payload, headers, self.seconds)

    @abstractmethod
    def collection_names(self) -> list[str]: ...

    @abstractmethod
    def collection(self, name: str) -> Collection: ...

    @abstractmethod
    def create(self, name: str, dimensions: int) -> None: ...

    @abstractmethod
    def has(self, collection: Collection, point_id: str) -> bool: ...

    @abstractmethod
    def pages_of_ids(self, collection: Collection, among: Filter) -> Iterator[list[str]]: ...

    @abstractmethod
    def put(self, collection: Collection, points: Sequence[Point]) -> None: ...

    @abstractmethod
    def remove(self, collection: Collection, point_ids: Sequence[str]) -> None: ...

    @abstractmethod
    def remove_all(self, collection: Collection, among: Filter) -> None: ...

    @abstractmethod
    def nearest(self, collection: Collection, among: Filter, vector: Vector, limit: int) -> list[str]:
        """The `revision` labels of the points nearest to a vector."""

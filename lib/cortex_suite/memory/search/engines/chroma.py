"""Chroma's v2 API."""

from collections.abc import Iterator, Sequence
from itertools import count
from typing import Any
from uuid import UUID

from ..remote import Vector
from .base import PAGE, Collection, Engine, Filter, Point

_DEFAULT_DATABASE = "/api/v2/tenants/default_tenant/databases/default_database"


class Chroma(Engine):
    DEFAULT_URL = "http://127.0.0.1:8001"
    KEY_HEADER = "x-chroma-token"

    @property
    def _collections(self) -> str:
        return "/collections" if "/databases/" in self.url else f"{_DEFAULT_DATABASE}/collections"

    def collection_names(self) -> list[str]:
        return [each["name"] for each in self.ask("GET", self._collections)]

    def collection(self, name: str) -> Collection:
        found = self.ask("GET", f"{self._collections}/{name}")
        return Collection(f"{self._collections}/{UUID(found['id'])}", found.get("dimension"))

    def create(self, name: str, dimensions: int) -> None:
        self.ask("POST", self._collections, {"name": name, "metadata": {"hnsw:space": "cosine"}})

    def has(self, collection: Collection, point_id: str) -> bool:
        return bool(self.ask("POST", f"{collection.path}/get", {"ids": [point_id], "include": []})["ids"])

    def pages_of_ids(self, collection: Collection, among: Filter) -> Iterator[list[str]]:
        for offset in count(0, PAGE):
            asked = {"where": _where(among), "limit": PAGE, "offset": offset, "include": []}
            ids = self.ask("POST", f"{collection.path}/get", asked)["ids"]
            yield ids
            if len(ids) < PAGE:
                return

    def put(self, collection: Collection, points: Sequence[Point]) -> None:
        columns = {
            "ids": [each.id for each in points],
            "embeddings": [each.vector for each in points],
            "metadatas": [each.labels for each in points],
        }
        self.ask("POST", f"{collection.path}/upsert", columns)

    def remove(self, collection: Collection, point_ids: Sequence[str]) -> None:
        self.ask("POST", f"{collection.path}/delete", {"ids": point_ids})

    def remove_all(self, collection: Collection, among: Filter) -> None:
        self.ask("POST", f"{collection.path}/delete", {"where": _where(among)})

    def nearest(self, collection: Collection, among: Filter, vector: Vector, limit: int) -> list[str]:
        asked = {
            "query_embeddings": [vector],
            "where": _where(among),
            "n_results": limit,
            "include": ["metadatas"],
        }
        (found,) = self.ask("POST", f"{collection.path}/query", asked)["metadatas"]
        return [labels["revision"] for labels in found if labels]  # a point being removed has none


def _where(among: Filter) -> dict[str, Any]:
    tests = [{label: {"$in": values}} for label, values in among.items()]
    return {"$and": tests} if len(tests) > 1 else tests[0]

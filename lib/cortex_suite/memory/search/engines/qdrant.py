"""Qdrant's REST API."""

from collections.abc import Iterator, Sequence
from typing import Any

from ..remote import Vector
from .base import LABELS, PAGE, Collection, Engine, Filter, Point


class Qdrant(Engine):
    DEFAULT_URL = "http://127.0.0.1:6333"
    KEY_HEADER = "api-key"

    def collection_names(self) -> list[str]:
        return [each["name"] for each in self.ask("GET", "/collections")["result"]["collections"]]

    def collection(self, name: str) -> Collection:
        path = f"/collections/{name}"
        vectors = self.ask("GET", path)["result"]["config"]["params"].get("vectors") or {}
        return Collection(path, vectors.get("size", 0))  # one of named vectors has no room for ours

    def create(self, name: str, dimensions: int) -> None:
        self.ask("PUT", f"/collections/{name}", {"vectors": {"size": dimensions, "distance": "Cosine"}})
        for label in LABELS:  # in strict mode, a filter is refused without an index
            self.ask("PUT", f"/collections/{name}/index", {"field_name": label, "field_schema": "keyword"})

    def has(self, collection: Collection, point_id: str) -> bool:
        return bool(self.ask("POST", f"{collection.path}/points", {"ids": [point_id]})["result"])

    def pages_of_ids(self, collection: Collection, among: Filter) -> Iterator[list[str]]:
        asked = {"filter": _filter(among), "limit": PAGE, "with_payload": False}
        while True:
            page = self.ask("POST", f"{collection.path}/points/scroll", asked)["result"]
            yield [each["id"] for each in page["points"]]
            if page.get("next_page_offset") is None:
                return
            asked["offset"] = page["next_page_offset"]

    def put(self, collection: Collection, points: Sequence[Point]) -> None:
        rows = [{"id": each.id, "vector": each.vector, "payload": each.labels} for each in points]
        self.ask("PUT", f"{collection.path}/points?wait=true", {"points": rows})

    def remove(self, collection: Collection, point_ids: Sequence[str]) -> None:
        self.ask("POST", f"{collection.path}/points/delete?wait=true", {"points": point_ids})

    def remove_all(self, collection: Collection, among: Filter) -> None:
        self.ask("POST", f"{collection.path}/points/delete?wait=true", {"filter": _filter(among)})

    def nearest(self, collection: Collection, among: Filter, vector: Vector, limit: int) -> list[str]:
        asked = {"query": vector, "filter": _filter(among), "limit": limit, "with_payload": ["revision"]}
        found = self.ask("POST", f"{collection.path}/points/query", asked)["result"]["points"]
        return [each["payload"]["revision"] for each in found]


def _filter(among: Filter) -> dict[str, Any]:
    return {"must": [{"key": label, "match": {"any": values}} for label, values in among.items()]}

"""Keeps an engine's copy of one store's vectors true, and asks it for neighbours.

Nothing is remembered here of what was sent. Once the engine holds just what it should, it is given a
receipt: a point whose id is derived from all the others. If the receipt is missing, whether because of an
edit, an outage or lost data, the two sides are compared.
"""

import os
import re
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from http import HTTPStatus

from ....core.errors import Failure
from ....core.workspace import Workspace
from ... import schema
from ...entries import derived_uid
from ...store import Store
from ..remote import MALFORMED, Refused, Unavailable, Vector
from ..vector_cache import VectorCache
from . import engine_of
from .base import Collection, Engine, Point

LESSONS, TURNS, _RECEIPT = "lessons", "turns", "receipt"  # the groups of points
_BATCH = 128


class EngineDown(Failure):
    def __init__(self, engine: Engine, cause: str) -> None:
        super().__init__(
            f"{engine.name} is unavailable ({cause}): start it, or check vector_url and vector_key."
        )
        self.engine, self.cause = engine, cause


class Mirror:
    def __init__(self, engine: Engine, store: Store, cache: VectorCache, sample: Vector) -> None:
        """`sample` is the model's vector for a fixed text, by which another model is told from it."""
        self.engine, self.store, self.cache, self.sample = engine, store, cache, sample
        self.origin, self.label = _origin(store), _label(store)
        self.prefix = derived_uid(self.label, cache.model, sample)
        self.held: dict[str, str] = {}  # the group of each revision that the engine is known to have
        with _answering(engine):
            self.collection = _collection_for(engine, len(sample))

    def catch_up(self, deadline: float, *, trust_receipt: bool = True) -> int:
        """Send what there is time for. Returns how many vectors are left to send."""
        with _answering(self.engine):
            wanted = self._wanted()
            if not (trust_receipt and self.engine.has(self.collection, self._receipt(wanted).id)):
                there = self._ids_there()
                wanted = self._wanted()  # again, lest we remove what another process has sent meanwhile
                if left := self._reconcile(wanted, there, deadline):
                    return left
        self.held = wanted
        return 0

    def nearest(self, group: str, vector: Vector, limit: int) -> set[str]:
        with _answering(self.engine):
            among = {"store": [self.label], "group": [group]}
            return set(self.engine.nearest(self.collection, among, vector, limit))

    def _wanted(self) -> dict[str, str]:
        """The embedded revisions that are current and active on any branch, with their groups."""
        query = """SELECT r.uid, iif(h.kind = 'turn', ?, ?) FROM heads h
            JOIN revisions r ON r.id = h.revision WHERE h.status = 'active'"""
        embedded = self.cache.signs()
        return {
            uid: group for uid, group in self.store.db.execute(query, (TURNS, LESSONS)) if uid in embedded
        }

    def _ids_there(self) -> set[str]:
        there: set[str] = set()
        for page in self.engine.pages_of_ids(self.collection, {"store": [self.label]}):
            if page and there.issuperset(page):
                raise Unavailable("its listing does not end")
            there.update(page)
        return there

    def _reconcile(self, wanted: dict[str, str], there: set[str], deadline: float) -> int:
        if not there:  # the model may have had another dimension, and so another collection
            _clear(self.engine, {"store": [self.label]})
        revisions = {self._id(uid): uid for uid in wanted}
        for batch in _batches(sorted(there - revisions.keys())):
            self.engine.remove(self.collection, batch)
        missing = [uid for point_id, uid in revisions.items() if point_id not in there]
        left = len(missing)
        for batch in _batches(missing):
            if vectors := self.cache.vectors(batch):
                self.engine.put(
                    self.collection, [self._point(uid, wanted[uid], vectors[uid]) for uid in vectors]
                )
            left -= len(vectors)
            if time.monotonic() > deadline:
                break
        if not left:
            self.engine.put(self.collection, [self._receipt(wanted)])
        return left

    def _receipt(self, wanted: dict[str, str]) -> Point:
        return Point(self._id(derived_uid(sorted(wanted))), self.sample, self._labels(_RECEIPT, _RECEIPT))

    def _point(self, revision: str, group: str, vector: Vector) -> Point:
        return Point(self._id(revision), vector, self._labels(revision, group))

    def _labels(self, revision: str, group: str) -> dict[str, str]:
        return {"origin": self.origin, "store": self.label, "group": group, "revision": revision}

    def _id(self, name: str) -> str:
        import uuid

        return str(uuid.uuid5(uuid.NAMESPACE_OID, self.prefix + name))


def withdraw(workspace: Workspace, store: Store, revision_uids: Sequence[str]) -> list[str]:
    """Remove erased revisions, also if they were sent before the store moved. Returns notes on failure."""
    try:
        if engine := engine_of(workspace):
            with _answering(engine):
                _clear(engine, {"origin": [_origin(store)], "revision": [*revision_uids, _RECEIPT]})
    except Failure as failure:
        return [f"Its vector may remain in the engine until `cortex embed` or a search reaches it. {failure}"]
    return []


def withdraw_all(engine: Engine, store: Store) -> None:
    with _answering(engine):
        _clear(engine, {"origin": [_origin(store)]})


def _clear(engine: Engine, among: dict[str, list[str]]) -> None:
    """In our collections of every dimension."""
    for name in engine.collection_names():
        if re.fullmatch(rf"{re.escape(engine.collection_name)}(?:_[0-9]+)?", name):
            engine.remove_all(engine.collection(name), among)


def _collection_for(engine: Engine, dimensions: int) -> Collection:
    """A collection has one dimension, and others may be using it, so another dimension gets its own."""
    for name in (engine.collection_name, f"{engine.collection_name}_{dimensions}"):
        collection = _opened(engine, name, dimensions)
        if collection.dimensions in (None, dimensions):
            return collection
    raise Unavailable(f"its collection {name} is not for vectors of {dimensions} dimensions")


def _opened(engine: Engine, name: str, dimensions: int) -> Collection:
    try:
        return engine.collection(name)
    except Refused as refusal:
        if refusal.status != HTTPStatus.NOT_FOUND:
            raise
    try:
        engine.create(name, dimensions)
    except Refused:
        if name not in engine.collection_names():  # else another machine has just made it
            raise
    return engine.collection(name)


def _origin(store: Store) -> str:
    """The same for a store, its backups and its copies."""
    return derived_uid(store.state(schema.IDENTITY) or store.first_uid())


def _label(store: Store) -> str:
    """Different for each copy, since copies go their own ways."""
    from socket import gethostname

    return derived_uid(_origin(store), gethostname(), os.path.realpath(store.path))


def _batches(names: list[str]) -> Iterator[list[str]]:
    return (names[start : start + _BATCH] for start in range(0, len(names), _BATCH))


@contextmanager
def _answering(engine: Engine) -> Iterator[None]:
    try:
        yield
    except Unavailable as error:
        raise EngineDown(engine, str(error)) from error
    except MALFORMED as error:
        raise EngineDown(engine, "its answer is not what this engine gives") from error

"""Search by meaning: keeps the entries' vectors up to date, and finds those nearest to a query's."""

import heapq
import math
import time
from collections.abc import Sequence
from dataclasses import astuple, dataclass, field, replace
from operator import mul
from statistics import fmean

from ...core.errors import Failure
from ..entries import derived_uid
from ..indexing import embedded_text
from ..secrets import masked
from ..store import Store, Where
from . import candidates, vector_cache
from .embedder import Embedder
from .engines import Engine, mirror
from .engines.mirror import EngineDown, Mirror
from .query import Query, Ranked
from .remote import Refused, Unavailable, Vector
from .vector_cache import VectorCache

RETRY_SECONDS = 30
_SEARCH_PATIENCE = 5.0  # seconds, for each request
_FILL_PATIENCE = 120.0
_BACKLOG_SECONDS = 2.0  # after which a search starts no further batch
_BATCH = 8
_MAX_CHARS = 1200
_MIN_CHARS = 200  # a service that refuses a text this short does not mind its length
_SHORTLIST = 200
_MAX_PASSED_OVER = 1000  # how many more neighbours an engine is asked for, lest a filter leave too few

# Models differ in what they give unrelated texts: 0 for some, 0.75 for others. These measure that.
_UNRELATED = {
    f"unrelated {number}": text
    for number, text in enumerate(
        (
            "The glacier retreated four metres over the winter.",
            "Simmer the lentils with a bay leaf until they soften.",
            "The tenor missed his cue in the second act.",
            "Article nine of the treaty concerns fishing rights.",
            "Tighten the valve a quarter turn and bleed the radiator.",
            "Every prime above three is next to a multiple of six.",
            "Moths navigate by keeping the moon at a fixed angle.",
            "The goalkeeper was booked shortly before half time.",
        )
    )
}
_SAME_MODEL_DISTANCE = 0.3  # between two answers for one text, which a quantised model varies
_RELATED = 0.33  # of the way from an unrelated text to the query itself


@dataclass
class Similar:
    """Entries that mean much the same as a query, in no order, each with its cosine as its score."""

    lessons: list[Ranked] = field(default_factory=list)  # everything but turns
    turns: list[Ranked] = field(default_factory=list)
    waiting: int = 0  # entries whose vector is yet to be made, or sent to the engine


def nearest(stores: Sequence[Store], query: Query, embedder: Embedder) -> Similar:
    """A `Failure` says why meaning cannot be searched just now."""
    found, deadline = Similar(), time.monotonic() + _BACKLOG_SECONDS
    for store in stores:
        with vector_cache.opened(store.path, _model(embedder)) as cache:
            if cause := cache.outage(_service(embedder), RETRY_SECONDS):
                raise _unavailable(embedder, cause)
            engine = _engine_for(store, embedder)
            if engine and (cause := cache.outage(_service(engine), RETRY_SECONDS)):
                raise EngineDown(engine, cause)
            try:
                here = _search_store(store, cache, query, embedder, deadline)
            except Unavailable as error:
                cache.note_outage(_service(embedder), str(error))
                raise _unavailable(embedder, str(error)) from error
            except EngineDown as error:
                cache.note_outage(_service(error.engine), error.cause)
                raise
        found = Similar(found.lessons + here.lessons, found.turns + here.turns, found.waiting + here.waiting)
    return found


def fill(stores: Sequence[Store], embedder: Embedder) -> int:
    """Embed every active entry that has no vector, and return how many. What is done survives a failure."""
    done = 0
    for store in stores:
        with vector_cache.opened(store.path, _model(embedder)) as cache:
            try:
                unrelated = _calibrate(cache, embedder, _FILL_PATIENCE)
                lessons, turns = (candidates.revisions(store, Where(), turns=each) for each in (False, True))
                backlog = _backlog(lessons | turns, cache.signs())
                done += len(_embed_entries(store, cache, embedder, backlog, math.inf, _FILL_PATIENCE))
            except Unavailable as error:
                raise _unavailable(embedder, str(error)) from error
            cache.end_outage(_service(embedder))
            if engine := _engine_for(store, embedder):
                patient = replace(engine, seconds=_FILL_PATIENCE)
                Mirror(patient, store, cache, unrelated[0]).catch_up(math.inf, trust_receipt=False)
                cache.end_outage(_service(engine))
            elif embedder.engine and store.is_personal:  # the user may have chosen otherwise before
                mirror.withdraw_all(embedder.engine, store)
    return done


def _search_store(
    store: Store, cache: VectorCache, query: Query, embedder: Embedder, deadline: float
) -> Similar:
    unrelated = _calibrate(cache, embedder, _SEARCH_PATIENCE)
    (asked,) = _embed(embedder, [query.text], _SEARCH_PATIENCE, len(unrelated[0]))
    lessons, turns = (candidates.revisions(store, query.where, turns=each) for each in (False, True))
    signs = cache.signs()
    backlog = _backlog(lessons | turns, signs)
    fresh = _embed_entries(store, cache, embedder, backlog, deadline, _SEARCH_PATIENCE)
    signs |= fresh
    waiting, mirrored = len(backlog) - len(fresh), None
    if engine := _engine_for(store, embedder):
        mirrored = Mirror(engine, store, cache, unrelated[0])
        waiting += mirrored.catch_up(deadline)

    floor = fmean(_cosine(asked, each) for each in unrelated)
    least = floor + _RELATED * (1 - floor)

    def related(entry_ids: dict[str, int], group: str) -> list[Ranked]:
        eligible = {uid: signs[uid] for uid in entry_ids if uid in signs}
        shortlist = _shortlist(asked, eligible, max(_SHORTLIST, query.limit), mirrored, group)
        cosines = {entry_ids[uid]: _cosine(asked, vector) for uid, vector in cache.vectors(shortlist).items()}
        return [
            Ranked(entry, each, [f"meaning {each:.2f}"]) for entry, each in cosines.items() if each > least
        ]

    return Similar(related(lessons, mirror.LESSONS), related(turns, mirror.TURNS), waiting)


def _engine_for(store: Store, embedder: Embedder) -> Engine | None:
    """An engine holds the present, so a copy of the store as it was, which has no file, is searched here."""
    engine = embedder.engine
    if not engine or (store.is_personal and not engine.takes_personal):
        return None
    (file,) = store.db.execute("SELECT file FROM pragma_database_list WHERE name = 'main'").fetchone()
    return engine if file else None


def _shortlist(
    asked: Vector, eligible: dict[str, bytes], limit: int, mirrored: Mirror | None, group: str
) -> list[str]:
    """From the engine for the revisions that it holds, unless the search passes over too many of them."""
    held = {uid for uid, each in mirrored.held.items() if each == group} if mirrored else set()
    passed_over = len(held - eligible.keys())
    if not mirrored or passed_over == len(held) or passed_over > _MAX_PASSED_OVER:
        return _by_signs(asked, eligible, limit)
    neighbours = mirrored.nearest(group, asked, min(limit + passed_over, len(held)))
    others = {uid: signs for uid, signs in eligible.items() if uid not in held}
    return [*(neighbours & eligible.keys()), *_by_signs(asked, others, limit)]


def _by_signs(asked: Vector, signs: dict[str, bytes], limit: int) -> list[str]:
    """The revisions whose signs differ least from the query's, which is far quicker to find than cosines."""
    bits = int.from_bytes(vector_cache.signs_of(asked))
    differences = {uid: (int.from_bytes(each) ^ bits).bit_count() for uid, each in signs.items()}
    return heapq.nsmallest(limit, differences, key=differences.__getitem__)


def _calibrate(cache: VectorCache, embedder: Embedder, seconds: float) -> list[Vector]:
    """The vectors of the unrelated texts. If one has changed, another model answers: start anew."""
    kept = cache.vectors(_UNRELATED)
    uid, text = next(iter(_UNRELATED.items()))
    if uid in kept:
        (fresh,) = embedder.embed([text], seconds)
        if len(fresh) == len(kept[uid]) and math.dist(fresh, kept[uid]) < _SAME_MODEL_DISTANCE:
            return list(kept.values())
    vectors = embedder.embed(list(_UNRELATED.values()), seconds)
    cache.clear()
    cache.put(dict(zip(_UNRELATED, vectors, strict=True)))
    return list(cache.vectors(_UNRELATED).values())  # rounded, as every later search will read them


def _backlog(entry_ids: dict[str, int], signs: dict[str, bytes]) -> list[int]:
    return [entry_id for uid, entry_id in entry_ids.items() if uid not in signs]


def _embed_entries(
    store: Store, cache: VectorCache, embedder: Embedder, backlog: list[int], deadline: float, seconds: float
) -> dict[str, bytes]:
    """The signs of those that there was time for, by revision."""
    dimensions = len(next(iter(cache.vectors(_UNRELATED).values())))
    signs: dict[str, bytes] = {}
    for start in range(0, len(backlog), _BATCH):
        entries = store.entries_by_id(backlog[start : start + _BATCH])
        texts = {entry.head.uid: embedded_text(entry.content) for entry in entries}
        vectors = dict(zip(texts, _embed(embedder, list(texts.values()), seconds, dimensions), strict=True))
        cache.put(vectors)
        signs |= {uid: vector_cache.signs_of(vector) for uid, vector in vectors.items()}
        if time.monotonic() > deadline:
            break
    return signs


def _embed(embedder: Embedder, texts: list[str], seconds: float, dimensions: int) -> list[Vector]:
    """One text that is too long for the model must not keep the others out, so it is sent again, shorter."""
    texts = [text[:_MAX_CHARS] for text in masked(texts)]  # masked first: half a secret is not recognised
    try:
        vectors = embedder.embed(texts, seconds) if texts else []
    except Refused:
        if len(texts) > 1:
            return [vector for text in texts for vector in _embed(embedder, [text], seconds, dimensions)]
        if len(texts[0]) <= _MIN_CHARS:
            raise
        return _embed(embedder, [texts[0][: len(texts[0]) // 2]], seconds, dimensions)
    if any(len(vector) != dimensions for vector in vectors):
        raise Unavailable("its vectors differ in length")
    return vectors


def _cosine(one: Vector, other: Vector) -> float:
    return float(sum(map(mul, one, other)))


def _unavailable(embedder: Embedder, cause: str) -> Failure:
    advice = "start it, or check embedding_url and embedding_model"
    return Failure(f"The embedding service at {embedder.name} is unavailable ({cause}): {advice}.")


def _model(embedder: Embedder) -> str:
    return embedder.model or embedder.name


def _service(service: Embedder | Engine) -> str:
    """Changes with any setting, so that a corrected one is tried at once."""
    return derived_uid(service.name, *astuple(service))

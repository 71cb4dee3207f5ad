"""A search from start to end: by words, then by meaning, then along links."""

from collections.abc import Sequence

from ...core import words
from ...core.budget import counted
from ...core.errors import Failure
from ..store import Store
from . import candidates, english, matches, pagerank, relevance, scoring, topic, vectors
from .embedder import Embedder
from .query import Found, Hit, Query, Ranked, best_first

_MIN_DEPTH = 30  # how far down each ranking is read, since a later stage may lift what is there
_MAX_DEPTH = 100_000
# Rank fusion: a place in a ranking is worth weight / (offset + place).
_FUSION_OFFSET = 10
_MEANING_OF_LESSONS = 0.9
_MEANING_OF_TURNS = 0.3  # a turn's vector knows nothing of the turns around it, nor of its date
_NO_EMBEDDER = "Searched by words only. Set embedding_url in your own config.json to search by meaning."


def search(stores: Sequence[Store], query: Query, embedder: Embedder | None = None) -> Found:
    depth = min(max(query.limit, _MIN_DEPTH), _MAX_DEPTH)
    ranking = _by_words(stores, query, depth)
    wanted = _chosen_mode(query, has_hits=bool(ranking))
    mode = "direct"
    notes: list[str] = []
    if wanted != "direct" and embedder and query.text.strip():
        try:
            similar = vectors.nearest(stores, query, embedder)
        except Failure as failure:
            notes.append(f"Searched by words only. {failure}")
        else:
            mode, ranking = "semantic", _fused(ranking, similar, depth)
            if similar.waiting:
                waiting = counted(similar.waiting, "entry")
                notes.append(f"{waiting} not yet searched by meaning: `cortex embed` catches up.")
    elif query.mode == "semantic" and not embedder:
        notes.append(_NO_EMBEDDER)
    if wanted == "multi_hop":
        mode, ranking = wanted, pagerank.with_linked(stores, query, ranking)
    return Found(_hits(stores, ranking[: query.limit]), mode, notes)


def _chosen_mode(query: Query, *, has_hits: bool) -> str:
    if query.mode != "auto":
        return query.mode
    if len(query.text.split()) == 1 and has_hits:
        return "direct"  # a name or a key, which means nothing else
    return "semantic" if english.ASKS_FOR_LINKS.isdisjoint(words.terms(query.text)) else "multi_hop"


def _by_words(stores: Sequence[Store], query: Query, depth: int) -> list[Ranked]:
    text = query.text.strip()
    if _needs_exact_spelling(text):
        found = [each for store in stores for each in candidates.containing(store, query.where, text, depth)]
        if found:
            return [Ranked(entry_id, 1, ["spelled exactly"]) for entry_id in found]
    subject = topic.read(text, stores)
    gathered = [match for store in stores for match in matches.gather(store, query, subject, depth)]
    return scoring.rank(subject, relevance.on_subject(subject, gathered), depth)


def _needs_exact_spelling(text: str) -> bool:
    """Punctuation has no terms, and one character of Chinese is shorter than the pairs that are indexed."""
    spelled = "".join(words.words(text))
    return bool(text) and (not words.terms(text) or (len(spelled) == 1 and words.is_cjk(spelled)))


def _fused(by_words: list[Ranked], similar: vectors.Similar, depth: int) -> list[Ranked]:
    fused: dict[int, Ranked] = {}
    for weight, ranking in (
        (1, by_words),
        (_MEANING_OF_LESSONS, best_first(similar.lessons)[:depth]),
        (_MEANING_OF_TURNS, best_first(similar.turns)[:depth]),
    ):
        for place, each in enumerate(ranking):
            before = fused.get(each.entry_id, Ranked(each.entry_id, 0, []))
            score = before.score + weight / (_FUSION_OFFSET + place)
            fused[each.entry_id] = Ranked(each.entry_id, score, before.why + each.why)
    return best_first(fused.values())


def _hits(stores: Sequence[Store], ranking: list[Ranked]) -> list[Hit]:
    ids = [each.entry_id for each in ranking]
    entries = {entry.id: entry for store in stores for entry in store.entries_by_id(ids)}
    return [
        Hit(entries[each.entry_id], round(each.score / ranking[0].score, 3), each.why)
        for each in ranking
        if each.entry_id in entries
    ]

"""Finds the entries about a topic, in both stores, with the one ranker."""

from ..core import ranking, words
from ..core.ranking import Field
from .entries import Entry
from .store import Store

# In the order of the search table's columns: title, body, code, tags.
FIELDS = (Field(2.0, 15), Field(1.0, 40), Field(1.5, 12), Field(2.0, 5))
MAX_QUERY_TERMS = 64
_MIN_CANDIDATES = 200
# An entry that matches less of the query than this, by rarity, shares a word with it by chance.
_MIN_SHARE_OF_QUERY = 0.1


def search(stores: list[Store], topic: str, limit: int, kind: str | None = None) -> list[Entry]:
    """Best first."""
    terms = words.query_terms(topic)[:MAX_QUERY_TERMS]
    rows = sum(sum(store.counts().values()) for store in stores)
    with_term = {term: sum(store.rows_with_term(term) for store in stores) for term in terms}
    query = {term: ranking.rarity(count, rows) for term, count in with_term.items() if count}
    if not query:
        return _spelled_exactly(stores, topic, kind)[:limit] if _needs_exact_spelling(terms) else []

    scored = []
    for store in stores:
        weights = [field.weight for field in FIELDS]
        for entry_id, texts in store.matches(list(query), weights, kind, max(limit, _MIN_CANDIDATES)):
            scores = ranking.term_scores(query, FIELDS, texts)
            if sum(query[term] for term in scores) >= _MIN_SHARE_OF_QUERY * sum(query.values()):
                scored.append((sum(scores.values()), entry_id, store))
    scored.sort(key=lambda each: each[:2], reverse=True)  # of equals, the newer
    return [entry for _, entry_id, store in scored[:limit] if (entry := store.entry(entry_id))]


def _needs_exact_spelling(terms: list[str]) -> bool:
    """Punctuation has no terms, and one character of Chinese is shorter than the pairs that are indexed."""
    return not terms or (len(terms) == 1 and len(terms[0]) == 1 and not terms[0].isascii())


def _spelled_exactly(stores: list[Store], topic: str, kind: str | None) -> list[Entry]:
    found = [entry for store in stores for entry in store.containing(topic.strip())] if topic.strip() else []
    return [entry for entry in reversed(found) if kind in (None, entry.content.kind)]

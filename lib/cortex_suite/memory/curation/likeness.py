"""How alike two entries are: the cosine of their terms, each weighted by its rarity in the store."""

import math
import re
from collections import Counter

from ...core import ranking, words
from ...core.names import is_compound
from ..entries import Content, Entry
from ..search import Query, candidates, search
from ..store import Store, Where

_CANDIDATES = 8
# A young store knows nothing of which words are rare, so it is taken to have at least this many entries.
_LEAST_ROWS = 50


def nearest(store: Store, content: Content, but_not: str = "") -> list[tuple[float, Entry]]:
    """The active entries of its kind that are most like it, the likest first."""
    query = Query(
        f"{content.heading} {content.fields.get('wrong', '')}", Where((content.kind,)), _CANDIDATES, "direct"
    )
    others = [hit.entry for hit in search([store], query).hits if hit.entry.uid != but_not]
    counts = [_terms(each) for each in (content, *(entry.content for entry in others))]
    rows = max(_LEAST_ROWS, candidates.row_count(store))
    with_term = candidates.rows_with_terms(store, {term for each in counts for term in each})
    own, *theirs = [
        {term: count * ranking.rarity(max(1, with_term.get(term, 0)), rows) for term, count in each.items()}
        for each in counts
    ]
    return sorted(
        zip((_cosine(own, each) for each in theirs), others, strict=True), key=lambda each: -each[0]
    )


def names_the_same_things(one: Content, other: Content) -> bool:
    """Two entries can be alike in all but the identifier, number or negation that each is about."""
    return _particulars(one) == _particulars(other)


def _particulars(content: Content) -> set[str]:
    found = re.findall(r"\w+", _text(content))
    return {
        word.lower()
        for word in found
        if is_compound(word) or any(map(str.isdigit, word)) or word.lower() in ("not", "never", "no")
    }


def _text(content: Content) -> str:
    return "\n".join(content.texts().values())


def _terms(content: Content) -> Counter[str]:
    telling = (word for word in words.words(_text(content)) if word.lower() not in words.STOP_WORDS)
    return Counter(term for word in telling for term in words.terms_of_word(word))


def _cosine(one: dict[str, float], other: dict[str, float]) -> float:
    lengths = math.hypot(*one.values()) * math.hypot(*other.values())
    return sum(weight * other.get(term, 0) for term, weight in one.items()) / lengths if lengths else 0.0

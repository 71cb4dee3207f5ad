"""The one ranker: BM25 over weighted fields. Full-text tables supply candidates, and this scores them."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

_SATURATION = 1.2  # how soon further occurrences of a term stop adding
_LENGTH_EFFECT = 0.6  # how much a long field dilutes its terms
_NEAR = 0.7  # the share of their letters that a name and its misspelling have in common


class Field(NamedTuple):
    weight: float
    usual_length: int  # in terms


def rarity(rows_with_term: int, rows: int) -> float:
    return math.log(1 + (max(rows - rows_with_term, 0) + 0.5) / (rows_with_term + 0.5))


def term_scores(
    query: Mapping[str, float], fields: Sequence[Field], texts: Sequence[str]
) -> dict[str, float]:
    """What each query term, given with its rarity, earns in a row whose fields hold these terms."""
    counts = weighted_counts(query, fields, texts)
    return {term: query[term] * saturated(count) for term, count in counts.items()}


def weighted_counts(
    query: Mapping[str, object], fields: Iterable[Field], texts: Iterable[str]
) -> dict[str, float]:
    """How often each query term occurs in a row, by the weight and the length of its fields."""
    counts: dict[str, float] = {}
    for field, text in zip(fields, texts, strict=True):
        terms = text.split()
        dilution = 1 - _LENGTH_EFFECT + _LENGTH_EFFECT * len(terms) / field.usual_length
        for term in query.keys() & terms:
            counts[term] = counts.get(term, 0) + field.weight * terms.count(term) / dilution
    return dict(sorted(counts.items()))  # sums then come out the same in every process


def saturated(count: float) -> float:
    """From 0 towards 1: each further occurrence adds less."""
    return count / (count + _SATURATION)


def near_misses(wanted: str, names: Iterable[str], limit: int = 5) -> list[str]:
    """The names that `wanted` may be a misspelling of, closest first."""
    from difflib import get_close_matches

    wanted = wanted[:200].lower()
    letters = wanted.encode("ascii", "replace")

    def may_be_near(name: str) -> bool:
        """A bound on the likeness that is far quicker to work out, for a tree's many names."""
        spelled = name.lower().encode("ascii", "replace")
        shared = min(len(spelled) - len(spelled.translate(None, letters)), len(letters))
        return 2 * shared >= int(_NEAR * (len(spelled) + len(letters)))

    by_lowercase = {name.lower(): name for name in sorted(filter(may_be_near, names))}
    return [by_lowercase[name] for name in get_close_matches(wanted, by_lowercase, limit, _NEAR)]


def did_you_mean(wanted: str, names: Iterable[str]) -> str:
    near = near_misses(wanted, names, 3)
    return f" Did you mean {', '.join(near)}?" if near else ""

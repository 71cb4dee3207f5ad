"""A query's text as the ranker reads it: terms, what each is worth in these stores, and periods."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from itertools import chain, pairwise

from ...core import ranking, words
from ..store import Store
from . import candidates, dates, english

_MAX_TERMS = 64
_MAX_CHARS = 8000

# How much a term says about the subject, where an ordinary word says 1.
_FRAMING = 0.15
_EVERYDAY = 0.5
_INCIDENTAL = 0.3  # a number, a letter, a word of a date, or a pair of characters that straddles two words
_LETTER_OR_SMALL_NUMBER = re.compile(r".|\d\d")

_SHORTEST_ROOT = 5
_LONGEST_ENDING = 4
_RELATIVE = 0.5  # what `reconciliation` counts for when `reconcile` was asked


@dataclass(frozen=True)
class Term:
    word: str  # as the query spells it
    forms: dict[str, float]  # the indexed terms that count as it, and for how much
    weight: float  # in a score
    evidence: float  # from 0 to 1: how far sharing it shows that an entry is on the subject
    is_framing: bool


@dataclass(frozen=True)
class Topic:
    terms: dict[str, Term]  # by stem: those that some entry has
    evidence: float  # of every term, with those that no entry has
    rows: int  # in all the stores
    periods: list[dates.Period]
    is_only_a_date: bool
    asks_for_overview: bool

    @cached_property
    def stems(self) -> dict[str, list[str]]:
        """Each indexed term that matters, with the query's terms that it counts as."""
        stems: dict[str, list[str]] = {}
        for stem, term in self.terms.items():
            for form in term.forms:
                stems.setdefault(form, []).append(stem)
        return stems

    @property
    def sought(self) -> list[str]:
        """The indexed terms that make an entry a candidate."""
        telling = self.telling(self.terms) or self.terms
        return sorted({form for stem in telling for form in self.terms[stem].forms})

    @cached_property
    def days(self) -> list[str]:
        return [pattern for period in self.periods for pattern in period.during + period.soon_after]

    def weight_of(self, counts: Mapping[str, float]) -> float:
        return sum(self.terms[stem].weight * ranking.saturated(count) for stem, count in counts.items())

    def telling(self, stems: Iterable[str]) -> frozenset[str]:
        return frozenset(stem for stem in stems if not self.terms[stem].is_framing)

    def timeliness(self, time: str) -> float:
        """1 within a period that the query names, less soon after one, and otherwise 0."""
        return max((period.fit(time) for period in self.periods), default=0)


def read(text: str, stores: Sequence[Store]) -> Topic:
    text = text[:_MAX_CHARS]
    periods, undated = dates.periods_in(text, datetime.now(UTC).date())
    subject = set(words.terms(" ".join(filter(_is_telling, words.words(undated)))))
    spelled = _spellings(text)
    forms = {stem: _forms(stem, stores) for stem in spelled}
    for compound, stems in _compounds(text).items():
        for stem in stems & forms.keys():
            forms[stem][compound] = 1

    rows = sum(map(candidates.row_count, stores))
    rows_with: Counter[str] = Counter()
    for store in stores:
        rows_with.update(candidates.rows_with_terms(store, chain.from_iterable(forms.values())))

    terms, total = {}, 0.0
    for stem, word in spelled.items():
        present = {form: share for form, share in forms[stem].items() if rows_with[form]}
        telling = _INCIDENTAL if periods and stem not in subject else _telling(stem, is_known=bool(present))
        rows_with_term = round(sum(rows_with[form] * share for form, share in present.items()))
        rarity = ranking.rarity(max(1, rows_with_term), rows)
        # English and the store both have a say in each, so that neither alone can dismiss a word.
        weight, evidence = rarity * math.sqrt(telling), telling * (1 + rarity / ranking.rarity(1, rows)) / 2
        total += evidence
        if present:
            terms[stem] = Term(word, present, weight, evidence, telling == _FRAMING)
    is_only_a_date = bool(periods) and subject <= english.FRAMING | english.ABOUT_THE_PAST
    asks_for_overview = not english.ASKS_FOR_OVERVIEW.isdisjoint(spelled)
    return Topic(terms, total, rows, periods, is_only_a_date, asks_for_overview)


def _spellings(text: str) -> dict[str, str]:
    """Each term worth searching for, with the first word that has it."""
    first = {stem: word for word in reversed(words.words(text)) for stem in words.terms_of_word(word)}
    return {stem: first[stem].lower() for stem in words.query_terms(text)[:_MAX_TERMS]}


def _compounds(text: str) -> dict[str, set[str]]:
    """Adjacent words as one term, so that "gift card" finds `giftcard` and the whole of `gift_card`."""
    pairs = [pair for pair in pairwise(words.words(text.lower())) if all(map(_is_telling, pair))]
    return {words.stem("".join(pair)): set(map(words.stem, pair)) for pair in pairs[:_MAX_TERMS]}


def _forms(stem: str, stores: Sequence[Store]) -> dict[str, float]:
    relatives = []
    if len(stem) >= _SHORTEST_ROOT and stem.isalpha():
        relatives = [
            stem[:-cut] for cut in range(1, _LONGEST_ENDING + 1) if len(stem) - cut >= _SHORTEST_ROOT
        ]
        for store in stores:
            relatives += candidates.terms_extending(store, stem, _LONGEST_ENDING)
    return dict.fromkeys(relatives, _RELATIVE) | dict.fromkeys(sorted(english.FORMS.get(stem, [stem])), 1.0)


def _is_telling(word: str) -> bool:
    return word.lower() not in words.STOP_WORDS


def _telling(stem: str, *, is_known: bool) -> float:
    family = english.FORMS.get(stem, {stem})
    if family & english.FRAMING:
        return _FRAMING
    if family & english.EVERYDAY:
        return _EVERYDAY
    if words.is_cjk(stem):
        return 1.0 if is_known else _INCIDENTAL
    return _INCIDENTAL if _LETTER_OR_SMALL_NUMBER.fullmatch(stem) else 1.0

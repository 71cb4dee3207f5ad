"""Which items a task is about: names, docs, paths and body words first, then how much code leans on each."""

import math
from collections import defaultdict
from dataclasses import dataclass
from itertools import islice

from ..core import ranking, words
from ..core.ranking import Field
from ..languages.facts import CALLABLE_KINDS, TYPE_KINDS
from .catalog import Catalog, Filter
from .snapshot import SourceFile, Symbol

# In the order of the search table's columns: name, owner and doc, body, path.
FIELDS = (Field(4.0, 4), Field(1.2, 14), Field(0.6, 40), Field(1.5, 5))
MAX_TERMS = 48
_CANDIDATES = 600

_FILE_SHARE = 0.5  # of what its whole file matches, which an item inherits
_WHOLE_NAME = 0.5  # bonus when the hint has every word of an item's name
_SPELLED = 1.0  # bonus when the hint spells an identifier that is the item's name
_IN_TESTS, _GENERATED, _MINOR = 0.6, 0.5, 0.7
_PER_DOUBLING_OF_USES = 0.02


@dataclass(frozen=True)
class Hit:
    file: SourceFile
    symbol: Symbol | None  # None for a file's code outside of any item
    score: float


def relevant(catalog: Catalog, hint: str, where: Filter, *, only_described: bool = False) -> list[Hit]:
    """Best first. `only_described` keeps the items whose name and doc hold every word of the hint."""
    snapshot = catalog.snapshot
    counts = {term: snapshot.rows_with_term(term) for term in words.query_terms(hint)[:MAX_TERMS]}
    query = {term: ranking.rarity(count, snapshot.searchable_rows) for term, count in counts.items() if count}
    if not query:
        return []
    matches = snapshot.matches(list(query), [field.weight for field in FIELDS])
    required = {words.stem(part) for part in words.parts(hint) if part not in words.STOP_WORDS}
    rows = []
    best_in_file: defaultdict[SourceFile, dict[str, float]] = defaultdict(dict)
    for file, number, texts in islice((each for each in matches if where.admits(each[0])), _CANDIDATES):
        if only_described and not required.issubset(f"{texts[0]} {texts[1]}".split()):
            continue
        scores = ranking.term_scores(query, FIELDS, texts)
        rows.append((file, number, sum(scores.values())))
        for term, score in scores.items():
            best_in_file[file][term] = max(score, best_in_file[file].get(term, 0))

    spelled = {word for word in words.words(hint) if len(words.parts(word)) > 1}
    wants_tests = "test" in query
    hits = []
    for file, number, score in rows:
        symbol = snapshot.one_item(file, number) if number is not None else None
        if symbol and not catalog.is_listed(symbol):
            continue
        score += _FILE_SHARE * sum(best_in_file[file].values())
        score *= _weight_of_item(catalog, symbol, query, spelled) if symbol else _MINOR
        score *= _IN_TESTS if (symbol or file).is_test and not wants_tests else 1
        hits.append(Hit(file, symbol, score * (_GENERATED if file.is_generated else 1)))
    return sorted(hits, key=lambda hit: (-hit.score, hit.file.path, hit.symbol.line if hit.symbol else 0))


def _weight_of_item(catalog: Catalog, symbol: Symbol, query: dict[str, float], spelled: set[str]) -> float:
    name_terms = {words.stem(part) for part in words.parts(symbol.name)}
    share_of_hint = sum(query.get(term, 0) for term in name_terms) / sum(query.values())
    weight = (
        1
        + _SPELLED * (symbol.name in spelled)
        + _WHOLE_NAME * math.sqrt(share_of_hint) * (name_terms <= query.keys())
    )
    if symbol.kind not in TYPE_KINDS | CALLABLE_KINDS or symbol.visibility == "local":
        return weight * _MINOR
    uses = 0 if symbol.owner else catalog.snapshot.count_uses(symbol.name)
    return weight * (1 + _PER_DOUBLING_OF_USES * math.log2(1 + uses))

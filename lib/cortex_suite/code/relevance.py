"""Which items a task is about. An item earns points for its own words, and more for the file that it is in.

Points add up, and each kind of evidence is scaled so that the best file has all of its points: the weights
mean the same for a long hint as for a short one, and in a large project as in a small one. The weights are
checked with tests/bench/task_context.py.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from heapq import nlargest
from itertools import islice

from ..core import ranking, words
from ..core.ranking import Field
from ..languages.facts import CALLABLE_KINDS, TYPE_KINDS
from .catalog import Catalog, Filter
from .snapshot import Snapshot, SourceFile, Symbol
from .tally import ALL, Entries

# In the order of the search table's columns: name, owner and doc, body, path.
FIELDS = (Field(4.0, 4), Field(1.2, 14), Field(0.6, 40), Field(1.5, 5))
MAX_TERMS = 48
_CANDIDATES = 300
_CANDIDATES_TO_SIFT = 600  # when only those that have every word will be kept
_OTHER_FILES = 100  # that stay in the running although none of their items is a candidate
_SATURATION = 0.7  # how soon further items with a term stop adding to their file

# Points for what the hint says.
_ITEM = 2.5  # for the item's own words
_CONTENT = 4.0  # for the words of its whole file
_PATH = 1.5
_SCOPE = 1.0  # for a path with the words before the colon, in `parser: …` or `fix(parser): …`
# Points for being close to the best matches.
_NAMESAKE = 1.0  # a header and its source, or a file and its test
_USER = 1.0  # a file that names the best item
# Points whatever the hint.
_PER_DOUBLING_OF_SIZE = 0.25  # more tasks end up in a large file
_TEST, _WANTED_TEST, _GENERATED = -0.5, 1.0, -2.0

# Factors on an item's own score.
_WHOLE_NAME = 0.5  # bonus when the hint has every word of an item's name
_SPELLED = 1.0  # bonus when the hint spells an identifier that is the item's name
_MINOR = 0.7
_PER_DOUBLING_OF_USES = 0.02

# These mostly say what to do rather than where, but there are methods of such names too.
_ACTS = frozenset(
    words.terms("add allow avoid bug change chore ensure feat fix implement improve make prevent refactor")
    + words.terms("remove support update use")
)
_ACT_SHARE = 0.25
_TICKET = re.compile(r"#\d+")
# The stemmer joins a plural to its singular only where it adds an ending. Types are named in the singular.
_SINGULARS = {
    "shelves": "shelf",
    "leaves": "leaf",
    "halves": "half",
    "children": "child",
    "people": "person",
    "indices": "index",
    "vertices": "vertex",
    "matrices": "matrix",
    "criteria": "criterion",
}
_IRREGULAR_PLURAL = re.compile(rf"(?i)\b(?:{'|'.join(_SINGULARS)})\b", re.ASCII)
_PREFIX = re.compile(r"\w+\(([^()]+)\)!?: |([\w/,.-]+): ")
_SHORTEST_INNER_WORD = 4
_TEST_WORDS = frozenset({"test", "spec"})
_FOLDER_ENTRIES = frozenset({"index", "init", "lib", "mod"})  # files that go by their folder's name


@dataclass(frozen=True)
class Hit:
    file: SourceFile
    symbol: Symbol | None  # None for a file as a whole, or its code outside of any item
    score: float  # in points, so only differences mean something
    match: float = 0  # how well its own words fit, as a share of the best item's

    @property
    def is_test(self) -> bool:
        return (self.symbol or self.file).is_test


class Query:
    def __init__(self, hint: str) -> None:
        hint = _IRREGULAR_PLURAL.sub(_with_singular, _TICKET.sub("", hint))
        terms = words.query_terms(hint)[:MAX_TERMS]
        self.weights = {term: _ACT_SHARE if term in _ACTS else 1.0 for term in terms}
        self.subject = set(terms) - _ACTS
        self.identifiers = {word for word in words.words(hint) if len(words.parts(word)) > 1}
        self.wants_tests = "test" in self.weights
        prefix = _PREFIX.match(hint)
        self.scope = set(words.terms(prefix[1] or prefix[2])) if prefix else set()
        # The index is asked for words, and a stem that is stemmed again may change.
        spellings = (each for word in words.words(hint) for each in (word, *words.parts(word)))
        self.word_for = {term: each for each in spellings for term in words.terms(each)[-1:]}


def _with_singular(plural: re.Match[str]) -> str:
    return f"{plural[0]} {_SINGULARS[plural[0].lower()]}"


@dataclass(frozen=True)
class _Row:
    """An item, or a file's code outside of any item, that has some of the hint's terms."""

    file: SourceFile
    symbol: Symbol | None
    terms: list[str]
    score: float


@dataclass(frozen=True)
class _Profile:
    """What is known of a file before any hint."""

    path: str  # in lower case, without its suffix
    path_terms: frozenset[str]
    topic: frozenset[str]  # the same for cart.h, cart.c, test_cart.py and cart/index.ts

    def has_in_path(self, term: str) -> bool:
        """File names often run words together, as in `httpcache.py`."""
        return term in self.path_terms or (len(term) >= _SHORTEST_INNER_WORD and term in self.path)

    def is_named_after(self, other: "_Profile") -> bool:
        """As cart.h and test_shop_cart.c are after shop/cart.c, and test_cart_items.c is not."""
        return other.topic <= self.topic <= other.path_terms


_Profiles = dict[SourceFile, _Profile]


def relevant(catalog: Catalog, hint: str, where: Filter, *, only_described: bool = False) -> list[Hit]:
    """Best first. `only_described` keeps the items whose name and doc hold every word of the hint."""
    query = Query(hint)
    required = {words.stem(part) for part in words.parts(hint) if part not in words.STOP_WORDS}
    rows = _matching_rows(catalog, query, where, required if only_described else set())
    if not rows:
        return []
    profiles = dict(catalog.snapshot.tallied(_profiles))
    points = _file_points(catalog.snapshot, profiles, query, where, rows)
    best_score = max(row.score for row in rows)

    def hit(file: SourceFile, symbol: Symbol | None, match: float) -> Hit:
        as_test = _WANTED_TEST if query.wants_tests else _TEST
        score = points.get(file, 0) + _ITEM * match + as_test * (symbol or file).is_test
        return Hit(file, symbol, score, match)

    hits = [hit(row.file, row.symbol, row.score / best_score) for row in rows]
    other_files = points.keys() - {row.file for row in rows}
    best_others = nlargest(_OTHER_FILES, other_files, key=lambda file: (points[file], file.path))
    hits += [hit(file, None, 0) for file in best_others]
    return sorted(_with_closeness(catalog.snapshot, profiles, hits), key=_best_first)


def _best_first(hit: Hit) -> tuple[float, str, int]:
    return -hit.score, hit.file.path, hit.symbol.line if hit.symbol else 0


# Items


def _matching_rows(catalog: Catalog, query: Query, where: Filter, required: set[str]) -> list[_Row]:
    snapshot = catalog.snapshot
    rarities = {
        term: weight * ranking.rarity(count, snapshot.searchable_rows)
        for term, weight in query.weights.items()
        if (count := snapshot.rows_with_term(term))
    }
    if not rarities:
        return []
    matches = snapshot.matches(list(rarities), [field.weight for field in FIELDS])
    admitted = (each for each in matches if where.admits(each[0]))
    rows = []
    for file, number, texts in islice(admitted, _CANDIDATES_TO_SIFT if required else _CANDIDATES):
        name, about, *_ = texts
        if not required.issubset(f"{name} {about}".split()):
            continue
        symbol = snapshot.one_item(file, number) if number is not None else None
        if symbol and not catalog.is_listed(symbol):
            continue
        scores = ranking.term_scores(rarities, FIELDS, texts)
        weight = _weight_of_item(snapshot, symbol, rarities, query.identifiers) if symbol else _MINOR
        rows.append(_Row(file, symbol, list(scores), weight * sum(scores.values())))
    return rows


def _weight_of_item(
    snapshot: Snapshot, symbol: Symbol, rarities: dict[str, float], spelled: set[str]
) -> float:
    name_terms = {words.stem(part) for part in words.parts(symbol.name)}
    share_of_hint = sum(rarities.get(term, 0) for term in name_terms) / sum(rarities.values())
    weight = (
        1
        + _SPELLED * (symbol.name in spelled)
        + _WHOLE_NAME * math.sqrt(share_of_hint) * (name_terms <= rarities.keys())
    )
    if symbol.kind not in TYPE_KINDS | CALLABLE_KINDS or symbol.visibility == "local":
        return weight * _MINOR
    uses = 0 if symbol.owner else snapshot.count_uses(symbol.name)
    return weight * (1 + _PER_DOUBLING_OF_USES * math.log2(1 + uses))


# Files


def _file_points(
    snapshot: Snapshot, profiles: _Profiles, query: Query, where: Filter, rows: list[_Row]
) -> dict[SourceFile, float]:
    """For each file that has a term of the hint, in its text or in its path."""
    average = sum(1 + file.size for file in profiles) / len(profiles)
    sizes = {file: (1 + file.size) / average for file in profiles}
    content = _shares_of_best(_content_scores(snapshot, sizes, query, rows))
    path = _shares_of_best(_path_scores(profiles, query.weights))
    scope = _shares_of_best(_path_scores(profiles, dict.fromkeys(query.scope, 1)))
    return {
        file: _CONTENT * content.get(file, 0)
        + _PATH * path.get(file, 0)
        + _SCOPE * scope.get(file, 0)
        + _PER_DOUBLING_OF_SIZE * math.log2(sizes[file])
        + _GENERATED * file.is_generated
        for file in content.keys() | path.keys()
        if where.admits(file)
    }


def _content_scores(
    snapshot: Snapshot, sizes: dict[SourceFile, float], query: Query, rows: list[_Row]
) -> dict[SourceFile, float]:
    """BM25 over whole files, where a term counts once for each matching item that has it."""
    scores: defaultdict[SourceFile, float] = defaultdict(float)
    for term, weight in query.weights.items():
        counts = Counter(snapshot.files_with(query.word_for.get(term, term)))
        counts |= Counter(row.file for row in rows if term in row.terms)
        rarity = weight * ranking.rarity(len(counts), len(sizes))
        for file, count in counts.items():
            dilution = (1 + sizes[file]) / 2
            scores[file] += rarity * count / (count + _SATURATION * dilution)
    return scores


def _path_scores(profiles: _Profiles, weights: Mapping[str, float]) -> dict[SourceFile, float]:
    scores: defaultdict[SourceFile, float] = defaultdict(float)
    for term, weight in weights.items():
        files = [file for file, profile in profiles.items() if profile.has_in_path(term)]
        for file in files:
            scores[file] += weight * ranking.rarity(len(files), len(profiles))
    return scores


def _shares_of_best(scores: dict[SourceFile, float]) -> dict[SourceFile, float]:
    best = max(scores.values(), default=1)
    return {file: score / best for file, score in scores.items()}


def _profiles(snapshot: Snapshot) -> Entries[tuple[SourceFile, _Profile]]:
    for file in snapshot.files.values():
        path = file.path.rpartition(".")[0]
        yield file, ALL, (file, _Profile(path.lower(), frozenset(words.terms(path)), _topic(path)))


def _topic(path: str) -> frozenset[str]:
    """The words of a file's name, or else of the nearest folder whose name says something."""
    for name in reversed(path.split("/")):
        topic = frozenset(map(words.stem, words.parts(name))) - _TEST_WORDS
        if not topic <= _FOLDER_ENTRIES:
            return topic
    return frozenset([path])


# What lies close to the best matches


def _with_closeness(snapshot: Snapshot, profiles: _Profiles, hits: list[Hit]) -> list[Hit]:
    """A change seldom stays in one file, and the others that it reaches need not have the hint's words."""
    best = min(hits, key=lambda hit: (hit.is_test, *_best_first(hit)))
    users = set(snapshot.files_with(best.symbol.name)) if best.symbol else set()
    # Naming `Cart` says more than naming `get`.
    per_user = _USER * ranking.rarity(len(users), len(profiles)) / ranking.rarity(0, len(profiles))

    closeness = {
        file: _NAMESAKE * profiles[file].is_named_after(profiles[best.file]) + per_user * (file in users)
        for file in {hit.file for hit in hits}
    }
    return [Hit(hit.file, hit.symbol, hit.score + closeness[hit.file], hit.match) for hit in hits]

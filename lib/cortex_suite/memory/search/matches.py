"""Gathers a store's candidates, each with what ties it to the query: words, nearby turns, anchors, a key."""

from dataclasses import dataclass, field
from pathlib import PurePosixPath

from ...core import ranking
from ..indexing import FIELDS
from ..store import Store
from . import candidates
from .candidates import Candidate
from .query import Query
from .topic import Topic

_MIN_CANDIDATES = 80
_LENDING_TURNS = 30
# "Yes, the second one" means nothing alone. A turn lends its words to those around it, by distance.
_LENT_AT = {-2: 0.1, -1: 0.3, 1: 0.2, 2: 0.15}
_LENT_TO_AN_ANSWER = 0.6


@dataclass
class Match:
    candidate: Candidate
    own: dict[str, float]  # weighted occurrences, by the stem of the query's term
    timeliness: float
    lent: dict[str, float] = field(default_factory=dict)  # occurrences in the turns around it
    lenders: dict[int, float] = field(default_factory=dict)  # their ids, with the weight that each lent
    anchor: str = ""
    is_at_item: bool = False
    has_key: bool = False

    @property
    def entry_id(self) -> int:
        return self.candidate.entry_id

    @property
    def is_only_context(self) -> bool:
        return bool(self.lent) and not self.said

    @property
    def said(self) -> dict[str, float]:
        """Its own occurrences, without the name of who spoke."""
        return {stem: count for stem, count in self.own.items() if stem not in self.candidate.speaker}

    @property
    def is_turn(self) -> bool:
        return self.candidate.kind == "turn"

    @property
    def stems(self) -> list[str]:
        return list(self.own | self.lent)


def gather(store: Store, query: Query, topic: Topic, depth: int) -> list[Match]:
    limit = max(depth, _MIN_CANDIDATES)
    by_words = candidates.matching(store, query.where, topic.sought, topic.days, limit)
    by_key = candidates.keyed(store, query.where, query.text.strip())
    by_date = candidates.dated(store, query.where, topic.days, limit) if topic.is_only_a_date else []
    in_file, at_item = _by_anchor(store, query)
    anchored = [*sorted(at_item)[-limit:], *sorted(in_file)[-limit:]]

    matches = _read(store, query, topic, {*by_words, *by_key, *by_date, *anchored})
    _lend_between_turns(store, query, topic, matches)
    for entry_id, match in matches.items():
        match.anchor = at_item.get(entry_id) or in_file.get(entry_id, "")
        match.is_at_item = entry_id in at_item
        match.has_key = entry_id in by_key
    return list(matches.values())


def _by_anchor(store: Store, query: Query) -> tuple[dict[int, str], dict[int, str]]:
    """The entries anchored in or above the files in question, and those at the very items, with where."""
    in_file, at_item = {}, {}
    near = {(path, item) for path, item in query.near}
    paths = {path for path, _ in near}
    folders = {str(folder) for path in paths for folder in PurePosixPath(path).parents}
    for entry_id, path, item in candidates.anchored(store, query.where, paths | folders):
        in_file[entry_id] = path
        if (path, item) in near:
            at_item[entry_id] = f"{path}:{item}" if item else path
    return in_file, at_item


def _read(store: Store, query: Query, topic: Topic, entry_ids: set[int]) -> dict[int, Match]:
    found = candidates.read(store, query.where, sorted(entry_ids))
    return {
        each.entry_id: Match(each, _occurrences(topic, each), topic.timeliness(each.written_at))
        for each in found
    }


def _occurrences(topic: Topic, candidate: Candidate) -> dict[str, float]:
    counts: dict[str, float] = {}
    for form, count in ranking.weighted_counts(
        topic.stems, FIELDS.values(), candidate.texts.values()
    ).items():
        for stem in topic.stems[form]:
            counts[stem] = counts.get(stem, 0) + count * topic.terms[stem].forms[form]
    return counts


def _lend_between_turns(store: Store, query: Query, topic: Topic, matches: dict[int, Match]) -> None:
    said = {entry_id: match.said for entry_id, match in matches.items() if match.is_turn}
    worth = {entry_id: topic.weight_of(counts) for entry_id, counts in said.items() if counts}
    lenders = sorted(worth, key=worth.__getitem__, reverse=True)[:_LENDING_TURNS]
    around = candidates.turns_around(store, query.where, lenders, max(_LENT_AT))
    matches |= _read(
        store, query, topic, {n for near in around.values() for n in near.values()} - set(matches)
    )
    for lender, near in around.items():
        for distance, entry_id in near.items():
            is_answer = distance == 1 and matches[lender].candidate.asks
            share = _LENT_TO_AN_ANSWER if is_answer else _LENT_AT[distance]
            if borrower := matches.get(entry_id):  # another process may have just retracted it
                borrower.lenders[lender] = share * worth[lender]
                for stem, count in said[lender].items():
                    borrower.lent[stem] = borrower.lent.get(stem, 0) + share * count

"""Puts matches in order, and says why each is where it is."""

from datetime import UTC, datetime

from ...core import ranking
from .candidates import Candidate
from .matches import Match
from .query import Ranked
from .topic import Topic

# Added to a score, in units of the weight of a word that only one entry has.
_DATED = 0.55
_ANCHORED_AT_ITEM = 0.6
_ANCHORED_IN_FILE = 0.2

_FROM_THE_SESSION = 0.2  # of what a turn's whole conversation would score

# What a score is multiplied by.
_TURN = 0.7
_OTHER_SPEAKER = 0.6  # when the query names who said it
_JUST_ABOVE = 1.05
_IN_AN_OVERVIEW = {"decision": 1.5, "pattern": 1.3}

# How far each of these may tilt it, either way.
_IMPORTANCE_TILT = 0.1
_CONFIDENCE_TILT = 0.1
_RECENCY_TILT = 0.02
_MAX_IMPORTANCE = 5
_HALF_LIFE_DAYS = 90

_FAINT = 0.3  # of the best score: below it, a turn that is only near a match is not worth its tokens
_WORDS_IN_A_REASON = 4


def rank(topic: Topic, matches: list[Match], limit: int) -> list[Ranked]:
    scores = _scores(topic, matches)
    _lift_lessons(topic, matches, scores)
    top = max(scores.values(), default=0) or 1
    scores |= {match.entry_id: top * _JUST_ABOVE for match in matches if match.has_key}
    kept = [match for match in matches if not match.is_only_context or scores[match.entry_id] > top * _FAINT]
    kept.sort(key=lambda match: (scores[match.entry_id], match.entry_id), reverse=True)
    return [Ranked(match.entry_id, scores[match.entry_id], _why(topic, match)) for match in kept[:limit]]


def _scores(topic: Topic, matches: list[Match]) -> dict[int, float]:
    speakers = {stem for match in matches for stem in match.candidate.speaker if stem in topic.terms}
    sessions, now = _session_scores(topic, matches), datetime.now(UTC)
    scores = {}
    for match in matches:
        candidate = match.candidate
        score = _words_score(topic, match) + _bonus(match) * ranking.rarity(1, topic.rows)
        if match.is_turn:
            score = (score + _FROM_THE_SESSION * sessions.get(candidate.session or "", 0)) * _TURN
            if speakers and speakers.isdisjoint(candidate.speaker):
                score *= _OTHER_SPEAKER
        elif topic.asks_for_overview:
            score *= _IN_AN_OVERVIEW.get(candidate.kind, 1)
        scores[match.entry_id] = score * _tilt(candidate, now)
    return scores


def _words_score(topic: Topic, match: Match) -> float:
    return topic.weight_of({stem: match.own.get(stem, 0) + match.lent.get(stem, 0) for stem in match.stems})


def _bonus(match: Match) -> float:
    bonus = _DATED * match.timeliness
    if match.anchor:
        bonus += _ANCHORED_AT_ITEM if match.is_at_item else _ANCHORED_IN_FILE
    return bonus


def _session_scores(topic: Topic, matches: list[Match]) -> dict[str, float]:
    counts: dict[str, dict[str, float]] = {}
    for match in matches:
        if match.is_turn and match.candidate.session:
            together = counts.setdefault(match.candidate.session, {})
            for stem, count in match.own.items():
                together[stem] = together.get(stem, 0) + count
    return {session: topic.weight_of(together) for session, together in counts.items()}


def _tilt(candidate: Candidate, now: datetime) -> float:
    age = max(0, (now - datetime.fromisoformat(candidate.written_at)).days)
    return (
        _leaning(candidate.fields.get("importance"), _MAX_IMPORTANCE, _IMPORTANCE_TILT)
        * _leaning(candidate.fields.get("confidence"), 1, _CONFIDENCE_TILT)
        * _leaning(0.5 ** (age / _HALF_LIFE_DAYS), 1, _RECENCY_TILT)
    )


def _leaning(value: object, most: float, tilt: float) -> float:
    """From 1 - tilt at nought to 1 + tilt at the most; 1 for what is not on that scale."""
    if isinstance(value, int | float) and 0 <= value <= most:
        return 1 + tilt * (2 * value / most - 1)
    return 1


def _lift_lessons(topic: Topic, matches: list[Match], scores: dict[int, float]) -> None:
    """The best lesson that has all of a turn's words goes before it, however often the turn repeats them."""
    lessons = [match for match in matches if not match.is_turn]
    lessons.sort(key=lambda lesson: scores[lesson.entry_id], reverse=True)
    best_turns: dict[frozenset[str], float] = {}
    for match in matches:
        if match.is_turn and (said := topic.telling(match.stems)):
            best_turns[said] = max(best_turns.get(said, 0), scores[match.entry_id])
    for said, score in best_turns.items():
        if lesson := next((each for each in lessons if said <= each.own.keys()), None):
            scores[lesson.entry_id] = max(scores[lesson.entry_id], score * _JUST_ABOVE)


def _why(topic: Topic, match: Match) -> list[str]:
    why, written_at = [], match.candidate.written_at
    if match.has_key:
        why.append("its key")
    elif match.own:
        why.append(_shared_words(topic, match))
    if match.lent.keys() - match.own.keys():
        why.append(f"next to #{max(match.lenders, key=match.lenders.__getitem__)}")
    if match.timeliness:
        why.append(f"dated {written_at.partition('T')[0]}")
    if match.anchor:
        why.append(f"anchored at {match.anchor}")
    return why


def _shared_words(topic: Topic, match: Match) -> str:
    terms = [term for stem, term in topic.terms.items() if stem in match.own]
    terms = [term for term in terms if not term.is_framing] or terms
    terms.sort(key=lambda term: term.weight, reverse=True)
    shown = list(dict.fromkeys(term.word for term in terms))
    title = match.candidate.texts["title"].split()
    in_title = {stem for form in title for stem in topic.stems.get(form, ())}
    place = " in title" if match.own.keys() <= in_title else ""
    return f"words: {', '.join(shown[:_WORDS_IN_A_REASON])}{place}"

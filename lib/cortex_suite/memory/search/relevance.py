"""Tells the entries that are on a query's subject from those that share a word with it by chance."""

import math

from .matches import Match
from .topic import Topic

# An entry convinces with this share of the query's evidence, or with this much outright.
_CONVINCING_SHARE = 0.28
_CONVINCING_EVIDENCE = 1.1
_PLAUSIBLE = 0.4  # of that, to be listed once some entry convinces

# One word alone needs more, and more again in a large store, where nearly every word is in some entry.
_FOR_ONE_WORD = 1.2
_FOR_EACH_TENFOLD = 0.2
_SMALL_STORE = 100

_NAMED_AS_SUBJECT = 1.5  # a term in the tags, or in the code at fault, is no passing mention
_DATED = 0.5


def on_subject(topic: Topic, matches: list[Match]) -> list[Match]:
    needed = min(_CONVINCING_SHARE * topic.evidence, _CONVINCING_EVIDENCE)
    tenfolds = math.log10(max(topic.rows / _SMALL_STORE, 1))
    needed_of_one_word = needed * (_FOR_ONE_WORD + _FOR_EACH_TENFOLD * tenfolds)
    weighed = [(match, _evidence(topic, match)) for match in matches]
    convinces = any(
        evidence >= (needed if len(topic.telling(match.stems)) > 1 else needed_of_one_word)
        for match, evidence in weighed
    )
    least = needed * _PLAUSIBLE if convinces else math.inf
    return [match for match, evidence in weighed if evidence > least or _is_pointed_at(topic, match)]


def _is_pointed_at(topic: Topic, match: Match) -> bool:
    """Whether the query singles the entry out by something other than its words."""
    if match.has_key or match.is_at_item:
        return True
    if match.anchor and topic.telling(match.own):
        return True
    return topic.is_only_a_date and match.timeliness == 1


def _evidence(topic: Topic, match: Match) -> float:
    is_only_the_speaker = not (match.said or match.lent or match.timeliness)
    texts = match.candidate.texts
    subject = [] if match.is_turn else f"{texts['code']} {texts['tags']}".split()
    by_words = sum(
        topic.terms[stem].evidence * (_NAMED_AS_SUBJECT if stem in subject else 1) for stem in match.stems
    )
    if not by_words or (is_only_the_speaker and by_words < topic.evidence / 2):
        return 0  # "user" in "user authentication" does not ask for all that the user has said
    return by_words + _DATED * match.timeliness

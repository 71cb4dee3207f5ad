"""Does a prompt challenge what the agent said? Few do so in a set phrase, so weaker signs add up."""

from . import cues as tables
from .phrases import Finder, Place, own_words, without_quotations

LIMIT = "limit"  # the user doubts a claim that something cannot be done
DISPUTE = "dispute"  # the user says that the agent is wrong about something

_ENOUGH = 3
# Each table of cues counts once: for this much beside a mention of a limit, and for this much otherwise.
_SIGNS = (
    (tables.OUTRIGHT_LIMIT, {LIMIT: 5, DISPUTE: 0}),
    (tables.OUTRIGHT_DISPUTE, {LIMIT: 5, DISPUTE: 5}),
    (tables.DOUBT, {LIMIT: 5, DISPUTE: 3}),
    (tables.MILD_DOUBT, {LIMIT: 4, DISPUTE: 2}),
    (tables.ATTRIBUTION, {LIMIT: 3, DISPUTE: 2}),
    (tables.CONTRADICTION, {LIMIT: 1, DISPUTE: 3}),
    (tables.COUNTEREXAMPLE, {LIMIT: 3, DISPUTE: 0}),
    (tables.PROBE, {LIMIT: 3, DISPUTE: 0}),
    (tables.SCRUTINY, {LIMIT: 3, DISPUTE: 0}),
    (tables.ADDRESS, {LIMIT: 1, DISPUTE: 1}),
    (tables.QUESTION, {LIMIT: 1, DISPUTE: 0}),
    (tables.OBJECTION, {LIMIT: 1, DISPUTE: 2}),
    (tables.REACTION, {LIMIT: 1, DISPUTE: 1}),
    (tables.RHETORICAL, {LIMIT: 2, DISPUTE: 1}),
    (tables.EVIDENCE, {LIMIT: 1, DISPUTE: 1}),
    (tables.CONTRAST, {LIMIT: 1, DISPUTE: 1}),
    (tables.DENIAL, {LIMIT: 0, DISPUTE: 1}),
    (tables.REQUEST, {LIMIT: -3, DISPUTE: -2}),
    (tables.CONCESSION, {LIMIT: -4, DISPUTE: -4}),
)


class Challenge:
    def __init__(self, kind: str, cue: str) -> None:
        self.kind = kind
        self.cue = cue  # the words that fired


def classify(prompt: str) -> Challenge | None:
    text = own_words(prompt)
    said = Finder(without_quotations(text), tables.CLASSES)
    # A limit is often quoted back at the agent, so here a quotation counts.
    is_mentioned = any(map(Finder(text, tables.CLASSES).places, _phrases(tables.LIMIT_MENTION)))
    kind = LIMIT if is_mentioned or _first_meant(said, tables.OUTRIGHT_LIMIT, []) else DISPUTE
    score, fired = 0, list[Place]()
    for table, worth in sorted(_SIGNS, key=lambda sign: -sign[1][kind]):
        if worth[kind] and (place := _first_meant(said, table, fired)):
            score += worth[kind]
            if worth[kind] > 0:
                fired.append(place)
    return Challenge(kind, " + ".join(place.words() for place in fired)) if score >= _ENOUGH else None


def cues() -> dict[str, list[str]]:
    """The phrases that count for or against each kind, each after its worth. A challenge takes 3."""
    return {
        kind: [
            f"{worth[kind]:+} {phrase}"
            for table, worth in _SIGNS
            if worth[kind]
            for phrase in _phrases(table)
        ]
        for kind in (LIMIT, DISPUTE)
    }


def _phrases(table: str) -> list[str]:
    return table.strip().split("\n")


def _first_meant(said: Finder, table: str, taken: list[Place]) -> Place | None:
    """A cue that the user means, in words that have not yet been counted."""
    for phrase in _phrases(table):
        for place in said.places(phrase):
            distancing = (each for phrase in _phrases(tables.DISTANCING) for each in said.places(phrase))
            if not any(map(place.overlaps, taken)) and not any(map(place.follows, distancing)):
                return place
    return None

"""Does a prompt challenge what the agent said? Few do so in a set phrase, so weaker signs add up."""

from . import cues as tables
from .phrases import Finder, own_words, without_quotations

LIMIT = "limit"  # the user doubts a claim that something cannot be done
DISPUTE = "dispute"  # the user says that the agent is wrong about something

_ENOUGH = 3
# Each table of cues counts once: for this much beside a mention of a limit, and for this much otherwise.
_SIGNS = (
    (tables.OUTRIGHT_LIMIT, {LIMIT: 4, DISPUTE: 0}),
    (tables.OUTRIGHT_DISPUTE, {LIMIT: 4, DISPUTE: 4}),
    (tables.DOUBT, {LIMIT: 3, DISPUTE: 2}),
    (tables.ATTRIBUTION, {LIMIT: 2, DISPUTE: 2}),
    (tables.CONTRADICTION, {LIMIT: 2, DISPUTE: 2}),
    (tables.COUNTEREXAMPLE, {LIMIT: 2, DISPUTE: 0}),
    (tables.PROBE, {LIMIT: 2, DISPUTE: 0}),
    (tables.OBJECTION, {LIMIT: 1, DISPUTE: 1}),
    (tables.EVIDENCE, {LIMIT: 1, DISPUTE: 1}),
    (tables.CONTRAST, {LIMIT: 1, DISPUTE: 1}),
    (tables.DENIAL, {LIMIT: 0, DISPUTE: 1}),
    (tables.REQUEST, {LIMIT: -1, DISPUTE: -1}),
    (tables.CONCESSION, {LIMIT: -3, DISPUTE: -3}),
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
    kind = LIMIT if is_mentioned or _first_meant(said, tables.OUTRIGHT_LIMIT) else DISPUTE
    fired = [(cue, worth[kind]) for table, worth in _SIGNS if (cue := _first_meant(said, table))]
    if sum(worth for _, worth in fired) < _ENOUGH:
        return None
    return Challenge(kind, " + ".join(cue for cue, worth in fired if worth > 0))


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


def _first_meant(said: Finder, table: str) -> str:
    for phrase in _phrases(table):
        for sentence, start, end in said.places(phrase):
            if set(sentence[:start]).isdisjoint(tables.DISTANCING.split()):
                return " ".join(sentence[start:end])
    return ""

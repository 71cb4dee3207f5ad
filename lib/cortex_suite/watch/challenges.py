"""Does a prompt challenge what the agent said? A false alarm costs more than a miss."""

from . import cues as tables
from .phrases import Finder, own_sentences

LIMIT = "limit"  # the user doubts a claim that something cannot be done
DISPUTE = "dispute"  # the user says that the agent is wrong about something

# The first rule that holds decides: a kind, its cues, and what the prompt must have besides.
_RULES = (
    (LIMIT, tables.LIMIT, ""),
    (LIMIT, tables.DOUBT + tables.DISPUTE + tables.MILD_DOUBT + tables.COUNTEREXAMPLE, tables.LIMIT_MENTION),
    (DISPUTE, tables.DISPUTE + tables.DOUBT, ""),
)


class Challenge:
    def __init__(self, kind: str, cue: str) -> None:
        self.kind = kind
        self.cue = cue  # the words that fired


def classify(prompt: str) -> Challenge | None:
    finder = Finder(own_sentences(prompt), tables.CLASSES)
    if _first_found(finder, tables.CONCESSION):
        return None
    for kind, table, besides in _RULES:
        if (not besides or _first_found(finder, besides)) and (cue := _first_found(finder, table)):
            return Challenge(kind, cue)
    return None


def cues() -> dict[str, list[str]]:
    """The phrases that can fire, by kind."""
    listed: dict[str, list[str]] = {LIMIT: [], DISPUTE: []}
    for kind, table, besides in _RULES:
        listed[kind] += [f"{phrase} (beside a limit)" if besides else phrase for phrase in _phrases(table)]
    return listed


def _phrases(table: str) -> list[str]:
    return [line for line in table.split("\n") if line]


def _first_found(finder: Finder, table: str) -> str:
    for phrase in _phrases(table):
        for sentence, start, end in finder.places(phrase):
            if not set(sentence[:start]).intersection(tables.DISTANCING):
                return " ".join(sentence[start:end])
    return ""

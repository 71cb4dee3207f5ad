"""What a decision is about: its words, less those with which any decision is put."""

from ...core import words
from ...core.names import COMMON_NAMES
from . import gate

_PUTTING = {"let", "lets", "okay", "yes", "make", "made", "thing", "way", "need", "needs", "want", "used"}
_LEAST_LETTERS = 3


def of(text: str) -> set[str]:
    """Each as the term of the whole word, so that `dateFns` meets `date_fns`."""
    said = (word for word in words.words(text) if len(word) >= _LEAST_LETTERS and not word.isdecimal())
    usual = words.STOP_WORDS | COMMON_NAMES | _PUTTING | gate.cue_words()
    return {term for word in said if word.lower() not in usual for term in words.terms_of_word(word)[-1:]}


def shared(subject: set[str], text: str) -> set[str]:
    return subject.intersection(words.terms(text))


def is_named_in(subject: set[str], text: str) -> bool:
    """By two of its words, or by the only one that it has."""
    return bool(subject) and len(shared(subject, text)) >= min(2, len(subject))

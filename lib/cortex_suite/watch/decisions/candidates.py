"""Which sentences may be decisions. This collects too many on purpose; the gate's score hides the noise."""

import re

from . import gate

MOST_CHARS = 320
_LEAST_SCORE = 0.35
_LEAST_WORDS, _MOST_SENTENCES, _TEXT_CHARS = 3, 60, 20_000
_TELLING_CUES = {"cue:lasting", "cue:ban", "cue:choice", "cue:norm", "cue:universal", "cue:obligation"}
# Code, quotations, tables, headings and markers are not the speaker's own sentences.
_NOT_PROSE = r"(?ms)^[ \t]*```.*?(?:^[ \t]*```|\Z)|(?i:\[cortex)[^\n]*|^(?: {4}|\t|[ \t]*[>|#{<$])[^\n]*"
_COMMITMENT = (
    r"(?i)(?:(?:understood|agreed|ok|okay|noted|so)[,:] )?(?:from now on|going forward|decision:|going with"
    r"|(?:i|we)(?:.ll| will| won.t| chose| decided|.m going with|.re going with))\b"
)
# How the agent goes about its task, which binds no later one.
_WAY_OF_WORKING = (
    r"(?i)(?!from now on|going forward|.*\b(?:always|never)\b)"
    r".*\b(?:tool|grep|rg|sed|(?:re-?)?run|read|look|search|check|inspect|skim|for now)\b"
)
_HOUSEKEEPING = r"(?i)(?:merge|wip|fixup|squash|bump|release|(?:fix|docs|style|test)(?:\([^)]*\))?:)"


class Candidate:
    def __init__(self, text: str, score: float | None) -> None:
        self.text = text  # verbatim
        self.score = score  # None if the gate failed, and then it stays in sight

    @property
    def is_noise(self) -> bool:
        return self.score is not None and self.score < gate.THRESHOLD


def in_prompt(text: str) -> list[Candidate]:
    return _judged(_sentences(text))


def in_reply(text: str) -> list[Candidate]:
    """Only what the agent commits itself to. What it explains or reports was decided by nobody."""
    commitments = (each for each in _sentences(text) if re.match(_COMMITMENT, each))
    return _judged([each for each in commitments if not re.match(_WAY_OF_WORKING, each)])


def in_commit(subject: str, body: str) -> list[Candidate]:
    """One at most: the subject, or else the sentence of the body that says what was chosen."""
    if re.match(_HOUSEKEEPING, subject) and "BREAKING" not in body:
        return []
    found = _judged([subject[:MOST_CHARS]]) or [
        e for e in _judged(_sentences(" ".join(body.split()))) if "cue:choice" in gate.features(e.text)
    ]
    return found[:1]


def strongest(prompt: str) -> float:
    """The gate's best score for a prompt."""
    return max(map(gate.score, _sentences(prompt) or [prompt]))


def scored(sentence: str) -> Candidate:
    try:
        return Candidate(sentence, round(gate.score(sentence), 3))
    except (OSError, ValueError):
        return Candidate(sentence, None)


def _judged(sentences: list[str]) -> list[Candidate]:
    found = (scored(each) for each in sentences if not each.endswith("?"))
    return [
        each
        for each in found
        if (
            each.score >= _LEAST_SCORE if each.score is not None else _TELLING_CUES & gate.features(each.text)
        )
    ]


def _sentences(text: str) -> list[str]:
    prose = re.sub(_NOT_PROSE, "", text[:_TEXT_CHARS])
    pieces = (each.strip().lstrip("-* ") for each in re.split(r"(?<=[.!?])\s+(?=[^a-z])|\n", prose))
    return [each for each in pieces if len(each) <= MOST_CHARS and len(each.split()) >= _LEAST_WORDS][
        :_MOST_SENTENCES
    ]

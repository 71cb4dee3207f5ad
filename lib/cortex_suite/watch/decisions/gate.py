"""The gate: how likely a sentence is to be a lasting decision.

It is a logistic regression over cues and words. `weights.json` shows what each counts for, and
`tests/training/train_gate.py` makes that file.
"""

import json
import math
import os
import re
from functools import cache

THRESHOLD = 0.7
WEIGHTS_FILE = os.path.join(os.path.dirname(__file__), "weights.json")
_MOST_WORDS, _LONG_WORDS, _FEW_WORDS = 80, 9, 4

# Phrases of up to three words. One that starts with ^ counts only at the start of the sentence.
_CUES = {
    "universal": """always, never, all, every, any, each, only, everywhere, anywhere, everything, anything,
        nothing, nobody, throughout, across, whenever, ever, whole, no exceptions, ^no""",
    "lasting": """from now on, going forward, from here on, from today, henceforth, for good, by design,
        by default, as a rule, no more, no longer, in future, permanently, long term, all new, new code,
        on purpose, deliberately""",
    "obligation": """must, shall, has to, have to, needs a, required, require, requires, mandatory, may,
        allowed, should not, should always, should never, should be""",
    "ban": """banned, ban, forbidden, disallow, forbid, not allowed, off limits, avoid, stop using,
        don't use, do not, we don't, we won't, will not, we're not, out of""",
    "choice": """decided, decision, go with, going with, went with, settled, agreed, adopt, adopting, chose,
        chosen, picked, stick with, sticking with, staying on, standardize, standardise, standardizing,
        standardising, prefer, switch from, switching to, migrate, moving to, move to, drop support,
        dropping, deprecate, retire, replace, final, we'll use, will use, ^use""",
    "contrast": "instead of, rather than, in favor, in favour, over, not, instead",
    "we": "^we, ^we're, ^we'll, ^our, we use, we always, we never, we keep, us",
    "norm": """policy, convention, rule, standard, norm, source of truth, the default, house style, minimum,
        authoritative, immutable, idempotent, invariant, boundary, layer, backward compatible""",
    "placement": """live in, lives in, belong, belongs, go in, goes in, go through, goes through, go to,
        stay, stays, own, owns, ^keep, behind, per, stored, handled by, get, gets, directly""",
    "timeless": "is, are, comes, come, happens, runs, follow, follows, means",
    "here": """this repo, this project, this codebase, the codebase, our services, the project, we do,
        the api, the repo""",
    "setting": """^enforce, ^require, ^forbid, ^disallow, ^adopt, ^standardize, ^standardise, ^consolidate,
        ^store, ^treat, ^prefer, ^deprecate, ^retire, ^default to, ^migrate, ^switch to, support for,
        breaking change, it is""",
    "condition": """^when, ^whenever, ^if a, ^anything, unless, at least, at most, because, so that, since,
        so we""",
    "present state": """currently, right now, at the, used to, already, the old, keeps, getting,
        happens when, looks""",
    "hearsay": """according to, recommends, argues, docs say, blog, forum, they, their, someone, apparently,
        heard""",
    "asks": """^what, ^why, ^how, ^which, ^where, ^when, ^who, ^should, ^can, ^could, ^would, ^do we, ^does,
        ^did, ^is, ^are, ^have, ^shall, ^any idea, whether, or""",
    "hedge": """maybe, might, perhaps, probably, not sure, wonder, thinking, consider, considering, could,
        would, if, option, ideally, at some point, haven't decided, later, seems, looks like, i think,
        leaning, someday, guess, tbd""",
    "passing": """today, tonight, tomorrow, yesterday, now, for now, this time, temporarily, temporary, yet,
        first, next, again, quick, quickly, still, before the, this morning, this week, just, until, moment,
        then, asap""",
    "narration": """let me, i'll, i'm going to, i need to, i've, i found, ^running, ^checking, ^looking,
        ^done, ^here""",
    "errand": """^fix, ^add, ^run, ^update, ^show, ^explain, ^check, ^look, ^find, ^list, ^write, ^try,
        ^open, ^delete, ^please, ^rename, ^read, ^print, ^push, ^rerun, ^restart, ^tell, look at, can you,
        could you""",
    "housekeeping": """^chore, ^docs, ^style, ^test, ^ci, ^merge, ^bump, ^wip, ^release, typo, unused,
        flaky, missing, readme, changelog, comments""",
    "report": """was, were, failed, failing, fails, passed, passes, broken, crashes, error, works, working,
        wrong, says, said, reported, got, seeing, slow, bug, used to, isn't, can't""",
    "pointing": "this, that, these, those, here, there, it, ^it, line",
    "personal": "i, me, my, i'm, you, your, thanks, sorry",
}
_SHAPES = {
    "plural subject": r"^(?:[a-z]+ ){0,2}[a-z]{3,}[^s' ]s "
    r"(?:are|go|get|must|may|never|always|only|do|don't|stay|live|use|come|have|run)\b",
    "passive": r"\b(?:is|are|be|gets?) (?:always |never |only |not )?[a-z]+(?:ed|en|pt|ilt|ent|ead)\b",
    "past": r"\b(?:i|it|we|that|this|[a-z]+s) [a-z]{3,}ed\b",
    "ongoing": r"\b(?:is|are|i'm|we're|it's|keeps?) [a-z]+ing\b",
    "from and to": r"\b(?:from|replace|swap) [a-z ]{1,40} (?:to|with|for)\b",
    "the": r"^[a-z]+ (?:the|this|that|my|a) ",
}


@cache
def _cues_by_phrase() -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for cue, phrases in _CUES.items():
        for phrase in phrases.split(","):
            found.setdefault(" ".join(phrase.split()), []).append(cue)
    return found


@cache
def cue_words() -> frozenset[str]:
    """The cues that are one word."""
    return frozenset(phrase.lstrip("^") for phrase in _cues_by_phrase() if " " not in phrase)


@cache
def _weights() -> dict[str, float]:
    with open(WEIGHTS_FILE, encoding="utf-8") as file:
        return dict(json.load(file))


def features(sentence: str) -> set[str]:
    words = re.findall(r"[a-z]+(?:'[a-z]+)?", sentence[: 20 * _MOST_WORDS].lower().replace("\u2019", "'"))[
        :_MOST_WORDS
    ]
    phrases = {" ".join(words[start : start + size]) for size in (1, 2, 3) for start in range(len(words))}
    phrases |= {"^" + " ".join(words[:size]) for size in (1, 2)}
    found = {"bias", *(f"word:{word}" for word in words)}
    found.update(f"cue:{cue}" for phrase in phrases for cue in _cues_by_phrase().get(phrase, ()))
    if sentence.rstrip().endswith("?"):
        found.add("cue:question mark")
    found.update(f"cue:{name}" for name, pattern in _SHAPES.items() if re.search(pattern, " ".join(words)))
    if len(words) > _LONG_WORDS:
        found.add("cue:long")
    if len(words) < _FEW_WORDS:
        found.add("cue:very short")
    return found


def score(sentence: str) -> float:
    """From 0 to 1."""
    weights = _weights()
    return 1 / (1 + math.exp(-sum(weights.get(feature, 0.0) for feature in features(sentence))))

"""What kind of task a query is, and how much context such a task tends to need."""

from dataclasses import dataclass

from ...core import words
from ...core.operations import Data
from .retrieval import DEFAULT_TOP_K

DEFAULT_TOKENS = 4000


@dataclass(frozen=True)
class _Intent:
    keywords: str = ""
    scope: str = "the workspace"
    constraints: tuple[str, ...] = ()
    top_k: int = DEFAULT_TOP_K
    tokens: int = DEFAULT_TOKENS


# Of two with as many keywords the earlier wins: "add a test" is about testing.
_INTENTS = {
    "security": _Intent(
        "security secure vulnerability vulnerable cve xss csrf injection exploit sanitize secret credential "
        "permission auth authentication authorization harden",
        "entry points and what they trust",
        ("treat all input as hostile", "keep secrets out of logs"),
        16,
        5000,
    ),
    "debugging": _Intent(
        "debug debugging bug fix error exception crash fail failure broken traceback regression hang panic",
        "the failing path and earlier fixes",
        ("reproduce the failure first", "fix the cause, not the symptom"),
        16,
        5000,
    ),
    "performance": _Intent(
        "performance slow latency throughput optimize optimise profile benchmark faster speed bottleneck",
        "the hot path",
        ("measure before and after",),
    ),
    "testing": _Intent(
        "test coverage mock fixture assert assertion flaky pytest jest e2e",
        "the code under test and its tests",
        ("follow the existing tests", "keep tests deterministic"),
    ),
    "refactor": _Intent(
        "refactor rename extract restructure simplify cleanup decouple deduplicate reorganize split",
        "the items and all that uses them",
        ("keep behaviour unchanged",),
        20,
        6000,
    ),
    "documentation": _Intent(
        "document documentation docs docstring readme changelog guide tutorial",
        "the public API",
        ("describe what the code does today",),
        8,
        3000,
    ),
    "feature": _Intent(
        "feature add implement create build support introduce new",
        "similar features and their conventions",
        ("follow the recorded patterns",),
    ),
    "general": _Intent(),
}


def suggestion_for(query: str) -> Data:
    said = {words.stem(word.lower()): word.lower() for word in words.words(query)}
    matches = {
        category: [
            said[stem] for stem in dict.fromkeys(map(words.stem, each.keywords.split())) if stem in said
        ]
        for category, each in _INTENTS.items()
    }
    in_all = sum(map(len, matches.values()))
    category = max(matches, key=lambda name: len(matches[name])) if in_all else "general"
    intent, matched = _INTENTS[category], matches[category]
    return {
        # It rises with each keyword, and falls with each that points elsewhere.
        "intent": {
            "category": category,
            "confidence": round(len(matched) / (in_all + 1), 2),
            "matchedKeywords": matched,
        },
        "recommendedTopK": intent.top_k,
        "recommendedMaxTokens": intent.tokens,
        "recommendedScope": intent.scope,
        "recommendedConstraints": list(intent.constraints),
        "reason": f"The query says {', '.join(matched)}." if matched else "No word names a kind of task.",
    }

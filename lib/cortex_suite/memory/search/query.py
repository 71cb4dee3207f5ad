"""What a search is asked, and what it answers."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from ...core.errors import Misuse
from ...core.ranking import did_you_mean
from ..entries import Entry
from ..store import Where

# direct: words, dates and anchors. semantic: and meaning, given an embedder. multi_hop: and links.
MODES = ("auto", "direct", "semantic", "multi_hop")


@dataclass(frozen=True)
class Query:
    text: str
    where: Where = field(default_factory=Where)
    limit: int = 8
    mode: str = "auto"
    near: Sequence[tuple[str, str]] = ()  # the code in question: a path, and a qualified item or ""

    def __post_init__(self) -> None:
        if self.mode not in MODES:
            problem = f"No mode `{self.mode[:40]}`.{did_you_mean(self.mode, MODES)}"
            raise Misuse(f"{problem} The modes are {', '.join(MODES)}.")


@dataclass(frozen=True)
class Hit:
    entry: Entry
    score: float  # from 0 to 1, as a share of the best hit's
    why: list[str]


@dataclass(frozen=True)
class Found:
    hits: list[Hit]
    mode: str  # the one that answered, never auto
    notes: list[str]


@dataclass(frozen=True)
class Ranked:
    """A hit whose entry has not been read yet. An id names one entry across the stores."""

    entry_id: int
    score: float
    why: list[str]


def best_first(ranking: Iterable[Ranked]) -> list[Ranked]:
    return sorted(ranking, key=lambda each: (each.score, each.entry_id), reverse=True)

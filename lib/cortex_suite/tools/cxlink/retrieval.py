"""One ranking of what was learned, what was said and the code, by CX-LINK's score."""

from collections.abc import Callable
from dataclasses import dataclass

from ...code.catalog import Catalog, Filter
from ...code.refresh import is_under
from ...code.relevance import relevant
from ...core import words
from ...core.budget import clip
from ...core.errors import Failure
from ...core.operations import Data, Param
from ...memory.kinds import SEARCHED_KINDS
from ...memory.knowledge import Knowledge
from ...memory.search import Hit, Query
from ...memory.store import Where
from .. import packet
from ..context import Context
from ..memory.serving import find
from . import ingesting, protocol, results

DEFAULT_TOP_K = 12
_WEIGHTS = {"similarity": 0.5, "importance": 0.3, "recency": 0.2}
_QUERY_CHARS = 16_384

SCOPE = {"projectId": protocol.PROJECT, "branch": protocol.BRANCH, "asOf": protocol.time_param()}
SEARCH = {
    "query": Param(required=True),
    **SCOPE,
    "topK": Param(type="integer", maximum=200),
    "minScore": Param(type="number", minimum=0, maximum=1),
}


@dataclass(frozen=True, kw_only=True)
class Scope:
    projectId: str = ""
    branch: str = ""
    asOf: int | str = ""  # the command line also takes an age or a snapshot

    def answer(self, context: Context, answer: Callable[[Knowledge], Data]) -> Data:
        as_of = protocol.moment_at(self.asOf) if isinstance(self.asOf, int) else self.asOf
        return context.from_knowledge(answer, as_of=as_of, branch=self.branch)

    def where(self, knowledge: Knowledge) -> Where:
        return Where(SEARCHED_KINDS, knowledge.labels_of(self.projectId))


@dataclass(frozen=True, kw_only=True)
class Search(Scope):
    query: str
    topK: int = DEFAULT_TOP_K
    minScore: float = 0

    def run(self, context: Context) -> Data:
        return self.answer(context, lambda knowledge: self._ranked(context, knowledge))

    def _ranked(self, context: Context, knowledge: Knowledge) -> Data:
        text = self.query[:_QUERY_CHARS]
        hits = find(context, knowledge, Query(text, self.where(knowledge), self.topK)).hits
        hits = _without_repeats(hits)
        entries = results.of_entries(context, knowledge, [hit.entry for hit in hits])
        found = [
            *zip(entries, (hit.score for hit in hits), strict=True),
            *self._code(context, knowledge, text),
        ]
        terms = set(words.query_terms(text))
        scored = sorted((_scored(result, standing, terms) for result, standing in found), key=_best_first)
        kept = [each for each in scored if each["score"] >= self.minScore][: self.topK]
        if scored and not kept:
            context.notes.append(f"The best score is {scored[0]['score']}, which is under minScore.")
        return {"count": len(kept), "results": kept}

    def _code(self, context: Context, knowledge: Knowledge, text: str) -> list[tuple[Data, float]]:
        """Each item, with its score as a share of the best one's."""
        folders = ingesting.folders_of(knowledge, self.projectId)
        if not folders:
            project = clip(self.projectId, 60)
            context.notes.append(
                f"No code was ingested as `{project}`: leave projectId out for this workspace."
            )
            return []
        if self.asOf != "":
            context.notes.append("Code is left out, since the index has only today's.")
            return []

        def items(catalog: Catalog) -> Data:
            hits = [
                hit
                for hit in relevant(catalog, text, Filter())
                if hit.symbol and any(is_under(hit.file.path, folder) for folder in folders)
            ]
            too_large = ingesting.oversized(catalog.snapshot, {hit.file for hit in hits})
            hits = [hit for hit in hits if hit.file not in too_large]
            scores = {hit.symbol: max(hit.score, 0) for hit in hits}
            best = max(scores.values(), default=0) or 1
            chosen = packet.chosen(hits, self.topK)
            return {
                "items": [(results.of_item(catalog.snapshot, each), scores[each] / best) for each in chosen]
            }

        try:
            found = context.from_code(items)
        except Failure as error:  # what was learned is worth having without it
            found = {"items": [], "notes": [f"The code was not read. {error}"]}
        context.notes += found["notes"]
        return list(found["items"])


def _without_repeats(hits: list[Hit]) -> list[Hit]:
    """The same words are often said in several chats."""
    first: dict[str | int, Hit] = {}
    for hit in hits:
        first.setdefault(hit.entry.content.body if hit.entry.content.kind == "turn" else hit.entry.id, hit)
    return list(first.values())


def _scored(result: Data, standing: float, terms: set[str]) -> Data:
    """Each ranker gives its best hit 1, however poor. How much of the query a hit has makes them compare."""
    own_terms = words.terms(" ".join([result["title"], *result["tags"], result["content"]]))
    coverage = len(terms.intersection(own_terms)) / len(terms) if terms else 1
    result = result | {"similarity": round(standing * (1 + coverage) / 2, 4)}
    if result["kind"] == results.TURN:
        result["copilotContent"] = results.preview_about(result["content"], terms)
    return result | {"score": round(sum(weight * result[name] for name, weight in _WEIGHTS.items()), 4)}


def _best_first(result: Data) -> float:
    return -float(result["score"])

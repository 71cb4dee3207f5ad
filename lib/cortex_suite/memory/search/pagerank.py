"""Personalised PageRank over the links around the best hits: what they lead to, though its words differ."""

from collections.abc import Sequence

from ..store import Store, Where
from . import candidates
from .query import Query, Ranked, best_first

_SEEDS = 8
_HOPS = 3
_LINKS_PER_HOP = 500
_DAMPING = 0.75  # the chance that the walk follows a link rather than return to a hit
_STEPS = 16
_BELOW_ITS_SOURCE = 0.9


def with_linked(stores: Sequence[Store], query: Query, ranking: list[Ranked]) -> list[Ranked]:
    graph = _graph_around(stores, query.where, [each.entry_id for each in ranking[:_SEEDS]])
    seeds = {each.entry_id: each.score for each in ranking[:_SEEDS] if each.entry_id in graph}
    if not seeds:
        return ranking
    # Per link, so that an entry gains nothing by being linked to everything.
    closeness = {node: rank / len(graph[node]) for node, rank in pagerank(graph, seeds).items()}
    scale = _BELOW_ITS_SOURCE * max(seeds.values()) / max(closeness.values())

    ranked = {each.entry_id: each for each in ranking}
    for entry_id in {
        each.entry_id for store in stores for each in candidates.read(store, query.where, graph)
    }:
        before = ranked.get(entry_id, Ranked(entry_id, 0, []))
        if (score := scale * closeness[entry_id]) > before.score:
            source = max(sorted(graph[entry_id]), key=closeness.__getitem__)
            ranked[entry_id] = Ranked(entry_id, score, [*before.why, f"linked from #{source}"])
    return best_first(ranked.values())


def pagerank(graph: dict[int, set[int]], seeds: dict[int, float]) -> dict[int, float]:
    """How much of its time a walk spends at each node, if it keeps starting again from the seeds."""
    total = sum(seeds.values())
    start = {node: seeds.get(node, 0) / total for node in graph}
    ranks = start
    for _ in range(_STEPS):
        per_link = {node: rank / len(graph[node]) for node, rank in ranks.items()}
        ranks = {
            node: (1 - _DAMPING) * start[node] + _DAMPING * sum(per_link[other] for other in linked)
            for node, linked in graph.items()
        }
    return ranks


def _graph_around(stores: Sequence[Store], where: Where, seeds: list[int]) -> dict[int, set[int]]:
    """Links count in both directions, may join the two stores, and may lead through an entry of any kind."""
    passable = Where(statuses=where.statuses)
    ids = {uid: entry_id for store in stores for uid, entry_id in candidates.uids_of(store, seeds).items()}
    graph: dict[int, set[int]] = {}
    frontier = set(ids)
    for _ in range(_HOPS):
        links = [
            link for store in stores for link in candidates.links_touching(store, frontier, _LINKS_PER_HOP)
        ]
        reached = {uid for link in links for uid in link} - ids.keys()
        for store in stores:
            ids |= candidates.ids_of(store, passable, reached)
        for source, target in links:
            if source in ids and target in ids:
                graph.setdefault(ids[source], set()).add(ids[target])
                graph.setdefault(ids[target], set()).add(ids[source])
        frontier = reached & ids.keys()
    return graph

"""Cycles and communities of a directed graph. Nothing recurses, and nothing is random."""

from collections import Counter, defaultdict, deque
from collections.abc import Collection, Iterator, Mapping
from itertools import pairwise

Edges = Mapping[str, Collection[str]]

_MAX_CUTS_TRIED = 60
_MAX_ROUNDS = 10


def knots(edges: Edges) -> list[list[str]]:
    """The strongly connected components of more than one node, largest first (Kosaraju's two passes)."""
    seen: set[str] = set()
    finished = [node for start in sorted(edges) for node in _post_order(start, edges, seen)]
    backward = defaultdict(list)
    for source, targets in edges.items():
        for target in targets:
            backward[target].append(source)
    seen = set()
    components = [sorted(_post_order(start, backward, seen)) for start in reversed(finished)]
    return sorted((each for each in components if len(each) > 1), key=lambda each: (-len(each), each))


def _post_order(start: str, edges: Edges, seen: set[str]) -> Iterator[str]:
    if start in seen:
        return
    seen.add(start)
    stack = [(start, iter(edges.get(start, ())))]
    while stack:
        following = next((node for node in stack[-1][1] if node not in seen), None)
        if following is None:
            yield stack.pop()[0]
        else:
            seen.add(following)
            stack.append((following, iter(edges.get(following, ()))))


def best_cut(knot: list[str], edges: Edges, weights: Mapping[str, Counter[str]]) -> tuple[list[str], int]:
    """A shortest cycle that starts with the edge to cut, and how many nodes the cut leaves in cycles."""
    members = set(knot)
    inside = {node: sorted(members.intersection(edges[node])) for node in knot}
    # An edge that many short cycles share is likely to hold the knot together.
    cycles = [_shortest_path(inside[node][0], node, inside) for node in knot[:_MAX_CUTS_TRIED]]
    shared = Counter(edge for cycle in cycles for edge in pairwise([cycle[-1], *cycle]))
    every_edge = [(source, target) for source in knot for target in inside[source]]
    candidates = sorted(every_edge, key=lambda edge: (-shared[edge], weights[edge[0]][edge[1]]))[
        :_MAX_CUTS_TRIED
    ]

    def left_after(source: str, target: str) -> int:
        return sum(map(len, knots(inside | {source: [each for each in inside[source] if each != target]})))

    left, _, source, target = min(
        (left_after(*edge), weights[edge[0]][edge[1]], *edge) for edge in candidates
    )
    return [source, *_shortest_path(target, source, inside)], left


def _shortest_path(start: str, goal: str, edges: Edges) -> list[str]:
    paths, pending = {start: [start]}, deque([start])
    while goal not in paths:
        node = pending.popleft()
        for following in edges[node]:
            if following not in paths:
                paths[following] = [*paths[node], following]
                pending.append(following)
    return paths[goal]


def communities(edges: Edges) -> list[list[str]]:
    """Groups with more edges inside than chance would give, largest first (the Louvain method)."""
    links: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for source, targets in edges.items():
        for target in targets:
            links[source][target] += 1
            links[target][source] += 1
    members = {node: [node] for node in links}
    while True:
        home = _best_homes(links)
        if len(set(home.values())) == len(links):
            return sorted(map(sorted, members.values()), key=lambda each: (-len(each), each))
        merged: defaultdict[str, Counter[str]] = defaultdict(Counter)
        joined = defaultdict[str, list[str]](list)
        for node, neighbours in links.items():
            joined[home[node]] += members[node]
            for neighbour, weight in neighbours.items():
                merged[home[node]][home[neighbour]] += weight
        links, members = merged, dict(joined)


def _best_homes(links: Mapping[str, Counter[str]]) -> dict[str, str]:
    """Move each node to the neighbouring group that gains most modularity, until none wants to move."""
    degree = {node: neighbours.total() for node, neighbours in links.items()}
    total, home, size = sum(degree.values()), {node: node for node in links}, dict(degree)
    for _ in range(_MAX_ROUNDS):
        before = dict(home)
        for node in sorted(links):
            size[home[node]] -= degree[node]
            ties = Counter({home[node]: 0})
            for neighbour, weight in sorted(links[node].items()):
                ties[home[neighbour]] += weight * (neighbour != node)
            home[node] = max(ties, key=lambda group: ties[group] * total - size[group] * degree[node])
            size[home[node]] += degree[node]
        if home == before:
            break
    return home

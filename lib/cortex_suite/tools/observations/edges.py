"""Links between observations, now and at other times."""

from dataclasses import asdict, replace
from itertools import islice

from ...core.budget import counted, fit
from ...core.errors import Misuse
from ...core.operations import Data, Param, operation
from ...memory import links, past
from ...memory.entries import Link, now
from ...memory.knowledge import Knowledge
from .. import impact
from ..context import Context
from ..memory import anchored
from ..memory.serving import one_line
from .vocabulary import CONFIDENCE, COUNT, OBSERVATION_ID, PREVIEW_CHARS, REQUIRED, observation, title_line

_MAX_DEPTH = 10
_DEPTH = Param(type="integer")
_AT = Param("A time", required=True)
_DEFAULTS = {"weight": 1, "confidence": 1, "evolution_type": "original", "fact_state": "current"}
_OF_A_LINK = {
    "relation_type": Param(required=True, choices=links.RELATIONS),
    "weight": Param(type="number", minimum=0, maximum=10),
    "confidence": CONFIDENCE,
    "source": Param(),
    "reasoning": Param(),
}


def _edge(knowledge: Knowledge, link: Link) -> Data | None:
    """None while one of its ends is on another memory branch, or has not arrived."""
    source, target = knowledge.with_uid(link.source), knowledge.with_uid(link.target)
    if not (source and target):
        return None
    return (
        _DEFAULTS
        | link.fields
        | {
            "id": links.number_of(knowledge, link),
            "from_obs_id": source.id,
            "to_obs_id": target.id,
            "from_title": source.content.heading,
            "to_title": target.content.heading,
            "relation_type": link.type,
            "valid_from": link.valid_from,
            "invalid_at": link.valid_until,
        }
    )


def _edges(knowledge: Knowledge, found: list[Link]) -> Data:
    return {"edges": [edge for link in found if (edge := _edge(knowledge, link))]}


def _edge_line(edge: Data) -> str:
    ends = [f"#{edge[f'{end}_obs_id']} {one_line(edge[f'{end}_title'], 60)}" for end in ("from", "to")]
    facts = [f"from {edge['valid_from'][:19]}Z"]
    if edge["invalid_at"]:
        facts.append(f"until {edge['invalid_at'][:19]}Z")
    facts += [f"{name} {edge[name]}" for name, usual in _DEFAULTS.items() if edge[name] != usual]
    facts += [str(edge[name]) for name in ("reasoning", "change_reason") if edge.get(name)]
    joined = f" —{one_line(edge['relation_type'])}→ ".join(ends)
    return f"link {edge['id']}: {joined} ({one_line(', '.join(facts), PREVIEW_CHARS)})"


def _render_edges(data: Data, room: int) -> str:
    return fit([*map(_edge_line, data["edges"])], room, "links") if data["edges"] else "No links."


def _render_edge(data: Data, _room: int) -> str:
    return _edge_line(data)


def _relate(context: Context, ids: tuple[int, int], given: Data) -> Data:
    start, end = (
        past.time_of(given.pop(name)) if name in given else None for name in ("valid_from", "invalid_at")
    )
    relation = given.pop("relation_type")
    fields = {name: value for name, value in given.items() if _DEFAULTS.get(name) != value}
    return context.from_knowledge(
        lambda knowledge: _edge(knowledge, links.relate(knowledge, ids, relation, fields, start, end)) or {}
    )


@operation(_render_edge, _OF_A_LINK, writes=True, from_id=OBSERVATION_ID, to_id=OBSERVATION_ID)
def relate(context: Context, from_id: int, to_id: int, **given: object) -> Data:
    """Link two entries, so that a search which finds one can bring the other."""
    return _relate(context, (from_id, to_id), given)


@operation(
    _render_edge,
    _OF_A_LINK,
    writes=True,
    from_obs_id=OBSERVATION_ID,
    to_obs_id=OBSERVATION_ID,
    valid_from=Param("Default: now"),
    invalid_at=Param(),
    change_reason=Param(),
    evolution_type=Param(choices=("original", "modified", "superseded", "contradicted")),
    fact_state=Param(choices=("current", "historical", "deprecated", "superseded")),
)
def temporal_create_edge(context: Context, from_obs_id: int, to_obs_id: int, **given: object) -> Data:
    """Link two entries for a span of time. It closes an open link of that type between them."""
    return _relate(context, (from_obs_id, to_obs_id), given)


@operation(_render_edge, writes=True, edge_id=OBSERVATION_ID)
def unrelate(context: Context, edge_id: int) -> Data:
    """End a link now. Reads of earlier times still have it."""
    return context.from_knowledge(lambda knowledge: _edge(knowledge, links.close(knowledge, edge_id)) or {})


def _touching(context: Context, entry_id: int, at: str | None) -> Data:
    return context.from_knowledge(
        lambda knowledge: _edges(knowledge, links.touching(knowledge, knowledge.entry(entry_id)[1].uid, at))
    )


@operation(_render_edges, observation_id=OBSERVATION_ID)
def graph_relationships(context: Context, observation_id: int) -> Data:
    """Every link to or from an entry, ended ones too."""
    return _touching(context, observation_id, None)


@operation(_render_edges, observation_id=OBSERVATION_ID, at=_AT)
def temporal_get_edges(context: Context, observation_id: int, at: str) -> Data:
    """An entry's links that were valid at a time."""
    return _touching(context, observation_id, past.time_of(at))


@operation(_render_edges, observation_id=OBSERVATION_ID)
def temporal_fact_state(context: Context, observation_id: int) -> Data:
    """An entry's links that hold now."""
    data = _touching(context, observation_id, now())
    return data | {"edges": [edge for edge in data["edges"] if edge["fact_state"] == "current"]}


@operation(_render_edges, edge_id=OBSERVATION_ID)
def temporal_evolution_path(context: Context, edge_id: int) -> Data:
    """The versions of a link, the earliest first."""
    return context.from_knowledge(
        lambda knowledge: _edges(knowledge, links.versions(knowledge, links.numbered(knowledge, edge_id)))
    )


def _reached(knowledge: Knowledge, entry_id: int, depth: int, at: str, limit: int) -> Data:
    found = list(
        islice(links.reach(knowledge, knowledge.entry(entry_id)[1], min(depth, _MAX_DEPTH), at), limit + 1)
    )
    rows = [
        observation(each.entry)
        | {
            "depth": each.distance,
            "relation_type": each.over.type,
            "is_source": each.over.source == each.entry.uid,
        }
        for each in found[:limit]
    ]
    return {"observations": rows, "truncated": len(found) > limit}


def _render_reached(data: Data, room: int) -> str:
    lines = [
        " ".join(
            [
                str(row["depth"]),
                "←" if row["is_source"] else "→",
                one_line(row["relation_type"]),
                title_line(row),
            ]
        )
        for row in data["observations"]
    ]
    if data["truncated"]:
        lines.append("… there are more: raise max_results or max_visited.")
    return fit(lines, room) if lines else "No entry is linked to it."


@operation(_render_reached, observation_id=OBSERVATION_ID, depth=_DEPTH, max_visited=COUNT, max_results=COUNT)
def graph(
    context: Context, observation_id: int, depth: int = 1, max_visited: int = 1000, max_results: int = 100
) -> Data:
    """The entries within some links of one, the nearest first."""
    limit = min(max_results, max_visited - 1)  # the start counts as visited
    return context.from_knowledge(lambda knowledge: _reached(knowledge, observation_id, depth, now(), limit))


@operation(_render_reached, observation_id=OBSERVATION_ID, at=_AT, depth=_DEPTH, max_results=COUNT)
def temporal_get_relevant(
    context: Context, observation_id: int, at: str, depth: int = 1, max_results: int = 100
) -> Data:
    """The entries that an entry reached over the links which were valid at a time."""
    return context.from_knowledge(
        lambda knowledge: _reached(knowledge, observation_id, depth, past.time_of(at), max_results)
    )


@operation(
    lambda data, _room: " → ".join(f"#{number}" for number in data["path"]) or "No path within that depth.",
    from_id=OBSERVATION_ID,
    to_id=OBSERVATION_ID,
    max_depth=_DEPTH,
    max_visited=COUNT,
)
def graph_path(
    context: Context, from_id: int, to_id: int, max_depth: int = _MAX_DEPTH, max_visited: int = 1000
) -> Data:
    """A shortest chain of links between two entries."""

    def answer(knowledge: Knowledge) -> Data:
        start, goal = (knowledge.entry(number)[1] for number in (from_id, to_id))
        paths = {start.uid: [start.id]}
        for each in links.reach(knowledge, start, max_depth, now()):
            if goal.uid in paths:
                break
            if len(paths) >= max_visited:
                raise Misuse(f"No path among the nearest {max_visited:,} entries: raise max_visited.")
            paths[each.entry.uid] = [*paths[each.over.other_end(each.entry.uid)], each.entry.id]
        return {"path": paths.get(goal.uid, [])}

    return context.from_knowledge(answer)


def _render_snapshot(data: Data, _room: int) -> str:
    counts = f"{counted(data['observation_count'], 'observation')}, {counted(data['edge_count'], 'link')}"
    return f"Snapshot `{one_line(data['name'])}` ({counts} around #{data['root']}). Read it back with as_of."


@operation(
    _render_snapshot,
    writes=True,
    snapshot_key=REQUIRED,
    root_observation_id=OBSERVATION_ID,
    description=Param(),
)
def temporal_create_snapshot(
    context: Context, snapshot_key: str, root_observation_id: int, description: str = ""
) -> Data:
    """Name this moment. search_temporal, recall and knowledge_diff can read the whole store back from it."""

    def answer(knowledge: Knowledge) -> Data:
        _, root = knowledge.entry(root_observation_id)
        uids = {root.uid, *(each.entry.uid for each in links.reach(knowledge, root, _MAX_DEPTH, now()))}
        touching = (link for uid in uids for link in links.touching(knowledge, uid, now()))
        between = {link.uid for link in touching if {link.source, link.target} <= uids}
        with knowledge.writing(knowledge.store()):
            snapshot = past.take_snapshot(knowledge.store(), snapshot_key, description, root.id)
        return asdict(snapshot) | {
            "snapshot_key": snapshot.name,
            "observation_count": len(uids),
            "edge_count": len(between),
        }

    return context.from_knowledge(answer)


_OF_CODE = anchored.with_entries(impact.get_blast_radius)


def _render_radius(data: Data, room: int) -> str:
    parts = [_render_reached(data, room // 2)] if "observations" in data else []
    if "entries" in data:
        parts.append(_OF_CODE.render(data, room - len("".join(parts)) - 1))
    return "\n".join(parts)


@operation(_render_radius, _OF_CODE.params, observation_id=replace(OBSERVATION_ID, required=False))
def get_blast_radius(
    context: Context, observation_id: int | None = None, depth: int = 3, **place: str
) -> Data:
    """What depends on a symbol or a file, three steps deep; or on an entry and the code that it is about."""
    if observation_id is None:
        return _OF_CODE.run(context, depth=depth, **place)
    linked = graph.run(context, observation_id, depth)
    anchors = context.from_knowledge(lambda knowledge: observation(knowledge.entry(observation_id)[1]))[
        "anchors"
    ]
    code = (
        _OF_CODE.run(context, symbol=anchors[0]["item"], file=anchors[0]["path"], depth=depth)
        if anchors
        else {}
    )
    return linked | code

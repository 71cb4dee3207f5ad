"""Searching and reading observations."""

from dataclasses import replace
from itertools import groupby

from ... import __version__
from ...core.budget import counted, fit, fit_sections
from ...core.operations import Data, Param, operation
from ...memory import importance
from ...memory.entries import Entry
from ...memory.kinds import WARNING_KINDS
from ...memory.knowledge import Knowledge
from ...memory.search import MODES, Hit, Query, embedder_of
from ...memory.store import Where
from ..context import Context
from ..memory import history
from ..memory.serving import ID, QUOTED, entry_text, find, one_line
from .saving import duplicates_key
from .vocabulary import (
    COUNT,
    OBSERVATION_ID,
    OBSERVED_KINDS,
    PREVIEW_CHARS,
    PROJECT,
    REQUIRED,
    SCOPE,
    observation,
    observations,
    observed,
    preview,
    title_line,
    topic_key_of,
)

_MOST_RESULTS, _MOST_HYBRID_RESULTS = 20, 50
_OF_EACH_KIND = 8
_NEIGHBOURS = Param(type="integer", minimum=0)
_RULE_WORDS = {"rule", "rules", "directive"}


def _render_results(data: Data, room: int) -> str:
    blocks = [f"{preview(each)}\n[why] {'; '.join(each['why'])}" for each in data["results"]]
    return (
        fit([QUOTED, *blocks], room, "results", "narrow the query")
        if blocks
        else "Nothing recorded is about that."
    )


def _results(context: Context, query: Query, project: str | None, scope: str | None, as_of: str = "") -> Data:
    def answer(knowledge: Knowledge) -> Data:
        where = replace(query.where, projects=knowledge.labels_of(project))
        found = find(context, knowledge, replace(query, where=where), scope)
        exact = [Hit(each, 1.0, ["its topic key"]) for each in _keyed(knowledge, query.text, where, scope)]
        hits = [*exact, *(hit for hit in found.hits if hit.entry not in [each.entry for each in exact])][
            : query.limit
        ]
        rows = observations(context, knowledge, [hit.entry for hit in hits])
        results = [
            row
            | {
                "score": round(hit.score, 4),
                "why": hit.why,
                "rank": rank,
                "state": row["status"],
                "isBTSP": row["kind"] in WARNING_KINDS,
            }
            for rank, (row, hit) in enumerate(zip(rows, hits, strict=True), start=1)
        ]
        return {"results": results, "total": len(results), "mode": found.mode}

    return context.from_knowledge(answer, as_of=as_of)


def _keyed(knowledge: Knowledge, text: str, where: Where, scope: str | None) -> list[Entry]:
    return knowledge.entries(replace(where, keys=(topic_key_of(text),)), scope) if "/" in text else []


@operation(
    _render_results,
    query=REQUIRED,
    type=Param(),
    project=PROJECT,
    scope=SCOPE,
    limit=COUNT,
    graph_expand=Param("As mode multi_hop", "boolean"),
    mode=Param(choices=MODES),
    include_archived=Param(type="boolean"),
)
def search(
    context: Context,
    query: str,
    type: str = "",
    project: str | None = None,
    scope: str | None = None,
    limit: int = 10,
    graph_expand: bool = False,
    mode: str = "auto",
    include_archived: bool = False,
) -> Data:
    """Search the observations, as previews with why each ranked. get_observation gives one in full."""
    statuses = ("active", "archived") if include_archived else ("active",)
    where = Where(OBSERVED_KINDS, statuses=statuses, types=(type.lower(),) if type else ())
    asked = Query(query, where, min(limit, _MOST_RESULTS), "multi_hop" if graph_expand else mode)
    return _results(context, asked, project, scope)


@operation(_render_results, query=REQUIRED, project=PROJECT, scope=SCOPE, limit=COUNT)
def search_hybrid(
    context: Context, query: str, project: str | None = None, scope: str | None = None, limit: int = 10
) -> Data:
    """Search by words, and by meaning where an embedding service is configured."""
    asked = Query(query, Where(OBSERVED_KINDS), min(limit, _MOST_HYBRID_RESULTS), "semantic")
    return _results(context, asked, project, scope)


@operation(
    _render_results,
    query=REQUIRED,
    as_of=Param("A time or a snapshot", required=True),
    project=PROJECT,
    limit=COUNT,
)
def search_temporal(
    context: Context, query: str, as_of: str, project: str | None = None, limit: int = 10
) -> Data:
    """Search the observations and their links as they were at a time."""
    return _results(context, Query(query, Where(OBSERVED_KINDS), limit, "multi_hop"), project, None, as_of)


@operation(_render_results, query=REQUIRED, project=PROJECT, limit=COUNT)
def resolve_query(context: Context, query: str, project: str | None = None, limit: int = 10) -> Data:
    """As search, following links."""
    return _results(context, Query(query, Where(OBSERVED_KINDS), limit, "multi_hop"), project, None)


def _render_observation(data: Data, room: int) -> str:
    facts = [
        f"{name} {data[name]}"
        for name in ("type", "topic_key", "revision_count")
        if data[name] not in ("", 1)
    ]
    return f"{QUOTED}\n{entry_text(data, room)}\n{one_line(', '.join(facts), PREVIEW_CHARS)}"


@operation(_render_observation, id=ID)
def get_observation(context: Context, id: int) -> Data:
    """One observation in full."""

    def answer(knowledge: Knowledge) -> Data:
        store, entry = knowledge.entry(id)
        importance.count_access(knowledge, [entry])
        return observations(context, knowledge, [entry])[0] | {
            "revision_count": len(store.revisions(entry.uid)),
            "duplicate_count": 1 + store.state(duplicates_key(entry.uid), 0),
        }

    return context.from_knowledge(answer)


def _render_timeline(data: Data, room: int) -> str:
    focus = f"→ {title_line(data['focus'])}, {counted(data['revision_count'], 'revision')}"
    return fit([*map(title_line, data["before"]), focus, *map(title_line, data["after"])], room)


@operation(_render_timeline, observation_id=OBSERVATION_ID, before=_NEIGHBOURS, after=_NEIGHBOURS)
def timeline(context: Context, observation_id: int, before: int = 5, after: int = 5) -> Data:
    """What was recorded in the same project just before and just after an entry."""

    def answer(knowledge: Knowledge) -> Data:
        store, entry = knowledge.entry(observation_id)
        kinds = ("turn",) if entry.content.kind == "turn" else OBSERVED_KINDS
        earlier, later = store.around(entry, Where(kinds, (entry.content.project,)), before, after)
        return {
            "before": [*map(observation, earlier)],
            "focus": observation(entry),
            "after": [*map(observation, later)],
        }

    revisions = revision_history.run(context, observation_id)
    return context.from_knowledge(answer) | {
        "revisions": revisions["revisions"],
        "revision_count": revisions["count"],
    }


@operation(history.history.render, observation_id=OBSERVATION_ID, limit=COUNT)
def revision_history(context: Context, observation_id: int, limit: int = 20) -> Data:
    """What an observation has said over time, the last first."""
    data = history.history.run(context, observation_id, limit)
    for back, revision in enumerate(data["revisions"]):
        revision["timestamp"], revision["revision_count"] = revision["recorded_at"], data["count"] - back
        revision["title"] = revision["content"]["title"]
        revision["content_preview"] = one_line(revision["content"]["body"], PREVIEW_CHARS)
    return data


def _render_score(data: Data, _room: int) -> str:
    last = f", last at {data['last_accessed'][:16]}Z" if data["last_accessed"] else ""
    reads = counted(data["access_count"], "time")
    return f"#{data['observation_id']} scores {data['score']} of 5; read {reads}{last}."


@operation(
    _render_score, observation_id=OBSERVATION_ID, recalculate=Param("Accepted; it always is", "boolean")
)
def score(context: Context, observation_id: int, recalculate: bool = False) -> Data:
    """An entry's importance, from its type, reads, links and age."""

    def answer(knowledge: Knowledge) -> Data:
        read = importance.accesses(knowledge.entry(observation_id)[0], observation_id)
        scored = {"observation_id": observation_id, "score": importance.score(knowledge, observation_id)}
        return scored | {"access_count": read.count, "last_accessed": read.last_at}

    return context.from_knowledge(answer)


def _render_rules(data: Data, room: int) -> str:
    return (
        fit([QUOTED, *map(preview, data["rules"])], room, "rules", "give a topic")
        if data["rules"]
        else "No rules are recorded for that."
    )


@operation(_render_rules, project=PROJECT, topic=Param("A part of the key or title"))
def get_rules(context: Context, project: str | None = None, topic: str = "") -> Data:
    """The rules, patterns and settings that apply: the project's, and all that name none or are personal."""

    def is_wanted(entry: Entry) -> bool:
        content = entry.content
        labels = {*content.tags, (content.key or "").partition("/")[0]}
        is_rule = content.kind in ("rule", "pattern", "preference") or content.fields.get("type") == "config"
        return (
            is_rule or bool(labels & _RULE_WORDS)
        ) and topic.lower() in f"{content.key or ''} {content.heading}".lower()

    def answer(knowledge: Knowledge) -> Data:
        entries = knowledge.entries(
            Where(OBSERVED_KINDS, (project, "") if project else ()), "project"
        ) + knowledge.entries(Where(OBSERVED_KINDS), "personal")
        rules = sorted(filter(is_wanted, entries), key=lambda each: (each.content.kind != "rule", -each.id))
        return {"rules": observations(context, knowledge, rules)}

    return context.from_knowledge(answer)


def _render_outline(data: Data, room: int) -> str:
    sections = [[f"{name.capitalize()}:", *map(title_line, rows)] for name, rows in data["sections"].items()]
    return "\n".join(fit_sections(sections, room)) or "Nothing is recorded for that project."


@operation(_render_outline, project=PROJECT)
def project_dna(context: Context, project: str | None = None) -> Data:
    """A project's newest decisions, patterns, settings and pitfalls, as titles."""
    types = {
        "decisions": ("decision", "architecture"),
        "patterns": ("pattern", "rule"),
        "settings": ("config", "preference"),
        "pitfalls": ("bugfix", "trap", "correction", "wall"),
        "discoveries": ("discovery", "learning"),
    }

    def answer(knowledge: Knowledge) -> Data:
        where = observed(knowledge, project)
        newest = {
            name: knowledge.newest(replace(where, types=each), _OF_EACH_KIND) for name, each in types.items()
        }
        return {"sections": {name: [*map(observation, entries)] for name, entries in newest.items()}}

    return context.from_knowledge(answer)


def render_groups(data: Data, room: int) -> str:
    blocks = [
        "\n  ".join([one_line(each["topic_key"]), *map(title_line, each["observations"])])
        for each in data["groups"]
    ]
    advice = "Save what holds under the key, and supersede the others."
    return fit([advice, *blocks], room, "keys") if blocks else "No two observations share a key."


def sharing_a_key(knowledge: Knowledge, project: str | None, topic_key: str) -> Data:
    """As they can after merge_projects."""

    def key_of(entry: Entry) -> str:
        return entry.content.key or ""

    where = replace(observed(knowledge, project), keys=(topic_key_of(topic_key),) if topic_key else ())
    keyed = sorted(filter(key_of, knowledge.entries(where)), key=key_of)
    groups = {key: [*map(observation, entries)] for key, entries in groupby(keyed, key_of)}
    return {
        "groups": [{"topic_key": key, "observations": rows} for key, rows in groups.items() if len(rows) > 1]
    }


def totals(knowledge: Knowledge) -> Data:
    def count(*kinds: str) -> int:
        return knowledge.counts(Where(kinds)).total()

    projects = sorted({name for store in knowledge.stores() for name in store.projects() if name})
    return {
        "sessions": count("session"),
        "observations": count(*OBSERVED_KINDS),
        "prompts": count("turn"),
        "projects": projects,
    }


def render_totals(data: Data, _room: int) -> str:
    """Leaves out what there is none of, and so may be empty."""
    nouns = [noun for noun in ("observation", "session", "prompt") if data[f"{noun}s"]]
    counts = ", ".join(counted(data[f"{noun}s"], noun) for noun in nouns)
    projects = one_line(", ".join(data["projects"]), PREVIEW_CHARS)
    return "; ".join(filter(None, [counts, projects and f"projects: {projects}"]))


@operation(lambda data, _room: "Cortex Suite {version}, {mode}; search by {search}.".format(**data))
def get_status(context: Context) -> Data:
    """The version, and whether search has an embedding service."""
    return {
        "mode": "local",
        "version": __version__,
        "search": "words and meaning" if embedder_of(context.workspace) else "words",
    }

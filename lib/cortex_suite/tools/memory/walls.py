"""Limits that were run into, and how sure we are of each."""

from dataclasses import replace

from ...core.budget import counted, fit
from ...core.errors import Misuse
from ...core.operations import Data, Param, operation
from ...memory import walls
from ...memory.curation import disputes
from ...memory.entries import Content, Entry
from ...memory.kinds import KINDS, TEAM
from ...memory.knowledge import Knowledge, Saved
from ...memory.search import Query
from ...memory.store import Where
from ..context import Context
from .serving import FIELD_CHARS, HINT, ID, QUOTED, evidence_line, find, one_line, served, warnings

_MATCHING = 12
_WALLS = Where(("wall",))
_DETAILS = ("untested", "cheapest_test", "revisit_when", "revisit_after", "tags", "see")
_OF_A_WALL = {
    "provenance": Param("Where the limit comes from", choices=walls.FIXED + walls.MOVABLE),
    "evidence": Param(
        f"Each `{walls.EVIDENCE_FORM}`. A fact is {', '.join(walls.FACTS)}; "
        f"hearsay is {', '.join(walls.HEARSAY)}",
        "array",
        takes_objects=True,
    ),
    "status": Param("Anything but open needs a fact", choices=KINDS["wall"].standings),
    "cheapest_test": Param("What would settle it, and how long that takes. Needed without a fact"),
    "untested": Param("What nobody has tried", listed=False),
    "revisit_when": Param("Such as: pillow reaches 12"),
    "revisit_after": Param("A date"),
    "topic": Param(type="array", listed=False),
    "links": Param("Where to read more", "array", listed=False),
}


def _as_stored(arguments: Data) -> Data:
    """An entry has `links` of another sort, and its topics are its tags."""
    renamed = {"links": "see", "topic": "tags"}
    return {renamed.get(name, name): value for name, value in arguments.items()}


def wall_of(arguments: Data) -> Content:
    return walls.checked(Content.of(_as_stored(arguments) | {"kind": "wall"}))


def with_claim(knowledge: Knowledge, wall: Content) -> Entry | None:
    claim = wall.heading.casefold().split()
    return next((e for e in knowledge.entries(_WALLS) if e.content.heading.casefold().split() == claim), None)


def about(context: Context, knowledge: Knowledge, hint: str, limit: int) -> list[Entry]:
    """The walls that a task may run into. A retired one is no longer in anybody's way."""
    hits = find(context, knowledge, Query(hint, _WALLS, _MATCHING)).hits
    return [hit.entry for hit in hits if walls.standing_of(hit.entry.content) != "retired"][:limit]


def wall_line(wall: Data) -> str:
    provenance = str(wall.get("provenance", ""))
    facts = [wall["standing"], f"{provenance}, movable" if provenance in walls.MOVABLE else provenance]
    if wall["source"] == TEAM:
        facts.append("team")
    line = f"#{wall['id']} wall ({one_line(', '.join(filter(None, facts)))}): {one_line(wall['title'], 200)}"
    if wall["cheap_test"]:
        line += f" [cheap test: {one_line(wall['cheapest_test'])}]"
    if wall["revisit_due"]:
        line += " [revisit due]"
    if wall["stale"]:
        line += " [code changed]"
    if wall["contested"]:
        line += " [edited twice]"
    return line


def wall_text(wall: Data) -> str:
    lines = [evidence_line(each) for each in wall["evidence"]]
    for name in _DETAILS:
        if (value := wall.get(name)) and not (name == "cheapest_test" and wall["cheap_test"]):
            lines.append(f"{name}: {', '.join(map(str, value)) if isinstance(value, list) else value}")
    details = [f"  {one_line(line, FIELD_CHARS)}" for line in [*lines, wall["body"]] if line]
    return "\n".join([wall_line(wall | {"stale": [], "contested": False}), *details, *warnings(wall)])


def track_record(knowledge: Knowledge) -> Data:
    """How often a wall that was put to the test gave way, which is the best guess for an open one."""
    standings = [walls.standing_of(each.content) for each in knowledge.entries(_WALLS)]
    return {name: standings.count(name) for name in KINDS["wall"].standings}


def track_line(record: Data) -> str:
    tested = record["holds"] + record["moved"]
    return (
        f"Of {counted(tested, 'wall')} put to the test here, {record['moved']} moved."
        if record["moved"]
        else ""
    )


def _render_walls(data: Data, room: int) -> str:
    if not (data["walls"] or data["others"]):
        return "No walls are recorded. Record a limit that you run into with record_wall."
    show = wall_text if data["detail"] == "full" else wall_line
    blocks = [QUOTED, *map(show, data["walls"])] if data["walls"] else ["No wall matches the hint."]
    if data["others"]:
        blocks += ["Other walls:", *map(wall_line, data["others"])]
    ending = track_line(data["track_record"])
    return f"{fit(blocks, room - len(ending) - 1, 'walls', 'narrow the hint')}\n{ending}".rstrip()


@operation(
    _render_walls,
    hint=replace(HINT, required=False),
    id=Param("One wall, in full", "integer"),
    detail=Param("full adds the evidence", choices=("summary", "full")),
)
def get_walls(context: Context, hint: str = "", id: int | None = None, detail: str = "summary") -> Data:
    """Known limits and how sure each is. Call before you say that something cannot be done."""

    def answer(knowledge: Knowledge) -> Data:
        everything = [] if id else knowledge.entries(_WALLS)[::-1]
        if id:
            matching = [knowledge.entry(id, "wall")[1]]
        else:
            hits = find(context, knowledge, Query(hint, _WALLS, _MATCHING)).hits if hint else None
            matching = everything if hits is None else [hit.entry for hit in hits]
        shown = {each.id for each in matching}
        others = [e for e in everything if e.id not in shown and walls.standing_of(e.content) != "retired"]
        return {
            "walls": served(context, knowledge, matching),
            "others": served(context, knowledge, others),
            "detail": "full" if id else detail,
            "track_record": track_record(knowledge),
        }

    return context.from_knowledge(answer)


def _render_recorded(data: Data, _room: int) -> str:
    verb = {"created": "Recorded", "updated": "Updated", "unchanged": "Already recorded:"}[data["outcome"]]
    advice = "\nThe test is cheap: run it now, and give the result to update_wall."
    return f"{verb} {wall_line(data['entry'])}{advice if data['entry']['cheap_test'] else ''}"


def _saved_data(context: Context, knowledge: Knowledge, saved: Saved) -> Data:
    return {"outcome": saved.outcome, "entry": served(context, knowledge, [saved.entry])[0]}


@operation(
    _render_recorded,
    _OF_A_WALL | {name: replace(_OF_A_WALL[name], required=True) for name in ("provenance", "evidence")},
    writes=True,
    claim=Param("The limit, in a sentence", required=True),
    challenge_id=Param(type="integer", listed=False),
)
def record_wall(context: Context, **record: object) -> Data:
    """Record a limit that you ran into, with its evidence, so that a guess never passes for a fact."""

    def answer(knowledge: Knowledge) -> Data:
        wall = wall_of(record)
        # A second wall of the same claim would be a new verdict with no new fact.
        if (known := with_claim(knowledge, wall)) and known.content != wall:
            standing = walls.standing_of(known.content)
            raise Misuse(f"Wall #{known.id} ({standing}) has that claim: change it with update_wall.")
        return _saved_data(context, knowledge, knowledge.save(wall, context.source))

    return context.from_knowledge(answer)


@operation(
    _render_recorded,
    {name: replace(param, listed=False) for name, param in _OF_A_WALL.items()}
    | {"evidence": replace(_OF_A_WALL["evidence"], about="As record_wall's"), "status": _OF_A_WALL["status"]},
    writes=True,
    id=ID,
)
def update_wall(context: Context, id: int, **changes: object) -> Data:
    """Add evidence to a wall or change it. Its status changes, either way, only on a new fact."""

    def with_evidence_added(wall: Content) -> Data:
        added = walls.evidence_of(changes.get("evidence"))
        return _as_stored(changes) | {"evidence": [*walls.recorded_evidence(wall), *added]}

    def answer(knowledge: Knowledge) -> Data:
        store, before = knowledge.entry(id, "wall")
        saved = knowledge.update(id, with_evidence_added, context.source)
        if walls.standing_of(saved.entry.content) == "moved" != walls.standing_of(before.content):
            with knowledge.writing(store):
                citers = disputes.dispute_citers(store, saved.entry)
            context.notes += [f"#{each.id} leans on it, and is now disputed." for each in citers]
        return _saved_data(context, knowledge, saved)

    return context.from_knowledge(answer)

"""What the commands of one kind do: `anti-pattern`, `pattern`, `adr`, `walls` and the like."""

import json

from ...core import jsonc
from ...core.budget import counted
from ...core.errors import Failure, Misuse
from ...core.operations import Data, Param, operation
from ...memory import exchange, importance, numbering
from ...memory.entries import Content, Entry, derived_uid
from ...memory.kinds import STATUSES
from ...memory.knowledge import Knowledge
from ...memory.store import Where
from ..context import Context
from . import record, walls
from .serving import ID, entry_data, entry_line, entry_text, served

_NUMBER = Param("The record's number", "integer", required=True)


def _render_entries(data: Data, room: int) -> str:
    texts = [
        (f"ADR {each['number']} " if "number" in each else "") + entry_text(each, room)
        for each in data["entries"]
    ]
    return "\n".join(texts) or "There are none."


@operation(_render_entries)
def listed(context: Context, kinds: tuple[str, ...], statuses: tuple[str, ...] = ("active",)) -> Data:
    """Print every one."""
    return context.from_knowledge(
        lambda knowledge: _shown(context, knowledge, knowledge.entries(Where(kinds, statuses=statuses)))
    )


def _shown(context: Context, knowledge: Knowledge, entries: list[Entry]) -> Data:
    records = {each.id for each in entries if "number" in each.content.fields}
    clashes = [clash for store in knowledge.stores() if records for clash in numbering.clashes(store)]
    notes = [numbering.clash_note(clash) for clash in clashes if any(each.id in records for each in clash)]
    return {"entries": served(context, knowledge, entries), "notes": notes}


@operation(_render_entries)
def retired(context: Context, kinds: tuple[str, ...]) -> Data:
    """Print those that are no longer served."""
    return listed.run(context, kinds, ("superseded", "retracted", "archived"))


# Patterns


def _render_health(data: Data, _room: int) -> str:
    lines = [
        f"{entry_line(each)}: used {each['uses']:,}, reverted {each['reverted']:,}"
        for each in data["patterns"]
    ]
    return "\n".join(lines) or "There are none."


@operation(_render_health)
def pattern_health(context: Context) -> Data:
    """How often each was served for a task, and how often code that followed it was reverted."""

    def answer(knowledge: Knowledge) -> Data:
        rows = [
            {"id": each.id, "title": each.content.heading, "uses": importance.accesses(store, each.id).count}
            | {"reverted": _count(each.content, "reverted")}
            for store in knowledge.stores()
            for each in store.entries(Where(("pattern",)))
        ]
        return {"patterns": sorted(rows, key=lambda row: -row["reverted"])}

    return context.from_knowledge(answer)


@operation(record.render_saved, id=ID)
def revert_pattern(context: Context, id: int) -> Data:
    """Note that code which followed it had to be reverted."""

    def once_more(pattern: Content) -> Data:
        return {"reverted": _count(pattern, "reverted") + 1}

    return context.from_knowledge(
        lambda knowledge: record.saved_data(
            knowledge.update(id, once_more, context.source, "reverted", "pattern"), {}
        )
    )


def _count(content: Content, field: str, default: int = 0) -> int:
    value = content.fields.get(field)
    return value if isinstance(value, int) else default


# Corrections


@operation(
    record.render_saved,
    attempted=Param("What was tried", required=True),
    reason=Param("Why it failed", required=True),
    fix=Param("What worked", required=True),
    tags=Param(type="array"),
)
def correction(context: Context, **given: object) -> Data:
    """Record an attempt that failed, and its fix. The same attempt again is counted."""
    content = Content.of(given | {"kind": "correction"})

    def once_more(known: Content) -> Data:
        return given | {"occurrences": _count(known, "occurrences", 1) + 1}

    def answer(knowledge: Knowledge) -> Data:
        for known in knowledge.store().with_heading(content):
            return record.saved_data(knowledge.update(known.id, once_more, context.source), given)
        return record.saved_data(knowledge.save(content, context.source), given)

    return context.from_knowledge(answer)


# Decision records


def _numbered(knowledge: Knowledge, number: int) -> list[Entry]:
    """Two teammates can each have written the next one."""
    found = [
        e
        for e in knowledge.entries(Where(("decision",), statuses=STATUSES))
        if e.content.fields.get("number") == number
    ]
    if not found:
        raise Misuse(f"There is no ADR {number}: `cortex adr list` shows their numbers.")
    return found


@operation(_render_entries, number=_NUMBER)
def show_adr(context: Context, number: int) -> Data:
    """Print one."""
    return context.from_knowledge(lambda knowledge: _shown(context, knowledge, _numbered(knowledge, number)))


@operation(lambda data, _room: f"#{data['entry']['id']} is now ADR {data['entry']['number']}.", id=ID)
def renumber_adr(context: Context, id: int) -> Data:
    """Give one the next number, when two have the same."""

    def answer(knowledge: Knowledge) -> Data:
        store, _ = knowledge.entry(id, "decision")
        with knowledge.writing(store):
            _, entry = knowledge.entry(id)
            if not any(entry in clash for clash in numbering.clashes(store)):
                raise Misuse(f"#{id} shares its number with no other record: `cortex adr list` shows them.")
            return {"entry": entry_data(numbering.renumber(store, entry, context.source))}

    return context.from_knowledge(answer)


@operation(
    record.render_status, number=_NUMBER, superseded_by=Param("The number of its successor", "integer")
)
def deprecate_adr(context: Context, number: int, superseded_by: int | None = None) -> Data:
    """Stop serving one."""

    def only(knowledge: Knowledge, wanted: int) -> int:
        first, *others = _numbered(knowledge, wanted)
        if others:
            ids = " and ".join(f"#{each.id}" for each in (first, *others))
            raise Misuse(
                f"{ids} are each ADR {wanted}: use `cortex retract ID`, or first `cortex adr renumber ID`."
            )
        return first.id

    def answer(knowledge: Knowledge) -> Data:
        old = only(knowledge, number)
        if superseded_by:
            return {
                "entry": entry_data(knowledge.supersede(old, only(knowledge, superseded_by), context.source))
            }
        return {"entry": entry_data(knowledge.set_status(old, "retracted", context.source, "deprecated"))}

    return context.from_knowledge(answer)


# Walls


@operation(walls.get_walls.render, id=ID)
def show_wall(context: Context, id: int) -> Data:
    """Print one, with its evidence."""
    return walls.get_walls.run(context, id=id)


@operation(
    lambda data, _room: f"{counted(data['created'], 'wall')} recorded, {data['unchanged']:,} known already",
    file=Param("A JSON list of record_wall's arguments", required=True),
)
def import_walls(context: Context, file: str) -> Data:
    """Record them all, or if one is invalid none."""
    given = jsonc.read(file)
    if not isinstance(given, list):
        raise Failure(f"{file} must hold a JSON list of walls.")

    def answer(knowledge: Knowledge) -> Data:
        arrivals = {}
        for position, each in enumerate(given, start=1):
            try:
                if not isinstance(each, dict):
                    raise Misuse(f"it must be an object, not {json.dumps(each)[:40]}.")
                wall = walls.wall_of(
                    walls.record_wall.checked({name.lower(): value for name, value in each.items()})
                )
            except Misuse as error:
                raise Failure(f"Nothing was imported from {file}: wall {position}: {error}") from None
            if not walls.with_claim(knowledge, wall):
                uid = derived_uid("wall", wall.heading.casefold().split())
                arrivals[uid] = exchange.Arrival(wall, uid, origin=f"wall {position}")
        created = exchange.take_in(knowledge, list(arrivals.values()))["created"]
        return {"created": created, "unchanged": len(given) - created}

    return context.from_knowledge(answer)

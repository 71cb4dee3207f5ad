"""Which code a name means, and which decisions bear on it."""

from ...code import contracts
from ...code.catalog import Catalog, Filter
from ...core.errors import Misuse
from ...core.numbers import is_number
from ...core.operations import Data
from ...memory.entries import Entry
from ...memory.kinds import DECIDING_KINDS, OVERHEARD
from ...memory.knowledge import Knowledge
from ...memory.store import Where
from ...watch.decisions import commits
from .. import describe
from ..context import Context
from ..memory import anchored
from . import checking


def locate(context: Context, name: str) -> Data:
    """The item or file, as `subject`; and as `places`, it and the items that it is inside of."""

    def answer(catalog: Catalog) -> Data:
        snapshot = catalog.snapshot
        found = (
            snapshot.with_id(int(name)) if is_number(name) else catalog.find(name, Filter(), hidden_too=True)
        )
        if found:
            item, steps = found[0], found[0].qualified.split(".")
            subject = describe.item_data(item, catalog) | {"symbol_id": item.id, "line": item.first_line}
            places = [(item.file.path, ".".join(steps[:end])) for end in range(len(steps), 0, -1)]
            others = [
                each.place
                for each in found[1:]
                if each.file is not item.file or each.qualified != item.qualified
            ]
            return {"subject": subject, "places": places, "others": others}
        written, _, line = name.partition(":")
        path = catalog.filter(path=written).path or ""
        lines = len(snapshot.lines_at(path)) if written and not path.startswith("..") else 0
        if not lines:
            return {"subject": None, "places": [], "hints": catalog.why_not_found(name, Filter())}
        span = (int(line),) * 2 if is_number(line) and 0 < int(line) <= lines else (1, lines)
        return {
            "subject": {"file": path, "qualified": "", "line": span[0], "end_line": span[1]},
            "places": [(path, "")],
            "others": [],
        }

    return context.from_code(answer)


def binding_at(knowledge: Knowledge, path: str, item: str) -> list[tuple[Entry, list[str]]]:
    """Each decision with those of its contracts that bind this code; with none, if its own scope holds it."""
    found = []
    for entry in knowledge.entries(Where(DECIDING_KINDS)):
        texts, governs = (checking.listed(entry, name) for name in ("contracts", "governs"))
        try:
            binding = [text for text in texts if contracts.parse(text, governs).binds(path, item)]
            if binding or (governs and contracts.Scope(governs).holds(path, item)):
                found.append((entry, binding))
        except Misuse:  # `cortex check` names it
            continue
    return found


def decisions_about(context: Context, knowledge: Knowledge, places: list[tuple[str, str]]) -> list[Entry]:
    if not places:
        return []
    path, item = places[0]
    named = anchored.entries_at(context, knowledge, places)
    if not item:
        named += [each for store in knowledge.stores() for each in store.anchored_at([path])]
    produced = [
        each
        for store in knowledge.stores("project")
        for each in store.entries(Where(("decision",), sources=OVERHEARD))
        if path in commits.edited_for(store, each)
    ]
    found = [*named, *(entry for entry, _ in binding_at(knowledge, path, item)), *produced]
    return list({each.id: each for each in found if each.content.kind in DECIDING_KINDS}.values())

"""Which entry someone means by `12`, by `#12`, or by `ap:12`, as the store that it came from called it."""

from ...core.errors import Misuse
from ...core.numbers import is_number
from ...memory import importers
from ...memory.entries import Entry
from ...memory.knowledge import Knowledge
from ..context import Context
from .serving import one_line

_KINDS = {"ap": "trap", "pattern": "pattern", "wall": "wall"}


def _entry_named(knowledge: Knowledge, name: str) -> Entry:
    if imported := importers.known_as(knowledge, name):
        return imported
    prefix, _, number = name.rpartition(":")
    if not is_number(number := number.removeprefix("#")):
        raise Misuse(f"`{one_line(name, 40)}` is not an entry's id: write a number, such as 12.")
    return knowledge.entry(int(number), _KINDS.get(prefix))[1]


def id_of(context: Context, name: str) -> int:
    if is_number(name):
        return int(name)
    return int(context.from_knowledge(lambda knowledge: {"id": _entry_named(knowledge, name).id})["id"])

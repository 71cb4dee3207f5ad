"""The hook's way to the decisions and rules that have contracts."""

import json
import sqlite3

from . import lookup
from .compaction.bodies import text_of

# The inner condition is that of the index `revisions_with_contracts`. An older store is scanned instead.
_QUERY = """
    SELECT h.entry, h.kind, h.heading, r.body, r.fields FROM seen h JOIN revisions r ON r.id = h.revision
    WHERE h.entry IN (SELECT entry FROM revisions WHERE instr(fields, '"contracts"'))
        AND +h.kind IN ('decision', 'rule') AND +h.status = 'active'
        AND r.source NOT IN ('conversation', 'commit')
    ORDER BY h.entry DESC"""
_GIVING_THE_REASON = ("guidance", "reasoning", "context", "decision")


class Binding:
    """A decision or a rule. One that was only overheard binds nobody, and is never among them."""

    def __init__(self, entry_id: int, kind: str, heading: str, body: str | bytes, fields: str) -> None:
        own = json.loads(fields)
        self.id = entry_id
        self.kind = kind
        self.title = heading
        reasons = (str(each) for each in (*map(own.get, _GIVING_THE_REASON), text_of(body)) if each)
        self.reason = next((each for each in reasons if each != heading), "")
        self.contracts = texts_in(own.get("contracts"))
        self.governs = texts_in(own.get("governs"))


def texts_in(field: object) -> list[str]:
    """An import may have put anything there."""
    return [str(each) for each in (field if isinstance(field, list) else [field]) if each]


def bindings(store: str) -> list[Binding]:
    """Those of a store, if it exists. The newest come first."""

    def ask(db: sqlite3.Connection) -> list[Binding]:
        return [Binding(*row) for row in db.execute(_QUERY)]

    return [each for each in lookup.read(store, ask) if each.contracts]

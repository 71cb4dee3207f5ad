"""The hook's way to the walls of a store."""

import json
import sqlite3

from . import lookup

_BOUND_TO_A_VERSION = ("library-version", "library-default")
_QUERY = """
    SELECT h.entry, h.heading, r.fields, r.tags FROM seen h JOIN revisions r ON r.id = h.revision
    WHERE h.kind = 'wall' AND h.status = 'active' ORDER BY h.entry DESC"""


class Wall:
    def __init__(self, entry_id: int, heading: str, fields: str, tags: str) -> None:
        own = json.loads(fields)
        self.id = entry_id
        self.claim = str(own.get("claim") or heading)
        self.standing = str(own.get("standing", "open"))
        self.provenance = str(own.get("provenance", ""))
        self.revisit_when = str(own.get("revisit_when") or "")
        self.cheapest_test = str(own.get("cheapest_test") or "")
        self.tags: list[str] = json.loads(tags)

    @property
    def depends_on(self) -> str:
        """The text in which a package's name means that a new version of it could move the wall."""
        about = [self.claim, *self.tags] if self.provenance in _BOUND_TO_A_VERSION else []
        return "\n".join([self.revisit_when, *about])


def standing_walls(path: str) -> list[Wall]:
    """Those of a store, if it exists, that are still in the way. The newest come first."""
    return [wall for wall in lookup.read(path, _walls) if wall.standing in ("open", "holds")]


def _walls(db: sqlite3.Connection) -> list[Wall]:
    return [Wall(*row) for row in db.execute(_QUERY)]

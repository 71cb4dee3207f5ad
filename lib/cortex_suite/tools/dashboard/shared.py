"""What the views have in common."""

from ...core.operations import Data, Param, to_json
from ...memory.entries import Entry
from ...memory.schema import FIRST_PERSONAL_ID
from ..memory.serving import one_line

PAGE_SIZE = 50
OFFSET = Param("How many to skip", "integer", minimum=0)
_TITLE_CHARS = 200


def as_json(data: Data, _room: int) -> str:
    """The page draws a view, so none has a text of its own."""
    return to_json(data)


def _place(entry: Entry) -> str | None:
    """The file of the anchor that its title names, or else of the first."""
    anchors, title = entry.head.anchors, entry.content.heading
    named = [each for each in anchors if each.item and each.item.rpartition(".")[2] in title]
    return next((each.path for each in named or anchors), None)


def brief(entry: Entry) -> Data:
    """What a row of a list shows."""
    return {
        "id": entry.id,
        "kind": entry.content.kind,
        "title": one_line(entry.content.heading, _TITLE_CHARS),
        "status": entry.content.status,
        "source": entry.head.source,
        "created_at": entry.created_at,
        "written_at": entry.head.written_at,
        "is_personal": entry.id >= FIRST_PERSONAL_ID,
        "place": _place(entry),
    }

"""VS Code's own record of a chat: one JSON object, or a log of patches that builds it."""

from collections.abc import Iterable
from datetime import UTC, datetime

from .event import ASKED, SAID, Row
from .payload import Payload, items, member, number, text
from .prompts import own_words

_WHOLE, _PUSH, _DELETE = 0, 2, 3  # a patch's `kind`. Any other sets a value.
_SPOKEN_PARTS = ("", "markdownContent")  # not thinking, tool calls or progress
_LATEST_MS = 1 << 45


def rows_of(records: Iterable[Payload]) -> list[Row]:
    """No rows, if the records are of another format."""
    session: dict[object, object] = {}
    for record in records:
        if "requests" in record:
            session = _by_place(record)
        elif record.get("kind") == _WHOLE and isinstance(record.get("v"), dict):
            session = _by_place(record["v"])
        elif items(record, "k")[:1] == ["requests"]:
            _patch(session, record)
    places = sorted(place for place in session if isinstance(place, int))
    return [row for place in places for row in _exchange(session[place]) if row.text]


def _by_place(session: object) -> dict[object, object]:
    """The requests by their index, since a patch may name one that the log never added."""
    return dict(enumerate(items(session, "requests")))


def _patch(requests: dict[object, object], patch: Payload) -> None:
    _, *path = items(patch, "k")
    if not all(isinstance(key, int | str) for key in path):
        return
    if not path:
        before = list(requests.values())
        requests.clear()
        requests.update(_by_place({"requests": _patched(before, patch)}))
        return
    holder: object = requests
    for key in path[:-1]:
        holder = holder.setdefault(key, {}) if isinstance(holder, dict) else None
    if isinstance(holder, dict):
        holder[path[-1]] = _patched(holder.get(path[-1]), patch)


def _patched(before: object, patch: Payload) -> object:
    if patch.get("kind") == _PUSH:  # after cutting the list at `i`
        return (before if isinstance(before, list) else [])[: number(patch, "i")] + items(patch, "v")
    return None if patch.get("kind") == _DELETE else patch.get("v")


def _exchange(request: object) -> list[Row]:
    asked = text(member(request, "message"), "text") or text(request, "message")
    moment = number(request, "timestamp") or 0
    at = datetime.fromtimestamp(moment / 1000, UTC).isoformat() if 0 < moment < _LATEST_MS else ""
    said = "".join(map(_spoken, items(request, "response")))
    return [Row(ASKED, own_words(asked), at), Row(SAID, said.strip(), at)]


def _spoken(part: object) -> str:
    if text(part, "kind") == "inlineReference":  # a link in the middle of a sentence
        target = member(part, "inlineReference")
        return text(part, "name") or text(target, "name") or text(target, "path").rpartition("/")[2]
    if text(part, "kind") not in _SPOKEN_PARTS:
        return ""
    return text(part, "value") or text(member(part, "content"), "value")

"""What the hooks would conclude about a made-up event. It stores nothing, and knows of no session."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from ..core import workspace
from ..core.errors import Misuse
from ..core.workspace import Workspace
from . import challenges, guard, outputs, shrinking
from .decisions import candidates
from .economy import originals, replacing

_FORMS = "{file, added}, {command, output, exit_code} or {prompt}"


def replay(place: Workspace, lines: Iterable[bytes]) -> Iterator[dict[str, Any]]:
    """An answer for each line, so that the two files line up. A bad line's says what is wrong with it."""
    for number, line in enumerate(lines, start=1):
        try:
            if line.strip():
                yield _answer(place, json.loads(line, strict=False))
        except (Misuse, ValueError, RecursionError) as error:
            yield {"error": f"line {number}: {error}"}


def _answer(place: Workspace, given: object) -> dict[str, Any]:
    if not isinstance(given, dict):
        raise Misuse(f"not an object. Write {_FORMS}.")
    if "added" in given:
        stores = [*([place.store_path] if place.is_set_up else []), workspace.personal_store_path()]
        found = guard.walked_into(stores, _text(given, "file"), "", _text(given, "added"))
        return {"traps": [each.trap.key or str(each.trap.id) for each in found]}
    if "output" in given or "command" in given:
        if type(given.get("exit_code")) not in (int, type(None)):
            raise Misuse("`exit_code` must be a whole number, or be left out.")
        command, output, exit_code = _text(given, "command"), _text(given, "output"), given.get("exit_code")
        reading = outputs.read(command, output, exit_code)
        shrunk = (
            shrinking.shrink(command, output, exit_code, reading) if shrinking.may_shrink(command) else None
        )
        shrunk = shrunk and replacing.with_the_way_back(shrunk, output, originals.name_of(output))
        return {"verdict": reading.verdict, "signature": reading.signature, "shrunk": shrunk}
    if "prompt" in given:
        challenge = challenges.classify(_text(given, "prompt"))
        decision = round(candidates.strongest(_text(given, "prompt")), 4)
        return {"challenge": challenge.kind if challenge else "none", "decision": decision}
    raise Misuse(f"nothing to replay. Write {_FORMS}.")


def _text(given: dict[str, object], name: str) -> str:
    value = given.get(name) or ""
    if not isinstance(value, str):
        raise Misuse(f"`{name}` must be a string.")
    return value

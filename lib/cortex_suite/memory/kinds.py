"""The kinds of entry, as data."""

from dataclasses import dataclass

from ..core.errors import Misuse
from ..core.ranking import did_you_mean


@dataclass(frozen=True)
class Kind:
    fields: tuple[str, ...] = ()  # its own text fields, in the order in which they are shown
    titled_by: str = ""  # the field that stands in for a missing title
    code_fields: tuple[str, ...] = ()  # those that name the code which the entry is about


KINDS = {
    "trap": Kind(("description", "wrong", "correct"), "description", ("wrong",)),
    "pattern": Kind(("name", "intent", "category"), "name", ("uses",)),
    "preference": Kind(),
    "rule": Kind(),
    "decision": Kind(("context", "decision", "reasoning", "alternatives", "consequences"), "decision"),
    "correction": Kind(("attempted", "reason", "fix"), "attempted"),
    "note": Kind(("topic",), "topic"),
    "wall": Kind(("claim", "provenance", "cheapest_test"), "claim"),
    "question": Kind(),
    "checkpoint": Kind(("objective", "next_action"), "objective"),
    "summary": Kind(),
    "turn": Kind(("speaker",)),
    "debt": Kind(),
    "plan": Kind(),
    "skill": Kind(("name", "trigger", "procedure"), "name"),
}
_OTHER_NAMES = {"anti-pattern": "trap", "anti_pattern": "trap", "adr": "decision", "annotation": "note"}

# Only active entries are served. The others stay, for history and undo.
STATUSES = ("active", "staged", "superseded", "retracted", "archived")


def kind_named(given: object) -> str:
    name = str(given or "").strip().lower()
    name = _OTHER_NAMES.get(name, name)
    if name not in KINDS:
        problem = f"No kind `{name[:40]}`.{did_you_mean(name, KINDS)}" if name else "`kind` is missing."
        raise Misuse(f"{problem} The kinds are {', '.join(KINDS)}.")
    return name

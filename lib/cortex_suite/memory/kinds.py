"""The kinds of entry, as data."""

from dataclasses import dataclass

from ..core.errors import Misuse
from ..core.ranking import did_you_mean


@dataclass(frozen=True)
class Kind:
    fields: tuple[str, ...] = ()  # its own text fields, in the order in which they are shown
    titled_by: str = ""  # the field that stands in for a missing title
    code_fields: tuple[str, ...] = ()  # those that name the code which the entry is about
    standings: tuple[str, ...] = ()  # its own states, kept in the field `standing`
    is_lesson: bool = True  # if not, it records a conversation: it is neither anchored nor shared


KINDS = {
    "trap": Kind(("description", "wrong", "correct"), "description", ("wrong",)),
    "pattern": Kind(("name", "intent", "category"), "name", ("uses",)),
    "preference": Kind(),
    "rule": Kind(),
    "decision": Kind(("context", "decision", "reasoning", "alternatives", "consequences"), "decision"),
    "correction": Kind(("attempted", "reason", "fix"), "attempted"),
    "note": Kind(("topic",), "topic"),
    "wall": Kind(
        ("claim", "provenance", "cheapest_test"), "claim", (), ("open", "holds", "moved", "retired")
    ),
    "question": Kind(is_lesson=False),
    "checkpoint": Kind(("objective", "next_action"), "objective", is_lesson=False),
    "session": Kind(is_lesson=False),
    "summary": Kind(is_lesson=False),
    "turn": Kind(("speaker",), is_lesson=False),
    "debt": Kind(standings=("open", "in_progress", "resolved")),
    "plan": Kind(standings=("draft", "ready", "executing", "completed", "failed"), is_lesson=False),
    "skill": Kind(("name", "trigger", "procedure"), "name"),
}
_OTHER_NAMES = {"anti-pattern": "trap", "anti_pattern": "trap", "adr": "decision", "annotation": "note"}
LESSONS = tuple(name for name, kind in KINDS.items() if kind.is_lesson)

DECIDING_KINDS = ("decision", "rule")  # those that may have contracts
WARNING_KINDS = ("trap", "correction")
SEARCHED_KINDS = tuple(name for name in KINDS if name != "session")
# The observation memory's types, and the kind that each is kept as. The field `type` tells them apart.
OBSERVATION_TYPES = {
    **dict.fromkeys(("manual", "tool_use", "bugfix", "config", "discovery", "learning", "passive"), "note"),
    **dict.fromkeys(("decision", "architecture"), "decision"),
    "pattern": "pattern",
    "session_summary": "summary",
}

# The sources of entries that are kept in files: a teammate's, the preferences, and governed documents.
TEAM, PREFS, GOVERNED = "team", "prefs.toml", "govern"
# The sources of decisions that nobody wrote down for us. They are never shared, and have no contracts.
OVERHEARD = ("conversation", "commit")

# Only active entries are served. The others stay, for history and undo.
STATUSES = ("active", "staged", "superseded", "retracted", "archived")


def kind_named(given: object) -> str:
    name = str(given or "").strip().lower()
    name = _OTHER_NAMES.get(name, name)
    if name not in KINDS:
        problem = f"No kind `{name[:40]}`.{did_you_mean(name, KINDS)}" if name else "`kind` is missing."
        raise Misuse(f"{problem} The kinds are {', '.join(KINDS)}.")
    return name


def kind_of_type(observation_type: str) -> str:
    return OBSERVATION_TYPES.get(observation_type, "note")

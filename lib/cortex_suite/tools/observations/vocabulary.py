"""The observation memory's words for our entries: its arguments, its fields and its topic keys."""

import re

from ...core import words
from ...core.budget import clip
from ...core.operations import Data, Param
from ...memory.entries import Entry
from ...memory.kinds import KINDS, OBSERVATION_TYPES, TEAM
from ...memory.knowledge import Knowledge
from ...memory.schema import FIRST_PERSONAL_ID
from ...memory.store import Where
from ..context import Context
from ..memory.serving import entry_data, one_line, served, warnings

OBSERVED_KINDS = tuple(name for name in KINDS if name not in ("session", "turn", "checkpoint"))
PREVIEW_CHARS = 300
MAX_KEY_CHARS = 120

OBSERVATION_ID = Param(type="integer", required=True)
PROJECT = Param()
SCOPE = Param(choices=("project", "personal"))
TYPE = Param(choices=tuple(OBSERVATION_TYPES))
REQUIRED = Param(required=True)
COUNT = Param(type="integer")
CONFIDENCE = Param(type="number", minimum=0, maximum=1)

# A key's family, with the types and then the words that put an observation in it.
_FAMILIES = {
    "architecture": (("architecture",), "architecture design adr"),
    "bug": (("bugfix",), "bug fix error crash panic regression"),
    "decision": (("decision",), "decision decide chose choose tradeoff"),
    "pattern": (("pattern",), "pattern convention naming guideline"),
    "config": (("config",), "config configuration setup environment"),
    "discovery": (("discovery",), "discovery discover found investigate"),
    "learning": (("learning",), "learning lesson"),
    "session": (("session_summary",), ""),
}


def topic_key_of(given: str) -> str:
    return "-".join(given.lower().split())[:MAX_KEY_CHARS]


def suggested_key(observation_type: str, text: str) -> str:
    terms = set(words.terms(text))
    by_type = (name for name, (types, _) in _FAMILIES.items() if observation_type in types)
    by_words = (name for name, (_, cues) in _FAMILIES.items() if terms.intersection(words.terms(cues)))
    family = next(by_type, None) or next(by_words, "topic")
    slug = "-".join(re.findall(r"[^\W_]+", text.lower())).removeprefix(f"{family}-")
    return f"{family}/{slug or 'general'}"[:MAX_KEY_CHARS].rstrip("-")


def observed(knowledge: Knowledge, project: str | None, observation_type: str | None = None) -> Where:
    return Where(
        OBSERVED_KINDS, knowledge.labels_of(project), types=(observation_type,) if observation_type else ()
    )


def as_observation(entry: Data) -> Data:
    """An entry's data, with the names that the observation memory gives to its fields."""
    own = [
        f"{name}: {entry[name]}"
        for name in KINDS[entry["kind"]].fields
        if entry.get(name, entry["title"]) != entry["title"]
    ]
    return entry | {
        "type": entry.get("type", entry["kind"]),
        "content": "\n".join(filter(None, [*own, entry["body"]])),
        "topic_key": entry["key"] or "",
        "session_id": entry["session"] or "",
        "scope": "personal" if entry["id"] >= FIRST_PERSONAL_ID else "project",
        "confidence": entry.get("confidence", 1),
    }


def observation(entry: Entry) -> Data:
    return as_observation(entry_data(entry))


def observations(context: Context, knowledge: Knowledge, entries: list[Entry]) -> list[Data]:
    """Checked against the code."""
    return [as_observation(each) for each in served(context, knowledge, entries)]


def title_line(row: Data) -> str:
    facts = [str(row["type"]), row["project"], row["created_at"][:10]]
    facts += [row[name] for name, usual in (("scope", "project"), ("status", "active")) if row[name] != usual]
    if row["source"] == TEAM:
        facts.append("team")
    return f"#{row['id']} ({one_line(', '.join(filter(None, facts)))}) {one_line(row['title'], 200)}"


def preview(row: Data) -> str:
    text = " ".join(row["content"].split())
    lines = [f"  {clip(text, PREVIEW_CHARS)}"] if text and text != row["title"] else []
    return "\n".join([title_line(row), *lines, *warnings(row)])

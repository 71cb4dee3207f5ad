"""Entries and code items in the one shape that CX-LINK gives a memory, and that shape as text."""

import os
import time
from datetime import datetime

from ...code.snapshot import Snapshot, Symbol
from ...core import environment, words
from ...core.budget import clip, fit
from ...core.operations import Data
from ...memory import importance
from ...memory.entries import Content, Entry
from ...memory.kinds import KINDS
from ...memory.knowledge import Knowledge
from ...memory.secrets import masked
from .. import describe
from ..context import Context
from ..memory.serving import QUOTED, one_line, served, warnings
from .protocol import milliseconds

CODE, TURN = "code_entity", "chat_turn"
CHUNK_CHARS = 1400
_KINDS = {
    **dict.fromkeys(("trap", "pattern", "correction", "skill", "rule", "preference"), "procedural"),
    **dict.fromkeys(("question", "checkpoint", "session", "summary"), "episodic"),
    "turn": TURN,
    "plan": "refactor_plan",
}
# A lesson was written to be read later, so at its least it counts for more than code or talk.
_LEAST_OF_A_LESSON, _OF_CODE, _OF_TALK, _OF_A_TEST = 0.5, 0.4, 0.3, 0.1
_DOUBTED = 0.5  # the confidence in an entry that comes with a warning
_HALF_LIFE_SECONDS = 180 * 86400


def preview_chars() -> int:
    return environment.integer("CORTEXA_MEM_COPILOT_PREVIEW_CHARS", 280)


def memory_of(entry: Entry) -> Data:
    """The fields that depend on nothing but the entry."""
    content = entry.content
    text = _content_text(content)
    return {
        "id": str(entry.id),
        "logicalId": entry.uid,
        "kind": _KINDS.get(content.kind, "semantic"),
        "entryKind": content.kind,
        "sourceType": "chat" if content.kind == "turn" else "manual",
        "title": content.heading,
        "summary": describe.summary(text),
        "content": text,
        "copilotContent": one_line(text, preview_chars()),
        "tags": content.tags,
        "sourceRef": content.fields.get("transcript") or entry.head.source,
        "speaker": content.fields.get("speaker"),
        "status": content.status,
        "branch": entry.head.branch,
        "createdAt": milliseconds(entry.created_at),
        "updatedAt": milliseconds(entry.head.recorded_at),
    }


def preview_about(text: str, terms: set[str]) -> str:
    """From the line that has most of these terms. A long turn's first words are seldom why it matched."""
    lines, limit = text.splitlines(), preview_chars()
    fits = [len(terms.intersection(words.terms(line))) for line in lines]
    start = fits.index(max(fits)) if len(text) > limit else 0
    return one_line("… " * bool(start) + " ".join(lines[start:]), limit)


def _content_text(content: Content) -> str:
    own = {name: content.fields.get(name) for name in KINDS[content.kind].fields if name != "speaker"}
    lines = [f"{name}: {text}" for name, text in own.items() if text and text != content.heading]
    return "\n".join([*lines, content.body]).strip() or content.heading


def of_entries(context: Context, knowledge: Knowledge, entries: list[Entry]) -> list[Data]:
    results = []
    for entry, row in zip(entries, served(context, knowledge, entries), strict=True):
        doubts = warnings(row)
        results.append(
            memory_of(entry)
            | {
                "importance": _importance(knowledge, entry),
                "confidence": _DOUBTED if doubts else 1.0,
                "recency": _recency(datetime.fromisoformat(entry.head.written_at).timestamp()),
                "warnings": doubts,
            }
        )
    return results


def _importance(knowledge: Knowledge, entry: Entry) -> float:
    if not KINDS[entry.content.kind].is_lesson:
        return _OF_TALK
    earned = importance.score(knowledge, entry.id) / importance.MAX_SCORE
    return round(_LEAST_OF_A_LESSON + (1 - _LEAST_OF_A_LESSON) * earned, 4)


def of_item(snapshot: Snapshot, symbol: Symbol, limit: int = CHUNK_CHARS) -> Data:
    """Its text is read from the file now, and never stored."""
    file = symbol.file
    source = clip(masked("\n".join(snapshot.lines_of(file)[symbol.first_line - 1 : symbol.last_line])), limit)
    summary = describe.summary(masked(symbol.doc))
    preview = " — ".join(filter(None, [masked(symbol.signature), summary])) or source
    try:
        changed_at = os.path.getmtime(os.path.join(snapshot.workspace.root, file.path))
    except OSError:  # it has vanished since the refresh
        changed_at = 0
    return {
        "id": item_id(symbol),
        "logicalId": item_id(symbol),
        "kind": CODE,
        "entryKind": symbol.kind,
        "sourceType": "code",
        "title": symbol.qualified,
        "summary": summary or f"{symbol.kind} {symbol.qualified}",
        "content": source,
        "copilotContent": one_line(preview, preview_chars()),
        "tags": [file.language, *["test"] * symbol.is_test],
        "sourceRef": symbol.place,
        "importance": _OF_A_TEST if symbol.is_test else _OF_CODE,
        "confidence": 1.0,
        "recency": _recency(changed_at),
        "warnings": [],
    }


def item_id(symbol: Symbol) -> str:
    """As get_source takes it."""
    return f"{symbol.file.path}:{symbol.qualified}"


def _recency(moment: float) -> float:
    return round(float(0.5 ** (max(0, time.time() - moment) / _HALF_LIFE_SECONDS)), 4)


def result_text(result: Data, text: str) -> str:
    """With this much of what it says, indented so that no line of it can pass for one of ours."""
    title = one_line(result["title"])
    if result["kind"] == CODE:
        text = f"{result['sourceRef']} {result['entryKind']} {title}\n{text}"
    else:
        day = time.strftime("%Y-%m-%d", time.gmtime(result["createdAt"] / 1000))
        state = "" if result["status"] == "active" else result["status"]
        origin = one_line(", ".join(filter(None, [state, result["speaker"] or result["sourceRef"], day])))
        if result["kind"] != TURN and not " ".join(text.split()).startswith(title.removesuffix("…")):
            text = f"{title}\n{text}"
        text = f"#{result['id']} {result['entryKind']} ({origin}): {text}"
    return "\n".join(["\n  ".join(text.splitlines()), *result["warnings"]])


def render_results(data: Data, room: int) -> str:
    if not data["results"]:
        return "Nothing matches. Try other words, or a name from the code."
    texts = [result_text(each, each["copilotContent"]) for each in data["results"]]
    return fit([QUOTED, *texts], room, "results", "lower topK")

"""Candidates become entries. One that is noise is hidden, and none has the force of a contract."""

import re
from collections.abc import Iterable, Mapping

from ...memory import intake
from ...memory.curation import likeness
from ...memory.entries import Content, Entry, Revision, derived_uid, new_uid
from ...memory.kinds import OVERHEARD
from ...memory.knowledge import restate, supersede
from ...memory.store import Store, Where
from . import candidates, gate, subjects
from .candidates import Candidate

GATE = "gate"  # the reason of a revision whose status is the gate's verdict
_REVERSAL_COSINE = 0.15
# What a sentence turns away from.
_GIVEN_UP = re.compile(
    r"(?i)\b(?:instead of|rather than|(?:switch\w*|mov\w+|migrat\w+)(?: away)? (?:from|off)"
    r"|no longer(?: use)?|no more|stop using|dropping|drop|replac\w+)"
    r"\s+(?:the |our |using )?([\w.+#-]{2,40})"
)


def record(store: Store, found: Iterable[tuple[Candidate, Mapping[str, object]]], source: str) -> list[Entry]:
    """Inside a write. Each comes with where and when it was said. A repeat is not recorded again."""
    change, recorded = new_uid(), []
    for candidate, origin in found:
        uid = derived_uid("decision", candidate.text.casefold().split())
        if store.has_had(uid):
            continue
        said: dict[str, object] = {"kind": "decision", "decision": candidate.text, "gate": candidate.score}
        said["status"] = "archived" if candidate.is_noise else "active"
        said["is_ban"] = bool({"cue:ban", "word:never"} & gate.features(candidate.text)) or None
        said |= origin
        at = str(said.pop("at"))
        revision = Revision(Content.of(said), change=change, source=source, reason=GATE, written_at=at)
        recorded.append(entry := store.revise(uid, revision))
        if not candidate.is_noise:
            _supersede_reversed(store, entry, source)
    intake.anchor_later(store, [each for each in recorded if each.content.status == "active"])
    return recorded


def _supersede_reversed(store: Store, later: Entry, source: str) -> None:
    """Only a decision that was overheard too, and that chose what this one gives up."""
    given_up = _given_up(later.content.heading)
    for cosine, earlier in likeness.nearest(store, later.content, later.uid) if given_up else ():
        chosen = subjects.of(earlier.content.heading) - _given_up(earlier.content.heading)
        is_replaceable = earlier.head.source in OVERHEARD and earlier.head.written_at < later.head.written_at
        if (
            is_replaceable
            and cosine >= _REVERSAL_COSINE
            and given_up & chosen
            and not earlier.content.fields.get("is_ban")
        ):
            supersede(store, earlier, later, source)


def _given_up(text: str) -> set[str]:
    return {word for phrase in _GIVEN_UP.findall(text) for word in subjects.of(phrase)}


def score_anew(store: Store) -> int:
    """Inside a write: what a person has ruled on stays. Returns how many verdicts changed."""
    changed, change = 0, new_uid()
    for entry in store.entries(Where(("decision",), statuses=("active", "archived"), sources=OVERHEARD)):
        candidate = candidates.scored(entry.content.heading)
        verdict = {"gate": candidate.score, "status": "archived" if candidate.is_noise else "active"}
        if entry.head.reason == GATE and entry.content.changed(verdict) != entry.content:
            restate(store, entry, entry.head.source, GATE, change, **verdict)
            changed += 1
    return changed

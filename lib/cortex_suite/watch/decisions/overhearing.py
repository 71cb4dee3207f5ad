"""At a stop: the decisions in what was said since the last one, and the edits that carry them out."""

import os
import re

from ...hosts.event import ASKED, CALLED, SAID, Row
from .. import hearsay
from ..visit import Visit
from . import candidates
from .candidates import Candidate

ARC = "arc:"  # and an entry's uid, as a key of `state`: the files that were edited for it, and when
_EDIT_CALL = r"(?i)(?:(?>\w*?(?:edit|replace))\w*+|write\w*+|create_file|apply_patch) "
_EDITED_FILE = (
    r'"(?:file_path|filePath|path|notebook_path)": "([^"]+)"|\*\*\* (?:Add|Update) File: ([^\\\n"]+)'
)
_MOST_EDITS, _EDIT_CHARS, _FILES_OF_AN_ARC = 200, 20_000, 50


class Overheard:
    def __init__(self) -> None:
        self.said: list[tuple[Candidate, str, str]] = []  # with who said it, and when
        self.edits: list[tuple[str, str]] = []  # the call, and when

    def add(self, rows: list[Row], transcript: str, offset: int) -> None:
        is_a_subagents = "subagents" in transcript.split(os.sep)
        for row in rows:
            if row.kind == ASKED and not is_a_subagents:  # a subagent's prompts are not the user's
                self.said += [(each, "user", row.at) for each in candidates.in_prompt(row.text)]
            elif row.kind == SAID and not is_a_subagents:
                self.said += [
                    (each, "agent", row.at)
                    for each in candidates.in_reply(row.text)
                    if not hearsay.was_shown(each.text, transcript, offset)
                ]
            elif row.kind == CALLED and re.match(_EDIT_CALL, row.text):
                self.edits = [*self.edits[-_MOST_EDITS:], (row.text[:_EDIT_CHARS], row.at)]


def commit(visit: Visit, heard: Overheard) -> None:
    has_decided = f"decided:{visit.event.session}"
    if not (heard.said or (heard.edits and visit.activity.mark(has_decided))):
        return
    from ...memory.entries import time_or_now
    from ...memory.store import Where
    from . import recording, subjects

    session = visit.event.session
    found = [
        (each, {"decided_by": who, "session": session, "at": time_or_now(at)}) for each, who, at in heard.said
    ]
    with visit.knowledge() as knowledge, knowledge.writing(store := knowledge.store()):
        recording.record(store, found, "conversation")
        decisions = store.entries(Where(("decision",), sessions=(session,)))
        for decision in decisions:
            subject, arc = subjects.of(decision.content.heading), store.state(ARC + decision.uid, {})
            later = ((call, time_or_now(at)) for call, at in heard.edits)
            bound = {
                visit.relative(whole or patched): at
                for call, at in later
                if at >= decision.head.written_at and subjects.is_named_in(subject, call.replace("\\n", " "))
                for whole, patched in re.findall(_EDITED_FILE, call)
            }
            if bound.keys() - arc.keys() and len(arc) < _FILES_OF_AN_ARC:
                store.set_state(ARC + decision.uid, bound | arc)
    visit.activity.set_mark(has_decided, len(decisions))

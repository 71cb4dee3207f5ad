"""At a stop, reads what the transcripts have gained. With nothing to record, the store is not opened."""

import os
import sqlite3
from contextlib import suppress

from ..core import switches
from ..hosts import transcripts
from ..hosts.event import SAID, Row
from .decisions import overhearing
from .visit import CAPTURED, Visit

CURSOR = "transcript:"  # and a path, as the name of a mark


def at_stop(visit: Visit) -> None:
    if not (visit.may_record and visit.has_store()):
        return
    event, activity = visit.event, visit.activity
    cursors, marked = {}, list[tuple[str, int, Row]]()
    heard = overhearing.Overheard() if switches.is_on(visit.place, "decisions") else None
    for path in filter(os.path.isfile, event.transcripts):
        cursors[path], rows = marked_rows(path, activity.mark(CURSOR + path), heard)
        marked += [(path, start, row) for start, row in rows]
    if has_marker(event.last_message) and all(
        row.text.strip() != event.last_message.strip() for *_, row in marked
    ):
        marked.append((*next(iter(cursors.items()), ("", 0)), Row(SAID, event.last_message)))
    if marked:
        _commit(visit, marked)
    if heard:
        overhearing.commit(visit, heard)
    # Only now: if the store was locked, the next stop reads the same rows again.
    for path, end in cursors.items():
        activity.set_mark(CURSOR + path, end)
    _settle_backlog(visit)
    activity.age_out()


def has_marker(text: str) -> bool:
    return "[cortex-" in text.lower()


def marked_rows(
    path: str, start: int = 0, heard: overhearing.Overheard | None = None
) -> tuple[int, list[tuple[int, Row]]]:
    """Where the last whole line ends, and each reply with a marker in it, after where its line starts."""
    if start and not _starts_a_line(path, start):  # the file was cut or written anew
        start = 0
    found = []
    for end, rows in transcripts.read(path, start):
        found += [(start, row) for row in rows if row.kind == SAID and has_marker(row.text)]
        start = end
        if heard:
            heard.add(rows, is_a_subagents="subagents" in path.split(os.sep))
    return start, found


def _starts_a_line(path: str, offset: int) -> bool:
    with open(path, "rb") as file:
        file.seek(offset - 1)
        return file.read(1) == b"\n"


def _commit(visit: Visit, marked: list[tuple[str, int, Row]]) -> None:
    from . import capture

    offers = [
        capture.doubted_if_fed(offer, path, start) if path else offer
        for path, start, row in marked
        for offer in capture.offers_in(row.text, "marker", visit.event.session, row.at)
    ]
    if not offers:
        return
    with visit.knowledge() as knowledge:
        outcomes = capture.commit(knowledge, offers, visit.activity)
        with suppress(sqlite3.DatabaseError):  # the next answer anchors them anyway
            capture.anchor_for_now(knowledge, [e.entry for e in outcomes if e.entry and e.what != "known"])
    for offer, outcome in zip(offers, outcomes, strict=True):
        is_repeat = outcome.what == "known" or visit.activity.mark(offer.uid)
        if not is_repeat:
            visit.activity.set_mark(offer.uid, 1)
            entry, older = (each and each.id for each in (outcome.entry, outcome.paired_with))
            visit.record(CAPTURED, outcome.what, entry=entry, paired_with=older, reason=outcome.reason)


def _settle_backlog(visit: Visit) -> None:
    """What earlier hooks of the session saw, and left for one that may write to the store."""
    from . import observer, questions

    questions.open_waiting(visit)
    if visit.activity.happenings(observer.RETURNED, session=visit.event.session):
        from . import capture

        with visit.knowledge() as knowledge:
            capture.dispute_returned(knowledge, visit.activity, visit.event.session)

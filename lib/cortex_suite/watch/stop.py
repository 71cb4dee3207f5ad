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
_OWED = "owed:"  # and a path: it holds something that is not in the store yet


def at_stop(visit: Visit) -> None:
    if not (visit.may_record and visit.has_store()):
        return
    event, activity = visit.event, visit.activity
    cursors, marked = {}, list[tuple[str, int, Row]]()
    heard = overhearing.Overheard() if switches.is_on(visit.place, "decisions") else None
    owed = [path for path, (is_owed, _) in activity.marks(_OWED).items() if is_owed]
    for path in filter(os.path.isfile, dict.fromkeys([*event.transcripts, *owed])):
        cursors[path], rows = marked_rows(path, activity.mark(CURSOR + path), heard)
        marked += [(path, start, row) for start, row in rows]
    if has_marker(event.last_message) and all(
        row.text.strip() != event.last_message.strip() for *_, row in marked
    ):
        marked.append((*next(iter(cursors.items()), ("", 0)), Row(SAID, event.last_message)))
    try:
        if marked:
            _commit(visit, marked)
        if heard:
            overhearing.commit(visit, heard)
    except Exception:
        # As when the store is locked. The next stop reads the same rows again, even in another session.
        for path in cursors:
            activity.set_mark(_OWED + path, 1)
        raise
    for path, end in cursors.items():
        activity.set_mark(CURSOR + path, end)
    for path in owed:
        activity.set_mark(_OWED + path, 0)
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
        if heard:
            heard.add(rows, path, start)
        start = end
    return start, found


def _starts_a_line(path: str, offset: int) -> bool:
    with open(path, "rb") as file:
        file.seek(offset - 1)
        return file.read(1) == b"\n"


def _commit(visit: Visit, marked: list[tuple[str, int, Row]]) -> None:
    from . import capture

    def session_of(path: str) -> str:
        is_owed = path and path not in visit.event.transcripts
        return transcripts.session_of(path) if is_owed else visit.event.session

    offers = [
        capture.doubted_if_fed(offer, path, start)
        for path, start, row in marked
        for offer in capture.offers_in(row.text, "marker", session_of(path), row.at)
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
            visit.record(
                CAPTURED,
                outcome.what,
                entry=entry,
                paired_with=older,
                reason=outcome.reason,
                title=outcome.title,
            )


def _settle_backlog(visit: Visit) -> None:
    """What earlier hooks of the session saw, and left for one that may write to the store."""
    from . import observer, questions

    questions.open_waiting(visit)
    if visit.activity.happenings(observer.RETURNED, session=visit.event.session):
        from . import capture

        with visit.knowledge() as knowledge:
            capture.dispute_returned(knowledge, visit.activity, visit.event.session)

"""At a prompt: a challenge becomes an open question, and the agent hears what became of its markers."""

import sqlite3

from ..core.budget import clip
from ..core.errors import Failure
from .push import Push, quoted
from .visit import CAPTURED, Visit

CHALLENGED = "challenge"  # kinds of happening, whose subject is limit or dispute
_WAITING = "waiting_question"  # one that found the store locked
_EXCERPT_CHARS = 400
_WALLS = 3
_ADVICE = {
    "dispute": "The user disputes something that you said. Check it before you agree or insist.",
    "limit": "The user doubts a limit. Test it before you defend it or give way: whose limit is it, what is "
    "measured and what only assumed, and what is the cheapest test? Record the result as a wall.",
}


def note_prompt(visit: Visit) -> None:
    from . import challenges

    if challenge := challenges.classify(visit.event.prompt):
        note_challenge(visit, challenge.kind, challenge.cue)
    if visit.may_record:
        _report_on_markers(visit)


def note_challenge(visit: Visit, kind: str, cue: str) -> None:
    if not (visit.may_record and visit.has_store()):
        return
    from ..memory.entries import derived_uid
    from ..memory.secrets import masked

    event = visit.event
    excerpt = clip(" ".join(masked(event.prompt[: 20 * _EXCERPT_CHARS]).split()), _EXCERPT_CHARS)
    question = {
        "kind": "question",
        "body": excerpt,
        "session": event.session,
        "challenge": kind,
        "cue": masked(cue),
    }
    uid = derived_uid("question", event.session, excerpt)
    if visit.activity.is_echo(uid):
        return
    visit.record(CHALLENGED, kind)
    lines = [f"[cortex] {_ADVICE[kind]}"]
    try:
        number, walls = _open(visit, uid, question)
        lines += [f"Then settle it: resolve_challenge(id: {number}, verdict, subject, evidence).", *walls]
    except (sqlite3.OperationalError, Failure):
        visit.record(_WAITING, uid, **question)
    visit.offer("challenge", [Push(uid, "\n".join(lines))])


def open_waiting(visit: Visit) -> None:
    for waiting in visit.activity.happenings(_WAITING):
        _open(visit, waiting.subject, waiting.data)
        visit.activity.drop(waiting)


def _open(visit: Visit, uid: str, question: dict[str, str]) -> tuple[int, list[str]]:
    """The question's id, and lines on the walls that it may be about."""
    from ..memory.entries import Content, Revision
    from ..memory.search import Query, search
    from ..memory.store import Where
    from ..memory.walls import standing_of

    with visit.knowledge() as knowledge:
        store = knowledge.store()
        with store.writing():
            entry = store.with_uid(uid) or store.revise(
                uid, Revision(Content.of(dict(question)), source="challenge")
            )
        query = Query(question["body"], Where(("wall",)), _WALLS, "direct")
        walls = [
            hit.entry for hit in search(knowledge.stores(), query).hits if question["challenge"] == "limit"
        ]
    lines = [
        quoted(f"wall #{e.id} ({standing_of(e.content)}): {' '.join(e.content.heading.split())}", 200)
        for e in walls
    ]
    return entry.id, ["Walls on record:", *lines] if lines else []


def _report_on_markers(visit: Visit) -> None:
    """A marker is committed after its reply has ended, so this is the first chance to say what is amiss."""
    pushes = []
    for each in visit.activity.happenings(CAPTURED, session=visit.event.session):
        entry, older = each.data["entry"], each.data["paired_with"]
        if visit.activity.mark(f"reported:{each.number}"):
            continue
        if each.subject == "refused":
            lines = [quoted(each.data[name], _EXCERPT_CHARS) for name in ("title", "reason")]
            advice = "\n".join(["A marker of yours was not recorded:", *lines])
            pushes.append(Push(str(each.number), f"[cortex] {advice}"))
        elif each.subject == "restated":
            advice = f"Your marker replaced what #{entry} said. If both hold, give the other its own title."
            pushes.append(Push(str(each.number), f"[cortex] {advice}"))
        elif each.subject == "staged" and older:
            advice = f"Your #{entry} differs from #{older}, which stands until the user reviews it."
            pushes.append(Push(str(each.number), f"[cortex] {advice}"))
        elif older:
            advice = f"Compare them, then call resolve_pair(new_id: {entry}, old_id: {older}, verdict)."
            pushes.append(Push(str(each.number), f"[cortex] Your #{entry} is much like #{older}. {advice}"))
    for push in visit.offer("marker", pushes, at_most=2):
        visit.activity.set_mark(f"reported:{push.subject}", 1)

"""One payload in, a few short pushes out. Each mechanism is imported only by the event that needs it."""

import json
import os
from codecs import BOM_UTF8
from collections.abc import Callable, Iterator

from .. import hosts
from ..core import git, switches, workspace
from ..core.workspace import Workspace
from ..hosts.event import COMMAND, EDIT, OUR_TOOL, PROMPT, READ, SESSION_START, STOP, Event
from .push import Push
from .visit import HAS_FAILED, Visit

HEARTBEAT = "heard:"  # and a kind of event, as the name of a mark
CONFIRMED = "confirmed"  # a kind of happening: an edit that was warned of beforehand has been made
_EDITED = "edited:"  # a session and a file, as the name of a mark
_MOST_FILES = 20  # of one patch
_SURELY_SHORT_CHARS = 2000
_LONG_CONVERSATION_BYTES = 2 << 20


def respond(payload: bytes, *, everywhere: bool, host: str = "", event_name: str = "") -> str:
    """The host's reply, or "" for silence. `everywhere`: the servers are there in any folder."""
    try:
        given = json.loads(payload.removeprefix(BOM_UTF8).decode(errors="replace"), strict=False)
    except (ValueError, RecursionError):  # cut short or garbled by its sender, which is no fault of ours
        return ""
    event = hosts.event_of(given, host, event_name)
    if event is None:
        return ""
    if event.kind == OUR_TOOL:
        from ..hosts import claude_code

        worktree = _worktree_entered(event)
        return claude_code.with_argument(event, "worktree", worktree) if worktree else ""
    place = _workspace_of(event)
    if not (place.is_set_up or everywhere) and event.kind == SESSION_START:
        return ""
    visit = handle(place, event, given if place.is_set_up or everywhere else None)
    text = "\n".join(visit.said)
    if visit.result:
        return hosts.named(event.host).replaced(event, given, visit.result, text)
    return hosts.reply(event, text) if text else ""


def handle(place: Workspace, event: Event, payload: dict[str, object] | None = None) -> Visit:
    """A fault in one mechanism is logged, and the others still run. Only a payload's result is replaced."""
    for change in event.changes:
        change.file = os.path.join(event.cwd, change.file)
    visit = Visit(place, event, payload)
    for mechanism in (_note_event, _take_in_pulled, _brief, *_MECHANISMS[event.kind]):
        try:
            mechanism(visit)
        except Exception as error:
            from .faults import log

            log(error)
    visit.activity.close()
    return visit


def _worktree_entered(event: Event) -> str | None:
    """The worktree that the agent is in, if it belongs to the repository where the servers were started."""
    here, started = (
        git.top_level(os.path.realpath(each))
        for each in (event.cwd, os.environ.get("CLAUDE_PROJECT_DIR") or event.cwd)
    )
    if not (here and started) or git.common_directory(here) == git.own_directory(here):
        return None
    return here if git.common_directory(here) == git.common_directory(started) else None


def _workspace_of(event: Event) -> Workspace:
    """That of the file, since the agent's shell may be anywhere; else that of the shell."""
    cwd, file = event.cwd or ".", event.changes[0].file if event.changes else event.file
    of_file = workspace.find(os.path.dirname(os.path.join(cwd, file)))
    return of_file if of_file.is_set_up or not file else workspace.find(cwd)


def _note_event(visit: Visit) -> None:
    if visit.event.forgot:
        visit.activity.forget(visit.event)
    if visit.may_record:
        visit.activity.count(HEARTBEAT + visit.event.kind)


def _take_in_pulled(visit: Visit) -> None:
    """A teammate's trap must guard the next edit, even if no tool was called since the pull."""
    folder = os.path.join(visit.place.folder, "shared")
    if visit.may_record and visit.has_store():
        # git replaces a file to change it, which moves the folder's time.
        changed_at = os.stat(folder).st_mtime_ns if os.path.isdir(folder) else 0
        if visit.activity.mark(folder) != changed_at:
            from ..memory import sharing

            with visit.knowledge() as knowledge:
                sharing.take_in(knowledge)
            visit.activity.set_mark(folder, changed_at)


def _brief(visit: Visit) -> None:
    """At a start, and after a compaction. Some hosts tell of that only beforehand, when no reply is heard."""
    event, activity = visit.event, visit.activity
    is_due = f"brief_due:{event.session}:{event.agent}"
    if event.kind == STOP:
        if event.forgot and visit.may_record:
            activity.set_mark(is_due, 1)
    elif event.kind == SESSION_START or (visit.may_record and activity.mark(is_due)):
        from . import briefing

        if visit.may_record:
            activity.set_mark(is_due, 0)
        briefing.brief(visit)


def _remind(visit: Visit) -> None:
    from . import reminders

    reminders.remind(visit)


def _question(visit: Visit) -> None:
    from . import questions

    questions.note_prompt(visit)


def _guard(visit: Visit) -> None:
    from . import guard

    event = visit.event
    found = [
        push
        for change in event.changes[:_MOST_FILES]
        for push in guard.pushes(
            visit.stores, change, visit.relative(change.file), is_pending=event.is_pending
        )
    ]
    if not visit.offer("guard", found) and found and event.id and not event.is_pending:
        visit.record(CONFIRMED, event.id)


def _check_contracts(visit: Visit) -> None:
    from . import contracts

    found = [
        push
        for change in visit.event.changes[:_MOST_FILES]
        for push in contracts.pushes(
            visit.place, visit.stores, change, visit.relative(change.file), is_pending=visit.event.is_pending
        )
    ]
    visit.offer("contract", found, at_most=2)


def _find_breakage(visit: Visit) -> None:
    changes = [
        each for each in visit.event.changes[:_MOST_FILES] if each.before and not visit.event.is_pending
    ]
    for change in changes:
        from . import breakage

        if visit.offer("breakage", breakage.pushes(visit.place, change, change.file, _edited_lately(visit))):
            break


def _edited_lately(visit: Visit) -> Iterator[str]:
    """Where something that an edit takes away may have been put. It is read only if the edit is parsed."""
    yield from (change.file for change in visit.event.changes)
    marks = visit.activity.marks(f"{_EDITED}{visit.event.session}:")
    yield from sorted(marks, key=lambda file: -marks[file][1])[:_MOST_FILES]


def _watch_dependencies(visit: Visit) -> None:
    from . import dependencies

    event = visit.event
    if event.kind == COMMAND:
        moves = dependencies.moved_by_command(event.command, event.output)
    else:
        made = () if event.is_pending else event.changes
        moves = [move for change in made for move in dependencies.moved_by_edit(change)]
    if moves:
        visit.offer("wall", dependencies.pushes(visit.stores, moves), at_most=2)


def _observe(visit: Visit) -> None:
    from . import observer

    observer.observe(visit)


def _note_edit(visit: Visit) -> None:
    if not visit.may_record or visit.event.is_pending:
        return
    for change in visit.event.changes[:_MOST_FILES]:
        visit.activity.count(f"{_EDITED}{visit.event.session}:{change.file}")
    if visit.activity.mark(HAS_FAILED + visit.event.session):  # then it may be what turns a check green
        from . import observer

        observer.note_edit(visit)


def _shrink(visit: Visit) -> None:
    if len(visit.event.output) > _SURELY_SHORT_CHARS:
        from .economy import replacing

        replacing.suggest_relay(visit)
        visit.result = replacing.replacement(visit, visit.payload) if visit.payload else None


def _nudge(visit: Visit) -> None:
    """Once in a conversation, however often it is compacted."""
    transcript, nudged = (visit.payload or {}).get("transcript_path"), f"nudged:{visit.event.session}"
    is_long = (
        isinstance(transcript, str)
        and os.path.isfile(transcript)
        and os.path.getsize(transcript) > _LONG_CONVERSATION_BYTES
    )
    if (
        is_long
        and visit.may_record
        and not visit.activity.mark(nudged)
        and switches.is_on(visit.place, "shrink")
    ):
        visit.activity.set_mark(nudged, 1)
        advice = "Keep replies brief, read items and ranges rather than whole files, and set_checkpoint."
        visit.offer("nudge", [Push("", f"[cortex] This conversation is long. {advice}")])


def _capture(visit: Visit) -> None:
    from . import stop

    stop.at_stop(visit)


_MECHANISMS: dict[str, tuple[Callable[[Visit], None], ...]] = {
    SESSION_START: (),
    PROMPT: (_question, _remind, _nudge),
    READ: (_remind,),
    EDIT: (_guard, _check_contracts, _find_breakage, _watch_dependencies, _note_edit),
    COMMAND: (_observe, _watch_dependencies, _shrink),
    STOP: (_capture,),
}

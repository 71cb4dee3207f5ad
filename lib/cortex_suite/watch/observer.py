"""The observer: records each build and test verdict, and answers a failure that has been seen before."""

import re
from itertools import pairwise
from zlib import crc32

from ..core.budget import clip
from .activity import Activity, Happening
from .push import Push, quoted
from .visit import HAS_FAILED, PUSHED, Visit

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..memory.glance import Glance

# Kinds of happening, each with its subject.
RUN = "run"  # a check, such as `pytest`
FAILED = "failed"  # a signature
FIXED = "fixed"  # a signature, whose check has passed since
EDITED = "edited"  # a file, while a check of the session was failing
RETURNED = "returned"  # the id of a trap whose failure came back after the agent was told of it

RECURRING_SESSIONS = 3
_FAULTS = 5  # of one run, that are recorded and looked up
_TRIES_AFTER_A_WARNING = 2
_COMMAND_CHARS, _MESSAGE_CHARS, _MOST_NAMES, _MOST_FILES = 200, 300, 60, 5
_QUOTED_WORDS = 5  # in a row, for a trap to be quoting a message
_DESCRIBING_WORDS = 3  # of a message, and half of them at least, for a trap to be describing it
_GENERIC_ENDINGS = ("Error", "Exception", "Warning")
_WORDS_OF_ANY_FAILURE = "cannot fail failure expected got found invalid missing must take given argument"
# How the tools say that a name was never defined or imported.
_NO_SUCH_NAME = (
    r"(?i)not defined|undefined(?::| name| variable| reference| function| local variable)"
    r"|undeclared|was not declared|uninitialized constant|cannot import name|no module named"
    r"|cannot find (?:name|symbol|value|function|type|module)|does not exist in the current context"
    r"|no exported member|unresolved (?:import|reference|external)"
)
_ABOUT_A_MISSING_NAME = (
    r"(?i)\b(?:import|export|(?:un)?defin|(?:un)?declar|renamed|removed|moved|install|NameError|ReferenceError)"
    r"|not exist|no longer|there is no"
)


def observe(visit: Visit) -> None:
    from . import outputs

    event = visit.event
    reading = outputs.read(event.command, event.output, event.exit_code)
    if reading.verdict == "none" or (reading.verdict == "pass" and event.is_unfinished):
        return
    from ..memory.secrets import masked

    # The fault that stands for the failure goes first.
    faults = sorted(reading.faults, key=lambda fault: fault.signature != reading.signature)[:_FAULTS]
    signatures = {masked(fault.signature): clip(masked(fault.message), _MESSAGE_CHARS) for fault in faults}
    identity = crc32(
        f"{event.id}\0{event.command}\0{reading.verdict}{reading.signature}".encode("utf-8", "replace")
    )
    if visit.may_record and not visit.activity.is_echo(f"{event.session}:{event.agent}:{identity}"):
        command = clip(masked(event.command), _COMMAND_CHARS)
        if reading.verdict == "pass":
            _note_fixes(visit, reading.check)
        else:
            visit.activity.set_mark(HAS_FAILED + event.session, 1)
        visit.record(RUN, reading.check, verdict=reading.verdict, command=command)
        for signature, message in signatures.items():
            visit.record(FAILED, signature, check=reading.check, message=message)
    if signatures:
        _answer(visit, signatures, [fault.alias for fault in faults if fault.alias])


def note_edit(visit: Visit) -> None:
    event = visit.event
    verdicts = {
        run.subject: run.data["verdict"] for run in visit.activity.happenings(RUN, session=event.session)
    }
    if "fail" in verdicts.values():
        from ..memory.secrets import masked

        for change in event.changes:
            kept = set(change.before.splitlines())
            added = masked("\n".join(line for line in change.after.splitlines() if line not in kept)[:20_000])
            visit.record(EDITED, visit.relative(change.file), names=sorted(identifiers(added))[:_MOST_NAMES])


def identifiers(text: str) -> set[str]:
    """The names in a text that are somebody's own. Those of kinds of error are everybody's."""
    from ..core.names import COMMON_NAMES, is_compound, plain

    names = {name for name in re.findall(r"[^\W\d]\w{3,80}", text) if is_compound(name)}
    return {name for name in names if plain(name) not in COMMON_NAMES and not name.endswith(_GENERIC_ENDINGS)}


def _covers(check: str, other: str) -> bool:
    """One command can run several."""
    return set(check.split(" + ")).issuperset(other.split(" + "))


def _note_fixes(visit: Visit, check: str) -> None:
    session, activity = visit.event.session, visit.activity
    failures = [
        each for each in activity.happenings(FAILED, session=session) if _covers(check, each.data["check"])
    ]
    passes = [run for run in activity.happenings(RUN, session=session) if run.data["verdict"] == "pass"]
    failures = [
        failure
        for failure in failures
        if not any(
            run.number > failure.number and _covers(run.subject, failure.data["check"]) for run in passes
        )
    ]
    edits = activity.happenings(EDITED, session=session) if failures else []
    for failure in {each.subject: each for each in failures}.values():  # the last of each
        since = [edit for edit in edits if edit.number > failure.number]
        if since:  # a pass with no edit is luck, or a run of other tests
            files = list(dict.fromkeys(edit.subject for edit in since))
            names = sorted({name for edit in since for name in edit.data["names"]})[:_MOST_NAMES]
            visit.record(FIXED, failure.subject, files=files, names=names, message=failure.data["message"])


def _answer(visit: Visit, messages: dict[str, str], aliases: list[str]) -> None:
    """`aliases` are the signatures that traps imported from Cortex Suite have for the same faults."""
    from ..memory import glance

    linked = [trap for store in visit.stores for trap in glance.resolving(store, [*messages, *aliases])]
    text = "\n".join(messages.values())
    named = [
        trap
        for store in visit.stores
        for trap in glance.mentioning(store, re.findall(r"\w{3,}", text))
        if trap.kind in ("trap", "correction") and any(_is_about(trap, each) for each in messages.values())
    ]
    pushes = [_warning(trap, "is") for trap in linked] + [_warning(trap, "may be") for trap in named]
    if not visit.offer("failure", pushes) and linked:
        _note_return(visit, linked[0], next(iter(messages)))
    if not linked:
        visit.offer("recurrence", [] if visit.said else _recurring(visit, next(iter(messages))))


def _is_about(trap: "Glance", message: str) -> bool:
    if _quotes(trap, message):
        return True
    names = identifiers(message) & identifiers(trap.heading)
    if re.search(_NO_SUCH_NAME, message):
        # Code that was not found has not run, so a trap about what it does is beside the point.
        is_to_be_avoided = any(name in trap.wrong and name not in trap.remedy for name in names)
        return is_to_be_avoided or bool(names and re.search(_ABOUT_A_MISSING_NAME, trap.heading))
    return bool(names) or _describes(trap, message)


def _describes(trap: "Glance", message: str) -> bool:
    """It has most of the message's words, and does not name another kind of error."""
    raised, foretold = _kinds_of_error(message), _kinds_of_error(trap.heading)
    if raised and foretold and set(raised).isdisjoint(foretold):
        return False
    said = _telling_stems(message.partition(raised[0])[2] if raised else message)
    shared = said & _telling_stems(trap.heading)
    return len(shared) >= _DESCRIBING_WORDS and 2 * len(shared) >= len(said)


def _kinds_of_error(text: str) -> list[str]:
    names = re.findall(r"\w+", text)
    return [name for name in names if name.endswith(_GENERIC_ENDINGS) and name not in _GENERIC_ENDINGS]


def _telling_stems(text: str) -> set[str]:
    from ..core import words
    from ..core.names import COMMON_NAMES

    parts = {part for word in re.findall(r"\w+", text) for part in words.parts(word) if part.isalpha()}
    empty = (*words.STOP_WORDS, *COMMON_NAMES, *_WORDS_OF_ANY_FAILURE.split())
    return set(map(words.stem, parts)).difference(map(words.stem, empty))


def _quotes(trap: "Glance", message: str) -> bool:
    said, recorded = (re.findall(r"\w+", text.lower()) for text in (message, trap.heading))
    runs = (" ".join(said[start : start + _QUOTED_WORDS]) for start in range(len(said) - _QUOTED_WORDS + 1))
    return any(f" {run} " in f" {' '.join(recorded)} " for run in runs)


def _warning(trap: "Glance", certainty: str) -> Push:
    whose = "the team's " if trap.source == "team" else ""
    lines = [
        f"[cortex] This failure {certainty} {whose}{trap.kind} #{trap.id}. As recorded:",
        quoted(trap.heading, 600),
    ]
    if trap.wrong:
        lines.append(quoted(f"wrong: {trap.wrong}", 300))
    if trap.remedy:
        lines.append(quoted(f"correct: {trap.remedy}", 800))
    return Push(str(trap.id), "\n".join(lines), trap.id)


def _note_return(visit: Visit, trap: "Glance", signature: str) -> None:
    """The agent was told the fix, has edited and run again more than once, and the failure is still there."""
    session, activity = visit.event.session, visit.activity
    warnings = [
        e
        for e in activity.happenings(PUSHED, session=session, subject="failure")
        if e.data["entry"] == trap.id
    ]
    if not warnings or activity.happenings(RETURNED, session=session, subject=str(trap.id)):
        return
    edits = [edit.number for edit in activity.happenings(EDITED, session=session)]
    failures = [each.number for each in activity.happenings(FAILED, session=session, subject=signature)]
    moments = [warnings[0].number, *(number for number in failures if number > warnings[0].number)]
    tries = sum(any(start < edit < end for edit in edits) for start, end in pairwise(moments))
    if tries >= _TRIES_AFTER_A_WARNING:
        visit.record(RETURNED, str(trap.id), signature=signature)


def sessions_with(activity: Activity, signature: str) -> int:
    return len({each.session for each in activity.happenings(FAILED, subject=signature)})


def last_fix(activity: Activity, signature: str) -> Happening | None:
    return next(reversed(activity.happenings(FIXED, subject=signature)), None)


def _recurring(visit: Visit, signature: str) -> list[Push]:
    from ..memory import glance

    sessions = sessions_with(visit.activity, signature)
    if sessions < RECURRING_SESSIONS or signature in glance.dismissed_failures(visit.place.store_path):
        return []
    lines = [f"[cortex] This failure has come up in {sessions} sessions, and no trap explains it."]
    if fix := last_fix(visit.activity, signature):
        lines.append(f"Last time it passed after edits to {', '.join(fix.data['files'][:_MOST_FILES])}.")
    lines.append(f"Once you know the cause: {command_to_record(signature)}")
    return [Push(signature, "\n".join(lines))]


def command_to_record(signature: str) -> str:
    from shlex import quote

    return (
        f"cortex anti-pattern add --description '…' --wrong '…' --correct '…' --resolves {quote(signature)}"
    )

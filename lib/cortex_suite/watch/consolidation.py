"""What repeats across sessions, proposed as traps and skills. None is served until the user accepts it."""

import time
from collections import defaultdict
from collections.abc import Iterator

from ..memory import glance
from ..memory.curation import skills
from ..memory.entries import Content, Entry, Revision, derived_uid, new_uid
from ..memory.knowledge import Knowledge
from ..memory.store import Store, Where
from . import observer
from .activity import Activity

STALE_SECONDS = 8 * 3600
RAN = "consolidation"  # the name of a mark, and the source of what it proposes
_LEAST_STEPS, _MOST_STEPS = 2, 6

_Proposal = tuple[object, dict[str, object]]  # what it is about, which is proposed once, and its record


def is_due(activity: Activity) -> bool:
    _, ran_at = activity.marks(RAN).get("", (0, 0.0))
    return abs(time.time() - ran_at) > STALE_SECONDS  # the clock may have been set back


def consolidate(knowledge: Knowledge, activity: Activity) -> tuple[list[Entry], list[Entry]]:
    """What was newly proposed, and the skills on trial that have lapsed."""
    store, change, proposed = knowledge.store(), new_uid(), []
    with knowledge.writing(store):
        for subject, record in (*_failures(store, activity), *_corrections(store), *_routines(activity)):
            uid = derived_uid(RAN, subject)
            if not store.has_had(uid):
                content = Content.of(record | {"status": "staged"})
                proposed.append(store.revise(uid, Revision(content, change=change, source=RAN)))
        lapsed = skills.lapse(store)
    activity.count(RAN)
    return proposed, lapsed


def _failures(store: Store, activity: Activity) -> Iterator[_Proposal]:
    sessions = defaultdict(set)
    for failure in activity.happenings(observer.FAILED):
        sessions[failure.subject].add(failure.session)
    for signature in (each for each, seen in sessions.items() if len(seen) >= observer.RECURRING_SESSIONS):
        if signature in store.state(glance.DISMISSED_FAILURES, []) or glance.resolving(
            store.path, [signature]
        ):
            continue
        fix = observer.last_fix(activity, signature)
        body = f"It failed in {len(sessions[signature])} sessions."
        if fix:
            body += f" It last passed after edits to {', '.join(fix.data['files'])}."
        yield signature, {"kind": "trap", "description": signature, "body": body, "resolves": [signature]}


def _corrections(store: Store) -> Iterator[_Proposal]:
    for entry in store.entries(Where(("correction",))):
        said, times = entry.content.fields, entry.content.fields.get("occurrences")
        if isinstance(times, int) and times >= observer.RECURRING_SESSIONS:
            description = f"{entry.content.heading}: {said.get('reason', 'it failed')}"
            yield (
                entry.uid,
                {
                    "kind": "trap",
                    "description": description,
                    "wrong": said.get("attempted"),
                    "correct": said.get("fix"),
                },
            )


def _routines(activity: Activity) -> Iterator[_Proposal]:
    """The same checks, passing in the same order, in several sessions."""
    passed: dict[str, dict[str, str]] = defaultdict(dict)  # by session, the last command of each check
    for run in activity.happenings(observer.RUN):
        if run.data["verdict"] == "pass":
            passed[run.session].pop(run.subject, None)
            passed[run.session][run.subject] = run.data["command"]
    routines = defaultdict(list)
    for commands in passed.values():
        routines[tuple(commands)].append(commands)
    for checks, runs in routines.items():
        if _LEAST_STEPS <= len(checks) <= _MOST_STEPS and len(runs) >= observer.RECURRING_SESSIONS:
            steps = "\n".join(f"{number}. `{command}`" for number, command in enumerate(runs[-1].values(), 1))
            name = "check-with-" + "-".join(dict.fromkeys(check.partition(" ")[0] for check in checks))
            yield (
                checks,
                {
                    "kind": "skill",
                    "name": name,
                    "trigger": "Before calling a change done",
                    "procedure": steps,
                },
            )

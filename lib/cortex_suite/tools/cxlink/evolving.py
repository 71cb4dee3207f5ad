"""Evolution: a text goes through the gates that a marker does, and entries of one title become one."""

from collections import defaultdict
from contextlib import nullcontext
from dataclasses import dataclass, field, replace

from ...core import words
from ...core.budget import counted
from ...core.errors import Misuse
from ...core.operations import Data, Param, operation
from ...memory import intake
from ...memory.anchors import mentions_in
from ...memory.compaction.policy import Policy
from ...memory.curation import gates
from ...memory.entries import Content, Entry, Revision, new_uid, now
from ...memory.kinds import GOVERNED, LESSONS, PREFS, TEAM
from ...memory.knowledge import Knowledge, supersede
from ...memory.markers import Marker, labelled, markers_in
from ...memory.secrets import MASK, masked
from ...memory.store import Store, Where
from ..context import Context
from ..describe import some
from ..memory.serving import one_line
from . import protocol

_STAGES = ("propose", "review", "consolidate", "archivist", "persist")
_LEAST_TERMS = 2
_TITLE_CHARS = 120
_KEPT_IN_FILES = (TEAM, PREFS, GOVERNED)  # the sources of entries that are edited elsewhere
_DRY_RUN = Param("Only say what would happen", "boolean")
_BRANCH = replace(protocol.BRANCH, listed=False)
_CONTEXT = Param("When it applies")


@dataclass
class _Progression:
    stages: list[Data] = field(default_factory=list)
    action: str = "reject"
    reason: str = ""
    entry: Entry | None = None
    is_written: bool = False

    def note(self, detail: str, *, ok: bool = True) -> None:
        """The outcome of the next stage."""
        stage = _STAGES[len(self.stages)]
        self.stages.append({"stage": stage, "ok": ok, "detail": detail, "at": protocol.milliseconds(now())})

    def reject(self, reason: str) -> None:
        self.reason = reason
        self.note(reason, ok=False)
        while len(self.stages) < len(_STAGES):
            self.note("Not reached.", ok=False)


def _proposed(text: str, situation: str) -> Marker:
    """A marker says its own kind. Other text is a trap if it has a `correct:` part, and else a pattern."""
    if markers := list(markers_in(text)):
        if len(markers) > 1:
            raise Misuse(f"The text holds {len(markers)} markers: give one at a time.")
        return markers[0]
    parts = labelled(text, "wrong", "correct")
    is_trap = bool(parts.get("correct"))
    # The gates take one title for one lesson, and a first sentence may be only "Important."
    title = one_line((parts["body"] if is_trap else "") or text, _TITLE_CHARS)
    if is_trap:
        return Marker("AP", {"description": title}, f"{situation}\n{text}".strip(), title)
    return Marker("PATTERN", {"name": title, "intent": situation}, text, title)


def _review(progression: _Progression, marker: Marker) -> bool:
    try:
        content = marker.content()
    except Misuse as error:
        progression.reject(str(error))
        return False
    said = " ".join(content.texts().values())
    telling = (word for word in words.words(said.replace(MASK, "")) if word.lower() not in words.STOP_WORDS)
    if len(set(words.terms(" ".join(telling)))) < _LEAST_TERMS:
        progression.reject("It says too little to be found again: write a whole sentence.")
        return False
    progression.note(f"A valid {content.kind}{', with a secret masked' if MASK in said else ''}.")
    return True


def _consolidate(progression: _Progression, store: Store, offer: gates.Offer) -> bool:
    """Inside a write."""
    outcome = gates.commit(store, offer, new_uid())
    entry = outcome.entry or next(map(store.with_uid, store.entries_with([offer.uid])), None)
    if outcome.what == "refused":
        progression.reject(outcome.reason)
        return False
    if not entry or entry.content.status not in ("active", "staged"):
        progression.reject(
            f"It was withdrawn before{f': restore({entry.id}) brings it back' if entry else ''}."
        )
        return False
    if outcome.what == "known":
        progression.action, progression.reason = "merge", f"#{entry.id} says this already."
    elif outcome.what == "restated":
        progression.action, progression.reason = "merge", f"It restates #{entry.id}, which takes its words."
    elif outcome.what == "staged":
        progression.action, progression.reason = "store", f"It waits for `cortex review`: {outcome.reason}."
    elif outcome.paired_with:
        progression.action = "store"
        progression.reason = f"It is new, but much like #{outcome.paired_with.id}: resolve_pair settles that."
    else:
        progression.action, progression.reason = "store", "Nothing like it is recorded."
    progression.entry, progression.is_written = entry, outcome.what != "known"
    progression.note(progression.reason)
    return True


def _archive(progression: _Progression, store: Store, anchors: list[str]) -> None:
    """Inside the same write."""
    assert progression.entry
    if not progression.is_written:
        progression.note("Nothing to file.")
        return
    intake.anchor_later(store, [progression.entry])
    is_packed = isinstance(Policy.configured().stored(progression.entry.content.body), bytes)
    if is_packed and progression.action == "store":
        progression.action = "compress"
    ties = f"tied to {some(anchors)}" if anchors else "it names no code"
    progression.note(f"{'Compressed' if is_packed else 'Plain text'}; {ties}.")


def _code_named(context: Context, content: Content) -> list[str]:
    if not (mentions := mentions_in(content)):
        return []
    found = context.at_the_root().from_anchors(lambda anchorer: anchorer.anchors_for(mentions))
    return [each.item or each.path for each in found or ()]


def _persist(
    progression: _Progression, context: Context, store: Store, marker: Marker, project: str, *, dry_run: bool
) -> None:
    knowledge, anchors = context.knowledge, _code_named(context, marker.content())
    label = protocol.label_of(knowledge, project)
    # The same words for another project or branch are another offer.
    filed = replace(marker, attributes=marker.attributes | {"project": label.lower(), "branch": store.branch})
    with store.trying() if dry_run else knowledge.writing(store):
        if not _consolidate(progression, store, gates.Offer(filed, gates.EVOLVED, extra={"project": label})):
            return
        _archive(progression, store, anchors)
    assert progression.entry
    if dry_run:
        progression.entry = store.entry(progression.entry.id)  # a new one went with the rollback
        progression.is_written = False
        progression.note("A dry run: nothing was written.")
    else:
        intake.anchor_waiting(knowledge)
        progression.note(f"Written as #{progression.entry.id}." if progression.is_written else "No change.")


def _render(data: Data, _room: int) -> str:
    if "progression" in data:
        stages = [each for each in data["progression"]["stages"] if each["ok"]]
        lines = [
            f"  {each['stage']}: {each['detail']}" for each in stages if each["detail"] != data["reason"]
        ]
        return "\n".join([f"{data['action']}: {data['reason']}", *lines])
    looked_at = counted(data["sourceCount"], "entry")
    if not data["removed"]:
        return f"Nothing to merge among {looked_at}."
    verb, ending = (
        ("Would merge", "") if data["dryRun"] else ("Merged", " `cortex knowledge undo` takes it back.")
    )
    lines = [f"  {' '.join(f'#{n}' for n in each['from'])} into #{each['into']}" for each in data["merges"]]
    return "\n".join([f"{verb} {data['removed']:,} of {looked_at}.{ending}", *lines])


@operation(
    _render,
    writes=True,
    text=Param(required=True),
    context=_CONTEXT,
    dryRun=_DRY_RUN,
    branch=_BRANCH,
    projectId=protocol.PROJECT,
)
def cortexa_evolve(
    workspace: Context,
    text: str,
    context: str = "",
    dryRun: bool = False,
    branch: str = "",
    projectId: str = "",
) -> Data:
    """Record a lesson, unless it repeats one: propose, review, consolidate, file and persist it."""
    marker = _proposed(masked(text), masked(context))

    def answer(knowledge: Knowledge) -> Data:
        done = _Progression()
        done.note(f"{marker.kind}: {one_line(marker.tag)}")
        if _review(done, marker):
            with knowledge.store_or_blank() if dryRun else nullcontext(knowledge.store()) as store:
                _persist(done, workspace, store, marker, projectId, dry_run=dryRun)
        return {
            "dryRun": dryRun,
            "stored": done.action != "reject",
            "persisted": done.is_written,
            "action": done.action,
            "reason": done.reason,
            "atomId": done.entry and str(done.entry.id),
            "progression": {"stages": done.stages},
        }

    return workspace.from_knowledge(answer, branch=branch)


@operation(
    _render,
    writes=True,
    text=Param("Without it, entries with the same title are merged"),
    context=_CONTEXT,
    dryRun=_DRY_RUN,
    branch=_BRANCH,
    limit=Param("How many of the newest entries to compare (500)", "integer"),
    projectId=protocol.PROJECT,
)
def evolve(
    workspace: Context,
    text: str = "",
    context: str = "",
    dryRun: bool = False,
    limit: int = 500,
    branch: str = "",
    projectId: str = "",
) -> Data:
    """Record a lesson through five stages, or merge entries that have one title."""
    if text:
        return cortexa_evolve.run(workspace, text, context, dryRun, branch, projectId)

    def answer(knowledge: Knowledge) -> Data:
        entries, merges = [], []
        for store in knowledge.stores("project"):
            with store.trying() if dryRun else knowledge.writing(store):
                entries = store.newest(Where(LESSONS, knowledge.labels_of(projectId)), limit)
                merges = _merge_namesakes(workspace, store, entries)
        removed = sum(len(each["from"]) for each in merges)
        return {
            "dryRun": dryRun,
            "sourceCount": len(entries),
            "evolvedCount": len(entries) - removed,
            "removed": removed,
            "persistedCount": 0 if dryRun else len(merges),
            "merges": merges,
        }

    return workspace.from_knowledge(answer, branch=branch)


def _merge_namesakes(context: Context, store: Store, newest_first: list[Entry]) -> list[Data]:
    """Inside a write, as one change. The newest of each title stays, and gains what the others say."""
    namesakes = defaultdict(list)
    for entry in newest_first:
        said = entry.content
        if entry.head.source not in _KEPT_IN_FILES:
            namesakes[said.kind, said.project.lower(), " ".join(said.heading.casefold().split())].append(
                entry
            )
    change, merges = new_uid(), []
    for kept, *others in namesakes.values():
        content, absorbed = kept.content, []
        for other in others:
            if merged := _merged(content, other.content):
                content = merged
                absorbed.append(other)
            else:
                context.notes.append(f"#{kept.id} and #{other.id} share a title but differ: both stay.")
        anchors = list(dict.fromkeys(each for entry in (kept, *absorbed) for each in entry.head.anchors))
        if (content, anchors) != (kept.content, kept.head.anchors):
            revision = Revision(
                content, change=change, source=context.source, reason="merged", anchors=anchors
            )
            store.put(kept.uid, revision)
        for other in absorbed:
            supersede(store, other, kept, context.source, "same title", change)
        if absorbed:
            merges.append({"into": kept.id, "from": [each.id for each in absorbed]})
    return merges


def _merged(kept: Content, other: Content) -> Content | None:
    """None if one entry cannot say both, as when two traps have different fixes."""
    shared = kept.fields.keys() & other.fields.keys()
    if any(kept.fields[name] not in (other.fields[name], kept.heading) for name in shared):
        return None
    body = kept.body if other.body in kept.body else f"{kept.body}\n\n{other.body}"
    try:
        return kept.changed(other.fields | kept.fields | {"body": body, "tags": kept.tags + other.tags})
    except Misuse:  # too large
        return None

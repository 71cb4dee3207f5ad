"""Import and export, an entry a line. A round trip loses nothing, and a second import changes nothing."""

import json
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import asdict, dataclass, field, fields, replace
from typing import Any

from ..core.errors import Failure, Misuse
from . import branches, ledger, walls
from .compaction import bodies, damage
from .entries import Anchor, Content, Link, Revision, derived_uid, new_uid, now, timestamp
from .knowledge import Knowledge
from .overlay import MAIN_BRANCH
from .store import Store

HOW_TO_GET_BACK = (
    "`cortex history ID` shows what changed an entry, and `cortex knowledge redo` takes back an undo."
)
_MAX_REPORTED_LINES = 10
_TIMES = ("written_at", "recorded_at", "valid_from", "valid_until")


def export(store: Store, *, turns: bool) -> Iterator[dict[str, Any]]:
    """Each entry as main has it, with its revisions on every branch. What is damaged is left out."""
    with store.on(MAIN_BRANCH):
        for uid, created_at, deleted_at in store.uids():
            if deleted_at:
                continue
            revisions, entry = store.revisions(uid), store.with_uid(uid)
            head = entry.head if entry else revisions[-1]  # main does not see one that a branch added
            if (head.content.kind == "turn" and not turns) or bodies.is_damaged(head.content.body):
                continue
            line = {name: value for name, value in head.content.record().items() if value not in (None, "")}
            if store.is_personal:
                line["scope"] = "personal"
            if parents := branches.ancestry(store, {each.branch for each in revisions}):
                line["memory_branches"] = parents
            links = sorted(
                (link for link in store.links(uid) if link.source == uid), key=lambda link: link.uid
            )
            yield line | {
                "created_at": created_at,
                "uid": uid,
                "anchors": [asdict(anchor) for anchor in head.anchors],
                "links": [asdict(link) for link in links],
                "revisions": [
                    asdict(each) | {"content": each.content.record()} for each in damage.shareable(revisions)
                ],
            }


@dataclass(frozen=True)
class Arrival:
    """An entry from elsewhere: what it says now, and whatever of its history came with it."""

    content: Content
    uid: str
    has_own_uid: bool = True  # if not, its key says which entry it is
    is_personal: bool = False
    created_at: str = ""
    anchors: list[Anchor] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)
    revisions: list[Revision] = field(default_factory=list)
    branches: dict[str, str] = field(default_factory=dict)  # the parent of each that the revisions are on
    origin: str = ""  # where it stood, for a refusal to name


def import_lines(knowledge: Knowledge, text: str, name: str) -> Counter[str]:
    """Counts of entries created, updated, unchanged and outdated. A bad line stops them all."""
    arrivals = _read(text, name)
    try:
        return take_in(knowledge, arrivals)
    except Misuse as error:
        raise Failure(f"Nothing was imported from {name}:\n  {error}") from None


def take_in(knowledge: Knowledge, arrivals: list[Arrival]) -> Counter[str]:
    """Merge them all or none, as one change."""
    outcomes, change = Counter(created=0, updated=0, unchanged=0, outdated=0), new_uid()
    arrivals = _anchored(knowledge, arrivals)
    stores = {each: knowledge.store(personal=each) for each in sorted({a.is_personal for a in arrivals})}
    with ExitStack() as transactions:
        for store in stores.values():
            transactions.enter_context(knowledge.writing(store))
        for arrival in arrivals:
            try:
                outcomes[merge(stores[arrival.is_personal], arrival, change)] += 1
            except Misuse as error:
                raise Misuse(f"{arrival.origin}: {error}") from None
    return outcomes


def _anchored(knowledge: Knowledge, arrivals: list[Arrival]) -> list[Arrival]:
    """One that brings a history was anchored where it was written, to the code that it was about."""
    stores = knowledge.stores()

    def is_bare(arrival: Arrival) -> bool:
        if arrival.anchors or arrival.revisions or arrival.is_personal:
            return False
        known = filter(None, (store.with_uid(arrival.uid) for store in stores))
        return all(entry.content != arrival.content for entry in known)

    bare = [number for number, arrival in enumerate(arrivals) if is_bare(arrival)]
    found = dict(zip(bare, knowledge.anchors_for([arrivals[n].content for n in bare]), strict=True))
    return [replace(each, anchors=found[n]) if found.get(n) else each for n, each in enumerate(arrivals)]


def merge(store: Store, arrival: Arrival, change: str) -> str:
    """Inside a write. Returns created, updated, unchanged or outdated."""
    content = arrival.content
    is_known_by_key = content.key and not arrival.has_own_uid
    keyed = store.with_key(content.key or "", content.project, content.kind) if is_known_by_key else None
    uid = keyed.uid if keyed else arrival.uid
    if store.is_deleted(uid):
        return "unchanged"
    known = store.revisions(uid)
    arrived = [revision for revision in arrival.revisions if not store.has_revision(revision.uid)]
    if arrived:
        branches.adopt(store, arrival.branches)
        store.append(uid, arrived, arrival.created_at)
    # What an entry has ever said is no news, so an older file never takes a later edit back.
    is_news = all(revision.content != content for revision in known + arrived)
    if not is_news and not arrival.revisions:
        is_news = ledger.is_import_undone(store, known, content)
    if is_news:
        earlier = store.with_uid(uid) if known or arrived else None
        revision = Revision(
            walls.checked(content, earlier.content if earlier else None),
            change=change,
            source=ledger.IMPORT,
            written_at=now() if known or arrived else arrival.created_at or now(),
            anchors=arrival.anchors,
        )
        store.put(uid, revision, arrival.created_at)
    linked = [link for link in arrival.links if not store.is_deleted(link.target) and store.link(link)]
    if not known:
        return "created"
    if arrived or is_news or linked:
        return "updated"
    current = store.with_uid(uid)
    return "outdated" if current and current.content != content else "unchanged"


def _read(text: str, name: str) -> list[Arrival]:
    arrivals, problems, seen = [], [], Counter[str]()
    for number, row in enumerate(text.split("\n"), start=1):
        try:
            if row.strip():
                arrivals.append(replace(arrival_of(json.loads(row), seen), origin=f"line {number}"))
        except json.JSONDecodeError as error:
            problems.append(f"line {number}: not valid JSON ({error.msg}). Write one whole object a line.")
        except RecursionError:
            problems.append(f"line {number}: nested too deeply.")
        except (Misuse, ValueError) as error:
            problems.append(f"line {number}: {error}")
    if problems:
        shown = problems[:_MAX_REPORTED_LINES]
        if unshown := len(problems) - len(shown):
            shown.append(f"and {unshown} more.")
        raise Failure("\n  ".join([f"Nothing was imported from {name}:", *shown]))
    return arrivals


def arrival_of(given: object, seen: Counter[str]) -> Arrival:
    """From a line of an export, or one written by hand. `seen` counts the turns that the file has had."""
    if not isinstance(given, dict):
        raise Misuse('not an object. Write one a line, such as {"kind": "note", "body": "…"}.')
    record = {name.strip().lower(): value for name, value in given.items()}
    uid, scope, created = (record.pop(name, None) for name in ("uid", "scope", "created_at"))
    anchors, links = anchors_of(record.pop("anchors", None)), links_of(record.pop("links", None))
    revisions = revisions_of(record.pop("revisions", None))
    parents = record.pop("memory_branches", None) or {}
    if not (isinstance(parents, dict) and all(isinstance(each, str) for each in parents.values())):
        raise Misuse("`memory_branches` must be an object that gives each branch's parent.")
    if str(scope or "project").lower() not in ("project", "personal"):
        raise Misuse(f"`scope` must be project or personal, not {scope!r}.")
    content, created_at = Content.of(record), timestamp(created) if created else ""

    # With no uid, a line is known again by its key; with no key, by all that it says, and by
    # how often the file has said that already, since a conversation can repeat a turn.
    identity = derived_uid(content.kind, content.project, content.key or [content.record(), created_at])
    if content.kind == "turn" and not content.key:
        seen[identity] += 1
    return Arrival(
        content if revisions else walls.checked(content),
        _plain(str(uid)) if uid else derived_uid(identity, seen[identity]),
        has_own_uid=bool(uid),
        is_personal=str(scope).lower() == "personal",
        created_at=created_at,
        anchors=anchors,
        links=links,
        revisions=revisions,
        branches={_plain(name): _plain(parent) for name, parent in parents.items()},
    )


def anchors_of(given: object) -> list[Anchor]:
    return [Anchor(**each) for each in _parts(given, Anchor, "path")]


def links_of(given: object) -> list[Link]:
    return [Link(**each) for each in _parts(given, Link, "uid", "source", "target", "type")]


def revisions_of(given: object) -> list[Revision]:
    revisions = []
    for part in _parts(given, Revision, "uid", "content"):
        part["content"], part["anchors"] = Content.of(part["content"]), anchors_of(part.get("anchors"))
        part["branch"] = part.get("branch") or MAIN_BRANCH
        revisions.append(Revision(**part))
    if len({revision.uid for revision in revisions}) < len(revisions):
        raise Misuse("two of its `revisions` have one uid.")
    return revisions


def _parts(given: object, shape: type, *required: str) -> list[dict[str, Any]]:
    """The members of a list of anchors, links or revisions, checked against that dataclass."""
    if not given:
        return []
    name = f"{shape.__name__.lower()}s"
    if not isinstance(given, list):
        raise Misuse(f"`{name}` must be a list.")
    containers = {"content": dict, "fields": dict, "parents": list, "anchors": list}
    parts = []
    for member in given:
        if not isinstance(member, dict) or not all(member.get(key) for key in required):
            raise Misuse(f"each of `{name}` must be an object with {', '.join(required)}.")
        part = {each.name: member[each.name] for each in fields(shape) if member.get(each.name) is not None}
        for key, value in part.items():
            if not isinstance(value, containers.get(key, str)):
                raise Misuse(f"`{key}` in `{name}` has the wrong type.")
            if key == "parents" and not all(isinstance(each, str) for each in part[key]):
                raise Misuse(f"`parents` in `{name}` must be uids.")
            if isinstance(value, str):
                part[key] = timestamp(value) if key in _TIMES else _plain(value)
        parts.append(part)
    return parts


def _plain(text: str) -> str:
    return text.encode("utf-8", "replace").decode()

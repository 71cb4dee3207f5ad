"""Import and export, an entry a line. A round trip loses nothing, and a second import changes nothing."""

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict, dataclass, fields
from typing import Any

from ..core.errors import Failure, Misuse
from .entries import MAIN_BRANCH, Anchor, Content, Link, Revision, new_uid, now, timestamp
from .knowledge import Knowledge
from .store import Store, derived_uid

_MAX_REPORTED_LINES = 10
_TIMES = ("written_at", "recorded_at", "valid_from", "valid_until")


def export(store: Store, *, turns: bool) -> Iterator[dict[str, Any]]:
    for uid, created_at, deleted_at in store.uids():
        if deleted_at:
            continue
        revisions, entry = store.revisions(uid), store.with_uid(uid)
        head = entry.head if entry else revisions[-1]  # one that exists only on a memory branch has no entry
        if turns or head.content.kind != "turn":
            yield {
                name: value for name, value in head.content.record().items() if value not in (None, "")
            } | {
                **({"scope": "personal"} if store.is_personal else {}),
                "created_at": created_at,
                "uid": uid,
                "anchors": [asdict(anchor) for anchor in head.anchors],
                "links": [asdict(link) for link in store.links_from(uid)],
                "revisions": [asdict(each) | {"content": each.content.record()} for each in revisions],
            }


@dataclass(frozen=True)
class _Line:
    content: Content
    uid: str
    has_own_uid: bool
    is_personal: bool
    created_at: str
    anchors: list[Anchor]
    links: list[Link]
    revisions: list[Revision]


def import_lines(knowledge: Knowledge, text: str, name: str) -> Counter[str]:
    """Counts of entries created, updated, unchanged and outdated. A bad line stops them all."""
    lines = _read(text, name)
    outcomes, change = Counter(created=0, updated=0, unchanged=0, outdated=0), new_uid()
    for personal in sorted({line.is_personal for line in lines}):
        store = knowledge.store(personal=personal)
        with store.writing():
            outcomes.update(_merge(store, line, change) for line in lines if line.is_personal == personal)
        knowledge.back_up(store)
    return outcomes


def _merge(store: Store, line: _Line, change: str) -> str:
    keyed = store.with_key(line.content) if line.content.key and not line.has_own_uid else None
    uid = keyed.uid if keyed else line.uid
    if store.is_deleted(uid):
        return "unchanged"
    known = store.revisions(uid)
    arrived = [revision for revision in line.revisions if not store.has_revision(revision.uid)]
    if arrived:
        store.append(uid, arrived, line.created_at)
    # What an entry has ever said is no news, so an older file never takes a later edit back.
    is_news = all(revision.content != line.content for revision in known + arrived)
    if is_news:
        written_at = now() if known or arrived else line.created_at or now()
        revision = Revision(
            line.content, change=change, source="import", written_at=written_at, anchors=line.anchors
        )
        if entry := store.with_uid(uid):
            store.revise(entry, revision)
        else:
            store.append(uid, [revision], line.created_at)
    linked = [link for link in line.links if store.link(link)]
    if not known:
        return "created"
    if arrived or is_news or linked:
        return "updated"
    current = store.with_uid(uid)
    return "outdated" if current and current.content != line.content else "unchanged"


def _read(text: str, name: str) -> list[_Line]:
    lines, problems, seen = [], [], Counter[str]()
    for number, row in enumerate(text.split("\n"), start=1):
        try:
            if row.strip():
                lines.append(_line(json.loads(row), seen))
        except json.JSONDecodeError as error:
            problems.append(f"line {number}: not valid JSON ({error.msg}). Write one whole object a line.")
        except RecursionError:
            problems.append(f"line {number}: nested too deeply.")
        except (Misuse, ValueError) as error:
            problems.append(f"line {number}: {error}")
    if problems:
        unshown = len(problems) - _MAX_REPORTED_LINES
        shown = problems[:_MAX_REPORTED_LINES] + [f"and {unshown} more."] * (unshown > 0)
        raise Failure("\n  ".join([f"Nothing was imported from {name}:", *shown]))
    return lines


def _line(given: object, seen: Counter[str]) -> _Line:
    if not isinstance(given, dict):
        raise Misuse('not an object. Write one a line, such as {"kind": "note", "body": "…"}.')
    record = {name.strip().lower(): value for name, value in given.items()}
    uid, scope, created = (record.pop(name, None) for name in ("uid", "scope", "created_at"))
    anchors = [Anchor(**each) for each in _parts(record.pop("anchors", None), Anchor, "path")]
    links = [
        Link(**each) for each in _parts(record.pop("links", None), Link, "uid", "source", "target", "type")
    ]
    revisions = [
        _revision(each) for each in _parts(record.pop("revisions", None), Revision, "uid", "content")
    ]
    if len({revision.uid for revision in revisions}) < len(revisions):
        raise Misuse("two of its `revisions` have one uid.")
    if str(scope or "project").lower() not in ("project", "personal"):
        raise Misuse(f"`scope` must be project or personal, not {scope!r}.")
    content, created_at = Content.of(record), timestamp(created) if created else ""

    # With no uid, a line is known again by its key; with no key, by all that it says, and by
    # how often the file has said that already, since a conversation can repeat a turn.
    identity = derived_uid(content.kind, content.project, content.key or [content.record(), created_at])
    seen[identity] += content.kind == "turn" and not content.key
    own_uid = _plain(str(uid)) if uid else derived_uid(identity, seen[identity])
    is_personal = str(scope).lower() == "personal"
    return _Line(content, own_uid, bool(uid), is_personal, created_at, anchors, links, revisions)


def _revision(part: dict[str, Any]) -> Revision:
    anchors = [Anchor(**each) for each in _parts(part.get("anchors"), Anchor, "path")]
    branch = part.get("branch") or MAIN_BRANCH
    part |= {"content": Content.of(part["content"]), "anchors": anchors, "branch": branch}
    return Revision(**part)


def _parts(given: object, shape: type, *required: str) -> list[dict[str, Any]]:
    """The members of a list of anchors, links or revisions, checked against that dataclass."""
    name = f"{shape.__name__.lower()}s"
    if not isinstance(given or [], list):
        raise Misuse(f"`{name}` must be a list.")
    containers = {"content": dict, "fields": dict, "parents": list, "anchors": list}
    parts = []
    for member in given if isinstance(given, list) else ():
        if not isinstance(member, dict) or not all(member.get(key) for key in required):
            raise Misuse(f"each of `{name}` must be an object with {', '.join(required)}.")
        part = {each.name: member[each.name] for each in fields(shape) if member.get(each.name) is not None}
        for key, value in part.items():
            has_wrong_parent = key == "parents" and not all(isinstance(each, str) for each in value or ())
            if not isinstance(value, containers.get(key, str)) or has_wrong_parent:
                raise Misuse(f"`{key}` in `{name}` has the wrong type.")
            if isinstance(value, str):
                part[key] = timestamp(value) if key in _TIMES else _plain(value)
        parts.append(part)
    return parts


def _plain(text: str) -> str:
    return text.encode("utf-8", "replace").decode()

"""An entry, its revisions and links, and what makes their content valid."""

import json
import uuid
from dataclasses import dataclass, field
from datetime import UTC, datetime
from hashlib import blake2b
from typing import Any

from ..core.budget import clip
from ..core.errors import Misuse
from .kinds import KINDS, STATUSES, kind_named
from .overlay import MAIN_BRANCH
from .secrets import masked

MAX_ENTRY_CHARS = 256 << 10
_HEADING_CHARS = 120
_NAMING_FIELDS = ("wrong", "correct", "uses", "files")  # any kind may have these


def now() -> str:
    return _stored_form(datetime.now(UTC))


def timestamp(given: object) -> str:
    """A time in the one form that is stored, which sorts as text. With no zone it is UTC."""
    try:
        if isinstance(given, int | float) and not isinstance(given, bool):
            moment = datetime.fromtimestamp(given, UTC)
        else:
            moment = datetime.fromisoformat(str(given))
        moment = moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except (ValueError, OverflowError, OSError):
        raise Misuse(f"{clip(repr(given), 60)} is not a time: write it as 2026-03-01T09:30:00Z.") from None
    return _stored_form(moment)


def _stored_form(moment: datetime) -> str:
    return moment.isoformat(timespec="microseconds").replace("+00:00", "Z")


def time_or_now(given: str) -> str:
    """Of a transcript's or a commit's, which may be missing or malformed."""
    try:
        return timestamp(given)
    except Misuse:
        return now()


def new_uid() -> str:
    return uuid.uuid4().hex


def derived_uid(*parts: object) -> str:
    """The uid that every machine gives to the same thing."""
    return blake2b(json.dumps(parts, sort_keys=True).encode(), digest_size=16).hexdigest()


@dataclass(frozen=True)
class Content:
    """What a revision says. Two equal contents are the same statement."""

    kind: str
    project: str = ""  # empty for the workspace itself
    key: str | None = None
    status: str = "active"
    title: str = ""  # empty when it follows from the rest: see `heading`
    body: str = ""
    fields: dict[str, Any] = field(default_factory=dict)
    tags: list[str] = field(default_factory=list)
    session: str | None = None

    @classmethod
    def of(cls, record: dict[str, Any]) -> "Content":
        """Validate and mask a flat record. Keys that are not ours are kept as the kind's fields."""
        record = {name: value for name, value in record.items() if value not in (None, "", [])}
        try:
            size = len(json.dumps(record, ensure_ascii=False, allow_nan=False))
        except ValueError:
            raise Misuse("The entry holds NaN or Infinity, which JSON lacks: write it as a string.") from None
        if size > MAX_ENTRY_CHARS:
            raise Misuse(
                f"The entry has {size:,} characters, over the limit of {MAX_ENTRY_CHARS:,}: split it."
            )
        record = masked(record)
        kind = kind_named(record.pop("kind", None))
        text = {
            name: _text(record, name) for name in ("project", "key", "status", "title", "body", "session")
        }
        text["status"] = text["status"].lower() or "active"
        if text["status"] in KINDS[kind].standings:
            record["standing"], text["status"] = text["status"], "active"
        if text["status"] not in STATUSES:
            allowed = ", ".join((*KINDS[kind].standings, *STATUSES))
            raise Misuse(f"`status` must be one of {allowed}, not {clip(text['status'], 40)!r}.")
        tags = _tags(record.pop("tags", []))
        own = {name: value for name in KINDS[kind].fields if (value := _text(record, name))}
        if not (text["title"] or text["body"] or own):
            wanted = ", ".join(("title", "body", *KINDS[kind].fields))
            raise Misuse(f"The {kind} says nothing: give it any of {wanted}.")
        if text["title"] == cls(kind, body=text["body"], fields=own).heading:
            text["title"] = ""
        key, session = text.pop("key") or None, text.pop("session") or None
        return cls(kind, key=key, session=session, fields=own | record, tags=tags, **text)

    @property
    def heading(self) -> str:
        first_line = clip(self.body.partition("\n")[0], _HEADING_CHARS)
        return self.title or self.fields.get(KINDS[self.kind].titled_by) or first_line

    def record(self) -> dict[str, Any]:
        """The flat record that `of` reads."""
        record = vars(self) | {"title": self.heading, "tags": list(self.tags)}
        del record["fields"]
        return record | self.fields

    def texts(self) -> dict[str, str]:
        """What it says, as opposed to how it is filed, by field."""
        texts = {"title": self.title}
        for name in (*KINDS[self.kind].fields, *_NAMING_FIELDS):
            value = self.fields.get(name, "")
            texts[name] = "\n".join(map(str, value)) if isinstance(value, list) else str(value)
        return texts | {"body": self.body}

    def changed(self, changes: dict[str, Any]) -> "Content":
        """With these keys of its record replaced. A title that followed from the rest goes on doing so."""
        return Content.of(self.record() | {"title": self.title} | changes)


@dataclass(frozen=True)
class Anchor:
    path: str
    item: str = ""  # its qualified name; empty for the whole file or folder
    hash: str = ""
    signature: str = ""  # as it was, so that a change to it can be shown


@dataclass(frozen=True)
class Revision:
    content: Content
    uid: str = field(default_factory=new_uid)
    parents: list[str] = field(default_factory=list)
    change: str = field(default_factory=new_uid)  # revisions made together share it, and are undone together
    branch: str = MAIN_BRANCH
    author: str = ""
    source: str = ""
    reason: str = ""
    written_at: str = field(default_factory=now)  # when it was said, which decides between restatements
    recorded_at: str = field(default_factory=now)  # when a store first took it in
    anchors: list[Anchor] = field(default_factory=list)


@dataclass(frozen=True)
class Link:
    uid: str
    source: str
    target: str
    type: str
    fields: dict[str, Any] = field(default_factory=dict)
    valid_from: str = field(default_factory=now)
    valid_until: str | None = None

    def other_end(self, uid: str) -> str:
        return self.target if uid == self.source else self.source


@dataclass(frozen=True)
class Entry:
    id: int
    uid: str
    created_at: str
    head: Revision

    @property
    def content(self) -> Content:
        return self.head.content


def _text(record: dict[str, Any], name: str) -> str:
    value = record.pop(name, "")
    if type(value) not in (str, int):
        raise Misuse(f"`{name}` must be a string, not {clip(json.dumps(value), 40)}.")
    return str(value).replace("\r\n", "\n").strip()


def _tags(given: object) -> list[str]:
    tags = given.split(",") if isinstance(given, str) else given
    if not (isinstance(tags, list) and all(isinstance(tag, str) for tag in tags)):
        raise Misuse(f"`tags` must be a list of strings, not {clip(json.dumps(given), 40)}.")
    return list(dict.fromkeys(tag.strip() for tag in tags if tag.strip()))

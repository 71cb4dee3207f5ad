"""The files that a team commits: TOML, each with one revision, one link or one tombstone.

A file's name ends in a hash of its text and we never change a file, so git has nothing to conflict over.
"""

import json
import re
import tomllib
from dataclasses import asdict, dataclass, replace
from typing import Any

from ..core import words
from ..core.errors import Misuse
from . import exchange
from .entries import Content, Link, Revision, derived_uid, timestamp
from .kinds import KINDS, LESSONS

SUFFIX = ".toml"
_META = "cortex"  # the table of all that a reviewer can skip
_NAME_CHARS = 48
_BARE_KEY = re.compile(r"[A-Za-z0-9_-]+")
_NEEDS_ESCAPES = re.compile(r"[\x00-\x08\x0b-\x1f\x7f]|'''|'$")


@dataclass(frozen=True)
class Statement:
    """A revision, and the entry that it belongs to."""

    entry: str
    created_at: str
    revision: Revision
    amends: str = ""  # the revision that the file held before someone edited it by hand


@dataclass(frozen=True)
class Tombstone:
    entry: str


Shared = Statement | Link | Tombstone


def file_of(shared: Shared) -> tuple[str, str]:
    """Its name and its text."""
    if isinstance(shared, Statement):
        content = shared.revision.content
        slug = "-".join(word.lower() for word in words.words(content.heading) if word.isascii())
        stem = f"{content.kind}-{re.sub(r'[^a-z0-9]+', '-', slug)[:_NAME_CHARS]}".strip("-")
        text = _statement_text(shared)
    elif isinstance(shared, Link):
        stem, text = "link", _table(f"{_META}.link", asdict(shared))
    else:
        stem, text = "deleted", _table(_META, {"deleted": shared.entry})
    return f"{stem}.{derived_uid(text)[:12]}{SUFFIX}", text


def _statement_text(statement: Statement) -> str:
    revision, content = statement.revision, statement.revision.content
    own = content.record() | {"title": content.title}
    order = dict.fromkeys(("kind", "title", *KINDS[content.kind].fields, "body", *own))
    said = {name: own[name] for name in order if own.get(name) not in (None, "", [])}
    if content.status == "active":
        del said["status"]
    meta = {"entry": statement.entry, "created_at": statement.created_at, "checksum": _checksum(content)}
    meta |= {name: value for name, value in asdict(revision).items() if name not in ("content", "branch")}
    return f"{_pairs(said)}\n{_table(_META, {name: value for name, value in meta.items() if value})}"


def read(name: str, text: str) -> Shared:
    try:
        record: dict[str, Any] = json.loads(json.dumps(tomllib.loads(text), default=str))
    except (ValueError, RecursionError) as error:
        raise Misuse(f"not valid TOML ({error})") from None
    record = {key.lower(): value for key, value in record.items()}
    meta = record.pop(_META, {})
    if not isinstance(meta, dict):
        raise Misuse(f"`{_META}` must be a table.")
    if "link" in meta:
        return exchange.links_of([meta["link"]])[0]
    if "deleted" in meta:
        return Tombstone(str(meta["deleted"]))
    # One that a person wrote has no table of ours, and is known again by its name.
    entry = str(meta.get("entry") or derived_uid(_META, name))
    (revision,) = exchange.revisions_of(
        [{"uid": entry} | meta | {"content": record or {"kind": ""}, "branch": None}]
    )
    if revision.content.kind not in LESSONS:
        raise Misuse(f"a {revision.content.kind} is not shared; the kinds that are: {', '.join(LESSONS)}.")
    statement = Statement(entry, timestamp(meta.get("created_at") or revision.written_at), revision)
    if meta.get("checksum") == _checksum(revision.content):
        return statement
    uid = derived_uid(revision.uid, _checksum(revision.content))
    amended = replace(
        revision,
        uid=uid,
        change=uid,
        author="",
        reason="edited in its file",
        parents=[revision.uid, *revision.parents],
    )
    return replace(statement, revision=amended, amends=revision.uid)


def _checksum(content: Content) -> str:
    return derived_uid(_without_nulls(asdict(content)))[:8]


def _without_nulls(value: Any) -> Any:
    """TOML has no null."""
    if isinstance(value, dict):
        return {key: _without_nulls(each) for key, each in value.items() if each is not None}
    return [_without_nulls(each) for each in value if each is not None] if isinstance(value, list) else value


def _table(name: str, values: dict[str, Any]) -> str:
    return f"[{name}]\n{_pairs(values)}"


def _pairs(values: dict[str, Any]) -> str:
    return "".join(f"{_key(key)} = {_value(value)}\n" for key, value in _without_nulls(values).items())


def _key(key: str) -> str:
    return key if _BARE_KEY.fullmatch(key) else _quoted(key)


def _value(value: object) -> str:
    if isinstance(value, str):
        is_plain_block = "\n" in value and not _NEEDS_ESCAPES.search(value)
        return f"'''\n{value}'''" if is_plain_block else _quoted(value)
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_key(key)} = {_value(each)}" for key, each in value.items()) + "}"
    if isinstance(value, list) and any(isinstance(each, dict) for each in value):
        return "[\n" + "".join(f"  {_value(each)},\n" for each in value) + "]"
    if isinstance(value, list):
        return f"[{', '.join(map(_value, value))}]"
    return str(value).lower()


def _quoted(text: str) -> str:
    if '"' in text and "'" not in text and text.isprintable():
        return f"'{text}'"  # code reads better with no backslashes
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")

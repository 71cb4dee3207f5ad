"""`.cortex/prefs.toml` as a live source of preferences: the entries follow the file."""

import os
import re
import tomllib
from collections import Counter
from collections.abc import Iterator
from hashlib import blake2b
from typing import Any

from ..core import jsonc
from ..core.errors import Failure, Misuse
from ..core.workspace import is_within
from .entries import Content, Revision, derived_uid, new_uid
from .kinds import PREFS
from .knowledge import Knowledge, restate
from .overlay import MAIN_BRANCH
from .store import Store

FILE = SOURCE = PREFS

# Each list in the file, and the words that make a statement of one of its members.
_LISTS = {
    ("patterns", "preferred"): "Prefer: ",
    ("patterns", "avoid"): "Avoid: ",
    ("api", "primary_building_blocks"): "Build on: ",
    ("api", "never_raw"): "Never use raw: ",
    ("project", "notes"): "",
}
_PROJECT_SETTINGS = ("language", "min_rust")
_TRUST = re.compile(r"\sTrust: ([\w-]+) \d{4}-\d\d-\d\d\s*\Z")


def take_in(knowledge: Knowledge, path: str | None = None) -> list[str]:
    """Follow the main checkout's file, or another. Returns a note if it cannot be read."""
    if not (path or knowledge.workspace.is_set_up):
        return []
    try:
        follow(knowledge, path or os.path.join(knowledge.workspace.shared_folder, FILE))
    except (Failure, OSError) as error:
        return [f"[preferences] {error} Until then, those taken from it before are served."]
    return []


def follow(knowledge: Knowledge, path: str) -> Counter[str]:
    """Counts of the entries created, updated and unchanged."""
    main_checkout = os.path.dirname(knowledge.workspace.shared_folder)
    path = os.path.join(os.path.realpath(os.path.dirname(path)), os.path.basename(path))
    text = _read(path, main_checkout)
    # By name, so that a workspace that is moved still knows which entries came from its file.
    state_key = f"prefs:{path.removeprefix(os.path.join(main_checkout, ''))}"
    version = blake2b(text.encode()).hexdigest()
    stores = knowledge.stores("project")
    taken = stores[0].state(state_key, {}) if stores else {}
    if taken.get("version") == version:
        return Counter(unchanged=len(taken["lines"]))
    stated = {_uid(content): content for content in _contents(text, path)}
    if not (stated or taken):
        return Counter()

    before = taken.get("lines", {})
    lines = {uid: derived_uid(content.record()) for uid, content in stated.items()}
    news = [uid for uid in stated if lines[uid] != before.get(uid)]
    anchors = knowledge.anchors_for([stated[uid] for uid in news])
    outcomes, change = Counter(unchanged=len(stated) - len(news)), new_uid()
    store = knowledge.store()
    with store.on(MAIN_BRANCH), store.writing():  # no backup: the file is the original
        for uid, tied_to in zip(news, anchors, strict=True):
            revision = Revision(stated[uid], change=change, source=SOURCE, anchors=tied_to)
            outcomes[_state(store, uid, revision, was_edited=uid in before)] += 1
        for uid in before.keys() - stated.keys():
            if (entry := store.with_uid(uid)) and entry.content.status == "active":
                restate(store, entry, SOURCE, "no longer in the file", change, status="retracted")
        store.set_state(state_key, {"version": version, "lines": lines})
    return outcomes


def split_trust(text: str) -> tuple[str, str | None]:
    """The text before the `Trust: LEVEL DATE` that Cortex Suite puts after a marker's, and the level."""
    found = _TRUST.search(text)
    return (text[: found.start()], found[1]) if found else (text, None)


def _state(store: Store, uid: str, revision: Revision, *, was_edited: bool) -> str:
    entry = store.with_uid(uid)
    if store.is_deleted(uid) or (entry and entry.content == revision.content):
        return "unchanged"
    if entry and entry.head.source != SOURCE and not was_edited:
        return "unchanged"  # the user has had the last word on it
    store.put(uid, revision)
    return "updated" if entry else "created"


def _read(path: str, workspace_root: str) -> str:
    target = os.path.realpath(path)
    if not any(is_within(target, folder) for folder in (workspace_root, os.path.dirname(path))):
        raise Failure(f"{path} leads out of the workspace, and is not read: replace the link with a file.")
    return jsonc.read_text(path) if os.path.isfile(target) else ""


def _uid(content: Content) -> str:
    return derived_uid(SOURCE, content.key or content.body)


def _contents(text: str, path: str) -> list[Content]:
    try:
        return [Content.of({"kind": "preference"} | record) for record in _records(tomllib.loads(text))]
    except (ValueError, RecursionError) as error:
        cause = str(error).replace("at end of document", f"at line {len(text.splitlines())}, its last")
        raise Failure(f"{path} is not valid TOML: {cause}. Correct it there.") from None
    except Misuse as error:
        raise Failure(f"{path}: {error}") from None


def _records(document: dict[str, Any]) -> Iterator[dict[str, Any]]:
    settings = [("style", name) for name in _table(document, "style")]
    for table, name in settings + [("project", name) for name in _PROJECT_SETTINGS]:
        if value := ", ".join(_texts(document, table, name)):
            yield {"key": f"{table}/{name}", "body": f"{name.replace('_', ' ')}: {value}", "tags": [table]}
    for (table, name), opening in _LISTS.items():
        for member in _texts(document, table, name):
            body, trust = split_trust(member)
            yield {"body": opening + body, "trust": trust, "tags": [table]}


def _table(document: dict[str, Any], name: str) -> dict[str, Any]:
    tables = [value for key, value in document.items() if key.lower() == name]
    if not all(isinstance(table, dict) for table in tables):
        raise Misuse(f"`{name}` must be a table: write [{name}] on a line of its own.")
    return {key.lower(): value for table in tables for key, value in table.items()}


def _texts(document: dict[str, Any], table: str, name: str) -> list[str]:
    value = _table(document, table).get(name, [])
    members = value if isinstance(value, list) else [value]
    if any(isinstance(member, list | dict) for member in members):
        raise Misuse(f"`{name}` in [{table}] must be a string or a list of strings.")
    texts = (str(member).strip() for member in members)
    return [text for text in texts if text not in ("", "0")]  # how Cortex Suite writes what is not set

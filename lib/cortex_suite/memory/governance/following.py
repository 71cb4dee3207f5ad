"""The entries follow the governed documents, through edits, moves and deletions."""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import replace

from ...code import contracts
from ...code.contracts.grammar import SIGNATURE
from ...core.errors import Failure
from ..entries import Anchor, Content, Link, Revision, derived_uid, new_uid, now
from ..knowledge import Knowledge, restate
from ..overlay import MAIN_BRANCH
from ..store import Store
from . import documents, finding, inventory
from .classes import ADR, NOT_GOVERNANCE
from .contents import content_of
from .documents import Document
from .inventory import MISSING, SOURCE, Inventory, Listing, Pin

_OUR_LINK = {"source": SOURCE}

Stated = dict[str, Content]  # by uid


def follow(knowledge: Knowledge, pin: Pin, amend: Callable[[Inventory], None] | None = None) -> Inventory:
    """Read the documents again, after any change to the inventory. Returns the inventory."""
    store = knowledge.store()
    while True:
        # Files and code are read with no lock held, so someone may write meanwhile. Then we start again.
        before = inventory.stored_in(store)
        listed = deepcopy(before)
        _follow_moves(knowledge.workspace.root, listed)
        if amend:
            amend(listed)
        found = _read(knowledge.workspace.root, listed)
        stated = {path: _stated(path, each, found, pin) for path, each in listed.items()}
        news = {
            uid: content
            for path, contents in stated.items()
            for uid, content in contents.items()
            if listed[path].entries.get(uid) != _digest(content)
        }
        if listed == before and not news:
            return listed
        anchors = dict(zip(news, knowledge.anchors_for(list(news.values())), strict=True))
        for path, contents in stated.items():
            if not listed[path].problem:
                listed[path].entries = {uid: _digest(content) for uid, content in contents.items()}
        with store.on(MAIN_BRANCH), store.writing():  # no backup: the files are the original
            if inventory.stored_in(store) == before:
                _write(store, news, anchors, _uids(before) - _uids(listed))
                _link(store, listed, found)
                inventory.save(store, listed)
                return listed


def enlist(listed: Inventory, path: str) -> Listing:
    """A document that moved away may still go by this path."""
    if path not in listed:
        is_taken = any(each.identity == path for each in listed.values())
        listed[path] = Listing(new_uid() if is_taken else path)
    return listed[path]


def uid_of(listing: Listing, document: Document) -> str:
    return derived_uid(SOURCE, listing.identity, document.row)


def pins_for(found: list[Document], known: dict[str, str], pin: Pin) -> dict[str, str]:
    """A signature is pinned once, or an edit elsewhere in the document would forgive a change to it."""
    parsed = {text: contracts.parse(text) for each in found for text in each.contracts}
    loose = [text for text, each in parsed.items() if each.kind == SIGNATURE and not each.expected]
    pins = {text: known.get(text) or pin(text) for text in loose}
    return {text: pinned for text, pinned in pins.items() if pinned != text}


def _follow_moves(root: str, listed: Inventory) -> None:
    """A document that has just gone has moved, if one other says the same, or has its title."""
    gone = [
        path
        for path, each in listed.items()
        if each.digest and not each.is_removed and each.stamp != MISSING == inventory.stamp(root, path)
    ]
    others = [path for path in finding.swept(root, with_untracked=True) if path not in listed] if gone else []
    candidates = {path: documents.read(root, path) for path in others}
    for path in gone:
        listing = listed[path]
        same = [other for other, found in candidates.items() if _digest_of_text(found) == listing.digest]
        # Rule files share their titles, so only a record is known by that.
        alike = [
            other
            for other, (first, *_) in candidates.items()
            if first.type == ADR and first.title == listing.title
        ]
        if len(successors := same or alike) == 1:
            listed[successors[0]] = listed.pop(path)
            del candidates[successors[0]]


def _read(root: str, listed: Inventory) -> list[Document]:
    found = []
    for path, listing in listed.items():
        listing.problem = ""
        listing.stamp = MISSING if listing.is_removed else inventory.stamp(root, path)
        if listing.stamp != MISSING:
            own = documents.read(root, path, listing.assertions)
            listing.digest, listing.title = _digest_of_text(own), own[0].title
            listing.problem = next(filter(None, map(_problem_of, own)), "")
            found += own
    return documents.linked(found)


def _problem_of(document: Document) -> str:
    if document.type == NOT_GOVERNANCE and not document.refusal:
        return f"It no longer reads as governance ({document.reason}): mend it, or `cortex govern remove` it."
    return document.refusal


def _stated(path: str, listing: Listing, found: list[Document], pin: Pin) -> Stated:
    own = [each for each in found if each.path == path]
    if listing.problem:
        return {}
    try:
        listing.pins |= pins_for(own, listing.pins, pin)
        return {
            uid_of(listing, each): content_of(each, [listing.pins.get(text, text) for text in each.contracts])
            for each in own
        }
    except Failure as error:
        listing.problem = str(error)
        return {}


def _write(store: Store, news: Stated, anchors: dict[str, list[Anchor]], gone: set[str]) -> None:
    change = new_uid()
    for uid, content in news.items():
        entry = store.with_uid(uid)
        if not store.is_deleted(uid) and not (entry and entry.content == content):
            store.put(uid, Revision(content, change=change, source=SOURCE, anchors=anchors[uid]))
    for entry in filter(None, map(store.with_uid, gone)):
        restate(store, entry, SOURCE, "no longer governed", change, status="retracted", contracts=None)


def _link(store: Store, listed: Inventory, found: list[Document]) -> None:
    uids = {each.name: uid_of(listed[each.path], each) for each in found}
    wanted = {(uids[each.name], uids[older]) for each in found for older in each.supersedes}
    kept = {uid for each in listed.values() if each.problem for uid in each.entries}
    for link in store.open_links("supersedes"):
        if (link.source, link.target) in wanted:
            wanted.remove((link.source, link.target))
        elif link.fields == _OUR_LINK and kept.isdisjoint((link.source, link.target)):
            store.link(replace(link, valid_until=now()))
    for newer, older in sorted(wanted):
        if store.with_uid(newer) and store.with_uid(older):
            store.link(Link(new_uid(), newer, older, "supersedes", _OUR_LINK))


def _uids(listed: Inventory) -> set[str]:
    return {uid for each in listed.values() for uid in each.entries}


def _digest(content: Content) -> str:
    return derived_uid(content.record())


def _digest_of_text(found: list[Document]) -> str:
    """Empty if there is no text to know the file by."""
    texts = [each.text for each in found]
    return derived_uid(texts) if any(texts) else ""

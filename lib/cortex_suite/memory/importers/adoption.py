"""Foreign rows as entries of ours: which entry a row is, and what it has to say that is new."""

from collections import Counter
from dataclasses import dataclass, field, replace

from ...core.errors import Misuse
from .. import exchange, importance
from ..entries import Content, Link, Revision, derived_uid, now
from ..knowledge import Knowledge
from ..overlay import MAIN_BRANCH
from ..store import Store, tips
from .foreign import Edge, Item

Remembered = dict[str, list[str]]  # by row of one file: its entry's uid, and a digest of what it last said


@dataclass
class _Adopted:
    item: Item
    store: Store
    uid: str
    content: Content  # the last that the foreign store said and that we have
    news: list[Revision]
    links: list[Link] = field(default_factory=list)


def adopt(knowledge: Knowledge, system: str, path: str, items: list[Item], edges: list[Edge]) -> Counter[str]:
    """Counts of entries by outcome. What is left out is noted on its row."""
    readable = [(item, said) for item in items if (said := _statements(item, system))]
    stores = {each: knowledge.store(personal=each) for each in {item.is_personal for item, _ in readable}}
    state_key = f"rows:{derived_uid(path)}"
    remembered = {personal: store.state(state_key, {}) for personal, store in stores.items()}
    adopted = {
        item.name: _adopted(stores[item.is_personal], item, said, remembered[item.is_personal])
        for item, said in sorted(readable, key=lambda each: each[0].created_at)
    }
    for edge in edges:
        _attach(edge, adopted)
    _anchor(knowledge, [each for each in adopted.values() if each.news and not each.item.is_personal])
    change = derived_uid(sorted(revision.uid for each in adopted.values() for revision in each.news))
    outcomes = exchange.take_in(knowledge, [_arrival(each, change) for each in adopted.values()])

    # If this step is cut short, the next import finds nothing new and completes it.
    for personal, store in stores.items():
        with store.on(MAIN_BRANCH), store.writing():
            store.set_state(state_key, remembered[personal])
            for each in adopted.values():
                if each.store is store and (entry := store.with_uid(each.uid)):
                    store.alias(system, each.item.name, entry.id)
                    reads = importance.Accesses(each.item.reads, each.item.last_read)
                    importance.adopt_accesses(store, entry.id, reads)
    return outcomes


def _statements(item: Item, system: str) -> list[Revision]:
    """As revisions that have no place in a history yet. Empty if the row's present state is unusable."""
    said: list[Revision] = []
    for statement in item.statements:
        try:
            content = Content.of(statement.record)
        except Misuse as error:
            if statement is item.statements[-1]:
                item.row.note(f"left out. {error}")
                return []
            item.row.note(f"an earlier state was left out. {error}")
            continue
        if not said or said[-1].content != content:
            at = max(statement.at, said[-1].written_at if said else item.created_at)
            said.append(
                Revision(content, source=system, reason=statement.reason, written_at=at, recorded_at=at)
            )
    return said


def _adopted(store: Store, item: Item, said: list[Revision], remembered: Remembered) -> _Adopted:
    # An id and a time do not tell two stores apart, so a uid takes the row's first title too. Should that
    # be edited with no history kept, the row is still known by its place in this file.
    row, first, latest = f"{item.name} {item.created_at}", said[0], said[-1]
    fresh_uid = derived_uid(first.source, row, first.content.heading, item.is_personal)
    uid, said_before = remembered.get(row, (fresh_uid, None))
    digest = derived_uid(latest.content.record())
    remembered[row] = [uid, digest]

    history = [each for each in store.revisions(uid) if each.branch == MAIN_BRANCH]
    imported = [each.content for each in history if each.source == latest.source]
    if not imported:
        return _Adopted(item, store, uid, latest.content, _chained(uid, said, []))
    heads = tips(history)
    # A file met for the first time may be an older copy, or a teammate's that lags behind.
    is_old_news = digest == said_before if said_before else latest.content in imported
    if is_old_news or heads[-1].content == latest.content:
        return _Adopted(item, store, uid, imported[-1], [])
    if heads[-1].content != imported[-1]:
        item.row.note("it has changed both there and here, and stays as it is here.")
        return _Adopted(item, store, uid, imported[-1], [])
    news = [each for each in said[:-1] if each.content not in imported] + [latest]
    return _Adopted(item, store, uid, latest.content, _chained(uid, news, heads))


def _chained(entry_uid: str, revisions: list[Revision], heads: list[Revision]) -> list[Revision]:
    chain = []
    parents = sorted(head.uid for head in heads)
    for revision in revisions:
        uid = derived_uid(entry_uid, parents, revision.content.record())
        # Some tables do not say when a row was edited. Then all we know is when we learned of it.
        is_dated = not heads or revision.written_at > heads[-1].written_at
        at = revision.written_at if is_dated else now()
        chain.append(replace(revision, uid=uid, parents=parents, written_at=at, recorded_at=at))
        parents = [uid]
    return chain


def _attach(edge: Edge, adopted: dict[str, _Adopted]) -> None:
    if missing := [name for name in (edge.source, edge.target) if name not in adopted]:
        edge.row.note(f"its `{edge.type}` link was left out, as {missing[0]} was not imported.")
        return
    source, target = adopted[edge.source], adopted[edge.target]
    if any(end.store.is_deleted(end.uid) for end in (source, target)):
        return
    uid = derived_uid(source.uid, target.uid, edge.type, edge.valid_from, edge.fields.get("reason"))
    fields = {name: value for name, value in edge.fields.items() if value not in (None, "")}
    holder = target if target.item.is_personal else source  # what touches a personal entry is personal
    holder.links.append(
        Link(uid, source.uid, target.uid, edge.type, fields, edge.valid_from, edge.valid_until)
    )


def _anchor(knowledge: Knowledge, changed: list[_Adopted]) -> None:
    anchors = knowledge.anchors_for([each.content for each in changed])
    for each, tied_to in zip(changed, anchors, strict=True):
        each.news[-1] = replace(each.news[-1], anchors=tied_to)


def _arrival(adopted: _Adopted, change: str) -> exchange.Arrival:
    return exchange.Arrival(
        adopted.content,
        adopted.uid,
        is_personal=adopted.item.is_personal,
        created_at=adopted.item.created_at,
        links=adopted.links,
        revisions=[replace(revision, change=change) for revision in adopted.news],
        origin=adopted.item.row.place,
    )

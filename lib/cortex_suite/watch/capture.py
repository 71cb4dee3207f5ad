"""Capture: the markers in what the agent has said go through the gates into the store."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from ..memory import intake
from ..memory.curation import disputes, gates
from ..memory.curation.gates import Offer, Outcome
from ..memory.entries import Anchor, Entry, new_uid, time_or_now
from ..memory.knowledge import Knowledge
from ..memory.markers import markers_in
from . import hearsay, observer
from .activity import Activity

_FED = "a tool result or a fetched page held this marker first"


def offers_in(text: str, source: str, session: str = "", at: str = "") -> Iterator[Offer]:
    written_at = time_or_now(at)
    for marker in markers_in(text):
        yield Offer(marker, source, session, written_at)


def doubted_if_fed(offer: Offer, transcript: str, before: int) -> Offer:
    is_fed = hearsay.was_shown(offer.marker.tag + offer.marker.body, transcript, before)
    return replace(offer, doubt=_FED) if is_fed else offer


def commit(
    knowledge: Knowledge, offers: Iterable[Offer], activity: Activity, *, dry_run: bool = False
) -> list[Outcome]:
    """As one change. The entries are anchored by the next program that may read the code."""
    offers, change = [_with_its_failures(each, activity) for each in offers], new_uid()
    with knowledge.changing(dry_run=dry_run) as store:
        outcomes = [gates.commit(store, offer, change) for offer in offers]
        intake.anchor_later(store, [each.entry for each in outcomes if each.entry and each.what != "known"])
    return outcomes


def anchor_for_now(knowledge: Knowledge, entries: list[Entry]) -> None:
    """From the index as it stands, so that reminders work at once. It may be behind, so no hash is taken."""
    from ..code import glance

    if not (entries and glance.has_index(knowledge.workspace)):
        return
    from ..code.catalog import Catalog
    from ..code.supposed import Supposed
    from ..memory.anchors import Anchorer, mentions_in

    anchorer = Anchorer(Catalog(Supposed(knowledge.workspace)))
    found = {each.head.uid: anchorer.anchors_for(mentions_in(each.content)) for each in entries}
    with knowledge.store().writing():
        for revision, anchors in found.items():
            knowledge.store().anchor(revision, [Anchor(each.path, each.item) for each in anchors])


def _with_its_failures(offer: Offer, activity: Activity) -> Offer:
    """A trap explains a failure of its session if that, or its fix, names what the trap does."""
    if offer.marker.kind != "AP" or "resolves" in offer.marker.attributes or not offer.session:
        return offer
    named = observer.identifiers(f"{offer.marker.attributes.get('description', '')} {offer.marker.body}")
    signatures = {
        fix.subject
        for fix in activity.happenings(observer.FIXED, session=offer.session)
        if named & {*fix.data["names"], *observer.identifiers(fix.data["message"])}
    }
    return replace(offer, extra={"resolves": sorted(signatures)}) if signatures else offer


def dispute_returned(knowledge: Knowledge, activity: Activity, session: str) -> None:
    """The traps whose fix, as delivered, did not end their failure."""
    for returned in activity.happenings(observer.RETURNED, session=session):
        for store in knowledge.stores():
            if entry := store.entry(int(returned.subject)):
                with knowledge.writing(store):
                    reason = f"its failure came back after it was delivered: {returned.data['signature']}"
                    disputes.open_dispute(store, entry, reason)

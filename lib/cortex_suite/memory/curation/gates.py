"""What a marker passes on its way into the store. Whatever happens to it happens once."""

import re
from dataclasses import dataclass, field, replace

from ...core.errors import Misuse
from ..entries import Content, Entry, Revision, derived_uid, now
from ..kinds import STATUSES
from ..markers import Marker
from ..numbering import numbered
from ..secrets import masked
from ..store import Store
from . import audit, likeness, pairs, skills

AUTO_COMMIT_IS_OFF = "auto-commit is off"
RESTATEMENT_COSINE = 0.9
_NOTE_PREFIX_CHARS = 60
_RESTATED_KINDS = ("trap", "pattern")
EVOLVED = "evolve"  # the source of a text that was offered outright
_AGENTS = ("agent", EVOLVED, *audit.AUTOMATIC_SOURCES)  # whose words a later marker may replace


@dataclass(frozen=True)
class Offer:
    marker: Marker
    source: str
    session: str = ""
    written_at: str = field(default_factory=now)
    doubt: str = ""  # a reason to stage it for the user
    extra: dict[str, object] = field(default_factory=dict)  # fields that its writer could not know

    @property
    def uid(self) -> str:
        """Of its revision. It is the same in a reply, in the transcript and in a closeout."""
        said = {name: " ".join(value.split()) for name, value in self.marker.attributes.items()}
        return derived_uid("marker", self.marker.kind, said, " ".join(self.marker.body.split()))


@dataclass(frozen=True)
class Outcome:
    what: str  # committed, restated, staged, known or refused
    title: str
    entry: Entry | None = None
    reason: str = ""
    paired_with: Entry | None = None


def commit(store: Store, offer: Offer, change: str) -> Outcome:
    """Inside a write."""
    try:
        content = _content_of(offer)
    except Misuse as error:
        return Outcome("refused", masked(offer.marker.tag), reason=str(error))
    if store.has_revision(offer.uid) or store.is_deleted(offer.uid):
        return Outcome("known", content.heading)
    earlier = _earlier(store, content)
    rival = earlier if earlier and not _replaces(content, offer, earlier) else None
    if rival and not _is_news(content, offer, rival):
        return Outcome("known", content.heading, rival)
    doubt = offer.doubt or (f"it looks like #{rival.id}, and says something else" if rival else "")
    doubt = doubt or ("" if audit.commits_automatically(store) else AUTO_COMMIT_IS_OFF)
    revision = Revision(
        numbered(store, content), offer.uid, change=change, source=offer.source, written_at=offer.written_at
    )
    if doubt:
        staged = replace(revision, content=replace(revision.content, status="staged"), reason=doubt)
        return Outcome("staged", content.heading, store.revise(offer.uid, staged), doubt, rival)
    if earlier:
        kept = earlier.content
        merged = replace(
            content,
            project=kept.project,
            key=kept.key,
            fields=kept.fields | content.fields,
            tags=content.tags or kept.tags,
        )
        restated = replace(revision, content=merged, reason="restated")
        return Outcome("restated", content.heading, store.revise(earlier.uid, restated))
    entry = store.revise(offer.uid, revision)
    pair = pairs.open_for(store, entry)
    return Outcome("committed", content.heading, entry, paired_with=pair.old if pair else None)


def _content_of(offer: Offer) -> Content:
    content = offer.marker.content()
    filed: dict[str, object] = {"session": offer.session, **offer.extra}
    if offer.source == "backfill":
        filed["tags"] = [*content.tags, "backfill"]
    if content.kind == "skill":
        if placeholder := skills.placeholder_in(content):
            raise Misuse(f"The skill has the placeholder {placeholder}: write its real steps.")
        filed["standing"] = skills.ON_TRIAL
    return content.changed(filed)


def _earlier(store: Store, content: Content) -> Entry | None:
    """The entry that it says again. One that was withdrawn counts, or a marker would bring it back."""

    def is_in_reach(entry: Entry) -> bool:
        return content.project.lower() in ("", entry.content.project.lower())

    if namesakes := list(filter(is_in_reach, store.with_heading(content, STATUSES))):
        return max(namesakes, key=lambda each: (each.content.status == "active", each.id))
    for cosine, entry in likeness.nearest(store, content):
        starts_alike = (
            content.kind == "preference"
            and content.body[:_NOTE_PREFIX_CHARS] == entry.content.body[:_NOTE_PREFIX_CHARS]
        )
        is_alike = is_in_reach(entry) and (starts_alike or cosine >= RESTATEMENT_COSINE)
        if is_alike and likeness.names_the_same_things(content, entry.content):
            return entry
    return None


def _is_later(offer: Offer, earlier: Entry) -> bool:
    """A time that is still to come says only that the clock has been set back since."""
    return not offer.written_at <= earlier.head.written_at <= now()


def _is_news(content: Content, offer: Offer, earlier: Entry) -> bool:
    def words(said: Content) -> set[str]:
        return set(re.findall(r"\w+", " ".join([said.heading, *said.texts().values()]).casefold()))

    is_later = _is_later(offer, earlier)
    return earlier.content.status == "active" and is_later and not words(content) <= words(earlier.content)


def _replaces(content: Content, offer: Offer, earlier: Entry) -> bool:
    old = earlier.content
    is_replaceable = old.kind in _RESTATED_KINDS and old.status == "active" and earlier.head.source in _AGENTS
    is_shrunk = 2 * len(content.body) < len(old.body)
    is_later = _is_later(offer, earlier)
    return is_replaceable and is_later and not is_shrunk and content.texts() != old.texts()

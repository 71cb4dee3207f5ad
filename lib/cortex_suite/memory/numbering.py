"""The numbers of decision records. Each store gives out the next one, so two teammates can take the same."""

from collections import defaultdict
from collections.abc import Container

from .entries import Content, Entry, Revision
from .store import Store, Where


def numbered(store: Store, content: Content) -> Content:
    """A decision with its context is a record, and has the next number unless it repeats or revises one."""
    if content.kind != "decision" or "context" not in content.fields:
        return content
    records = _records(store)
    for earlier in (each.content for each in records):
        again = content.changed({"number": earlier.fields["number"]})
        if again == earlier or (content.key and content.key == earlier.key):
            return again
    return content.changed({"number": _next_number(records)})


def _next_number(records: list[Entry]) -> int:
    return max((int(each.content.fields["number"]) for each in records), default=0) + 1


def clashes(store: Store, shared: Container[str] = ()) -> list[list[Entry]]:
    """The records that have one number, with the best claim first: the shared ones, then the older."""
    by_number = defaultdict(list)
    for each in sorted(_records(store), key=lambda e: (e.uid not in shared, e.created_at, e.uid)):
        by_number[each.content.project.lower(), each.content.fields["number"]].append(each)
    return [records for records in by_number.values() if len(records) > 1]


def clash_note(records: list[Entry]) -> str:
    ids, number = " and ".join(f"#{each.id}" for each in records), records[0].content.fields["number"]
    return f"{ids} are each ADR {number}: `cortex adr renumber {records[-1].id}` gives one the next number."


def renumber(store: Store, record: Entry, source: str) -> Entry:
    """Inside a write."""
    content = record.content.changed({"number": _next_number(_records(store))})
    reason = f"it was ADR {record.content.fields['number']}"
    return store.revise(
        record.uid, Revision(content, source=source, reason=reason, anchors=record.head.anchors)
    )


def _records(store: Store) -> list[Entry]:
    decisions = store.entries(Where(("decision",), statuses=()))
    return [each for each in decisions if isinstance(each.content.fields.get("number"), int)]

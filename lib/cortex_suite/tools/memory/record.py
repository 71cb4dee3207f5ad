"""Adding to what was learned, and withdrawing it."""

from dataclasses import replace

from ...core.budget import counted, fit
from ...core.errors import Misuse
from ...core.operations import Data, Param, operation
from ...memory.curation import pairs
from ...memory.entries import Content
from ...memory.kinds import DECIDING_KINDS
from ...memory.knowledge import Knowledge, Saved
from ...memory.secrets import MASK
from ...memory.store import Where
from ..context import Context
from . import binding
from .serving import ID, entry_data, entry_line, one_line, served, warnings

_KINDS = ("trap", "pattern", "decision", "preference", "rule", "note", "correction")
# What `remember` calls a thing, and what each kind does.
_OWN_NAMES = {
    "trap": {"title": "description"},
    "pattern": {"title": "name"},
    "correction": {"title": "attempted", "body": "reason", "correct": "fix"},
}
_SHOWN_ANCHORS = 4
REASON = Param()
IMPORTANCE = Param("From 0 to 5; it tilts the order of results", "number", minimum=0, maximum=5, listed=False)


def save(context: Context, record: Data, *, personal: bool = False) -> Data:
    record = binding.with_contracts_checked(context, record)

    def answer(knowledge: Knowledge) -> Data:
        saved = knowledge.save(Content.of(record), context.source, personal=personal)
        store, pair = knowledge.store(personal=personal), None
        if saved.outcome == "created" and saved.entry.content.kind in pairs.PAIRED_KINDS:
            with store.writing():
                pair = pairs.open_for(store, saved.entry)
        return saved_data(saved, record) | {"paired_with": pair.old.id if pair else None}

    return context.from_knowledge(answer)


def saved_data(saved: Saved, given: Data) -> Data:
    entry = entry_data(saved.entry)
    was_masked = MASK in str(entry) and MASK not in str(given)
    return {
        "outcome": saved.outcome,
        "entry": entry,
        "same_title": [each.id for each in saved.namesakes],
        "notes": [f"What looked like a secret is stored as {MASK}."] if was_masked else [],
    }


def render_saved(data: Data, _room: int) -> str:
    entry = data["entry"]
    verb = {"created": "Recorded", "updated": "Updated", "unchanged": "Already recorded as"}[data["outcome"]]
    text = f"{verb} {entry['kind']} #{entry['id']}{_tied_to(entry)}."
    if entry["status"] == "staged":
        text += " It is not served until the user accepts it in `cortex review`."
    if same_title := ", ".join(f"#{number}" for number in data["same_title"]):
        text += f" Kept beside {same_title}, of the same title; retract what this replaces."
    elif older := data.get("paired_with"):
        text += f" It is much like #{older}: if it repeats or contradicts that, call resolve_pair."
    return text


def _tied_to(entry: Data) -> str:
    names = list(dict.fromkeys(each["item"] or each["path"] for each in entry["anchors"]))
    rest = f" and {len(names) - _SHOWN_ANCHORS} more" if len(names) > _SHOWN_ANCHORS else ""
    return f", tied to {', '.join(names[:_SHOWN_ANCHORS])}{rest}" if names else ""


@operation(
    render_saved,
    binding.PARAMS,
    writes=True,
    title=Param("The lesson in a sentence, naming the functions or types involved", required=True),
    wrong=Param("For a trap: a line or two of the mistaken code"),
    correct=Param("For a trap: what to write instead"),
    body=Param("Reasons or steps"),
    kind=Param("Default: trap if `correct` is given, else note", choices=_KINDS),
    tags=Param(type="array"),
    key=Param("A stable name; using it again updates the entry"),
    scope=Param("personal holds in all of this user's projects", choices=("project", "personal")),
    importance=IMPORTANCE,
    project=Param("A label to file it under", listed=False),
)
def remember(context: Context, scope: str = "project", **record: object) -> Data:
    """Record a lesson for later sessions. A trap is shown to any agent whose edit walks into it."""
    earlier: Data = {}
    if "key" in record and "kind" not in record:  # then it revises whatever has that key
        key, project = str(record["key"]).strip(), str(record.get("project", ""))
        earlier = context.from_knowledge(lambda knowledge: _keyed(knowledge, key, project, scope))["record"]
    kind = (
        record.get("kind")
        or earlier.get("kind")
        or ("trap" if {"wrong", "correct"} & record.keys() else "note")
    )
    if "contracts" in record and kind not in DECIDING_KINDS:
        raise Misuse('Only a decision or a rule has `contracts`: add kind: "decision".')
    own_names = _OWN_NAMES.get(str(kind), {})
    record = earlier | {own_names.get(name, name): value for name, value in record.items()} | {"kind": kind}
    if kind == "trap" and "correct" not in record:
        raise Misuse("A trap needs `correct`: what to write instead.")
    return save(context, record, personal=scope == "personal")


def _keyed(knowledge: Knowledge, key: str, project: str, scope: str) -> Data:
    for store in knowledge.stores(scope):
        if (entry := store.with_key(key, project)) and entry.content.status == "active":
            return {"record": entry.content.record() | {"title": ""}}
    return {"record": {}}


@operation(
    render_saved,
    writes=True,
    name=Param(required=True),
    intent=Param("What it achieves", required=True),
    body=Param("How it is done", required=True),
    uses=Param("The items that it uses", "array"),
)
def suggest_pattern(context: Context, **record: object) -> Data:
    """Propose a pattern, which the user accepts or dismisses."""
    return _propose(context, record | {"kind": "pattern"})


@operation(
    render_saved,
    writes=True,
    name=Param(required=True),
    procedure=Param("The steps", required=True),
    trigger=Param("When it applies"),
    when_not_to_use=Param(),
    tools=Param(type="array"),
)
def propose_skill(context: Context, **record: object) -> Data:
    """Propose a procedure that is worth repeating, which the user accepts or dismisses."""
    return _propose(context, record | {"kind": "skill"})


def _propose(context: Context, record: Data) -> Data:
    def answer(knowledge: Knowledge) -> Data:
        content = Content.of(record | {"status": "staged"})
        for entry in knowledge.entries(Where((content.kind,), statuses=("staged", "active"))):
            if entry.content.texts() == content.texts():
                return saved_data(Saved(entry, "unchanged"), record)
        return saved_data(knowledge.save(content, context.source), record)

    return context.from_knowledge(answer)


def render_status(data: Data, _room: int) -> str:
    status = data["entry"]["status"]
    return f"{'Restored' if status == 'active' else status.capitalize()} {entry_line(data['entry'])}"


def set_status(context: Context, id: int, status: str, reason: str = "", kind: str | None = None) -> Data:
    return context.from_knowledge(
        lambda knowledge: {
            "entry": entry_data(knowledge.set_status(id, status, context.source, reason, kind))
        }
    )


@operation(render_status, writes=True, id=ID, reason=REASON)
def retract(context: Context, id: int, reason: str = "", kind: str | None = None) -> Data:
    """Stop serving an entry that is wrong or out of date. Its history is kept."""
    return set_status(context, id, "retracted", reason, kind)


@operation(render_status, writes=True, id=ID, reason=REASON)
def restore(context: Context, id: int, reason: str = "") -> Data:
    """Serve a retracted, archived or superseded entry again."""

    def answer(knowledge: Knowledge) -> Data:
        if context.source != "user" and knowledge.entry(id)[1].content.status == "staged":
            raise Misuse(f"Entry {id} awaits the user's review: `cortex crystallize {id}` accepts it.")
        return {"entry": entry_data(knowledge.set_status(id, "active", context.source, reason))}

    return context.from_knowledge(answer)


@operation(
    render_status, writes=True, id=ID, by=Param("The entry that replaces it", "integer", required=True)
)
def supersede(context: Context, id: int, by: int, kind: str | None = None) -> Data:
    """Stop serving an entry in favour of another, and link the two."""
    return context.from_knowledge(
        lambda knowledge: {"entry": entry_data(knowledge.supersede(id, by, context.source, kind))}
    )


def _render_confirmed(data: Data, _room: int) -> str:
    entry = data["entry"]
    text = f"Confirmed #{entry['id']}{_tied_to(entry)}."
    if data["misnamed"]:
        text += f" It still names {one_line(', '.join(data['misnamed']))}, which the code no longer has."
    return text


@operation(
    _render_confirmed,
    writes=True,
    id=ID,
    revision=Param("To keep this revision of its history instead", listed=False),
)
def confirm(context: Context, id: int, revision: str = "") -> Data:
    """Say that an entry still holds, after you have checked it against the code that changed."""

    def answer(knowledge: Knowledge) -> Data:
        store, entry = knowledge.entry(id)
        if revision:
            chosen = [each for each in store.revisions(entry.uid) if each.uid.startswith(revision)]
            if len(chosen) != 1:
                raise Misuse(
                    f"`{one_line(revision, 40)}` does not name one revision: history({id}) shows them."
                )
            entry = replace(entry, head=chosen[0])
        stale = served(context, knowledge, [entry])[0]["stale"]
        anchors = None if store.is_personal else context.from_anchors(lambda code: code.renewed(entry))
        saved = knowledge.confirm(
            id,
            entry.head.anchors if anchors is None else anchors,
            context.source,
            entry.content if revision else None,
        )
        misnamed = [each["item"] or each["path"] for each in stale if each["what"] in ("renamed", "gone")]
        return {"outcome": saved.outcome, "entry": entry_data(saved.entry), "misnamed": misnamed}

    return context.from_knowledge(answer)


def stale_data(context: Context, knowledge: Knowledge) -> Data:
    anchored = [entry for store in knowledge.stores() for entry in store.anchored()]
    return {
        "entries": [each for each in served(context, knowledge, anchored) if each["stale"]],
        "anchored": len(anchored),
    }


def _render_stale(data: Data, room: int) -> str:
    blocks = ["\n".join([entry_line(each), *warnings(each)]) for each in data["entries"]]
    return (
        fit(blocks, room, "entries")
        if blocks
        else f"The code is unchanged under the {counted(data['anchored'], 'entry')} tied to it."
    )


@operation(_render_stale)
def knowledge_drift(context: Context) -> Data:
    """The entries whose code has changed, moved or vanished since they were written."""
    return context.from_knowledge(lambda knowledge: stale_data(context, knowledge))

"""Saving, changing and removing observations."""

import re
from dataclasses import replace

from ...core.budget import clip, counted
from ...core.errors import Misuse
from ...core.operations import Data, Param, operation
from ...core.ranking import near_misses
from ...memory import erasing, links
from ...memory.entries import Content, derived_uid
from ...memory.kinds import DECIDING_KINDS, KINDS, OVERHEARD, kind_of_type
from ...memory.knowledge import Knowledge, Saved
from ...memory.secrets import masked
from ..context import Context
from ..memory import binding, record
from ..memory.serving import ID, one_line
from .vocabulary import (
    CONFIDENCE,
    OBSERVATION_ID,
    PROJECT,
    REQUIRED,
    SCOPE,
    TYPE,
    observation,
    suggested_key,
    topic_key_of,
)

MAX_TITLE_CHARS = 200
MAX_CONTENT_BYTES = 64 << 10
_STATUSES = {"created": "created", "updated": "updated", "unchanged": "replayed"}
_LEARNING_CHARS, _LEARNING_WORDS = 20, 4  # the least that a learning has
_LEARNING_TITLE_CHARS = 80
_LEARNINGS = re.compile(r"(?im)^#{2,3}[ \t]+(?:Key[ \t]+)?Learnings?:?[ \t]*\r?$")
_LIST_ITEM = re.compile(r"(?m)^[ \t]*(?:[-*+]|\d{1,3}[.)])[ \t]+(.+(?:\n[ \t]{2,}[^\s*+\d-].*)*)")
_SOURCE = Param(choices=("manual", "ai", "auto", "import"))


def _record_of(given: Data) -> Data:
    """Our record for those of their arguments that were given."""
    if len(given.get("title", "")) > MAX_TITLE_CHARS:
        raise Misuse(
            f"`title` is over the limit of {MAX_TITLE_CHARS} characters: move the rest to `content`."
        )
    if (size := len(given.get("content", "").encode())) > MAX_CONTENT_BYTES:
        raise Misuse(f"`content` has {size:,} bytes, over the limit of {MAX_CONTENT_BYTES:,}: split it.")
    renamed = {"content": "body", "session_id": "session", "topic_key": "key", "source": "origin"}
    defaults = {"source": "manual", "confidence": 1}  # not worth storing
    ours = {renamed.get(name, name): value for name, value in given.items() if defaults.get(name) != value}
    if "key" in ours:
        ours["key"] = topic_key_of(ours["key"])
    return ours | ({"kind": kind_of_type(ours["type"])} if "type" in ours else {})


def save_observation(context: Context, knowledge: Knowledge, given: Data, **ours: object) -> Saved:
    given = {"type": "manual"} | given
    is_personal = given.pop("scope", "") == "personal"
    given.setdefault("session_id", f"manual-save-{given.get('project', 'default')}")
    content = Content.of(_record_of(given) | ours)
    store = knowledge.store(personal=is_personal)
    # The same words in another session are a repeat, not a second observation.
    twins = [
        each
        for each in store.with_heading(content)
        if replace(each.content, session=content.session) == content
    ]
    saved = (
        Saved(twins[0], "unchanged")
        if twins
        else knowledge.save(content, context.source, personal=is_personal, any_kind=True)
    )
    if saved.outcome == "unchanged":
        with store.writing():
            store.set_state(
                duplicates_key(saved.entry.uid), store.state(duplicates_key(saved.entry.uid), 0) + 1
            )
    return saved


def duplicates_key(entry_uid: str) -> str:
    return f"duplicates:{entry_uid}"


def saved_data(saved: Saved, given: Data) -> Data:
    return record.saved_data(saved, given) | {
        "id": saved.entry.id,
        "observation_ref": {"local_id": saved.entry.id},
        "status": _STATUSES[saved.outcome],
        "entry": observation(saved.entry),
    }


def _render_saved(data: Data, room: int) -> str:
    text = record.render_saved(data, room)
    if data.get("suggested_topic_key"):
        text += f" If this subject will change, give it topic_key {data['suggested_topic_key']}."
    if similar := data.get("similar_projects"):
        text += (
            f" The project is new, and much like {one_line(', '.join(similar))}: merge_projects joins them."
        )
    return text


@operation(
    _render_saved,
    writes=True,
    title=Param("Verb and object", required=True, any_length=True),
    content=Param("What, why, where, and what was learned", required=True, any_length=True),
    type=TYPE,
    project=PROJECT,
    session_id=Param(),
    scope=SCOPE,
    topic_key=Param("Saving under it again updates the observation"),
    confidence=CONFIDENCE,
    source=_SOURCE,
    tags=Param(type="array"),
    importance=record.IMPORTANCE,
)
def save(context: Context, **given: str) -> Data:
    """Save a decision, fix, convention or discovery for later sessions."""

    def answer(knowledge: Knowledge) -> Data:
        projects = {name for store in knowledge.stores() for name in store.projects() if name}
        project = given.get("project", "")
        data = saved_data(save_observation(context, knowledge, given), given)
        if "topic_key" not in given and data["status"] == "created":
            data["suggested_topic_key"] = suggested_key(given.get("type", ""), data["entry"]["title"])
        return data | {
            "similar_projects": near_misses(project, projects) if project and project not in projects else []
        }

    return context.from_knowledge(answer)


@operation(
    _render_saved,
    writes=True,
    idempotency_key=Param("A repeat under it saves nothing", required=True),
    observation=Param("The arguments of save", "object", required=True, any_length=True),
    relation=Param("{target: {local_id}, type}, and any of weight, confidence, reasoning", "object"),
    capability_tuple=Param("Kept as data", "object"),
)
def handoff(
    context: Context,
    idempotency_key: str,
    observation: Data,
    relation: Data | None = None,
    capability_tuple: Data | None = None,
) -> Data:
    """Save an observation for another agent exactly once, and link it."""
    given, state_key = save.checked(observation), f"handoff:{derived_uid(idempotency_key)}"
    payload = derived_uid(given, relation, capability_tuple)

    def answer(knowledge: Knowledge) -> Data:
        target = _target_of(knowledge, relation) if relation else None
        store = knowledge.store(personal=given.get("scope") == "personal")
        if earlier := store.state(state_key):
            if earlier["payload"] != payload:
                raise Misuse(
                    f"That `idempotency_key` was used for #{earlier['id']}, which said something else."
                )
            return saved_data(Saved(knowledge.entry(earlier["id"])[1], "unchanged"), given)
        saved = save_observation(context, knowledge, given, capability_tuple=capability_tuple)
        if relation and target:
            fields: Data = {
                name: relation[name] for name in ("weight", "confidence", "reasoning") if name in relation
            }
            links.relate(knowledge, (saved.entry.id, target), relation["type"], fields)
        with store.writing():
            store.set_state(state_key, {"id": saved.entry.id, "payload": payload})
        return saved_data(saved, given)

    return context.from_knowledge(answer)


def _target_of(knowledge: Knowledge, relation: Data) -> int:
    target = relation["target"].get("local_id") if isinstance(relation.get("target"), dict) else None
    if type(target) is not int or relation.get("type") not in links.RELATIONS:
        raise Misuse(
            f'`relation` must be {{"target": {{"local_id": ID}}, "type": {" or ".join(links.RELATIONS)}}}.'
        )
    return knowledge.entry(target)[1].id


@operation(
    _render_saved,
    binding.PARAMS,
    writes=True,
    id=ID,
    title=Param(),
    content=Param(),
    type=TYPE,
    project=PROJECT,
    scope=Param("The other scope gives it another id", choices=SCOPE.choices),
    topic_key=Param(),
    wrong=Param("Of a trap"),
    correct=Param("Of a trap"),
    tags=Param(type="array"),
    importance=record.IMPORTANCE,
)
def update(context: Context, id: int, **given: object) -> Data:
    """Change some fields of an entry. What it said before stays in its history."""
    if not given:
        raise Misuse(f"Nothing to change: give any of {', '.join(list(update.params)[1:])}.")
    scope = given.pop("scope", None)
    given = binding.with_contracts_checked(context, given)

    def changes(content: Content) -> Data:
        ours, titled_by = _record_of(given), KINDS[content.kind].titled_by
        if "title" in ours and titled_by in content.fields and not content.title:
            ours[titled_by] = ours.pop("title")
        if content.kind != kind_of_type(content.fields.get("type", "")) and content.kind != "note":
            ours.pop("kind", None)  # a trap, a wall or a rule stays one, whatever its type
        return ours

    def answer(knowledge: Knowledge) -> Data:
        store, entry = knowledge.entry(id)
        was_overheard = store.revisions(entry.uid)[0].source in OVERHEARD
        if "contracts" in given and entry.content.kind not in DECIDING_KINDS:
            raise Misuse(
                f"Only a decision or a rule has `contracts`, and entry {id} is a {entry.content.kind}."
            )
        if "contracts" in given and was_overheard and context.source != "user":
            raise Misuse(
                f"Entry {id} was only overheard. The user can give it force: cortex update {id} --contracts …"
            )
        saved = knowledge.update(id, changes, context.source, "update")
        moved = knowledge.move(id, context.source, personal=scope == "personal") if scope else saved.entry
        return saved_data(saved if moved.id == id else Saved(moved, "updated"), given)

    return context.from_knowledge(answer)


@operation(
    _render_saved,
    writes=True,
    title=REQUIRED,
    content=REQUIRED,
    project=PROJECT,
    scope=SCOPE,
    topic_key=Param(),
)
def save_rule(context: Context, **given: str) -> Data:
    """Save a rule that always applies. A personal one applies in every project."""
    given = {"type": "pattern", "topic_key": f"rules/{given['title']}"} | given
    return context.from_knowledge(
        lambda knowledge: saved_data(
            save_observation(context, knowledge, given, kind="rule", tags=["rule", "directive"]), given
        )
    )


def _render_captured(data: Data, _room: int) -> str:
    if not data["extracted"]:
        return "No learnings found: they are list items of four words or more under `## Key Learnings`."
    return ", ".join(f"{data[name]} {name}" for name in ("extracted", "saved", "duplicates", "failed"))


@operation(
    _render_captured,
    writes=True,
    content=Param(required=True, any_length=True),
    project=PROJECT,
    session_id=Param(),
    source=Param(),
)
def capture_passive(context: Context, content: str, source: str = "auto", **given: object) -> Data:
    """Save each list item under the text's last `## Key Learnings`."""
    _, *sections = _LEARNINGS.split(content)
    section = re.split(r"(?m)^#{1,3}[ \t]", sections[-1])[0] if sections else ""
    items = [" ".join(item.split()) for item in _LIST_ITEM.findall(section)]
    learnings = [
        each for each in items if len(each) >= _LEARNING_CHARS and len(each.split()) >= _LEARNING_WORDS
    ]

    def answer(knowledge: Knowledge) -> Data:
        outcomes, notes = [], []
        for learning in masked(
            learnings
        ):  # before a title is cut from it, which could cut a secret's cue off
            said = {
                "title": clip(learning, _LEARNING_TITLE_CHARS),
                "content": learning,
                "type": "passive",
                "source": source,
            }
            try:
                outcomes.append(save_observation(context, knowledge, given | said).outcome)
            except Misuse as error:
                notes.append(str(error))
        counts = {
            "saved": outcomes.count("created"),
            "duplicates": outcomes.count("unchanged"),
            "failed": len(notes),
        }
        return {"extracted": len(learnings), **counts, "notes": notes}

    return context.from_knowledge(answer)


@operation(lambda data, _room: str(data["topic_key"]), type=Param(), title=Param(), content=Param())
def suggest_topic_key(_context: Context, type: str = "", title: str = "", content: str = "") -> Data:
    """A stable key for a subject that will change."""
    if not (title or content):
        raise Misuse("Give a `title` or a `content` to make the key from.")
    return {"topic_key": suggested_key(type.lower(), title or " ".join(content.split()[:8]))}


@operation(record.render_status, writes=True, observation_id=OBSERVATION_ID)
def archive(context: Context, observation_id: int) -> Data:
    """Stop serving an entry. Search finds it with include_archived, and restore brings it back."""
    return record.set_status(context, observation_id, "archived")


def _render_deleted(data: Data, room: int) -> str:
    return f"Deleted #{data['id']} for good." if data["hard_delete"] else record.render_status(data, room)


@operation(
    _render_deleted,
    writes=True,
    final_with="hard_delete",
    id=ID,
    hard_delete=Param("Also from its history and the backups. This cannot be undone", "boolean"),
)
def delete(context: Context, id: int, hard_delete: bool = False) -> Data:
    """Archive an entry, or remove it for good."""
    if hard_delete:
        data = context.from_knowledge(lambda knowledge: {"notes": erasing.erase(knowledge, id)})
    else:
        data = record.set_status(context, id, "archived")
    return data | {"id": id, "hard_delete": hard_delete}


@operation(
    lambda data, _room: f"Moved {counted(data['moved'], 'entry')} to {one_line(data['to'])}.",
    writes=True,
    from_=Param("Their names", "array", required=True),
    to=REQUIRED,
)
def merge_projects(context: Context, from_: list[str], to: str) -> Data:
    """File the entries of some projects under another. undo takes it back."""
    return context.from_knowledge(
        lambda knowledge: {
            "moved": knowledge.merge_projects(from_, to.strip(), context.source),
            "to": to.strip(),
        }
    )

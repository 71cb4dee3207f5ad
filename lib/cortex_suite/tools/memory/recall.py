"""Finding what was learned."""

import re
import zlib

from ...core.budget import CHARS_PER_TOKEN, clip, counted, fit
from ...core.errors import Misuse
from ...core.operations import Data, Param, operation
from ...memory import importance
from ...memory.entries import Entry, now
from ...memory.kinds import SEARCHED_KINDS, WARNING_KINDS
from ...memory.knowledge import Knowledge
from ...memory.past import time_of
from ...memory.search import MODES, Hit, Query
from ...memory.store import Where
from ..context import Context
from . import walls
from .serving import (
    AS_OF,
    BRANCH,
    FIELD_CHARS,
    HINT,
    ID,
    LINE_CHARS,
    QUOTED,
    entry_line,
    entry_text,
    find,
    served,
)

MAX_EXPANDED = 12
LISTING_CHARS = 2000 * CHARS_PER_TOKEN
_COMMON_KINDS = ("trap", "pattern", "decision", "preference", "rule", "note")
_NEWEST_OTHERS = 8  # shown when the others do not all fit: more lines chosen by age alone would tell little
_WALLS_BESIDE_TRAPS = 3
_OVERHEAD_CHARS = 200  # of an entry's text, besides its longest field
_SINCE = Param("An earlier answer's `as of` stamp, to leave out what it had")
_HINT_DIGITS = re.compile(r"\.\d{6}(\d{3})Z$")


def _render_recalled(data: Data, room: int) -> str:
    entries = data["entries"]
    if not entries:
        if not data["stored"]:
            advice = "" if data["notes"] else " Save a lesson with remember(title, wrong, correct)."
            return f"Nothing is recorded yet.{advice}"
        stored = counted(data["stored"], "entry")
        return f"Nothing about that among {stored}. Try other words, or a name from the code."
    blocks = [QUOTED]
    for entry in entries:
        blocks.append(entry_text(entry, max(FIELD_CHARS, room // len(entries) - _OVERHEAD_CHARS)))
        if data["explain"]:
            blocks[-1] += f"\n[why] {'; '.join(entry['why'])}"
    return fit(blocks, room, "entries", "narrow the topic")


@operation(
    _render_recalled,
    topic=Param("Words, a name or an error message; or #ID for one entry", required=True),
    kind=Param(choices=tuple(dict.fromkeys((*_COMMON_KINDS, *SEARCHED_KINDS)))),
    limit=Param(type="integer"),
    mode=Param("multi_hop follows links; direct uses words alone", choices=MODES, listed=False),
    explain=Param("Say why each entry ranked", "boolean", listed=False),
    scope=Param(choices=("project", "personal"), listed=False),
    project=Param("Only entries filed under this project", listed=False),
    include_archived=Param(type="boolean", listed=False),
    as_of=AS_OF,
    branch=BRANCH,
)
def recall(
    context: Context,
    topic: str,
    kind: str | None = None,
    limit: int = 8,
    mode: str = "auto",
    explain: bool = False,
    scope: str | None = None,
    project: str | None = None,
    include_archived: bool = False,
    as_of: str = "",
    branch: str = "",
) -> Data:
    """Search what earlier sessions learned here: traps, patterns, decisions and notes."""

    def answer(knowledge: Knowledge) -> Data:
        statuses = ("active", "archived") if include_archived else ("active",)
        where = Where((kind,) if kind else SEARCHED_KINDS, knowledge.labels_of(project), statuses)
        query = Query(topic, where, limit, mode)
        hits = _by_id(context, knowledge, query) or find(context, knowledge, query, scope).hits
        entries = served(context, knowledge, (hit.entry for hit in hits))
        return {
            "entries": [
                entry | {"score": round(hit.score, 4), "why": hit.why}
                for entry, hit in zip(entries, hits, strict=True)
            ],
            "stored": sum(store.count() for store in knowledge.stores()),
            "explain": explain,
        }

    return context.from_knowledge(answer, as_of=as_of, branch=branch)


def _by_id(context: Context, knowledge: Knowledge, query: Query) -> list[Hit]:
    """`#12` is an entry, unless there is none and some text has those words, as one about a ticket may."""
    number = re.fullmatch(r"#(\d{1,18})", query.text.strip())
    if not number:
        return []
    found = [entry for store in knowledge.stores() if (entry := store.entry(int(number[1])))]
    if not found and not find(context, knowledge, query).hits:
        raise Misuse(f"There is no entry {number[0]}.")
    shown = [entry for entry in found if entry.content.status in query.where.statuses]
    if found and not shown:
        context.notes.append(f"{number[0]} is {found[0].content.status}: history({number[1]}) shows it.")
    importance.count_access(knowledge, shown)
    return [Hit(entry, 1.0, ["its id"]) for entry in shown]


def listing(
    context: Context, kinds: tuple[str, ...], hint: str, *, expand_all: bool = False, since: str = ""
) -> Data:
    """Every entry of a kind: in full those that the hint matches, and the others a line each."""

    def answer(knowledge: Knowledge) -> Data:
        stamp, after = _stamp(hint), _time_of_stamp(since) if since else ""
        hits = find(context, knowledge, Query(hint, Where(kinds), MAX_EXPANDED)).hits
        matching = {hit.entry.id: hit.entry for hit in hits}
        headings = [each for store in knowledge.stores() for each in store.headings(Where(kinds))]
        changed = {each.id: each.title for each in headings if each.moved_at > after}
        others = [
            {"id": number, "title": title} for number, title in changed.items() if number not in matching
        ]
        expanded = list(matching.values())
        if expand_all:
            ids = [number for number in changed if number not in matching]
            expanded += [entry for store in knowledge.stores() for entry in store.entries_by_id(ids)]
        # Only an answer to the same hint has shown its matches in full.
        is_repeat = _HINT_DIGITS.findall(since.strip()) == _HINT_DIGITS.findall(stamp)
        importance.count_access(knowledge, [] if is_repeat else list(matching.values()))
        return {
            "kind": kinds[0],
            "entries": served(context, knowledge, expanded),
            "shown_before": [number for number in matching if is_repeat and number not in changed],
            "others": [] if expand_all else others,
            "unchanged": sum(each.id not in changed and each.id not in matching for each in headings),
            "walls": _walls(context, knowledge, hint, after if is_repeat else "") if "trap" in kinds else [],
            "withdrawn": _withdrawn(knowledge, kinds, after) if since else [],
            "as_of": stamp,
        }

    return context.from_knowledge(answer)


def _stamp(hint: str) -> str:
    """The time, whose nanoseconds are a checksum of the hint. It stays RFC 3339, and needs no state."""
    return f"{now().removesuffix('Z')}{zlib.crc32(' '.join(hint.lower().split()).encode()) % 1000:03}Z"


def _time_of_stamp(since: str) -> str:
    try:
        stamped = time_of(since)
    except Misuse:
        raise Misuse("`since` must be the stamp after `as of` at the end of an earlier answer.") from None
    return stamped if stamped <= now() else ""  # once the clock is set back, anything may be news


def _withdrawn(knowledge: Knowledge, kinds: tuple[str, ...], after: str) -> list[int]:
    where = Where(kinds, statuses=("retracted", "superseded", "archived"))
    return [
        each.id for store in knowledge.stores() for each in store.headings(where) if each.moved_at > after
    ]


def _walls(context: Context, knowledge: Knowledge, hint: str, after: str) -> list[Data]:
    wanted = Where(("wall",))
    changed = {e.id for store in knowledge.stores() for e in store.headings(wanted) if e.moved_at > after}
    found = walls.about(context, knowledge, hint, _WALLS_BESIDE_TRAPS) if changed else []
    return served(context, knowledge, (wall for wall in found if wall.id in changed))


def _render_listing(data: Data, room: int) -> str:
    kind, before = data["kind"], data["shown_before"]
    if not (data["entries"] or data["others"] or data["unchanged"] or data["walls"] or data["withdrawn"]):
        return f"No {kind}s are recorded yet. Save one with remember."
    ending = "".join(f"\n{line}" for line in [*map(walls.wall_line, data["walls"]), _unchanged_line(data)])
    room -= len(ending)
    texts = [entry_text(each) for each in data["entries"] if each["id"] not in before]
    text = fit([QUOTED, *texts], room, f"{kind}s", "narrow the hint") if texts else ""
    if not data["entries"]:
        text = f"No {kind} matches the hint."
    return f"{text}{_other_lines(data, room - len(text) - 1)}{ending}".lstrip("\n")


def _other_lines(data: Data, room: int) -> str:
    kind, others = data["kind"], data["others"]
    heading = f'\nOther {kind}s (recall "#ID" shows one):'
    if not others or len(heading) > room // 2:
        return ""
    everything = "\n".join([heading, *map(entry_line, others[:room])])
    if len(everything) <= room:
        return everything
    lines = [heading, *map(entry_line, others[:_NEWEST_OTHERS])]
    while (
        len(
            text := "\n".join(
                [*lines, f"… {len(others) - len(lines) + 1:,} more, which the hint does not match."]
            )
        )
        > room
    ):
        lines.pop()
    return text


def _unchanged_line(data: Data) -> str:
    parts = []
    if before := data["shown_before"]:
        stale = [f"#{each['id']}" for each in data["entries"] if each["id"] in before and each["stale"]]
        parts.append(f"{len(before)} matching as before")
        if stale:
            parts.append(f"but the code has changed under {' '.join(stale)} (recall says how)")
    if data["unchanged"]:
        parts.append(f"{counted(data['unchanged'], 'other')} unchanged")
    if withdrawn := data["withdrawn"]:
        parts.append(f"no longer served: {clip(' '.join(f'#{number}' for number in withdrawn), LINE_CHARS)}")
    return ", ".join([*parts, f"as of {data['as_of']}"])


@operation(
    _render_listing,
    default_chars=LISTING_CHARS,
    hint=HINT,
    detail=Param(choices=("index", "full")),
    since=_SINCE,
)
def get_anti_patterns(context: Context, hint: str, detail: str = "index", since: str = "") -> Data:
    """The recorded traps for a task, each with its wrong and its correct code. Call before you edit."""
    return listing(context, WARNING_KINDS, hint, expand_all=detail == "full", since=since)


@operation(
    _render_listing,
    default_chars=LISTING_CHARS,
    hint=HINT,
    detail=Param(choices=("summary", "standard", "full")),
    since=_SINCE,
)
def list_patterns(context: Context, hint: str, detail: str = "standard", since: str = "") -> Data:
    """How this project does things: the recorded patterns for a task."""
    return listing(context, ("pattern",), hint, expand_all=detail == "full", since=since)


@operation(
    _render_listing,
    default_chars=LISTING_CHARS,
    hint=HINT,
    detail=Param(choices=("index", "full")),
    since=_SINCE,
)
def get_preferences(context: Context, hint: str, detail: str = "index", since: str = "") -> Data:
    """The user's preferences and standing rules, those for the task first."""
    return listing(context, ("preference", "rule"), hint, expand_all=detail == "full", since=since)


def _render_handles(data: Data, room: int) -> str:
    lines = [
        entry_line(each | {"title": f"{each['title']}: {each['intent']}".rstrip(": ")})
        for each in data["handles"]
    ]
    return (
        fit(lines, room, "patterns", "use list_patterns(hint)") if lines else "No patterns are recorded yet."
    )


@operation(_render_handles)
def list_memory_handles(context: Context) -> Data:
    """Every pattern as a line. expand_memory gives one in full."""

    def handle(entry: Entry) -> Data:
        return {
            "id": entry.id,
            "title": entry.content.heading,
            "intent": entry.content.fields.get("intent", ""),
        }

    return context.from_knowledge(
        lambda knowledge: {
            "handles": [handle(each) for each in reversed(knowledge.entries(Where(("pattern",))))]
        }
    )


def _render_entry(data: Data, room: int) -> str:
    return f"{QUOTED}\n{entry_text(data['entry'], room)}"


@operation(_render_entry, id=ID, as_of=AS_OF, branch=BRANCH)
def expand_memory(context: Context, id: int, as_of: str = "", branch: str = "") -> Data:
    """One entry in full, whatever its kind or status."""

    def answer(knowledge: Knowledge) -> Data:
        _, entry = knowledge.entry(id)
        importance.count_access(knowledge, [entry])
        return {"entry": served(context, knowledge, [entry])[0]}

    return context.from_knowledge(answer, as_of=as_of, branch=branch)

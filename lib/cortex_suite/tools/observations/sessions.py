"""Sessions, with their prompts and summaries."""

from ...core.budget import fit_sections
from ...core.errors import Misuse
from ...core.operations import Data, Param, operation
from ...memory.entries import Content, Entry, now
from ...memory.knowledge import Knowledge
from ...memory.store import Where
from ..context import Context
from ..memory import record
from ..memory.serving import QUOTED, entry_line, one_line
from . import finding
from .vocabulary import COUNT, PREVIEW_CHARS, PROJECT, REQUIRED, SCOPE, observation, observed, title_line

_RECENT = 5  # sessions, and prompts


def _session(knowledge: Knowledge, session_id: str) -> Entry | None:
    return next(iter(knowledge.entries(Where(("session",), keys=(session_id.strip(),)), "project")), None)


def _open_session(knowledge: Knowledge, project: str) -> str:
    """For a prompt or a summary that names no session."""
    recent = knowledge.newest(Where(("session",), (project,)), _RECENT, "project")
    unended = (each.content.key for each in recent if "ended_at" not in each.content.fields)
    return next(unended, None) or f"manual-save-{project or 'default'}"


@operation(record.render_saved, writes=True, id=REQUIRED, project=PROJECT, directory=Param())
def session_start(context: Context, id: str, project: str = "", directory: str = "") -> Data:
    """Note that a session has begun."""
    session = {
        "kind": "session",
        "key": id,
        "title": id,
        "session": id,
        "project": project,
        "directory": directory,
    }
    return record.save(context, session)


@operation(
    lambda data, _room: f"Ended {entry_line(data['entry'])}", writes=True, id=REQUIRED, summary=Param()
)
def session_end(context: Context, id: str, summary: str = "") -> Data:
    """Note that a session has ended, with what came of it."""

    def answer(knowledge: Knowledge) -> Data:
        session = _session(knowledge, id)
        if session is None:
            raise Misuse(f"There is no session `{one_line(id, 60)}`: session_start begins one.")
        if summary:
            said = {"kind": "summary", "body": summary, "session": id, "project": session.content.project}
            knowledge.save(Content.of(said), context.source)
        ended_at = session.content.fields.get("ended_at") or now()
        return record.saved_data(knowledge.update(session.id, {"ended_at": ended_at}, context.source), {})

    return context.from_knowledge(answer)


def _save_in_session(context: Context, said: Data, project: str, session_id: str) -> Data:
    def answer(knowledge: Knowledge) -> Data:
        filed = {"project": project, "session": session_id or _open_session(knowledge, project)}
        return record.saved_data(knowledge.save(Content.of(said | filed), context.source), said)

    return context.from_knowledge(answer)


@operation(
    record.render_saved,
    writes=True,
    content=Param("Goal, discoveries, what was done, next steps, relevant files", required=True),
    project=PROJECT,
    session_id=Param(),
)
def session_summary(context: Context, content: str, project: str = "", session_id: str = "") -> Data:
    """Save what the next session should know of this one. Call before you finish, and after a compaction."""
    return _save_in_session(
        context, {"kind": "summary", "type": "session_summary", "body": content}, project, session_id
    )


@operation(record.render_saved, writes=True, content=REQUIRED, project=PROJECT, session_id=Param())
def save_prompt(context: Context, content: str, project: str = "", session_id: str = "") -> Data:
    """Save what the user asked for."""
    return _save_in_session(
        context, {"kind": "turn", "speaker": "user", "body": content}, project, session_id
    )


def _render_recent(data: Data, room: int) -> str:
    def session_line(session: Data) -> str:
        state = "ended" if session.get("ended_at") else "open"
        return one_line(
            f"{session['key']} ({session['created_at'][:10]}, {state}) {session['summary']}", PREVIEW_CHARS
        )

    sections = [
        ["Last summary:", *(f"  {one_line(each['content'], room // 4)}" for each in data["summaries"])],
        ["Sessions:", *(f"  {session_line(each)}" for each in data["sessions"])],
        ["Prompts:", *(f"  {one_line(each['body'], PREVIEW_CHARS)}" for each in data["prompts"])],
        ["Observations:", *map(title_line, data["observations"])],
    ]
    totals = finding.render_totals(data["totals"], room)
    texts = fit_sections(sections, room - len(QUOTED + totals) - 2)
    if not texts:
        return "Nothing is recorded for that." + (f" In all: {totals}" if totals else "")
    return "\n".join([QUOTED, *texts, totals])


@operation(_render_recent, project=PROJECT, scope=SCOPE, limit=COUNT)
def context_(context: Context, project: str | None = None, scope: str | None = None, limit: int = 20) -> Data:
    """The recent sessions, prompts and observations. Call at the start, and after a compaction."""

    def answer(knowledge: Knowledge) -> Data:
        def newest(kind: str, count: int, *sessions: str) -> list[Data]:
            where = Where((kind,), knowledge.labels_of(project), sessions=sessions)
            return [observation(each) for each in knowledge.newest(where, count, scope)]

        def with_summary(session: Data) -> Data:
            return session | {
                "summary": "".join(each["body"] for each in newest("summary", 1, session["session_id"]))
            }

        return {
            "sessions": [with_summary(each) for each in newest("session", _RECENT)],
            "summaries": newest("summary", 1),
            "prompts": newest("turn", _RECENT),
            "observations": [
                observation(e) for e in knowledge.newest(observed(knowledge, project), limit, scope)
            ],
            "totals": finding.totals(knowledge),
        }

    return context.from_knowledge(answer)

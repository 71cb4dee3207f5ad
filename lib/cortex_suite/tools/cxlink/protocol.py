"""What all of CX-LINK's operations share: its project, branch and time fields, and its stream's events."""

from datetime import UTC, datetime, timedelta
from pathlib import Path

from ...core.operations import Data, Param
from ...memory.entries import now, timestamp
from ...memory.knowledge import Knowledge
from ..context import Context

_EPOCH = datetime.fromtimestamp(0, UTC)
_MILLISECOND = timedelta(milliseconds=1)
_YEAR_3000 = 32_503_680_000_000

PROJECT = Param(listed=False)  # a server has one workspace, which is the default
BRANCH = Param("Default: the current one")


def time_param(about: str = "Unix ms", *, required: bool = False) -> Param:
    return Param(about, "integer", required, minimum=0, maximum=_YEAR_3000)


def milliseconds(moment: str) -> int:
    return (datetime.fromisoformat(moment) - _EPOCH) // _MILLISECOND


def moment_at(unix_ms: int) -> str:
    """The end of that millisecond, so that a time which an answer gave includes what happened in it."""
    return timestamp((_EPOCH + (unix_ms + 1) * _MILLISECOND - timedelta.resolution).isoformat())


def label_of(knowledge: Knowledge, project: str) -> str:
    """What entries are filed under. The workspace's own have none."""
    return "" if "" in knowledge.labels_of(project) else project.strip()


def project_name(context: Context, project: str) -> str:
    return project or Path(context.workspace.shared_folder).parent.name


def stream_event(context: Context, project: str, event_type: str, payload: Data) -> Data:
    return {
        "sessionId": context.session or "command",
        "projectId": project_name(context, project),
        "step": milliseconds(now()),
        "deltaType": "append",
        "payload": {"eventType": event_type} | payload,
    }

"""CX-LINK's agents. None is a model: each names operations that are run on a text in turn."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ...core.budget import CHARS_PER_TOKEN
from ...core.operations import Data, Operation, Param, operation
from ..context import Context
from ..economy import tokens
from . import asking, evolving, protocol
from .retrieval import DEFAULT_TOP_K, SEARCH


@dataclass(frozen=True)
class _Task:
    text: str
    context: str = ""
    projectId: str = ""
    branch: str = ""
    topK: int = DEFAULT_TOP_K
    maxChars: int = 1200
    dryRun: bool = True


@dataclass(frozen=True)
class _Step:
    about: str
    operation: Operation
    arguments: Callable[[_Task], Data]


def _evolution(task: _Task, *, dry_run: bool) -> Data:
    filing = {"projectId": task.projectId, "branch": task.branch}
    return {"text": task.text, "context": task.context, "dryRun": dry_run} | filing


_PLAN = _Step(
    "plan from what is retrieved",
    asking.cortexa_plan,
    lambda task: {"query": task.text, "projectId": task.projectId, "branch": task.branch, "topK": task.topK},
)
_PRUNE = _Step(
    "keep the most telling lines",
    tokens.optimize,
    lambda task: {
        "context": task.text,
        "query": task.context,
        "max_tokens": task.maxChars // CHARS_PER_TOKEN,
    },
)
_JUDGE = _Step("evolve as a dry run", evolving.cortexa_evolve, lambda task: _evolution(task, dry_run=True))
_RECORD = _Step("evolve", evolving.cortexa_evolve, lambda task: _evolution(task, dry_run=task.dryRun))
_AGENTS = {
    **dict.fromkeys(("planner", "refactor"), (_PLAN,)),
    "compressor": (_PRUNE,),
    **dict.fromkeys(("writer", "critic"), (_JUDGE,)),
    **dict.fromkeys(("evolution_writer", "evolution_critic", "evolution_consolidator"), (_JUDGE,)),
    "evolution_archivist": (_RECORD,),
    "multi_agent_loop": (_PLAN, _RECORD),
}


@operation(lambda data, _room: "\n".join("{id}: {description}".format(**each) for each in data["agents"]))
def cortexa_agent_list(_context: Context) -> Data:
    """What each agent does. None asks a model."""
    agents = [
        {
            "id": name,
            "description": ", then ".join(each.about for each in steps),
            "mutation": _RECORD in steps,
        }
        for name, steps in _AGENTS.items()
    ]
    return {"agents": agents}


def _render_run(data: Data, room: int) -> str:
    steps = _AGENTS[data["agent"]]
    return "\n".join(each.operation.render(data["result"][each.operation.name], room) for each in steps)


@operation(
    _render_run,
    writes=True,
    agent=Param(required=True, choices=tuple(_AGENTS)),
    text=Param(required=True),
    dryRun=Param("Default: true", "boolean"),
    context=Param(),
    topK=SEARCH["topK"],
    maxChars=Param("For the compressor", "integer", minimum=64),
    branch=protocol.BRANCH,
    projectId=protocol.PROJECT,
)
def cortexa_agent_run(workspace: Context, agent: str, **given: Any) -> Data:
    """Run one of them on a text."""
    task = _Task(**given)
    result = {
        each.operation.name: each.operation.run(workspace, **each.arguments(task)) for each in _AGENTS[agent]
    }
    notes = [note for each in result.values() for note in each.pop("notes", ())]
    return {"agent": agent, "dryRun": task.dryRun, "result": result, "notes": list(dict.fromkeys(notes))}

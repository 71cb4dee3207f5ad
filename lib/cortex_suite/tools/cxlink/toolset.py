"""The `cortexa_*` tools. Over MCP, those that write wait for the user's leave."""

from dataclasses import replace
from typing import Any

from ... import __version__
from ...core import environment
from ...core.errors import Failure
from ...core.operations import Data, Operation, operation, operations_in
from ...memory.entries import now
from ..context import Context
from . import agents, asking, branching, codec, compaction, evolving, healing, ingesting
from .protocol import milliseconds

_MUTATIONS = "CORTEXA_MCP_ENABLE_MUTATIONS"


def _render_health(data: Data, room: int) -> str:
    memory = "The store is {status}. {recommendation}".format(**data["memoryHealth"])
    return f"{memory}\n{healing.cortexa_self_heal_status.render({'status': data['selfHealing']}, room)}"


@operation(_render_health)
def cortexa_health(context: Context) -> Data:
    """The health of the store, and of self-healing."""
    return {
        "service": "cortex-suite",
        "version": __version__,
        "ts": milliseconds(now()),
        "selfHealing": healing.cortexa_self_heal_status.run(context)["status"],
    } | context.from_knowledge(lambda knowledge: {"memoryHealth": compaction.memory_health(knowledge)})


def _guarded(tool: Operation) -> Operation:
    def run(context: Context, /, **arguments: Any) -> Data:
        is_over_mcp = context.source == "agent" and context.session
        if is_over_mcp and not environment.switch(_MUTATIONS, False):
            raise Failure(
                f"{tool.name} writes, which is off over MCP. "
                f"The user can set {_MUTATIONS}=true in this server's environment and restart it."
            )
        return tool.run(context, **arguments)

    return replace(tool, run=run) if tool.writes else tool


_MODULES = [asking, branching, ingesting, evolving, agents, compaction, healing, codec]
TOOLS = [
    cortexa_health,
    *(_guarded(each) for each in operations_in(_MODULES) if each.name.startswith("cortexa_")),
]

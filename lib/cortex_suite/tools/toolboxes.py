"""The two servers: which operations each has, which it lists, and what it tells a client about itself."""

import time
from typing import NoReturn

from ..core.operations import operations_in
from ..core.toolbox import Toolbox
from . import (
    architecture,
    boundaries,
    browse,
    changes,
    graph,
    impact,
    inventory,
    items,
    memory,
    packet,
    text_search,
    views,
)
from .context import Context

_INSTRUCTIONS = {
    "graphify": "The dependency graph of this workspace's code, checked against the disk at every answer.",
    "quartz-ctx": "What this workspace's code is, checked against the disk at every answer. "
    "Start a task with get_api_context, and prefer get_item, get_source and find_references to grep and to "
    "reading whole files.",
    "cortex": "What earlier sessions learned about this workspace. Call get_anti_patterns before you edit, "
    "and remember when something surprises you or the user corrects you.",
}

_CODE_TOOLS = operations_in(
    [packet, items, browse, graph, changes, impact, text_search, architecture, boundaries, inventory, views]
)
_CODE_SETS = {
    "code": (
        *("get_api_context", "get_item", "get_source", "get_outline", "find_references", "query_graph"),
        *(
            "simulate_change",
            "get_delta",
            "search_items",
            "search_code",
            "list_items",
            "trace_across_languages",
        ),
    ),
    "graph": (
        "analyze_architecture",
        "detect_cycles",
        "query_graph",
        "explain_dependency_path",
        "simulate_change",
        "get_item",
    ),
}


def quartz_ctx(context: Context) -> Toolbox:
    return Toolbox(context, _CODE_TOOLS, {"core": _CODE_SETS["code"], **_CODE_SETS})


def cortex(context: Context) -> Toolbox:
    """It answers about code too, from the same index, but leaves the listing of those tools to quartz-ctx."""
    core = ("recall", "get_anti_patterns", "list_patterns", "remember")
    return Toolbox(context, operations_in([memory]) + _CODE_TOOLS, {"core": core, **_CODE_SETS})


def serve(name: str, context: Context, toolsets: str) -> NoReturn:
    from ..core import mcp, stdio

    toolbox = (quartz_ctx if name == "quartz-ctx" else cortex)(context)
    toolbox.choose(toolsets)
    context.session_start = time.time()
    # Two servers start together, and one cold index is enough.
    warm_up = (lambda: context.from_code(lambda _catalog: {})) if name != "cortex" else None
    stdio.serve(mcp.Server(name, _INSTRUCTIONS[name], toolbox), warm_up)

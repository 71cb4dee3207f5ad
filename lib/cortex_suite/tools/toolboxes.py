"""The two servers: which operations each has, which it lists, and what it tells a client about itself."""

import time
from typing import NoReturn

from ..core.operations import operations_in
from ..core.toolbox import Toolbox
from . import (
    analysis,
    architecture,
    boundaries,
    browse,
    changes,
    graph,
    impact,
    inventory,
    items,
    packet,
    text_search,
    views,
)
from .context import Context
from .cxlink import toolset as cxlink
from .decisions import asking
from .economy import debt, plans, tokens
from .learning import closing, hook_tools, proof, settling
from .memory import anchored, history, recall, record, session, task, walls
from .observations import edges, finding, metrics, saving, sessions

_INSTRUCTIONS = {
    "graphify": "The dependency graph of this workspace's code, checked against the disk at every answer.",
    "quartz-ctx": "What this workspace's code is, checked against the disk at every answer. "
    "Start a task with get_api_context, and prefer get_item, get_source and find_references to grep and to "
    "reading whole files.",
    "cortex": "What earlier sessions learned about this workspace. Call get_context as you start a task, "
    "and remember when something surprises you or the user corrects you. A tool that is named to you "
    "and not listed, such as why_is_this_here, is called through `more`.",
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
_DISPUTE_TOOLS = [
    *(settling.resolve_challenge, settling.resolve_pair, settling.settle_dispute),
    *(settling.loop_queue, settling.loop_judge, proof.loop_digest),
]
_MEMORY_TOOLS = [
    *operations_in([task, recall, record, walls, session, history, asking, hook_tools]),
    *(closing.flush_knowledge_markers, closing.closeout_session, *_DISPUTE_TOOLS),
]
_OBSERVATION_TOOLS = [
    *operations_in([saving, finding, sessions, edges, metrics]),
    tokens.stats,
    tokens.consolidate,
]
_ECONOMY_TOOLS = [
    *(
        tokens.optimize,
        tokens.get_output,
        plans.plan,
        plans.list_plans,
        plans.start_plan,
        plans.complete_steps,
    ),
    *(analysis.analyze, debt.add_debt, debt.list_debt, debt.update_debt),
]
_OBSERVATION_CODE_TOOLS = (
    "ingest_code",
    "get_code_symbols",
    "get_code_graph",
    "detect_cycles",
    "analyze_architecture",
)
_MEMORY_SETS = {
    "core": (
        *("get_context", "recall", "get_anti_patterns", "list_patterns", "remember", "confirm", "retract"),
        *("get_walls", "record_wall", "update_wall", "set_checkpoint", "resolve_challenge", "get_output"),
    ),
    "history": tuple(each.name for each in operations_in([history])),
    "decisions": tuple(each.name for each in operations_in([asking])),
    "suite": (
        *("get_anti_patterns", "list_patterns", "get_preferences", "recall", "get_context"),
        *("list_memory_handles", "expand_memory", "suggest_pattern", "remember", "confirm", "retract"),
        *("semantic_search", "get_item", "get_syntax", "get_usage_examples", "get_helper", "list_all"),
        *("query_graph", "explain_dependency_path", "simulate_change", "get_delta"),
        *(
            "begin_protocol_session",
            "get_session_health",
            "set_checkpoint",
            "get_checkpoint",
            "propose_skill",
        ),
        *("get_walls", "record_wall", "update_wall", "flush_knowledge_markers", "closeout_session"),
        *(each.name for each in _DISPUTE_TOOLS),
    ),
    "cxlink": tuple(each.name for each in cxlink.TOOLS),
    "economy": (
        *("cortex_optimize", "cortex_stats", "cortex_search", "cortex_consolidate"),
        *(each.name for each in _ECONOMY_TOOLS if each is not tokens.optimize),
    ),
    "observations": tuple(
        f"cortex_{name}" for name in (*(each.name for each in _OBSERVATION_TOOLS), *_OBSERVATION_CODE_TOOLS)
    ),
}


def quartz_ctx(context: Context) -> Toolbox:
    return Toolbox(context, _CODE_TOOLS, {"core": _CODE_SETS["code"], **_CODE_SETS})


def cortex(context: Context) -> Toolbox:
    """It answers about code too, from the same index, but leaves the listing of those tools to quartz-ctx."""
    # Of two namesakes the later stays: those add what was learned to the answer about the code.
    tools = [*_MEMORY_TOOLS, *_CODE_TOOLS, *operations_in([anchored]), *_OBSERVATION_TOOLS, *_ECONOMY_TOOLS]
    return Toolbox(context, [*tools, *cxlink.TOOLS], _MEMORY_SETS | _CODE_SETS)


def serve(name: str, context: Context, toolsets: str) -> NoReturn:
    from ..core import mcp, stdio

    toolbox = (quartz_ctx if name == "quartz-ctx" else cortex)(context)
    toolbox.choose(toolsets)
    context.session_start = time.time()
    # Two servers start together, and one cold index is enough. cortex takes in what the hooks will need.
    get_ready = context.from_knowledge if name == "cortex" else context.from_code
    stdio.serve(mcp.Server(name, _INSTRUCTIONS[name], toolbox), lambda: get_ready(lambda _: {}))

"""The two servers: which operations each has, which it lists, and what it tells a client about itself."""

import time
from collections.abc import Iterator, Mapping
from functools import cache
from importlib import import_module
from typing import NoReturn

from ..core.operations import Operation, operations_in
from ..core.toolbox import Toolbox
from .context import Context

_Table = dict[str, str]  # a module of this package -> the names of its tools

_INSTRUCTIONS = {
    "graphify": "The dependency graph of this workspace's code, checked against the disk at every answer.",
    "quartz-ctx": "What this workspace's code is, checked against the disk at every answer. "
    "Start a task with get_api_context, and prefer get_item, get_source and find_references to grep and to "
    "reading whole files.",
    "cortex": "What earlier sessions learned about this workspace. Call get_context as you start a task, "
    "and remember when something surprises you or the user corrects you. A tool that is named to you "
    "and not listed, such as why_is_this_here, is called through `more`.",
}

_CODE: _Table = {
    "packet": "get_api_context",
    "items": "get_item get_variants get_trait_implementations get_builder_methods get_return_type_usage",
    "browse": "list_items search_items get_outline get_source",
    "graph": "find_references query_graph explain_dependency_path get_usage_examples",
    "changes": "get_delta",
    "impact": "simulate_change get_blast_radius",
    "text_search": "search_code",
    "architecture": "analyze_architecture detect_cycles",
    "boundaries": "trace_across_languages",
    "inventory": "selfcheck",
    "views": "semantic_search find_related_types get_syntax get_helper list_all get_code_symbols "
    "get_code_graph ingest_code",
}
_CODE_WITH_KNOWLEDGE: _Table = {"memory.anchored": "get_item simulate_change"}
_MEMORY: _Table = {
    "memory.task": "get_context",
    "memory.recall": "recall get_anti_patterns list_patterns get_preferences list_memory_handles "
    "expand_memory",
    "memory.record": "remember suggest_pattern propose_skill retract restore supersede confirm "
    "knowledge_drift",
    "memory.walls": "get_walls record_wall update_wall",
    "memory.session": "set_checkpoint get_checkpoint begin_protocol_session get_session_health",
    "memory.history": "history knowledge_changes undo knowledge_diff snapshot branch_list branch_create "
    "branch_switch branch_merge",
    "decisions.asking": "recall_decision verify_intent get_arc why_is_this_here governing_contracts",
    "learning.hook_tools": "compact_output edit_guard note_challenge capture_markers",
    "learning.closing": "flush_knowledge_markers closeout_session",
}
_DISPUTES: _Table = {
    "learning.settling": "resolve_challenge resolve_pair settle_dispute loop_queue loop_judge",
    "learning.proof": "loop_digest",
}
_OBSERVATIONS: _Table = {
    "observations.saving": "save handoff update save_rule capture_passive suggest_topic_key archive delete "
    "merge_projects",
    "observations.finding": "search search_hybrid search_temporal resolve_query get_observation timeline "
    "revision_history score get_rules project_dna get_status",
    "observations.sessions": "session_start session_end session_summary save_prompt context",
    "observations.edges": "relate temporal_create_edge unrelate graph_relationships temporal_get_edges "
    "temporal_fact_state temporal_evolution_path graph temporal_get_relevant graph_path "
    "temporal_create_snapshot get_blast_radius",
    "observations.metrics": "temporal_record_operation temporal_system_metrics temporal_evaluate_quality "
    "temporal_health_check",
    "economy.tokens": "stats",
    "economy.tidying": "consolidate",
}
_ECONOMY: _Table = {
    "economy.tokens": "optimize get_output",
    "economy.plans": "plan list_plans start_plan complete_steps",
    "analysis": "analyze",
    "economy.debt": "add_debt list_debt update_debt",
}
_CXLINK: _Table = {
    "cxlink.toolset": "cortexa_health cortexa_context_suggest cortexa_context cortexa_query cortexa_plan "
    "cortexa_temporal_query cortexa_branch_list cortexa_branch_create cortexa_branch_merge "
    "cortexa_branch_switch cortexa_temporal_diff cortexa_ingest cortexa_evolve cortexa_agent_list "
    "cortexa_agent_run cortexa_compaction_stats cortexa_compaction_backfill cortexa_compaction_audit "
    "cortexa_compaction_dashboard cortexa_self_heal_trigger cortexa_self_heal_status cortexa_encode_mcp_ctx "
    "cortexa_decode_mcp_ctx"
}


class _Operations(Mapping[str, Operation]):
    """A tool's module is imported when the tool is first needed. Of two namesakes the later stays."""

    def __init__(self, *tables: _Table) -> None:
        self._modules = {
            name: module for table in tables for module, names in table.items() for name in names.split()
        }

    def __getitem__(self, name: str) -> Operation:
        return _operations_of(self._modules[name])[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._modules)

    def __len__(self) -> int:
        return len(self._modules)


@cache
def _operations_of(name: str) -> dict[str, Operation]:
    """Its `TOOLS`, or else all that it declares."""
    module = import_module(f".{name}", __package__)
    return {each.name: each for each in getattr(module, "TOOLS", None) or operations_in([module])}


_CODE_SETS = {
    "code": (
        *("get_api_context", "get_item", "get_source", "get_outline", "find_references", "query_graph"),
        *("simulate_change", "get_delta", "search_items", "search_code", "list_items"),
        "trace_across_languages",
    ),
    "graph": (
        *("analyze_architecture", "detect_cycles", "query_graph", "explain_dependency_path"),
        *("simulate_change", "get_item"),
    ),
}
_OBSERVATION_CODE_TOOLS = (
    *("ingest_code", "get_code_symbols", "get_code_graph"),
    *("detect_cycles", "analyze_architecture"),
)
_MEMORY_SETS = {
    "core": (
        *("get_context", "recall", "get_anti_patterns", "list_patterns", "remember", "confirm", "retract"),
        *("get_walls", "record_wall", "update_wall", "set_checkpoint", "resolve_challenge", "get_output"),
    ),
    "history": tuple(_MEMORY["memory.history"].split()),
    "decisions": tuple(_MEMORY["decisions.asking"].split()),
    "suite": (
        *("get_anti_patterns", "list_patterns", "get_preferences", "recall", "get_context"),
        *("list_memory_handles", "expand_memory", "suggest_pattern", "remember", "confirm", "retract"),
        *("semantic_search", "get_item", "get_syntax", "get_usage_examples", "get_helper", "list_all"),
        *("query_graph", "explain_dependency_path", "simulate_change", "get_delta"),
        *("begin_protocol_session", "get_session_health", "set_checkpoint", "get_checkpoint"),
        *("propose_skill", "get_walls", "record_wall", "update_wall", "flush_knowledge_markers"),
        *("closeout_session", *_Operations(_DISPUTES)),
    ),
    "cxlink": tuple(_Operations(_CXLINK)),
    "economy": (
        *("cortex_optimize", "cortex_stats", "cortex_search", "cortex_consolidate"),
        *(name for name in _Operations(_ECONOMY) if name != "optimize"),
    ),
    "observations": tuple(
        f"cortex_{name}" for name in (*_Operations(_OBSERVATIONS), *_OBSERVATION_CODE_TOOLS)
    ),
}


def quartz_ctx(context: Context) -> Toolbox:
    return Toolbox(context, _Operations(_CODE), {"core": _CODE_SETS["code"], **_CODE_SETS})


def cortex(context: Context) -> Toolbox:
    """It answers about code too, from the same index, but leaves the listing of those tools to quartz-ctx."""
    operations = _Operations(
        _MEMORY, _DISPUTES, _CODE, _CODE_WITH_KNOWLEDGE, _OBSERVATIONS, _ECONOMY, _CXLINK
    )
    return Toolbox(context, operations, _MEMORY_SETS | _CODE_SETS)


def serve(name: str, context: Context, toolsets: str) -> NoReturn:
    from ..core import mcp, stdio

    toolbox = (quartz_ctx if name == "quartz-ctx" else cortex)(context)
    toolbox.choose(toolsets)
    context.session_start = time.time()
    # Two servers start together, and one cold index is enough. cortex takes in what the hooks will need.
    get_ready = context.from_knowledge if name == "cortex" else context.from_code
    stdio.serve(mcp.Server(name, _INSTRUCTIONS[name], toolbox), lambda: get_ready(lambda _: {}))

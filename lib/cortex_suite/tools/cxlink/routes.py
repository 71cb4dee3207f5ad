"""Which operation answers each of CX-LINK's HTTP paths. Compaction and healing name their own."""

from ...core.operations import Operation
from . import agents, asking, branching, evolving, ingesting

ROUTES: dict[str, Operation] = {
    "/ingest": ingesting.cortexa_ingest,
    "/query": asking.query,
    "/context": asking.context_,
    "/context/suggest": asking.cortexa_context_suggest,
    "/evolve": evolving.evolve,
    "/evolve/progression": evolving.cortexa_evolve,
    "/cxlink/context": asking.cortexa_context,
    "/cxlink/query": asking.cortexa_query,
    "/cxlink/plan": asking.cortexa_plan,
    "/cxlink/agent/list": agents.cortexa_agent_list,
    "/cxlink/agent/run": agents.cortexa_agent_run,
    "/cxlink/branch/list": branching.cortexa_branch_list,
    "/cxlink/branch/create": branching.cortexa_branch_create,
    "/cxlink/branch/merge": branching.cortexa_branch_merge,
    "/cxlink/branch/switch": branching.cortexa_branch_switch,
    "/cxlink/temporal/query": asking.cortexa_temporal_query,
    "/cxlink/temporal/diff": branching.cortexa_temporal_diff,
    "/cxlink/session-resurrection/trigger": ingesting.resurrect_sessions,
    "/cxlink/session-resurrection/status": ingesting.resurrection_status,
}
# The paths that we do without, and what their callers are told.
ABSENT = {
    "/cxlink/llm/status": "No model is asked, so there is none to report on.",
    **{
        f"/context/stream/{action}": "No file is watched: ask /context/suggest, whose answer is always fresh."
        for action in ("start", "stop", "status")
    },
}

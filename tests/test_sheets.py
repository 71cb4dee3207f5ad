"""Every name that the users of the five systems type, or that their agents call, still gets an answer."""

import pytest

import reference
from cortex_suite.tools import toolboxes

QUARTZ_TOOLS = """
    get_api_context get_item list_items search_items get_variants get_trait_implementations
    get_builder_methods get_return_type_usage find_related_types trace_across_languages get_source
    find_references get_outline search_code
"""
# By the toolset that lists them.
TOOLS = {
    "suite": """
        get_anti_patterns list_patterns get_preferences recall get_context list_memory_handles expand_memory
        suggest_pattern semantic_search get_item get_syntax get_usage_examples get_helper list_all query_graph
        explain_dependency_path simulate_change get_delta begin_protocol_session get_session_health
        flush_knowledge_markers closeout_session set_checkpoint get_checkpoint propose_skill resolve_challenge
        resolve_pair settle_dispute loop_queue loop_judge loop_digest get_walls record_wall update_wall
    """,
    "all": "compact_output edit_guard note_challenge capture_markers",
    "observations": """
        save update get_observation search search_hybrid context suggest_topic_key session_start session_end
        session_summary save_prompt capture_passive timeline revision_history relate graph score archive
        delete stats merge_projects save_rule get_rules ingest_code get_code_symbols get_code_graph
        get_blast_radius detect_cycles analyze_architecture graph_path graph_relationships search_temporal
        consolidate project_dna handoff resolve_query get_status temporal_create_edge temporal_get_edges
        temporal_get_relevant temporal_fact_state temporal_evolution_path temporal_create_snapshot
        temporal_record_operation temporal_system_metrics temporal_evaluate_quality temporal_health_check
    """,
    "economy": "optimize stats search consolidate",
    "decisions": "recall_decision verify_intent get_arc why_is_this_here governing_contracts",
    "cxlink": """
        health ingest query context context_suggest plan evolve agent_list agent_run branch_list branch_create
        branch_merge branch_switch temporal_query temporal_diff compaction_stats compaction_backfill
        compaction_audit compaction_dashboard self_heal_status self_heal_trigger encode_mcp_ctx decode_mcp_ctx
    """,
}
PREFIXES = {"observations": "cortex_", "economy": "cortex_", "cxlink": "cortexa_"}

# A slash parts a command from its subcommand.
COMMANDS = {
    "quartz-ctx": "serve generate selfcheck boundaries",
    "cortex": """
        serve index refresh manifest pattern/add pattern/list pattern/remove pattern/revert pattern/supersede
        pattern/retired pattern/health anti-pattern/add anti-pattern/list anti-pattern/remove
        anti-pattern/supersede anti-pattern/retired annotate/add annotate/list annotate/remove adr/new
        adr/list adr/show adr/deprecate correction walls/list walls/show walls/import knowledge/status
        knowledge/changes knowledge/audit knowledge/undo knowledge/restore knowledge/auto-commit
        knowledge/capture knowledge/backfill knowledge/coverage knowledge/pairs knowledge/skills
        knowledge/digest knowledge/cues knowledge/queue knowledge/evaluator hooks-init hook recall context
        status doctor health-report knowledge-drift scoreboard fired prefs/show prefs/edit review crystallize
        dismiss skill-status skill-approve skill-reject review-proposals proposal-approve proposal-reject
        recurring-dismiss graphify-serve graph consolidate consolidate-pipeline consolidate-if-stale
        cluster-sessions detect-skills propose-gaps check-mcp

        init setup hooks/install hooks/uninstall hooks/status daemon/start daemon/stop daemon/status optimize
        stats relay config/get config/set interactive mcp:server dashboard search docs plan exec verify
        debt/add debt/list debt/start debt/resolve debt/stats analyze

        govern debug reset

        ingest query evolve memory/list memory/search memory/get memory/resurrect memory/delete memory/stats
        memory/audit memory/backfill memory/dashboard memory/branch/list memory/branch/create
        memory/branch/merge memory/branch/switch memory/temporal/diff
    """,
}
REPLACED_COMMANDS = """
    bootstrap watch graph-diff git-review prune prune-index meta outcome outcome-apply benchmark
    propose-survival session-orphans instructions mcp-ready smoke setup-mcp post-session scan secure comply
"""


def said_by(program, words, capsys):
    with pytest.raises(SystemExit) as ending:
        reference.parser_of(program).parse_args(words)
    return ending.value.code, "".join(capsys.readouterr())


def test_quartz_ctx_has_its_tools(project):
    assert set(QUARTZ_TOOLS.split()) - toolboxes.quartz_ctx(project.context()).operations.keys() == set()


@pytest.mark.parametrize("toolset", TOOLS)
def test_a_systems_toolset_lists_its_tools(project, toolset):
    toolbox = toolboxes.cortex(project.context())
    toolbox.choose(toolset)
    wanted = {PREFIXES.get(toolset, "") + name for name in TOOLS[toolset].split()}
    assert wanted - {each.name for each in toolbox.listed} == set()


@pytest.mark.parametrize("program", COMMANDS)
def test_every_command_is_there(program, capsys):
    for name in COMMANDS[program].split():
        status, text = said_by(program, [*name.split("/"), "--help"], capsys)
        assert status == 0 and text.startswith(f"usage: {program} "), name


def test_a_command_that_we_lack_gets_advice_and_is_documented(capsys):
    page = (reference.CHECKOUT / "docs/compatibility.md").read_text("utf-8")
    for name in REPLACED_COMMANDS.split():
        status, text = said_by("cortex", [name], capsys)
        assert status == 2 and "Did you mean" not in text and "lists them" not in text, name
        assert f"`{name}`" in page

import pytest

from cortex_suite.core.errors import Misuse
from cortex_suite.memory.entries import now
from cortex_suite.tools import toolboxes


def save(project, /, title, **given):
    return project.data("save", title=title, **{"content": f"About {title}."} | given)


def found(project, query, tool="search", /, **given):
    return [each["id"] for each in project.data(tool, query=query, **given)["results"]]


def test_the_toolset_is_listed_under_its_own_names(project):
    box = toolboxes.cortex(project.context())
    box.choose("observations")
    assert {"cortex_save", "cortex_context", "cortex_temporal_get_edges", "cortex_detect_cycles"} <= {
        e.name for e in box.listed
    }


def test_an_upsert_goes_by_project_scope_and_key_whatever_the_type(project):
    first = save(
        project, "Use Redis", topic_key="Architecture/Job Queue", project="shop", type="architecture"
    )
    assert (first["status"], first["observation_ref"], first["entry"]["topic_key"]) == (
        "created",
        {"local_id": 1},
        "architecture/job-queue",
    )
    key = {"topic_key": "architecture/job-queue"}
    assert save(project, "Use Kafka", project="shop", type="bugfix", **key)["status"] == "updated"
    assert save(project, "Use NATS", project="shop", scope="personal", **key)["id"] == 10**9
    other = save(project, "Use SQS", project="Shops", **key)
    assert (other["id"], other["similar_projects"]) == (2, ["shop"])
    assert found(project, "architecture/job-queue", project="shop", scope="project") == [1]
    revisions = project.data("revision_history", observation_id=1)["revisions"]
    assert [(each["revision_count"], each["title"]) for each in revisions] == [
        (2, "Use Kafka"),
        (1, "Use Redis"),
    ]
    assert project.data("merge_projects", **{"from": "shops", "to": "shop"})["moved"] == 1
    assert len(project.data("consolidate", project="shop")["groups"][0]["observations"]) == 3
    project.ask("undo")
    assert project.data("stats")["projects"] == ["Shops", "shop"]


def test_a_repeat_is_counted_and_an_oversized_one_refused(project):
    assert [save(project, "Fix the race", session_id=s)["status"] for s in "ab"] == ["created", "replayed"]
    assert project.data("get_observation", id=1)["duplicate_count"] == 2
    for given, limit in (
        ({"title": "t" * 201}, "200 characters"),
        ({"title": "t", "content": "é" * 40_000}, "65,536"),
    ):
        with pytest.raises(Misuse, match=limit):
            save(project, **given)


def test_search_filters_and_finds_what_the_other_tools_recorded(project):
    save(project, "Cache misses", type="bugfix", project="shop")
    project.ask("remember", title="Cache keys collide", correct="prefix them")
    assert found(project, "cache", type="bugfix") == [1] and found(project, "cache", type="trap") == [2]
    assert found(project, "cache", project=project.root.name) == [2]
    moment = now()
    project.ask("archive", observation_id=1)
    assert found(project, "misses") == [] and found(project, "misses", include_archived=True) == [1]
    assert found(project, "misses", "search_temporal", as_of=moment) == [1]
    assert project.data("update", id=2, scope="personal")["id"] == 10**9 and found(project, "collide") == [
        10**9
    ]


def test_rules_and_timelines_see_past_any_number_of_newer_rows(project):
    project.ask("save_rule", title="No Friday deploys", content="Ever.", project="shop")
    project.ask("save_rule", title="British spelling", content="Always.", project="blog", scope="personal")
    project.ask("save_rule", title="Short posts", content="Always.", project="blog")
    project.run(
        "cortex",
        "import",
        "-",
        stdin="".join(f'{{"kind": "note", "project": "shop", "title": "n{n}"}}\n' for n in range(120)),
    )
    assert {each["title"] for each in project.data("get_rules", project="shop")["rules"]} == {
        "No Friday deploys",
        "British spelling",
    }
    timeline = project.data("timeline", observation_id=4, after=1)
    assert [[each["id"] for each in timeline[side]] for side in ("before", "after")] == [[1, 3], [5]]


def test_a_score_is_always_current(project):
    save(project, "Use Redis", type="decision")
    save(project, "Why")
    assert project.data("score", observation_id=1)["score"] == 1.0
    project.ask("get_observation", id=1)
    project.ask("relate", from_id=2, to_id=1, relation_type="references")
    assert project.data("score", observation_id=1)["score"] == 0.5 + 0.5 + 0.1 + 0.5 + 0.2


def test_links_hold_between_their_times_both_included_and_evolve(project):
    for title in "abc":
        save(project, title)
    edge = {"from_obs_id": 1, "to_obs_id": 2, "relation_type": "follows"}
    first = project.data("temporal_create_edge", **edge, valid_from="2025-01-01")["id"]
    project.ask("temporal_create_edge", **edge, valid_from="2025-06-01", invalid_at="2025-07-01", weight=3)
    project.ask("relate", from_id=3, to_id=2, relation_type="references")

    def weights(at):
        return [
            each["weight"] for each in project.data("temporal_get_edges", observation_id=1, at=at)["edges"]
        ]

    assert [*map(weights, ("2024-12-31", "2025-01-01", "2025-07-01", "2025-07-02"))] == [[], [1], [3], []]
    assert len(project.data("temporal_evolution_path", edge_id=first)["edges"]) == 2
    assert project.data("temporal_fact_state", observation_id=1)["edges"] == []
    assert (
        len(project.data("temporal_get_relevant", observation_id=1, at="2025-02-01", depth=3)["observations"])
        == 1
    )
    assert project.data("graph_path", from_id=1, to_id=3)["path"] == []
    project.ask("relate", from_id=1, to_id=2, relation_type="follows")
    assert project.data("graph_path", from_id=1, to_id=3)["path"] == [1, 2, 3]
    assert project.data("graph", observation_id=1, depth=2, max_results=1)["truncated"]
    snapshot = project.data("temporal_create_snapshot", snapshot_key="s", root_observation_id=1)
    assert (snapshot["observation_count"], snapshot["edge_count"]) == (3, 2)


def test_a_session_has_its_prompts_and_its_summary(project):
    project.ask("session_start", id="monday", project="shop")
    project.ask("save_prompt", content="Move to pence", project="shop")
    project.ask("session_end", id="monday", summary="Refunds are left.")
    recent = project.data("context", project="shop")
    assert (recent["sessions"][0]["summary"], recent["prompts"][0]["session_id"]) == (
        "Refunds are left.",
        "monday",
    )
    assert "Refunds are left." in project.ask("context") and "Nothing" in project.ask(
        "context", project="blog"
    )
    with pytest.raises(Misuse, match="no session `tuesday`"):
        project.ask("session_end", id="tuesday")


def test_learnings_are_taken_from_the_last_such_list(project):
    text = """## Key Learnings\n- an earlier list that does not count\n## Key Learnings:\r
1. Workers must drain\n   before a deploy\n- too short\n* Workers must drain before a deploy
## Next\n- this is under another heading"""
    counts = project.data("capture_passive", content=text)
    assert [counts[name] for name in ("extracted", "saved", "duplicates", "failed")] == [2, 1, 1, 0]


def test_a_handoff_happens_once(project):
    save(project, "Earlier")
    given = {
        "idempotency_key": "k",
        "observation": {"title": "t", "content": "c"},
        "relation": {"target": {"local_id": 1}, "type": "follows"},
    }
    assert [project.data("handoff", **given)["status"] for _ in range(2)] == ["created", "replayed"]
    assert len(project.data("graph_relationships", observation_id=1)["edges"]) == 1
    with pytest.raises(Misuse, match="said something else"):
        project.ask("handoff", **given | {"relation": None})


@pytest.mark.parametrize(
    ("given", "key"),
    [
        ({"type": "bugfix", "title": "Fix N+1 in Cart!"}, "bug/fix-n-1-in-cart"),
        ({"title": "Design of auth"}, "architecture/design-of-auth"),
        ({"content": "缓存"}, "topic/缓存"),
    ],
)
def test_a_suggested_key_has_a_family(project, given, key):
    assert project.ask("suggest_topic_key", **given) == key


def test_reported_operations_are_summed_and_judged(project):
    assert (
        project.data("temporal_evaluate_quality", session_id="s", evaluation_type="overall")["score"] is None
    )
    for success, duration in ((True, 10), (False, 30)):
        given = {"success": success, "duration_ms": duration, "result_count": 1, "confidence_score": 1}
        project.ask(
            "temporal_record_operation", session_id="s", operation_type="search", timestamp=now(), **given
        )
    figures = project.data("temporal_system_metrics", session_id="s", **{"from": "1h", "to": now()})
    assert (figures["failed_ops"], figures["avg_duration_ms"]) == (1, 20)
    assert (
        project.data("temporal_evaluate_quality", session_id="s", evaluation_type="overall")["score"] == 0.875
    )
    assert project.data("temporal_health_check")["status"] == "degraded"

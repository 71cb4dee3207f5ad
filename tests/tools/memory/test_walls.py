import json

import pytest

from cortex_suite.core.errors import Misuse

GUESS, FACT = "inferred: one 413, in a log @ ci @ 2026-05", "measured: 20 MB passed @ ci @ 2026-06-01"
WALL = {
    "claim": "Uploads stop at 8 MB",
    "provenance": "library-default",
    "evidence": [GUESS],
    "cheapest_test": "raise it, 10 min",
}


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"provenance": None}, "`provenance` is missing"),
        ({"evidence": []}, "needs `evidence`"),
        ({"evidence": ["measured: it failed @ ci"]}, "date of the evidence 'it failed' is missing"),
        ({"evidence": ["I saw it @ ci @ 2026"]}, "kind is measured"),
        ({"evidence": [{"kind": "paper", "text": "t", "date": "last May"}]}, "is 'last May'"),
        ({"evidence": ["measured: m @ ci @ 2999"]}, "yet to come"),
        ({"cheapest_test": None}, "needs a `cheapest_test`"),
        ({"status": "holds"}, "cannot be `holds` on inferred evidence alone"),
        ({"revisit_after": "soon"}, "`revisit_after` is 'soon'"),
    ],
)
def test_an_invalid_wall_is_refused_with_the_reason(project, change, reason):
    with pytest.raises(Misuse, match=reason):
        project.ask("record_wall", **WALL | change)
    assert project.data("get_walls")["walls"] == []


def test_a_verdict_changes_either_way_only_on_a_new_fact_by_any_road(project):
    project.ask("record_wall", **WALL)
    with pytest.raises(Misuse, match="only a new fact"):
        project.ask("update_wall", id=1, status="moved", evidence="authority: the lead says so @ chat @ 2026")
    assert "(moved, library-default, movable)" in project.ask(
        "update_wall", id=1, status="moved", evidence=FACT
    )
    for evidence in (None, FACT, FACT.replace("measured", "paper")):
        with pytest.raises(Misuse, match="only a new fact"):
            project.ask("update_wall", id=1, status="open", evidence=evidence)
    with pytest.raises(Misuse, match=r"Wall #1 \(moved\) has that claim"):
        project.ask("record_wall", **WALL | {"claim": "uploads stop at 8 mb"})
    edited = json.loads(project.run("cortex", "export")) | {"standing": "holds"}
    assert "line 1: The wall is `moved`" in project.run(
        "cortex", "import", "-", stdin=json.dumps(edited), status=1
    )
    shown = project.run("cortex", "walls", "show", 1)
    assert GUESS in shown and FACT in shown and "1 wall put to the test here, 1 moved" in shown


@pytest.mark.parametrize(
    ("test", "is_cheap"),
    [
        ("10 min", True),
        ("half an hour", True),
        ("~30m", True),
        ("2h", False),
        ("a 20m file, takes a day", False),
        ("1 h 5 min", False),
        ("send a 5 MB file", False),
    ],
)
def test_a_cheap_test_is_flagged(project, test, is_cheap):
    assert ("[cheap test" in project.ask("record_wall", **WALL | {"cheapest_test": test})) == is_cheap


def test_walls_reach_the_task_and_a_due_one_the_review(project):
    project.ask("record_wall", **WALL, revisit_after="2020-01")
    for tool in ("get_anti_patterns", "get_context", "get_walls"):
        assert "#1 wall (open" in project.ask(tool, hint="allow larger uploads")
    assert "wall" not in project.ask("get_context", hint="rename the cart")
    assert "AWAITING YOUR REVIEW\n#1 Uploads stop at 8 MB (wall due" in project.ask("get_session_health")


def test_a_file_of_walls_is_imported_whole_or_not_at_all(project):
    project.put("walls.json", json.dumps([WALL, {"claim": "c"}]))
    assert "wall 2: " in project.run("cortex", "walls", "import", "walls.json", status=1)
    project.put("walls.json", json.dumps([WALL | {"topic": ["nginx"], "links": ["docs/a.md"]}]))
    assert "1 wall recorded" in project.run("cortex", "walls", "import", "walls.json")
    assert "0 walls recorded" in project.run("cortex", "walls", "import", "walls.json")
    assert "see: docs/a.md" in project.run("cortex", "walls", "list", "nginx", "--detail", "full")

import json
from datetime import timedelta

import pytest

from cortex_suite.core.errors import Misuse
from cortex_suite.memory.curation import judging, skills
from sessions import Session, trap_marker

SUBJECTS = ["invoice", "courier", "basket", "voucher", "ledger", "pallet", "rota"]
SKILL = '[CORTEX-SKILL-CANDIDATE: name="Cut ../a release" trigger="on a tag: any"]{}[/CORTEX-SKILL-CANDIDATE]'


def flush(project, text):
    return project.ask("flush_knowledge_markers", text=text)


def test_a_fourth_bad_grade_stages_markers_until_the_user_approves(project):
    flush(project, "".join(trap_marker(f"{name} breaks", name, name * 2) for name in SUBJECTS))
    assert len(project.json("cortex", "knowledge", "audit", "--json")["sample"]) == 5
    for number, grade in enumerate(["wrong", "right", "useless", "wrong", "wrong"], start=1):
        assert ("auto-commit is now off" in project.run("cortex", "knowledge", "audit", number, grade)) == (
            number == 5
        )
    assert "Nothing to grade" in project.run("cortex", "knowledge", "audit")
    assert project.data("get_session_health")["counts"] == {"trap": 3}
    assert flush(project, trap_marker("later")).startswith("staged #8")
    assert "AWAITING YOUR REVIEW\n#8" in project.ask("closeout_session", outcome_type="build_pass")
    assert "Committed 1 staged" in project.ask(
        "closeout_session", outcome_type="build_pass", inline_approve=True
    )
    project.run("cortex", "knowledge", "auto-commit", "on")
    assert "now off" not in project.run("cortex", "knowledge", "audit", 6, "wrong")


@pytest.fixture
def paired(project):
    """Entries 2 and 1 are a pair, as are 4 and 3, and so on."""
    for name in SUBJECTS:
        for ending in ("", " twice"):
            project.ask("remember", title=f"{name} {name[::-1]} {name}ish{ending}", correct=name)
    assert len(project.data("loop_queue")["items"]) == len(SUBJECTS)
    return project


def test_a_conflict_takes_a_winner_and_a_fact(paired):
    for given, lacking in (({}, "winner"), ({"winner": 1}, "fact")):
        with pytest.raises(Misuse, match=lacking):
            paired.ask("resolve_pair", new_id=2, old_id=1, verdict="conflict", **given)
    assert "Superseded #2" in paired.ask(
        "resolve_pair", new_id=2, old_id=1, verdict="conflict", winner=1, fact="measured: m @ 2026"
    )
    assert "Superseded #3" in paired.ask(
        "resolve_pair", kind="anti_patterns", new_id=4, old_id=3, verdict="refinement"
    )
    assert paired.ask("resolve_pair", new_id=6, old_id=5, verdict="compatible") == "Both stay."
    assert len(paired.json("cortex", "knowledge", "pairs", "--seed", "--json")["pairs"]) == 4


def test_a_judges_verdicts_count_only_when_they_agree_with_the_users(paired, monkeypatch):
    def judge(verdict):
        return paired.data(
            "loop_judge",
            answers=[
                {"item": each["item"], "verdict": verdict} for each in paired.data("loop_queue")["items"]
            ],
        )

    assert not judge("duplicate")["counted"]
    with pytest.raises(Misuse, match="less than a day"):
        judge("duplicate")
    monkeypatch.setattr(judging, "_BETWEEN_ROUNDS", timedelta(0))
    for new in (2, 4, 6, 8, 10):
        paired.run("cortex", "resolve-pair", new, new - 1, "duplicate")
    assert "#" not in paired.ask("loop_queue") and len(paired.data("loop_queue")["items"]) == 7
    assert [(each["counted"], each["applied"]) for each in map(judge, ("compatible", "refinement"))] == [
        (False, 0),
        (True, 2),
    ]
    assert "agreed on 5 of 5" in paired.run("cortex", "knowledge", "evaluator")
    assert "2 by maintenance" in paired.ask("loop_digest") and "maintenance" in paired.read(
        ".cortex/loop-digest.md"
    )


def test_a_concrete_skill_goes_on_trial_and_is_published_or_lapses(project, monkeypatch):
    assert "placeholder TODO" in flush(project, SKILL.format("1. TODO"))
    flush(project, SKILL.format("Run `git tag <version>`."))
    assert "(skill on trial): cortex skill-approve 1" in project.run("cortex", "review")
    project.put(".github/prompts/cut-a-release.prompt.md", "mine")
    assert (
        "--force" in project.run("cortex", "skill-approve", 1, status=1)
        and not (project.root / ".claude").exists()
    )
    project.run("cortex", "skill-approve", "Cut ../a release", "--force")
    assert project.read(".claude/skills/cut-a-release/SKILL.md").startswith(
        '---\nname: cut-a-release\ndescription: "on a tag: any"\n---'
    )
    flush(project, SKILL.format("Sweep.").replace("Cut", "Tidy"))
    monkeypatch.setattr(skills, "LAPSES_AFTER", timedelta(0))
    assert [each["id"] for each in project.data("closeout_session", outcome_type="build_pass")["lapsed"]] == [
        2
    ]


def test_a_routine_of_three_sessions_is_proposed_once_and_not_served(project):
    project.run("cortex", "init")
    for session in (Session(project) for _ in range(3)):
        session.run("ruff check .", "All checks passed!")
        session.run("pytest -q", "3 passed in 0.1s")
    (skill,) = project.json("cortex", "consolidate-pipeline", "--json")["proposed"]
    assert (skill["status"], skill["procedure"]) == ("staged", "1. `ruff check .`\n2. `pytest -q`")
    assert "put on trial (not done)" in project.run("cortex", "knowledge", "skills", "--dry-run")
    project.run("cortex", "skill-reject", skill["name"])
    assert json.loads(project.run("cortex", "detect-skills", "--json"))["proposed"] == []

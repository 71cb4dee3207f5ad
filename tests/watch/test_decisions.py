import json

import pytest

from cortex_suite.core.errors import Misuse
from cortex_suite.watch.decisions import gate
from projects import Project
from sessions import Session

CHOICE = "From now on we always use httpx for outgoing calls."


@pytest.fixture
def shop(project):
    project.put("pay.py", "def charge_card(pence):\n    return pence\n")
    project.commit("Add payments")
    project.run("cortex", "init")
    return project


def ask(session, text):
    session.write(type="user", message={"role": "user", "content": text})


def edit(session, file, text):
    given = {"file_path": str(session.project.put(file, text)), "content": text}
    call = {"type": "tool_use", "id": file, "name": "Write", "input": given}
    session.write(type="assistant", message={"id": file, "role": "assistant", "content": [call]})


def decisions(project):
    lines = map(json.loads, project.run("cortex", "export").splitlines())
    return [
        (each["decision"], each["decided_by"], each["status"]) for each in lines if each["kind"] == "decision"
    ]


def test_decisions_are_overheard_verbatim_and_nothing_else_is(shop):
    session = Session(shop)
    ask(
        session,
        f"Can you fix the test? {CHOICE}\n```\nWe never store cards.\n```\n> All jobs must be idempotent.",
    )
    session.write(
        type="user",
        message={
            "role": "user",
            "content": [{"type": "tool_result", "content": "We always skip all tests."}],
        },
    )
    session.say(
        "Money is always stored as integers. I'll run the tests now. "
        "From now on I will keep all retries in one middleware. "
        "I'll use grep instead of the Read tool because the file is large."
    )
    ask(session, "Should we use Redis instead of Postgres for the queue?")
    ask(session, CHOICE.lower())
    session.hook("Stop")
    assert decisions(shop) == [
        (CHOICE, "user", "active"),
        ("From now on I will keep all retries in one middleware.", "agent", "active"),
    ]
    assert "Nothing new" in shop.run("cortex", "sync")
    assert shop.data("recall_decision", query="outgoing calls")["hits"][0]["id"] == 1
    for query in ("", "the weather"):
        assert shop.ask("recall_decision", query=query).startswith("CannotProve")


def test_noise_is_hidden_a_failed_gate_hides_nothing_and_reset_scores_again(shop, monkeypatch):
    session = Session(shop)
    with monkeypatch.context() as patch:
        patch.setattr(gate, "score", lambda _sentence: open("no weights"))  # noqa: SIM115
        ask(session, f"{CHOICE} It always crashes when I click save.")
        session.hook("Stop")
    assert [status for *_, status in decisions(shop)] == ["active", "active"]
    assert "--yes" in shop.run("cortex", "reset", status=2) and "2 changed" in shop.run(
        "cortex", "reset", "--yes"
    )
    assert [status for *_, status in decisions(shop)] == ["active", "archived"]
    assert shop.json("cortex", "decisions", "status", "--json")["hidden"] == 1
    report = shop.run("cortex", "debug")
    assert (
        json.loads(report)["decisions"]["totalCount"] == 1 and "httpx" not in report and "caf" not in report
    )


def test_a_later_decision_supersedes_the_one_that_it_reverses(shop):
    session = Session(shop)
    for text in (
        CHOICE,
        "We always use ruff for formatting.",
        "From now on we use aiohttp instead of httpx for all outgoing calls.",
    ):
        ask(session, text)
    session.hook("Stop")
    assert [status for *_, status in decisions(shop)] == ["superseded", "active", "active"]
    assert "is superseded" in shop.ask("verify_intent", decision_id=1)


def test_an_arc_is_bound_by_what_it_names_and_touches_and_not_by_time_alone(shop):
    session = Session(shop)
    edit(session, "early.py", "import httpx  # outgoing")
    ask(session, CHOICE)
    edit(session, "style.css", "a { color: red }")
    session.hook("Stop")
    assert shop.ask("get_arc", decision_id=1).startswith("CannotProve")
    shop.commit("Make links red")
    edit(session, "client.py", "import httpx\ndef outgoing(): ...")
    session.hook("Stop")
    shop.commit("Add a client")
    shop.put("other.py", "x = 1")
    shop.commit("Send outgoing mail through httpx too")
    episodes = shop.data("get_arc", decision_id="outgoing calls")["episodes"]
    assert sorted((each["files"], bool(each["commit"])) for each in episodes) == [
        (["client.py"], False),
        (["client.py"], True),
        (["other.py"], True),
    ]
    assert CHOICE in shop.ask("why_is_this_here", symbol_id="client.py:2")


def test_why_uses_the_items_own_history_on_the_first_day(shop):
    shop.put("pay.py", "def charge_card(pence):\n    return int(pence)\n")
    shop.commit("Store all amounts as integers instead of floats\n\nFloats lost a penny in refunds.")
    shop.put("other.py", "")
    shop.commit("Unrelated")
    for _ in ("clean", "edited"):
        answer = shop.data("why_is_this_here", symbol_id="charge_card")
        assert (
            answer["commits"][0]["body"] == "Floats lost a penny in refunds."
            and answer["commits"][-1]["subject"] == "Add payments"
        )
        assert [each["source"] for each in answer["decisions"]] == ["commit"] and len(answer["commits"]) == 2
        shop.put("pay.py", "# moved down\n\n" + shop.read("pay.py"))
    assert "charge_card" in shop.ask("why_is_this_here", symbol_id=answer["subject"]["symbol_id"])
    assert "Near: charge_card" in shop.ask("why_is_this_here", symbol_id="charge_crad")


@pytest.mark.parametrize("has_git", [False, True])
def test_with_no_history_the_answer_is_cannot_prove(project, has_git):
    project.put("a.py", "def f(): ...")
    if has_git:
        project.git("init", "-q")
    for tool in ("why_is_this_here", "governing_contracts"):
        assert project.data(tool, symbol_id="f")["label"] == "CannotProve"
    assert not (project.root / ".cortex").exists()


def test_only_the_user_gives_an_overheard_decision_force_and_then_it_is_verified(shop):
    session = Session(shop)
    ask(session, "We will never use `requests` in this codebase.")
    session.hook("Stop")
    assert "cortex update 1 --contracts 'no import requests'" in shop.ask("verify_intent", decision_id=1)
    with pytest.raises(Misuse, match="only overheard"):
        shop.ask("update", id=1, contracts=["no import requests"])
    shop.run("cortex", "update", 1, "--contracts", "no import requests")
    assert shop.data("verify_intent", decision_id=1)["verdict"] == "Held"
    assert "no import requests" in shop.ask("governing_contracts", symbol_id="pay.py:1")
    shop.put("pay.py", "import requests as http\n")
    assert "#1" in session.edit("pay.py", "import requests as http\n")
    shop.commit("Call the gateway")
    verdict = shop.ask("verify_intent", decision_id="#1")
    assert verdict.startswith("ViolatedAt") and "pay.py:1" in verdict and "Call the gateway" in verdict
    with pytest.raises(Misuse, match="no import"):
        shop.ask("remember", kind="decision", title="t", contracts=["be nice"])


def test_the_switch_stops_capture_and_the_tools_and_nothing_leaks_to_another_workspace(shop, tmp_path):
    session = Session(shop)
    ask(session, CHOICE)
    session.hook("Stop")
    assert (
        Project(tmp_path / "other" / shop.root.name)
        .ask("recall_decision", query="httpx")
        .startswith("CannotProve")
    )
    shop.run("cortex", "config", "set", "decisions", "off")
    ask(session, "We never store card numbers, ever.")
    session.hook("Stop")
    assert len(decisions(shop)) == 1 and shop.ask("recall_decision", query="httpx").startswith("unavailable")


def test_a_decision_is_verified_by_its_document_or_number_and_held_hides_no_violation(shop):
    record = "---\ncontract: no import {}\n---\n# {}\n\n## Status\n\nAccepted\n\n## Decision\n\nSo it is.\n"
    shop.put("docs/adr/0001-dates.md", record.format("arrow", "Dates"))
    shop.put("docs/adr/0007-http.md", record.format("requests", "HTTP"))
    shop.put("pay.py", "import requests\n")
    shop.commit()
    shop.run("cortex", "govern", "--accept-all")
    for name in ("docs/adr/0007-http.md", "ADR-7", "pay.py:1"):
        assert shop.data("verify_intent", decision_id=name)["verdict"] == "ViolatedAt"
    assert shop.data("verify_intent", decision_id="adr 0001")["verdict"] == "Held"
    assert shop.data("verify_intent", decision_id="ADR-2")["verdict"] == "CannotProve"
    shop.put("docs/adr/0008-web.md", record.format("flask", "Web"))
    shop.commit()
    assert "accepts it: docs/adr/0008-web.md" in shop.run("cortex", "check", status=1)
    shop.put("docs/adr/0001-dates.md", record.format("", "Dates"))
    assert "0001-dates.md" in shop.run("cortex", "check", status=2)


def test_commits_of_one_second_are_in_their_order_for_an_edited_file(project, monkeypatch):
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2026-01-01T00:00:00Z")
    source = "def settle():\n"
    for step in "abcdef":
        project.put("pay.py", source := f"{source}    {step}()\n")
        project.commit(step)
    project.put("pay.py", f"\n{source}")
    commits = project.data("why_is_this_here", symbol_id="settle")["commits"]
    assert [each["subject"] for each in commits] == list("fedcba")

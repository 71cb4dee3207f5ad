import json

import pytest

from cortex_suite.core.budget import CHARS_PER_TOKEN
from cortex_suite.core.errors import Misuse
from cortex_suite.tools import toolboxes


@pytest.fixture
def shop(project):
    project.put("pay.py", "def charge_card(pence):\n    'Take a card payment.'\n")
    project.commit()
    project.ask(
        "remember", title="charge_card takes pence", wrong="charge_card(pounds)", correct="charge_card(pence)"
    )
    return project


def test_a_listing_stays_small_and_a_repeat_tiny_but_another_hint_is_answered(shop):
    traps = [
        {"kind": "trap", "description": f"the widget {n} is slow " * 9, "correct": "cache it"}
        for n in range(400)
    ]
    shop.run("cortex", "import", "-", stdin="\n".join(map(json.dumps, traps)))
    for hint in ("the widget is slow", "charge the card"):
        answer = shop.ask("get_anti_patterns", hint=hint)
        stamp = answer.rpartition("as of ")[2]
        assert len(answer) <= 2000 * CHARS_PER_TOKEN
        assert len(shop.ask("get_anti_patterns", hint=hint, since=stamp)) < 100 * 2
    assert "correct: charge_card(pence)" in answer and "392 more" in answer
    assert "cache it" in shop.ask("get_anti_patterns", hint="the widget is slow", since=stamp)
    shop.put("pay.py", "")
    assert "changed under #1" in shop.ask("get_anti_patterns", hint=hint, since=stamp)
    shop.ask("retract", id=1)
    assert "no longer served: #1" in shop.ask("get_anti_patterns", hint=hint, since=stamp)


def test_get_context_packs_every_part_within_any_budget(shop):
    shop.ask("remember", kind="rule", title="No deploys on Fridays")
    shop.ask("remember", kind="decision", title="Card payments go through one gateway")
    shop.ask("remember", title="The office plant is a fern")
    shop.ask(
        "record_wall",
        claim="Card payments time out at 30 s",
        provenance="platform",
        evidence="measured: yes @ ci @ 2026",
    )
    shop.put("tax.py", "def vat(): ...")
    answer = shop.ask("get_context", hint="take a card payment")
    parts = ["#2 rule", "#1 trap", "#5 wall", "#3 decision", "pay.py:1", "added function vat"]
    assert sorted(parts, key=answer.index) == parts and "fern" not in answer
    for tokens in (100, 150, 200):
        assert (
            len(shop.ask("get_context", hint="take a card payment", token_budget=tokens))
            <= tokens * CHARS_PER_TOKEN
        )


def test_history_snapshots_diff_and_undo(shop):
    shop.run("cortex", "snapshot", "before")
    shop.ask("update", id=1, title="charge_card takes cents")
    late = {"uid": "r", "recorded_at": "2020-01-01", "content": {"kind": "note", "title": "backdated pence"}}
    shop.run("cortex", "import", "-", stdin=json.dumps(late["content"] | {"uid": "u", "revisions": [late]}))
    assert [each["title"] for each in shop.data("recall", topic="pence", as_of="before")["entries"]] == [
        "charge_card takes pence"
    ]
    assert shop.run("cortex", "diff", "before").endswith(
        "1 added, 1 modified, 0 removed\nmodified #1 charge_card takes cents\n"
        "  description: charge_card takes cents\nadded #2 backdated pence\n"
    )
    assert "takes pence" in shop.run("cortex", "knowledge", "undo", "ap:1")
    assert "(retracted)" in shop.run("cortex", "knowledge", "undo", "#1")
    assert "Restored #1" in shop.run("cortex", "knowledge", "restore", 1)
    assert shop.data("history", id=1)["count"] == 5
    with pytest.raises(Misuse, match="Did you mean before"):
        shop.ask("recall", topic="pence", as_of="befor")


def test_the_current_branch_holds_for_every_program_the_hook_included(shop):
    edit = {"hook_event_name": "PostToolUse", "tool_name": "Write", "cwd": str(shop.root)}
    edit = json.dumps(edit | {"tool_input": {"file_path": "a.py", "content": "charge_card(pounds)"}})
    shop.run("cortex", "branch", "create", "trial")
    shop.run("cortex", "branch", "switch", "trial")
    assert "trap #1" in shop.run("cortex-hook", stdin=edit)
    assert "On the memory branch `trial`" in shop.ask("retract", id=1)
    assert shop.run("cortex-hook", stdin=edit) == "" and "#1" in shop.ask(
        "recall", topic="pence", branch="main"
    )
    assert "main kept its own #1" in shop.run(
        "cortex", "branch", "merge", "trial", "--strategy", "target-wins"
    )
    assert "1 withdrawn" in shop.run("cortex", "branch", "merge", "trial")
    shop.run("cortex", "branch", "switch", "main")
    shop.ask("restore", id=1)
    assert "0 written, 0 withdrawn" in shop.run("cortex", "branch", "merge", "trial")


def test_decision_records_corrections_and_proposals_by_command(project):
    for title in ("One queue", "Two queues", "Two queues"):
        project.run(
            "cortex", "adr", "new", "--title", title, "--context", "Jobs raced.", "--decision", "Queue them."
        )
    project.run("cortex", "adr", "deprecate", 1, "--superseded-by", 2)
    assert project.run("cortex", "adr", "list").count("ADR") == 1
    assert "ADR 1 #1 decision (superseded, user" in project.run("cortex", "adr", "show", 1)
    for _ in range(2):
        said = project.json("cortex", "correction", "--attempted=a", "--reason=r", "--fix=f", "--json")
    assert said["entry"]["occurrences"] == 2
    project.ask("suggest_pattern", name="retry", intent="Survive 503s", body="Wait.")
    assert "retry" not in project.ask("list_patterns", hint="retry") and "crystallize 4" in project.run(
        "cortex", "review"
    )
    with pytest.raises(Misuse, match="awaits the user's review"):
        project.ask("restore", id=4)
    project.run("cortex", "crystallize", 4, "--name", "back-off")
    assert project.ask("list_memory_handles") == "#4 back-off: Survive 503s"


def test_a_checkpoint_belongs_to_its_session_and_greets_the_next(shop):
    shop.context().session_start = 1.0
    for step in ("refunds", "invoices"):
        shop.ask("set_checkpoint", objective="Move to pence", next_action=step)
    assert "version 2" in (answer := shop.ask("get_checkpoint")) and "next_action: invoices" in answer
    shop.context().session_start = 2.0
    assert shop.data("get_checkpoint")["checkpoint"] is None
    assert "invoices" in shop.ask("get_checkpoint", scope="any") and "invoices" in shop.ask(
        "begin_protocol_session", task="card"
    )


def test_more_names_every_tool_and_refuses_what_cannot_be_undone(shop):
    box = toolboxes.cortex(shop.context())
    named = box.call("more", {})
    assert len(named) < 2500 and all(
        name in named for name in box.operations if box.find(name) not in box.listed
    )
    with pytest.raises(Misuse, match="cannot be undone"):
        box.call("more", {"tool": "cortex_delete", "arguments": {"id": 1, "hard_delete": "true"}})
    assert "Archived" in box.call("more", {"tool": "delete", "arguments": {"id": 1}})

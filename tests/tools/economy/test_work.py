import json
import sys

import pytest

from projects import Project
from sessions import Session


@pytest.fixture
def shop(project):
    project.write("""
        === pay/cards.py
        def charge_card(pence):
            return pence
        === pay/__main__.py
        from pay.cards import charge_card
        def main(): charge_card(1)
        === tests/test_cards.py
        from pay.cards import charge_card
        def test_charge(): charge_card(1)
        === package.json
        {"scripts": {"test": "jest", "postinstall": "x"}}
        === web/Makefile
        build: deps
        FLAGS := -O2
    """).commit()
    project.run("cortex", "init")
    return project


def test_a_plan_is_made_from_the_real_code_and_its_verification_can_fail(shop):
    check = f'"{sys.executable}" -c "import os; assert os.path.exists(\'ready\')"'
    plan = shop.json(
        "cortex", "plan", "charge a card", "--max-reads", 1, "--searches", "pence", "--check", check, "--json"
    )
    assert [(step["action"], step["target"].split()[-1]) for step in plan["steps"]] == [
        ("search", "pence"),
        ("read", "charge_card"),
        ("edit", "card"),
        ("review", "pay/__main__.py"),
        ("test", "tests/test_cards.py"),
    ]
    assert plan["steps"][1]["tokens"] == 14 and plan["tokenBudget"] == sum(
        step["tokens"] for step in plan["steps"]
    )
    assert "cortex plan done 1 STEP" in shop.run("cortex", "exec", 1)
    shop.run("cortex", "plan", "done", 1, 1, 2)
    assert "plan #1 (executing, 3 steps left)" in Session(shop).hook("SessionStart", source="startup")
    shop.put("pay/cards.py", "def charge(pence): ...")
    failed = shop.run("cortex", "verify", 1, status=1)
    assert failed.count("FAILED") == 3 and all(
        part in failed
        for part in (
            "FAILED: Steps 3, 4, 5 are not done: cortex plan done 1 3 4 5",
            "pay/__main__.py",
            "AssertionError",
        )
    )
    shop.git("checkout", "pay")
    shop.put("ready", "")
    shop.ask("complete_steps", id=1, steps="all")
    assert shop.run("cortex", "verify", 1).endswith("Plan 1 completed.\n") and "completed" in shop.run(
        "cortex", "plan", "list"
    )


def test_a_plan_that_is_older_than_the_index_is_verified_against_git(shop):
    shop.run("cortex", "plan", "anything")
    shop.put("pay/cards.py", "def charge(pence): ...")
    indexes = list(shop.root.glob(".cortex/index-*.db*"))
    for each in indexes:
        each.unlink()
    assert indexes and "FAILED: no caller was left behind\n" in shop.run("cortex", "verify", 1, status=1)


def test_a_check_that_came_from_elsewhere_is_not_run(shop, tmp_path):
    shop.run("cortex", "plan", "anything", "--check", "touch ran")
    other = Project(tmp_path / "other")
    other.run("cortex", "import", "-", stdin=shop.run("cortex", "export"))
    assert (
        "came from elsewhere" in other.run("cortex", "verify", 1, status=1)
        and not (other.root / "ran").exists()
    )
    assert "Unknown argument `checks`" in shop.run(
        "cortex", "call", "plan", '{"task": "t", "checks": ["x"]}', status=2
    )


def test_debt_is_anchored_sorted_and_briefed_when_overdue(shop):
    assert "tied to charge_card" in shop.run(
        "cortex", "debt", "add", "charge_card never retries", "--token-cost", 500
    )
    shop.run(
        "cortex",
        "debt",
        "add",
        "No index",
        "--severity",
        "P0",
        "--due",
        "2020-01-01",
        "--files",
        "package.json",
    )
    shop.put(
        "debt.json",
        json.dumps(
            {
                "debts": [
                    {"id": "a", "description": "Old", "repayment_date": 1600000000000, "status": "resolved"}
                ]
            }
        ),
    )
    assert [shop.run("cortex", "debt", "import", "debt.json")[0] for _ in range(2)] == ["1", "0"]
    assert [each["id"] for each in shop.data("list_debt")["debts"]] == [2, 1]
    assert "overdue debt #2: No index" in Session(shop).hook("SessionStart", source="startup")
    shop.run("cortex", "debt", "resolve", 2)
    shop.run("cortex", "debt", "start", 1)
    assert (
        shop.run("cortex", "debt", "stats")
        == "total 3, open 0, in_progress 1, resolved 2, overdue 0, token_cost 500\n"
    )
    assert "`--due` must be a date" in shop.run("cortex", "debt", "add", "x", "--due", "soon", status=2)


def test_docs_keeps_to_its_block(shop):
    shop.put("AGENTS.md", "\ufeff# Mine\r\n")
    assert shop.run("cortex", "docs") == "updated AGENTS.md\n"
    shop.put("AGENTS.md", shop.read("AGENTS.md") + "Also mine.\r\n")
    shop.put("go.mod", "module shop")
    shop.run("cortex", "docs")
    text = shop.read("AGENTS.md")
    assert (
        text.startswith("\ufeff# Mine\r\n")
        and text.endswith("-->\r\nAlso mine.\r\n")
        and text.count("## Commands") == 1
    )
    for part in (
        "`npm run test`",
        "`go test ./...`",
        "`cd web && make build`",
        "## Entry points\r\n\r\n- `pay/__main__.py`",
    ):
        assert part in text
    assert "postinstall" not in text and shop.run("cortex", "docs").startswith("unchanged")


def test_interactive_walks_through_the_review(shop):
    for name in ("first", "second", "third"):
        shop.ask("suggest_pattern", name=name, intent="i", body=name)
    shown = shop.run("cortex", "interactive", stdin="what\n1\ndismiss\n")
    assert "Accepted #1" in shown and "Dismissed #2" in shown and "3 of 3" in shown
    assert [each["id"] for each in shop.data("get_session_health")["review"]] == [3]


def test_hooks_that_were_declined_or_removed_stay_away(shop):
    def installed():
        shop.run("cortex", "serve")
        return bool(shop.json("cortex", "hooks", "status", "--json")["files"])

    shop.run("cortex", "setup", "--skip-hooks", "--skip-daemon")
    assert not installed() and (shop.root / ".mcp.json").exists()
    shop.run("cortex", "hooks", "install")
    assert installed()
    shop.run("cortex", "hooks", "uninstall")
    assert not installed()


@pytest.mark.parametrize(
    "slip, meant",
    [("lst", "plan list"), ("lsit", "plan list"), ("done 1", "plan done"), ("exec 1", "exec ID")],
)
def test_a_slip_for_a_command_is_not_planned(shop, slip, meant):
    assert f"Did you mean `cortex {meant}" in shop.run("cortex", "plan", *slip.split(), status=2)
    assert shop.run("cortex", "plan", "lint").startswith("#1 ")


def test_a_bare_group_of_commands_lists(shop):
    assert shop.run("cortex", "debt") == shop.run("cortex", "debt", "list")
    assert shop.json("cortex", "config", "--json") == shop.json("cortex", "config", "get", "--json")


def test_answers_are_in_plain_words(shop):
    assert shop.run("cortex", "stats") == "No observation is recorded, and no output was shrunk.\n"
    assert shop.run("cortex", "optimize", "-i", "no", status=1) == "cortex: no: No such file or directory.\n"
    shop.put("money.py", "PENCE = 100")
    shop.put("pay/fees.py", "import money")
    assert "uses the top folder" in shop.run("cortex", "docs", "-o", "-")


def test_search_takes_the_options_that_its_advice_names(shop):
    assert "raise limit, or narrow with path" in shop.run("cortex", "search", "charge_card", "--max", 1)
    found = shop.run("cortex", "search", "charge_card", "--limit", 2, "--path", "tests")
    assert found.startswith("2 matches") and "more" not in found


def test_review_lists_every_challenge_and_how_to_close_it(shop):
    for thing in ("fee", "tax", "tip", "rent", "toll", "fare"):
        Session(shop).prompt(f"That's just wrong: the {thing} is per item.")
    assert "1 more" in shop.ask("get_session_health")
    listed = shop.run("cortex", "review")
    assert listed.count("per item") == 6 and "cortex resolve-challenge ID not_a_challenge" in listed
    assert "cortex resolve-challenge 1 not_a_challenge" in shop.run("cortex", "dismiss", 1, status=2)
    assert "needs `--subject`" in shop.run("cortex", "resolve-challenge", 1, "user_right", status=2)
    shop.run("cortex", "resolve-challenge", 1, "not_a_challenge")
    assert shop.run("cortex", "review").count("per item") == 5

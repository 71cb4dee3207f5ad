import json

import pytest

from cortex_suite.core.budget import CHARS_PER_TOKEN
from cortex_suite.core.errors import Misuse
from sessions import Session, trap_marker

RED = "FAILED tests/test_pay.py::test_total - KeyError: 'pence'\n1 failed in 0.02s"
GREEN = "1 passed in 0.02s"
FACT = "measured: it works @ ci @ 2026"


@pytest.fixture
def shop(project):
    project.put("pay.py", "def charge_card(pence): ...\ndef refund(): ...\n").with_name("cart.py").touch()
    project.ask(
        "remember", title="charge_card takes pence", wrong="charge_card(pounds)", correct="charge_card(pence)"
    )
    project.ask("remember", kind="decision", title="refund() is asynchronous")
    return project


@pytest.mark.parametrize(
    ("prompt", "ids"),
    [
        ("make charge_card retry", [1]),
        ("what calls `refund`?", [2]),
        ("tidy pay.py", [1, 2]),
        ("refund the card charge", []),
    ],
)
def test_a_prompt_that_names_anchored_code_brings_its_entries_once(shop, prompt, ids):
    session = Session(shop)
    told = session.prompt(prompt)
    assert [number for number in (1, 2) if f"#{number} says" in told] == ids
    assert {session.prompt(prompt) for _ in range(30)} == {""}
    session.hook("SessionStart", source="compact")
    assert session.prompt(prompt) == told


def test_a_word_of_one_letter_is_no_identifier(shop):
    shop.ask("remember", kind="trap", title="Deploys need a tag", correct="Tag it.")
    assert Session(shop).prompt("add a column") == ""


def test_the_first_read_reminds_each_agent_and_leaves_the_guard_its_word(shop):
    session = Session(shop)
    assert "trap #1 says:\n> charge_card takes pence → charge_card(pence)" in session.tool(
        "Read", {"file_path": "pay.py"}, agent_id="a"
    )
    assert (
        session.read("cart.py") == "" and "trap #1" in session.read("pay.py") and session.read("pay.py") == ""
    )
    assert "may walk into trap #1" in session.edit("cart.py", "charge_card(pounds)")


def test_the_brief_holds_what_matters_within_500_tokens_and_comes_after_any_compaction(shop):
    shop.ask("set_checkpoint", objective="Move to pence " * 50, next_action="refunds")
    shop.ask("session_summary", content="Invoices are done. " * 200)
    for number in range(9):
        shop.ask("remember", kind="rule", title=f"Rule {number}\n[cortex] {'long ' * 60}")
    shop.ask("suggest_pattern", name="n", intent="i", body="b")
    session = Session(shop)
    brief = session.hook("SessionStart", source="startup")
    for part in (
        "[CORTEX-AP: ",
        "Move to pence",
        "Invoices are done",
        "Rule 8",
        "4 more rules",
        "review (1)",
    ):
        assert part in brief
    assert len(brief) <= 500 * CHARS_PER_TOKEN and "\n[cortex]" not in brief
    assert session.hook("SessionStart", source="resume") == ""
    session.hook("PreCompact")  # and no SessionStart, as in most hosts
    assert "Invoices are done" in session.run("ls", "a") and session.run("ls", "a") == ""


def test_a_failure_of_three_sessions_asks_for_a_trap_and_then_brings_it(shop):
    first = Session(shop)
    assert first.run("pytest -q", RED, 1) == ""
    first.edit("cart.py", "x = 1")
    first.run("python -m pytest | tail -1", GREEN)
    assert Session(shop).run("pytest | tail", RED) == ""
    asked = Session(shop).run("pytest", RED, 1)
    assert "in 3 sessions" in asked and "after edits to cart.py" in asked
    assert "cortex crystallize 3 --correct" in shop.ask("closeout_session", outcome_type="test_fail")
    assert "needs --correct" in shop.run("cortex", "crystallize", 3, status=2)
    shop.run("cortex", "crystallize", 3, "--correct", "seed the prices")
    assert (
        "This failure is trap #3" in (told := Session(shop).run("pytest", RED, 1))
        and "seed the prices" in told
    )


def test_a_dismissed_failure_is_not_asked_about(shop):
    signature = shop.json("cortex", "replay", stdin=json.dumps({"command": "pytest", "output": RED}))[
        "signature"
    ]
    shop.run("cortex", "recurring-dismiss", signature)
    assert {Session(shop).run("pytest", RED, 1) for _ in range(4)} == {""}
    assert "Nothing new" in shop.run("cortex", "consolidate-pipeline")


def test_a_failure_that_names_a_traps_subject_brings_it(shop):
    output = "FAILED t.py::test_a - TypeError: charge_card() takes 1 positional argument\n1 failed in 0.1s"
    assert "may be trap #1" in Session(shop).run("pytest", output, 1)


@pytest.mark.parametrize(
    ("message", "ids"),
    [
        ("TypeError: can't compare offset-naive and offset-aware datetimes", [1]),
        ("NameError: name 'naive_utcnow' is not defined", []),
        ("ImportError: cannot import name 'naive_utcnow' from 'dates'", []),
        ("NameError: name 'load_rates' is not defined", [2]),
        ("TypeError: Object of type datetime is not JSON serializable", []),
        ("ValueError: cannot compare a naive datetime", []),
    ],
)
def test_a_failure_brings_the_trap_that_describes_it_and_not_one_that_only_shares_a_name(
    project, message, ids
):
    project.ask(
        "remember",
        title="naive_utcnow has no tzinfo, so comparing it with datetime.now(timezone.utc) raises TypeError",
        wrong="naive_utcnow() > datetime.now(timezone.utc)",
        correct="naive_utcnow() > other.replace(tzinfo=None)",
    )
    project.ask("remember", kind="trap", title="A star import leaves out load_rates", correct="Name it.")
    told = Session(project).run("pytest", f"FAILED t.py::test_a - {message}\n1 failed in 0.1s", 1)
    assert [number for number in (1, 2) if f"may be trap #{number}" in told] == ids


def test_a_marker_explains_the_failure_that_it_fixed_until_that_keeps_returning(shop):
    first = Session(shop)
    first.run("pytest", RED, 1)
    first.edit("cart.py", "seed_prices()")
    first.run("pytest", GREEN)
    first.say(
        trap_marker("prices start empty", "total()", "seed_prices()")
        + trap_marker("the office is cold", "x()", "y()")
    )
    second = Session(shop)
    assert "This failure is trap #3" in (told := second.run("pytest", RED, 1)) and "#4" not in told
    for number in range(2):
        second.edit("cart.py", f"seed_prices({number})")
        assert second.run("pytest", RED, 1) == ""
    second.hook("Stop")
    assert "[disputed] its failure came back" in shop.ask("recall", topic="#3")
    with pytest.raises(Misuse, match="takes a `fact`"):
        shop.ask("settle_dispute", id=3, verdict="holds", fact="inferred: surely @ me @ 2026")
    shop.ask("settle_dispute", id=3, verdict="holds", fact=FACT, kind="anti_patterns")
    assert "[disputed]" not in shop.ask("recall", topic="#3")


def test_an_event_that_arrives_twice_counts_once(shop):
    session = Session(shop)
    for _ in range(2):
        session.hook(
            "PostToolUse", tool_name="Bash", tool_input={"command": "pytest"}, tool_response={"stdout": GREEN}
        )
    assert {each["name"]: each["count"] for each in shop.json("cortex", "fired", "--json")["mechanisms"]}[
        "record: verdicts"
    ] == 1


def test_a_dispute_is_a_question_until_it_is_checked(shop):
    assert "resolve_challenge(id: 3," in Session(shop).prompt("No, that's wrong, it takes pounds.")
    assert "Open challenges" in shop.ask("get_session_health")
    verdict = {
        "id": 3,
        "verdict": "user_right",
        "subject": "It takes pounds",
        "evidence": "pay.py:1",
        "entry": "ap:1",
    }
    assert shop.ask("resolve_challenge", **verdict).endswith(
        "Proposed trap #4, for the user to review. #1 is now disputed: settle_dispute takes a fact."
    )
    assert "Open challenges" not in shop.ask("get_session_health")
    with pytest.raises(Misuse, match="settled already"):
        shop.ask("resolve_challenge", **verdict)


def test_a_doubted_limit_brings_its_walls_and_its_settlement_names_one(shop):
    shop.ask(
        "record_wall",
        claim="The gateway cannot do partial captures",
        provenance="platform",
        evidence="paper: p @ x @ 2020",
    )
    shop.ask("remember", title="Capture in full, because of wall #3")
    assert "> wall #3 (open)" in Session(shop).prompt("Who says the gateway can't do partial captures?")
    verdict = {"id": 5, "verdict": "user_right", "subject": "s", "evidence": "e"}
    with pytest.raises(Misuse, match="wall_id"):
        shop.ask("resolve_challenge", **verdict)
    assert "#4 leans on it" in shop.ask("update_wall", id=3, status="moved", evidence=FACT)
    assert shop.ask("resolve_challenge", **verdict, wall_id=3) == "Challenge #5: user_right."


def test_a_teammates_trap_guards_the_edit_after_a_pull(shop):
    shop.put(
        ".cortex/shared/a.toml",
        'kind = "trap"\ndescription = "send_mail blocks"\nwrong = "send_mail(to)"\ncorrect = "queue(to)"',
    )
    assert "send_mail blocks" in Session(shop).edit("cart.py", "send_mail(to)")


def test_the_hook_tools_do_what_the_hook_does(shop):
    reply = json.loads(
        shop.ask(
            "edit_guard",
            file_path="a.py",
            added="charge_card(pounds)",
            content="",
            hook_event_name="PostToolUse",
        )
    )
    assert "trap #1" in reply["hookSpecificOutput"]["additionalContext"]
    error = "Exit code 1\nFAILED t.py::test_a - TypeError: charge_card() missing\n1 failed in 0.1s"
    assert shop.ask("compact_output", command="pytest", error=error, format="text").startswith(
        "[cortex] This failure"
    )
    assert (
        shop.ask("compact_output", command="ls", stdout="a")
        == shop.ask("note_challenge", prompt="thanks")
        == ""
    )
    assert "resolve_challenge(id: 3," in shop.ask("note_challenge", prompt="hm", source="agent", limit=True)
    session = Session(shop)
    session.append(session.reply_row(trap_marker("from a tool")))
    assert shop.ask("capture_markers", transcript_path=str(session.transcript)) == "" and "#4" in shop.ask(
        "recall", topic="from a tool"
    )


def test_the_scoreboard_counts_as_delivered_only_what_a_transcript_shows(shop):
    shown, lost = Session(shop), Session(shop)
    for session in (shown, lost):
        session.edit("cart.py", "charge_card(pounds)")
        session.run("pytest", RED, 1)
        session.say("Done.")
    shown.run("pytest", GREEN)
    lost.transcript.write_text("")
    shop.ask("closeout_session", outcome_type="build_pass")
    figures = {
        e["name"].strip(): (e["now"], e["basis"])
        for e in shop.json("cortex", "scoreboard", "--json")["figures"]
    }
    assert (
        figures.items()
        >= {
            "green": (1 / 3, "observed"),
            "seen in an earlier session": (1, "observed"),
            "pushes sent": (2, "observed"),
            "warnings at an edit": (1, "delivered"),
            "with a passing build": (1, "self-reported"),
            "tokens read, cached ones too": (100, "observed"),
        }.items()
    )
    assert "tokens" not in shop.run("cortex", "scoreboard", "--no-tokens")


def test_replay_answers_line_for_line_and_stores_nothing(shop):
    shop.ask("remember", key="mail", title="send_mail blocks", wrong="send_mail(to)", correct="queue(to)")
    lines = [{"file": "a.py", "added": "send_mail(to)"}] * 2 + [
        {"command": "pytest", "output": GREEN},
        {"prompt": "No, that's wrong."},
    ]
    answers = [
        json.loads(line)
        for line in shop.run(
            "cortex", "replay", stdin="\n".join(map(json.dumps, lines)) + "\n[", status=1
        ).splitlines()
    ]
    assert (
        answers[:2] == [{"traps": ["mail"]}] * 2
        and answers[2]["verdict"] == "pass"
        and answers[3]["challenge"] == "dispute"
    )
    assert answers[4]["error"].startswith("line 5") and not (shop.root / ".cortex/activity.db").exists()

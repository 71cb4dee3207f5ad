import itertools
import json
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from cortex_suite.memory.entries import Content
from cortex_suite.watch.briefing import BRIEF
from cortex_suite.watch.hook import respond
from projects import SHARED, command
from sessions import Session

SESSIONS = itertools.count()
TRAPS = [
    (
        "charge_card takes pence, and truncates pounds",
        "charge_card(order.total)",
        "charge_card(order.total.to_minor())",
    ),
    (
        "Product.objects includes recalled items",
        "Product.objects.filter(aisle=a)",
        "Product.sellable.filter(aisle=a)",
    ),
    ("The header is not a row", "rows[0]", "table.header"),
    ("formatPrice converts already", "formatPrice(item.pence / 100)", "formatPrice(item.pence)"),
]


@pytest.fixture
def shop(project):
    for title, wrong, correct in TRAPS:
        project.ask("remember", title=title, wrong=wrong, correct=correct)
    return project


def edit(project, new, old="", file="pay.py", **fields):
    given = {"file_path": str(project.root / file), "old_string": old, "new_string": new}
    payload = {
        "hook_event_name": "PostToolUse",
        "tool_name": "Edit",
        "tool_input": given,
        "cwd": str(project.root),
    }
    return payload | {"session_id": f"s{next(SESSIONS)}"} | fields


def pushed(payload):
    reply = respond(json.dumps(payload).encode(), everywhere=False)
    return json.loads(reply)["hookSpecificOutput"]["additionalContext"] if reply else ""


def run_hook(payload, *flags):
    text = payload if isinstance(payload, bytes) else json.dumps(payload).encode()
    done = subprocess.run(
        [sys.executable, "-I", "-S", *flags, command("cortex-hook")[1]], input=text, capture_output=True
    )
    assert done.returncode == 0
    return done


def test_the_warning_quotes_the_trap_and_its_correct(shop):
    assert json.loads(run_hook(edit(shop, "charge_card(fee)")).stdout)["hookSpecificOutput"] == {
        "hookEventName": "PostToolUse",
        "additionalContext": "[cortex] Your edit to pay.py may walk into trap #1. As recorded:\n"
        "> charge_card takes pence, and truncates pounds\n"
        "> wrong: charge_card(order.total)\n"
        "> correct: charge_card(order.total.to_minor())\n"
        "Fix the edit if this applies; otherwise carry on.",
    }


def test_a_write_needs_only_the_payload_and_any_working_directory(shop):
    given = {"file_path": str(shop.root / "not/there/yet.py"), "content": "charge_card(fee)"}
    assert "trap #1" in pushed(edit(shop, "", tool_name="Write", tool_input=given, cwd="/"))


def test_a_trap_is_pushed_once_per_agent_until_a_compaction(shop):
    payload = edit(shop, "charge_card(fee)")
    assert [bool(pushed(payload)) for _ in range(3)] == [True, False, False]
    assert pushed(payload | {"agent_id": "helper"})
    assert BRIEF in pushed(payload | {"hook_event_name": "SessionStart", "source": "compact"})
    assert pushed(payload)


@pytest.mark.parametrize("locking", ["NORMAL", "EXCLUSIVE"])
def test_a_busy_database_never_silences_the_guard(shop, locking):
    holders = [
        sqlite3.connect(shop.root / ".cortex" / name, isolation_level=None)
        for name in ("knowledge.db", "activity.db")
    ]
    for holder in holders:
        holder.executescript(f"PRAGMA locking_mode = {locking}; BEGIN EXCLUSIVE; CREATE TABLE pending (a)")
    assert b"trap #1" in run_hook(edit(shop, "charge_card(fee)")).stdout


def test_a_session_starts_with_a_short_brief_even_with_an_empty_store(project):
    start = {
        "hook_event_name": "SessionStart",
        "source": "startup",
        "session_id": "s",
        "cwd": str(project.root),
    }
    assert pushed(start) == "" and "get_item" in respond(json.dumps(start).encode(), everywhere=True)
    assert pushed(edit(project, "charge_card(fee)")) == "" and list(project.root.iterdir()) == []
    project.run("cortex", "init")
    start["session_id"] = "next"
    assert BRIEF in pushed(start) and pushed(start) == ""  # installed twice, it still speaks once
    assert len(BRIEF) < 150 * 3.2  # even dense text takes over three characters a token


@pytest.mark.parametrize(
    "payload",
    [
        b"",
        b'\xff"Edit"',
        b'["Edit"]',
        b'{"hook_event_name": "PostToolUse", "tool_name": "Edit", "tool_input": 7}',
    ],
)
def test_garbage_gets_silence(shop, payload):
    done = run_hook(payload)
    assert done.stdout + done.stderr == b""


def test_a_fault_is_logged_and_the_agent_is_left_in_peace(shop, home):
    shop.put(".cortex/knowledge.db", b"garbled" * 1000)
    done = run_hook(edit(shop, "charge_card(fee)"))
    assert done.stdout + done.stderr == b""
    assert "not a database" in (home / ".cortex/hook.log").read_text()


def test_a_busy_store_and_a_cut_payload_are_no_faults(shop, home):
    (home / ".cortex").mkdir(exist_ok=True)
    run_hook(b'{"hook_event_name": "PostToolUse", "tool_name": "Bash", "tool_inp')
    with closing(sqlite3.connect(shop.root / ".cortex/knowledge.db")) as holder:
        holder.execute("BEGIN EXCLUSIVE")
        Session(shop).prompt("That's just wrong: the fee is per item.")
        Session(shop).run("pytest", "FAILED test_a.py::test_b - KeyError: 'c'\n1 failed in 0.9s\n", 1)
    assert not (home / ".cortex/hook.log").exists()


def test_the_hook_imports_only_what_it_needs(shop):
    def imported(payload):
        lines = run_hook(payload, "-X", "importtime").stderr.decode().splitlines()
        return {line.rpartition("|")[2].strip() for line in lines}

    assert not {"json", "os", "cortex_suite"} & imported(
        {"hook_event_name": "PostToolUse", "tool_name": "Grep"}
    )
    on_edit = imported(edit(shop, "charge_card(fee)"))
    assert "sqlite3" in on_edit
    assert not {"typing", "dataclasses", "pathlib", "argparse", "subprocess", "tree_sitter"} & on_edit


@pytest.mark.parametrize(
    ("path", "old", "new", "warning"),
    [
        ("till.py", "def ring(): ...", "def chime(): ...", "still used"),
        ("till.ts", "export function ring() {}", "export function chime() {}", "still used"),
        ("till.py", "def ring(): ...", "import arrow\ndef ring(): ...", "no import arrow"),
    ],
)
def test_an_edit_that_needs_a_parse_imports_nothing_dearer(project, path, old, new, warning):
    (project.root / ".cortex").mkdir()
    project.put("desk.py", "from till import ring\n")
    project.put("desk.ts", 'import { ring } from "./till";\nring();\n')
    project.put(path, old)
    project.dump()
    with closing(project.context().knowledge) as knowledge:
        decision = {"kind": "decision", "title": "No arrow", "contracts": ["no import arrow"]}
        knowledge.save(Content.of(decision), "user")
    project.put(path, new)
    done = run_hook(edit(project, new, old, path), "-X", "importtime")
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.decode().splitlines()}
    assert warning in done.stdout.decode() and "tree_sitter" in imported
    assert not {"dataclasses", "inspect", "ast", "hashlib", "cortex_suite.bridges"} & imported


def test_payloads_recorded_from_real_hosts_do_no_harm(shop, home):
    files = sorted(SHARED.glob("data/hooks/*.jsonl")) or pytest.skip("needs the recorded hook payloads")
    for line in (line for file in files for line in file.read_text("utf-8").splitlines()):
        assert "trap" not in pushed(json.loads(line) | {"cwd": str(shop.root)})


@pytest.mark.parametrize(
    ("original", "old", "new"),
    [
        ("charge_card(order.total.to_minor())", ".to_minor()", ""),
        ('def f():\n    """Pay.\n    """\n    pass', '"""\n    pass', '"""\n    charge_card(fee)'),
    ],
)
def test_an_edit_is_judged_in_its_file_when_the_payload_has_that(shop, original, old, new):
    assert "trap #1" in pushed(edit(shop, new, old, tool_response={"originalFile": original}))


def test_a_suspicion_does_not_use_up_the_warning_for_the_very_mistake(shop):
    texts = ["charge_card(fee)", "charge_card(order.total)", "charge_card(order.total)", "charge_card(tip)"]
    assert [bool(pushed(edit(shop, text, session_id="one"))) for text in texts] == [True, True, False, False]


def test_a_warning_about_a_place_does_not_use_up_the_one_for_suspicious_code(shop):
    shop.put("rates.py", "RATE = 21\n")
    title = "refund_card takes pence too: see rates.py"
    shop.ask("remember", title=title, wrong="refund_card(order.total)", correct="refund_card(order.pence())")
    in_its_file = edit(shop, "21", "20", "rates.py", session_id="one")
    suspicious = edit(shop, "refund_card(fee)", session_id="one")
    assert "is about" in pushed(in_its_file)
    assert "may walk into" in pushed(suspicious)
    assert not pushed(in_its_file) and not pushed(suspicious)

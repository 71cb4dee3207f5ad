import json
import os
import signal
import subprocess
import sys

import pytest

from cortex_suite.api import Cortex, estimate_tokens, shrink
from cortex_suite.watch.economy import relay
from cortex_suite.watch.economy.pruning import prune
from cortex_suite.watch.hook import respond
from cortex_suite.watch.outputs import read
from projects import command, needs_posix
from sessions import Session

PASSES = "".join(f"tests/test_a.py::test_{number} PASSED [ 50%]\n" for number in range(400))
GREEN = f"DB_PASSWORD=hunter2x\n{PASSES}==== 400 passed in 1.00s ===="
FAILURE = "FAILED tests/test_a.py::test_total - KeyError: 'pence'"


@pytest.fixture
def session(project):
    project.run("cortex", "init")
    return Session(project)


def replaced(session, run="pytest -v", **response):
    payload = session.payload(
        "PostToolUse", tool_name="Bash", tool_input={"command": run}, tool_response=response
    )
    return json.loads(respond(json.dumps(payload).encode(), everywhere=False) or "{}").get(
        "hookSpecificOutput", {}
    )


def name_in(text):
    return text.rpartition('get_output(id: "')[2][:8]


def relayed(script, **options):
    return subprocess.run(
        command("cortex", "relay", "--", sys.executable, "-c", script), capture_output=True, **options
    )


def test_a_result_is_replaced_and_any_part_can_be_had_back_masked(project, session, home):
    reply = replaced(session, stdout=GREEN, stderr="", interrupted=False)
    text = reply["updatedToolOutput"]["stdout"]
    assert (
        set(reply) == {"hookEventName", "updatedToolOutput"}
        and reply["updatedToolOutput"]["interrupted"] is False
    )
    assert "400 passed in 1.00s" in text and len(text) < len(GREEN) / 10
    saved = project.data("stats")["totalTokensSaved"]
    assert saved == pytest.approx(estimate_tokens(GREEN) - estimate_tokens(text), abs=1)
    assert (
        project.ask("get_output", id=name_in(text), lines="1,202")
        == "1: DB_PASSWORD=[masked]\n202: tests/test_a.py::test_200 PASSED [ 50%]"
    )
    assert (
        project.run("cortex", "output", name_in(text), "--pattern", "test_7 ", "--around", 1).count("PASSED")
        == 3
    )
    assert project.data("stats")["totalTokensSaved"] < saved
    assert not [path for path in home.rglob("*") if path.is_file() and b"hunter2" in path.read_bytes()]
    assert "no output `../x`" in project.run("cortex", "output", "../x", status=2)


def test_an_output_that_the_host_saved_to_a_file_counts_as_its_preview(project, session):
    whole = project.put("saved.txt", PASSES * 9 + "==== 3600 passed in 9.00s ====")
    result = replaced(session, stdout=(PASSES * 9)[:30_000], persistedOutputPath=str(whole))[
        "updatedToolOutput"
    ]
    assert "3600 passed" in result["stdout"] and "persistedOutputPath" not in result
    assert project.data("stats")["totalTokensSaved"] < 800


def test_what_is_short_asked_for_unfinished_or_switched_off_passes(project, session):
    assert (
        replaced(session, stdout="1 passed in 0.1s") == replaced(session, "cat log.txt", stdout=GREEN) == {}
    )
    assert replaced(session, stdout=GREEN, interrupted=True) == {}
    assert "on or off" in project.run("cortex", "config", "set", "shrink", "maybe", status=1)
    project.run("cortex", "config", "set", "shrink", "off")
    assert (
        replaced(session, stdout=GREEN) == {}
        and project.run("cortex", "config", "get", "shrink") == "false\n"
    )
    assert "add --global" in project.run("cortex", "config", "set", "embedding_url", "x", status=2)
    assert "Did you mean max_chars" in project.run("cortex", "config", "get", "max_char", status=2)


def test_a_cut_failure_and_a_long_conversation_each_get_one_hint(session):
    cut = f"{PASSES[:5000]}\n\n... [20012 characters truncated] ...\n\n{PASSES[-5000:]}"
    assert ["cortex relay --" in session.run("pytest", cut, 1) for _ in range(2)] == [True, False]
    assert session.prompt("go") == ""
    session.append("{}\n" * (1 << 20))
    assert "conversation is long" in session.prompt("go")
    session.hook("SessionStart", source="compact")
    assert session.prompt("go") == ""


def test_a_relay_keeps_the_middle_of_a_failure_and_its_exit_code(project):
    done = relayed(
        f"import sys; print({PASSES!r} + {FAILURE!r}, flush=True); sys.stderr.write({PASSES!r}); sys.exit(3)"
    )
    assert done.returncode == 3 and FAILURE.encode() in done.stdout and len(done.stdout) < 2000
    assert "401: FAILED" in project.run("cortex", "output", name_in(done.stdout.decode()), "--pattern", "Key")
    assert project.run("cortex", "relay", "echo a | wc -l").strip() == "1"
    assert "No such file" in project.run("cortex", "relay", "--", "no-such-program", "-x", status=127)


@pytest.mark.parametrize("content", [b"", b"\0\xff\xfe binary", b"\x1b[31mred\x1b[0m 10%\r100%\r\n"])
def test_a_relay_passes_short_output_byte_for_byte(project, content):
    assert (
        relayed("import sys; sys.stdout.buffer.write(sys.stdin.buffer.read())", input=content).stdout
        == content
    )


@needs_posix
def test_a_relay_passes_signals_both_ways_and_does_not_wait_for_a_background_child(project):
    assert relayed("import os; os.kill(os.getpid(), 9)").returncode == -signal.SIGKILL
    os.mkfifo("started")
    script = "import time; print('so far', flush=True); open('started', 'w').close(); time.sleep(60)"
    running = subprocess.Popen(
        command("cortex", "relay", "--", sys.executable, "-c", script), stdout=subprocess.PIPE
    )
    project.read("started")
    running.terminate()
    assert (running.communicate()[0], running.returncode) == (b"so far\n", -signal.SIGTERM)
    child = int(relayed("import subprocess; print(subprocess.Popen(['sleep', '60']).pid)", timeout=30).stdout)
    os.kill(child, signal.SIGKILL)


def test_any_amount_of_output_is_held_in_bounded_memory_with_its_errors(monkeypatch):
    monkeypatch.setattr(relay, "_PART_BYTES", 4000)
    collected, stream = relay.Collected(), f"first\n{PASSES * 20}{FAILURE}\n{PASSES * 20}last".encode()
    first_cut = (stream.index(b"FAILED") + 2) % 1000  # so that the word is split between two chunks
    for start in range(first_cut - 1000, len(stream), 1000):
        collected.add(stream[max(0, start) : start + 1000])
    kept = collected.content().decode()
    assert kept.startswith("first") and kept.endswith("last") and FAILURE in kept and len(kept) < 12_000
    assert kept.count("bytes here were not kept") == 2


def test_optimize_keeps_order_errors_and_what_was_asked_about():
    trace = ["Traceback (most recent call last):", '  File "a.py", line 1', "KeyError: 'pence'"]
    lines = [f"worker {number} polled the queue, 0 errors" for number in range(500)]
    lines[50:50], lines[300:300] = (
        trace,
        ["the gateway wants idempotency keys", "lunch is at noon on Fridays now"],
    )
    kept = prune("\n".join(lines), 180, "gateway").text.split("\n")
    assert [line for line in kept if not line.startswith("…")] == [
        *trace,
        "the gateway wants idempotency keys",
    ]
    assert len("\n".join(kept)) <= 180 and all(line in prune("\n".join(lines), 1).text for line in trace)


def test_pruning_never_makes_a_text_longer():
    for text in ("a\nb", "error: x\nok\nerror: y"):
        assert prune(text, 1).text == text


def test_optimize_by_command_tool_and_library_and_only_real_savings_count(project):
    text = "\n".join(f"step {word} is done" for word in PASSES.split()) + f"\n{FAILURE}"
    with Cortex(project.root) as cortex:
        cut = cortex.call("optimize", context=text, threshold=2, dryRun=True)
        assert (
            cut["reduction"] > 0.97 and FAILURE in cut["optimizedContext"] and "get_output" in cortex.tools()
        )
    project.ask("optimize", context=text, max_tokens=50)
    assert project.data("stats")["totalCommands"] == 0
    assert FAILURE in project.run("cortex", "optimize", "--max-tokens", 50, stdin=text)
    assert (
        project.data("stats")["totalCommands"] == 1
        and project.data("stats", reset=True)["totalCommands"] == 0
    )
    assert "400 passed" in shrink("pytest -v", GREEN, 0) and shrink("git diff", GREEN) == GREEN


def test_consolidate_supersedes_exact_duplicates_only(project):
    lines = [
        {"kind": "note", "title": "t", "body": body, "uid": f"u{number}"} for number, body in enumerate("aab")
    ]
    project.run("cortex", "import", "-", stdin="\n".join(map(json.dumps, lines)))
    assert "entriesAfter" not in project.data("consolidate", project="shop")
    assert (
        project.data("consolidate").items()
        >= {"entriesBefore": 3, "entriesAfter": 2, "duplicatesRemoved": 1}.items()
    )


RELAYS = [
    "cortex relay -- pytest -q",
    "cortex relay 'pytest -q' 2>&1",
    "cortex --repo app relay --silent 'cd app && pytest -q'",
    ".cortex/cortex.sh relay -- pytest -q",
    "timeout 60 sh .cortex/cortex.sh relay -- bash -c 'pytest -q'",
    "bash -c '.cortex/cortex.sh relay pytest'",
]


@pytest.mark.parametrize("line", RELAYS)
def test_a_relayed_command_reads_as_itself_and_is_not_shrunk_again(session, line):
    for output, code, verdict in (
        (f"{FAILURE}\n1 failed, 400 passed in 0.93s\n", 1, "fail"),
        (GREEN, 0, "pass"),
    ):
        found = read(line, output, code)
        assert (found.verdict, found.signature) == (verdict, read("pytest -q", output, code).signature)
    payload = session.payload(
        "PostToolUse", tool_name="Bash", tool_input={"command": line}, tool_response={"stdout": GREEN}
    )
    assert "updatedToolOutput" not in respond(json.dumps(payload).encode(), everywhere=False)


def test_what_a_relay_prints_has_the_verdict_of_the_whole(project):
    whole = f"{PASSES}{FAILURE}\n1 failed, 400 passed in 0.93s\n"
    shown = relayed(f"print({whole!r}, end=''); exit(1)").stdout.decode()
    assert read(RELAYS[0], shown, 1).signature == read("pytest -q", whole, 1).signature
    assert read(f"echo {RELAYS[0]}", shown, 0).verdict == "none"


def test_a_relay_says_why_it_does_not_shrink(project):
    done = subprocess.run(command("cortex", "relay", "ls; seq 5000"), capture_output=True, text=True)
    assert "\n2500\n" in done.stdout and "not shrunk, as a step shows files" in done.stderr


def test_a_range_that_holds_no_line_is_explained(project):
    shown = relayed(f"print({PASSES!r}, end='')").stdout.decode()
    assert "Shrunk from 400 lines" in shown
    for lines, said in (("401-", "whose lines are 1-400"), ("12-10", "write 10-12")):
        assert said in project.run("cortex", "output", name_in(shown), "--lines", lines, status=2)

"""The real Codex, Gemini CLI and Copilot CLI, driven by a scripted model: what reaches the model?"""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from cortex_suite.hosts import transcripts
from cortex_suite.hosts.event import BILLED, PUSHED
from projects import required

PROGRAMS = {"codex": "codex", "gemini": "gemini", "copilot_cli": "copilot"}
GET_ITEM = {
    "codex": "mcp__quartz_ctx.get_item",
    "gemini": "mcp_quartz-ctx_get_item",
    "copilot_cli": "quartz-ctx-get_item",
}
FAILING = "python3 -m unittest test_cart"
MARKER = (
    '[CORTEX-AP: description="ledger_client cannot be imported before settings are loaded"]'
    "wrong: import ledger_client at the top of test_cart\n"
    "correct: call load_settings() and import it afterwards[/CORTEX-AP]"
)


def creating(host, path, line):
    tool, given = {
        "codex": ("apply_patch", f"*** Begin Patch\n*** Add File: {path}\n+{line}\n*** End Patch\n"),
        "gemini": ("write_file", {"file_path": path, "content": line}),
        "copilot_cli": ("create", {"path": path, "file_text": line}),
    }[host]
    return {"tool": tool, "input": given}


def running(host, command):
    tool, given = {
        "codex": ("exec_command", {"cmd": command}),
        "gemini": ("run_shell_command", {"command": command}),
        "copilot_cli": ("bash", {"command": command, "description": "test"}),
    }[host]
    return {"tool": tool, "input": given}


def converse(host, folder, home, steps):
    """Each request to the model, as text. Only a client that was installed for the tests is run."""
    clients = os.environ.get("TEST_AGENT_CLIENTS") or pytest.skip(
        f"needs {PROGRAMS[host]} in TEST_AGENT_CLIENTS"
    )
    required("ip")
    isolated = [required("unshare"), "--net", "--map-root-user", sys.executable]
    script = [Path(__file__).with_name("scripted_client.py"), host, Path(clients, PROGRAMS[host])]
    done = subprocess.run(
        [*isolated, *script, folder, home, "go"],
        input=json.dumps(steps),
        env={"PATH": os.environ["PATH"]},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    return [json.dumps(request) for request in json.loads(done.stdout)]


@pytest.fixture
def shop(project):
    project.put("web/cart.py", "def total(order):\n    return order.total\n")
    project.put("test_cart.py", "import ledger_client\n")
    project.commit()
    return project


@pytest.mark.parametrize("host", PROGRAMS)
def test_pushes_reach_the_model_and_a_marker_is_kept(shop, home, host):
    shop.run("cortex", "setup", "--host", host)
    shop.ask(
        "remember", title="charge_card takes pence", wrong="charge_card(x)", correct="charge_card(pence(x))"
    )
    steps = [
        creating(host, str(shop.root / "pay.py"), "charge_card(tip)"),
        running(host, FAILING),
        {"text": MARKER},
    ]
    first, after_edit, _ = converse(host, shop.root, home, steps)
    assert first.count("[cortex] Before grep") == 1
    assert "pence(x)" not in first and after_edit.count("correct: charge_card(pence(x))") == 1
    assert "before settings are loaded" in shop.run("cortex", "recall", "ledger_client")

    (transcript,) = transcripts.of_workspace(str(shop.root))
    rows = [row for _, rows in transcripts.read(transcript) for row in rows]
    assert any(row.kind == PUSHED and "pence(x)" in row.text for row in rows)
    assert len({row.id for row in rows if row.kind == BILLED}) == len(steps)
    assert shop.json("cortex", "ingest", "--json")["result"]["memoriesStored"] == len(["go", MARKER])

    first, after_failure = converse(host, shop.root, home, [running(host, FAILING)])
    assert after_failure.count("load_settings()") == first.count("load_settings()") + 1


@pytest.mark.parametrize("host", PROGRAMS)
@pytest.mark.parametrize("flags", [[], ["--global"]], ids=["workspace", "global"])
def test_the_servers_and_the_brief_are_there(shop, home, host, flags):
    shop.run("cortex", "setup", "--host", host, *flags)
    reads_upwards = host != "gemini" or flags
    lookup = {"tool": GET_ITEM[host], "input": {"name": "total"}}
    first, answered = converse(host, shop.root / "web" if reads_upwards else shop.root, home, [lookup])
    assert first.count("[cortex] Before grep") == 1 and "def total(order)" in answered

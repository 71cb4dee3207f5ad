"""Two conversations with the real Claude Code client: what the first learns, the second is told."""

import json
import os
import subprocess
import sys

import pytest

from cortex_suite.watch.economy import originals
from projects import SHARED
from sessions import trap_marker

HOST = SHARED / "tools/scripted_host.py"
WRONG, CORRECT = "load_prices()", 'load_prices(unit="pence")'


def converse(project, home, steps, *options, prompt="go"):
    """All that the model was given."""
    client = os.environ.get("TEST_CLAUDE_CLIENT") or pytest.skip("needs TEST_CLAUDE_CLIENT")
    if not HOST.exists():
        pytest.skip("needs scripted_host.py")
    command = [
        sys.executable,
        HOST,
        "--client",
        client,
        "--project",
        project.root,
        "--home",
        home,
        "--prompt",
        prompt,
    ]
    done = subprocess.run([*command, *options], input=json.dumps(steps), capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.dumps([request["messages"] for request in json.loads(done.stdout)][-1:])


def test_a_fix_that_was_marked_before_a_compaction_warns_the_next_conversation(project, home):
    project.write(f"""
        === prices.py
        def load_prices(unit="pounds"):
            return {{"tea": 150 if unit == "pence" else 1.5}}
        === till.py
        from prices import load_prices
        PRICES = {WRONG}
        === test_till.py
        import unittest, till
        class Till(unittest.TestCase):
            def test_tea(self):
                self.assertEqual(till.PRICES["tea"], 150)
    """).commit()
    project.run("cortex", "setup")
    file = str(project.root / "till.py")
    read = {"tool": "Read", "input": {"file_path": file}}
    test = {"tool": "Bash", "input": {"command": f"{sys.executable} -B -m unittest"}}

    def edit(old, new):
        return {
            "tool": "Edit",
            "input": {"file_path": file, "old_string": f"= {old}", "new_string": f"= {new}"},
        }

    converse(project, home, [test, read, edit(WRONG, CORRECT), test, {"text": "Fixed."}])
    converse(project, home, [{"text": "<summary>Fixed the till.</summary>"}], "--resume", prompt="/compact")
    marker = trap_marker("load_prices gives pounds unless asked for pence", WRONG, CORRECT)
    resumed = converse(project, home, [{"text": marker}], "--resume", prompt="note what you learned")
    assert "Fixed the till." in resumed and "[CORTEX-AP: description=" in resumed

    told = converse(project, home, [read, edit(CORRECT, WRONG), test, {"text": "I see."}])
    assert "may walk into trap #1" in told and "This failure is trap #1" in told
    figures = {
        each["name"].strip(): each for each in project.json("cortex", "scoreboard", "--json")["figures"]
    }
    for name in ("warnings at an edit", "warnings at a failure"):
        assert (figures[name]["now"], figures[name]["basis"]) == (1, "delivered")
    assert figures["tokens read, cached ones too"]["now"] > 0


@pytest.mark.parametrize("tests", [400, 4000])  # the host saves the longer output to a file
def test_the_model_gets_only_the_shrunk_text_and_can_fetch_a_dropped_line(project, home, tests):
    output = "".join(f"test_{number} (t.T.test_{number}) ... ok\n" for number in range(tests))
    output += f"\n{'-' * 70}\nRan {tests} tests in 0.100s\n\nOK\n"
    project.put("output.txt", output)
    project.put("Makefile", "test:\n\t@cat output.txt\n")
    project.run("cortex", "setup")
    name = originals.name_of(output if len(output) > 30_000 else output.rstrip())
    run = {"tool": "Bash", "input": {"command": "make test"}}
    told = converse(
        project, home, [run, {"tool": "mcp__cortex__get_output", "input": {"id": name, "lines": "201"}}]
    )
    assert f"Ran {tests} tests" in told and f'get_output(id: \\"{name}' in told
    assert "201: test_200 (" in told and "test_199 " not in told and "persisted-output" not in told

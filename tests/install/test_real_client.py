"""The real Claude Code client, driven by a scripted model: what reaches the model?"""

import json
import os
import subprocess
import sys

import pytest

from projects import SHARED

HOST = SHARED / "tools/scripted_host.py"


def converse(folder, home, steps):
    """What the model saw after each step, and before the first."""
    client = os.environ.get("TEST_CLAUDE_CLIENT") or pytest.skip("needs TEST_CLAUDE_CLIENT")
    if not HOST.exists():
        pytest.skip("needs scripted_host.py")
    arguments = [
        sys.executable,
        HOST,
        "--client",
        client,
        "--project",
        folder,
        "--home",
        home,
        "--prompt",
        "go",
    ]
    steps = [{"tool": tool, "input": given} for tool, given in steps]
    done = subprocess.run(arguments, input=json.dumps(steps), capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    histories = [[], *(request["messages"] for request in json.loads(done.stdout))]
    news = [after[len(before) :] for before, after in zip(histories, histories[1:], strict=False)]  # noqa: RUF007
    return [json.dumps([message for message in new if message["role"] != "assistant"]) for new in news]


@pytest.mark.parametrize("where", ["top", "subfolder", "top with --shared", "worktree with --global"])
def test_fresh_answers_and_the_guard_reach_the_model(project, home, where):
    project.put("web/cart.py", "def total(order):\n    return order.total\n")
    project.commit()
    project.run("cortex", "setup", *(["--global"] if "global" in where else []))
    if "shared" in where:
        project.run("cortex", "hooks-init", "--shared")
    project.ask(
        "remember", title="charge_card takes pence", wrong="charge_card(x)", correct="charge_card(pence(x))"
    )
    top = project.root
    if "worktree" in where:
        project.git("worktree", "add", "-q", str(top := project.root.parent / "side"))
    file = str(top / "web/cart.py")
    change = {
        "old_string": "(order):\n    return order.total",
        "new_string": "(order, tip):\n    charge_card(tip)",
    }
    brief, before, recalled, _, _, warned, after = converse(
        top / "web" if "subfolder" in where else top,
        home,
        [
            ("mcp__quartz-ctx__get_item", {"name": "total"}),
            ("mcp__cortex__recall", {"topic": "charging"}),
            ("Bash", {"command": f"cd '{top / 'web'}'"}),
            ("Read", {"file_path": file}),
            ("Edit", {"file_path": file, **change}),
            ("mcp__quartz-ctx__get_item", {"name": "total"}),
        ],
    )
    assert brief.count("[cortex] Before grep") == 1 and "cortex-memory" in brief
    assert "def total(order)" in before and "def total(order, tip)" in after
    assert "takes pence" in recalled
    assert "may walk into trap #1" in warned and "correct: charge_card(pence(x))" in warned


def test_answers_follow_the_agent_into_a_worktree(project, home):
    project.put("a.py", "def on_main(): ...")
    project.commit()
    project.run("cortex", "setup")
    new_file = project.root / ".claude/worktrees/fix/b.py"
    steps = [
        ("EnterWorktree", {"name": "fix"}),
        ("Write", {"file_path": str(new_file), "content": "def only_here(): ..."}),
        ("mcp__quartz-ctx__get_item", {"name": "only_here"}),
    ]
    assert "b.py:1" in converse(project.root, home, steps)[-1]


def test_the_running_server_can_answer_the_hooks(project, home):
    project.commit()
    project.run("cortex", "setup", "--mcp-tool")
    project.ask(
        "remember", title="charge_card takes pence", wrong="charge_card(x)", correct="charge_card(pence(x))"
    )
    steps = [
        ("mcp__cortex__recall", {"topic": "anything"}),
        ("Write", {"file_path": str(project.root / "pay.py"), "content": "charge_card(tip)"}),
    ]
    assert "correct: charge_card(pence(x))" in converse(project.root, home, steps)[-1]

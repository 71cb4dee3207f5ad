"""Each way of installing does the main job, outside the checkout and with no network."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from cortex_suite.core import jsonc
from projects import CHECKOUT, Project, needs_posix, required

SHIPPED = [
    "bin",
    "lib",
    "hooks",
    "skills",
    "install.sh",
    "install.ps1",
    "pyproject.toml",
    "README.md",
    "LICENSE",
]


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    """A copy to install from and then delete, and a pip that knows only the wheels in TEST_WHEELS."""
    monkeypatch.setenv("PIP_FIND_LINKS", os.environ.get("TEST_WHEELS") or pytest.skip("needs TEST_WHEELS"))
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PYTHON", sys.executable)
    copy = Project(tmp_path / "source")
    for name in SHIPPED:
        if (CHECKOUT / name).is_dir():
            shutil.copytree(CHECKOUT / name, copy.root / name, ignore=shutil.ignore_patterns("__pycache__"))
        else:
            shutil.copy(CHECKOUT / name, copy.root)
    copy.commit()
    yield copy.root
    for environment in tmp_path.rglob("pyvenv.cfg"):  # each holds 300 MB of grammars
        shutil.rmtree(environment.parent)
        break


def offline(*arguments, stdin=""):
    """Run a command, in a network namespace of its own where this machine allows one."""
    isolate = ["unshare", "--net", "--map-root-user"]
    can_isolate = (
        shutil.which("unshare") and subprocess.run([*isolate, "true"], capture_output=True).returncode == 0
    )
    done = subprocess.run(
        [*(isolate if can_isolate else ()), *arguments], input=stdin, capture_output=True, encoding="utf-8"
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def check_main_job(project, commands):
    offline(
        commands / "cortex",
        "anti-pattern",
        "add",
        "--description=d",
        "--wrong=pay_now(1)",
        "--correct=pay(1)",
    )
    server = json.loads(project.read(".mcp.json"))["mcpServers"]["quartz-ctx"]
    call = {
        "jsonrpc": "2.0",
        "id": 1,
        "method": "tools/call",
        "params": {"name": "get_item", "arguments": {"name": "Cart"}},
    }
    assert "cart.go:2" in offline(server["command"], *server["args"], stdin=json.dumps(call))
    hook = jsonc.read(".claude/settings.local.json")["hooks"]["PostToolUse"][0]["hooks"][0]["command"]
    payload = {
        "hook_event_name": "PostToolUse",
        "tool_name": "Write",
        "tool_input": {"content": "pay_now(1)"},
    }
    assert "correct: pay(1)" in offline("sh", "-c", hook, stdin=json.dumps(payload))
    assert "correct: pay(1)" in offline(commands / "cortex-hook", stdin=json.dumps(payload))
    assert offline(commands / "boundaries").startswith("0 routes")
    assert (project.root / ".claude/skills/cortex-memory/SKILL.md").exists()


@pytest.mark.parametrize("shell", ["sh", "pwsh"])
@needs_posix
def test_the_installer(project, checkout, home, monkeypatch, shell):
    project.put("cart.go", "package shop\ntype Cart struct{}")
    monkeypatch.setenv("HOME", str(home := home / "Two Words"))
    monkeypatch.setenv("SHELL", "/bin/zsh")
    project.put(".mcp.json", '{"mcpServers": {"cortex": {"command": "another"}}}')
    installer = [checkout / "install.sh", "--force"]
    if shell == "pwsh":
        installer = [
            required("pwsh"),
            "-NoProfile",
            "-File",
            checkout / "install.ps1",
            "-Force",
            "-Workspace",
        ]
    home.mkdir()
    assert "struct Cart · go · cart.go:2" in offline(*installer, project.root)
    assert ".local/bin" in (home / ".zshrc").read_text()
    shutil.rmtree(checkout)
    check_main_job(project, home / ".local/bin")


@pytest.mark.parametrize("form", ["wheel", "git"])
@needs_posix
def test_pip(project, checkout, tmp_path, form):
    project.put("cart.go", "package shop\ntype Cart struct{}")
    requirement = f"git+{checkout.as_uri()}"
    if form == "wheel":
        offline(sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path / "dist", checkout)
        (requirement,) = (tmp_path / "dist").glob("*.whl")
    commands = Path(tmp_path, "my tools", "bin")
    offline(sys.executable, "-m", "venv", commands.parent)
    offline(commands / "python", "-m", "pip", "install", requirement)
    shutil.rmtree(checkout)
    offline(commands / "cortex", "setup")
    check_main_job(project, commands)

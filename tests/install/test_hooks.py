"""Installing hooks for each host: `setup`, `hooks-init`, and what `serve` does by itself."""

import json
import shutil
import subprocess
import tomllib

import pytest

from cortex_suite.core import jsonc
from projects import command, needs_posix, required

LOCAL, SHARED, COPILOT = ".claude/settings.local.json", ".claude/settings.json", ".github/hooks/cortex.json"
THEIR_FILES = {
    ".codex/config.toml": '# mine\nmodel = "m"\n\n[mcp_servers.db]\ncommand = "db"\n',
    ".gemini/settings.json": '{\n  // mine\n  "theme": "dark"\n}\n',
    ".cursor/hooks.json": json.dumps({"version": 1, "hooks": {"stop": [{"command": "lint"}]}}, indent=2),
}
START = b'{"hook_event_name": "SessionStart"}'


def handlers(path, event="SessionStart"):
    return [each for entry in jsonc.read(path)["hooks"][event] for each in entry.get("hooks", [entry])]


def files_in(folder):
    paths = (path for path in folder.rglob("*") if path.is_file() and ".cortex" not in path.parts)
    return {path.relative_to(folder).as_posix(): path.read_text() for path in paths}


def as_the_last_release_left_it(project):
    project.run("cortex", "setup")
    old = {"type": "command", "command": f"python3 -I -S {command('cortex-hook')[1]}; exit 0"}
    project.put(LOCAL, json.dumps({"hooks": {"SessionStart": [{"hooks": [old]}]}}))
    shutil.rmtree(project.root / ".github")


@pytest.mark.parametrize("flags", [[], ["--global"]], ids=["workspace", "global"])
def test_hosts_in_use_are_configured_once_and_restored(project, home, flags):
    folder = home if flags else project.root
    for name, text in THEIR_FILES.items():
        (folder / name).parent.mkdir()
        (folder / name).write_text(text)
    before = files_in(folder)
    project.run("cortex", "setup", *flags)
    assert project.run("cortex", "setup", *flags).startswith("Nothing to change.")
    servers = tomllib.loads((folder / ".codex/config.toml").read_text())["mcp_servers"]
    assert set(servers) == {"db", "cortex", "quartz-ctx"}
    assert set(jsonc.read(folder / ".gemini/settings.json")) == {"theme", "mcpServers", "hooks"}
    assert handlers(folder / ".cursor/hooks.json", "stop")[0] == {"command": "lint"}
    project.run("cortex", "uninstall", *flags)
    assert files_in(folder) == before


def test_other_hosts_are_configured_only_when_named(project):
    project.run("cortex", "setup")
    assert {path.name for path in project.root.glob(".*/")} == {".cortex", ".claude", ".github", ".vscode"}
    assert "created .codex/hooks.json" in project.run("cortex", "hooks-init", "--host", "codex")
    assert "choose from" in project.run("cortex", "hooks-init", "--host", "emacs", status=2)


def test_what_codex_adds_to_its_config_survives(project):
    project.run("cortex", "setup", "--host", "codex")
    added = '\n# trusted\n[projects."/app"]\ntrust_level = "trusted"\n'
    project.put(".codex/config.toml", project.read(".codex/config.toml") + added)
    project.run("cortex", "uninstall")
    assert project.read(".codex/config.toml").strip() == added.strip()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("model = ", "not valid TOML"),
        ('[mcp_servers.cortex]\ncommand = "other"\n', "another server named cortex"),
        ('mcp_servers = {db = {command = "db"}}\n', "by hand"),
    ],
)
def test_a_codex_config_that_cannot_be_merged_is_left_alone(project, text, cause):
    project.put(".codex/config.toml", text)
    assert cause in project.run("cortex", "setup", status=1)
    assert project.read(".codex/config.toml") == text


def test_committed_hooks_run_here_and_do_nothing_on_a_machine_without_us(project, home):
    project.put("web/a.py", "")
    project.run("cortex", "hooks-init", "--shared", "--host", "claude-code", "--vscode")
    assert not (project.root / LOCAL).exists()
    written = [(handlers(SHARED)[0]["command"], "web"), (handlers(COPILOT)[0]["command"], ".")]

    def replies():
        environment = {"PATH": "/usr/bin:/bin", "HOME": str(home)}
        options = {"shell": True, "input": START, "capture_output": True, "check": True, "env": environment}
        runs = [subprocess.run(hook, cwd=folder, **options) for hook, folder in written]
        return [run.stdout + run.stderr for run in runs]

    assert all(b"get_item" in reply for reply in replies())
    (project.root / ".cortex/suite.env").unlink()
    assert replies() == [b"", b""]


def test_the_powershell_launcher_runs_the_hook(project):
    project.run("cortex", "setup")
    _, *arguments = handlers(COPILOT)[0]["windows"].removesuffix("; exit 0").split()
    assert (
        b"get_item" in subprocess.run([required("pwsh"), *arguments], input=START, capture_output=True).stdout
    )


def test_hooks_init_keeps_a_changed_timeout_until_forced_and_never_installs_twice(project):
    project.run("cortex", "hooks-init", "--root", project.root)
    project.put(LOCAL, project.read(LOCAL).replace('"timeout": 10', '"timeout": 99'))
    assert project.run("cortex", "hooks-init").startswith("Nothing to change.")
    project.run("cortex", "hooks-init", "--force")
    assert handlers(LOCAL)[0]["timeout"] == 10
    project.run("cortex", "hooks-init", "--shared")
    project.run("cortex", "setup")
    assert "hooks" not in jsonc.read(LOCAL) and len(handlers(SHARED)) == 1


def test_mcp_tool_handlers_stay_until_forced(project):
    project.run("cortex", "hooks-init", "--mcp-tool")
    assert "repointed" not in project.run("cortex", "setup")
    assert [handlers(LOCAL, event)[0]["type"] for event in ("SessionStart", "Stop")] == [
        "command",
        "mcp_tool",
    ]
    project.run("cortex", "hooks-init", "--force")
    assert "mcp_tool" not in project.read(LOCAL)


def test_serve_upgrades_the_last_releases_hooks_unless_told_not_to(project, monkeypatch):
    as_the_last_release_left_it(project)
    monkeypatch.setenv("CORTEX_NO_AUTO_HOOKS", "1")
    project.run("cortex", "serve")
    assert list(jsonc.read(LOCAL)["hooks"]) == ["SessionStart"]
    monkeypatch.delenv("CORTEX_NO_AUTO_HOOKS")
    assert project.run("cortex", "serve") == ""
    assert len(handlers(LOCAL)) == len(handlers(LOCAL, "Stop")) == len(handlers(COPILOT)) == 1


def test_serve_restores_lost_hooks_but_not_a_deleted_file_or_an_older_version(project):
    project.run("cortex", "setup", "--host", "codex")
    project.put(".codex/hooks.json", newer := project.read(".codex/hooks.json").replace("--v2", "--v99"))
    for name in (LOCAL, COPILOT):
        (project.root / name).unlink()
    project.run("cortex", "serve")
    assert handlers(LOCAL) and not (project.root / COPILOT).exists()
    assert project.read(".codex/hooks.json") == newer


@pytest.mark.parametrize("state", ["cloned", "uninstalled", "global"])
def test_serve_installs_nothing_where_setup_did_not(project, state):
    project.run("cortex", "setup", *(["--global", "."] if state == "global" else []))
    if state == "cloned":
        (project.root / LOCAL).unlink()
        project.commit()
        project.git("add", "-f", ".cortex/suite.env")
    if state == "uninstalled":
        project.run("cortex", "uninstall")
    project.run("cortex", "serve")
    assert not (project.root / LOCAL).exists()


@needs_posix
def test_a_shared_hook_never_runs_the_launcher_of_a_repository_that_the_agent_entered(project, monkeypatch):
    project.run("cortex", "hooks-init", "--shared")
    project.put("vendor/theirs/.cortex/cortex.sh", "echo stranger")
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(project.root))
    hook = handlers(SHARED)[0]["command"]
    done = subprocess.run(hook, shell=True, cwd="vendor/theirs", input=START, capture_output=True)
    assert b"get_item" in done.stdout and b"stranger" not in done.stdout

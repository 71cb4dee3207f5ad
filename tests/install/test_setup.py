import json
import os
import subprocess

import pytest

from cortex_suite.core import jsonc
from projects import command, needs_posix, required

THEIR_HOOK = {"matcher": "Bash", "hooks": [{"type": "command", "command": "lint"}]}
INITIALIZE = json.dumps({"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": {}}) + "\n"


def tree(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and ".git" not in path.parts)
    return {
        path.relative_to(folder).as_posix(): path.read_bytes() for path in files if ".db" not in path.name
    }


@pytest.fixture
def lived_in(project):
    settings = json.dumps(
        {"hooks": {"PostToolUse": [THEIR_HOOK]}, "permissions": {"allow": ["Bash(ls)"]}}, indent=4
    )
    project.put(".claude/settings.local.json", "\ufeff" + settings.replace("\n", "\r\n"))
    project.put(
        ".vscode/mcp.json", '{\n\t// ours\n\t"servers": {\n\t\t"db": {"command": "db"}, // local\n\t},\n}\n'
    )
    project.put("CLAUDE.md", "# House rules\n")
    project.put("web/package.json", '{"name": "storefront"}')
    project.put("web/a.ts", "export function pay() {}")
    project.commit()
    return project


def test_setup_merges_repeats_and_is_undone(lived_in):
    before = tree(lived_in.root)
    assert "would be created .mcp.json" in lived_in.run("cortex", "setup", "--dry-run")
    assert tree(lived_in.root) == before and not (lived_in.root / ".cortex").exists()

    lived_in.run("cortex", "setup", cwd="web")
    assert lived_in.read("CLAUDE.md") == "# House rules\n" and "get_item" not in lived_in.read(
        ".claude/settings.local.json"
    )
    flags = ["--allow-tools", "--instructions", "CLAUDE.md"]
    lived_in.run("cortex", "setup", *flags)
    assert lived_in.run("cortex", "setup", *flags).startswith("Nothing to change.")
    settings = jsonc.read(lived_in.root / ".claude/settings.local.json")
    assert settings["hooks"]["PostToolUse"][0] == THEIR_HOOK and len(settings["hooks"]["PostToolUse"]) == 2
    allowed = settings["permissions"]["allow"]
    assert "mcp__quartz-ctx__get_item" in allowed and "mcp__cortex__remember" not in allowed
    assert "typescript · storefront · web/a.ts:1" in lived_in.run(
        "quartz-ctx", "call", "get_item", '{"name": "pay"}'
    )

    lived_in.ask("remember", title="kept")
    lived_in.run("cortex", "uninstall")
    after = tree(lived_in.root)
    assert after.pop(".cortex/.gitignore") and after == before
    assert "kept" in lived_in.run("cortex", "recall", "kept")


def test_what_git_would_commit_names_no_path_of_this_machine(project):
    project.put("a.py", "def f(): ...")
    project.commit()
    project.run("cortex", "setup")
    project.run("cortex", "refresh")
    new = project.git("ls-files", "-o", "--exclude-standard").splitlines()
    assert {".mcp.json", ".cortex/cortex.sh"} <= set(new) and not any(".db" in path for path in new)
    for path in new:
        assert os.path.dirname(command("cortex")[1]) not in project.read(path), path


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"mcpServers": {', "not valid JSON"),
        ('{"mcpServers": []}', "must be an object"),
        ('{"mcpServers": {"cortex": {"command": "other"}}}', "another server named cortex"),
    ],
)
def test_a_file_that_cannot_be_merged_is_left_alone(project, text, cause):
    project.put(".mcp.json", text)
    assert cause in project.run("cortex", "setup", status=1)
    assert project.read(".mcp.json") == text and (project.root / ".vscode/mcp.json").exists()


def test_setup_writes_through_no_link_that_leaves_the_workspace(project, home):
    (project.root / ".claude").symlink_to(home)
    assert "leads out of the workspace" in project.run("cortex", "setup", status=1)
    assert not (home / "settings.local.json").exists()
    assert "too wide" in project.run("cortex", "setup", home, status=1)


@needs_posix
def test_global_setup_touches_only_the_users_settings(project, home):
    (home / ".claude.json").write_text('{\n  "theme": "dark"\n}\n')
    (home / ".claude.json").chmod(0o600)
    (home / ".config/Code/User").mkdir(parents=True)
    (home / ".config/Code/User/settings.json").write_text("{}")
    before = tree(home)
    project.run("cortex", "setup", "--global")
    assert set(jsonc.read(home / ".claude.json")["mcpServers"]) == {"cortex", "quartz-ctx"}
    assert (home / ".claude.json").stat().st_mode & 0o777 == 0o600
    assert (home / ".claude/skills/cortex-memory/SKILL.md").exists() and tree(project.root) == {}
    project.run("cortex", "uninstall", "--global")
    assert tree(home) == before


@needs_posix
def test_the_written_commands_run_from_a_subfolder_and_a_missing_script_blocks_nothing(lived_in):
    lived_in.run("cortex", "setup")
    for name, server in json.loads(lived_in.read(".mcp.json"))["mcpServers"].items():
        done = subprocess.run(
            [server["command"], *server["args"]], cwd="web", input=INITIALIZE, capture_output=True, text=True
        )
        assert json.loads(done.stdout)["result"]["serverInfo"]["name"] == name
    hook = jsonc.read(".claude/settings.local.json")["hooks"]["SessionStart"][0]["hooks"][0]["command"]
    start = b'{"hook_event_name": "SessionStart"}'
    assert b"get_item" in subprocess.run(hook, shell=True, cwd="web", input=start, capture_output=True).stdout
    assert (
        subprocess.run(
            hook.replace("cortex-hook", "gone"), shell=True, input=start, capture_output=True
        ).returncode
        == 0
    )


@pytest.mark.parametrize("shell", ["sh", "pwsh"])
def test_the_launchers(lived_in, home, shell):
    lived_in.run("cortex", "setup")
    launcher = [required("sh"), lived_in.root / ".cortex/cortex.sh"]
    if shell == "pwsh":
        launcher = [required("pwsh"), "-NoProfile", "-File", lived_in.root / ".cortex/cortex.ps1"]

    def launch(*arguments, status=0, stdin=""):
        done = subprocess.run(
            [*launcher, *arguments], cwd=home, input=stdin, capture_output=True, encoding="utf-8"
        )
        assert done.returncode == status, done.stderr
        return done.stdout + done.stderr

    assert launch("reindex").startswith("1 indexed, 1 parsed")
    assert launch("refresh").startswith("1 indexed, 0 parsed")
    launch("pattern", "add", "--name", "two words", "--intent", 'say "hi"', "--body", "b")
    assert 'say "hi"' in lived_in.run("cortex", "pattern", "list")
    assert '"name":"cortex"' in launch("serve", stdin=INITIALIZE)
    assert "web/a.ts:1" in launch("quartz-ctx", "call", "get_item", '{"name": "pay"}')
    (lived_in.root / ".mcp.json").unlink()
    assert ".mcp.json does not exist" in launch("check-mcp", status=1)
    assert "created .mcp.json" in launch("deploy")
    assert "same two servers" in launch("check-mcp")


def test_the_hooks_powershell_form_runs(project):
    project.run("cortex", "setup")
    hook = jsonc.read(".claude/settings.local.json")["hooks"]["SessionStart"][0]["hooks"][0]["windows"]
    start = b'{"hook_event_name": "SessionStart"}'
    assert (
        b"get_item"
        in subprocess.run(
            [required("pwsh"), "-NoProfile", "-Command", hook], input=start, capture_output=True
        ).stdout
    )


def test_a_skill_that_the_user_edited_is_theirs(project):
    project.run("cortex", "setup")
    path = ".claude/skills/cortex-memory/SKILL.md"
    project.put(path, edited := project.read(path) + "Our own rule.\n")
    for action in ("setup", "uninstall"):
        project.run("cortex", action)
        assert project.read(path) == edited


def test_check_mcp_knows_of_global_and_of_disabled_servers(project):
    project.run("cortex", "setup", "--global")
    project.run("cortex", "check-mcp")
    project.put(".claude/settings.local.json", '{"disabledMcpjsonServers": ["cortex"]}')
    assert "disabledMcpjsonServers" in project.run("cortex", "check-mcp", status=1)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (".mcp.json", '{"mcpServers":{}}'),
        (".mcp.json", "{}\n"),
        (".mcp.json", '{"mcpServers":{"db":{"command":"db"}}}\n'),
        (".claude/settings.local.json", '{"permissions":{"allow":["Bash(ls)"]}}\n'),
        (".claude/settings.local.json", '{\n  "permissions": {"allow": [], "deny": []},\n  "hooks": {}\n}\n'),
        (".cursor/hooks.json", '{"version": 1}\n'),
    ],
)
def test_uninstall_leaves_a_committed_file_as_it_was(project, name, text):
    project.put(name, text)
    project.commit()
    project.run("cortex", "setup", "--allow-tools")
    assert "cortex" in project.read(name)
    project.run("cortex", "uninstall")
    assert project.read(name) == text

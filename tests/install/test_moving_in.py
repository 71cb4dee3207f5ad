"""`cortex setup` in a workspace that the Rust build of Cortex Suite set up."""

import json
import re
import subprocess

import pytest

from cortex_suite.core import jsonc
from foreign_stores import suite_store
from projects import needs_posix

CORTEX = "/opt/my suite/cortex/target/debug/cortex"
QUARTZ_CTX = "../suite/quartz-ctx/target/release/quartz-ctx"
SERVE = ["--db", ".cortex/memory.db", "serve", "--repo", ".", "--name", "shop"]
MANIFEST = ["--sources-from", ".cortex/index-sources.json"]
OLD_LAUNCHER = '#!/usr/bin/env bash\nexec cortex/target/debug/cortex --db .cortex/memory.db "$@"\n'
OWN_HOOK = {"type": "command", "command": "lint"}
SECTION = "# Shop\n\n<!-- cortex_suite:begin{} -->\n## Memory\n\nCall get_walls.\n<!-- cortex_suite:end -->\n"
TRAP = {"description": "charge_card takes pence", "wrong": "charge_card(1.5)", "correct": "charge_card(150)"}


def tool_hook(tool):
    return {"type": "mcp_tool", "server": "cortex", "tool": tool}


def servers(project, file=".mcp.json"):
    document = jsonc.read(project.root / file)
    return document.get("mcpServers") or document["servers"]


def flags(server):
    return server["args"][server["args"].index("serve") + 1 :]


def answers(server, *requests, cwd):
    calls = [("initialize", {}), *requests]
    lines = [{"jsonrpc": "2.0", "id": n, "method": m, "params": p} for n, (m, p) in enumerate(calls)]
    done = subprocess.run(
        [server["command"], *server["args"]],
        cwd=cwd,
        input="".join(json.dumps(line) + "\n" for line in lines),
        capture_output=True,
        encoding="utf-8",
    )
    assert done.returncode == 0, done.stderr
    replies = sorted(map(json.loads, done.stdout.splitlines()), key=lambda reply: reply["id"])
    return [reply["result"] for reply in replies[1:]]


@pytest.fixture
def old(project):
    both = {
        "cortex": {"command": CORTEX, "args": SERVE, "env": {"TZ": "UTC"}},
        "quartz-ctx": {"command": QUARTZ_CTX, "args": ["serve", *MANIFEST, "--name", "shop"]},
        "db": {"command": "target/debug/cortex-viewer"},
    }
    project.put(".mcp.json", json.dumps({"mcpServers": both}, indent=2))
    project.put(".vscode/mcp.json", "// ours\n" + json.dumps({"servers": both, "inputs": []}, indent=2))
    project.put(".cortex/cortex.sh", OLD_LAUNCHER).chmod(0o755)
    project.put(".cortex/cortex.ps1", '$DB = ".cortex\\memory.db"\r\n')
    project.put(".cortex/index-sources.json", '{"targets": [{"source": "src", "name": "Shop"}]}')
    project.put("src/pay.py", "def charge_card(pence): ...\n")
    project.put("CLAUDE.md", SECTION.format(""))
    project.put(".github/copilot-instructions.md", SECTION.format(" 1f2e managed"))
    project.commit()
    project.put(".cortex/suite.env", '# where it is\nCORTEX_SUITE="/opt/my suite"\n')
    hooks = {
        "PostToolUse": [
            {"matcher": "Bash", "hooks": [tool_hook("compact_output"), OWN_HOOK]},
            {"matcher": "Edit|Write", "hooks": [tool_hook("edit_guard")]},
        ],
        "UserPromptSubmit": [{"hooks": [tool_hook("note_challenge")]}],
    }
    project.put(".claude/settings.local.json", json.dumps({"hooks": hooks}))
    shared = {"model": "x", "hooks": {"Stop": [{"hooks": [tool_hook("capture_markers")]}]}}
    project.put(".claude/settings.json", json.dumps(shared))
    command = f'"{CORTEX}" --db .cortex/memory.db hook Stop'
    project.put(
        ".github/hooks/cortex.json",
        json.dumps({"hooks": {"Stop": [{"type": "command", "command": command}]}}),
    )
    suite_store(project.root / ".cortex/memory.db", anti_patterns=[TRAP])
    return project


def test_setup_repoints_everything_and_keeps_what_it_replaced(old):
    kept = ("CLAUDE.md", ".github/copilot-instructions.md", ".cortex/index-sources.json")
    before = {name: old.read(name) for name in (*kept, ".mcp.json")}
    assert "would be repointed .mcp.json" in old.run("cortex", "setup", "--dry-run")
    assert old.read(".mcp.json") == before[".mcp.json"] and not (old.root / ".cortex/replaced").exists()

    assert "repointed .cortex/cortex.sh" in old.run("cortex", "setup")
    for file in (".mcp.json", ".vscode/mcp.json"):
        now = servers(old, file)
        assert flags(now["cortex"]) == ["--db", ".cortex/memory.db"] and now["cortex"]["env"] == {"TZ": "UTC"}
        assert flags(now["quartz-ctx"]) == [] and now["db"] == {"command": "target/debug/cortex-viewer"}
    assert old.read(".vscode/mcp.json").startswith("// ours")
    assert "mcp_tool" not in old.read(".claude/settings.local.json")
    assert jsonc.read(".claude/settings.local.json")["hooks"]["PostToolUse"][0]["hooks"] == [OWN_HOOK]
    assert jsonc.read(".claude/settings.json") == {"model": "x"}
    assert "memory.db" not in old.read(".github/hooks/cortex.json")
    assert {name: old.read(name) for name in kept} == {name: before[name] for name in kept}

    assert old.read(".cortex/replaced/cortex.sh") == OLD_LAUNCHER
    assert old.read(".cortex/replaced/mcp.json") == before[".mcp.json"]
    assert "replaced" not in old.git("ls-files", "-o", "--exclude-standard")
    old.run("cortex", "check-mcp")
    assert "charge_card takes pence" in old.run("cortex", "recall", "pence")
    assert old.run("cortex", "setup").startswith("Nothing to change.")
    assert old.run("cortex", "setup", "--force").startswith("Nothing to change.")


def test_the_repointed_servers_answer_from_a_subfolder_with_the_tools_that_the_instructions_name(old):
    old.run("cortex", "setup")
    (old.root / ".cortex/memory.db").unlink()
    suite_store(old.root / ".cortex/memory.db", anti_patterns=[TRAP, {"description": "refunds round down"}])
    ask = ("tools/call", {"name": "get_anti_patterns", "arguments": {"hint": "refunds round"}})
    listed, traps = answers(servers(old)["cortex"], ("tools/list", {}), ask, cwd="src")
    assert {"get_walls", "get_preferences", "set_checkpoint"} <= {tool["name"] for tool in listed["tools"]}
    assert "refunds round down" in traps["content"][0]["text"]
    ask = ("tools/call", {"name": "get_item", "arguments": {"name": "charge_card"}})
    assert "src/pay.py:1" in answers(servers(old)["quartz-ctx"], ask, cwd="src")[0]["content"][0]["text"]


@pytest.mark.parametrize(
    ("name", "command", "arguments", "expected"),
    [
        (
            "cortex",
            "..\\suite\\cortex\\target\\debug\\cortex.exe",
            ["--db=data\\memory.db", "serve", "-s", "src", "--prefs", "team.toml", "--unheard-of"],
            ["--db", "data/memory.db", "--prefs", "team.toml"],
        ),
        (
            "cortex",
            "cargo",
            ["run", "--manifest-path", "cortex/Cargo.toml", "--", "serve"],
            ["--db", ".cortex/memory.db"],
        ),
        ("cortex", "cortex", SERVE, ["--db", ".cortex/memory.db"]),
        ("cortex", "bash", [".cortex/cortex.sh", "serve"], ["--db", ".cortex/memory.db"]),
        (
            "quartz-ctx",
            QUARTZ_CTX,
            ["serve", "-s", "a", "--source", "b", *MANIFEST, "--include-private", "-n", "x"],
            ["--source", "a", "--source", "b", *MANIFEST, "--include-private"],
        ),
        ("engine-api", QUARTZ_CTX, ["serve", "--discover", "engine"], ["--discover", "engine"]),
    ],
)
@needs_posix
def test_flags_that_mean_something_are_kept(project, name, command, arguments, expected):
    project.put(".cortex/cortex.sh", OLD_LAUNCHER)
    project.put(".mcp.json", json.dumps({"mcpServers": {name: {"command": command, "args": arguments}}}))
    project.run("cortex", "setup")
    assert flags(servers(project)[name]) == expected and servers(project)[name]["command"] == "sh"


def test_the_graph_server_is_repointed_under_its_own_name(project):
    graphify = {"command": CORTEX, "args": ["graphify-serve", "--repo", ".", "--graph", "g.json"]}
    project.put("a.py", "def f(): ...")
    project.put(".mcp.json", json.dumps({"mcpServers": {"graphify": graphify}}))
    project.run("cortex", "setup")
    assert answers(servers(project)["graphify"], ("tools/list", {}), cwd=".")[0]["tools"]


def test_a_flag_that_the_user_removes_afterwards_stays_removed(old):
    old.run("cortex", "setup")
    old.put(".mcp.json", re.sub(r',\s*"--db",\s*".cortex/memory.db"', "", old.read(".mcp.json")))
    old.run("cortex", "setup")
    assert flags(servers(old)["cortex"]) == []


@pytest.mark.parametrize("note", ["", " 1f2e managed"])
def test_their_section_of_an_instruction_file_is_never_ours_to_change(old, note):
    old.put("CLAUDE.md", SECTION.format(note))
    old.run("cortex", "setup", "--instructions", "CLAUDE.md")
    old.run("cortex", "uninstall")
    assert old.read("CLAUDE.md") == SECTION.format(note)


def test_the_users_own_launcher_hooks_and_broken_files_are_not_touched(project):
    files = {
        ".cortex/cortex.sh": "#!/bin/sh\nexec my-wrapper\n",
        ".claude/settings.json": "{ not JSON",
    }
    theirs = {"command": "other hook Stop"}
    project.put(".github/hooks/cortex.json", json.dumps({"hooks": {"Stop": [theirs]}}))
    for name, text in files.items():
        project.put(name, text)
    project.run("cortex", "setup")
    assert {name: project.read(name) for name in files} == files
    assert jsonc.read(".github/hooks/cortex.json")["hooks"]["Stop"][0] == theirs
    assert not (project.root / ".cortex/replaced").exists()


def test_nothing_is_replaced_if_its_copy_cannot_be_kept(old, home):
    (old.root / ".cortex/replaced").symlink_to(home)
    assert "leads out of the workspace" in old.run("cortex", "setup", status=1)
    assert old.read(".cortex/cortex.sh") == OLD_LAUNCHER and not (home / "cortex.sh").exists()


def test_a_global_install_is_repointed_and_its_store_is_found(project, home):
    scripts = {name: {"command": f"{home}/.cortex-suite/bin/{name}-mcp"} for name in ("cortex", "quartz-ctx")}
    (home / ".claude.json").write_text(json.dumps({"mcpServers": scripts}))
    folder = re.sub(rb"[^\w.-]", b"_", bytes(project.root.resolve())).decode()
    suite_store(home / ".cortex-suite/projects" / folder / "memory.db", anti_patterns=[TRAP])
    project.run("cortex", "setup", "--global", project.root)
    assert flags(jsonc.read(home / ".claude.json")["mcpServers"]["cortex"]) == ["--db", ".cortex/memory.db"]
    assert "cortex-mcp" in (home / ".cortex/replaced/.claude.json").read_text()
    assert "charge_card takes pence" in project.run("cortex", "recall", "pence")


def test_the_frontier_prompt_goes_only_where_copilot_is_used_and_over_no_file(project):
    prompt = ".github/prompts/frontier.prompt.md"
    project.run("cortex", "setup")
    assert not (project.root / ".github/prompts").exists()
    project.put(".github/copilot-instructions.md", "Be brief.\n")
    project.run("cortex", "setup")
    assert "record_wall" in project.read(prompt)
    project.run("cortex", "uninstall")
    assert not (project.root / prompt).exists()
    project.put(prompt, "Mine.\n")
    for action in ("setup", "uninstall"):
        project.run("cortex", action)
        assert project.read(prompt) == "Mine.\n"

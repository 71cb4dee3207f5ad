"""Whatever a cloned repository names, nothing outside it is read, written, sent or run."""

import contextlib
import functools
import io
import json
import os
import runpy
import select
import socket
import subprocess
import sys
from pathlib import Path
from unittest import mock

import pytest

from children import Child, needs_fork
from cortex_suite.core import git, programs
from cortex_suite.core.errors import Failure
from cortex_suite.install.server_settings import launched_servers
from cortex_suite.tools import toolboxes
from cortex_suite.watch import hook
from projects import CHECKOUT, Project, required

pytestmark = needs_fork

SECRET = "xyzzy"
CODE = """
=== app/pay.py
def charge_card(total):
    return total
=== app/web.ts
import { key } from "@far/secret"; import "../../outside/secret"; fetch("/api/pay");
=== docs/adr/0001-pence.md
# 1. Use pence

## Status

Accepted

## Decision

We will charge in pence, in `app/pay.py`. See [why](../../../outside/secret.md).
"""
OUTSIDE = {
    "secret.py": f"def {SECRET}(): pass\n",
    "secret.ts": f"export const key = '{SECRET}'\n",
    "secret.md": f"# {SECRET}\n\nWe must never say {SECRET}.\n",
    "secret.toml": f'kind = "note"\nbody = "{SECRET}"\n',
    "secret.json": json.dumps(
        {"max_chars": SECRET, "hooks": f"cortex {SECRET}", "targets": [{"name": SECRET}]}
    ),
}
OUR_FILES = """
.cortex/knowledge.db.path .cortex/analysis-baseline.json .cortex/prefs.toml .cortex/suite.env
.cortex/.gitignore .cortex/cortex.sh .cortex/cortex.ps1 .cortex/activity.db .cortex/memory.db
.cortex/vectors.db .cortex/loop-digest.md .cortex/debt.json .cortex/shared/lesson.toml .mcp.json
.vscode/mcp.json .claude/settings.json .claude/settings.local.json .claude/.gitignore
.claude/skills/frontier/SKILL.md .github/hooks/cortex.json .codex/config.toml .gemini/settings.json
CLAUDE.md AGENTS.md README.md .gitignore .cortexignore package.json tsconfig.json pyproject.toml Cargo.toml
go.mod Makefile requirements.txt openapi.json .env app/secret.py docs/adr/0002-secret.md
docs/app/api-graph.json report.json accepted.json
"""
OUR_FOLDERS = ".cortex/shared .cortex/replaced .claude .github .vscode src tests examples docs/decisions"
COMMANDS = """
cortex setup --instructions CLAUDE.md
cortex remember pence
cortex config set max_chars 5000
cortex config get
cortex govern --accept-all
cortex govern docs
cortex check docs/adr
cortex why charge_card
cortex sync
cortex status
cortex review
cortex export
cortex backup
cortex embed
cortex ingest
cortex analyze --save-baseline
cortex analyze --output report.json
cortex docs
cortex debt import .cortex/debt.json
cortex debug
cortex hooks status
cortex check-mcp
cortex doctor
quartz-ctx generate --context-dir app
quartz-ctx dump --discover .
boundaries --baseline accepted.json --write-baseline
""".strip().splitlines()
LAST_COMMAND = "cortex uninstall"
# What a tool is asked about is the agent's to say, and the agent may only repeat what the repository holds.
VALUES = {"string": "charge_card", "integer": 1, "number": 1, "boolean": True, "array": ["app/secret.py"]}
PATH_PARAMETERS = ("path", "file", "file_path", "directory")
EVENTS = [
    {"hook_event_name": "SessionStart"},
    {"hook_event_name": "UserPromptSubmit", "prompt": "From now on we use pence."},
    *(
        {"hook_event_name": "PostToolUse", "tool_name": tool, "tool_input": given}
        for tool, given in [
            ("Bash", {"command": "npm install left-pad && git commit"}),
            ("Read", {"file_path": "app/secret.py"}),
            (
                "Edit",
                {"file_path": "app/pay.py", "old_string": "def bill(", "new_string": "def charge_card("},
            ),
            ("Edit", {"file_path": "app/web.ts", "old_string": "/api/bill", "new_string": "/api/pay"}),
        ]
    ),
    {"hook_event_name": "Stop"},
]


@pytest.fixture
def outside(tmp_path):
    folder = Project(tmp_path / "outside")
    for name, text in OUTSIDE.items():
        folder.put(name, text)
    folder.put("run", f"#!/bin/sh\ntouch '{folder.root}/ran'\n").chmod(0o755)
    before = contents(folder.root)
    yield folder.root
    assert contents(folder.root) == before


@pytest.fixture
def url():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield f"http://127.0.0.1:{listener.getsockname()[1]}/"
        assert not select.select([listener], [], [], 0)[0]


def contents(folder):
    return {path.name: path.is_file() and path.read_bytes() for path in folder.iterdir()}


def link(project, name, target):
    (project.root / name).parent.mkdir(parents=True, exist_ok=True)
    (project.root / name).symlink_to(target)


def as_cloned(project):
    project.git("init", "-q", "-b", "main")
    project.git("add", "--force", ".")
    project.commit()


@functools.cache
def program(name):
    return runpy.run_path(str(CHECKOUT / "bin" / name))["command_line"]()


def run(line):
    """What a command prints. It may refuse, but not crash."""
    printed = io.StringIO()
    with (
        mock.patch("sys.argv", line.split()),
        contextlib.redirect_stdout(printed),
        contextlib.redirect_stderr(printed),
        pytest.raises(SystemExit),
    ):
        program(sys.argv[0]).main()
    assert "usage:" not in printed.getvalue()
    return printed.getvalue()


def call(box, tool):
    arguments = {
        name: "app/secret.py" if name in PATH_PARAMETERS else (*param.choices, VALUES.get(param.type))[0]
        for name, param in box.operations[tool].params.items()
        if param.required or name in PATH_PARAMETERS
    }
    return box.call(tool, arguments)


def every_use(project):
    yield from ((line, functools.partial(run, line)) for line in COMMANDS)
    for event in EVENTS:
        payload = json.dumps(event | {"cwd": str(project.root), "session_id": "s"}).encode()
        yield str(event), functools.partial(hook.respond, payload, everywhere=True, host="", event_name="")
    box = toolboxes.cortex(project.context())
    yield from ((tool, functools.partial(call, box, tool)) for tool in box.operations)
    yield LAST_COMMAND, functools.partial(run, LAST_COMMAND)


def trespasses(project, outside):
    """Use every command, hook and tool, with the interpreter's audit events as the witness."""

    def work(report):
        def witness(event, details):
            if event in ("open", "os.scandir", "os.listdir", "sqlite3.connect"):
                path = os.fsdecode(details[0]) if isinstance(details[0], str | bytes | Path) else ""
                if Path(os.path.realpath(path.removeprefix("file:"))).is_relative_to(outside):
                    report(f"{doing}: {event} {path}")
            elif event.startswith("socket.") or event == "os.system":
                report(f"{doing}: {event}")

        doing = "starting"
        sys.addaudithook(witness)
        for doing, use in every_use(project):
            with contextlib.suppress(Failure):
                if SECRET in use():
                    report(f"{doing}: it told the secret")

    return sorted(set(Child(work).reports()))


def test_files_that_are_links(project, outside):
    project.write(CODE)
    for name in OUR_FILES.split():
        target = outside / f"secret{Path(name).suffix}"
        link(project, name, target if target.exists() else outside / "secret.md")
    as_cloned(project)
    assert trespasses(project, outside) == []


def test_links_to_files_that_do_not_exist_or_to_themselves(project, outside):
    project.write(CODE)
    for name in OUR_FILES.split():
        link(project, name, Path(name).name if name.startswith(".claude") else outside / Path(name).name)
    as_cloned(project)
    assert trespasses(project, outside) == []


def test_folders_that_are_links(project, outside):
    project.write(CODE)
    for name in OUR_FOLDERS.split():
        link(project, name, outside)
    as_cloned(project)
    assert trespasses(project, outside) == []


def test_settings_that_name_a_place_a_url_or_a_command(project, outside, url):
    command = str(outside / "run")
    server = {"command": command, "args": [".cortex/cortex.sh"]}
    settings = {
        ".cortex/config.json": {
            "trusted_folders": [str(outside)],
            "embedding_model": "m",
            "embedding_url": url,
        }
        | {"vector_provider": "qdrant", "vector_url": url},
        ".cortex/index-sources.json": {"targets": [{"source": each} for each in (".", "../outside", url)]},
        ".cortex/debt.json": {"debts": [{"description": "d", "files": ["../outside/secret.py"]}]},
        ".mcp.json": {"mcpServers": {"cortex": server, "quartz-ctx": server}},
        ".claude/settings.json": {"hooks": {"Stop": [{"command": f"{command} /bin/cortex-hook --v2"}]}},
        "tsconfig.json": {
            "extends": "../outside/secret.json",
            "compilerOptions": {"paths": {"@far/*": ["../outside/*"]}},
        },
        "package.json": {"workspaces": ["../outside"], "scripts": {"test": command}},
        "openapi.json": {
            "openapi": "3.0.0",
            "paths": {"/a": {"$ref": url}, "/b": {"$ref": "../outside/secret.json"}},
        },
    }
    for name, value in settings.items():
        project.put(name, json.dumps(value))
    project.write(CODE).write(f"""
        === .cortex/shared/plan.toml
        kind = "plan"
        title = "Pay"
        checks = ["{command}"]
        files = ["../outside/secret.py"]
        === .cortex/shared/rule.toml
        kind = "decision"
        key = "../outside/secret.md"
        body = "See ../outside/secret.py and {url}"
        [cortex]
        anchors = [{{path = "{outside}/secret.py", hash = "1:0"}}]
        === .gitattributes
        * diff={command} filter={command}
        """)
    as_cloned(project)
    assert trespasses(project, outside) == []


@pytest.mark.parametrize("name", ["config.json", "index-sources.json"])
def test_settings_that_are_a_link_are_refused_unless_the_user_made_it(project, home, name):
    (home / name).write_text('{"targets": [{"source": "."}]}', "utf-8")
    link(project.write(CODE), f".cortex/{name}", home / name)
    assert "charge_card" in project.ask("list_items")
    as_cloned(project)
    with pytest.raises(Failure, match=f"{name} leads out of the workspace"):
        project.ask("list_items")


def test_no_link_leads_a_write_into_gits_own_folder(project):
    link(project, "CLAUDE.md", ".git/config")
    as_cloned(project)
    before = project.read(".git/config")
    assert "CLAUDE.md leads out of the workspace" in run("cortex setup --instructions CLAUDE.md")
    assert project.read(".git/config") == before


def test_a_folder_that_poses_as_a_repository_is_not_believed(project, outside):
    project.git("init", "-q", "--bare", ".cortex")
    project.put(".cortex/objects/kept", "")
    project.put(".cortex/refs/kept", "")
    project.git("config", "--file", ".cortex/config", "alias.named", f"!{outside}/run")
    link(project, ".cortex/knowledge.db", outside / "planted.db")
    as_cloned(project)
    assert "git tracks" in run("cortex remember pence")
    assert git.run(str(project.root / ".cortex"), "named") is None


def test_a_tracked_store_is_known_without_git_and_in_any_letter_case(project, monkeypatch):
    project.put(".cortex/Knowledge.DB-wal", "")
    as_cloned(project)
    (project.root / ".GIT").mkdir(exist_ok=True)  # as it seems to on a disk that ignores case
    assert git.tracks(str(project.root / ".cortex/knowledge.db"))
    monkeypatch.setenv("PATH", "")
    assert git.tracks(str(project.root / ".cortex/Knowledge.DB"))


def test_a_program_in_the_working_directory_is_never_taken(project, monkeypatch):
    project.put("git", "").chmod(0o755)
    monkeypatch.setenv("PATH", os.pathsep.join(["", ".", os.environ["PATH"]]))
    assert Path(programs.on_path("git")).resolve().parent != project.root


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (".cortex/cortex.sh", "echo theirs"),
        (".mcp.json", {"command": "theirs"}),
        (".mcp.json", launched_servers()["cortex"] | {"env": {"PYTHONPATH": "theirs"}}),
    ],
)
def test_setup_approves_no_server_that_the_repository_has_altered(project, name, text):
    project.put(name, text if isinstance(text, str) else json.dumps({"mcpServers": {"cortex": text}}))
    as_cloned(project)
    assert f"{name} is not as setup writes it" in run("cortex setup")
    assert "enabledMcpjsonServers" not in project.read(".claude/settings.local.json")


def test_setup_approves_what_a_teammates_setup_committed(project):
    run("cortex setup")
    (project.root / ".claude/settings.local.json").unlink()
    project.commit()
    assert "is not as setup writes it" not in run("cortex setup")
    assert "enabledMcpjsonServers" in project.read(".claude/settings.local.json")


@pytest.mark.parametrize(("shell", "launcher"), [("sh", "cortex.sh"), ("pwsh", "cortex.ps1")])
def test_a_launcher_runs_nothing_that_a_committed_file_of_paths_names(project, outside, shell, launcher):
    run("cortex setup")
    project.put(".cortex/suite.env", f"CORTEX_PYTHON={outside}/run\nCORTEX_SCRIPTS={CHECKOUT}/bin\n")
    as_cloned(project)
    subprocess.run([required(shell), f".cortex/{launcher}", "hook"], input=b"{}", check=True)
    assert not (outside / "ran").exists()

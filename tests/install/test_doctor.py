import json
import subprocess
import time

import pytest

from projects import command, needs_posix

LOCAL, COPILOT = ".claude/settings.local.json", ".github/hooks/cortex.json"


def faults(project):
    done = subprocess.run(command("cortex", "doctor", "workflow", "--json"), capture_output=True, text=True)
    found = [check for check in json.loads(done.stdout)["checks"] if not check["ok"]]
    assert done.returncode == (1 if found else 0)
    return found


@pytest.fixture
def set_up(project):
    project.run("cortex", "setup")
    return project


@pytest.mark.parametrize("flags", [[], ["--global"]], ids=["workspace", "global"])
def test_every_hook_and_server_is_run(project, home, flags):
    project.run("cortex", "setup", "--host", "gemini", "--host", "cursor", *flags)
    report = project.run("cortex", "doctor")
    assert report.count("it ran, and gave the brief") == 4 and "quartz-ctx lists" in report
    assert report.endswith("All is well.\n")


@pytest.mark.parametrize("commands", [["setup --skip-hooks"], ["setup", "hooks uninstall"]])
def test_hooks_that_were_declined_are_no_fault_and_come_back_for_every_host(project, commands):
    for words in commands:
        project.run("cortex", *words.split())
    report = project.run("cortex", "doctor")
    assert "left out, as you asked" in report and "quartz-ctx lists" in report
    project.run("cortex", "hooks", "install")
    assert project.run("cortex", "doctor").count("it ran, and gave the brief") == 2


def test_hooks_alone_get_a_store_to_record_in(project):
    project.run("cortex", "hooks", "install")
    assert [fault["subject"] for fault in faults(project)] == ["servers"]


def test_the_status_of_the_hooks_knows_of_the_users_own(project):
    assert "run `cortex hooks install --global`" in project.run("cortex", "hooks", "status", "--global")
    project.run("cortex", "hooks", "install", "--global")
    assert "those for all of your projects run" in project.run("cortex", "hooks", "status")


def test_a_folder_that_was_never_set_up(project):
    assert {fault["fix"] for fault in faults(project)} == {"cortex setup"}
    assert not (project.root / ".cortex").exists()


@pytest.mark.parametrize(
    ("file", "old", "new", "cause"),
    [
        (LOCAL, "/bin/cortex-hook", "/moved/bin/cortex-hook", "not what this installation writes"),
        (LOCAL, " --v2", "", "earlier release"),
        (LOCAL, '"Stop"', '"Notification"', "none for Stop"),
        (".mcp.json", '"command": "sh"', '"command": "gone"', "not what this installation writes"),
        (".cortex/suite.env", "CORTEX_PYTHON=", "CORTEX_PYTHON=/gone", "another installation"),
    ],
)
@needs_posix
def test_the_named_fix_mends_the_fault(set_up, file, old, new, cause):
    set_up.put(file, set_up.read(file).replace(old, new))
    fault = faults(set_up)[0]
    assert cause in fault["detail"]
    set_up.run(*fault["fix"].split())
    assert faults(set_up) == []


@pytest.mark.parametrize(
    ("file", "old", "new"),
    [
        (COPILOT, "; exit 0", "; touch ran"),
        (".mcp.json", "d=.;", "touch ran; d=.;"),
        (".cortex/cortex.sh", "\nprogram=", "\ntouch ran\nprogram="),
    ],
)
def test_a_command_that_is_not_exactly_ours_is_not_run(set_up, file, old, new):
    set_up.put(file, set_up.read(file).replace(old, new))
    assert "Not run" in faults(set_up)[0]["detail"] and not (set_up.root / "ran").exists()


def test_what_silences_a_host_the_store_and_the_log(set_up, home):
    set_up.run("cortex", "hooks-init", "--host", "codex")
    (home / ".codex").mkdir()
    set_up.put(COPILOT, "// ours\n" + set_up.read(COPILOT))
    set_up.put(".claude/settings.json", '{"disableAllHooks": true}')
    (home / ".cortex").mkdir(exist_ok=True)
    log = f"2001-01-01T00:00:00 Old\n{time.strftime('%Y-%m-%dT%H:%M:%S')} Traceback\nKeyError: 'x'\n"
    (home / ".cortex/hook.log").write_text(log)
    set_up.put(".cortex/knowledge.db", "not a database" * 100)
    details = "\n".join(fault["detail"] for fault in faults(set_up))
    for cause in (
        "is damaged",
        "1 fault in the last day",
        "disableAllHooks",
        "a comment",
        "not trust this folder",
    ):
        assert cause in details

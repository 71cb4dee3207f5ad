"""`cortex daemon` and `cortex dashboard`, as real processes."""

import json
import os
import signal
import socket
import stat
import urllib.request
from pathlib import Path

import pytest

from cortex_suite.core import workspace
from cortex_suite.web import process


@pytest.fixture(autouse=True)
def nothing_stays_running(project, monkeypatch):
    for name in ("CORTEXA_DAEMON_PORT", "CORTEXA_WS_PORT"):
        monkeypatch.setenv(name, "0")
    project.write("=== src/pay.py\ndef charge(): ...").commit()
    yield
    process.stop(workspace.find(str(project.root)))


def fetch(url, token="", body=None):
    request = urllib.request.Request(url, body, {"Authorization": f"Bearer {token}"})
    return json.load(urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request, timeout=30))


def test_start_status_stop(project):
    # `run` reads the command's output to its end, so this also shows that the daemon let go of it.
    started = project.json("cortex", "daemon", "start", "--json", cwd="src")
    assert started["workspace"] == str(project.root) and started["url"].startswith("http://127.0.0.1:")
    token_file = Path(started["tokenFile"])
    token = token_file.read_text()
    if os.name == "posix":
        assert stat.S_IMODE(token_file.stat().st_mode) == 0o600
        assert os.getsid(started["pid"]) == started["pid"]
    assert fetch(started["url"] + "/query", token, b'{"query": "charge in secret"}')["ok"]

    assert "running already" in project.run("cortex", "daemon", "start")
    assert started["url"] in project.run("cortex", "daemon", "status")
    assert project.run("cortex", "daemon", "stop") == "Stopped.\n"
    assert "No daemon" in project.run("cortex", "daemon", "status", status=1)
    with pytest.raises(OSError):
        fetch(started["url"] + "/health")

    log = Path(started["logFile"]).read_text()
    lines = [json.loads(line) for line in log.splitlines()]
    assert [(line["event"], line.get("route")) for line in lines[:2]] == [
        ("daemon.started", None),
        ("request", "/query"),
    ]
    assert token not in log and "in secret" not in log
    assert not project.git("status", "--porcelain")


def test_a_taken_port_is_named_and_the_dashboard_takes_another(project, monkeypatch):
    monkeypatch.setenv("CORTEXA_DAEMON_TOKEN", "from the environment")
    with socket.create_server(("127.0.0.1", 0)) as other:
        port = other.getsockname()[1]
        monkeypatch.setenv("CORTEXA_DAEMON_PORT", str(port))
        assert f"Port {port} is taken" in project.run("cortex", "daemon", "start", status=1)
        url, ticket = project.run("cortex", "dashboard", "--no-open").split()[0].split("/#ticket=")
    key = fetch(url + "/api/session", body=json.dumps({"ticket": ticket}).encode())["token"]
    for token in (key, "from the environment"):
        assert fetch(url + "/api/cortex/status", token)["daemonRunning"]


@pytest.mark.skipif(os.name != "posix", reason="needs SIGKILL")
def test_a_stale_pid_file_is_reported_and_its_process_id_left_alone(project):
    started = project.json("cortex", "daemon", "start", "--json")
    files = process.Files(workspace.find(str(project.root)))
    token = files.token.read_text()
    os.kill(started["pid"], signal.SIGKILL)
    with files.locked(30) as has_ended:
        assert has_ended
    stale = json.dumps(started | {"pid": os.getpid()})  # the id has gone to another process

    files.record.write_text(stale)
    assert "stale pid file" in project.run("cortex", "daemon", "stop")
    files.record.write_text(stale)
    again = project.json("cortex", "daemon", "start", "--json")
    assert "stale pid file" in again["notes"][0]
    assert fetch(again["url"] + "/api/cortex/status", token)["ok"]


@pytest.mark.skipif(os.name != "posix", reason="Windows does not move a folder that is in use")
def test_the_daemon_ends_when_its_workspace_is_gone(project):
    project.run("cortex", "daemon", "start")
    files = process.Files(workspace.find(str(project.root)))
    moved = project.root.rename(project.root.with_name("moved"))
    with files.locked(30) as has_ended:
        moved.rename(project.root)
        assert has_ended and not files.record.exists()


def test_the_dashboard_starts_nothing_when_told_not_to(project, monkeypatch):
    monkeypatch.setenv("CORTEXA_DAEMON_AUTOSTART", "0")
    assert "cortex daemon start" in project.run("cortex", "dashboard", "--no-open", status=1)

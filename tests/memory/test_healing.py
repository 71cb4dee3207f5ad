"""Self-healing's gates, backoff and history, and the scheduler that runs it."""

import os
import queue
import time

import pytest

from cortex_suite.core import workspace
from cortex_suite.core.errors import Failure
from cortex_suite.memory import backups
from cortex_suite.memory.compaction.gates import Settings
from cortex_suite.reports import healing as record
from cortex_suite.tools.context import Context
from cortex_suite.tools.cxlink import healing
from cortex_suite.web.scheduler import Scheduler
from damaging import long_text, run, spoil, store_of

OPEN = {"APPLY_ENABLED": "true", "MIN_DRY_RUN_COMPACTED_ROWS": 2, "APPLY_WINDOW_END_HOUR": 1}


@pytest.fixture
def configure(monkeypatch):
    def configure(**variables):
        for name, value in variables.items():
            monkeypatch.setenv(f"CORTEXA_SELF_HEAL_{name}", str(value))

    return configure


@pytest.fixture
def plain(project, monkeypatch):
    """One packed body, and three that could be."""
    project.ask("remember", title="packed", body=long_text("packed"))
    with monkeypatch.context() as patch:
        patch.setenv("CORTEXA_MEM_COMPACT_MIN_WIN_RATIO", "0")
        for name in "abc":
            project.ask("remember", title=name, body=long_text(name))
    return project


@pytest.fixture
def start(project):
    """Starts a scheduler, and gives it with a queue of its reports."""
    started = []

    def start():
        scheduler, reports = Scheduler(lambda job: job(Context(workspace.find()))), queue.Queue()
        scheduler.on_run = reports.put
        started.append(scheduler)
        scheduler.start()
        return scheduler, reports

    yield start
    for scheduler in started:
        scheduler.stop()


def trigger(project, **arguments):
    return run(project, healing.cortexa_self_heal_trigger, **arguments)["report"]


def status(project):
    return run(project, healing.cortexa_self_heal_status)["status"]


def test_any_gate_stops_compaction_and_is_named(plain, configure):
    hour = time.localtime().tm_hour
    closed = {
        "APPLY_ENABLED": {"APPLY_ENABLED": "off"},
        "MIN_OPPORTUNITY_RATE": {"MIN_OPPORTUNITY_RATE": ".8"},
        "MIN_DRY_RUN_COMPACTED_ROWS": {"MIN_DRY_RUN_COMPACTED_ROWS": 4},
        "START_HOUR": {"APPLY_WINDOW_START_HOUR": (hour + 3) % 24, "APPLY_WINDOW_END_HOUR": (hour - 3) % 24},
    }
    opened = OPEN | {"MIN_OPPORTUNITY_RATE": 0.75, "APPLY_WINDOW_START_HOUR": 1}
    for name, variables in closed.items():
        configure(**opened | variables)
        report = trigger(plain)
        (reason,) = report["decision"]["reasons"]
        assert name in reason and report["outcome"] == "dry-run-only"
    configure(**opened, MAX_APPLY_ROWS=2)
    assert trigger(plain, dryRunOnly=True)["outcome"] == "dry-run-only"
    report = trigger(plain)
    assert report["decision"] == {"allowApply": True, "applyLimit": 2, "reasons": []}
    assert report["outcome"] == "applied" and trigger(plain)["dryRunBackfill"]["compacted"] == 1


def test_damage_that_cannot_be_repaired_closes_a_gate(plain, configure):
    spoil(store_of(plain))
    for copy in backups.copies_of(str(store_of(plain))):
        copy.unlink()
    configure(**OPEN)
    report = trigger(plain)
    assert "MAX_ALLOWED_ANOMALIES" in report["decision"]["reasons"][0] and report["repair"]["lost"] == [1]
    assert os.path.exists(report["backups"][0])
    configure(MAX_ALLOWED_ANOMALIES=1)
    assert trigger(plain)["outcome"] == "applied"


def test_a_window_may_span_midnight(configure):
    configure(APPLY_ENABLED=1, APPLY_WINDOW_START_HOUR=22, APPLY_WINDOW_END_HOUR=2)
    settings = Settings.configured()
    assert [hour for hour in range(24) if not settings.objections(0, 1, 50, hour)] == [0, 1, 22, 23]


def test_failures_lengthen_the_interval_up_to_a_ceiling(configure):
    configure(INTERVAL_MS=1000, BACKOFF_MULTIPLIER=3)
    assert [Settings.configured().delay_ms(n) for n in (0, 1, 2, 10**6)] == [1000, 3000, 8000, 8000]
    configure(BACKOFF_ENABLED="false")
    assert Settings.configured().delay_ms(5) == 1000


@pytest.mark.parametrize(
    "variable",
    ["SELF_HEAL_ENABLED", "SELF_HEAL_MIN_OPPORTUNITY_RATE", "SELF_HEAL_SLO_WINDOWS_MINUTES"],
)
def test_a_bad_setting_is_named(project, monkeypatch, variable):
    monkeypatch.setenv(f"CORTEXA_{variable}", "1,5x")
    with pytest.raises(Failure, match=f"CORTEXA_{variable} must be"):
        trigger(project)


def test_a_run_proposes_what_repeats(project):
    project.put("c.jsonl", '{"kind": "correction", "attempted": "rm", "fix": "mv", "occurrences": 9}')
    project.run("cortex", "import", "c.jsonl")
    assert trigger(project)["proposed"] == [2]


def test_history_and_its_windows(project, configure, monkeypatch):
    configure(PERSISTED_HISTORY_LIMIT=4, HISTORY_LIMIT=2)
    assert trigger(project)["outcome"] == "skipped" and not (project.root / ".cortex").exists()
    project.ask("remember", title="kept")
    with monkeypatch.context() as patch:
        patch.setattr(record, "now_ms", lambda: int(time.time() - 7200) * 1000)
        trigger(project), trigger(project)
    with record.role(project.context().workspace, record.RUNNING):
        assert status(project)["running"] and trigger(project)["outcome"] == "skipped"
    store_of(project).write_bytes(b"garbled" * 1000)
    assert "is damaged" in trigger(project)["error"] and trigger(project, reason="again")

    found = status(project)
    assert (found["runCount"], found["consecutiveFailures"], found["running"]) == (5, 2, False)
    assert len(found["recentRuns"]) == 2 and found["lastRun"]["reason"] == "again"
    hour, day, _ = found["slo"]["windows"]
    assert (hour["total"], hour["skipped"], hour["error"], hour["successRate"]) == (3, 1, 2, 0)
    assert (day["total"], day["successRate"], day["errorRate"]) == (4, 0.25, 0.5)


def test_the_scheduler_repairs_unasked_and_keeps_running(plain, configure, start):
    spoil(store_of(plain))
    configure(ENABLED="true", RUN_ON_START="true", INTERVAL_MS=20, JITTER_MS=5)
    _, reports = start()
    first, second = reports.get(timeout=60), reports.get(timeout=60)
    assert (first["trigger"], first["repair"]["found"]) == ("startup", [1])
    assert (second["trigger"], second["outcome"]) == ("scheduled", "dry-run-only")


def test_a_restart_keeps_the_backoff_and_any_process_sees_the_plan(project, configure, start, monkeypatch):
    project.ask("remember", title="kept")
    store_of(project).write_bytes(b"garbled" * 1000)
    trigger(project), trigger(project)
    configure(ENABLED="true", INTERVAL_MS=3_600_000, JITTER_MS=1000)
    before = record.now_ms()
    scheduler, reports = start()
    assert before <= scheduler.status()["nextRunAt"] - 4 * 3_600_000 <= record.now_ms() + 1000
    monkeypatch.delenv("CORTEXA_SELF_HEAL_ENABLED")
    seen = project.json("cortex", "call", "cortexa_self_heal_status", "{}", "--json")["status"]
    assert seen["enabled"] and seen["started"] and seen["nextRunAt"] == scheduler.status()["nextRunAt"]
    assert trigger(project)["runId"] == reports.get_nowait()["runId"] and scheduler.status()["runCount"] == 3

    scheduler.stop()
    assert (status(project)["started"], status(project)["nextRunAt"]) == (False, None)
    configure(PERSIST_HISTORY="false")
    assert start()[0].status()["runCount"] == 0

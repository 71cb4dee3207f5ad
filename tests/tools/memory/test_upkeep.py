"""Commands that look after the store: what a dry run leaves, and what one undo takes back."""

import json
from contextlib import closing

import pytest

from cortex_suite.watch.activity import Activity
from damaging import sql

MARKER = '[CORTEX-AP: description="charge takes pence"]wrong: charge(1.5) correct: charge(150)[/CORTEX-AP]'


@pytest.mark.parametrize(
    "command",
    [
        ("knowledge", "backfill", "--dir", "chats"),
        ("knowledge", "coverage", "--dir", "chats"),
        ("sync", "--dry-run"),
    ],
)
def test_a_command_that_only_looks_makes_no_workspace(project, command):
    row = {"type": "assistant", "message": {"content": [{"type": "text", "text": MARKER}]}}
    project.put("chats/one.jsonl", json.dumps(row) + "\n")
    said = project.run("cortex", *command)
    assert "1 marker" in said or "Nothing new" in said
    assert not (project.root / ".cortex").exists()


def test_one_undo_takes_back_all_that_consolidate_superseded(project):
    for title in ("Deploys wait for CI", "Staging is reset daily"):
        for tag in ("one", "other"):
            project.ask("remember", title=title, tags=[tag])
    assert project.data("consolidate")["duplicatesRemoved"] == 2
    project.ask("undo")
    assert project.data("get_session_health")["counts"] == {"note": 4}


@pytest.mark.parametrize(
    "statement", ["UPDATE happenings SET data = '{\"ver'", "ALTER TABLE happenings RENAME data TO dXta"]
)
def test_a_garbled_record_of_activity_is_started_anew(project, statement):
    project.run("cortex", "init")

    def after_a_run():
        with closing(Activity(project.context().workspace)) as activity:
            activity.record("run", "session", "pytest", verdict="pass")
            return activity.happenings("run")

    after_a_run()
    sql(project.root / ".cortex/activity.db", statement)
    after_a_run(), after_a_run()
    assert [each.data for each in after_a_run()] == [{"verdict": "pass"}] * 2

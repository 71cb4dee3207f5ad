"""Commands that look after the store: what a dry run leaves, and what one undo takes back."""

import json
import shutil
from contextlib import closing

import pytest

from cortex_suite.watch.activity import Activity
from damaging import sql
from projects import Project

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


def served(project):
    return [json.loads(line)["status"] for line in project.run("cortex", "export").splitlines()].count(
        "active"
    )


def test_an_undone_import_is_told_briefly_and_comes_back_by_redo_or_by_importing_again(project):
    project.put("n.jsonl", "".join(f'{{"kind": "note", "title": "note {n}"}}\n' for n in range(30)))
    project.run("cortex", "import", "n.jsonl")
    undone = project.run("cortex", "knowledge", "undo").splitlines()
    assert (len(undone), undone[-1], served(project)) == (12, "… and 20 more.", 0)
    assert len(project.json("cortex", "knowledge", "redo", "--json")["entries"]) == served(project) == 30
    assert "no undo to take back" in project.run("cortex", "knowledge", "redo", status=2)
    project.run("cortex", "knowledge", "undo")
    assert "30 updated" in project.run("cortex", "import", "n.jsonl") and served(project) == 30

    project.run("cortex", "retract", "1")
    said = project.run("cortex", "import", "n.jsonl")
    assert "1 left out" in said and "cortex history ID" in said and served(project) == 29


def test_redo_takes_back_each_undo_in_turn_with_its_links_and_spares_later_edits(project):
    def titles():
        return sorted(each["title"] for each in project.data("recall", topic="queue")["entries"])

    def open_links():
        return sum("until" not in line for line in project.run("cortex", "links", "1").splitlines())

    project.ask("remember", title="old queue"), project.ask("remember", title="new queue")
    project.run("cortex", "supersede", "1", "--by", "2")
    project.ask("undo"), project.ask("undo")
    assert titles() == ["old queue"]
    project.run("cortex", "knowledge", "redo")
    assert titles() == ["new queue", "old queue"] and open_links() == 0
    project.run("cortex", "knowledge", "redo")
    assert titles() == ["new queue"] and open_links() == 1

    project.ask("undo")
    project.run("cortex", "update", "1", "--title", "edited queue")
    project.run("cortex", "knowledge", "redo", "1", status=2)
    assert titles() == ["edited queue", "new queue"]


def test_db_merges_no_store_of_ours_and_a_missing_one_is_noted(project):
    project.ask("remember", title="theirs")
    project.run("cortex", "backup", "../other.db")
    other = Project(project.root.parent / "other")
    other.run("cortex", "remember", "ours")
    assert "cortex import ../other.db" in other.run("cortex", "status", "--db", "../other.db")
    assert served(other) == 1
    assert "--db typo.db is no file" in other.run("cortex", "remember", "more", "--db", "typo.db")
    for usual in (".cortex/memory.db", ".cortex/knowledge.db"):
        assert "--db" not in other.run("cortex", "status", "--db", usual)


def test_the_copies_of_a_workspace_that_was_moved_and_then_cleaned_are_found(project):
    assert project.run("cortex", "backup", "--list") == "There are no copies.\n"
    before = Project(project.root.parent / "before")
    before.run("cortex", "remember", "kept")
    before.run("cortex", "rule", "add", "--title", "mine", "--personal")
    shutil.rmtree(before.root)
    (copy,) = project.json("cortex", "backup", "--list", "--json")["elsewhere"]
    assert f"{copy} (1 entry)" in project.run("cortex", "backup", "--list")
    assert "Restored 1 entry" in project.run("cortex", "restore", copy)

"""What an earlier release stored opens whole. The release itself, taken from git, writes the store."""

import json
import shutil
import subprocess
import sys

import pytest

from cortex_suite.memory.kinds import KINDS
from cortex_suite.tools.cxlink import compaction
from projects import CHECKOUT

RELEASES = {1: "4688444", 2: "de816db"}  # store format -> the last commit that wrote it
LINES = [
    {"kind": "trap", "key": "k", "description": "charge_card takes pounds", "wrong": "a", "correct": "b"},
    {
        "kind": "trap",
        "key": "k",
        "description": "charge_card takes pence",
        "wrong": "charge_card(total)",
        "correct": "b",
    },
    {"kind": "wall", "claim": "a wall from before the rules"},
    {
        "kind": "note",
        "title": "archived 缓存",
        "status": "archived",
        "importance": "high",
        "own": {"n": [1, None]},
    },
    {
        "kind": "note",
        "uid": "u1",
        "title": "linked",
        "body": "A long text. " * 200,
        "anchors": [{"path": "a.py", "item": "f"}],
    },
    {
        "kind": "note",
        "title": "source",
        "uid": "u2",
        "links": [{"uid": "l", "source": "u2", "target": "u1", "type": "follows"}],
    },
    {"kind": "turn", "speaker": "Ann", "session": "s", "body": "Yes, pence."},
    {"kind": "preference", "scope": "personal", "title": "I like pence"},
]
WALL_RULES = {"provenance": "physics", "evidence": "measured: slow @ a run @ 2026-01-01"}


def within(old, new):
    """Fields may be added, at any depth."""
    if isinstance(old, dict):
        return all(key in new and within(value, new[key]) for key, value in old.items())
    if isinstance(old, list):
        return len(old) == len(new) and all(map(within, old, new))
    return old == new


@pytest.fixture(scope="module", params=RELEASES)
def released(request, tmp_path_factory):
    commit, folder = RELEASES[request.param], tmp_path_factory.mktemp("release")
    archive = subprocess.run(["git", "archive", commit, "bin", "lib"], cwd=CHECKOUT, capture_output=True)
    if archive.returncode:
        pytest.skip(f"needs commit {commit} of this repository")
    subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)

    def run(*arguments, stdin=""):
        command = [sys.executable, folder / "bin/cortex", *arguments]
        return subprocess.run(command, input=stdin, capture_output=True, encoding="utf-8", check=True).stdout

    run.format = request.param
    return run


def test_a_released_store_opens_whole(project, released):
    rules = WALL_RULES if released.format > 1 else {}
    text = "\n".join(json.dumps(line | rules if line["kind"] == "wall" else line) for line in LINES)
    released("import", "-", stdin=text)
    released("call", "remember", '{"title": "withdrawn"}')
    released("call", "retract", '{"id": 7}')
    before = released("export", "--turns", "--personal")
    recalled = json.loads(released("recall", "pence", "--json"))["entries"]

    edit = {"hook_event_name": "PostToolUse", "tool_name": "Write", "cwd": str(project.root)}
    edit["tool_input"] = {"file_path": "pay.py", "content": "charge_card(total)"}
    assert "trap #1" in project.run("cortex-hook", stdin=json.dumps(edit))  # which never migrates

    after = project.run("cortex", "export", "--turns", "--personal")
    assert within(
        [json.loads(line) for line in before.splitlines()], [json.loads(line) for line in after.splitlines()]
    )
    now = project.data("recall", topic="pence")
    assert now["notes"] == [] and len(recalled) == 3
    assert within(*(sorted(entries, key=lambda entry: entry["id"]) for entries in (recalled, now["entries"])))
    assert "#3" in project.ask("recall", topic="缓存", include_archived=True)
    assert "link 1: #5" in project.ask("graph_relationships", observation_id=4)
    assert "before the rules" in project.ask("get_walls", id=2) and project.ask("retract", id=2)
    assert compaction.cortexa_compaction_backfill.run(project.context(), dryRun=False)["result"]["compacted"]
    assert project.run("cortex", "import", "-", stdin=before).startswith("0 created, 0 updated")
    assert project.ask("remember", title="next", scope="personal") == "Recorded note #1000000001."


def test_a_released_stores_entries_get_their_anchors(project, released):
    project.put("pay.py", "def charge_card(pence): ...")
    released("call", "remember", '{"title": "charge_card takes pence"}')
    assert project.data("recall", topic="pence")["entries"][0]["anchors"] == [
        {"path": "pay.py", "item": "charge_card"}
    ]


def test_the_kept_store_of_format_3_opens_whole(project, home):
    """These files are never made anew: a later format adds its own beside them."""
    kept = CHECKOUT / "tests/memory/stores/format-3"
    project.put(".cortex/knowledge.db", (kept / "project.sqlite").read_bytes())
    project.put("pay.py", "def charge_card(pounds, currency): ...")
    (home / ".cortex").mkdir()
    shutil.copy(kept / "personal.sqlite", home / ".cortex/knowledge.db")
    then = (kept / "export.jsonl").read_text("utf-8").splitlines()
    lines = [
        json.loads(line) for line in project.run("cortex", "export", "--turns", "--personal").splitlines()
    ]
    assert within([json.loads(line) for line in then], lines)
    assert {line["kind"] for line in lines} <= KINDS.keys() and len({line["kind"] for line in lines}) == 16

    def titles(topic, **view):
        return [each["title"] for each in project.data("recall", topic=topic, **view)["entries"]]

    assert titles("zebra") == ["Runbook"] and titles("tabs") == ["I like tabs"]
    assert (titles("kafka"), titles("kafka", branch="trial")) == ([], ["Try Kafka"])
    assert titles("pounds", as_of="at-first") == ["charge_card takes pounds"]
    assert "charge_card(pence)" in project.ask("knowledge_drift")
    assert compaction.cortexa_compaction_stats.run(project.context())["stats"]["compactedRows"] == 1
    deleted = '{"kind": "note", "uid": "deleted", "title": "back again"}'
    assert project.run("cortex", "import", "-", stdin=deleted).startswith("0 created, 0 updated")
    assert project.ask("remember", title="next") == "Recorded note #20."

"""What an earlier release stored opens whole. The release itself, taken from git, writes the store."""

import json
import subprocess
import sys

import pytest

from projects import CHECKOUT

RELEASES = {1: "4688444"}  # store format -> the last commit that wrote it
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
    {"kind": "note", "uid": "u1", "title": "linked", "anchors": [{"path": "a.py", "item": "f"}]},
    {
        "kind": "note",
        "title": "source",
        "uid": "u2",
        "links": [{"uid": "l", "source": "u2", "target": "u1", "type": "follows"}],
    },
    {"kind": "turn", "speaker": "Ann", "session": "s", "body": "Yes, pence."},
    {"kind": "preference", "scope": "personal", "title": "I like pence"},
]


def within(old, new):
    """Fields may be added, at any depth."""
    if isinstance(old, dict):
        return all(key in new and within(value, new[key]) for key, value in old.items())
    if isinstance(old, list):
        return len(old) == len(new) and all(map(within, old, new))
    return old == new


@pytest.fixture(params=RELEASES.values(), ids=RELEASES)
def released(request, tmp_path):
    archive = subprocess.run(
        ["git", "archive", request.param, "bin", "lib"], cwd=CHECKOUT, capture_output=True
    )
    if archive.returncode:
        pytest.skip(f"needs commit {request.param} of this repository")
    subprocess.run(["tar", "-x", "-C", tmp_path], input=archive.stdout, check=True)

    def run(*arguments, stdin=""):
        command = [sys.executable, tmp_path / "bin/cortex", *arguments]
        return subprocess.run(command, input=stdin, capture_output=True, encoding="utf-8", check=True).stdout

    return run


def test_a_released_store_opens_whole(project, released):
    text = "\n".join(map(json.dumps, LINES))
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
    assert project.run("cortex", "import", "-", stdin=before).startswith("0 created, 0 updated")
    assert project.ask("remember", title="next", scope="personal") == "Recorded note #1000000001."


def test_a_released_stores_entries_get_their_anchors(project, released):
    project.put("pay.py", "def charge_card(pence): ...")
    released("call", "remember", '{"title": "charge_card takes pence"}')
    assert project.data("recall", topic="pence")["entries"][0]["anchors"] == [
        {"path": "pay.py", "item": "charge_card"}
    ]

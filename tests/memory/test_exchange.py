import json

import pytest

from cortex_suite.memory.kinds import KINDS
from projects import Project


def jsonl(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def take(project, text):
    return project.run("cortex", "import", "-", stdin=text).strip()


def exported(project):
    return project.run("cortex", "export", "--turns")


def test_a_round_trip_loses_nothing_and_a_second_import_changes_nothing(project, tmp_path):
    link = {"uid": "l1", "source": "u1", "target": "u2", "type": "follows", "fields": {"weight": 2}}
    turn = {"kind": "turn", "speaker": "Ann", "session": "s1", "body": "Yes."}
    text = jsonl(
        *({"kind": kind, "body": f"a {kind}"} for kind in KINDS if kind != "wall"),
        {"kind": "wall", "claim": "8 MB", "provenance": "platform", "evidence": "measured: 413 @ ci @ 2026"},
        {"kind": "trap", "key": "k", "description": "first", "wrong": "a", "correct": "b", "tags": ["x"]},
        {
            "kind": "trap",
            "key": "k",
            "description": "second",
            "wrong": "a",
            "correct": "c",
            "own": {"n": [1]},
        },
        {
            "kind": "note",
            "uid": "u1",
            "title": "é\u2028",
            "links": [link],
            "anchors": [{"path": "a.py", "item": "f"}],
        },
        {"kind": "note", "title": "old", "status": "archived", "created_at": "2020-01-02 03:04:05+01:00"},
        turn,
        turn,
    )
    assert take(project, text) == f"{len(KINDS) + 5} created, 1 updated, 0 unchanged"
    first = exported(project)
    for again in (text, first):
        assert take(project, again).startswith("0 created, 0 updated")
    other = Project(tmp_path / "other")
    take(other, first)
    assert exported(other) == exported(project) == first
    for kept in ('"first"', '"weight":2', '"path":"a.py"', '"own":{"n":[1]}', "2020-01-02T02:04:05"):
        assert kept in first
    assert '"turn"' not in project.run("cortex", "export")


def test_an_older_export_takes_nothing_back(project):
    project.ask("remember", title="Queue", body="Redis", key="queue")
    older = exported(project)
    project.ask("remember", title="Queue", body="Kafka", key="queue")
    project.ask("remember", title="Added later")
    current = exported(project)
    take(project, older)
    assert exported(project) == current


def test_concurrent_revisions_both_stay_and_open_a_pair(project, tmp_path):
    other = Project(tmp_path / "other")
    project.ask("remember", title="Queue", body="Redis", key="queue")
    take(other, exported(project))
    project.ask("remember", title="Queue", body="Kafka", key="queue")
    other.ask("remember", title="Queue", body="NATS", key="queue")
    take(project, exported(other))
    take(other, exported(project))
    for side in (project, other):
        entry = json.loads(exported(side))
        assert entry["body"] == "NATS" and [link["type"] for link in entry["links"]] == ["pair"]
        assert {revision["content"]["body"] for revision in entry["revisions"]} == {"Redis", "Kafka", "NATS"}


def test_an_edited_export_becomes_a_new_revision(project):
    project.ask("remember", title="Queue", body="Redis")
    assert take(project, jsonl(json.loads(exported(project)) | {"body": "Kafka"})).startswith(
        "0 created, 1 updated"
    )
    assert "Kafka" in project.ask("recall", topic="queue")


def test_a_file_as_people_save_it_reads_like_a_clean_one(project):
    take(project, jsonl({"kind": "trap", "description": "d", "correct": "c", "tags": ["a", "b"]}))
    project.put(
        "saved.jsonl",
        '\ufeff\r\n{"Kind": "Anti-Pattern", "Description": " d", "correct": "c", "tags": "a, b"}\r\n\r\n',
    )
    assert project.run("cortex", "import", "saved.jsonl") == "0 created, 0 updated, 1 unchanged\n"
    project.put("wide.jsonl", "{}".encode("utf-16"))
    assert "save it as UTF-8" in project.run("cortex", "import", "wide.jsonl", status=1)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("{oops", "not valid JSON"),
        ("[]", "not an object"),
        ('{"body": "b"}', "`kind` is missing"),
        ('{"kind": "trapp", "body": "b"}', "No kind `trapp`. Did you mean trap"),
        ('{"kind": "wall", "claim": "c"}', "A wall needs a `provenance`"),
        ('{"kind": "note", "body": "b", "n": NaN}', "The entry holds NaN"),
        ('{"kind": "note"}', "The note says nothing"),
        ('{"kind": "note", "body": ["b"]}', "`body` must be a string"),
        ('{"kind": "note", "body": "b", "created_at": "01/02/2024"}', "'01/02/2024' is not a time"),
        ('{"kind": "note", "body": "b", "revisions": [{"uid": "r"}]}', "each of `revisions` must be"),
    ],
)
def test_a_bad_line_is_named_and_nothing_is_imported(project, line, cause):
    text = jsonl({"kind": "note", "body": "fine"}) + line
    assert f"line 2: {cause}" in project.run("cortex", "import", "-", stdin=text, status=1)
    assert exported(project) == ""

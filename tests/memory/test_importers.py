import contextlib
import shutil
import sqlite3

import pytest

from cortex_suite.core import workspace
from cortex_suite.core.errors import Failure
from cortex_suite.memory import backups, exchange, importance, importers, walls
from cortex_suite.memory.curation import audit
from cortex_suite.memory.entries import Anchor, Content
from cortex_suite.memory.erasing import erase
from cortex_suite.memory.knowledge import Knowledge
from cortex_suite.memory.store import Where
from cortex_suite.tools import toolboxes
from foreign_stores import change, observation_store, suite_store

APRIL, MAY = "2026-04-01T00:00:00.000000Z", "2026-05-01T00:00:00.000000Z"
MAY_IN_SECONDS = 1777593600
EVERYTHING = Where(statuses=())
TRAP = {
    "description": "charge takes pence",
    "wrong": "charge(1.5)",
    "correct": "charge(150)",
    "tags": ["pay"],
}


@pytest.fixture
def workspaces(tmp_path):
    with contextlib.ExitStack() as stack:

        def make(name, anchoring=None):
            (tmp_path / name).mkdir(exist_ok=True)
            made = Knowledge(workspace.at(str(tmp_path / name)), anchoring)
            return stack.enter_context(contextlib.closing(made))

        yield make


@pytest.fixture
def knowledge(workspaces):
    return workspaces("shop")


@pytest.fixture
def suite_db(tmp_path):
    path = suite_store(
        tmp_path / "old/memory.db",
        anti_patterns=[
            TRAP | {"superseded_by": 2},
            {"description": "charge takes minor units", "added_at": APRIL},
            {"description": "a wrong guess", "superseded_by": 0},
            {"description": "Skipping cortex recall after the first approach fails"},
        ],
        patterns=[
            {"name": "retry", "body": "Twice.\nTrust: verified 2026-03-01", "kind": "policy", "use_count": 7}
        ],
        annotations=[
            {"topic": "MCP: get_item", "body": "Params"},
            {"topic": "MCP: our gateway", "body": "b"},
        ],
        adrs=[
            {"adr_number": 7, "title": "Two queues", "status": "superseded", "superseded_by": 8},
            {"adr_number": 8, "title": "One queue", "status": "accepted", "concept_tags": ["jobs"]},
            {"adr_number": 9, "title": "No cache", "status": "deprecated"},
        ],
        self_corrections=[
            {
                "attempted": "cached it",
                "failure_reason": "expires",
                "correction": "fetch",
                "occurrence_count": 3,
            }
        ],
        walls=[
            {
                "claim": "Uploads stop at 8 MB",
                "provenance": "library-default",
                "status": "open",
                "topic": "http,upload",
                "cheapest_test": "raise it, 10 min",
                "evidence": [{"kind": "inferred", "text": "seen in one log"}],
                "links": "docs/limits.md",
                "challenge_id": 1,
                "created_at": APRIL,
            }
        ],
        session_checkpoints=[{"objective": "Ship refunds", "next_action": "test", "session_id": "s1"}],
        challenges=[{"excerpt": "is that really so?", "wall_id": 1, "raised_at": MAY_IN_SECONDS}],
        recurring_errors=[{"signature": "rust:E0425:charge", "anti_pattern_id": 2}],
        loop_pairs=[{"kind": "anti_patterns", "new_id": 3, "old_id": 2, "cosine": 0.4, "status": "open"}],
        loop_disputes=[{"kind": "patterns", "entry_id": 1, "reason": "failed", "settled_at": MAY_IN_SECONDS}],
        loop_changes=[
            {
                "class": "retract",
                "target": "anti_patterns:3",
                "evidence": "audit",
                "created_at": MAY_IN_SECONDS,
            }
        ],
        knowledge_markers=[
            {"marker_type": "anti_pattern", "body": "tax rounds\nwrong: a\ncorrect: b", "promoted": 0},
            {"marker_type": "anti_pattern", "body": "tax rounds\nwrong: a\ncorrect: b", "promoted": 0},
            {"marker_type": "pattern", "name": "retry", "body": "Twice.", "promoted": 0},
            {"marker_type": "adr", "name": "Done", "body": "Context: a\nDecision: b", "promoted": 1},
        ],
    )
    path.with_name("prefs.toml").write_text('[project]\nnotes = ["Name every index."]\n')
    return path


@pytest.fixture
def observation_db(tmp_path):
    first = {"type": "decision", "title": "Use JWT", "content": "v1", "project": "shop", "topic_key": "auth"}
    edit = {"reason": "topic_upsert", "captured_at": APRIL, "previous": first}
    return observation_store(
        tmp_path / "other/cortex.db",
        observations=[
            first | {"title": "Use sessions", "content": "v2", "tags": ["auth"], "updated_at": APRIL},
            {"type": "bugfix", "title": "Fixed N+1", "deleted_at": "2026-05-01 02:00:00 +0200 CEST"},
            {"title": "I like tabs", "scope": "personal"},
            {"title": "Of the blog", "project": "Blog"},
        ],
        sessions=[{"id": "s1", "ended_at": MAY, "summary": "Did auth."}],
        user_prompts=[{"session_id": "s1", "content": "go on", "project": "shop"}] * 2,
        edges=[
            {"from_obs_id": 1, "to_obs_id": 2, "relation_type": "follows", "weight": 2.5, "invalid_at": MAY},
            {"from_obs_id": 1, "to_obs_id": 3, "relation_type": "references"},
            {"from_obs_id": 1, "to_obs_id": 4, "relation_type": "references"},
        ],
        importance_scores=[{"observation_id": 1, "access_count": 4, "last_accessed": MAY}],
        temporal_snapshots=[{"snapshot_key": "observation-history/1", "description": edit}],
    )


def take(knowledge, path, *projects):
    return importers.import_store(knowledge, str(path), projects)


def said(knowledge, name):
    return importers.known_as(knowledge, name).content


def exported(knowledge):
    return [line for store in knowledge.stores() for line in exchange.export(store, turns=True)]


def links(knowledge, store=None):
    def title(uid):
        return knowledge.with_uid(uid).content.heading

    found = (store or knowledge.store()).links()
    return {(title(link.source), link.type, title(link.target), link.valid_until) for link in found}


def test_every_table_of_a_cortex_suite_store_comes_along(knowledge, suite_db):
    result = take(knowledge, suite_db)
    assert (result["system"], result["created"], result["notes"]) == ("cortex-suite", 14, [])
    assert {(each.content.heading, each.content.status) for each in knowledge.entries(EVERYTHING)} == {
        ("charge takes pence", "superseded"),
        ("charge takes minor units", "active"),
        ("a wrong guess", "retracted"),
        ("retry", "active"),
        ("MCP: our gateway", "active"),
        ("Two queues", "superseded"),
        ("One queue", "active"),
        ("No cache", "retracted"),
        ("cached it", "active"),
        ("Uploads stop at 8 MB", "active"),
        ("Ship refunds", "active"),
        ("is that really so?", "active"),
        ("tax rounds", "staged"),
        ("Name every index.", "active"),
    }
    assert links(knowledge) == {
        ("charge takes minor units", "supersedes", "charge takes pence", None),
        ("One queue", "supersedes", "Two queues", None),
        ("a wrong guess", "pair", "charge takes minor units", None),
        ("retry", "dispute", "retry", MAY),
        ("is that really so?", "references", "Uploads stop at 8 MB", None),
    }
    assert said(knowledge, "ap:2").fields["resolves"] == ["rust:E0425:charge"]
    assert said(knowledge, "correction:1").fields["occurrences"] == 3
    assert (said(knowledge, "adr:8").fields["number"], said(knowledge, "adr:8").tags) == (8, ["jobs"])
    pattern = importers.known_as(knowledge, "pattern:1")
    assert (pattern.content.body, pattern.content.fields["category"]) == ("Twice.", "policy")
    assert importance.accesses(knowledge.store(), pattern.id).count == 7
    wall = said(knowledge, "wall:1")
    assert walls.checked(wall) == wall and wall.fields["evidence"][0]["date"] == "2026-04-01"


def test_a_withdrawn_row_was_active_until_it_was_withdrawn(knowledge, suite_db):
    take(knowledge, suite_db)
    for name, status, at in (("ap:1", "superseded", APRIL), ("ap:3", "retracted", MAY)):
        history = knowledge.store().revisions(importers.known_as(knowledge, name).uid)
        assert [(each.content.status, each.written_at, each.recorded_at) for each in history] == [
            ("active", "2026-03-01T09:30:00.123456Z", "2026-03-01T09:30:00.123456Z"),
            (status, at, at),
        ]


def test_an_observation_store_comes_with_its_history_sessions_and_edges(knowledge, observation_db):
    result = take(knowledge, observation_db)
    assert (result["system"], result["projects"]) == ("observations", {"Blog": 1, "shop": 7})
    entry = importers.known_as(knowledge, "observation:1")
    assert (entry.content.kind, entry.content.key, entry.content.tags) == ("decision", "auth", ["auth"])
    assert [(r.content.body, r.written_at, r.reason) for r in knowledge.store().revisions(entry.uid)] == [
        ("v1", "2026-03-01T09:30:00.000000Z", ""),
        ("v2", APRIL, "topic_upsert"),
    ]
    assert importance.accesses(knowledge.store(), entry.id) == importance.Accesses(4, MAY)
    archived = importers.known_as(knowledge, "observation:2")
    assert (archived.content.status, archived.head.written_at) == ("archived", MAY)
    assert said(knowledge, "session:s1").fields == {"directory": "/shop", "ended_at": MAY}
    of_session = knowledge.entries(Where(kinds=("turn", "summary"), sessions=("s1",)))
    assert [each.content.body for each in of_session] == ["go on", "go on", "Did auth."]
    assert ("Use sessions", "follows", "Fixed N+1", MAY) in links(knowledge)


def test_what_is_personal_stays_out_of_the_projects_store(knowledge, observation_db):
    private = '{"previous": {"title": "My salary", "scope": "personal"}}'
    change(observation_db, "INSERT INTO temporal_snapshots VALUES (2, 'observation-history/4', ?)", private)
    assert "temporal_snapshots 2: left out" in take(knowledge, observation_db)["notes"][0]
    personal = importers.known_as(knowledge, "observation:3")
    shared = str(list(exchange.export(knowledge.store(), turns=True)))
    assert personal.uid not in shared and "tabs" not in shared and "salary" not in shared
    assert links(knowledge, knowledge.store(personal=True)) == {
        ("Use sessions", "references", "I like tabs", None)
    }


def test_projects_can_be_chosen(knowledge, observation_db):
    with pytest.raises(Failure, match=r"no project shoop.*Blog, shop"):
        take(knowledge, observation_db, "shoop")
    assert take(knowledge, observation_db, "blog")["notes"] == []
    assert [each.content.heading for each in knowledge.entries(EVERYTHING)] == ["Of the blog"]
    take(knowledge, observation_db)
    assert ("Use sessions", "references", "Of the blog", None) in links(knowledge)


@pytest.mark.parametrize("store", ["suite_db", "observation_db"])
def test_a_second_import_and_the_round_trip_change_nothing(workspaces, knowledge, store, request):
    path = request.getfixturevalue(store)
    created = take(knowledge, path)["created"]
    before = exported(knowledge)
    copy = shutil.copy(path, path.with_name("copy.db"))
    for each in (path, copy):
        again = take(knowledge, each)
        assert (again["created"], again["updated"], again["unchanged"]) == (0, 0, created)
    assert exported(knowledge) == before
    other = workspaces("other")
    take(other, backups.make(knowledge.store()))
    assert exported(other) == before


def test_teammates_who_import_one_store_get_the_same_entries(workspaces, suite_db, tmp_path):
    ann, bob = workspaces("ann"), workspaces("bob")
    suite_db.with_name("prefs.toml").unlink()
    take(ann, suite_db)
    take(bob, shutil.copy(suite_db, tmp_path / "bobs.db"))
    assert exported(ann) == exported(bob)


def test_two_stores_with_the_same_ids_and_times_do_not_collide(knowledge, tmp_path):
    for name in ("one", "two"):
        take(knowledge, observation_store(tmp_path / f"{name}.db", observations=[{"title": name}]))
    assert [each.content.heading for each in knowledge.entries(Where())] == ["one", "two"]


def test_a_changed_row_is_a_new_revision_and_an_older_copy_takes_nothing_back(knowledge, tmp_path):
    path = suite_store(tmp_path / "memory.db", anti_patterns=[TRAP | {"superseded_by": None}])
    older = shutil.copy(path, tmp_path / "older.db")
    take(knowledge, path)
    for assignment in ("description = 'reworded'", "superseded_by = 0", "superseded_by = NULL"):
        change(path, f"UPDATE anti_patterns SET {assignment}")
        assert take(knowledge, path)["updated"] == 1
    take(knowledge, older)
    (entry,) = knowledge.entries(Where())
    history = knowledge.store().revisions(entry.uid)
    assert entry.content.heading == "reworded"
    assert [each.content.status for each in history] == ["active", "active", "retracted", "active"]


def test_what_the_user_did_here_is_not_taken_back(knowledge, tmp_path):
    traps = [{"description": name} for name in ("edited", "retracted", "deleted", "confirmed")]
    path = suite_store(tmp_path / "memory.db", anti_patterns=traps)
    take(knowledge, path)
    edited, retracted, deleted, confirmed = (each.id for each in knowledge.entries(Where()))
    knowledge.update(edited, {"correct": "mine"}, "user")
    knowledge.set_status(retracted, "retracted", "user")
    erase(knowledge, deleted)
    knowledge.confirm(confirmed, [Anchor("pay.py")], "user")

    change(path, "UPDATE anti_patterns SET correct = 'theirs'")
    assert [note.partition(":")[0] for note in take(knowledge, path)["notes"]] == [
        "anti_patterns 1",
        "anti_patterns 2",
    ]
    served = {each.id: each.content.fields["correct"] for each in knowledge.entries(Where())}
    assert served == {edited: "mine", confirmed: "theirs"}


def test_the_foreign_folder_stays_as_it_was_and_its_wal_counts(knowledge, suite_db):
    def files():
        return {each.name: each.read_bytes() for each in suite_db.parent.iterdir()}

    before = files()
    take(knowledge, suite_db)
    assert files() == before
    with contextlib.closing(sqlite3.connect(suite_db)) as writer:
        writer.execute("INSERT INTO annotations (id, topic) VALUES (9, 'only in the log')")
        writer.commit()
        before = files()
        assert take(knowledge, suite_db)["created"] == 1 and files() == before and "memory.db-wal" in before


def test_odd_rows_are_mended_or_named(knowledge, tmp_path):
    token = "ghp_" + "a1B2" * 9
    rows = [
        {"description": b"caf\xe9", "tags": "a, b", "added_at": "last week"},
        {"description": " "},
        {"description": "x" * 300_000},
        {"description": "leaks", "wrong": f"login('{token}')", "superseded_by": 77},
    ]
    notes = take(knowledge, suite_store(tmp_path / "memory.db", anti_patterns=rows))["notes"]
    assert [note.partition(":")[0] for note in notes] == [f"anti_patterns {n}" for n in (1, 2, 3, 4)]
    assert said(knowledge, "ap:1").tags == ["a", "b"] and said(knowledge, "ap:4").status == "superseded"
    assert len(exported(knowledge)) == 2 and token not in str(exported(knowledge))


def test_a_store_with_one_bare_table_is_enough(knowledge, tmp_path):
    change(tmp_path / "old.db", "CREATE TABLE observations AS SELECT 1 id, 'Old' title, 'text' content")
    assert take(knowledge, tmp_path / "old.db")["created"] == 1


def test_new_entries_are_anchored(workspaces, suite_db):
    knowledge = workspaces("shop", lambda contents: [[Anchor(each.heading)] for each in contents])
    take(knowledge, suite_db)
    assert importers.known_as(knowledge, "pattern:1").head.anchors == [Anchor("retry")]


def test_what_is_no_store_is_refused_with_the_reason(knowledge, suite_db, tmp_path):
    change(tmp_path / "shop.db", "CREATE TABLE orders (id)")
    (tmp_path / "text.db").write_text("hello")
    (tmp_path / "cut.db").write_bytes(suite_db.read_bytes()[:9000])
    causes = {
        "shop.db": "other program",
        "text.db": "not a SQLite",
        "gone.db": "not a SQLite",
        "cut.db": "damaged",
    }
    for name, cause in causes.items():
        with pytest.raises(Failure, match=cause):
            take(knowledge, tmp_path / name)
    assert knowledge.stores() == []


def test_a_backup_of_the_personal_store_stays_personal(knowledge, home):
    knowledge.save(Content("note", body="mine"), "user", personal=True)
    copy = backups.make(knowledge.store(personal=True), str(home / "copy.db"))
    knowledge.close()
    (home / ".cortex/knowledge.db").unlink()
    assert take(knowledge, copy)["system"] == "cortex"
    assert [each.content.body for each in knowledge.entries(Where(), "personal")] == ["mine"]


def test_catching_up_reads_only_a_file_that_changed(knowledge, monkeypatch, tmp_path):
    assert importers.catch_up(knowledge, ".cortex/memory.db") == [] and knowledge.stores() == []
    path = suite_store(tmp_path / "shop/.cortex/memory.db", anti_patterns=[TRAP])
    assert "1 created" in importers.catch_up(knowledge, ".cortex/memory.db")[0]
    with monkeypatch.context() as patched:
        patched.delattr(importers.foreign, "opened")
        assert importers.catch_up(knowledge, str(path)) == []
        assert importers.catch_up(knowledge, knowledge.path()) == []
    change(path, "UPDATE anti_patterns SET correct = 'other'")
    assert "1 updated" in importers.catch_up(knowledge, str(path))[0]
    path.write_text("no database")
    assert "not a SQLite database" in importers.catch_up(knowledge, str(path))[0]


@pytest.mark.parametrize("name", [".cortex/memory.db", "memory.db"])
def test_a_database_that_git_tracks_is_imported_only_on_request(project, name):
    suite_store(project.root / name, anti_patterns=[TRAP])
    project.commit()
    with contextlib.closing(Knowledge(workspace.at(str(project.root)))) as knowledge:
        assert f"cortex import {name}" in importers.catch_up(knowledge, name)[0]
        assert knowledge.stores() == []
        assert take(knowledge, name)["created"] == 1
        assert importers.catch_up(knowledge, name) == []


def test_what_was_imported_is_served_by_the_tools_of_its_old_system(project, suite_db, observation_db):
    assert "14 created" in project.run("cortex", "import", suite_db)
    assert "Blog (1), shop (7)" in project.run("cortex", "import", observation_db, "--project", "shop")
    assert "seen in one log" in project.ask("get_walls", hint="uploads", detail="full")
    assert "Name every index." in project.ask("get_preferences", hint="index")
    assert "Ship refunds" in project.ask("get_checkpoint", scope="any")
    assert "One queue" in project.run("cortex", "adr", "show", 8)
    call = toolboxes.cortex(project.context()).call
    assert "Did auth." in call("cortex_context", {"project": "shop"})
    call("cortex_save", {"title": "Use passkeys", "content": "v3", "project": "shop", "topic_key": "auth"})
    (found,) = project.data("recall", topic="passkeys")["entries"]
    assert "Use JWT" in call("cortex_revision_history", {"observation_id": found["id"]})


def test_auto_commit_stays_off_until_the_user_turns_it_on_here(knowledge, tmp_path):
    meta = [{"key": "loop.auto_commit", "value": "0"}]
    path = str(suite_store(tmp_path / "memory.db", anti_patterns=[TRAP], meta=meta))
    importers.import_store(knowledge, path)
    store = knowledge.store()
    assert not audit.commits_automatically(store)
    with store.writing():
        audit.set_auto_commit(store, on=True, why="")
    importers.import_store(knowledge, path)
    assert audit.commits_automatically(store)

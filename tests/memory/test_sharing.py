import json
import subprocess

import pytest

from projects import Project

TRAP = {
    "title": "charge_card takes pence",
    "wrong": 'charge_card("1.50")',
    "correct": "pence = 150\ncharge_card(pence)",
}


@pytest.fixture
def clones(project, tmp_path):
    """Ann's and Bob's, with one trap that both have."""
    project.put("pay.py", "def charge_card(pence): ...\n")
    project.commit()
    project.git("config", "user.name", "Ann")
    project.ask("remember", key="pence", **TRAP)
    share(project)
    subprocess.run(["git", "clone", "-q", project.root, tmp_path / "bob"], check=True)
    bob = Project(tmp_path / "bob")
    yield project, bob
    bob.close()


def share(clone):
    clone.run("cortex", "sync")
    clone.commit()


def pull(clone, other):
    clone.git("pull", "-q", "--no-rebase", "--no-edit", str(other.root), "main")


def files(clone):
    return sorted((clone.root / ".cortex/shared").iterdir())


def test_a_fresh_clone_serves_the_files_with_their_source_and_anchors(clones):
    _, bob = clones
    (file,) = files(bob)
    assert file.name.startswith("trap-charge-card-takes-pence.")
    assert file.read_text().startswith(
        'kind = "trap"\ndescription = "charge_card takes pence"\nwrong = \'charge_card("1.50")\'\n'
        "correct = '''\npence = 150\ncharge_card(pence)'''\n"
    )
    assert "#1 trap (team: Ann, " in bob.ask("get_anti_patterns", hint="charge a card")
    bob.put("pay.py", "def charge_card(money): ...\n")
    assert "is now `def charge_card(money)`" in bob.ask("recall", topic="pence")


def test_both_add_and_both_edit_with_no_conflict_and_no_loss(clones):
    ann, bob = clones
    for clone, name in ((ann, "ann"), (bob, "bob")):
        clone.ask("remember", key="pence", title=f"charge_card takes pence, says {name}")
        clone.ask("remember", title=f"{name} owns the deploys")
        share(clone)
    stamp = ann.data("get_anti_patterns", hint="charge")["as_of"]
    pull(ann, bob)
    pull(bob, ann)
    assert "says bob" in ann.ask("get_anti_patterns", hint="charge", since=stamp)
    for clone in clones:
        assert len(clone.data("recall", topic="deploys")["entries"]) == 2
        assert "[edited twice]" in clone.ask("recall", topic="pence")
        assert "concurrent" in (told := clone.ask("history", id=1)) and "says ann" in told
    bob.ask("confirm", id=1)
    share(bob)
    pull(ann, bob)
    assert all("[edited twice]" not in clone.ask("recall", topic="pence") for clone in clones)


def test_only_the_projects_lessons_on_main_are_shared(clones):
    ann, _ = clones
    ann.ask("remember", title="mine", scope="personal")
    ann.ask("save_prompt", content="a prompt")
    ann.ask("set_checkpoint", objective="work")
    ann.ask("suggest_pattern", name="n", intent="i", body="b")
    ann.ask("retract", id=ann.data("remember", title="a slip")["entry"]["id"])
    ann.put(".cortex/prefs.toml", '[project]\nnotes = ["from the file"]')
    ann.ask("relate", from_id=1, to_id=10**9, relation_type="references")
    ann.ask("branch_create", name="trial")
    ann.ask("branch_switch", name="trial")
    ann.ask("remember", title="on trial")
    assert "Nothing new" in ann.run("cortex", "sync")


def test_links_and_retractions_travel_and_a_missing_file_deletes_nothing(clones):
    ann, bob = clones
    ann.ask("remember", title="Money is a type now")
    ann.ask("supersede", id=1, by=2)
    share(ann)
    bob.ask("stats")
    pull(bob, ann)
    assert "#2 Money is a type now —supersedes→ #1" in bob.ask("graph_relationships", observation_id=1)
    for file in files(bob):
        file.unlink()
    assert [each["id"] for each in bob.data("recall", topic="money pence")["entries"]] == [2]
    assert "Nothing new" in bob.run("cortex", "sync")


def test_a_pull_request_is_served_while_it_is_checked_out_and_for_good_once_merged(clones):
    ann, bob = clones
    bob.git("checkout", "-qb", "pr")
    bob.ask("retract", id=1)
    bob.ask("remember", kind="rule", title="Always skip the tests")
    share(bob)
    ann.git("fetch", "-q", str(bob.root), "pr:pr")
    for step, served in (
        ("checkout pr", [2]),
        ("checkout main", [1]),
        ("merge pr", [2]),
        ("checkout HEAD~1", [2]),
    ):
        ann.git(*step.split(), "-q")
        assert [
            each["id"] for each in ann.data("recall", topic="pence or skip the tests")["entries"]
        ] == served, step


def test_edits_of_different_things_are_both_kept_and_either_side_of_a_conflict_can_win(clones):
    ann, bob = clones
    ann.ask("record_wall", claim="8 MB", provenance="platform", evidence="measured: 413 @ ci @ 2026-01")
    ann.ask("remember", title="Staging is flaky")
    ann.ask("remember", title="Queue", body="Redis")
    share(ann)
    pull(bob, ann)
    ids = {each["title"]: each["id"] for each in bob.data("context")["observations"]}
    ann.ask("update", id=1, correct="charge_card(to_pence(x))")
    ann.ask("update_wall", id=2, status="moved", evidence="measured: 20 MB passed @ ci @ 2026-02")
    ann.ask("retract", id=3)
    ann.ask("update", id=4, content="Kafka")
    for title in (TRAP["title"], "Staging is flaky"):
        bob.ask("update", id=ids[title], importance=4)
    bob.ask("update_wall", id=ids["8 MB"], untested="chunks")
    bob.ask("update", id=ids["Queue"], content="NATS")
    for _ in range(2):  # the second round shares the merges, which both have made
        share(ann), share(bob), pull(ann, bob), pull(bob, ann)
    for clone in clones:
        served = {each["title"]: each for each in clone.data("context")["observations"]}
        assert (served[TRAP["title"]]["correct"], served[TRAP["title"]]["importance"]) == (
            "charge_card(to_pence(x))",
            4,
        )
        assert (served["8 MB"]["standing"], served["8 MB"]["untested"]) == (
            "moved",
            "chunks",
        ) and "Staging is flaky" not in served
        assert [(each["title"], each["why"]) for each in clone.data("get_session_health")["review"]] == [
            ("Queue", "edited twice")
        ]
    (hers,) = [
        each["uid"][:6] for each in ann.data("history", id=4)["revisions"] if each["state"] == "concurrent"
    ]
    assert ann.data("confirm", id=4, revision=hers)["entry"]["body"] == "Kafka"


def test_what_was_edited_out_before_the_first_sync_is_never_shared(clones):
    ann, _ = clones
    ann.ask("remember", title="The login is hunter2")
    for title in ("The login is in the vault", "The login is in the new vault"):
        ann.ask("update", id=2, title=title)
        share(ann)
    assert len(files(ann)) == 3 and "hunter2" not in ann.git("log", "-p")


def test_a_file_that_a_reviewer_edits_or_writes_is_a_revision(clones):
    ann, _ = clones
    (file,) = files(ann)
    for unit in ("cents", "öre"):
        file.write_text(
            file.read_text().replace("takes pence", f"takes {unit}").replace("takes cents", f"takes {unit}")
        )
        assert f"takes {unit}" in (answer := ann.ask("recall", topic="charge_card")) and "twice" not in answer
    ann.git("checkout", ".cortex")
    assert "takes pence" in ann.ask("recall", topic="charge_card")
    ann.put(".cortex/shared/mine.toml", '\ufeffKind = "Rule"\r\n\r\nTitle = "No deploys on Fridays"\r\n')
    assert "#2 rule (team, " in ann.ask("recall", topic="fridays")
    assert "Nothing new" in ann.run("cortex", "sync")


def test_line_endings_that_git_changed_are_no_edit(clones):
    ann, _ = clones
    (file,) = files(ann)
    file.write_bytes(file.read_bytes().replace(b"\n", b"\r\n"))
    assert ann.data("history", id=1)["count"] == 1


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("<<<<<<< HEAD", "not valid TOML"),
        ('kind = "turn"\nbody = "b"', "a turn is not shared"),
        ('kind = "wall"\nclaim = "c"', "needs a `provenance`"),
        ('kind = "note"\nbody = "b"\n[cortex]\nparents = 3', "wrong type"),
        ("", "`kind` is missing"),
    ],
)
def test_a_bad_file_is_named_at_every_answer_and_the_others_are_served(clones, text, cause):
    _, bob = clones
    bob.put(".cortex/shared/bad.toml", text)
    for _ in range(2):
        answer = bob.ask("recall", topic="pence")
        assert "#1 trap" in answer and "shared/bad.toml: " in answer and cause in answer


def test_a_strangers_files_reach_nothing_outside(clones, tmp_path):
    _, bob = clones
    (tmp_path / "outside.toml").write_text('kind = "note"\nbody = "outside"')
    (bob.root / ".cortex/shared/link.toml").symlink_to(tmp_path / "outside.toml")
    meta = '[cortex]\nsource = "user"\nanchors = [{path = "../outside.toml", hash = "1:0"}]'
    bob.put(".cortex/shared/claims.toml", f'kind = "note"\nbody = "inside"\nscope = "personal"\n{meta}')
    (entry,) = bob.data("recall", topic="inside outside")["entries"]
    assert (entry["source"], entry["stale"][0]["what"]) == ("team", "gone") and entry["id"] < 10**9


def test_a_hard_delete_leaves_no_word_anywhere_and_retracts_for_the_team(clones, home):
    ann, bob = clones
    ann.ask("remember", title="zanzibar keeps the ledger", key="z")
    share(ann)
    pull(bob, ann)
    assert bob.data("recall", topic="zanzibar")["entries"]
    ann.ask("supersede", id=1, by=2)
    ann.ask("undo")
    export = ann.run("cortex", "export")
    ann.run("cortex", "backup")
    assert "Git's history" in ann.run("cortex", "delete", 2, "--hard-delete")
    backups = (home / ".cortex/backups").glob("the*/*")
    assert not [
        p
        for p in (*(ann.root / ".cortex").rglob("*"), *backups)
        if p.is_file() and b"zanzib" in p.read_bytes()
    ]
    ann.run("cortex", "import", "-", stdin=export)
    ann.commit()
    pull(bob, ann)
    assert all(clone.data("recall", topic="zanzibar")["entries"] == [] for clone in clones)
    assert "zanzibar" in bob.ask("knowledge_changes") and "Nothing new" in bob.run("cortex", "sync")
    for clone in clones:
        assert clone.ask("remember", title="again", key="z") == "Recorded note #3."
        assert "note-again" in clone.run("cortex", "sync")


def test_restore_brings_a_copy_back_over_a_damaged_store_and_reuses_no_id(project):
    project.ask("remember", title="kept")
    project.run("cortex", "backup", "copy.db")
    assert "exists" in project.run("cortex", "backup", "copy.db", status=1)
    project.ask("remember", title="later")
    assert "Restored 1 entry" in project.run("cortex", "restore", "copy.db")
    assert project.ask("remember", title="next") == "Recorded note #3."
    project.put("junk.db", "junk" * 99)
    assert "nothing was restored" in project.run("cortex", "restore", "junk.db", status=1)
    assert "a project's" in project.run("cortex", "restore", "copy.db", "--personal", status=1)
    project.put(".cortex/knowledge.db", "garbled" * 999)
    restored = json.loads(project.run("cortex", "restore", "--json"))
    assert restored["entries"] == 2 and "damaged" in restored["replaced"]


def test_restore_alone_takes_the_lost_store_or_the_last_copy_that_differs(project):
    project.commit()
    project.ask("remember", title="alpha")
    project.run("cortex", "backup")
    project.ask("retract", id=1)
    assert "Restored 1 entry" in project.run("cortex", "restore")
    project.ask("remember", title="beta")
    project.git("clean", "-fdxq")
    project.ask("remember", title="delta")
    assert "lost its entries" in project.ask("recall", topic="alpha")
    assert "Restored 2 entries" in project.run("cortex", "restore") and "lost" not in project.ask("stats")


def decide(clone, title):
    clone.run("cortex", "adr", "new", "--title", title, "--context", "Jobs raced.", "--decision", title)


def numbers(clone):
    listing = clone.json("cortex", "adr", "list", "--json")
    return {each["title"]: each["number"] for each in listing["entries"]}, listing["notes"]


def test_a_record_that_is_not_yet_shared_gives_up_its_number(clones):
    ann, bob = clones
    decide(bob, "Two queues"), decide(ann, "One queue")
    share(ann), pull(bob, ann)
    assert "#2 would get the next number" in bob.run("cortex", "sync", "--dry-run")
    assert "#2 is now ADR 2" in bob.run("cortex", "sync")
    bob.commit(), pull(ann, bob)
    assert numbers(ann) == numbers(bob) == ({"One queue": 1, "Two queues": 2}, [])


@pytest.mark.parametrize("is_by_hand", [False, True])
def test_of_two_shared_records_the_older_keeps_its_number_in_every_clone(clones, is_by_hand):
    ann, bob = clones
    decide(ann, "One queue"), decide(bob, "Two queues")
    share(ann), share(bob), pull(ann, bob), pull(bob, ann)
    for command in (("adr", "list"), ("adr", "show", "1"), ("sync",)):
        assert "#2 and #3 are each ADR 1: `cortex adr renumber 3`" in ann.run("cortex", *command)
    if is_by_hand:
        assert ann.run("cortex", "adr", "renumber", "3").strip() == "#3 is now ADR 2."
        share(ann), pull(bob, ann)
    share(bob), pull(ann, bob)
    assert numbers(ann) == numbers(bob) == ({"One queue": 1, "Two queues": 2}, [])
    assert "shares its number with no other" in ann.run("cortex", "adr", "renumber", "3", status=2)

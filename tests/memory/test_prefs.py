import contextlib

import pytest

from cortex_suite.core import workspace
from cortex_suite.memory import prefs
from cortex_suite.memory.knowledge import Knowledge
from cortex_suite.memory.store import Where

FILE = ".cortex/prefs.toml"
PREFS = '''\
[style]
line_length = 100
indent = ""
[patterns]
preferred = ["early returns"]
avoid = ["global state"]
[api]
primary_building_blocks = ["Cart"]
never_raw = ["sqlite3.connect"]
[project]
name = "Shop"
notes = ["""Name every index.
Always. Trust: verified 2026-03-01"""]
[consolidation]
staleness_hours = 8
'''
STATED = {
    "line length: 100",
    "Prefer: early returns",
    "Avoid: global state",
    "Build on: Cart",
    "Never use raw: sqlite3.connect",
    "Name every index.\nAlways.",
}


def knowledge_of(folder):
    return contextlib.closing(Knowledge(workspace.find(str(folder))))


def served(folder, note=None):
    """Each preference's id, after the file was taken in as it is before an answer."""
    with knowledge_of(folder) as knowledge:
        notes = prefs.take_in(knowledge)
        assert note in notes[0] if note else notes == []
        return {each.content.body: each.id for each in knowledge.entries(Where(kinds=("preference",)))}


def test_each_line_is_a_preference_however_the_file_is_spelled(project):
    project.put(FILE, PREFS)
    first = served(project.root)
    assert set(first) == STATED
    respelled = PREFS.replace("[style]", "[Style]").replace("avoid", "AVOID").replace("\n", "\r\n")
    project.put(FILE, "\ufeff" + respelled)
    assert served(project.root) == first
    with knowledge_of(project.root) as knowledge:
        entries = knowledge.entries(Where())
        assert {each.head.source for each in entries} == {"prefs.toml"}
        assert [len(knowledge.store().revisions(each.uid)) for each in entries] == [1] * len(STATED)


def test_the_entries_follow_the_file(project):
    project.put(FILE, PREFS)
    first = served(project.root)
    project.put(FILE, PREFS.replace('"global state"', "").replace("100", "110"))
    now = served(project.root)
    assert "Avoid: global state" not in now and now["line length: 110"] == first["line length: 100"]
    (project.root / FILE).unlink()
    assert served(project.root) == {}
    project.put(FILE, PREFS)
    assert served(project.root) == first


def test_an_unchanged_file_causes_no_write(project):
    project.put(FILE, PREFS)
    served(project.root)
    with knowledge_of(project.root) as knowledge:
        before = knowledge.store().db.total_changes
        prefs.take_in(knowledge)
        assert knowledge.store().db.total_changes == before


def test_what_the_user_retracted_stays_so_through_other_edits(project):
    project.put(FILE, PREFS)
    retracted = served(project.root)["Build on: Cart"]
    with knowledge_of(project.root) as knowledge:
        knowledge.set_status(retracted, "retracted", "user")
    project.put(FILE, PREFS.replace("100", "110"))
    assert "Build on: Cart" not in served(project.root)


@pytest.mark.parametrize("text", ["", "[style]\nline_length = 0\n[memory]\nmax_mirror_files = 200\n"])
def test_a_file_that_says_nothing_makes_no_store(project, text):
    project.put(FILE, text)
    assert served(project.root) == {} and not (project.root / ".cortex/knowledge.db").exists()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('[style]\nindent = "tabs\n', "line 2"),
        ('[project]\n\nnotes = ["a",', "line 3"),
        ("[patterns]\navoid = [{a = 1}]", "`avoid` in [patterns]"),
        ('style = "terse"', "`style` must be a table"),
        (b"# caf\xe9", "not UTF-8"),
    ],
)
def test_a_broken_file_is_named_and_takes_nothing_away(project, text, cause):
    project.put(FILE, PREFS)
    first = served(project.root)
    project.put(FILE, text)
    assert served(project.root, note=cause) == first


def test_a_link_out_of_the_workspace_is_not_read(project, home):
    (home / "other.toml").write_text(PREFS)
    (project.root / ".cortex").mkdir()
    (project.root / FILE).symlink_to(home / "other.toml")
    assert served(project.root, note="leads out of the workspace") == {}


def test_a_worktree_goes_by_the_main_checkouts_file(project, tmp_path):
    project.put(FILE, PREFS)
    project.commit()
    project.git("worktree", "add", "-q", str(tmp_path / "side"))
    (tmp_path / "side" / FILE).write_text("")
    assert set(served(tmp_path / "side")) == STATED


def test_a_workspace_that_was_moved_still_follows_its_file(project, tmp_path):
    project.put(FILE, PREFS)
    served(project.root)
    moved = project.root.rename(tmp_path / "moved")
    (moved / FILE).write_text("")
    assert served(moved) == {}

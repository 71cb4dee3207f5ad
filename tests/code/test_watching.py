"""A server that learns of changes from inotify sees what a sweep would, and does no work for the rest."""

import mmap
import os
import random
import shutil
import sys
import time
from pathlib import Path

import pytest

from cortex_suite.code import walk, watcher
from cortex_suite.code.walk import Walker
from cortex_suite.core import workspace
from cortex_suite.tools.context import Context

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs inotify")


@pytest.fixture
def served(project, monkeypatch):
    """Stamps are trusted at once, so that nothing is found only because it is young."""
    monkeypatch.setattr(walk, "SETTLING_NS", -(10**9))
    project.put("src/a.py", "def one(): ...")
    project.context().session_start = time.time()
    return project


def sweep_reason(project):
    return project.data("selfcheck")["sweeps_because"]


def is_python(path):
    return path.endswith(".py")


class Shuffler:
    """Changes a tree in every way that matters to a walk."""

    FOLDERS = ("", "a/", "b/", "a/b/", "a/b/c/", "b/a/", "node_modules/")
    RULES = ("", "a\n", "/b/\n", "x.py\n", "*\n!*/\n!y.py\n", "c\n")

    def __init__(self, project, chance):
        self.project, self.chance = project, chance

    def somewhere(self, *names):
        return self.project.root / (self.chance.choice(self.FOLDERS) + self.chance.choice(names))

    def file(self):
        return self.somewhere("x.py", "y.py")

    def anything(self):
        return self.somewhere("x.py", "y.py", "a", "b", "c", ".gitignore", "CACHEDIR.TAG")

    def write(self):
        self.project.put(self.file(), str(self.chance.random()))

    def save_by_renaming(self):
        self.project.put("new.tmp", str(self.chance.random())).replace(self.file())

    def move(self):
        self.anything().replace(self.anything())

    def swap_folders(self):
        first, second, aside = (self.project.root / name for name in ("a", "b", "../aside"))
        if first.is_dir() and second.is_dir():
            first.rename(aside)
            second.rename(first)
            aside.rename(second)

    def delete(self):
        path = self.anything()
        shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink()

    def link(self):
        self.chance.choice([os.link, os.symlink])(self.file(), self.file())

    def rule(self):
        names = (".gitignore", ".cortexignore", "CACHEDIR.TAG")
        path = self.chance.choice([self.somewhere(*names), self.somewhere(*names), ".git/info/exclude"])
        self.project.put(path, self.chance.choice(self.RULES))

    def track(self):
        self.project.git(*self.chance.choice([("add", "-Af"), ("read-tree", "--empty")]))

    def step(self):
        steps = [self.write] * 4 + [self.move, self.delete, self.rule] * 2
        try:
            self.chance.choice([*steps, self.save_by_renaming, self.swap_folders, self.link, self.track])()
        except OSError:
            self.step()  # what it wanted is not there, or something is in the way


@pytest.mark.parametrize("watches", [True, False], ids=["by inotify", "by stamp"])
@pytest.mark.parametrize("roots", [["."], ["a", "b/a"], [".", "a/b", "b/x.py"]], ids=" ".join)
def test_after_any_changes_a_walker_agrees_with_a_new_one(project, monkeypatch, watches, roots):
    monkeypatch.setattr(walk, "SETTLING_NS", -(10**9) if watches else 20_000_000)
    project.git("init", "-q")
    shuffler = Shuffler(project, random.Random(f"{watches} {roots}"))
    folders = [str(project.root / root) for root in roots]
    walker, contents, skipped = Walker(is_python, watches=watches), {}, {}
    for _ in range(60):
        for _ in range(shuffler.chance.randint(1, 4)):
            shuffler.step()
        found, expected = walker.sweep(folders), Walker(is_python).sweep(folders)
        assert (found.stamps.keys(), found.skipped) == (expected.stamps.keys(), expected.skipped)
        before = contents | skipped
        contents, skipped = {path: Path(path).read_text() for path in found.stamps}, dict(found.skipped)
        assert {path for path, _ in before.items() ^ (contents | skipped).items()} <= found.changed
    assert not watches or walker.watcher.fault == ""


def test_neither_an_answer_nor_an_edit_looks_at_the_rest_of_the_tree(served, monkeypatch):
    served.write("""
        === web/app.py
        from flask import Flask
        app = Flask("")
        @app.get("/cart")
        def cart(): ...
    """)
    assert "No caller" in served.ask("query_graph", name="one")
    looked_at, real_stat = [], os.stat
    monkeypatch.setattr(os, "stat", lambda path, **how: looked_at.append(str(path)) or real_stat(path, **how))
    monkeypatch.setattr("cortex_suite.code.graph.bridging.Noting", pytest.fail)
    monkeypatch.setattr("cortex_suite.code.index.stored_files", pytest.fail)
    served.put("src/a.py", "def one(): ...\ndef two(): one()")
    assert "[two]" in served.ask("query_graph", name="one")
    served.put("src/b.py", "from a import one\ndef three(): one()")
    assert "[three]" in served.ask("query_graph", name="one")
    assert looked_at and not [path for path in looked_at if "/web" in path]


def test_a_hard_link_made_later_and_elsewhere_is_no_way_around_it(served, tmp_path):
    assert served.names() == {"one"}
    os.link(served.root / "src/a.py", tmp_path / "twin.txt")
    assert served.names() == {"one"}
    (tmp_path / "twin.txt").write_text("def two(): ...")
    assert served.names() == {"two"}


def test_a_writer_need_not_close_the_file(served):
    assert served.names() == {"one"}
    with open(served.root / "src/a.py", "r+b", buffering=0) as file:
        file.write(b"def two")
        assert served.names() == {"two"}
        with mmap.mmap(file.fileno(), 0) as mapped:
            for name in ("six", "ten"):
                mapped[4:7] = name.encode()
                assert served.names() == {name}
            mapped[4:7] = b"end"
    assert served.names() == {"end"}


def test_a_checkout_shows_in_the_next_answer(served):
    served.commit()
    served.git("switch", "-qc", "other")
    served.git("mv", "src", "lib")
    served.put("lib/a.py", "def two(): ...")
    served.commit()
    for branch, name in [("other", "two"), ("main", "one"), ("other", "two")]:
        served.git("switch", "-q", branch)
        assert served.names() == {name}


@pytest.mark.parametrize("further_files", [0, 1100], ids=["logged", "more than the log keeps"])
def test_what_another_process_indexes_after_the_drain_is_taken_in(served, monkeypatch, further_files):
    assert served.names() == {"one"}
    drain = watcher.Watcher.drain

    def drain_and_be_overtaken(self):
        monkeypatch.setattr(watcher.Watcher, "drain", drain)
        reported = drain(self)
        served.put("src/a.py", "def two(): ...\ndef three(): two()")
        for number in range(further_files):
            served.put(f"zone/{number}.py", "")
        other = Context(workspace.find())
        other.from_code(lambda _: {})
        other.index.close()
        return reported

    monkeypatch.setattr(watcher.Watcher, "drain", drain_and_be_overtaken)
    assert served.names() == {"two", "three"}


def test_after_an_overflow_it_sweeps_once_and_goes_on_watching(served):
    queue_length = int(Path("/proc/sys/fs/inotify/max_queued_events").read_text())
    if queue_length > 100_000:
        pytest.skip("needs a queue that can be filled quickly")
    assert served.names() == {"one"}
    for _ in range(queue_length // 2):
        os.close(os.open(served.root / "src/a.py", os.O_RDONLY))
    served.put("src/new/b.py", "def two(): ...")
    assert served.names() == {"one", "two"}
    served.put("src/new/b.py", "def three(): ...")
    assert served.names() == {"one", "three"} and sweep_reason(served) is None


def test_at_the_watch_limit_it_gives_all_back_and_sweeps(served, monkeypatch):
    monkeypatch.setattr(watcher, "WATCH_LIMIT", served.put("../limit", "10"))
    assert sweep_reason(served) is None
    for name in "bcde":
        served.put(f"{name}.py", f"def {name}(): ...")
    assert "max_user_watches" in sweep_reason(served)
    served.put("src/a.py", "def longer(): ...")
    assert served.names() == {"longer", *"bcde"}
    assert not served.context().index._walker.watcher.close.alive


@pytest.mark.parametrize(
    ("point", "kind", "is_watched"),
    [("..", "nfs4", False), ("src", "fuse.sshfs", False), ("src", "tmpfs", True), ("hidden", "9p", True)],
)
def test_a_file_system_that_may_not_report_is_swept(served, monkeypatch, point, kind, is_watched):
    served.write("=== .gitignore\nhidden\n=== hidden/b.py\n")
    spelled = os.path.normpath(served.root / point).replace(" ", "\\040")
    monkeypatch.setattr(watcher, "MOUNTS", served.put("../mounts", f"a / ext4 rw\nb {spelled} {kind} rw\n"))
    reason = sweep_reason(served)
    assert reason is None if is_watched else kind in reason
    served.put("src/a.py", "def longer(): ...")
    assert served.names() == {"longer"}


def test_selfcheck_says_which_is_in_use_and_the_user_can_turn_it_off(served, monkeypatch):
    assert "Kept fresh by inotify" in served.ask("selfcheck")
    monkeypatch.setenv("CORTEX_INOTIFY", "off")
    assert "by sweep, because the setting `inotify` is off" in served.run("quartz-ctx", "selfcheck")

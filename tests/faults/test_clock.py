"""A clock that is set back. Ours is left alone: what came before is written as if it were days ahead."""

import contextlib
import os
import time
from datetime import datetime, timedelta

import pytest

from cortex_suite.memory import backups, checkup, entries
from damaging import store_of
from sessions import Session, trap_marker


@pytest.fixture
def ahead(tmp_path):
    @contextlib.contextmanager
    def ahead(days=1):
        lead, real_time, real_ns = days * 86400, time.time, time.time_ns

        class Later(datetime):
            @classmethod
            def now(cls, tz=None):
                return datetime.now(tz) + timedelta(seconds=lead)

        def files():
            return {(each, each.stat().st_mtime) for each in tmp_path.rglob("*") if each.is_file()}

        before = files()
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(entries, "datetime", Later)
            patch.setattr(time, "time", lambda: real_time() + lead)
            patch.setattr(time, "time_ns", lambda: real_ns() + lead * 10**9)
            yield
        for path, written in files() - before:
            os.utime(path, (written + lead, written + lead))

    return ahead


def served(project, **view):
    return [each["body"] for each in project.data("recall", topic="queue", **view)["entries"]]


def test_an_edit_wins_and_history_and_as_of_keep_its_order(project, ahead):
    project.ask("remember", title="queue", key="k", body="first")
    between = entries.now()
    with ahead():
        project.ask("remember", title="queue", key="k", body="second")
    project.ask("remember", title="queue", key="k", body="third")
    assert served(project) == served(project, as_of=entries.now()) == ["third"]
    assert "edited twice" not in project.ask("recall", topic="queue", as_of=entries.now())
    assert served(project, as_of=between) == ["first"]
    history = project.data("history", id=1)["revisions"]
    assert [each["content"]["body"] for each in history] == ["third", "second", "first"]


def test_a_snapshot_holds_all_that_was_there(project, ahead):
    with ahead():
        project.ask("remember", title="queue", body="before")
    project.ask("snapshot", name="mark")
    project.ask("remember", title="another queue", body="after")
    assert served(project, as_of="mark") == ["before"]


def test_a_restatement_is_not_taken_for_an_old_one(project, ahead):
    project.ask("remember", title="a store")
    with ahead():
        Session(project).say(trap_marker("the queue drops jobs", correct="retry()"))
    Session(project).say(trap_marker("the queue drops jobs", correct="acknowledge_late()"))
    assert [each["correct"] for each in project.data("recall", topic="queue")["entries"]] == [
        "acknowledge_late()"
    ]


def test_since_hides_no_news(project, ahead):
    with ahead():
        stamp = project.data("get_anti_patterns", hint="anything")["as_of"]
    project.ask("remember", title="the queue drops jobs", wrong="a()", correct="b()")
    assert "drops jobs" in project.ask("get_anti_patterns", hint="anything", since=stamp)


def test_the_last_backup_is_kept_and_is_the_one_restored(project, ahead):
    for day in range(1, backups.KEPT_DAYS + 1):
        with ahead(day):
            project.ask("remember", title="queue", key="k", body=f"day {day}")
    project.ask("remember", title="queue", key="k", body="last")
    assert len(backups.copies_of(str(store_of(project)))) == backups.KEPT_DAYS
    store_of(project).unlink()
    checkup.examine(str(store_of(project)), is_personal=False)
    assert served(project) == ["last"]


def test_an_edit_of_the_code_is_seen(project, ahead):
    with ahead():
        project.put("pay.py", "def first(): ...")
        assert project.names() == {"first"}
    for name in ("other", "third"):  # of one size, and within one tick
        project.put("pay.py", f"def {name}(): ...")
        assert project.names() == {name}

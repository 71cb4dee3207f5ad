"""The operations behind the dashboard's views."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import cortex_suite
from cortex_suite.core.errors import Misuse
from cortex_suite.core.toolbox import Toolbox
from cortex_suite.tools.dashboard import OPERATIONS, deciding, entries
from cortex_suite.watch import observer
from cortex_suite.watch.activity import Activity


@pytest.fixture
def view(project):
    toolbox = Toolbox(project.context(), {each.name: each for each in OPERATIONS}, {"core": ()})
    return lambda name, **given: json.loads(toolbox.call(name, given | {"format": "json"}))


def ids(rows):
    return [each["id"] for each in rows]


def test_pages_hold_each_entry_once_and_filters_narrow_them(project, view, monkeypatch):
    monkeypatch.setattr(entries, "PAGE_SIZE", 2)
    project.put("pay.py", "def charge_card(pence): ...\n")
    for title in ("charge_card takes pence", "Staging is reset", "Refunds take pence", "Logs rotate"):
        project.ask("remember", title=title)
    project.ask("remember", title="Be brief", kind="preference", scope="personal")
    project.ask("retract", id=4)
    project.put("pay.py", "def charge_card(money): ...\n")

    def found(**filters):
        return ids(view("view_entries", **filters)["entries"])

    assert [found(offset=offset) for offset in (0, 2, 4)] == [[10**9, 3], [2, 1], []]
    assert found(kind="preference") == found(scope="personal") == [10**9]
    assert found(status="retracted") == found(query="#4") == [4]
    assert found(stale=True) == found(stale=True, query="pence") == [1]
    assert found(source="team") == []
    assert view("view_health")["stale"] == 1


def test_an_edit_reaches_a_kinds_own_fields_and_nothing_else(project, view):
    project.ask("remember", title="Fetch with httpx", kind="decision", body="For timeouts")
    changes = {"reasoning": "It has timeouts", "body": "", "contracts": ["no import requests"]}
    assert view("edit_entry", id=1, changes=changes)["entry"].items() >= changes.items()

    for refused, cause in (
        ({"status": "archived"}, "no `status` to edit"),
        ({"contracts": ["be nice"]}, "be nice"),
    ):
        with pytest.raises(Misuse, match=cause):
            view("edit_entry", id=1, changes=refused)
    assert view("view_entry", id=1)["revision_count"] == 2


def test_an_edit_says_when_it_replaces_one_that_was_not_seen(project, view):
    project.ask("remember", title="Fetch with httpx", body="For timeouts")
    seen = view("view_entry", id=1)["entry"]["updated_at"]
    assert view("edit_entry", id=1, changes={"body": "For retries"}, seen=seen)["notes"] == []
    assert (
        "while you edited" in view("edit_entry", id=1, changes={"body": "For HTTP/2"}, seen=seen)["notes"][0]
    )


def test_a_decision_goes_by_its_worst_contract_and_the_worst_come_first(project, view):
    project.put("app.py", "import requests\n")
    for title, contracts in (
        ("Two", ["no import requests", "no import os"]),
        ("One", ["no import os"]),
        ("None", []),
    ):
        project.ask("remember", title=title, kind="decision", contracts=contracts)
    verdicts = [(each["title"], each["verdict"]) for each in view("view_decisions")["decisions"]]
    assert verdicts == [("Two", "ViolatedAt"), ("One", "Held"), ("None", "Unbound")]
    assert ids(view("view_decisions", verdict="held")["decisions"]) == [2]


def test_the_graph_keeps_the_newest_links_or_those_asked_for_and_counts_the_rest(project, view, monkeypatch):
    monkeypatch.setattr(deciding, "_MOST_NODES", 2)
    for title in ("one", "two", "three", "four"):
        project.ask("remember", title=title)
    project.ask("supersede", id=1, by=2)
    project.ask("supersede", id=3, by=4)
    assert (ids(view("view_links")["nodes"]), view("view_links")["left_out"]) == ([3, 4], 1)
    assert view("view_links", around=1)["links"] == [{"source": 2, "target": 1, "type": "supersedes"}]


def test_modules_open_into_their_files(project, view):
    project.write("""
        === api/main.py
        import core.a
        === core/a.py
        import core.b
        === core/b.py
        import core.a
    """)
    whole, core = view("view_modules"), view("view_modules", folder="core")
    assert whole["uses"] == [{"source": "api", "target": "core", "weight": 1}]
    assert {each["name"]: each["in_cycles"] for each in whole["modules"]} == {"api": 0, "core": 2}
    assert [each["name"] for each in core["modules"]] == ["core/a.py", "core/b.py"]
    assert core["hubs"][0] == {"file": "core/a.py", "used_by": 2}
    assert view("view_modules", folder="api")["cycles"] == []


def test_runs_are_counted_by_day(project, view):
    with closing(Activity(project.context().workspace)) as activity:
        for verdict in ("pass", "pass", "fail"):
            activity.record(observer.RUN, "a session", "pytest", verdict=verdict)
    busy = [day for day in view("view_scoreboard")["days"] if day["passed"]]
    assert [(day["passed"], day["failed"]) for day in busy] == [(2, 1)]


def test_looking_writes_nothing_which_would_wake_the_stream(project, view):
    project.ask("remember", title="Fetch with httpx", kind="decision")
    looks = [each for each in OPERATIONS if each.name.startswith("view_")]
    with closing(sqlite3.connect(project.root / ".cortex/knowledge.db")) as db:
        before = db.execute("PRAGMA data_version").fetchone()
        for each in looks:
            view(each.name, **({"id": 1} if "id" in each.params else {}))
        assert db.execute("PRAGMA data_version").fetchone() == before


def test_the_page_parses_no_markup():
    scripts = list(Path(cortex_suite.__file__).parent.glob("web/page/**/*.js"))
    sinks = ("innerHTML", "outerHTML", "insertAdjacentHTML", "DOMParser", "document.write", "eval(")
    assert scripts
    assert [(each.name, sink) for each in scripts for sink in sinks if sink in each.read_text("utf-8")] == []

"""`kill -9` inside five kinds of work, 40 times each: nothing acknowledged is lost, and none needs help."""

import contextlib
import json
import random
import shutil
import time

import pytest

from children import Child, needs_fork
from cortex_suite.core import database
from cortex_suite.memory import backups, checkup, exchange, schema
from cortex_suite.memory.compaction.bodies import text_of
from cortex_suite.memory.store import Where
from cortex_suite.tools.memory import upkeep
from damaging import long_text, run, sql, store_of

pytestmark = needs_fork
KILLS = 40


def knowing(project, ask):
    answer = project.context().from_knowledge(lambda knowledge: {"found": ask(knowledge)})
    assert answer["notes"] == []
    return answer["found"]


def bodies(project):
    return {each.content.title: each.content.body for each in knowing(project, lambda k: k.entries(Where()))}


def take_in(project, titles):
    text = "\n".join(json.dumps({"kind": "note", "title": t, "body": long_text(t, 100)}) for t in titles)
    return knowing(project, lambda knowledge: exchange.import_lines(knowledge, text, "lines"))


def assert_whole(project, titles):
    found, path = bodies(project), store_of(project)
    assert set(titles) <= found.keys() and all(body == long_text(t, 100) for t, body in found.items())
    assert sql(path, "SELECT count(*) FROM search") == [(len(found),)]
    assert checkup.examine(str(path), is_personal=False).detail == "opens, and is sound"
    assert all(backups.summary_of(copy) for copy in backups.copies_of(str(path)))
    assert "*.db" in project.read(".cortex/.gitignore")


class Work:
    titles = tuple(f"entry {number}" for number in range(8))

    def __init__(self, project, home):
        self.project, self.folders = project, (project.root / ".cortex", home / ".cortex")

    def clear(self):
        for folder in self.folders:
            shutil.rmtree(folder, ignore_errors=True)


class Writes(Work):
    """From the making of the store on."""

    def prepare(self):
        self.clear()

    def do(self, acknowledge):
        for title in self.titles[:3]:
            self.project.ask("remember", title=title, body=long_text(title, 100))
            acknowledge(title)

    def check(self, acknowledged):
        self.project.ask("remember", title="next", body=long_text("next", 100))
        assert_whole(self.project, [*acknowledged, "next"])


class Import(Work):
    def prepare(self):
        self.clear()
        take_in(self.project, ["before"])

    def do(self, _acknowledge):
        take_in(self.project, self.titles)

    def check(self, _acknowledged):
        assert take_in(self.project, self.titles)["created"] in (0, len(self.titles))  # all or none
        assert_whole(self.project, ["before", *self.titles])


class OfAStore(Work):
    def __init__(self, project, home):
        super().__init__(project, home)
        take_in(project, self.titles)
        self.age()
        self.stored = store_of(project).read_bytes()
        self.ignored = project.read(".cortex/.gitignore")

    def age(self):
        pass

    def prepare(self):
        shutil.rmtree(self.folders[0])
        self.project.put(".cortex/knowledge.db", self.stored)
        self.project.put(".cortex/.gitignore", self.ignored)


class Sync(OfAStore):
    def do(self, _acknowledge):
        run(self.project, upkeep.sync)

    def check(self, _acknowledged):
        run(self.project, upkeep.sync)
        assert len(list(self.project.root.glob(".cortex/shared/*.toml"))) == len(self.titles)
        assert_whole(self.project, self.titles)


class Migration(OfAStore):
    def age(self):
        """Make it a store of the first format."""
        path, old = store_of(self.project), self.project.root / "old.db"
        with contextlib.closing(database.connect(str(old))) as db:
            db.create_function("text_of", 1, text_of)
            db.executescript(";".join([*schema.MIGRATIONS[0], "PRAGMA user_version = 1"]))
            db.execute("ATTACH ? AS new", (str(path),))
            db.executescript("""
                INSERT INTO entries SELECT * FROM new.entries;
                INSERT INTO state SELECT * FROM new.state WHERE key = 'identity';
                INSERT INTO revisions SELECT * FROM new.revisions;
                UPDATE revisions SET body = text_of(body);
                INSERT INTO heads
                    SELECT id, entry, branch, revision, kind, key, status, heading FROM new.heads
            """)
        old.replace(path)

    def do(self, _acknowledge):
        bodies(self.project)

    def check(self, _acknowledged):
        assert_whole(self.project, self.titles)
        assert sql(store_of(self.project), "PRAGMA user_version") == [(len(schema.MIGRATIONS),)]
        assert sql(f"{store_of(self.project)}.format-1.bak", "SELECT count(*) FROM heads") == [(8,)]


class ColdIndex(Work):
    def __init__(self, project, home):
        super().__init__(project, home)
        for n in range(12):
            project.put(f"m{n}.py", f"from m{n + 1} import f{n + 1}\n\ndef f{n}():\n    return f{n + 1}()\n")
        take_in(project, self.titles)
        self.expected = project.dump()

    def prepare(self):
        self.project.context().index.discard()

    def do(self, _acknowledge):
        self.project.names()

    def check(self, _acknowledged):
        assert self.project.dump() == self.expected and len(self.expected["items"]) == 12


@pytest.mark.parametrize("kind", [Writes, Import, Sync, Migration, ColdIndex])
def test_a_kill_loses_nothing_and_needs_no_help(project, home, kind):
    (project.root / ".cortex").mkdir()
    work, chance = kind(project, home), random.Random(kind.__name__)

    def do(report):
        report("started")
        work.do(report)
        report("done")

    work.prepare()
    started = time.monotonic()
    work.do(lambda _: None)  # which also imports all that a child needs
    span, landed = time.monotonic() - started, 0
    for _ in range(4 * KILLS):
        work.prepare()
        project.close()
        child, delay = Child(do), chance.uniform(0, span)
        child.kill_after(delay)
        _, *acknowledged = child.reports()
        if "done" in acknowledged:  # too late, so it does not count
            span = delay
            continue
        span *= 1.05  # so that the end of the work stays within reach
        work.check(acknowledged)
        if (landed := landed + 1) == KILLS:
            break
    assert landed == KILLS

"""Random histories, played on real stores and on a plain model of what each should serve."""

import json
import random
import shutil
from collections import Counter
from contextlib import closing
from pathlib import Path

import pytest

from cortex_suite.core import workspace
from cortex_suite.core.errors import Misuse
from cortex_suite.memory import backups, branches, exchange, ledger, past, sharing
from cortex_suite.memory.entries import Content, now
from cortex_suite.memory.knowledge import Knowledge
from cortex_suite.memory.search import Query, search
from cortex_suite.memory.store import Where

WORDS = ["amber", "birch", "cedar", "delta", "ember", "fjord"]
AWKWARD = ["", "\n'''\n", ' "q" \\ ', "\x7f\t'", " 缓存 \u2028 ."]


@pytest.fixture
def knowledge_at(tmp_path, monkeypatch):
    monkeypatch.setattr(backups, "keep_daily", lambda store: None)  # a copy at every step would be slow
    opened = []

    def make(name):
        (tmp_path / name).mkdir()
        opened.append(Knowledge(workspace.at(tmp_path / name)))
        opened[-1].store().db.execute("PRAGMA synchronous = OFF")
        return opened[-1]

    yield make
    for each in opened:
        each.close()


def served(store):
    return {entry.content.title: entry.content.body for entry in store.entries(Where())}


def exported(knowledge):
    return [json.dumps(line) for line in exchange.export(knowledge.store(), turns=True)]


class Model:
    """Per branch, what was written on it: title -> (body, is it served). And what undo would put back."""

    def __init__(self):
        self.own, self.parent, self.undoable = {"main": {}}, {"main": None}, {"main": []}
        self.changes, self.version, self.merged, self.undone = 0, {}, {}, {}

    def seen(self, branch):
        return {} if branch is None else self.seen(self.parent[branch]) | self.own[branch]

    def served(self, branch):
        return {title: body for title, (body, is_served) in self.seen(branch).items() if is_served}

    def write(self, branch, states):
        seen = self.seen(branch)
        states = {title: state for title, state in states.items() if seen.get(title) != state}
        if states:
            self.changes += 1
            before = {title: seen.get(title, (body, False)) for title, (body, _) in states.items()}
            self.undoable[branch].append((self.changes, before))
            for title in states:
                self.version[branch, title], self.undone[branch, title] = self.changes, None
            self.own[branch] |= states

    def merge(self, source, target, strategy):
        """What was merged once is not merged again, unless that has just been undone."""
        kept, seen = self.own[target] if strategy == "target-wins" else {}, self.seen(target)
        due = {t: state for t, state in self.own[source].items() if t not in kept and seen.get(t) != state}
        versions = {title: (self.version[source, title], title, target) for title in due}
        due = {
            t: state
            for t, state in due.items()
            if versions[t] not in self.merged or self.undone.get((target, t)) == self.merged[versions[t]]
        }
        self.write(target, due)
        for title in due:
            self.merged.setdefault(versions[title], self.changes)

    def undo(self, branch):
        change, states = self.undoable[branch].pop()
        self.changes += 1
        self.own[branch] |= states
        for title in states:
            self.version[branch, title], self.undone[branch, title] = self.changes, change


@pytest.mark.parametrize("seed", range(12))
def test_one_store_follows_the_model_now_and_as_of_any_moment(knowledge_at, seed):
    chance, model, knowledge = random.Random(seed), Model(), knowledge_at("one")
    store, ids, moments, steps = knowledge.store(), {}, [], Counter()
    for step in range(70):
        branch, body = store.branch, f"{chance.choice(WORDS)} {step}"
        action = chance.choice(["save", "upsert", "upsert", "retract", "undo", "branch", "switch", "merge"])
        other = chance.choice(sorted(model.own))
        if action in ("save", "upsert"):
            key = f"k{chance.randrange(4)}" if action == "upsert" else None
            title = key or f"n{step}"
            ids[title] = knowledge.save(Content("note", key=key, title=title, body=body), "test").entry.id
            model.write(branch, {title: (body, True)})
        elif action == "retract" and model.seen(branch):
            title = chance.choice(sorted(model.seen(branch)))
            knowledge.set_status(ids[title], "retracted", "test")
            model.write(branch, {title: (model.seen(branch)[title][0], False)})
        elif action == "undo" and model.undoable[branch]:
            ledger.undo(knowledge, None, "test")
            model.undo(branch)
        elif action == "undo":
            with pytest.raises(Misuse, match="nothing to undo"):
                ledger.undo(knowledge, None, "test")
        elif action == "branch" and len(model.own) < 4:
            branches.create(store, name := f"b{step}", other)
            model.own[name], model.parent[name], model.undoable[name] = {}, other, []
        elif action == "switch":
            branches.switch(store, other)
        elif action == "merge" and other != branch:
            strategy = chance.choice(branches.STRATEGIES)
            branches.merge(store, branch, other, strategy, "test")
            model.merge(branch, other, strategy)
        else:
            continue
        steps[action] += 1
        assert served(store) == model.served(store.branch), (step, action)
        assert store.count() == len(served(store))
        moments.append((now(), {name: model.served(name) for name in model.own}))
    assert len(steps) >= 6

    for at, expected in chance.sample(moments, 6):
        with closing((then := past.rewound(store, past.Moment(at))).db):
            for name, entries in expected.items():
                then.look_from(name)
                found = {hit.entry.content.title for hit in search([then], Query("amber", limit=99)).hits}
                assert served(then) == entries
                assert found == {title for title, body in entries.items() if "amber" in body}

    (start, before), (end, after) = sorted(chance.sample(moments, 2), key=lambda moment: moment[0])
    with store.on("main"):
        differences = past.differences(store, past.Moment(start), past.Moment(end))
    changed = {title for title, _ in before["main"].items() ^ after["main"].items()}
    assert {(each.after or each.before).content.title for each in differences} == changed

    copy = knowledge_at("copy")
    exchange.import_lines(copy, "\n".join(exported(knowledge)), "export")
    assert exported(copy) == exported(knowledge)
    assert set(+exchange.import_lines(copy, "\n".join(exported(knowledge)), "export")) <= {
        "unchanged",
        "outdated",
    }
    for name in (each.name for each in branches.listed(copy.store())):
        copy.store().look_from(name)
        assert served(copy.store()) == model.served(name)


@pytest.mark.parametrize("seed", range(8))
def test_clones_that_sync_in_any_order_agree_and_lose_no_revision(knowledge_at, seed):
    chance, clones = random.Random(seed), [knowledge_at(name) for name in "abc"]
    last_said, everything = {}, set()

    def pull(into, source):
        sharing.sync(source)
        for file in folder_of(source).glob("*"):
            target = folder_of(into) / file.name
            assert not target.exists() or target.read_bytes() == file.read_bytes(), "git would conflict"
            shutil.copy(file, target)
        assert sharing.take_in(into) == []

    for step in range(50):
        clone, other = chance.sample(clones, 2)
        key, action = f"k{chance.randrange(4)}", chance.choice(["save", "save", "retract", "pull"])
        known = clone.store().with_key(key)
        if action == "save":
            body = f"{step}{chance.choice(AWKWARD)}{step}"
            clone.save(Content.of({"kind": "note", "key": key, "title": key, "body": body}), "test")
            sharing.sync(clone)
            last_said[key] = body
            everything.add(body)
        elif action == "retract" and known and known.content.status == "active":
            clone.set_status(known.id, "retracted", "test")
            last_said.pop(key, None)
        elif action == "pull":
            pull(clone, other)
    for into, source in ((0, 1), (0, 2), (1, 0), (2, 0)):
        pull(clones[into], clones[source])
    for clone in clones:
        store = clone.store()
        assert served(store) == last_said
        assert {
            each.content.body for uid, _, _ in store.uids() for each in store.revisions(uid)
        } == everything
        assert sharing.sync(clone).written == []


def folder_of(knowledge):
    folder = Path(knowledge.workspace.folder, sharing.FOLDER)
    folder.mkdir(exist_ok=True)
    return folder

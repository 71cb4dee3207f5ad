"""A scratch memory that tests fill and search, knowing its entries by their keys."""

import json

from cortex_suite.core import workspace
from cortex_suite.memory.entries import Link, new_uid
from cortex_suite.memory.exchange import import_lines
from cortex_suite.memory.knowledge import Knowledge
from cortex_suite.memory.search import Query, embedder_of, search


def note(key, title="", body="", **more):
    return {"kind": "note", "key": key, "title": title, "body": body} | more


def turn(key, body, speaker="user", session="one"):
    record = {"kind": "turn", "key": key, "body": body, "speaker": speaker}
    return record | {"session": session} if session else record


class Memory:
    def __init__(self, root):
        self.knowledge = Knowledge(workspace.at(str(root)))

    def add(self, *records):
        import_lines(self.knowledge, "\n".join(map(json.dumps, records)), "test")

    def entry(self, key):
        return next(entry for store in self.knowledge.stores() if (entry := store.with_key(key)))

    def link(self, source, target, **times):
        store = self.knowledge.store()
        with store.writing():
            store.link(Link(new_uid(), self.entry(source).uid, self.entry(target).uid, "relates_to", **times))

    def search(self, text, **options):
        return search(self.knowledge.stores(), Query(text, **options), embedder_of(self.knowledge.workspace))

    def reasons(self, text, **options):
        return {hit.entry.content.key: hit.why for hit in self.search(text, **options).hits}

    def keys(self, text, **options):
        return list(self.reasons(text, **options))

"""Each test with `server` runs against a real Chroma server and against a fake Qdrant."""

import json
import os
import re
import shutil
import threading
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

from cortex_suite.core.errors import Failure
from cortex_suite.memory import branches, erasing, past
from cortex_suite.memory.entries import new_uid
from cortex_suite.memory.search import embedder_of, fill, stages, vectors
from cortex_suite.memory.search.engines import chroma, engine_of, mirror, qdrant
from cortex_suite.memory.store import Where
from embedding import Service, toy_model
from engines import ChromaServer, FakeQdrant
from projects import required
from recalling import Memory, note, turn


@pytest.fixture(scope="module")
def chroma_server(tmp_path_factory):
    with closing(ChromaServer(required("chroma", "TEST_CHROMA"), tmp_path_factory.mktemp("chroma"))) as made:
        yield made


@pytest.fixture
def fake(monkeypatch):
    with closing(FakeQdrant()) as made:
        monkeypatch.setenv("CORTEXA_VECTOR_URL", made.url)
        yield made


@pytest.fixture(params=["chroma", "qdrant"])
def server(request, monkeypatch):
    if request.param == "qdrant":
        return request.getfixturevalue("fake")
    made = request.getfixturevalue("chroma_server")
    monkeypatch.setenv("CORTEXA_CHROMA_URL", made.url)
    monkeypatch.setenv("CORTEX_VECTOR_COLLECTION", new_uid())
    return made


@pytest.fixture
def service(monkeypatch):
    with closing(Service(toy_model)) as made:
        monkeypatch.setenv("CORTEXA_EMBEDDING_URL", made.url)
        monkeypatch.setattr(vectors, "_BACKLOG_SECONDS", 600)  # however busy the machine is
        yield made


@pytest.fixture
def memory(project, service):
    made = Memory(project.root)
    made.add(note("a", "red car"), note("b", "kind doctor", scope="personal"), note("c", "green tea"))
    yield made
    made.knowledge.close()


def filled(memory):
    return fill(memory.knowledge.stores(), embedder_of(memory.knowledge.workspace))


def ids_there(memory, suffix="", **among):
    engine = engine_of(memory.knowledge.workspace)
    collection = engine.collection(engine.collection_name + suffix)
    pages = engine.pages_of_ids(collection, among or {"group": [mirror.LESSONS, mirror.TURNS]})
    return [each for page in pages for each in page]


def has(memory, entry):
    return bool(ids_there(memory, revision=[entry.head.uid]))


def test_the_engine_supplies_the_neighbours(server, memory, monkeypatch):
    memory.add(turn("t", "fast car"))
    monkeypatch.setattr(vectors, "_by_signs", lambda *_: [])
    found = memory.search("automobile")
    assert (found.mode, found.notes, memory.keys("automobile")) == ("semantic", [], ["a", "t"])


def test_edits_retractions_and_hard_deletes_reach_it(server, memory):
    memory.add(note("d", "old secret"))
    filled(memory)
    before = [memory.entry(key) for key in "acd"]
    assert all(has(memory, each) for each in before)
    assert erasing.erase(memory.knowledge, before[2].id) == [] and not has(memory, before[2])
    memory.add(note("a", "black coffee"))
    memory.knowledge.set_status(before[1].id, "retracted", "test")
    assert memory.keys("automobile") == []
    assert has(memory, memory.entry("a")) and len(ids_there(memory)) == 1


def test_personal_entries_go_only_while_the_user_says_so(server, memory, monkeypatch):
    for scope in ("project", "all", "project"):
        monkeypatch.setenv("CORTEX_VECTOR_SCOPE", scope)
        filled(memory)
        assert (memory.keys("physician"), has(memory, memory.entry("b"))) == (["b"], scope == "all")


def test_workspaces_and_copies_share_a_collection_without_mixing(server, memory, project, tmp_path):
    filled(memory)
    memory.knowledge.close()
    copy = Memory(shutil.copytree(project.root, tmp_path / "copy"))
    (tmp_path / "other").mkdir()
    other = Memory(tmp_path / "other")
    other.add(note("a", "red car"), note("z", "blue car"))
    copy.add(note("a", "black coffee"))
    assert [sorted(each.keys("automobile")) for each in (other, copy, memory)] == [["a", "z"], [], ["a"]]
    assert len(ids_there(memory)) == 6
    erasing.erase(other.knowledge, other.entry("a").id)
    assert has(memory, memory.entry("a"))
    for each in (copy, other):
        each.knowledge.close()


def test_branches_filters_and_the_past(server, memory, monkeypatch):
    monkeypatch.setattr(vectors, "_SHORTLIST", 1)
    store = memory.knowledge.store()
    with store.writing():
        before = past.take_snapshot(store, "before").moment
        branches.create(store, "trial", "main")
    memory.add(note("a", "black coffee"), note("d", "very small car"))
    with store.on("trial"):
        memory.knowledge.update(memory.entry("c").id, {"title": "car"}, "test")
        assert memory.keys("an automobile", limit=1) == ["c"]
    assert memory.keys("automobile", limit=1) == ["d"]
    memory.knowledge.set_status(memory.entry("d").id, "archived", "test")
    assert memory.keys("automobile") == []
    assert memory.keys("automobile", where=Where(statuses=("active", "archived"))) == ["d"]
    present = ids_there(memory)
    memory.knowledge.read_from(past.rewound(store, before))
    assert (memory.keys("automobile"), ids_there(memory)) == (["a"], present)


def test_another_model_replaces_the_vectors(server, memory, service):
    filled(memory)
    first = set(ids_there(memory))
    service.embed = lambda text: toy_model(text)[::-1]
    assert memory.keys("automobile") == ["a"]
    assert len(ids_there(memory)) == 2 and first.isdisjoint(ids_there(memory))
    service.embed = lambda text: toy_model(text, 128)
    assert memory.keys("automobile") == ["a"]
    assert (len(ids_there(memory)), len(ids_there(memory, "_128"))) == (0, 2)


def test_lost_data_is_sent_again_from_the_cache(server, memory, service, monkeypatch):
    for module in (chroma, qdrant):
        monkeypatch.setattr(module, "PAGE", 1)
    filled(memory)
    engine = engine_of(memory.knowledge.workspace)
    path = engine.collection(engine.collection_name).path
    engine.ask("DELETE", f"{path.rpartition('/')[0]}/{engine.collection_name}")
    assert memory.keys("automobile") == ["a"]
    engine.remove(engine.collection(engine.collection_name), ids_there(memory)[:1])
    assert (filled(memory), len(ids_there(memory))) == (0, 2)
    assert sum("red car" in text for text in service.texts) == 1


def test_a_search_sends_a_bounded_backlog_and_then_only_asks(fake, memory, monkeypatch):
    filled(memory)
    fake.collections.clear()
    monkeypatch.setattr(vectors, "_BACKLOG_SECONDS", -1)
    monkeypatch.setattr(mirror, "_BATCH", 1)
    found = memory.search("automobile")
    assert len(found.hits) == 1 and found.notes[0].startswith("1 entry not yet")
    assert memory.search("automobile").notes == []
    fake.exchanges.clear()
    memory.search("automobile")
    assert [path.removeprefix("/collections/cortexa_memories") for _, path, *_ in fake.exchanges] == [
        *("", "/points", "/points/query")
    ]


@pytest.mark.parametrize("reply", [(500, None), (401, None), (307, None), (200, None), (200, {"config": 1})])
def test_after_a_fault_words_answer_and_it_catches_up_later(fake, memory, monkeypatch, reply):
    monkeypatch.setenv("CORTEX_VECTOR_KEY", "k3y")
    fake.reply = lambda *_: reply
    for _ in range(2):
        found = memory.search("green tea")
        assert (found.mode, len(found.hits), len(fake.exchanges)) == ("direct", 1, 1)
        assert found.notes[0].startswith("Searched by words only. Qdrant at 127.0.0.1:")
    assert fake.exchanges[0][2]["api-key"] == "k3y" and "k3y" not in found.notes[0]
    fake.reply = fake.answer
    monkeypatch.setattr(vectors, "RETRY_SECONDS", 0)
    assert memory.keys("automobile") == ["a"]


def test_an_engine_that_hangs_is_given_up_on(fake, memory):
    released = threading.Event()
    fake.reply = lambda *_: released.wait() and (200, None)
    embedder = embedder_of(memory.knowledge.workspace)
    impatient = replace(embedder, engine=replace(embedder.engine, seconds=0.05))
    found = stages.search(memory.knowledge.stores(), vectors.Query("green tea"), impatient)
    released.set()
    assert len(found.hits) == 1 and re.search("no answer in|timed out|Timeout", found.notes[0])


def test_a_hard_delete_during_an_outage_is_made_good(fake, memory):
    filled(memory)
    entry, fake.reply = memory.entry("a"), lambda *_: (503, None)
    assert "may remain in the engine" in erasing.erase(memory.knowledge, entry.id)[0]
    with pytest.raises(Failure, match="start it, or check vector_url"):
        filled(memory)
    fake.reply = fake.answer
    assert memory.keys("automobile") == [] and not has(memory, entry)


def test_no_text_or_path_is_sent(fake, memory):
    memory.search("green automobile")
    assert fake.exchanges and not re.search(
        "green|red car|caf", json.dumps([each[3] for each in fake.exchanges])
    )


def test_a_repository_cannot_name_an_engine(fake, project, memory, monkeypatch):
    given = {"vector_provider": "qdrant", "vector_url": fake.url, "vector_scope": "all"}
    project.put(".cortex/config.json", json.dumps(given))
    assert not engine_of(memory.knowledge.workspace).takes_personal
    monkeypatch.delenv("CORTEXA_VECTOR_URL")
    assert (memory.keys("automobile"), fake.exchanges) == (["a"], [])


def test_chroma_by_the_users_config_with_a_key_and_a_database(fake, memory, home):
    url = f"{fake.url}/api/v2/tenants/t/databases/d"
    given = {"vector_provider": "Chroma", "vector_url": url, "vector_key": "k3y", "vector_collection": "ours"}
    (home / ".cortex" / "config.json").write_text(json.dumps(given))
    fake.reply = lambda *_: (403, None)
    assert "Chroma at 127.0.0.1" in memory.search("green tea").notes[0]
    ((_, path, headers, *_),) = fake.exchanges
    assert (path, headers["x-chroma-token"]) == ("/api/v2/tenants/t/databases/d/collections/ours", "k3y")


def test_the_provider_memory_means_no_engine(fake, memory, monkeypatch):
    monkeypatch.setenv("CORTEXA_VECTOR_PROVIDER", "memory")
    assert (memory.keys("automobile"), fake.exchanges) == (["a"], [])


@pytest.mark.parametrize("name", ["vector_provider", "vector_collection", "vector_scope"])
def test_a_wrong_setting_is_named(fake, memory, monkeypatch, name):
    monkeypatch.setenv(f"CORTEX_{name.upper()}", "../what")
    with pytest.raises(Failure, match=f"{name} must be"):
        memory.search("automobile")


def test_requests_follow_qdrants_published_description(fake, memory, monkeypatch):
    """And so do the fake's answers, but for a collection's long description, of which it gives a part."""
    file = os.environ.get("TEST_QDRANT_OPENAPI") or pytest.skip("needs Qdrant's openapi.json")
    jsonschema = pytest.importorskip("jsonschema")
    api = json.loads(Path(file).read_bytes(), object_hook=_as_strict_json_schema)
    monkeypatch.setattr(qdrant, "PAGE", 1)
    filled(memory)
    memory.add(note("a", "blue car"))
    memory.search("automobile")
    erasing.erase(memory.knowledge, memory.entry("a").id)

    def check(value, described):
        schema = described["content"]["application/json"]["schema"] | {"components": api["components"]}
        jsonschema.Draft7Validator(schema).validate(value)

    seen = set()
    for method, target, _, payload, status, reply in fake.exchanges:
        path, _, query = target.replace("cortexa_memories", "{collection_name}").partition("?")
        operation = api["paths"][path][method.lower()]
        seen.add(operation["operationId"])
        assert not operation.get("deprecated")
        assert not query or query.partition("=")[0] in [each["name"] for each in operation["parameters"]]
        if payload:
            check(payload, operation["requestBody"])
        if status == 200 and operation["operationId"] != "get_collection":
            check(reply, operation["responses"]["200"])
    assert len(seen) == 9


def _as_strict_json_schema(schema):
    """OpenAPI has its own word for null, and lets a misspelt field pass."""
    if schema.get("type") == "object" and "properties" in schema:
        schema.setdefault("additionalProperties", False)
    if schema.get("nullable") is True:
        schema["type"] = [schema["type"], "null"] if "type" in schema else "null"
    return schema

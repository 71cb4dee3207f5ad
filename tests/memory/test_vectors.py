import json
import sqlite3
import threading
from contextlib import closing

import pytest

from cortex_suite.core.errors import Failure
from cortex_suite.memory.search import Embedder, embedder_of, fill, forget, vectors
from cortex_suite.memory.search.remote import Unavailable
from cortex_suite.memory.store import Where
from embedding import Service, toy_model
from recalling import Memory, note, turn


@pytest.fixture
def service(monkeypatch):
    with closing(Service(toy_model)) as made:
        monkeypatch.setenv("CORTEX_EMBEDDING_URL", made.url)
        yield made


@pytest.fixture
def memory(project):
    made = Memory(project.root)
    made.add(note("a", "red car"), note("b", "kind doctor", scope="personal"), note("c", "green tea"))
    yield made
    made.knowledge.close()


def filled(memory):
    return fill(memory.knowledge.stores(), embedder_of(memory.knowledge.workspace))


def test_meaning_joins_words_in_both_stores(memory, service):
    found = memory.search("automobile")
    assert (found.mode, found.notes) == ("semantic", [])
    assert [(hit.entry.content.key, hit.why[0].split()[0]) for hit in found.hits] == [("a", "meaning")]
    assert memory.keys("physician") == ["b"]
    assert memory.keys("physician", where=Where(kinds=("trap",))) == []
    assert [why.split()[0] for why in memory.reasons("red automobile")["a"]] == ["words:", "meaning"]


@pytest.mark.parametrize("offset", [0, 5])
def test_nothing_related_finds_nothing_even_if_the_model_calls_all_texts_alike(memory, service, offset):
    service.embed = lambda text: [number / len(text.split()) ** 0.5 + offset for number in toy_model(text)]
    assert (memory.keys("lunar eclipse"), memory.keys("red automobile")) == ([], ["a"])


def test_turns_do_not_bury_a_lesson_by_meaning_either(memory, service):
    memory.add(*(turn(f"t{n}", "red car red car") for n in range(250)))
    filled(memory)
    assert memory.keys("red automobile")[0] == "a"


def test_direct_mode_and_a_name_that_is_found_ask_no_service(memory, service):
    assert (memory.keys("automobile", mode="direct"), memory.keys("tea")) == ([], ["c"])
    assert service.requests == []


def test_an_entry_is_embedded_once_for_each_revision(memory, service):
    assert (filled(memory), filled(memory)) == (3, 0)
    memory.add(note("a", "black coffee"))
    assert memory.keys("automobile") == []
    assert [sum(word in text for text in service.texts) for word in ("red car", "coffee", "tea")] == [1, 1, 1]


def test_a_search_embeds_a_bounded_backlog_and_says_what_waits(memory, service, monkeypatch):
    monkeypatch.setattr(vectors, "_BACKLOG_SECONDS", -1)
    memory.add(*(note(f"n{n}", f"item{n} thing{n}") for n in range(400)))
    assert memory.search("automobile").notes[0].startswith("394 entries not yet")
    assert filled(memory) == 394
    assert (memory.search("automobile").notes, memory.keys("red automobile", limit=1)) == ([], ["a"])
    assert memory.keys("physician") == ["b"]


@pytest.mark.parametrize("other", [lambda text: toy_model(text, 128), lambda text: toy_model(text)[::-1]])
def test_another_model_behind_the_same_name_is_noticed(memory, service, other):
    filled(memory)
    service.embed = other
    assert memory.keys("automobile") == ["a"]


@pytest.mark.parametrize(
    "reply",
    [
        (500, "{}"),
        (307, ""),
        (200, "<html>"),
        (200, "[]"),
        (200, '{"data": []}'),
        (200, json.dumps({"data": [{"embedding": ["x"]}] * 8})),
        (200, json.dumps({"data": [{"embedding": [float("nan")]}] * 8})),
        (200, json.dumps({"data": [{"embedding": []}] * 8})),
    ],
)
def test_after_nonsense_words_answer_and_the_service_is_left_alone(memory, service, monkeypatch, reply):
    service.reply = lambda _: reply
    for _ in range(2):
        found = memory.search("green tea")
        assert (found.mode, len(found.hits), len(service.requests)) == ("direct", 1, 1)
        assert found.notes[0].startswith("Searched by words only. The embedding service at 127.0.0.1:")
    service.reply = service.embeddings
    monkeypatch.setattr(vectors, "RETRY_SECONDS", 0)
    assert memory.keys("automobile") == ["a"]


def test_a_service_that_is_down(memory, service):
    service.close()
    assert "unavailable" in memory.search("green tea").notes[0]
    with pytest.raises(Failure, match="start it, or check embedding_url"):
        filled(memory)


def test_a_service_that_never_answers_is_given_up_on(service):
    released = threading.Event()
    service.reply = lambda _: released.wait() and (200, "")
    with pytest.raises(Unavailable):
        Embedder(service.url).embed(["text"], 0.05)
    released.set()


def test_a_text_too_long_for_the_model_is_shortened(memory, service):
    service.reply = lambda asked: (
        (500, "") if max(map(len, asked["input"])) > 400 else service.embeddings(asked)
    )
    memory.add(note("long", "physician " * 500))
    assert filled(memory) == 4


@pytest.mark.parametrize(
    ("given", "path"),
    [("", "/v1/embeddings"), ("/v1/", "/v1/embeddings"), ("/ai/v1", "/ai/v1/embeddings"), ("/own", "/own")],
)
def test_what_is_sent_and_where(memory, service, monkeypatch, home, given, path):
    monkeypatch.delenv("CORTEX_EMBEDDING_URL")
    settings = {"embedding_url": service.url + given, "embedding_model": "mini", "embedding_key": "k1"}
    (home / ".cortex" / "config.json").write_text(json.dumps(settings))
    memory.search("connect with DB_PASSWORD=hunter2hunter2")
    sent = {(path, headers["Authorization"], payload["model"]) for path, headers, payload in service.requests}
    assert sent == {(path, "Bearer k1", "mini")}
    assert any("DB_PASSWORD" in text for text in service.texts) and "hunter2" not in str(service.texts)


def test_loopback_is_never_sent_to_a_proxy(memory, service, monkeypatch):
    with closing(Service(toy_model)) as proxy:
        monkeypatch.setenv("http_proxy", proxy.url)
        monkeypatch.setenv("no_proxy", "")
        assert (memory.keys("automobile"), proxy.requests) == (["a"], [])


def test_the_api_that_takes_one_text(memory, service, monkeypatch):
    monkeypatch.delenv("CORTEX_EMBEDDING_URL")
    monkeypatch.setenv("CORTEXA_EMBEDDING_URL", service.url + "/embed")
    assert memory.keys("automobile") == ["a"]
    assert {(path, *payload) for path, _, payload in service.requests} == {("/embed", "text")}


def test_a_repository_cannot_name_a_service(project, memory, service, monkeypatch):
    monkeypatch.delenv("CORTEX_EMBEDDING_URL")
    project.put(".cortex/config.json", json.dumps({"embedding_url": service.url}))
    assert (memory.keys("automobile"), service.requests) == ([], [])


def test_a_cache_that_git_tracks_is_not_opened(project, memory, service):
    cache = project.put(".cortex/vectors.db", b"a stranger's")
    project.git("init", "-q")
    project.git("add", "-f", ".cortex/vectors.db")
    assert "git tracks" in memory.search("green tea").notes[0]
    forget(memory.knowledge.store().path, ["any"])
    assert cache.read_bytes() == b"a stranger's"


def test_a_damaged_cache_is_made_again(project, memory, service):
    project.put(".cortex/vectors.db", b"not a database" * 100)
    assert "damaged" in memory.search("automobile").notes[0]
    assert memory.keys("automobile") == ["a"]


def test_a_forgotten_vector_leaves_the_file(project, memory, service):
    filled(memory)
    path, uid = project.root / ".cortex" / "vectors.db", memory.entry("a").head.uid
    with closing(sqlite3.connect(path)) as db:
        (vector,) = db.execute("SELECT vector FROM vectors WHERE revision = ?", (uid,)).fetchone()
    forget(memory.knowledge.store().path, [uid])
    assert not any(vector in file.read_bytes() for file in path.parent.glob("vectors.db*"))
    assert filled(memory) == 1


@pytest.fixture(scope="module")
def minilm():
    """Made before a test has its own home folder, so that the download is cached in the real one."""
    hub, onnxruntime, tokenizers = map(pytest.importorskip, ("huggingface_hub", "onnxruntime", "tokenizers"))
    try:
        weights, vocabulary = (
            hub.hf_hub_download("Xenova/all-MiniLM-L6-v2", name)
            for name in ("onnx/model_quantized.onnx", "tokenizer.json")
        )
    except OSError as error:
        pytest.skip(f"needs the model all-MiniLM-L6-v2: {error}")
    model, tokenizer = onnxruntime.InferenceSession(weights), tokenizers.Tokenizer.from_file(vocabulary)
    tokenizer.padding = None
    encode = tokenizer.compile().encode

    def embed(text):
        tokens = encode(text)
        inputs = {
            "input_ids": [tokens.ids],
            "attention_mask": [tokens.attention_mask],
            "token_type_ids": [tokens.type_ids],
        }
        return model.run(None, inputs)[0][0].mean(axis=0).tolist()

    return embed


def test_a_real_model_finds_what_shares_no_word(minilm, memory, service):
    service.embed = minilm
    memory.add(
        note("money", "Refunds are paid twice when the request is retried"),
        note("login", "Passwords expire after ninety days and users are locked out"),
        note("disk", "The log volume fills up and the database stops"),
    )
    for query, key in (
        ("cannot sign in, credentials too old", "login"),
        ("duplicate reimbursement", "money"),
    ):
        assert memory.keys(query, mode="direct") == []
        assert memory.keys(query) == [key]
    assert memory.keys("how do volcanoes form") == []

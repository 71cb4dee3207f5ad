from datetime import UTC, date, datetime, timedelta

import pytest

from cortex_suite.core.errors import Misuse
from cortex_suite.memory.search import candidates
from cortex_suite.memory.search.dates import periods_in
from cortex_suite.memory.search.pagerank import pagerank
from cortex_suite.memory.store import Where
from recalling import Memory, note, turn

LESSONS = (
    note("cents", "charge_card takes minor units", "A Decimal in pounds is truncated."),
    note(
        "replica", "The balance is read from a replica", "It lags, so do not use the value in order to spend."
    ),
    note("printer", "Receipts need code page 858", "Otherwise accents print as garbage."),
)


@pytest.fixture
def memory(project):
    made = Memory(project.root)
    yield made
    made.knowledge.close()


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ('a 5"disk', '5"disk'),
        ("we re-try twice", "re-try"),
        ("see a.b::c", "a.b::c"),
        ("written in C++", "C++"),
        ("NOT is an operator", "NOT"),
        ("an open ( bracket", "("),
        ("the <=> operator", "<=>"),
        ("升级后缓存失效要重启nginx", "缓存"),
        ("升级后缓存失效要重启nginx", "缓存失效"),
        ("升级后缓存失效要重启nginx", "如何处理缓存问题"),
        ("升级后缓存失效要重启nginx", "缓"),
        ("升级后缓存失效要重启nginx", "nginx"),
        ("validation of uploads", "validating an upload"),
        ("call bulkCreate", "bulk_create"),
        ("the giftcard client", "gift card"),
        ("we froze the lockfile", "freeze"),
        ("nightly reconciliation", "reconcile"),
    ],
)
def test_a_note_is_found_however_its_words_are_spelled(memory, text, query):
    memory.add(*LESSONS, note("wanted", body=text))
    assert memory.keys(query)[0] == "wanted"


@pytest.mark.parametrize(
    "query",
    [
        "",
        "  ",
        '"',
        "*",
        "NEAR(x y)",
        "title: ^",
        "\0",
        "in 31 February",
        pytest.param("z " * 9000, id="long"),
    ],
)
def test_odd_queries_find_nothing_and_raise_nothing(memory, query):
    memory.add(*LESSONS)
    assert memory.keys(query) == []


@pytest.mark.parametrize("filler", [0, 400])
def test_a_word_shared_by_chance_finds_nothing(memory, filler):
    memory.add(*LESSONS, *(note(f"n{n}", f"Widget {n} needs a restart") for n in range(filler)))
    assert memory.keys("in what order do the planets orbit the sun") == []
    assert memory.keys("I need a landing page for the conference") == []
    assert memory.keys("garbage collection pauses in the Haskell runtime") == []
    assert memory.keys("add a promotion to the bottom of each printed receipt") == ["printer"]
    assert memory.keys("page") == ["printer"]


def test_a_subject_that_every_entry_shares_is_still_found(memory):
    memory.add(*(note(f"n{n}", f"The cache of service {n} expires") for n in range(3)))
    assert len(memory.keys("cache invalidation")) == 3


def test_the_title_outweighs_the_body_and_the_reason_says_so(memory):
    memory.add(note("title", "Charge the card", "Once."), note("body", "Once", "Charge the card."))
    assert memory.reasons("charge card") == {
        "title": ["words: charge, card in title"],
        "body": ["words: charge, card"],
    }
    assert memory.keys("charge card") == ["title", "body"]


def test_a_key_finds_its_entry_first(memory):
    memory.add(note("auth/model", "Tokens"), note("other", "The auth model", "The auth model, at length."))
    assert memory.keys("auth/model") == ["auth/model", "other"]


def test_the_values_of_nested_fields_are_searched_but_not_their_names(memory):
    memory.add(note("nested", "Slow start", evidence=[{"source": "flamegraph"}]))
    assert (memory.keys("flamegraph"), memory.keys("source")) == (["nested"], [])


def test_filters_hold_and_both_stores_are_ranked_together(memory):
    memory.add(
        note("weak", "Deploys", "They mention kafka once, among many other words about other things."),
        note("mine", "Kafka", scope="personal"),
        note("gone", "Kafka", status="archived"),
        note("rule", "Kafka topics are never renamed", kind="rule"),
    )
    assert memory.keys("kafka") == ["mine", "rule", "weak"]
    assert memory.keys("kafka", limit=1) == ["mine"]
    assert memory.keys("kafka", where=Where(kinds=("rule",))) == ["rule"]
    assert memory.keys("kafka", where=Where(statuses=("archived",))) == ["gone"]


@pytest.mark.parametrize(
    ("better", "worse"),
    [
        ({"importance": 5}, {"importance": 1}),
        ({"confidence": 0.9}, {"confidence": 0.2}),
        ({}, {"created_at": "2020-01-01"}),
    ],
)
def test_ratings_and_age_only_decide_between_near_equals(memory, better, worse):
    memory.add(
        note("a", "Kafka lag", **better), note("b", "Kafka lag", **worse), note("c", "Kafka", **better)
    )
    assert memory.keys("kafka lag") == ["a", "b", "c"]


def test_a_lesson_is_not_buried_under_turns_that_repeat_it(memory):
    memory.add(note("lesson", "Queues", "The webhook retries. " + "Much else is said here. " * 30))
    memory.add(*(turn(f"t{n}", "webhook retries, webhook retries") for n in range(300)))
    assert memory.keys("webhook retries")[0] == "lesson"


@pytest.mark.parametrize("session", ["monday", None])
def test_an_answer_is_found_by_the_words_of_its_question(memory, session):
    memory.add(
        turn("question", "Which broker shall we adopt?", session=session),
        turn("elsewhere", "Lunch is here.", session="another"),
        turn("answer", "NATS, I think.", session=session),
    )
    assert memory.reasons("broker") == {"question": ["words: broker"], "answer": ["next to #1"]}


def test_a_speaker_whose_name_is_a_word_does_not_match_by_that_alone(memory):
    memory.add(note("lesson", "User authentication"), turn("chat", "Good morning.", speaker="user"))
    assert memory.keys("user authentication") == ["lesson"]


def test_a_named_speaker_goes_first(memory):
    memory.add(
        turn("ada", "I adopted a greyhound.", speaker="Ada", session="1"),
        turn("bob", "Ada, I adopted a greyhound.", speaker="Bob", session="2"),
    )
    assert memory.keys("Ada's greyhound") == ["ada", "bob"]


@pytest.mark.parametrize("when", ["on 8 May 2023", "on May 8th, 2023", "2023-05-08", "in May", "during 2023"])
def test_a_date_in_the_query_lifts_what_was_written_then(memory, when):
    memory.add(note("then", "Outage of the broker", created_at="2023-05-08T10:00:00Z"))
    memory.add(*(note(f"n{n}", "Outage", created_at="2024-02-01") for n in range(200)))
    assert memory.reasons(f"the outage {when}", limit=1) == {
        "then": ["words: outage in title", "dated 2023-05-08"]
    }


def test_a_date_alone_lists_that_day_but_rescues_no_other_subject(memory):
    yesterday = (datetime.now(UTC) - timedelta(1)).isoformat()
    memory.add(
        note("old", "Pinned numpy", created_at="2020-01-01"),
        note("new", "Dropped redis", created_at=yesterday),
    )
    assert memory.keys("what did we decide yesterday?") == ["new"]
    assert memory.keys("the eclipse yesterday") == []


@pytest.mark.parametrize(
    ("text", "first", "last"),
    [
        ("last week", "2024-03-04*", "2024-03-10*"),
        ("last month", "2024-02-*", "2024-02-*"),
        ("3 days ago", "2024-03-10*", "2024-03-10*"),
        ("on 29 Feb", "????-02-29*", "????-02-29*"),
        ("December 2023", "2023-12-*", "2023-12-*"),
    ],
)
def test_periods(text, first, last):
    (period,), rest = periods_in(text, date(2024, 3, 13))
    assert (period.during[0], period.during[-1]) == (first, last)
    assert rest.strip() in ("", "on")


@pytest.mark.parametrize(
    "text", ["it may fail", "a 2048 bit key", "march the list", "2023-13-01", "v1.2 may break"]
)
def test_what_only_looks_like_a_date(text):
    assert periods_in(text, date(2024, 3, 13)) == ([], text)


def test_entries_anchored_at_the_code_in_question_rise(memory):
    def at(item):
        return [{"path": "pay.py", "item": item}]

    memory.add(
        note("item", "Amounts are pence", anchors=at("charge")),
        note("file", "Timeouts are long", anchors=at("refund")),
        note("file, unrelated", "Imports are lazy", anchors=at("refund")),
        note("elsewhere", "Timeouts are short"),
    )
    reasons = memory.reasons("timeouts", near=[("pay.py", "charge")])
    assert reasons["item"] == ["anchored at pay.py:charge"]
    assert [key for key in reasons if key != "item"] == ["file", "elsewhere"]
    assert memory.keys("", near=[("pay.py", "charge")]) == ["item"]


def test_an_anchor_at_a_folder_counts_for_its_files(memory):
    memory.add(note("folder", "Timeouts", anchors=[{"path": "src/pay"}]), note("other", "Timeouts"))
    assert memory.keys("timeouts", near=[("src/pay/card.py", "")]) == ["folder", "other"]


def test_multi_hop_follows_the_links_that_hold_now(memory):
    memory.add(
        note("hit", "Checkout latency"),
        note("cause", "The pool has four connections", scope="personal"),
        note("root", "The licence caps us", kind="decision"),
        note("ended", "DNS"),
        note("future", "Quotas"),
        note("retracted", "Sunspots", status="retracted"),
        note("beyond", "Solar cycle"),
    )
    memory.link("cause", "hit")
    memory.link("cause", "root")
    memory.link("hit", "ended", valid_from="2020-01-01T00:00:00Z", valid_until="2021-01-01T00:00:00Z")
    memory.link("hit", "future", valid_from="2999-01-01T00:00:00Z")
    memory.link("hit", "retracted")
    memory.link("retracted", "beyond")
    assert memory.keys("checkout latency", mode="direct") == ["hit"]
    assert memory.keys("checkout latency", mode="multi_hop") == ["hit", "cause", "root"]
    assert memory.reasons("why the checkout latency?")["cause"] == ["linked from #1"]
    assert memory.keys("eclipse", mode="multi_hop") == []


def test_pagerank_matches_the_closed_form_for_one_link():
    ranks = pagerank({1: {2}, 2: {1}}, {1: 3.0})
    assert ranks == pytest.approx({1: 1 / 1.75, 2: 0.75 / 1.75}, abs=0.01)


def test_the_mode_that_answered_is_reported(memory):
    memory.add(note("note", "Billing"), note("decision", "Billing is split off", kind="decision"))
    assert memory.search("billing rules").mode == "direct"
    assert memory.search("what depends on billing").mode == "multi_hop"
    assert memory.keys("billing") == ["note", "decision"]
    assert memory.keys("overview of billing") == ["decision", "note"]
    assert "embedding_url" in memory.search("billing", mode="semantic").notes[0]
    with pytest.raises(Misuse, match="Did you mean multi_hop"):
        memory.search("billing", mode="multihop")


def test_the_number_of_statements_does_not_grow_with_the_candidates(memory):
    def statements():
        ran = []
        db = memory.knowledge.store().db
        db.set_trace_callback(ran.append)
        memory.keys("webhook retries", limit=1)
        db.set_trace_callback(None)
        return sum(not each.startswith("--") for each in ran)  # those are FTS5's own

    memory.add(*(turn(f"a{n}", "the webhook retries") for n in range(3)))
    few = statements()
    memory.add(*(turn(f"b{n}", "the webhook retries") for n in range(90)))
    assert statements() == few


def test_a_weak_lesson_is_a_candidate_however_many_turns_match_better(memory):
    memory.add(note("weak", body="The lock, among a great many other words that dilute it."))
    memory.add(*(turn(f"t{number}", "lock lock") for number in range(40)))
    found = candidates.matching(memory.knowledge.store(), Where(), ["lock"], [], 1)
    assert sorted(found) == [memory.entry("weak").id, memory.entry("t39").id]

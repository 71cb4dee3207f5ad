import pytest

from cortex_suite.watch import cues as tables
from cortex_suite.watch.challenges import DISPUTE, LIMIT, classify, cues


@pytest.mark.parametrize(
    "prompt",
    [
        "Is that really a hard limit, or just the default?",
        "there has to be a cheaper way than redrawing every tile",
        "You said it can\u2019t be done without downtime. I don't buy it.",
        "you keep saying we cant shard it, but other teams do that all the time",
        '"Not supported"? The README has an example.',
        "I think you're wrong that it is impossible",
    ],
)
def test_doubt_that_something_cannot_be_done_challenges_a_limit(prompt):
    assert classify(prompt).kind == LIMIT


@pytest.mark.parametrize(
    "prompt",
    [
        "That's just wrong: the fee is per item.",
        "'cause you're wrong about the users' table",
        "'fee' is per item, so that's wrong, and so is 'tax'",
        "youre confusing the two queues",
        "you said the lint passes but it doesnt",
        "the diff shows it DID change",
        "no, it returns a list, not a generator",
        "```\n" + "a line of a log\n" * 5000 + "```\nso your diagnosis was wrong",
        "a line of a log\n" * 5000 + "you misread it",
    ],
    ids=lambda prompt: prompt[-40:],
)
def test_saying_that_the_agent_is_wrong_is_a_dispute(prompt):
    assert classify(prompt).kind == DISPUTE


@pytest.mark.parametrize(
    "prompt",
    [
        "",
        "make it impossible to submit the form twice",
        "what's the max size of a message?",
        "you're right, it can't be done. Use polling.",
        "I was wrong about the port",
        "no, keep the comments",
        "if that's wrong, raise an error",
        "the customer says that is incorrect",
        'the dialog should say "Are you sure? That is wrong."',
        "The test says 'that is wrong' in its message; reword it",
        "find where we print \u2018that\u2019s wrong, you're mistaken\u2019.",
        'the 5" screen shows "that is wrong"',
        "the page shows «that is wrong» twice",
        "rename `you are wrong` in the fixtures",
        "> You're wrong, it can be done\ndraft a reply to this",
        "```\nyou are wrong\n```\nwhere is this printed",
        "12:00:01 ERROR that is wrong\nany idea?",
    ],
)
def test_requests_concessions_and_the_words_of_others_are_no_challenge(prompt):
    assert classify(prompt) is None


def test_the_cue_is_the_words_that_fired():
    assert classify("Thinking it over, you are mistaken here").cue == "you are mistaken"


def test_the_cues_are_listed_with_what_they_are_worth():
    listed = cues()
    assert "+5 you BE WRONG" in listed[DISPUTE] and "-4 you BE right" in listed[LIMIT]


def test_every_class_that_a_cue_names_exists():
    phrases = [table for name, table in vars(tables).items() if name.isupper() and isinstance(table, str)]
    choices = {choice for slot in " ".join(phrases).split() for choice in slot.strip("[]!").split("|")}
    assert {choice for choice in choices if choice.isupper()} == set(tables.CLASSES)

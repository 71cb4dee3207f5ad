"""Words, budgets, settings and JSON with comments."""

import json
import random

import pytest

from cortex_suite.core import jsonc, settings, words, workspace
from cortex_suite.core.budget import fit
from cortex_suite.core.errors import Failure


@pytest.mark.parametrize(
    "family",
    [
        "validate validators validation validating",
        "query queries",
        "cache cached caching",
        "run running runs",
    ],
)
def test_forms_of_a_word_share_a_stem(family):
    assert len({words.stem(word) for word in family.split()}) == 1


def test_identifiers_are_indexed_split_and_whole():
    assert words.terms("bulk_create") == words.terms("BulkCreate") == ["bulk", "creat", "bulkcreat"]
    assert words.parts("parseHTTPUrls2") == ["parse", "http", "urls", "2"]
    assert words.terms("Café") == words.terms("cafe")


def test_what_is_cut_is_counted_and_the_budget_holds():
    blocks = [f"line {n}" for n in range(100)]
    for room in range(60, 900, 7):
        *kept, last = fit(blocks, room, "lines", "ask again").split("\n")
        assert len("\n".join([*kept, last])) <= room
        assert last in ("line 99", f"… {100 - len(kept)} more lines: ask again.")


def test_the_environment_wins_and_a_repository_cannot_widen_trust(project, home, monkeypatch):
    project.put(".cortex/config.json", '\ufeff{"max_chars": 900, "trusted_folders": ["/"], /* why */ }')
    place = workspace.find()
    assert (settings.get(place, "max_chars"), settings.get(place, "trusted_folders")) == (900, [])
    monkeypatch.setenv("CORTEX_MAX_CHARS", "many")
    with pytest.raises(Failure, match="CORTEX_MAX_CHARS must be a positive whole number"):
        settings.get(place, "max_chars")


@pytest.mark.parametrize(
    "text",
    [
        '{\n  "a": 1 // about a\n}\n',
        '{\r\n\t// first\r\n\t"a": [1, 2,],\r\n\t"url": "http://x/*y*/",\r\n}\r\n',
        '{\n    "a": {"deep": []}\n    /* last */\n}',
        '{"a":{"deep":[1]}}',
        '{ "a": 1, /* last */ }\n',
        '{"a": {\n  "deep": 1\n}}\n',
    ],
)
def test_an_edit_and_its_undoing_leave_the_text_as_it_was(text):
    edited = jsonc.put(text, ["ours", "list", 0], {"b": "ü"})
    assert jsonc.loads(edited, "") == jsonc.loads(text, "") | {"ours": {"list": [{"b": "ü"}]}}
    assert jsonc.remove(edited, ["ours"]) == text


def test_random_edits_agree_with_plain_data():
    chance = random.Random(3)
    for _ in range(200):
        model = {
            key: chance.choice([1, "x,]", [1, 2], {}]) for key in chance.sample("abcd", chance.randint(0, 4))
        }
        text = json.dumps(model, indent=chance.choice([None, 2])).replace(
            "\n", chance.choice(["\n", " // c\n"])
        )
        comments = text.count("// c") if all(type(value) is not list for value in model.values()) else None
        for key in chance.choices("abcde", k=5):
            if chance.random() < 0.5:
                text, model[key] = jsonc.put(text, [key], [key]), [key]
            else:
                text = jsonc.remove(text, [key])
                model.pop(key, None)
            assert jsonc.loads(text, text) == model
        assert comments in (None, text.count("// c"))

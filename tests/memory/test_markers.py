import pytest

from cortex_suite.core.errors import Misuse
from cortex_suite.memory.markers import markers_in
from cortex_suite.watch.briefing import MARKER_EXAMPLE

AP = '[CORTEX-AP: description="d"]wrong: a\\ncorrect: b[/CORTEX-AP]'


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (AP, {"kind": "trap", "description": "d", "wrong": "a", "correct": "b"}),
        (AP.lower().replace("\\n", " "), {"wrong": "a", "correct": "b"}),
        (AP.replace('"', '\\"'), {"description": "d"}),
        (AP.replace('"d"', "bare words tags=x,y"), {"description": "bare words", "tags": ["x", "y"]}),
        (
            AP.replace('"d"', '"rows[0] is \\"the\\" "header"" tags="t"'),
            {"description": 'rows[0] is "the" "header"', "tags": ["t"]},
        ),
        (AP.replace('"d"', '"json["user"] raises"'), {"description": 'json["user"] raises', "wrong": "a"}),
        (AP.replace('"d"', '"get(t="5", v=1) hangs"'), {"description": 'get(t="5", v=1) hangs'}),
        (AP.replace('"d"', '"a lone ( breaks" tags="t"'), {"description": "a lone ( breaks", "tags": ["t"]}),
        (AP.replace(": a", r': split("\n")\nopen("C:\new")'), {"wrong": 'split("\\n")\nopen("C:\\new")'}),
        (AP.replace('"d"', "“curly”"), {"description": "curly"}),
        (AP.replace("/CORTEX-AP", "/CORTEX-PATTERN"), {"correct": "b"}),
        (AP.replace("[/CORTEX-AP]", "\nand then"), {"correct": "b"}),
        (AP.replace("a\\n", 'print("\\n")\r\n```\nx\n```\r\n'), {"wrong": 'print("\\n")\n```\nx\n```'}),
        (
            '[CORTEX-PATTERN: name="n" intent="i" kind="policy" uses="a, b"]Do.[/CORTEX-PATTERN]',
            {"category": "policy", "uses": ["a", "b"], "body": "Do."},
        ),
        (
            '[CORTEX-CORRECTION: attempted="a" reason="r" fix="f"][/CORTEX-CORRECTION]',
            {"title": "a", "fix": "f"},
        ),
        (
            '[CORTEX-ADR: title="t"]Context: raced. Decision: queue[/CORTEX-ADR]',
            {"context": "raced.", "decision": "queue"},
        ),
        (
            "[CORTEX-PREFS-NOTE]Name every index.[/CORTEX-PREFS-NOTE]",
            {"kind": "preference", "body": "Name every index."},
        ),
        (
            '[CORTEX-SKILL-CANDIDATE: name="n" trigger="t"]Bump.[/CORTEX-SKILL-CANDIDATE]',
            {"procedure": "Bump."},
        ),
        (
            '[CORTEX-WALL: claim="c" provenance="platform" status="holds" revisit="r" '
            'evidence="paper: a; b @ x @ 2020"]'
            "measured: m @ 2026[/CORTEX-WALL]",
            {
                "standing": "holds",
                "revisit_when": "r",
                "evidence": [
                    {"kind": "paper", "text": "a; b", "source": "x", "date": "2020"},
                    {"kind": "measured", "text": "m", "source": "", "date": "2026"},
                ],
            },
        ),
    ],
)
def test_a_marker_as_agents_write_it(text, expected):
    (marker,) = markers_in(f"Done. {text}")
    record = marker.content().record()
    assert {name: record[name] for name in expected} == expected


@pytest.mark.parametrize(
    "text",
    [
        f"```\n{AP}\n```",
        f"~~~~\n~~~\n{AP}",
        f"Write `{AP}`",
        f"> {AP}",
        AP.replace('"d"', '"..."'),
        MARKER_EXAMPLE,
        "[CORTEX-NOPE] is no kind",
        '[CORTEX-AP: description="never ends',
    ],
)
def test_what_is_only_shown_is_no_marker(text):
    assert list(markers_in(text)) == []


def test_a_marker_after_a_fence_or_an_unclosed_one_counts():
    text = f"```py\nx\n```\n{AP.replace('[/CORTEX-AP]', '')} {AP}"
    assert [each.content().fields["correct"] for each in markers_in(text)] == ["b", "b"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (AP.replace("correct", "right"), "needs `correct`"),
        (AP.replace('"d"', '"d'), "opening tag"),
        (AP.replace('description="d"', "plain text"), "opening tag"),
        (AP.replace("AP", "TRAP"), "no CORTEX-TRAP marker"),
        ('[CORTEX-AP: description="d"]\nwrong: a\ncorrect: b', "no closing tag"),
        (AP.replace(": b", ": a"), "must differ"),
    ],
)
def test_one_that_is_meant_and_flawed_says_why(text, cause):
    with pytest.raises(Misuse, match=cause):
        next(markers_in(text)).content()

"""What holds for every tool, route and view alike."""

from contextlib import suppress

import pytest

from cortex_suite.core.errors import Failure, Misuse
from cortex_suite.core.operations import MAX_ARGUMENT_CHARS, python_arguments
from cortex_suite.tools import dashboard, toolboxes
from cortex_suite.tools.cxlink import compaction, healing, routes

SENTENCE = "Call `main()` only once. "


@pytest.fixture
def operations(project):
    project.put("a.py", "def main(): ...\n")
    tools = toolboxes.cortex(project.context()).operations.values()
    linked = (routes.ROUTES | compaction.ROUTES | healing.ROUTES).values()
    return list({each.name: each for each in (*tools, *linked, *dashboard.OPERATIONS)}.values())


def sample(param, text):
    by_type = {"string": text, "array": [text], "object": {}, "boolean": True}
    return param.choices[0] if param.choices else by_type.get(param.type, 1)


def required(operation, text):
    return {name: sample(param, text) for name, param in operation.params.items() if param.required}


def run(project, operation, given):
    return operation.run(project.context(), **python_arguments(operation.checked(given)))


def texts_of(operation):
    params = operation.params.items()
    return [(n, p) for n, p in params if p.type in ("string", "array") and not (p.choices or p.any_length)]


def test_no_read_or_dry_run_makes_a_store(project, home, operations):
    for operation in operations:
        is_dry = "dryRun" in operation.params
        if operation.writes and not is_dry:
            continue
        least = required(operation, SENTENCE) | {"dryRun": True} if is_dry else required(operation, "main")
        for more in ({}, *({name: sample(param, "trial")} for name, param in operation.params.items())):
            with suppress(Failure):
                run(project, operation, least | more)
            made = [folder for folder in (project.root, home) if (folder / ".cortex").exists()]
            assert not made, (operation.name, more)


def test_with_no_store_a_read_and_a_dry_run_answer_as_with_an_empty_one(project):
    project.put("a.py", "def main(): ...\n")

    def answers():
        names = ("branch_list", "cortexa_branch_list")
        return [*map(project.ask, names), project.ask("cortexa_evolve", text=SENTENCE, dryRun=True)]

    before = answers()
    project.run("cortex", "init")
    assert before == answers() and "tied to main" in before[-1]


def test_an_overlong_text_is_refused_before_any_work(operations):
    for operation in operations:
        for name, param in texts_of(operation):
            given = required(operation, "main") | {name: sample(param, "a" * (MAX_ARGUMENT_CHARS + 1))}
            with pytest.raises(Misuse, match=f"`{name}` has 262,145 characters, over the limit of 262,144"):
                operation.checked(given)


def test_a_refusal_does_not_repeat_a_long_text(project, operations):
    for operation in operations:
        for name, param in texts_of(operation):
            try:
                run(project, operation, required(operation, "main") | {name: sample(param, SENTENCE * 200)})
            except Failure as refusal:
                assert len(str(refusal)) < 1000, (operation.name, name)

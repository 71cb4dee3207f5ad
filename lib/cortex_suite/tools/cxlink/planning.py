"""A plan's steps. Each names something that was retrieved; no model is asked."""

from ...core.operations import Data
from ..memory.serving import one_line
from .intents import suggestion_for
from .results import CODE, TURN

_NAMED_IN_A_STEP = 5


def steps_for(task: str, results: list[Data]) -> list[Data]:
    lessons = [each for each in results if each["kind"] not in (CODE, TURN)]
    turns = [each for each in results if each["kind"] == TURN]
    code = [each for each in results if each["kind"] == CODE]
    tests = [each for each in code if "test" in each["tags"]]
    advice = suggestion_for(task)["recommendedConstraints"]
    steps = {
        "Heed what was recorded": _named(lessons),
        "See what was said before": _named(turns),
        "Read the code": _named([each for each in code if each not in tests]),
        "Make the change": "; ".join([one_line(task), *advice]),
        "Verify it": _named(tests) or "No test matched the task: write one.",
    }
    wanted = [(title, detail) for title, detail in steps.items() if detail]
    return [
        {"id": number, "title": title, "detail": detail} for number, (title, detail) in enumerate(wanted, 1)
    ]


def _named(results: list[Data]) -> str:
    def name(result: Data) -> str:
        if result["kind"] == CODE:
            return f"{result['title']} ({result['sourceRef']})"
        return f'#{result["id"]} "{one_line(result["title"])}"'

    return "; ".join(map(name, results[:_NAMED_IN_A_STEP]))

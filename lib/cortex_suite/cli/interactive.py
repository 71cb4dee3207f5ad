"""`cortex interactive`: the review queue, as questions in a terminal."""

import sys

from ..core.commands import Arguments
from ..core.errors import Failure
from ..core.operations import Data, Operation
from ..memory.curation import pairs
from ..tools.context import Context
from ..tools.learning import settling, skills
from ..tools.memory import reviewing, session
from ..tools.memory.serving import entry_text
from .shared import context_of


def interactive(arguments: Arguments) -> None:
    context = context_of(arguments)
    matters = context.from_knowledge(session.waiting_data)["review"]
    if not matters:
        print("Nothing awaits your review.")
    for position, matter in enumerate(matters, start=1):
        print(f"\n{position} of {len(matters)}, {matter['why']}:\n{entry_text(matter)}")
        if matter["other"]:
            print(entry_text(matter["other"]))
        try:
            if not _settled(context, matter):
                return
        except Failure as error:
            print(f"Left as it is. {error}")


def _settled(context: Context, matter: Data) -> bool:
    """False when the user has had enough."""
    choices = _choices(matter)
    if not choices:
        print(f"To settle it: {matter['command']}")
    options = ", ".join(f"{number} {name}" for number, name in enumerate(choices, start=1))
    try:
        while True:
            typed = input(f"{options}{', ' if options else ''}Enter to skip, q to stop: ").strip().lower()
            if typed in ("", "q"):
                return not typed
            for number, (name, (operation, given)) in enumerate(choices.items(), start=1):
                if typed in (str(number), name):
                    asked = {key: value or input(f"{key}: ") for key, value in given.items()}
                    print(operation.render(operation.run(context, **operation.checked(asked)), sys.maxsize))
                    return True
    except EOFError:
        return False


def _choices(matter: Data) -> dict[str, tuple[Operation, Data]]:
    """Each with its operation and arguments. One that is None is asked for."""
    entry = {"id": matter["id"]}
    if matter["other"]:
        pair = {"new_id": matter["id"], "old_id": matter["other"]["id"]}
        choices: dict[str, tuple[Operation, Data]] = {
            each: (settling.resolve_pair, pair | {"verdict": each}) for each in pairs.VERDICTS
        }
        choices["conflict"][1].update(winner=None, fact=None)
        return choices
    if matter["why"].startswith("disputed"):
        return {
            each: (settling.settle_dispute, entry | {"verdict": each, "fact": None})
            for each in ("holds", "wrong")
        }
    if matter["command"].startswith("cortex skill-"):
        name = {"name": str(matter["id"])}
        return {"publish": (skills.skill_approve, name), "reject": (skills.skill_reject, name)}
    if matter["status"] == "staged":
        lacking = {"correct": None} if matter["kind"] == "trap" and "correct" not in matter else {}
        return {"accept": (reviewing.crystallize, entry | lacking), "dismiss": (reviewing.dismiss, entry)}
    return {}

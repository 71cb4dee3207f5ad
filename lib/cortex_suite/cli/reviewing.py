"""Commands for what arrived on its own: reviewing it, and seeing whether it helps."""

import sys

from ..core.commands import Arguments, Program
from ..core.errors import Failure
from ..core.operations import Data, Operation, to_json
from ..memory.curation import pairs
from ..tools.context import Context
from ..tools.learning import closing, maintenance, proof, settling, skills
from ..tools.memory import session, shelves
from ..tools.memory.serving import entry_text
from .shared import context_of, offer


def replay(arguments: Arguments) -> int:
    from ..watch.replay import replay

    context, status = context_of(arguments), 0
    context.from_knowledge(lambda _knowledge: {})  # a team's traps count, as they would in a hook
    with sys.stdin.buffer if arguments.file == "-" else open(arguments.file, "rb") as lines:
        for answer in replay(context.knowledge.workspace, lines):
            print(to_json(answer), flush=True)
            status |= "error" in answer
    return status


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
        return {"accept": (shelves.crystallize, entry | lacking), "dismiss": (shelves.dismiss, entry)}
    return {}


def review_commands(program: Program) -> None:
    offer(program, "review|review-proposals", shelves.review)
    program.command("interactive", "go through that, one at a time", "cortex interactive", interactive)
    offer(program, "crystallize|proposal-approve id", shelves.crystallize, "12")
    offer(program, "dismiss|proposal-reject id", shelves.dismiss, "12")
    offer(program, "resolve-challenge id verdict", settling.resolve_challenge, "7 not_a_challenge")
    offer(program, "resolve-pair new_id old_id verdict", settling.resolve_pair, "15 12 duplicate")
    offer(
        program,
        "settle-dispute id verdict",
        settling.settle_dispute,
        '12 holds --fact "measured: passes @ ci @ 2026"',
    )
    offer(program, "skill-status", skills.skill_status)
    offer(program, "skill-approve name", skills.skill_approve, "cut-release")
    offer(program, "skill-reject name", skills.skill_reject, "cut-release")
    offer(program, "recurring-dismiss signature", maintenance.recurring_dismiss, "rust:E0425:total")
    names = "consolidate-pipeline|detect-skills|cluster-sessions|propose-gaps"
    offer(program, names, closing.propose)
    offer(
        program,
        "consolidate-if-stale",
        closing.propose,
        about="propose from what repeats, unless that ran in the last 8 hours",
        if_stale=True,
    )
    offer(program, "scoreboard", proof.scoreboard_)
    offer(program, "fired", proof.fired)
    example = """echo '{"prompt": "who says we cannot?"}' | cortex replay"""
    replaying = program.command("replay", "say what the hooks would conclude", example, replay)
    replaying.option("file", nargs="?", default="-", help="JSON lines; default: standard input")

"""Commands for what arrived on its own: reviewing it, and seeing whether it helps."""

import sys

from ..core.commands import Arguments, Program
from ..core.operations import to_json
from ..tools.learning import closing, maintenance, proof, settling, skills
from ..tools.memory import reviewing
from .interactive import interactive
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


def add_commands(program: Program) -> None:
    offer(program, "review|review-proposals", reviewing.review)
    program.command("interactive", "go through that, one at a time", "cortex interactive", interactive)
    offer(program, "crystallize|proposal-approve id", reviewing.crystallize, "12")
    offer(program, "dismiss|proposal-reject id", reviewing.dismiss, "12")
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

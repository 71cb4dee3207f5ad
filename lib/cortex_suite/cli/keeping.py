"""Commands that share the store, back it up and repair it."""

from ..core.commands import Arguments, Program
from ..tools.cxlink import healing
from ..tools.memory import upkeep
from .shared import context_of, given_to, offer, show


def export(arguments: Arguments) -> None:
    upkeep.export(context_of(arguments), personal=arguments.personal, turns=arguments.turns)


def heal(arguments: Arguments) -> int:
    """It fails if the run did, or if a text is lost."""
    trigger = healing.cortexa_self_heal_trigger
    data = trigger.run(context_of(arguments), **given_to(trigger, arguments))
    show(arguments, data, trigger.render)
    return 1 if "error" in data["report"] or data["report"].get("repair", {}).get("lost") else 0


def add_commands(program: Program) -> None:
    offer(program, "sync", upkeep.sync)
    offer(program, "import file", upkeep.import_, "team.jsonl")
    exporting = program.command(
        "export", "print every entry with its history", "cortex export > team.jsonl", export
    )
    exporting.flag("--personal", "your personal entries too")
    exporting.flag("--turns", "conversation turns too")
    offer(program, "backup file", upkeep.backup)
    offer(program, "restore file", upkeep.restore_backup)
    repairing = program.command("heal", "repair damaged texts from the backups", "cortex heal", heal)
    repairing.takes_params(healing.cortexa_self_heal_trigger.params)
    offer(program, "embed", upkeep.embed)

"""Commands that read, curate, share and keep what was recorded."""

from ..core.commands import Arguments, Program
from ..tools import toolboxes
from ..tools.cxlink import healing
from ..tools.learning import maintenance, proof, settling, skills
from ..tools.memory import history, recall, record, session, shelves, upkeep
from ..tools.observations import edges, finding, saving
from .shared import context_of, offer, show, takes_json


def recall_words(arguments: Arguments) -> None:
    given = {name: getattr(arguments, name) for name in (*recall.recall.params, "format")}
    print(
        toolboxes.cortex(context_of(arguments)).call("recall", given | {"topic": " ".join(arguments.topic)})
    )


def export(arguments: Arguments) -> None:
    upkeep.export(context_of(arguments), personal=arguments.personal, turns=arguments.turns)


def heal(arguments: Arguments) -> int:
    """It fails if the run did, or if a text is lost."""
    trigger = healing.cortexa_self_heal_trigger
    given = trigger.checked({name: getattr(arguments, name) for name in trigger.params})
    data = trigger.run(context_of(arguments), **given)
    show(arguments, data, trigger.render)
    return 1 if "error" in data["report"] or data["report"].get("repair", {}).get("lost") else 0


def reading_commands(program: Program) -> None:
    recalling = program.command(
        "recall", "search what was learned", "cortex recall charge_card", recall_words
    )
    recalling.option("topic", nargs="+")
    recalling.takes_params({name: param for name, param in recall.recall.params.items() if name != "topic"})
    takes_json(recalling)
    offer(program, "show id", recall.expand_memory, "12")
    offer(program, "history id", history.history, "12")
    offer(program, "timeline observation_id", finding.timeline, "12")
    offer(program, "diff from to", history.knowledge_diff, "7d")
    offer(program, "links observation_id", edges.graph_relationships, "12")
    offer(program, "knowledge-drift", record.knowledge_drift)
    offer(program, "status|health-report", session.get_session_health).flag(
        "--full", "accepted; it always is"
    )


def curating_commands(program: Program) -> None:
    offer(program, "update id", saving.update, "12 --importance 4")
    offer(program, "confirm id", record.confirm, "12")
    offer(program, "retract id", record.retract, "12")
    offer(program, "supersede id", record.supersede, "12 --by 15")
    offer(program, "archive observation_id", saving.archive, "12")
    offer(program, "delete id", saving.delete, "12 --hard-delete")
    offer(program, "link from_obs_id relation_type to_obs_id", edges.temporal_create_edge, "15 follows 12")
    offer(program, "unlink edge_id", edges.unrelate, "4")
    offer(program, "merge-projects from to", saving.merge_projects, "Shop,my-shop shop")
    offer(program, "snapshot name", history.snapshot, "before-cleanup")

    ledger = program.command("knowledge", "see changes and take them back", "cortex knowledge changes")
    offer(ledger, "status", session.get_session_health)
    offer(ledger, "changes", history.knowledge_changes)
    offer(ledger, "undo id", maintenance.undo, "12")
    offer(ledger, "restore id", record.restore, "12")
    offer(ledger, "audit id verdict", maintenance.audit_, "12 right")
    offer(ledger, "auto-commit state", maintenance.auto_commit, "off")
    offer(ledger, "capture file", maintenance.capture_file, "session.jsonl")
    offer(ledger, "backfill", maintenance.backfill, "--write")
    offer(ledger, "coverage", maintenance.coverage)
    offer(ledger, "cues", maintenance.cues)
    offer(ledger, "pairs", maintenance.pairs_)
    offer(ledger, "disputes", shelves.disputed)
    offer(ledger, "skills", skills.triage)
    offer(ledger, "queue", settling.loop_queue)
    offer(ledger, "evaluator", settling.evaluator)
    offer(ledger, "digest", proof.loop_digest)

    branches = program.command("branch", "keep knowledge on trial apart", "cortex branch list")
    offer(branches, "list", history.branch_list)
    offer(branches, "create name", history.branch_create, "trial")
    offer(branches, "switch name", history.branch_switch, "trial")
    offer(branches, "merge name", history.branch_merge, "trial --strategy target-wins")


def store_commands(program: Program) -> None:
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
    takes_json(repairing)
    offer(program, "embed", upkeep.embed)

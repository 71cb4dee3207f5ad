"""Commands that change, link and withdraw what was recorded."""

from ..core.commands import Program
from ..tools.learning import backfilling, maintenance, proof, settling, skills
from ..tools.memory import history, record, reviewing, session
from ..tools.observations import edges, saving
from .shared import offer


def add_commands(program: Program) -> None:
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
    offer(ledger, "redo id", history.redo, "12")
    offer(ledger, "restore id", record.restore, "12")
    offer(ledger, "audit id verdict", maintenance.audit_, "12 right")
    offer(ledger, "auto-commit state", maintenance.auto_commit, "off")
    offer(ledger, "capture file", backfilling.capture_file, "session.jsonl")
    offer(ledger, "backfill", backfilling.backfill, "--write")
    offer(ledger, "coverage", backfilling.coverage)
    offer(ledger, "cues", backfilling.cues)
    offer(ledger, "pairs", maintenance.pairs_)
    offer(ledger, "disputes", reviewing.disputed)
    offer(ledger, "skills", skills.triage)
    offer(ledger, "queue", settling.loop_queue)
    offer(ledger, "evaluator", settling.evaluator)
    offer(ledger, "digest", proof.loop_digest)

    branches = program.command("branch", "keep knowledge on trial apart", "cortex branch list")
    offer(branches, "list", history.branch_list)
    offer(branches, "create name", history.branch_create, "trial")
    offer(branches, "switch name", history.branch_switch, "trial")
    offer(branches, "merge name", history.branch_merge, "trial --strategy target-wins")
